/* Campaigns, learning from running jobs, slow start, metadata and shares, on a file system that
 * answers to the jobs that the gate starts. */
#include "tests/lib/gate_fixture.h"

#include <string.h>

#include "common/text.h"
#include "policy/campaign_key.h"
#include "statefiles/explain.h"

#define CAPACITY (OSTS * 5e8)
#define MOST_JOBS 1000
#define STEP_S 5
#define RECENT_STEPS 9
#define SPAN_STEPS 240

static const struct pattern unknown = {
    .key = {"ana", "new", 1}, .steady = true, .basis = BASIS_NONE};

/* What each job of the one campaign really does, and what sstat would add for its pipes. */
static struct {
    double bytes_per_s, ops_per_s, pipe_bytes_per_s;
    double others_bytes_per_s, others_ops_per_s;
    int source;
    uint32_t started, ended;
    double now_s, start_s[MOST_JOBS], bytes[MOST_JOBS], served[SPAN_STEPS];
    struct load_job rows[MOST_JOBS];
    struct load_filesystem filesystem;
    struct decision last;
} site;

static struct pattern steady(int basis, double bytes_per_s, double ops_per_s)
{
    return (struct pattern){.key = {"ana", "run", 1},
                            .filesystem = "scratch",
                            .steady = true,
                            .burst_bytes_per_s = bytes_per_s,
                            .footprint = OSTS,
                            .runtime_s = 3600,
                            .metadata_ops_per_s = ops_per_s,
                            .basis = basis,
                            .runs = 1};
}

static struct gate_job job_of(const struct pattern *pattern, const char *user, uint32_t id)
{
    return (struct gate_job){.id = id,
                             .group_id = id,
                             .campaign = campaign_key(user, pattern->key.name, 1, 0),
                             .pattern = pattern,
                             .user = user,
                             .account = "physics",
                             .nodes = 1,
                             .limit_s = 7200};
}

static void publish_osts(void)
{
    double mean = 0, recent = 0, least = INFINITY;

    for (int i = 0; i < SPAN_STEPS; i++)
        mean += site.served[i] / SPAN_STEPS;
    for (int i = 0; i < RECENT_STEPS; i++) {
        recent += site.served[i] / RECENT_STEPS;
        least = fmin(least, site.served[i]);
    }
    set_load(0, OSTS - 1, mean / CAPACITY);
    for (int i = 0; i < OSTS; i++) {
        osts[i].recent_bytes_per_s = recent / OSTS;
        osts[i].sustained_bytes_per_s = least / OSTS;
    }
}

/* True if a delayed job may go. */
static bool step(void)
{
    uint32_t running = site.started - site.ended;
    bool job_stats = site.source == LOAD_SOURCE_JOB_STATS;

    site.now_s += STEP_S;
    memmove(site.served + 1, site.served, sizeof site.served - sizeof site.served[0]);
    site.served[0] = fmin(CAPACITY, site.others_bytes_per_s + running * site.bytes_per_s);
    view.job_count = site.source == LOAD_SOURCE_NONE ? 0 : running;
    for (uint32_t i = 0; i < view.job_count; i++) {
        double rate = site.bytes_per_s + (job_stats ? 0 : site.pipe_bytes_per_s);
        double bytes = site.bytes[site.ended + i] += rate * STEP_S;
        double age_s = site.now_s - site.start_s[site.ended + i];

        site.rows[i] = (struct load_job){.job_id = site.ended + i + 1,
                                         .source = site.source,
                                         .measured_s = age_s,
                                         .mean_bytes_per_s = bytes / age_s,
                                         .bytes_per_s = rate,
                                         .mean_metadata_ops_per_s = site.ops_per_s,
                                         .osts = job_stats ? OSTS : 0};
        TEXT_COPY(site.rows[i].filesystem, job_stats ? "scratch" : "");
    }
    site.filesystem.metadata_ops_per_s = site.others_ops_per_s + running * site.ops_per_s;
    site.filesystem.ost_job_stats_s = site.filesystem.mdt_job_stats_s = job_stats ? 1e6 : 0;
    publish_osts();
    gate_set_load(gate, &view, NULL);
    return gate_review(gate, site.now_s);
}

static void pass_time(double length_s)
{
    for (int i = 0; i < length_s / STEP_S; i++)
        step();
}

