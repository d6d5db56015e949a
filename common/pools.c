/* Which configured pool an OST is in, and what capacity the configuration gives it. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/settings.h"
#include "common/text.h"

#define MAX_INDEX 0xffff

/* Decimal, or hexadecimal after 0x. 0010 could be meant as either, so it is neither. */
static bool parse_index(const char *text, const char **end, long *index)
{
    bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    char *after;

    if (!isdigit((unsigned char)*text) || (*text == '0' && isdigit((unsigned char)text[1])))
        return false;
    *index = strtol(text, &after, hex ? 16 : 10);
    *end = after;
    return *index <= MAX_INDEX;
}

static bool parse_range(const char *text, long *first, long *last)
{
    if (!parse_index(text, &text, first))
        return false;
    *last = *first;
    if (*text == '-' && !parse_index(text + 1, &text, last))
        return false;
    return !*text && *first <= *last;
}

int settings_check_pool(const struct pool_settings *pool, struct error *err)
{
    char items[sizeof pool->osts], *rest;
    long first, last;

    if (!*pool->name)
        return error_set(err, "a pool needs a name");
    TEXT_COPY(items, pool->osts);
    for (char *item = strtok_r(items, ", ", &rest); item; item = strtok_r(NULL, ", ", &rest))
        if (isdigit((unsigned char)*item) && !parse_range(item, &first, &last))
            return error_set(err, "'%s' is not a range of OST indices like 0-7 or 0x10-0x1f", item);
    return 0;
}

static bool lists(const struct pool_settings *pool, const struct target_name *target)
{
    const char *slash = strchr(target->name, '/');
    char items[sizeof pool->osts], *rest;
    long first, last;

    TEXT_COPY(items, pool->osts);
    for (char *item = strtok_r(items, ", ", &rest); item; item = strtok_r(NULL, ", ", &rest))
        if (parse_range(item, &first, &last)
                ? target->index >= first && target->index <= last
                : fnmatch(item, slash ? slash + 1 : target->name, 0) == 0)
            return true;
    return false;
}

const struct filesystem_settings *settings_filesystem(const struct settings *settings,
                                                      const char *name)
{
    for (size_t i = 0; i < settings->filesystem_count; i++)
        if (strcmp(settings->filesystems[i].name, name) == 0)
            return &settings->filesystems[i];
    return NULL;
}

const struct pool_settings *settings_ost_pool(const struct settings *settings, const char *target)
{
    const struct filesystem_settings *filesystem;
    struct target_name name;

    if (!target_parse(&name, target) ||
        !(filesystem = settings_filesystem(settings, name.filesystem)))
        return NULL;
    for (size_t i = 0; i < filesystem->pool_count; i++)
        if (lists(&filesystem->pools[i], &name))
            return &filesystem->pools[i];
    return NULL;
}

static double pool_capacity(const struct filesystem_settings *filesystem, const char *pool)
{
    for (size_t i = 0; filesystem && i < filesystem->pool_count; i++)
        if (strcmp(filesystem->pools[i].name, pool) == 0)
            return filesystem->pools[i].ost_capacity_bytes_per_s;
    return 0;
}

double settings_given_capacity(const struct settings *settings, const char *filesystem,
                               const char *pool)
{
    const struct filesystem_settings *entry = settings_filesystem(settings, filesystem);
    double bytes_per_s = pool_capacity(entry, pool);

    if (bytes_per_s == 0 && entry)
        bytes_per_s = entry->ost_capacity_bytes_per_s;
    return bytes_per_s > 0 ? bytes_per_s : settings->load.ost_capacity_bytes_per_s;
}

double settings_pool_capacity(const struct settings *settings, const char *filesystem,
                              const char *pool)
{
    double bytes_per_s = settings_given_capacity(settings, filesystem, pool);

    return bytes_per_s > 0 ? bytes_per_s : SETTINGS_ASSUMED_CAPACITY_BYTES_PER_S;
}

double settings_ost_capacity(const struct settings *settings, const char *filesystem)
{
    return settings_pool_capacity(settings, filesystem, "");
}
