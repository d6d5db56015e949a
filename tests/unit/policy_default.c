/* The default rule: each cause, its figures and its words. */
#include "tests/lib/gate_fixture.h"

#include <stdio.h>

#include "common/text.h"
#include "policy/charges.h"
#include "policy/ost_demand.h"
#include "statefiles/explain.h"

/* A fifth of its time in I/O, at 80% of every OST: a mean load of 0.16. */
static const struct pattern wide = {.key = {"bo", "quake", 64},
                                    .filesystem = "scratch",
                                    .period_s = 300,
                                    .burst_bytes = 192e9,
                                    .burst_bytes_per_s = 3.2e9,
                                    .footprint = OSTS,
                                    .runtime_s = 7200};

static int setup(void **state)
{
    if (gate_fixture_setup(state) < 0)
        return -1;
    configure("policy.rule", "default");
    return 0;
}

static struct gate_job job_of(const struct pattern *pattern, uint32_t id)
{
    return (struct gate_job){
        .id = id, .group_id = id, .pattern = pattern, .limit_s = 14400, .queued_nodes = 1000};
}

static struct decision ask(const struct pattern *pattern, uint32_t id, double now_s)
{
    return decide_job(job_of(pattern, id), now_s);
}

static void run(const struct pattern *pattern, uint32_t id, double now_s)
{
    struct gate_job job = job_of(pattern, id);

    gate_started(gate, &job, now_s, false);
}

/* Jobs like `wide`, but of periods of their own, so that no gap can be found between them. */
static void run_unrelated(uint32_t first_id, int count, double now_s)
{
    for (int i = 0; i < count; i++) {
        struct pattern other = wide;

        other.period_s *= 2 + i;
        other.burst_bytes *= 2 + i;
        run(&other, first_id + i, now_s);
    }
}

static const char *words(struct decision decision)
{
    static char text[EXPLAIN_SIZE];

    explain_cause(&decision, text);
    return text;
}

static void fill_steadily(struct load_ost *ost, const char *filesystem, double capacity,
                          double load)
{
    *ost = (struct load_ost){
        .known = true, .capacity_bytes_per_s = capacity, .mean_bytes_per_s = load * capacity};
    snprintf(ost->filesystem, sizeof ost->filesystem, "%s", filesystem);
    ost->band_share[(int)fmin(load * BANDS, BANDS - 1)] = 1;
}

static void set_steady_load(double load)
{
    for (int i = 0; i < OSTS; i++)
        fill_steadily(&osts[i], "scratch", 5e8, load);
    gate_set_load(gate, &view, NULL);
}

static void a_job_alone_runs_however_heavy(void **state)
{
    struct pattern flood = wide;

    (void)state;
    flood.burst_bytes *= 100;
    flood.burst_bytes_per_s *= 100;
    assert_int_equal(ask(&flood, 1, T0).cause, CAUSE_WITHIN_LIMIT);
    assert_near(ask(&flood, 1, T0).slowdown, 1, 1e-9);
}

static void unexplained_traffic_delays_and_the_limit_relaxes(void **state)
{
    struct pattern mild = heavy;

    (void)state;
    mild.burst_bytes_per_s /= 5;
    set_steady_load(0.7);
    assert_string_equal(words(ask(&mild, 1, T0)),
                        "scratch is busy: load 0.70 is over the limit 0.60");
    assert_true(ask(&mild, 1, T0 + 3600).delay);
    assert_near(ask(&mild, 1, T0 + 7200).limit, 0.72, 1e-9);
    assert_int_equal(ask(&mild, 1, T0 + 7200).cause, CAUSE_WITHIN_LIMIT);
    set_steady_load(0.9);
    assert_int_equal(ask(&mild, 1, T0 + 14399).cause, CAUSE_BUSY);
}

