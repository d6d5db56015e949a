/* The simulated OSTs, and the bursts that share them. OSTs are numbered across all file systems. */
#pragma once

#include "simulator/model/cluster.h"

/* One job's burst. The storage keeps a pointer to it while it is under way. */
struct burst {
    int width;
    int *osts;
    double *left_bytes; /* on each of them */
    double ost_bytes_per_s;
    size_t job;
};

struct cluster_storage;

struct cluster_storage *cluster_storage_create(const struct cluster_workload *workload);
void cluster_storage_destroy(struct cluster_storage *storage);

size_t cluster_storage_osts(const struct cluster_storage *storage);

/* Begins a burst that takes `alone_s` without contention. A job has one at a time. */
void cluster_storage_begin(struct cluster_storage *storage, struct burst *burst, double alone_s);

/* The time until the next stripe is complete; INFINITY with no burst. */
double cluster_storage_next_s(struct cluster_storage *storage);

/* Lets time pass, no more than cluster_storage_next_s. */
void cluster_storage_advance(struct cluster_storage *storage, double elapsed_s);

/* Takes out a burst whose last stripe is complete; NULL if there is none. */
struct burst *cluster_storage_take_done(struct cluster_storage *storage);

/* Writes the bytes that each OST has moved since the last call. */
void cluster_storage_read(struct cluster_storage *storage, double *bytes);
