/* Finds storms in the MDTs' counters, and their causes in job_stats. */
#include "analysis/storage/storms.h"

#include <math.h>
#include <string.h>

#include "analysis/storage/top_sources.h"
#include "common/text.h"

#define PAUSE_MINUTES 2
#define MAX_MINUTES (10 * 366 * 24 * 60)

struct storm_search {
    struct storm_list *storms;
    const struct settings *settings;
    int64_t first_minute; /* of those read, which begin early enough to learn the capacity */
    size_t from;          /* the first of them in the range */
};

static void keep_if_large(struct storm_list *storms, const struct storm *storm)
{
    size_t at = storms->count;

    storms->total++;
    storms->total_s += storm->end_s - storm->start_s;
    while (at > 0 && storms->largest[at - 1].operations < storm->operations)
        at--;
    if (at == STORMS_MAX)
        return;
    storms->count += storms->count < STORMS_MAX;
    memmove(&storms->largest[at + 1], &storms->largest[at],
            (storms->count - 1 - at) * sizeof *storm);
    storms->largest[at] = *storm;
}

static int search_minutes(void *arg, const char *filesystem, const struct metadata_minute *minutes,
                          size_t count, struct error *err)
{
    struct storm_search *search = arg;
    struct metadata_levels levels = metadata_levels_of(minutes, count);
    struct storm storm = {.capacity = metadata_capacity_of(search->settings, filesystem, &levels)};

    (void)err;
    TEXT_COPY(storm.filesystem, filesystem);
    for (size_t i = search->from; i < count; i++) {
        double start_s = 60 * ((double)search->first_minute + (double)i);

        search->storms->has_counters |= !isnan(minutes[i].ops_per_s);
        if (storm.capacity.ops_per_s == 0 ||
            !(minutes[i].ops_per_s >= storm.capacity.storm_ops_per_s))
            continue;
        if (storm.operations > 0 && start_s - storm.end_s > 60 * PAUSE_MINUTES) {
            keep_if_large(search->storms, &storm);
            storm.operations = storm.peak_ops_per_s = 0;
        }
        if (storm.operations == 0)
            storm.start_s = start_s;
        storm.end_s = start_s + 60;
        storm.operations += 60 * minutes[i].ops_per_s;
        storm.peak_ops_per_s = fmax(storm.peak_ops_per_s, minutes[i].ops_per_s);
    }
    if (storm.operations > 0)
        keep_if_large(search->storms, &storm);
    return 0;
}

static int find_cause(struct storm *storm, struct kb *kb, struct error *err)
{
    struct top top = {0};
    int found = top_from_history(&top, kb, storm->filesystem, storm->start_s, storm->end_s, err);

    if (found > 0) {
        top_name_processes(&top);
        storm->cause = top_metadata_cause(&top);
    }
    top_release(&top);
    return found < 0 ? -1 : 0;
}

int storms_find(struct storm_list *storms, struct kb *kb, const struct settings *settings,
                double from_s, double to_s, struct error *err)
{
    int64_t end_minute = (int64_t)ceil(to_s / 60);
    size_t in_range = (size_t)fmax(0, fmin(MAX_MINUTES, (double)end_minute - floor(from_s / 60)));
    size_t count = in_range > METADATA_LEARNING_MINUTES ? in_range : METADATA_LEARNING_MINUTES;
    struct storm_search search = {storms, settings, end_minute - (int64_t)count, count - in_range};

    *storms = (struct storm_list){0};
    if (kb_metadata_minutes(kb, NULL, search.first_minute, count, search_minutes, &search, err) < 0)
        return -1;
    for (size_t i = 0; i < storms->count; i++)
        if (find_cause(&storms->largest[i], kb, err) < 0)
            return -1;
    return 0;
}
