/* Time zones, read from the zone database's TZif files (RFC 8536). */
#include "readers/io/zone.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "common/text.h"

#define DAY_S INT64_C(86400)
#define HEADER_SIZE 44
#define TYPE_SIZE 6

/* The footer's "Mmonth.week.weekday/time". */
struct change_rule {
    long month;
    long week; /* 5 is the last */
    long weekday;
    long time_s;
};

struct zone {
    char name[64];
    bool is_host;
    size_t change_count;
    const unsigned char *change_times;
    const unsigned char *change_types;
    const unsigned char *types;
    /* After the last listed change: */
    bool has_rule;
    bool has_summer;
    long standard_s;
    long summer_s;
    struct change_rule summer_start;
    struct change_rule summer_end;
    unsigned char file[32768]; /* ten times the largest zone */
};

int64_t zone_days(int year, int month, int day)
{
    /* With years that start in March, the leap day comes last. */
    int64_t years = year - (month <= 2);
    int months = (month + 9) % 12;

    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day -
           719469;
}

static uint64_t big_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static char *skip_abbreviation(char *text)
{
    if (*text == '<' && strchr(text, '>'))
        return strchr(text, '>') + 1;
    while (isalpha((unsigned char)*text))
        text++;
    return text;
}

/* [-]h[:mm[:ss]] */
static long take_clock_s(char **text)
{
    long sign = **text == '-' ? -1 : 1;
    long seconds = labs(strtol(*text, text, 10) % 168) * 3600;

    for (long unit = 60; unit > 0 && **text == ':'; unit /= 60)
        seconds += strtol(*text + 1, text, 10) % 60 * unit;
    return sign * seconds;
}

static bool take_rule(char **text, struct change_rule *rule)
{
    long *parts[] = {&rule->month, &rule->week, &rule->weekday};

    if (strncmp(*text, ",M", 2) != 0)
        return false;
    ++*text;
    for (int i = 0; i < 3 && **text; i++)
        *parts[i] = labs(strtol(*text + 1, text, 10) % 13);
    rule->time_s = 7200;
    if (**text == '/') {
        ++*text;
        rule->time_s = take_clock_s(text);
    }
    return true;
}

/* A POSIX TZ string, whose offsets count westwards. */
static void parse_footer(struct zone *zone, char *text)
{
    if (*text == '\n' || !*text)
        return;
    text = skip_abbreviation(text);
    zone->standard_s = -take_clock_s(&text);
    zone->has_rule = *text == '\n';
    if (zone->has_rule)
        return;
    text = skip_abbreviation(text);
    zone->summer_s = *text == ',' ? zone->standard_s + 3600 : -take_clock_s(&text);
    zone->has_summer = take_rule(&text, &zone->summer_start) && take_rule(&text, &zone->summer_end);
    zone->has_rule = zone->has_summer;
}

/* The size of a header and its data block, whose times take `time_size` bytes. */
static uint64_t block_size(const unsigned char *header, size_t time_size)
{
    const size_t sizes[] = {1, 1, time_size + 4, time_size + 1, TYPE_SIZE, 1};
    uint64_t size = HEADER_SIZE;

    for (size_t i = 0; i < 6; i++)
        size += big_endian(header + 20 + 4 * i, 4) * sizes[i];
    return size;
}

static bool parse_file(struct zone *zone, size_t size)
{
    uint64_t old_size = block_size(zone->file, 4);
    unsigned char *header;
    uint64_t type_count;

    if (memcmp(zone->file, "TZif", 4) != 0 || old_size + HEADER_SIZE > size)
        return false;
    header = zone->file + old_size;
    type_count = big_endian(header + 36, 4);
    if (old_size + block_size(header, 8) >= size || type_count == 0)
        return false;
    zone->change_count = big_endian(header + 32, 4);
    zone->change_times = header + HEADER_SIZE;
    zone->change_types = zone->change_times + 8 * zone->change_count;
    zone->types = zone->change_types + zone->change_count;
    for (size_t i = 0; i < zone->change_count; i++)
        if (zone->change_types[i] >= type_count)
            return false;
    parse_footer(zone, (char *)header + block_size(header, 8) + 1);
    return true;
}

