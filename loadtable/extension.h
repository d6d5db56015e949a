/* The load table's extension: a second shared-memory object, for all that layout.h lacks.
 *
 * A slot is a header, then the rows of each section in turn. It can grow without a new version: add
 * a section, or a member at the end of a row. A reader skips the sections and members that it does
 * not know, and takes those that an older writer lacks as zero. */
#pragma once

#include "loadtable/object.h"
#include "loadtable/view.h"

#define EXTENSION_MAGIC UINT64_C(0x584c657461676f69) /* "iogateLX" */
#define EXTENSION_VERSION 1
#define EXTENSION_SLOT_SIZE (64 << 20)
#define EXTENSION_MAX_SECTIONS 16

enum extension_section {
    EXTENSION_OSTS,
    EXTENSION_FILESYSTEMS,
    EXTENSION_JOBS,
    EXTENSION_SECTIONS,
};

struct extension_header {
    uint64_t magic;
    uint64_t version;
    uint64_t sequence;
    double published_s; /* by clock_steady_s */
    struct {
        uint32_t row_size;
        uint32_t count;
    } sections[EXTENSION_MAX_SECTIONS];
    uint64_t checksum; /* of all before it, and of the rows */
};

struct extension_ost {
    char name[TARGET_NAME_SIZE];
    char filesystem[FILESYSTEM_NAME_SIZE];
    double sustained_bytes_per_s;
    double recent_bytes_per_s;
    double recent_s;
};

enum extension_flag {
    EXTENSION_METADATA_KNOWN = 1,
    EXTENSION_OST_JOB_STATS = 2,
    EXTENSION_METADATA_STORM = 4,
    EXTENSION_MDT_JOB_STATS = 8,
};

struct extension_filesystem {
    char name[FILESYSTEM_NAME_SIZE];
    uint32_t flags; /* enum extension_flag */
    uint32_t metadata_capacity_origin;
    double metadata_ops_per_s;
    double metadata_capacity_ops_per_s;
    double ost_job_stats_s;
    double mdt_job_stats_s;
    double job_stats_age_s;
};

struct extension_job {
    uint32_t job_id;
    uint32_t source;
    char filesystem[FILESYSTEM_NAME_SIZE];
    char other_id[LOAD_ID_SIZE];
    char operation[LOAD_OPERATION_SIZE];
    double measured_s;
    double mean_bytes_per_s;
    double mean_metadata_ops_per_s;
    double bytes_per_s;
    double metadata_ops_per_s;
    double read_bytes_per_s;
    double data_requests_per_s;
    double operation_per_s;
    uint64_t osts;
};

_Static_assert(sizeof(struct extension_header) == 168, "raise EXTENSION_VERSION");

int extension_publish(struct object_writer *object, const struct load_view *view, double steady_s,
                      struct error *err);

/* Adds the extension to a view of the table that was published at `published_s`. Without an
 * extension of about that time, as from an older iogated, it adds nothing and succeeds. */
int extension_read(const struct loadtable_name *name, struct load_view *view, double published_s,
                   struct error *err);

uint64_t extension_checksum(const struct extension_header *header, const void *body, size_t size);
