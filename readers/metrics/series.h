/* What a series of HPE's, GSI's or Whamcloud's exporter, or of Telegraf, says. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SERIES_LOOKED_FOR                                                                       \
    "lustre_read_bytes_total, lustre_write_bytes_total and lustre_stats_total with the labels " \
    "component and target, or Telegraf's lustre2_read_bytes and lustre2_write_bytes with name"

/* Telegraf stores the microseconds that Lustre 2.14 added to job_stats over the bytes. Bulk
 * requests are multiples of this; a time is one by rare chance. */
#define SERIES_BULK_BYTES 65536
#define SERIES_MICROSECONDS \
    "job row whose bytes may be microseconds|job rows whose bytes may be microseconds"

/* The labels of a series that matter here. NULL where it lacks one. */
struct metric_series {
    const char *name;
    const char *component;
    const char *target;
    const char *name_tag; /* Telegraf's word for the target */
    const char *instance;
    const char *host;
    const char *jobid;
    const char *operation;
    const char *size; /* a histogram's bucket */
    bool by_opsize;   /* its buckets are then microseconds */
    bool is_part;     /* of a client, or of a section of brw_stats */
    /* Any other label may be the site's, or may mark a series that counts the same again. */
    const char *other;
    unsigned other_count;
    uint32_t other_hash;
};

enum series_field {
    SERIES_READ_BYTES,
    SERIES_WRITE_BYTES,
    SERIES_STARTED_S,
    SERIES_FREE_KIB,
    SERIES_TOTAL_KIB,
    SERIES_REQUESTS, /* an OST's disk requests, or an MDT's operations */
    SERIES_SERVICE_US,
    SERIES_LARGEST_BYTES,
    SERIES_OPERATIONS, /* a job's, which are kept by kind */
    SERIES_FIELDS,
};

enum series_merge {
    SERIES_REPLACE,
    SERIES_ADD,
    SERIES_LARGER,
    SERIES_BUCKET, /* a count of requests that took up to `size` */
};

struct series_meaning {
    enum series_field field;
    enum series_merge merge;
    const char *target;
    const char *operation; /* or NULL */
    bool of_mdt;
    bool of_telegraf;
};

/* Notes one label. Start with all zero. */
void series_label(struct metric_series *series, const char *label, const char *value);

/* False if the series says nothing that is kept. */
bool series_interpret(const struct metric_series *series, struct series_meaning *meaning);

/* The upper end of its bucket. */
uint64_t series_bucket_us(const struct metric_series *series);
