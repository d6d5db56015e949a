/* Reads observations from any table, by the names of its columns. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/observations.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/table.h"

struct selection {
    int columns[OBSERVATION_MAX_ATTRIBUTES];
    size_t count;
};

struct input {
    struct observations *set;
    struct lines lines;
    struct table table;
    struct timestamp_parser times;
    char *fields[TABLE_COLUMNS_MAX];
    struct selection time, value, bytes, group, kind, attributes;
};

/* Looks up a list of names while the fields are those of the header. */
static int select_columns(const struct input *input, const char *list, size_t most,
                          struct selection *selection, struct error *err)
{
    while (list) {
        int length = (int)strcspn(list, ","), column = 0;

        while (column < input->table.column_count &&
               (strncmp(input->fields[column], list, length) != 0 || input->fields[column][length]))
            column++;
        if (column == input->table.column_count)
            return error_set(err, "the header has no column \"%.*s\"", length, list);
        if (selection->count == most)
            return error_set(err, "\"%.*s\" is one column too many", length, list);
        selection->columns[selection->count++] = column;
        list = list[length] ? list + length + 1 : NULL;
    }
    return 0;
}

static int read_header(struct input *input, const struct observation_columns *names,
                       struct error *err)
{
    struct table *best = &input->table;
    size_t most = OBSERVATION_MAX_ATTRIBUTES;

    for (const char *delimiter = ",\t;|"; *delimiter; delimiter++) {
        struct table table = {{*delimiter}, .delimiter_length = 1, .quoted = true};

        table.column_count = table_count(&table, input->lines.text);
        if (table.column_count > best->column_count)
            *best = table;
    }
    if (best->column_count > TABLE_COLUMNS_MAX)
        return error_set(err, "more than %d columns", TABLE_COLUMNS_MAX);
    table_split_trimmed(best, input->lines.text, input->fields);
    if (select_columns(input, names->time, 1, &input->time, err) < 0 ||
        select_columns(input, names->value, 1, &input->value, err) < 0 ||
        select_columns(input, names->bytes, 1, &input->bytes, err) < 0 ||
        select_columns(input, names->group, most, &input->group, err) < 0 ||
        select_columns(input, names->kind, most, &input->kind, err) < 0 ||
        select_columns(input, names->attributes, most, &input->attributes, err) < 0)
        return -1;
    input->set->attribute_count = input->attributes.count;
    for (size_t i = 0; i < input->attributes.count; i++) {
        input->set->attribute_names[i] = strdup(input->fields[input->attributes.columns[i]]);
        if (!input->set->attribute_names[i])
            return error_no_memory(err);
    }
    return 0;
}

static int read_numbers(const struct input *input, const struct selection *selection,
                        double *numbers, struct error *err)
{
    for (size_t i = 0; i < selection->count; i++) {
        const char *text = input->fields[selection->columns[i]];

        if (!*text || strcasecmp(text, "nan") == 0 || strcmp(text, "NA") == 0)
            numbers[i] = NAN;
        else if (!units_parse_real(text, &numbers[i]))
            return error_set(err, "column %d: \"%s\" is not a number", selection->columns[i] + 1,
                             text);
    }
    return 0;
}

static int read_time(struct input *input, double *time_s, struct error *err)
{
    const char *text = input->fields[input->time.columns[0]];
    char midnight[sizeof "2026-01-05T00:00:00"] = "";
    struct timestamp time;

    if (strlen(text) == strlen("2026-01-05") && text[4] == '-')
        text_append(midnight, sizeof midnight, "%sT00:00:00", text);
    if (timestamp_parse(&input->times, *midnight ? midnight : text, &time, err) < 0)
        return -1;
    *time_s = (double)time.ms[0] / 1000;
    return 0;
}

static int join(const struct input *input, const struct selection *selection, char *to, size_t size,
                struct error *err)
{
    for (size_t i = 0; i < selection->count; i++)
        text_append(to, size, "%s%s", i > 0 ? "," : "", input->fields[selection->columns[i]]);
    return strlen(to) + 1 < size ? 0 : error_set(err, "a group's name passes %zu bytes", size - 2);
}

static int read_row(struct input *input, struct error *err)
{
    char group[1024] = "", kind[1024] = "";
    double attributes[OBSERVATION_MAX_ATTRIBUTES] = {0};
    struct observation item = {group, kind, .attributes = attributes};
    int count = table_split_trimmed(&input->table, input->lines.text, input->fields);

    if (count != input->table.column_count)
        return error_set(err, "%d fields, where the header has %d", count,
                         input->table.column_count);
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
    return observations_add(input->set, &item, err);
}

static int read_lines(struct input *input, const struct observation_columns *names,
                      struct error *err)
{
    int more = lines_next(&input->lines, err);

    if (more <= 0)
        return more < 0 ? -1 : error_set(err, "there is no header");
    if (read_header(input, names, err) < 0)
        return -1;
    while ((more = lines_next(&input->lines, err)) > 0)
        if (!table_is_blank(&input->table, input->lines.text) && read_row(input, err) < 0)
            return -1;
    return more;
}

static int read_descriptor(struct input *input, int fd, const char *path,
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
        status = error_prefix(err, "%s:%zu", path, input->lines.number);
    lines_release(&input->lines);
    stream_destroy(*stream);
    return status;
}

int observations_read(struct observations *set, const char *path,
                      const struct observation_columns *columns, struct error *err)
{
    struct zone *zone = zone_open(columns->timezone, err);
    struct input input = {.set = set, .times.zone = zone};

    if (!zone)
        return -1;

    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int status = fd < 0 ? error_errno(err, "%s: cannot open", path)
                        : read_descriptor(&input, fd, path, columns, err);
    if (fd >= 0)
        close(fd);
    zone_close(zone);
    if (status == 0)
        observations_sort(set);
    return status;
}
