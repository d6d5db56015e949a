/* site_factor/iogate: lowers the priority of a job that should wait, and lifts that of one that has
 * waited. Where the gate is loaded it only lifts, and has no state or thread of its own. */
#include <math.h>
#include <stdlib.h>

#include "common/units.h"
#include "plugin/logging.h"
#include "plugin/ranking.h"

/* Slurm finds these by name. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define DEFAULT_LOWER 10000
#define DEFAULT_LIFT 1000
#define MAX_STEP 1000000000

PLUGIN_EXPORT const char plugin_name[] = "iogate's I/O-aware priority factor";
PLUGIN_EXPORT const char plugin_type[] = "site_factor/iogate";
PLUGIN_EXPORT const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static struct gate_state *state; /* NULL beside the gate */
static uint32_t lower;
static uint32_t lift;
static double updated_s;

static bool read_step(const char *item, const char *key, uint32_t *step)
{
    uint64_t value;

    if (strncasecmp(item, key, strlen(key)) != 0 ||
        !units_parse_count(item + strlen(key), &value) || value > MAX_STEP)
        return false;
    *step = (uint32_t)value;
    return true;
}

static void read_parameters(void)
{
    char *copy = xstrdup(slurm_conf.site_factor_params);

    lower = DEFAULT_LOWER;
    lift = DEFAULT_LIFT;
    for (char *rest = copy; rest && *rest;) {
        const char *item = strsep(&rest, ",");

        if (!read_step(item, "lower=", &lower) && !read_step(item, "lift=", &lift))
            logging_alarm(&(struct logging_alarm){0},
                          "PrioritySiteFactorParameters takes lower=N and lift=N; ignoring", item);
    }
    xfree(copy);
}

/* Always succeeds, since a plugin that fails to load is fatal to slurmctld. */
PLUGIN_EXPORT int init(void)
{
    read_parameters();
    if (!state && !compat_is_dry_run() && !xstrstr(slurm_conf.bb_type, "iogate"))
        state = gate_state_open("the priority factor");
    return SLURM_SUCCESS;
}

PLUGIN_EXPORT int fini(void)
{
    gate_state_close(state);
    state = NULL;
    return SLURM_SUCCESS;
}

static int rank_job(void *item, void *unused)
{
    const uint32_t factors[] = {[RANK_PLAIN] = NICE_OFFSET,
                                [RANK_LOWERED] = NICE_OFFSET - lower,
                                [RANK_LIFTED] = NICE_OFFSET + lift};
    job_record_t *job = item;
    uint32_t had = job->site_factor;

    (void)unused;
    /* Any other value is an administrator's, or that of the site's job_submit plugin. */
    if (IS_JOB_PENDING(job) &&
        (had == factors[RANK_PLAIN] || had == factors[RANK_LOWERED] || had == factors[RANK_LIFTED]))
        job->site_factor = factors[state ? ranking_decide(state, job) : ranking_follow_gate(job)];
    return 0;
}

/* At submission, and when a job is released, requeued or changed. */
PLUGIN_EXPORT void site_factor_p_set(job_record_t *job)
{
    if (state)
        gate_state_lock(state);
    rank_job(job, NULL);
    if (state)
        gate_state_unlock(state);
}

/* Once in each PriorityCalcPeriod. */
PLUGIN_EXPORT void site_factor_p_update(void)
{
    if (!job_list)
        return;
    if (state) {
        gate_state_lock(state);
        ranking_catch_up(state, fmin(updated_s, state->now_s));
        updated_s = floor(state->now_s);
    }
    list_for_each(job_list, rank_job, NULL);
    if (state)
        gate_state_unlock(state);
}

/* The parameters stay until a restart, so that the factors already set are still recognised. */
PLUGIN_EXPORT void site_factor_p_reconfig(void)
{
}

COMPAT_CHECK(site_factor_p_set, site_factor_g_set);
COMPAT_CHECK(site_factor_p_update, site_factor_g_update);
