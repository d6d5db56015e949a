/* Times, as logs and people write them. */
#include "readers/io/timestamp.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "readers/io/number.h"

#define DIGITS "0123456789"
#define LAST_YEAR 2200

/* What the text says, before it is checked. */
struct spelling {
    int numbers[3]; /* of the date, as they come */
    int widths[3];
    int number_count;
    int named_month;
    bool dotted;
    bool has_clock;
    int hour;
    int minute;
    int second;
    int ms;
    bool has_offset;
    int offset_s;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Takes up to `width` digits; -1 if there is none. */
static int take_number(const char **text, int width)
{
    int value = is_digit(**text) ? 0 : -1;

    for (; width > 0 && is_digit(**text); width--)
        value = value * 10 + *(*text)++ - '0';
    return value;
}

static int take_fraction_ms(const char **text)
{
    int ms = 0;

    if ((**text != '.' && **text != ',') || !is_digit((*text)[1]))
        return 0;
    ++*text;
    for (int unit = 100; is_digit(**text); unit /= 10)
        ms += (*(*text)++ - '0') * unit;
    return ms;
}

static bool take(const char **text, char c)
{
    if (**text != c)
        return false;
    ++*text;
    return true;
}

/* 9:30, 09:30:15.5 or 093015. */
static bool take_clock(const char **text, struct spelling *spelling)
{
    spelling->has_clock = true;
    spelling->hour = take_number(text, 2);
    take(text, ':');
    spelling->minute = take_number(text, 2);
    if (take(text, ':') || is_digit(**text)) {
        spelling->second = take_number(text, 2);
        spelling->ms = take_fraction_ms(text);
    }
    return spelling->minute >= 0 && spelling->second >= 0 && !is_digit(**text);
}

/* +01, -0800 or +05:30. */
static bool take_offset(const char **text, struct spelling *spelling)
{
    int sign = *(*text)++ == '-' ? -1 : 1;
    int hours = take_number(text, 2);
    int minutes = take(text, ':') || is_digit(**text) ? take_number(text, 2) : 0;

    spelling->has_offset = true;
    spelling->offset_s = sign * (hours * 3600 + minutes * 60);
    return hours >= 0 && hours <= 14 && minutes >= 0 && minutes < 60;
}

/* The place, from 1, of the name that `word` abbreviates; 0 for none. */
static int find_name(const char *const *names, const char *word, size_t length)
{
    for (int i = 0; names[i]; i++)
        if ((length >= 3 || !names[i][length]) && strncasecmp(names[i], word, length) == 0)
            return i + 1;
    return 0;
}

static bool take_word(const char **text, struct spelling *spelling)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const fillers[] = {"monday", "tuesday",  "wednesday", "thursday",
                                          "friday", "saturday", "sunday",    NULL};
    const char *word = *text;
    size_t length;

    while (isalpha((unsigned char)**text))
        ++*text;
    length = *text - word;
    if (length == 2 && (strncasecmp(word, "am", 2) == 0 || strncasecmp(word, "pm", 2) == 0)) {
        bool valid = spelling->hour >= 1 && spelling->hour <= 12;

        spelling->hour = spelling->hour % 12 + (tolower((unsigned char)*word) == 'p' ? 12 : 0);
        return valid;
    }
    if (length == 1) {
        spelling->has_offset |= *word == 'Z' || *word == 'z';
        return strchr("TtZz", *word);
    }
    if (find_name((const char *const[]){"utc", "gmt", NULL}, word, length)) {
        spelling->has_offset = true;
        return true;
    }
    if (find_name(fillers, word, length))
        return true;
    if (spelling->named_month)
        return false;
    spelling->named_month = find_name(months, word, length);
    return spelling->named_month > 0;
}

static void add_number(const char **text, int width, struct spelling *spelling)
{
    spelling->widths[spelling->number_count] = width;
    spelling->numbers[spelling->number_count++] = take_number(text, width);
}

static bool take_digits(const char **text, struct spelling *spelling)
{
    size_t width = strspn(*text, DIGITS);

    if ((*text)[width] == ':' || (width == 6 && spelling->number_count == 3))
        return !spelling->has_clock && take_clock(text, spelling);
    if ((width == 8 || width == 14) && spelling->number_count == 0) {
        add_number(text, 4, spelling);
        add_number(text, 2, spelling);
        add_number(text, 2, spelling);
        return true;
    }
    if (width > 4 || spelling->number_count == 3)
        return false;
    add_number(text, (int)width, spelling);
    spelling->dotted |= **text == '.';
    return true;
}

