/* What was learned from runs that have been pruned since. */
#include "miner/pruned_apps.h"

#include <stdlib.h>

#include "common/units.h"
#include "knowledgebase/prune.h"

/* A change of the settings may have ended its right to be delayed, or left its key out of reach. */
static bool may_stay(const struct settings *settings, const struct application *old,
                     double pruned_s, double expired_s)
{
    const struct appkey *key = &old->pattern.key;
    struct appkey today;

    return old->status == APP_VALIDATED && old->source != APP_INSTALLED &&
           old->first_run_s < pruned_s && old->last_run_s >= expired_s &&
           (old->examined_runs >= settings->miner.min_runs || old->source == APP_PROFILED) &&
           appkey_of_job(&today, &settings->names, key->user, key->name, key->nodes) &&
           today.nodes == key->nodes;
}

static bool is_contradicted(const struct miner_input *input, const struct application *old,
                            const struct application *now)
{
    const struct app_runs *runs = run_log_find(input->log, &old->pattern.key);
    int min_runs = input->settings->miner.min_runs;

    return runs && now->status == APP_LIGHT && now->examined_runs >= min_runs &&
           runs->runs[runs->count - (size_t)min_runs].start_s >= old->last_run_s;
}

/* Runs that show a pattern again, however few, renew its age. One from Darshan logs keeps its
 * source, which is what excuses it from miner.min_runs. */
static void restore(const struct application *old, struct application *now)
{
    double last_run_s = now->status == APP_PROBATION ? now->last_run_s : old->last_run_s;

    *now = *old;
    now->last_run_s = last_run_s;
    if (old->source == APP_KEPT || old->source == APP_PROFILED)
        return;
    now->source = APP_KEPT;
    application_conclude(
        now, "kept from a mining of runs up to %s, some of which have been pruned since",
        units_time(old->last_run_s).text);
}

int pruned_apps_read(struct app_list *olds, const struct miner_input *input,
                     double expired_before_s, struct error *err)
{
    int64_t pruned_s;
    size_t count;

    *olds = (struct app_list){0};
    if (kb_pruned_before_s(input->kb, &pruned_s, err) < 0)
        return -1;
    if (pruned_s == 0)
        return 0;
    if (kb_apps_mined(input->kb, &olds->items, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (may_stay(input->settings, &olds->items[i], (double)pruned_s, expired_before_s))
            olds->items[olds->count++] = olds->items[i];
    return 0;
}

static int compare_to_app(const void *key, const void *app)
{
    return appkey_compare(key, &((const struct application *)app)->pattern.key);
}

void pruned_apps_restore(struct app_list *olds, const struct miner_input *input,
                         struct application *app)
{
    struct application *old = olds->count ? bsearch(&app->pattern.key, olds->items, olds->count,
                                                    sizeof *old, compare_to_app)
                                          : NULL;

    if (!old)
        return;
    if (app->status != APP_VALIDATED && !is_contradicted(input, old, app))
        restore(old, app);
    old->status = APP_LIGHT;
}
