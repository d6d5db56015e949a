/* From counter samples to histograms, on made-up clocks. */
#include "tests/lib/unit.h"

#include <stdlib.h>

#include "daemon/load/tracker.h"
#include "loadtable/reader.h"

#define EPOCH_S 1800000000.0
#define OST "fs-OST0000"

static struct settings *settings;
static struct tracker *tracker;
static double clock_step_s;

/* Four windows of 100 s, and four bands of 25 bytes/s. */
static int set_up(void **state)
{
    (void)state;
    if (!(settings = settings_create()))
        return -1;
    settings->load = (struct load_settings){.ost_capacity_bytes_per_s = 100,
                                            .window_s = 100,
                                            .windows = 4,
                                            .bands = 4,
                                            .stale_after_s = 60};
    clock_step_s = 0;
    return (tracker = tracker_create(settings)) ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    tracker_destroy(tracker);
    free(settings);
    return 0;
}

static struct clock_pair at(double steady_s)
{
    return (struct clock_pair){EPOCH_S + steady_s + clock_step_s, steady_s};
}

static int64_t stamp_ms(double steady_s)
{
    return (int64_t)(at(steady_s).epoch_s * 1000);
}

static void arrive(double stamped_s, double arrived_s, uint64_t bytes)
{
    struct counter_sample sample = {COUNTER_BYTES, OST, stamp_ms(stamped_s), .write_bytes = bytes};

    tracker_sample(tracker, &sample, at(arrived_s));
}

/* A sample every 10 s, from `from_s` to `to_s`. Returns the last counter. */
static uint64_t flow(int from_s, int to_s, uint64_t bytes, int bytes_per_s)
{
    for (int s = from_s; s <= to_s; s += 10)
        arrive(s, s, bytes + (s - from_s) * bytes_per_s);
    return bytes + (to_s - from_s) * bytes_per_s;
}

static struct load_ost view_ost(double steady_s)
{
    struct load_view *view = tracker_view(tracker, steady_s);
    struct load_ost ost;

    assert_non_null(view);
    assert_int_equal(view->count, 1);
    ost = view->osts[0];
    load_view_destroy(view);
    return ost;
}

static void weighs_by_time_and_not_by_samples(void **state)
{
    struct load_ost ost;

    (void)state;
    arrive(0, 0, 0);
    arrive(1, 1, 10);
    arrive(2, 2, 20);
    arrive(10, 10, 20 + 8 * 500);
    ost = view_ost(10);
    assert_near(ost.band_share[0], 0.2, 1e-6);
    assert_near(ost.band_share[3], 0.8, 1e-6); /* above the capacity */
    assert_near(ost.mean_bytes_per_s, 402, 1e-6);
    assert_near(ost.write_bytes_per_s, 500, 1e-6);
}

static void slides_over_its_windows(void **state)
{
    uint64_t bytes = flow(0, 400, 0, 90);

    (void)state;
    bytes = flow(400, 550, bytes, 30);
    assert_near(view_ost(550).band_share[3], 250.0 / 400, 1e-6);
    flow(550, 800, bytes, 30);
    assert_near(view_ost(800).band_share[1], 1, 1e-6);
}

static void scales_bands_with_the_file_systems_capacity(void **state)
{
    (void)state;
    flow(0, 50, 0, 60);
    assert_near(view_ost(50).band_share[2], 1, 0);
    settings->load.stale_after_s = 70;
    assert_int_equal(tracker_configure(tracker, settings), 0);
    assert_true(view_ost(115).known);
    settings->filesystems[settings->filesystem_count++] =
        (struct filesystem_settings){.name = "fs", .ost_capacity_bytes_per_s = 200};
    assert_int_equal(tracker_configure(tracker, settings), 1);
    flow(50, 60, 3000, 60);
    assert_near(view_ost(60).band_share[1], 1, 0);
}

static void counts_resets_and_gaps_as_nothing(void **state)
{
    uint64_t bytes;

    (void)state;
    flow(0, 100, 5000, 90);
    bytes = flow(110, 200, 0, 90);
    flow(300, 350, bytes, 90);
    assert_near(view_ost(350).band_share[3], 1, 0);
    assert_near(view_ost(350).mean_bytes_per_s, 90, 1e-6);
}

