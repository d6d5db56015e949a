/* One random history, written in every format, gives the same records from each: as it is, pasted
 * from a terminal, and, but for those that are lost, cut at any byte. */
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "tests/lib/records.h"

#define SEEDS 20
#define TIMES 5
#define OSTS 3
#define OPERATIONS 6
#define RUNS 8
#define ROWS_MAX 128
#define MiB (UINT64_C(1) << 20)

/* The last two are counted by rename too. */
static const char *const operations[OPERATIONS] = {"open",   "close",          "unlink",
                                                   "rename", "samedir_rename", "crossdir_rename"};

struct dump {
    long time_s;
    uint64_t bytes[OSTS][2];
    uint64_t job_bytes[2]; /* of job 7 on the first OST */
    uint64_t counts[OPERATIONS];
};

struct run {
    int id, nodes;
    time_t start_s, end_s, suspended_s;
    const char *name;
};

struct history {
    struct dump dumps[TIMES];
    struct run runs[RUNS];
};

struct rows {
    char text[ROWS_MAX][96];
    size_t count;
};

enum {
    BYTES = 1,
    METADATA = 2,
    JOB_STATS = 4,
    JOBS = 8,
};

/* Writes dump or run number `at`; `style` chooses among layouts. */
typedef void write_fn(FILE *out, const struct history *history, int at, const char *style);

static struct history make_history(unsigned short *seed)
{
    static const char *const names[] = {"a", "ocean model", "x+", "$ y", "# z", "run=1", "\u00e9"};
    struct history history = {0};
    struct dump dump = {.time_s = 1700000000};

    /* A counter that grows tenfold in a step can lose a digit unseen, though to little harm. */
    for (int ost = 0; ost < OSTS; ost++)
        dump.bytes[ost][1] = (uint64_t)(1 + nrand48(seed) % 9) << 48;
    for (int at = 0; at < TIMES; history.dumps[at++] = dump) {
        dump.time_s += 1 + nrand48(seed) % 90;
        for (int ost = 0; ost < OSTS; ost++) {
            dump.bytes[ost][0] += nrand48(seed) % 2 * (uint64_t)nrand48(seed);
            dump.bytes[ost][1] += (1 + (uint64_t)nrand48(seed)) << nrand48(seed) % 20;
        }
        for (int i = 0; i < 2; i++)
            dump.job_bytes[i] += (1 + nrand48(seed) % 999) * MiB;
        for (int i = 0; i < OPERATIONS; i++)
            dump.counts[i] += 1 + nrand48(seed) % 100000;
        dump.counts[3] = dump.counts[4] + dump.counts[5];
    }
    for (int i = 0; i < RUNS; i++) {
        struct run *run = &history.runs[i];

        *run = (struct run){100 + i, 1 + (int)(nrand48(seed) % 999),
                            1700000000 + nrand48(seed) % 9000000,
                            .suspended_s = nrand48(seed) % 2 * 90,
                            .name = names[nrand48(seed) % ARRAY_LENGTH(names)]};
        run->end_s = run->start_s + run->suspended_s + 1 + nrand48(seed) % 80000;
    }
    return history;
}

static void write_table(FILE *out, const struct history *history, int at, const char *mark)
{
    const struct dump *dump = &history->dumps[at];

    if (at == 0)
        fprintf(out, "time%starget%sread_bytes%swrite_bytes\n", mark, mark, mark);
    for (int ost = 0; ost < OSTS; ost++)
        fprintf(out, "%ld%sa-OST%04x%s%ju%s%ju\n", dump->time_s, mark, ost, mark,
                dump->bytes[ost][0], mark, dump->bytes[ost][1]);
}

/* Styles: "-H" repeats the name on each line; any other is a prefix, as of pdsh. */
static void write_value(FILE *out, const char *style, const char *name, char *value)
{
    bool repeats = strcmp(style, "-H") == 0;

    if (!repeats)
        fprintf(out, "%s%s=\n", style, name);
    for (const char *line; (line = strsep(&value, "\n")) && *line;)
        fprintf(out, "%s%s%s\n", repeats ? name : style, repeats ? "=" : "", line);
}

