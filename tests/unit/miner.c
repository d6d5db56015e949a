/* Mines small made-up sites, one rule to a test. */
#include <stdio.h>
#include <stdlib.h>

#include "knowledgebase/import/import.h"
#include "miner/miner.h"
#include "tests/lib/unit.h"

#define EPOCH_S 1767571200
#define TARGETS 12
#define FOOTPRINT 4
#define OST_BYTES_PER_S 200e6
#define BURST_S 40
#define PERIOD_S 301
#define RUN_S 3100
#define SPACING_S 6007
#define FIRST_S 3000

/* `runs` runs of the application "heavy", which bursts at the end of each period. */
struct plan {
    int runs;
    int silent_runs; /* the first ones */
    int spacing_s;
    int step_s;
    bool reads;
    double ost_bytes_per_s;
    int gap_from_s; /* no samples in this part of each spacing, from the start of its run */
    int gap_to_s;
    int end_s; /* of the traffic */
};

struct site {
    struct settings *settings;
    struct kb *kb;
    struct kb_import *import;
    struct miner_result result;
    struct app_list apps; /* all of the result */
    struct error err;
};

static int set_up(void **state)
{
    struct site *site = calloc(1, sizeof(*site));

    assert_non_null(site);
    *state = site;
    site->settings = settings_create();
    assert_non_null(site->settings);
    site->settings->history.max_gap_s = 120;
    site->kb = kb_open(NULL, KB_WRITE, &site->settings->history, &site->err);
    assert_non_null(site->kb);
    site->import = kb_import_begin(site->kb, &site->err);
    assert_non_null(site->import);
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;

    kb_import_destroy(site->import);
    kb_close(site->kb);
    free(site->settings);
    miner_result_release(&site->result);
    free(site->apps.items);
    free(site);
    return 0;
}

static struct plan usual_plan(void)
{
    return (struct plan){
        .runs = 6,
        .spacing_s = SPACING_S,
        .step_s = 5,
        .ost_bytes_per_s = OST_BYTES_PER_S,
        .end_s = FIRST_S + 6 * SPACING_S,
    };
}

/* Adds a job for each of the plan's runs, from and to these times after the run's start. */
static void add_jobs(struct site *site, const struct plan *plan, const char *name, int from_s,
                     int to_s)
{
    static int next_id;
    struct record_sink sink = kb_import_sink(site->import);

    for (int run = 0; run < plan->runs; run++) {
        int64_t start_s = EPOCH_S + FIRST_S + (int64_t)run * plan->spacing_s;
        char id[16];

        (void)snprintf(id, sizeof(id), "%d", ++next_id);
        struct job_record job = {
            "",
            id,
            id,
            "ann",
            name,
            "",
            "",
            "",
            "",
            "COMPLETED",
            8,
            .start_s = start_s + from_s,
            .end_s = start_s + to_s,
        };
        assert_int_equal(sink.job(sink.arg, &job, &site->err), 0);
    }
}

/* Each burst lands on every third OST, and on others than the burst before. */
static bool bursting(const struct plan *plan, int second, int target)
{
    int run = (second - FIRST_S) / plan->spacing_s;
    int into_s = (second - FIRST_S) % plan->spacing_s;

    return second >= FIRST_S && run >= plan->silent_runs && run < plan->runs && into_s < RUN_S &&
           into_s % PERIOD_S >= PERIOD_S - BURST_S &&
           (target + into_s / PERIOD_S) % (TARGETS / FOOTPRINT) == 0;
}

