/* InfluxDB's line protocol, with the measurement of Telegraf's lustre2 input. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/target.h"
#include "common/units.h"
#include "readers/metrics/scrape.h"

#define MEASUREMENT "lustre2,"
#define JOB_PREFIX "jobstats_"

enum field {
    READ_BYTES,
    WRITE_BYTES,
    JOB_READ_BYTES,
    JOB_WRITE_BYTES,
    JOB_READ_CALLS,
    JOB_WRITE_CALLS,
    JOB_READ_LARGEST,
    JOB_WRITE_LARGEST,
    FIELDS,
};

static const char *const field_names[FIELDS] = {
    "read_bytes",
    "write_bytes",
    "jobstats_read_bytes",
    "jobstats_write_bytes",
    "jobstats_read_calls",
    "jobstats_write_calls",
    "jobstats_read_max_size",
    "jobstats_write_max_size",
};

struct row {
    struct metric_series tags;
    struct target_name target;
    int64_t time_ms;
    size_t field_count;
    const char *texts[FIELDS]; /* NULL for a field that it lacks */
    uint64_t values[FIELDS];
    bool has_counters; /* any of those */
    const char *last_name;
    const char *last_count; /* NULL unless the last field is one */
    /* Of an MDT, from the other fields: */
    bool of_mdt;
    uint64_t operations[OPERATION_COUNT];
    bool has_operations;
};

/* Cuts *rest at the first `mark` that is not escaped, nor with `strings` inside quotes. Returns the
 * part before it, or NULL once all is used. */
static char *cut(char **rest, char mark, bool strings)
{
    char *part = *rest, *at = part;
    bool quoted = false;

    if (!part)
        return NULL;
    for (; *at && (quoted || *at != mark); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"' && strings)
            quoted = !quoted;
    }
    *rest = *at ? at + 1 : NULL;
    *at = '\0';
    return part;
}

static char *unescape(char *text)
{
    char *to = text;

    for (const char *at = text; *at; at++) {
        at += *at == '\\' && at[1] && strchr(", =\\", at[1]);
        *to++ = *at;
    }
    *to = '\0';
    return text;
}

static int parse_tags(struct row *row, char *tags, struct error *err)
{
    for (char *value; (value = cut(&tags, ',', false));) {
        const char *tag = cut(&value, '=', false);

        if (!value)
            return error_set(err, "the tag '%.40s' has no value", tag);
        series_label(&row->tags, tag, unescape(value));
    }
    return 0;
}

static void take_operation(struct row *row, const char *name, uint64_t count)
{
    int operation;

    if (strncmp(name, JOB_PREFIX, strlen(JOB_PREFIX)) == 0)
        name += strlen(JOB_PREFIX);
    if ((operation = operation_parse(name)) < 0)
        return;
    row->operations[operation] += count;
    row->has_operations = true;
}

static int take_field(struct row *row, const char *name, char *text, struct error *err)
{
    size_t digits = strspn(text, "0123456789");
    uint64_t value;
    bool is_count;

    if (strcmp(text + digits, "i") == 0 || strcmp(text + digits, "u") == 0)
        text[digits] = '\0';
    is_count = scrape_parse_value(text, &value);
    row->field_count++;
    row->last_name = name;
    row->last_count = is_count ? text : NULL;
    for (int i = 0; i < FIELDS; i++) {
        if (strcmp(name, field_names[i]) != 0)
            continue;
        row->texts[i] = text;
        row->has_counters = true;
        row->values[i] = is_count ? value : 0;
        return is_count ? 0 : error_set(err, "%s is not a number from 0 to 2^64", name);
    }
    if (is_count && row->of_mdt)
        take_operation(row, name, value);
    return 0;
}

static int parse_fields(struct row *row, char *fields, struct error *err)
{
    for (char *value; (value = cut(&fields, ',', true));) {
        const char *name = cut(&value, '=', false);

        if (!value)
            return error_set(err, "the field '%.40s' has no value", name);
        if (take_field(row, name, value, err) < 0)
            return -1;
    }
    return row->field_count > 0 ? 0 : error_set(err, "a row without fields");
}

static int parse_time(struct reading *reading, struct row *row, const char *text, struct error *err)
{
    const struct reader_options *options = reading->options;
    struct timestamp time;

    if (text && *text) {
        if (timestamp_parse(&reading->times, text, &time, err) < 0)
            return -1;
        row->time_ms = time.ms[0];
    } else if (options->collector_ms) {
        row->time_ms = options->collector_ms(options->collector_arg);
    }
    return row->time_ms ? 0 : error_set(err, "the row has no time stamp");
}

/* Only the size of the largest request tells bytes from microseconds. */
static bool holds_bytes(const struct row *row)
{
    for (int i = JOB_READ_LARGEST; i <= JOB_WRITE_LARGEST; i++)
        if (row->values[i] > 0 && row->values[i] % SERIES_BULK_BYTES == 0)
            return true;
    return false;
}

static int deliver_job(struct reading *reading, const struct row *row, struct error *err)
{
    const uint64_t *values = row->values;
    struct job_sample sample = {
        .target = row->target.name,
        .jobid = row->tags.jobid,
        .time_ms = row->time_ms,
        .read_bytes = values[JOB_READ_BYTES],
        .write_bytes = values[JOB_WRITE_BYTES],
        .requests = values[JOB_READ_CALLS] + values[JOB_WRITE_CALLS],
        .operations = {[OPERATION_READ] = values[JOB_READ_CALLS],
                       [OPERATION_WRITE] = values[JOB_WRITE_CALLS]},
        .largest_bytes =
            values[values[JOB_READ_LARGEST] > values[JOB_WRITE_LARGEST] ? JOB_READ_LARGEST
                                                                        : JOB_WRITE_LARGEST],
    };

    if (holds_bytes(row) && row->texts[JOB_READ_BYTES] && row->texts[JOB_WRITE_BYTES])
        return reading_job_sample(reading, &sample, err);
    if (sample.read_bytes > 0 || sample.write_bytes > 0)
        reading_skip(reading, SERIES_MICROSECONDS);
    return 0;
}

