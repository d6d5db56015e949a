/* What holds under any rule: failing open, the limits on delay, releases and modes. */
#include "tests/lib/gate_fixture.h"

#include <gsl/gsl_rng.h>

#define MAX_DELAY_S 14400

/* Runs the clock under full load and notes when each of jobs 1 to `count` goes. */
static void run_queue(const double *arrive_s, double *went_s, uint32_t count, double length_s)
{
    for (uint32_t i = 0; i < count; i++)
        went_s[i] = -1;
    set_load(0, OSTS - 1, 1);
    for (int second = 0; second <= length_s; second++) {
        gate_review(gate, T0 + second);
        for (uint32_t i = 0; i < count; i++) {
            if (went_s[i] < 0 && second >= arrive_s[i] && !decide(i + 1, T0 + second).delay) {
                start(i + 1, T0 + second);
                went_s[i] = second;
            }
        }
    }
}

static void missing_or_stale_load_admits(void **state)
{
    (void)state;
    set_load(0, OSTS - 1, 1);
    assert_true(decide(1, T0).delay);
    assert_false(gate_review(gate, T0 + 1));
    view.stale = true;
    gate_set_load(gate, &view, NULL);
    assert_true(gate_review(gate, T0 + 2));
    assert_contains(decide(1, T0 + 2).note, "stale");
    gate_set_load(gate, NULL, "no table here");
    assert_string_equal(decide(1, T0 + 3).note, "no table here");
    view.stale = false;
    view.count = 0;
    gate_set_load(gate, &view, NULL);
    assert_contains(decide(1, T0 + 4).note, "no OST of scratch");
}

static void jobs_due_together_go_spaced_and_in_time(void **state)
{
    double arrive_s[3] = {0}, went_s[3];

    (void)state;
    run_queue(arrive_s, went_s, 3, MAX_DELAY_S);
    assert_near(went_s[0], MAX_DELAY_S - 60, 0);
    assert_near(went_s[1], MAX_DELAY_S - 30, 0);
    assert_near(went_s[2], MAX_DELAY_S, 0);
}

static void beyond_the_count_the_longest_waiting_go(void **state)
{
    double arrive_s[] = {1, 0, 5, 5, 5}, went_s[5];

    (void)state;
    configure("policy.max_delayed_jobs", "2");
    run_queue(arrive_s, went_s, 5, 600);
    assert_near(went_s[1], 6, 0);
    assert_near(went_s[0], 21, 0);
    assert_near(went_s[2], 51, 0);
    assert_true(went_s[3] < 0 && went_s[4] < 0);
}

static void a_steady_stream_does_not_outrun_the_count(void **state)
{
    double arrive_s[200], went_s[200];
    int waiting = 0;

    (void)state;
    configure("policy.max_delayed_jobs", "10");
    for (size_t i = 0; i < ARRAY_LENGTH(arrive_s); i++)
        arrive_s[i] = 3.0 * (double)i;
    run_queue(arrive_s, went_s, ARRAY_LENGTH(arrive_s), 600);
    for (size_t i = 0; i < ARRAY_LENGTH(arrive_s); i++)
        waiting += went_s[i] < 0;
    /* The surplus settles at what arrives in one spacing: 30 s / 3 s. */
    assert_in_range(waiting, 10, 22);
}

static void no_arrival_order_exceeds_the_maximum_delay(void **state)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    double arrive_s[60], went_s[60];

    for (unsigned long seed = 1; seed <= 10; seed++) {
        gsl_rng_set(random, seed);
        gate_fixture_teardown(state);
        gate_fixture_setup(state);
        configure("policy.max_delay", "300");
        configure("policy.max_delayed_jobs", seed % 2 ? "5" : "100");
        for (size_t i = 0; i < ARRAY_LENGTH(arrive_s); i++)
            arrive_s[i] = 50.0 * (double)gsl_rng_uniform_int(random, 8);
        run_queue(arrive_s, went_s, ARRAY_LENGTH(arrive_s), 700);
        for (size_t i = 0; i < ARRAY_LENGTH(arrive_s); i++)
            assert_in_range((int)(went_s[i] - arrive_s[i]), 1, 300);
    }
    gsl_rng_free(random);
}

static void the_limit_outlasts_restarts_reloads_and_clock_steps(void **state)
{
    struct gate_job restored = heavy_job(1);

    (void)state;
    set_load(0, OSTS - 1, 1);
    restored.first_delayed_s = T0 - MAX_DELAY_S;
    assert_int_equal(decide_job(restored, T0).cause, CAUSE_MAX_DELAY);
    assert_near(decide(2, T0).latest_release_s, T0 + MAX_DELAY_S, 0);
    configure("policy.max_delay", "1d");
    assert_near(decide(2, T0).latest_release_s, T0 + MAX_DELAY_S, 0);
    configure("policy.max_delay", "60");
    assert_true(decide(2, T0 - 86400).delay);
    assert_int_equal(decide(2, T0 - 86400 + 60).cause, CAUSE_MAX_DELAY);
}

