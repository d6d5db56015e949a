/* One Darshan log: what one program of a job did to each of its files. */
#pragma once

#include <stdint.h>

#include "common/bitmap.h"

#define DARSHAN_MAX_FILES 250000
#define DARSHAN_MAX_PROCESSES 4000000
#define DARSHAN_MAX_BYTES (64 << 20) /* of names and OST lists, in one log */

/* Reads or writes. Times count from the log's start. */
struct darshan_flow {
    double bytes;
    double requests;
    double seconds; /* summed over the processes */
    double start_s;
    double end_s; /* 0 if there were none */
};

/* One file, over all the processes that used it, through POSIX or stdio. */
struct darshan_file {
    uint64_t id;
    char *path;
    char *mount;
    double processes;
    struct darshan_flow read, write;
    double metadata_s;
    double posix_requests; /* the next three are counted among these only */
    double small_requests; /* up to 100 KiB */
    double consecutive_requests;
    double sequential_requests;
    double mpiio_requests;
    double collective_requests;
    double stripe_bytes;
    struct bitmap osts; /* empty outside Lustre */
};

struct darshan_log {
    char job_id[32];
    char command[1024];
    uint64_t uid;
    uint64_t processes;
    uint64_t start_s;
    uint64_t end_s;
    /* The I/O time of the slowest process: the longest on files of its own, plus the slowest's on
     * each file that all share. */
    double slowest_s;
    uint64_t digest; /* tells programs apart that one job started in the same second */
    struct darshan_file **files;
    size_t file_count;
};
