/* The sources of evidence about slow OSTs, for stragglers.c. */
#pragma once

#include "knowledgebase/ost_inventory.h"

enum straggler_source {
    STRAGGLER_PROBE,
    STRAGGLER_SERVICE,
    STRAGGLER_DARSHAN
};

struct ost_observation {
    const char *target;
    enum straggler_source source;
    double time_s;
    bool slow;
    double slowness, seconds, usual_seconds;
};

struct straggler_query {
    struct kb *kb;
    const struct settings *settings;
    struct ost_inventory *inventory;
    double from_s, to_s;
    int (*observe)(void *arg, const struct ost_observation *observation, struct error *err);
    void *arg;
};

/* Each gives its observations oldest first. */
int evidence_of_probes(const struct straggler_query *evidence, struct error *err);
int evidence_of_service(const struct straggler_query *evidence, struct error *err);
int evidence_of_darshan(const struct straggler_query *evidence, struct error *err);
