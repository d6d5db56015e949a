/* What users say about their jobs, with --io-app and --io-pattern. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "common/target.h"

/* The options reach the controller under these names, after the "SPANK_" that Slurm puts first. */
#define TAG_APP_VARIABLE "IOGATE_APP"
#define TAG_PATTERN_VARIABLE "IOGATE_PATTERN"

#define TAG_APP_SIZE 128
#define TAG_PATTERN_SIZE 256

/* A run that was started with either option. */
struct tag {
    double time_s; /* of its start */
    char cluster[64];
    uint32_t job_id;
    char label[24];                 /* as users know it: 123, 123_4 or 123+1 */
    char app[TAG_APP_SIZE];         /* empty without --io-app */
    char pattern[TAG_PATTERN_SIZE]; /* as it was typed; empty without --io-pattern */
};

/* The value of --io-pattern. Only the first two are required; the others are 0 or empty. */
struct declaration {
    double volume_bytes; /* of one burst, over all nodes */
    double period_s;
    double rate_bytes_per_s;
    int osts;
    char filesystem[FILESYSTEM_NAME_SIZE];
};

/* An application's name has letters, digits and ._+-:@/ only. `err` may be NULL. */
int tag_check_app(const char *name, struct error *err);

/* Reads "volume=120GB,period=5m[,rate=1GB/s][,osts=8][,filesystem=scratch]", where "120GB/5m"
 * may stand for the first two. `err` may be NULL. */
int tag_parse_pattern(struct declaration *declaration, const char *text, struct error *err);

/* One line of text without its newline, for the journal. Free it. */
char *tag_encode(const struct tag *tag);
int tag_decode(struct tag *tag, const char *line, struct error *err);
