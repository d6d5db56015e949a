/* Gathers series into records. */
#include "readers/metrics/scrape.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/target.h"
#include "common/units.h"

#define SLOTS ((size_t)2 * SCRAPE_MAX_ENTRIES)
#define BIT(field) (1U << (field))

struct scrape_entry {
    uint64_t key; /* a hash of all that tells entries apart */
    int64_t time_ms;
    uint64_t server; /* a hash of the instance: in a failover two may report one target */
    uint32_t target; /* places in the texts */
    uint32_t jobid;  /* 0: the target's own figures */
    uint16_t has;    /* a bit for each field */
    uint16_t lost;   /* the same, for those whose value was NaN */
    bool of_mdt;
    bool of_telegraf;
    uint8_t label_counts[SERIES_FIELDS]; /* of the unknown labels of each field's series */
    uint32_t label_hashes[SERIES_FIELDS];
    uint64_t values[SERIES_FIELDS];
    uint64_t operations[OPERATION_COUNT];
};

static uint32_t *slot_of(const struct scrape *scrape, uint64_t key)
{
    size_t at = (key ^ key >> 32) % SLOTS;

    while (scrape->slots[at] && scrape->entries[scrape->slots[at] - 1].key != key)
        at = (at + 1) % SLOTS;
    return &scrape->slots[at];
}

/* Series come one after the other, so the entry before mostly has the same text. */
static int keep_text(struct scrape *scrape, const char *text, uint32_t likely, uint32_t *place)
{
    size_t size = strlen(text) + 1;

    if (likely && strcmp(scrape->texts + likely, text) == 0) {
        *place = likely;
        return 0;
    }
    *place = scrape->text_bytes ? scrape->text_bytes : 1;
    if (ARRAY_RESERVE(scrape->texts, scrape->text_capacity, *place + size) < 0)
        return -1;
    memcpy(scrape->texts + *place, text, size);
    scrape->text_bytes = *place + size;
    return 0;
}

static int find_entry(struct scrape *scrape, const struct metric_series *series, const char *name,
                      int64_t time_ms, struct scrape_entry **entry, struct error *err)
{
    const char *jobid = series->jobid ? series->jobid : "";
    struct scrape_entry added = {.time_ms = time_ms}, before = {0};
    struct target_name target;
    uint32_t *slot;

    if (!scrape->slots && !(scrape->slots = calloc(SLOTS, sizeof *scrape->slots)))
        return error_no_memory(err);
    added.server = hash_text(HASH_START, series->instance ? series->instance : "");
    added.server = hash_text(added.server, series->host ? series->host : "");
    added.key = hash_bytes(added.server, &time_ms, sizeof time_ms);
    added.key = hash_text(hash_text(added.key, name), jobid);
    if (!*(slot = slot_of(scrape, added.key))) {
        if (!target_parse_mdt(&target, name) && !target_parse(&target, name))
            return error_set(err, "'%.80s' is not a target's name", name);
        scrape->full =
            scrape->count == SCRAPE_MAX_ENTRIES || scrape->text_bytes > SCRAPE_MAX_TEXT_BYTES;
        if (scrape->full)
            return error_set(err,
                             "more than %d readings of targets and jobs at once, or %d MiB "
                             "of their names",
                             SCRAPE_MAX_ENTRIES, SCRAPE_MAX_TEXT_BYTES >> 20);
        if (scrape->count > 0)
            before = scrape->entries[scrape->count - 1];
        if (keep_text(scrape, target.name, before.target, &added.target) < 0 ||
            (*jobid && keep_text(scrape, jobid, before.jobid, &added.jobid) < 0) ||
            ARRAY_RESERVE(scrape->entries, scrape->capacity, scrape->count + 1) < 0)
            return error_no_memory(err);
        scrape->entries[scrape->count] = added;
        *slot = ++scrape->count;
    }
    *entry = &scrape->entries[*slot - 1];
    return 0;
}

bool scrape_parse_value(const char *text, uint64_t *value)
{
    double real;

    if (units_parse_count(text, value))
        return true;
    if (!units_parse_real(text, &real) || real < 0 || real >= 0x1p64)
        return false;
    *value = (uint64_t)real;
    return true;
}

/* Of the series of one counter, those with the fewest labels count: a further label marks a part of
 * it, or a second count. Where that does not settle it, the counter is not known. */
