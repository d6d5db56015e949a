/* What an import has added. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct kb_import_counts {
    size_t new_jobs; /* a run that was running and has now ended counts again */
    size_t new_samples;
    size_t new_job_samples;     /* entries of job_stats; an OST's without bytes are not stored */
    size_t new_stats;           /* service times, metadata operations, space and pools */
    size_t conflicting_samples; /* left out: their instant already had other counters */
    size_t conflicting_jobs;    /* left out: the stored run has another name, user or size */
    size_t misfit_samples; /* stored, though their counters do not fit between their neighbours' */
    size_t completed_samples; /* in place of ones that were stored cut short */
    size_t replaced_samples;  /* removed, as kb_import_replace asked */
    size_t shifted_jobs;      /* removed: they were these runs in another time zone */
    size_t doubtful_jobs;     /* kept, though they look like that */
    int64_t shift_s;          /* by which those two were stored later */
    size_t future_records;    /* dated after the present */
};
