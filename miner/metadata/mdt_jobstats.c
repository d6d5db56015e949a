/* Sums the operations of chosen jobs in one pass over the MDTs' job_stats. */
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "miner/jobstats/chosen_jobs.h"
#include "miner/math/median.h"
#include "miner/metadata/rates.h"

#define MAX_FILESYSTEMS 8
/* Below this share of operations with a job's id, a job's lack of any says nothing. */
#define NAMED_SHARE 0.5

struct job_operations {
    struct chosen_job *jobs;
    size_t count;
    const struct chosen_job **by_id;
    float (*operations)[MAX_FILESYSTEMS]; /* for each job */
    double *rates;                        /* scratch: one for each job */
    char filesystems[MAX_FILESYSTEMS][FILESYSTEM_NAME_SIZE];
    double named, all;
};

static int compare_ids(const void *left, const void *right)
{
    const struct chosen_job *a = *(const struct chosen_job *const *)left;
    const struct chosen_job *b = *(const struct chosen_job *const *)right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    /* A requeued job has the same id in several runs. */
    return (a->from_s >= b->to_s) - (a->to_s <= b->from_s);
}

static int add_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct job_operations *sums = arg;
    const struct chosen_job *key = &(struct chosen_job){.id = interval->job,
                                                        .from_s = (double)interval->start_ms / 1000,
                                                        .to_s = (double)interval->end_ms / 1000};

    (void)err;
    if (interval->open_start)
        return 0;
    sums->all += (double)interval->metadata_ops;
    sums->named += interval->job ? (double)interval->metadata_ops : 0;

    const struct chosen_job **job =
        bsearch(&key, sums->by_id, sums->count, sizeof(struct chosen_job *), compare_ids);

    for (size_t i = 0; job && i < MAX_FILESYSTEMS; i++) {
        if (!*sums->filesystems[i])
            TEXT_COPY(sums->filesystems[i], interval->filesystem);
        if (strcmp(sums->filesystems[i], interval->filesystem) == 0) {
            sums->operations[*job - sums->jobs][i] += (float)interval->metadata_ops;
            break;
        }
    }
    return 0;
}

static size_t busiest_filesystem(const struct job_operations *sums, size_t first, size_t end)
{
    double totals[MAX_FILESYSTEMS] = {0};
    size_t most = 0;

    for (size_t i = 0; i < MAX_FILESYSTEMS; i++) {
        for (size_t job = first; job < end; job++)
            totals[i] += sums->operations[job][i];
        most = totals[i] > totals[most] ? i : most;
    }
    return most;
}

/* Of the application whose jobs are [first, end): the median of its heavy runs if they are enough,
 * and else that of the others. */
static struct metadata_rate rate_of(const struct job_operations *sums, size_t first, size_t end,
                                    const struct settings *settings)
{
    size_t filesystem = busiest_filesystem(sums, first, end), count = end - first, heavy = 0,
           light = count;
    struct metadata_rate rate = {.app = sums->jobs[first].app,
                                 .confidence = 1,
                                 .examined_runs = (int)count,
                                 .from_jobstats = true};

    for (size_t i = first; i < end; i++) {
        double per_s =
            sums->operations[i][filesystem] / (sums->jobs[i].to_s - sums->jobs[i].from_s);

        sums->rates[per_s >= settings->forecast.heavy_ops_per_s ? heavy++ : --light] = per_s;
    }
    rate.supporting_runs = (int)heavy;
    rate.ops_per_s = miner_has_support(&settings->miner, (int)heavy, (int)count)
                         ? median_of(sums->rates, heavy)
                         : median_of(sums->rates + heavy, count - heavy);
    TEXT_COPY(rate.filesystem, sums->filesystems[filesystem]);
    snprintf(rate.evidence, sizeof rate.evidence,
             "job_stats show %.0f metadata operations a second, and heavy use in %zu of %zu "
             "measured run%s",
             rate.ops_per_s, heavy, count, text_plural(count));
    return rate;
}

static int measure_jobs(struct job_operations *sums, const struct miner_input *input,
                        metadata_rate_fn *visit, void *arg, struct error *err)
{
    struct kb_traffic_filter filter = {.from_ms = INT64_MAX};

    for (size_t i = 0; i < sums->count; i++) {
        sums->by_id[i] = &sums->jobs[i];
        if (sums->jobs[i].from_s * 1000 < (double)filter.from_ms)
            filter.from_ms = (int64_t)(sums->jobs[i].from_s * 1000);
    }
    qsort(sums->by_id, sums->count, sizeof(struct chosen_job *), compare_ids);

    int status = kb_job_metadata_each(input->kb, &filter, add_interval, sums, err);

    for (size_t first = 0, end = 0; first < sums->count && status == 0; first = end) {
        while (end < sums->count && sums->jobs[end].app == sums->jobs[first].app)
            end++;

        struct metadata_rate rate = rate_of(sums, first, end, input->settings);

        if (rate.ops_per_s > 0 || sums->named > NAMED_SHARE * sums->all)
            status = visit(arg, &rate, err);
    }
    return status;
}

int mdt_jobstats_rates(const struct miner_input *input, metadata_rate_fn *visit, void *arg,
                       struct error *err)
{
    struct job_operations sums = {0};
    struct job_stats_span *spans;
    size_t span_count;
    int status = kb_job_metadata_spans(input->kb, NULL, &spans, &span_count, err);

    if (status == 0)
        status = chosen_jobs_list(input, spans, span_count, &sums.jobs, &sums.count, err);
    if (status == 0 && sums.count > 0) {
        sums.by_id = calloc(sums.count, sizeof(struct chosen_job *));
        sums.operations = calloc(sums.count, sizeof *sums.operations);
        sums.rates = calloc(sums.count, sizeof *sums.rates);
        status = sums.by_id && sums.operations && sums.rates
                     ? measure_jobs(&sums, input, visit, arg, err)
                     : error_no_memory(err);
    }
    free(sums.rates);
    free(sums.operations);
    free(sums.by_id);
    free(sums.jobs);
    free(spans);
    return status;
}
