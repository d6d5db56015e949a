/* A job id as people type it. */
#include "cli/gate/jobid.h"

#include <ctype.h>
#include <stdlib.h>

static bool take(const char **text, char wanted)
{
    if (**text != wanted)
        return false;
    ++*text;
    return true;
}

static bool take_number(const char **text, uint32_t *number)
{
    char *end;
    unsigned long long value;

    if (!isdigit((unsigned char)**text) || (value = strtoull(*text, &end, 10)) > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *text = end;
    return true;
}

static bool take_range(const char **text, struct task_range *range)
{
    *range = (struct task_range){.step = 1};
    if (!take_number(text, &range->first))
        return false;
    range->last = range->first;
    if (take(text, '-') &&
        (!take_number(text, &range->last) || (take(text, ':') && !take_number(text, &range->step))))
        return false;
    return range->first <= range->last && range->step > 0;
}

static bool take_tasks(const char **text, struct jobid *job)
{
    bool bracket = take(text, '[');
    uint32_t throttle;

    do {
        if (job->range_count == JOBID_MAX_RANGES ||
            !take_range(text, &job->tasks[job->range_count++]))
            return false;
    } while (take(text, ','));
    return (!take(text, '%') || take_number(text, &throttle)) && (!bracket || take(text, ']'));
}

int jobid_parse(const struct cli *cli, const char *text, struct jobid *job)
{
    const char *rest = text;
    uint32_t component;
    bool valid;

    job->range_count = 0;
    valid = take_number(&rest, &job->id) && job->id > 0;
    if (valid && take(&rest, '_'))
        valid = take_tasks(&rest, job);
    else if (valid && take(&rest, '+'))
        valid = take_number(&rest, &component);
    if (job->range_count == JOBID_MAX_RANGES && !valid)
        return cli_usage(cli, "a job id may list at most %d ranges of tasks", JOBID_MAX_RANGES);
    return valid && !*rest ? CLI_PROCEED : cli_usage(cli, "'%s' is not a job id", text);
}

bool jobid_has_task(const struct jobid *job, uint32_t task_id)
{
    for (size_t i = 0; i < job->range_count; i++) {
        if (task_range_has(job->tasks[i], task_id))
            return true;
    }
    return job->range_count == 0;
}
