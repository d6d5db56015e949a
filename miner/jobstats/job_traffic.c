/* Reads chosen jobs' traffic from job_stats, a window of time after the other. */
#include "miner/jobstats/job_traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/order.h"
#include "common/text.h"
#include "knowledgebase/jobstats.h"
#include "knowledgebase/ost_inventory.h"
#include "miner/jobstats/cache.h"

#define WINDOW_S (6 * 3600.0)
#define MAX_BINS 16384
#define POOL_SHARE 0.9

/* One job's traffic on one file system, while it is gathered. */
struct fs_traffic {
    struct fs_traffic *next;
    struct job_series series;
    /* One OST's bytes. Its intervals come together, but perhaps under several ids. */
    float *row;
    size_t row_first, row_end;
    size_t row_visit;
    double step_byte_s;       /* each interval's length, weighted by its bytes */
    double weighted_capacity; /* each OST's capacity, weighted likewise */
    struct {
        char name[POOL_NAME_SIZE];
        double bytes;
    } pools[SETTINGS_MAX_POOLS];
};

struct job_window {
    const struct settings *settings;
    struct job_measurement **open; /* those in the window, by id */
    size_t open_count;
    bool keep;
    double from_s; /* the window, which owns the intervals that end in (from_s, to_s] */
    double to_s;
    struct target_name target;
    struct ost_inventory inventory;
    struct ost_properties ost; /* of that target */
    size_t visit;              /* counts the changes of target */
};

static struct fs_traffic *traffic_on(struct job_measurement *job, const char *filesystem)
{
    struct fs_traffic *traffic = job->traffic;
    double length_s = job->to_s - job->from_s;
    double bin_s = ceil(length_s / MAX_BINS);
    size_t length = (size_t)ceil(length_s / bin_s);

    while (traffic && strcmp(traffic->series.filesystem, filesystem) != 0)
        traffic = traffic->next;
    if (traffic || !(traffic = calloc(1, sizeof(*traffic) + 4 * length * sizeof(float))))
        return traffic;
    traffic->row = (float *)(traffic + 1);
    traffic->row_first = length;
    traffic->series = (struct job_series){.bin_s = bin_s,
                                          .length = length,
                                          .bytes = traffic->row + length,
                                          .read_bytes = traffic->row + 2 * length,
                                          .squares = traffic->row + 3 * length};
    TEXT_COPY(traffic->series.filesystem, filesystem);
    traffic->next = job->traffic;
    job->traffic = traffic;
    return traffic;
}

static void finish_row(struct fs_traffic *traffic)
{
    for (size_t i = traffic->row_first; i < traffic->row_end; i++) {
        traffic->series.bytes[i] += traffic->row[i];
        traffic->series.squares[i] += traffic->row[i] * traffic->row[i];
        traffic->row[i] = 0;
    }
    traffic->row_first = traffic->series.length;
    traffic->row_end = 0;
}

/* The bytes are the job's even where the readings around them reach beyond it. */
static void spread(struct fs_traffic *traffic, double start_s, double end_s, double bytes,
                   double read_bytes)
{
    struct job_series *series = &traffic->series;
    double end = fmin(end_s / series->bin_s, (double)series->length);
    double start = fmax(0, fmin(start_s / series->bin_s, end - 1));
    size_t first = (size_t)start, past = (size_t)ceil(end);

    for (size_t i = first; i < past; i++) {
        double share = (fmin(end, (double)i + 1) - fmax(start, (double)i)) / (end - start);

        traffic->row[i] += (float)(share * bytes);
        series->read_bytes[i] += (float)(share * read_bytes);
    }
    traffic->row_first = first < traffic->row_first ? first : traffic->row_first;
    traffic->row_end = past > traffic->row_end ? past : traffic->row_end;
    traffic->step_byte_s += (end_s - start_s) * bytes;
    series->total_bytes += bytes;
}

/* The place of the first open job whose id in job_stats is not below `id`. */
static size_t first_with(const struct job_window *window, uint32_t id)
{
    return LOWER_BOUND(i, window->open_count, window->open[i]->stats_id < id);
}

static void add_ost_bytes(struct fs_traffic *traffic, const struct ost_properties *ost,
                          double bytes)
{
    traffic->weighted_capacity += ost->capacity_bytes_per_s * bytes;
    for (size_t i = 0; *ost->pool && i < SETTINGS_MAX_POOLS; i++)
        if (!*traffic->pools[i].name || strcmp(traffic->pools[i].name, ost->pool) == 0) {
            TEXT_COPY(traffic->pools[i].name, ost->pool);
            traffic->pools[i].bytes += bytes;
            return;
        }
}

static int add_interval(struct job_window *window, struct job_measurement *job,
                        const struct job_interval *interval, struct error *err)
{
    double start_s = (double)interval->start_ms / 1000, end_s = (double)interval->end_ms / 1000;
    double bytes = job->share * ((double)interval->read_bytes + (double)interval->write_bytes);

    if (strcmp(interval->target, window->target.name) != 0) {
        if (!(interval->of_mdt ? target_parse_mdt : target_parse)(&window->target,
                                                                  interval->target))
            return error_set(err, "job_stats are stored for '%s', which is no target",
                             interval->target);
        window->ost = ost_inventory_find(&window->inventory, window->settings, &window->target);
        window->visit++;
    }

    struct fs_traffic *traffic = traffic_on(job, window->target.filesystem);
    if (!traffic)
        return error_no_memory(err);
    if (traffic->row_visit != window->visit)
        finish_row(traffic);
    traffic->row_visit = window->visit;
    spread(traffic, start_s - job->from_s, end_s - job->from_s, bytes,
           job->share * (double)interval->read_bytes);
    add_ost_bytes(traffic, &window->ost, bytes);
    return 0;
}

