/* The sources of evidence about slow OSTs, for stragglers.c. */
#pragma once

#include "analysis/storage/stragglers.h"
#include "knowledgebase/ost_inventory.h"

struct observation {
    const char *target;
    enum straggler_source source;
    double time_s;
    bool slow;
    double slowness, seconds, usual_seconds;
};

struct evidence {
    struct kb *kb;
    const struct settings *settings;
    struct ost_inventory *inventory;
    double from_s, to_s;
    int (*observe)(void *arg, const struct observation *observation, struct error *err);
    void *arg;
};

/* Each gives its observations oldest first. */
int evidence_of_probes(const struct evidence *evidence, struct error *err);
int evidence_of_service(const struct evidence *evidence, struct error *err);
int evidence_of_darshan(const struct evidence *evidence, struct error *err);
