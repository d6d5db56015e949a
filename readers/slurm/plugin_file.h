/* Which Slurm a plugin was built for, read without loading it: only slurmctld can load one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/error.h"

struct plugin_file {
    uint32_t version; /* major << 16 | minor << 8 | micro */
    bool binds_now;   /* linked with -z now, under which Slurm cannot load it */
};

int plugin_file_read(const char *path, struct plugin_file *plugin, struct error *err);
