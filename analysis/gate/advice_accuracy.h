/* Whether the jobs that the gate advised to delay really ran slower (Liu 2016, figure 5.7). */
#pragma once

#include "analysis/gate/slowdown.h"
#include "statefiles/decision.h"

#define ADVICE_MIN_RUNS 5 /* with each advice, as in the thesis */

/* By the decision that stood when the job started. */
enum advice_accuracy_group {
    ADVICE_RUN,    /* the rule found room */
    ADVICE_DELAY,  /* it did not, and the job started all the same */
    ADVICE_WAITED, /* the gate really delayed it */
    ADVICE_OTHER,  /* exempt, released, or decided without data */
    ADVICE_GROUPS,
};

extern const char *const advice_accuracy_group_names[];

struct judged_run {
    const struct measured_run *run;
    enum advice_accuracy_group group;
    double load, limit; /* of the decision */
};

/* Of the timed runs' slowdowns; NAN where there are too few. */
struct advice_accuracy_figures {
    size_t runs, timed_runs;
    double mean, deviation, p95, worst;
};

struct advice_accuracy {
    struct slowdowns slowdowns;
    struct judged_run *runs; /* by start */
    size_t count;
    size_t starts; /* that the gate recorded, whether or not the history has their runs */
    struct advice_accuracy_figures groups[ADVICE_GROUPS];
    /* The chance of "delay" coming out this much slower than "run" if the advice meant nothing, by
     * Welch's one-sided test. NAN with fewer than ADVICE_MIN_RUNS in either. */
    double p_value;
};

/* For the runs that start within the filter's times. An application's best is taken from its whole
 * history. Without a recorded start it is all zero. Release `accuracy` after a failure too. */
int advice_accuracy_read(struct advice_accuracy *accuracy, struct kb *kb, const char *state_dir,
                         const struct settings *settings, const struct slowdown_filter *filter,
                         struct error *err);
void advice_accuracy_release(struct advice_accuracy *accuracy);