/* Telegraf writes a target's fields in one row. An export from InfluxDB has a row for each. */
static int deliver_bytes(struct reading *reading, const struct row *row, struct error *err)
{
    struct counter_sample sample = {COUNTER_BYTES, row->target.name, row->time_ms,
                                    .values = {row->values[READ_BYTES], row->values[WRITE_BYTES]}};

    return row->texts[READ_BYTES] || row->texts[WRITE_BYTES] ? reading_sample(reading, &sample, err)
                                                             : 0;
}

/* Telegraf reads no bytes from an MDT. */
static int deliver_mdt(struct reading *reading, const struct row *row, struct error *err)
{
    uint64_t operations = operations_metadata(row->operations);
    struct counter_sample sample = {COUNTER_METADATA, row->target.name, row->time_ms,
                                    .requests = operations};
    struct job_sample job = {row->target.name, row->tags.jobid, row->time_ms,
                             .requests = operations, .of_mdt = true};

    if (!row->has_operations)
        return 0;
    memcpy(job.operations, row->operations, sizeof job.operations);
    return job.jobid ? reading_job_sample(reading, &job, err)
                     : reading_sample(reading, &sample, err);
}

/* Telegraf writes a target's fields in one row. An export from InfluxDB has a row for each, which
 * are gathered like series. The jobs' must leave room for the targets' own. */
static int gather_field(struct scrape *scrape, const struct row *row, struct error *err)
{
    struct metric_series tags = row->tags;
    char name[80];

    if (row->tags.jobid && !row->of_mdt && scrape->count > SCRAPE_MAX_ENTRIES / 2) {
        reading_skip(scrape->reading, "job's field beyond the limit|jobs' fields beyond the limit");
        return 0;
    }
    snprintf(name, sizeof name, "lustre2_%s", row->last_name);
    tags.name = name;
    return row->last_count ? scrape_add(scrape, &tags, row->time_ms, row->last_count, err) : 0;
}

static int take_row(struct scrape *scrape, char *rest, struct error *err)
{
    struct reading *reading = scrape->reading;
    const char *name;
    struct row row = {0};

    if (parse_tags(&row, cut(&rest, ' ', false), err) < 0)
        return -1;
    if (row.tags.is_part)
        return 0;
    if ((name = row.tags.name_tag) && !target_parse(&row.target, name))
        return error_set(err, "the tag 'name' is not a target's name");
    row.of_mdt = name && row.target.index < 0 && target_parse_mdt(&row.target, name);
    if (parse_fields(&row, cut(&rest, ' ', true), err) < 0)
        return -1;
    if (!name && row.has_counters)
        return error_set(err, "the tag 'name' is missing from a row of a target's counters");
    if (!name || (row.target.index < 0 && !row.of_mdt)) { /* such as the server's health */
        reading_found(reading, row.last_name);
        return 0;
    }
    if (parse_time(reading, &row, rest, err) < 0)
        return -1;
    if (row.field_count == 1 && !reading->options->bad_line)
        return gather_field(scrape, &row, err);
    if (row.of_mdt)
        return deliver_mdt(reading, &row, err);
    return (row.tags.jobid ? deliver_job : deliver_bytes)(reading, &row, err);
}

/* What follows the measurement of a lustre2 row, or NULL. telegraf --test puts "> " in front. */
static char *after_measurement(char *line)
{
    line += strncmp(line, "> ", 2) == 0 ? 2 : 0;
    return strncmp(line, MEASUREMENT, strlen(MEASUREMENT)) == 0 ? line + strlen(MEASUREMENT) : NULL;
}

/* Rows of Telegraf's other inputs may come first, in any number. */
static bool detect_influx(const struct reading *reading, const char *line)
{
    (void)reading;
    return after_measurement((char *)line) ||
           fnmatch("?(> )+([a-z0-9_]),+([a-z0-9_])=+([! ]) +([a-z0-9_])=+([! ]) 1+([0-9])",
                   strlen(line) < 1000 ? line : "", FNM_EXTMATCH) == 0;
}

static int read_influx(struct reading *reading, struct error *err)
{
    struct scrape scrape = {.reading = reading};
    struct lines *lines = &reading->lines;
    size_t time_length = 0;
    int more;

    while ((more = reading_next_line(reading, err)) > 0) {
        char *rest = after_measurement(lines->text), *time = strrchr(lines->text, ' ');
        size_t length = time && !strchr(time, '=') ? strlen(time) : 0;

        scrape.cut = !lines->terminated;
        /* A last row is whole if its time stamp is as long as the one before. */
        if (!lines->terminated && (length == 0 || length != time_length)) {
            reading_skip(reading, READING_CUT_LINE);
        } else if (!rest) {
            lines->text[strcspn(lines->text, ",")] = '\0';
            reading_found(reading, lines->text);
        } else if (take_row(&scrape, rest, err) < 0 &&
                   (more = reading_bad_line(reading, err)) < 0) {
            break;
        }
        time_length = length;
    }
    if (more == 0)
        more = scrape_deliver(&scrape, NULL, err);
    scrape_clear(&scrape);
    return more;
}

const struct format format_influx = {
    .name = "Telegraf lustre2",
    .looks_for =
        "rows of lustre2 with the tag name and read_bytes, write_bytes or an MDT's operations",
    .detect = detect_influx,
    .read = read_influx,
};