static bool scan(const char *text, struct spelling *spelling)
{
    bool valid = true;

    while (valid && *text) {
        if (is_digit(*text))
            valid = take_digits(&text, spelling);
        else if (isalpha((unsigned char)*text))
            valid = take_word(&text, spelling);
        else if (spelling->has_clock && (*text == '+' || *text == '-'))
            valid = take_offset(&text, spelling);
        else if (number_space_length(text))
            text += number_space_length(text);
        else
            valid = strchr("-/.,_", *text++);
    }
    return valid && spelling->number_count == (spelling->named_month ? 2 : 3);
}

/* Which of two numbers is the day. Unknown if either could be and no earlier date told. */
static enum date_order find_order(struct timestamp_parser *parser, const struct spelling *spelling)
{
    enum date_order shown = DATE_ORDER_UNKNOWN;

    if (spelling->dotted || spelling->numbers[0] == spelling->numbers[1])
        return DATE_ORDER_DAY_FIRST;
    if (spelling->numbers[0] > 12)
        shown = DATE_ORDER_DAY_FIRST;
    else if (spelling->numbers[1] > 12)
        shown = DATE_ORDER_MONTH_FIRST;
    if (parser->order == DATE_ORDER_UNKNOWN)
        parser->order = shown;
    return parser->order;
}

static int find_days(struct timestamp_parser *parser, const struct spelling *spelling,
                     int64_t *days, struct error *err)
{
    const int *numbers = spelling->numbers;
    int year_at = spelling->widths[0] == 4 ? 0 : spelling->number_count - 1;
    int year = numbers[year_at];
    int month = spelling->named_month ? spelling->named_month : numbers[1];
    int day = numbers[year_at == 0 ? spelling->number_count - 1 : 0];

    if (spelling->widths[year_at] != 4)
        return error_set(err, "is ambiguous without a four-digit year: write dates as YYYY-MM-DD");
    if (year_at == 2) {
        enum date_order order = find_order(parser, spelling);

        if (order == DATE_ORDER_UNKNOWN)
            return error_set(err, "is ambiguous, as day or month may come first: write dates as "
                                  "YYYY-MM-DD");
        day = numbers[order == DATE_ORDER_MONTH_FIRST];
        month = numbers[order == DATE_ORDER_DAY_FIRST];
    }
    *days = zone_days(year, month, day);
    if (month < 1 || month > 12 || day < 1 || *days >= zone_days(year, month + 1, 1))
        return error_set(err, "is not a date in the calendar");
    if (year < 1974 || year > LAST_YEAR)
        return error_set(err, "is not between the years 1974 and %d", LAST_YEAR);
    return 0;
}

static int parse_calendar(struct timestamp_parser *parser, const char *text, struct timestamp *time,
                          struct error *err)
{
    struct spelling spelling = {0};
    int64_t epoch_s[2];
    int64_t days;

    if (!scan(text, &spelling) || spelling.hour > 23 || spelling.minute > 59 ||
        spelling.second > 60)
        return error_set(err, "is not a time: expected epoch seconds or YYYY-MM-DDTHH:MM:SS, "
                              "perhaps with an offset such as +01:00");
    if (!spelling.has_clock)
        return error_set(err, "has no time of day");
    if (find_days(parser, &spelling, &days, err) < 0)
        return -1;
    epoch_s[0] = ((days * 24 + spelling.hour) * 60 + spelling.minute) * 60 + spelling.second -
                 spelling.offset_s;
    time->count = spelling.has_offset ? 1 : zone_resolve(parser->zone, epoch_s[0], epoch_s);
    if (time->count == 0)
        return error_set(err,
                         "does not exist in %s, whose clocks skipped it: give the log's zone "
                         "with --timezone",
                         zone_name(parser->zone));
    time->ms[0] = epoch_s[0] * 1000 + spelling.ms;
    time->ms[1] = epoch_s[time->count - 1] * 1000 + spelling.ms;
    return 0;
}

/* The unit shows in the size: no two units give a time between 1973 and LAST_YEAR. */
static int set_epoch(uint64_t whole, int fraction_ms, struct timestamp *time, struct error *err)
{
    const uint64_t last_ms = zone_days(LAST_YEAR + 1, 1, 1) * 86400 * 1000;
    uint64_t ms = whole < TIMESTAMP_MIN_MS ? whole * 1000 + fraction_ms : whole;

    while (ms >= TIMESTAMP_MIN_MS * 1000)
        ms /= 1000;
    if (ms < TIMESTAMP_MIN_MS || ms >= last_ms)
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
