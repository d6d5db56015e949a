/* sacct's columns, and one row of them, which may span several lines. */
#pragma once

#include "readers/io/table.h"
#include "readers/slurm/sacct_job.h"

#define SACCT_ID_SIZE 32
#define SACCT_EXPORT                                                                          \
    "SLURM_TIME_FORMAT=%s sacct -a -D -P --noconvert -S FROM -E TO -o "                       \
    "Cluster,JobID,JobIDRaw,User,Account,Partition,QOS,NNodes,Submit,Start,End,TimelimitRaw," \
    "State,TRESUsageInTot,TRESUsageOutTot,JobName"

/* The roles of columns, beside those of enum sacct_field. */
enum {
    SACCT_NODE_LIST = SACCT_FIELD_COUNT,
    SACCT_SUBMIT_LINE,
    SACCT_OTHER_TEXT, /* unused columns that hold users' text */
};

extern const struct table_name sacct_names[];

/* Start with all but `reading` zero. */
struct sacct_row {
    struct reading *reading;
    struct input_table table;
    char *text;
    size_t length; /* 0 while there is no row */
    size_t line;   /* its first */
    int field_count;
    /* Private: */
    size_t capacity;
    char ids[SACCT_ID_RAW + 1][SACCT_ID_SIZE]; /* of the last row that had a user */
    bool formatted_ids;                        /* saved as 6001.0, which is then no step */
    size_t last_length;                        /* of the last field of the row before */
    char *scratch;                             /* a copy to cut up */
    size_t scratch_capacity;
    char *fields[TABLE_COLUMNS_MAX]; /* in it */
};

int sacct_check_header(const struct input_table *table, struct error *err);

bool sacct_is_free_text(const struct input_table *table, int column);

/* Adds a line to the row. */
int sacct_row_append(struct sacct_row *row, const char *text, size_t length, struct error *err);

/* Whether the row has every column, and some way to split it gives times and a node count. */
bool sacct_row_is_whole(struct sacct_row *row);

/* Delivers the row, if there is one, and leaves none. `ended`: its last line has its end. */
int sacct_row_finish(struct sacct_row *row, bool ended, struct error *err);

void sacct_row_release(struct sacct_row *row);
