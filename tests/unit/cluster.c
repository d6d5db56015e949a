/* The simulated cluster, against figures worked by hand. */
#include "tests/lib/unit.h"

#include <stdlib.h>

#include "simulator/workload/generate.h"

#define T0 1700000020.0
#define MOST_JOBS 16

static const struct cluster_filesystem scratch = {"scratch", 4, 5e8, 0, 1e4};

/* Writes 400 MB/s to each OST from its first second to its last. */
static const struct pattern stream = {
    .filesystem = "scratch", .steady = true, .burst_bytes_per_s = 1.6e9, .footprint = 4};

static struct cluster_outcome outcomes[MOST_JOBS];
static enum cluster_source source;

static struct cluster_job job(uint32_t id, uint32_t nodes, double runtime_s,
                              const struct pattern *pattern)
{
    return (struct cluster_job){.id = id,
                                .nodes = nodes,
                                .submit_s = T0,
                                .runtime_s = runtime_s,
                                .truth = pattern,
                                .known = pattern};
}

static struct cluster_summary simulate(const struct cluster_job *jobs, size_t count,
                                       struct cluster_options options)
{
    const struct cluster_workload workload = {10,   &scratch,           1,
                                              jobs, .job_count = count, .source = source};
    struct cluster_summary summary;

    assert_int_equal(cluster_run(&workload, &options, outcomes, &summary, NULL), 0);
    return summary;
}

static void oversubscribed_osts_share_and_lose(void **state)
{
    struct cluster_job jobs[10];

    (void)state;
    for (uint32_t count = 1; count <= ARRAY_LENGTH(jobs); count++) {
        double slowdown = fmax(1, count * 0.8 * (1 + 0.08 * fmin(count - 1, 6)));
        struct cluster_summary summary;

        jobs[count - 1] = job(count, 1, 3600, &stream);
        summary = simulate(jobs, count, (struct cluster_options){0});
        assert_near(summary.mean_io_slowdown, slowdown, 1e-6);
        assert_near(summary.stalled_node_hours, count * (slowdown - 1), 1e-5);
        assert_near(summary.mean_turnaround_s, 3600 * slowdown, 1e-2);
    }
}

static void a_burst_ends_with_its_straggler(void **state)
{
    struct pattern narrow = stream;
    const struct cluster_job jobs[] = {job(1, 1, 600, &stream), job(2, 1, 6000, &narrow)};

    (void)state;
    narrow.footprint = 1;
    narrow.burst_bytes_per_s = 4e8;
    simulate(jobs, 2, (struct cluster_options){0});
    assert_near(outcomes[0].io_s, 600 * 1.6 * 1.08, 1e-3);
}

static int add_traffic(void *total, double start_s, double end_s, const double *bytes,
                       struct error *err)
{
    (void)err;
    for (int i = 0; i < scratch.osts; i++) {
        assert_true(bytes[i] <= scratch.ost_bytes_per_s * (end_s - start_s) * (1 + 1e-9));
        *(double *)total += bytes[i];
    }
    return 0;
}

static void the_counters_show_every_byte(void **state)
{
    const struct cluster_job jobs[] = {job(1, 1, 1000, &stream), job(2, 1, 700, &stream),
                                       job(3, 1, 5000, NULL)};
    double total = 0;

    (void)state;
    simulate(jobs, 3, (struct cluster_options){.on_traffic = add_traffic, .traffic_arg = &total});
    assert_near(total / 1.6e9, 1700, 1e-3);
}

static void backfill_never_delays_the_first_blocked_job(void **state)
{
    const struct cluster_job jobs[] = {job(1, 6, 1000, NULL), job(2, 9, 100, NULL),
                                       job(3, 2, 2000, NULL), job(4, 2, 900, NULL),
                                       job(5, 1, 5000, NULL), job(6, 1, 5000, NULL)};
    const double starts_s[] = {0, 1000, 1100, 0, 0, 1100};

    (void)state;
    simulate(jobs, ARRAY_LENGTH(jobs), (struct cluster_options){0});
    for (size_t i = 0; i < ARRAY_LENGTH(jobs); i++)
        assert_near(outcomes[i].start_s - T0, starts_s[i], 1e-6);
}

