/* Lays out a table. */
#include "cli/output/table.h"

#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define GAP 2
#define LEAST_CUT_WIDTH 16 /* holds a target, and most job names */
#define LEAST_WRAPPED_WIDTH 36

/* The longest start of a text that fits in some columns. */
struct prefix {
    size_t length, width;
};

static struct prefix prefix_within(const char *text, size_t columns)
{
    static locale_t utf8; /* names are UTF-8, whatever the user's locale is */
    struct prefix prefix = {0};
    locale_t before;

    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    before = uselocale(utf8);
    while (text[prefix.length]) {
        wchar_t character;
        int length = mbtowc(&character, text + prefix.length, MB_CUR_MAX);
        size_t width = length > 1 ? (size_t)abs(wcwidth(character)) : 1;

        if (width > columns - prefix.width)
            break;
        prefix.length += (size_t)abs(length);
        prefix.width += width;
    }
    uselocale(before);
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