/* Starts the campaign's jobs whenever the gate lets it, until `jobs` have. Returns how many run. */
static uint32_t submit(const struct pattern *pattern, uint32_t jobs, double length_s)
{
    for (int i = 0; i <= length_s / STEP_S; i++) {
        step();
        while (site.started < jobs) {
            struct gate_job job = job_of(pattern, "ana", site.started + 1);

            if (gate_weighs(gate, &job, site.now_s)) {
                site.last = decide_job(job, site.now_s);
                if (decision_blocks_start(&site.last))
                    break;
            }
            gate_started(gate, &job, site.now_s, false);
            site.start_s[site.started++] = site.now_s;
        }
    }
    return site.started - site.ended;
}

static struct decision ask(const struct pattern *pattern, const char *user, uint32_t id)
{
    return decide_job(job_of(pattern, user, id), site.now_s);
}

static int setup(void **state)
{
    if (gate_fixture_setup(state) < 0)
        return -1;
    configure("policy.rule", "default");
    memset(&site, 0, sizeof site);
    site.now_s = T0;
    site.filesystem = (struct load_filesystem){
        .name = "scratch", .metadata_known = true, .metadata_capacity_ops_per_s = 1e5};
    view.recent_s = RECENT_STEPS * STEP_S;
    view.filesystems = &site.filesystem;
    view.filesystem_count = 1;
    view.jobs = site.rows;
    step();
    return 0;
}

static void restart(void **state)
{
    gate_fixture_teardown(state);
    assert_int_equal(setup(state), 0);
}

static void like_jobs_are_one_campaign(void **state)
{
    (void)state;
    assert_int_equal(campaign_key("ana", "run_1", 4, 0), campaign_key("ana", "run_22", 4, 7));
    assert_int_not_equal(campaign_key("ana", "run_1", 4, 0), campaign_key("bo", "run_1", 4, 0));
    assert_int_not_equal(campaign_key("ana", "run_1", 4, 0), campaign_key("ana", "run_1", 8, 0));
    assert_int_equal(campaign_key("ana", "wrap", 1, 0), campaign_key("ana", "wrap", 1, 0));
    assert_int_not_equal(campaign_key("ana", "wrap", 1, 7), campaign_key("ana", "wrap", 1, 8));
}

static void a_submit_loop_counts_once_and_is_logged_once(void **state)
{
    struct pattern pinned = steady(BASIS_PINNED, 6e8, 0);
    int logged = 0;

    (void)state;
    site.bytes_per_s = 6e8;
    assert_in_range(submit(&pinned, 150, 0), 4, 5);
    for (uint32_t id = site.started + 2; id <= 5000; id++) {
        struct gate_job job = job_of(&pinned, "ana", id);
        struct decision decision;

        gate_ask(gate, &job, site.now_s, &decision);
        logged += gate_note(gate, &job, site.now_s, &decision);
    }
    assert_int_equal(logged, 0);
    assert_in_range(submit(&pinned, 150, 3600), 4, 5);
    assert_int_equal(site.last.campaign_jobs, 5000 - site.started);
}

static void a_campaign_that_stands_still_is_through_by_the_maximum_delay(void **state)
{
    struct pattern pinned = steady(BASIS_PINNED, 6e8, 0);

    (void)state;
    configure("policy.max_delay", "10m");
    site.others_bytes_per_s = CAPACITY;
    pass_time(60);
    for (uint32_t id = 1; id <= 4; id++)
        assert_true(ask(&pinned, "ana", id).delay);
    assert_int_equal(submit(&pinned, 4, 595), 4);
    for (int i = 1; i < 4; i++)
        assert_near(site.start_s[i] - site.start_s[i - 1], 30, STEP_S);
}

static void a_job_that_later_ones_of_its_campaign_pass_goes_by_the_maximum_delay(void **state)
{
    struct pattern blocked = steady(BASIS_PINNED, 6e8, 0), passing = steady(BASIS_PINNED, 0, 5e3);

    (void)state;
    configure("policy.max_delay", "10m");
    site.others_bytes_per_s = CAPACITY;
    pass_time(60);
    for (uint32_t id = 2; id < 12; id++) {
        struct gate_job later = job_of(&passing, "ana", id);

        assert_true(ask(&blocked, "ana", 1).delay);
        assert_false(decide_job(later, site.now_s).delay);
        gate_started(gate, &later, site.now_s, false);
        gate_ended(gate, id, site.now_s);
        pass_time(60);
    }
    site.last = ask(&blocked, "ana", 1);
    assert_int_equal(site.last.cause, CAUSE_MAX_DELAY);
    assert_near(site.now_s - site.last.first_delayed_s, 600, 1);
    assert_true(ask(&blocked, "ana", 12).delay);
}

