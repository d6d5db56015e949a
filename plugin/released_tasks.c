/* Records of their own for released tasks. */
#include "plugin/released_tasks.h"

#include "policy/exemptions.h"

/* In one call. The rest follow after the next pass. */
#define MAX_SPLITS 64

static bitstr_t *pending_tasks(const job_record_t *array)
{
    return array && IS_JOB_PENDING(array) && array->array_recs && array->array_recs->task_cnt > 1
               ? array->array_recs->task_id_bitmap
               : NULL;
}

/* The first pending task is next anyway. */
static bool split_one(uint32_t array_id, struct task_range range)
{
    job_record_t *array = find_job_record(array_id);
    bitstr_t *tasks = pending_tasks(array);
    int64_t last = tasks ? MIN((int64_t)range.last, bit_size(tasks) - 1) : -1;

    if (!tasks || task_range_has(range, (uint32_t)bit_ffs(tasks)))
        return false;
    for (int64_t task = range.first; task <= last; task += range.step) {
        if (!bit_test(tasks, task))
            continue;
        array->array_job_id = array->job_id;
        array->array_task_id = (uint32_t)task;
        compat_split_task(array);
        last_job_update = time(NULL);
        return true;
    }
    return false;
}

bool released_tasks_split(const struct control *control, uint32_t array_id, double now_s)
{
    int splits = 0;

    for (size_t i = 0; control && i < control->release_count; i++) {
        const struct control_release *release = &control->releases[i];

        if (release->job_id != array_id || release->tasks.step == 0 ||
            now_s - release->time_s >= RELEASE_LIFE_S)
            continue;
        while (splits < MAX_SPLITS && split_one(array_id, release->tasks))
            splits++;
    }
    return splits > 0;
}
