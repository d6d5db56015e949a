/* A job's demand: the order of the bases, and the forecast from ended jobs. */
#include "tests/lib/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/state.h"
#include "policy/match.h"
#include "statefiles/explain.h"

#define MB 1e6
#define DAY_S 86400

static struct settings *settings;
static struct io_history *history;
static struct match_sources sources;
static struct pattern demand;
static double now_s;

static int set_up(void **state)
{
    (void)state;
    settings = settings_create();
    history = io_history_create(NULL);
    sources = (struct match_sources){settings, .history = history};
    now_s = 1.7e9;
    return settings && history ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    io_history_destroy(history);
    free(settings);
    return 0;
}

static void ran_for(const char *name, uint32_t nodes, double bytes_per_s, double seconds)
{
    struct ended_job job = {
        "ana", name, NULL, nodes, now_s, now_s + seconds, 0, bytes_per_s * seconds, NAN};

    now_s = job.end_s;
    assert_int_equal(io_history_add(history, &job), 0);
}

static void ran(int times, const char *name, uint32_t nodes, double bytes_per_s)
{
    while (times-- > 0)
        ran_for(name, nodes, bytes_per_s, 1000);
}

static double forecast(const char *name, uint32_t nodes)
{
    match_demand(&sources, &(struct match_job){"ana", name, .nodes = {nodes, nodes}}, &demand);
    return pattern_mean_bytes_per_s(&demand) / MB;
}

static void assert_explained(const char *words)
{
    char text[EXPLAIN_SIZE];

    explain_basis(&demand, text);
    assert_string_equal(text, words);
}

static void names_of_a_series_are_alike(void **state)
{
    static const char *const cases[][2] = {
        {"run_007", "run_#"},
        {"T0.25_s3", "T#_s#"},
        {"wrf-2026-01-05", "wrf-#"},
        {"job.3fa9c1e", "job.#"},
        {"decade_3", "decade_#"},
        {"nf-ALIGN_(liver_a)", "nf-ALIGN_#"},
        {"left(open", "left(open"},
        {"12", "#"},
        {"a_#_1", "a_#"},
    };
    char like[APPKEY_NAME_SIZE];

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        appkey_like_name(like, cases[i][0]);
        assert_string_equal(like, cases[i][1]);
    }
}

static void one_ended_job_is_enough(void **state)
{
    (void)state;
    assert_true(forecast("run_1", 4) == 0 && demand.basis == BASIS_NONE);
    ran(1, "run_1", 4, 400 * MB);
    assert_near(forecast("run_1", 4), 400, 0.1);
    assert_int_equal(demand.basis, BASIS_HISTORY);
    assert_explained("like your last job named run_1 on 4 nodes");
    ran(2, "run_2", 4, 400 * MB);
    assert_near(forecast("run_3", 16), 1600, 0.1);
    assert_int_equal(demand.basis, BASIS_SIMILAR);
    assert_explained("like your last 3 jobs named run_#");
    assert_near(forecast("renamed", 4), 400, 0.1);
    assert_explained("like 3 of your recent jobs of a like size");
    assert_true(forecast("renamed", 64) == 0 && demand.basis == BASIS_NONE);
    assert_false(
        match_demand(&sources, &(struct match_job){"ben", "run_1", .nodes = {4, 4}}, &demand));
    assert_int_equal(demand.basis, BASIS_NONE);
}

static void default_names_go_by_size(void **state)
{
    (void)state;
    ran(2, "sbatch", 8, 800 * MB);
    ran(2, "sbatch", 1, 1 * MB);
    assert_near(forecast("wrap", 8), 800, 0.1);
    assert_true(demand.basis == BASIS_SIMILAR && demand.likeness == LIKE_SIZE);
    assert_near(forecast("sbatch", 1), 1, 0.01);
}

static void recent_runs_count_most_but_not_an_odd_one(void **state)
{
    (void)state;
    ran(20, "model", 2, 1 * MB);
    ran(1, "model", 2, 900 * MB);
    assert_near(forecast("model", 2), 1, 0.01);
    ran(2, "model", 2, 900 * MB);
    assert_near(forecast("model", 2), 900, 0.1);
    now_s += 40 * DAY_S;
    ran(1, "model", 2, 5 * MB);
    assert_near(forecast("model", 2), 5, 0.01);
}

static void failed_runs_do_not_hide_a_program_but_short_tasks_count(void **state)
{
    (void)state;
    ran(3, "model", 2, 900 * MB);
    for (int i = 0; i < 20; i++)
        ran_for("model", 2, 0, 3);
    assert_near(forecast("model", 2), 900, 0.1);
    for (int i = 0; i < 13; i++)
        ran_for("task", 1, i < 10 ? 0 : 300 * MB, 2);
    assert_near(forecast("task", 1), 300, 0.1);
}

