/* An OST's last few samples: enough to check the next interval by the knowledge base's rules. */
#pragma once

#include <stdbool.h>

#include "common/records.h"
#include "knowledgebase/traffic.h"

/* Zero at first. */
struct last_samples {
    struct counter_sample items[KB_RULE_SAMPLES]; /* oldest first */
    size_t count;
};

/* Whether `sample` is later than all that are kept. */
bool last_samples_is_new(const struct last_samples *last, const struct counter_sample *sample);

/* Adds a new sample. True, with the interval that it ends, unless that is a reset or a gap. */
bool last_samples_extend(struct last_samples *last, const struct counter_sample *sample,
                         double max_gap_s, struct traffic_interval *interval);
