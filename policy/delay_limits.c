/* The two limits on delay. */
#include "policy/delay_limits.h"

#include <math.h>
#include <stdlib.h>

struct wait wait_begin(const struct policy_settings *policy, double first_s)
{
    double latest_s = first_s + policy->max_delay_s;

    return (struct wait){first_s,  policy->max_delay_s, latest_s,
                         latest_s, CAUSE_MAX_DELAY,     .placed = false};
}

/* Spacing may use up half of the maximum delay, and no more. */
static double spacing_s(const struct policy_settings *policy, size_t jobs)
{
    return fmin(policy->release_spacing_s, policy->max_delay_s / 2 / jobs);
}

/* An overdue array is spaced like a handful of jobs at first, and not at all after a further
 * maximum delay. At a fixed spacing, a large one would take days. */
static double task_spacing_s(const struct wait *wait, const struct policy_settings *policy,
                             double now_s)
{
    double left_s = fmax(0, wait->first_s + 2 * wait->max_delay_s - now_s);

    return fmin(left_s, spacing_s(policy, 5) * fmin(1, left_s / wait->max_delay_s));
}

static void bring_forward(struct wait *wait, double latest_s)
{
    if (wait->latest_s <= latest_s)
        return;
    wait->latest_s = latest_s;
    wait->release_s = fmin(wait->release_s, latest_s);
    wait->placed = false;
}

void wait_clamp(struct wait *wait, const struct policy_settings *policy, double now_s)
{
    wait->first_s = fmin(wait->first_s, now_s);
    bring_forward(wait, now_s + policy->max_delay_s);
}

void wait_task_started(struct wait *wait, const struct policy_settings *policy, double now_s)
{
    bool overdue = wait->cause == CAUSE_MAX_DELAY || now_s >= wait->first_s + wait->max_delay_s;

    if (wait->first_s > 0 && overdue && now_s >= wait->release_s) {
        wait->release_s = now_s + task_spacing_s(wait, policy, now_s);
        wait->latest_s = fmax(wait->latest_s, wait->release_s);
        wait->cause = CAUSE_MAX_DELAY;
        wait->placed = true;
    } else {
        *wait = (struct wait){0}; /* the array is moving, so the next task has its own wait */
    }
}

static int longest_waiting_first(const void *a, const void *b)
{
    const struct pending *left = *(struct pending *const *)a, *right = *(struct pending *const *)b;

    if (left->wait.first_s != right->wait.first_s)
        return left->wait.first_s < right->wait.first_s ? -1 : 1;
    return left->decision.group_id < right->decision.group_id ? -1 : 1;
}

/* Applies a lowered maximum delay. The jobs that it makes overdue take turns from now on. */
static void shorten_waits(struct pending **queue, size_t count,
                          const struct policy_settings *policy, double now_s)
{
    double turn_s = now_s;

    for (size_t i = 0; i < count; i++) {
        struct wait *wait = &queue[i]->wait;

        if (wait->max_delay_s <= policy->max_delay_s)
            continue;
        wait->max_delay_s = policy->max_delay_s;
        bring_forward(wait, fmax(wait->first_s + wait->max_delay_s, turn_s));
        turn_s += spacing_s(policy, count);
    }
}

/* Jobs that are due together are spaced backwards from the last, so none goes later than told. */
static void space_deadlines(struct pending **queue, size_t count, double gap_s)
{
    double next_s = INFINITY;
    bool all_placed = true;

    for (size_t i = 0; i < count; i++)
        all_placed = all_placed && queue[i]->wait.placed;
    for (size_t i = count; !all_placed && i-- > 0;) {
        struct wait *wait = &queue[i]->wait;

        wait->release_s = next_s = fmin(wait->release_s, next_s - gap_s);
        wait->placed = true;
    }
}

/* Else a user could push known heavy jobs out of the queue by filling it with declared ones. */
static int declared_first(const void *a, const void *b)
{
    const struct pending *left = *(struct pending *const *)a, *right = *(struct pending *const *)b;

    if (left->job.declared != right->job.declared)
        return left->job.declared ? -1 : 1;
    return longest_waiting_first(a, b);
}

/* Gives each job beyond the allowed number a time to go, once. The further the count is over its
 * limit, the closer together they go. */
static void release_surplus(struct pending **queue, size_t count,
                            const struct policy_settings *policy, double now_s,
                            double *last_surplus_s)
{
    size_t most = policy->max_delayed_jobs;
    size_t leaving = 0; /* were given their time earlier, and are still part of the surplus */

    if (count > most)
        qsort(queue, count, sizeof(struct pending *), declared_first);
    for (size_t i = 0; i + most < count; i++) {
        struct wait *wait = &queue[i]->wait;
        size_t surplus = leaving + count - most - i;
        double slot_s = fmax(now_s, *last_surplus_s + policy->release_spacing_s / surplus);

        if (wait->cause == CAUSE_TOO_MANY) {
            leaving++;
        } else if (slot_s < wait->release_s) {
            wait->release_s = *last_surplus_s = slot_s;
            wait->cause = CAUSE_TOO_MANY;
        }
    }
}

void delay_limits_apply(const struct idmap *pending, const struct policy_settings *policy,
                        double now_s, double *last_surplus_s)
{
    struct pending **queue = calloc(pending->count + 1, sizeof(struct pending *));
    size_t count = 0;

    if (!queue)
        return; /* each job still goes at its own latest time */
    for (size_t i = 0; i < pending->count; i++) {
        struct pending *job = pending->entries[i].object;

        if (job->wait.first_s > 0 && decision_blocks_start(&job->decision) &&
            job->wait.release_s > now_s)
            queue[count++] = job;
    }
    qsort(queue, count, sizeof(struct pending *), longest_waiting_first);
    if (count > 0) {
        shorten_waits(queue, count, policy, now_s);
        space_deadlines(queue, count, spacing_s(policy, count));
        release_surplus(queue, count, policy, now_s, last_surplus_s);
    }
    free(queue);
}