static void old_evidence_gives_way(void **state)
{
    (void)state;
    ran(3, "run_1", 2, 900 * MB);
    now_s += 30 * DAY_S;
    ran(3, "run_2", 2, 2 * MB);
    assert_near(forecast("run_1", 2), 2, 0.01);
    now_s += 100 * DAY_S;
    ran(1, "other", 64, 0);
    assert_true(forecast("run_2", 2) < 0.1 && demand.likeness == LIKE_USER);
}

static void the_bases_have_an_order_and_switches(void **state)
{
    struct pattern known = {
        {"ana", "model", 2}, "scratch", 5, .steady = true, .burst_bytes_per_s = 70 * MB};
    struct pattern declared = {.steady = true, .burst_bytes_per_s = 30 * MB};
    struct match_job job = {"ana", "model", {2, 2}, .declared = &declared};
    struct basis_settings *on = &settings->forecast.bases;
    struct snapshot *snapshot = snapshot_create(&known, 1, 0);
    const struct {
        bool *enabled;
        int basis;
    } order[] = {{&on->mined, BASIS_MINED},
                 {&on->history, BASIS_HISTORY},
                 {&on->similar, BASIS_SIMILAR},
                 {&on->declared, BASIS_DECLARED}};

    (void)state;
    ran(1, "model", 2, 900 * MB);
    sources.snapshot = snapshot;
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++) {
        assert_true(match_demand(&sources, &job, &demand));
        assert_int_equal(demand.basis, order[i].basis);
        *order[i].enabled = false;
    }
    assert_false(match_demand(&sources, &job, &demand));
    on->history = on->declared = sources.new_bases_advised = true;
    assert_true(match_demand(&sources, &job, &demand) && demand.basis == BASIS_DECLARED);
    snapshot_destroy(snapshot);
}

static void small_tasks_and_metadata_can_be_heavy(void **state)
{
    struct ended_job untar = {"ana", "untar", "home", 1, now_s, now_s + 10, 0, 0, 5e4};

    (void)state;
    ran(1, "task", 1, 10 * MB);
    forecast("task", 1);
    assert_true(!match_is_heavy(settings, &demand, 1) && match_is_heavy(settings, &demand, 20));
    assert_int_equal(io_history_add(history, &untar), 0);
    assert_true(forecast("untar", 2) == 0 && match_is_heavy(settings, &demand, 1));
    assert_near(demand.metadata_ops_per_s, 1e4, 1);
    assert_string_equal(demand.filesystem, "home");
}

static void the_file_gives_the_same_forecasts(void **state)
{
    char folder[] = "match-XXXXXX";
    struct io_history *copy;
    struct error err;

    (void)state;
    ran(3, "run_1", 4, 400 * MB);
    ran(3, "noise", 4, 400 * MB);
    assert_int_equal(io_history_forget(history, &(struct appkey){"ana", "noise", 0}), 0);
    assert_non_null(mkdtemp(folder));
    assert_int_equal(io_history_write(folder, history, &err), 0);
    assert_non_null(sources.history = copy = io_history_read(folder, &err));
    assert_near(forecast("run_9", 8), 800, 0.1);
    assert_true(forecast("noise", 4) == 0);
    assert_string_equal(io_history_user(copy, 0), "ana");
    io_history_destroy(copy);
    assert_true(unlink(state_path(folder, STATE_IO_HISTORY).text) == 0 && rmdir(folder) == 0);
}

static void a_name_cannot_pose_as_the_first_delay(void **state)
{
    static const char name[] = "x; waiting since @5";
    struct decision decision = {.delay = true, .mode = MODE_ENFORCE, .cause = CAUSE_BUSY};
    char comment[EXPLAIN_SIZE];

    (void)state;
    ran(1, name, 1, 400 * MB);
    for (uint32_t nodes = 1; nodes <= 2; nodes++) {
        forecast(name, nodes);
        decision.pattern = demand;
        for (int first_s = 0; first_s <= 900; first_s += 900) {
            decision.first_delayed_s = first_s;
            explain_comment(&decision, comment);
            assert_true(explain_comment_first_delayed_s(comment) == first_s);
        }
    }
}

static void a_job_without_history_keeps_its_size_within_a_band(void **state)
{
    (void)state;
    settings->names.band_edges[0] = 4;
    settings->names.band_edges[1] = 8;
    settings->names.band_edge_count = 2;
    sources.history = NULL;
    forecast("new", 6);
    assert_int_equal(demand.key.nodes, 6);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_of_a_series_are_alike),
        TEST(one_ended_job_is_enough),
        TEST(default_names_go_by_size),
        TEST(recent_runs_count_most_but_not_an_odd_one),
        TEST(failed_runs_do_not_hide_a_program_but_short_tasks_count),
        TEST(old_evidence_gives_way),
        TEST(the_bases_have_an_order_and_switches),
        TEST(small_tasks_and_metadata_can_be_heavy),
        TEST(the_file_gives_the_same_forecasts),
        TEST(a_name_cannot_pose_as_the_first_delay),
        TEST(a_job_without_history_keeps_its_size_within_a_band),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
