/* A decision in words. All results are one escaped line that names no other user's job. */
#pragma once

#include "statefiles/decision.h"

#define EXPLAIN_SIZE 2048

/* For squeue's reason column: starts with IOGate, has no blank or comma, and does not change
 * while the job waits. */
void explain_reason(const struct decision *decision, char text[EXPLAIN_SIZE]);

/* Only the verdict: "delayed", "admitted", "would delay", "would run", "started"... */
const char *explain_verdict(const struct decision *decision);

/* Only the cause: "scratch is busy: load 0.82 is over the limit 0.50". */
void explain_cause(const struct decision *decision, char text[EXPLAIN_SIZE]);

/* Only the pattern: "64.0 GB every 5m at 2.50 GB/s on 16 OSTs of scratch". */
void explain_pattern(const struct pattern *pattern, char text[EXPLAIN_SIZE]);

/* Only the basis: "mined from 7 runs", "like your last 3 jobs named run_#". It may hold the job's
 * name, so it comes last in a line. */
void explain_basis(const struct pattern *pattern, char text[EXPLAIN_SIZE]);

/* For the controller's log: the job, its application, the verdict, the cause and the pattern. */
void explain_log(const struct decision *decision, char text[EXPLAIN_SIZE]);

/* For the job's SystemComment: starts with IOGate, and ends with the time of the first delay. */
void explain_comment(const struct decision *decision, char text[EXPLAIN_SIZE]);

/* That time, from a comment that a restarted controller finds; 0 if `comment` is NULL or not ours,
 * or if it tells of a job that has started since. */
double explain_comment_first_delayed_s(const char *comment);
