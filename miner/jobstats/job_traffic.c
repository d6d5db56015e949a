/* Reads chosen jobs' traffic from job_stats, a window of time after the other. */
#include "miner/jobstats/job_traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "knowledgebase/jobstats.h"
#include "miner/jobstats/cache.h"

#define WINDOW_S (6 * 3600.0)
#define MAX_BINS 16384
#define POOL_SHARE 0.9

/* One job's traffic on one file system, while it is gathered. */
struct job_flows {
    struct job_flows *next;
    struct flow flow;
    /* One OST's bytes. Its intervals come together, but perhaps under several ids. */
    float *row;
    size_t row_first, row_end;
    size_t row_visit;
    double step_byte_s; /* each interval's length, weighted by its bytes */
    double pool_bytes[SETTINGS_MAX_POOLS];
};

struct reading {
    const struct settings *settings;
    struct measured_job **open; /* those in the window, by id */
    size_t open_count;
    bool keep;
    double from_s; /* the window, which owns the intervals that end in (from_s, to_s] */
    double to_s;
    struct target_name target;
    const struct pool_settings *pool;
    size_t visit; /* counts the changes of target */
};

static struct job_flows *flows_on(struct measured_job *job, const char *filesystem)
{
    struct job_flows *flows = job->flows;
    double length_s = job->to_s - job->from_s;
    double bin_s = ceil(length_s / MAX_BINS);
    size_t length = (size_t)ceil(length_s / bin_s);

    while (flows && strcmp(flows->flow.filesystem, filesystem) != 0)
        flows = flows->next;
    if (flows || !(flows = calloc(1, sizeof(*flows) + 4 * length * sizeof(float))))
        return flows;
    flows->row = (float *)(flows + 1);
    flows->row_first = length;
    flows->flow = (struct flow){.bin_s = bin_s,
                                .length = length,
                                .bytes = flows->row + length,
                                .read_bytes = flows->row + 2 * length,
                                .squares = flows->row + 3 * length};
    TEXT_COPY(flows->flow.filesystem, filesystem);
    flows->next = job->flows;
    job->flows = flows;
    return flows;
}

static void finish_row(struct job_flows *flows)
{
    for (size_t i = flows->row_first; i < flows->row_end; i++) {
        flows->flow.bytes[i] += flows->row[i];
        flows->flow.squares[i] += flows->row[i] * flows->row[i];
        flows->row[i] = 0;
    }
    flows->row_first = flows->flow.length;
    flows->row_end = 0;
}

/* The bytes are the job's even where the readings around them reach beyond it. */
static void spread(struct job_flows *flows, double start_s, double end_s, double bytes,
                   double read_bytes)
{
    struct flow *flow = &flows->flow;
    double end = fmin(end_s / flow->bin_s, (double)flow->length);
    double start = fmax(0, fmin(start_s / flow->bin_s, end - 1));
    size_t first = (size_t)start, past = (size_t)ceil(end);

    for (size_t i = first; i < past; i++) {
        double share = (fmin(end, (double)i + 1) - fmax(start, (double)i)) / (end - start);

        flows->row[i] += (float)(share * bytes);
        flow->read_bytes[i] += (float)(share * read_bytes);
    }
    flows->row_first = first < flows->row_first ? first : flows->row_first;
    flows->row_end = past > flows->row_end ? past : flows->row_end;
    flows->step_byte_s += (end_s - start_s) * bytes;
    flow->total_bytes += bytes;
}

/* A requeued job has the same id in several runs. */
static struct measured_job *owner(const struct reading *reading, uint32_t id, double start_s,
                                  double end_s)
{
    size_t low = 0, high = reading->open_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (reading->open[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < reading->open_count && reading->open[low]->id == id; low++)
        if (end_s > reading->open[low]->from_s && start_s < reading->open[low]->to_s)
            return reading->open[low];
    return NULL;
}

static int take_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct reading *reading = arg;
    double start_s = (double)interval->start_ms / 1000, end_s = (double)interval->end_ms / 1000;
    double bytes = (double)interval->read_bytes + (double)interval->write_bytes;
    struct measured_job *job = owner(reading, interval->job, start_s, end_s);

    if (!job || interval->open_start || end_s <= reading->from_s || end_s > reading->to_s)
        return 0;
    if (strcmp(interval->target, reading->target.name) != 0) {
        if (!target_parse(&reading->target, interval->target))
            return error_set(err, "job_stats are stored for '%s', which is no target",
                             interval->target);
        reading->pool = settings_ost_pool(reading->settings, interval->target);
        reading->visit++;
    }

    struct job_flows *flows = flows_on(job, reading->target.filesystem);
    if (!flows)
        return error_no_memory(err);
    if (flows->row_visit != reading->visit)
        finish_row(flows);
    flows->row_visit = reading->visit;
    spread(flows, start_s - job->from_s, end_s - job->from_s, bytes, (double)interval->read_bytes);
    if (reading->pool)
        flows->pool_bytes[reading->pool -
                          settings_filesystem(reading->settings, reading->target.filesystem)
                              ->pools] += bytes;
    return 0;
}