static bool is_chosen(struct scrape *scrape, struct scrape_entry *entry,
                      const struct metric_series *series, const struct series_meaning *meaning,
                      uint64_t number)
{
    enum series_field field = meaning->field;
    uint8_t count = series->other_count < UINT8_MAX ? (uint8_t)series->other_count : UINT8_MAX;

    if (!(entry->has & BIT(field)) || count < entry->label_counts[field]) {
        entry->has |= BIT(field);
        entry->lost &= ~BIT(field);
        entry->label_counts[field] = count;
        entry->label_hashes[field] = series->other_hash;
        entry->values[field] = 0;
        if (meaning->merge == SERIES_BUCKET)
            entry->values[SERIES_SERVICE_US] = 0;
        if (field == SERIES_OPERATIONS)
            memset(entry->operations, 0, sizeof entry->operations);
    }
    if (count > entry->label_counts[field])
        return false;
    if (series->other_hash == entry->label_hashes[field] ||
        (meaning->merge == SERIES_REPLACE && number == entry->values[field]))
        return true;
    entry->lost |= BIT(field);
    reading_warn(
        scrape->reading,
        "left out %.60s where its series differ only in labels that are not known, such as "
        "%.40s: they may be copies or parts",
        series->name, series->other ? series->other : "opsize");
    return false;
}

static void add_operation(struct scrape_entry *entry, const char *name, uint64_t count)
{
    int operation = name ? operation_parse(name) : OPERATION_OTHER;

    /* Reads and writes may come under two names. */
    entry->operations[operation] =
        count + (operation == OPERATION_OTHER ? entry->operations[operation] : 0);
}

int scrape_add(struct scrape *scrape, const struct metric_series *series, int64_t time_ms,
               const char *value, struct error *err)
{
    bool lost = strcmp(value, "NaN") == 0;
    struct series_meaning meaning;
    struct scrape_entry *entry;
    uint64_t number = 0, *kept;

    if (!series_interpret(series, &meaning))
        return 0;
    if (!lost && !scrape_parse_value(value, &number))
        return error_set(err, "the value of %s is not a number from 0 to 2^64", series->name);
    if (find_entry(scrape, series, meaning.target, time_ms, &entry, err) < 0)
        return -1;
    entry->of_mdt = meaning.of_mdt;
    entry->of_telegraf = meaning.of_telegraf;
    if (!is_chosen(scrape, entry, series, &meaning, number))
        return 0;
    entry->lost |= lost ? BIT(meaning.field) : 0;
    if (meaning.field == SERIES_OPERATIONS)
        add_operation(entry, meaning.operation, number);
    if (meaning.of_telegraf && meaning.merge == SERIES_LARGER && number % SERIES_BULK_BYTES != 0)
        return 0;
    kept = &entry->values[meaning.field];
    if (meaning.merge == SERIES_ADD || meaning.merge == SERIES_BUCKET)
        *kept += number;
    else if (meaning.merge == SERIES_REPLACE || number > *kept)
        *kept = number;
    if (meaning.merge == SERIES_BUCKET)
        entry->values[SERIES_SERVICE_US] += number * series_bucket_us(series);
    return 0;
}

static bool has_all(const struct scrape_entry *entry, unsigned fields)
{
    return (entry->has & ~entry->lost & fields) == fields;
}

/* Lustre leaves out a counter that is zero, and so do the exporters. */
static bool has_bytes(const struct scrape *scrape, const struct scrape_entry *entry)
{
    unsigned both = BIT(SERIES_READ_BYTES) | BIT(SERIES_WRITE_BYTES);

    return (entry->has & both) && has_all(entry, scrape->cut ? both : entry->has & both);
}

/* An MDT's entry has many counters, and nothing tells whether a cut input lost one. */
static bool has_job(const struct scrape *scrape, const struct scrape_entry *entry)
{
    if (entry->of_mdt || !entry->of_telegraf)
        return entry->of_mdt ? !entry->lost && !scrape->cut : has_bytes(scrape, entry);
    if (entry->values[SERIES_LARGEST_BYTES] > 0)
        return has_all(entry, BIT(SERIES_READ_BYTES) | BIT(SERIES_WRITE_BYTES));
    if (entry->values[SERIES_READ_BYTES] > 0 || entry->values[SERIES_WRITE_BYTES] > 0)
        reading_skip(scrape->reading, SERIES_MICROSECONDS);
    return false;
}