static void a_job_counts_once_before_and_after_the_table_sees_it(void **state)
{
    (void)state;
    run(&wide, 1, T0);
    assert_near(ask(&heavy, 2, T0).load, 0.16, 1e-6);
    set_load(0, OSTS - 1, 0.08);
    assert_near(ask(&heavy, 2, T0 + 600).load, 0.16, 1e-6);
    set_load(0, OSTS - 1, 0.16);
    assert_near(ask(&heavy, 2, T0 + 1200).load, 0.16, 1e-6);
    gate_ended(gate, 1, T0 + 1200);
    assert_near(ask(&heavy, 2, T0 + 1200).load, 0, 1e-6);
}

static void jobs_of_one_period_start_a_burst_apart(void **state)
{
    double starts_s[3], now_s = T0;

    (void)state;
    for (uint32_t i = 0; i < ARRAY_LENGTH(starts_s); i++) {
        while (ask(&wide, i + 1, now_s).cause == CAUSE_STAGGER)
            now_s++;
        assert_false(ask(&wide, i + 1, now_s).delay);
        run(&wide, i + 1, starts_s[i] = now_s);
        for (uint32_t j = 0; j < i; j++)
            assert_true(fabs(remainder(starts_s[i] - starts_s[j], wide.period_s)) >= 60);
    }
    assert_true(now_s < T0 + wide.period_s);
}

static void a_stagger_says_when_the_gap_comes_and_can_be_turned_off(void **state)
{
    struct decision decision;

    (void)state;
    run(&wide, 1, T0);
    decision = ask(&wide, 2, T0);
    assert_int_equal(decision.cause, CAUSE_STAGGER);
    /* A burst of a minute, and room for the two jobs to drift. */
    assert_contains(words(decision), "there is a gap in 1m34s");
    assert_false(ask(&wide, 2, T0 + decision.due_in_s).delay);
    assert_int_equal(ask(&wide, 2, T0 + wide.period_s).cause, CAUSE_STAGGER);
    assert_false(ask(&wide, 3, T0 + 30 * wide.period_s).delay);
    configure("policy.stagger", "false");
    assert_false(ask(&wide, 4, T0).delay);
}

static void the_first_burst_sets_the_timing(void **state)
{
    struct pattern early = wide;

    (void)state;
    early.first_burst_s = 90; /* `wide` begins its own 240 s in */
    run(&wide, 1, T0);
    assert_false(ask(&early, 2, T0).delay);
    assert_int_equal(ask(&early, 2, T0 + 150).cause, CAUSE_STAGGER);
}

static void jobs_read_their_input_in_turn(void **state)
{
    struct pattern reader = {.filesystem = "scratch", .footprint = OSTS};

    (void)state;
    reader.startup_read_s = 100;
    reader.startup_read_bytes = 100 * 3.2e9;
    run(&reader, 1, T0);
    assert_int_equal(ask(&reader, 2, T0 + 40).cause, CAUSE_STAGGER);
    assert_near(ask(&reader, 2, T0 + 40).due_in_s, 60, 1e-6);
    assert_false(ask(&heavy, 3, T0 + 40).delay);
    assert_false(ask(&reader, 2, T0 + 101).delay);
}

static void stalled_node_hours_are_weighed_against_idled_ones(void **state)
{
    struct decision decision;

    (void)state;
    run_unrelated(1, 3, T0);
    decision = ask(&wide, 10, T0);
    assert_int_equal(decision.cause, CAUSE_CONTENTION);
    assert_near(decision.stalled_nodes, (64 + 64) * 0.2 * (decision.slowdown - 1), 1e-6);
    assert_near(decision.idled_nodes, 64 * 0.05, 1e-9);
    assert_contains(words(decision), "with 3 heavy jobs running, its I/O would take 1.6");
    assert_contains(words(decision), "against 3.20 idled by waiting");
    configure("policy.idle_cost", "0.5");
    assert_false(ask(&wide, 11, T0).delay);
    configure("policy.idle_cost", "0.05");
    configure("policy.client_buffer", "3GB");
    assert_false(ask(&wide, 12, T0).delay);
}