static void a_never_seen_flood_is_held_by_each_source(void **state)
{
    static const char *const names[] = {"server load", "job_stats", "sstat"};

    for (int source = 0; source < LOAD_SOURCES; source++) {
        restart(state);
        site.source = source;
        site.bytes_per_s = 3e8;
        assert_in_range(submit(&unknown, 200, 1800), 6, 10);
        assert_int_equal(site.last.pattern.basis, BASIS_RUNNING);
        assert_string_equal(site.last.measured_by, names[source]);
        assert_near(pattern_mean_bytes_per_s(&site.last.pattern), 3e8, 3e7);
    }
}

static void a_light_campaign_is_at_full_width_within_five_minutes(void **state)
{
    for (int busy = 0; busy < 2; busy++) {
        restart(state);
        site.others_bytes_per_s = busy * CAPACITY;
        pass_time(1200);
        assert_int_equal(submit(&unknown, 1000, 0), 4);
        assert_int_equal(site.last.cause, CAUSE_SLOW_START);
        assert_in_range(submit(&unknown, 1000, 130), 7, 9);
        assert_int_equal(submit(&unknown, 1000, 135), 1000);
    }
}

static void slow_start_spares_a_light_history_and_fails_open(void **state)
{
    struct pattern light = steady(BASIS_HISTORY, 1e4, 1);

    assert_int_equal(submit(&light, 1000, 0), 1000);
    restart(state);
    configure("policy.slow_start", "0");
    assert_int_equal(submit(&unknown, 1000, 0), 1000);
    restart(state);
    assert_int_equal(submit(&unknown, 1000, 0), 4);
    view.stale = true;
    assert_int_equal(submit(&unknown, 1000, 0), 1000);
}

static void running_jobs_correct_a_forecast_up_and_down(void **state)
{
    struct pattern light = steady(BASIS_HISTORY, 1e4, 0), large = steady(BASIS_HISTORY, 1e9, 0);

    site.source = LOAD_SOURCE_JOB_STATS;
    site.bytes_per_s = 1e9;
    assert_int_equal(submit(&light, 2, 60), 2);
    assert_int_equal(submit(&light, 100, 60), 3);
    restart(state);
    site.source = LOAD_SOURCE_JOB_STATS;
    assert_in_range(submit(&large, 100, 300), 1, 3); /* it may still be computing */
    assert_int_equal(submit(&large, 100, 900), 100);
}

static void a_pin_is_not_corrected(void **state)
{
    struct pattern pinned = steady(BASIS_PINNED, 1e9, 0);

    (void)state;
    site.source = LOAD_SOURCE_JOB_STATS;
    assert_int_equal(submit(&pinned, 100, 1800), 3);
}

static void an_array_that_fills_pipes_soon_runs_at_full_width(void **state)
{
    struct pattern claimed = steady(BASIS_HISTORY, 1e9, 0);

    for (int busy = 0; busy < 2; busy++) {
        restart(state);
        site.source = LOAD_SOURCE_SSTAT;
        site.pipe_bytes_per_s = 1e9;
        site.others_bytes_per_s = busy * 0.3 * CAPACITY;
        pass_time(1200);
        assert_in_range(submit(&claimed, 1000, 0), 1, 3);
        assert_int_equal(submit(&claimed, 1000, busy ? 900 : 120), 1000);
    }
}

/* sstat has its bytes at once, and the servers' recent load only by degrees. */
static void a_first_burst_is_not_taken_for_pipes(void **state)
{
    struct pattern large = steady(BASIS_HISTORY, 1e9, 0);

    (void)state;
    site.source = LOAD_SOURCE_SSTAT;
    assert_in_range(submit(&large, 100, 300), 1, 3);
    site.bytes_per_s = 2e9;
    assert_in_range(submit(&large, 100, 120), 1, 3);
}

static void pipes_before_the_first_burst_do_not_undo_a_mined_pattern(void **state)
{
    struct pattern mined = steady(BASIS_MINED, 1e9, 0);

    (void)state;
    site.source = LOAD_SOURCE_SSTAT;
    site.pipe_bytes_per_s = 1e9;
    assert_in_range(submit(&mined, 100, 300), 1, 3);
}

