/* Stepwise non-negative least squares: each round adds the applications that the residuals call
 * for, solves, and drops those whose rate is not clearly above zero. */
#include "miner/demand/stepwise.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

#include "common/array.h"

#define MAX_KNOTS 32
#define ONE_OFF_SCORE 4 /* names that ran once are many, and each is free to fit noise */

/* A term needs so many standard errors in each round. At first all the traffic counts as noise, so
 * little can be asked. The last rounds add none. */
static const double least_scores[] = {1, 1, 1.5, 2, 2.5, 2.5, 2.5, 2.5, 2.5};
#define ADDING_ROUNDS 6
#define ENTRY_DISCOUNT 1.5 /* before solving, a score is understated by what other terms took */
#define BINS_PER_TERM 8

struct proposal {
    size_t app;
    double gain;
};

/* The sum of the squared number of running jobs, in bins. `ends` has room for each job. */
static double sum_squares(const struct rate_series *series, const struct app_runs *app,
                          double *ends)
{
    double squares = 0, at = 0;

    for (size_t i = 0; i < app->job_count; i++)
        ends[i] = rate_series_place(series, app->jobs[i].end_s);
    gsl_sort(ends, 1, app->job_count);
    for (size_t started = 0, ended = 0; ended < app->job_count;) {
        double running = (double)started - (double)ended;
        double start = started < app->job_count
                           ? rate_series_place(series, app->jobs[started].start_s)
                           : INFINITY;
        double next = fmin(start, ends[ended]);

        squares += running * running * (next - at);
        at = next;
        if (start <= ends[ended])
            started++;
        else
            ended++;
    }
    return squares;
}

static int find_moments(struct regression *fit)
{
    const struct rate_series *series = fit->series;
    double *ends = NULL;
    size_t capacity = 0, i = 0;

    for (; i < fit->log->count; i++) {
        const struct app_runs *app = &fit->log->apps[i];
        double sum = 0;

        if (ARRAY_RESERVE(ends, capacity, app->job_count) < 0)
            break;
        for (const struct job_span *job = app->jobs; job < app->jobs + app->job_count; job++)
            sum += rate_series_place(series, job->end_s) - rate_series_place(series, job->start_s);
        fit->moments[i] =
            (struct job_moments){(float)sum, (float)(sum_squares(series, app, ends) -
                                                     sum * sum / (double)series->length)};
    }
    free(ends);
    return i < fit->log->count ? -1 : 0;
}

static struct term *add_term(struct regression *fit, const struct app_runs *app)
{
    struct term *term = &fit->terms[fit->count];

    *term = (struct term){.app = app,
                          .job_s = app ? run_mean_job_s(app) : 0,
                          .jobs = calloc(fit->series->length, sizeof *term->jobs)};
    if (!term->jobs)
        return NULL;
    fit->count++;
    return term;
}

static int add_baseline(struct regression *fit)
{
    double length = (double)fit->series->length;
    int parts = (int)fmin(MAX_KNOTS - 1, length * fit->series->step_s / REGRESSION_KNOT_S);

    for (int knot = 0; knot <= parts; knot++) {
        struct term *term = add_term(fit, NULL);

        if (!term)
            return -1;
        for (size_t bin = 0; bin < fit->series->length; bin++)
            term->jobs[bin] = (float)fmax(0, 1 - fabs((double)bin / length * parts - knot));
    }
    return 0;
}

/* Adds one job from `place` on, or takes one off. */
static void change_count(double *changes, double place, double change)
{
    size_t bin = (size_t)place;

    changes[bin] += change * ((double)bin + 1 - place);
    changes[bin + 1] += change * (place - (double)bin);
}

static int count_jobs(const struct rate_series *series, struct term *term)
{
    double *changes = calloc(series->length + 2, sizeof *changes), running = 0;

    if (!changes)
        return -1;
    for (size_t i = 0; i < term->app->job_count; i++) {
        change_count(changes, rate_series_place(series, term->app->jobs[i].start_s), 1);
        change_count(changes, rate_series_place(series, term->app->jobs[i].end_s), -1);
    }
    for (size_t bin = 0; bin < series->length; bin++) {
        running += changes[bin];
        term->jobs[bin] = running > 1e-6 ? (float)running : 0;
    }
    free(changes);
    return 0;
}

static double least_score(const struct app_runs *app, size_t round)
{
    return app->job_count > 1 ? least_scores[round] : ONE_OFF_SCORE;
}

