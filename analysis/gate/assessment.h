/* Would the gate help this site? The figures, from its history alone. */
#pragma once

#include "analysis/gate/backtest.h"
#include "analysis/gate/replay.h"
#include "analysis/gate/top_users.h"

#define ASSESSMENT_CAPACITIES 3
/* Of all node-hours: a smaller net gain is not worth a plugin in the controller. */
#define ASSESSMENT_LEAST_GAIN 0.001
/* Less history than this says little about a site. */
#define ASSESSMENT_LEAST_JOBS 50
#define ASSESSMENT_LEAST_SPAN_S 86400

enum verdict {
    VERDICT_NO_DATA,     /* no job's I/O is known */
    VERDICT_UNEXPLAINED, /* the simulation lacks too much of the history to be trusted */
    VERDICT_NO,
    VERDICT_DEPENDS, /* on the capacity, which is a guess */
    VERDICT_YES,
};
extern const char *const verdict_names[];

/* The history, simulated at one capacity. */
struct gain {
    double capacity_bytes_per_s;
    double contended_s; /* without the gate, as is the next */
    double stalled_node_hours;
    double slowdown, gated_slowdown; /* of heavy jobs' I/O */
    double saved_node_hours;
    size_t delayed_jobs;
    double mean_delay_s, waited_node_hours;
    double idled_node_hours;  /* those of them that no other job would have used */
    double net_node_hours;    /* saved less idled */
    double turnaround_change; /* of all jobs, as a share */
};

struct assessment {
    enum verdict verdict;
    size_t jobs, jobs_with_io;
    double from_s, to_s, node_hours;
    double idle_cost; /* as configured, else from how much of the time jobs were queued */
    bool has_counters;
    struct top_users by_bytes;
    /* Of the heavy jobs' bytes, what was known at their start; of the innocent jobs, how many would
     * have been weighed. NAN without any. */
    double known_share, innocent_share;
    bool known_by_mining; /* no run was measured, so the first is of the mined applications */
    double unexplained_share, unexplained_busy_s; /* as in struct replay_figures */
    double measured_slowdown;
    enum replay_check check;
    /* One if the capacity is known; else the least that is plausible, a likely one and a high one.
     */
    struct gain gains[ASSESSMENT_CAPACITIES];
    size_t gain_count;
};

struct assessment_request {
    const struct settings *settings;
    double from_s, to_s;         /* jobs that start then; 0 leaves that end open */
    double capacity_bytes_per_s; /* of the largest file system; 0: as far as it is known */
    struct progress_callback progress;
};

int assessment_make(struct assessment *assessment, struct kb *kb,
                    const struct assessment_request *request, struct error *err);

/* At the capacity that is known, or likely. */
const struct gain *assessment_gain(const struct assessment *assessment);

/* Whether there are too few jobs, or too few hours of them, to rely on the verdict. */
bool assessment_is_short(const struct assessment *assessment);

/* Whether the simulation without a gate is far from the slowdown that was measured. */
bool assessment_misfits(const struct assessment *assessment);
