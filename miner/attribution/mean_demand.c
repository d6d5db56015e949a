/* Regresses the file system's totals on the jobs, and sets the result against the bursts. */
#include "miner/attribution/mean_demand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "miner/attribution/footprints.h"
#include "miner/attribution/workers.h"

/* Two rates agree within a share and some standard errors. Contention lowers the estimate more
 * than its model allows, so that may be further below the bursts' mean than above it. */
#define SHARE_ABOVE 0.25
#define SHARE_BELOW 0.3
#define AGREEMENT_ERRORS 2.25
#define LONG_STEP_S 20.0 /* such samples cannot tell a stream from quick bursts */

/* Reads and writes together. */
struct mean_demand {
    bool found;
    struct estimate best; /* of the directions: the one that got furthest */
    double bytes_per_s;   /* these three: of the accepted ones */
    double read_bytes_per_s;
    double error;
    double sustained_bytes_per_s;
};

static int estimate_kind(struct estimates *estimates, const struct miner_input *input,
                         const struct events *events, size_t kind, struct error *err)
{
    const struct event_list *list = &events->of[kind];
    const struct run_log *log = input->log;
    struct rate_series series = {0};

    if (list->count == 0)
        return 0;

    const struct ost_event *last = event_list_end(list) - 1;
    int status = rate_series_init(&series, fmax(log->first_s, list->items->start_s),
                                  fmin(log->last_s, last->start_s + last->length_s), err);

    for (const struct ost_event *total = list->items; status == 0 && total <= last; total++)
        rate_series_add(&series, total->start_s, total->start_s + total->length_s, total->size);
    if (status == 0)
        status = rate_series_finish(&series, err);
    if (status == 0)
        status = estimates_make(
            estimates, log, &input->settings->miner, &series,
            kind < EVENT_SUSTAINED ? ESTIMATE_SHOWN_SHARE : ESTIMATE_SHOWN_EVENLY, err);
    rate_series_release(&series);
    return status;
}

struct estimating {
    struct mean_demands *demands;
    const struct miner_input *input;
    const struct events *events;
};

static int estimate_one(void *arg, size_t task, int worker, struct error *err)
{
    const struct estimating *work = arg;

    if (worker == 0)
        progress_tell(&work->input->progress, "estimates of mean demand", task,
                      EVENT_KNOWN - EVENT_TOTAL);
    return estimate_kind(&work->demands->of[EVENT_TOTAL + task], work->input, work->events,
                         EVENT_TOTAL + task, err);
}

int mean_demands_estimate(struct mean_demands *demands, const struct miner_input *input,
                          const struct events *events, struct error *err)
{
    if (!(demands->footprints = footprints_create(events)))
        return error_no_memory(err);
    return workers_run(workers_count(input->threads), EVENT_KNOWN - EVENT_TOTAL, estimate_one,
                       &(struct estimating){demands, input, events}, err);
}

void mean_demands_release(struct mean_demands *demands)
{
    for (int kind = 0; kind < EVENT_KNOWN; kind++)
        free(demands->of[kind].items);
    free(demands->footprints);
}

static bool is_accepted(const struct estimate *estimate)
{
    return estimate && estimate->outcome == ESTIMATE_ACCEPTED;
}

/* Bursts hide a stream in the total, but not in the sustained part of it, whose estimate is thus
 * the finer. It stands unless the total shows clearly more. */
static struct estimate choose(const struct estimate *total, const struct estimate *sustained)
{
    struct estimate chosen = is_accepted(sustained) ? *sustained : *total;

    if (is_accepted(sustained) && total &&
        total->rate > sustained->rate + AGREEMENT_ERRORS * total->error) {
        chosen.rate = total->rate;
        chosen.error = total->error;
    }
    return chosen;
}