static int load(struct zone *zone, const char *name, struct error *err)
{
    const char *folder = getenv("TZDIR");
    char path[PATH_MAX];
    size_t size = 0;
    FILE *file;

    if (!folder || !*folder)
        folder = "/usr/share/zoneinfo";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    file = strstr(name, "..") ? NULL : fopen(path, "rbe");
    if (file) {
        size = fread(zone->file, 1, sizeof zone->file - 1, file);
        fclose(file);
    }
    if (!parse_file(zone, size))
        return error_set(err, "unknown time zone '%s': give a name from %s, such as Europe/Berlin",
                         name, folder);
    return 0;
}

struct zone *zone_open(const char *name, struct error *err)
{
    struct zone *zone = calloc(1, sizeof *zone);

    if (!zone) {
        error_format(err, "out of memory");
        return NULL;
    }
    TEXT_COPY(zone->name, name);
    if (!name || !*name) {
        zone->is_host = true;
        TEXT_COPY(zone->name, "this host's time zone");
        tzset();
    } else if (strcasecmp(name, "UTC") == 0) {
        zone->has_rule = true; /* needs no database */
    } else if (load(zone, name, err) < 0) {
        free(zone);
        return NULL;
    }
    return zone;
}

void zone_close(struct zone *zone)
{
    free(zone);
}

const char *zone_name(const struct zone *zone)
{
    return zone->name;
}

static int64_t rule_local_s(const struct change_rule *rule, int year)
{
    int64_t first = zone_days(year, (int)rule->month, 1);
    int64_t first_weekday = (first + 4) % 7; /* 1970 began on a Thursday */
    int64_t day = first + (rule->weekday - first_weekday + 7) % 7 + 7 * (rule->week - 1);

    if (day >= zone_days(year, (int)rule->month + 1, 1))
        day -= 7;
    return day * DAY_S + rule->time_s;
}

static int64_t rule_offset_s(const struct zone *zone, int64_t epoch_s)
{
    /* Near New Year this may be the neighbouring year, which gives the same answer. */
    int year = 1970 + (int)(epoch_s / 31556952);
    int64_t start_s;
    int64_t end_s;

    if (!zone->has_summer)
        return zone->standard_s;
    start_s = rule_local_s(&zone->summer_start, year) - zone->standard_s;
    end_s = rule_local_s(&zone->summer_end, year) - zone->summer_s;
    if (start_s < end_s ? epoch_s >= start_s && epoch_s < end_s
                        : epoch_s >= start_s || epoch_s < end_s)
        return zone->summer_s;
    return zone->standard_s;
}

static int64_t offset_s(const struct zone *zone, int64_t epoch_s)
{
    size_t past = 0;
    size_t high = zone->change_count;
    size_t type;
    struct tm local;

    if (zone->is_host)
        return localtime_r(&(time_t){epoch_s}, &local) ? local.tm_gmtoff : 0;
    while (past < high) {
        size_t middle = (past + high) / 2;

        if ((int64_t)big_endian(zone->change_times + 8 * middle, 8) <= epoch_s)
            past = middle + 1;
        else
            high = middle;
    }
    if (past == zone->change_count && zone->has_rule)
        return rule_offset_s(zone, epoch_s);
    type = past ? zone->change_types[past - 1] : 0;
    return (int32_t)big_endian(zone->types + TYPE_SIZE * type, 4);
}

int zone_resolve(const struct zone *zone, int64_t local_s, int64_t epoch_s[2])
{
    int64_t before_s = offset_s(zone, local_s - DAY_S);
    int64_t after_s = offset_s(zone, local_s + DAY_S);
    int count = 0;

    if (before_s == after_s || offset_s(zone, local_s - before_s) == before_s)
        epoch_s[count++] = local_s - before_s;
    if (before_s != after_s && offset_s(zone, local_s - after_s) == after_s)
        epoch_s[count++] = local_s - after_s;
    return count;
}
