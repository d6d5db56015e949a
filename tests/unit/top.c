/* top's groups, sstat's readings, and the storms of the history. */
#include "tests/lib/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/storage/storms.h"
#include "analysis/storage/top_sources.h"
#include "knowledgebase/import/import.h"

#define EPOCH_S 1800000000

static void a_job_on_two_file_systems_is_one_row_and_counts_once(void **state)
{
    struct load_filesystem filesystems[] = {{"a", .reads_ost_job_stats = true},
                                            {"b", .reads_ost_job_stats = true}};
    struct load_job jobs[] = {{1, "a", LOAD_SOURCE_JOB_STATS, .bytes_per_s = 100},
                              {1, "b", LOAD_SOURCE_JOB_STATS, .bytes_per_s = 9},
                              {2, "a", LOAD_SOURCE_JOB_STATS, .bytes_per_s = 300},
                              {3, "b", LOAD_SOURCE_JOB_STATS, .bytes_per_s = 1}};
    struct load_view view = {
        .filesystems = filesystems, .filesystem_count = 2, .jobs = jobs, .job_count = 4};
    struct top top = {0};

    (void)state;
    assert_int_equal(top_from_view(&top, &view, NULL, EPOCH_S, NULL), 1);
    for (size_t i = 0; i < top.count; i++)
        top_name_row(
            &top, &top.rows[i],
            &(struct job_record){.user = top.rows[i].job_id == 2 ? "ana" : "ben", .nodes = 4});
    top_rank(&top, TOP_BY_USER, TOP_BYTES);
    assert_int_equal(top.count, 2);
    assert_near(top.rows[0].bytes_share, 0.75, 1e-9);
    assert_near(top.rows[1].write_bytes_per_s, 110, 0);
    assert_near(top.rows[1].bytes_share, 1, 1e-9);
    assert_string_equal(top.rows[1].filesystem, "b");
    assert_int_equal(top.rows[1].jobs, 2);
    assert_near(top.rows[1].nodes, 8, 0);
    top_release(&top);
}

static void operations_without_an_id_get_a_row_and_no_job_is_blamed(void **state)
{
    struct load_filesystem filesystem = {"a", .metadata_ops_per_s = 10000,
                                         .reads_mdt_job_stats = true};
    struct load_job job = {1, "a", LOAD_SOURCE_JOB_STATS, .metadata_ops_per_s = 100};
    struct load_view view = {
        .filesystems = &filesystem, .filesystem_count = 1, .jobs = &job, .job_count = 1};
    struct top top = {0};

    (void)state;
    assert_int_equal(top_from_view(&top, &view, NULL, EPOCH_S, NULL), 1);
    assert_string_equal(top_metadata_cause(&top).text, "");
    assert_int_equal(top.count, 2);
    assert_string_equal(top.rows[0].name, TOP_NO_ID);
    assert_near(top.rows[0].metadata_ops_per_s, 9900, 0);
    assert_near(top.rows[1].metadata_share, 0.01, 1e-9);
    top_release(&top);

    job.mean_metadata_ops_per_s = 50000; /* its own flood has just ended */
    assert_int_equal(top_from_view(&top, &view, NULL, EPOCH_S, NULL), 1);
    assert_int_equal(top.count, 1);
    top_release(&top);
}

static struct queue running_jobs(struct queued_job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        jobs[i] = (struct queued_job){i + 1, .nodes = 1, .state = QUEUED_RUNNING, .start_s = 100};
    return (struct queue){.jobs = jobs, .count = count};
}

static void sstat_follows_steps_that_end_repeat_or_are_refused(void **state)
{
    char first[] = "1.batch|fs/disk=10|fs/disk=100\n1.0|fs/disk=0|fs/disk=900\n2.batch||\njunk\n";
    char second[] = "1.batch|fs/disk=10|fs/disk=150\n1.1|fs/disk=0|fs/disk=50\n"
                    "1.1|fs/disk=0|fs/disk=50\n9.0|fs/disk=1|fs/disk=1\n";
    struct queued_job jobs[2];
    struct queue queue = running_jobs(jobs, 2);
    struct idmap map = {0};
    struct sstat_job *job;

    (void)state;
    assert_int_equal(sstat_choose(&map, &queue, 5, 110, NULL), 0);
    assert_int_equal(sstat_take(&map, first, 110), 1);
    assert_near((job = idmap_find(&map, 1))->write_bytes_per_s, 100, 0);
    assert_int_equal(sstat_take(&map, second, 120), 1);
    assert_near(job->write_bytes_per_s, 10, 0);
    assert_near(job->read_bytes_per_s, 0, 0);
    jobs[0].state = QUEUED_ENDED;
    assert_int_equal(sstat_choose(&map, &queue, 5, 130, NULL), 0);
    assert_null(idmap_find(&map, 1));
    idmap_clear(&map);
}

