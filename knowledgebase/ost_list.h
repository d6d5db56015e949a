/* The pool and capacity of each stored OST of one file system, as the inventory gives them. So the
 * miner and the analyses judge the history as the gate judges the present. */
#pragma once

#include <stdint.h>

#include "common/target.h"
#include "knowledgebase/kb.h"

#define CAPACITY_WARNING \
    "the OSTs' capacity is only assumed, and the result depends on it; set load.ost_capacity"

struct ost_list {
    size_t count;
    struct target_name *targets; /* as kb_targets sorts them */
    double *bytes_per_s;
    uint16_t *pools;                    /* numbered from 1; 0 for none */
    char (*pool_names)[POOL_NAME_SIZE]; /* by number */
    /* Where no OST is stored, these two are what one would be given. */
    double mean_bytes_per_s;
    double least_bytes_per_s;
    bool assumed;  /* for at least one OST, nothing better than the default was known */
    uint64_t hash; /* changes with any OST's pool or capacity */
};

/* Release it after a failure too. */
int ost_list_read(struct ost_list *list, struct kb *kb, const struct settings *settings,
                  const char *filesystem, struct error *err);
void ost_list_release(struct ost_list *list);

/* Its mean_bytes_per_s alone. */
int ost_list_mean(struct kb *kb, const struct settings *settings, const char *filesystem,
                  double *bytes_per_s, struct error *err);
