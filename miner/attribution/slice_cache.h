/* The events of all slices: cached in the knowledge base, made where they are not, passed in files.
 */
#pragma once

#include "miner/attribution/events.h"
#include "miner/method.h"

/* Appends the events of the slices that overlap [from_s, to_s]. Only reads input->kb. */
int slice_cache_load(const struct miner_input *input, const struct kb_filesystem *filesystem,
                     double from_s, double to_s, struct events *events, struct error *err);

/* The steps of struct miner_method. */
int slice_cache_prepare(const struct miner_input *input, struct error *err);
int slice_cache_export(const struct miner_input *input, struct miner_shard shard, FILE *out,
                       struct error *err);
int slice_cache_import(const struct miner_input *input, FILE *in, struct error *err);
