/* Simulated storage targets, and the striped transfers that share them. An event costs time in
 * proportion to the stripes that it touches, however many others are under way. */
#pragma once

#include <stdbool.h>

#include "simulator/model/heap.h"

struct stripe {
    int target;
    double wanted_per_s; /* bytes; on an MDT, operations */
    /* private: */
    struct transfer *transfer;
    struct heap_entry end;
};

/* It ends with its last stripe. The storage points to it while it is under way. */
struct transfer {
    struct stripe *stripes;
    int width;
    bool reads;
    void *owner;
    int unfinished; /* stripes */
};

struct storage;

/* Every target needs storage_set_target before use. Times passed to one storage never go back. */
struct storage *storage_create(size_t targets);
void storage_destroy(struct storage *storage);

/* The background is a steady write that belongs to no transfer. */
void storage_set_target(struct storage *storage, size_t target, double capacity_per_s,
                        double background_per_s, double now_s);

/* Begins a transfer that takes `alone_s` without contention. Fails when memory runs out. */
int storage_begin(struct storage *storage, struct transfer *transfer, double alone_s, double now_s);

/* Ends it early. Ignores one that is not under way. */
void storage_cancel(struct storage *storage, struct transfer *transfer, double now_s);

/* What a stripe has yet to move. */
double storage_left(const struct storage *storage, const struct stripe *stripe, double now_s);

/* When the next stripe ends; INFINITY with none. Call storage_take_done then. */
double storage_next_s(const struct storage *storage);

/* Takes out a transfer that is complete; NULL if there are no more. */
struct transfer *storage_take_done(struct storage *storage, double now_s);

/* Adds what the target has moved since the last call: to moved[0] if written, moved[1] if read. */
void storage_take_moved(struct storage *storage, size_t target, double now_s, double *moved);

/* For how long so far several streams have oversubscribed some target. */
double storage_contended_s(const struct storage *storage, double now_s);
