/* Takes the differences between readings of job_stats. */
#include "daemon/load/job_entries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/jobid_pattern.h"
#include "knowledgebase/jobstats.h"

#define MAX_TARGETS (2 * LOAD_MAX_OSTS)
#define MAX_AHEAD_S 300 /* one such reading would make all that follow look late */

typedef int compare_fn(const void *key, const void *member);

/* Where `key` stands or would stand in a sorted array. */
static size_t lower_bound(const void *key, const void *items, size_t count, size_t size,
                          compare_fn *compare, bool *found)
{
    size_t low = 0, high = count;

    *found = false;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = compare(key, (const char *)items + middle * size);

        if ((*found = order == 0))
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Makes room at `at`, in an array that has the capacity. */
#define OPEN_GAP(items, count, at) \
    memmove(&(items)[(at) + 1], &(items)[at], ((count)++ - (at)) * sizeof(__typeof__(*(items))))

static int compare_target(const void *key, const void *member)
{
    return strcmp(key, (*(struct entry_target *const *)member)->name.name);
}

static struct entry_target *obtain_target(struct job_entries *entries, const char *name,
                                          bool of_mdt)
{
    struct entry_target added = {.of_mdt = of_mdt, .named_s = -INFINITY}, *target;
    bool found;
    size_t at = lower_bound(name, entries->targets, entries->target_count,
                            sizeof(struct entry_target *), compare_target, &found);

    if (found)
        return entries->targets[at];
    if (!(of_mdt ? target_parse_mdt : target_parse)(&added.name, name) ||
        strcmp(added.name.name, name) != 0 || entries->target_count == MAX_TARGETS ||
        ARRAY_RESERVE(entries->targets, entries->target_capacity, entries->target_count + 1) < 0 ||
        !(target = malloc(sizeof *target)))
        return NULL;
    *target = added;
    OPEN_GAP(entries->targets, entries->target_count, at);
    return entries->targets[at] = target;
}

static bool is_ahead(int64_t time_ms, struct clock_pair now)
{
    return (double)time_ms / 1000 > now.epoch_s + MAX_AHEAD_S;
}

static double steady_time_s(int64_t time_ms, struct clock_pair now)
{
    return now.steady_s - fmax(0, now.epoch_s - (double)time_ms / 1000);
}

/* The target, which has been read at `time_ms`. NULL if the reading is of no use. */
static struct entry_target *note_reading(struct job_entries *entries, const char *name, bool of_mdt,
                                         int64_t time_ms, double max_gap_s, struct clock_pair now)
{
    struct entry_target *target;

    if (time_ms <= 0 || is_ahead(time_ms, now) || !(target = obtain_target(entries, name, of_mdt)))
        return NULL;
    if (is_ahead(target->newest_ms, now) ||
        (double)(time_ms - target->newest_ms) / 1000 > max_gap_s) {
        target->newest_ms = target->census_ms = 0;
        target->since_s = steady_time_s(time_ms, now);
    }
    if (time_ms > target->newest_ms) {
        target->previous_ms = target->newest_ms;
        target->newest_ms = time_ms;
        target->newest_s = steady_time_s(time_ms, now);
    }
    return target;
}

struct id_key {
    uint32_t job;
    const char *text, *filesystem;
};

/* As load_job_compare, and then by the whole text. */
static int compare_id(const void *key, const void *member)
{
    const struct id_key *a = key;
    const struct lustre_id *b = *(struct lustre_id *const *)member;
    int order;

    if (a->job != b->job)
        return a->job < b->job ? -1 : 1;
    if ((a->job == 0 && (order = strncmp(a->text, b->text, LOAD_ID_SIZE - 1))) ||
        (order = strcmp(a->filesystem, b->filesystem)))
        return order;
    return strcmp(a->text, b->text);
}

static struct lustre_id *obtain_id(struct job_entries *entries, const struct id_key *key)
{
    size_t size = strlen(key->text) + 1;
    struct lustre_id *id;
    bool found;
    size_t at = lower_bound(key, entries->ids, entries->id_count, sizeof(struct lustre_id *),
                            compare_id, &found);

    if (found)
        return entries->ids[at];
    if (entries->id_count == JOB_ENTRIES_MAX_IDS ||
        ARRAY_RESERVE(entries->ids, entries->id_capacity, entries->id_count + 1) < 0 ||
        !(id = malloc(sizeof *id + size)))
        return NULL;
    *id = (struct lustre_id){key->job, key->filesystem, .first_s = INFINITY};
    memcpy(id->text, key->text, size);
    OPEN_GAP(entries->ids, entries->id_count, at);
    return entries->ids[at] = id;
}

static int compare_entry(const void *key, const void *member)
{
    uintptr_t a = (uintptr_t)key, b = (uintptr_t)((const struct id_entry *)member)->target;

    return (a > b) - (a < b);
}

static struct id_entry *obtain_entry(struct job_entries *entries, struct lustre_id *id,
                                     struct entry_target *target)
{
    struct id_entry added = {.target = target};
    bool found;
    size_t at = lower_bound(target, id->entries, id->count, sizeof added, compare_entry, &found);

    if (found)
        return &id->entries[at];
    if (entries->entry_count == JOB_ENTRIES_MAX)
        return NULL;
    if (id->count == id->capacity) { /* in smaller steps than ARRAY_RESERVE's */
        size_t capacity = id->count + id->count / 4 + 1;
        struct id_entry *larger = reallocarray(id->entries, capacity, sizeof added);

        if (!larger)
            return NULL;
        id->entries = larger;
        id->capacity = capacity;
    }
    if (target->of_mdt &&
        !(added.metadata = calloc(OPERATION_COUNT - DATA_OPERATIONS, sizeof *added.metadata)))
        return NULL;
    OPEN_GAP(id->entries, id->count, at);
    id->entries[at] = added;
    entries->entry_count++;
    return &id->entries[at];
}

/* Whether Lustre has dropped the entry and made it again since its last reading. */
static bool has_restarted(const struct id_entry *before, const struct job_sample *now)
{
    struct job_sample last = {
        .time_ms = before->time_ms,
        .active_ms = before->active_ms,
        .made_ms = before->made_ms,
        .read_bytes = before->read_bytes,
        .write_bytes = before->write_bytes,
        .requests = before->requests,
        .of_mdt = now->of_mdt,
    };

    return now->requests < last.requests ||
           job_sample_restarted(&last, now, before->target->census_ms);
}

/* Returns the growth. A `per_count` of 0 leaves no rate. */
static uint32_t update_counter(struct entry_counter *counter, uint64_t count, bool from_zero,
                               double per_count)
{
    uint32_t growth = (uint32_t)count - (from_zero ? 0 : counter->count);

    if (!from_zero && growth > INT32_MAX)
        growth = 0; /* it fell */
    *counter = (struct entry_counter){(uint32_t)count, (float)(growth * per_count)};
    return growth;
}

/* Adds `amount`, which is spread evenly over the `length_s` before `end_s`. */
static void add_decayed(struct decayed_sum *total, double amount, double length_s, double end_s)
{
    if (amount == 0)
        return;
    if (total->sum == 0 || end_s > total->as_of_s) {
        total->sum *= exp(fmin(0, total->as_of_s - end_s) / LOAD_JOB_DECAY_S);
        total->as_of_s = end_s;
    }
    total->sum += amount * -expm1(-length_s / LOAD_JOB_DECAY_S) * LOAD_JOB_DECAY_S / length_s *
                  exp((end_s - total->as_of_s) / LOAD_JOB_DECAY_S);
}

/* Without a `length_s`, nothing says when the counters grew, and they only become the baseline. */
static void update_entry(struct lustre_id *id, struct id_entry *entry,
                         const struct job_sample *sample, bool from_zero, double length_s,
                         double end_s)
{
    double per_count = length_s > 0 ? 1 / length_s : 0, metadata_ops = 0;
    double read_bytes = (double)(sample->read_bytes - (from_zero ? 0 : entry->read_bytes));
    double write_bytes = (double)(sample->write_bytes - (from_zero ? 0 : entry->write_bytes));

    for (int i = 0; i < DATA_OPERATIONS; i++)
        update_counter(&entry->data[i], sample->operations[i], from_zero, per_count);
    for (int i = DATA_OPERATIONS; entry->metadata && i < OPERATION_COUNT; i++)
        metadata_ops += update_counter(&entry->metadata[i - DATA_OPERATIONS], sample->operations[i],
                                       from_zero, per_count);
    entry->read_bytes_per_s = (float)(read_bytes * per_count);
    entry->write_bytes_per_s = (float)(write_bytes * per_count);
    entry->time_ms = sample->time_ms;
    entry->active_ms = sample->active_ms;
    entry->made_ms = sample->made_ms;
    entry->read_bytes = sample->read_bytes;
    entry->write_bytes = sample->write_bytes;
    entry->requests = sample->requests;
    if (length_s <= 0 || read_bytes + write_bytes + metadata_ops == 0)
        return;
    id->first_s = fmin(id->first_s, end_s - length_s);
    add_decayed(&id->bytes, read_bytes + write_bytes, length_s, end_s);
    add_decayed(&id->metadata_ops, metadata_ops, length_s, end_s);
}

void job_entries_add(struct job_entries *entries, const struct history_settings *history,
                     const struct job_sample *sample, struct clock_pair now)
{
    struct entry_target *target = note_reading(entries, sample->target, sample->of_mdt,
                                               sample->time_ms, history->max_gap_s, now);
    struct id_key key = {jobid_pattern_job(history->jobid_pattern, sample->jobid), sample->jobid,
                         target ? target->name.filesystem : NULL};
    struct lustre_id *id;
    struct id_entry *entry;
    double length_s;
    bool from_zero;

    if (!target)
        return;
    if (!(id = obtain_id(entries, &key)) || !(entry = obtain_entry(entries, id, target))) {
        diag_limited(&entries->no_room,
                     "some jobs are not measured: job_stats have over %d ids or %d entries, or "
                     "memory has run out",
                     JOB_ENTRIES_MAX_IDS, JOB_ENTRIES_MAX);
        return;
    }
    if (key.job)
        target->named_s = target->newest_s;
    if (is_ahead(entry->time_ms, now))
        entry->time_ms = 0; /* the clock has stepped back */
    if (sample->time_ms <= entry->time_ms)
        return;
    from_zero = entry->time_ms == 0 || has_restarted(entry, sample);
    length_s = (double)(sample->time_ms - (from_zero && target->census_ms > entry->time_ms
                                               ? target->census_ms
                                               : entry->time_ms)) /
               1000;
    update_entry(id, entry, sample, from_zero, length_s <= history->max_gap_s ? length_s : 0,
                 steady_time_s(sample->time_ms, now));
}

void job_entries_census(struct job_entries *entries, const struct history_settings *history,
                        const struct job_census *census, struct clock_pair now)
{
    struct entry_target *target = note_reading(entries, census->target, census->of_mdt,
                                               census->time_ms, history->max_gap_s, now);

    if (target && census->time_ms > target->census_ms)
        target->census_ms = census->time_ms;
}

/* Until its census, the newest reading may still be on its way to this entry. */
bool job_entries_is_current(const struct id_entry *entry)
{
    const struct entry_target *target = entry->target;

    return entry->time_ms >=
           (target->census_ms == target->newest_ms ? target->newest_ms : target->previous_ms);
}

static void expire_id(struct job_entries *entries, struct lustre_id *id, double before_s)
{
    size_t kept = 0;

    for (size_t i = 0; i < id->count; i++) {
        const struct id_entry *entry = &id->entries[i];
        const struct entry_target *target = entry->target;

        if (target->newest_s - (double)(target->newest_ms - entry->time_ms) / 1000 < before_s)
            free(entry->metadata);
        else
            id->entries[kept++] = *entry;
    }
    entries->entry_count -= id->count - kept;
    id->count = kept;
}

void job_entries_expire(struct job_entries *entries, double max_gap_s, double steady_s)
{
    size_t kept = 0;

    for (size_t i = 0; i < entries->id_count; i++) {
        struct lustre_id *id = entries->ids[i];

        expire_id(entries, id, steady_s - max_gap_s);
        if (id->count > 0) {
            entries->ids[kept++] = id;
        } else {
            free(id->entries);
            free(id);
        }
    }
    entries->id_count = kept;
    /* Its entries have gone, so one that comes again is not new since that census. */
    for (size_t i = 0; i < entries->target_count; i++)
        if (entries->targets[i]->newest_s < steady_s - max_gap_s)
            entries->targets[i]->census_ms = 0;
}

void job_entries_release(struct job_entries *entries)
{
    job_entries_expire(entries, 0, INFINITY);
    for (size_t i = 0; i < entries->target_count; i++)
        free(entries->targets[i]);
    free(entries->targets);
    free(entries->ids);
    *entries = (struct job_entries){0};
}
