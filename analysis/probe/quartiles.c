/* The distribution of bandwidth in each kind of burst. */
#include "analysis/probe/quartiles.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

#include "common/order.h"

double probe_bytes_per_s(const struct probe_sample *sample)
{
    return (double)sample->bytes * sample->concurrency / sample->seconds;
}

static int order_kinds(const struct probe_sample *a, const struct probe_sample *b)
{
    return 8 * COMPARE(a->read, b->read) + 4 * COMPARE(a->bytes, b->bytes) +
           2 * COMPARE(a->concurrency, b->concurrency) + COMPARE(a->shared, b->shared);
}

static int order_groups(const struct probe_sample *a, const struct probe_sample *b)
{
    return order_kinds(a, b) == 0 ? strcmp(a->target, b->target) : order_kinds(a, b);
}

static int slowest_first(const void *a, const void *b)
{
    const struct probe_sample *left = a, *right = b;
    int order = order_groups(left, right);

    return order ? order : COMPARE(right->seconds, left->seconds);
}

struct probe_quartiles *probe_quartiles_of(struct probe_sample *samples, size_t count,
                                           size_t *group_count)
{
    double *rates = calloc(count + 1, sizeof *rates);
    struct probe_quartiles *groups = rates ? calloc(count + 1, sizeof *groups) : NULL;

    *group_count = 0;
    if (count > 0)
        qsort(samples, count, sizeof *samples, slowest_first);
    for (size_t first = 0, n; groups && first < count; first += n) {
        for (n = 0; first + n < count && order_groups(&samples[first], &samples[first + n]) == 0;
             n++)
            rates[n] = probe_bytes_per_s(&samples[first + n]);
        groups[(*group_count)++] =
            (struct probe_quartiles){samples[first],
                                     n,
                                     rates[0],
                                     gsl_stats_quantile_from_sorted_data(rates, 1, n, 0.25),
                                     gsl_stats_quantile_from_sorted_data(rates, 1, n, 0.5),
                                     gsl_stats_quantile_from_sorted_data(rates, 1, n, 0.75),
                                     rates[n - 1]};
    }
    free(rates);
    return groups;
}
