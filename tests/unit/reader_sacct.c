/* The reader of sacct's output. */
#include "tests/lib/records.h"

#define HEADER "JobID|User|NNodes|Start|End|State|JobName\n"
#define MIDDLE "JobID|JobName|User|NNodes|Start|End|State\n"
#define HOUR "1700000000|1700003600"
#define ROW "1|ana|64|" HOUR "|COMPLETED|"
#define RUN(id, name) id " ana [" name "] 64 1700000000 1700003600 COMPLETED\n"

static void layouts_give_the_same_run(void **state)
{
    static const char *const layouts[] = {
        HEADER ROW "a b\n",
        "JobID|User|NNodes|Start|End|State|JobName|\n" ROW "a b|\n",
        "STATE|jobname|end|start|AllocNodes|USER|JobIDRaw\n"
        "COMPLETED|a b|1700003600|1700000000|64|ana|1",
        "JobID@@User@@NNodes@@Start@@ElapsedRaw@@State@@JobName\n"
        "1@@ana@@64@@1700000000@@3600@@COMPLETED@@a b\n",
        "\xef\xbb\xbfMarch;;\r\n\r\nJob ID;User;NNodes;Start;End;State;Job Name\r\n;;;;;;\r\n"
        "1;ana;64;14.11.2023 23:13:20;15.11.2023 00:13:20;completed;\"a b\"\r\n",
        "JobID, User, NNodes, Start, End, State, JobName\r"
        "1.0, ana, 64.0, 1700000000.0, 1700003600.0, COMPLETED, a b\r",
        HEADER "sacct: warning: slow\n" MIDDLE "1|a b|ana|64|" HOUR "|COMPLETED\n",
    };
    struct reader_options named = {.columns = "jobid,user,nnodes,start,end,state,jobname%30"};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(layouts); i++)
        expect_records(layouts[i], NULL, RUN("1", "a b"));
    expect_records(ROW "a b\n", &named, RUN("1", "a b"));
    expect_records(ROW "a b|\n", &named, RUN("1", "a b"));
    expect_records(layouts[2], &named, RUN("1", "a b"));
    expect_records("", &named, "");
}

static void ids_that_a_spreadsheet_formatted_are_no_steps(void **state)
{
    static const char *const ids[] = {"6031.0", "6.031", "6,031", "6.031E+03", "6\u00a0031"};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(ids); i++) {
        char text[256] = HEADER ROW "a\n";

        text_append(text, sizeof text, "%s|ana|64|" HOUR "|COMPLETED|b\n```\n", ids[i]);
        expect_records(text, NULL, RUN("1", "a") RUN("6031", "b"));
    }
}

static void names_keep_their_delimiters_quotes_and_line_breaks(void **state)
{
    struct outcome outcome;

    (void)state;
    expect_records(HEADER ROW "zcat a | sort\n" ROW "ends|\n" ROW "\"q\" \n", NULL,
                   RUN("1", "zcat a | sort") RUN("1", "ends|") RUN("1", "\"q\" "));
    expect_records(MIDDLE "1|a|b\x1b|ana|64|" HOUR "|COMPLETED\n2|c\nd|ana|64|" HOUR "|COMPLETED\n",
                   NULL, RUN("1", "a|b\x1b") RUN("2", "c\nd"));
    expect_records("JobID|JobName|User|NNodes|Start|End|State|WorkDir\n"
                   "1|a|ana|64|" HOUR "|COMPLETED|/x|y\n",
                   NULL, RUN("1", "a"));
    outcome = expect_records(HEADER ROW "first\nsecond\n" ROW "next\n", NULL,
                             RUN("1", "first\nsecond") RUN("1", "next"));
    assert_contains(outcome.report.warning, "line 2");
    expect_records("JobID\tUser\tNNodes\tStart\tEnd\tState\tJobName\n"
                   "1\tana\t64\t1700000000\t1700003600\tCOMPLETED\tx\n" ROW "forged\n",
                   NULL, RUN("1", "x\n" ROW "forged"));
}

