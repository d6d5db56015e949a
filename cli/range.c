/* The options --from, --to and --at. */
#include "cli/range.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "readers/io/timestamp.h"

/* "now", "5m" or "5m ago". A bare number is an epoch time. */
static bool parse_age(const char *text, double *age_s)
{
    char duration[64], *ago;

    *age_s = 0;
    if (!TEXT_COPY(duration, text) || units_parse_real(text, &(double){0}))
        return false;
    if ((ago = strstr(duration, " ago")) && !ago[strlen(" ago")])
        *ago = '\0';
    return strcmp(duration, "now") == 0 || units_parse_duration(duration, age_s);
}

/* A bare date is its midnight, and a bare time is today's, as for sacct. `which` chooses within the
 * hour that repeats after summer time. */
static int parse_time(const struct zone *zone, const char *text, int which, int64_t *time_ms,
                      struct error *err)
{
    struct timestamp_parser parser = {.zone = zone};
    struct timestamp time;
    struct error cause;
    double age_s;
    char whole[64];

    if (!text)
        return 0;
    if (parse_age(text, &age_s)) {
        *time_ms = (int64_t)(fmax(1, clock_now_s() - age_s) * 1000);
        return 0;
    }
    if (strlen(text) == strlen("2026-01-05") && text[4] == '-') {
        snprintf(whole, sizeof whole, "%.10sT00:00:00", text);
        text = whole;
    } else if (text[strspn(text, "0123456789")] == ':') {
        strftime(whole, sizeof whole, "%F ", localtime(&(time_t){(time_t)clock_now_s()}));
        text_append(whole, sizeof whole, "%s", text);
        text = whole;
    }
    if (timestamp_parse(&parser, text, &time, &cause) < 0)
        return error_set(err, "%s. For five minutes ago, give 5m", cause.text);
    *time_ms = time.ms[which];
    return 0;
}

int range_parse(const char *from, const char *to, int64_t *from_ms, int64_t *to_ms,
                struct error *err)
{
    const struct zone *zone = zone_open(NULL, err);
    int status = 0;

    if (!zone)
        return -1;
    if (parse_time(zone, from, 0, from_ms, err) < 0)
        status = error_prefix(err, "--from");
    else if (parse_time(zone, to, 1, to_ms, err) < 0)
        status = error_prefix(err, "--to");
    else if (to && *to_ms <= *from_ms)
        status = error_set(err, "--to must be later than --from");
    return status;
}

int range_parse_at(const char *at, int64_t *at_ms, struct error *err)
{
    const struct zone *zone = zone_open(NULL, err);

    return zone && parse_time(zone, at, 0, at_ms, err) == 0 ? 0 : error_prefix(err, "--at");
}
