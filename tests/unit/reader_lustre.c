/* Lustre's text beyond byte counters: a server's files, live streams, and the ids of job_stats. */
#include "common/jobid_pattern.h"
#include "tests/lib/kb_fixture.h"
#include "tests/lib/records.h"

#ifndef TEST_DATA
#define TEST_DATA "tests/data"
#endif
#define DATA TEST_DATA "/"
#define NOW_MS INT64_C(1700000500000)
#define JOB_STATS "obdfilter.a-OST0000.job_stats=\njob_stats:\n"
#define ENTRY(id, sum)                                                           \
    "- job_id: " id "\n  snapshot_time: 1700000000\n"                            \
    "  write_bytes: { samples: 1, unit: bytes, min: 1, max: 1, sum: " sum " }\n" \
    "  punch: { samples: 2, unit: reqs }\n"

#define NOTE(arg, ...)                                                                     \
    ((void)err,                                                                            \
     text_append(((struct outcome *)(arg))->records, MEMBER_SIZE(struct outcome, records), \
                 __VA_ARGS__),                                                             \
     0)

static int print_job_sample(void *arg, const struct job_sample *sample, struct error *err)
{
    return NOTE(arg, "job [%s] %" PRId64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", sample->jobid,
                sample->time_ms, sample->write_bytes, sample->requests, sample->largest_bytes);
}

static int print_census(void *arg, const struct job_census *census, struct error *err)
{
    return NOTE(arg, "census %zu\n", census->entries);
}

static int print_counters(void *arg, const struct counter_sample *sample, struct error *err)
{
    if (sample->kind == COUNTER_METADATA)
        return NOTE(arg, "%s %" PRIu64 "\n", sample->target, sample->requests);
    if (sample->kind == COUNTER_SPACE)
        return NOTE(arg, "%s %" PRIu64 "%% full\n", sample->target,
                    100 - 100 * sample->free_bytes / sample->total_bytes);
    return print_sample(arg, sample, err);
}

static int print_pool(void *arg, const struct pool_record *pool, struct error *err)
{
    return NOTE(arg, "%s.%s %zu %s\n", pool->filesystem, pool->name, pool->count, pool->targets[0]);
}

static struct record_sink printer(struct outcome *outcome)
{
    return (struct record_sink){outcome, .counters = print_counters,
                                .job_counters = print_job_sample, .job_census = print_census,
                                .pool = print_pool};
}

static struct outcome read_server(const char *root)
{
    struct outcome outcome = {0};
    struct record_sink sink = printer(&outcome);

    outcome.status = reader_read_lustre(root, NULL, &sink, &outcome.report, &outcome.err);
    return outcome;
}

static void files_are_found_wherever_a_release_keeps_them(void **state)
{
    static const char *const roots[] = {DATA "files-moved/2.10", DATA "files-moved/2.15",
                                        DATA "files-moved/2.17"};
    struct outcome outcome;

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(roots); i++) {
        outcome = read_server(roots[i]);
        assert_int_equal(outcome.report.samples, 1);
        assert_contains(outcome.records, "alpha-OST0000 1700000000000 0 67108864 ");
        assert_contains(outcome.records, "alpha-OST0000 75% full\n");
    }
    outcome = read_server(DATA "files-moved/no-debugfs");
    assert_int_equal(outcome.status, -1);
    assert_string_equal(outcome.records, "alpha-OST0000 75% full\n");
    assert_contains(outcome.err.text, "no-debugfs/sys/kernel/debug/lustre/obdfilter/*/stats");
}

static void a_metadata_server_needs_no_osts(void **state)
{
    struct outcome outcome = read_server(DATA "metadata-server");

    (void)state;
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.records, "alpha-MDT0000 19\nalpha.flash 2 alpha-OST0000\n");
}

static int64_t now_ms(void *arg)
{
    (void)arg;
    return NOW_MS;
}

static void print_bad_line(void *arg, const char *message)
{
    struct outcome *outcome = arg;

    text_append(outcome->records, sizeof outcome->records, "%.20s\n", message);
}

static struct outcome read_text(const char *text, size_t size, bool live)
{
    struct outcome outcome = {0};
    struct record_sink sink = printer(&outcome);
    struct reader_options options = {
        .collector_ms = now_ms, .collector_arg = &outcome, .bad_line = print_bad_line};

    outcome.status = reader_read_memory(text, size, "in", live ? &options : NULL, &sink,
                                        &outcome.report, &outcome.err);
    return outcome;
}

#define READ(text, live) read_text(text, sizeof(text) - 1, live)