static void steady_traffic_of_no_job_is_no_reason_to_wait(void **state)
{
    struct decision decision;

    (void)state;
    set_steady_load(0.4);
    decision = ask(&wide, 10, T0);
    assert_int_equal(decision.cause, CAUSE_WITHIN_LIMIT);
    assert_near(decision.slowdown, (0.8 + 0.4) * 1.25, 1e-6);
    assert_near(decision.tolerated_slowdown, 1.3 * decision.slowdown, 1e-6);
    assert_near(decision.stalled_nodes, 0, 1e-9);
    configure("policy.load_limit", "1");
    run_unrelated(1, 3, T0);
    assert_int_equal(ask(&wide, 11, T0).cause, CAUSE_CONTENTION);
}

static void jobs_about_to_end_count_only_if_others_will_take_their_place(void **state)
{
    const double late_s = T0 + wide.runtime_s - 900;

    (void)state;
    run_unrelated(1, 3, T0);
    assert_true(ask(&wide, 10, T0).slowdown > 1.5);
    assert_true(ask(&wide, 10, late_s).slowdown < 1.1);
    assert_false(ask(&wide, 10, late_s).delay);
    for (uint32_t id = 11; id < 14; id++)
        assert_true(ask(&wide, id, T0 + 60).delay);
    assert_int_equal(ask(&wide, 20, late_s).cause, CAUSE_CONTENTION);
}

static void the_tasks_of_an_array_take_each_others_place(void **state)
{
    const double late_s = T0 + wide.runtime_s - 900;
    struct gate_job task = job_of(&wide, 1);

    (void)state;
    for (task.id = 2; task.id < 5; task.id++)
        gate_started(gate, &task, T0, true);
    assert_int_equal(decide_job(task, late_s).cause, CAUSE_CONTENTION);
}

static void a_short_job_does_not_wait_hours_to_save_a_minute(void **state)
{
    struct pattern brief = wide;

    (void)state;
    brief.runtime_s = 300;
    run_unrelated(1, 3, T0);
    assert_false(ask(&brief, 10, T0).delay);
    assert_near(ask(&brief, 10, T0).idled_nodes, 64 * 0.05 * 7200 / 600, 1e-6);
    assert_int_equal(ask(&brief, 11, T0 + 6000).cause, CAUSE_CONTENTION);
}

static void a_job_gives_up_on_bursts_of_no_known_job(void **state)
{
    struct pattern brief = wide;

    (void)state;
    brief.runtime_s = 300;
    set_load(0, OSTS - 1, 0.4);
    assert_int_equal(ask(&brief, 1, T0).cause, CAUSE_CONTENTION);
    assert_int_equal(ask(&wide, 2, T0).cause, CAUSE_CONTENTION);
    assert_false(ask(&brief, 1, T0 + 5400).delay);
    assert_true(ask(&wide, 2, T0 + 5400).delay);
}

/* Xie et al. 2012, section II. */
static void the_buffer_model_has_both_cases(void **state)
{
    struct pattern pattern = wide;
    struct ost_demand demand = ost_demand_of(&pattern, OSTS, 5e8);

    (void)state;
    assert_near(ost_demand_stall_share(&demand, &pattern, 0, 3), 0.4, 1e-9);
    assert_near(ost_demand_stall_share(&demand, &pattern, 96e9, 3), 0.2, 1e-9);
    assert_near(ost_demand_stall_share(&demand, &pattern, 192e9, 3), 0, 1e-9);
    /* The burst now takes 1.6 periods to drain, and no buffer hides that. */
    assert_near(ost_demand_stall_share(&demand, &pattern, 1e15, 8), 0.6, 1e-9);
    pattern.read_share = 1;
    assert_near(ost_demand_stall_share(&demand, &pattern, 1e15, 3), 0.4, 1e-9);
}

