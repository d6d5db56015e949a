/* Timing one job's bursts, in traffic that is drawn here with known answers. */
#include "tests/lib/unit.h"

#include "analysis/gate/burst_timing.h"
#include "analysis/gate/slowdown_bound.h"

#define TARGETS 8
#define CELLS 1200
#define STEP_S 5.0

/* 20 s of I/O and 180 s of computing, at 200 MB/s on each of four OSTs. */
static const struct pattern pattern = {
    .period_s = 200, .burst_bytes = 16e9, .burst_bytes_per_s = 8e8, .footprint = 4};

static float rates[TARGETS][CELLS];
static double uses[TARGETS];

static void add_flow(int target, double start_s, double length_s, double bytes_per_s)
{
    for (int cell = 0; cell < CELLS; cell++) {
        double inside_s =
            fmin(start_s + length_s, (cell + 1) * STEP_S) - fmax(start_s, cell * STEP_S);

        rates[target][cell] += (float)(fmax(0, inside_s) / STEP_S * bytes_per_s);
    }
}

/* With a `stride`, each burst lands on other OSTs than the last. */
static void add_job(double compute_s, double burst_s, int stride)
{
    for (int burst = 0; burst < 40; burst++)
        for (int i = 0; i < pattern.footprint; i++)
            add_flow((burst * stride + i) % TARGETS, 7 + compute_s + burst * (compute_s + burst_s),
                     burst_s, pattern.burst_bytes / pattern.footprint / burst_s);
}

static struct burst_timing measure(const struct pattern *known)
{
    struct run_traffic traffic = {rates[0], TARGETS, CELLS, STEP_S, 1, 0};
    struct burst_timing timing = {.target_uses = uses};

    assert_int_equal(burst_timing_measure(&timing, &traffic, known, NULL), 0);
    return timing;
}

static double mean_left(int target)
{
    double sum = 0;

    for (int cell = 0; cell < CELLS; cell++)
        sum += rates[target][cell];
    return sum / CELLS;
}

static int clear(void **state)
{
    (void)state;
    memset(rates, 0, sizeof rates);
    return 0;
}

static void a_job_alone_is_timed_and_taken_out(void **state)
{
    (void)state;
    add_job(180, 20, 3);

    struct burst_timing timing = measure(&pattern);

    assert_int_equal(timing.bursts, 30);
    assert_near(timing.burst_s, 20, 0.5);
    assert_near(timing.period_s, 200, 0.5);
    for (int target = 0; target < TARGETS; target++)
        assert_near(mean_left(target), 0, 1e6);
}

static void a_slowed_job_is_timed_on_osts_that_never_rest(void **state)
{
    (void)state;
    add_job(180, 53, 0);
    for (int target = 0; target < TARGETS; target++)
        add_flow(target, 0, CELLS * STEP_S, 3e8);
    assert_near(measure(&pattern).burst_s, 53, 1);
    assert_near(mean_left(0), 3e8, 3e6);
    assert_true(uses[0] > 20 && uses[TARGETS - 1] == 0);
}

static void another_job_does_not_steal_the_beat(void **state)
{
    (void)state;
    add_job(180, 31, 1);
    for (int burst = 0; burst < 40; burst++)
        for (int target = 0; target < TARGETS; target++)
            add_flow(target, 50 + 163.0 * burst, 25, 2.5e8);
    assert_near(measure(&pattern).burst_s, 31, 2);
}

static void shorter_bursts_on_its_beat_are_not_taken_for_its_own(void **state)
{
    (void)state;
    add_job(180, 30, 0);
    for (int burst = 0; burst < 40; burst++)
        for (int target = 4; target < TARGETS; target++)
            add_flow(target, 60 + 200.0 * burst, 5, 2e8);
    assert_near(measure(&pattern).burst_s, 30, 1);
}

static void missing_bytes_show_that_a_campaign_was_slowed(void **state)
{
    struct heavy_run runs[] = {{&pattern, 0, 6100}, {&pattern, 0, 6100}, {&pattern, 0, 6100}};
    struct heavy_runs spans = {runs, 3, 3, 6100};

    (void)state;
    /* Thirty bursts each when unslowed; twenty if a burst takes 120 s and not 20. */
    assert_near(slowdown_lower_bound(&spans, runs, 3 * 20 * 16e9), 6, 0.02);
    assert_near(slowdown_lower_bound(&spans, runs, 3 * 35 * 16e9), 1, 0);
    spans.count = 1;
    assert_near(slowdown_lower_bound(&spans, runs, 20 * 16e9), 1, 0);
}

static void another_compute_time_is_no_slowdown(void **state)
{
    add_job(230, 20, 1);
    assert_near(measure(&pattern).burst_s, 20, 1);
    clear(state);
    add_job(170, 20, 1);
    assert_near(measure(&pattern).burst_s, 20, 1);
}

static void a_gap_in_the_counters_costs_only_its_bursts(void **state)
{
    (void)state;
    add_job(180, 40, 1);
    for (int target = 0; target < TARGETS; target++)
        for (int cell = 300; cell < 420; cell++)
            rates[target][cell] = NAN;
    assert_near(measure(&pattern).burst_s, 40, 1);
}

static void what_cannot_be_timed_has_no_bursts(void **state)
{
    struct pattern steady = {.steady = true, .burst_bytes_per_s = 8e8, .footprint = 4};
    struct pattern slow = pattern;

    (void)state;
    assert_int_equal(measure(&pattern).bursts, 0);
    add_job(180, 20, 1);
    slow.period_s = CELLS * STEP_S;
    assert_int_equal(measure(&slow).bursts, 0);
    assert_int_equal(measure(&steady).bursts, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_job_alone_is_timed_and_taken_out, clear),
        cmocka_unit_test_setup(a_slowed_job_is_timed_on_osts_that_never_rest, clear),
        cmocka_unit_test_setup(another_job_does_not_steal_the_beat, clear),
        cmocka_unit_test_setup(shorter_bursts_on_its_beat_are_not_taken_for_its_own, clear),
        cmocka_unit_test(missing_bytes_show_that_a_campaign_was_slowed),
        cmocka_unit_test_setup(another_compute_time_is_no_slowdown, clear),
        cmocka_unit_test_setup(a_gap_in_the_counters_costs_only_its_bursts, clear),
        cmocka_unit_test_setup(what_cannot_be_timed_has_no_bursts, clear),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
