/* Spares a daily mining the jobs that an earlier one has measured. */
#include "miner/jobstats/cache.h"

#include <stdlib.h>

#include "common/hash.h"
#include "common/units.h"
#include "knowledgebase/jobstats_cache.h"
#include "knowledgebase/ost_list.h"

#define VERSION "2" /* change it with anything that changes a measurement */
#define HOUR_S 3600

static const struct field job_fields[] = {
    FIELD(REAL, job_measurement, bytes),
    FIELD_AS("heavy", FLAG, job_measurement, result.heavy, NULL),
    FIELD_AS("bursts", INT, job_measurement, result.bursts, NULL),
    FIELD_AS("pattern", STRUCT, job_measurement, result.pattern, pattern_fields),
    {0},
};

static uint64_t stamp_settings(const struct settings *settings)
{
    static const char *const sections[] = {"history", "filesystems", "load"};
    uint64_t stamp = hash_text(HASH_START, VERSION);

    for (size_t i = 0; i < ARRAY_LENGTH(sections); i++)
        stamp = settings_hash(stamp, settings, sections[i]);
    return stamp;
}

static struct jobstats_cache_key key_of(const struct job_measurement *job)
{
    return (struct jobstats_cache_key){(int64_t)job->from_s, job->id, job->stamp};
}

/* The readings before and after the job complete the intervals at its ends. */
static void stamp_job(struct job_measurement *job, uint64_t base, double reach_s,
                      const struct job_stats_fingerprint *hours, size_t count)
{
    int64_t first = (int64_t)((job->from_s - reach_s) / HOUR_S) - 1;
    int64_t last = (int64_t)((job->to_s + reach_s) / HOUR_S);

    job->stamp =
        hash_text(hash_text(base, units_exact(job->from_s).text), units_exact(job->to_s).text) +
        job->from_start;
    for (size_t i = 0; i < count && hours[i].hour <= last; i++)
        if (hours[i].hour >= first)
            job->stamp += hours[i].fingerprint * (2 * (uint64_t)hours[i].hour + 1);
}

int job_cache_load(const struct miner_input *input, struct job_measurement *jobs, size_t count,
                   struct error *err)
{
    uint64_t base = stamp_settings(input->settings);
    struct job_stats_fingerprint *hours;
    size_t hour_count;

    for (size_t i = 0; i < input->filesystem_count; i++) {
        struct ost_list osts;
        int status =
            ost_list_read(&osts, input->kb, input->settings, input->filesystems[i].name, err);

        base = hash_bytes(base, &osts.hash, sizeof osts.hash);
        ost_list_release(&osts);
        if (status < 0)
            return -1;
    }

    int rc = kb_job_stats_fingerprints(input->kb, &hours, &hour_count, err);

    for (size_t i = 0; i < count && rc >= 0; i++) {
        stamp_job(&jobs[i], base, input->settings->history.max_gap_s, hours, hour_count);

        struct jobstats_cache_key key = key_of(&jobs[i]);
        struct job_measurement stored = jobs[i];

        stored.cached = true;
        if ((rc = kb_jobstats_cache_get(input->kb, &key, job_fields, &stored, err)) > 0)
            jobs[i] = stored;
    }
    free(hours);
    return rc < 0 ? -1 : 0;
}

int job_cache_store(struct kb *kb, struct job_measurement *const *jobs, size_t count,
                    struct error *err)
{
    struct jobstats_cache_entry *items = calloc(count + 1, sizeof(*items));

    if (!items)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct jobstats_cache_entry){key_of(jobs[i]), jobs[i]};

    int rc = kb_jobstats_cache_put(kb, items, count, job_fields, err);
    free(items);
    return rc;
}
