/* The checks of `iogate doctor` that `status` does not have. */
#pragma once

#include "admin/health.h"
#include "readers/slurm/slurm_conf.h"

/* Whether a comma-separated value of slurm.conf has `word`, alone or after "TYPE/". */
bool doctor_lists(const char *value, const char *word);

/* The plugins that slurm.conf names, against the version of the program `slurmctld`. */
void doctor_check_plugins(struct health *health, const struct slurm_conf *conf,
                          const char *conf_path, const char *slurmctld);

void doctor_check_permissions(struct health *health, const struct slurm_conf *conf);
