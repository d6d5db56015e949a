/* Groups and describes OSTs. */
#include "admin/ost_groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

static int compare_groups(const struct load_ost *a, const struct load_ost *b)
{
    int order = strcmp(a->filesystem, b->filesystem);

    return order ? order : strcmp(a->pool, b->pool);
}

static int by_pool(const void *a, const void *b)
{
    int order = compare_groups(a, b);

    return order ? order : load_ost_compare(a, b);
}

void osts_sort_by_pool(struct load_view *view)
{
    qsort(view->osts, view->count, sizeof *view->osts, by_pool);
}

bool osts_next_group(const struct load_view *view, struct ost_group *group)
{
    const struct load_ost *first = group->osts ? group->osts + group->count : view->osts;
    const struct load_ost *end = view->osts + view->count;

    *group = (struct ost_group){.osts = first};
    for (const struct load_ost *ost = first; ost < end && compare_groups(first, ost) == 0; ost++) {
        group->count++;
        group->nearly_full += ost->condition.nearly_full;
        group->slow += ost->condition.slow || ost->condition.straggler;
        group->fullest = fmax(group->fullest, ost->condition.fullness);
        if (!ost->known)
            continue;
        group->known++;
        group->mean_bytes_per_s += ost->mean_bytes_per_s;
        group->newest_bytes_per_s += ost->read_bytes_per_s + ost->write_bytes_per_s;
        group->capacity_bytes_per_s += ost->capacity_bytes_per_s;
    }
    return group->count > 0;
}

struct osts_text osts_troubles(const struct load_condition *condition)
{
    static const char *const words[] = {"nearly_full", "slow", "straggler", "metadata_storm"};
    const bool flags[] = {condition->nearly_full, condition->slow, condition->straggler,
                          condition->metadata_storm};
    struct osts_text out = {""};

    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (flags[i])
            text_append(out.text, sizeof out.text, "%s%s", *out.text ? "," : "", words[i]);
    return out;
}

const char *capacity_origin_name(int origin)
{
    static const char *const words[CAPACITY_ORIGINS] = {
        [CAPACITY_ASSUMED] = "assumed",
        [CAPACITY_CONFIGURED] = "configured",
        [CAPACITY_MEASURED] = "measured",
        [CAPACITY_LEARNED] = "learned",
    };

    return words[origin];
}
