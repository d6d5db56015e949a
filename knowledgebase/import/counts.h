/* What an import has added. */
#pragma once

#include <stddef.h>

struct kb_import_counts {
    size_t new_jobs; /* a run that was running and has now ended counts again */
    size_t new_samples;
    size_t new_job_samples;     /* entries of job_stats; an OST's without bytes are not stored */
    size_t new_stats;           /* service times, metadata operations, space and pools */
    size_t conflicting_samples; /* left out: their instant already had other counters */
};
