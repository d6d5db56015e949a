/* Sums job_stats by job and hour, and those sums by run. */
#include "knowledgebase/jobstats_totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/idmap.h"
#include "common/order.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/hour_cache.h"
#include "knowledgebase/jobstats.h"
#include "knowledgebase/jobstats_cache.h"
#include "knowledgebase/series/samples.h"

/* Lustre keeps an idle entry for ten minutes, so a job's bytes may be first read that late. */
#define LATE_READING_S 900
/* Of a run, for job_stats to speak for all of it. */
#define COVERED_SHARE 0.9

/* One run on one file system in one hour. The hour cache holds these. */
struct job_total {
    uint32_t job;
    uint32_t first_s, last_s;
    double read_bytes, write_bytes, metadata_ops;
    char filesystem[FILESYSTEM_NAME_SIZE];
};

struct requeue {
    uint32_t job, end_s;
};

struct jobstats_spans {
    struct job_stats_span *items;
    size_t count;
};

struct jobstats_totals {
    struct job_total *items; /* by job, once all are read */
    size_t count, capacity;
    struct requeue *requeues; /* by job and time */
    size_t requeue_count, requeue_capacity;
    struct jobstats_spans osts, mdts;
    int64_t hour;        /* that is being summed */
    struct idmap places; /* of its totals in `items`, counting from 1 */
};

static int read_requeues(struct kb *kb, struct jobstats_totals *totals, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT CAST(id AS INTEGER), end_s FROM job WHERE state IN"
                 " ('REQUEUED', 'PREEMPTED', 'NODE_FAIL', 'RESIZING') ORDER BY 1, 2",
                 "");
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        if (ARRAY_RESERVE(totals->requeues, totals->requeue_capacity, totals->requeue_count + 1) <
            0) {
            sqlite3_reset(row);
            return error_no_memory(err);
        }
        totals->requeues[totals->requeue_count++] = (struct requeue){
            (uint32_t)sqlite3_column_int64(row, 0), (uint32_t)sqlite3_column_int64(row, 1)};
    }
    return status;
}

/* The end of the job's run before that time; 0 in its first. */
static uint32_t requeued_before(const struct jobstats_totals *totals, uint32_t job, int64_t time_s)
{
    const struct requeue *list = totals->requeues;
    uint32_t end_s = 0;

    for (size_t i = LOWER_BOUND(k, totals->requeue_count, list[k].job < job);
         i < totals->requeue_count && list[i].job == job && list[i].end_s <= time_s; i++)
        end_s = list[i].end_s;
    return end_s;
}

static int add_interval(void *arg, const struct job_interval *interval, struct error *err)
{
    struct jobstats_totals *totals = arg;
    uint32_t start_s = (uint32_t)(interval->start_ms / 1000);
    uint32_t end_s = (uint32_t)(interval->end_ms / 1000), requeued_s;
    struct job_total *total;
    size_t *place;

    if (interval->job == 0 || interval->end_ms / HOUR_MS != totals->hour)
        return 0;
    requeued_s = requeued_before(totals, interval->job, start_s);
    if (!(place = idmap_obtain(&totals->places, interval->job, sizeof *place)) ||
        ARRAY_RESERVE(totals->items, totals->capacity, totals->count + 1) < 0)
        return error_no_memory(err);
    total = &totals->items[*place ? *place - 1 : 0];
    if (!*place || requeued_before(totals, total->job, total->first_s) != requeued_s ||
        strcmp(total->filesystem, interval->filesystem) != 0) {
        total = &totals->items[totals->count];
        *total = (struct job_total){interval->job, start_s, .last_s = end_s};
        TEXT_COPY(total->filesystem, interval->filesystem);
        *place = ++totals->count;
    }
    total->first_s = start_s < total->first_s ? start_s : total->first_s;
    total->last_s = end_s > total->last_s ? end_s : total->last_s;
    total->read_bytes += (double)interval->read_bytes;
    total->write_bytes += (double)interval->write_bytes;
    total->metadata_ops += (double)interval->metadata_ops;
    return 0;
}

static int sum_hour(struct kb *kb, struct jobstats_totals *totals, struct hour_key key, bool keep,
                    struct error *err)
{
    struct kb_traffic_filter filter = {.from_ms = key.hour * HOUR_MS - 1,
                                       .to_ms = (key.hour + 1) * HOUR_MS};
    size_t first = totals->count;
    int status;

    totals->hour = key.hour;
    status = kb_job_stats_each(kb, &filter, add_interval, totals, err);
    idmap_clear(&totals->places);
    if (status < 0 || !keep)
        return status;
    return hour_cache_put(kb, key, totals->count > first ? &totals->items[first] : NULL,
                          (totals->count - first) * sizeof *totals->items, err);
}

static int add_hour(struct kb *kb, struct jobstats_totals *totals, struct hour_key key, bool keep,
                    struct error *err)
{
    void *data = NULL;
    size_t size = 0;
    int status = hour_cache_get(kb, key, &data, &size, err);
    size_t count = size / sizeof *totals->items;

    if (status == 0)
        return sum_hour(kb, totals, key, keep, err);
    if (status > 0 && ARRAY_RESERVE(totals->items, totals->capacity, totals->count + count) < 0)
        status = error_no_memory(err);
    for (size_t i = 0; status > 0 && i < count; i++) {
        totals->items[totals->count] = ((struct job_total *)data)[i];
        totals->items[totals->count++].filesystem[FILESYSTEM_NAME_SIZE - 1] = '\0';
    }
    free(data);
    return status;
}

