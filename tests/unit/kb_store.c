/* The file on disk: its schema, imports that overlap or die, jobs, applications and decisions. */
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "knowledgebase/apps.h"
#include "knowledgebase/db/schema.h"
#include "knowledgebase/decisions.h"
#include "knowledgebase/jobs.h"
#include "knowledgebase/summary.h"
#include "knowledgebase/traffic.h"
#include "statefiles/journal.h"
#include "tests/lib/kb_fixture.h"

static char dir[32];
static struct kb *kb;
static struct error err;

static int set_up(void **state)
{
    (void)state;
    snprintf(dir, sizeof dir, "/tmp/iogate-kb-XXXXXX");
    assert_non_null(mkdtemp(dir));
    kb = open_kb(dir, KB_WRITE);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    kb_close(kb);
    return nftw(dir, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static int64_t number(const char *sql)
{
    int64_t value = -1;

    assert_ok(db_integer(kb, db_query(kb, &err, sql, ""), &value, &err));
    return value;
}

/* A sample every 2 s, with one byte written in between. */
static struct kb_import *feed(struct kb *into, int64_t first, int64_t count)
{
    struct kb_import *import = kb_import_begin(into, &err);

    for (int64_t i = first; i < first + count; i++)
        add_sample(import, (struct counter_sample){COUNTER_BYTES, "a-OST0000", START_MS + i * 2000,
                                                   .values = {0, (uint64_t)i}});
    return import;
}

static int add_written(void *arg, const struct traffic_interval *interval, struct error *unused)
{
    (void)unused;
    *(uint64_t *)arg += interval->write_bytes;
    return 0;
}

static uint64_t written(struct kb *from)
{
    uint64_t bytes = 0;

    assert_ok(kb_traffic_each(from, NULL, add_written, &bytes, &err));
    return bytes;
}

static void the_file_is_private_and_reading_creates_none(void **state)
{
    struct state_path missing = state_path(dir, "missing");
    struct kb *empty = open_kb(missing.text, KB_READ);
    struct stat status;

    (void)state;
    assert_int_equal(written(empty), 0);
    kb_close(empty);
    assert_int_equal(access(missing.text, F_OK), -1);
    assert_int_equal(stat(kb->path.text, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_int_equal(number("PRAGMA auto_vacuum"), 2);
    assert_int_equal(number("SELECT journal_mode = 'wal' FROM pragma_journal_mode"), 1);
}

static void a_failed_migration_keeps_the_one_before(void **state)
{
    const char *const later[] = {"", "CREATE TABLE two (x)", "CREATE TABLE three (x); nonsense",
                                 NULL};

    (void)state;
    assert_ok(db_script(kb, "PRAGMA user_version = 1", &err));
    assert_int_equal(schema_migrate(kb, later, &err), -1);
    assert_contains(err.text, "cannot migrate to schema version 3");
    assert_int_equal(number("PRAGMA user_version"), 2);
    assert_int_equal(number("SELECT count(*) FROM sqlite_master WHERE name IN ('two', 'three')"),
                     1);
}

static void newer_and_foreign_files_are_refused_untouched(void **state)
{
    (void)state;
    assert_ok(db_script(kb, "PRAGMA journal_mode = DELETE; PRAGMA user_version = 999", &err));
    assert_null(kb_open(dir, KB_WRITE, &fixture_history, &err));
    assert_contains(err.text, "schema version 999");
    assert_ok(db_script(kb, "PRAGMA application_id = 0; PRAGMA user_version = 0", &err));

    int64_t version = number("PRAGMA data_version");

    assert_null(kb_open(dir, KB_WRITE, &fixture_history, &err));
    assert_contains(err.text, "not an iogate knowledge base");
    assert_int_equal(number("PRAGMA data_version"), version);
}

static void repeats_change_nothing_and_conflicts_keep_the_stored_value(void **state)
{
    (void)state;
    assert_int_equal(finish_import(feed(kb, 0, 20000)).new_samples, 20000);

    int changes = sqlite3_total_changes(kb->db);
    struct kb_import *import = feed(kb, 0, 19999);

    add_sample(import,
               (struct counter_sample){COUNTER_BYTES, "a-OST0000", START_MS + INT64_C(19999) * 2000,
                                       .values = {0, 77777}});

    struct kb_import_counts counts = finish_import(import);

    assert_int_equal(counts.new_samples, 0);
    assert_int_equal(counts.conflicting_samples, 1);
    assert_int_equal(sqlite3_total_changes(kb->db), changes);
    assert_int_equal(written(kb), 19999);
}

static void concurrent_imports_keep_each_others_samples(void **state)
{
    struct kb *other = open_kb(dir, KB_WRITE);
    struct kb_import *slow = feed(other, 0, 20000);

    (void)state;
    assert_true(number("SELECT count(*) FROM block") > 0);
    assert_int_equal(written(kb), 0);
    finish_import(feed(kb, 10000, 20000));
    assert_int_equal(written(kb), 19999);
    finish_import(slow);
    assert_int_equal(written(kb), 29999);
    kb_close(other);
}

static void abandoned_and_killed_imports_leave_nothing(void **state)
{
    int status;

    (void)state;
    kb_import_destroy(feed(kb, 0, 20000));
    assert_int_equal(number("SELECT count(*) FROM block"), 0);
    kb_close(kb);
    if (fork() == 0) {
        feed(open_kb(dir, KB_WRITE), 0, 20000);
        raise(SIGKILL);
    }
    assert_true(wait(&status) > 0 && WIFSIGNALED(status));
    kb = open_kb(dir, KB_WRITE);
    assert_true(number("SELECT count(*) FROM block") > 1);
    assert_int_equal(written(kb), 0);
    finish_import(feed(kb, 0, 10));
    assert_int_equal(written(kb), 9);
    assert_int_equal(number("SELECT count(*) FROM block"), 1);
    assert_int_equal(number("SELECT count(*) FROM staged_batch"), 0);
}

static void small_appends_are_compacted(void **state)
{
    struct kb *disk = kb;

    (void)state;
    kb = open_kb(NULL, KB_WRITE);
    for (int64_t minute = 0; minute < 121; minute++) {
        finish_import(feed(kb, minute * 30, 30));
        assert_true(number("SELECT count(*) FROM block") < 18);
    }
    assert_int_equal(number("SELECT count(*) FROM block"), 3);
    assert_int_equal(written(kb), 121 * 30 - 1);
    kb_close(disk);
}

static void a_damaged_block_fails_only_the_reads_that_touch_it(void **state)
{
    struct kb_traffic_filter later = {.from_ms = START_MS + 2 * HOUR_MS};
    uint64_t bytes = 0;

    (void)state;
    finish_import(feed(kb, 0, 5000));
    assert_ok(db_script(kb, "UPDATE block SET data = substr(data, 2) WHERE id = 1", &err));
    assert_ok(kb_traffic_each(kb, &later, add_written, &bytes, &err));
    assert_int_equal(bytes, 4999 - 3600);
    assert_null(kb_traffic_grid(kb, "a", START_MS, 2000, 10, &err));
    assert_contains(err.text, "knowledge.db: cannot read traffic block 1: its checksum is wrong");
}

static size_t import_job(const char *cluster, int64_t start_s, int64_t end_s)
{
    struct job_record job = {
        cluster, "7", "5_2", "ann",   "'); --", "", "", "", "", end_s ? "COMPLETED" : "RUNNING",
        4,       0,   0,     start_s, end_s,    0};
    struct kb_import *import = kb_import_begin(kb, &err);
    struct record_sink sink = kb_import_sink(import);

    assert_ok(sink.job(sink.arg, &job, &err));
    return finish_import(import).new_jobs;
}

struct export
{
    const char *cluster;
    bool raw_ids;
    int first, shift_s;
    bool one_id; /* as a job of scrontab has */
};

static void import_tasks(struct export export, int count)
{
    struct kb_import *import = kb_import_begin(kb, &err);
    struct record_sink sink = kb_import_sink(import);

    for (int i = export.first; i < export.first + count; i++) {
        int64_t start_s = START_MS / 1000 + 10 * (i % count) + export.shift_s;
        char raw_id[16], label[16];
        const char *id = export.raw_ids ? raw_id : label;

        snprintf(raw_id, sizeof raw_id, "%d", export.one_id ? 7 : 100 + i);
        snprintf(label, sizeof label, "5_%d", export.one_id ? 7 : i);
        assert_ok(
            sink.job(sink.arg,
                     &(struct job_record){export.cluster, id, label, "ann", "sweep", "", "", "", "",
                                          "COMPLETED", 1, 0, 0, start_s, start_s + 9, 0},
                     &err));
        assert_ok(sink.step(sink.arg, &(struct step_record){export.cluster, id, "0", start_s, 1, 1},
                            &err));
    }
    finish_import(import);
}

static int count_call(void *calls)
{
    ++*(int *)calls;
    return 0;
}

/* In hundreds of SQLite's instructions. */
static int work_of_second_import(struct export first, struct export second, int count)
{
    int work = 0;

    assert_ok(db_script(kb, "DELETE FROM job; DELETE FROM job_usage", &err));
    import_tasks(first, count);
    sqlite3_progress_handler(kb->db, 100, count_call, &work);
    import_tasks(second, count);
    sqlite3_progress_handler(kb->db, 0, NULL, NULL);
    return work;
}

static void matching_runs_with_stored_ones_takes_linear_work(void **state)
{
    const struct export exports[] = {
        {"", .raw_ids = true},       {"x", .raw_ids = true},
        {"", .raw_ids = false},      {"", true, .first = 100000},
        {"", true, .shift_s = 3600}, {"x", .shift_s = 3600},
        {"", true, .one_id = true},  {"", true, .shift_s = 7200, .one_id = true},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(exports); i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(exports); j++) {
            int small = work_of_second_import(exports[i], exports[j], 100);

            assert_in_range(work_of_second_import(exports[i], exports[j], 400), small, 5 * small);
        }
    }
}

static int count_job(void *arg, const struct job_record *job, struct error *unused)
{
    (void)unused;
    assert_string_equal(job->name, "'); --");
    assert_string_equal(job->state, job->end_s ? "COMPLETED" : "RUNNING");
    ++*(int *)arg;
    return 0;
}

static int jobs(struct kb_job_filter filter)
{
    int count = 0;

    assert_ok(kb_jobs_each(kb, &filter, count_job, &count, &err));
    return count;
}

static void a_running_job_is_completed_and_never_goes_back(void **state)
{
    (void)state;
    assert_int_equal(import_job("x", 100, 0), 1);
    assert_int_equal(jobs((struct kb_job_filter){0}), 0);
    assert_int_equal(jobs((struct kb_job_filter){.with_running = true}), 1);
    assert_int_equal(import_job("x", 100, 200), 1);
    assert_int_equal(import_job("x", 100, 200) + import_job("x", 100, 0), 0);
    assert_int_equal(import_job("y", 100, 150) + import_job("x", 300, 400), 2);
    assert_int_equal(jobs((struct kb_job_filter){.id = "5_2", .user = "ann"}), 3);
    assert_int_equal(jobs((struct kb_job_filter){.from_s = 150, .to_s = 300}), 1);
}

static void applications_are_replaced_whole_or_not_at_all(void **state)
{
    struct application apps[] = {
        {{{"bo", "x", 2}, .period_s = 300.5}, .status = APP_VALIDATED, .supporting_runs = 6},
        {{{"al", "y", 1}, .period_s = NAN}, .status = APP_PROBATION},
    };
    struct application *back;
    struct kb_summary summary;
    size_t count;

    (void)state;
    assert_ok(kb_apps_replace(kb, &(struct mining){.method = "aid"}, apps, 2, &err));
    apps[1] = apps[0];
    assert_int_equal(kb_apps_replace(kb, &(struct mining){.method = "twice"}, apps, 2, &err), -1);
    assert_ok(kb_apps_list(kb, &back, &count, &err));
    assert_int_equal(count, 2);
    assert_true(isnan(back[0].pattern.period_s));
    assert_near(back[1].pattern.period_s, 300.5, 0);
    assert_int_equal(back[1].supporting_runs, 6);
    assert_ok(kb_summary(kb, &summary, &err));
    assert_string_equal(summary.method, "aid");
    assert_int_equal(summary.validated_applications, 1);
    free(back);
}

static int append_digit(void *arg, const struct decision *decision, struct error *unused)
{
    (void)unused;
    *(uint32_t *)arg = *(uint32_t *)arg * 10 + decision->job_id;
    return 0;
}

static void each_decision_is_seen_once(void **state)
{
    const struct decision decisions[] = {
        {.job_id = 1, .group_id = 1}, {.job_id = 2, .group_id = 2}, {.job_id = 3, .group_id = 1}};
    uint32_t all = 0;
    uint32_t group = 0;
    size_t added;

    (void)state;
    assert_ok(journal_append(dir, decisions, 2, &err));
    assert_ok(kb_decisions_collect(kb, dir, &added, &err));
    assert_int_equal(added, 2);
    assert_ok(kb_decisions_collect(kb, dir, &added, &err));
    assert_int_equal(added, 0);
    assert_ok(journal_append(dir, decisions + 2, 1, &err));
    assert_ok(kb_decisions_each(kb, dir, 0, append_digit, &all, &err));
    assert_ok(kb_decisions_each(kb, dir, 1, append_digit, &group, &err));
    assert_int_equal(all, 123);
    assert_int_equal(group, 13);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_file_is_private_and_reading_creates_none),
        TEST(a_failed_migration_keeps_the_one_before),
        TEST(newer_and_foreign_files_are_refused_untouched),
        TEST(repeats_change_nothing_and_conflicts_keep_the_stored_value),
        TEST(concurrent_imports_keep_each_others_samples),
        TEST(abandoned_and_killed_imports_leave_nothing),
        TEST(small_appends_are_compacted),
        TEST(a_damaged_block_fails_only_the_reads_that_touch_it),
        TEST(a_running_job_is_completed_and_never_goes_back),
        TEST(matching_runs_with_stored_ones_takes_linear_work),
        TEST(applications_are_replaced_whole_or_not_at_all),
        TEST(each_decision_is_seen_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
