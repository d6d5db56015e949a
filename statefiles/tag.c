/* What users say about their jobs. */
#include "statefiles/tag.h"

#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "statefiles/record.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define MAX_BYTES 1e18
#define MAX_PERIOD_S (30 * 86400.0)
#define MAX_OSTS 16384

static const struct field tag_fields[] = {
    FIELD(REAL, tag, time_s),
    FIELD(TEXT, tag, cluster),
    FIELD(U32, tag, job_id),
    FIELD(TEXT, tag, label),
    FIELD(TEXT, tag, app),
    FIELD(TEXT, tag, pattern),
    {0},
};

int tag_check_app(const char *name, struct error *err)
{
    size_t length = strspn(name, WORD_CHARACTERS ".+:@/");

    if (name[length] || length == 0 || length >= TAG_APP_SIZE)
        return error_set(err, "a name has 1 to %d letters, digits and characters of ._+-:@/",
                         TAG_APP_SIZE - 1);
    return 0;
}

static int set_volume(struct declaration *declaration, const char *value, struct error *err)
{
    double *bytes = &declaration->volume_bytes;

    if (!units_parse_bytes(value, bytes) || *bytes < 1 || *bytes > MAX_BYTES)
        return error_set(err, "the volume '%s' is not a size such as 500MB or 2TiB", value);
    return 0;
}

static int set_period(struct declaration *declaration, const char *value, struct error *err)
{
    double *seconds = &declaration->period_s;

    if (!units_parse_duration(value, seconds) || *seconds < 1 || *seconds > MAX_PERIOD_S)
        return error_set(err, "the period '%s' is not a time from 1s to 30d, such as 10m", value);
    return 0;
}

static int set_rate(struct declaration *declaration, const char *value, struct error *err)
{
    double *rate = &declaration->rate_bytes_per_s;

    if (!units_parse_rate(value, rate) || *rate < 1 || *rate > MAX_BYTES)
        return error_set(err, "the rate '%s' is not a rate such as 2GB/s", value);
    return 0;
}

static int set_osts(struct declaration *declaration, const char *value, struct error *err)
{
    uint64_t count;

    if (!units_parse_count(value, &count) || count < 1 || count > MAX_OSTS)
        return error_set(err, "osts is '%s', not a count from 1 to %d", value, MAX_OSTS);
    declaration->osts = (int)count;
    return 0;
}

static int set_filesystem(struct declaration *declaration, const char *value, struct error *err)
{
    if (!*value || value[strspn(value, WORD_CHARACTERS ".")] ||
        !TEXT_COPY(declaration->filesystem, value))
        return error_set(err, "'%s' is not the name of a file system, such as scratch", value);
    return 0;
}

static const struct {
    const char *key;
    int (*set)(struct declaration *, const char *, struct error *);
} keys[] = {{"volume", set_volume},
            {"period", set_period},
            {"rate", set_rate},
            {"osts", set_osts},
            {"filesystem", set_filesystem}};

/* `given` has a bit for each key that has been set. */
static int set_key(struct declaration *declaration, unsigned *given, const char *key,
                   const char *value, struct error *err)
{
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (strcmp(key, keys[i].key) != 0)
            continue;
        if (*given & 1U << i)
            return error_set(err, "%s is given twice", key);
        *given |= 1U << i;
        return keys[i].set(declaration, value, err);
    }
    return error_set(err, "'%s' is not one of volume, period, rate, osts and filesystem", key);
}

static int set_item(struct declaration *declaration, unsigned *given, char *item, struct error *err)
{
    char *rest = item;

    if (strchr(item, '=')) {
        strsep(&rest, "=");
        return set_key(declaration, given, item, rest, err);
    }
    if (!strchr(item, '/'))
        return error_set(err, "'%s' is neither KEY=VALUE nor VOLUME/PERIOD", item);
    strsep(&rest, "/");
    if (set_key(declaration, given, "volume", item, err) < 0)
        return -1;
    return set_key(declaration, given, "period", rest, err);
}

int tag_parse_pattern(struct declaration *declaration, const char *text, struct error *err)
{
    char copy[TAG_PATTERN_SIZE];
    unsigned given = 0;

    *declaration = (struct declaration){0};
    if (!TEXT_COPY(copy, text))
        return error_set(err, "it is longer than %d bytes", TAG_PATTERN_SIZE - 1);
    for (char *rest = copy; rest;) {
        if (set_item(declaration, &given, strsep(&rest, ","), err) < 0)
            return -1;
    }
    if (declaration->volume_bytes == 0 || declaration->period_s == 0)
        return error_set(err, "it needs both a volume and a period");
    if (declaration->rate_bytes_per_s > 0 &&
        declaration->rate_bytes_per_s * declaration->period_s < declaration->volume_bytes)
        return error_set(err, "at %s, a burst would last longer than the period",
                         units_rate(declaration->rate_bytes_per_s).text);
    return 0;
}

char *tag_encode(const struct tag *tag)
{
    return record_encode("tag", tag_fields, tag);
}

int tag_decode(struct tag *tag, const char *line, struct error *err)
{
    *tag = (struct tag){0};
    if (!record_has_tag(line, "tag"))
        return error_set(err, "not a tag");
    return record_parse(line, tag_fields, tag, err);
}
