/* InfluxDB's line protocol, with the measurement of Telegraf's lustre2 input. */
#include <string.h>

#include "common/target.h"
#include "common/units.h"
#include "readers/metrics/scrape.h"

#define MEASUREMENT "lustre2,"
#define JOB_PREFIX "jobstats_"
/* Bulk requests are multiples of this; a time in microseconds is one by rare chance. */
#define BULK_BYTES 65536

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
    struct scrape_series tags;
    bool of_histogram;
    struct target_name target;
    int64_t time_ms;
    size_t field_count;
    const char *texts[FIELDS]; /* NULL for a field that it lacks */
    uint64_t values[FIELDS];
    /* Of an MDT, from the other fields. The last of them is kept as it was written. */
    bool of_mdt;
    uint64_t operations[OPERATION_COUNT];
    const char *operation_text;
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
        if (strcmp(tag, "host") == 0)
            tag = "instance";
        else if (strcmp(tag, "name") == 0)
            tag = "target";
        else if (strcmp(tag, "target") == 0)
            continue;
        row->of_histogram |= strcmp(tag, "brw_section") == 0;
        scrape_label(&row->tags, tag, unescape(value));
    }
    return 0;
}

static void take_operation(struct row *row, const char *name, const char *text, uint64_t count)
{
    int operation;

    if (strncmp(name, JOB_PREFIX, strlen(JOB_PREFIX)) == 0)
        name += strlen(JOB_PREFIX);
    if ((operation = operation_parse(name)) < 0)
        return;
    row->operations[operation] += count;
    row->tags.operation = name;
    row->operation_text = text;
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
    for (int i = 0; i < FIELDS; i++) {
        if (strcmp(name, field_names[i]) != 0)
            continue;
        row->texts[i] = text;
        row->values[i] = is_count ? value : 0;
        return is_count ? 0 : error_set(err, "%s is not a number from 0 to 2^64", name);
    }
    if (is_count && row->of_mdt)
        take_operation(row, name, text, value);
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

/* Lustre 2.14 added lines of microseconds to job_stats, which Telegraf stores over the bytes. Only
 * the size of the largest request can tell which of the two a row holds. */
static bool holds_bytes(const struct row *row)
{
    for (int i = JOB_READ_LARGEST; i <= JOB_WRITE_LARGEST; i++)
        if (row->values[i] > 0 && row->values[i] % BULK_BYTES == 0)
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
        reading_skip(reading, "job row whose bytes may be microseconds|"
                              "job rows whose bytes may be microseconds");
    return 0;
}

/* Telegraf writes a target's fields in one row. An export from InfluxDB has a row for each. */
static int deliver_bytes(struct scrape *scrape, struct row *row, struct error *err)
{
    bool reads = row->texts[READ_BYTES] != NULL;
    struct counter_sample sample = {COUNTER_BYTES, row->target.name, row->time_ms,
                                    .values = {row->values[READ_BYTES], row->values[WRITE_BYTES]}};

    if (!reads && !row->texts[WRITE_BYTES])
        return 0;
    if (row->field_count > 1 || scrape->reading->options->bad_line)
        return reading_sample(scrape->reading, &sample, err);
    row->tags.name = reads ? "lustre_read_bytes_total" : "lustre_write_bytes_total";
    row->tags.component = "ost";
    return scrape_add(scrape, &row->tags, row->time_ms,
                      row->texts[reads ? READ_BYTES : WRITE_BYTES], err);
}

/* Telegraf reads no bytes from an MDT. */
static int deliver_mdt(struct scrape *scrape, struct row *row, struct error *err)
{
    uint64_t operations = operations_metadata(row->operations);
    struct counter_sample sample = {COUNTER_METADATA, row->target.name, row->time_ms,
                                    .requests = operations};
    struct job_sample job = {row->target.name, row->tags.jobid, row->time_ms,
                             .requests = operations, .of_mdt = true};

    if (!row->operation_text)
        return 0;
    if (row->field_count == 1 && !scrape->reading->options->bad_line) {
        row->tags.name = job.jobid ? "lustre_job_stats_total" : "lustre_stats_total";
        row->tags.component = "mdt";
        return scrape_add(scrape, &row->tags, row->time_ms, row->operation_text, err);
    }
    memcpy(job.operations, row->operations, sizeof job.operations);
    return job.jobid ? reading_job_sample(scrape->reading, &job, err)
                     : reading_sample(scrape->reading, &sample, err);
}

static int take_row(struct scrape *scrape, char *rest, struct error *err)
{
    struct reading *reading = scrape->reading;
    struct row row = {0};

    if (parse_tags(&row, cut(&rest, ' ', false), err) < 0)
        return -1;
    if (row.tags.per_client || row.of_histogram)
        return 0;
    if (!row.tags.target || !target_parse(&row.target, row.tags.target))
        return error_set(err, "the tag 'name' is missing, or is not a target's name");
    row.of_mdt = row.target.index < 0 && target_parse_mdt(&row.target, row.tags.target);
    if (parse_fields(&row, cut(&rest, ' ', true), err) < 0 ||
        parse_time(reading, &row, rest, err) < 0)
        return -1;
    if (row.of_mdt)
        return deliver_mdt(scrape, &row, err);
    if (row.target.index < 0)
        return 0;
    return row.tags.jobid ? deliver_job(reading, &row, err) : deliver_bytes(scrape, &row, err);
}

static bool detect_influx(const struct reading *reading, const char *line)
{
    (void)reading;
    return strncmp(line, MEASUREMENT, strlen(MEASUREMENT)) == 0 ||
           strncmp(line, "> " MEASUREMENT, strlen("> " MEASUREMENT)) == 0; /* telegraf --test */
}

static int read_influx(struct reading *reading, struct error *err)
{
    struct scrape scrape = {.reading = reading};
    struct lines *lines = &reading->lines;
    int more;

    while ((more = reading_next_line(reading, err)) > 0) {
        if (!detect_influx(reading, lines->text))
            continue;
        if (!lines->terminated) {
            reading_skip(reading, "last line that may be cut short");
            scrape.cut = true;
        } else if (take_row(&scrape, strchr(lines->text, ',') + 1, err) < 0 &&
                   (more = reading_bad_line(reading, err)) < 0) {
            break;
        }
    }
    if (more == 0)
        more = scrape_deliver(&scrape, NULL, err);
    scrape_clear(&scrape);
    return more;
}

const struct format format_influx = {
    .name = "Telegraf lustre2",
    .detect = detect_influx,
    .read = read_influx,
};
