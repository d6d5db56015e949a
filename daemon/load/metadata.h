/* Each file system's rate of metadata operations, and its capacity. The caller serializes the
 * calls. */
#pragma once

#include "common/clock.h"
#include "common/records.h"
#include "knowledgebase/metadata_levels.h"
#include "loadtable/view.h"

/* Zero at first. */
struct metadata_load {
    struct metadata_filesystem *filesystems;
    size_t count, capacity;
};

void metadata_add(struct metadata_load *load, const struct settings *settings,
                  const struct counter_sample *sample, struct clock_pair now);

void metadata_set_levels(struct metadata_load *load, const char *filesystem,
                         const struct metadata_levels *levels);

/* Adds the file systems to the view, and sets the metadata in its OSTs' conditions. */
void metadata_fill(const struct metadata_load *load, const struct settings *settings,
                   struct load_view *view, double steady_s);

void metadata_release(struct metadata_load *load);
