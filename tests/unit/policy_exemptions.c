/* Exemptions and roll-out, on storage that would delay every job. */
#include "tests/lib/gate_fixture.h"

static int setup(void **state)
{
    if (gate_fixture_setup(state) < 0)
        return -1;
    configure("policy.rule", "default");
    set_load(0, OSTS - 1, 1);
    return 0;
}

static struct gate_job named_job(uint32_t id)
{
    struct gate_job job = heavy_job(id);

    job.qos = "urgent";
    job.partition = "batch";
    job.account = "climate";
    job.reservation = "course";
    return job;
}

static void assert_exempt(struct gate_job job, const char *why)
{
    struct decision decision = decide_job(job, T0);

    assert_int_equal(decision.cause, CAUSE_EXEMPT);
    assert_false(decision.delay);
    assert_contains(decision.note, why);
}

static void each_list_exempts_and_frees_those_who_wait(void **state)
{
    const char *const cases[][3] = {
        {"policy.exempt.qos.0", "Urgent", "the QOS urgent"},
        {"policy.exempt.partitions.0", "batch", "the partition batch"},
        {"policy.exempt.accounts.0", "climate", "the account climate"},
        {"policy.exempt.reservations.0", "course", "the reservation course"},
    };

    (void)state;
    for (uint32_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_true(decide_job(named_job(i + 1), T0).delay);
        assert_false(gate_review(gate, T0));
        configure(cases[i][0], cases[i][1]);
        assert_true(gate_review(gate, T0));
        assert_exempt(named_job(i + 1), cases[i][2]);
        assert_true(decide(100, T0).delay);
        configure(cases[i][0], "");
    }
}

static void interactive_and_drained_jobs_are_exempt(void **state)
{
    struct gate_job job = heavy_job(1);

    (void)state;
    job.interactive = true;
    assert_exempt(job, "interactive");
    configure("policy.exempt.interactive", "false");
    assert_true(decide_job(job, T0).delay);
    job.drained = true;
    assert_exempt(job, "nodes were kept idle for it");
}

static void a_deadline_is_never_put_at_risk(void **state)
{
    struct gate_job job = heavy_job(1);

    (void)state;
    job.deadline_s = T0 + job.limit_s + 9 * 3600;
    assert_exempt(job, "deadline");
    configure("policy.exempt.deadlines", "false");
    assert_true(decide_job(job, T0).delay);
    assert_false(gate_review(gate, T0 + 3599));
    assert_true(gate_review(gate, T0 + 3601));
    job.limit_s = 0;
    assert_exempt(job, "deadline");
}

static void jobs_outside_the_roll_out_get_advice(void **state)
{
    struct decision decision;

    (void)state;
    configure("policy.enforce.partitions.0", "debug");
    decision = decide_job(named_job(1), T0);
    assert_true(decision.delay);
    assert_int_equal(decision.mode, MODE_ADVISE);
    assert_true(decision.first_delayed_s == 0);
    configure("policy.enforce.accounts.0", "climate");
    decision = decide_job(named_job(1), T0);
    assert_true(decision_blocks_start(&decision));
    control->mode = MODE_ADVISE;
    gate_set_control(gate, control);
    decision = decide_job(named_job(1), T0);
    assert_false(decision_enforced(&decision));
}

static void taking_the_roll_out_back_ends_the_wait(void **state)
{
    (void)state;
    assert_true(decide_job(named_job(1), T0).first_delayed_s == T0);
    configure("policy.enforce.partitions.0", "debug");
    assert_true(gate_review(gate, T0 + 10));
    configure("policy.enforce.partitions.0", "batch");
    assert_true(decide_job(named_job(1), T0 + 20).first_delayed_s == T0 + 20);
}

#define EXEMPTION_TEST(name) cmocka_unit_test_setup_teardown(name, setup, gate_fixture_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXEMPTION_TEST(each_list_exempts_and_frees_those_who_wait),
        EXEMPTION_TEST(interactive_and_drained_jobs_are_exempt),
        EXEMPTION_TEST(a_deadline_is_never_put_at_risk),
        EXEMPTION_TEST(jobs_outside_the_roll_out_get_advice),
        EXEMPTION_TEST(taking_the_roll_out_back_ends_the_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
