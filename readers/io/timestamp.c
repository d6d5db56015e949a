/* Times, as logs and people write them. */
#include "readers/io/timestamp.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "common/array.h"
#include "common/text.h"
#include "readers/io/number.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LAST_YEAR 2200
#define END_MS UINT64_C(7289654400000) /* of that year */
#define NOT_A_TIME                                                                               \
    "is not a time: expected epoch seconds or YYYY-MM-DDTHH:MM:SS, perhaps with an offset such " \
    "as +01:00"

/* A time of day, or an offset from UTC. */
static const char *const clock_formats[] = {"%H:%M:%S", "%H:%M", "%H%M%S", "%H%M", "%H", "%H:%M%S"};
/* With "-" for any separator. Day and month as numbers before the year are ambiguous. */
static const char *const date_formats[] = {"%Y-%m-%d", "%Y-%b-%d", "%d-%b-%Y", "%b-%d-%Y",
                                           "%Y-%d-%b", "%b-%Y-%d", "%Y%m%d"};

struct parts {
    char date[48];
    bool dotted; /* 14.11.2023 has the day first */
    int clock_s; /* -1 if there is none */
    int ms;
    bool has_offset;
    int offset_s;
};

static int take_fraction_ms(const char **text)
{
    int ms = 0;

    if ((**text != '.' && **text != ',') || !isdigit((unsigned char)(*text)[1]))
        return 0;
    ++*text;
    for (int unit = 100; isdigit((unsigned char)**text); unit /= 10)
        ms += (*(*text)++ - '0') * unit;
    return ms;
}

/* Returns the seconds since midnight, or -1. */
static int take_clock_s(const char **text)
{
    for (size_t i = 0; i < ARRAY_LENGTH(clock_formats); i++) {
        struct tm tm = {0};
        const char *end = strptime(*text, clock_formats[i], &tm);

        if (end && !isdigit((unsigned char)*end) && *end != ':') {
            *text = end;
            return (tm.tm_hour * 60 + tm.tm_min) * 60 + tm.tm_sec;
        }
    }
    return -1;
}

static void add_to_date(struct parts *parts, const char *text, size_t length)
{
    text_append(parts->date, sizeof parts->date, "%s%.*s", *parts->date ? "-" : "", (int)length,
                text);
}

static bool take_word(const char **text, struct parts *parts)
{
    size_t length = strspn(*text, LETTERS);
    char word[4];
    struct tm tm = {0};

    text_copy(word, length < sizeof word ? length + 1 : sizeof word, *text);
    *text += length;
    if (strcasecmp(word, "am") == 0 || strcasecmp(word, "pm") == 0) {
        bool valid = parts->clock_s >= 3600 && parts->clock_s < 13 * 3600;

        parts->clock_s = parts->clock_s % (12 * 3600) + (strchr("Pp", *word) ? 12 * 3600 : 0);
        return valid;
    }
    if (!strcasecmp(word, "Z") || !strcasecmp(word, "UTC") || !strcasecmp(word, "GMT"))
        parts->has_offset = true;
    else if (strptime(word, "%b", &tm))
        add_to_date(parts, word, length < sizeof word ? length : sizeof word - 1);
    else
        return strcasecmp(word, "T") == 0 || strptime(word, "%a", &tm);
    return true;
}

static bool take_digits(const char **text, struct parts *parts)
{
    size_t width = strspn(*text, DIGITS);

    if ((*text)[width] == ':' || (width == 6 && *parts->date)) {
        if (parts->clock_s >= 0 || (parts->clock_s = take_clock_s(text)) < 0)
            return false;
        parts->ms = take_fraction_ms(text);
        return true;
    }
    width = width == 14 ? 8 : width; /* YYYYMMDDhhmmss */
    add_to_date(parts, *text, width);
    *text += width;
    parts->dotted |= **text == '.';
    return width <= 4 || width == 8;
}

/* The date may stand on both sides of the time of day, as in the output of date(1). */
static bool split(const char *text, struct parts *parts)
{
    bool valid = true;

    while (valid && *text) {
        if (isdigit((unsigned char)*text)) {
            valid = take_digits(&text, parts);
        } else if (strchr(LETTERS, *text)) {
            valid = take_word(&text, parts);
        } else if (parts->clock_s >= 0 && (*text == '+' || *text == '-')) {
            int sign = *text++ == '-' ? -1 : 1, offset_s = take_clock_s(&text);

            valid = parts->has_offset = offset_s >= 0 && offset_s < 15 * 3600;
            parts->offset_s = sign * offset_s;
        } else if (number_space_length(text)) {
            text += number_space_length(text);
        } else {
            valid = strchr("-/.,_", *text++);
        }
    }
    return valid && *parts->date;
}

static bool matches(const char *text, const char *format, struct tm *tm)
{
    const char *end = strptime(text, format, tm);

    return end && !*end && tm->tm_year >= 1000 - 1900;
}

static int parse_date(struct timestamp_parser *parser, const struct parts *parts, struct tm *date,
                      struct error *err)
{
    struct tm other = {0};
    bool day_first, month_first;

