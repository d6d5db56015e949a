/* One value of a listing. */
#include "cli/output/cell.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

#define EARLIEST_TIME_S 1e8 /* a smaller number under a time's name counts something else */

/* The first ending that fits counts. It is the whole name, or follows an underscore. */
static const struct ending {
    const char *words;
    enum cell_unit unit;
    const char *header; /* in its place; NULL keeps it */
} endings[] = {
    {"capacity_bytes_per_s", UNIT_RATE, "capacity"},
    {"bytes_per_s", UNIT_RATE, "rate"},
    {"metadata_ops_per_s", UNIT_NONE, "md_ops/s"},
    {"ops_per_s", UNIT_NONE, "ops/s"},
    {"per_s", UNIT_NONE, NULL},
    {"log10_s", UNIT_NONE, NULL},
    {"s_per_byte", UNIT_SECONDS_PER_BYTE, "time/gb"},
    {"metadata_ops", UNIT_NONE, "md_ops"},
    {"bytes", UNIT_BYTES, ""},
    {"s", UNIT_SECONDS, ""},
    {"seconds", UNIT_SECONDS, "duration"},
    {"start", UNIT_TIME, NULL},
    {"end", UNIT_TIME, NULL},
    {"time", UNIT_TIME, NULL},
    {"submit", UNIT_TIME, NULL},
    {"first", UNIT_TIME, NULL},
    {"last", UNIT_TIME, NULL},
};

static const struct ending *ending_of(const char *field)
{
    size_t length = strlen(field);

    for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
        size_t tail = strlen(endings[i].words);

        if (length >= tail && strcmp(field + length - tail, endings[i].words) == 0 &&
            (length == tail || field[length - tail - 1] == '_'))
            return &endings[i];
    }
    return NULL;
}

enum cell_unit cell_unit_of(const char *field)
{
    const struct ending *ending = ending_of(field);

    return ending ? ending->unit : UNIT_NONE;
}

void cell_header(char *header, size_t size, const char *field)
{
    const struct ending *ending = ending_of(field);
    int stem = ending ? (int)(strlen(field) - strlen(ending->words)) : 0;

    if (ending && ending->header && (stem > 0 || *ending->header))
        snprintf(header, size, "%.*s%s", *ending->header ? stem : stem - 1, field, ending->header);
    else
        text_copy(header, size, field);
    for (; *header; header++)
        *header = (char)toupper((unsigned char)*header);
}

static struct units_text few_digits(double value)
{
    struct units_text out = {"<0.0001"};

    if (fabs(value) >= 1000)
        snprintf(out.text, sizeof out.text, "%.0f", value);
    else if (fabs(value) >= 0.1)
        snprintf(out.text, sizeof out.text, "%.2f", value);
    else if (fabs(value) >= 1e-4)
        snprintf(out.text, sizeof out.text, "%.2g", value);
    else if (value <= 0)
        TEXT_COPY(out.text, "0");
    return out;
}

struct units_text cell_show(double value, enum cell_unit unit)
{
    switch (unit) {
    case UNIT_BYTES:
        return units_bytes(value);
    case UNIT_RATE:
        return units_rate(value);
    case UNIT_SECONDS:
        return value == 0 ? few_digits(0) : units_duration(value);
    case UNIT_SECONDS_PER_BYTE:
        return units_duration(value * 1e9);
    case UNIT_TIME:
        return value >= EARLIEST_TIME_S ? units_time(value) : few_digits(value);
    default:
        return few_digits(value);
    }
}

/* A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe.
 * Line breaks stay, inside quotes; other control characters are escaped as in a table. */
void cell_print_csv(const char *text)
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
bool cell_print_json(const char *text)
{
    json_t *string = json_string(text);

    if (!string) {
        size_t size = 4 * strlen(text) + 1;
        char *escaped = malloc(size);

        string = escaped ? json_string(text_escape(escaped, size, text)) : NULL;
        free(escaped);
    }
    if (!string)
        return false;
    json_dumpf(string, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return true;
}
