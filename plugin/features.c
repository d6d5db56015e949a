/* The harder kinds of --constraint. */
#include "plugin/features.h"

struct scan {
    bitstr_t **choices;
    size_t count;
    bool after_alternative;
    bool has_alternatives;
    bool has_parentheses;
};

static compat_list features_of(const job_record_t *job)
{
    return job->details->features_use ? job->details->feature_list_use : job->details->feature_list;
}

/* A feature's op_code is the sign that follows it. */
static int scan_feature(void *item, void *arg)
{
    const job_feature_t *feature = item;
    struct scan *scan = arg;
    bool alternative = scan->after_alternative || feature->op_code == COMPAT_FEATURE_ONE_OF;

    scan->after_alternative = feature->op_code == COMPAT_FEATURE_ONE_OF;
    scan->has_alternatives |= alternative;
    scan->has_parentheses |= feature->paren > 0;
    if ((alternative || feature->count) && feature->node_bitmap_avail &&
        scan->count < FEATURES_MAX_CHOICES - 1)
        scan->choices[scan->count++] = feature->node_bitmap_avail;
    return 0;
}

size_t features_choices(const job_record_t *job, bitstr_t *choices[FEATURES_MAX_CHOICES])
{
    struct scan scan = {.choices = choices};

    if (features_of(job))
        list_for_each(features_of(job), scan_feature, &scan);
    if (scan.count > 0 && scan.has_parentheses)
        return 0;
    if (!scan.has_alternatives)
        choices[scan.count++] = NULL;
    return scan.count;
}

static int is_short(void *item, void *picked)
{
    const job_feature_t *feature = item;

    return feature->count && (!feature->node_bitmap_avail ||
                              bit_overlap(feature->node_bitmap_avail, picked) < feature->count);
}

bool features_counts_met(const job_record_t *job, bitstr_t *picked)
{
    return !features_of(job) || !list_find_first(features_of(job), is_short, picked);
}
