/* Run or delay. The gate tracks running and delayed jobs, and asks the configured rule.
 * It does no I/O, reads no clock and takes no lock: the plugin, `advise` and the simulator all
 * drive it, each from one thread at a time. When memory runs out it admits. */
#pragma once

#include "common/settings.h"
#include "loadtable/view.h"
#include "policy/job.h"
#include "statefiles/control.h"
#include "statefiles/decision.h"

struct gate;

/* Starts with default settings and no load, so it admits everything. */
struct gate *gate_create(void);
void gate_destroy(struct gate *gate);

/* Takes in the mode, settings and releases. A change of mode forgets every pending job. */
void gate_set_control(struct gate *gate, const struct control *control);

/* Takes in the load. With a NULL view, `problem` says why, and every job is admitted. */
void gate_set_load(struct gate *gate, const struct load_view *view, const char *problem);

/* The clock has stepped: moves every time that the gate keeps along with it. */
void gate_shift_clock(struct gate *gate, double step_s);

/* False if the job is too light to be delayed: start it without asking, and log nothing. */
bool gate_weighs(struct gate *gate, const struct gate_job *job, double now_s);

/* Decides, and changes nothing. decision->delay is the rule's answer in every mode.
 * decision->mode is this job's: advise, on an enforcing site, if the roll-out has not reached it.
 * So the caller labels a job if decision_enforced, and refuses it if decision_blocks_start. */
void gate_ask(struct gate *gate, const struct gate_job *job, double now_s,
              struct decision *decision);

/* Records an answer that the caller has acted on or advised. In enforce mode a delay starts the
 * campaign's wait, whose times are filled in. True if the answer differs from the job's last: log
 * it. */
bool gate_note(struct gate *gate, const struct gate_job *job, double now_s,
               struct decision *decision);

/* Any job started at `start_s`: charges it if it is heavy, has it measured, and ends its wait. With
 * `more_pending`, other tasks of its array remain. A job that runs already only has an unknown
 * demand replaced. */
void gate_started(struct gate *gate, const struct gate_job *job, double start_s, bool more_pending);

/* Reserves the demand of a wide job for which nodes are being kept idle until `start_s`, so that
 * smaller heavy jobs wait in its place. Repeat it while that holds, every minute or more often: a
 * plan lapses after five minutes, and ends with gate_started or gate_forget. A declared demand is
 * not reserved. */
void gate_expect(struct gate *gate, const struct gate_job *job, double start_s, double now_s);

/* The job stopped running. An unknown id is ignored. */
void gate_ended(struct gate *gate, uint32_t id, double now_s);

/* The group is no longer a candidate: cancelled, held, or changed. */
void gate_forget(struct gate *gate, uint32_t group_id);

/* Measures the running jobs, keeps the limits on delay, and decides again about a bounded number of
 * waiting campaigns, in turn. Call it every few seconds.
 * True if one that was delayed may now go. */
bool gate_review(struct gate *gate, double now_s);

/* Visits the latest decision about each pending job, delayed or not. The visitor
 * returns false to have the job forgotten. */
typedef bool gate_visit_fn(void *arg, const struct decision *decision);
void gate_each_pending(struct gate *gate, gate_visit_fn *visit, void *arg);

/* Visits each running job. The visitor returns false if it no longer runs. */
typedef bool gate_running_fn(void *arg, uint32_t id);
void gate_each_running(struct gate *gate, double now_s, gate_running_fn *visit, void *arg);