/* Where bursts have shown that the application reads or writes, that needs no second proof. */
static struct mean_demand demand_of(const struct mean_demands *demands, size_t app,
                                    const struct detection *bursts)
{
    struct mean_demand demand = {0};

    for (int direction = 0; direction < EVENT_DIRECTIONS; direction++) {
        const struct estimate *total = estimates_find(&demands->of[EVENT_TOTAL + direction], app);
        const struct estimate *sustained =
            estimates_find(&demands->of[EVENT_SUSTAINED + direction], app);

        if (!total && !is_accepted(sustained))
            continue;

        struct estimate chosen = choose(total, sustained);

        if (bursts->has_pattern &&
            (direction == EVENT_READS) == (bursts->pattern.read_share > 0.5)) {
            chosen.outcome = ESTIMATE_ACCEPTED;
            chosen.confidence = bursts->pattern.confidence;
        }

        if (!demand.found || chosen.outcome > demand.best.outcome ||
            (chosen.outcome == demand.best.outcome && chosen.rate > demand.best.rate))
            demand.best = chosen;
        demand.found = true;
        if (!is_accepted(&chosen))
            continue;
        demand.bytes_per_s += chosen.rate;
        demand.read_bytes_per_s += direction == EVENT_READS ? chosen.rate : 0;
        demand.error = hypot(demand.error, chosen.error);
        demand.sustained_bytes_per_s += is_accepted(sustained) ? sustained->rate : 0;
    }
    return demand;
}

/* A read at the start adds to the estimate, if it was large enough to be found in it. */
static bool agrees(const struct pattern *pattern, const struct app_runs *app,
                   const struct mean_demand *demand)
{
    double mean = pattern_mean_bytes_per_s(pattern);
    double noise = AGREEMENT_ERRORS * demand->error;
    double startup = pattern->startup_read_bytes / run_mean_job_s(app);

    return demand->bytes_per_s >= (1 - SHARE_BELOW) * mean - noise &&
           demand->bytes_per_s <= (1 + SHARE_ABOVE) * mean + startup + noise;
}

static void make_steady(const struct mean_demands *demands, const struct attributed *found,
                        const struct app_runs *app, const struct mean_demand *demand,
                        struct pattern *pattern)
{
    const struct event_list *totals = &found->events->of[EVENT_TOTAL];
    double read_share = demand->read_bytes_per_s / demand->bytes_per_s;
    struct footprint_guess guess =
        footprints_guess(demands->footprints, app, read_share > 0.5 ? EVENT_READS : EVENT_WRITES);
    double fewest = ceil(demand->bytes_per_s / found->osts->least_bytes_per_s);

    *pattern = (struct pattern){
        .steady = true,
        .burst_bytes_per_s = demand->bytes_per_s,
        .peak_is_lower_bound =
            demand->sustained_bytes_per_s < (1 - SHARE_ABOVE) * demand->bytes_per_s ||
            event_list_end(totals)[-1].step_s >= LONG_STEP_S,
        .read_share = read_share,
        .footprint = (int)fmin((double)found->osts->count, fmax(fewest, round(guess.osts))),
        .confidence = demand->best.confidence,
    };
    TEXT_COPY(pattern->filesystem, found->filesystem);
    TEXT_COPY(pattern->pool, attributed_pool(found, guess.pool));
}

void mean_demand_apply(const struct mean_demands *demands, const struct attributed *found,
                       size_t app, struct detection *detection)
{
    const struct run_log *log = found->input->log;
    struct mean_demand demand = demand_of(demands, app, detection);
    struct detection bursts = *detection;
    char what[128];

    if (!demand.found)
        return;
    snprintf(what, sizeof what, "a mean of %s for each job on %s",
             units_rate(fmax(demand.bytes_per_s, demand.best.rate)).text, found->filesystem);
    if (!is_accepted(&demand.best) ||
        (detection->has_pattern ? agrees(&detection->pattern, &log->apps[app], &demand)
                                : demand.bytes_per_s * demand.best.jobs <
                                      MINER_HEAVY_SHARE * found->osts->least_bytes_per_s)) {
        text_append(detection->evidence, sizeof detection->evidence, "\ntotal: ");
        estimate_explain(&demand.best, log, what, detection->evidence, sizeof detection->evidence);
        return;
    }
    *detection = (struct detection){.examined_runs = demand.best.examined_runs,
                                    .supporting_runs = demand.best.supporting_runs,
                                    .has_pattern = true};
    make_steady(demands, found, &log->apps[app], &demand, &detection->pattern);
    estimate_explain(&demand.best, log, what, detection->evidence, sizeof detection->evidence);
    if (bursts.has_pattern) {
        detection->examined_runs = bursts.examined_runs;
        detection->supporting_runs = bursts.supporting_runs;
        text_append(detection->evidence, sizeof detection->evidence,
                    "\nbursts: %s give another mean, so they are not used",
                    strtok(bursts.evidence, "\n"));
    }
}
