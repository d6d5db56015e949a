/* What to fix before slurmctld is restarted. */
#pragma once

#include "admin/health.h"

/* A NULL `conf_path` or `slurmctld` is looked for in the usual places. */
void doctor_check_all(struct health *health, const char *conf_path, const char *slurmctld);
