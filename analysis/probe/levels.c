/* Two passes over the probes: one for the peaks, and one that compares each burst with its peak. */
#include "analysis/probe/levels.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/target.h"
#include "common/text.h"
#include "knowledgebase/probes.h"

struct peak {
    uint64_t kind;
    double least_s;
};

struct probed {
    char target[TARGET_NAME_SIZE];
    struct peak *peaks;
    size_t peak_count, peak_capacity;
    double shares, bursts; /* in the current step */
    struct probed *next;   /* that has bursts in it */
};

struct level_scan {
    double step_s;
    probe_level_fn *visit;
    void *arg;
    void *by_target;
    struct probed *current; /* a list */
    double first_s;
};

/* Also of a name and a struct probed, which starts with one. */
static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void free_probed(void *item)
{
    free(((struct probed *)item)->peaks);
    free(item);
}

static struct probed *probed_of(struct level_scan *scan, const char *target)
{
    struct probed **found = tfind(target, &scan->by_target, by_name), *probed;

    if (found)
        return *found;
    if (!(probed = calloc(1, sizeof *probed)))
        return NULL;
    TEXT_COPY(probed->target, target);
    found = tsearch(probed, &scan->by_target, by_name);
    if (!found || *found != probed)
        free(probed);
    return found ? *found : NULL;
}

/* Counts the burst in, and returns the least time of its kind; 0 if memory has run out. */
static double least_s(struct probed *probed, const struct probe_sample *sample)
{
    uint64_t kind = sample->bytes << 17 | (uint64_t)sample->concurrency << 2 |
                    (uint64_t)sample->shared << 1 | sample->read;
    size_t at = 0;

    while (at < probed->peak_count && probed->peaks[at].kind != kind)
        at++;
    if (at == probed->peak_count) {
        if (ARRAY_RESERVE(probed->peaks, probed->peak_capacity, at + 1) < 0)
            return 0;
        probed->peaks[probed->peak_count++] = (struct peak){kind, INFINITY};
    }
    return probed->peaks[at].least_s = fmin(probed->peaks[at].least_s, sample->seconds);
}

static int take_peak(void *arg, const struct probe_sample *sample, struct error *err)
{
    struct probed *probed;

    if (!(sample->seconds > 0))
        return 0;
    probed = probed_of(arg, sample->target);
    return probed && least_s(probed, sample) > 0 ? 0 : error_no_memory(err);
}

static int end_step(struct level_scan *scan, struct error *err)
{
    for (; scan->current; scan->current = scan->current->next) {
        struct probed *probed = scan->current;
        struct probe_level level = {probed->target, scan->first_s, probed->shares / probed->bursts};

        probed->shares = probed->bursts = 0;
        if (scan->visit(scan->arg, &level, err) < 0)
            return -1;
    }
    return 0;
}

static int take_share(void *arg, const struct probe_sample *sample, struct error *err)
{
    struct level_scan *scan = arg;
    struct probed *probed;
    double best_s;

    if (!(sample->seconds > 0))
        return 0;
    if (floor(sample->time_s / scan->step_s) != floor(scan->first_s / scan->step_s) &&
        end_step(scan, err) < 0)
        return -1;
    if (!(probed = probed_of(scan, sample->target)) || (best_s = least_s(probed, sample)) == 0)
        return error_no_memory(err);
    if (!scan->current)
        scan->first_s = sample->time_s;
    if (probed->bursts++ == 0) {
        probed->next = scan->current;
        scan->current = probed;
    }
    probed->shares += best_s / sample->seconds;
    return 0;
}

int probe_levels_each(struct kb *kb, double step_s, probe_level_fn *visit, void *arg,
                      struct error *err)
{
    struct level_scan scan = {step_s, visit, .arg = arg};
    int status = kb_probes_each(kb, 0, 0, take_peak, &scan, err);

    if (status == 0)
        status = kb_probes_each(kb, 0, 0, take_share, &scan, err);
    if (status == 0)
        status = end_step(&scan, err);
    tdestroy(scan.by_target, free_probed);
    return status;
}