static void an_overdue_array_goes_task_by_task(void **state)
{
    struct gate_job task = {.id = 8, .group_id = 7, .pattern = &heavy};
    double due_s = T0 + MAX_DELAY_S;

    (void)state;
    set_load(0, OSTS - 1, 1);
    assert_true(decide(7, T0).delay);
    assert_false(decide(7, due_s).delay);
    gate_started(gate, &task, due_s, true);
    assert_true(decide(7, due_s).delay);
    assert_false(gate_review(gate, due_s + 29));
    assert_true(gate_review(gate, due_s + 30));
}

/* Starts tasks of the array 7 whenever the gate lets it, until `count` have gone; returns when. */
static int run_array(uint32_t count, int from_s, int until_s)
{
    struct gate_job task = {.id = 100000, .group_id = 7, .pattern = &heavy};

    for (int second = from_s; second <= until_s; second++) {
        gate_review(gate, T0 + second);
        while (!decide(7, T0 + second).delay) {
            gate_started(gate, &task, T0 + second, true);
            gate_ended(gate, task.id, T0 + second);
            if (--count == 0)
                return second;
        }
    }
    return -1;
}

static void a_large_array_is_through_after_twice_the_maximum_delay(void **state)
{
    (void)state;
    configure("policy.max_delay", "600");
    set_load(0, OSTS - 1, 1);
    assert_in_range(run_array(10, 0, 1200), 800, 870);
    assert_int_equal(run_array(10000, 870, 1200), 1200);
}

static void the_count_does_not_restart_an_overdue_array(void **state)
{
    (void)state;
    configure("policy.max_delay", "600");
    configure("policy.max_delayed_jobs", "1");
    set_load(0, OSTS - 1, 1);
    assert_int_equal(run_array(1, 0, 600), 600);
    assert_true(decide(7, T0 + 600).delay && decide(1, T0 + 600).delay);
    assert_int_equal(run_array(1, 601, 601), 601);
    assert_near(decide(7, T0 + 602).first_delayed_s, T0, 0);
}

static void a_lowered_maximum_releases_in_turn(void **state)
{
    static const char *const lowered[] = {"600", "1010"}; /* overdue, and nearly so */

    for (size_t i = 0; i < ARRAY_LENGTH(lowered); i++) {
        gate_fixture_teardown(state);
        gate_fixture_setup(state);
        set_load(0, OSTS - 1, 1);
        for (uint32_t id = 1; id <= 4; id++)
            assert_true(decide(id, T0).delay);
        gate_review(gate, T0);
        configure("policy.max_delay", lowered[i]);
        assert_true(decide(4, T0 + 1000).delay);
        for (int second = 0; second <= 90; second++) {
            gate_review(gate, T0 + 1000 + second);
            for (int id = 1; id <= 4; id++)
                assert_int_equal(decide(id, T0 + 1000 + second).delay, second < 30 * (id - 1));
        }
    }
}

static void advice_in_another_partition_does_not_restart_the_wait(void **state)
{
    struct gate_job here = heavy_job(1), there = heavy_job(1);

    (void)state;
    control->settings.policy.enforce.partitions =
        (struct name_list){.names = {"batch"}, .count = 1};
    gate_set_control(gate, control);
    here.partition = "batch";
    there.partition = "other";
    set_load(0, OSTS - 1, 1);
    assert_true(decide_job(here, T0).delay);
    assert_int_equal(decide_job(there, T0).mode, MODE_ADVISE);
    assert_false(gate_review(gate, T0 + 1));
    assert_int_equal(decide_job(here, T0 + MAX_DELAY_S).cause, CAUSE_MAX_DELAY);
}

/* One node that claims the whole file system, all the time. */
static struct gate_job false_declaration(uint32_t id)
{
    static const struct pattern claimed = {.key = {"bob", "claimed", 1},
                                           .filesystem = "scratch",
                                           .period_s = 60,
                                           .burst_bytes = 240e9,
                                           .burst_bytes_per_s = 4e9,
                                           .footprint = OSTS,
                                           .basis = BASIS_DECLARED};

    return (struct gate_job){
        .id = id, .group_id = id, .pattern = &claimed, .limit_s = 86400, .declared = true};
}

