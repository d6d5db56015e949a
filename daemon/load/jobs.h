/* Each job's rates now, from job_stats or sstat. The caller serializes the calls. */
#pragma once

#include "daemon/load/job_entries.h"

/* Zero at first. */
struct job_load {
    struct job_entries entries;
    bool changed; /* since the rows were summed; set by whoever adds to the entries */
    struct load_job *rows;
    size_t count, capacity;
    double summed_s, expired_s;
    uint64_t row_serial;
    struct load_job *sstat_rows;
    size_t sstat_count;
    double sstat_s;
};

/* Takes over `rows`, which are on the heap, in place of the last ones from sstat. */
void job_load_set_sstat(struct job_load *load, struct load_job *rows, size_t count,
                        double steady_s);

/* Sets the view's jobs, and what its file systems say of job_stats. -1 when memory runs out. */
int job_load_fill(struct job_load *load, const struct settings *settings, struct load_view *view,
                  double steady_s);

void job_load_release(struct job_load *load);
