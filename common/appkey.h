/* What makes two jobs the same application: user, job name and node count (Liu 2016, 5.3.1).
 * The miner and the plugins both build their keys here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define APPKEY_USER_SIZE 64
#define APPKEY_NAME_SIZE 256
#define APPKEY_PATTERN_SIZE 128
#define APPKEY_MAX_RULES 64 /* of each kind */

struct appkey {
    char user[APPKEY_USER_SIZE];
    char name[APPKEY_NAME_SIZE];
    uint32_t nodes;
};

/* The node counts that a job may end up with, both ends included. */
struct node_range {
    uint32_t least;
    uint32_t most;
};

/* The patterns are those of common/wildcard.h. */
struct appkey_fold {
    char match[APPKEY_PATTERN_SIZE];
    char as[APPKEY_PATTERN_SIZE]; /* the new name, with match's stars; empty: `match` itself */
    char user[APPKEY_USER_SIZE];  /* empty: anyone */
};

/* How a site's jobs become applications. All zero leaves names and node counts as they are. */
struct appkey_rules {
    struct appkey_fold folds[APPKEY_MAX_RULES]; /* the first that matches applies */
    size_t fold_count;
    bool fold_numbers; /* where none does, each number becomes # */
    char generic[APPKEY_MAX_RULES][APPKEY_PATTERN_SIZE]; /* beside the built-in ones */
    size_t generic_count;
    int band_edges[APPKEY_MAX_RULES]; /* ascending; a band is from one to just below the next */
    size_t band_edge_count;
};

/* The key of a job. Returns false if its name is generic, such as `wrap` or a UUID: it says nothing
 * of the program, and is never grounds for a delay. Such a name is not folded. Also false without a
 * user. Allocates nothing. */
bool appkey_of_job(struct appkey *key, const struct appkey_rules *rules, const char *user,
                   const char *name, uint32_t nodes);

/* What the names of a series share: each number, date, hash or bracketed tag becomes #, so that
 * run_007, run_0.5 and run_3fa9c1 are all run_#. `name` is a key's, after the site's rules. */
void appkey_like_name(char like[APPKEY_NAME_SIZE], const char *name);

/* The band that holds `nodes`, or that count alone. A key has the least of its band. */
struct node_range appkey_band(const struct appkey_rules *rules, uint32_t nodes);

/* A key as it stands, without rules. NULL counts as empty. Text that is too long keeps its start
 * and a hash of the whole. */
void appkey_make(struct appkey *key, const char *user, const char *name, uint32_t nodes);

/* Orders by user, name and node count, like strcmp. */
int appkey_compare(const struct appkey *a, const struct appkey *b);

uint64_t appkey_hash(const struct appkey *key);
