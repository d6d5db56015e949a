/* What a rule sees and answers. A rule only judges the storage: bounds, releases and exemptions
 * are the gate's, and so hold for every rule. */
#pragma once

#include "common/idmap.h"
#include "policy/gate.h"

/* A heavy job that runs, or that ran lately enough to show in the load table. */
struct charge {
    struct pattern pattern;
    double start_s;
    double limit_s;
    double end_s; /* 0 while it runs */
    uint32_t group_id;
    uint32_t nodes;
    bool on_trust; /* it is declared, and the table does not cover the job yet */
};

/* The share of the table's span, which ends now, during which the job ran. */
double charge_share_seen(const struct charge *charge, double span_s, double now_s);

/* A wide job that is expected to start at charge.start_s. */
struct booking {
    struct charge charge;
    double renewed_s;
};

/* One file system's part of the load table. At least half of its OSTs are known. */
struct storage {
    const char *name;
    const struct load_ost *osts;
    size_t count;
    size_t unknown;
    int bands;
    double span_s;
    void *memo; /* the rule's working; freed with free() when the table or the settings change */
    struct survey *surveys; /* the default rule's, dropped at the same times */
};

struct situation {
    const struct control *control;
    const struct settings *settings; /* the control's */
    struct storage *storage;         /* the job's */
    const struct idmap *charges;     /* of struct charge, on all file systems */
    const struct idmap *bookings;    /* of struct booking, likewise */
    const struct idmap *pending;     /* of struct pending, likewise */
    uint64_t charges_revision;       /* grows when charges or bookings change */
    double now_s;
    double waited_s;
};

/* Fills in the decision's delay, cause and figures. Fails only when memory runs out. */
typedef int rule_fn(const struct situation *situation, const struct gate_job *job,
                    struct decision *decision);

rule_fn rule_aid;
rule_fn rule_default;
