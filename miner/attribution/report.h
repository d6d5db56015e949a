/* From one application's candidates on one file system to its pattern, and the evidence in words.
 */
#pragma once

#include "knowledgebase/ost_list.h"
#include "miner/attribution/candidate.h"
#include "miner/method.h"

/* The candidates of one application, with conflicts resolved, best first. */
struct attributed {
    const struct miner_input *input;
    const char *filesystem;
    const struct ost_list *osts;
    const struct events *events;
    const struct candidate *candidates; /* those accepted */
    size_t count;
    const struct candidate *closest; /* of the others; NULL or OUTCOME_NONE if there is none */
};

/* Fills in the pattern of a zeroed detection, if the candidates make one, and returns the candidate
 * that it mainly rests on; or NULL. */
const struct candidate *detection_measure(const struct attributed *found,
                                          struct detection *detection);

/* Writes the evidence; `primary` is what detection_measure returned. */
void detection_explain(const struct attributed *found, const struct candidate *primary,
                       struct detection *detection);

/* The size of a typical member over all its OSTs. */
double candidate_size(const struct candidate *candidate);

static inline bool candidate_reads(const struct candidate *candidate)
{
    return candidate->shape.kind % EVENT_DIRECTIONS == EVENT_READS;
}

static inline const char *attributed_pool(const struct attributed *found, size_t number)
{
    return number <= found->osts->count ? found->osts->pool_names[number] : "";
}
