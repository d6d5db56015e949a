/* The gate's parts, for gate.c (what happens to jobs) and decide.c (run or delay). */
#pragma once

#include "policy/delay_limits.h"

#include "policy/measure.h"
#include "statefiles/control.h"

struct gate {
    struct control *control;
    struct fs_loads loads;
    struct pending_set pending;
    struct campaigns campaigns;
    struct charges charges;
    struct measure measure;
    struct fail_open fail_open;
    double last_surplus_s;
    size_t next_review; /* among the pending campaigns */
};

/* Renews the decision about the campaign's first job. True if that may go. */
bool gate_decide_again(struct gate *gate, struct pending_campaign *campaign, double now_s);