static void only_runs_are_delivered_and_the_rest_is_counted(void **state)
{
    struct outcome outcome =
        expect_records("JobID|JobIDRaw|User|NNodes|Start|End|State|JobName\n"
                       "30_1|31|ana|64|" HOUR "|COMPLETED|a\n"
                       "30_1.batch|31.batch||1|" HOUR "|COMPLETED|batch\n"
                       "30_1.0|31.0|ana|1|" HOUR "|COMPLETED|step\n"
                       "30_[3-40,45%2]|30|ana|1|Unknown|Unknown|PENDING|a\n"
                       "40+1|41|ana|1.50K|" HOUR "|CANCELLED by 2001|b\n"
                       "50|50|ana|8|None|1700000000|CANCELLED by 0|c\n"
                       "51|51|ana|8|1700000000|Unknown|RUNNING|d\n"
                       "52|52|ana|8|1700000000|1700000000|FAILED|e\n",
                       NULL,
                       RUN("31", "a") "41 ana [b] 1536 1700000000 1700003600 CANCELLED\n"
                                      "51 ana [d] 8 1700000000 0 RUNNING\n");

    (void)state;
    assert_string_equal(
        outcome.report.skipped,
        "2 job steps (first on line 3), 2 jobs that never started (first on line 5), "
        "1 job of no length (line 9)");
}

static void the_repeated_hour_is_resolved_or_counted(void **state)
{
    struct outcome outcome = expect_records(
        HEADER "1|ana|1|2023-10-29T02:50:00|2023-10-29T02:10:00|FAILED|a\n"
               "2|ana|1|2023-10-29T01:30:00|2023-10-29T03:30:00|FAILED|a\n"
               "3|ana|1|2023-10-29T02:10:00|2023-10-29T02:20:00|FAILED|a\n",
        NULL,
        "1 ana [a] 1 1698540600 1698541800 FAILED\n2 ana [a] 1 1698535800 1698546600 FAILED\n");

    (void)state;
    assert_string_equal(outcome.report.skipped, "1 job at an ambiguous local time (line 4)");
    expect_records("JobID|User|NNodes|Start|End|Elapsed|JobName\n"
                   "3|ana|1|2023-10-29T02:10:00|2023-10-29T02:20:00|01:10:00|a\n",
                   NULL, "3 ana [a] 1 1698538200 1698542400 UNKNOWN\n");
}

static void a_list_of_nodes_stands_in_for_their_count(void **state)
{
    static const char *const lists[] = {"nid0[5301-5364]", "r[1-4]n[01-15,20].ib",
                                        "login,gpu-[1,3,5-6],c[001-059]"};
    static const char *const bad[] = {
        "n[1-64", "n[64-1]", "n[]", "a,,b", "a,", "n[1-60],n[6+", "n[1-99999]m[1-99999]"};
    const char *head = "JobID|User|Start|End|State|JobName|NodeList\n1|ana|" HOUR "|COMPLETED|a|";
    char text[256];

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        snprintf(text, sizeof text, "%s%s\n", head, lists[i]);
        expect_records(text, NULL, RUN("1", "a"));
    }
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++) {
        snprintf(text, sizeof text, "%s%s\n", head, bad[i]);
        expect_refusal(text, "in:2: NodeList");
    }
    snprintf(text, sizeof text, "%sNone assigned\n", head);
    expect_records(text, NULL, "");
    expect_records("NodeList|" HEADER "n[1-|" ROW "a\n", NULL, RUN("1", "a"));
}

static void a_carriage_return_in_a_name_is_kept(void **state)
{
    (void)state;
    expect_records(MIDDLE "1|a\rb|ana|64|" HOUR "|COMPLETED\n2|c\r|ana|64|" HOUR "|COMPLETED\r\n",
                   NULL, RUN("1", "a\rb") RUN("2", "c\r"));
    expect_records(HEADER ROW "a\r\n" ROW "b\n", NULL, RUN("1", "a\r") RUN("1", "b"));
    expect_records("JobID|User|NNodes|Start|End|State|JobName\r\n" ROW "a\rb\r\n" HEADER ROW
                   "c\r\n",
                   NULL, RUN("1", "a\rb") RUN("1", "c\r"));
    expect_records("JobId=1 UserId=ana(1) Name=a\rb JobState=COMPLETED Partition=p TimeLimit=1 "
                   "StartTime=1700000000 EndTime=1700003600 NodeList=n NodeCnt=64 ExitCode=0\n",
                   NULL, RUN("1", "a\rb"));
}

