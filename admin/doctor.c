/* What to fix before slurmctld is restarted. */
#include "admin/doctor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/doctor_checks.h"
#include "common/array.h"
#include "common/text.h"

#define LARGE_CAMPAIGN 5000L

struct queue_limit {
    const char *name;
    long fallback; /* Slurm's default; 0 is no limit */
};

static const struct queue_limit queue_limits[] = {
    {"default_queue_depth", 100}, {"bf_max_job_test", 500}, {"partition_job_depth", 0},
    {"bf_max_job_part", 0},       {"bf_max_job_user", 0},   {"bf_max_job_user_part", 0},
    {"bf_max_job_assoc", 0},
};

static const char *find_slurm_conf(void)
{
    static const char *const places[] = {"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                         "/usr/local/etc/slurm.conf"};
    const char *named = getenv("SLURM_CONF");

    if (named && *named)
        return named;
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++)
        if (access(places[i], F_OK) == 0)
            return places[i];
    return places[0];
}

static long limit_in(const char *parameters, const struct queue_limit *limit)
{
    size_t length = strlen(limit->name);

    for (const char *at = parameters; (at = strcasestr(at, limit->name)); at += length)
        if ((at == parameters || at[-1] == ',') && at[length] == '=')
            return strtol(at + length + 1, NULL, 10);
    return limit->fallback;
}

/* Delayed jobs use up what the schedulers look at. Those over the cap take a moment to go. */
static void check_queue_limits(struct health *health, const struct slurm_conf *conf)
{
    const char *parameters = slurm_conf_value(conf, "SchedulerParameters");
    long delayed = health->config->settings->policy.max_delayed_jobs;
    char wanted[256] = "";

    for (size_t i = 0; i < ARRAY_LENGTH(queue_limits); i++) {
        long limit = limit_in(parameters, &queue_limits[i]);

        if (limit > 0 && limit < 2 * delayed)
            text_append(wanted, sizeof wanted, "%s%s=%ld", *wanted ? "," : "", queue_limits[i].name,
                        delayed + (limit > delayed ? limit : delayed));
    }
    health_begin(health, "queue_limits", NULL);
    if (*wanted)
        health_row(health, HEALTH_WARNING,
                   "%ld delayed jobs could hide the light ones behind them: put %s in "
                   "SchedulerParameters",
                   delayed, wanted);
    else
        health_row(health, HEALTH_OK, "the schedulers look well past %ld delayed jobs", delayed);
}

/* Separate jobs of one campaign count once for the gate, but each for Slurm. The gate has the main
 * scheduler make full passes, which only partition_job_depth cuts short. Backfill gets past them
 * if it tries only so many jobs of each user. */
static void check_campaign_limits(struct health *health, const struct slurm_conf *conf)
{
    static const char *const per_user[] = {"bf_max_job_user", "bf_max_job_user_part",
                                           "bf_max_job_assoc"};
    const char *parameters = slurm_conf_value(conf, "SchedulerParameters");
    long tested = limit_in(parameters, &(struct queue_limit){"bf_max_job_test", 500});
    long depth = limit_in(parameters, &(struct queue_limit){"partition_job_depth", 0});
    long each = 2L * health->config->settings->policy.max_delayed_jobs;
    bool gets_past = tested >= 2 * LARGE_CAMPAIGN;

    for (size_t i = 0; i < ARRAY_LENGTH(per_user); i++) {
        long limit = limit_in(parameters, &(struct queue_limit){per_user[i], 0});

        gets_past |= limit > 0 && 2 * limit <= tested;
    }
    health_begin(health, "campaign_limits", NULL);
    if (depth > 0 && depth < 2 * LARGE_CAMPAIGN)
        health_row(health, HEALTH_WARNING,
                   "a submit loop of %ld delayed jobs would hide the rest of its partition from "
                   "the main scheduler: take partition_job_depth out of SchedulerParameters",
                   depth);
    else if (!gets_past)
        health_row(health, HEALTH_WARNING,
                   "a submit loop of %ld delayed jobs would hide the jobs behind it from backfill: "
                   "put bf_max_job_user=%ld,bf_max_job_test=%ld in SchedulerParameters",
                   tested, each, tested > 2 * each ? tested : 2 * each);
    else
        health_row(health, HEALTH_OK, "the schedulers look past a submit loop of %ld delayed jobs",
                   LARGE_CAMPAIGN);
}

static void check_slurm(struct health *health, const char *conf_path, const char *slurmctld)
{
    struct error err;
    struct slurm_conf *conf = slurm_conf_read(conf_path, &err);

    health_begin(health, "slurm_conf", NULL);
    TEXT_COPY(health->path, conf_path);
    if (!conf) {
        health_row(health, HEALTH_PROBLEM, "%s; correct it, or name another with --slurm-conf",
                   err.text);
        return;
    }
    health_row(health, HEALTH_OK, "%s", conf_path);
    doctor_check_plugins(health, conf, conf_path, slurmctld);
    check_queue_limits(health, conf);
    check_campaign_limits(health, conf);
    doctor_check_permissions(health, conf);
    slurm_conf_destroy(conf);
}

void doctor_check_all(struct health *health, const char *conf_path, const char *slurmctld)
{
    check_slurm(health, conf_path ? conf_path : find_slurm_conf(), slurmctld);
    health_check_snapshot(health);
    health_check_mode(health);
    health_check_configuration(health);
    health_check_load_table(health);
}