    for (size_t i = 0; i < ARRAY_LENGTH(date_formats); i++)
        if (matches(parts->date, date_formats[i], date))
            return 0;
    day_first = matches(parts->date, "%d-%m-%Y", date);
    month_first = !parts->dotted && matches(parts->date, "%m-%d-%Y", &other);
    if (day_first && (parts->dotted || date->tm_mday == date->tm_mon + 1))
        return 0;
    if (parser->order == DATE_ORDER_UNKNOWN && day_first != month_first)
        parser->order = day_first ? DATE_ORDER_DAY_FIRST : DATE_ORDER_MONTH_FIRST;
    if (parser->order == DATE_ORDER_UNKNOWN && day_first)
        return error_set(err, "is ambiguous, as day or month may come first: write dates as "
                              "YYYY-MM-DD");
    if (parser->order == DATE_ORDER_MONTH_FIRST)
        *date = other;
    if (parser->order == DATE_ORDER_MONTH_FIRST ? month_first : day_first)
        return 0;
    for (const char *at = parts->date; *at; at++)
        if (strspn(at, DIGITS) >= 4)
            return error_set(err, "is not a date in the calendar");
    return error_set(err, "is ambiguous without a four-digit year: write dates as YYYY-MM-DD");
}

static int set_day(struct timestamp_parser *parser, const struct tm *date, struct error *err)
{
    struct tm start = {.tm_year = date->tm_year, .tm_mon = date->tm_mon, .tm_mday = date->tm_mday};
    int year = 1900 + date->tm_year, day = (year * 100 + date->tm_mon + 1) * 100 + date->tm_mday;
    int64_t day_s;

    if (day == parser->day)
        return 0;
    day_s = timegm(&start);
    if (start.tm_mday != date->tm_mday)
        return error_set(err, "is not a date in the calendar");
    if (year < 1974 || year > LAST_YEAR)
        return error_set(err, "is not between the years 1974 and %d", LAST_YEAR);
    parser->day = day;
    parser->day_s = day_s;
    return 0;
}

static int parse_calendar(struct timestamp_parser *parser, const char *text, struct timestamp *time,
                          struct error *err)
{
    struct parts parts = {.clock_s = -1};
    struct tm date = {0};
    int64_t epoch_s[2];

    if (matches(text, "%Y-%m-%dT%H:%M:%S", &date)) /* Slurm's, and so nearly all */
        parts.clock_s = (date.tm_hour * 60 + date.tm_min) * 60 + date.tm_sec;
    else if (!split(text, &parts))
        return error_set(err, NOT_A_TIME);
    else if (parts.clock_s < 0)
        return error_set(err, "has no time of day");
    else if (parse_date(parser, &parts, &date, err) < 0)
        return -1;
    if (set_day(parser, &date, err) < 0)
        return -1;
    epoch_s[0] = parser->day_s + parts.clock_s - parts.offset_s;
    time->count = parts.has_offset ? 1 : zone_resolve(parser->zone, epoch_s[0], epoch_s);
    if (time->count == 0)
        return error_set(err,
                         "does not exist in %s, whose clocks skipped it: give the log's zone "
                         "with --timezone",
                         zone_name(parser->zone));
    time->ms[0] = epoch_s[0] * 1000 + parts.ms;
    time->ms[1] = epoch_s[time->count - 1] * 1000 + parts.ms;
    return 0;
}

/* The unit shows in the size: no two units give a time between 1973 and LAST_YEAR. */
static int set_epoch(uint64_t whole, int fraction_ms, struct timestamp *time, struct error *err)
{
    uint64_t ms = whole < TIMESTAMP_MIN_MS ? whole * 1000 + fraction_ms : whole;

    while (ms >= TIMESTAMP_MIN_MS * 1000)
        ms /= 1000;
    if (ms < TIMESTAMP_MIN_MS || ms >= END_MS)
        return error_set(err,
                         "is not an epoch time between 1973 and %d (time since boot, or a "
                         "spreadsheet's day number?)",
                         LAST_YEAR);
    *time = (struct timestamp){1, {(int64_t)ms, (int64_t)ms}};
    return 0;
}

static int parse(struct timestamp_parser *parser, const char *text, struct timestamp *time,
                 struct error *err)
{
    size_t width = strspn(text, DIGITS);
    const char *rest = text + width;
    int fraction_ms = take_fraction_ms(&rest);
    uint64_t whole = 0;
    enum number_status status;

    if (width == 14 && !*rest) /* YYYYMMDDhhmmss */
        return parse_calendar(parser, text, time, err);
    if (width > 3 && width < 20 && !*rest) {
        for (size_t i = 0; i < width; i++)
            whole = whole * 10 + (text[i] - '0');
        return set_epoch(whole, fraction_ms, time, err);
    }
    status = number_parse(text, &whole);
    if (status == NUMBER_ROUNDED)
        return error_set(err, "%s", number_problem(status));
    if (status == NUMBER_OK)
        return set_epoch(whole, 0, time, err);
    return parse_calendar(parser, text, time, err);
}

int timestamp_parse(struct timestamp_parser *parser, const char *text, struct timestamp *time,
                    struct error *err)
{
    struct error cause;

    if (*text && strcmp(text, parser->last_text) == 0) {
        *time = parser->last;
        return 0;
    }
    if (parse(parser, text, time, &cause) < 0)
        return error_set(err, "'%.60s' %s", text, cause.text);
    parser->last = *time;
    if (!TEXT_COPY(parser->last_text, text))
        parser->last_text[0] = '\0';
    return 0;
}
