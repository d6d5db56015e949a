/* The end of the history, which a few records from a wrong clock must not move. For this folder
 * only. */
#pragma once

#include "knowledgebase/series/store.h"

/* Of an SQL expression in ?1: the newest time, in milliseconds, up to that limit. ?2 is `name`, if
 * it has one. Times in the future count only if the history goes on into them, as a generated one
 * may, or has no others. Sets 0 if it has none. */
int newest_ms(struct kb *kb, const char *sql, const char *name, int64_t *time_ms,
              struct error *err);

/* Such expressions. */
#define NEWEST_JOB "(SELECT max(end_s) * 1000 FROM job WHERE end_s <= ?1 / 1000)"
#define NEWEST_LOG "(SELECT max(end_s) * 1000 FROM darshan_log WHERE end_s <= ?1 / 1000)"
#define NEWEST_SAMPLE                                                                         \
    "(SELECT max(CASE WHEN last_ms <= ?1 THEN last_ms ELSE (SELECT last_ms FROM block"        \
    "  WHERE hour BETWEEN target.first_ms / 3600000 AND ?1 / 3600000 AND +target = target.id" \
    "  AND " BLOCK_IS_PUBLISHED " ORDER BY hour DESC, last_ms DESC LIMIT 1) END)"             \
    " FROM target WHERE ifnull(?2, filesystem) = filesystem)"
