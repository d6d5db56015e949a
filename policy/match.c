/* Picks a job's demand. */
#include "policy/match.h"

#include <math.h>
#include <string.h>

#include "common/text.h"

/* Of one OST's bandwidth. A job below this adds too little to any OST to be worth a delay. */
#define HEAVY_SHARE 0.2
/* A closer match gives way to a looser one that is this much newer: a program's I/O behaviour lasts
 * 4 to 10 days (Costa et al., SC21). */
#define OUTDATED_S (10 * 86400.0)
/* One program of another name and size is no evidence. So many runs are of two programs at least.
 */
#define LEAST_UNRELATED_RUNS (IO_HISTORY_FIRST_RUNS + 1)

static const int basis_rank[] = {
    [BASIS_PINNED] = 7,  [BASIS_RUNNING] = 6, [BASIS_MINED] = 5,    [BASIS_UNKNOWN] = 4,
    [BASIS_HISTORY] = 3, [BASIS_SIMILAR] = 2, [BASIS_DECLARED] = 1, [BASIS_NONE] = 0,
};

bool match_outranks(const struct pattern *a, const struct pattern *b)
{
    if (a->basis != b->basis)
        return basis_rank[a->basis] > basis_rank[b->basis];
    return a->likeness != b->likeness ? a->likeness < b->likeness : a->key.nodes > b->key.nodes;
}

double match_heavy_bytes_per_s(const struct settings *settings, const char *filesystem)
{
    double given = settings->forecast.heavy_bytes_per_s;

    if (!*filesystem && settings->filesystem_count == 1)
        filesystem = settings->filesystems[0].name;
    return given > 0 ? given : HEAVY_SHARE * settings_ost_capacity(settings, filesystem);
}

bool match_is_heavy(const struct settings *settings, const struct pattern *demand, double jobs)
{
    if (!basis_is_forecast(demand->basis))
        return true;
    return jobs * pattern_mean_bytes_per_s(demand) >=
               match_heavy_bytes_per_s(settings, demand->filesystem) ||
           jobs * demand->metadata_ops_per_s >= settings->forecast.heavy_ops_per_s;
}

/* A user's word can make a job heavier, but not lighter, and cannot move it to other OSTs. */
static bool is_heavier(const struct pattern *found, const struct pattern *best)
{
    return strcmp(found->filesystem, best->filesystem) == 0 &&
           strcmp(found->pool, best->pool) == 0 &&
           pattern_mean_bytes_per_s(found) > pattern_mean_bytes_per_s(best);
}

static const struct pattern *find_mined(const struct match_sources *sources,
                                        const struct match_job *job)
{
    const struct basis_settings *on = &sources->settings->forecast.bases;
    const char *names[] = {job->former_name, job->name, job->app};
    const struct pattern *best = NULL;

    for (size_t i = 0; sources->snapshot && i < ARRAY_LENGTH(names); i++) {
        const struct pattern *found =
            names[i] ? snapshot_match_range(sources->snapshot, job->user, names[i], job->nodes)
                     : NULL;

        if (found && (found->basis == BASIS_PINNED ? on->pinned : on->mined) &&
            (!best || is_heavier(found, best)))
            best = found;
    }
    return best;
}

/* The closest of the job's groups that has jobs, or GROUP_COUNT. */
static int closest_group(const struct match_sources *sources, const struct io_keys *keys,
                         const struct io_summary **summary)
{
    const struct forecast_settings *settings = &sources->settings->forecast;
    double oldest_s = io_history_newest_s(sources->history) - settings->max_age_s;
    int closest = GROUP_COUNT;

    *summary = NULL;
    for (int group = 0; group < GROUP_COUNT; group++) {
        const struct io_summary *found;

        if (*summary && group >= GROUP_SIZE)
            break;
        if (!(group == GROUP_NAME_NODES ? settings->bases.history : settings->bases.similar))
            continue;
        found = io_history_find(sources->history, keys->of[group]);
        if (found && found->last_end_s >= oldest_s &&
            (group != GROUP_USER || found->runs >= LEAST_UNRELATED_RUNS) &&
            (!*summary || found->last_end_s > (*summary)->last_end_s + OUTDATED_S)) {
            *summary = found;
            closest = group;
        }
    }
    return closest;
}

