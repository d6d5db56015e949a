/* The Standard Workload Format of the Parallel Workloads Archive, version 2 (Chapin and others,
 * "Benchmarks and standards for the evaluation of parallel job schedulers", 1999). */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/format.h"

#define VALUE_MAX 1e11
#define UNDATED_START_S 946684800 /* 2000-01-01 */

/* A field that is not known is -1. */
enum field {
    NUMBER,
    SUBMIT,
    WAIT,
    RUN_TIME,
    PROCESSORS,
    WANTED_PROCESSORS = 7,
    WANTED_TIME,
    STATUS = 10,
    USER,
    GROUP,
    APPLICATION,
    QUEUE,
    PARTITION,
    FIELD_COUNT = 18,
};

struct swf {
    struct reading *reading;
    double start_s; /* these three: from the header, or 0 */
    double nodes;
    double processors;
};

/* The text behind "; KEY:", or NULL. */
static const char *header_value(const char *line, const char *key)
{
    line += strspn(line, " \t");
    if (*line != ';')
        return NULL;
    line += strspn(line, "; \t");
    return strncasecmp(line, key, strlen(key)) == 0 && line[strlen(key)] == ':'
               ? line + strlen(key) + 1
               : NULL;
}

static bool parse_fields(const char *line, double *fields)
{
    for (int i = 0; i < FIELD_COUNT; i++) {
        char *end;

        fields[i] = strtod(line, &end);
        if (end == line || !strchr(" \t", *end) || !(fabs(fields[i]) < VALUE_MAX))
            return false;
        line = end;
    }
    return !line[strspn(line, " \t")];
}

static bool is_start(const struct reading *reading, const char *line)
{
    static const char *const keys[] = {"Version", "Computer", "Installation", "UnixStartTime",
                                       "MaxJobs", "MaxNodes", "MaxProcs"};
    double fields[FIELD_COUNT];

    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        if (header_value(line, keys[i]))
            return !reading->headerless;
    return !reading->headerless && parse_fields(line, fields);
}

static void read_header(const char *line, const char *key, double *value)
{
    const char *text = header_value(line, key);
    double number = text ? strtod(text, NULL) : 0;

    if (number >= 1 && number < VALUE_MAX)
        *value = number;
}

/* SWF numbers what Slurm names. */
static const char *name_of(char text[32], const char *kind, double number)
{
    if (number < 0)
        return "";
    snprintf(text, 32, "%s%.0f", kind, number);
    return text;
}

static const char *state_of(double status)
{
    if (status == 0)
        return "FAILED";
    if (status == 1)
        return "COMPLETED";
    return status == 5 ? "CANCELLED" : "UNKNOWN";
}

static double origin_s(struct swf *swf, double submit_s)
{
    struct reader_report *report = swf->reading->report;

    if (submit_s * 1000 >= (double)TIMESTAMP_MIN_MS && submit_s >= swf->start_s)
        return 0; /* some writers give epoch times */
    if (swf->start_s == 0 && !*report->warning)
        TEXT_COPY(report->warning, "it has no UnixStartTime, so its times count from 2000-01-01");
    return swf->start_s > 0 ? swf->start_s : UNDATED_START_S;
}

static int deliver(struct swf *swf, const double *fields, double processors, struct error *err)
{
    double per_node = swf->nodes > 0 ? fmax(1, swf->processors / swf->nodes) : 1;
    double submit_s = origin_s(swf, fields[SUBMIT]) + fields[SUBMIT];
    double start_s = submit_s + fmax(0, fields[WAIT]);
    char texts[6][32];
    struct job_record job = {
        .cluster = "",
        .id = name_of(texts[0], "", fields[NUMBER]),
        .label = texts[0],
        .user = fields[USER] < 0 ? "unknown" : name_of(texts[1], "user", fields[USER]),
        .name = name_of(texts[2], "app", fields[APPLICATION]),
        .account = name_of(texts[3], "group", fields[GROUP]),
        .partition = name_of(texts[4], "partition", fields[PARTITION]),
        .qos = name_of(texts[5], "queue", fields[QUEUE]),
        .reservation = "",
        .state = state_of(fields[STATUS]),
        .nodes = (uint32_t)ceil(processors / per_node),
        .submit_s = llround(submit_s),
        .eligible_s = llround(submit_s),
        .start_s = llround(start_s),
        .end_s = llround(start_s) + llround(fields[RUN_TIME]),
        .limit_s = llround(fmax(0, fields[WANTED_TIME])),
    };

    return reading_job(swf->reading, &job, err);
}

static int read_job(struct swf *swf, const char *line, struct error *err)
{
    double fields[FIELD_COUNT];

    if (!parse_fields(line, fields) || fields[NUMBER] < 0)
        return error_set(err, "expected the %d numbers of a job in SWF", FIELD_COUNT);

    double processors = fields[fields[PROCESSORS] > 0 ? PROCESSORS : WANTED_PROCESSORS];

    if (processors > INT32_MAX)
        return error_set(err, "%.0f processors are too many", processors);
    if (fields[STATUS] >= 2 && fields[STATUS] <= 4) /* another line sums the parts up */
        reading_skip(swf->reading, "part of a preempted job|parts of preempted jobs");
    else if (fields[SUBMIT] < 0 || fields[RUN_TIME] < 0.5 || processors < 1)
        reading_skip(swf->reading, "job that never ran|jobs that never ran");
    else
        return deliver(swf, fields, processors, err);
    return 0;
}

static int read_swf(struct reading *reading, struct error *err)
{
    struct swf swf = {.reading = reading};
    int more;

    while ((more = reading_next_line(reading, err)) > 0) {
        const char *line = reading->lines.text + strspn(reading->lines.text, " \t");

        read_header(line, "UnixStartTime", &swf.start_s);
        read_header(line, "MaxNodes", &swf.nodes);
        read_header(line, "MaxProcs", &swf.processors);
        if (*line && *line != ';' && read_job(&swf, line, err) < 0 &&
            reading_bad_line(reading, err) < 0)
            return -1;
    }
    return more;
}

const struct format format_swf = {
    .name = "SWF",
    .looks_for = "jobs that have run",
    .detect = is_start,
    .read = read_swf,
};
