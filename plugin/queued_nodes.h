/* The nodes that pending jobs wait for, which tells what a delay costs. */
#pragma once

#include "common/idmap.h"
#include "plugin/compat.h"

/* Counts them anew into `counts`, from the first jobs of job_list that wait for nodes. */
void queued_nodes_count(struct idmap *counts);

/* Those of other users' jobs in the job's partition, at the last count. */
uint32_t queued_nodes_beside(const struct idmap *counts, const job_record_t *job);
