/* Buffers an import's samples by target, stages them an hour at a time, and publishes them. */
#include "knowledgebase/import/import.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/order.h"
#include "knowledgebase/import/batch.h"
#include "knowledgebase/import/import_chunks.h"
#include "knowledgebase/import/replace.h"
#include "knowledgebase/import/staged_darshan.h"
#include "knowledgebase/import/staged_jobs.h"
#include "knowledgebase/import/staged_probes.h"
#include "knowledgebase/import/staged_steps.h"
#include "knowledgebase/series/remove.h"

#define MAX_TARGETS 65536
/* 64 MiB: an hour of 1,000 targets at 2 s, so that their blocks are written whole. */
#define MAX_BUFFERED_SAMPLES ((size_t)1 << 21)
/* Input in order of time gains nothing from waiting longer than this. */
#define MAX_ORDERED_SAMPLES 8192
/* A few may be a reset, or two collectors whose clocks differ a little. */
#define LEAST_MISFITS 3

struct target_buffer {
    struct target_name target;
    struct target_buffer *next; /* whose sample came next the last time: input repeats its order */
    struct samples samples;
    bool unordered;
    int64_t id;       /* 0 until it is needed */
    int64_t first_ms; /* of what was staged; last_ms is -1 for nothing */
    int64_t last_ms;
    struct samples_fit fit;
};

struct kb_import {
    struct kb *kb;
    struct batch batch;
    struct import_chunks chunks;
    struct target_buffer **buffers; /* sorted by name */
    size_t buffer_count;
    size_t buffer_capacity;
    struct target_buffer *latest;
    size_t buffered;
    struct samples known; /* scratch */
    int64_t future_ms;
    bool replaces;
    bool has_jobs, has_steps;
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
    import->future_ms = (int64_t)(clock_now_s() + KB_FUTURE_S) * 1000;
    import->chunks.kb = kb;
    import->batch = (struct batch){.kb = kb, .lock_fd = -1};
    return import;
}

void kb_import_replace(struct kb_import *import)
{
    import->replaces = true;
}

void kb_import_destroy(struct kb_import *import)
{
    if (!import)
        return;
    batch_close(&import->batch, import->published);
    import_chunks_release(&import->chunks);
    if (import->has_jobs)
        staged_jobs_reset(import->kb, NULL);
    if (import->has_steps)
        staged_steps_reset(import->kb, NULL);
    if (import->has_darshan)
        staged_darshan_reset(import->kb, NULL);
    if (import->has_probes)
        staged_probes_reset(import->kb, NULL);
    for (size_t i = 0; i < import->buffer_count; i++) {
        samples_clear(&import->buffers[i]->samples);
        samples_clear(&import->buffers[i]->fit.cut);
        free(import->buffers[i]);
    }
    samples_clear(&import->known);
    free(import->buffers);
    free(import);
}

/* The target's row has no time span, and so is hidden, until it has published samples. */
static int identify(struct kb *kb, struct target_buffer *buffer, struct error *err)
{
    const struct target_name *target = &buffer->target;
    int found =
        db_integer(kb, db_query(kb, err, "SELECT id FROM target WHERE name = ?", "s", target->name),
                   &buffer->id, err);

    if (found != 0)
        return found;
    if (db_run(kb, err, "INSERT INTO target (name, filesystem) VALUES (?, ?)", "ss", target->name,
               target->filesystem) < 0)
        return -1;
    buffer->id = sqlite3_last_insert_rowid(kb->db);
    return 0;
}

/* Stages those of one hour's samples that are new. */
static int stage_hour(struct kb_import *import, struct target_buffer *buffer, struct sample *items,
                      size_t count, struct error *err)
{
    struct store_place place = {
        .hour = items->time_ms / HOUR_MS,
        .target = buffer->id,
        .own_batch = import->batch.id,
        .first_ms = items->time_ms,
        .last_ms = items[count - 1].time_ms,
        .only_own = import->replaces,
    };

    import->known.count = 0;
    if (import->replaces && place.own_batch == 0)
        place.own_batch = -1; /* it has none yet, and 0 is that of merged blocks */
    if (store_load(import->kb, place, &import->known, err) < 0 ||
        samples_subtract(items, &count, &import->known, &buffer->fit, err) < 0)
        return -1;
    if (count == 0)
        return 0;
    if (place.first_ms < buffer->first_ms)
        buffer->first_ms = place.first_ms;
    if (place.last_ms > buffer->last_ms)
        buffer->last_ms = place.last_ms;
    import->counts.new_samples += count;
    return batch_add(&import->batch, buffer->id, items, count, err);
}

