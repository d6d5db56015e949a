/* From one application's claims on one file system to its pattern, and the evidence in words. */
#pragma once

#include "miner/attribution/candidate.h"
#include "miner/attribution/pools.h"
#include "miner/method.h"

/* The claims of one application, after the contest, best first. */
struct dossier {
    const struct miner_input *input;
    const char *filesystem;
    const struct pools *pools;
    const struct events *events;
    const struct claim *claims; /* those upheld */
    size_t count;
    const struct claim *closest; /* of the others; its verdict may be VERDICT_NONE */
};

/* Fills in the pattern of a zeroed finding, if the claims make one, and returns the claim that it
 * mainly rests on; or NULL. */
const struct claim *finding_measure(const struct dossier *dossier, struct finding *finding);

/* Writes the evidence; `chief` is what finding_measure returned. */
void finding_explain(const struct dossier *dossier, const struct claim *chief,
                     struct finding *finding);

/* The size of a typical member over all its OSTs: bytes for a burst, a rate for a stream. */
double claim_size(const struct claim *claim);

static inline bool claim_reads(const struct claim *claim)
{
    return claim->shape.kind % EVENT_DIRECTIONS == EVENT_READS;
}