static void scripts_may_have_lines_pipes_and_comments(void **state)
{
#define SCRIPT "sbatch --wrap cd x | y\n\n# 1|2\n./a 2>&1 | b | c | d | e | f | g | h | i\n$ done"
    static const char *const logs[] = {
        "JobID|JobName|SubmitLine|User|NNodes|Start|End|State\n1|a|" SCRIPT "|ana|64|" HOUR
        "|COMPLETED\n2|b|sbatch b|ana|64|" HOUR "|COMPLETED\n",
        "JobID|User|NNodes|Start|End|State|JobName|SubmitLine|\n" ROW "a|" SCRIPT "|\n"
        "2|ana|64|" HOUR "|COMPLETED|b|sbatch b|\n",
        "JobID|JobName|User|NNodes|Start|End|State|SubmitLine\n1|a|ana|64|" HOUR
        "|COMPLETED|srun x\ny | z\n2|b|ana|64|" HOUR "|COMPLETED|sbatch b\n",
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(logs); i++)
        expect_records(logs[i], NULL, RUN("1", "a") RUN("2", "b"));
    expect_records(HEADER ROW "a\n\n# b\n", &(struct reader_options){.verbatim = true},
                   RUN("1", "a\n\n# b"));
}

static void the_default_layout_is_read_unless_a_value_is_cut(void **state)
{
#define FIXED                                                        \
    "JobID  JobName User NNodes      Start        End      State \n" \
    "------ ------- ---- ------ ---------- ---------- ---------- \n" \
    "1          a b  ana     64 1700000000 1700003600  COMPLETED \n" \
    "1.bat+ a_long+           1 1700000000 1700003600 CANCELLED+\n"

    (void)state;
    expect_records(
        FIXED FIXED "2            c  ana     64 1700000000 1700003600 OUT_OF_ME+ \n", NULL,
        RUN("1", "a b") RUN("1", "a b") "2 ana [c] 64 1700000000 1700003600 OUT_OF_MEMORY\n");
    expect_refusal(FIXED "2      a_long+  ana     64 1700000000 1700003600  COMPLETED \n",
                   "in:5: sacct cut this row's JobName short: widen it, as with -o JobName%100");
}

static void a_last_row_without_its_newline_is_not_trusted(void **state)
{
    struct outcome outcome = expect_records(HEADER ROW "a\n2|ana|6", NULL, RUN("1", "a"));

    (void)state;
    assert_string_equal(outcome.report.skipped, "1 last line that may be cut short (line 3)");
    outcome = expect_records(HEADER ROW "oce", NULL, RUN("1", "oce"));
    assert_contains(outcome.report.warning, "'oce' may be cut short");
    expect_records("JobName|User|NNodes|Start|End|State|JobID\na|ana|64|" HOUR "|COMPLETED|120\n"
                   "b|ana|64|" HOUR "|COMPLETED|12",
                   NULL, RUN("120", "a"));
    expect_records("JobID|User|NNodes|Start|End|State|JobName|\n" ROW "a|\n" ROW "oce", NULL,
                   RUN("1", "a"));
}

static void bad_logs_are_refused_with_line_and_cause(void **state)
{
    (void)state;
    expect_refusal("JobID|User|Start|End\n", "in:1: missing columns: JobName, NNodes");
    expect_refusal(
        "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode \n"
        "------------ ---------- ---------- ---------- ---------- ---------- -------- \n",
        "in:1: missing columns: NNodes, Start, End; export with");
    expect_refusal(HEADER ROW "a\n2|ana|64\n" ROW "b\n", "in:3: the row has 3 fields");
    expect_refusal(MIDDLE "1|cut\n2|a|ana|64|" HOUR "|COMPLETED\n", "in:2: the row has 2 fields");
    expect_refusal(HEADER "1|ana|many|" HOUR "|COMPLETED|a\n" ROW "b\n", "in:2: NNodes 'many'");
    expect_refusal(HEADER "1|ana|1|noon|1700003600|COMPLETED|a\n", "in:2: Start: 'noon'");
    expect_refusal("JobID|User|NNodes|Start|End|JobName|Comment\n1|ana|1|" HOUR "|a|b|c\n",
                   "in:2: the delimiter is part of a value");
    expect_refusal(ROW "a\n", "--columns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_that_a_spreadsheet_formatted_are_no_steps),
        cmocka_unit_test(layouts_give_the_same_run),
        cmocka_unit_test(names_keep_their_delimiters_quotes_and_line_breaks),
        cmocka_unit_test(only_runs_are_delivered_and_the_rest_is_counted),
        cmocka_unit_test(the_repeated_hour_is_resolved_or_counted),
        cmocka_unit_test(a_list_of_nodes_stands_in_for_their_count),
        cmocka_unit_test(a_carriage_return_in_a_name_is_kept),
        cmocka_unit_test(scripts_may_have_lines_pipes_and_comments),
        cmocka_unit_test(the_default_layout_is_read_unless_a_value_is_cut),
        cmocka_unit_test(a_last_row_without_its_newline_is_not_trusted),
        cmocka_unit_test(bad_logs_are_refused_with_line_and_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
