/* The lines of one entry of job_stats. They look like YAML, but are not: ids are unquoted text,
 * numbers may touch their colon, and Lustre 2.15.0 misplaces the times. */
#pragma once

#include "common/records.h"

#define JOB_ENTRY_ID_MAX 127 /* Lustre's own limit is 31 */

struct job_entry {
    char id[JOB_ENTRY_ID_MAX + 1];
    bool has_read;
    bool has_write;
    size_t counters;          /* lines of them */
    struct job_sample sample; /* without target, jobid and time_ms */
};

/* Whether `line` is the first of an entry. */
bool job_entry_starts(const char *line);

/* Starts afresh from such a line. */
int job_entry_open(struct job_entry *entry, const char *line, struct error *err);

/* Takes in any other line, which it may cut up. Lines and keys that it does not know are legal. */
int job_entry_add_line(struct job_entry *entry, char *line, struct error *err);
