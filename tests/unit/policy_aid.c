/* AID's rule, against figures worked by hand. */
#include "tests/lib/gate_fixture.h"

static void the_least_busy_osts_are_screened(void **state)
{
    struct decision decision;

    (void)state;
    set_load(0, 4, 0.8);
    decision = decide(1, T0);
    assert_near(decision.load, 0.8 / 4, 1e-6);
    assert_near(decision.limit, 0.5 / ((0.5 + 0.5) * 1.2), 1e-9);
    assert_false(decision.delay);
    set_load(5, 6, 0.5);
    decision = decide(1, T0);
    assert_near(decision.load, (0 + 0.5 + 0.5 + 0.8) / 4, 1e-6);
    assert_true(decision.delay);
    configure("policy.aid.impact_factor", "2");
    assert_false(decide(1, T0).delay);
}

static void configured_weights_score_the_bands(void **state)
{
    (void)state;
    set_load(0, OSTS - 1, 0.25);
    control->settings.policy.aid.weight_count = BANDS;
    for (int band = 0; band < BANDS; band++)
        control->settings.policy.aid.weights[band] = band == BANDS - 1 ? 3 : 1;
    gate_set_control(gate, control);
    assert_near(decide(1, T0).load, 0.75 * 1 + 0.25 * 3, 1e-6);
}

static void unknown_is_not_idle(void **state)
{
    struct decision decision;

    (void)state;
    set_load(0, 0, 0.9);
    for (int i = 4; i < OSTS; i++)
        osts[i].known = false;
    gate_set_load(gate, &view, NULL);
    decision = decide(1, T0);
    assert_near(decision.load, 0.9 / 4, 1e-6);
    assert_int_equal(decision.unknown_osts, 4);
    osts[3].known = false;
    gate_set_load(gate, &view, NULL);
    decision = decide(1, T0);
    assert_int_equal(decision.cause, CAUSE_NO_DATA);
    assert_contains(decision.note, "5 of the 8 OSTs");
}

static void each_start_is_charged_at_once(void **state)
{
    uint32_t id = 1;

    (void)state;
    /* Each adds 0.2 * 0.5 to half of the OSTs; the limit is 0.417. */
    while (id < 100 && !decide(id, T0).delay)
        start(id++, T0);
    assert_int_equal(id, 11);
    assert_near(decide(id, T0).load, 0.5, 1e-6);
    assert_int_equal(decide(id, T0).starting_jobs, 10);
    gate_ended(gate, 1, T0);
    assert_false(decide(id, T0).delay);
}

static void a_charge_fades_as_the_table_catches_up(void **state)
{
    (void)state;
    start(1, T0);
    start(2, T0);
    start(2, T0);
    assert_near(decide(3, T0).load, 0.1, 1e-6);
    assert_near(decide(3, T0 + 600).load, 0.05, 1e-6);
    assert_near(decide(3, T0 + 1200).load, 0, 1e-6);
}

static void dying_and_ended_jobs_come_off(void **state)
{
    (void)state;
    set_load(0, OSTS - 1, 0.3);
    start(1, T0);
    assert_near(decide(2, T0 + 3600).load, 0.3, 1e-6);
    assert_near(decide(2, T0 + 6600).load, 0.25, 1e-6);
    assert_int_equal(decide(2, T0 + 6600).ending_jobs, 1);
    assert_near(decide(2, T0 + 7300).load, 0.3, 1e-6); /* it outlived the typical run */
    gate_ended(gate, 1, T0 + 8000);
    assert_near(decide(2, T0 + 8000).load, 0.2, 1e-6);
    assert_near(decide(2, T0 + 9200).load, 0.3, 1e-6);
}

static void a_senseless_pattern_does_no_harm(void **state)
{
    struct pattern broken = {.filesystem = "scratch", .period_s = NAN, .burst_bytes = -1};
    struct gate_job job = {.id = 1, .group_id = 1, .pattern = &broken};

    (void)state;
    assert_false(decide_job(job, T0).delay);
    gate_started(gate, &job, T0, false);
    assert_near(decide(2, T0).load, 0, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GATE_TEST(the_least_busy_osts_are_screened),
        GATE_TEST(configured_weights_score_the_bands),
        GATE_TEST(unknown_is_not_idle),
        GATE_TEST(each_start_is_charged_at_once),
        GATE_TEST(a_charge_fades_as_the_table_catches_up),
        GATE_TEST(dying_and_ended_jobs_come_off),
        GATE_TEST(a_senseless_pattern_does_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
