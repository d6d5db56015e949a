/* Exemptions, releases and roll-out. */
#include "policy/exemptions.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

/* Slurm folds the names of accounts and QOS to lower case, so letter case does not count. */
static bool lists(const struct name_list *list, const char *name)
{
    for (size_t i = 0; name && *name && i < list->count; i++) {
        if (strcasecmp(list->names[i], name) == 0)
            return true;
    }
    return false;
}

static bool lists_user(const struct name_list *list, const char *user)
{
    for (size_t i = 0; user && *user && i < list->count; i++) {
        if (strcmp(list->names[i], user) == 0)
            return true;
    }
    return false;
}

enum gate_mode exemptions_mode(const struct control *control, const struct gate_job *job)
{
    const struct enforce_settings *only = &control->settings.policy.enforce;

    if (control->mode != MODE_ENFORCE ||
        only->partitions.count + only->accounts.count + only->users.count == 0 ||
        lists_user(&only->users, job->user) || lists(&only->partitions, job->partition) ||
        lists(&only->accounts, job->account))
        return control->mode;
    return MODE_ADVISE;
}

static bool exempt_by(const struct name_list *list, const char *kind, const char *name,
                      struct decision *decision)
{
    if (!lists(list, name))
        return false;
    snprintf(decision->note, sizeof decision->note, "the site exempts the %s %s", kind, name);
    return true;
}

/* With time to spare, a job can wait out the longest delay and as long again for its nodes. */
static bool deadline_is_near(const struct policy_settings *policy, const struct gate_job *job,
                             double now_s)
{
    return policy->exempt.deadlines || job->limit_s <= 0 ||
           job->deadline_s - job->limit_s - now_s < 2 * policy->max_delay_s;
}

static const char *own_exemption(const struct policy_settings *policy, const struct gate_job *job,
                                 double now_s)
{
    if (job->exemption)
        return job->exemption;
    if (job->deadline_s > 0 && deadline_is_near(policy, job, now_s))
        return "it has a deadline";
    if (job->interactive && policy->exempt.interactive)
        return "it is interactive";
    return job->drained ? "it is wide, and nodes were kept idle for it" : NULL;
}

bool exemptions_apply(const struct policy_settings *policy, const struct gate_job *job,
                      struct decision *decision)
{
    const struct exempt_settings *exempt = &policy->exempt;
    const char *why = own_exemption(policy, job, decision->time_s);

    if (!why && lists_user(&exempt->users, job->user))
        why = "the site exempts its user";
    if (why)
        TEXT_COPY(decision->note, why);
    return why || exempt_by(&exempt->qos, "QOS", job->qos, decision) ||
           exempt_by(&exempt->partitions, "partition", job->partition, decision) ||
           exempt_by(&exempt->accounts, "account", job->account, decision) ||
           exempt_by(&exempt->reservations, "reservation", job->reservation, decision);
}

bool exemptions_released(const struct control *control, const struct gate_job *job,
                         double first_delayed_s, double now_s)
{
    if (first_delayed_s > 0 && first_delayed_s <= control->release_all_s &&
        control->release_all_s <= now_s)
        return true;
    for (size_t i = 0; i < control->release_count; i++) {
        const struct control_release *release = &control->releases[i];

        if ((release->job_id == job->id || release->job_id == job->group_id) &&
            now_s - release->time_s < RELEASE_LIFE_S &&
            (release->tasks.step == 0 ||
             (job->is_task && task_range_has(release->tasks, job->task_id))))
            return true;
    }
    return false;
}
