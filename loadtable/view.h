/* A private, checked copy of the load table (Liu 2016, 5.4.1): all that the policy sees of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/settings.h"
#include "common/target.h"

#define LOAD_MAX_OSTS 16384
#define LOAD_MAX_FILESYSTEMS 256
#define LOAD_MAX_JOBS 131072
#define LOAD_ID_SIZE 48
#define LOAD_OPERATION_SIZE 16
/* In a job's mean rates, what it did this long ago counts 1/e as much as what it does now. */
#define LOAD_JOB_DECAY_S 600

/* What does not show in bytes. Zero throughout means that nothing is known, and nothing is wrong.
 * The flags are the figures held against the thresholds of the `load` settings. */
struct load_condition {
    double fullness; /* the share of its space that is used */
    double slowness; /* its time per request over that of its peers: 1 is like them */
    /* These three are its file system's, and so the same for all of that one's OSTs. */
    double metadata_ops_per_s;
    double metadata_load; /* that rate over the one at which a storm begins */
    bool metadata_storm;
    bool nearly_full;
    bool slow;
    bool straggler; /* the knowledge base lists it as slow for good */
};

struct load_ost {
    char name[TARGET_NAME_SIZE];
    char filesystem[FILESYSTEM_NAME_SIZE];
    bool known;   /* false without fresh counters: the rates and shares then mean nothing */
    double age_s; /* of its newest known interval; NAN if there has been none */
    double capacity_bytes_per_s;
    double read_bytes_per_s; /* in the newest interval */
    double write_bytes_per_s;
    double mean_bytes_per_s; /* reads and writes, over the known time of all windows */
    /* The share of that time spent in each band. The bands divide 0 to the capacity evenly, and
     * the last one takes whatever lies above. */
    float band_share[SETTINGS_MAX_BANDS];
    char pool[POOL_NAME_SIZE]; /* empty if it is in none */
    int capacity_origin;       /* enum capacity_origin */
    struct load_condition condition;
    /* Over the view's recent_s: the mean, and the rate that it held for 7/9 of that time. A shorter
     * burst leaves the second at the rate around the burst. */
    double recent_bytes_per_s;
    double sustained_bytes_per_s;
};

/* What is known of a file system as a whole. Zero means that nothing is. */
struct load_filesystem {
    char name[FILESYSTEM_NAME_SIZE];
    double metadata_ops_per_s; /* of all its MDTs, over about the last 10 s */
    double metadata_capacity_ops_per_s;
    int metadata_capacity_origin; /* CAPACITY_CONFIGURED, _LEARNED, or _ASSUMED: the storm level */
    bool metadata_known;          /* an MDT has fresh counters */
    bool metadata_storm;
    bool reads_ost_job_stats, reads_mdt_job_stats; /* they give rates, whatever their ids name */
    /* For how long the job_stats of its OSTs, and of its MDTs, have been read, if they name Slurm's
     * jobs. A job without a row has been idle here for that long. */
    double ost_job_stats_s;
    double mdt_job_stats_s;
    double job_stats_age_s; /* of the newest reading, with which those times and the rows' end */
};

enum load_source {
    LOAD_SOURCE_NONE,
    LOAD_SOURCE_JOB_STATS,
    LOAD_SOURCE_SSTAT, /* counts pipes, cache hits and local disks too, and no metadata */
    LOAD_SOURCES,
};

/* What one job does on one file system. A row outlasts its job by some minutes. */
struct load_job {
    uint32_t job_id;                       /* JobIDRaw */
    char filesystem[FILESYSTEM_NAME_SIZE]; /* empty from sstat, which cannot tell */
    int source;                            /* enum load_source */
    double measured_s;                     /* since its first I/O; from sstat, since its start */
    double mean_bytes_per_s;               /* over that time: see LOAD_JOB_DECAY_S */
    double mean_metadata_ops_per_s;
    double bytes_per_s; /* in the newest interval */
    double metadata_ops_per_s;
    uint32_t osts; /* on which it has moved bytes; 0 from sstat */
    /* More of the newest interval, for `iogate top`: */
    double read_bytes_per_s;
    double data_requests_per_s;
    char operation[LOAD_OPERATION_SIZE]; /* the commonest; empty if none is known */
    double operation_per_s;
    char other_id[LOAD_ID_SIZE]; /* with a job_id of 0: Lustre's id, which names no job */
};

struct load_view {
    double age_s;  /* since the writer last published */
    bool stale;    /* it has been too long: no OST is known */
    double span_s; /* the history that the windows cover when full */
    int bands;
    struct load_ost *osts; /* sorted by file system, then name */
    size_t count;
    double stale_after_s; /* the age past which the table, or one OST, is not trusted */
    /* These come from the extension (extension.h), and are empty without it or when stale. */
    double recent_s;                     /* histogram_recent_s */
    struct load_filesystem *filesystems; /* sorted by name */
    size_t filesystem_count;
    struct load_job *jobs; /* sorted by id, other id, then file system */
    size_t job_count;
    char extension_error[256]; /* why that object was refused; empty if it was not */
};

/* The order of a view's OSTs, like strcmp. */
int load_ost_compare(const struct load_ost *a, const struct load_ost *b);

int load_job_compare(const struct load_job *a, const struct load_job *b);

/* NULL if there is no such row. */
const struct load_filesystem *load_view_filesystem(const struct load_view *view, const char *name);

/* For a writer, whose view has room for LOAD_MAX_FILESYSTEMS: the row, which is added if there is
 * none and may move the others. NULL if the view is full. */
struct load_filesystem *load_view_add_filesystem(struct load_view *view, const char *name);

/* A job's rows, which follow each other. Returns how many there are. */
size_t load_view_job_rows(const struct load_view *view, uint32_t job_id,
                          const struct load_job **first);

/* What a job that has run for `running_s` does on `filesystem`. Unlike its row, this counts the
 * time before its first I/O, and is zero for a job that job_stats show to be idle. Without
 * job_stats it is sstat's row. The source is LOAD_SOURCE_NONE if nothing is known, and a rate that
 * is not measured is NAN. */
struct load_job load_view_measure(const struct load_view *view, uint32_t job_id,
                                  const char *filesystem, double running_s);

/* Moves the view `elapsed_s` into the future, in which no new counters have come. */
void load_view_age(struct load_view *view, double elapsed_s);
