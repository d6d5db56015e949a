/* One HTML page about the storage and the gate, which needs no other file and runs no script. */
#pragma once

#include <stdio.h>

#include "knowledgebase/kb.h"

struct report {
    FILE *out; /* the caller checks it for errors */
    struct kb *kb;
    const char *state_dir;
    const struct settings *settings;
    double from_s, to_s;
    double now_s;
};

int report_write(const struct report *report, struct error *err);
