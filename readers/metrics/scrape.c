/* The metric names of HPE's, GSI's and Whamcloud's exporters, and the records that they make. */
#include "readers/metrics/scrape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/target.h"
#include "common/units.h"

#define SLOTS ((size_t)2 * SCRAPE_MAX_ENTRIES)
#define BIT(field) (1U << (field))

enum field {
    READ_BYTES,
    WRITE_BYTES,
    STARTED_S,
    FREE_KIB,
    TOTAL_KIB,
    REQUESTS, /* an OST's disk requests, or an MDT's operations */
    SERVICE_US,
    LARGEST_BYTES,
    OPERATIONS, /* a job's, which are kept by kind */
    FIELDS,
};

enum merge {
    REPLACE,
    ADD,
    LARGER,
    BUCKET, /* a count of requests that took up to `size` milliseconds */
};

enum component {
    OST = 1,
    MDT = 2,
};

static const struct metric {
    const char *name; /* after "lustre_" */
    enum field field;
    enum merge merge;
    unsigned components;
    const char *operation; /* that it counts, where no label says so */
} metrics[] = {
    {"read_bytes_total", READ_BYTES, REPLACE, OST, NULL},
    {"write_bytes_total", WRITE_BYTES, REPLACE, OST, NULL},
    {"stats_start_time", STARTED_S, REPLACE, OST | MDT, NULL},
    {"free_kilobytes", FREE_KIB, REPLACE, OST, NULL},
    {"free_kibibytes", FREE_KIB, REPLACE, OST, NULL},
    {"capacity_kilobytes", TOTAL_KIB, REPLACE, OST, NULL},
    {"capacity_kibibytes", TOTAL_KIB, REPLACE, OST, NULL},
    {"io_time_milliseconds_total", REQUESTS, BUCKET, OST, NULL},
    {"stats_total", REQUESTS, ADD, MDT, NULL},
    {"stats_time_total", SERVICE_US, ADD, MDT, NULL},
    {"job_read_bytes_total", READ_BYTES, REPLACE, OST | MDT, NULL},
    {"job_write_bytes_total", WRITE_BYTES, REPLACE, OST | MDT, NULL},
    {"job_read_samples_total", OPERATIONS, ADD, OST | MDT, "read_bytes"},
    {"job_write_samples_total", OPERATIONS, ADD, OST | MDT, "write_bytes"},
    {"job_stats_total", OPERATIONS, ADD, MDT, NULL},
    {"job_read_maximum_size_bytes", LARGEST_BYTES, LARGER, OST, NULL},
    {"job_write_maximum_size_bytes", LARGEST_BYTES, LARGER, OST, NULL},
};

struct scrape_entry {
    uint64_t key; /* a hash of all that tells entries apart */
    int64_t time_ms;
    uint64_t server; /* a hash of the instance: in a failover two may report one target */
    uint32_t target; /* places in the texts */
    uint32_t jobid;  /* 0: the target's own figures */
    uint16_t has;    /* a bit for each field */
    uint16_t lost;   /* the same, for those whose value was NaN */
    bool of_mdt;
    uint64_t values[FIELDS];
    uint64_t operations[OPERATION_COUNT];
};

void scrape_label(struct scrape_series *series, const char *label, const char *value)
{
    if (strcmp(label, "__name__") == 0)
        series->name = value;
    else if (strcmp(label, "component") == 0)
        series->component = value;
    /* Prometheus renames the exporter's label when the scrape job sets one of that name. */
    else if (strcmp(label, "exported_target") == 0 ||
             (strcmp(label, "target") == 0 && !series->target))
        series->target = value;
    else if (strcmp(label, "instance") == 0)
        series->instance = value;
    else if (strcmp(label, "jobid") == 0)
        series->jobid = value;
    else if (strcmp(label, "operation") == 0)
        series->operation = value;
    else if (strcmp(label, "size") == 0)
        series->size = value;
    else if (strcmp(label, "client") == 0 || strcmp(label, "nid") == 0)
        series->per_client = true;
}

/* Whether an MDT's series is of a counter that another includes, or that counts no metadata. */
static bool is_left_out(const struct metric *metric, const struct scrape_series *series)
{
    if (metric->components != MDT || !series->operation)
        return false;
    return metric->field == OPERATIONS ? operation_parse(series->operation) < 0
                                       : !operation_is_metadata(series->operation);
}

static const struct metric *metric_of(const struct scrape_series *series)
{
    if (!series->name || strncmp(series->name, "lustre_", 7) != 0 || !series->component ||
        !series->target || series->per_client)
        return NULL;

    unsigned component = strcmp(series->component, "ost") == 0   ? OST
                         : strcmp(series->component, "mdt") == 0 ? MDT
                                                                 : 0;

    for (const struct metric *metric = metrics; metric < metrics + ARRAY_LENGTH(metrics); metric++)
        if ((metric->components & component) && strcmp(series->name + 7, metric->name) == 0 &&
            (strncmp(metric->name, "job_", 4) == 0) == (series->jobid && *series->jobid))
            return is_left_out(metric, series) ? NULL : metric;
    return NULL;
}

bool scrape_wants(const struct scrape_series *series)
{
    return metric_of(series) != NULL;
}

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

static int find_entry(struct scrape *scrape, const struct scrape_series *series, int64_t time_ms,
                      struct scrape_entry **entry, struct error *err)
{
    const char *jobid = series->jobid ? series->jobid : "";
    struct scrape_entry added = {.time_ms = time_ms}, before = {0};
    struct target_name target;
    uint32_t *slot;

