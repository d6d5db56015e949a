/* The report's sections. One that has nothing to say writes nothing, and is left out. */
#pragma once

#include <stdio.h>

#include "analysis/gate/assessment.h"
#include "analysis/report/html.h"
#include "analysis/storage/storms.h"
#include "common/progress.h"
#include "knowledgebase/kb.h"

struct report {
    FILE *out; /* the caller checks it for errors */
    struct kb *kb;
    const char *state_dir;
    const struct settings *settings;
    double from_s, to_s;
    double now_s;
    struct progress_callback progress;
    /* report_write sets these for the sections. */
    const struct assessment *assessment;
    const struct storm_list *storms;
};

#define REPORT_WIDTH_PX 960

typedef int report_section_fn(const struct report *report, struct error *err);

report_section_fn report_verdict, report_users, report_storms, report_waits, report_enforcement,
    report_heat_maps, report_applications, report_delays, report_advice_accuracy, report_trends,
    report_stragglers;
