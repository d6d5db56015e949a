/* The gate's copy of the load table, by file system. */
#include "policy/fs_load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "policy/pool_load.h"

void fs_load_forget_memos(struct fs_load *storages)
{
    for (size_t i = 0; i < storages->count; i++) {
        free(storages->list[i].memo);
        storages->list[i].memo = NULL;
        surveys_destroy(storages->list[i].surveys);
        storages->list[i].surveys = NULL;
    }
}

static int copy_view(struct fs_load *storages, const struct load_view *view)
{
    struct storage *storage = NULL;

    if (ARRAY_RESERVE(storages->osts, storages->ost_capacity, view->count) < 0)
        return -1;
    for (size_t i = 0; i < view->count; i++) {
        struct load_ost *ost = &storages->osts[i];

        *ost = view->osts[i];
        if (!storage || strcmp(storage->name, ost->filesystem) != 0) {
            if (ARRAY_RESERVE(storages->list, storages->capacity, storages->count + 1) < 0)
                return -1;
            storage = &storages->list[storages->count++];
            *storage = (struct storage){
                .name = ost->filesystem, .osts = ost, .bands = view->bands, .span_s = view->span_s};
        }
        storage->count++;
        storage->unknown += !ost->known;
    }
    return 0;
}

void fs_load_set(struct fs_load *storages, const struct load_view *view, const char *problem)
{
    fs_load_forget_memos(storages);
    storages->count = 0;
    storages->problem[0] = '\0';
    if (!view)
        TEXT_COPY(storages->problem, problem ? problem : "there is no load table");
    else if (view->stale)
        snprintf(storages->problem, sizeof storages->problem, "the load table is stale (%s old)",
                 units_duration(view->age_s).text);
    else if (copy_view(storages, view) < 0)
        TEXT_COPY(storages->problem, "out of memory");
}

struct storage *fs_load_find(struct fs_load *storages, struct decision *decision)
{
    const char *name = decision->pattern.filesystem;

    if (*storages->problem) {
        TEXT_COPY(decision->note, storages->problem);
        return NULL;
    }
    for (size_t i = 0; i < storages->count; i++) {
        struct storage *storage = &storages->list[i];

        if (strcmp(storage->name, name) != 0)
            continue;
        decision->osts = (int)storage->count;
        decision->unknown_osts = (int)storage->unknown;
        if (2 * storage->unknown <= storage->count)
            return storage;
        snprintf(decision->note, sizeof decision->note,
                 "%zu of the %zu OSTs of %s have no fresh counters", storage->unknown,
                 storage->count, name);
        return NULL;
    }
    snprintf(decision->note, sizeof decision->note, "the load table has no OST of %s", name);
    return NULL;
}

void fs_load_clear(struct fs_load *storages)
{
    fs_load_forget_memos(storages);
    free(storages->osts);
    free(storages->list);
    *storages = (struct fs_load){0};
}
