/* The application key. */
#include "common/appkey.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/hash.h"
#include "common/text.h"

static void fit(char *to, size_t size, const char *from)
{
    size_t kept = size - sizeof "~0123456789abcdef";

    if (text_copy(to, size, from))
        return;
    for (int i = 0; i < 3 && ((unsigned char)to[kept] & 0xc0) == 0x80; i++)
        kept--; /* not inside a UTF-8 character */
    snprintf(to + kept, size - kept, "~%016" PRIx64, hash_text(HASH_START, from));
}

void appkey_make(struct appkey *key, const char *user, const char *name, uint32_t nodes)
{
    fit(key->user, sizeof key->user, user);
    fit(key->name, sizeof key->name, name);
    key->nodes = nodes;
}

int appkey_compare(const struct appkey *a, const struct appkey *b)
{
    int order = strcmp(a->user, b->user);

    if (order == 0)
        order = strcmp(a->name, b->name);
    return order != 0 ? order : (a->nodes > b->nodes) - (a->nodes < b->nodes);
}

uint64_t appkey_hash(const struct appkey *key)
{
    uint64_t hash = hash_text(hash_text(HASH_START, key->user), key->name);

    return hash_bytes(hash, &key->nodes, sizeof key->nodes);
}