static void licences_count_and_every_policy_keeps_the_maximum_delay(void **state)
{
    struct cluster_job jobs[] = {job(1, 1, 40000, &stream), job(2, 1, 600, &stream),
                                 job(3, 1, 600, NULL)};

    (void)state;
    jobs[1].submit_s = jobs[2].submit_s = T0 + 1800;
    for (int policy = CLUSTER_BUSY; policy < CLUSTER_POLICIES; policy++) {
        struct cluster_options options = {.policy = policy, .setting = policy == CLUSTER_LICENCES};
        struct cluster_summary summary = simulate(jobs, 3, options);

        assert_int_equal(summary.delayed_jobs, 1);
        assert_in_range(outcomes[1].start_s - jobs[1].submit_s, 3600, 4 * 3600);
        assert_near(outcomes[1].delay_s, outcomes[1].start_s - jobs[1].submit_s, 30);
        assert_near(outcomes[2].start_s, jobs[2].submit_s, 1e-6);
    }
    simulate(jobs, 3, (struct cluster_options){.policy = CLUSTER_LICENCES, .setting = 2});
    assert_near(outcomes[1].start_s, jobs[1].submit_s, 1e-6);
}

static void the_gate_sees_only_what_it_is_told_and_the_table(void **state)
{
    struct cluster_job jobs[] = {job(1, 1, 3600, &stream), job(2, 1, 600, &stream),
                                 job(3, 1, 600, &stream)};

    (void)state;
    jobs[0].known = NULL;
    jobs[2].submit_s += 2400;
    simulate(jobs, 3, (struct cluster_options){.policy = CLUSTER_DEFAULT});
    assert_near(outcomes[1].start_s, T0, 1e-6);
    assert_true(outcomes[2].start_s > outcomes[0].end_s);
    assert_int_equal(outcomes[2].cause, CAUSE_BUSY);
}

static void a_drain_is_not_wasted(void **state)
{
    struct cluster_job jobs[] = {job(1, 1, 40000, &stream), job(2, 5, 3600, NULL),
                                 job(3, 9, 600, &stream)};

    (void)state;
    simulate(jobs, 3, (struct cluster_options){.policy = CLUSTER_DEFAULT});
    assert_near(outcomes[2].start_s, outcomes[1].end_s, 1e-6);
}

static void an_mdt_is_shared_like_an_ost(void **state)
{
    const struct pattern untar = {
        .filesystem = "scratch", .steady = true, .metadata_ops_per_s = 8e3};
    const struct cluster_job jobs[] = {job(1, 1, 600, &untar), job(2, 1, 600, &untar),
                                       job(3, 1, 600, &stream)};

    (void)state;
    simulate(jobs, 3, (struct cluster_options){0});
    assert_near(outcomes[0].io_s, 600 * 1.6 * 1.08, 1e-3);
    assert_near(outcomes[0].metadata_ops, 600 * 8e3, 1);
    assert_near(outcomes[0].bytes, 0, 0);
    assert_near(outcomes[2].io_s, 600, 1e-3);
}

static void irregular_and_assumed_bursts_keep_their_mean(void **state)
{
    const struct pattern writer = {.filesystem = "scratch",
                                   .period_s = 100,
                                   .burst_bytes = 4e9,
                                   .burst_bytes_per_s = 4e8,
                                   .footprint = 1};
    struct cluster_job jobs[] = {job(1, 1, 1e6, &writer), job(2, 1, 7200, NULL)};

    (void)state;
    jobs[0].irregularity = 0.8F;
    jobs[1].bytes = 1e12;
    simulate(jobs, 2, (struct cluster_options){0});
    assert_near(outcomes[0].bytes / 4e13, 1, 0.04);
    assert_near(outcomes[1].bytes / 1e12, 1, 0.01);
    assert_near(outcomes[1].ideal_io_s, 7200 / 8.0, 10);
}

/* Whether a job of `name` is refused beside a stream, `after_s` after the end of run_1. */
static bool successor_waits(enum cluster_source measured, const char *name, double after_s)
{
    struct cluster_job jobs[] = {job(1, 1, 900, &stream), job(2, 1, 9000, &stream),
                                 job(3, 2, 600, &stream)};
    struct control *control = control_create();

    control->settings.policy.slow_start_s = 0;
    jobs[0].known = jobs[2].known = NULL;
    jobs[0].user = jobs[2].user = "ann";
    jobs[0].name = "run_1";
    jobs[2].name = name;
    jobs[1].submit_s += 900;
    jobs[2].submit_s += 900 + after_s;
    source = measured;
    simulate(jobs, 3, (struct cluster_options){.policy = CLUSTER_DEFAULT, .control = control});
    source = CLUSTER_COUNTERS;
    free(control);
    return outcomes[2].start_s > jobs[2].submit_s + 60;
}

