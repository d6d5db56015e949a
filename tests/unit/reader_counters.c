/* The readers of traffic CSV, lctl's output and a server's files. */
#include <sqlite3.h>
#include <stdlib.h>

#include "common/state.h"
#include "tests/lib/records.h"

#define CSV "time,target,read_bytes,write_bytes\n"
#define NAME "obdfilter.a-OST001f.stats=\n"
#define TIME "snapshot_time             1700000000.000000000 secs.nsecs\n"
#define READ "read_bytes                2 samples [bytes] 1 9 10 82\n"
#define WRITE "write_bytes               3 samples [bytes] 1 9 2000 400\n"
#define USECS "read 2 samples [usecs] 7 7 14 98\nwrite 3 samples [usecs] 7 7 21 147\n"
#define SAMPLE "a-OST001f 1700000000000 10 2000 0\n"
#define UPTIME(seconds) \
    NAME "snapshot_time " seconds " secs.nsecs\nstart_time 0.000000000\n" READ WRITE

static void layouts_give_the_same_sample(void **state)
{
    static const char *const layouts[] = {
        CSV "1700000000,a-OST001f,10,2000\n",
        CSV "1700000000,a-MDT0000,1,1\n1700000000,a-OST0001,NULL,5\n" CSV
            "1700000000, a-ost001F_UUID ,10,\"2,000\",,\n",
        "sep=;\nOST_NAME;TIMESTAMP;PCT_CPU;WRITE_BYTES;READ_BYTES\n"
        "a-OST001f;2023-11-14 23:13:20;0,5;2000;10\n;;;;\n",
        NAME TIME READ WRITE USECS,
        NAME TIME USECS WRITE READ,
        "memused=1\nmdt.a-MDT0000.md_stats=\n" TIME WRITE
        "obdfilter.a-OST001f.exports.0@lo.stats=\n" TIME WRITE NAME TIME READ WRITE
        "obdfilter.a-OST001f.job_stats=\njob_stats:\nsnapshot_time   : 5.0 secs.nsecs\n",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(layouts); i++)
        expect_records(layouts[i], NULL, SAMPLE);
}

static void the_repeated_hour_is_resolved_by_order(void **state)
{
    struct outcome outcome = expect_records(
        CSV "2023-10-29 01:50:00,x,0,1\n2023-10-29 02:10:00,x,0,2\n2023-10-29 02:30:00,x,0,3\n"
            "2023-10-29 02:50:00,x,0,4\n2023-10-29 02:10:00,x,0,5\n2023-10-29 02:10:00,y,0,6\n",
        NULL,
        "x 1698537000000 0 1 0\nx 1698538200000 0 2 0\nx 1698539400000 0 3 0\n"
        "x 1698540600000 0 4 0\nx 1698541800000 0 5 0\n");

    (void)state;
    assert_string_equal(outcome.report.skipped, "1 row at an ambiguous local time (line 7)");
}

static void a_missing_counter_is_zero_but_a_cut_one_is_no_sample(void **state)
{
    (void)state;
    expect_records(NAME TIME "start_time 1699999980.500000000 secs.nsecs\n" WRITE USECS, NULL,
                   "a-OST001f 1700000000000 0 2000 1699999980500\n");
    expect_records("obdfilter.a-OST001f.stats=snapshot_time 1700000000.5000 secs.usecs\n", NULL,
                   "a-OST001f 1700000000005 0 0 0\n");
    for (size_t size = strlen(NAME TIME READ) + 1; size < strlen(NAME TIME READ WRITE); size++) {
        struct outcome outcome = read_bytes(NAME TIME READ WRITE, size, NULL);

        assert_int_equal(outcome.status, 0);
        assert_string_equal(outcome.records, outcome.report.skipped[0] ? "" : SAMPLE);
    }
}

static void mixed_hosts_keep_their_own_blocks(void **state)
{
    (void)state;
    expect_records("oss1: " NAME "oss10: obdfilter.a-OST0002.stats=\noss10: " TIME "oss1: " TIME
                   "oss1: " READ "oss10: " WRITE "oss1: " WRITE,
                   NULL, SAMPLE "a-OST0002 1700000000000 0 2000 0\n");
}

static int64_t fixed_clock_ms(void *arg)
{
    (void)arg;
    return INT64_C(1700000000000);
}

static void time_since_boot_is_placed_by_the_collector(void **state)
{
    struct reader_options live = {.collector_ms = fixed_clock_ms};

    (void)state;
    expect_records(UPTIME("86400.0"), &live, SAMPLE);
    expect_records("1700000000\n" UPTIME("86400.0") UPTIME("86410.0") "1700000021\n" UPTIME(
                       "86420.5") "1700000500\n" UPTIME("60.0"),
                   NULL,
                   SAMPLE "a-OST001f 1700000010000 10 2000 0\na-OST001f 1700000020500 10 2000 0\n"
                          "a-OST001f 1700000500000 10 2000 0\n");
    expect_refusal("1700000000\n" UPTIME("86400.0") UPTIME("60.0"),
                   "in:7: the clock of a-OST001f went back");
}