static void a_false_declaration_counts_only_while_the_table_lags(void **state)
{
    static const char *const rules[] = {"aid", "default"};
    struct gate_job job = false_declaration(9);

    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        double covered_s;

        gate_fixture_teardown(state);
        gate_fixture_setup(state);
        configure("policy.rule", rules[i]);
        covered_s = T0 + control->settings.load.window_s * control->settings.load.windows + 1;
        job.nodes = 512;
        gate_expect(gate, &job, T0 + 60, T0);
        assert_false(decide(1, T0).delay);
        gate_started(gate, &job, T0, false);
        gate_review(gate, T0 + 1);
        assert_true(decide(1, T0 + 1).delay);
        assert_true(gate_review(gate, covered_s));
        assert_int_equal(decide(1, covered_s).cause, CAUSE_WITHIN_LIMIT);
    }
}

static void declared_jobs_push_no_known_one_out(void **state)
{
    (void)state;
    configure("policy.rule", "default");
    configure("policy.max_delayed_jobs", "2");
    set_load(0, OSTS - 1, 1);
    assert_true(decide(1, T0).delay);
    for (uint32_t id = 2; id <= 3; id++)
        assert_true(decide_job(false_declaration(id), T0 + 1).delay);
    assert_true(gate_review(gate, T0 + 2));
    assert_int_equal(decide_job(false_declaration(2), T0 + 2).cause, CAUSE_TOO_MANY);
    assert_true(decide(1, T0 + 2).delay);
    assert_int_equal(decide(1, T0 + 2).waiting_jobs, 1);
}

static void a_task_does_not_inherit_the_wait_of_one_that_had_room(void **state)
{
    struct gate_job task = {.id = 8, .group_id = 7, .pattern = &heavy};

    (void)state;
    set_load(0, OSTS - 1, 1);
    assert_true(decide(7, T0).delay);
    gate_started(gate, &task, T0 + 100, true);
    assert_near(decide(7, T0 + 200).first_delayed_s, T0 + 200, 0);
}

static void releases_and_exemptions_admit(void **state)
{
    struct gate_job exempt = heavy_job(4);

    (void)state;
    set_load(0, OSTS - 1, 1);
    assert_true(decide(1, T0).delay && decide(2, T0).delay);
    control_release(control, 1, T0 + 1);
    gate_set_control(gate, control);
    assert_int_equal(decide(1, T0 + 2).cause, CAUSE_RELEASED);
    assert_true(decide(2, T0 + 2).delay);
    control->release_all_s = T0 + 3;
    gate_set_control(gate, control);
    assert_int_equal(decide(2, T0 + 4).cause, CAUSE_RELEASED);
    assert_true(decide(3, T0 + 4).delay && decide(3, T0 + 5).delay);
    exempt.exemption = "it has a deadline";
    assert_int_equal(decide_job(exempt, T0 + 5).cause, CAUSE_EXEMPT);
}

static void advice_is_logged_once_per_change_and_starts_no_wait(void **state)
{
    struct gate_job job = heavy_job(1);
    struct decision decision;
    int changed = 0;

    (void)state;
    control->mode = MODE_ADVISE;
    gate_set_control(gate, control);
    for (int pass = 0; pass < 9; pass++) {
        set_load(0, OSTS - 1, pass / 3 == 1 ? 0 : 1 - pass / 100.0);
        gate_ask(gate, &job, T0 + pass, &decision);
        changed += gate_note(gate, &job, T0 + pass, &decision);
    }
    assert_int_equal(changed, 3);
    assert_true(decision.delay && decision.first_delayed_s == 0);
    control->mode = MODE_OFF;
    gate_set_control(gate, control);
    assert_false(decide(1, T0 + 10).delay);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GATE_TEST(missing_or_stale_load_admits),
        GATE_TEST(jobs_due_together_go_spaced_and_in_time),
        GATE_TEST(beyond_the_count_the_longest_waiting_go),
        GATE_TEST(a_steady_stream_does_not_outrun_the_count),
        GATE_TEST(no_arrival_order_exceeds_the_maximum_delay),
        GATE_TEST(the_limit_outlasts_restarts_reloads_and_clock_steps),
        GATE_TEST(an_overdue_array_goes_task_by_task),
        GATE_TEST(a_large_array_is_through_after_twice_the_maximum_delay),
        GATE_TEST(the_count_does_not_restart_an_overdue_array),
        GATE_TEST(a_lowered_maximum_releases_in_turn),
        GATE_TEST(advice_in_another_partition_does_not_restart_the_wait),
        GATE_TEST(a_false_declaration_counts_only_while_the_table_lags),
        GATE_TEST(declared_jobs_push_no_known_one_out),
        GATE_TEST(a_task_does_not_inherit_the_wait_of_one_that_had_room),
        GATE_TEST(releases_and_exemptions_admit),
        GATE_TEST(advice_is_logged_once_per_change_and_starts_no_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
