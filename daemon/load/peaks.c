/* Walks back through the blocks' summaries, which have each hour's peak. */
#include "daemon/load/peaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "knowledgebase/ost_health.h"

#define MS_PER_HOUR INT64_C(3600000)
#define PERIOD_MS (PEAKS_PERIOD_HOURS * MS_PER_HOUR)
#define REPEAT_AFTER_MS (12 * MS_PER_HOUR)
/* Bounds take in the hour on either side of their range, and no hour should count twice. */
#define MARGIN_MS MS_PER_HOUR

struct peaks_target {
    double highest_bytes_per_s[PEAKS_REPEATS]; /* descending */
};

static void note_peak(struct peaks_target *target, double bytes_per_s)
{
    for (int i = 0; i < PEAKS_REPEATS && isfinite(bytes_per_s); i++) {
        double lower = fmin(bytes_per_s, target->highest_bytes_per_s[i]);

        target->highest_bytes_per_s[i] = fmax(bytes_per_s, target->highest_bytes_per_s[i]);
        bytes_per_s = lower;
    }
}

static void end_pass(struct peaks *peaks)
{
    free(peaks->targets);
    peaks->targets = NULL;
}

static struct kb_filesystem *last_seen(struct peaks *peaks, const char *name)
{
    for (size_t i = 0; i < peaks->seen_count; i++)
        if (strcmp(peaks->seen[i].name, name) == 0)
            return &peaks->seen[i];
    if (ARRAY_RESERVE(peaks->seen, peaks->seen_capacity, peaks->seen_count + 1) < 0)
        return NULL;
    return &peaks->seen[peaks->seen_count++];
}

/* Begins a pass over the first file system that is due for one, if any is. */
static int begin_pass(struct peaks *peaks, const struct kb_filesystem *filesystems, size_t count,
                      struct error *err)
{
    for (const struct kb_filesystem *now = filesystems; now < filesystems + count; now++) {
        struct kb_filesystem *then = last_seen(peaks, now->name);

        if (!then)
            return error_no_memory(err);
        if (then->first_ms == now->first_ms && then->target_count == now->target_count &&
            now->last_ms - then->last_ms < REPEAT_AFTER_MS)
            continue;
        peaks->filesystem = *then = *now;
        peaks->to_ms = (now->last_ms / MS_PER_HOUR + 1) * MS_PER_HOUR;
        peaks->targets = calloc(now->target_count + 1, sizeof *peaks->targets);
        return peaks->targets ? 0 : error_no_memory(err);
    }
    return 0;
}

static int read_period(struct peaks *peaks, struct kb *kb, struct error *err)
{
    struct traffic_limit *bounds;
    size_t count;

    if (kb_traffic_limits(kb, peaks->filesystem.name, peaks->to_ms - PERIOD_MS + MARGIN_MS,
                          peaks->to_ms - MARGIN_MS, &bounds, &count, err) < 0)
        return -1;
    peaks->to_ms -= PERIOD_MS;
    if (count != peaks->filesystem.target_count)
        end_pass(peaks); /* the new OST makes the next one due */
    for (size_t i = 0; peaks->targets && i < count; i++)
        note_peak(&peaks->targets[i], bounds[i].peak_bytes_per_s);
    free(bounds);
    return 0;
}

static int store_pass(struct peaks *peaks, struct kb *kb, struct error *err)
{
    const struct kb_filesystem *filesystem = &peaks->filesystem;
    struct ost_health *health = calloc(filesystem->target_count + 1, sizeof *health);
    struct target_name *names = NULL;
    size_t count = 0, found = 0;
    int status =
        health ? kb_targets(kb, filesystem->name, &names, &count, err) : error_no_memory(err);

    if (status == 0 && count == filesystem->target_count) {
        for (size_t i = 0; i < count; i++) {
            double bytes_per_s = peaks->targets[i].highest_bytes_per_s[PEAKS_REPEATS - 1];

            if (bytes_per_s > 0)
                health[found++] = (struct ost_health){names[i], OST_HEALTH_PEAK, bytes_per_s,
                                                      (double)filesystem->last_ms / 1000};
        }
        status = kb_ost_health_put(kb, health, found, filesystem->name, OST_HEALTH_PEAK, err);
    }
    free(health);
    free(names);
    if (status == 0)
        end_pass(peaks);
    return status;
}

int peaks_learn(struct peaks *peaks, struct kb *kb, size_t budget, struct error *err)
{
    const struct kb_filesystem *current = &peaks->filesystem;
    struct kb_filesystem *filesystems;
    size_t count;
    int status = kb_filesystems(kb, &filesystems, &count, err);

    for (size_t spent = 0; status == 0 && spent < budget;) {
        if (!peaks->targets)
            status = begin_pass(peaks, filesystems, count, err);
        if (!peaks->targets)
            break;
        spent += PEAKS_PERIOD_HOURS * current->target_count;
        if (peaks->to_ms <= current->first_ms ||
            current->last_ms - peaks->to_ms >= PEAKS_HOURS * MS_PER_HOUR)
            status = store_pass(peaks, kb, err);
        else
            status = read_period(peaks, kb, err);
    }
    free(filesystems);
    return status;
}

void peaks_release(struct peaks *peaks)
{
    free(peaks->seen);
    free(peaks->targets);
}