/* A requeued job has the same id in several runs, and a heterogeneous one in several at once. */
static int take_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct job_window *window = arg;
    double start_s = (double)interval->start_ms / 1000, end_s = (double)interval->end_ms / 1000;

    if ((interval->read_bytes == 0 && interval->write_bytes == 0) || interval->open_start ||
        end_s <= window->from_s || end_s > window->to_s)
        return 0;
    for (size_t i = first_with(window, interval->job);
         i < window->open_count && window->open[i]->stats_id == interval->job; i++) {
        struct job_measurement *job = window->open[i];

        if (end_s <= job->from_s || start_s >= job->to_s)
            continue;
        if (add_interval(window, job, interval, err) < 0)
            return -1;
        if (job->share == 1)
            break;
    }
    return 0;
}

static void release_traffic(struct job_measurement *job)
{
    while (job->traffic) {
        struct fs_traffic *next = job->traffic->next;

        free(job->traffic);
        job->traffic = next;
    }
}

static const char *pool_of(const struct fs_traffic *traffic)
{
    for (size_t i = 0; i < SETTINGS_MAX_POOLS; i++)
        if (traffic->pools[i].bytes >= POOL_SHARE * traffic->series.total_bytes)
            return traffic->pools[i].name;
    return "";
}

static int finish_job(struct job_measurement *job, struct error *err)
{
    struct fs_traffic *most = job->traffic;
    struct pattern *pattern = &job->result.pattern;

    if (!most)
        return 0;
    for (struct fs_traffic *traffic = job->traffic; traffic; traffic = traffic->next) {
        job->bytes += traffic->series.total_bytes;
        most = traffic->series.total_bytes > most->series.total_bytes ? traffic : most;
    }
    finish_row(most);
    most->series.step_s = fmax(most->series.bin_s, most->step_byte_s / most->series.total_bytes);

    const char *pool = pool_of(most);
    int rc = job_pattern_find(&job->result, &most->series,
                              most->weighted_capacity / most->series.total_bytes);

    TEXT_COPY(pattern->pool, pool);
    if (!job->from_start)
        pattern->first_burst_s = pattern->startup_read_bytes = pattern->startup_read_s = 0;
    release_traffic(job);
    return rc < 0 ? error_no_memory(err) : 0;
}

/* Those that are still to be measured come first. */
static int compare_starts(const void *a, const void *b)
{
    const struct job_measurement *first = a, *second = b;

    if (first->cached != second->cached)
        return first->cached - second->cached;
    if (first->from_s != second->from_s)
        return first->from_s < second->from_s ? -1 : 1;
    return COMPARE(first->app, second->app);
}

static int compare_ids(const void *a, const void *b)
{
    const struct job_measurement *first = *(struct job_measurement *const *)a;
    const struct job_measurement *second = *(struct job_measurement *const *)b;

    return first->stats_id != second->stats_id ? (first->stats_id < second->stats_id ? -1 : 1)
                                               : compare_starts(first, second);
}

/* A job stays open until the reading that follows its end must have come. */
static int read_window(struct kb *kb, struct job_window *window, struct error *err)
{
    struct kb_traffic_filter filter = {.from_ms = (int64_t)(window->from_s * 1000),
                                       .to_ms = (int64_t)(window->to_s * 1000) + 1};
    size_t count = window->open_count, kept = 0;

    qsort(window->open, window->open_count, sizeof(struct job_measurement *), compare_ids);
    if (kb_job_stats_each(kb, &filter, take_interval, window, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct job_measurement *job = window->open[i];

        if (job->to_s + window->settings->history.max_gap_s > window->to_s) {
            window->open[i] = window->open[kept];
            window->open[kept++] = job;
        } else if (finish_job(job, err) < 0) {
            return -1;
        }
    }
    window->open_count = kept;
    return window->keep && kept < count
               ? job_cache_store(kb, window->open + kept, count - kept, err)
               : 0;
}

static int read_windows(const struct miner_input *input, struct job_window *window,
                        struct job_measurement *jobs, size_t count, struct error *err)
{
    size_t next = 0;

    while (next < count || window->open_count > 0) {
        progress_tell(&input->progress, "measuring jobs", next - window->open_count, count);
        window->from_s = window->open_count > 0 ? window->to_s : floor(jobs[next].from_s);
        window->to_s = window->from_s + WINDOW_S;
        while (next < count && jobs[next].from_s < window->to_s)
            window->open[window->open_count++] = &jobs[next++];
        if (read_window(input->kb, window, err) < 0)
            return -1;
    }
    return 0;
}

int job_traffic_read(const struct miner_input *input, struct job_measurement *jobs, size_t count,
                     bool keep, struct error *err)
{
    struct job_window window = {.settings = input->settings, .keep = keep};
    size_t unknown = 0;

    if (count == 0)
        return 0;
    if (job_cache_load(input, jobs, count, err) < 0)
        return -1;
    qsort(jobs, count, sizeof(*jobs), compare_starts);
    while (unknown < count && !jobs[unknown].cached)
        unknown++;
    window.open = calloc(count, sizeof(struct job_measurement *));

    int rc =
        window.open ? ost_inventory_read(&window.inventory, input->kb, err) : error_no_memory(err);

    if (rc == 0)
        rc = read_windows(input, &window, jobs, unknown, err);
    ost_inventory_release(&window.inventory);

    for (size_t i = 0; i < unknown; i++)
        release_traffic(&jobs[i]);
    free(window.open);
    return rc;
}
