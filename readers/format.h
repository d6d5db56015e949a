/* What an input format implements, and what it is given. The formats are listed in detect.c. */
#pragma once

#include "readers/increments.h"
#include "readers/io/lines.h"
#include "readers/io/timestamp.h"
#include "readers/options.h"

#define READING_SKIP_KINDS 16
#define READING_NON_DATA_MAX 1000000 /* lines in a row */
#define READING_CUT_LINE "last line that may be cut short"

struct reading_skip {
    const char *what;
    size_t count;
    size_t first_line;
};

/* One input while it is read. */
struct reading {
    const char *name;   /* in messages */
    const char *path;   /* NULL unless it is a file that can be opened again */
    const char *member; /* its name in a tar, or NULL */
    int64_t written_ms; /* when the file last changed; for a pipe, now */
    const struct reader_options *options;
    const struct record_sink *sink;
    struct reader_report *report;
    struct lines lines;
    struct timestamp_parser times;
    struct increments *increments; /* NULL in a live stream */
    bool has_comments;             /* the format reads them itself */
    size_t non_data_lines;         /* in a row */
    char found[100];               /* some names of what it holds and the format does not read */
    bool sink_failed;
    int64_t date_ms; /* from a line of `date +%s` above the first that the format reads; or 0 */
    bool headerless; /* options->columns stands in for the header */
    /* Where an error is reported. 0: the current line. READING_NO_LINE: the whole input. */
    size_t error_line;
    struct reading_skip skips[READING_SKIP_KINDS];
};

#define READING_NO_LINE SIZE_MAX

struct format {
    const char *name;
    const char *looks_for; /* for the warning about an input that holds none of it */
    /* A binary format starts with `magic`, and reads lines.stream. */
    const char *magic;
    /* Or it looks at the first bytes itself: 1, 0 or -1. */
    int (*sniff)(struct stream *stream, struct error *err);
    /* A text format says whether it starts at `line`, which is then the first that it reads. */
    bool (*detect)(const struct reading *reading, const char *line);
    /* The error gives the cause alone; the caller adds the file and line. */
    int (*read)(struct reading *reading, struct error *err);
};

extern const struct format format_darshan;
extern const struct format format_darshan_binary;
extern const struct format format_diskstats;
extern const struct format format_exposition;
extern const struct format format_influx;
extern const struct format format_jobcomp;
extern const struct format format_lctl;
extern const struct format format_lmt;
extern const struct format format_probe_csv;
extern const struct format format_sacct;
extern const struct format format_sacct_json;
extern const struct format format_swf;
extern const struct format format_traffic_csv;

/* Says what was read but deserves a look, unless an earlier warning stands. */
void reading_warn(struct reading *reading, const char *format, ...) PRINTF_LIKE(2, 3);

/* Notes the name of something that is not read, in case nothing is. */
void reading_found(struct reading *reading, const char *name);

/* Of every kind, so far. */
size_t reading_record_count(const struct reading *reading);

/* Counts something left out. `what` is static text that reads well after a number; the part
 * before a '|' is for one, the part after it for several. */
void reading_skip(struct reading *reading, const char *what);

/* Hand a record to the sink, and count it. */
int reading_job(struct reading *reading, const struct job_record *job, struct error *err);
int reading_step(struct reading *reading, const struct step_record *step, struct error *err);
int reading_sample(struct reading *reading, const struct counter_sample *sample, struct error *err);
int reading_job_sample(struct reading *reading, const struct job_sample *sample, struct error *err);
int reading_census(struct reading *reading, const struct job_census *census, struct error *err);
int reading_pool(struct reading *reading, const struct pool_record *pool, struct error *err);

/* Takes the error of a bad line, and returns 0 if the format may go on with the next: in a live
 * stream, where it tells options->bad_line, and for a last line without its end. Else, and after a
 * sink has failed, it returns -1. */
int reading_bad_line(struct reading *reading, struct error *err);

/* Returns 1 after counting `line` as no data, 0 if it may be data, or -1. */
int reading_pass_non_data(struct reading *reading, const char *line, struct error *err);

/* lines_next, but passes over lines that are no data, and gives to reading_bad_line one that is too
 * long or is not text. */
int reading_next_line(struct reading *reading, struct error *err);