static void a_hidden_peak_keeps_the_mean_and_raises_the_rate(void **state)
{
    struct pattern averaged = {.burst_bytes_per_s = 1e8, .footprint = 4, .steady = true};
    struct ost_demand demand = ost_demand_of(&averaged, OSTS, 5e8);

    (void)state;
    assert_near(demand.rate, 0.05, 1e-9);
    assert_near(demand.duty, 1, 1e-9);
    averaged.peak_is_lower_bound = true;
    demand = ost_demand_of(&averaged, OSTS, 5e8);
    assert_near(demand.rate, 0.5, 1e-9);
    assert_near(demand.duty, 0.1, 1e-9);
}

static void a_backlog_goes_in_waves_and_never_onto_unexplained_load(void **state)
{
    struct decision decision;

    (void)state;
    run_unrelated(1, 3, T0);
    assert_true(ask(&wide, 10, T0).delay);
    assert_true(ask(&wide, 10, T0 + 30).delay);
    for (uint32_t id = 11; id < 22; id++)
        assert_true(ask(&wide, id, T0 + 30).delay);
    decision = ask(&wide, 10, T0 + 60);
    assert_int_equal(decision.cause, CAUSE_BACKLOG);
    assert_false(decision.delay);
    assert_contains(words(decision), "3 heavy jobs running and 12 waiting");
    set_steady_load(0.7);
    assert_int_equal(ask(&wide, 10, T0 + 60).cause, CAUSE_BUSY);
}

static void smaller_jobs_wait_for_a_planned_wide_one(void **state)
{
    struct pattern flood = wide;
    struct gate_job planned = job_of(&flood, 1), brief = job_of(&wide, 3);
    struct decision decision;

    (void)state;
    flood.burst_bytes *= 4;
    planned.nodes = 512;
    brief.limit_s = 600;
    gate_expect(gate, &planned, T0 + 1800, T0);
    decision = ask(&wide, 2, T0);
    assert_int_equal(decision.cause, CAUSE_DRAIN);
    assert_contains(words(decision), "a wide job is due in 30m");
    assert_false(decide_job(brief, T0).delay);
    assert_false(decide_job(planned, T0).delay);
    assert_false(gate_review(gate, T0 + 60));
    assert_true(gate_review(gate, T0 + GATE_PLAN_LIFE_S + 1));
    gate_expect(gate, &planned, T0 + 1800, T0 + 400);
    gate_forget(gate, 1);
    assert_false(ask(&wide, 2, T0 + 400).delay);
}

/* Most OSTs are 90% busy; the few idle ones, which AID screens, are in another pool. */
static void the_osts_that_the_job_will_get_are_scored(void **state)
{
    struct pattern pattern = {.filesystem = "alpha", .footprint = 32, .pool = "disk"};

    (void)state;
    for (int i = 0; i < 500; i++) {
        fill_steadily(&osts[i], "alpha", 5e8, i < 450 ? 0.9 : 0);
        snprintf(osts[i].pool, sizeof osts[i].pool, "%s", i < 450 ? "disk" : "flash");
    }
    view.count = 500;
    gate_set_load(gate, &view, NULL);
    configure("policy.load_limit", "0.5");
    assert_string_equal(words(ask(&pattern, 1, T0)),
                        "alpha.disk is busy: load 0.90 is over the limit 0.50");
    TEXT_COPY(pattern.pool, "");
    assert_true(ask(&pattern, 2, T0).delay);
    assert_true(ask(&pattern, 2, T0).load > 0.81);
    TEXT_COPY(pattern.pool, "flash");
    assert_false(ask(&pattern, 3, T0).delay);
    TEXT_COPY(pattern.pool, "disk");
    configure("policy.rule", "aid");
    assert_false(ask(&pattern, 4, T0).delay);
}

