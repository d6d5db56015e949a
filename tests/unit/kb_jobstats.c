/* Stored job_stats against a simulated OST, whose entries expire while their jobs run. */
#include <stdio.h>

#include "knowledgebase/db/db.h"
#include "knowledgebase/jobstats.h"
#include "knowledgebase/target_stats.h"
#include "tests/lib/kb_fixture.h"

#define JOBS 6
#define DUMPS 240
#define STEP_MS INT64_C(60000)
#define EXPIRY_MS 600000
#define TARGET "a-OST0000"

/* What a source tells of an entry: Prometheus its counters, 2.12 also its last activity, and 2.15
 * also when it was made. */
enum detail {
    COUNTERS_ONLY,
    WITH_ACTIVITY,
    WITH_START,
    DETAIL_COUNT
};

struct history {
    struct job_sample entries[DUMPS][JOBS]; /* time_ms is 0 for an absent one */
    uint64_t written[DUMPS][JOBS];          /* since the dump before */
};

static int64_t dump_ms(int dump)
{
    return START_MS + dump * STEP_MS;
}

/* Bursts mostly have one size, as checkpoints do: then a new entry looks just like the old. */
static void simulate(struct history *history, int job)
{
    struct job_sample entry = {0};

    for (int dump = 1; dump < DUMPS; dump++) {
        if (dump_ms(dump - 1) - entry.active_ms > EXPIRY_MS + STEP_MS)
            entry = (struct job_sample){0};
        if (draw(2 + 4 * (uint64_t)job) == 0) {
            history->written[dump][job] = draw(4) ? 1000 : 1 + draw(5000);
            entry.write_bytes += history->written[dump][job];
            entry.requests++;
            entry.active_ms = dump_ms(dump) - 1 - (int64_t)draw(STEP_MS - 1);
            entry.made_ms = entry.made_ms ? entry.made_ms : entry.active_ms;
        }
        /* An expired entry is missing from at least one dump. */
        if (dump_ms(dump) - entry.active_ms <= EXPIRY_MS + STEP_MS)
            entry.time_ms = dump_ms(dump);
        else
            entry.time_ms = 0;
        history->entries[dump][job] = entry;
    }
}

static void add_dump(struct kb_import *import, const struct history *history, int dump,
                     enum detail detail)
{
    struct record_sink sink = kb_import_sink(import);
    struct error err;

    for (int job = 0; job < JOBS; job++) {
        struct job_sample sample = history->entries[dump][job];
        char id[16];

        snprintf(id, sizeof id, "%d", job + 1);
        sample.target = TARGET;
        sample.jobid = id;
        sample.made_ms *= detail >= WITH_START;
        sample.active_ms *= detail >= WITH_ACTIVITY;
        sample.requests *= detail >= WITH_ACTIVITY;
        if (sample.time_ms)
            assert_ok(sink.job_counters(sink.arg, &sample, &err));
    }
    assert_ok(
        sink.job_census(sink.arg, &(struct job_census){TARGET, dump_ms(dump), .entries = 0}, &err));
}

static size_t import_dumps(struct kb *kb, const struct history *history, int first, int count,
                           enum detail detail)
{
    struct kb_import *import = kb_import_begin(kb, NULL);

    for (int dump = first; dump < first + count; dump++)
        add_dump(import, history, dump, detail);
    return finish_import(import).new_job_samples;
}

static int add_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct history *seen = arg;
    int dump = (int)((interval->end_ms - START_MS + STEP_MS - 1) / STEP_MS);

    (void)err;
    if (interval->job == 0)
        return 0;
    assert_false(interval->open_start);
    assert_in_range(interval->start_ms, dump_ms(dump - 1), interval->end_ms);
    seen->written[dump][interval->job - 1] += interval->write_bytes;
    return 0;
}

static void expect_range(struct kb *kb, const struct history *truth, int from, int to)
{
    struct kb_traffic_filter filter = {.from_ms = dump_ms(from), .to_ms = dump_ms(to)};
    static struct history seen;
    struct error err;

    memset(&seen, 0, sizeof seen);
    assert_ok(kb_job_traffic_each(kb, &filter, add_interval, &seen, &err));
    for (int dump = 0; dump < DUMPS; dump++)
        for (int job = 0; job < JOBS; job++)
            assert_int_equal(seen.written[dump][job],
                             dump > from && dump <= to ? truth->written[dump][job] : 0);
}

