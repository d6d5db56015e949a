/* When each target's server booted, for dumps that carry only the time since then. */
#pragma once

#include "common/records.h"
#include "knowledgebase/kb.h"

/* If the guess is of a boot that an earlier import placed, replaces guess->boot_ms by that one's,
 * so that the server's clock spaces the dumps of different files and repeating an import changes
 * nothing. Else remembers it. */
int kb_resolve_boot(struct kb *kb, struct boot_guess *guess, struct error *err);
