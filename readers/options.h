/* What a reader is told, and what it reports. */
#pragma once

#include "common/records.h"

/* What the bytes of an OST's samples mean. */
enum reader_bytes {
    READER_BYTES_CUMULATIVE,
    READER_BYTES_PER_INTERVAL, /* since the sample before */
    READER_BYTES_PER_SECOND,   /* likewise */
};

struct reader_options {
    const char *timezone;   /* of times that name none; NULL: this host's */
    const char *columns;    /* comma-separated, for input without a header; or NULL */
    const char *delimiter;  /* NULL: detected */
    const char *devices;    /* of /proc/diskstats: patterns, comma-separated; NULL: whole disks */
    const char *filesystem; /* that those devices make up; NULL: "default" */
    enum reader_bytes bytes;
    bool verbatim; /* straight from a program, so no line is a prompt or a comment */
    /* The collector's clock, for counters that carry no time or time since boot. NULL when
     * importing. Called as each sample is read. */
    int64_t (*collector_ms)(void *arg);
    void *collector_arg;
    /* For a live stream: a line that cannot be read is left out and told of here, with the file,
     * line and cause, and reading goes on. NULL: such a line is an error. Gets collector_arg. */
    void (*bad_line)(void *arg, const char *message);
    /* When importing times since boot without date lines: may correct guess->boot_ms. */
    int (*resolve_boot)(void *arg, struct boot_guess *guess, struct error *err);
    void *boot_arg;
};

/* What a successful read saw. */
struct reader_report {
    const char *format; /* static text, such as "sacct" */
    size_t jobs;
    size_t samples;
    size_t job_samples;
    size_t censuses;   /* whole dumps of a target's job_stats, empty ones too */
    size_t stats;      /* of service times, metadata, space and pools */
    char skipped[512]; /* what was left out and why, with counts; empty if nothing was */
    char warning[512]; /* what was read but deserves a look; empty if nothing does */
};
