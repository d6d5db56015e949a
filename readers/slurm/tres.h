/* The bytes that a job step read and wrote, from the TRES usage that sacct and sstat print. */
#pragma once

#include <stdbool.h>

/* Far above any step's bytes, and below NO_VAL64 and INFINITE64, which sacct may print. */
#define TRES_NO_VALUE 1e18

/* Each is NAN if Slurm did not count it. */
struct tres_io {
    double disk;   /* fs/disk: every read or write, of pipes and cached files too */
    double lustre; /* fs/lustre */
};

/* "cpu=00:00:01,fs/disk=209733369,mem=3240K". False if either of the two is there but no size. */
bool tres_parse(const char *text, struct tres_io *io);

/* "209733369" or "200.02M", where K is 1024. NAN for no text and for Slurm's marks of no value. */
bool tres_parse_size(const char *text, double *bytes);

/* Picks the better counter of a step's usage in and out. False if it has neither. */
bool tres_bytes(struct tres_io in, struct tres_io out, double *read_bytes, double *write_bytes);
