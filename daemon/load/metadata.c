/* From the MDTs' counters to each file system's metadata load. */
#include "daemon/load/metadata.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "daemon/load/moving_rate.h"

#define DECAY_S 10
#define MAX_MDTS 1024 /* of one file system */

struct tracked_mdt {
    char name[TARGET_NAME_SIZE];
    struct moving_rate operations;
};

struct metadata_filesystem {
    char filesystem[FILESYSTEM_NAME_SIZE];
    struct metadata_levels levels;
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
    metadata->levels = (struct metadata_levels){NAN, NAN, 0};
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
                        (struct rate_reading){sample->time_ms, sample->requests, 0},
                        fmin(DECAY_S, settings->load.window_s), settings->history.max_gap_s, now);
}

void metadata_set_levels(struct metadata_load *load, const char *filesystem,
                         const struct metadata_levels *levels)
{
    struct metadata_filesystem *metadata;

    if ((metadata = obtain_filesystem(load, filesystem)))
        metadata->levels = *levels;
}

static void fill_filesystem(const struct metadata_filesystem *metadata,
                            const struct settings *settings, struct load_filesystem *row,
                            struct load_view *view, double steady_s)
{
    struct metadata_capacity capacity =
        metadata_capacity_of(settings, row->name, &metadata->levels);
    double storm_share;

    for (size_t i = 0; i < metadata->count; i++) {
        const struct moving_rate *rate = &metadata->mdts[i].operations;

        if (!moving_rate_is_fresh(rate, steady_s, settings->load.stale_after_s))
            continue;
        row->metadata_known = true;
        row->metadata_ops_per_s += rate->count / rate->seconds;
    }
    storm_share = capacity.ops_per_s > 0 ? row->metadata_ops_per_s / capacity.storm_ops_per_s : 0;
    row->metadata_capacity_ops_per_s = capacity.ops_per_s;
    row->metadata_capacity_origin = capacity.origin;
    row->metadata_storm = storm_share >= 1;
    for (struct load_ost *ost = view->osts; ost < view->osts + view->count; ost++) {
        if (strcmp(ost->filesystem, row->name) != 0)
            continue;
        ost->condition.metadata_ops_per_s = row->metadata_ops_per_s;
        ost->condition.metadata_load = storm_share;
        ost->condition.metadata_storm = row->metadata_storm;
    }
}

void metadata_fill(const struct metadata_load *load, const struct settings *settings,
                   struct load_view *view, double steady_s)
{
    struct load_filesystem *row;

    for (size_t i = 0; i < load->count; i++)
        if ((row = load_view_add_filesystem(view, load->filesystems[i].filesystem)))
            fill_filesystem(&load->filesystems[i], settings, row, view, steady_s);
}

void metadata_release(struct metadata_load *load)
{
    for (size_t i = 0; i < load->count; i++)
        free(load->filesystems[i].mdts);
    free(load->filesystems);
}
