/* A generated site's OSTs. */
#include "simulator/logs/site_storage.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An oversubscribed OST seeks between its streams, and loses this much to each one after the
 * first. */
#define LOSS_PER_STREAM 0.08
#define MAX_LOSING_STREAMS 6

/* The chance that an OST sees small I/O in a step, and its mean share of the capacity. */
#define NOISE_CHANCE 0.1
#define NOISE_SHARE 0.004

enum direction {
    WRITES,
    READS
};

struct ost {
    double demand_bytes_per_s;
    int streams;
    double step_bytes[2]; /* not yet in the counters */
    uint64_t counters[2];
};

struct site_storage {
    const struct site_options *options;
    struct ost *osts;
    char (*names)[TARGET_NAME_SIZE];
    int *shuffled; /* the OSTs' indexes */
    gsl_rng *noise_rng;
};

struct site_storage *site_storage_create(const struct site *site)
{
    struct site_storage *storage = calloc(1, sizeof *storage);
    int count = site->options.osts;

    if (!storage)
        return NULL;
    storage->options = &site->options;
    storage->osts = calloc(count, sizeof *storage->osts);
    storage->names = calloc(count, sizeof *storage->names);
    storage->shuffled = calloc(count, sizeof *storage->shuffled);
    storage->noise_rng = site_rng_create(site, SITE_DRAW_NOISE);
    if (!storage->osts || !storage->names || !storage->shuffled || !storage->noise_rng) {
        site_storage_destroy(storage);
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        snprintf(storage->names[i], sizeof *storage->names, "%s-OST%04x", site->filesystem, i);
        storage->shuffled[i] = i;
    }
    return storage;
}

void site_storage_destroy(struct site_storage *storage)
{
    if (!storage)
        return;
    gsl_rng_free(storage->noise_rng);
    free(storage->shuffled);
    free(storage->names);
    free(storage->osts);
    free(storage);
}

/* One step of a Fisher-Yates shuffle: an OST that is not among the `taken` first. */
static int take_at_random(struct site_storage *storage, int taken, gsl_rng *rng)
{
    int pick = site_uniform_int(rng, taken, storage->options->osts - 1);
    int index = storage->shuffled[pick];

    storage->shuffled[pick] = storage->shuffled[taken];
    storage->shuffled[taken] = index;
    return index;
}

void site_storage_open(struct site_storage *storage, struct site_flow *flow, gsl_rng *rng)
{
    int count = storage->options->osts, first = site_uniform_int(rng, 0, count - 1);

    for (int i = 0; i < flow->footprint; i++) {
        int index =
            storage->options->scattered ? take_at_random(storage, i, rng) : (first + i) % count;

        flow->osts[i] = index;
        storage->osts[index].demand_bytes_per_s += flow->wanted_bytes_per_s;
        storage->osts[index].streams++;
    }
}

void site_storage_close(struct site_storage *storage, const struct site_flow *flow)
{
    for (int i = 0; i < flow->footprint; i++) {
        struct ost *ost = &storage->osts[flow->osts[i]];

        ost->demand_bytes_per_s -= flow->wanted_bytes_per_s;
        if (--ost->streams == 0)
            ost->demand_bytes_per_s = 0; /* drops the rounding errors */
    }
}

double site_storage_pace(const struct site_storage *storage, const struct site_flow *flow)
{
    double capacity = storage->options->ost_capacity_bytes_per_s, worst = capacity;

    for (int i = 0; i < flow->footprint; i++) {
        const struct ost *ost = &storage->osts[flow->osts[i]];
        int losing = ost->streams > MAX_LOSING_STREAMS ? MAX_LOSING_STREAMS : ost->streams - 1;
        double effort = ost->demand_bytes_per_s * (1 + LOSS_PER_STREAM * losing);

        if (ost->demand_bytes_per_s > capacity && effort > worst)
            worst = effort;
    }
    return capacity / worst;
}

void site_storage_move(struct site_storage *storage, const struct site_flow *flow, double bytes)
{
    for (int i = 0; i < flow->footprint; i++)
        storage->osts[flow->osts[i]].step_bytes[flow->reads ? READS : WRITES] += bytes;
}

/* Skips from one noisy OST to the next, rather than drawing for each. */
static void add_noise(struct site_storage *storage)
{
    const struct site_options *options = storage->options;
    double capacity_bytes = options->ost_capacity_bytes_per_s * options->step_s;
    gsl_rng *rng = storage->noise_rng;

    for (int i = -1; (i += (int)gsl_ran_geometric(rng, NOISE_CHANCE)) < options->osts;) {
        double *bytes = storage->osts[i].step_bytes;
        double room_bytes = fmax(0, capacity_bytes - bytes[READS] - bytes[WRITES]);
        double noise_bytes = gsl_ran_exponential(rng, NOISE_SHARE * capacity_bytes);

        bytes[gsl_ran_bernoulli(rng, 0.5)] += fmin(noise_bytes, room_bytes);
    }
}

/* Leaves the fraction of a byte for the next step. */
static uint64_t update_counter(struct ost *ost, enum direction direction)
{
    int64_t whole_bytes = (int64_t)ost->step_bytes[direction];

    ost->step_bytes[direction] -= whole_bytes;
    return ost->counters[direction] += whole_bytes;
}

int site_storage_sample(struct site_storage *storage, int64_t now_s, const struct record_sink *sink,
                        struct error *err)
{
    struct counter_sample sample = {.time_ms = (storage->options->start_s + now_s) * 1000};

    if (storage->options->background && now_s > 0)
        add_noise(storage);
    for (int i = 0; i < storage->options->osts; i++) {
        sample.target = storage->names[i];
        sample.read_bytes = update_counter(&storage->osts[i], READS);
        sample.write_bytes = update_counter(&storage->osts[i], WRITES);
        if (sink->counters && sink->counters(sink->arg, &sample, err) < 0)
            return -1;
    }
    return 0;
}