static void an_upgraded_site_gets_only_advice_from_running_jobs(void **state)
{
    (void)state;
    control->new_bases_advised = true;
    gate_set_control(gate, control);
    site.bytes_per_s = 3e8;
    assert_int_equal(submit(&unknown, 200, 0), 200);
    assert_true(site.last.delay);
    assert_int_equal(site.last.mode, MODE_ADVISE);
}

static void saturation_delays_within_a_minute_and_clears_as_fast(void **state)
{
    struct gate_job job = heavy_job(1);

    (void)state;
    job.queued_nodes = 1000;
    site.others_bytes_per_s = CAPACITY;
    for (int i = 0; i < 30 / STEP_S; i++) {
        step();
        assert_false(decide_job(job, site.now_s).delay);
    }
    pass_time(30);
    assert_int_equal(decide_job(job, site.now_s).cause, CAUSE_BUSY);
    pass_time(1200);
    site.others_bytes_per_s = 0;
    pass_time(60);
    assert_false(decide_job(job, site.now_s).delay);
}

static void the_idle_cost_follows_the_queue_unless_it_is_set(void **state)
{
    struct gate_job job = heavy_job(1);

    (void)state;
    assert_near(decide_job(job, site.now_s).idle_cost, 1, 0);
    job.queued_nodes = 64;
    assert_true(decide_job(job, site.now_s).idle_cost < 0.2);
    configure("policy.idle_cost", "0.7");
    assert_near(decide_job(job, site.now_s).idle_cost, 0.7, 0);
}

static void a_job_waits_for_the_resource_that_it_uses(void **state)
{
    struct pattern untar = steady(BASIS_MINED, 0, 2.5e4), writer = steady(BASIS_MINED, 1e9, 10);
    char text[EXPLAIN_SIZE];

    site.others_bytes_per_s = CAPACITY;
    pass_time(60);
    assert_int_equal(ask(&writer, "bo", 9000).cause, CAUSE_BUSY);
    assert_int_equal(submit(&untar, 100, 0), 3); /* before the counters show any of them */
    explain_cause(&site.last, text);
    assert_contains(text, "metadata operations are at 0.75 of its capacity, and the limit is 0.60");
    restart(state);
    site.others_ops_per_s = 1.5e5;
    step();
    assert_int_equal(ask(&untar, "ana", 1).cause, CAUSE_METADATA);
    assert_false(ask(&writer, "bo", 2).delay);
}

static void a_campaign_leaves_room_for_another_users_job(void **state)
{
    struct pattern pinned = steady(BASIS_PINNED, 1e9, 0);
    struct gate_job single = job_of(&pinned, "bo", 9000);

    (void)state;
    assert_int_equal(submit(&pinned, 100, 0), 3);
    assert_true(decide_job(single, site.now_s).delay);
    gate_ended(gate, ++site.ended, site.now_s);
    assert_int_equal(submit(&pinned, 100, 0), 2);
    assert_int_equal(site.last.cause, CAUSE_FAIR_SHARE);
    assert_false(decide_job(single, site.now_s).delay);
    assert_int_equal(submit(&pinned, 100, 90), 3); /* it did not come, and has lost its turn */
}

static void caps_hold_users_and_accounts_but_let_one_job_run(void **state)
{
    struct pattern pinned = steady(BASIS_PINNED, 4e8, 0);
    char text[EXPLAIN_SIZE];

    (void)state;
    configure("policy.share_caps.0.user", "*");
    configure("policy.share_caps.0.share", "0.01");
    assert_int_equal(submit(&pinned, 100, 0), 1);
    configure("policy.share_caps.1.user", "ana");
    configure("policy.share_caps.1.share", "0.3");
    assert_int_equal(submit(&pinned, 100, 0), 3);
    explain_cause(&site.last, text);
    assert_contains(text,
                    "its user's traffic would be at 0.40 of scratch, over the site's cap of 0.30");
    assert_false(ask(&pinned, "bo", 9000).delay);
    configure("policy.share_caps.2.account", "Physics");
    configure("policy.share_caps.2.share", "0.3");
    assert_int_equal(ask(&pinned, "bo", 9000).cause, CAUSE_SHARE_CAP);
    configure("policy.share_caps.2.filesystem", "home");
    assert_false(ask(&pinned, "bo", 9000).delay);
}

