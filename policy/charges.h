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
    uint64_t campaign;
    uint64_t user, account; /* by charge_owner() */
    uint32_t group_id;
    uint32_t nodes;
};

/* A hash of a user's or an account's name; 0 for none. */
uint64_t charge_owner(const char *name);

struct charge charge_for(const struct gate_job *job, double start_s);

/* The share of the last `span_s` during which the job ran. */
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

/* Sets a job's charge or, with NULL, takes it off. */
void charges_set(struct charges *charges, uint32_t id, const struct charge *charge);
void charges_end(struct charges *charges, uint32_t id, double now_s);

/* Drops lapsed plans, and the ended jobs that a load table of this span no longer shows. */
void charges_expire(struct charges *charges, double span_s, double now_s);

void charge_shift_clock(struct charge *charge, double step_s);
void charges_shift_clock(struct charges *charges, double step_s);

void charges_clear(struct charges *charges);