/* Gives back the memory too, since input may never return to this target. */
static int drop_staged(struct samples *samples, size_t staged, struct error *err)
{
    struct samples rest = {.count = 0};
    size_t count = samples->count - staged;

    if (samples_reserve(&rest, count, err) < 0)
        return -1;
    for (; rest.count < count; rest.count++)
        rest.items[rest.count] = samples->items[staged + rest.count];
    samples_clear(samples);
    *samples = rest;
    return 0;
}

/* Unless `all`, the latest hour stays in the buffer, where the rest of it can join it. */
static int stage_buffer(struct kb_import *import, struct target_buffer *buffer, bool all,
                        struct error *err)
{
    struct samples *samples = &buffer->samples;
    size_t at = 0;

    if ((buffer->id == 0 && identify(import->kb, buffer, err) < 0) ||
        (buffer->unordered &&
         samples_sort(samples, 0, &import->counts.conflicting_samples, err) < 0))
        return -1;
    buffer->unordered = false;
    while (at < samples->count) {
        struct sample *items = samples->items + at;
        int64_t end_ms = (items->time_ms / HOUR_MS + 1) * HOUR_MS;
        size_t count = samples_before(items, samples->count - at, end_ms);

        if (at + count == samples->count && !all)
            break;
        if (stage_hour(import, buffer, items, count, err) < 0 || db_yield(import->kb, err) < 0)
            return -1;
        at += count;
    }
    return at > 0 ? drop_staged(samples, at, err) : 0;
}

