/* Turns the stored readings of job_stats into intervals. */
#include "knowledgebase/jobstats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/jobid_pattern.h"
#include "knowledgebase/series/jobstats_chunk.h"

/* No site expires entries faster than this. */
#define EXPIRY_MIN_MS 60000
/* An entry's time and counters are not printed at one instant. */
#define PRINTING_MS 2000
#define FORGET_MS (24 * HOUR_MS)

struct jobstats_walk {
    struct kb *kb;
    const struct kb_traffic_filter *filter;
    kb_job_interval_fn *visit;
    void *arg;
    struct jobstats_chunk jobs; /* between chunks: each entry's last reading, and the last census */
};

/* Of the operations that every source reports, so that a change of source is no restart. */
static bool operations_fell(const struct job_reading *before, const struct job_reading *now)
{
    for (int i = OPERATION_OPEN; i <= OPERATION_SYNC; i++)
        if (now->operations[i] < before->operations[i])
            return true;
    return false;
}

/* Whether the entry was dropped and made again between two readings. A job that checkpoints every
 * half hour shows the same counters each time, so a fall is not the only sign. */
static bool has_restarted(const struct job_reading *before, const struct job_reading *now,
                          bool of_mdt, int64_t census_ms)
{
    if (now->read_bytes < before->read_bytes || now->write_bytes < before->write_bytes ||
        (of_mdt && operations_fell(before, now)))
        return true;
    if (now->made_ms && before->made_ms)
        return now->made_ms != before->made_ms;
    if (now->active_ms && now->active_ms == before->active_ms)
        return false;
    if (census_ms > before->last_ms)
        return true;
    return now->requests && now->requests <= before->requests && before->active_ms &&
           now->active_ms - before->active_ms >= EXPIRY_MIN_MS &&
           now->active_ms - before->last_ms >= PRINTING_MS;
}

bool job_sample_restarted(const struct job_sample *before, const struct job_sample *now,
                          int64_t census_ms)
{
    struct job_reading from = job_reading_of(before), to = job_reading_of(now);

    return has_restarted(&from, &to, now->of_mdt, census_ms);
}

static void subtract(struct job_interval *interval, const struct job_reading *before)
{
    bool counted = operations_commonest(before->operations) != NULL;

    interval->read_bytes -= before->read_bytes;
    interval->write_bytes -= before->write_bytes;
    for (int i = 0; i < OPERATION_COUNT; i++) {
        uint64_t *count = &interval->operations[i];

        *count = counted && *count > before->operations[i] ? *count - before->operations[i] : 0;
    }
}

/* `before` is the entry's previous reading, or NULL. */
static struct job_interval interval_between(const struct job_reading *before,
                                            const struct job_reading *now, bool of_mdt,
                                            int64_t census_ms)
{
    struct job_interval interval = {
        .of_mdt = of_mdt,
        .jobid = now->id,
        .start_ms = before && before->last_ms > census_ms ? before->last_ms : census_ms,
        .end_ms = now->first_ms,
        .read_bytes = now->read_bytes,
        .write_bytes = now->write_bytes,
    };

    memcpy(interval.operations, now->operations, sizeof interval.operations);
    if (before && !has_restarted(before, now, of_mdt, census_ms))
        subtract(&interval, before);
    interval.metadata_ops = of_mdt ? operations_metadata(interval.operations) : 0;
    /* The entry's own times are the server's, so they only ever narrow the collector's. */
    if (now->made_ms >= TIMESTAMP_MIN_MS && now->made_ms > interval.start_ms &&
        now->made_ms <= interval.end_ms)
        interval.start_ms = now->made_ms;
    if (now->active_ms >= TIMESTAMP_MIN_MS && now->active_ms > interval.start_ms &&
        now->active_ms < interval.end_ms)
        interval.end_ms = now->active_ms;
    interval.open_start = interval.start_ms == 0;
    if (interval.open_start)
        interval.start_ms = interval.end_ms;
    return interval;
}