static void sstat_reaches_every_job_within_its_bound(void **state)
{
    struct queued_job jobs[50];
    struct queue queue = running_jobs(jobs, 50);

    (void)state;
    for (size_t most = 1; most <= 60; most += 7) {
        struct idmap map = {0};

        for (size_t round = 0; round <= 100 / most; round++) {
            size_t chosen = 0;

            assert_int_equal(sstat_choose(&map, &queue, most, 110, NULL), 0);
            for (size_t i = 0; i < map.count; i++)
                chosen += ((struct sstat_job *)map.entries[i].object)->chosen;
            assert_int_equal(chosen, most < 50 ? most : 50);
            sstat_take(&map, NULL, 110 + (double)round);
        }
        for (size_t i = 0; i < map.count; i++)
            assert_true(((struct sstat_job *)map.entries[i].object)->asked_s > 0);
        idmap_clear(&map);
    }
}

/* Three hours at 1,000 a second. Jobs 7 and 8 add 80,000 in minutes 60 to 69 but for one, and a
 * login node 30,000 in minutes 120 to 122. */
static void store_storms(struct kb *kb)
{
    static const char *const ids[] = {"5", "7", "8", "find.4000000"};
    struct kb_import *import = kb_import_begin(kb, NULL);
    struct record_sink sink = kb_import_sink(import);
    uint64_t counts[4] = {0};

    for (int minute = 0; minute <= 180; minute++) {
        int64_t time_ms = (EPOCH_S + 60 * (int64_t)minute) * 1000;
        struct counter_sample total = {COUNTER_METADATA, "fs-MDT0000", .time_ms = time_ms};

        for (int i = 0; i < 4; i++) {
            struct job_sample sample = {total.target, ids[i], time_ms, .of_mdt = true};

            total.requests += sample.requests = sample.operations[OPERATION_UNLINK] = counts[i];
            assert_int_equal(sink.job_counters(sink.arg, &sample, NULL), 0);
        }
        sink.job_census(sink.arg, &(struct job_census){total.target, time_ms, 4, true}, NULL);
        assert_int_equal(sink.counters(sink.arg, &total, NULL), 0);
        counts[0] += 60000;
        counts[2] = counts[1] += minute / 10 == 6 && minute != 64 ? 60 * 40000 : 0;
        counts[3] += minute / 3 == 40 ? 60 * 30000 : 0;
    }
    for (int i = 1; i <= 2; i++)
        sink.job(sink.arg,
                 &(struct job_record){"", ids[i], ids[i], "ben", "clean", "", "", "", "",
                                      "COMPLETED", 1, .start_s = EPOCH_S + 3600,
                                      .end_s = EPOCH_S + 4200},
                 NULL);
    assert_int_equal(kb_import_commit(import, NULL, NULL), 0);
    kb_import_destroy(import);
}

static void past_storms_are_found_with_their_causes(void **state)
{
    struct settings *settings = settings_create();
    struct kb *kb = kb_open(NULL, KB_WRITE, &settings->history, NULL);
    struct storm_list storms;

    (void)state;
    store_storms(kb);
    assert_int_equal(storms_find(&storms, kb, settings, EPOCH_S, EPOCH_S + 10800, NULL), 0);
    assert_int_equal(storms.total, 2);
    assert_near(storms.largest[0].start_s, EPOCH_S + 3600, 0);
    assert_near(storms.largest[0].end_s, EPOCH_S + 4200, 0);
    assert_near(storms.largest[0].peak_ops_per_s, 81000, 1);
    assert_string_equal(storms.largest[0].cause.text,
                        "2 jobs (clean) of ben, with 99% of the operations, most often unlink");
    assert_contains(storms.largest[1].cause.text, "outside any job (find.4000000) of 4000000");
    assert_int_equal(storms_find(&storms, kb, settings, EPOCH_S + 7500, EPOCH_S + 10800, NULL), 0);
    assert_true(storms.has_counters && storms.total == 0);
    kb_close(kb);
    free(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_on_two_file_systems_is_one_row_and_counts_once),
        cmocka_unit_test(operations_without_an_id_get_a_row_and_no_job_is_blamed),
        cmocka_unit_test(sstat_follows_steps_that_end_repeat_or_are_refused),
        cmocka_unit_test(sstat_reaches_every_job_within_its_bound),
        cmocka_unit_test(past_storms_are_found_with_their_causes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
