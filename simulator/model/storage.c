/* Targets that share their bandwidth in proportion to demand, and lose some when oversubscribed.
 * All stripes on a target get the same share of what they want, so one virtual time for each target
 * orders their ends, as in generalized processor sharing (Parekh and Gallager 1993). */
#include "simulator/model/storage.h"

#include <math.h>
#include <stdlib.h>

/* With n streams an oversubscribed target delivers 1 / (1 + LOSS * min(n - 1, MAX_LOSSES)). */
#define LOSS 0.08
#define MAX_LOSSES 6
/* A stripe this close to its end is complete. */
#define ROUNDING_S 1e-6

struct shared_target {
    double capacity_per_s, background_per_s;
    double wanted_per_s[2], moved[2]; /* written and read */
    double served;                    /* the share of its demand that each stream gets */
    bool contended;                   /* oversubscribed, by more than one stream */
    double updated_s;
    double virtual_s;    /* passes at the rate `served` */
    struct heap stripes; /* by their end in virtual time */
    struct heap_entry next_end;
};

struct storage {
    struct heap by_next_end; /* holds every target */
    size_t contended_targets;
    double contended_s; /* while any is; less the time at which that began */
    size_t count;
    struct shared_target targets[];
};

struct storage *storage_create(size_t targets)
{
    struct storage *storage = calloc(1, sizeof *storage + targets * sizeof *storage->targets);

    while (storage && storage->count < targets) {
        struct shared_target *target = &storage->targets[storage->count++];

        target->next_end.owner = target;
        if (heap_set(&storage->by_next_end, &target->next_end, INFINITY) < 0) {
            storage_destroy(storage);
            return NULL;
        }
    }
    return storage;
}

void storage_destroy(struct storage *storage)
{
    if (!storage)
        return;
    for (size_t i = 0; i < storage->count; i++)
        free(storage->targets[i].stripes.entries);
    free(storage->by_next_end.entries);
    free(storage);
}

static struct shared_target *update(struct shared_target *target, double now_s)
{
    double served_s = (now_s - target->updated_s) * target->served;

    target->moved[0] += (target->wanted_per_s[0] + target->background_per_s) * served_s;
    target->moved[1] += target->wanted_per_s[1] * served_s;
    target->virtual_s += served_s;
    target->updated_s = now_s;
    return target;
}

static void set_contended(struct storage *storage, struct shared_target *target, bool contended)
{
    if (contended && !target->contended && storage->contended_targets++ == 0)
        storage->contended_s -= target->updated_s;
    if (!contended && target->contended && --storage->contended_targets == 0)
        storage->contended_s += target->updated_s;
    target->contended = contended;
}

static void share_out(struct storage *storage, struct shared_target *target)
{
    size_t streams = target->stripes.count + (target->background_per_s > 0);
    double demand, left_s;

    if (target->stripes.count == 0) /* drops the rounding errors */
        target->wanted_per_s[0] = target->wanted_per_s[1] = target->virtual_s = 0;
    demand = target->wanted_per_s[0] + target->wanted_per_s[1] + target->background_per_s;
    target->served = 1;
    if (demand > target->capacity_per_s * (1 + 1e-9))
        target->served =
            target->capacity_per_s / demand / (1 + LOSS * fmin((double)streams - 1, MAX_LOSSES));
    set_contended(storage, target, target->served < 1 && streams > 1);
    left_s = (heap_min(&target->stripes) - target->virtual_s) / target->served;
    heap_set(&storage->by_next_end, &target->next_end,
             target->updated_s + (left_s > 0 ? left_s : 0));
}

void storage_set_target(struct storage *storage, size_t index, double capacity_per_s,
                        double background_per_s, double now_s)
{
    struct shared_target *target = update(&storage->targets[index], now_s);

    target->capacity_per_s = capacity_per_s;
    target->background_per_s = background_per_s;
    share_out(storage, target);
}

int storage_begin(struct storage *storage, struct transfer *transfer, double alone_s, double now_s)
{
    for (int i = 0; i < transfer->width; i++) {
        struct stripe *stripe = &transfer->stripes[i];
        struct shared_target *target = update(&storage->targets[stripe->target], now_s);

        stripe->transfer = transfer;
        stripe->end.owner = stripe;
        if (heap_set(&target->stripes, &stripe->end, target->virtual_s + alone_s) < 0)
            return -1;
        target->wanted_per_s[transfer->reads] += stripe->wanted_per_s;
        transfer->unfinished++;
        share_out(storage, target);
    }
    return 0;
}

static void end_stripe(struct storage *storage, struct stripe *stripe, double now_s)
{
    struct shared_target *target = update(&storage->targets[stripe->target], now_s);

    heap_remove(&target->stripes, &stripe->end);
    target->wanted_per_s[stripe->transfer->reads] -= stripe->wanted_per_s;
    stripe->transfer->unfinished--;
    share_out(storage, target);
}

void storage_cancel(struct storage *storage, struct transfer *transfer, double now_s)
{
    for (int i = 0; i < transfer->width; i++)
        if (transfer->stripes[i].end.slot)
            end_stripe(storage, &transfer->stripes[i], now_s);
}

double storage_left(const struct storage *storage, const struct stripe *stripe, double now_s)
{
    const struct shared_target *target = &storage->targets[stripe->target];
    double virtual_s = target->virtual_s + (now_s - target->updated_s) * target->served;

    return stripe->end.slot ? stripe->wanted_per_s * fmax(0, stripe->end.key - virtual_s) : 0;
}

double storage_next_s(const struct storage *storage)
{
    return heap_min(&storage->by_next_end);
}

struct transfer *storage_take_done(struct storage *storage, double now_s)
{
    while (storage_next_s(storage) <= now_s + ROUNDING_S) {
        struct shared_target *target = heap_first(&storage->by_next_end);
        struct stripe *stripe = heap_first(&target->stripes);

        end_stripe(storage, stripe, now_s);
        if (stripe->transfer->unfinished == 0)
            return stripe->transfer;
    }
    return NULL;
}

void storage_take_moved(struct storage *storage, size_t index, double now_s, double *moved)
{
    struct shared_target *target = update(&storage->targets[index], now_s);

    moved[0] += target->moved[0];
    moved[1] += target->moved[1];
    target->moved[0] = target->moved[1] = 0;
}

double storage_contended_s(const struct storage *storage, double now_s)
{
    return storage->contended_s + (storage->contended_targets > 0 ? now_s : 0);
}
