/* The jobs of heavy applications that ran beside a job. */
#include "analysis/storage/neighbours.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "common/text.h"
#include "knowledgebase/jobs.h"
#include "statefiles/snapshot.h"

struct neighbour_query {
    struct neighbours *found;
    const struct snapshot *snapshot;
    const char *id, *filesystem;
    double from_s, to_s;
};

static void rank(struct neighbours *neighbours, const struct concurrent_job *neighbour)
{
    size_t at = neighbours->count;

    for (; at > 0 && neighbours->heaviest[at - 1].bytes < neighbour->bytes; at--)
        if (at < NEIGHBOURS_MAX)
            neighbours->heaviest[at] = neighbours->heaviest[at - 1];
    if (at < NEIGHBOURS_MAX)
        neighbours->heaviest[at] = *neighbour;
    neighbours->count += neighbours->count < NEIGHBOURS_MAX;
}

static int take_job(void *arg, const struct job_record *job, struct error *err)
{
    struct neighbour_query *query = arg;
    const struct pattern *pattern =
        snapshot_match(query->snapshot, job->user, job->name, job->nodes);
    double shared_s =
        fmin(job->end_s ? job->end_s : INFINITY, query->to_s) - fmax(job->start_s, query->from_s);
    struct concurrent_job neighbour;

    (void)err;
    if (!pattern || strcmp(job->id, query->id) == 0 ||
        (*query->filesystem && strcmp(pattern->filesystem, query->filesystem) != 0))
        return 0;
    neighbour = (struct concurrent_job){.pattern = *pattern,
                                        .bytes = shared_s * pattern_mean_bytes_per_s(pattern)};
    TEXT_COPY(neighbour.label, job->label);
    rank(query->found, &neighbour);
    return 0;
}

int neighbours_find(struct neighbours *neighbours, struct kb *kb, const char *state_dir,
                    const char *id, const char *filesystem, double from_s, double to_s,
                    struct error *err)
{
    struct snapshot *snapshot = snapshot_read(state_dir, err);
    struct neighbour_query query = {neighbours, snapshot, id, filesystem, from_s, to_s};
    struct kb_job_filter filter = {
        .from_s = (int64_t)from_s, .to_s = (int64_t)ceil(to_s), .with_running = true};
    int status;

    neighbours->count = 0;
    if (!snapshot)
        return errno == ENOENT ? 0 : -1;
    status = kb_jobs_each(kb, &filter, take_job, &query, err);
    snapshot_destroy(snapshot);
    return status;
}
