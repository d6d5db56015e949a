/* Traffic as CSV: time,target,read_bytes,write_bytes with cumulative counters. */
#include <ctype.h>
#include <string.h>

#include "common/text.h"
#include "readers/io/table.h"
#include "readers/metrics/counters.h"

enum role {
    TIME,
    TARGET,
    READ_BYTES,
    WRITE_BYTES,
    ROLE_COUNT,
};

static const char *const role_names[] = {"time", "target", "read_bytes", "write_bytes"};

static const struct table_name names[] = {
    {"timestamp", TIME}, {"datetime", TIME},        {"time", TIME},
    {"target", TARGET},  {"ostname", TARGET},       {"targetname", TARGET},
    {"ost", TARGET},     {"readbytes", READ_BYTES}, {"writebytes", WRITE_BYTES},
    {NULL, 0},
};

static bool is_header(const struct reading *reading, const char *line)
{
    struct input_table table;
    int known = table_match(&table, reading, names, line);

    return known >= (table.aligned ? ROLE_COUNT : 2); /* a title has words too */
}

static int check_header(const struct input_table *table, struct error *err)
{
    char missing[64] = "";

    for (int role = 0; role < ROLE_COUNT; role++)
        if (table->column_of[role] < 0)
            text_append(missing, sizeof missing, "%s%s", *missing ? ", " : "", role_names[role]);
    if (*missing)
        return error_set(err,
                         "missing columns: %s; traffic needs time,target,read_bytes,"
                         "write_bytes with cumulative counters",
                         missing);
    if (table->repeated_role != TABLE_NO_ROLE)
        return error_set(err, "two columns are named %s", role_names[table->repeated_role]);
    return 0;
}

/* Among words, a date and its time of day are two. */
static int split_words(const struct input_table *table, char *line, char **fields)
{
    int count, time = table->column_of[TIME];

    table_part_words(line);
    count = table_split(table, line, time, table_count(table, line) - table->column_count, fields);
    for (char *at = fields[time]; (at = strchr(at, *TABLE_SEPARATOR));)
        *at = ' ';
    return count;
}

static int read_row(const struct input_table *table, struct counters *counters, char *line,
                    struct error *err)
{
    char *fields[TABLE_COLUMNS_MAX];
    int count = (table->aligned ? split_words : table_split_trimmed)(table, line, fields);
    struct counter_row row = {
        .time = fields[table->column_of[TIME]],
        .target = fields[table->column_of[TARGET]],
        .read_bytes = fields[table->column_of[READ_BYTES]],
        .write_bytes = fields[table->column_of[WRITE_BYTES]],
    };

    if (count < table->named_count || count > table->column_count)
        return error_set(err, "the row has %d field%s, but the header has %d", count,
                         text_plural(count), table->named_count);
    if (table->role_of[count - 1] != TABLE_NO_ROLE)
        row.last = fields[count - 1];
    return counters_add(counters, &row, err);
}

/* A quick test that spares nearly every row the search for a header. */
static bool may_be_header(const struct lines *lines)
{
    return !isdigit((unsigned char)lines->text[0]) &&
           !isdigit((unsigned char)lines->text[lines->length - 1]) &&
           strcasestr(lines->text, "bytes");
}

static int read_line(struct input_table *table, struct counters *counters, struct error *err)
{
    struct reading *reading = counters->reading;
    char *line = reading->lines.text;

    if (!isdigit((unsigned char)*line) && table_is_blank(table, line))
        return 0;
    if (may_be_header(&reading->lines) && is_header(reading, line)) { /* of concatenated files */
        table_match(table, reading, names, line);
        return check_header(table, err);
    }
    /* Only a row may be skipped: behind a bad header no row can be read. */
    return read_row(table, counters, line, err) < 0 ? reading_bad_line(reading, err) : 0;
}

static int read_traffic(struct reading *reading, struct error *err)
{
    struct counters counters = counters_start(reading);
    struct input_table table;
    int status = table_open(&table, reading, names, err);

    if (status <= 0)
        return status;
    status = check_header(&table, err);
    while (status == 0 && (status = reading_next_line(reading, err)) > 0)
        status = read_line(&table, &counters, err);
    counters_release(&counters);
    return status;
}

const struct format format_traffic_csv = {
    .name = "traffic CSV",
    .looks_for = "rows with both counters of an OST",
    .detect = is_header,
    .read = read_traffic,
};