/* An interval at the hour's edge has a reading in the hour beside it. */
static uint64_t fingerprint_of(const struct kb *kb, const struct jobstats_totals *totals,
                               const struct job_stats_fingerprint *hours, size_t count,
                               size_t index)
{
    uint64_t hash = hash_text(HASH_START + sizeof(struct job_total), kb->jobid_pattern);

    hash = hash_bytes(hash, &kb->max_gap_ms, sizeof kb->max_gap_ms);
    for (size_t i = index ? index - 1 : 0; i < count && i <= index + 1; i++)
        hash = hash_bytes(hash, &hours[i], sizeof hours[i]);
    for (size_t i = 0; i < totals->requeue_count; i++) {
        int64_t hours_ago = hours[index].hour - totals->requeues[i].end_s / 3600;

        if (hours_ago == 0 || hours_ago == 1)
            hash = hash_bytes(hash, &totals->requeues[i], sizeof totals->requeues[i]);
    }
    return hash;
}

static int by_job(const void *a, const void *b)
{
    const struct job_total *left = a, *right = b;

    return COMPARE(left->job, right->job);
}

static int read_hours(struct kb *kb, struct jobstats_totals *totals, int64_t from_s, bool keep,
                      struct error *err)
{
    struct job_stats_fingerprint *hours;
    size_t count;
    int status = kb_job_stats_fingerprints(kb, &hours, &count, err);

    if (status == 0 && count > 0 &&
        (read_requeues(kb, totals, err) < 0 ||
         kb_job_stats_spans(kb, NULL, &totals->osts.items, &totals->osts.count, err) < 0 ||
         kb_job_metadata_spans(kb, NULL, &totals->mdts.items, &totals->mdts.count, err) < 0))
        status = -1;
    for (size_t i = 0; status >= 0 && i < count; i++) {
        struct hour_key key = {HOUR_JOB_TOTALS, .hour = hours[i].hour};

        if (key.hour < from_s / 3600)
            continue;
        key.fingerprint = fingerprint_of(kb, totals, hours, count, i);
        status = add_hour(kb, totals, key, keep, err);
    }
    free(hours);
    if (totals->count > 0)
        qsort(totals->items, totals->count, sizeof *totals->items, by_job);
    return status;
}

struct jobstats_totals *jobstats_totals_read(struct kb *kb, int64_t from_s, bool keep,
                                             struct error *err)
{
    struct jobstats_totals *totals = calloc(1, sizeof *totals);

    if ((totals ? read_hours(kb, totals, from_s, keep, err) : error_no_memory(err)) >= 0)
        return totals;
    jobstats_totals_destroy(totals);
    return NULL;
}

void jobstats_totals_destroy(struct jobstats_totals *totals)
{
    if (!totals)
        return;
    free(totals->items);
    free(totals->requeues);
    free(totals->osts.items);
    free(totals->mdts.items);
    free(totals);
}

/* The counters are cumulative, so a job that has entries needs only a reading near its end. That a
 * job has none means something only if they were read all along. */
static bool covers(const struct jobstats_spans *spans, const struct job_record *job, bool seen)
{
    double start_ms = 1000.0 * (double)job->start_s, end_ms = 1000.0 * (double)job->end_s;
    double covered_ms = 0, needed_ms = COVERED_SHARE * (end_ms - start_ms);

    for (const struct job_stats_span *span = spans->items; span < spans->items + spans->count;
         span++) {
        double first_ms = (double)span->first_ms, last_ms = (double)span->last_ms;

        if (seen && last_ms >= start_ms + needed_ms && first_ms <= end_ms + 1000.0 * LATE_READING_S)
            return true;
        covered_ms += fmax(0, fmin(last_ms, end_ms) - fmax(first_ms, start_ms));
    }
    return covered_ms >= needed_ms;
}

void jobstats_totals_find(const struct jobstats_totals *totals, const struct job_record *job,
                          struct job_io *io)
{
    const struct job_total *most = NULL;
    struct job_total sum = {0};
    uint32_t requeued_s;
    uint64_t id;

    /* Where no entry names a job, the clients' jobid_var is not set. */
    if (totals->count == 0 || !units_parse_count(job->id, &id) || id > UINT32_MAX)
        return;
    requeued_s = requeued_before(totals, (uint32_t)id, job->start_s);
    for (size_t i = LOWER_BOUND(k, totals->count, totals->items[k].job < id);
         i < totals->count && totals->items[i].job == id; i++) {
        const struct job_total *total = &totals->items[i];

        if (requeued_before(totals, total->job, total->first_s) != requeued_s ||
            total->last_s < job->start_s || total->first_s > job->end_s + LATE_READING_S)
            continue;
        sum.read_bytes += total->read_bytes;
        sum.write_bytes += total->write_bytes;
        sum.metadata_ops += total->metadata_ops;
        if (!most || total->read_bytes + total->write_bytes > most->read_bytes + most->write_bytes)
            most = total;
    }
    if (covers(&totals->osts, job, sum.read_bytes + sum.write_bytes > 0)) {
        io->source = IO_JOB_STATS;
        io->read_bytes = sum.read_bytes;
        io->write_bytes = sum.write_bytes;
    }
    if (covers(&totals->mdts, job, sum.metadata_ops > 0))
        io->metadata_ops = sum.metadata_ops;
    io->filesystem = most ? most->filesystem : "";
}