    if (!scrape->slots && !(scrape->slots = calloc(SLOTS, sizeof *scrape->slots)))
        return error_no_memory(err);
    added.server = hash_text(HASH_START, series->instance ? series->instance : "");
    added.key = hash_bytes(added.server, &time_ms, sizeof time_ms);
    added.key = hash_text(hash_text(added.key, series->target), jobid);
    if (!*(slot = slot_of(scrape, added.key))) {
        if (!target_parse_mdt(&target, series->target) && !target_parse(&target, series->target))
            return error_set(err, "'%.80s' is not a target's name", series->target);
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

/* Lustre writes 1024 ms as 1K. */
static uint64_t bucket_us(const char *size)
{
    char *unit = NULL;
    uint64_t ms = size ? strtoull(size, &unit, 10) : 0;

    return ms * (unit && *unit == 'K' ? 1024 : 1) * 1000;
}

static void add_operation(struct scrape_entry *entry, const char *name, uint64_t count)
{
    int operation = name ? operation_parse(name) : OPERATION_OTHER;

    /* Reads and writes may come under two names. */
    entry->operations[operation] =
        count + (operation == OPERATION_OTHER ? entry->operations[operation] : 0);
}

int scrape_add(struct scrape *scrape, const struct scrape_series *series, int64_t time_ms,
               const char *value, struct error *err)
{
    const struct metric *metric = metric_of(series);
    bool lost = strcmp(value, "NaN") == 0;
    struct scrape_entry *entry;
    uint64_t number = 0, *kept;

    if (!metric)
        return 0;
    if (!lost && !scrape_parse_value(value, &number))
        return error_set(err, "the value of %s is not a number from 0 to 2^64", series->name);
    if (find_entry(scrape, series, time_ms, &entry, err) < 0)
        return -1;
    entry->of_mdt = *series->component == 'm';
    entry->has |= BIT(metric->field);
    entry->lost |= lost ? BIT(metric->field) : 0;
    if (metric->field == OPERATIONS)
        add_operation(entry, metric->operation ? metric->operation : series->operation, number);
    kept = &entry->values[metric->field];
    if (metric->merge == ADD || metric->merge == BUCKET)
        *kept += number;
    else if (metric->merge == REPLACE || number > *kept)
        *kept = number;
    if (metric->merge == BUCKET)
        entry->values[SERVICE_US] += number * bucket_us(series->size);
    return 0;
}

static bool has_all(const struct scrape_entry *entry, unsigned fields)
{
    return (entry->has & ~entry->lost & fields) == fields;
}

/* Lustre leaves out a counter that is zero, and so do the exporters. */
static bool has_bytes(const struct scrape *scrape, const struct scrape_entry *entry)
{
    unsigned both = BIT(READ_BYTES) | BIT(WRITE_BYTES);

    return (entry->has & both) && has_all(entry, scrape->cut ? both : entry->has & both);
}

/* An MDT's entry has many counters, and nothing tells whether a cut input lost one. */
static bool has_job(const struct scrape *scrape, const struct scrape_entry *entry)
{
    return entry->of_mdt ? !entry->lost && !scrape->cut : has_bytes(scrape, entry);
}

static int deliver_target(struct scrape *scrape, const struct scrape_entry *entry,
                          struct error *err)
{
    const char *target = scrape->texts + entry->target;
    const uint64_t *values = entry->values;
    int64_t time_ms = entry->time_ms;
    bool dated = values[STARTED_S] >= TIMESTAMP_MIN_MS / 1000 && values[STARTED_S] <= UINT32_MAX;
    int64_t cleared_ms = dated ? (int64_t)values[STARTED_S] * 1000 : 0;
    bool has_requests = has_all(entry, BIT(REQUESTS)) && !scrape->cut;
    struct counter_sample bytes = {COUNTER_BYTES, target, time_ms,
                                   .values = {values[READ_BYTES], values[WRITE_BYTES]},
                                   .cleared_ms = cleared_ms};
    struct counter_sample service = {
        entry->of_mdt ? COUNTER_METADATA : COUNTER_SERVICE, target, time_ms,
        .values = {values[REQUESTS],
                   has_all(entry, BIT(SERVICE_US)) || !entry->of_mdt ? values[SERVICE_US] : 0},
        .cleared_ms = entry->of_mdt ? cleared_ms : 0};
    struct counter_sample space = {COUNTER_SPACE, target, time_ms,
                                   .values = {values[FREE_KIB] * 1024, values[TOTAL_KIB] * 1024}};

    if (entry->of_mdt)
        return has_requests ? reading_sample(scrape->reading, &service, err) : 0;
    if ((has_bytes(scrape, entry) && reading_sample(scrape->reading, &bytes, err) < 0) ||
        (has_requests && reading_sample(scrape->reading, &service, err) < 0))
        return -1;
    if (!has_all(entry, BIT(FREE_KIB) | BIT(TOTAL_KIB)) || space.total_bytes == 0)
        return 0;
    return reading_sample(scrape->reading, &space, err);
}

static int deliver_job(struct scrape *scrape, const struct scrape_entry *entry, struct error *err)
{
    struct job_sample sample = {
        .target = scrape->texts + entry->target,
        .jobid = scrape->texts + entry->jobid,
        .time_ms = entry->time_ms,
        .read_bytes = entry->values[READ_BYTES],
        .write_bytes = entry->values[WRITE_BYTES],
        .requests = entry->operations[OPERATION_READ] + entry->operations[OPERATION_WRITE] +
                    operations_metadata(entry->operations),
        .largest_bytes = entry->values[LARGEST_BYTES],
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
    bool whole = !scrape->cut;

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
