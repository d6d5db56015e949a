/* What a file system served, against what the jobs account for. */
#include "analysis/gate/traffic_balance.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>

/* A step should hold several bursts, since a job's bytes are spread evenly. */
#define USUAL_STEP_S 1800.0
#define MIN_STEPS 12
#define MAX_STEPS 100000

static int add_row(void *arg, const char *target, struct traffic_grid *row, struct error *err)
{
    double *served = ((struct traffic_balance *)arg)->bytes_per_s[BALANCE_SERVED];

    (void)target;
    (void)err;
    for (size_t i = 0; i < row->length; i++) {
        double rate = (double)row->read_bytes_per_s[i] + row->write_bytes_per_s[i];

        if (!isnan(rate))
            served[i] = rate + (isnan(served[i]) ? 0 : served[i]);
    }
    return 0;
}

int traffic_balance_create(struct traffic_balance *balance, double from_s, double to_s,
                           struct error *err)
{
    double first_s = ceil(from_s), span_s = fmax(0, to_s - first_s);
    double step_s = ceil(fmax(fmin(USUAL_STEP_S, span_s / MIN_STEPS), fmax(1, span_s / MAX_STEPS)));
    size_t steps = (size_t)ceil(span_s / step_s), room = steps + 2;

    *balance = (struct traffic_balance){first_s, step_s, .steps = steps};
    if (!(balance->credible = calloc((BALANCE_SERIES + 1) * room, sizeof(double))))
        return error_no_memory(err);
    for (int i = 0; i < BALANCE_SERIES; i++)
        balance->bytes_per_s[i] = balance->credible + (i + 1) * room;
    for (size_t i = 0; i < steps; i++)
        balance->bytes_per_s[BALANCE_SERVED][i] = NAN;
    return 0;
}

int traffic_balance_read(struct traffic_balance *balance, struct kb *kb,
                         const struct kb_filesystem *filesystem, double from_s, double to_s,
                         struct error *err)
{
    if (traffic_balance_create(balance, fmax(from_s, (double)filesystem->first_ms / 1000),
                               fmin(to_s, (double)filesystem->last_ms / 1000), err) < 0)
        return -1;

    struct traffic_grid axis = {(int64_t)balance->from_s * 1000, (int64_t)balance->step_s * 1000,
                                .length = balance->steps};

    return axis.length ? kb_traffic_rows(kb, filesystem->name, &axis, add_row, balance, err) : 0;
}

void traffic_balance_release(struct traffic_balance *balance)
{
    free(balance->credible);
    *balance = (struct traffic_balance){0};
}

static double in_steps(const struct traffic_balance *balance, double time_s)
{
    return fmax(0, fmin((time_s - balance->from_s) / balance->step_s, (double)balance->steps));
}

/* Until the balance is closed, a series holds its changes from step to step. */
static void add_change(double *changes, double at, double change)
{
    changes[(size_t)at] += change * (1 - (at - floor(at)));
    changes[(size_t)at + 1] += change * (at - floor(at));
}

void traffic_balance_add(struct traffic_balance *balance, enum balance_series series,
                         double start_s, double end_s, double bytes)
{
    double rate = bytes / (end_s - start_s);

    add_change(balance->bytes_per_s[series], in_steps(balance, start_s), rate);
    add_change(balance->bytes_per_s[series], in_steps(balance, end_s), -rate);
}

/* NAN where the counters are unknown. */
static double unexplained_bytes_per_s(const struct traffic_balance *balance, size_t step)
{
    return balance->bytes_per_s[BALANCE_SERVED][step] -
           balance->bytes_per_s[BALANCE_CERTAIN][step] -
           balance->bytes_per_s[BALANCE_CLAIMED][step];
}

struct traffic_totals traffic_balance_close(struct traffic_balance *balance)
{
    const double *served = balance->bytes_per_s[BALANCE_SERVED];
    double *claimed = balance->bytes_per_s[BALANCE_CLAIMED];
    double *certain = balance->bytes_per_s[BALANCE_CERTAIN];
    struct traffic_totals totals = {0};

    for (size_t i = 0; i < balance->steps; i++) {
        double left = unexplained_bytes_per_s(balance, i);

        certain[i + 1] += certain[i];
        claimed[i + 1] += claimed[i];
        balance->credible[i + 1] =
            balance->credible[i] +
            (left < 0 && claimed[i] >= 1 ? fmax(0, 1 + left / claimed[i]) : 1);
        if (isnan(left))
            continue;
        totals.known_s += balance->step_s;
        totals.served_bytes += served[i] * balance->step_s;
        totals.unexplained_bytes += fmin(fmax(0, left), served[i]) * balance->step_s;
        totals.peak_bytes_per_s = fmax(totals.peak_bytes_per_s, served[i]);
    }
    return totals;
}

static double credible_until(const struct traffic_balance *balance, double at)
{
    const double *sum = balance->credible + (size_t)at;

    return sum[0] + (at - floor(at)) * (sum[1] - sum[0]);
}

/* Outside the counters' time a claim stands. */
double traffic_balance_credible(const struct traffic_balance *balance, double start_s, double end_s)
{
    double from = in_steps(balance, start_s), to = in_steps(balance, end_s);
    double refuted = to - from - (credible_until(balance, to) - credible_until(balance, from));

    return fmax(0, fmin(1, 1 - refuted * balance->step_s / (end_s - start_s)));
}

double traffic_balance_unexplained_s(const struct traffic_balance *balance, double bytes_per_s)
{
    double length_s = 0;

    for (size_t i = 0; i < balance->steps; i++)
        length_s += unexplained_bytes_per_s(balance, i) > bytes_per_s ? balance->step_s : 0;
    return length_s;
}

double traffic_balance_demand(struct traffic_balance *balance, double quantile)
{
    double *rates = balance->bytes_per_s[BALANCE_SERVED];
    size_t count = 0;

    for (size_t i = 0; i < balance->steps; i++) {
        rates[count] =
            balance->bytes_per_s[BALANCE_CERTAIN][i] + balance->bytes_per_s[BALANCE_CLAIMED][i];
        count += rates[count] >= 1;
    }
    gsl_sort(rates, 1, count);
    return gsl_stats_quantile_from_sorted_data(rates, 1, count, quantile);
}