static void write_lctl(FILE *out, const struct history *history, int at, const char *style)
{
    const struct dump *dump = &history->dumps[at];
    char name[64], value[1024];

    fprintf(out, "%ld\n", dump->time_s);
    for (int ost = 0; ost < OSTS; ost++) {
        snprintf(name, sizeof name, "obdfilter.a-OST%04x.stats", ost);
        snprintf(value, sizeof value, "snapshot_time %ld.000000000 secs.nsecs\n", dump->time_s);
        for (int i = 0; i < 2; i++)
            if (dump->bytes[ost][i])
                text_append(value, sizeof value, "%s_bytes 1 samples [bytes] 1 1 %ju 1\n",
                            i ? "write" : "read", dump->bytes[ost][i]);
        write_value(out, style, name, value);
    }
    snprintf(value, sizeof value, "%s- job_id: 7\n  snapshot_time: %ld\n",
             at % 2 ? "job_stats:\n" : "", dump->time_s);
    for (int i = 0; i < 2; i++)
        text_append(value, sizeof value, "  %s_bytes: { samples: 1, max: 1048576, sum: %ju }\n",
                    i ? "write" : "read", dump->job_bytes[i]);
    write_value(out, style, "obdfilter.a-OST0000.job_stats", value);
    snprintf(value, sizeof value, "snapshot_time %ld.000000000 secs.nsecs\n", dump->time_s);
    for (int i = 0; i < OPERATIONS; i++)
        text_append(value, sizeof value, "%s %ju samples [reqs]\n", operations[i], dump->counts[i]);
    write_value(out, style, "mdt.a-MDT0000.md_stats", value);
}

/* Each series comes again, for a part of its count, with the style's label. */
static void write_exporter(FILE *out, const struct history *history, int at, const char *label)
{
    const struct dump *dump = &history->dumps[at];

    fprintf(out, "%ld\n", dump->time_s);
    for (int round = 0; round < 2; round++) {
        const char *more = round == (at == 0) ? "" : label;
        uint64_t part = *more ? 3 : 1;

        for (int i = 0; i < 2 * OSTS; i++)
            if (dump->bytes[i / 2][i % 2])
                fprintf(out,
                        "lustre_%s_bytes_total{component=\"ost\",%starget=\"a-OST%04x\"} %ju\n",
                        i % 2 ? "write" : "read", more, i / 2, dump->bytes[i / 2][i % 2] / part);
        for (int i = 0; i < 2; i++)
            fprintf(out,
                    "lustre_job_%s_bytes_total{component=\"ost\",jobid=\"7\",%s"
                    "target=\"a-OST0000\"} %ju\n",
                    i ? "write" : "read", more, dump->job_bytes[i] / part);
        for (int i = 0; i < OPERATIONS; i++)
            fprintf(out,
                    "lustre_stats_total{component=\"mdt\",operation=\"%s\",%s"
                    "target=\"a-MDT0000\"} %ju\n",
                    operations[i], more, dump->counts[i] / part);
    }
}

/* Styles: a row of the line protocol, one of its rows for each "field", or "series". */
static void write_fields(FILE *out, const char *style, const char *target, const char *tag,
                         const char *const *names, const uint64_t *values, int count, long time_s)
{
    for (int i = 0; i < count; i++) {
        bool apart = strcmp(style, "field") == 0;

        if (strcmp(style, "series") == 0) {
            fprintf(out, "lustre2_%s{host=\"h\",%s%sname=\"%s\"} %ju\n", names[i], tag,
                    *tag ? "=\"7\"," : "", target, values[i]);
            continue;
        }
        if (i == 0 || apart)
            fprintf(out, "lustre2,host=h,%s%sname=%s ", tag, *tag ? "=7," : "", target);
        fprintf(out, "%s=%jui", names[i], values[i]);
        fprintf(out, i == count - 1 || apart ? " %ld000000000\n" : ",", time_s);
    }
}

static void write_telegraf(FILE *out, const struct history *history, int at, const char *style)
{
    static const char *const bytes[] = {"read_bytes", "write_bytes"};
    static const char *const jobs[] = {"jobstats_read_bytes", "jobstats_write_bytes",
                                       "jobstats_write_max_size"};
    const struct dump *dump = &history->dumps[at];
    const char *names[OPERATIONS + 1] = {"evictions"};
    uint64_t counts[OPERATIONS + 1] = {5};
    char target[16];

    if (strcmp(style, "series") == 0)
        fprintf(out, "%ld\nlustre2_health{host=\"h\"} 1\n", dump->time_s);
    else
        fprintf(out, "cpu,host=h idle=9 %ld000000000\nlustre2,host=h health=1i %ld000000000\n",
                dump->time_s, dump->time_s);
    for (int ost = 0; ost < OSTS; ost++) {
        snprintf(target, sizeof target, "a-OST%04x", ost);
        write_fields(out, style, target, "", bytes, dump->bytes[ost], 2, dump->time_s);
        write_fields(out, style, target, "client", bytes, counts, 2, dump->time_s);
    }
    write_fields(out, style, "a-OST0000", "jobid", jobs,
                 (uint64_t[]){dump->job_bytes[0], dump->job_bytes[1], MiB}, 3, dump->time_s);
    memcpy(names + 1, operations, sizeof operations);
    memcpy(counts + 1, dump->counts, sizeof dump->counts);
    write_fields(out, style, "a-MDT0000", "", names, counts, OPERATIONS + 1, dump->time_s);
}

