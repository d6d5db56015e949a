/* libc has one zone for each process, which must stay the one in which times are shown. So it is
 * asked once for another zone's offsets, and they are kept. */
#include "readers/io/zone.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/text.h"

#define DAY_S INT64_C(86400)
#define STEP_S (6 * DAY_S) /* no offset since 1970 has lasted for less */
#define LAST_S UINT32_MAX  /* in 2106 */
#define OFFSETS_MAX 1024

struct zone {
    struct zone *next;
    char name[64];
    size_t count;
    struct {
        int64_t from_s;
        int64_t offset_s;
    } offsets[OFFSETS_MAX];
};

static const struct zone host = {.name = "this host's time zone"};

/* libc takes a name that it does not know for UTC. */
int zone_check(const char *name, struct error *err)
{
    const char *folder = getenv("TZDIR");
    char path[PATH_MAX], magic[4];
    bool known = !name || !*name || strcasecmp(name, "UTC") == 0;
    FILE *file;

    if (known)
        return 0;
    if (!folder || !*folder)
        folder = "/usr/share/zoneinfo";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (*name != '/' && !strstr(name, "..") && (file = fopen(path, "re"))) {
        known = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "TZif", 4) == 0;
        fclose(file);
    }
    return known ? 0
                 : error_set(err,
                             "unknown time zone '%s': give a name from %s, such as Europe/Berlin",
                             name, folder);
}

static int64_t libc_offset_s(time_t epoch_s)
{
    struct tm local;

    return localtime_r(&epoch_s, &local) ? local.tm_gmtoff : 0;
}

static void list_offsets(struct zone *zone)
{
    for (int64_t at_s = 0; at_s < LAST_S && zone->count < OFFSETS_MAX; at_s++) {
        int64_t offset_s = libc_offset_s(at_s);

        zone->offsets[zone->count].from_s = at_s;
        zone->offsets[zone->count++].offset_s = offset_s;
        for (int64_t step_s = STEP_S; step_s > 0; step_s /= 2)
            while (at_s < LAST_S && libc_offset_s(at_s + step_s) == offset_s)
                at_s += step_s;
    }
}

static struct zone *create(const char *name, struct zone *next)
{
    const char *shown = getenv("TZ");
    char *saved = shown ? strdup(shown) : NULL;
    struct zone *zone = calloc(1, sizeof *zone);

    if (zone && (saved || !shown) && setenv("TZ", name, 1) == 0) {
        TEXT_COPY(zone->name, name);
        zone->next = next;
        tzset();
        list_offsets(zone);
        (void)(saved ? setenv("TZ", saved, 1) : unsetenv("TZ"));
        tzset();
    } else {
        free(zone);
        zone = NULL;
    }
    free(saved);
    return zone;
}

const struct zone *zone_open(const char *name, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct zone *zones;
    struct zone *zone;

    if (!name || !*name) {
        tzset();
        return &host;
    }
    if (zone_check(name, err) < 0)
        return NULL;
    pthread_mutex_lock(&lock);
    for (zone = zones; zone && strcmp(zone->name, name) != 0;)
        zone = zone->next;
    if (!zone && (zone = create(name, zones)))
        zones = zone;
    pthread_mutex_unlock(&lock);
    if (!zone)
        error_format(err, "out of memory");
    return zone;
}

const char *zone_name(const struct zone *zone)
{
    return zone->name;
}

static int64_t offset_s(const struct zone *zone, int64_t epoch_s)
{
    size_t low = 0;

    if (zone == &host)
        return libc_offset_s(epoch_s);
    for (size_t high = zone->count; high - low > 1;) {
        size_t middle = (low + high) / 2;

        *(zone->offsets[middle].from_s <= epoch_s ? &low : &high) = middle;
    }
    return zone->offsets[low].offset_s;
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
