/* Lookups of users that cannot hang their caller, as they would in an outage of the directory
 * service. Each runs in a thread of its own, which is left to finish if it takes over a second. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/appkey.h"

enum lookup_result {
    LOOKUP_FOUND,
    LOOKUP_NOT_FOUND, /* which some services also answer while they are down */
    LOOKUP_PENDING,   /* no answer yet: ask again later */
};

/* With an empty name it is looked up by uid, else by name. */
struct user_entry {
    char name[sizeof((struct appkey *)0)->user];
    uint32_t uid;
};

/* Starts as {0}. It has at most one lookup under way, and one caller at a time. */
struct user_lookup {
    struct lookup_request *unfinished;
};

/* Completes `user` if it is found. */
enum lookup_result user_lookup(struct user_lookup *lookup, struct user_entry *user);
void user_lookup_clear(struct user_lookup *lookup);