static void lists_a_silent_ost_as_unknown_for_a_day(void **state)
{
    struct load_view *view;

    (void)state;
    arrive(0, 0, 0);
    assert_false(view_ost(0).known);
    assert_true(isnan(view_ost(0).age_s));
    flow(0, 20, 0, 10);
    assert_true(view_ost(80).known);
    arrive(20, 81, 200); /* a source that repeats itself */
    assert_false(view_ost(81).known);
    assert_near(view_ost(TRACKER_REMEMBER_S).age_s, TRACKER_REMEMBER_S - 20, 1e-3);
    assert_non_null(view = tracker_view(tracker, TRACKER_REMEMBER_S + 21));
    assert_int_equal(view->count, 0);
    load_view_destroy(view);
}

static void places_a_backlog_by_its_own_times(void **state)
{
    char target[TARGET_NAME_SIZE];

    (void)state;
    for (int s = -1000; s <= -200; s += 10)
        arrive(s, 0, (s + 1000) * 90);
    assert_false(view_ost(0).known);
    for (int s = -190; s <= 0; s += 10)
        arrive(s, 0, 72000);
    assert_near(view_ost(0).band_share[0], 0.5, 1e-6);
    assert_near(view_ost(0).band_share[3], 0.5, 1e-6);
    assert_near(tracker_skew_s(tracker, 1, target), 0, 0);
}

static void tolerates_some_skew_and_reports_much(void **state)
{
    char target[TARGET_NAME_SIZE];

    (void)state;
    arrive(20, 0, 0);
    arrive(30, 10, 900);
    assert_near(view_ost(10).mean_bytes_per_s, 90, 1e-6);
    assert_near(tracker_skew_s(tracker, 11, target), 0, 0);
    arrive(3620, 20, 1800);
    assert_near(tracker_skew_s(tracker, 21, target), 3600, 1e-3);
    assert_string_equal(target, OST);
    assert_near(tracker_skew_s(tracker, 22, target), 0, 0);
    assert_false(view_ost(71).known);
    arrive(60, 72, 3600); /* the stray stamp does not shut out those after it */
    assert_true(view_ost(72).known);
}

static void is_not_moved_by_a_clock_step(void **state)
{
    uint64_t bytes = flow(0, 100, 0, 90);

    (void)state;
    clock_step_s = 25;
    bytes = flow(110, 150, bytes + 900, 90);
    clock_step_s = -3600;
    flow(160, 250, bytes + 900, 90);
    assert_near(view_ost(250).age_s, 0, 1e-3);
    assert_near(view_ost(250).mean_bytes_per_s, 90, 1e-3);
}

static void counts_time_in_the_history_once(void **state)
{
    struct traffic_interval busy = {OST, stamp_ms(0), stamp_ms(100), .write_bytes = 9000};

    (void)state;
    flow(50, 150, 0, 10);
    tracker_add_history(tracker, &busy, at(150));
    tracker_add_history(tracker, &busy, at(150));
    assert_near(view_ost(150).band_share[3], 1.0 / 3, 1e-6);
    assert_near(view_ost(150).write_bytes_per_s, 10, 1e-6);
}

static void sorts_by_file_system_then_name(void **state)
{
    static const char *const sorted[] = {"a-OST0001", "a-OST000a", "a-b-OST0000", "sda"};
    struct load_view *view;

    (void)state;
    for (size_t i = 0; i < 8; i++)
        tracker_expect(tracker, sorted[(i * 3 + 2) % 4], at(0));
    assert_non_null(view = tracker_view(tracker, 0));
    assert_int_equal(view->count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(view->osts[i].name, sorted[i]);
    load_view_destroy(view);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(weighs_by_time_and_not_by_samples),
        TEST(slides_over_its_windows),
        TEST(scales_bands_with_the_file_systems_capacity),
        TEST(counts_resets_and_gaps_as_nothing),
        TEST(lists_a_silent_ost_as_unknown_for_a_day),
        TEST(places_a_backlog_by_its_own_times),
        TEST(tolerates_some_skew_and_reports_much),
        TEST(is_not_moved_by_a_clock_step),
        TEST(counts_time_in_the_history_once),
        TEST(sorts_by_file_system_then_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