static void the_forecast_knows_only_what_was_measured_and_has_ended(void **state)
{
    (void)state;
    assert_true(successor_waits(CLUSTER_JOB_STATS, "run_2", 1800));
    assert_true(successor_waits(CLUSTER_SACCT, "run_2", 1800));
    assert_false(successor_waits(CLUSTER_COUNTERS, "run_2", 1800));
    assert_false(successor_waits(CLUSTER_JOB_STATS, "run_2", 150));
}

static void every_task_of_a_refused_array_has_waited(void **state)
{
    struct cluster_job jobs[4];

    (void)state;
    for (uint32_t i = 0; i < 4; i++) {
        jobs[i] = job(i + 1, 1, 600, &stream);
        jobs[i].group_id = 1;
    }
    assert_int_equal(
        simulate(jobs, 4, (struct cluster_options){CLUSTER_LICENCES, .setting = 1}).delayed_jobs,
        3);
    assert_near(outcomes[3].start_s - T0, 1800, 1e-3);
    assert_near(outcomes[3].delay_s, 1800, 30);
}

static void odd_workloads_end_or_are_refused(void **state)
{
    const struct pattern broken = {.filesystem = "scratch", .period_s = NAN, .burst_bytes = -1};
    struct cluster_job jobs[] = {job(1, 99, 0, &stream), job(2, 0, 60, &broken)};
    const struct cluster_workload workload = {10, &scratch, 1, jobs, .job_count = 2};
    const struct cluster_options options = {.policy = CLUSTER_DEFAULT};
    struct cluster_summary summary;
    struct error err;

    (void)state;
    assert_near(simulate(jobs, 0, options).mean_io_slowdown, 1, 0);
    jobs[1].submit_s += 3000 * 86400.0;
    assert_int_equal(simulate(jobs, 2, options).jobs, 2);
    assert_near(outcomes[1].end_s, jobs[1].submit_s + 60, 1e-6);
    jobs[1].runtime_s = NAN;
    assert_int_equal(cluster_run(&workload, &options, NULL, &summary, &err), -1);
    assert_contains(err.text, "job 2 has no sensible");
}

static void the_generator_meets_its_scenario(void **state)
{
    (void)state;
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        struct workload *workload = workload_generate(scenario, 7, WORKLOAD_MEASURED, NULL);
        double whole_node_s = scenario->nodes * scenario->days * 86400, all = 0, heavy = 0;

        assert_non_null(workload);
        for (size_t i = 0; i < workload->cluster.job_count; i++) {
            const struct cluster_job *made = &workload->jobs[i];

            assert_in_range(made->runtime_s, 1800, 10800);
            all += made->nodes * made->runtime_s;
            heavy += made->truth ? made->nodes * made->runtime_s : 0;
        }
        assert_near(all / whole_node_s, scenario->load, 0.015);
        assert_near(heavy / all, scenario->heavy_share, 0.01);
        workload_destroy(workload);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(oversubscribed_osts_share_and_lose),
        cmocka_unit_test(a_burst_ends_with_its_straggler),
        cmocka_unit_test(the_counters_show_every_byte),
        cmocka_unit_test(backfill_never_delays_the_first_blocked_job),
        cmocka_unit_test(licences_count_and_every_policy_keeps_the_maximum_delay),
        cmocka_unit_test(the_gate_sees_only_what_it_is_told_and_the_table),
        cmocka_unit_test(a_drain_is_not_wasted),
        cmocka_unit_test(an_mdt_is_shared_like_an_ost),
        cmocka_unit_test(irregular_and_assumed_bursts_keep_their_mean),
        cmocka_unit_test(the_forecast_knows_only_what_was_measured_and_has_ended),
        cmocka_unit_test(every_task_of_a_refused_array_has_waited),
        cmocka_unit_test(odd_workloads_end_or_are_refused),
        cmocka_unit_test(the_generator_meets_its_scenario),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
