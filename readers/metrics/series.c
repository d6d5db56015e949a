/* The metric names and labels of the Lustre exporters and of Telegraf. */
#include "readers/metrics/series.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/operations.h"
#include "common/target.h"

#define EXPORTER "lustre_"
#define TELEGRAF "lustre2_"
#define TELEGRAF_JOB "jobstats_"

enum component {
    OST = 1,
    MDT = 2,
};

static const struct metric {
    const char *name; /* without its prefix */
    enum series_field field;
    enum series_merge merge;
    unsigned components;
    const char *operation; /* that it counts, where no label says so */
} exporters[] = {
    {"read_bytes_total", SERIES_READ_BYTES, SERIES_REPLACE, OST, NULL},
    {"write_bytes_total", SERIES_WRITE_BYTES, SERIES_REPLACE, OST, NULL},
    {"stats_start_time", SERIES_STARTED_S, SERIES_REPLACE, OST | MDT, NULL},
    {"free_kilobytes", SERIES_FREE_KIB, SERIES_REPLACE, OST, NULL},
    {"free_kibibytes", SERIES_FREE_KIB, SERIES_REPLACE, OST, NULL},
    {"capacity_kilobytes", SERIES_TOTAL_KIB, SERIES_REPLACE, OST, NULL},
    {"capacity_kibibytes", SERIES_TOTAL_KIB, SERIES_REPLACE, OST, NULL},
    {"io_time_milliseconds_total", SERIES_REQUESTS, SERIES_BUCKET, OST, NULL},
    {"stats_total", SERIES_REQUESTS, SERIES_ADD, MDT, NULL},
    {"stats_time_total", SERIES_SERVICE_US, SERIES_ADD, MDT, NULL},
    {"job_read_bytes_total", SERIES_READ_BYTES, SERIES_REPLACE, OST | MDT, NULL},
    {"job_write_bytes_total", SERIES_WRITE_BYTES, SERIES_REPLACE, OST | MDT, NULL},
    {"job_read_samples_total", SERIES_OPERATIONS, SERIES_ADD, OST | MDT, "read_bytes"},
    {"job_write_samples_total", SERIES_OPERATIONS, SERIES_ADD, OST | MDT, "write_bytes"},
    {"job_stats_total", SERIES_OPERATIONS, SERIES_ADD, MDT, NULL},
    {"job_read_maximum_size_bytes", SERIES_LARGEST_BYTES, SERIES_LARGER, OST, NULL},
    {"job_write_maximum_size_bytes", SERIES_LARGEST_BYTES, SERIES_LARGER, OST, NULL},
};

/* Of an OST. Those of an MDT are named after its operations. */
static const struct metric telegraf[] = {
    {"read_bytes", SERIES_READ_BYTES, SERIES_REPLACE, OST, NULL},
    {"write_bytes", SERIES_WRITE_BYTES, SERIES_REPLACE, OST, NULL},
    {"jobstats_read_bytes", SERIES_READ_BYTES, SERIES_REPLACE, OST, NULL},
    {"jobstats_write_bytes", SERIES_WRITE_BYTES, SERIES_REPLACE, OST, NULL},
    {"jobstats_read_calls", SERIES_OPERATIONS, SERIES_ADD, OST, "read_bytes"},
    {"jobstats_write_calls", SERIES_OPERATIONS, SERIES_ADD, OST, "write_bytes"},
    {"jobstats_read_max_size", SERIES_LARGEST_BYTES, SERIES_LARGER, OST, NULL},
    {"jobstats_write_max_size", SERIES_LARGEST_BYTES, SERIES_LARGER, OST, NULL},
};

