/* Streams some days of a seeded site into a knowledge base, with no text file in between. Prints
 * the truth about the site, and on standard error what it stored.
 *
 * usage: site STATE OSTS DAYS JOBS FIRST_DAY END_DAY
 *
 * The site is sampled every 2 s and has about JOBS jobs, 18 for each application. Its heavy
 * applications are as many as keep about 12% of the samples above 5 MB/s. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/units.h"
#include "knowledgebase/import/import.h"
#include "simulator/logs/site_files.h"

#define DAY_S 86400
#define STEP_S 2
#define BUSY_BYTES_PER_S 5000000
#define RUNS_PER_APP 18.0
#define HEAVY_PER_DAY 4.6
#define WIDEST_SHARE 0.5

enum argument {
    OSTS,
    DAYS,
    JOBS,
    FIRST_DAY,
    END_DAY,
    ARGUMENTS
};

/* Passes on the records of [from_s, to_s]. */
struct window {
    struct record_sink store;
    int64_t from_s, to_s;
    uint64_t *totals; /* each OST's last counters, added */
    size_t osts, next_ost;
    uint64_t jobs, samples, busy_samples;
};

static int pass_job(void *arg, const struct job_record *job, struct error *err)
{
    struct window *window = arg;

    if (job->end_s <= window->from_s || job->end_s > window->to_s)
        return 0;
    window->jobs++;
    return window->store.job(window->store.arg, job, err);
}

static int pass_counters(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct window *window = arg;
    uint64_t total = sample->read_bytes + sample->write_bytes,
             *last = &window->totals[window->next_ost];
    uint64_t bytes = total - *last;

    *last = total;
    if (++window->next_ost == window->osts)
        window->next_ost = 0;
    if (sample->time_ms < window->from_s * 1000 || sample->time_ms > window->to_s * 1000)
        return 0;
    window->samples++;
    window->busy_samples += bytes > (uint64_t)BUSY_BYTES_PER_S * STEP_S;
    return window->store.counters(window->store.arg, sample, err);
}

static struct site_options make_options(const uint64_t *values)
{
    struct site_options options = site_defaults();

    options.osts = (int)values[OSTS];
    options.duration_s = (int64_t)values[DAYS] * DAY_S;
    options.step_s = STEP_S;
    options.scattered = true;
    options.widest_share = WIDEST_SHARE;
    options.apps[SITE_HEAVY] = (int)(HEAVY_PER_DAY * (double)values[DAYS]);
    /* With its shadows and one-offs, a heavy application brings about as many runs as a light one.
     */
    options.apps[SITE_LIGHT] =
        (int)fmax(1, (double)values[JOBS] / RUNS_PER_APP - options.apps[SITE_HEAVY]);
    options.light_runs_per_day = RUNS_PER_APP / (double)values[DAYS];
    return options;
}

static int store(const struct site *site, const char *state, struct window *window,
                 struct error *err)
{
    struct record_sink sink = {.arg = window, .job = pass_job, .counters = pass_counters};
    struct history_settings history = {.max_gap_s = 900};
    struct kb *kb = kb_open(state, KB_WRITE, &history, err);
    struct kb_import *import = kb ? kb_import_begin(kb, err) : NULL;
    int status = import ? 0 : -1;

    if (status == 0 && !(window->totals = calloc(window->osts, sizeof *window->totals)))
        status = error_no_memory(err);
    if (status == 0) {
        window->store = kb_import_sink(import);
        status = site_stream(site, &sink, err) < 0 ? -1 : kb_import_commit(import, NULL, err);
    }
    free(window->totals);
    kb_import_destroy(import);
    kb_close(kb);
    return status;
}

int main(int argc, char **argv)
{
    uint64_t values[ARGUMENTS];
    struct error err;

    for (int i = 0; i < ARGUMENTS; i++) {
        if (argc != ARGUMENTS + 2 || !units_parse_count(argv[i + 2], &values[i]) ||
            values[i] > 10000000) {
            fputs("usage: site STATE OSTS DAYS JOBS FIRST_DAY END_DAY\n", stderr);
            return 2;
        }
    }

    struct site_options options = make_options(values);
    struct site *site = site_create(&options, &err);
    struct window window = {
        .from_s = options.start_s + (int64_t)values[FIRST_DAY] * DAY_S,
        .to_s = options.start_s + (int64_t)values[END_DAY] * DAY_S,
        .osts = values[OSTS],
    };
    bool done = site && store(site, argv[1], &window, &err) == 0 &&
                site_print_truth(site, stdout, &err) == 0;

    site_destroy(site);
    if (!done) {
        fprintf(stderr, "site: %s\n", err.text);
        return 1;
    }
    fprintf(stderr, "%" PRIu64 " jobs, %" PRIu64 " samples, %" PRIu64 " busy\n", window.jobs,
            window.samples, window.busy_samples);
    return 0;
}