static void bad_counters_are_refused_with_line_and_cause(void **state)
{
    (void)state;
    expect_refusal("time,target,bytes\n", "in:1: missing columns: read_bytes, write_bytes");
    expect_refusal("time,target,read_bytes,write_bytes,read_bytes\n",
                   "two columns are named read_bytes");
    expect_refusal(CSV "1700000000,x,1\n", "in:2: the row has 3 fields");
    expect_refusal(CSV "1700000000,x,1,2,000\n", "in:2: the row has 5 fields");
    expect_refusal(CSV "\n1700000000,x,1.23E+12,0\n", "in:3: read_bytes '1.23E+12' was rounded");
    expect_refusal(CSV "1700000000,x,0,-1\n", "in:2: write_bytes '-1'");
    expect_refusal(NAME TIME "write_bytes 3 samples [bytes]\n",
                   "in:3: expected 'write_bytes COUNT");
    expect_refusal(NAME TIME WRITE TIME WRITE, "in:4: a second snapshot_time");
    expect_refusal(TIME WRITE, "in:1: these stats name no OST");
}

static void lmt_rows_with_nulls_are_unknown(void **state)
{
    static const char dump[] =
        "CREATE TABLE OST_INFO AS SELECT 7 OST_ID, 'a-OST001f' OST_NAME;"
        "CREATE TABLE TIMESTAMP_INFO (TS_ID, TIMESTAMP);"
        "INSERT INTO TIMESTAMP_INFO VALUES (1, '2023-11-14 23:13:20'), (2, '2023-11-14 23:13:25');"
        "CREATE TABLE OST_DATA (OST_ID, TS_ID, READ_BYTES, WRITE_BYTES);"
        "INSERT INTO OST_DATA VALUES (7, 1, 10, 2000), (7, 2, NULL, 3000), (8, 1, 5, 5);";
    struct outcome outcome;
    unsigned char *bytes;
    sqlite3_int64 size;
    sqlite3 *db;

    (void)state;
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, dump, NULL, NULL, NULL), SQLITE_OK);
    bytes = sqlite3_serialize(db, "main", &size, 0);
    outcome = read_bytes(bytes, size, NULL);
    sqlite3_free(bytes);
    sqlite3_close(db);
    assert_string_equal(outcome.records, SAMPLE);
    assert_string_equal(outcome.report.skipped,
                        "1 row without a value, 1 row without a time or an OST");
}

static void write_stats(const char *folder)
{
    FILE *file;

    assert_int_equal(state_create(folder, NULL), 0);
    file = fopen(state_path(folder, "stats").text, "we");
    assert_non_null(file);
    fputs(TIME READ WRITE, file);
    assert_int_equal(fclose(file), 0);
}

static void a_servers_files_are_found_in_each_place(void **state)
{
    static const char *const places[] = {"proc/fs/lustre/obdfilter/a-OST001f",
                                         "sys/kernel/debug/lustre/obdfilter/a-OST001f"};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
        char root[] = "/tmp/iogate-lustre-XXXXXX";
        struct outcome outcome = {0};
        struct record_sink sink = {.arg = &outcome, .job = print_job, .counters = print_sample};
        struct state_path folder;

        assert_non_null(mkdtemp(root));
        assert_int_equal(reader_read_lustre(root, NULL, &sink, &outcome.report, &outcome.err), -1);
        assert_contains(outcome.err.text, "sys/kernel/debug/lustre/obdfilter/*/stats");
        folder = state_path(root, places[i]);
        write_stats(folder.text);
        assert_int_equal(reader_read_lustre(root, NULL, &sink, &outcome.report, &outcome.err), 0);
        assert_string_equal(outcome.records, SAMPLE);
        unlink(state_path(folder.text, "stats").text);
        while (strlen(folder.text) >= strlen(root) && rmdir(folder.text) == 0)
            *strrchr(folder.text, '/') = '\0';
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_give_the_same_sample),
        cmocka_unit_test(the_repeated_hour_is_resolved_by_order),
        cmocka_unit_test(a_missing_counter_is_zero_but_a_cut_one_is_no_sample),
        cmocka_unit_test(mixed_hosts_keep_their_own_blocks),
        cmocka_unit_test(time_since_boot_is_placed_by_the_collector),
        cmocka_unit_test(bad_counters_are_refused_with_line_and_cause),
        cmocka_unit_test(lmt_rows_with_nulls_are_unknown),
        cmocka_unit_test(a_servers_files_are_found_in_each_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
