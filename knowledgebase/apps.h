/* The stored results of mining. */
#pragma once

#include <stddef.h>

#include "exchange/pattern.h"
#include "knowledgebase/kb.h"

enum app_status {
    APP_LIGHT,
    APP_PROBATION,
    APP_VALIDATED,
};

extern const char *const app_status_names[];

struct application {
    struct pattern pattern; /* a light one has only its key, runs and run time */
    enum app_status status;
    int supporting_runs; /* those that show the pattern */
    char evidence[512];  /* why it has this status, in words */
};

/* Replaces all applications in one transaction. */
int kb_apps_replace(struct kb *kb, const char *method, double mined_s,
                    const struct application *apps, size_t count, struct error *err);

/* Sorted by key. Free *apps. */
int kb_apps_list(struct kb *kb, struct application **apps, size_t *count, struct error *err);
