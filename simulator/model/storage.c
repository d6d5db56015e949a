/* OSTs that share their bandwidth in proportion to demand, and lose some when oversubscribed. */
#include "simulator/model/storage.h"

#include <math.h>
#include <stdlib.h>

/* With n streams an oversubscribed OST delivers 1 / (1 + LOSS * min(n - 1, MOST_LOSSES)). */
#define LOSS 0.08
#define MOST_LOSSES 6
/* A stripe this close to its end is complete. Rounding would leave crumbs otherwise. */
#define CRUMB_S 1e-6

struct ost {
    double capacity_bytes_per_s;
    double background_bytes_per_s;
    double demand_bytes_per_s;
    int streams;
    double served; /* the share of its demand that each stream gets */
    double moved_bytes;
};

struct cluster_storage {
    struct ost *osts;
    size_t ost_count;
    struct burst **bursts;
    size_t burst_count;
    bool changed;     /* a stripe began or ended since the bandwidth was shared out */
    double next_s;    /* until the next stripe ends, counted from the last settling */
    double unpaid_s;  /* has passed since then */
    size_t unchecked; /* bursts below this place may be complete */
};

struct cluster_storage *cluster_storage_create(const struct cluster_workload *workload)
{
    struct cluster_storage *storage = calloc(1, sizeof *storage);
    size_t count = 0;

    if (!storage)
        return NULL;
    for (size_t i = 0; i < workload->filesystem_count; i++)
        count += (size_t)workload->filesystems[i].osts;
    storage->osts = calloc(count + 1, sizeof *storage->osts);
    storage->bursts = calloc(workload->job_count + 1, sizeof(struct burst *));
    if (!storage->osts || !storage->bursts) {
        cluster_storage_destroy(storage);
        return NULL;
    }
    for (size_t i = 0; i < workload->filesystem_count; i++) {
        const struct cluster_filesystem *filesystem = &workload->filesystems[i];

        for (int ost = 0; ost < filesystem->osts; ost++)
            storage->osts[storage->ost_count++] =
                (struct ost){.capacity_bytes_per_s = filesystem->ost_bytes_per_s,
                             .background_bytes_per_s = filesystem->background_bytes_per_s};
    }
    storage->changed = true;
    return storage;
}

void cluster_storage_destroy(struct cluster_storage *storage)
{
    if (!storage)
        return;
    free(storage->osts);
    free(storage->bursts);
    free(storage);
}

size_t cluster_storage_osts(const struct cluster_storage *storage)
{
    return storage->ost_count;
}

static void drain(struct cluster_storage *storage, struct burst *burst)
{
    double asked_bytes = burst->ost_bytes_per_s * storage->unpaid_s;

    for (int i = 0; i < burst->width; i++) {
        if (burst->left_bytes[i] == 0)
            continue;
        burst->left_bytes[i] -= asked_bytes * storage->osts[burst->osts[i]].served;
        if (burst->left_bytes[i] < burst->ost_bytes_per_s * CRUMB_S) {
            burst->left_bytes[i] = 0;
            storage->changed = true;
            storage->unchecked = storage->burst_count;
        }
    }
}

/* Rates hold between changes, so the bytes are moved only when somebody needs them. */
static void settle(struct cluster_storage *storage)
{
    if (storage->unpaid_s == 0)
        return;
    for (size_t i = 0; i < storage->ost_count; i++) {
        struct ost *ost = &storage->osts[i];

        ost->moved_bytes += ost->demand_bytes_per_s * ost->served * storage->unpaid_s;
    }
    for (size_t i = 0; i < storage->burst_count; i++)
        drain(storage, storage->bursts[i]);
    storage->next_s -= storage->unpaid_s;
    storage->unpaid_s = 0;
}

void cluster_storage_begin(struct cluster_storage *storage, struct burst *burst, double alone_s)
{
    settle(storage);
    for (int i = 0; i < burst->width; i++)
        burst->left_bytes[i] = burst->ost_bytes_per_s * fmax(alone_s, 2 * CRUMB_S);
    storage->bursts[storage->burst_count++] = burst;
    storage->changed = true;
}

static void sum_demand(struct cluster_storage *storage)
{
    for (size_t i = 0; i < storage->ost_count; i++) {
        struct ost *ost = &storage->osts[i];

        ost->demand_bytes_per_s = ost->background_bytes_per_s;
        ost->streams = ost->background_bytes_per_s > 0;
    }
    for (size_t i = 0; i < storage->burst_count; i++) {
        const struct burst *burst = storage->bursts[i];

        for (int stripe = 0; stripe < burst->width; stripe++) {
            if (burst->left_bytes[stripe] == 0)
                continue;
            storage->osts[burst->osts[stripe]].demand_bytes_per_s += burst->ost_bytes_per_s;
            storage->osts[burst->osts[stripe]].streams++;
        }
    }
}

static double share_served(const struct ost *ost)
{
    int losses = ost->streams - 1 < MOST_LOSSES ? ost->streams - 1 : MOST_LOSSES;

    if (ost->demand_bytes_per_s <= ost->capacity_bytes_per_s)
        return 1;
    return ost->capacity_bytes_per_s / (1 + LOSS * losses) / ost->demand_bytes_per_s;
}

static void share_out(struct cluster_storage *storage)
{
    sum_demand(storage);
    for (size_t i = 0; i < storage->ost_count; i++)
        storage->osts[i].served = share_served(&storage->osts[i]);
    storage->next_s = INFINITY;
    for (size_t i = 0; i < storage->burst_count; i++) {
        const struct burst *burst = storage->bursts[i];

        for (int stripe = 0; stripe < burst->width; stripe++) {
            double rate = burst->ost_bytes_per_s * storage->osts[burst->osts[stripe]].served;
            double left_bytes = burst->left_bytes[stripe];

            if (left_bytes > 0 && left_bytes < storage->next_s * rate)
                storage->next_s = left_bytes / rate;
        }
    }
    storage->changed = false;
}

double cluster_storage_next_s(struct cluster_storage *storage)
{
    if (storage->changed)
        share_out(storage);
    return storage->next_s - storage->unpaid_s;
}

void cluster_storage_advance(struct cluster_storage *storage, double elapsed_s)
{
    storage->unpaid_s += elapsed_s;
    if (storage->unpaid_s > storage->next_s - CRUMB_S / 2)
        settle(storage);
}

static bool is_done(const struct burst *burst)
{
    for (int i = 0; i < burst->width; i++) {
        if (burst->left_bytes[i] > 0)
            return false;
    }
    return true;
}

struct burst *cluster_storage_take_done(struct cluster_storage *storage)
{
    while (storage->unchecked > 0) {
        struct burst *burst = storage->bursts[--storage->unchecked];

        if (is_done(burst)) {
            storage->bursts[storage->unchecked] = storage->bursts[--storage->burst_count];
            return burst;
        }
    }
    return NULL;
}

void cluster_storage_read(struct cluster_storage *storage, double *bytes)
{
    settle(storage);
    for (size_t i = 0; i < storage->ost_count; i++) {
        bytes[i] = storage->osts[i].moved_bytes;
        storage->osts[i].moved_bytes = 0;
    }
}
