/* What holds under any rule: failing open, the bounds on delay, releases and modes. */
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

static void the_bound_outlasts_restarts_reloads_and_clock_steps(void **state)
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

static void advice_is_news_once_per_change_and_starts_no_wait(void **state)
{
    struct gate_job job = heavy_job(1);
    struct decision decision;
    int news = 0;

    (void)state;
    control->mode = MODE_ADVISE;
    gate_set_control(gate, control);
    for (int pass = 0; pass < 9; pass++) {
        set_load(0, OSTS - 1, pass / 3 == 1 ? 0 : 1 - pass / 100.0);
        gate_ask(gate, &job, T0 + pass, &decision);
        news += gate_note(gate, &job, T0 + pass, &decision);
    }
    assert_int_equal(news, 3);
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
        GATE_TEST(the_bound_outlasts_restarts_reloads_and_clock_steps),
        GATE_TEST(an_overdue_array_goes_task_by_task),
        GATE_TEST(a_task_does_not_inherit_the_wait_of_one_that_had_room),
        GATE_TEST(releases_and_exemptions_admit),
        GATE_TEST(advice_is_news_once_per_change_and_starts_no_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
