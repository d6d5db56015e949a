/* A generated site's OSTs: where bursts land, how they share an OST, and the counters. */
#pragma once

#include "simulator/logs/site_model.h"

/* One striped transfer. It moves the same bytes on each of its OSTs, at the slowest one's pace. */
struct site_flow {
    int *osts; /* room for `footprint` */
    int footprint;
    bool reads;
    double wanted_bytes_per_s; /* on each OST */
};

struct site_storage;

struct site_storage *site_storage_create(const struct site *site);
/* Accepts NULL. */
void site_storage_destroy(struct site_storage *storage);

/* Chooses the flow's OSTs and adds its demand to theirs, until site_storage_close. */
void site_storage_open(struct site_storage *storage, struct site_flow *flow, gsl_rng *rng);
void site_storage_close(struct site_storage *storage, const struct site_flow *flow);

/* The share of its wanted rate that an open flow gets now, above 0 and at most 1. */
double site_storage_pace(const struct site_storage *storage, const struct site_flow *flow);

/* Counts `bytes` on each of the flow's OSTs. */
void site_storage_move(struct site_storage *storage, const struct site_flow *flow, double bytes);

/* Ends a step at `now_s` from the site's start: adds its noise, and reports every OST. */
int site_storage_sample(struct site_storage *storage, int64_t now_s, const struct record_sink *sink,
                        struct error *err);