static int visit_readings(struct jobstats_walk *walk, const struct chunk *chunk, struct error *err)
{
    bool of_mdt = chunk->kind == CHUNK_MDT_JOBS;
    struct target_name target;

    if (!(of_mdt ? target_parse_mdt : target_parse)(&target, chunk->target))
        return error_set(err, "job_stats are stored for '%s', which is no target", chunk->target);
    for (size_t i = 0; i < walk->jobs.count; i++) {
        const struct job_reading *now = &walk->jobs.readings[i];

        if (now->first_ms < chunk->first_ms)
            continue;

        bool follows = i > 0 && strcmp(now[-1].id, now->id) == 0;
        struct job_interval interval =
            interval_between(follows ? now - 1 : NULL, now, of_mdt,
                             jobstats_chunk_census_before(&walk->jobs, now->first_ms));

        if ((!interval.read_bytes && !interval.write_bytes && !interval.metadata_ops) ||
            !chunk_in_range(walk->filter, interval.start_ms, interval.end_ms))
            continue;
        interval.target = chunk->target;
        interval.filesystem = target.filesystem;
        interval.job = jobid_pattern_job(walk->kb->jobid_pattern, now->id);
        if (walk->visit(walk->arg, &interval, err) < 0)
            return -1;
    }
    return 0;
}

/* Keeps only what a walk that began at this chunk would know too. */
static void carry_over(struct jobstats_chunk *jobs, const struct chunk *chunk)
{
    int64_t since_ms = chunk->whole ? chunk->first_ms : chunk->last_ms - FORGET_MS;
    size_t kept = 0;

    for (size_t i = 0; i < jobs->count; i++) {
        const struct job_reading *reading = &jobs->readings[i];

        if (reading->last_ms >= since_ms &&
            (i + 1 == jobs->count || strcmp(reading->id, reading[1].id) != 0))
            jobs->readings[kept++] = *reading;
    }
    jobs->count = kept;
    if (jobs->census_count > 1) {
        jobs->censuses_ms[0] = jobs->censuses_ms[jobs->census_count - 1];
        jobs->census_count = 1;
    }
}

static int walk_chunk(void *arg, const struct chunk *chunk, bool first, struct error *err)
{
    struct jobstats_walk *walk = arg;

    if (first)
        jobstats_chunk_clear(&walk->jobs);
    if (jobstats_chunk_decode(&walk->jobs, chunk, err) < 0)
        return chunk_damaged(walk->kb, chunk, err);
    jobstats_chunk_normalize(&walk->jobs);
    if (visit_readings(walk, chunk, err) < 0)
        return -1;
    carry_over(&walk->jobs, chunk);
    return 0;
}

static int walk_kind(struct kb *kb, enum chunk_kind kind, const struct kb_traffic_filter *filter,
                     kb_job_interval_fn *visit, void *arg, struct error *err)
{
    struct jobstats_walk walk = {.kb = kb, .filter = filter, .visit = visit, .arg = arg};
    int status = chunk_each(kb, kind, filter, walk_chunk, &walk, err);

    jobstats_chunk_clear(&walk.jobs);
    return status;
}

int kb_job_traffic_each(struct kb *kb, const struct kb_traffic_filter *filter,
                        kb_job_interval_fn *visit, void *arg, struct error *err)
{
    return walk_kind(kb, CHUNK_JOBS, filter, visit, arg, err);
}

int kb_job_metadata_each(struct kb *kb, const struct kb_traffic_filter *filter,
                         kb_job_interval_fn *visit, void *arg, struct error *err)
{
    return walk_kind(kb, CHUNK_MDT_JOBS, filter, visit, arg, err);
}

int kb_job_stats_each(struct kb *kb, const struct kb_traffic_filter *filter,
                      kb_job_interval_fn *visit, void *arg, struct error *err)
{
    if (kb_job_traffic_each(kb, filter, visit, arg, err) < 0)
        return -1;
    return kb_job_metadata_each(kb, filter, visit, arg, err);
}

