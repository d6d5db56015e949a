/* Rows on standard output, as a table, CSV or JSON. */
#include "cli/output/listing.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"

#define MAX_COLUMNS 48
/* A table is aligned this many rows at a time, so that a long one needs little memory. */
#define ROWS_PER_PAGE 4096

struct listing {
    enum listing_format format;
    const char *const *columns;
    size_t column_count;
    size_t column; /* of the next cell */
    size_t rows;
    bool failed;
    /* The table's cells that are not printed yet. */
    char **cells;
    size_t cell_count, cell_capacity;
    size_t widths[MAX_COLUMNS];
    bool numeric[MAX_COLUMNS];
};

static bool in_table(const struct listing *listing, size_t column)
{
    return listing->columns[column][0] != '+';
}

static const char *column_name(const struct listing *listing, size_t column)
{
    return listing->columns[column] + !in_table(listing, column);
}

static size_t display_width(const char *text)
{
    size_t width = 0;

    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void print_page(struct listing *listing)
{
    int owed = 0; /* blanks are printed only in front of something */

    for (size_t i = 0; i < listing->cell_count; i++) {
        size_t column = i % listing->column_count;

        if (in_table(listing, column)) {
            int padding = (int)(listing->widths[column] - display_width(listing->cells[i]));

            printf("%*s%s", owed + (listing->numeric[column] ? padding : 0), "", listing->cells[i]);
            owed = 2 + (listing->numeric[column] ? 0 : padding);
        }
        if (column + 1 == listing->column_count) {
            putchar('\n');
            owed = 0;
        }
        free(listing->cells[i]);
    }
    listing->cell_count = 0;
}

static char *keep_cell(struct listing *listing, size_t column, const char *text)
{
    size_t size = 4 * strlen(text) + 1;
    char *cell = malloc(size);

    if (!cell || ARRAY_RESERVE(listing->cells, listing->cell_capacity, listing->cell_count + 1)) {
        free(cell);
        listing->failed = true;
        return NULL;
    }
    listing->cells[listing->cell_count++] = text_escape(cell, size, text);
    if (display_width(cell) > listing->widths[column])
        listing->widths[column] = display_width(cell);
    return cell;
}

struct listing *listing_create(enum listing_format format, const char *const *columns)
{
    struct listing *listing = calloc(1, sizeof *listing);

    if (!listing)
        return NULL;
    listing->format = format;
    listing->columns = columns;
    for (size_t i = 0; columns[i] && i < MAX_COLUMNS; i++) {
        listing->column_count++;
        if (format == LISTING_CSV)
            printf("%s%c", column_name(listing, i), columns[i + 1] ? ',' : '\n');
        else if (format == LISTING_TABLE)
            for (char *c = keep_cell(listing, i, column_name(listing, i)); c && *c; c++)
                *c = (char)toupper((unsigned char)*c);
    }
    return listing;
}

static void begin_cell(const struct listing *listing)
{
    if (listing->format == LISTING_CSV && listing->column > 0)
        putchar(',');
    if (listing->format == LISTING_JSON)
        printf("%s\"%s\": ",
               listing->column > 0 ? ", "
               : listing->rows > 0 ? ",\n{"
                                   : "[\n{",
               column_name(listing, listing->column));
}

static void end_cell(struct listing *listing)
{
    if (++listing->column < listing->column_count)
        return;
    listing->column = 0;
    listing->rows++;
    if (listing->format != LISTING_TABLE)
        putchar(listing->format == LISTING_CSV ? '\n' : '}');
    else if (listing->rows % ROWS_PER_PAGE == 0)
        print_page(listing);
}

static bool is_table(const struct listing *listing)
{
    return listing && listing->format == LISTING_TABLE;
}

/* A cell that needs no quoting. */
static void put_bare(struct listing *listing, const char *text)
{
    if (!listing || listing->failed)
        return;
    begin_cell(listing);
    if (is_table(listing))
        keep_cell(listing, listing->column, text);
    else
        fputs(text, stdout);
    end_cell(listing);
}

/* A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe.
 * Line breaks stay, inside quotes; other control characters are escaped as in a table. */
static void print_csv_text(const char *text)
{
    bool quoted = strpbrk(text, ",;\"\n") != NULL;
    char first = text[strspn(text, " \n")];

    if (quoted)
        putchar('"');
    if (first && strchr("=+-@", first))
        putchar('\'');
    while (*text) {
        size_t length = text_character_length(text);
        char character[5], escaped[20];

        text_copy(character, (length ? length : 1) + 1, text);
        if (*text == '"')
            fputs("\"\"", stdout);
        else
            fputs(*text == '\n' ? "\n" : text_escape(escaped, sizeof escaped, character), stdout);
        text += strlen(character);
    }
    if (quoted)
        putchar('"');
}

/* JSON cannot carry broken UTF-8, so such text goes out escaped as in a table. */
static int print_json_text(const char *text)
{
    json_t *string = json_string(text);
    int status;

    if (!string) {
        size_t size = 4 * strlen(text) + 1;
        char *escaped = malloc(size);

        string = escaped ? json_string(text_escape(escaped, size, text)) : NULL;
        free(escaped);
    }
    status = string ? 0 : -1;
    if (string)
        json_dumpf(string, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return status;
}

void listing_text(struct listing *listing, const char *text)
{
    if (!text) {
        listing_none(listing);
    } else if (is_table(listing)) {
        put_bare(listing, *text ? text : "-");
    } else if (listing && !listing->failed) {
        begin_cell(listing);
        if (listing->format == LISTING_CSV)
            print_csv_text(text);
        else
            listing->failed = print_json_text(text) < 0;
        end_cell(listing);
    }
}

void listing_none(struct listing *listing)
{
    static const char *const none[] = {
        [LISTING_TABLE] = "-", [LISTING_CSV] = "", [LISTING_JSON] = "null"};

    if (listing)
        put_bare(listing, none[listing->format]);
}

void listing_flag(struct listing *listing, bool flag)
{
    if (is_table(listing))
        put_bare(listing, flag ? "yes" : "no");
    else
        put_bare(listing, flag ? "true" : "false");
}

static void put_number(struct listing *listing, const char *text)
{
    if (listing)
        listing->numeric[listing->column] = true;
    put_bare(listing, text);
}

void listing_integer(struct listing *listing, int64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRId64, value);
    put_number(listing, text);
}

void listing_count(struct listing *listing, uint64_t value)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRIu64, value);
    put_number(listing, text);
}

