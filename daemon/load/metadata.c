/* From the MDTs' counters to each file system's metadata load. */
#include "daemon/load/metadata.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "daemon/load/moving_rate.h"

#define DECAY_S 30
#define MAX_MDTS 1024 /* of one file system */
/* Five times next to nothing is no storm: any metadata server sustains this rate. */
#define LEAST_STORM_OPS_PER_S 10000

struct tracked_mdt {
    char name[TARGET_NAME_SIZE];
    struct moving_rate operations;
};

struct metadata_filesystem {
    char filesystem[FILESYSTEM_NAME_SIZE];
    double usual_ops_per_s; /* NAN until it is read from the history */
    struct tracked_mdt *mdts;
    size_t count, capacity;
};

static struct metadata_filesystem *find_filesystem(const struct metadata_load *load,
                                                   const char *filesystem)
{
    for (size_t i = 0; i < load->count; i++)
        if (strcmp(load->filesystems[i].filesystem, filesystem) == 0)
            return &load->filesystems[i];
    return NULL;
}

static struct metadata_filesystem *obtain_filesystem(struct metadata_load *load,
                                                     const char *filesystem)
{
    struct metadata_filesystem *metadata = find_filesystem(load, filesystem);

    if (metadata || load->count == LOAD_MAX_FILESYSTEMS ||
        ARRAY_RESERVE(load->filesystems, load->capacity, load->count + 1) < 0)
        return metadata;
    metadata = &load->filesystems[load->count++];
    TEXT_COPY(metadata->filesystem, filesystem);
    metadata->usual_ops_per_s = NAN;
    return metadata;
}

static struct tracked_mdt *obtain_mdt(struct metadata_load *load, const char *name)
{
    struct target_name mdt;
    struct metadata_filesystem *metadata;

    if (!target_parse_mdt(&mdt, name) || !(metadata = obtain_filesystem(load, mdt.filesystem)))
        return NULL;
    for (size_t i = 0; i < metadata->count; i++)
        if (strcmp(metadata->mdts[i].name, name) == 0)
            return &metadata->mdts[i];
    if (metadata->count == MAX_MDTS ||
        ARRAY_RESERVE(metadata->mdts, metadata->capacity, metadata->count + 1) < 0)
        return NULL;
    TEXT_COPY(metadata->mdts[metadata->count].name, name);
    return &metadata->mdts[metadata->count++];
}

void metadata_add(struct metadata_load *load, const struct settings *settings,
                  const struct counter_sample *sample, struct clock_pair now)
{
    struct tracked_mdt *mdt;

    if ((mdt = obtain_mdt(load, sample->target)))
        moving_rate_add(&mdt->operations,
                        (struct rate_reading){sample->time_ms, sample->requests, 0}, DECAY_S,
                        settings->history.max_gap_s, now);
}

void metadata_set_usual(struct metadata_load *load, const char *filesystem, double ops_per_s)
{
    struct metadata_filesystem *metadata;

    if ((metadata = obtain_filesystem(load, filesystem)))
        metadata->usual_ops_per_s = ops_per_s;
}

struct load_condition metadata_condition(const struct metadata_load *load,
                                         const struct settings *settings, const char *filesystem,
                                         double steady_s)
{
    const struct filesystem_settings *given = settings_filesystem(settings, filesystem);
    const struct metadata_filesystem *metadata = find_filesystem(load, filesystem);
    struct load_condition condition = {0};
    double storm_ops_per_s = given ? given->metadata_storm_ops_per_s : 0;

    if (!metadata)
        return condition;
    for (size_t i = 0; i < metadata->count; i++) {
        const struct moving_rate *rate = &metadata->mdts[i].operations;

        if (moving_rate_is_fresh(rate, steady_s, settings->load.stale_after_s))
            condition.metadata_ops_per_s += rate->count / rate->seconds;
    }
    if (storm_ops_per_s == 0 && !isnan(metadata->usual_ops_per_s))
        storm_ops_per_s =
            fmax(LEAST_STORM_OPS_PER_S, settings->load.storm_factor * metadata->usual_ops_per_s);
    if (storm_ops_per_s > 0)
        condition.metadata_load = condition.metadata_ops_per_s / storm_ops_per_s;
    condition.metadata_storm = condition.metadata_load >= 1;
    return condition;
}

void metadata_release(struct metadata_load *load)
{
    for (size_t i = 0; i < load->count; i++)
        free(load->filesystems[i].mdts);
    free(load->filesystems);
}
