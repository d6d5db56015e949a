/* The demand that counts against the budget: of heavy jobs that have started or are planned. */
#pragma once

#include "common/idmap.h"
#include "policy/job.h"

#define GATE_PLAN_LIFE_S 300.0

/* A heavy job that runs, or that ran lately enough to show in the load table. */
struct charge {
    struct pattern pattern;
    double start_s;
    double limit_s;
    double end_s; /* 0 while it runs */
    uint32_t group_id;
    uint32_t nodes;
    bool unverified; /* it is declared, and the table does not cover the job yet */
};

/* The share of the table's span, which ends now, during which the job ran. */
double charge_share_seen(const struct charge *charge, double span_s, double now_s);

/* A wide job that is expected to start at charge.start_s. */
struct planned_job {
    struct charge charge;
    double renewed_s;
};

/* Of all file systems. Zeroed, it is empty. */
struct charges {
    struct idmap started; /* struct charge, by job */
    struct idmap planned; /* struct planned_job, by job */
    uint64_t revision;    /* grows with each change */
};

void charges_plan(struct charges *charges, const struct gate_job *job, double start_s,
                  double now_s);
void charges_drop_plans(struct charges *charges, uint32_t group_id);
void charges_start(struct charges *charges, const struct gate_job *job, double start_s);
void charges_end(struct charges *charges, uint32_t id, double now_s);

/* Drops lapsed plans, and what a load table of this span no longer needs help with. */
void charges_expire(struct charges *charges, double span_s, double now_s);

void charges_clear(struct charges *charges);
