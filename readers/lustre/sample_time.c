/* Gives Lustre's records their time, and delivers them. */
#include "readers/lustre/sample_time.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/job_sample.h"
#include "common/text.h"

/* A date is cut to the second and is taken a moment before its dump. While it agrees this well
 * with the server's own clock, that clock gives the better intervals. */
#define AGREEMENT_MS 5000
#define ADD_DATES "put a line from `date +%%s` before each dump"

struct sample_time sample_time_start(struct reading *reading)
{
    return (struct sample_time){
        .reading = reading,
        .targets = {"targets", NAMES_TARGETS_MAX, .item_size = sizeof(struct lustre_target)},
    };
}

struct lustre_target *sample_time_target(struct sample_time *timing, const char *name,
                                         struct error *err)
{
    struct lustre_target *target = names_find(&timing->targets, name, err);
    struct target_name parsed;

    if (target && !*target->name) {
        TEXT_COPY(target->name, name);
        target->is_mdt = target_parse_mdt(&parsed, name);
    }
    return target;
}

static int64_t later_ms(int64_t a_ms, int64_t b_ms)
{
    return a_ms > b_ms ? a_ms : b_ms;
}

/* 0 when importing. */
static int64_t collector_ms(const struct sample_time *timing)
{
    const struct reader_options *options = timing->reading->options;

    return options->collector_ms ? options->collector_ms(options->collector_arg) : 0;
}

