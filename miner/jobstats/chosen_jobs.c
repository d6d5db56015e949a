/* Matches the runs against the times at which job_stats were read. */
#include "miner/jobstats/chosen_jobs.h"

#include "common/array.h"

/* Only the newest runs count, this many times miner.min_runs, so that a change shows soon. */
#define RUNS_PER_MIN_RUN 3
#define COVERED_SHARE 0.5 /* of a job's time */

/* The longest unbroken part of the run's job in which job_stats were read, if it is enough. */
static bool cover(const struct job_stats_span *spans, size_t span_count, const struct run *run,
                  struct chosen_job *job)
{
    *job = (struct chosen_job){.id = run->longest.id};
    for (size_t i = 0; i < span_count; i++) {
        double from_s = fmax(run->longest.start_s, (double)spans[i].first_ms / 1000);
        double to_s = fmin(run->longest.end_s, (double)spans[i].last_ms / 1000);

        if (to_s - from_s > job->to_s - job->from_s) {
            job->from_s = from_s;
            job->to_s = to_s;
        }
    }
    job->from_start = job->from_s == run->longest.start_s;
    return job->id &&
           job->to_s - job->from_s >= COVERED_SHARE * (run->longest.end_s - run->longest.start_s);
}

int chosen_jobs_list(const struct miner_input *input, const struct job_stats_span *spans,
                     size_t span_count, struct chosen_job **jobs, size_t *count, struct error *err)
{
    size_t capacity = 0;

    *jobs = NULL;
    *count = 0;
    if (span_count == 0)
        return 0;

    double known_until_s = (double)spans[span_count - 1].last_ms / 1000;

    for (size_t i = 0; i < input->filesystem_count; i++)
        known_until_s = fmax(known_until_s, (double)input->filesystems[i].last_ms / 1000);
    for (size_t app = 0; app < input->log->count; app++) {
        const struct app_runs *runs = &input->log->apps[app];
        int wanted = RUNS_PER_MIN_RUN * input->settings->miner.min_runs;
        double shortest_s = run_false_start_s(runs);

        for (size_t i = runs->count; i-- > 0 && wanted > 0;) {
            if (runs->runs[i].end_s - runs->runs[i].start_s < shortest_s)
                continue;
            if (ARRAY_RESERVE(*jobs, capacity, *count + 1) < 0)
                return error_no_memory(err);
            wanted -= runs->runs[i].start_s < known_until_s;
            if (cover(spans, span_count, &runs->runs[i], &(*jobs)[*count]))
                (*jobs)[(*count)++].app = app;
        }
    }
    return 0;
}
