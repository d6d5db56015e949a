/* The two limits on delay. */
#include "policy/delay_limits.h"

#include <math.h>
#include <stdlib.h>

/* When the gate fails open, every waiting job has gone after this many spacings. */
#define FAIL_OPEN_SPACINGS 10
#define SCHEDULER_LAG_S 2.0

struct wait wait_begin(const struct policy_settings *policy, double first_s)
{
    double latest_s = first_s + policy->max_delay_s;

    return (struct wait){first_s,         policy->max_delay_s, latest_s,          latest_s,
                         CAUSE_MAX_DELAY, .placed = false,     .releasing = false};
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

void wait_job_started(struct pending_campaign *campaign, uint32_t records_left,
                      const struct policy_settings *policy, double now_s)
{
    struct wait *wait = &campaign->wait;
    bool overdue = wait->cause == CAUSE_MAX_DELAY || now_s >= wait->first_s + wait->max_delay_s;

    if (wait->first_s == 0 || !overdue || now_s < wait->release_s) {
        *wait = (struct wait){0}; /* the campaign is moving, so the next job has its own wait */
        return;
    }
    if (records_left > 0 && now_s < wait->latest_s)
        wait->release_s = now_s + (wait->latest_s - now_s) / records_left;
    else
        wait->release_s = now_s + task_spacing_s(wait, policy, now_s);
    wait->latest_s = fmax(wait->latest_s, wait->release_s);
    wait->cause = CAUSE_MAX_DELAY;
    wait->placed = wait->releasing = true;
}

double fail_open_wait_s(const struct fail_open *state, double no_data_s,
                        const struct policy_settings *policy, double now_s)
{
    double turn_s = fmin(state->next_s, no_data_s + FAIL_OPEN_SPACINGS * policy->release_spacing_s);

    return fmax(0, fmin(turn_s - now_s, policy->release_spacing_s));
}

void fail_open_started(struct fail_open *state, const struct pending_set *pending, double no_data_s,
                       const struct policy_settings *policy, double now_s)
{
    double left_s = no_data_s + FAIL_OPEN_SPACINGS * policy->release_spacing_s - now_s, jobs = 0;

    for (size_t i = 0; i < pending->campaigns.count; i++) {
        const struct pending_campaign *campaign = pending->campaigns.entries[i].object;

        jobs += campaign->no_data_s > 0 ? campaign->jobs : 0;
    }
    /* Turns that were missed since the last scheduling pass are made up for. */
    state->next_s = fmax(fmax(state->next_s, no_data_s), now_s - SCHEDULER_LAG_S) +
                    fmin(policy->release_spacing_s, fmax(0, left_s) / fmax(1, jobs - 1));
}

static int longest_waiting_first(const void *a, const void *b)
{
    const struct pending_campaign *left = *(struct pending_campaign *const *)a,
                                  *right = *(struct pending_campaign *const *)b;

    if (left->wait.first_s != right->wait.first_s)
        return left->wait.first_s < right->wait.first_s ? -1 : 1;
    return left->first->job.group_id < right->first->job.group_id ? -1 : 1;
}

/* Applies a lowered maximum delay. The jobs that it makes overdue take turns from now on. */
static void shorten_waits(struct pending_campaign **queue, size_t count,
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
static void space_deadlines(struct pending_campaign **queue, size_t count, double gap_s)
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

/* The separate jobs of a campaign that stands still all go by its latest release. */
static void leave_time_for_jobs(struct pending_campaign *campaign,
                                const struct policy_settings *policy)
{
    struct wait *wait = &campaign->wait;
    double needed_s = (campaign->records - 1) * spacing_s(policy, campaign->records);

    if (!wait->releasing && wait->cause == CAUSE_MAX_DELAY)
        wait->release_s = fmin(wait->release_s, wait->latest_s - needed_s);
}

/* Else a user could push known heavy jobs out of the queue by filling it with declared ones. */
static int declared_first(const void *a, const void *b)
{
    const struct pending_campaign *left = *(struct pending_campaign *const *)a,
                                  *right = *(struct pending_campaign *const *)b;

    if (left->first->job.declared != right->first->job.declared)
        return left->first->job.declared ? -1 : 1;
    return longest_waiting_first(a, b);
}

/* Gives each job beyond the allowed number a time to go, once. The further the count is over its
 * limit, the closer together they go. */
static void release_surplus(struct pending_campaign **queue, size_t count,
                            const struct policy_settings *policy, double now_s,
                            double *last_surplus_s)
{
    size_t most = policy->max_delayed_jobs;
    size_t leaving = 0; /* were given their time earlier, and are still part of the surplus */

    if (count > most)
        qsort(queue, count, sizeof(struct pending_campaign *), declared_first);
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
    struct pending_campaign **queue = calloc(pending->count + 1, sizeof(struct pending_campaign *));
    size_t count = 0;

    if (!queue)
        return; /* each job still goes at its own latest time */
    for (size_t i = 0; i < pending->count; i++) {
        struct pending_campaign *campaign = pending->entries[i].object;

        if (campaign->wait.first_s == 0 || !decision_blocks_start(&campaign->first->decision))
            continue;

        leave_time_for_jobs(campaign, policy);
        if (campaign->wait.release_s > now_s)
            queue[count++] = campaign;
    }
    qsort(queue, count, sizeof(struct pending_campaign *), longest_waiting_first);
    if (count > 0) {
        shorten_waits(queue, count, policy, now_s);
        space_deadlines(queue, count, spacing_s(policy, count));
        release_surplus(queue, count, policy, now_s, last_surplus_s);
    }
    free(queue);
}
