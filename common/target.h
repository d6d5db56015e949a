/* Storage targets, known everywhere by name: scratch-OST001f. */
#pragma once

#include <stdbool.h>

#define TARGET_NAME_SIZE 64
#define FILESYSTEM_NAME_SIZE 48
#define POOL_NAME_SIZE 16 /* Lustre's limit */

/* Where a target's capacity is known from. Stored in the load table: do not renumber. */
enum capacity_origin {
    CAPACITY_ASSUMED,
    CAPACITY_CONFIGURED,
    CAPACITY_MEASURED,
    CAPACITY_LEARNED,
    CAPACITY_ORIGINS,
};

struct target_name {
    char name[TARGET_NAME_SIZE]; /* as Lustre spells it: "OST" in capitals, index in lower case */
    char filesystem[FILESYSTEM_NAME_SIZE];
    int index; /* -1 for a name that is not Lustre's */
};

/* Takes FS-OSTxxxx in any letter case, with or without _UUID. Any other word of letters, digits
 * and _.:- is a target of the file system "default", or of FS if "FS/" stands in front. False for
 * the rest, and for long names. */
bool target_parse(struct target_name *target, const char *text);

/* Spells the name of the OST with that index. */
void target_of_ost(struct target_name *target, const char *filesystem, int index);

/* Takes a metadata target, FS-MDTxxxx, likewise, and nothing else. */
bool target_parse_mdt(struct target_name *target, const char *text);
