/* Reads observations from any table, by the names of its columns. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "analysis/storage/observations.h"
#include "common/text.h"
#include "readers/io/decode.h"
#include "readers/io/number.h"
#include "readers/io/table.h"

#define TITLE_LINES_MAX 100
#define MIDNIGHT " 00:00"

struct column_list {
    int columns[OBSERVATION_MAX_ATTRIBUTES];
    size_t count;
};

struct observation_file {
    struct observations *set;
    struct lines lines;
    struct input_table table;
    struct timestamp_parser times;
    bool decimal_comma;
    size_t error_line; /* 0 for the current one */
    char *fields[TABLE_COLUMNS_MAX];
    struct column_list time, value, bytes, group, kind, attributes;
};

/* Letter case counts only where it tells two columns apart. */
static int find_column(const struct observation_file *input, const char *name, int length,
                       struct error *err)
{
    for (int exact = 1; exact >= 0; exact--) {
        int found = -1;

        for (int column = 0; column < input->table.column_count; column++) {
            const char *field = input->fields[column];

            if ((exact ? strncmp : strncasecmp)(field, name, length) != 0 || field[length])
                continue;
            if (found >= 0)
                return error_set(err, "columns %d and %d are both called \"%.*s\"", found + 1,
                                 column + 1, length, name);
            found = column;
        }
        if (found >= 0)
            return found;
    }
    return error_set(err, "the header has no column \"%.*s\"", length, name);
}

/* Looks up a list of names while the fields are those of the header. */
static int select_columns(const struct observation_file *input, const char *list, size_t most,
                          struct column_list *selection, struct error *err)
{
    for (selection->count = 0; list;) {
        int length = (int)strcspn(list, ","), column = find_column(input, list, length, err);

        if (column < 0)
            return -1;
        if (selection->count == most)
            return error_set(err, "\"%.*s\" is one column too many", length, list);
        selection->columns[selection->count++] = column;
        list = list[length] ? list + length + 1 : NULL;
    }
    return 0;
}

static int try_header(struct observation_file *input, const struct observation_columns *names,
                      struct error *err)
{
    struct input_table *best = &input->table;
    size_t most = OBSERVATION_MAX_ATTRIBUTES;

    best->column_count = 0;
    /* Without a second column, a comma is more likely to mark decimals. */
    for (const char *delimiter = "\t,;|"; *delimiter; delimiter++) {
        struct input_table table = {{*delimiter}, .delimiter_length = 1, .quoted = true};

        table.column_count = table_count(&table, input->lines.text);
        if (table.column_count > best->column_count)
            *best = table;
    }
    if (best->column_count > TABLE_COLUMNS_MAX)
        return error_set(err, "more than %d columns", TABLE_COLUMNS_MAX);
    table_split_trimmed(best, input->lines.text, input->fields);
    best->named_count = best->column_count;
    while (best->named_count > 0 && !*input->fields[best->named_count - 1])
        best->named_count--;
    if (select_columns(input, names->time, 1, &input->time, err) < 0 ||
        select_columns(input, names->value, 1, &input->value, err) < 0 ||
        select_columns(input, names->bytes, 1, &input->bytes, err) < 0 ||
        select_columns(input, names->group, most, &input->group, err) < 0 ||
        select_columns(input, names->kind, most, &input->kind, err) < 0)
        return -1;
    return select_columns(input, names->attributes, most, &input->attributes, err);
}

/* Passes over titles. If no line will do, the first of the widest was meant for the header. */
static int find_header(struct observation_file *input, const struct observation_columns *names,
                       struct error *err)
{
    struct error meant = {"there is no header"}, cause;
    size_t meant_line = 0;
    int widest = 0, more = 1;

    while (input->lines.number <= TITLE_LINES_MAX && (more = lines_next(&input->lines, err)) > 0) {
        if (try_header(input, names, &cause) == 0)
            return 0;
        if (input->table.column_count > TABLE_COLUMNS_MAX)
            return error_set(err, "%s", cause.text);
        if (input->table.named_count > widest) {
            widest = input->table.named_count;
            meant = cause;
            meant_line = input->lines.number;
        }
    }
    if (more < 0)
        return -1;
    input->error_line = meant_line;
    return error_set(err, "%s", meant.text);
}

static int read_header(struct observation_file *input, const struct observation_columns *names,
                       struct error *err)
{
    if (find_header(input, names, err) < 0)
        return -1;
    input->set->attribute_count = input->attributes.count;
    for (size_t i = 0; i < input->attributes.count; i++) {
        input->set->attribute_names[i] = strdup(input->fields[input->attributes.columns[i]]);
        if (!input->set->attribute_names[i])
            return error_no_memory(err);
    }
    return 0;
}

