/* Buffers an import's samples by target, stages them an hour at a time, and publishes them. */
#include "knowledgebase/import/import.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/diag.h"
#include "knowledgebase/import/batch.h"
#include "knowledgebase/import/import_chunks.h"
#include "knowledgebase/import/staged_darshan.h"
#include "knowledgebase/import/staged_jobs.h"
#include "knowledgebase/import/staged_probes.h"

#define MAX_TARGETS 65536
/* 64 MiB: an hour of 1,000 targets at 2 s, so that their blocks are written whole. */
#define MAX_BUFFERED_SAMPLES ((size_t)1 << 21)
/* Input in order of time gains nothing from waiting longer than this. */
#define MAX_ORDERED_SAMPLES 8192

struct lane {
    struct target_name target;
    struct lane *follower; /* whose sample came next the last time: input repeats its order */
    struct samples buffer;
    bool shuffled;
    int64_t id;       /* 0 until it is needed */
    int64_t first_ms; /* of what was staged; last_ms is -1 for nothing */
    int64_t last_ms;
};

struct kb_import {
    struct kb *kb;
    struct batch batch;
    struct import_chunks chunks;
    struct lane **lanes; /* sorted by name */
    size_t lane_count;
    size_t lane_capacity;
    struct lane *latest;
    size_t buffered;
    struct samples known; /* scratch */
    bool has_jobs;
    bool has_darshan;
    bool has_probes;
    bool closed; /* by a failure or the commit */
    bool published;
    struct kb_import_counts counts;
};

struct kb_import *kb_import_begin(struct kb *kb, struct error *err)
{
    struct kb_import *import = calloc(1, sizeof *import);

    if (!import) {
        error_format(err, "out of memory");
        return NULL;
    }
    import->kb = kb;
    import->chunks.kb = kb;
    import->batch = (struct batch){.kb = kb, .lock_fd = -1};
    return import;
}

void kb_import_destroy(struct kb_import *import)
{
    if (!import)
        return;
    batch_close(&import->batch, import->published);
    import_chunks_release(&import->chunks);
    if (import->has_jobs)
        staged_jobs_reset(import->kb, NULL);
    if (import->has_darshan)
        staged_darshan_reset(import->kb, NULL);
    if (import->has_probes)
        staged_probes_reset(import->kb, NULL);
    for (size_t i = 0; i < import->lane_count; i++) {
        samples_clear(&import->lanes[i]->buffer);
        free(import->lanes[i]);
    }
    samples_clear(&import->known);
    free(import->lanes);
    free(import);
}

/* The target's row has no time span, and so is hidden, until it has published samples. */
static int identify(struct kb *kb, struct lane *lane, struct error *err)
{
    const struct target_name *target = &lane->target;
    int found =
        db_integer(kb, db_query(kb, err, "SELECT id FROM target WHERE name = ?", "s", target->name),
                   &lane->id, err);

    if (found != 0)
        return found;
    if (db_run(kb, err, "INSERT INTO target (name, filesystem) VALUES (?, ?)", "ss", target->name,
               target->filesystem) < 0)
        return -1;
    lane->id = sqlite3_last_insert_rowid(kb->db);
    return 0;
}

/* Stages those of one hour's samples that are new. */
static int stage_hour(struct kb_import *import, struct lane *lane, struct sample *items,
                      size_t count, struct error *err)
{
    struct store_place place = {
        .hour = items->time_ms / HOUR_MS,
        .target = lane->id,
        .own_batch = import->batch.id,
        .first_ms = items->time_ms,
        .last_ms = items[count - 1].time_ms,
    };

    import->known.count = 0;
    if (store_load(import->kb, place, &import->known, err) < 0)
        return -1;
    count = samples_subtract(items, count, &import->known, &import->counts.conflicting_samples);
    if (count == 0)
        return 0;
    if (place.first_ms < lane->first_ms)
        lane->first_ms = place.first_ms;
    if (place.last_ms > lane->last_ms)
        lane->last_ms = place.last_ms;
    import->counts.new_samples += count;
    return batch_add(&import->batch, lane->id, items, count, err);
}