static const char *local(char text[32], time_t time_s)
{
    strftime(text, 32, "%FT%T", gmtime_r(&time_s, &(struct tm){0}));
    return text;
}

/* Styles: "-P", "-p", "fixed", "json" and "jobcomp". */
static void write_run(FILE *out, const struct history *history, int at, const char *style)
{
    const struct run *run = &history->runs[at];
    long elapsed_s = run->end_s - run->start_s - run->suspended_s;
    char start[32], end[32];

    local(start, run->start_s);
    local(end, run->end_s);
    if (strcmp(style, "-P") == 0)
        fprintf(out, "%s%s|ana|%d|%d|%ld|%ld|00:%02ld:%02ld|FAILED\n",
                at ? "" : "JobName|User|JobID|NNodes|Start|ElapsedRaw|Suspended|State\n", run->name,
                run->id, run->nodes, run->start_s, elapsed_s, run->suspended_s / 60,
                run->suspended_s % 60);
    else if (strcmp(style, "-p") == 0)
        fprintf(out, "%s%d|ana|%d|%s|%s|FAILED|%s|\n",
                at ? "" : "JobID|User|NNodes|Start|End|State|JobName|\n", run->id, run->nodes,
                start, end, run->name);
    else if (strcmp(style, "fixed") == 0)
        fprintf(
            out, "%s%-5d %12s  ana %6d FAILED %s %s \n",
            at ? ""
               : "JobID      JobName User NNodes  State               Start                 End \n"
                 "----- ------------ ---- ------ ------ ------------------- ------------------- \n",
            run->id, run->name, run->nodes, start, end);
    else if (strcmp(style, "json") == 0)
        fprintf(out,
                "%s{\"job_id\":%d,\"name\":\"%s\",\"user\":\"ana\",\"allocation_nodes\":%d,"
                "\"state\":{\"current\":[\"FAILED\"]},\"time\":{\"start\":%ld,\"end\":%ld}}%s\n",
                at ? "" : "{\"jobs\":[", run->id, run->name, run->nodes, run->start_s, run->end_s,
                at == RUNS - 1 ? "]}" : ",");
    else
        fprintf(out,
                "JobId=%d UserId=ana(1) Name=%s JobState=FAILED Partition=p TimeLimit=9 "
                "StartTime=%s EndTime=%s NodeList=n NodeCnt=%d ExitCode=1:0\n",
                run->id, run->name, start, end, run->nodes);
}

static const struct layout {
    write_fn *write;
    const char *style;
    int holds;
} layouts[] = {
    {write_table, ",", BYTES},
    {write_table, "\t", BYTES},
    {write_table, "   ", BYTES},
    {write_table, " | ", BYTES},
    {write_lctl, "", BYTES | METADATA | JOB_STATS},
    {write_lctl, "-H", BYTES | METADATA | JOB_STATS},
    {write_lctl, "oss1: ", BYTES | METADATA | JOB_STATS},
    {write_exporter, "part=\"x\",", BYTES | METADATA | JOB_STATS},
    {write_exporter, "nid=\"x\",", BYTES | METADATA | JOB_STATS},
    {write_telegraf, "row", BYTES | METADATA | JOB_STATS},
    {write_telegraf, "field", BYTES | METADATA | JOB_STATS},
    {write_telegraf, "series", BYTES | METADATA | JOB_STATS},
    {write_run, "-P", JOBS},
    {write_run, "-p", JOBS},
    {write_run, "fixed", JOBS},
    {write_run, "json", JOBS},
    {write_run, "jobcomp", JOBS},
};

PRINTF_LIKE(2, 3) static int add_row(struct rows *rows, const char *format, ...)
{
    va_list values;

    assert_true(rows->count < ROWS_MAX);
    va_start(values, format);
    vsnprintf(rows->text[rows->count++], sizeof rows->text[0], format, values);
    va_end(values);
    return 0;
}

static int take_job(void *rows, const struct job_record *job, struct error *err)
{
    (void)err;
    return add_row(rows, "%s %s [%s] %u %ld %ld %s", job->id, job->user, job->name, job->nodes,
                   job->start_s, job->end_s, job->state);
}

static int take_sample(void *rows, const struct counter_sample *sample, struct error *err)
{
    (void)err;
    return add_row(rows, "%s %ld %ju %ju", sample->target, sample->time_ms / 1000,
                   sample->values[0], sample->values[1]);
}

static int take_job_sample(void *rows, const struct job_sample *sample, struct error *err)
{
    (void)err;
    return add_row(rows, "job %s %s %ld %ju %ju", sample->jobid, sample->target,
                   sample->time_ms / 1000, sample->read_bytes, sample->write_bytes);
}