/* 5,000 tasks of 0.2 GB/s could start at once, on 500 GB/s and a table that stays idle. */
static void an_array_does_not_start_all_at_once(void **state)
{
    const int footprints[] = {1, 4, 1000};

    (void)state;
    for (int i = 0; i < 1000; i++)
        fill_steadily(&osts[i], "alpha", 5e8, 0);
    view.count = 1000;
    gate_set_load(gate, &view, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(footprints); i++) {
        struct pattern pattern = {.key.nodes = 1,
                                  .filesystem = "alpha",
                                  .steady = true,
                                  .burst_bytes_per_s = 2e8,
                                  .footprint = footprints[i]};
        struct gate_job task = job_of(&pattern, 1);

        for (int second = 0; second < 300; second++) {
            for (; task.id <= 5000 && !decide_job(task, T0 + second).delay; task.id++)
                gate_started(gate, &task, T0 + second, true);
        }
        assert_in_range(task.id - 1, 1000, 2500);
        gate_forget(gate, 1);
        while (task.id > 0)
            gate_ended(gate, task.id--, T0);
    }
}

static void jobs_on_other_storage_do_not_count(void **state)
{
    struct pattern here = wide, there = wide;

    (void)state;
    for (int i = 0; i < OSTS; i++)
        TEXT_COPY(osts[i].pool, i < 4 ? "disk" : "flash");
    gate_set_load(gate, &view, NULL);
    TEXT_COPY(here.pool, "disk");
    TEXT_COPY(there.pool, "flash");
    run(&there, 1, T0);
    TEXT_COPY(there.pool, "disk");
    TEXT_COPY(there.filesystem, "home");
    run(&there, 2, T0);
    assert_near(ask(&here, 3, T0).load, 0, 1e-9);
    run(&here, 3, T0);
    assert_near(ask(&here, 4, T0).load, 0.32, 1e-6);
}

static void unknown_osts_count_as_the_worst_or_fail_open(void **state)
{
    struct pattern pooled = heavy;

    (void)state;
    set_load(0, 0, 0.9);
    assert_true(ask(&heavy, 1, T0).load < 0.3);
    for (int i = 4; i < OSTS; i++) {
        osts[i].known = false;
        TEXT_COPY(osts[i].pool, "flash");
    }
    gate_set_load(gate, &view, NULL);
    assert_int_equal(ask(&heavy, 2, T0).cause, CAUSE_BUSY);
    TEXT_COPY(pooled.pool, "flash");
    assert_string_equal(words(ask(&pooled, 3, T0)),
                        "failing open: 4 of the 4 OSTs that it may get have no fresh counters");
}

static void nearly_full_osts_are_no_room(void **state)
{
    (void)state;
    set_load(0, 1, 0.8);
    osts[0].condition.nearly_full = osts[1].condition.nearly_full = true;
    gate_set_load(gate, &view, NULL);
    assert_near(ask(&heavy, 1, T0).load, 0, 1e-9);
    for (int i = 0; i < OSTS; i++)
        osts[i].condition.nearly_full = i > 1;
    gate_set_load(gate, &view, NULL);
    assert_contains(words(ask(&heavy, 2, T0)), "0.80 is over the limit 0.60; 6 nearly full OSTs");
    osts[0].condition.nearly_full = osts[1].condition.nearly_full = true;
    gate_set_load(gate, &view, NULL);
    assert_int_equal(ask(&heavy, 3, T0).osts, OSTS);
}

static void a_slow_ost_is_the_bottleneck_only_under_load(void **state)
{
    const struct load_condition slow = {.slow = true, .slowness = 4};

    (void)state;
    osts[5].condition = slow;
    gate_set_load(gate, &view, NULL);
    assert_false(ask(&wide, 1, T0).delay);
    set_steady_load(0.25);
    assert_false(ask(&wide, 2, T0).delay);
    osts[5].condition = slow;
    TEXT_COPY(osts[5].name, "scratch-OST0005");
    gate_set_load(gate, &view, NULL);
    assert_true(ask(&wide, 3, T0).delay);
    assert_contains(words(ask(&wide, 3, T0)), "; scratch-OST0005 is slow");
}