static int find_spans(struct kb *kb, enum chunk_kind kind, const char *filesystem,
                      struct job_stats_span **spans, size_t *count, struct error *err)
{
    sqlite3_stmt *row =
        db_query(kb, err,
                 "SELECT min(first_ms), max(last_ms) FROM sheet WHERE kind = ?1"
                 " AND (?2 IS NULL OR substr(target, 1, length(?2 || ?3)) = ?2 || ?3)"
                 " GROUP BY first_ms / 600000 ORDER BY 1",
                 "iss", (int64_t)kind, filesystem, kind == CHUNK_JOBS ? "-OST" : "-MDT");
    size_t capacity = 0;
    int status;

    *spans = NULL;
    *count = 0;
    while ((status = db_row(kb, row, err)) > 0) {
        int64_t first_ms = sqlite3_column_int64(row, 0);

        if (*count == 0 || first_ms - (*spans)[*count - 1].last_ms > kb->max_gap_ms) {
            if (*count > 0 && (double)first_ms / 1000 > clock_now_s() + KB_FUTURE_S &&
                (double)(*spans)[*count - 1].last_ms / 1000 < clock_now_s() + KB_FUTURE_S)
                continue; /* from a wrong clock */
            if (ARRAY_RESERVE(*spans, capacity, *count + 1) < 0) {
                sqlite3_reset(row);
                return error_no_memory(err);
            }
            (*spans)[(*count)++].first_ms = first_ms;
        }
        (*spans)[*count - 1].last_ms = sqlite3_column_int64(row, 1);
    }
    return status;
}

int kb_job_stats_spans(struct kb *kb, const char *filesystem, struct job_stats_span **spans,
                       size_t *count, struct error *err)
{
    return find_spans(kb, CHUNK_JOBS, filesystem, spans, count, err);
}

int kb_job_metadata_spans(struct kb *kb, const char *filesystem, struct job_stats_span **spans,
                          size_t *count, struct error *err)
{
    return find_spans(kb, CHUNK_MDT_JOBS, filesystem, spans, count, err);
}

struct share_sums {
    const struct kb_traffic_filter *filter;
    struct job_share *share;
};

static double part_in_range(const struct kb_traffic_filter *filter, int64_t start_ms,
                            int64_t end_ms)
{
    int64_t from_ms = start_ms > filter->from_ms ? start_ms : filter->from_ms;
    int64_t to_ms = filter->to_ms && filter->to_ms < end_ms ? filter->to_ms : end_ms;

    return end_ms > start_ms ? (double)(to_ms - from_ms) / (double)(end_ms - start_ms) : 1;
}

static int sum_ost(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct share_sums *sums = arg;

    (void)err;
    sums->share->ost_bytes += ((double)interval->read_bytes + (double)interval->write_bytes) *
                              part_in_range(sums->filter, interval->start_ms, interval->end_ms);
    return 0;
}

static int sum_job(void *arg, const struct job_interval *interval, struct error *err)
{
    struct share_sums *sums = arg;
    double *sum = interval->job ? &sums->share->job_bytes : &sums->share->nameless_bytes;

    (void)err;
    *sum += ((double)interval->read_bytes + (double)interval->write_bytes) *
            part_in_range(sums->filter, interval->start_ms, interval->end_ms);
    return 0;
}

int kb_job_share(struct kb *kb, const struct kb_traffic_filter *filter, struct job_share *share,
                 struct error *err)
{
    struct share_sums sums = {filter, share};

    *share = (struct job_share){0};
    if (kb_traffic_each(kb, filter, sum_ost, &sums, err) < 0 ||
        kb_job_traffic_each(kb, filter, sum_job, &sums, err) < 0)
        return -1;
    share->unattributed_bytes = fmax(share->nameless_bytes, share->ost_bytes - share->job_bytes);
    return 0;
}
