/* Numbers with units, as people write and read them. */
#include "common/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "common/array.h"
#include "common/text.h"

struct unit {
    const char *name;
    double scale;
};

static const struct unit time_units[] = {
    {"us", 1e-6},    {"ms", 1e-3},   {"s", 1},         {"sec", 1},        {"second", 1},
    {"seconds", 1},  {"m", 60},      {"min", 60},      {"minute", 60},    {"minutes", 60},
    {"h", 3600},     {"hour", 3600}, {"hours", 3600},  {"d", 86400},      {"day", 86400},
    {"days", 86400}, {"w", 604800},  {"week", 604800}, {"weeks", 604800}, {NULL, 0},
};

static const struct unit byte_units[] = {
    {"", 1},         {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
    {"TB", 1e12},    {"PB", 1e15},    {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
    {"TiB", 0x1p40}, {"PiB", 0x1p50}, {NULL, 0},
};

bool units_parse_count(const char *text, uint64_t *count)
{
    uint64_t value = 0;

    if (!*text)
        return false;
    for (; *text; text++) {
        unsigned digit = (unsigned char)*text - (unsigned)'0';

        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *count = value;
    return true;
}

/* Reads a finite decimal number and returns what follows it, or NULL. */
static const char *take_number(const char *text, double *value)
{
    char *end;

    *value = strtod(text, &end);
    if (end == text || !isfinite(*value) || strspn(text, "0123456789+-.eE") < (size_t)(end - text))
        return NULL;
    return end;
}

/* Reads an unsigned number and one of `units`, and returns what follows them, or NULL. */
static const char *take_quantity(const char *text, const struct unit *units, double *value)
{
    size_t length = 0;

    if (*text == '-' || !(text = take_number(text, value)))
        return NULL;
    text += strspn(text, " ");
    while (isalpha((unsigned char)text[length]))
        length++;
    for (; units->name; units++) {
        if (strlen(units->name) == length && strncasecmp(text, units->name, length) == 0) {
            *value *= units->scale;
            return isfinite(*value) ? text + length : NULL;
        }
    }
    return NULL;
}

bool units_parse_real(const char *text, double *value)
{
    const char *rest = take_number(text, value);

    return rest && !*rest;
}

bool units_parse_duration(const char *text, double *seconds)
{
    if (*text != '-' && units_parse_real(text, seconds))
        return true;
    *seconds = 0;
    do {
        double part;

        if (!(text = take_quantity(text, time_units, &part)))
            return false;
        *seconds += part;
        text += strspn(text, " ");
    } while (*text);
    return true;
}

/* "Gb" is how networks write gigabits. Read as bytes, it would be eight times too much. */
static const char *take_bytes(const char *text, double *bytes)
{
    const char *rest = take_quantity(text, byte_units, bytes);
    const char *prefix = rest ? strpbrk(text, "KMGTP") : NULL;

    return prefix && prefix < rest && rest[-1] == 'b' ? NULL : rest;
}

bool units_parse_bytes(const char *text, double *bytes)
{
    const char *rest = take_bytes(text, bytes);

    return rest && !*rest;
}

bool units_parse_rate(const char *text, double *bytes_per_s)
{
    const char *rest = take_bytes(text, bytes_per_s);

    return rest && (!*rest || strcasecmp(rest, "/s") == 0);
}

int units_decimals_apart(double value, double limit)
{
    int decimals = 2;

    while (decimals < 9 && value != limit && fabs(value - limit) < pow(10, -decimals))
        decimals++;
    return decimals;
}

struct units_text units_bytes(double bytes)
{
    static const char *const names[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct units_text out = {"-"};
    size_t power = 0;
    int decimals;

    if (!isfinite(bytes))
        return out;
    while (fabs(bytes) >= 999.5 && power + 1 < ARRAY_LENGTH(names)) {
        bytes /= 1000;
        power++;
    }
    decimals = power == 0 || fabs(bytes) >= 99.95 ? 0 : fabs(bytes) >= 9.995 ? 1 : 2;
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals, bytes, names[power]);
    return out;
}

struct units_text units_rate(double bytes_per_s)
{
    struct units_text out = units_bytes(bytes_per_s);

    if (isfinite(bytes_per_s))
        text_append(out.text, sizeof out.text, "/s");
    return out;
}

static struct units_text short_duration(double seconds)
{
    struct units_text out = {"0s"};
    double us = seconds * 1e6;

    if (fabs(us) >= 999.5)
        snprintf(out.text, sizeof out.text, "%.2gms", us / 1000);
    else if (fabs(us) >= 0.01)
        snprintf(out.text, sizeof out.text, fabs(us) >= 9.95 ? "%.0fus" : "%.2gus", us);
    return out;
}

struct units_text units_duration(double seconds)
{
    static const struct unit steps[] = {{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}};
    struct units_text out = {"-"};
    double whole = round(fabs(seconds));

    if (!isfinite(seconds))
        return out;
    if (fabs(seconds) < 0.0995)
        return short_duration(seconds);
    snprintf(out.text, sizeof out.text, whole < 10 ? "%.2gs" : "%.0fs", seconds);
    for (size_t i = 0; i + 1 < ARRAY_LENGTH(steps); i++) {
        double rest = floor(fmod(whole, steps[i].scale) / steps[i + 1].scale);

        if (whole < steps[i].scale)
            continue;
        snprintf(out.text, sizeof out.text, "%.0f%s",
                 copysign(floor(whole / steps[i].scale), seconds), steps[i].name);
        if (rest > 0)
            text_append(out.text, sizeof out.text, "%.0f%s", rest, steps[i + 1].name);
        break;
    }
    return out;
}

struct units_text units_time(double epoch_s)
{
    struct units_text out = {"-"};
    struct tm local;

    if (fabs(epoch_s) < 1e12 && localtime_r(&(time_t){(time_t)epoch_s}, &local))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &local);
    return out;
}

struct units_text units_amount(double value)
{
    struct units_text out = {"-"};
    char digits[24];

    if (!(fabs(value) < 1e18))
        return out;
    if (fabs(value) < 9.95) {
        snprintf(out.text, sizeof out.text, "%g", round(value * 10) / 10 + 0.0);
        return out;
    }

    int length = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    TEXT_COPY(out.text, value < 0 ? "-" : "");
    for (int i = 0; i < length; i++)
        text_append(out.text, sizeof out.text, "%s%c", i > 0 && (length - i) % 3 == 0 ? "," : "",
                    digits[i]);
    return out;
}

struct units_text units_percent(double share)
{
    struct units_text out = {"-"};
    double size = fabs(100 * share);

    if (size < 1e9)
        snprintf(out.text, sizeof out.text, "%.*f%%",
                 size < 0.005 || size >= 9.95 ? 0
                 : size < 0.095               ? 2
                                              : 1,
                 size < 0.005 ? 0 : 100 * share);
    return out;
}

struct units_text units_chance(double chance)
{
    struct units_text out = {"p < 0.0001"};

    if (!(chance < 1e-4))
        snprintf(out.text, sizeof out.text, "p = %.2g", chance);
    return out;
}

struct units_text units_exact(double value)
{
    struct units_text out = {"-"};

    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}
