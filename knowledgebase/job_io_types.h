/* One run's I/O, and where it is known from. */
#pragma once

enum io_source {
    IO_UNKNOWN,
    IO_SACCT, /* which counts pipes, cached reads and local disks too */
    IO_DARSHAN,
    IO_JOB_STATS,
};

/* NULL for IO_UNKNOWN. */
extern const char *const io_source_names[];

struct job_io {
    enum io_source source; /* of the bytes */
    double read_bytes;     /* these three are NAN if unknown */
    double write_bytes;
    double metadata_ops;
    const char *filesystem; /* that had most of it; empty if unknown */
};
