/* What `iogate probe --raw --csv` prints. */
#include <string.h>
#include <strings.h>

#include "common/target.h"
#include "common/units.h"
#include "readers/io/number.h"
#include "readers/io/table.h"

#define MAX_BYTES (UINT64_C(1) << 40)
#define MAX_COUNT 0x7fff
#define MAX_TASK 0xffff

enum role {
    TIME,
    TARGET,
    TASK,
    OPERATION,
    BYTES,
    CONCURRENCY,
    LAYOUT,
    SECONDS,
    ROLES
};

static const struct table_name names[] = {
    {"time", TIME},           {"target", TARGET},   {"task", TASK},
    {"operation", OPERATION}, {"bytes", BYTES},     {"concurrency", CONCURRENCY},
    {"layout", LAYOUT},       {"seconds", SECONDS}, {NULL, 0},
};

static bool is_header(const struct reading *reading, const char *line)
{
    struct input_table table;

    return table_match(&table, reading, names, line) == ROLES && !table.aligned;
}

static int either(const char *text, const char *no, const char *yes, bool *flag, struct error *err)
{
    *flag = strcasecmp(text, yes) == 0;
    return *flag || strcasecmp(text, no) == 0
               ? 0
               : error_set(err, "'%.40s' is neither %s nor %s", text, no, yes);
}

static int count_in(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                    struct error *err)
{
    if (number_parse(text, count) == NUMBER_OK && *count >= least && *count <= most)
        return 0;
    return error_set(err, "'%.40s' is not a whole number from %ju to %ju", text, (uintmax_t)least,
                     (uintmax_t)most);
}

static int read_row(struct reading *reading, const struct input_table *table, size_t *last_length,
                    struct error *err)
{
    char *columns[TABLE_COLUMNS_MAX], *field[ROLES];
    int count = table_split_trimmed(table, reading->lines.text, columns);
    struct probe_sample sample;
    struct target_name target;
    struct timestamp time;
    uint64_t task, concurrency;
    bool decimal_comma;

    if (count < table->named_count || count > table->column_count)
        return error_set(err, "the row has %d fields, but the header has %d", count,
                         table->named_count);
    if (!reading->lines.terminated && strlen(columns[count - 1]) < *last_length)
        return error_set(err, "the row may be cut short");
    *last_length = strlen(columns[count - 1]);
    for (int role = 0; role < ROLES; role++)
        field[role] = columns[table->column_of[role]];
    if (!target_parse(&target, field[TARGET]))
        return error_set(err, "'%.80s' is not a target's name", field[TARGET]);
    decimal_comma = strchr(field[SECONDS], ',') != NULL; /* no burst takes thousands of seconds */
    if (number_parse_real(field[SECONDS], &decimal_comma, &sample.seconds) != NUMBER_OK ||
        sample.seconds < 1e-9)
        return error_set(err, "'%.40s' is not a duration in seconds", field[SECONDS]);
    if (timestamp_parse(&reading->times, field[TIME], &time, err) < 0 ||
        count_in(field[TASK], 0, MAX_TASK, &task, err) < 0 ||
        count_in(field[BYTES], 1, MAX_BYTES, &sample.bytes, err) < 0 ||
        count_in(field[CONCURRENCY], 1, MAX_COUNT, &concurrency, err) < 0 ||
        either(field[OPERATION], "write", "read", &sample.read, err) < 0 ||
        either(field[LAYOUT], "separate", "shared", &sample.shared, err) < 0)
        return -1;
    /* A timestamp has milliseconds, and two bursts may start within one. */
    if (!units_parse_real(field[TIME], &sample.time_s) ||
        sample.time_s * 1000 > (double)time.ms[0] + 1)
        sample.time_s = (double)time.ms[0] / 1000;
    sample.target = target.name;
    sample.task = (uint32_t)task;
    sample.concurrency = (uint32_t)concurrency;
    reading->report->samples++;
    return reading->sink->probe ? reading->sink->probe(reading->sink->arg, &sample, err) : 0;
}

static int read_probes(struct reading *reading, struct error *err)
{
    struct input_table table;
    size_t last_length = 0;
    int status = table_open(&table, reading, names, err);

    while (status > 0 && (status = reading_next_line(reading, err)) > 0) {
        const char *line = reading->lines.text;

        if (!table_is_blank(&table, line) && !is_header(reading, line) &&
            read_row(reading, &table, &last_length, err) < 0 && reading_bad_line(reading, err) < 0)
            return -1;
    }
    return status;
}

const struct format format_probe_csv = {.name = "probe CSV",
                                        .looks_for = "rows below the header",
                                        .detect = is_header,
                                        .read = read_probes};
