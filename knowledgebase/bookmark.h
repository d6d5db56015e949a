/* How far the history of a source, such as sacct, has been imported. */
#pragma once

#include <stdint.h>

#include "knowledgebase/kb.h"

/* Sets *through_s to 0 if nothing has. */
int kb_bookmark(struct kb *kb, const char *source, int64_t *through_s, struct error *err);

int kb_set_bookmark(struct kb *kb, const char *source, int64_t through_s, struct error *err);
