/* Matches the runs against the times at which job_stats were read. */
#include "miner/jobstats/chosen_jobs.h"

#include "common/array.h"

/* Only the newest runs count, this many times miner.min_runs, so that a change shows soon. */
#define RUNS_PER_MIN_RUN 3
#define LONG_RUN_JOBS 3   /* times its longest job: jobs in such a run count singly */
#define COVERED_SHARE 0.5 /* of a job's time */

struct job_chooser {
    const struct job_stats_span *spans;
    size_t span_count;
    double known_until_s; /* later runs are not yet sampled, and use up no place */
    struct chosen_job *jobs;
    size_t count, capacity;
};

/* The longest unbroken part of the job in which job_stats were read, if it is enough. */
static bool cover(const struct job_stats_span *spans, size_t span_count, struct job_span whole,
                  struct chosen_job *job)
{
    *job = (struct chosen_job){.id = whole.id};
    for (size_t i = 0; i < span_count; i++) {
        double from_s = fmax(whole.start_s, (double)spans[i].first_ms / 1000);
        double to_s = fmin(whole.end_s, (double)spans[i].last_ms / 1000);

        if (to_s - from_s > job->to_s - job->from_s) {
            job->from_s = from_s;
            job->to_s = to_s;
        }
    }
    job->from_start = job->from_s == whole.start_s;
    return job->id && job->to_s - job->from_s >= COVERED_SHARE * (whole.end_s - whole.start_s);
}

static int choose(struct job_chooser *chooser, size_t app, struct job_span job, int *wanted)
{
    if (ARRAY_RESERVE(chooser->jobs, chooser->capacity, chooser->count + 1) < 0)
        return -1;
    *wanted -= job.start_s < chooser->known_until_s;
    if (cover(chooser->spans, chooser->span_count, job, &chooser->jobs[chooser->count]))
        chooser->jobs[chooser->count++].app = app;
    return 0;
}

static int choose_of_app(struct job_chooser *chooser, const struct miner_input *input, size_t app)
{
    const struct app_runs *runs = &input->log->apps[app];
    const struct job_span *job = runs->jobs + runs->job_count;
    int wanted = RUNS_PER_MIN_RUN * input->settings->miner.min_runs, status = 0;
    double shortest_s = run_false_start_s(runs), free_until_s = INFINITY;

    for (const struct run *run = runs->runs + runs->count;
         run > runs->runs && wanted > 0 && status == 0;) {
        const struct job_span *first = job - (--run)->jobs;
        double length_s = run->end_s - run->start_s;

        if (length_s < LONG_RUN_JOBS * (run->longest.end_s - run->longest.start_s)) {
            status = length_s < shortest_s ? 0 : choose(chooser, app, run->longest, &wanted);
            job = first;
        }
        while (job > first && wanted > 0 && status == 0) {
            if ((--job)->end_s > free_until_s)
                continue;
            free_until_s = job->start_s;
            status = choose(chooser, app, *job, &wanted);
        }
    }
    return status;
}

int chosen_jobs_list(const struct miner_input *input, const struct job_stats_span *spans,
                     size_t span_count, struct chosen_job **jobs, size_t *count, struct error *err)
{
    struct job_chooser chooser = {.spans = spans, .span_count = span_count};
    int status = 0;

    if (span_count > 0)
        chooser.known_until_s = (double)spans[span_count - 1].last_ms / 1000;
    for (size_t i = 0; i < input->filesystem_count; i++)
        chooser.known_until_s =
            fmax(chooser.known_until_s, (double)input->filesystems[i].last_ms / 1000);
    for (size_t app = 0; span_count > 0 && app < input->log->count && status == 0; app++)
        status = choose_of_app(&chooser, input, app);
    *jobs = chooser.jobs;
    *count = chooser.count;
    return status < 0 ? error_no_memory(err) : 0;
}
