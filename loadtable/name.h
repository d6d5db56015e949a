/* Which shared-memory object is a state folder's load table, and who may own it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/error.h"

struct loadtable_name {
    char text[32]; /* for shm_open: /iogate-0123456789abcdef */
    char path[48]; /* where Linux shows it */
    uid_t folder_owner;
};

/* Every path to the same folder gives the same name. Fails if the folder does not exist. */
int loadtable_name(struct loadtable_name *name, const char *state_dir, struct error *err);

/* The name of the table's extension. */
struct loadtable_name loadtable_extension_name(const struct loadtable_name *table);

/* Anyone can create an object of any name, so only these owners' tables count. */
bool loadtable_trusts(const struct loadtable_name *name, uid_t owner);
