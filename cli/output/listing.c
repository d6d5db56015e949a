/* Rows on standard output, as a table, CSV or JSON. */
#include "cli/output/listing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/output/cell.h"
#include "cli/output/table.h"
#include "common/array.h"
#include "common/diag.h"
#include "common/text.h"

/* Unless it is sorted, a table is aligned this many rows at a time, and needs little memory. */
#define ROWS_PER_PAGE 4096
#define HEADER_SIZE 128

struct cell {
    char *text;
    double number; /* to sort by; NAN for text, and for no value */
    bool is_text;  /* so it needs quoting */
};

struct listing {
    enum listing_format format;
    const char *const *columns;
    size_t column_count;
    enum cell_unit units[TABLE_MAX_COLUMNS];
    size_t column; /* of the next cell */
    size_t printed_rows;
    bool failed;
    bool sorted;
    size_t sort_column;
    char sort_sign;     /* + or -; else quantities fall, and text and times rise */
    struct cell *cells; /* that are not printed yet */
    size_t cell_count, cell_capacity;
    struct table table;
};

struct listing_options listing_options;

static bool is_table(const struct listing *listing)
{
    return listing->format == LISTING_TABLE;
}

static const char *column_name(const struct listing *listing, size_t column)
{
    return listing->columns[column] + (listing->columns[column][0] == '+');
}

static bool sort_by(struct listing *listing, const char *order)
{
    const char *name = order + (*order == '+' || *order == '-');

    for (size_t i = 0; i < listing->column_count; i++) {
        char header[HEADER_SIZE];

        cell_header(header, sizeof header, column_name(listing, i));
        if (strcasecmp(name, column_name(listing, i)) != 0 && strcasecmp(name, header) != 0)
            continue;
        listing->sort_column = i;
        listing->sort_sign = *order;
        return listing->sorted = true;
    }
    return false;
}

struct listing *listing_create(enum listing_format format, const char *const *columns)
{
    struct listing *listing = calloc(1, sizeof *listing);

    if (!listing)
        return NULL;
    listing->format = format;
    listing->columns = columns;
    for (size_t i = 0; columns[i] && i < TABLE_MAX_COLUMNS; i++) {
        listing->table.column_count = ++listing->column_count;
        listing->table.columns[i].hidden = columns[i][0] == '+' && !listing_options.wide;
        listing->units[i] = cell_unit_of(column_name(listing, i));
    }
    listing->table.wide = listing_options.wide;
    if (listing_options.sort && !sort_by(listing, listing_options.sort))
        listing->failed = listing_options.sort_is_unknown = true;
    for (size_t i = 0; format == LISTING_CSV && !listing->failed && i < listing->column_count; i++)
        printf("%s%c", column_name(listing, i), i + 1 < listing->column_count ? ',' : '\n');
    return listing;
}

void listing_heaviest_first(struct listing *listing, const char *column)
{
    if (listing && is_table(listing) && !listing->sorted)
        sort_by(listing, column);
}

/* For CSV and JSON. */
static void print_cell(struct listing *listing, size_t column, const char *text, bool is_text)
{
    bool csv = listing->format == LISTING_CSV;

    if (!csv)
        printf("%s\"%s\": ",
               column > 0                  ? ", "
               : listing->printed_rows > 0 ? ",\n{"
                                           : "[\n{",
               column_name(listing, column));
    else if (column > 0)
        putchar(',');
    if (!is_text)
        fputs(text, stdout);
    else if (csv)
        cell_print_csv(text);
    else if (!cell_print_json(text))
        listing->failed = true;
    if (column + 1 == listing->column_count) {
        putchar(csv ? '\n' : '}');
        listing->printed_rows++;
    }
}

/* Rows without a value come last, and equal ones keep their order. */
static int compare_rows(const void *left, const void *right, void *arg)
{
    const struct listing *listing = arg;
    const struct cell *a = *(struct cell *const *)left + listing->sort_column;
    const struct cell *b = *(struct cell *const *)right + listing->sort_column;
    bool falls = !a->is_text && listing->units[listing->sort_column] != UNIT_TIME;
    int order = (!a->is_text && isnan(a->number)) - (!b->is_text && isnan(b->number));

    if (order)
        return order;
    order = a->is_text ? strverscmp(a->text, b->text)
                       : (a->number > b->number) - (a->number < b->number);
    if (listing->sort_sign == '-' || (listing->sort_sign != '+' && falls))
        order = -order;
    return order ? order : (a > b) - (a < b);
}

static char **texts_of(const struct listing *listing, const struct cell *row, char **texts)
{
    for (size_t i = 0; i < listing->column_count; i++)
        texts[i] = row[i].text;
    return texts;
}

static void print_table(struct listing *listing, struct cell *const *rows, size_t count)
{
    char headers[TABLE_MAX_COLUMNS][HEADER_SIZE], *texts[TABLE_MAX_COLUMNS];

    for (size_t row = 0; row < count; row++)
        table_measure(&listing->table, texts_of(listing, rows[row], texts), false);
    for (size_t i = 0; i < listing->column_count; i++)
        cell_header(texts[i] = headers[i], HEADER_SIZE, column_name(listing, i));
    table_measure(&listing->table, texts, true);
    if (table_fit(&listing->table) || listing->printed_rows == 0)
        table_print_row(&listing->table, texts);
    for (size_t row = 0; row < count; row++)
        table_print_row(&listing->table, texts_of(listing, rows[row], texts));
    listing->printed_rows += count;
}

static void drop_cells(struct listing *listing)
{
    while (listing->cell_count > 0)
        free(listing->cells[--listing->cell_count].text);
}