static double odd_number(unsigned short seed[3])
{
    const double numbers[] = {0, -1, NAN, INFINITY, 1e-300, 1e300, 0.5, 300, 1e9, 1e11};

    return numbers[nrand48(seed) % ARRAY_LENGTH(numbers)];
}

static void any_pattern_gives_finite_figures(void **state)
{
    unsigned short seed[3] = {1, 2, 3};

    (void)state;
    for (uint32_t id = 1; id < 3000; id++) {
        struct pattern pattern = {.filesystem = "scratch", .footprint = (int)(id % 13) - 2};
        double *figures[] = {&pattern.period_s,       &pattern.burst_bytes,
                             &pattern.runtime_s,      &pattern.burst_bytes_per_s,
                             &pattern.first_burst_s,  &pattern.read_share,
                             &pattern.startup_read_s, &pattern.startup_read_bytes};
        struct decision decision;

        for (size_t i = 0; i < ARRAY_LENGTH(figures); i++)
            *figures[i] = odd_number(seed);
        pattern.steady = id % 5 == 0;
        pattern.peak_is_lower_bound = id % 7 == 0;
        run(&pattern, id, T0 + id);
        decision = ask(&pattern, 5000, T0 + id);
        assert_true(isfinite(decision.load + decision.stalled_nodes + decision.due_in_s));
        assert_true(isfinite(decision.slowdown) && decision.slowdown >= 1);
        gate_ended(gate, id - 1, T0 + id - 1);
        gate_review(gate, T0 + id);
    }
}

static void the_figures_survive_the_journal(void **state)
{
    struct decision decision, read;
    char *line, before[EXPLAIN_SIZE];

    (void)state;
    run_unrelated(1, 3, T0);
    decision = ask(&wide, 10, T0);
    explain_cause(&decision, before);
    line = decision_encode(&decision);
    assert_int_equal(decision_decode(&read, line, NULL), 0);
    assert_string_equal(words(read), before);
    free(line);
}

#define RULE_TEST(name) cmocka_unit_test_setup_teardown(name, setup, gate_fixture_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULE_TEST(a_job_alone_runs_however_heavy),
        RULE_TEST(unexplained_traffic_delays_and_the_limit_relaxes),
        RULE_TEST(a_job_counts_once_before_and_after_the_table_sees_it),
        RULE_TEST(jobs_of_one_period_start_a_burst_apart),
        RULE_TEST(a_stagger_says_when_the_gap_comes_and_can_be_turned_off),
        RULE_TEST(the_first_burst_sets_the_timing),
        RULE_TEST(jobs_read_their_input_in_turn),
        RULE_TEST(stalled_node_hours_are_weighed_against_idled_ones),
        RULE_TEST(steady_traffic_of_no_job_is_no_reason_to_wait),
        RULE_TEST(jobs_about_to_end_count_only_if_others_will_take_their_place),
        RULE_TEST(the_tasks_of_an_array_take_each_others_place),
        RULE_TEST(a_short_job_does_not_wait_hours_to_save_a_minute),
        RULE_TEST(a_job_gives_up_on_bursts_of_no_known_job),
        RULE_TEST(the_buffer_model_has_both_cases),
        RULE_TEST(a_hidden_peak_keeps_the_mean_and_raises_the_rate),
        RULE_TEST(a_backlog_goes_in_waves_and_never_onto_unexplained_load),
        RULE_TEST(smaller_jobs_wait_for_a_planned_wide_one),
        RULE_TEST(the_osts_that_the_job_will_get_are_scored),
        RULE_TEST(an_array_does_not_start_all_at_once),
        RULE_TEST(jobs_on_other_storage_do_not_count),
        RULE_TEST(unknown_osts_count_as_the_worst_or_fail_open),
        RULE_TEST(nearly_full_osts_are_no_room),
        RULE_TEST(a_slow_ost_is_the_bottleneck_only_under_load),

        RULE_TEST(any_pattern_gives_finite_figures),
        RULE_TEST(the_figures_survive_the_journal),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
