/* Each file system's rate of metadata operations. The caller serializes the calls. */
#pragma once

#include "common/clock.h"
#include "common/records.h"
#include "loadtable/view.h"

/* Zero at first. */
struct metadata_load {
    struct metadata_filesystem *filesystems;
    size_t count, capacity;
};

void metadata_add(struct metadata_load *load, const struct settings *settings,
                  const struct counter_sample *sample, struct clock_pair now);

/* Sets the rate of which a storm is a multiple. */
void metadata_set_usual(struct metadata_load *load, const char *filesystem, double ops_per_s);

/* A condition with only its three members about metadata. */
struct load_condition metadata_condition(const struct metadata_load *load,
                                         const struct settings *settings, const char *filesystem,
                                         double steady_s);

void metadata_release(struct metadata_load *load);
