/* A workload from a job log. */
#pragma once

#include "simulator/workload/workload.h"

/* The jobs of any log that `iogate import` reads; for a warm-up, those of its first days. Logs do
 * not tell of I/O, so programs are drawn to be heavy until they have the scenario's share of
 * the node-hours. With scenario->nodes 0, the cluster is as large as the log's peak use. */
struct workload *workload_read(const char *path, const struct scenario *scenario, uint64_t seed,
                               enum workload_part part, struct error *err);
