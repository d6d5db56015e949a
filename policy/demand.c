/* The demand that the gate holds a job to. */
#include "policy/demand.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "policy/match.h"
#include "policy/ost_demand.h"

/* Light jobs of one campaign are weighed once they take this share of a resource between them. */
#define CAMPAIGN_SHARE 0.05
/* Jobs that make less than this share of the possible metadata operations do not wait for them. */
#define METADATA_SHARE 0.02
/* A mined pattern stands while the measured rate is within this factor of what it leads to expect.
 */
#define MINED_TOLERANCE 2.0
/* Jobs that contend get less than they ask for, by up to this factor. */
#define CONTENTION_LOSS 3.0

/* I/O is steady if no interval has had more than this many times its mean. */
#define STEADY_PEAK 1.5

const char *const measured_by_names[] = {"", "job_stats", "sstat", "server load"};

bool demand_is_measured(const struct settings *settings)
{
    return settings->forecast.bases.running && settings->policy.rule == POLICY_DEFAULT;
}

/* How long a job must run before little I/O means a light job, and not a compute phase. */
static double settling_s(const struct pattern *forecast, double limit_s,
                         const struct load_settings *load)
{
    double least_s = load->window_s / 5, span_s = load->window_s * load->windows;

    if (!forecast->steady && forecast->period_s > 0)
        return fmax(least_s, fmax(0, forecast->first_burst_s) + 2 * forecast->period_s);
    return fmax(least_s, fmin(expected_run_s(forecast, limit_s) / 4, 0.75 * span_s));
}

/* The measured mean fades, so for periodic I/O it swings between bursts. */
static bool fits_pattern(const struct pattern *mined, int resource,
                         const struct measurement *measured, bool settled)
{
    double mean = resource_rate(mined, resource), low = mean, high = mean;
    double window_s = fmin(measured->age_s, LOAD_JOB_DECAY_S);

    if (!mined->steady && mined->period_s > 0) {
        low *= exp(-mined->period_s / LOAD_JOB_DECAY_S);
        high *= 1 + mined->period_s / window_s;
    }
    if (resource == RESOURCE_BANDWIDTH)
        high += fmax(0, mined->startup_read_bytes) / window_s;
    return measured->rate <= high * MINED_TOLERANCE &&
           (!settled || measured->rate >= low / MINED_TOLERANCE / CONTENTION_LOSS);
}

/* More than was forecast counts at once, and less by degrees. NAN if the forecast stands. */
static double corrected_rate(const struct pattern *forecast, int resource,
                             const struct measurement *measured, double settling_s)
{
    double expected = resource_rate(forecast, resource);
    /* Inflated bytes explain a forecast from sacct at once. A mined pattern never rested on them.
     */
    double settled = measured->inflated && forecast->basis != BASIS_MINED
                         ? 1
                         : fmin(1, measured->age_s / settling_s);

    if (measured->by == MEASURED_NOT || !isfinite(measured->rate) ||
        (expected == 0 && measured->rate == 0))
        return NAN;
    if (forecast->basis == BASIS_MINED && expected > 0)
        return fits_pattern(forecast, resource, measured, settled == 1) ? NAN : measured->rate;
    if (measured->rate >= expected)
        return measured->rate;
    return settled < 0.5 ? NAN : expected + (2 * settled - 1) * (measured->rate - expected);
}

static void set_bandwidth(struct pattern *demand, double rate, const struct campaign *campaign,
                          const struct fs_load *fs)
{
    double expected = pattern_mean_bytes_per_s(demand);

    if (!demand->steady && expected > 0) {
        demand->burst_bytes *= rate / expected;
        demand->burst_bytes_per_s = fmax(demand->burst_bytes_per_s, rate);
        return;
    }
    demand->steady = true;
    demand->period_s = demand->burst_bytes = 0;
    demand->burst_bytes_per_s = rate;

    if (campaign->osts > 0)
        demand->footprint = (int)fmin(campaign->osts, LOAD_MAX_OSTS);
    else if (fs) /* at least as many as that rate needs */
        demand->footprint = (int)fmax(
            fmax(demand->footprint, demand->key.nodes),
            ceil(fmin(1, rate / fs->usage[RESOURCE_BANDWIDTH].capacity) * (double)fs->count));
}

/* A mean says nothing of bursts, and most heavy jobs have them. job_stats can show otherwise. */
static void assume_bursts(struct pattern *demand, const struct campaign *campaign,
                          const struct settings *settings)
{
    double rate = pattern_mean_bytes_per_s(demand);
    bool seen_steady = campaign && demand->basis == BASIS_RUNNING &&
                       campaign->peak_bytes_per_s > 0 &&
                       campaign->peak_bytes_per_s < STEADY_PEAK * rate;

    if (demand->steady && basis_is_forecast(demand->basis))
        demand->peak_is_lower_bound =
            !seen_steady && rate >= match_heavy_bytes_per_s(settings, demand->filesystem);
}