static void add_traffic(struct site *site, const struct plan *plan, const char *filesystem)
{
    struct record_sink sink = kb_import_sink(site->import);
    unsigned seed = 1;

    for (int target = 0; target < TARGETS; target++) {
        char name[64];
        struct counter_sample sample = {.target = name};

        (void)snprintf(name, sizeof(name), "%s-OST%04x", filesystem, target);
        for (int second = 0; second <= plan->end_s; second++) {
            int into_s = (second + plan->spacing_s - FIRST_S) % plan->spacing_s;

            sample.time_ms = (int64_t)(EPOCH_S + second) * 1000;
            if (second % plan->step_s == 0 &&
                (into_s < plan->gap_from_s || into_s >= plan->gap_to_s))
                assert_int_equal(sink.counters(sink.arg, &sample, &site->err), 0);
            sample.read_bytes += (uint64_t)(rand_r(&seed) % 4000000);
            sample.write_bytes += (uint64_t)(rand_r(&seed) % 4000000);
            if (bursting(plan, second, target))
                *(plan->reads ? &sample.read_bytes : &sample.write_bytes) +=
                    (uint64_t)plan->ost_bytes_per_s;
        }
    }
}

static int try_mining(struct site *site)
{
    struct kb_import_counts counts;

    assert_int_equal(kb_import_commit(site->import, &counts, &site->err), 0);
    if (miner_mine(site->kb, site->settings, miner_method_find("aid", NULL), &site->result,
                   &site->err) < 0)
        return -1;
    return miner_result_each(&site->result, app_list_add, &site->apps, &site->err);
}

static const struct application *find(const struct site *site, const char *name)
{
    size_t i = 0;

    while (i < site->apps.count && strcmp(site->apps.items[i].pattern.key.name, name) != 0)
        i++;
    assert_true(i < site->apps.count);
    return &site->apps.items[i];
}

static const struct application *mine_heavy(struct site *site, const struct plan *plan)
{
    add_jobs(site, plan, "heavy", 0, RUN_S);
    add_traffic(site, plan, "scratch");
    assert_int_equal(try_mining(site), 0);
    return find(site, "heavy");
}

static void assert_measured(const struct application *app)
{
    double bytes_per_s = FOOTPRINT * OST_BYTES_PER_S;

    assert_int_equal(app->status, APP_VALIDATED);
    assert_string_equal(app->pattern.filesystem, "scratch");
    assert_near(app->pattern.period_s / PERIOD_S, 1, 0.01);
    assert_near(app->pattern.burst_bytes / (bytes_per_s * BURST_S), 1, 0.02);
    assert_near(app->pattern.burst_bytes_per_s / bytes_per_s, 1, 0.02);
    assert_int_equal(app->pattern.footprint, FOOTPRINT);
    assert_near(app->pattern.runtime_s, RUN_S, 0);
}

static void assert_light(const struct application *app, const char *evidence)
{
    assert_contains(app->evidence, evidence);
    assert_int_equal(app->status, APP_LIGHT);
}

static void only_the_owner_of_the_bursts_is_validated(void **state)
{
    struct plan plan = usual_plan();

    add_jobs(*state, &plan, "inside", 700, 2300);
    add_jobs(*state, &plan, "same-start", 0, 2000);
    add_jobs(*state, &plan, "same-end", 900, RUN_S);
    add_jobs(*state, &plan, "monitor", -2000, SPACING_S);
    add_jobs(*state, &plan, "between", RUN_S + 100, SPACING_S - 100);
    assert_measured(mine_heavy(*state, &plan));
    assert_light(find(*state, "inside"), "another job's");
    assert_light(find(*state, "same-start"), "another job's");
    assert_light(find(*state, "same-end"), "another job's");
    assert_int_equal(find(*state, "monitor")->status, APP_LIGHT);
    assert_light(find(*state, "between"), "no regular bursts");
}

static void applications_that_start_and_end_together_are_both_spared(void **state)
{
    struct plan plan = usual_plan();

    add_jobs(*state, &plan, "companion", 100, RUN_S - 50);
    assert_light(mine_heavy(*state, &plan), "could as well come from companion");
    assert_light(find(*state, "companion"), "could as well come from heavy");
}

static void reads_count_and_the_file_system_is_learned(void **state)
{
    struct plan plan = usual_plan();
    struct plan idle = usual_plan();

    plan.reads = true;
    plan.step_s = 2;
    idle.runs = 0;
    add_traffic(*state, &idle, "home");
    add_traffic(*state, &idle, "work");

    const struct application *app = mine_heavy(*state, &plan);
    assert_measured(app);
    assert_contains(app->evidence, "reads on scratch");
}

