/* Patterns from Darshan logs, for applications that have not run often enough to be mined. */
#pragma once

#include "miner/method.h"

/* Revises `app` if its runs have such logs. The program measured its own I/O, so no other job can
 * have caused it, and it needs no probation. */
int darshan_revise(const struct miner_input *input, const struct app_runs *runs,
                   struct application *app, struct error *err);
