/* Compares the OSTs' service times. */
#include "daemon/load/slowness.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fewer requests, or fewer peers to compare with, say nothing of an OST's speed. */
#define LEAST_REQUESTS 100
#define LEAST_PEERS 3

/* What an OST takes for a request and for a byte; 0 where that is not known. */
struct service_time {
    size_t index;
    double request_us;
    double byte_us;
};

static struct service_time service_time_of(const struct tracked_ost *osts, size_t index,
                                           double stale_after_s, double steady_s)
{
    const struct moving_rate *service = &osts[index].service;
    const struct moving_rate *traffic = &osts[index].traffic;
    double bytes = traffic->count + traffic->amount;
    struct service_time time = {.index = index};

    if (!moving_rate_is_fresh(service, steady_s, stale_after_s) || service->count < LEAST_REQUESTS)
        return time;
    time.request_us = service->amount / service->count;
    if (moving_rate_is_fresh(traffic, steady_s, stale_after_s) && bytes >= 1)
        time.byte_us = service->amount / service->seconds / (bytes / traffic->seconds);
    return time;
}

/* Large requests take long, and small ones take long for each byte, on any OST. One that is slow
 * loses both ways, so the smaller ratio counts. `scratch` has room for all peers. */
static void compare_peers(const struct service_time *peers, size_t count, double *scratch,
                          struct load_view *view)
{
    double request_us, byte_us = 0;
    size_t known = 0;

    for (size_t i = 0; i < count; i++)
        scratch[i] = peers[i].request_us;
    request_us = gsl_stats_median(scratch, 1, count);
    for (size_t i = 0; i < count; i++)
        if (peers[i].byte_us > 0)
            scratch[known++] = peers[i].byte_us;
    if (known >= LEAST_PEERS)
        byte_us = gsl_stats_median(scratch, 1, known);
    for (size_t i = 0; i < count; i++) {
        double slowness = peers[i].request_us / request_us;

        if (byte_us > 0 && peers[i].byte_us > 0)
            slowness = fmin(slowness, peers[i].byte_us / byte_us);
        view->osts[peers[i].index].condition.slowness = slowness;
    }
}

static int by_peers(const void *left, const void *right, void *arg)
{
    const struct load_view *view = arg;
    const struct load_ost *a = &view->osts[((const struct service_time *)left)->index];
    const struct load_ost *b = &view->osts[((const struct service_time *)right)->index];
    int order = strcmp(a->filesystem, b->filesystem);

    return order ? order : strcmp(a->pool, b->pool);
}

void slowness_fill(const struct tracked_ost *osts, struct load_view *view, double steady_s)
{
    struct service_time *times = calloc(view->count + 1, sizeof *times);
    double *scratch = calloc(view->count + 1, sizeof *scratch);
    size_t count = 0;

    for (size_t i = 0; times && scratch && i < view->count; i++) {
        times[count] = service_time_of(osts, i, view->stale_after_s, steady_s);
        count += times[count].request_us > 0;
    }
    if (count > 0)
        qsort_r(times, count, sizeof *times, by_peers, view);
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && by_peers(&times[from], &times[to], view) == 0)
            to++;
        if (to - from >= LEAST_PEERS)
            compare_peers(times + from, to - from, scratch, view);
    }
    free(times);
    free(scratch);
}