/* Gives back the memory too, since input may never return to this target. */
static int drop_staged(struct samples *buffer, size_t staged, struct error *err)
{
    struct samples rest = {.count = 0};
    size_t count = buffer->count - staged;

    if (samples_reserve(&rest, count, err) < 0)
        return -1;
    for (; rest.count < count; rest.count++)
        rest.items[rest.count] = buffer->items[staged + rest.count];
    samples_clear(buffer);
    *buffer = rest;
    return 0;
}

/* Unless `all`, the latest hour stays in the buffer, where the rest of it can join it. */
static int stage_lane(struct kb_import *import, struct lane *lane, bool all, struct error *err)
{
    struct samples *buffer = &lane->buffer;
    size_t at = 0;

    if ((lane->id == 0 && identify(import->kb, lane, err) < 0) ||
        (lane->shuffled && samples_sort(buffer, 0, &import->counts.conflicting_samples, err) < 0))
        return -1;
    lane->shuffled = false;
    while (at < buffer->count) {
        struct sample *items = buffer->items + at;
        int64_t end_ms = (items->time_ms / HOUR_MS + 1) * HOUR_MS;
        size_t count = samples_before(items, buffer->count - at, end_ms);

        if (at + count == buffer->count && !all)
            break;
        if (stage_hour(import, lane, items, count, err) < 0 || db_yield(import->kb, err) < 0)
            return -1;
        at += count;
    }
    return at > 0 ? drop_staged(buffer, at, err) : 0;
}

static int stage(struct kb_import *import, bool all, struct error *err)
{
    int status = 0;

    if (db_begin(import->kb, err) < 0)
        return -1;
    import->buffered = 0;
    for (size_t i = 0; i < import->lane_count && status == 0; i++) {
        status = stage_lane(import, import->lanes[i], all, err);
        import->buffered += import->lanes[i]->buffer.count;
    }
    return db_end(import->kb, status, err);
}

static int make_room(struct kb_import *import, struct error *err)
{
    int status = stage(import, false, err);

    if (status == 0 && import->buffered > MAX_BUFFERED_SAMPLES / 8 * 7)
        status = stage(import, true, err);
    import->closed = status < 0;
    return status;
}

