/* Numbers, as programs and spreadsheets write them. */
#include "readers/io/number.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/array.h"
#include "common/units.h"

#define DIGITS "0123456789"

size_t number_space_length(const char *text)
{
    if (*text == ' ' || *text == '\t')
        return 1;
    if (text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    return text[0] == '\xe2' && text[1] == '\x80' && text[2] == '\xaf' ? 3 : 0;
}

static bool is_missing(const char *text)
{
    static const char *const words[] = {"", "NULL", "\\N", "NaN", "NA", "N/A", "#N/A", "None", "-"};

    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

static bool is_scientific(const char *text)
{
    size_t mantissa = strspn(text, DIGITS ".,");
    const char *exponent = text + mantissa;

    return mantissa > 0 && (*exponent == 'e' || *exponent == 'E') && exponent[1] &&
           !exponent[1 + strspn(exponent + 1, "+-" DIGITS)];
}

/* Only where no digit can have been lost: all are written out, or there are at most six, which is
 * what printf's %g and the spreadsheets keep. */
static enum number_status parse_scientific(const char *text, uint64_t *value)
{
    size_t mantissa = strspn(text, DIGITS ".,");
    size_t whole = strspn(text, DIGITS);
    long zeros = strtol(text + mantissa + 1, NULL, 10);

    if (whole < mantissa && whole + 1 + strspn(text + whole + 1, DIGITS) != mantissa)
        return NUMBER_INVALID;
    if (zeros < 0 || zeros > 18 || mantissa > 19)
        return NUMBER_ROUNDED;
    *value = 0;
    for (size_t i = 0; i < mantissa; i++) {
        if (i != whole)
            *value = *value * 10 + (text[i] - '0');
        zeros -= i > whole;
    }
    for (; zeros < 0 && *value % 10 == 0; zeros++)
        *value /= 10;
    for (; zeros > 0 && *value < 100000; zeros--)
        *value *= 10;
    if (zeros < 0)
        return NUMBER_INVALID;
    return zeros == 0 ? NUMBER_OK : NUMBER_ROUNDED;
}

/* Passes the groups of three digits that follow the first digits of `text`. */
static const char *skip_groups(const char *text)
{
    size_t width = strspn(text, DIGITS);
    const char *first = text + width;
    const char *end = first;
    size_t mark = *first && strchr(",.'_", *first) ? 1 : number_space_length(first);

    if (width > 3 || *text == '0' || mark == 0)
        return end;
    while (strncmp(end, first, mark) == 0 && strspn(end + mark, DIGITS) == 3)
        end += mark + 3;
    return end;
}

static enum number_status parse_formatted(const char *text, uint64_t *value)
{
    size_t width = strspn(text, DIGITS);

    if (width > 0 && (text[width] == '-' || text[width] == ':')) /* a date or a duration */
        return NUMBER_INVALID;

    const char *end = skip_groups(text);
    bool zero_fraction = (*end == '.' || *end == ',') && end[1] && !end[1 + strspn(end + 1, "0")];

    if (width == 0 && is_missing(text))
        return NUMBER_MISSING;
    if (is_scientific(text))
        return parse_scientific(text, value);
    if (width == 0 || (*end && !zero_fraction))
        return NUMBER_INVALID;
    if (!*end && end == text + width + 4 && text[width] == '.')
        return NUMBER_AMBIGUOUS;
    for (*value = 0; text < end; text++)
        if (*text >= '0' && *text <= '9' &&
            (__builtin_mul_overflow(*value, 10, value) ||
             __builtin_add_overflow(*value, *text - '0', value)))
            return NUMBER_TOO_LARGE;
    return NUMBER_OK;
}

enum number_status number_parse(const char *text, uint64_t *value)
{
    uint64_t sum = 0;
    size_t width = 0;

    for (unsigned digit; (digit = (unsigned char)text[width] - '0') <= 9; width++)
        sum = sum * 10 + digit;
    if (width == 0 || width > 19 || text[width])
        return parse_formatted(text + (*text == '+'), value);
    *value = sum;
    return NUMBER_OK;
}

enum number_status number_parse_real(const char *text, bool *decimal_comma, double *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    const char *mark = digits + strspn(digits, DIGITS), *end = skip_groups(digits);
    char plain[64];
    size_t length = 0;

    if (is_missing(text))
        return NUMBER_MISSING;
    if (end == mark + 4 && !*end && *mark == (*decimal_comma ? '.' : ','))
        return NUMBER_AMBIGUOUS;
    if (units_parse_real(text, value))
        return NUMBER_OK;
    if (end == mark + 4 && !*end && *mark == ',')
        end = mark;
    if (strlen(text) >= sizeof plain || (end > mark && *end == *mark))
        return NUMBER_INVALID;
    for (const char *c = text; *c; c++)
        if (c < mark || c >= end || strchr(DIGITS, *c))
            plain[length++] = (char)(c == end && *c == ',' ? '.' : *c);
    plain[length] = '\0';
    *decimal_comma |= *end == ',';
    return units_parse_real(plain, value) ? NUMBER_OK : NUMBER_INVALID;
}

const char *number_problem(enum number_status status)
{
    switch (status) {
    case NUMBER_ROUNDED:
        return "was rounded, as spreadsheets do, and its last digits are lost: import the "
               "original export";
    case NUMBER_AMBIGUOUS:
        return "is ambiguous, as the dot may mark decimals or thousands: write digits only";
    case NUMBER_TOO_LARGE:
        return "does not fit in 64 bits";
    default:
        return "is not a whole number of zero or more";
    }
}
