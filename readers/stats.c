/* The lines of one OST's stats file. */
#include "readers/stats.h"

#include <stdlib.h>
#include <string.h>

#include "common/units.h"

#define WORDS_MAX 8
#define DIGITS "0123456789"

static int parse_time_ms(char **words, int64_t *time_ms, struct error *err)
{
    size_t width = strspn(words[1], DIGITS);
    const char *fraction = words[1] + width + (words[1][width] == '.');
    size_t decimals = strspn(fraction, DIGITS);
    long long part;

    if (width == 0 || width > 10 || decimals > 9 || fraction[decimals])
        return error_set(err, "%s '%.60s' is not a number of seconds", words[0], words[1]);
    part = strtoll(fraction, NULL, 10);
    /* Before 2.10 the microseconds were not padded with zeros. */
    if (strcmp(words[2], "secs.usecs") == 0 && decimals < 6)
        decimals = 6;
    for (; decimals < 9; decimals++)
        part *= 10;
    *time_ms = strtoll(words[1], NULL, 10) * 1000 + part / 1000000;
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

static int read_words(struct stats *stats, char **words, struct error *err)
{
    struct counter_sample *sample = &stats->sample;

    if (strcmp(words[0], "snapshot_time") == 0) {
        stats->has_time = true;
        return parse_time_ms(words, &sample->time_ms, err);
    }
    if (strcmp(words[0], "start_time") == 0)
        return parse_time_ms(words, &sample->cleared_ms, err);
    if (strcmp(words[0], "read_bytes") == 0)
        return parse_bytes(words, &stats->has_read, &sample->read_bytes, err);
    stats->past_bytes |= strcmp(words[2], "samples") == 0;
    if (strcmp(words[0], "write_bytes") == 0)
        return parse_bytes(words, &stats->has_write, &sample->write_bytes, err);
    return 0;
}

/* Whether the input stopped in this line before the byte counters were complete. */
static bool is_cut_short(const struct stats *stats, char **words)
{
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
    return read_words(stats, words, err) < 0 ? -1 : 1;
}
