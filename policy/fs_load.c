/* The gate's copy of the load table, by file system. */
#include "policy/fs_load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

void fs_loads_drop_caches(struct fs_loads *loads)
{
    for (size_t i = 0; i < loads->count; i++) {
        struct fs_load *fs = &loads->list[i];

        if (fs->cache)
            fs->free_cache(fs->cache);
        fs->cache = NULL;
    }
}

static int copy_view(struct fs_loads *loads, const struct load_view *view)
{
    struct load_view *own = &loads->view, copy = *view;

    if (ARRAY_RESERVE(own->osts, loads->ost_capacity, view->count + 1) < 0 ||
        ARRAY_RESERVE(own->filesystems, loads->filesystem_capacity, view->filesystem_count + 1) <
            0 ||
        ARRAY_RESERVE(own->jobs, loads->job_capacity, view->job_count + 1) < 0)
        return -1;
    copy.osts = own->osts;
    copy.filesystems = own->filesystems;
    copy.jobs = own->jobs;
    *own = copy;
    for (size_t i = 0; i < view->count; i++)
        own->osts[i] = view->osts[i];
    for (size_t i = 0; i < view->filesystem_count; i++)
        own->filesystems[i] = view->filesystems[i];
    for (size_t i = 0; i < view->job_count; i++)
        own->jobs[i] = view->jobs[i];
    return 0;
}

/* A table without its extension has only the storm level. */
static struct fs_usage metadata_usage(const struct load_view *view, const struct load_ost *ost)
{
    const struct load_filesystem *row = load_view_filesystem(view, ost->filesystem);
    const struct load_condition *condition = &ost->condition;
    double rate = condition->metadata_ops_per_s;

    if (row && row->metadata_known)
        return (struct fs_usage){row->metadata_capacity_ops_per_s, row->metadata_ops_per_s,
                                 row->metadata_ops_per_s};
    return (struct fs_usage){condition->metadata_load > 0 ? rate / condition->metadata_load : 0,
                             rate, rate};
}

static int split_by_filesystem(struct fs_loads *loads)
{
    const struct load_view *view = &loads->view;
    struct fs_load *fs = NULL;

    for (size_t i = 0; i < view->count; i++) {
        const struct load_ost *ost = &view->osts[i];
        struct fs_usage *bandwidth;

        if (!fs || strcmp(fs->name, ost->filesystem) != 0) {
            if (ARRAY_RESERVE(loads->list, loads->capacity, loads->count + 1) < 0)
                return -1;
            fs = &loads->list[loads->count++];
            *fs = (struct fs_load){.name = ost->filesystem,
                                   .osts = ost,
                                   .bands = view->bands,
                                   .span_s = view->span_s,
                                   .recent_s = view->recent_s};
            fs->usage[RESOURCE_METADATA] = metadata_usage(view, ost);
        }
        fs->count++;
        fs->unknown += !ost->known;
        bandwidth = &fs->usage[RESOURCE_BANDWIDTH];
        bandwidth->capacity += ost->capacity_bytes_per_s;
        bandwidth->mean += ost->known ? ost->mean_bytes_per_s : 0;
        bandwidth->recent += ost->known ? ost->recent_bytes_per_s : 0;
    }
    return 0;
}

void fs_loads_set(struct fs_loads *loads, const struct load_view *view, const char *problem)
{
    fs_loads_drop_caches(loads);
    loads->count = 0;
    loads->problem[0] = '\0';
    if (!view)
        TEXT_COPY(loads->problem, problem ? problem : "there is no load table");
    else if (view->stale)
        snprintf(loads->problem, sizeof loads->problem, "the load table is stale (%s old)",
                 units_duration(view->age_s).text);
    else if (copy_view(loads, view) < 0 || split_by_filesystem(loads) < 0)
        TEXT_COPY(loads->problem, "out of memory");
}

struct fs_load *fs_loads_named(const struct fs_loads *loads, const char *name)
{
    struct fs_load *largest = NULL;

    for (size_t i = 0; !*loads->problem && i < loads->count; i++) {
        struct fs_load *fs = &loads->list[i];

        if (strcmp(fs->name, name) == 0)
            return fs;
        if (!largest ||
            fs->usage[RESOURCE_BANDWIDTH].capacity > largest->usage[RESOURCE_BANDWIDTH].capacity)
            largest = fs;
    }
    return *name ? NULL : largest;
}

struct fs_load *fs_loads_find(struct fs_loads *loads, struct decision *decision)
{
    const char *name = decision->pattern.filesystem;
    struct fs_load *fs = fs_loads_named(loads, name);

    if (!fs) {
        if (*loads->problem)
            TEXT_COPY(decision->note, loads->problem);
        else
            snprintf(decision->note, sizeof decision->note, "the load table has no OST%s%s",
                     *name ? " of " : "", name);
        return NULL;
    }
    decision->osts = (int)fs->count;
    decision->unknown_osts = (int)fs->unknown;
    if (2 * fs->unknown <= fs->count)
        return fs;
    snprintf(decision->note, sizeof decision->note,
             "%zu of the %zu OSTs of %s have no fresh counters", fs->unknown, fs->count, name);
    return NULL;
}

void fs_loads_clear(struct fs_loads *loads)
{
    fs_loads_drop_caches(loads);
    free(loads->view.osts);
    free(loads->view.filesystems);
    free(loads->view.jobs);
    free(loads->list);
    *loads = (struct fs_loads){0};
}
