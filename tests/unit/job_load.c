/* Each job's rates from readings of job_stats, and a file system's metadata capacity. */
#include "tests/lib/unit.h"

#include <stdlib.h>

#include "daemon/load/tracker.h"
#include "loadtable/reader.h"

#define EPOCH_S 1700000000
#define OST "fs-OST0000"
#define OTHER_OST "fs-OST0001"
#define MDT "fs-MDT0000"

static struct settings *settings;
static struct tracker *tracker;
static struct load_view *view;

static int set_up(void **state)
{
    (void)state;
    view = NULL;
    return (settings = settings_create()) && (tracker = tracker_create(settings)) ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    load_view_destroy(view);
    tracker_destroy(tracker);
    free(settings);
    return 0;
}

static struct clock_pair at(int seconds)
{
    return (struct clock_pair){EPOCH_S + seconds, 5000 + seconds};
}

/* On an OST `count` is bytes written, in requests of 10; on the MDT it is opens. */
static void entry(const char *target, const char *id, int seconds, uint64_t count)
{
    struct job_sample sample = {target, id, (EPOCH_S + (int64_t)seconds) * 1000,
                                .of_mdt = strcmp(target, MDT) == 0};

    sample.write_bytes = sample.of_mdt ? 0 : count;
    sample.requests = sample.of_mdt ? count : count / 10;
    sample.operations[sample.of_mdt ? OPERATION_OPEN : OPERATION_WRITE] = sample.requests;
    tracker_job_sample(tracker, &sample, at(seconds));
}

static void census(const char *target, int seconds)
{
    struct job_census whole = {target, (EPOCH_S + (int64_t)seconds) * 1000,
                               .of_mdt = strcmp(target, MDT) == 0};

    tracker_job_census(tracker, &whole, at(seconds));
}

static struct load_job measure(uint32_t job, int seconds, int started_s)
{
    load_view_destroy(view);
    assert_non_null(view = tracker_view(tracker, at(seconds).steady_s));
    return load_view_measure(view, job, "fs", seconds - started_s);
}

static void a_jobs_ids_and_targets_add_up_from_the_second_reading(void **state)
{
    struct load_job job;

    (void)state;
    assert_int_equal(settings_set(settings, "history.jobid_pattern", "%j:%H", NULL), 0);
    tracker_configure(tracker, settings);
    for (int s = 0; s <= 30; s += 10) {
        assert_int_equal(measure(7, s, -100).source == LOAD_SOURCE_NONE, s <= 10);
        entry(OST, "7:n1", s, 1000000 + 100 * s);
        entry(OST, "7:n2", s, 200 * s);
        entry(OTHER_OST, "7:n2", s, 300 * s);
        entry(MDT, "7:n1", s, UINT32_MAX - 1000 + UINT64_C(90) * s);
        entry(OST, "cp.0", s, 50 * s);
    }
    job = measure(7, 30, -100);
    assert_near(job.bytes_per_s, 600, 0.01);
    assert_near(job.mean_bytes_per_s, 600, 0.01);
    assert_near(job.mean_metadata_ops_per_s, 90, 0.01);
    assert_near(job.data_requests_per_s, 60, 0.01);
    assert_near(job.measured_s, 30, 0);
    assert_int_equal(job.osts, 2);
    assert_string_equal(job.operation, "open");
    assert_int_equal(view->job_count, 2);
    assert_string_equal(view->jobs[0].other_id, "cp.0");
    assert_int_equal(measure(7, 300, -100).source, LOAD_SOURCE_NONE);
    assert_int_equal(view->job_count, 0);
}

static void an_entry_that_is_new_or_made_again_counts_from_the_last_census(void **state)
{
    (void)state;
    census(OST, 0);
    entry(OST, "7", 10, 1000);
    census(OST, 10);
    assert_near(measure(7, 10, 0).bytes_per_s, 100, 0.01);
    entry(OST, "8", 20, 10);
    assert_near(measure(7, 20, 0).bytes_per_s, 100, 0.01); /* that reading is not whole yet */
    census(OST, 20);
    assert_near(measure(7, 20, 0).bytes_per_s, 0, 0);
    entry(OST, "7", 30, 1000);
    census(OST, 30);
    assert_near(measure(7, 30, 0).bytes_per_s, 100, 0.01);
    entry(OST, "7", 40, 500);
    assert_near(measure(7, 40, 0).bytes_per_s, 50, 0.01);
    assert_near(measure(7, 40, 0).mean_bytes_per_s, 2500 / 40.0, 1);
    entry(OST, "7", 35, 99999);
    entry(OST, "7", 2000, 99999);
    assert_int_equal(measure(7, 2000, 0).source, LOAD_SOURCE_NONE);
}

