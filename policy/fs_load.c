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
    struct fs_load *fs = NULL;

    if (ARRAY_RESERVE(loads->osts, loads->ost_capacity, view->count) < 0)
        return -1;
    for (size_t i = 0; i < view->count; i++) {
        struct load_ost *ost = &loads->osts[i];

        *ost = view->osts[i];
        if (!fs || strcmp(fs->name, ost->filesystem) != 0) {
            if (ARRAY_RESERVE(loads->list, loads->capacity, loads->count + 1) < 0)
                return -1;
            fs = &loads->list[loads->count++];
            *fs = (struct fs_load){
                .name = ost->filesystem, .osts = ost, .bands = view->bands, .span_s = view->span_s};
        }
        fs->count++;
        fs->unknown += !ost->known;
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
    else if (copy_view(loads, view) < 0)
        TEXT_COPY(loads->problem, "out of memory");
}

struct fs_load *fs_loads_find(struct fs_loads *loads, struct decision *decision)
{
    const char *name = decision->pattern.filesystem;

    if (*loads->problem) {
        TEXT_COPY(decision->note, loads->problem);
        return NULL;
    }
    for (size_t i = 0; i < loads->count; i++) {
        struct fs_load *fs = &loads->list[i];

        if (strcmp(fs->name, name) != 0)
            continue;
        decision->osts = (int)fs->count;
        decision->unknown_osts = (int)fs->unknown;
        if (2 * fs->unknown <= fs->count)
            return fs;
        snprintf(decision->note, sizeof decision->note,
                 "%zu of the %zu OSTs of %s have no fresh counters", fs->unknown, fs->count, name);
        return NULL;
    }
    snprintf(decision->note, sizeof decision->note, "the load table has no OST of %s", name);
    return NULL;
}

void fs_loads_clear(struct fs_loads *loads)
{
    fs_loads_drop_caches(loads);
    free(loads->osts);
    free(loads->list);
    *loads = (struct fs_loads){0};
}
