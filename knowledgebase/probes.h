/* The stored results of `iogate probe`: timed bursts of writes and reads (struct probe_sample).
 * They come in through kb_import_sink. */
#pragma once

#include "common/records.h"
#include "knowledgebase/kb.h"

typedef int kb_probe_fn(void *arg, const struct probe_sample *sample, struct error *err);

/* Visits, oldest first, those in [from_s, to_s); 0 leaves that end open. */
int kb_probes_each(struct kb *kb, double from_s, double to_s, kb_probe_fn *visit, void *arg,
                   struct error *err);
