/* Takes a pulse apart where bursts lie on top of each other. */
#pragma once

#include "miner/attribution/events.h"

#define LAYERS_MAX 16

/* `rates` are the pulse's cells, each `under` too high. Times count from the first, and a size is a
 * rate times cells. Returns how many layers there are, or 0 if there are too many. */
size_t layers_split(const float *rates, size_t count, float under, struct pulse layers[LAYERS_MAX]);