static int deliver_target(struct scrape *scrape, const struct scrape_entry *entry,
                          struct error *err)
{
    const char *target = scrape->texts + entry->target;
    const uint64_t *values = entry->values;
    int64_t time_ms = entry->time_ms;
    bool dated = values[SERIES_STARTED_S] >= TIMESTAMP_MIN_MS / 1000 &&
                 values[SERIES_STARTED_S] <= UINT32_MAX;
    int64_t cleared_ms = dated ? (int64_t)values[SERIES_STARTED_S] * 1000 : 0;
    bool has_requests = has_all(entry, BIT(SERIES_REQUESTS)) && !scrape->cut;
    struct counter_sample bytes = {
        COUNTER_BYTES, target, time_ms,
        .values = {values[SERIES_READ_BYTES], values[SERIES_WRITE_BYTES]},
        .cleared_ms = cleared_ms};
    struct counter_sample service = {
        entry->of_mdt ? COUNTER_METADATA : COUNTER_SERVICE, target, time_ms,
        .values = {values[SERIES_REQUESTS], has_all(entry, BIT(SERIES_SERVICE_US)) || !entry->of_mdt
                                                ? values[SERIES_SERVICE_US]
                                                : 0},
        .cleared_ms = entry->of_mdt ? cleared_ms : 0};
    struct counter_sample space = {
        COUNTER_SPACE, target, time_ms,
        .values = {values[SERIES_FREE_KIB] * 1024, values[SERIES_TOTAL_KIB] * 1024}};

    if (entry->of_mdt)
        return has_requests ? reading_sample(scrape->reading, &service, err) : 0;
    if ((has_bytes(scrape, entry) && reading_sample(scrape->reading, &bytes, err) < 0) ||
        (has_requests && reading_sample(scrape->reading, &service, err) < 0))
        return -1;
    if (!has_all(entry, BIT(SERIES_FREE_KIB) | BIT(SERIES_TOTAL_KIB)) || space.total_bytes == 0)
        return 0;
    return reading_sample(scrape->reading, &space, err);
}

static int deliver_job(struct scrape *scrape, const struct scrape_entry *entry, struct error *err)
{
    struct job_sample sample = {
        .target = scrape->texts + entry->target,
        .jobid = scrape->texts + entry->jobid,
        .time_ms = entry->time_ms,
        .read_bytes = entry->values[SERIES_READ_BYTES],
        .write_bytes = entry->values[SERIES_WRITE_BYTES],
        .requests = entry->operations[OPERATION_READ] + entry->operations[OPERATION_WRITE] +
                    operations_metadata(entry->operations),
        .largest_bytes = entry->values[SERIES_LARGEST_BYTES],
        .of_mdt = entry->of_mdt,
    };

    memcpy(sample.operations, entry->operations, sizeof sample.operations);
    return reading_job_sample(scrape->reading, &sample, err);
}

/* By time, target and server: equal for the entries of one scrape of one target. */
static int by_time_and_target(const void *left, const void *right, void *arg)
{
    const struct scrape *scrape = arg;
    const struct scrape_entry *a = &scrape->entries[*(const uint32_t *)left];
    const struct scrape_entry *b = &scrape->entries[*(const uint32_t *)right];
    int order;

    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    order = strcmp(scrape->texts + a->target, scrape->texts + b->target);
    return order ? order : (a->server > b->server) - (a->server < b->server);
}

static int deliver_group(struct scrape *scrape, const uint32_t *places, size_t count,
                         struct error *err)
{
    const struct scrape_entry *first = &scrape->entries[*places];
    struct job_census census = {scrape->texts + first->target, first->time_ms,
                                .of_mdt = first->of_mdt};
    bool whole = !scrape->cut && !first->of_telegraf;

    for (size_t i = 0; i < count; i++) {
        const struct scrape_entry *entry = &scrape->entries[places[i]];

        if (entry->jobid && !has_job(scrape, entry)) {
            whole = false;
            continue;
        }
        census.entries += entry->jobid != 0;
        if ((entry->jobid ? deliver_job : deliver_target)(scrape, entry, err) < 0)
            return -1;
    }
    return whole && census.entries > 0 ? reading_census(scrape->reading, &census, err) : 0;
}

int scrape_deliver(struct scrape *scrape, const struct scrape *earlier, struct error *err)
{
    uint32_t *places = calloc(scrape->count + 1, sizeof *places);
    size_t count = 0;
    int status = 0;

    if (!places)
        return error_no_memory(err);
    for (size_t i = 0; i < scrape->count; i++)
        if (!earlier || !earlier->slots || !*slot_of(earlier, scrape->entries[i].key))
            places[count++] = i;
    qsort_r(places, count, sizeof *places, by_time_and_target, scrape);
    for (size_t from = 0, to = 0; from < count && status == 0; from = to) {
        while (to < count && by_time_and_target(&places[from], &places[to], scrape) == 0)
            to++;
        status = deliver_group(scrape, places + from, to - from, err);
    }
    free(places);
    return status;
}

void scrape_clear(struct scrape *scrape)
{
    free(scrape->entries);
    free(scrape->slots);
    free(scrape->texts);
    *scrape = (struct scrape){.reading = scrape->reading};
}