static void coarse_samples_keep_period_and_volume(void **state)
{
    struct plan plan = usual_plan();

    plan.step_s = 30;

    const struct application *app = mine_heavy(*state, &plan);
    assert_int_equal(app->status, APP_VALIDATED);
    assert_near(app->pattern.period_s / PERIOD_S, 1, 0.03);
    assert_near(app->pattern.burst_bytes / (FOOTPRINT * OST_BYTES_PER_S * BURST_S), 1, 0.05);
}

static void three_runs_of_five_are_support(void **state)
{
    struct plan plan = usual_plan();

    plan.runs = 5;
    plan.silent_runs = 2;
    assert_measured(mine_heavy(*state, &plan));
}

static void three_runs_of_six_are_not(void **state)
{
    struct plan plan = usual_plan();

    plan.silent_runs = 3;
    assert_light(mine_heavy(*state, &plan), "short of the 60%");
}

static void overlapping_jobs_are_one_run_and_share_its_traffic(void **state)
{
    struct plan plan = usual_plan();

    plan.runs = 4;
    plan.ost_bytes_per_s = 2 * OST_BYTES_PER_S;
    add_jobs(*state, &plan, "heavy", 0, RUN_S);

    const struct application *app = mine_heavy(*state, &plan);
    assert_int_equal(app->status, APP_PROBATION);
    assert_int_equal(app->pattern.runs, 4);
    assert_near(app->pattern.burst_bytes / (FOOTPRINT * OST_BYTES_PER_S * BURST_S), 1, 0.02);
}

static void uncovered_runs_count_neither_way(void **state)
{
    struct plan plan = usual_plan();

    plan.runs = 12;
    plan.end_s = FIRST_S + 4 * SPACING_S;

    const struct application *app = mine_heavy(*state, &plan);
    assert_int_equal(app->status, APP_PROBATION);
    assert_contains(app->evidence, "in 4 of 4 examined runs");
}

static void a_gap_within_the_runs_is_no_pause(void **state)
{
    struct plan plan = usual_plan();

    plan.gap_from_s = 1190;
    plan.gap_to_s = 2400;
    assert_measured(mine_heavy(*state, &plan));
}

static void unknown_time_around_the_runs_is_no_silence(void **state)
{
    struct plan plan = usual_plan();

    plan.gap_from_s = RUN_S;
    plan.gap_to_s = SPACING_S;
    assert_light(mine_heavy(*state, &plan), "too little is known");
}

static void runs_back_to_back_do_not_overrun_each_other(void **state)
{
    struct plan plan = usual_plan();

    plan.spacing_s = RUN_S;
    assert_measured(mine_heavy(*state, &plan));
}

static void a_regular_trickle_is_light(void **state)
{
    struct plan plan = usual_plan();

    plan.ost_bytes_per_s = 3e6;
    assert_light(mine_heavy(*state, &plan), "no regular bursts");
}

static void runs_that_all_fall_in_gaps_are_an_error(void **state)
{
    struct site *site = *state;
    struct plan plan = usual_plan();

    plan.gap_to_s = RUN_S;
    add_jobs(site, &plan, "heavy", 0, RUN_S);
    add_traffic(site, &plan, "scratch");
    assert_int_equal(try_mining(site), -1);
    assert_contains(site->err.text, "covers none of the runs");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_the_owner_of_the_bursts_is_validated),
        TEST(applications_that_start_and_end_together_are_both_spared),
        TEST(reads_count_and_the_file_system_is_learned),
        TEST(coarse_samples_keep_period_and_volume),
        TEST(three_runs_of_five_are_support),
        TEST(three_runs_of_six_are_not),
        TEST(overlapping_jobs_are_one_run_and_share_its_traffic),
        TEST(uncovered_runs_count_neither_way),
        TEST(a_gap_within_the_runs_is_no_pause),
        TEST(unknown_time_around_the_runs_is_no_silence),
        TEST(runs_back_to_back_do_not_overrun_each_other),
        TEST(a_regular_trickle_is_light),
        TEST(runs_that_all_fall_in_gaps_are_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
