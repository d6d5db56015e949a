/* Decisions as rows of a listing, the same for every command that lists them. */
#pragma once

#include "cli/output/listing.h"
#include "statefiles/decision.h"

int decisions_list(enum listing_format format, const struct decision *decisions, size_t count,
                   struct error *err);
