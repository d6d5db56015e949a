/* slurm.conf's global settings, read from the file: they are needed before a restart, when
 * `scontrol show config` still shows the old ones. */
#pragma once

#include "common/error.h"

#define SLURM_CONF_MAX_BYTES (64 << 20)
#define SLURM_CONF_MAX_DEPTH 16

struct slurm_conf;

/* Follows Include lines. An error names the file, line and cause. */
struct slurm_conf *slurm_conf_read(const char *path, struct error *err);
void slurm_conf_destroy(struct slurm_conf *conf);

/* The last value of `key`, in any letter case, or "" if it is not set. */
const char *slurm_conf_value(const struct slurm_conf *conf, const char *key);