static void the_mean_evens_out_bursts_and_follows_a_change(void **state)
{
    uint64_t bytes = 0;

    (void)state;
    for (int s = 0; s <= 7200; s += 10) {
        bytes += s <= 3600 && s % 200 == 100 ? 200000 : 0;
        entry(OST, "7", s, bytes);
        if (s >= 1000 && s <= 3600)
            assert_near(measure(7, s, 0).mean_bytes_per_s, 1000, 300);
    }
    assert_near(measure(7, 7200, 0).mean_bytes_per_s, 0, 5);
}

static void ids_that_name_no_job_do_not_make_jobs_idle(void **state)
{
    struct load_job *row = calloc(1, sizeof *row);

    (void)state;
    entry(OST, "dd.1000", 0, 0);
    entry(OST, "dd.1000", 10, 1000);
    assert_int_equal(measure(7, 10, 0).source, LOAD_SOURCE_NONE);
    assert_true(view->filesystems[0].reads_ost_job_stats && view->job_count == 1);
    *row = (struct load_job){7, "", LOAD_SOURCE_SSTAT, 10, .mean_bytes_per_s = 80};
    tracker_sstat(tracker, row, 1, at(10).steady_s);
    assert_near(measure(7, 10, 0).mean_bytes_per_s, 80, 0);
    assert_int_equal(measure(7, 300, 0).source, LOAD_SOURCE_NONE);
}

#define DAY_MINUTES 1440

/* A server whose operations take 100 us alone, and queue as the demand nears `limit`. */
static struct metadata_minute served(double demand, double limit)
{
    double rate = fmin(demand, limit * (0.9 + 0.09 * drand48()));

    return (struct metadata_minute){rate, rate * 100e-6 * (0.7 + 0.6 * drand48()) /
                                              (1 - pow(rate / limit, 4))};
}

static struct metadata_levels levels_of_a_day(double limit, double peak, int storm_minutes)
{
    struct metadata_minute minutes[DAY_MINUTES];

    for (int i = 0; i < DAY_MINUTES; i++) {
        minutes[i] =
            served(i < storm_minutes ? peak * (0.3 + 0.7 * drand48()) : 8000 * drand48(), limit);
        if (i % 100 == 99)
            minutes[i].busy_threads *= 500; /* a stall that the load does not explain */
    }
    return metadata_levels_of(minutes, DAY_MINUTES);
}

static void the_capacity_is_learned_where_the_service_time_rises(void **state)
{
    (void)state;
    for (int seed = 0; seed < 30; seed++) {
        double limit = 30000 + 5000 * seed;

        srand48(seed);
        assert_near(levels_of_a_day(limit, 2 * limit, 20 + 10 * seed).learned_ops_per_s,
                    0.93 * limit, 0.07 * limit);
        assert_true(isnan(levels_of_a_day(limit, 0.6 * limit, 100).learned_ops_per_s));
        assert_true(isnan(levels_of_a_day(limit, 2 * limit, 3).learned_ops_per_s));
        assert_near(levels_of_a_day(limit, 0, 0).usual_ops_per_s, 4000, 500);
    }
}

static void assert_capacity(struct metadata_levels levels, double ops_per_s, int origin)
{
    tracker_configure(tracker, settings);
    tracker_metadata_levels(tracker, "fs", &levels);
    measure(0, 0, 0);
    assert_near(view->filesystems[0].metadata_capacity_ops_per_s, ops_per_s, 0);
    assert_int_equal(view->filesystems[0].metadata_capacity_origin, origin);
}

static void the_capacity_is_configured_else_learned_else_the_storm_level(void **state)
{
    (void)state;
    assert_capacity((struct metadata_levels){NAN, NAN, 0}, 0, CAPACITY_ASSUMED);
    assert_capacity((struct metadata_levels){4000, NAN, 0}, 20000, CAPACITY_ASSUMED);
    assert_capacity((struct metadata_levels){4000, 70000, 0}, 70000, CAPACITY_LEARNED);
    settings_set(settings, "filesystems.0.name", "fs", NULL);
    settings_set(settings, "filesystems.0.metadata_storm", "90000", NULL);
    assert_capacity((struct metadata_levels){4000, 70000, 0}, 90000, CAPACITY_CONFIGURED);
    settings_set(settings, "filesystems.0.metadata_capacity", "50000", NULL);
    assert_capacity((struct metadata_levels){4000, 70000, 0}, 50000, CAPACITY_CONFIGURED);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_jobs_ids_and_targets_add_up_from_the_second_reading),
        TEST(an_entry_that_is_new_or_made_again_counts_from_the_last_census),
        TEST(the_mean_evens_out_bursts_and_follows_a_change),
        TEST(ids_that_name_no_job_do_not_make_jobs_idle),
        TEST(the_capacity_is_learned_where_the_service_time_rises),
        TEST(the_capacity_is_configured_else_learned_else_the_storm_level),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
