/* What a rule sees and answers. A rule only judges the storage: delay limits, releases and
 * exemptions are the gate's, and so hold for every rule. */
#pragma once

#include "policy/charges.h"
#include "policy/fs_load.h"
#include "statefiles/control.h"

struct rule_input {
    const struct control *control;
    const struct settings *settings; /* the control's */
    struct fs_load *fs;              /* the job's */
    const struct charges *charges;
    const struct idmap *pending; /* of struct pending_campaign, on all file systems */
    double now_s;
    double waited_s;
};

/* Fills in the decision's delay, cause and figures. Fails only when memory runs out. */
typedef int rule_fn(const struct rule_input *input, const struct gate_job *job,
                    struct decision *decision);

rule_fn rule_aid;
rule_fn rule_default;
