/* The load table's bytes: each slot (object.h) is a header and its rows. Released plugins read
 * this, so it cannot change; what is new goes in extension.h. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "loadtable/view.h"

#define LAYOUT_MAGIC UINT64_C(0x544c657461676f69) /* "iogateLT" */
/* Every version starts with the magic and this number. */
#define LAYOUT_VERSION 1

struct layout_header {
    uint64_t magic;
    uint32_t version;
    uint32_t bands;
    uint64_t sequence; /* the greater is the newer */
    uint64_t count;
    double published_s; /* by clock_steady_s */
    double stale_after_s;
    double span_s;
    uint64_t checksum;
};

enum layout_flag {
    LAYOUT_METADATA_STORM = 1,
    LAYOUT_NEARLY_FULL = 2,
    LAYOUT_SLOW = 4,
    LAYOUT_STRAGGLER = 8,
};

struct layout_row {
    char name[TARGET_NAME_SIZE];
    char filesystem[FILESYSTEM_NAME_SIZE];
    uint64_t known;
    double age_s; /* when it was published */
    double capacity_bytes_per_s;
    double read_bytes_per_s;
    double write_bytes_per_s;
    double mean_bytes_per_s;
    float band_share[SETTINGS_MAX_BANDS];
    char pool[POOL_NAME_SIZE];
    uint32_t capacity_origin;
    uint32_t flags; /* enum layout_flag */
    double fullness;
    double slowness;
    double metadata_ops_per_s;
    double metadata_load;
};

_Static_assert(sizeof(struct layout_header) == 64 && sizeof(struct layout_row) == 344,
               "released plugins read this layout");

/* Where a slot starts. */
off_t layout_slot_offset(unsigned slot);

/* Covers the header, but for its checksum, and header->count rows. */
uint64_t layout_checksum(const struct layout_header *header, const struct layout_row *rows);
