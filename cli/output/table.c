/* Lays out a table. */
#include "cli/output/table.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "common/array.h"

#define GAP 2
#define LEAST_CUT_WIDTH 16 /* holds a target, and most job names */
#define LEAST_WRAPPED_WIDTH 36

/* The columns that a terminal gives the character at `text`, as far as names are likely to need:
 * wcwidth would depend on the locale. */
static size_t character_width(const char *text, size_t length)
{
    static const struct {
        uint32_t first, last;
        size_t width;
    } ranges[] = {
        {0x0300, 0x036f, 0},   /* combining accents */
        {0x1100, 0x115f, 2},   /* Hangul Jamo */
        {0x2e80, 0xa4cf, 2},   /* CJK and kana */
        {0xac00, 0xd7a3, 2},   /* Hangul */
        {0xf900, 0xfaff, 2},   /* more CJK */
        {0xff00, 0xff60, 2},   /* full-width forms */
        {0x1f300, 0x1faff, 2}, /* emoji */
        {0x20000, 0x3fffd, 2}, /* rare CJK */
    };
    uint32_t code = (unsigned char)text[0] & (0x7fu >> length);

    if (length == 1)
        return 1;
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)text[i] & 0x3f);
    for (size_t i = 0; i < ARRAY_LENGTH(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

/* The longest start of a text that fits in some columns. */
struct prefix {
    size_t length, width;
};

static struct prefix prefix_within(const char *text, size_t columns)
{
    struct prefix prefix = {0};

    while (text[prefix.length]) {
        const char *next = text + prefix.length;
        size_t length = 1, width;

        while (length < 4 && ((unsigned char)next[length] & 0xc0) == 0x80)
            length++;
        if ((width = character_width(next, length)) > columns - prefix.width)
            break;
        prefix.length += length;
        prefix.width += width;
    }
    return prefix;
}

static size_t display_width(const char *text)
{
    return prefix_within(text, SIZE_MAX).width;
}

void table_measure(struct table *table, char *const *row, bool is_header)
{
    for (size_t i = 0; i < table->column_count; i++) {
        size_t width = display_width(row[i]);

        table->columns[i].has_values |= !is_header && strcmp(row[i], "-") != 0;
        if (width > table->columns[i].width)
            table->columns[i].width = width;
    }
}

static size_t line_width(const struct table *table)
{
    size_t width = 0;

    for (size_t i = 0; i < table->column_count; i++)
        if (!table->columns[i].hidden)
            width += table->columns[i].width + (width ? GAP : 0);
    return width;
}

/* The last column that is shown, of those before `end`; or 0. */
static size_t last_shown(const struct table *table, size_t end)
{
    while (end > 1 && table->columns[end - 1].hidden)
        end--;
    return end ? end - 1 : 0;
}

/* Takes one character from the widest text that can spare it. */
static bool narrow_text(struct table *table)
{
    size_t last = last_shown(table, table->column_count), most_spare = 0;
    struct table_column *widest = NULL;

    for (size_t i = 0; i < last; i++) {
        struct table_column *column = &table->columns[i];

        if (column->hidden || column->numeric || column->width <= LEAST_CUT_WIDTH + most_spare)
            continue;
        widest = column;
        most_spare = column->width - LEAST_CUT_WIDTH;
    }
    /* Wrapping loses nothing, so it comes first. */
    if (table->columns[last].width > LEAST_WRAPPED_WIDTH && !table->columns[last].numeric)
        widest = &table->columns[last];
    if (widest)
        widest->width -= widest->width > TABLE_WIDTH ? widest->width - TABLE_WIDTH : 1;
    return widest != NULL;
}

static void narrow(struct table *table)
{
    for (size_t i = table->column_count;
         !table->wide && i-- > 1 && line_width(table) > TABLE_WIDTH;)
        if (!table->columns[i].hidden && !table->columns[i].has_values)
            table->columns[i].hidden = table->columns[i].hidden_as_empty = true;
    while (!table->wide && line_width(table) > TABLE_WIDTH) {
        size_t last = last_shown(table, table->column_count);
        const struct table_column *column = &table->columns[last];

        if (narrow_text(table))
            continue;
        /* A sentence in the last column says more than the figure before it. */
        if (!column->numeric && column->width == LEAST_WRAPPED_WIDTH)
            last = last_shown(table, last);
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].dispensable && !table->columns[i].hidden)
                last = i;
        if (last == 0)
            return;
        table->columns[last].hidden = true;
        table->left_out++;
    }
}

bool table_fit(struct table *table)
{
    const struct table before = *table;
    bool changed = false;

    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].hidden_as_empty && table->columns[i].has_values)
            table->columns[i].hidden = table->columns[i].hidden_as_empty = false;
    narrow(table);
    for (size_t i = 0; i < table->column_count; i++)
        changed |= table->columns[i].hidden != before.columns[i].hidden;
    return changed;
}

static void print_wrapped(const char *text, size_t width, size_t indent)
{
    /* A later row may bring a wide character to a column of one. */
    for (size_t length; text[length = prefix_within(text, width).length] && length > 0;) {
        const char *blank = memrchr(text, ' ', length + 1);

        if (blank && blank > text)
            length = (size_t)(blank - text);
        printf("%.*s\n%*s", (int)length, text, (int)indent, "");
        text += length + (text[length] == ' ');
    }
    puts(text);
}

static void print_cut(const char *text, size_t width)
{
    struct prefix kept = prefix_within(text, width - 1);

    printf("%.*s+%*s", (int)kept.length, text, (int)(width - 1 - kept.width + GAP), "");
}

void table_print_row(const struct table *table, char *const *row)
{
    size_t last = last_shown(table, table->column_count), indent = 0;

    for (size_t i = 0; i <= last; i++) {
        const struct table_column *column = &table->columns[i];
        size_t width = display_width(row[i]);
        int padding = width < column->width ? (int)(column->width - width) : 0;

        if (column->hidden)
            continue;
        if (column->numeric)
            printf("%*s%s%s", padding, "", row[i], i == last ? "\n" : "  ");
        else if (i == last)
            print_wrapped(row[i], column->width, indent);
        else if (width > column->width)
            print_cut(row[i], column->width);
        else
            printf("%s%*s", row[i], padding + GAP, "");
        indent += column->width + GAP;
    }
}
