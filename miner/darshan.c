/* Patterns from Darshan logs. */
#include "miner/darshan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "knowledgebase/darshan.h"
#include "knowledgebase/ost_list.h"
#include "miner/jobstats/bursts.h"

#define MAX_BINS 4096
#define CLOCK_SLACK_S 60

/* One run's I/O on the Lustre mount that was longest on its critical path. */
struct darshan_io {
    struct job_series series;
    float bytes[MAX_BINS], read_bytes[MAX_BINS], squares[MAX_BINS];
    char mount[256];
    struct bitmap osts;
    double start_s;
    double stripes; /* summed over its files */
};

/* Darshan knows a file's first and last access alone, so its bytes are spread evenly between. */
static void spread(struct darshan_io *io, const struct darshan_file_row *file)
{
    struct job_series *series = &io->series;
    double last = (double)series->length - 1;
    size_t from = (size_t)fmax(0, fmin(last, (file->start_s - io->start_s) / series->bin_s));
    size_t to = (size_t)fmax((double)from, fmin(last, (file->end_s - io->start_s) / series->bin_s));

    for (size_t bin = from; bin <= to; bin++) {
        series->bytes[bin] += (float)((file->read_bytes + file->write_bytes) / (to - from + 1));
        series->read_bytes[bin] += (float)(file->read_bytes / (to - from + 1));
    }
    series->total_bytes += file->read_bytes + file->write_bytes;
}

static int take_file(void *arg, const struct darshan_file_row *file, struct error *err)
{
    struct darshan_io *io = arg;

    if (bitmap_count(file->osts) == 0 || file->read_bytes + file->write_bytes == 0)
        return 0;
    if (!*io->mount)
        TEXT_COPY(io->mount, file->mount);
    if (strcmp(io->mount, file->mount) != 0)
        return 0;
    spread(io, file);
    io->stripes += (double)bitmap_count(file->osts);
    return bitmap_merge(&io->osts, file->osts) < 0 ? error_no_memory(err) : 0;
}

static int pattern_of_logs(const struct miner_input *input, struct darshan_io *io,
                           struct job_pattern *result, struct error *err)
{
    struct job_series *series = &io->series;
    double osts = (double)bitmap_count(io->osts), capacity_bytes_per_s;

    if (kb_darshan_filesystem(input->kb, input->settings, io->mount, series->filesystem, err) < 0 ||
        ost_list_mean(input->kb, input->settings, series->filesystem, &capacity_bytes_per_s, err) <
            0)
        return -1;
    for (size_t bin = 0; bin < series->length; bin++)
        series->squares[bin] = (float)((double)series->bytes[bin] * series->bytes[bin] / osts);
    if (job_pattern_find(result, series, capacity_bytes_per_s) < 0)
        return error_no_memory(err);
    /* Bursts that can be told apart have files of their own. In one long-lived file they cannot. */
    result->pattern.footprint =
        (int)ceil(fmin(osts, io->stripes / (result->pattern.steady ? 1 : fmax(1, result->bursts))));
    result->pattern.peak_is_lower_bound |= result->pattern.steady;
    return 0;
}

/* Returns 1 if the run has a Darshan log, 0 if not, or -1. */
static int pattern_of_run(const struct miner_input *input, const struct run *run,
                          struct job_pattern *result, struct error *err)
{
    double length_s = run->longest.end_s - run->longest.start_s;
    struct darshan_summary *logs;
    struct darshan_io *io = NULL;
    size_t count;
    char id[16];
    int status;

    *result = (struct job_pattern){0};
    snprintf(id, sizeof id, "%" PRIu32, run->longest.id);
    status = kb_darshan_logs(input->kb, id, run->longest.start_s - CLOCK_SLACK_S,
                             run->longest.end_s + CLOCK_SLACK_S, &logs, &count, err);
    if (status == 0 && count > 0 && !(io = calloc(1, sizeof *io)))
        status = error_no_memory(err);
    if (io) {
        double bin_s = fmax(1, length_s / (MAX_BINS - 1));

        io->start_s = run->longest.start_s;
        io->series = (struct job_series){.bin_s = bin_s,
                                         .length = (size_t)fmax(1, ceil(length_s / bin_s)),
                                         .bytes = io->bytes,
                                         .read_bytes = io->read_bytes,
                                         .squares = io->squares,
                                         .step_s = bin_s};
        for (size_t i = 0; status == 0 && i < count; i++)
            status = kb_darshan_files(input->kb, logs[i].log, take_file, io, err);
        if (status == 0 && *io->mount)
            status = pattern_of_logs(input, io, result, err);
        free(io->osts.bits);
    }
    free(io);
    free(logs);
    return status < 0 ? -1 : count > 0;
}

static void use_pattern(struct application *app, struct pattern pattern, int logged, int heavy)
{
    pattern.key = app->pattern.key;
    pattern.runs = app->pattern.runs;
    pattern.runtime_s = app->pattern.runtime_s;
    if (strcmp(pattern.filesystem, app->pattern.filesystem) == 0)
        pattern.metadata_ops_per_s = app->pattern.metadata_ops_per_s;
    app->pattern = pattern;
    app->status = APP_VALIDATED;
    app->source = APP_PROFILED;
    app->examined_runs = logged;
    app->supporting_runs = heavy;
    snprintf(app->evidence, sizeof app->evidence,
             "Darshan measured heavy I/O in %d of %d logged run%s", heavy, logged,
             text_plural(logged));
}

/* The newest heavy run gives the pattern. */
int darshan_revise(const struct miner_input *input, const struct app_runs *runs,
                   struct application *app, struct error *err)
{
    const struct miner_settings *settings = &input->settings->miner;
    struct pattern newest = {0};
    int logged = 0, heavy = 0;

    if (app->generic || app->examined_runs >= settings->min_runs)
        return 0;
    for (size_t i = runs->count; i-- > 0 && runs->count - i <= (size_t)settings->min_runs;) {
        struct job_pattern result;
        int found = pattern_of_run(input, &runs->runs[i], &result, err);

        if (found < 0)
            return -1;
        logged += found;
        if (result.heavy && heavy++ == 0)
            newest = result.pattern;
    }
    if (heavy >= settings->darshan_runs && miner_has_support(settings, heavy, logged))
        use_pattern(app, newest, logged, heavy);
    return 0;
}
