/* Adds metadata operations to what is known of each application's bytes. */
#pragma once

#include "miner/method.h"

/* A pattern gains its application's rate on its file system. An application without one gets a
 * pattern of metadata alone if that rate is heavy. */
int metadata_revise(const struct miner_input *input, bool use_jobstats,
                    struct detections *detections, struct error *err);
