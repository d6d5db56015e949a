/* Measures what each campaign's running jobs do. */
#include "policy/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

/* From this share of its capacity on, a resource cannot show more demand. */
#define SATURATED 0.85
/* A rise is put down to jobs that are younger than this share of the table's span. */
#define YOUNG_SHARE 0.75
/* A job with a history is this much less likely to cause an unexpected rise than an unknown one. */
#define KNOWN_WEIGHT 0.1
/* If this share of the capacity stays in use when a campaign's jobs have ended, it was not theirs.
 */
#define LEFT_OVER 0.25
/* sstat's figure is not storage traffic if it is this many times all that the servers counted. */
#define INFLATED 1.5

/* One campaign on one resource of one file system. */
struct resource_sums {
    /* Of this round: */
    double counted, counted_weight; /* job_stats' or sstat's rates, weighted by the jobs' age */
    int counted_by, counted_jobs;
    double counted_total; /* the same rates, unweighted */
    double charged;       /* its jobs' part of the recent load, by their charges */
    /* Over all rounds, the older ones fading: */
    double baseline;
    double risen;   /* its part of the rise, times seconds */
    double served;  /* all that the servers counted while it ran */
    double claimed; /* all that its jobs' own counters said, each from its first reading on */
};

struct campaign_sums {
    size_t filesystems;
    double observed_s;  /* less than its age if it was found running */
    double job_seconds; /* fading like the sums */
    /* Of this round: */
    double recent_jobs; /* that ran during the recent window, on average */
    double rise_weight; /* how likely it is to have caused a rise that no charge explains */
    double oldest_s;
    int measured_jobs;
    struct resource_sums on[][RESOURCES];
};

struct round {
    const struct fs_loads *loads;
    struct measure *measure;
    double rise_weight;
    double elapsed_s, now_s;
    double fade; /* what is left of the sums after elapsed_s */
};

static struct campaign_sums *sums_of(struct campaign *campaign, const struct fs_loads *loads)
{
    if (campaign->sums && campaign->sums->filesystems == loads->count)
        return campaign->sums;
    free(campaign->sums);
    campaign->sums =
        calloc(1, sizeof *campaign->sums + loads->count * sizeof campaign->sums->on[0]);
    if (!campaign->sums)
        return NULL;
    campaign->sums->filesystems = loads->count;
    for (size_t i = 0; i < loads->count; i++) {
        for (int resource = 0; resource < RESOURCES; resource++)
            campaign->sums->on[i][resource].baseline = NAN;
    }
    return campaign->sums;
}

/* A pause between others' bursts is not the usual load, nor is a saturation that has ended. */
static double baseline_of(const struct fs_usage *usage, double charged)
{
    return fmax(0, fmax(usage->recent, fmin(usage->mean, 2 * usage->recent)) - charged);
}

void measure_baseline(struct campaign *campaign, const struct fs_loads *loads,
                      const struct measure *measure)
{
    struct campaign_sums *sums = *loads->problem ? NULL : sums_of(campaign, loads);

    for (size_t i = 0; sums && i < loads->count && i < LOAD_MAX_FILESYSTEMS; i++) {
        for (int resource = 0; resource < RESOURCES; resource++)
            sums->on[i][resource].baseline =
                baseline_of(&loads->list[i].usage[resource], measure->charged[i][resource]);
    }
}

static void begin_round(struct campaign *campaign, const struct round *round)
{
    struct campaign_sums *sums = sums_of(campaign, round->loads);

    if (!sums)
        return;
    sums->recent_jobs = sums->rise_weight = sums->oldest_s = sums->measured_jobs = 0;
    for (size_t i = 0; i < sums->filesystems; i++) {
        for (int resource = 0; resource < RESOURCES; resource++) {
            struct resource_sums *on = &sums->on[i][resource];

            on->counted = on->counted_weight = on->counted_total = on->charged = 0;
            on->counted_by = on->counted_jobs = 0;
        }
    }
    campaign->peak_bytes_per_s *= exp(-round->elapsed_s / round->loads->view.span_s);
}

/* The older a job, the more of its phases its mean has covered. */
static void add_counted(struct resource_sums *on, double rate, double age_s, int by)
{
    double weight = pow(fmin(age_s, LOAD_JOB_DECAY_S), 2);

    if (!(rate >= 0 && isfinite(rate) && age_s > 0))
        return;
    on->counted += weight * rate;
    on->counted_weight += weight;
    on->counted_by = by;
    on->counted_total += rate;
    on->counted_jobs++;
}