static size_t lanes_before(const struct kb_import *import, const char *name)
{
    size_t low = 0;

    for (size_t high = import->lane_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(import->lanes[middle]->target.name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int find_lane(struct kb_import *import, const char *name, struct lane **lane,
                     struct error *err)
{
    struct target_name target;

    if (!target_parse(&target, name))
        return error_set(err, "\"%s\" is not a target's name", name);

    size_t at = lanes_before(import, target.name);

    if (at < import->lane_count && strcmp(import->lanes[at]->target.name, target.name) == 0) {
        *lane = import->lanes[at];
        return 0;
    }
    if (import->lane_count == MAX_TARGETS)
        return error_set(err, "more than %d targets in one import", MAX_TARGETS);
    if (array_reserve(&import->lanes, &import->lane_capacity, import->lane_count + 1,
                      sizeof(struct lane *)) < 0 ||
        !(*lane = malloc(sizeof **lane)))
        return error_no_memory(err);
    **lane = (struct lane){.target = target, .first_ms = INT64_MAX, .last_ms = -1};
    memmove(&import->lanes[at + 1], &import->lanes[at],
            (import->lane_count++ - at) * sizeof(struct lane *));
    import->lanes[at] = *lane;
    return 0;
}

static int refuse_closed(struct error *err)
{
    return error_set(err, "the import has already failed or been committed");
}

static int take_sample(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct kb_import *import = arg;
    struct lane *lane = import->latest ? import->latest->follower : NULL;

    if (import->closed)
        return refuse_closed(err);
    if (sample->kind != COUNTER_BYTES)
        return import_chunks_add_sample(&import->chunks, sample, err);
    if (sample->time_ms < 0 || sample->time_ms >= SAMPLE_TIME_LIMIT_MS)
        return error_set(err, "the time is not within the years 1970 to 9999");
    if ((!lane || strcmp(lane->target.name, sample->target) != 0) &&
        find_lane(import, sample->target, &lane, err) < 0)
        return -1;
    if (import->latest)
        import->latest->follower = lane;
    import->latest = lane;

    struct samples *buffer = &lane->buffer;

    if (buffer->count == buffer->capacity && samples_reserve(buffer, 1, err) < 0)
        return -1;
    lane->shuffled |=
        buffer->count > 0 && sample->time_ms <= buffer->items[buffer->count - 1].time_ms;
    buffer->items[buffer->count++] = (struct sample){sample->time_ms, sample->read_bytes,
                                                     sample->write_bytes, sample->cleared_ms};
    if (++import->buffered >= MAX_BUFFERED_SAMPLES ||
        (buffer->count == MAX_ORDERED_SAMPLES && !lane->shuffled))
        return make_room(import, err);
    return 0;
}

/* Readies a staging table for its first record. */
static int open_stage(struct kb_import *import, bool *opened,
                      int (*reset)(struct kb *, struct error *), struct error *err)
{
    if (import->closed)
        return refuse_closed(err);
    if (!*opened && reset(import->kb, err) < 0)
        return -1;
    *opened = true;
    return 0;
}

static int take_job(void *arg, const struct job_record *job, struct error *err)
{
    struct kb_import *import = arg;

    if (open_stage(import, &import->has_jobs, staged_jobs_reset, err) < 0)
        return -1;
    return staged_jobs_add(import->kb, job, err);
}

static int take_job_sample(void *arg, const struct job_sample *sample, struct error *err)
{
    struct kb_import *import = arg;

    return import->closed ? refuse_closed(err)
                          : import_chunks_add_job(&import->chunks, sample, err);
}

static int take_census(void *arg, const struct job_census *census, struct error *err)
{
    struct kb_import *import = arg;

    return import->closed ? refuse_closed(err)
                          : import_chunks_add_census(&import->chunks, census, err);
}

static int take_pool(void *arg, const struct pool_record *pool, struct error *err)
{
    struct kb_import *import = arg;

    return import->closed ? refuse_closed(err) : import_chunks_add_pool(&import->chunks, pool, err);
}

static int take_darshan(void *arg, const struct darshan_log *log, struct error *err)
{
    struct kb_import *import = arg;

    if (open_stage(import, &import->has_darshan, staged_darshan_reset, err) < 0)
        return -1;
    return staged_darshan_add(import->kb, log, err);
}

static int take_probe(void *arg, const struct probe_sample *sample, struct error *err)
{
    struct kb_import *import = arg;

    if (open_stage(import, &import->has_probes, staged_probes_reset, err) < 0)
        return -1;
    return staged_probes_add(import->kb, sample, err);
}

struct record_sink kb_import_sink(struct kb_import *import)
{
    return (struct record_sink){
        .arg = import,
        .job = take_job,
        .counters = take_sample,
        .job_counters = take_job_sample,
        .job_census = take_census,
        .pool = take_pool,
        .probe = take_probe,
        .darshan = take_darshan,
    };
}

static int publish(struct kb_import *import, struct error *err)
{
    for (size_t i = 0; i < import->lane_count; i++) {
        const struct lane *lane = import->lanes[i];

        if (lane->last_ms >= 0 &&
            db_run(import->kb, err,
                   "UPDATE target SET first_ms = min(ifnull(first_ms, ?1), ?1),"
                   " last_ms = max(ifnull(last_ms, ?2), ?2) WHERE id = ?3",
                   "iii", lane->first_ms, lane->last_ms, lane->id) < 0)
            return -1;
    }
    if (import->has_jobs && staged_jobs_publish(import->kb, &import->counts.new_jobs, err) < 0)
        return -1;
    if (import->has_darshan &&
        staged_darshan_publish(import->kb, &import->counts.new_jobs, err) < 0)
        return -1;
    if (import->has_probes &&
        staged_probes_publish(import->kb, &import->counts.new_samples, err) < 0)
        return -1;
    if (import_chunks_publish(&import->chunks, &import->counts, err) < 0)
        return -1;
    return batch_publish(&import->batch, err);
}

int kb_import_commit(struct kb_import *import, struct kb_import_counts *counts, struct error *err)
{
    struct kb *kb = import->kb;
    struct error untidy;

    if (import->closed)
        return refuse_closed(err);
    import->closed = true;
    if (stage(import, true, err) < 0 || import_chunks_stage(&import->chunks, err) < 0 ||
        db_begin(kb, err) < 0 || db_end(kb, publish(import, err), err) < 0)
        return -1;
    import->published = true;
    if (counts)
        *counts = import->counts;
    if (batch_tidy(&import->batch, &untidy) < 0)
        diag_warning("the records are stored, but not compacted: %s", untidy.text);
    return 0;
}