/* `parts` is how finely programs get the value: 1 for whole units, 1000 for thousandths. */
static void put_quantity(struct listing *listing, double value, struct units_text (*show)(double),
                         double parts)
{
    if (!isfinite(value))
        listing_none(listing);
    else if (is_table(listing))
        put_number(listing, show(value).text);
    else
        put_number(listing, units_exact(parts > 0 ? round(value * parts) / parts : value).text);
}

static struct units_text few_digits(double value)
{
    struct units_text out;
    bool fixed = value == 0 || (fabs(value) >= 0.1 && fabs(value) < 1e9);

    snprintf(out.text, sizeof out.text, fixed ? "%.2f" : "%.2g", value);
    return out;
}

void listing_real(struct listing *listing, double value)
{
    put_quantity(listing, value, few_digits, 0);
}

void listing_bytes(struct listing *listing, double bytes)
{
    put_quantity(listing, bytes, units_bytes, 1);
}

void listing_rate(struct listing *listing, double bytes_per_s)
{
    put_quantity(listing, bytes_per_s, units_rate, 1);
}

void listing_seconds(struct listing *listing, double seconds)
{
    put_quantity(listing, seconds, units_duration, 1000);
}

void listing_time(struct listing *listing, double epoch_s)
{
    put_quantity(listing, epoch_s, units_time, 1000);
}

int listing_finish(struct listing *listing, struct error *err)
{
    bool failed = !listing || listing->failed;

    if (!failed && listing->format == LISTING_JSON)
        puts(listing->rows > 0 ? "\n]" : "[]");
    if (!failed)
        print_page(listing);
    listing_abandon(listing);
    return failed ? error_no_memory(err) : 0;
}

void listing_abandon(struct listing *listing)
{
    if (!listing)
        return;
    for (size_t i = 0; i < listing->cell_count; i++)
        free(listing->cells[i]);
    free(listing->cells);
    free(listing);
}
