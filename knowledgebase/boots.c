/* Remembers where imports have put the boots of servers. */
#include "knowledgebase/boots.h"

#include "knowledgebase/db/db.h"

#define NEAR_MS HOUR_MS
#define COPIED_TOGETHER_MS INT64_C(60000)

/* Two uptimes that overlap are one boot, or two servers between which the target failed over. So
 * one more sign is needed: the guesses agree, the uptimes adjoin, or the files were copied
 * together. */
static int find_boot(struct kb *kb, const struct boot_guess *guess, int64_t *boot_ms,
                     struct error *err)
{
    return db_integer(kb,
                      db_query(kb, err,
                               "SELECT boot_ms FROM boot WHERE target = ?1"
                               " AND ?2 <= boot_ms + last_ms AND boot_ms <= ?2 + ?4"
                               " AND (abs(boot_ms - ?2) <= ?5"
                               "  OR (?3 <= last_ms + ?5 AND first_ms <= ?4 + ?5)"
                               "  OR abs(written_ms - ?2 - ?4) <= ?6)"
                               " ORDER BY abs(boot_ms - ?2)",
                               "siiiii", guess->target, guess->boot_ms, guess->first_ms,
                               guess->last_ms, NEAR_MS, COPIED_TOGETHER_MS),
                      boot_ms, err);
}

static int resolve(struct kb *kb, struct boot_guess *guess, struct error *err)
{
    int64_t written_ms = guess->boot_ms + guess->last_ms;

    if (find_boot(kb, guess, &guess->boot_ms, err) < 0)
        return -1;
    return db_run(kb, err,
                  "INSERT INTO boot VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (target, boot_ms)"
                  " DO UPDATE SET first_ms = min(first_ms, ?3), last_ms = max(last_ms, ?4)",
                  "siiii", guess->target, guess->boot_ms, guess->first_ms, guess->last_ms,
                  written_ms);
}

int kb_resolve_boot(struct kb *kb, struct boot_guess *guess, struct error *err)
{
    return db_begin(kb, err) < 0 ? -1 : db_end(kb, resolve(kb, guess, err), err);
}
