/* Reduces one day of one file system to its events, from that day's samples and little else. */
#pragma once

#include "knowledgebase/burst_cache.h"

#define SLICE_S INT64_C(86400) /* slice N starts N days after the epoch */

/* Sets the stamp of an entry that has its file system and slice. It is 0 if there is no traffic. */
int slice_stamp(struct kb *kb, const struct settings *settings, struct kb_burst_cache *cached,
                struct error *err);

/* Sets its stamp and its data, for events_decode. Free the data. */
int slice_reduce(struct kb *kb, const struct settings *settings, struct kb_burst_cache *cached,
                 struct error *err);