static void a_live_stream_goes_on_behind_bad_lines(void **state)
{
    struct outcome outcome = READ("time,target,read_bytes,write_bytes\n1700000000,a,x,0\n"
                                  "17\0\0\n1700000005,a,1,2\n",
                                  true);

    (void)state;
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.records,
                        "in:2: read_bytes 'x'\nin:3: a NUL byte: th\na 1700000005000 1 2 0\n");
    assert_int_equal(
        READ("time,target,read_bytes,write_bytes\ntime,read_bytes\n1,2\n", true).status, -1);
    /* With an entry lost there is no census, or the entry would count as new next time. */
    outcome = READ(JOB_STATS ENTRY("1", "-5") ENTRY("2", "7") JOB_STATS, true);
    assert_string_equal(outcome.records,
                        "in:5: expected 'writ\njob [2] 1700000500000 7 3 1\ncensus 0\n");
    assert_int_equal(READ(JOB_STATS ENTRY("1", "-5"), false).status, -1);
}

static void a_live_stream_goes_on_behind_an_endless_line(void **state)
{
    char *text = NULL;
    int size =
        asprintf(&text, "time,target,read_bytes,write_bytes\n%03000000d\n1700000005,a,1,2\n", 0);
    struct outcome outcome = read_text(text, (size_t)size, true);

    (void)state;
    free(text);
    assert_string_equal(outcome.records, "in:2: the line is lo\na 1700000005000 1 2 0\n");
}

static void numbers_may_touch_their_colons(void **state)
{
    struct outcome outcome = {0};
    struct record_sink sink = printer(&outcome);

    (void)state;
    assert_int_equal(
        reader_read_file(DATA "jobstats-no-space/job_stats.txt", NULL, &sink, NULL, NULL), 0);
    assert_string_equal(outcome.records,
                        "job [5001] 1700000000000 167772160 12 16777216\ncensus 1\n");
}

/* Wherever the input stops, no entry may come with wrong numbers. */
static void a_cut_dump_gives_only_whole_entries(void **state)
{
    static const char first[] = JOB_STATS ENTRY("1", "1000");
    static const char both[] = JOB_STATS ENTRY("1", "1000") ENTRY("22", "3000");

    (void)state;
    for (size_t size = sizeof first; size < sizeof both - 2; size++)
        assert_string_equal(read_text(both, size, false).records,
                            "job [1] 1700000000000 1000 3 1\n");
}

static void any_id_survives_lustres_escapes(void **state)
{
    (void)state;
    for (int round = 0; round < 300; round++) {
        char id[32] = "";
        char text[512] = JOB_STATS "- job_id: \"";
        char expected[128] = "";

        for (size_t i = 0, length = draw(sizeof id); i < length; i++) {
            id[i] = (char)(1 + draw(255));
            text_append(text, sizeof text, "\\x%02X", (unsigned char)id[i]);
        }
        text_append(text, sizeof text, "\"%s", strchr(ENTRY("", "5"), '\n'));
        text_append(expected, sizeof expected, "job [%s] 1700000000000 5 3 1\ncensus 1\n", id);
        assert_string_equal(read_text(text, strlen(text), false).records, expected);
    }
}

static void patterns_find_the_job_and_only_a_job(void **state)
{
    static const struct {
        const char *patterns;
        const char *id;
        uint32_t job;
    } cases[] = {
        {"%j", "5002", 5002},
        {"%j", "5002.2001", 0},
        {"%j", "05002", 0},
        {"%j", "4294967296", 0},
        {"%j", "", 0},
        {"%j:%u:%H", "5003:2001:cn017", 5003},
        {"%j:%u:%H", ":2001:login2", 0},
        {"%j:%u:%H", "5003:2001", 0},
        {"%e.%j", "a.1.out.77", 77},
        {"%j?%H:%u", "8:2001", 8},
        {"%j?%H:%u", "login:2001", 0},
        {"c1-%j %.8e:%j", "c2-9", 0},
        {"c1-%j %.8e:%j", "python:9", 9},
        /* Lustre cuts an id at 31 bytes: behind the job that does no harm, within it it does. */
        {"%j.%e.%u", "12345678.a_rather_long_programs", 12345678},
        {"%e.%j", "a_rather_long_programs_name.123", 0},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_int_equal(jobid_pattern_check(cases[i].patterns, NULL), 0);
        assert_int_equal(jobid_pattern_job(cases[i].patterns, cases[i].id), cases[i].job);
    }
    assert_int_equal(jobid_pattern_check("%j.%x", NULL), -1);
    assert_int_equal(jobid_pattern_check("%j%", NULL), -1);
    assert_int_equal(jobid_pattern_check("%j %j%j", NULL), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_found_wherever_a_release_keeps_them),
        cmocka_unit_test(a_metadata_server_needs_no_osts),
        cmocka_unit_test(a_live_stream_goes_on_behind_bad_lines),
        cmocka_unit_test(a_live_stream_goes_on_behind_an_endless_line),
        cmocka_unit_test(numbers_may_touch_their_colons),
        cmocka_unit_test(a_cut_dump_gives_only_whole_entries),
        cmocka_unit_test(any_id_survives_lustres_escapes),
        cmocka_unit_test(patterns_find_the_job_and_only_a_job),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
