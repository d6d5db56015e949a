/* Reads the recent history back. */
#include "daemon/load/warm_start.h"

#include <stdlib.h>

struct warm_start {
    struct kb *kb;
    struct tracker *tracker;
    struct clock_pair now;
    double span_s;
    bool seen;
};

static struct kb_traffic_filter last_seconds(const struct warm_start *warm, double seconds)
{
    return (struct kb_traffic_filter){
        .from_ms = (int64_t)((warm->now.epoch_s - seconds) * 1000),
        .to_ms = (int64_t)(warm->now.epoch_s * 1000),
    };
}

static int take_interval(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct warm_start *warm = arg;

    (void)err;
    tracker_add_history(warm->tracker, interval, warm->now);
    return 0;
}

static int stop_at_first(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct warm_start *warm = arg;

    warm->seen = true;
    return error_set(err, "%s was seen", interval->target);
}

static int expect_if_seen(struct warm_start *warm, const char *target, struct error *err)
{
    struct kb_traffic_filter filter = last_seconds(warm, TRACKER_REMEMBER_S);
    int result;

    filter.target = target;
    warm->seen = false;
    result = kb_traffic_each(warm->kb, &filter, stop_at_first, warm, err);
    if (!warm->seen)
        return result;
    tracker_expect(warm->tracker, target, warm->now);
    return 0;
}

/* One OST at a time: side by side, each would hold an hour of its samples in memory. */
static int load_filesystem_history(struct warm_start *warm, const char *filesystem,
                                   struct error *err)
{
    struct target_name *targets = NULL;
    size_t count = 0;
    struct kb_traffic_filter filter = last_seconds(warm, warm->span_s);
    int result = kb_targets(warm->kb, filesystem, &targets, &count, err);

    for (size_t i = 0; i < count && result == 0; i++) {
        filter.target = targets[i].name;
        result = kb_traffic_each(warm->kb, &filter, take_interval, warm, err);
        if (result == 0 && !tracker_lists(warm->tracker, filter.target))
            result = expect_if_seen(warm, filter.target, err);
    }
    free(targets);
    return result;
}

int warm_start(struct kb *kb, struct tracker *tracker, double span_s, struct error *err)
{
    struct warm_start warm = {
        .kb = kb, .tracker = tracker, .now = clock_pair_now(), .span_s = span_s};
    struct kb_filesystem *filesystems = NULL;
    size_t count = 0;
    int result = 0;

    if (kb_filesystems(kb, &filesystems, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count && result == 0; i++)
        if (filesystems[i].last_ms >= last_seconds(&warm, TRACKER_REMEMBER_S).from_ms)
            result = load_filesystem_history(&warm, filesystems[i].name, err);
    free(filesystems);
    return result;
}