static void every_burst_is_found_once_in_any_order_of_imports_and_any_range(void **state)
{
    (void)state;
    for (int round = 0; round < 4 * DETAIL_COUNT; round++) {
        static struct history history;
        struct kb *kb = open_kb(NULL, KB_WRITE);
        enum detail detail = (enum detail)(round % DETAIL_COUNT);

        memset(&history, 0, sizeof history);
        for (int job = 0; job < JOBS; job++)
            simulate(&history, job);
        for (int part = 0; part < 40; part++) /* 17 and 40 have no common factor */
            import_dumps(kb, &history, (part * 17 + round) % 40 * (DUMPS / 40), DUMPS / 40, detail);
        expect_range(kb, &history, 0, DUMPS - 1);
        assert_int_equal(import_dumps(kb, &history, 0, DUMPS, detail), 0);
        for (int i = 0; i < 20; i++) {
            int from = (int)draw(DUMPS - 1);

            expect_range(kb, &history, from, from + 1 + (int)draw(DUMPS - 1 - from));
        }
        kb_close(kb);
    }
}

/* Entries of no job, which do not compress. The dump's other half comes with the next import. */
static void import_busy_entries(struct kb *kb, int dump)
{
    struct kb_import *import = kb_import_begin(kb, NULL);
    struct record_sink sink = kb_import_sink(import);

    for (int i = 0; i < 1500; i++) {
        char id[16];
        struct job_sample sample = {TARGET, id, dump_ms(dump), .read_bytes = 1 + draw(UINT32_MAX),
                                    .write_bytes = draw(UINT32_MAX)};

        snprintf(id, sizeof id, "cp.%d", i);
        assert_int_equal(sink.job_counters(sink.arg, &sample, NULL), 0);
    }
    assert_int_equal(finish_import(import).new_job_samples, 1500);
}

static void a_large_target_is_stored_in_short_chunks_and_reads_the_same(void **state)
{
    (void)state;
    for (enum detail detail = 0; detail < DETAIL_COUNT; detail++) {
        static struct history history;
        struct kb *kb = open_kb(NULL, KB_WRITE);
        int64_t chunks = 0;

        memset(&history, 0, sizeof history);
        for (int job = 0; job < JOBS; job++)
            simulate(&history, job);
        for (int i = 0; i < 40; i++) {
            int dump = detail == WITH_ACTIVITY ? i * 17 % 40 : i;

            import_busy_entries(kb, dump);
            import_dumps(kb, &history, dump, 1, detail);
        }
        assert_int_equal(
            db_integer(kb, db_query(kb, NULL, "SELECT count(*) FROM sheet", ""), &chunks, NULL), 1);
        assert_in_range(chunks, 10, 30);
        for (int from = 0; from < 39; from += 3)
            expect_range(kb, &history, from, from + 1 + (int)draw(39 - from));
        assert_int_equal(import_dumps(kb, &history, 0, 40, detail), 0);
        expect_range(kb, &history, 0, 39);
        kb_close(kb);
    }
}

static void spans_break_where_the_collector_did(void **state)
{
    static const struct history idle;
    struct kb *kb = open_kb(NULL, KB_WRITE);
    struct job_stats_span *spans;
    struct error err;
    size_t count;

    (void)state;
    import_dumps(kb, &idle, 0, 30, WITH_START);
    import_dumps(kb, &idle, 100, 5, WITH_START);
    assert_ok(kb_job_stats_spans(kb, "a", &spans, &count, &err));
    assert_int_equal(count, 2);
    assert_int_equal(spans[0].last_ms, dump_ms(29));
    assert_int_equal(spans[1].first_ms, dump_ms(100));
    free(spans);
    assert_ok(kb_job_stats_spans(kb, "b", &spans, &count, &err));
    assert_int_equal(count, 0);
    kb_close(kb);
}

static int add_requests(void *arg, const struct service_interval *interval, struct error *err)
{
    (void)err;
    assert_int_equal(interval->end_ms - interval->start_ms, STEP_MS);
    *(uint64_t *)arg += interval->requests;
    return 0;
}

static void service_times_are_thinned_and_leave_out_a_reset(void **state)
{
    struct kb *kb = open_kb(NULL, KB_WRITE);
    struct kb_import *import = kb_import_begin(kb, NULL);
    struct record_sink sink = kb_import_sink(import);
    uint64_t requests = 0;
    struct error err;

    (void)state;
    for (int second = 7200; second >= 0; second -= 5) {
        struct counter_sample sample = {COUNTER_SERVICE, TARGET, START_MS + second * INT64_C(1000),
                                        .requests = (uint64_t)second % 5000};

        assert_ok(sink.counters(sink.arg, &sample, &err));
    }
    assert_int_equal(finish_import(import).new_stats, 121);
    assert_ok(kb_service_each(kb, &(struct kb_traffic_filter){0}, add_requests, &requests, &err));
    assert_int_equal(requests, 119 * 60);
    kb_close(kb);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_burst_is_found_once_in_any_order_of_imports_and_any_range),
        cmocka_unit_test(a_large_target_is_stored_in_short_chunks_and_reads_the_same),
        cmocka_unit_test(spans_break_where_the_collector_did),
        cmocka_unit_test(service_times_are_thinned_and_leave_out_a_reset),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