/* The squares that the application would explain as a further term; 0 if too few. */
static double gain_of(const struct regression *fit, size_t index, size_t round, double *rate)
{
    const struct app_runs *app = &fit->log->apps[index];
    double product = 0, weight = 0;

    for (const struct job_span *job = app->jobs; job < app->jobs + app->job_count; job++) {
        product += rate_series_sum(fit->series, fit->residual_sums, job->start_s, job->end_s);
        weight += rate_series_sum(fit->series, fit->weight_sums, job->start_s, job->end_s);
    }
    if (product <= 0 || weight <= 0 || fit->moments[index].spread <= 0)
        return 0;
    *rate = product / (fit->moments[index].spread * weight / fit->moments[index].sum);

    double score = least_score(app, round) / (app->job_count > 1 ? ENTRY_DISCOUNT : 1);

    return *rate * product > score * score * regression_variance(fit, run_mean_job_s(app))
               ? *rate * product
               : 0;
}

static int compare_gains(const void *left, const void *right)
{
    const struct proposal *a = left, *b = right;

    if (a->gain != b->gain)
        return a->gain > b->gain ? -1 : 1;
    return (a->app > b->app) - (a->app < b->app);
}

/* It takes its share of the residuals at once, so that no other is added for the same traffic. */
static int add_app(struct regression *fit, const struct app_runs *app, double rate)
{
    struct term *term = add_term(fit, app);
    double mean = fit->moments[app - fit->log->apps].sum / (double)fit->series->length;

    if (!term || count_jobs(fit->series, term) < 0)
        return -1;
    for (size_t bin = 0; bin < fit->series->length; bin++) {
        fit->demand[bin] += rate * (term->jobs[bin] - mean);
        fit->residuals[bin] -= rate * (term->jobs[bin] - mean);
    }
    regression_sum_residuals(fit);
    return 0;
}

static int add_apps(struct regression *fit, size_t round)
{
    struct proposal *proposals = calloc(fit->log->count + 1, sizeof *proposals);
    size_t count = 0, most = (size_t)fmin(REGRESSION_MAX_TERMS, (double)fit->known / BINS_PER_TERM);
    int status = proposals ? 0 : -1;
    double rate;

    for (size_t app = 0; proposals && app < fit->log->count; app++) {
        proposals[count] = (struct proposal){app, gain_of(fit, app, round, &rate)};
        count += proposals[count].gain > 0;
    }
    if (count > 0)
        qsort(proposals, count, sizeof *proposals, compare_gains);
    for (size_t i = 0; i < count && fit->count < most && status == 0; i++) {
        const struct app_runs *app = &fit->log->apps[proposals[i].app];

        if (gain_of(fit, proposals[i].app, round, &rate) > 0 && !regression_term(fit, app))
            status = add_app(fit, app, rate);
    }
    free(proposals);
    return status;
}

static void drop_weak_terms(struct regression *fit, size_t round)
{
    size_t kept = 0;

    for (struct term *term = fit->terms; term < fit->terms + fit->count; term++) {
        if (!term->app || term->rate > least_score(term->app, round) * term->error)
            fit->terms[kept++] = *term;
        else
            free(term->jobs);
    }
    fit->count = kept;
}

static int run_rounds(struct regression *fit)
{
    for (size_t bin = 0; bin < fit->series->length; bin++)
        fit->demand[bin] = fit->mean;
    regression_linearise(fit);
    if (find_moments(fit) < 0 || add_baseline(fit) < 0 || regression_refit(fit) < 0)
        return -1;
    for (size_t round = 0; round < ARRAY_LENGTH(least_scores); round++) {
        size_t before = fit->count;

        if (round < ADDING_ROUNDS &&
            (add_apps(fit, round) < 0 || (fit->count > before && regression_refit(fit) < 0)))
            return -1;
        drop_weak_terms(fit, round);
        regression_reshape(fit);
        if (regression_refit(fit) < 0)
            return -1;
    }
    return 0;
}

int stepwise_fit(struct regression *fit, const struct run_log *log,
                 const struct rate_series *series, struct error *err)
{
    size_t length = series->length;

    *fit = (struct regression){.log = log, .series = series};
    for (size_t bin = 0; bin < length; bin++)
        if (!isnan(series->rates[bin]))
            fit->mean += (series->rates[bin] - fit->mean) / (double)++fit->known;
    if (!(fit->mean > 0))
        return 0;
    fit->moments = calloc(log->count + 1, sizeof *fit->moments);
    fit->demand = calloc(6 * length + 2, sizeof *fit->demand);
    if (!fit->moments || !fit->demand)
        return error_no_memory(err);
    fit->residuals = fit->demand + length;
    fit->profile = fit->residuals + length;
    fit->weights = fit->profile + length;
    fit->weight_sums = fit->weights + length;
    fit->residual_sums = fit->weight_sums + length + 1;
    return run_rounds(fit) < 0 ? error_no_memory(err) : 0;
}

void stepwise_release(struct regression *fit)
{
    while (fit->count > 0)
        free(fit->terms[--fit->count].jobs);
    free(fit->moments);
    free(fit->demand);
}
