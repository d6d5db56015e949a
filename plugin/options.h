/* The user's options, which the SPANK plugin puts in a job's spank_job_env, and the names under
 * which a job is looked up. Slurm saves that list with the job, and `scontrol update` cannot change
 * it. Values are checked again here, since a client can send anything. */
#pragma once

#include "plugin/compat.h"
#include "plugin/uid_index.h"
#include "statefiles/tag.h"

/* Each may be NULL. They point into the job. */
struct options {
    const char *name;
    const char *former_name; /* the heavy one that it had before a rename */
    const char *app;
    const char *pattern; /* not yet parsed */
};

struct options options_of_request(const job_desc_msg_t *request);
struct options options_of_job(const job_record_t *job);

/* The job under all its names, for uid_index_match. */
struct match_job options_match_job(const struct options *options, struct node_range nodes);

/* If the job's name is a heavy application's, has the job keep it through later renames. The
 * caller holds Slurm's job write lock. */
void options_keep_name(const struct uid_index *uid_index, job_record_t *job);

/* Describes the run for the journal. False if its user gave neither option. */
bool options_tag(const job_record_t *job, double start_s, struct tag *tag);
