/* The output of sacct: finds its headers and where each row ends. It escapes neither delimiters nor
 * line ends in users' text. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "readers/slurm/sacct_fixed.h"
#include "readers/slurm/sacct_row.h"

#define ROW_LINES_MAX 1000

struct sacct {
    struct sacct_row row; /* held until the next line shows that it does not go on */
    struct sacct_fixed fixed;
    int first_text; /* the first column of users' text */
    int id_column;  /* -1 unless it comes before that */
    bool crlf;      /* lines end so, like the header */
    bool ended;     /* the row's last line has its end */
    bool closed;    /* a line that is no data has followed the row */
};

static bool is_header(const struct reading *reading, const char *line)
{
    struct input_table table;
    int known = table_match(&table, reading, sacct_names, line);
    bool has_id = table.column_of[SACCT_ID] >= 0 || table.column_of[SACCT_ID_RAW] >= 0;

    if (table.aligned) /* a title has words too */
        return known >= 2 && has_id && strstr(line, "  ");
    return known >= 3 || (known == 2 && has_id);
}

static int take_header(struct sacct *sacct, struct error *err)
{
    struct input_table *table = &sacct->row.table;

    if (sacct_check_header(table, err) < 0)
        return -1;
    sacct->id_column = -1;
    for (sacct->first_text = 0; !sacct_is_free_text(table, sacct->first_text); sacct->first_text++)
        if (table->role_of[sacct->first_text] == SACCT_ID ||
            table->role_of[sacct->first_text] == SACCT_ID_RAW)
            sacct->id_column = sacct->first_text;
    table->padded |= table->aligned;
    return table->aligned ? sacct_fixed_open(&sacct->fixed, table, &sacct->row.reading->lines, err)
                          : 0;
}

/* The first line shows how lines end. Any other CR is part of a name. */
static int note_line_end(struct sacct *sacct, struct error *err)
{
    struct lines *lines = &sacct->row.reading->lines;
    const struct input_table *table = &sacct->row.table;
    int end = lines_end(lines, err);

    sacct->crlf = end == LINE_END_CRLF;
    lines->keeps_cr = end != LINE_END_CR && !table->quoted && !table->padded;
    return end < 0 ? -1 : 0;
}

static bool starts_with_id(const struct sacct *sacct, const char *line)
{
    const struct input_table *table = &sacct->row.table;

    for (int i = 0; i < sacct->id_column && line; i++)
        if ((line = strstr(line, table->delimiter)))
            line += table->delimiter_length;
    if (!line || !isdigit((unsigned char)*line))
        return false;
    line += strspn(line, "0123456789_+");
    return !*line || *line == '.' || *line == '[' || *line == *table->delimiter;
}

/* Whether a line of `count` fields is the rest of users' text, in a row that needs more. */
static bool completes_row(struct sacct *sacct, const char *line, int count)
{
    struct sacct_row *row = &sacct->row;
    const struct input_table *table = &row->table;
    bool may_be_row =
        sacct->id_column < 0 || table->quoted || table->padded || starts_with_id(sacct, line);

    if (row->length == 0 || sacct->closed || row->field_count <= sacct->first_text ||
        (may_be_row && count >= table->named_count))
        return false;
    if (may_be_row && row->field_count < table->column_count)
        return sacct_is_free_text(table, row->field_count - 1) &&
               !(table->quoted && table_is_blank(table, line));
    return (!may_be_row || sacct->id_column < 0) && !sacct_row_is_whole(row);
}

/* The same for a row that is whole, but ends with such text. A row that was cut short or damaged
 * must not pass for part of a name, while a script may hold anything. */
static bool extends_row(const struct sacct *sacct, const char *line, int count)
{
    const struct input_table *table = &sacct->row.table;
    int last = table->column_count - 1;

    if (sacct->row.length == 0 || sacct->row.field_count <= last ||
        !sacct_is_free_text(table, last))
        return false;
    if (table->role_of[last] != SACCT_NAME && sacct->id_column >= 0 && !table->quoted)
        return !starts_with_id(sacct, line) && count < table->named_count;
    return count == 1 && sacct->row.reading->lines.terminated;
}

