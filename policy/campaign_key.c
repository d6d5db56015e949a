/* Which jobs are one campaign. */
#include "policy/campaign_key.h"

#include "common/appkey.h"
#include "common/hash.h"

uint64_t campaign_key(const char *user, const char *name, uint32_t nodes, uint32_t array_id)
{
    static struct appkey_rules built_in;
    char like[APPKEY_NAME_SIZE];
    struct appkey key;
    uint64_t hash;

    if (appkey_of_job(&key, &built_in, user, name, nodes))
        array_id = 0;
    appkey_like_name(like, key.name);
    hash = hash_bytes(hash_text(hash_text(HASH_START, key.user), like), &nodes, sizeof nodes);
    /* The top bit keeps it apart from the job ids that stand for campaigns of one group. */
    return hash_bytes(hash, &array_id, sizeof array_id) | UINT64_C(1) << 63;
}