static void list_truth(const struct history *history, int holds, struct rows *rows)
{
    for (const struct run *run = history->runs; holds & JOBS && run < history->runs + RUNS; run++)
        add_row(rows, "%d ana [%s] %d %ld %ld FAILED", run->id, run->name, run->nodes, run->start_s,
                run->end_s);
    for (const struct dump *dump = history->dumps; dump < history->dumps + TIMES; dump++) {
        for (int ost = 0; holds & BYTES && ost < OSTS; ost++)
            add_row(rows, "a-OST%04x %ld %ju %ju", ost, dump->time_s, dump->bytes[ost][0],
                    dump->bytes[ost][1]);
        if (holds & METADATA)
            add_row(rows, "a-MDT0000 %ld %ju 0", dump->time_s,
                    dump->counts[0] + dump->counts[1] + dump->counts[2] + dump->counts[3]);
        if (holds & JOB_STATS)
            add_row(rows, "job 7 a-OST0000 %ld %ju %ju", dump->time_s, dump->job_bytes[0],
                    dump->job_bytes[1]);
    }
}

static bool has_row(const struct rows *rows, const char *text)
{
    for (size_t i = 0; i < rows->count; i++)
        if (strcmp(rows->text[i], text) == 0)
            return true;
    return false;
}

/* A file that is cut may be refused, or warned of. */
static void expect_rows(const char *text, size_t size, const struct rows *truth, bool whole)
{
    struct rows rows = {0};
    struct record_sink sink = {
        .arg = &rows, .job = take_job, .counters = take_sample, .job_counters = take_job_sample};
    struct reader_report report;
    struct error err;
    int status = reader_read_memory(text, size, "in", &(struct reader_options){.timezone = "UTC"},
                                    &sink, &report, &err);

    if (!whole && (status < 0 || strstr(report.warning, "may be cut short")))
        return;
    if (status < 0)
        fail_msg("%s, for:\n%.300s", err.text, text);
    for (size_t i = 0; i < rows.count; i++)
        if (!has_row(truth, rows.text[i]))
            fail_msg("'%s' is false, from a file that ends:\n%.*s", rows.text[i],
                     (int)(size < 300 ? size : 300), text + (size < 300 ? 0 : size - 300));
    for (size_t i = 0; whole && i < truth->count; i++)
        if (!has_row(&rows, truth->text[i]))
            fail_msg("'%s' is missing, from:\n%.300s", truth->text[i], text);
    assert_true(!whole || rows.count == truth->count);
}

static void expect_pasted(const char *text, const struct rows *truth, unsigned short *seed)
{
    static const char *const prompts[] = {
        "[root@head ~]# ", "ana@login1:~/logs$ ",       "$ ",      "# ", "oss1:~ # ",
        "bash-5.1$ ",      "(base) [ana@login1 run]$ ", "login1% "};
    const char *prompt = prompts[nrand48(seed) % ARRAY_LENGTH(prompts)];
    const char *indent = nrand48(seed) % 2 ? "    " : "", *end = nrand48(seed) % 2 ? "\r\n" : "\n";
    char *pasted;
    size_t size;
    FILE *out = open_memstream(&pasted, &size);

    fprintf(out, "```console%s%s%ssacct -P -o JobID,User,Start,End%s", end, indent, prompt, end);
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        fprintf(out, "%s%.*s%s", indent, (int)strcspn(line, "\n"), line, end);
    fprintf(out, "%s%s%s", end, indent, prompt);
    fclose(out);
    expect_rows(pasted, size, truth, true);
    free(pasted);
}

static void every_format_gives_the_same_records(void **state)
{
    (void)state;
    for (unsigned short number = 0; number < SEEDS; number++) {
        unsigned short seed[3] = {number, 17, 4};
        struct history history = make_history(seed);

        for (const struct layout *l = layouts; l < layouts + ARRAY_LENGTH(layouts); l++) {
            struct rows truth = {0};
            char *text;
            size_t size;
            FILE *out = open_memstream(&text, &size);

            for (int at = 0; at < (l->holds & JOBS ? RUNS : TIMES); at++)
                l->write(out, &history, at, l->style);
            fclose(out);
            list_truth(&history, l->holds, &truth);
            expect_rows(text, size, &truth, true);
            expect_pasted(text, &truth, seed);
            /* With a row for each field, one that is lost whole cannot be told from a zero. */
            for (size_t cut = size / 2 + number; cut < size; cut += 2 * SEEDS + 1)
                if (text[cut - 1] != '\n' || strcmp(l->style, "field") != 0)
                    expect_rows(text, cut, &truth, false);
            free(text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_gives_the_same_records)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