void series_label(struct metric_series *series, const char *label, const char *value)
{
    const struct {
        const char *label, **value;
    } known[] = {
        {"component", &series->component},
        {"operation", &series->operation},
        {"jobid", &series->jobid},
        {"__name__", &series->name},
        {"instance", &series->instance},
        {"host", &series->host},
        {"name", &series->name_tag},
        {"size", &series->size},
        /* Prometheus renames the exporter's label when the scrape job sets one of that name. */
        {"exported_target", &series->target},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
        if (*label == *known[i].label && strcmp(label, known[i].label) == 0) {
            *known[i].value = value;
            return;
        }
    }
    if (strcmp(label, "target") == 0) {
        series->target = series->target ? series->target : value;
    } else if (!strcmp(label, "client") || !strcmp(label, "nid") || !strcmp(label, "brw_section")) {
        series->is_part = true;
    } else if (strcmp(label, "opsize") == 0) { /* the same requests, in a second histogram */
        series->by_opsize = true;
        series->other_count++;
    } else if (*value) {
        series->other = label;
        series->other_count++;
        series->other_hash += (uint32_t)(hash_text(hash_text(HASH_START, label), value) >> 16);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const struct metric *find(const struct metric *metrics, size_t count, const char *name,
                                 unsigned component)
{
    for (const struct metric *metric = metrics; metric < metrics + count; metric++)
        if ((metric->components & component) && strcmp(name, metric->name) == 0)
            return metric;
    return NULL;
}

static const struct metric *exporter_metric(const struct metric_series *series, const char *name,
                                            struct series_meaning *meaning)
{
    if (!series->component || !(meaning->target = series->target))
        return NULL;
    meaning->of_mdt = strcmp(series->component, "mdt") == 0;
    meaning->operation = series->operation;
    if (!meaning->of_mdt && strcmp(series->component, "ost") != 0)
        return NULL;
    return find(exporters, ARRAY_LENGTH(exporters), name, meaning->of_mdt ? MDT : OST);
}

static const struct metric *telegraf_metric(const struct metric_series *series, const char *name,
                                            struct series_meaning *meaning)
{
    bool of_job = starts_with(name, TELEGRAF_JOB);
    struct target_name target;

    if (!(meaning->target = series->name_tag))
        return NULL;
    meaning->of_telegraf = true;
    if (target_parse(&target, meaning->target) && target.index >= 0)
        return find(telegraf, ARRAY_LENGTH(telegraf), name, OST);
    meaning->of_mdt = true;
    meaning->operation = name + (of_job ? strlen(TELEGRAF_JOB) : 0);
    if (!target_parse_mdt(&target, meaning->target) || starts_with(meaning->operation, "read_") ||
        starts_with(meaning->operation, "write_"))
        return NULL;
    return find(exporters, ARRAY_LENGTH(exporters), of_job ? "job_stats_total" : "stats_total",
                MDT);
}

bool series_interpret(const struct metric_series *series, struct series_meaning *meaning)
{
    const struct metric *metric = NULL;

    *meaning = (struct series_meaning){0};
    if (!series->name || series->is_part)
        return false;
    if (starts_with(series->name, EXPORTER))
        metric = exporter_metric(series, series->name + strlen(EXPORTER), meaning);
    else if (starts_with(series->name, TELEGRAF))
        metric = telegraf_metric(series, series->name + strlen(TELEGRAF), meaning);
    if (!metric || starts_with(metric->name, "job") != (series->jobid && *series->jobid))
        return false;
    meaning->field = metric->field;
    meaning->merge = metric->merge;
    if (metric->operation)
        meaning->operation = metric->operation;
    /* Some of an MDT's counters are included in others, or count no metadata. */
    if (metric->components != MDT || !meaning->operation)
        return true;
    return metric->field == SERIES_OPERATIONS ? operation_parse(meaning->operation) >= 0
                                              : operation_is_metadata(meaning->operation);
}

/* Lustre writes 1024 as 1K. */
uint64_t series_bucket_us(const struct metric_series *series)
{
    char *unit = NULL;
    uint64_t count = series->size ? strtoull(series->size, &unit, 10) : 0;

    if (unit && (*unit == 'K' || *unit == 'M'))
        count <<= *unit == 'K' ? 10 : 20;
    return series->by_opsize ? count : count * 1000;
}
