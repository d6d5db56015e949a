/* The gate's copy of the load table, by file system. A zeroed one has no load. */
#pragma once

#include "common/array.h"
#include "policy/rules/rule.h"

struct fs_load {
    struct load_ost *osts;
    size_t ost_capacity;
    struct storage *list;
    size_t count, capacity;
    char problem[MEMBER_SIZE(struct decision, note)]; /* why there is no load at all */
};

void fs_load_set(struct fs_load *storages, const struct load_view *view, const char *problem);

/* The file system of decision->pattern. NULL, with the reason in decision->note, if too little is
 * known of it to judge by. Fills in the counts of OSTs either way. */
struct storage *fs_load_find(struct fs_load *storages, struct decision *decision);

/* Drops what the rule has worked out. */
void fs_load_forget_memos(struct fs_load *storages);

void fs_load_clear(struct fs_load *storages);
