/* The lines of an OST's stats or an MDT's md_stats. */
#include "readers/lustre/stats.h"

#include <stdlib.h>
#include <string.h>

#include "common/units.h"

#define WORDS_MAX 8
#define DIGITS "0123456789"

int stats_parse_time(const char *name, const char *text, const char *unit, int64_t *time_ms,
                     struct error *err)
{
    size_t width = strspn(text, DIGITS);
    const char *fraction = text + width + (text[width] == '.');
    size_t decimals = strspn(fraction, DIGITS);
    long long part;

    if (width == 0 || width > 10 || decimals > 9 || fraction[decimals])
        return error_set(err, "%s '%.60s' is not a number of seconds", name, text);
    part = strtoll(fraction, NULL, 10);
    /* Before 2.10 the microseconds were not padded with zeros. */
    if (strcmp(unit, "secs.usecs") == 0 && decimals < 6)
        decimals = 6;
    for (; decimals < 9; decimals++)
        part *= 10;
    *time_ms = strtoll(text, NULL, 10) * 1000 + part / 1000000;
    return 0;
}

/* NAME COUNT samples [bytes] MIN MAX SUM, and from 2.14 the sum of squares. */
static int parse_bytes(char **words, bool *seen, uint64_t *bytes, struct error *err)
{
    if (*seen)
        return error_set(err, "a second %s for one target", words[0]);
    *seen = true;
    if (strcmp(words[2], "samples") != 0 || !units_parse_count(words[6], bytes))
        return error_set(err, "expected '%s COUNT samples [bytes] MIN MAX SUM'", words[0]);
    return 0;
}

/* From 2.14: read COUNT samples [usecs] MIN MAX SUM SUMSQ, and the same for write. */
static void add_service(struct stats *stats, char **words)
{
    uint64_t requests;
    uint64_t service_us;

    if ((strcmp(words[0], "read") != 0 && strcmp(words[0], "write") != 0) ||
        strncmp(words[3], "[usec", 5) != 0 || !*words[7] ||
        !units_parse_count(words[1], &requests) || !units_parse_count(words[6], &service_us))
        return;
    stats->timed++;
    stats->requests += requests;
    stats->service_us += service_us;
}

/* From 2.14 each has its microseconds: NAME COUNT samples [usecs] MIN MAX SUM SUMSQ. */
static int add_operations(struct stats *stats, char **words, struct error *err)
{
    uint64_t count, service_us;

    if (strcmp(words[2], "samples") != 0)
        return 0;
    stats->past_bytes = true;
    if (!units_parse_count(words[1], &count))
        return error_set(err, "expected '%.60s COUNT samples [UNIT]'", words[0]);
    if (!operation_is_metadata(words[0]))
        return 0;
    stats->requests += count;
    if (strncmp(words[3], "[usec", 5) == 0 && units_parse_count(words[6], &service_us))
        stats->service_us += service_us;
    return 0;
}

static int read_words(struct stats *stats, char **words, struct error *err)
{
    if (strcmp(words[0], "snapshot_time") == 0) {
        stats->has_time = true;
        return stats_parse_time(words[0], words[1], words[2], &stats->time_ms, err);
    }
    if (strcmp(words[0], "start_time") == 0)
        return stats_parse_time(words[0], words[1], words[2], &stats->cleared_ms, err);
    if (stats->of_mdt)
        return add_operations(stats, words, err);
    if (strcmp(words[0], "read_bytes") == 0)
        return parse_bytes(words, &stats->has_read, &stats->read_bytes, err);
    stats->past_bytes |= strcmp(words[2], "samples") == 0;
    if (strcmp(words[0], "write_bytes") == 0)
        return parse_bytes(words, &stats->has_write, &stats->write_bytes, err);
    add_service(stats, words);
    return 0;
}

/* Whether the input stopped in this line before the counters that matter were complete. */
static bool is_cut_short(const struct stats *stats, char **words)
{
    if (stats->of_mdt)
        return *words[0] && (!strchr(words[3], ']') || (words[3][1] == 'u' && !*words[7]));
    if (strcmp(words[0], "read_bytes") == 0)
        return true;
    if (strcmp(words[0], "write_bytes") == 0)
        return !*words[7];
    return !stats->past_bytes && strcmp(words[2], "samples") != 0;
}

int stats_add_line(struct stats *stats, char *line, bool terminated, struct error *err)
{
    char none[] = "";
    char *words[WORDS_MAX];
    char *position = NULL;

    for (int i = 0; i < WORDS_MAX; i++) {
        words[i] = strtok_r(i ? NULL : line, " \t", &position);
        if (!words[i])
            words[i] = none;
    }
    if (!terminated && is_cut_short(stats, words))
        return 0;
    stats->counters += strcmp(words[2], "samples") == 0 && strcmp(words[0], "read_bytes") != 0;
    return read_words(stats, words, err) < 0 ? -1 : 1;
}