/* A row that starts with a job's name may look like a prompt or a comment. */
static bool is_surely_data(const struct sacct *sacct, int count)
{
    const struct input_table *table = &sacct->row.table;
    const struct lines *lines = &sacct->row.reading->lines;

    if (sacct->row.reading->options->verbatim)
        return true;
    if (sacct->first_text > 0 || table->quoted || !strpbrk(lines->text, "0123456789"))
        return false;
    return table->aligned ? lines->length == sacct->fixed.columns[table->column_count - 1].end + 1
                          : count >= table->named_count;
}

static int read_line(struct sacct *sacct, struct error *err)
{
    struct sacct_row *row = &sacct->row;
    struct reading *reading = row->reading;
    struct lines *lines = &reading->lines;
    char *line = lines->text;
    bool has_cr = lines->length > 0 && line[lines->length - 1] == '\r';
    bool may_go_on = !row->table.aligned && lines->number - row->line <= ROW_LINES_MAX;
    int count, passed = 0;
    bool goes_on;

    line[lines->length - has_cr] = '\0';
    count = table_count(&row->table, line);
    goes_on = may_go_on && completes_row(sacct, line, count);
    if (!goes_on && !is_surely_data(sacct, count) &&
        ((passed = reading_pass_non_data(reading, line, err)) ||
         table_is_blank(&row->table, line))) {
        sacct->closed = true;
        return passed < 0 ? -1 : 0;
    }
    if (!strpbrk(line, "0123456789") && strcasestr(line, "jobid") &&
        (count > 1 || !reading->options->verbatim) &&
        is_header(reading, line)) { /* of concatenated exports */
        sacct->crlf = has_cr;
        if (sacct_row_finish(row, true, err) < 0)
            return -1;
        table_match(&row->table, reading, sacct_names, line);
        return take_header(sacct, err);
    }
    if (!goes_on && !(may_go_on && extends_row(sacct, line, count)) &&
        sacct_row_finish(row, true, err) < 0)
        return -1;
    sacct->ended = lines->terminated;
    sacct->closed = false;
    if (has_cr && !sacct->crlf && !row->table.aligned)
        line[lines->length - 1] = '\r';
    else
        lines->length -= has_cr;
    if (!row->table.aligned)
        return sacct_row_append(row, line, lines->length, err);
    if (sacct_fixed_split(&sacct->fixed, &row->table, lines, err) < 0)
        return -1;
    return sacct_row_append(row, sacct->fixed.text, strlen(sacct->fixed.text), err);
}

static int read_rows(struct sacct *sacct, struct error *err)
{
    struct reading *reading = sacct->row.reading;
    int more = table_open(&sacct->row.table, reading, sacct_names, err);

    if (more <= 0 || take_header(sacct, err) < 0)
        return more == 0 ? 0 : -1;
    if (reading->headerless && (lines_next(&reading->lines, err) < 0 || read_line(sacct, err) < 0))
        return -1;
    if (note_line_end(sacct, err) < 0)
        return -1;
    while ((more = lines_next(&reading->lines, err)) > 0)
        if (read_line(sacct, err) < 0)
            return -1;
    return more < 0 ? -1 : sacct_row_finish(&sacct->row, sacct->ended, err);
}

static int read_sacct(struct reading *reading, struct error *err)
{
    struct sacct sacct = {.row.reading = reading};
    int status = read_rows(&sacct, err);

    sacct_row_release(&sacct.row);
    free(sacct.fixed.text);
    return status;
}

const struct format format_sacct = {
    .name = "sacct",
    .looks_for = "rows of jobs that have started",
    .detect = is_header,
    .read = read_sacct,
};