static int correct(struct pattern *demand, const struct pattern *forecast, double limit_s,
                   const struct campaign *campaign, const struct control *control,
                   const struct fs_loads *loads)
{
    const struct settings *settings = &control->settings;
    bool corrects =
        campaign && forecast->basis != BASIS_PINNED && demand_is_measured(settings) &&
        (control_enforces_basis(control, BASIS_RUNNING) || basis_is_forecast(forecast->basis));
    const struct fs_load *fs;
    double rates[RESOURCES] = {NAN, NAN};

    *demand = *forecast;
    for (int resource = 0; corrects && resource < RESOURCES; resource++)
        rates[resource] = corrected_rate(forecast, resource, &campaign->measured[resource],
                                         settling_s(forecast, limit_s, &settings->load));
    corrects = corrects && !(isnan(rates[RESOURCE_BANDWIDTH]) && isnan(rates[RESOURCE_METADATA]));
    if (corrects && *campaign->filesystem &&
        strcmp(campaign->filesystem, forecast->filesystem) != 0 &&
        (rates[RESOURCE_BANDWIDTH] >= pattern_mean_bytes_per_s(forecast) / 2 ||
         pattern_mean_bytes_per_s(forecast) == 0)) {
        TEXT_COPY(demand->filesystem, campaign->filesystem);
        *demand->pool = '\0';
    }
    if ((fs = fs_loads_named(loads, demand->filesystem)) && !*demand->filesystem)
        TEXT_COPY(demand->filesystem, fs->name);
    if (!corrects)
        return MEASURED_NOT;
    if (!isnan(rates[RESOURCE_METADATA]))
        demand->metadata_ops_per_s = rates[RESOURCE_METADATA];
    /* A mined application that only turns out to make some operations is still the mined one. */
    if (isnan(rates[RESOURCE_BANDWIDTH]) && !basis_is_forecast(forecast->basis) &&
        pattern_mean_bytes_per_s(forecast) > 0)
        return MEASURED_NOT;
    demand->basis = BASIS_RUNNING;
    demand->runs = campaign->measured_jobs;
    if (isnan(rates[RESOURCE_BANDWIDTH]))
        return campaign->measured[RESOURCE_METADATA].by;
    set_bandwidth(demand, rates[RESOURCE_BANDWIDTH], campaign, fs);
    return campaign->measured[RESOURCE_BANDWIDTH].by;
}

int demand_of(struct pattern *demand, const struct pattern *forecast, double limit_s,
              const struct campaign *campaign, const struct control *control,
              const struct fs_loads *loads)
{
    int measured_by = correct(demand, forecast, limit_s, campaign, control, loads);

    assume_bursts(demand, campaign, &control->settings);
    return measured_by;
}

static double share_of(const struct pattern *demand, double jobs, const struct fs_load *fs,
                       int resource)
{
    return fs && fs->usage[resource].capacity > 0
               ? jobs * resource_rate(demand, resource) / fs->usage[resource].capacity
               : 0;
}

bool demand_is_heavy(const struct pattern *demand, double jobs, const struct settings *settings,
                     const struct fs_load *fs)
{
    return match_is_heavy(settings, demand, 1) ||
           share_of(demand, jobs, fs, RESOURCE_BANDWIDTH) >= CAMPAIGN_SHARE ||
           share_of(demand, jobs, fs, RESOURCE_METADATA) >= CAMPAIGN_SHARE;
}

bool demand_uses(const struct pattern *demand, double jobs, const struct settings *settings,
                 const struct fs_load *fs, int resource)
{
    bool metadata = share_of(demand, jobs, fs, RESOURCE_METADATA) >= METADATA_SHARE;
    double bytes_per_s = pattern_mean_bytes_per_s(demand);

    if (resource == RESOURCE_METADATA)
        return metadata;
    /* It is weighed for something, so for its bytes unless its operations are the reason. */
    if (!metadata && demand->metadata_ops_per_s < settings->forecast.heavy_ops_per_s &&
        (bytes_per_s > 0 || !(demand->metadata_ops_per_s > 0)))
        return true;
    return bytes_per_s >= match_heavy_bytes_per_s(settings, demand->filesystem) ||
           share_of(demand, jobs, fs, RESOURCE_BANDWIDTH) >= CAMPAIGN_SHARE;
}