static int read_numbers(struct observation_file *input, const struct column_list *selection,
                        double *numbers, struct error *err)
{
    for (size_t i = 0; i < selection->count; i++) {
        const char *text = input->fields[selection->columns[i]];
        enum number_status status = number_parse_real(text, &input->decimal_comma, &numbers[i]);

        if (status == NUMBER_MISSING)
            numbers[i] = NAN;
        else if (status != NUMBER_OK)
            return error_set(err, "column %d: \"%.60s\" is %s", selection->columns[i] + 1, text,
                             status == NUMBER_AMBIGUOUS
                                 ? "ambiguous, as the mark may part decimals or thousands"
                                 : "not a number");
    }
    return 0;
}

/* So that the error quotes only what the file has. */
static int remove_added_time(struct error *err)
{
    char *added = strstr(err->text, MIDNIGHT "'");

    if (added)
        memmove(added, added + strlen(MIDNIGHT), strlen(added + strlen(MIDNIGHT)) + 1);
    return -1;
}

/* A date alone means its midnight. */
static int read_time(struct observation_file *input, double *time_s, struct error *err)
{
    const char *text = input->fields[input->time.columns[0]];
    char midnight[64] = "";
    struct timestamp time;

    if (timestamp_parse(&input->times, text, &time, err) < 0) {
        if (!*text || strchr(text, ':'))
            return -1;
        text_append(midnight, sizeof midnight, "%.40s" MIDNIGHT, text);
        if (timestamp_parse(&input->times, midnight, &time, err) < 0)
            return remove_added_time(err);
    }
    *time_s = (double)time.ms[0] / 1000;
    return 0;
}

static int join(const struct observation_file *input, const struct column_list *selection, char *to,
                size_t size, struct error *err)
{
    for (size_t i = 0; i < selection->count; i++)
        text_append(to, size, "%s%s", i > 0 ? "," : "", input->fields[selection->columns[i]]);
    return strlen(to) + 1 < size ? 0 : error_set(err, "a group's name passes %zu bytes", size - 2);
}

static int check_value(const struct observation_columns *names, const struct observation *item,
                       struct error *err)
{
    if (names->durations && item->value <= 0)
        return error_set(err, "a duration of %g s has no logarithm", item->value);
    if (item->bytes < 0)
        return error_set(err, "a size of %g bytes is negative", item->bytes);
    if (names->kind && item->value < 0)
        return error_set(err, "%g is negative, so it is no fraction of a peak: leave out --peak-by",
                         item->value);
    return 0;
}

static int read_row(struct observation_file *input, const struct observation_columns *names,
                    struct error *err)
{
    char group[1024] = "", kind[1024] = "";
    double attributes[OBSERVATION_MAX_ATTRIBUTES] = {0};
    struct observation item = {group, kind, .attributes = attributes};
    int count = table_split_trimmed(&input->table, input->lines.text, input->fields);

    if (count < input->table.named_count || count > input->table.column_count)
        return error_set(err, "%d fields, where the header has %d", count,
                         input->table.named_count);
    if (strcasecmp(input->fields[input->value.columns[0]], names->value) == 0)
        return 0; /* the header of a second table, joined to the first */
    if (read_numbers(input, &input->value, &item.value, err) < 0 ||
        read_numbers(input, &input->bytes, &item.bytes, err) < 0 ||
        read_numbers(input, &input->attributes, attributes, err) < 0 ||
        (input->time.count > 0 && read_time(input, &item.time_s, err) < 0) ||
        join(input, &input->group, group, sizeof group, err) < 0 ||
        join(input, &input->kind, kind, sizeof kind, err) < 0)
        return -1;
    if (isnan(item.value) || isnan(item.bytes)) {
        input->set->skipped++;
        return 0;
    }
    return check_value(names, &item, err) < 0 ? -1 : observations_add(input->set, &item, err);
}

static int read_lines(struct observation_file *input, const struct observation_columns *names,
                      struct error *err)
{
    int more;

    if (read_header(input, names, err) < 0)
        return -1;
    while ((more = lines_next(&input->lines, err)) > 0)
        if (!table_is_blank(&input->table, input->lines.text) && read_row(input, names, err) < 0)
            return -1;
    return more;
}

static int read_descriptor(struct observation_file *input, int fd, const char *path,
                           const struct observation_columns *names, struct error *err)
{
    struct stream **stream = &input->lines.stream;
    int status = 0;

    *stream = stream_create(fd);
    if (!*stream)
        return error_no_memory(err);
    if (stream_decompress(stream, err) < 0 || stream_to_utf8(stream, err) < 0)
        status = error_prefix(err, "%s", path);
    else if (read_lines(input, names, err) < 0)
        status = error_prefix(err, "%s:%zu", path,
                              input->error_line ? input->error_line : input->lines.number);
    lines_release(&input->lines);
    stream_destroy(*stream);
    return status;
}

int observations_read(struct observations *set, const char *path,
                      const struct observation_columns *columns, struct error *err)
{
    const struct zone *zone = zone_open(columns->timezone, err);
    struct observation_file input = {.set = set, .times.zone = zone};

    if (!zone)
        return -1;

    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int status = fd < 0 ? error_errno(err, "%s: cannot open", path)
                        : read_descriptor(&input, fd, path, columns, err);
    if (fd >= 0)
        close(fd);
    if (status == 0)
        observations_sort(set);
    return status;
}