/* Sets the target and time of one kind's `sample`, and hands it to `reading_KIND`. */
#define DELIVER(kind, sample)                                           \
    ((sample).target = record.target->name, (sample).time_ms = time_ms, \
     reading_##kind(timing->reading, &(sample), err))

static struct job_sample job_of(const struct lustre_record *record)
{
    struct job_sample job;
    size_t size;

    if (!record->is_packed)
        return *record->job;
    size = job_sample_unpack(&job, record->packed_job);
    job.jobid = record->packed_job + size;
    return job;
}

static bool pack_job(struct lustre_record *record)
{
    struct job_sample job = job_of(record);
    char numbers[JOB_SAMPLE_PACKED_MAX];
    size_t size = job_sample_pack(&job, numbers), id_size = strlen(job.jobid) + 1;

    record->is_packed = true;
    if ((record->packed_job = malloc(size + id_size)))
        memcpy(mempcpy(record->packed_job, numbers, size), job.jobid, id_size);
    return record->packed_job != NULL;
}

static int deliver(struct sample_time *timing, struct lustre_record record, int64_t time_ms,
                   struct error *err)
{
    struct job_sample job;

    timing->latest_ms = time_ms;
    switch (record.kind) {
    case LUSTRE_COUNTERS:
        return DELIVER(sample, record.counters);
    case LUSTRE_JOB:
        job = job_of(&record);
        return DELIVER(job_sample, job);
    default:
        return DELIVER(census, record.census);
    }
}

static int keep(struct lustre_records *records, struct lustre_record record, struct error *err)
{
    if (ARRAY_RESERVE(records->items, records->capacity, records->count + 1) < 0 ||
        (record.kind == LUSTRE_JOB && !pack_job(&record)))
        return error_no_memory(err);
    records->items[records->count++] = record;
    return 0;
}

void lustre_records_clear(struct lustre_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        if (records->items[i].kind == LUSTRE_JOB)
            free(records->items[i].packed_job);
    free(records->items);
    *records = (struct lustre_records){0};
}

static bool is_full(const struct sample_time *timing)
{
    return timing->waiting.count + timing->waiting_jobs >= SAMPLE_TIME_WAITING_MAX;
}

/* A time since boot waits: the file's own time is that of its last dump. */
static int deliver_or_keep(struct sample_time *timing, struct lustre_record record, int64_t time_ms,
                           struct error *err)
{
    struct lustre_target *target = record.target;

    if (time_ms >= TIMESTAMP_MIN_MS)
        return deliver(timing, record, time_ms, err);
    if (is_full(timing))
        return error_set(err, "more than the limit of %d records count from boot: " ADD_DATES,
                         SAMPLE_TIME_WAITING_MAX);
    if (!target->first_waiting_ms || time_ms < target->first_waiting_ms)
        target->first_waiting_ms = time_ms;
    target->last_waiting_ms = later_ms(target->last_waiting_ms, time_ms);
    record.uptime_ms = time_ms;
    return keep(&timing->waiting, record, err);
}

static int deliver_space(struct sample_time *timing, struct lustre_target *target, int64_t time_ms,
                         struct error *err)
{
    struct lustre_record record = {
        LUSTRE_COUNTERS, .target = target,
        .counters = {COUNTER_SPACE, .values = {target->free_bytes, target->total_bytes}}};

    if (!target->has_space || target->total_bytes == 0 || time_ms == 0)
        return 0;
    target->has_space = false;
    if (target->free_bytes <= target->total_bytes)
        return deliver_or_keep(timing, record, time_ms, err);
    reading_skip(timing->reading, "OST with more free space than space|OSTs with more free space "
                                  "than space");
    return 0;
}

int sample_time_set_free(struct sample_time *timing, struct lustre_target *target, uint64_t bytes,
                         int64_t date_ms, struct error *err)
{
    target->free_bytes = bytes;
    target->has_space = true;
    return sample_time_set_total(timing, target, target->total_bytes, date_ms, err);
}

/* Without a time, the space waits for the target's next stats. */
int sample_time_set_total(struct sample_time *timing, struct lustre_target *target, uint64_t bytes,
                          int64_t date_ms, struct error *err)
{
    int64_t now_ms = collector_ms(timing);

    target->total_bytes = bytes;
    return deliver_space(timing, target, now_ms ? now_ms : date_ms, err);
}

/* Turns *time_ms into epoch time if a date allows. That is taken as the time of the target's first
 * stats after it. */
static int uptime_to_epoch(struct lustre_target *target, int64_t date_ms, int64_t *time_ms,
                           struct error *err)
{
    if (date_ms == target->date_ms && *time_ms < target->stats_ms)
        return error_set(err, "the clock of %s went back, as after a reboot: " ADD_DATES,
                         target->name);
    if (date_ms && date_ms != target->date_ms &&
        llabs(target->boot_ms + *time_ms - date_ms) > AGREEMENT_MS)
        target->boot_ms = date_ms - *time_ms;
    *time_ms += target->boot_ms;
    return 0;
}

int sample_time_add(struct sample_time *timing, struct lustre_record record, int64_t snapshot_ms,
                    int64_t date_ms, struct error *err)
{
    struct lustre_target *target = record.target;
    int64_t time_ms = snapshot_ms;

    if (snapshot_ms < TIMESTAMP_MIN_MS && timing->reading->options->collector_ms)
        return deliver(timing, record, collector_ms(timing), err);
    if (snapshot_ms == 0 && date_ms == 0)
        return error_set(err, "%s has no snapshot_time: " ADD_DATES, target->name);
    if (snapshot_ms == 0)
        time_ms = date_ms;
    else if (snapshot_ms < TIMESTAMP_MIN_MS && uptime_to_epoch(target, date_ms, &time_ms, err) < 0)
        return -1;
    target->date_ms = date_ms;
    target->stats_ms = snapshot_ms;
    if (deliver_or_keep(timing, record, time_ms, err) < 0)
        return -1;
    return deliver_space(timing, target, time_ms, err);
}

int sample_time_add_job(struct sample_time *timing, struct job_dump *dump,
                        const struct job_sample *sample, struct error *err)
{
    struct lustre_record record = {LUSTRE_JOB, .target = dump->target, .job = sample};

    dump->entries++;
    if (timing->reading->options->collector_ms) {
        if (!dump->time_ms)
            dump->time_ms = collector_ms(timing);
        return deliver(timing, record, dump->time_ms, err);
    }
    if (is_full(timing))
        return error_set(err, "more than the limit of %d entries of job_stats at once",
                         SAMPLE_TIME_WAITING_MAX);
    dump->time_ms = later_ms(dump->time_ms, sample->active_ms);
    timing->waiting_jobs++;
    return keep(&dump->waiting, record, err);
}

/* The latest of the times that the dump cannot have come before, or 0. */
static int64_t dump_time_ms(const struct sample_time *timing, const struct job_dump *dump)
{
    struct lustre_target *target = dump->target;
    int64_t time_ms = later_ms(dump->time_ms, target->stats_ms);

    if (timing->reading->options->collector_ms)
        return dump->time_ms ? dump->time_ms : collector_ms(timing);
    if (dump->entries == 0 && target->jobs_ms)
        time_ms = later_ms(time_ms, target->jobs_ms + 1);
    target->jobs_ms = time_ms;
    if (time_ms < TIMESTAMP_MIN_MS && dump->date_ms == target->date_ms)
        time_ms += target->boot_ms;
    return later_ms(time_ms, dump->date_ms);
}

int sample_time_end_dump(struct sample_time *timing, struct job_dump *dump, bool whole,
                         struct error *err)
{
    struct lustre_record census = {
        LUSTRE_CENSUS, .target = dump->target,
        .census = {.entries = dump->entries, .of_mdt = dump->target->is_mdt}};
    int64_t time_ms = dump_time_ms(timing, dump);
    int status = 0;

    timing->waiting_jobs -= dump->waiting.count;
    if (time_ms == 0 && dump->entries > 0)
        status = error_set(err, "the job_stats of %s have no snapshot_time: " ADD_DATES,
                           dump->target->name);
    for (size_t i = 0; i < dump->waiting.count && status == 0; i++)
        status = deliver_or_keep(timing, dump->waiting.items[i], time_ms, err);
    lustre_records_clear(&dump->waiting);
    if (status < 0 || !whole)
        return status;
    timing->reading->report->censuses++;
    return time_ms ? deliver_or_keep(timing, census, time_ms, err) : 0;
}

static int guess_boot(struct sample_time *timing, struct lustre_target *target, struct error *err)
{
    struct reading *reading = timing->reading;
    const struct reader_options *options = reading->options;
    struct boot_guess guess = {
        .target = target->name,
        .boot_ms = reading->written_ms - target->last_waiting_ms,
        .first_ms = target->first_waiting_ms,
        .last_ms = target->last_waiting_ms,
    };

    if (guess.boot_ms < TIMESTAMP_MIN_MS)
        return error_set(
            err,
            "the clock of %s counts from boot, and the file's own time is no guide: " ADD_DATES,
            target->name);
    if (options->resolve_boot && options->resolve_boot(options->boot_arg, &guess, err) < 0)
        return -1;
    target->boot_ms = guess.boot_ms;
    if (!*reading->report->warning)
        text_append(
            reading->report->warning, sizeof reading->report->warning,
            "its clock counts from boot, as in Lustre 2.15.0 and 2.15.1, so it was dated by "
            "when the file, or the first of that boot, was written; to be exact, " ADD_DATES);
    return 0;
}

int sample_time_finish(struct sample_time *timing, struct error *err)
{
    for (size_t i = 0; i < timing->targets.count; i++) {
        struct lustre_target *target = names_at(&timing->targets, i);

        if (target->last_waiting_ms && guess_boot(timing, target, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < timing->waiting.count; i++) {
        struct lustre_record record = timing->waiting.items[i];

        if (deliver(timing, record, record.target->boot_ms + record.uptime_ms, err) < 0)
            return -1;
    }

    int64_t end_ms = timing->latest_ms ? timing->latest_ms : timing->reading->written_ms;

    for (size_t i = 0; i < timing->targets.count; i++)
        if (deliver_space(timing, names_at(&timing->targets, i), later_ms(end_ms, TIMESTAMP_MIN_MS),
                          err) < 0)
            return -1;
    return 0;
}

void sample_time_release(struct sample_time *timing)
{
    lustre_records_clear(&timing->waiting);
    names_release(&timing->targets);
}
