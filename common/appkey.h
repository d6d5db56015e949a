/* What makes two jobs the same application: user, job name and node count (Liu 2016, 5.3.1).
 * The miner and the plugins both build their keys here. */
#pragma once

#include <stdint.h>

#define APPKEY_USER_SIZE 64
#define APPKEY_NAME_SIZE 256

struct appkey {
    char user[APPKEY_USER_SIZE];
    char name[APPKEY_NAME_SIZE];
    uint32_t nodes;
};

/* NULL counts as empty. Text that is too long keeps its start and a hash of the whole. */
void appkey_make(struct appkey *key, const char *user, const char *name, uint32_t nodes);

/* Orders by user, name and node count, like strcmp. */
int appkey_compare(const struct appkey *a, const struct appkey *b);

uint64_t appkey_hash(const struct appkey *key);