static int likeness_of(int group, bool named)
{
    if (named && group <= GROUP_LIKE_NAME)
        return LIKE_NAME;
    return group == GROUP_LIKE_NAME_NODES || group == GROUP_SIZE ? LIKE_SIZE : LIKE_USER;
}

/* Weak scaling moves more bytes on more nodes, and strong scaling the same bytes in less time.
 * Either way the rate follows the node count. */
static void scale(const struct match_sources *sources, const struct io_summary *summary,
                  double nodes, struct pattern *demand)
{
    const struct settings *settings = sources->settings;
    const char *filesystem = io_history_filesystem(sources->history, summary);
    double osts;

    TEXT_COPY(demand->filesystem, *filesystem ? filesystem : settings->forecast.filesystem);
    demand->runs = summary->runs;
    demand->runtime_s = summary->runtime_s;
    demand->read_share = summary->read_share;
    demand->burst_bytes_per_s = nodes * summary->node_bytes_per_s;
    demand->metadata_ops_per_s = fmax(0, nodes * summary->node_ops_per_s);
    osts = ceil(demand->burst_bytes_per_s / settings_ost_capacity(settings, demand->filesystem));
    demand->footprint = (int)fmin(fmax(nodes, osts), UINT16_MAX);
}

static void forecast(const struct match_sources *sources, const struct match_job *job,
                     const char *name, struct pattern *demand)
{
    uint32_t nodes = job->nodes.least ? job->nodes.least : 1;
    const struct io_summary *summary;
    struct io_keys keys;
    int group;

    *demand = (struct pattern){.basis = BASIS_NONE, .steady = true};
    if (!sources->history) {
        appkey_of_job(&demand->key, &sources->settings->names, job->user, name, nodes);
        demand->key.nodes = nodes;
        return;
    }
    io_history_keys(sources->history, job->user, name, nodes, &demand->key, &keys);
    if (io_history_forgets(sources->history, &demand->key)) {
        demand->basis = BASIS_HISTORY; /* known to be light, so no slow start either */
    } else if ((group = closest_group(sources, &keys, &summary)) < GROUP_COUNT) {
        demand->basis = group == GROUP_NAME_NODES ? BASIS_HISTORY : BASIS_SIMILAR;
        demand->likeness = likeness_of(group, keys.named);
        scale(sources, summary, nodes, demand);
    }
    demand->key.nodes = nodes;
}

static bool declaration_wins(const struct match_sources *sources, const struct pattern *forecast)
{
    return sources->new_bases_advised || forecast->runs == 0 ||
           (forecast->basis != BASIS_HISTORY && !match_is_heavy(sources->settings, forecast, 1));
}

bool match_demand(const struct match_sources *sources, const struct match_job *job,
                  struct pattern *demand)
{
    const struct pattern *mined = find_mined(sources, job);
    const char *name = job->app ? job->app : job->name;

    if (mined) {
        *demand = *mined;
        return true;
    }
    forecast(sources, job, name, demand);
    if (job->app) {
        struct pattern by_name;

        forecast(sources, job, job->name, &by_name);
        if (by_name.runs > 0 && by_name.likeness == LIKE_NAME &&
            (demand->runs == 0 || is_heavier(&by_name, demand)))
            *demand = by_name;
    }
    if (job->declared && sources->settings->forecast.bases.declared &&
        declaration_wins(sources, demand)) {
        *demand = *job->declared;
        demand->basis = BASIS_DECLARED;
        appkey_make(&demand->key, job->user, name, job->nodes.least);
    }
    return match_is_heavy(sources->settings, demand, 1);
}