static int stage(struct kb_import *import, bool all, struct error *err)
{
    int status = 0;

    if (db_begin(import->kb, err) < 0)
        return -1;
    import->buffered = 0;
    for (size_t i = 0; i < import->buffer_count && status == 0; i++) {
        status = stage_buffer(import, import->buffers[i], all, err);
        import->buffered += import->buffers[i]->samples.count;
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

static int find_buffer(struct kb_import *import, const char *name, struct target_buffer **buffer,
                       struct error *err)
{
    struct target_name target;

    if (!target_parse(&target, name))
        return error_set(err, "\"%s\" is not a target's name", name);

    size_t at = LOWER_BOUND(i, import->buffer_count,
                            strcmp(import->buffers[i]->target.name, target.name) < 0);

    if (at < import->buffer_count && strcmp(import->buffers[at]->target.name, target.name) == 0) {
        *buffer = import->buffers[at];
        return 0;
    }
    if (import->buffer_count == MAX_TARGETS)
        return error_set(err, "more than %d targets in one import", MAX_TARGETS);
    if (array_reserve(&import->buffers, &import->buffer_capacity, import->buffer_count + 1,
                      sizeof(struct target_buffer *)) < 0 ||
        !(*buffer = malloc(sizeof **buffer)))
        return error_no_memory(err);
    **buffer = (struct target_buffer){.target = target, .first_ms = INT64_MAX, .last_ms = -1};
    memmove(&import->buffers[at + 1], &import->buffers[at],
            (import->buffer_count++ - at) * sizeof(struct target_buffer *));
    import->buffers[at] = *buffer;
    return 0;
}

static int refuse_closed(struct error *err)
{
    return error_set(err, "the import has already failed or been committed");
}

static int take_sample(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct kb_import *import = arg;
    struct target_buffer *buffer = import->latest ? import->latest->next : NULL;

    if (import->closed)
        return refuse_closed(err);
    import->counts.future_records += sample->time_ms > import->future_ms;
    if (sample->kind != COUNTER_BYTES)
        return import_chunks_add_sample(&import->chunks, sample, err);
    if (sample->time_ms < 0 || sample->time_ms >= SAMPLE_TIME_LIMIT_MS)
        return error_set(err, "the time is not within the years 1970 to 9999");
    if ((!buffer || strcmp(buffer->target.name, sample->target) != 0) &&
        find_buffer(import, sample->target, &buffer, err) < 0)
        return -1;
    if (import->latest)
        import->latest->next = buffer;
    import->latest = buffer;

    struct samples *samples = &buffer->samples;

    if (samples->count == samples->capacity && samples_reserve(samples, 1, err) < 0)
        return -1;
    buffer->unordered |=
        samples->count > 0 && sample->time_ms <= samples->items[samples->count - 1].time_ms;
    samples->items[samples->count++] = (struct sample){sample->time_ms, sample->read_bytes,
                                                       sample->write_bytes, sample->cleared_ms};
    if (++import->buffered >= MAX_BUFFERED_SAMPLES ||
        (samples->count == MAX_ORDERED_SAMPLES && !buffer->unordered))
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
    import->counts.future_records +=
        (job->end_s ? job->end_s : job->start_s) > import->future_ms / 1000;
    return staged_jobs_add(import->kb, job, err);
}

static int take_step(void *arg, const struct step_record *step, struct error *err)
{
    struct kb_import *import = arg;

    if (open_stage(import, &import->has_steps, staged_steps_reset, err) < 0)
        return -1;
    return staged_steps_add(import->kb, step, err);
}

static int take_job_sample(void *arg, const struct job_sample *sample, struct error *err)
{
    struct kb_import *import = arg;

    import->counts.future_records += sample->time_ms > import->future_ms;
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
    import->counts.future_records += (int64_t)log->end_s > import->future_ms / 1000;
    return staged_darshan_add(import->kb, log, err);
}

static int take_probe(void *arg, const struct probe_sample *sample, struct error *err)
{
    struct kb_import *import = arg;

    if (open_stage(import, &import->has_probes, staged_probes_reset, err) < 0)
        return -1;
    import->counts.future_records += sample->time_s * 1000 > (double)import->future_ms;
    return staged_probes_add(import->kb, sample, err);
}

struct record_sink kb_import_sink(struct kb_import *import)
{
    return (struct record_sink){
        .arg = import,
        .job = take_job,
        .step = take_step,
        .counters = take_sample,
        .job_counters = take_job_sample,
        .job_census = take_census,
        .pool = take_pool,
        .probe = take_probe,
        .darshan = take_darshan,
    };
}

/* The stored sample wins at its instant while it is there. It gives way if it is the new one cut
 * short, unless other conflicts suggest that this is chance. */
static int resolve_conflicts(struct kb_import *import, const struct target_buffer *buffer,
                             struct error *err)
{
    struct kb_import_counts *counts = &import->counts;
    const struct samples_fit *fit = &buffer->fit;

    if (fit->outside >= LEAST_MISFITS && fit->outside > fit->between / 4)
        counts->misfit_samples += fit->outside;
    if (fit->conflicts > 0) {
        counts->conflicting_samples += fit->conflicts + fit->cut.count;
        counts->new_samples -= fit->cut.count;
        return 0;
    }
    for (size_t i = 0; i < fit->cut.count; i++) {
        struct series_removal removal = {fit->cut.items[i].time_ms,
                                         .to_ms = fit->cut.items[i].time_ms + 1};

        if (series_remove_blocks(import->kb, buffer->id, &removal, err) < 0)
            return -1;
        counts->completed_samples += removal.samples;
    }
    return 0;
}

static int remove_replaced(struct kb_import *import, struct error *err)
{
    struct kb *kb = import->kb;

    if (replace_blocks(kb, import->batch.id, &import->counts, err) < 0 ||
        (import->chunks.staged && replace_chunks(kb, &import->counts, err) < 0))
        return -1;
    return replace_rows(kb, import->has_jobs, import->has_steps, import->has_darshan,
                        import->has_probes, err);
}

static int publish(struct kb_import *import, struct error *err)
{
    if (import->has_jobs && staged_jobs_match(import->kb, err) < 0)
        return -1;
    if ((import->has_jobs &&
         replace_shifted_jobs(import->kb, import->replaces, &import->counts, err) < 0) ||
        (import->replaces && remove_replaced(import, err) < 0))
        return -1;
    for (size_t i = 0; i < import->buffer_count; i++) {
        const struct target_buffer *buffer = import->buffers[i];

        if (resolve_conflicts(import, buffer, err) < 0)
            return -1;
        if (buffer->last_ms >= 0 &&
            db_run(import->kb, err,
                   "UPDATE target SET first_ms = min(ifnull(first_ms, ?1), ?1),"
                   " last_ms = max(ifnull(last_ms, ?2), ?2) WHERE id = ?3",
                   "iii", buffer->first_ms, buffer->last_ms, buffer->id) < 0)
            return -1;
    }
    if (import->has_jobs && staged_jobs_publish(import->kb, &import->counts, err) < 0)
        return -1;
    if (import->has_jobs && import->has_steps && staged_steps_publish(import->kb, err) < 0)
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
    struct error cleaning;

    if (import->closed)
        return refuse_closed(err);
    import->closed = true;
    if (stage(import, true, err) < 0 || import_chunks_stage(&import->chunks, err) < 0 ||
        db_begin(kb, err) < 0 || db_end(kb, publish(import, err), err) < 0)
        return -1;
    import->published = true;
    if (counts)
        *counts = import->counts;
    if (batch_clean_up(&import->batch, &cleaning) < 0)
        diag_warning("the records are stored, but not compacted: %s", cleaning.text);
    return 0;
}
