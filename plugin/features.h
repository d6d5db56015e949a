/* What Slurm's filter of nodes leaves open of a job's --constraint: [a|b] and counts such as a*2.
 * Call these after job_req_node_filter, which finds each feature's nodes. */
#pragma once

#include "plugin/compat.h"

#define FEATURES_MAX_CHOICES 32

/* Lists the sets of nodes in which to look for a place; NULL stands for all. The sets belong to the
 * job. Returns 0 if parentheses are mixed in as well: such a job is taken not to fit. */
size_t features_choices(const job_record_t *job, bitstr_t *choices[FEATURES_MAX_CHOICES]);

/* True if `picked` has as many nodes of each feature as the job asks for. */
bool features_counts_met(const job_record_t *job, bitstr_t *picked);
