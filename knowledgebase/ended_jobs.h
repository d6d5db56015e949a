/* The ended runs with their I/O, as the forecast takes them, and the history that they make. */
#pragma once

#include "knowledgebase/job_io.h"
#include "statefiles/io_history.h"

struct ended_run {
    /* Its name is that of --io-app, if given. Its bytes are NAN if unknown; sacct's are cut to what
     * the OSTs' counters allow. */
    struct ended_job job;
    const char *id;
    enum io_source source;
};

struct ended_runs {
    struct ended_run *items; /* in order of start */
    size_t count, capacity;
    const struct ended_run **by_end;
};

/* Those that ended after `from_s`; 0 for all. `keep` is kb_job_io_each's. Release them, also after
 * a failure. */
int kb_ended_runs(struct kb *kb, int64_t from_s, bool keep, struct ended_runs *runs,
                  struct error *err);
void ended_runs_release(struct ended_runs *runs);

/* Changes when a run is added or ends. Unchanged without any. */
int kb_recent_jobs_fingerprint(struct kb *kb, int64_t *fingerprint, struct error *err);

/* Writes the state folder's I/O history, from the runs of the last forecast.max_age. It makes no
 * file until the I/O of some run is known. */
int kb_io_history_publish(struct kb *kb, const char *state_dir, const struct settings *settings,
                          struct error *err);
