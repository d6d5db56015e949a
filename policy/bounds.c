/* The two bounds on delay. */
#include "policy/bounds.h"

#include <math.h>
#include <stdlib.h>

struct wait bounds_start_wait(const struct policy_settings *policy, double first_s)
{
    double latest_s = first_s + policy->max_delay_s;

    return (struct wait){first_s, latest_s, latest_s, CAUSE_MAX_DELAY, .placed = false};
}

/* Spacing may use up half of the maximum delay, and no more. */
static double spacing_s(const struct policy_settings *policy, size_t jobs)
{
    return fmin(policy->release_spacing_s, policy->max_delay_s / 2 / jobs);
}

/* An overdue array is spaced like a handful of jobs. */
static double task_spacing_s(const struct policy_settings *policy)
{
    return spacing_s(policy, 5);
}

void bounds_tighten(struct wait *wait, const struct policy_settings *policy, double now_s)
{
    double latest_s;

    wait->first_s = fmin(wait->first_s, now_s);
    latest_s = wait->first_s + policy->max_delay_s;
    if (wait->latest_s <= latest_s)
        return;
    /* An overdue array's next task is due after the bound, by one spacing. */
    if (wait->placed && wait->latest_s <= now_s + task_spacing_s(policy))
        return;
    wait->latest_s = latest_s;
    wait->release_s = fmin(wait->release_s, latest_s);
    wait->placed = false;
}

void bounds_task_started(struct wait *wait, const struct policy_settings *policy, double now_s)
{
    if (wait->first_s > 0 && wait->cause == CAUSE_MAX_DELAY && now_s >= wait->release_s) {
        wait->release_s = now_s + task_spacing_s(policy);
        wait->latest_s = fmax(wait->latest_s, wait->release_s);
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

/* Gives each job beyond the allowed number a time to go, once. The further the count is over its
 * bound, the closer together they go. */
static void shed_surplus(struct pending **queue, size_t count, const struct policy_settings *policy,
                         double now_s, double *last_shed_s)
{
    size_t most = policy->max_delayed_jobs;
    size_t leaving = 0; /* were given their time earlier, and are still part of the surplus */

    for (size_t i = 0; i + most < count; i++) {
        struct wait *wait = &queue[i]->wait;
        size_t surplus = leaving + count - most - i;
        double slot_s = fmax(now_s, *last_shed_s + policy->release_spacing_s / surplus);

        if (wait->cause == CAUSE_TOO_MANY) {
            leaving++;
        } else if (slot_s < wait->release_s) {
            wait->release_s = *last_shed_s = slot_s;
            wait->cause = CAUSE_TOO_MANY;
        }
    }
}

void bounds_schedule(const struct idmap *pending, const struct policy_settings *policy,
                     double now_s, double *last_shed_s)
{
    struct pending **queue = calloc(pending->count + 1, sizeof(struct pending *));
    size_t count = 0;

    if (!queue)
        return; /* each job still goes at its own latest time */
    for (size_t i = 0; i < pending->count; i++) {
        struct pending *job = pending->entries[i].object;

        if (job->wait.first_s > 0 && job->decision.delay && job->wait.release_s > now_s)
            queue[count++] = job;
    }
    qsort(queue, count, sizeof(struct pending *), longest_waiting_first);
    if (count > 0) {
        space_deadlines(queue, count, spacing_s(policy, count));
        shed_surplus(queue, count, policy, now_s, last_shed_s);
    }
    free(queue);
}