static void count_job(struct started_job *job, uint32_t id, double age_s, const struct round *round)
{
    struct campaign *campaign = job->campaign;
    double since_s = round->now_s - job->charge.start_s;

    for (size_t i = 0; i < round->loads->count; i++) {
        struct load_job row =
            load_view_measure(&round->loads->view, id, round->loads->list[i].name, since_s);
        struct resource_sums *on = campaign->sums->on[i];
        bool by_sstat = row.source == LOAD_SOURCE_SSTAT;
        /* job_stats' mean goes on falling after the job's end. */
        double stretch = fmin(since_s, LOAD_JOB_DECAY_S) / fmin(age_s, LOAD_JOB_DECAY_S);

        add_counted(&on[RESOURCE_BANDWIDTH], row.mean_bytes_per_s * (by_sstat ? 1 : stretch), age_s,
                    by_sstat ? MEASURED_BY_SSTAT : MEASURED_BY_JOB_STATS);
        add_counted(&on[RESOURCE_METADATA], row.mean_metadata_ops_per_s * stretch, age_s,
                    MEASURED_BY_JOB_STATS);
        if (!by_sstat && row.bytes_per_s > campaign->peak_bytes_per_s) {
            campaign->peak_bytes_per_s = row.bytes_per_s;
            campaign->osts = row.osts;
        }
    }
}

/* Jobs start all the time, so a rise says little of a single one, and nothing new of a mined one.
 */
static double rise_weight_of(const struct started_job *job, double age_s,
                             const struct load_view *view)
{
    const struct pattern *forecast = &job->charge.pattern;

    if (job->campaign->measured[RESOURCE_BANDWIDTH].inflated)
        return fmax(1, job->charge.nodes);
    /* Where jobs are measured one by one, its history will do until it is. */
    if (view->job_count > 0 && !pattern_is_unknown(forecast))
        return 0;
    if (age_s > YOUNG_SHARE * view->span_s ||
        (job->campaign->jobs < 2 && !job->campaign->is_array) ||
        !(basis_is_forecast(forecast->basis) || forecast->basis == BASIS_DECLARED))
        return 0;
    return fmax(1, job->charge.nodes) * (pattern_is_unknown(forecast) ? 1 : KNOWN_WEIGHT);
}

static void add_job(struct started_job *job, uint32_t id, const struct charge *charge,
                    struct round *round)
{
    const struct load_view *view = &round->loads->view;
    const struct fs_load *fs =
        charge ? fs_loads_named(round->loads, charge->pattern.filesystem) : NULL;
    struct campaign_sums *sums = job->campaign->sums;
    double age_s = (job->charge.end_s > 0 ? job->charge.end_s : round->now_s) - job->charge.start_s;
    double seen = charge_share_seen(&job->charge, view->recent_s, round->now_s);
    double rise_weight = seen * rise_weight_of(job, age_s, view);

    count_job(job, id, age_s, round);
    sums->recent_jobs += seen;
    sums->rise_weight += rise_weight;
    round->rise_weight += rise_weight;
    sums->oldest_s = fmax(sums->oldest_s, age_s);
    sums->measured_jobs++;
    for (int resource = 0; fs && resource < RESOURCES; resource++) {
        double rate = seen * resource_rate(&charge->pattern, resource);

        sums->on[fs - round->loads->list][resource].charged += rate;
        round->measure->charged[fs - round->loads->list][resource] += rate;
    }
}

/* Load beyond the charges goes to the campaigns that are likely to have caused it. Load that falls
 * short of them comes off each charge alike, unless the servers could not have done more. */
static void add_rise(struct campaign_sums *sums, size_t index, int resource,
                     const struct round *round)
{
    const struct fs_usage *usage = &round->loads->list[index].usage[resource];
    struct resource_sums *on = &sums->on[index][resource];
    double charged = round->measure->charged[index][resource], own = on->charged;
    double surplus, served;

    if (isnan(on->baseline)) /* it began before the table, or the controller */
        on->baseline = baseline_of(usage, charged);
    surplus = usage->recent - on->baseline - charged;
    if (surplus > 0 && sums->rise_weight > 0)
        own += surplus * sums->rise_weight / round->rise_weight;
    else if (surplus < 0 && own > 0 && usage->recent < SATURATED * usage->capacity)
        own = fmax(0, own + surplus * own / charged);
    on->risen = round->fade * on->risen + own * round->elapsed_s;
    /* Of jobs that ran before they were observed, the table's mean knows more. */
    served =
        sums->observed_s < sums->oldest_s / 2 ? fmax(usage->recent, usage->mean) : usage->recent;
    on->served = round->fade * on->served + served * round->elapsed_s;
    on->claimed = round->fade * on->claimed + on->counted_total / fmax(1, on->counted_jobs) *
                                                  sums->recent_jobs * round->elapsed_s;
}