static void users_are_exempted_and_enforced_and_tasks_released(void **state)
{
    struct gate_job task = job_of(&heavy, "cy", 20);

    (void)state;
    site.others_bytes_per_s = CAPACITY;
    pass_time(60);
    task.is_task = true;
    control_release_tasks(control, 20, (struct task_range){100, 100, 1}, site.now_s);
    gate_set_control(gate, control);
    assert_true(decide_job(task, site.now_s).delay);
    task.task_id = 100;
    assert_int_equal(decide_job(task, site.now_s).cause, CAUSE_RELEASED);
    configure("policy.exempt.users.0", "ana");
    configure("policy.enforce.users.0", "bo");
    assert_int_equal(ask(&heavy, "ana", 1).cause, CAUSE_EXEMPT);
    assert_int_equal(ask(&heavy, "bo", 2).mode, MODE_ENFORCE);
    assert_int_equal(ask(&heavy, "Bo", 3).mode, MODE_ADVISE);
}

static void failing_open_spaces_the_waiting_jobs_and_ends(void **state)
{
    struct pattern pinned = steady(BASIS_PINNED, 6e8, 0);

    for (uint32_t jobs = 3; jobs <= 300; jobs *= 100) {
        restart(state);
        site.others_bytes_per_s = CAPACITY;
        pass_time(60);
        for (uint32_t id = 1; id <= jobs; id++)
            assert_true(ask(&pinned, "ana", id).delay);
        view.stale = true;
        assert_int_equal(submit(&pinned, jobs, 0), 1);
        assert_int_equal(site.last.cause, CAUSE_SPACING);
        assert_false(ask(&pinned, "bo", 9000).delay);
        assert_in_range(submit(&pinned, jobs, 30), 2, jobs - 1);
        assert_int_equal(submit(&pinned, jobs, 270), jobs);
    }
}

static bool count_blocked(void *count, const struct decision *decision)
{
    *(int *)count += decision_blocks_start(decision);
    return true;
}

static void a_review_is_bounded_and_reaches_every_job(void **state)
{
    int blocked = 0, reviews = 0;

    (void)state;
    configure("policy.max_delayed_jobs", "10000");
    site.others_bytes_per_s = CAPACITY;
    pass_time(60);
    for (uint32_t id = 1; id <= 10000; id++)
        assert_true(decide(id, site.now_s).delay);
    configure("policy.load_limit", "1");
    while (gate_review(gate, site.now_s))
        reviews++;
    gate_each_pending(gate, count_blocked, &blocked);
    assert_int_equal(reviews, 50);
    assert_int_equal(blocked, 0);
}

#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, setup, gate_fixture_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(like_jobs_are_one_campaign),
        SITE_TEST(a_submit_loop_counts_once_and_is_logged_once),
        SITE_TEST(a_campaign_that_stands_still_is_through_by_the_maximum_delay),
        SITE_TEST(a_job_that_later_ones_of_its_campaign_pass_goes_by_the_maximum_delay),
        SITE_TEST(a_never_seen_flood_is_held_by_each_source),
        SITE_TEST(a_light_campaign_is_at_full_width_within_five_minutes),
        SITE_TEST(slow_start_spares_a_light_history_and_fails_open),
        SITE_TEST(running_jobs_correct_a_forecast_up_and_down),
        SITE_TEST(a_pin_is_not_corrected),
        SITE_TEST(an_array_that_fills_pipes_soon_runs_at_full_width),
        SITE_TEST(a_first_burst_is_not_taken_for_pipes),
        SITE_TEST(pipes_before_the_first_burst_do_not_undo_a_mined_pattern),
        SITE_TEST(an_upgraded_site_gets_only_advice_from_running_jobs),
        SITE_TEST(saturation_delays_within_a_minute_and_clears_as_fast),
        SITE_TEST(the_idle_cost_follows_the_queue_unless_it_is_set),
        SITE_TEST(a_job_waits_for_the_resource_that_it_uses),
        SITE_TEST(a_campaign_leaves_room_for_another_users_job),
        SITE_TEST(caps_hold_users_and_accounts_but_let_one_job_run),
        SITE_TEST(users_are_exempted_and_enforced_and_tasks_released),
        SITE_TEST(failing_open_spaces_the_waiting_jobs_and_ends),
        SITE_TEST(a_review_is_bounded_and_reaches_every_job),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