static void release_flows(struct measured_job *job)
{
    while (job->flows) {
        struct job_flows *next = job->flows->next;

        free(job->flows);
        job->flows = next;
    }
}

static const char *pool_of(const struct settings *settings, const struct job_flows *flows)
{
    for (size_t i = 0; i < SETTINGS_MAX_POOLS; i++)
        if (flows->pool_bytes[i] >= POOL_SHARE * flows->flow.total_bytes)
            return settings_filesystem(settings, flows->flow.filesystem)->pools[i].name;
    return "";
}

static int finish_job(const struct settings *settings, struct measured_job *job, struct error *err)
{
    struct job_flows *most = job->flows;
    struct pattern *pattern = &job->shape.pattern;

    if (!most)
        return 0;
    for (struct job_flows *flows = job->flows; flows; flows = flows->next) {
        job->bytes += flows->flow.total_bytes;
        most = flows->flow.total_bytes > most->flow.total_bytes ? flows : most;
    }
    finish_row(most);
    most->flow.step_s = fmax(most->flow.bin_s, most->step_byte_s / most->flow.total_bytes);

    const char *pool = pool_of(settings, most);
    int rc = shape_of_flow(&job->shape, &most->flow,
                           settings_pool_capacity(settings, most->flow.filesystem, pool));

    TEXT_COPY(pattern->pool, pool);
    if (!job->from_start)
        pattern->first_burst_s = pattern->startup_read_bytes = pattern->startup_read_s = 0;
    release_flows(job);
    return rc < 0 ? error_no_memory(err) : 0;
}

/* Those that are still to be measured come first. */
static int compare_starts(const void *a, const void *b)
{
    const struct measured_job *first = a, *second = b;

    if (first->recalled != second->recalled)
        return first->recalled - second->recalled;
    if (first->from_s != second->from_s)
        return first->from_s < second->from_s ? -1 : 1;
    return (first->app > second->app) - (first->app < second->app);
}

static int compare_ids(const void *a, const void *b)
{
    const struct measured_job *first = *(struct measured_job *const *)a;
    const struct measured_job *second = *(struct measured_job *const *)b;

    return first->id != second->id ? (first->id < second->id ? -1 : 1)
                                   : compare_starts(first, second);
}

/* A job stays open until the reading that follows its end must have come. */
static int read_window(struct kb *kb, struct reading *reading, struct error *err)
{
    struct kb_traffic_filter filter = {.from_ms = (int64_t)(reading->from_s * 1000),
                                       .to_ms = (int64_t)(reading->to_s * 1000) + 1};
    size_t count = reading->open_count, kept = 0;

    qsort(reading->open, reading->open_count, sizeof(struct measured_job *), compare_ids);
    if (kb_job_traffic_each(kb, &filter, take_interval, reading, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct measured_job *job = reading->open[i];

        if (job->to_s + reading->settings->history.max_gap_s > reading->to_s) {
            reading->open[i] = reading->open[kept];
            reading->open[kept++] = job;
        } else if (finish_job(reading->settings, job, err) < 0) {
            return -1;
        }
    }
    reading->open_count = kept;
    return reading->keep && kept < count
               ? measured_store_keep(kb, reading->open + kept, count - kept, err)
               : 0;
}

static int read_windows(const struct miner_input *input, struct reading *reading,
                        struct measured_job *jobs, size_t count, struct error *err)
{
    size_t next = 0;

    while (next < count || reading->open_count > 0) {
        if (input->progress.report)
            input->progress.report(input->progress.context, "measuring jobs",
                                   next - reading->open_count, count);
        reading->from_s = reading->open_count > 0 ? reading->to_s : floor(jobs[next].from_s);
        reading->to_s = reading->from_s + WINDOW_S;
        while (next < count && jobs[next].from_s < reading->to_s)
            reading->open[reading->open_count++] = &jobs[next++];
        if (read_window(input->kb, reading, err) < 0)
            return -1;
    }
    return 0;
}

int measured_jobs_read(const struct miner_input *input, struct measured_job *jobs, size_t count,
                       bool keep, struct error *err)
{
    struct reading reading = {.settings = input->settings, .keep = keep};
    size_t unknown = 0;

    if (count == 0)
        return 0;
    if (measured_store_recall(input, jobs, count, err) < 0)
        return -1;
    qsort(jobs, count, sizeof(*jobs), compare_starts);
    while (unknown < count && !jobs[unknown].recalled)
        unknown++;
    reading.open = calloc(count, sizeof(struct measured_job *));

    int rc =
        reading.open ? read_windows(input, &reading, jobs, unknown, err) : error_no_memory(err);

    for (size_t i = 0; i < unknown; i++)
        release_flows(&jobs[i]);
    free(reading.open);
    return rc;
}
