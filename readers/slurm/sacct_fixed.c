/* sacct's default layout. A value that is too long for its column ends with a plus. */
#include "readers/slurm/sacct_fixed.h"

#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/slurm/sacct_row.h"

int sacct_fixed_open(struct sacct_fixed *fixed, const struct input_table *table,
                     struct lines *lines, struct error *err)
{
    char *rest = NULL;
    size_t at = 0;
    int more, count = 0;

    for (int i = 0; i < table->column_count; i++)
        TEXT_COPY(fixed->columns[i].name, strtok_r(i ? NULL : lines->text, " \t", &rest));
    if ((more = lines_next(lines, err)) <= 0)
        return more;
    for (; count < table->column_count; count++) {
        fixed->columns[count].start = at += strspn(lines->text + at, " ");
        if (lines->text[at] != '-')
            break;
        fixed->columns[count].end = at += strspn(lines->text + at, "-");
    }
    if (count == table->column_count && !lines->text[at + strspn(lines->text + at, " \r")])
        return 0;
    return error_set(err,
                     "expected the dashes that give the widths of sacct's columns; export "
                     "with: %s",
                     SACCT_EXPORT);
}

static bool matters(const struct input_table *table, int column, const char *value)
{
    int role = table->role_of[column];

    if (role == SACCT_NODE_LIST)
        return table->column_of[SACCT_NODES] < 0;
    if (role == SACCT_STATE) /* these two are cut at the default width, and can still be told */
        return strncmp(value, "CANCELLED", 9) != 0 && strncmp(value, "OUT_OF", 6) != 0;
    if (role == SACCT_LIMIT) /* Partition_Limit is no duration in any case */
        return *value != 'P';
    return role != TABLE_NO_ROLE && role < SACCT_FIELD_COUNT && table->column_of[role] == column;
}

int sacct_fixed_split(struct sacct_fixed *fixed, const struct input_table *table,
                      const struct lines *lines, struct error *err)
{
    const char *line = lines->text, *cut = NULL;
    size_t length = lines->length;
    bool is_run = true;
    char *to;

    if (ARRAY_RESERVE(fixed->text, fixed->capacity, length + TABLE_COLUMNS_MAX) < 0)
        return error_no_memory(err);
    to = fixed->text;
    for (int i = 0; i < table->column_count; i++) {
        size_t start = fixed->columns[i].start, end = fixed->columns[i].end;
        size_t width = start >= length ? 0 : (end < length ? end : length) - start;
        int role = table->role_of[i];
        char *value = to;

        if (i > 0 && start >= length && !lines->terminated) /* too few fields mark it as cut */
            break;
        if (end < length && line[end] != ' ')
            return error_set(err, "%s is wider than its column; export with: %s",
                             fixed->columns[i].name, SACCT_EXPORT);
        to = mempcpy(to, line + (width ? start : 0), width);
        *to = '\0';
        if (!cut && width == end - start && *value != ' ' && to[-1] == '+' &&
            matters(table, i, value))
            cut = fixed->columns[i].name;
        if (((role == SACCT_ID || role == SACCT_ID_RAW) && strpbrk(value, ".[")) ||
            (role == SACCT_START && (strstr(value, "Unknown") || strstr(value, "None"))))
            is_run = false;
        *to++ = *TABLE_SEPARATOR;
    }
    to[-1] = '\0';
    if (cut && is_run)
        return error_set(err,
                         "sacct cut this row's %s short: widen it, as with -o %s%%100, or "
                         "export with: %s",
                         cut, cut, SACCT_EXPORT);
    return 0;
}