static struct measurement measurement_on(const struct campaign_sums *sums, size_t index,
                                         int resource, const struct round *round)
{
    const struct resource_sums *on = &sums->on[index][resource];
    struct measurement found = {on->counted_by, on->counted / on->counted_weight, sums->oldest_s,
                                false};
    double most = on->served / sums->job_seconds;

    if (found.by == MEASURED_NOT && sums->job_seconds > 0 &&
        round->loads->list[index].usage[resource].capacity > 0)
        return (struct measurement){MEASURED_BY_RISE, on->risen / sums->job_seconds,
                                    fmin(sums->oldest_s, sums->observed_s), false};
    /* sstat counts pipes and cache hits too, so the servers' counters bound it. If the jobs are at
     * their I/O and the servers see little of it, the rise is the better measure. The totals must
     * say so too, since at a campaign's first burst its oldest job is far above its mean. */
    if (found.by == MEASURED_BY_SSTAT && found.rate > INFLATED * most &&
        on->claimed > INFLATED * on->served && found.age_s >= round->loads->view.recent_s)
        return (struct measurement){MEASURED_BY_SSTAT, fmin(most, on->risen / sums->job_seconds),
                                    found.age_s, true};
    if (found.by == MEASURED_BY_SSTAT)
        found.rate = fmin(found.rate, most);
    return found;
}

/* A campaign is charged on one file system: the one of which it takes the largest share. sstat
 * gives the same figure for each, so there the rise decides. */
static void conclude(struct campaign *campaign, const struct round *round)
{
    struct campaign_sums *sums = campaign->sums;
    double largest = -1;

    for (size_t i = 0; i < sums->filesystems; i++) {
        const struct fs_load *fs = &round->loads->list[i];
        struct measurement found[RESOURCES];
        double share = 0;

        for (int resource = 0; resource < RESOURCES; resource++) {
            double rate;

            found[resource] = measurement_on(sums, i, resource, round);
            rate = found[resource].by == MEASURED_BY_SSTAT
                       ? sums->on[i][resource].risen / sums->job_seconds
                       : found[resource].rate;
            if (rate > 0 && fs->usage[resource].capacity > 0)
                share += rate / fs->usage[resource].capacity;
        }
        if (share <= largest)
            continue;
        largest = share;
        memcpy(campaign->measured, found, sizeof found);
        TEXT_COPY(campaign->filesystem, share > 0 ? fs->name : "");
    }
    campaign->measured_jobs = sums->measured_jobs;
}

/* A campaign that was charged with a rise which outlasts its jobs is unknown again. */
static void check_rise(struct campaign *campaign, const struct round *round)
{
    const struct fs_load *fs = fs_loads_named(round->loads, campaign->filesystem);

    for (int resource = 0; fs && campaign->sums && resource < RESOURCES; resource++) {
        size_t index = (size_t)(fs - round->loads->list);
        const struct fs_usage *usage = &fs->usage[resource];
        double left = usage->recent - campaign->sums->on[index][resource].baseline -
                      round->measure->charged[index][resource];

        if (campaign->measured[resource].by == MEASURED_BY_RISE &&
            left > LEFT_OVER * usage->capacity) {
            free(campaign->sums);
            *campaign =
                (struct campaign){.jobs = campaign->jobs, .last_end_s = campaign->last_end_s};
        }
    }
}

static void end_round(struct campaign *campaign, const struct round *round)
{
    struct campaign_sums *sums = campaign->sums;

    if (!sums || sums->recent_jobs == 0) {
        if (campaign->running == 0)
            check_rise(campaign, round);
        return;
    }
    sums->observed_s += round->elapsed_s;

    sums->job_seconds = round->fade * sums->job_seconds + sums->recent_jobs * round->elapsed_s;
    for (size_t i = 0; i < sums->filesystems; i++) {
        for (int resource = 0; resource < RESOURCES; resource++)
            add_rise(sums, i, resource, round);
    }
    conclude(campaign, round);
}

void measure_campaigns(struct measure *measure, struct campaigns *campaigns,
                       const struct fs_loads *loads, const struct charges *charges, double now_s)
{
    struct round round = {.measure = measure,
                          .loads = loads,
                          .now_s = now_s,
                          .elapsed_s = fmin(now_s - measure->time_s, loads->view.recent_s)};

    measure->time_s = now_s;
    if (*loads->problem || loads->count > LOAD_MAX_FILESYSTEMS || !(round.elapsed_s > 0))
        return;
    round.fade = exp(-round.elapsed_s / (loads->view.span_s / 2));
    memset(measure->charged, 0, loads->count * sizeof measure->charged[0]);
    for (size_t i = 0; i < campaigns->by_key.count; i++)
        begin_round(campaigns->by_key.entries[i].object, &round);
    for (size_t i = 0; i < campaigns->jobs.count; i++) {
        struct started_job *job = campaigns->jobs.entries[i].object;
        uint32_t id = (uint32_t)campaigns->jobs.entries[i].id;

        if (job->campaign->sums)
            add_job(job, id, idmap_find(&charges->started, id), &round);
    }
    for (size_t i = 0; i < campaigns->by_key.count; i++)
        end_round(campaigns->by_key.entries[i].object, &round);
}
