/* A copy of the knowledge base that never changes, for other hosts to read on a shared file system.
 * kb_open finds it in a folder that has no live one, and reads it without any lock. */
#pragma once

#include "knowledgebase/kb.h"

/* Copies one consistent state into `folder`, while others go on writing. */
int kb_freeze(struct kb *kb, const char *folder, struct error *err);

/* Lets the handle of a frozen copy add to the burst cache, privately and until it closes. */
int kb_frozen_allow_burst_cache(struct kb *kb, struct error *err);
