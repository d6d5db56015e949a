/* Reads the recent history back. */
#include "daemon/load/warm_start.h"

#include <stdlib.h>

struct recall {
    struct kb *kb;
    struct tracker *tracker;
    struct clock_pair now;
    double span_s;
    bool seen;
};

static struct kb_traffic_filter last_seconds(const struct recall *recall, double seconds)
{
    return (struct kb_traffic_filter){
        .from_ms = (int64_t)((recall->now.epoch_s - seconds) * 1000),
        .to_ms = (int64_t)(recall->now.epoch_s * 1000),
    };
}

static int take_interval(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct recall *recall = arg;

    (void)err;
    tracker_recall(recall->tracker, interval, recall->now);
    return 0;
}

static int stop_at_first(void *arg, const struct traffic_interval *interval, struct error *err)
{
    struct recall *recall = arg;

    recall->seen = true;
    return error_set(err, "%s was seen", interval->target);
}

static int expect_if_seen(struct recall *recall, const char *target, struct error *err)
{
    struct kb_traffic_filter filter = last_seconds(recall, TRACKER_REMEMBER_S);
    int result;

    filter.target = target;
    recall->seen = false;
    result = kb_traffic_each(recall->kb, &filter, stop_at_first, recall, err);
    if (!recall->seen)
        return result;
    tracker_expect(recall->tracker, target, recall->now);
    return 0;
}

/* One OST at a time: side by side, each would hold an hour of its samples in memory. */
static int recall_filesystem(struct recall *recall, const char *filesystem, struct error *err)
{
    struct target_name *targets = NULL;
    size_t count = 0;
    struct kb_traffic_filter filter = last_seconds(recall, recall->span_s);
    int result = kb_targets(recall->kb, filesystem, &targets, &count, err);

    for (size_t i = 0; i < count && result == 0; i++) {
        filter.target = targets[i].name;
        result = kb_traffic_each(recall->kb, &filter, take_interval, recall, err);
        if (result == 0 && !tracker_lists(recall->tracker, filter.target))
            result = expect_if_seen(recall, filter.target, err);
    }
    free(targets);
    return result;
}

int recall_history(struct kb *kb, struct tracker *tracker, double span_s, struct error *err)
{
    struct recall recall = {
        .kb = kb, .tracker = tracker, .now = clock_pair_now(), .span_s = span_s};
    struct kb_filesystem *filesystems = NULL;
    size_t count = 0;
    int result = 0;

    if (kb_filesystems(kb, &filesystems, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count && result == 0; i++)
        if (filesystems[i].last_ms >= last_seconds(&recall, TRACKER_REMEMBER_S).from_ms)
            result = recall_filesystem(&recall, filesystems[i].name, err);
    free(filesystems);
    return result;
}