static void print_page(struct listing *listing)
{
    size_t count = listing->column_count ? listing->cell_count / listing->column_count : 0;
    struct cell **rows = calloc(count + 1, sizeof(struct cell *));

    if (!rows) {
        listing->failed = true;
        return;
    }
    for (size_t row = 0; row < count; row++)
        rows[row] = listing->cells + row * listing->column_count;
    if (listing->sorted)
        qsort_r(rows, count, sizeof(struct cell *), compare_rows, listing);
    if (is_table(listing))
        print_table(listing, rows, count);
    for (size_t row = 0; row < count && !is_table(listing); row++)
        for (size_t i = 0; i < listing->column_count; i++)
            print_cell(listing, i, rows[row][i].text, rows[row][i].is_text);
    free(rows);
    drop_cells(listing);
}

static void keep_cell(struct listing *listing, const char *text, bool is_text, double number)
{
    size_t size = is_text && is_table(listing) ? 4 * strlen(text) + 1 : 0;
    char *copy = size ? malloc(size) : strdup(text);

    if (!copy || ARRAY_RESERVE(listing->cells, listing->cell_capacity, listing->cell_count + 1)) {
        free(copy);
        listing->failed = true;
        return;
    }
    if (size)
        text_escape(copy, size, text);
    listing->cells[listing->cell_count++] = (struct cell){copy, number, is_text};
}

static void put(struct listing *listing, const char *text, bool is_text, double number)
{
    if (!listing || listing->failed)
        return;
    if (is_table(listing) || listing->sorted)
        keep_cell(listing, text, is_text, number);
    else
        print_cell(listing, listing->column, text, is_text);
    listing->column = (listing->column + 1) % listing->column_count;
    if (!listing->sorted && listing->cell_count == ROWS_PER_PAGE * listing->column_count)
        print_page(listing);
}

void listing_text(struct listing *listing, const char *text)
{
    if (!text || (listing && is_table(listing) && !*text))
        listing_none(listing);
    else
        put(listing, text, true, NAN);
}

void listing_none(struct listing *listing)
{
    static const char *const none[] = {
        [LISTING_TABLE] = "-", [LISTING_CSV] = "", [LISTING_JSON] = "null"};

    if (listing)
        put(listing, none[listing->format], false, NAN);
}

void listing_flag(struct listing *listing, bool flag)
{
    if (listing && is_table(listing))
        put(listing, flag ? "yes" : "no", false, flag);
    else
        put(listing, flag ? "true" : "false", false, flag);
}

/* `exact` is what programs get. A table shows it too if it is whole and has no unit. */
static void put_number(struct listing *listing, double value, const char *exact, bool whole)
{
    if (!listing)
        return;

    enum cell_unit unit = listing->units[listing->column];
    listing->table.columns[listing->column].numeric = true;
    if (is_table(listing) && (unit != UNIT_NONE || !whole))
        put(listing, cell_show(value, unit).text, false, value);
    else
        put(listing, exact, false, value);
}

void listing_integer(struct listing *listing, int64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRId64, value);
    put_number(listing, (double)value, text, true);
}

void listing_count(struct listing *listing, uint64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRIu64, value);
    put_number(listing, (double)value, text, true);
}

/* `parts` is how finely programs get the value: 1 for whole units, 1000 for thousandths. */
static void put_quantity(struct listing *listing, double value, enum cell_unit unit, double parts)
{
    if (!listing || !isfinite(value)) {
        listing_none(listing);
        return;
    }
    if (unit != UNIT_NONE)
        listing->units[listing->column] = unit;
    put_number(
        listing, value,
        is_table(listing) ? "" : units_exact(parts > 0 ? round(value * parts) / parts : value).text,
        false);
}

void listing_real(struct listing *listing, double value)
{
    put_quantity(listing, value, UNIT_NONE, 0);
}

void listing_bytes(struct listing *listing, double bytes)
{
    put_quantity(listing, bytes, UNIT_BYTES, 1);
}

void listing_rate(struct listing *listing, double bytes_per_s)
{
    put_quantity(listing, bytes_per_s, UNIT_RATE, 1);
}

void listing_seconds(struct listing *listing, double seconds)
{
    put_quantity(listing, seconds, UNIT_SECONDS, 1000);
}

void listing_time(struct listing *listing, double epoch_s)
{
    put_quantity(listing, epoch_s, UNIT_TIME, 1000);
}

bool listing_is_empty(const struct listing *listing)
{
    return listing && listing->printed_rows == 0 && listing->cell_count == 0;
}

static int refuse_sort(const struct listing *listing, struct error *err)
{
    char names[sizeof err->text] = "";

    for (size_t i = 0; i < listing->column_count; i++)
        text_append(names, sizeof names, "%s%s", i ? ", " : "", column_name(listing, i));
    return error_set(err, "--sort: no column is named '%s'; choose from: %s", listing_options.sort,
                     names);
}

int listing_finish(struct listing *listing, struct error *err)
{
    int status = 0;

    if (listing && !listing->failed)
        print_page(listing);
    if (listing && listing_options.sort_is_unknown)
        status = refuse_sort(listing, err);
    else if (!listing || listing->failed)
        status = error_no_memory(err);
    else if (listing->format == LISTING_JSON)
        puts(listing->printed_rows > 0 ? "\n]" : "[]");
    else if (listing->table.left_out > 0 && fflush(stdout) == 0)
        diag_note("--wide shows the columns that do not fit");
    listing_abandon(listing);
    return status;
}

void listing_abandon(struct listing *listing)
{
    if (!listing)
        return;
    drop_cells(listing);
    free(listing->cells);
    free(listing);
}
