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

/* A kept cell is one of these marks, its text and a NUL. Text needs quoting. */
#define TEXT_MARK 't'
#define VALUE_MARK 'v'

/* Packed, since a sorted listing keeps all its rows, and may have a million. */
struct row {
    size_t start, key; /* where its first cell, and the one to sort by, lie in `cells` */
    double number;     /* to sort by; NAN for text, and for no value */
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
    size_t added_column; /* whose number is added to that one's; the same for none */
    char sort_sign;      /* + or -; else quantities fall, and text and times rise */
    struct row *rows;    /* that are not printed yet */
    size_t row_count, row_capacity;
    char *cells;
    size_t cells_size, cells_capacity;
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
        listing->sort_column = listing->added_column = i;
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

void listing_heaviest_sum_first(struct listing *listing, const char *column, const char *other)
{
    if (!listing || !is_table(listing) || listing->sorted || !sort_by(listing, other))
        return;

    size_t added = listing->sort_column;
    sort_by(listing, column);
    listing->added_column = added;
}

void listing_dispensable(struct listing *listing, const char *column)
{
    for (size_t i = 0; listing && i < listing->column_count; i++)
        listing->table.columns[i].dispensable |= strcmp(column_name(listing, i), column) == 0;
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
    const struct row *a = left, *b = right;
    const char *a_key = listing->cells + a->key, *b_key = listing->cells + b->key;
    bool falls = *a_key != TEXT_MARK && listing->units[listing->sort_column] != UNIT_TIME;
    int order =
        (*a_key != TEXT_MARK && isnan(a->number)) - (*b_key != TEXT_MARK && isnan(b->number));

    if (order)
        return order;
    order = *a_key == TEXT_MARK ? strverscmp(a_key + 1, b_key + 1)
                                : (a->number > b->number) - (a->number < b->number);
    if (listing->sort_sign == '-' || (listing->sort_sign != '+' && falls))
        order = -order;
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

/* Each text has its mark before it. */
static char **texts_of(const struct listing *listing, size_t row, char **texts)
{
    char *cell = listing->cells + listing->rows[row].start;

    for (size_t i = 0; i < listing->column_count; i++, cell += strlen(cell) + 1)
        texts[i] = cell + 1;
    return texts;
}

static void print_table(struct listing *listing, size_t count)
{
    char headers[TABLE_MAX_COLUMNS][HEADER_SIZE], *texts[TABLE_MAX_COLUMNS];

    for (size_t row = 0; row < count; row++)
        table_measure(&listing->table, texts_of(listing, row, texts), false);
    for (size_t i = 0; i < listing->column_count; i++)
        cell_header(texts[i] = headers[i], HEADER_SIZE, column_name(listing, i));
    table_measure(&listing->table, texts, true);
    if (table_fit(&listing->table) || listing->printed_rows == 0)
        table_print_row(&listing->table, texts);
    for (size_t row = 0; row < count; row++)
        table_print_row(&listing->table, texts_of(listing, row, texts));
    listing->printed_rows += count;
}

static void print_page(struct listing *listing)
{
    size_t count = listing->row_count - (listing->row_count > 0 && listing->column > 0);
    char *texts[TABLE_MAX_COLUMNS];

    if (listing->sorted && count > 0)
        qsort_r(listing->rows, count, sizeof *listing->rows, compare_rows, listing);
    if (is_table(listing))
        print_table(listing, count);
    for (size_t row = 0; row < count && !is_table(listing); row++) {
        texts_of(listing, row, texts);
        for (size_t i = 0; i < listing->column_count; i++)
            print_cell(listing, i, texts[i], texts[i][-1] == TEXT_MARK);
    }
    listing->row_count = listing->cells_size = 0;
}

static void keep_cell(struct listing *listing, const char *text, bool is_text, double number)
{
    bool escaped = is_text && is_table(listing);
    size_t start = listing->cells_size, size = (escaped ? 4 : 1) * strlen(text) + 1;
    struct row *row;

    if (ARRAY_RESERVE(listing->cells, listing->cells_capacity, start + 1 + size) < 0 ||
        ARRAY_RESERVE(listing->rows, listing->row_capacity, listing->row_count + 1) < 0) {
        listing->failed = true;
        return;
    }
    listing->cells[start] = is_text ? TEXT_MARK : VALUE_MARK;
    if (escaped)
        text_escape(listing->cells + start + 1, size, text);
    else
        memcpy(listing->cells + start + 1, text, size);
    listing->cells_size += strlen(listing->cells + start) + 1;
    if (listing->column == 0)
        listing->rows[listing->row_count++] = (struct row){start, .number = NAN};
    row = &listing->rows[listing->row_count - 1];
    if (listing->column == listing->sort_column)
        row->key = start;
    if ((listing->column == listing->sort_column || listing->column == listing->added_column) &&
        !isnan(number))
        row->number = isnan(row->number) ? number : row->number + number;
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
    if (!listing->sorted && listing->column == 0 && listing->row_count == ROWS_PER_PAGE)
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
    return listing && listing->printed_rows == 0 && listing->row_count == 0;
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
    free(listing->rows);
    free(listing->cells);
    free(listing);
}
