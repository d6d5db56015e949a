/* Fits the model to a given set of terms, and measures the noise that is left. */
#include "miner/demand/regression.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QUIET_SHARE 0.25 /* of the mean: the noise of an idle bin, as that of so much traffic */
#define RIDGE 1e-7       /* keeps the equations solvable when two terms are the same */
#define FEWEST_SPANS 16
#define LEAST_FREE_SHARE 0.4
#define PHASES 8          /* of a job, each of which may have more or less than its share */
#define UNEVEN_SQUARES 24 /* of their scores: more is no chance */
#define SATURATION_STEPS 16
#define MOST_SLOWDOWN 2.5 /* that the saturation may claim at the highest demand */

static double slowdown_at(double saturation, double demand)
{
    return demand > 0 ? sqrt(1 + saturation * demand * saturation * demand) : 1;
}

double regression_delivered(const struct regression *fit, double demand)
{
    return demand / slowdown_at(fit->saturation, demand);
}

const struct term *regression_term(const struct regression *fit, const struct app_runs *app)
{
    for (size_t i = 0; i < fit->count; i++)
        if (fit->terms[i].app == app)
            return &fit->terms[i];
    return NULL;
}

void regression_sum_residuals(struct regression *fit)
{
    for (size_t bin = 0; bin < fit->series->length; bin++) {
        fit->weight_sums[bin + 1] = fit->weight_sums[bin] + fit->weights[bin];
        fit->residual_sums[bin + 1] =
            fit->residual_sums[bin] + fit->weights[bin] * fit->residuals[bin];
    }
}

/* Of the spans of this width, how many the fit has left free: each term has taken up some of the
 * noise at its own scale and at longer ones. */
static double free_spans(const struct regression *fit, double width_s)
{
    double spans = (double)fit->known * fit->series->step_s / width_s, taken = 0;

    for (const struct term *term = fit->terms; term < fit->terms + fit->count; term++)
        taken += fmin(1, (term->app ? term->job_s : REGRESSION_KNOT_S) / width_s);
    return fmax(spans - taken, LEAST_FREE_SHARE * spans);
}

/* From windows that overlap by three quarters. Too few of them tell nothing. */
static void measure_noise(struct regression *fit)
{
    for (size_t scale = 0; scale < REGRESSION_SCALES; scale++) {
        size_t width = (size_t)1 << scale;
        double squares = 0, weight = 0;

        if (scale > 0 && FEWEST_SPANS * width > fit->known) {
            fit->variances[scale] = fit->variances[scale - 1];
            continue;
        }
        for (size_t bin = 0; bin + width <= fit->series->length; bin += (width + 3) / 4) {
            double sum = fit->residual_sums[bin + width] - fit->residual_sums[bin];

            squares += sum * sum;
            weight += fit->weight_sums[bin + width] - fit->weight_sums[bin];
        }
        fit->variances[scale] = squares / weight * (double)fit->known / (double)width /
                                free_spans(fit, (double)width * fit->series->step_s);
    }
}

double regression_variance(const struct regression *fit, double length_s)
{
    double scale = fmax(0, fmin(REGRESSION_SCALES - 2, log2(length_s / fit->series->step_s)));

    const double *below = &fit->variances[(size_t)scale];

    return below[0] + (scale - floor(scale)) * (below[1] - below[0]);
}

static double weight_of_total(const struct regression *fit, double demand)
{
    return fit->mean / (fmax(0, regression_delivered(fit, demand)) + QUIET_SHARE * fit->mean);
}

/* A step of Gauss and Newton: near the present demand, the total is linear in it. */
void regression_linearise(struct regression *fit)
{
    for (size_t bin = 0; bin < fit->series->length; bin++) {
        double demand = fit->demand[bin], total = fit->series->rates[bin];
        double slowdown = slowdown_at(fit->saturation, demand);
        double slope = 1 / (slowdown * slowdown * slowdown);

        if (isnan(total))
            continue;
        fit->residuals[bin] = (total - demand / slowdown) / slope - fit->profile[bin];
        fit->weights[bin] = slope * slope * weight_of_total(fit, demand);
    }
    regression_sum_residuals(fit);
    measure_noise(fit);
}

/* Tries a range of saturations, each with the scale of the demand that suits it best. */
static void fit_saturation(struct regression *fit)
{
    double highest = fit->mean, best = 0, best_bend = 0, best_scale = 1;

    for (size_t bin = 0; bin < fit->series->length; bin++)
        highest = fmax(highest, fit->demand[bin]);
    for (int step = 0; step <= SATURATION_STEPS; step++) {
        double bend = MOST_SLOWDOWN * step / SATURATION_STEPS / highest;
        double products = 0, squares = 0;

        for (size_t bin = 0; bin < fit->series->length; bin++) {
            if (fit->weights[bin] == 0 || fit->demand[bin] <= 0)
                continue;

            double total = fit->demand[bin] / slowdown_at(bend, fit->demand[bin]);
            double weight = weight_of_total(fit, fit->demand[bin]);

            products += weight * total * fit->series->rates[bin];
            squares += weight * total * total;
        }
        if (products > 0 && products * products / squares > best) {
            best = products * products / squares;
            best_bend = bend;
            best_scale = products / squares;
        }
    }
    fit->saturation = best_bend / best_scale;
    for (size_t bin = 0; bin < fit->series->length; bin++)
        fit->demand[bin] *= best_scale;
}

static struct job_span phase_of(struct job_span job, int phase)
{
    double length_s = (job.end_s - job.start_s) / PHASES;

    return (struct job_span){.start_s = job.start_s + phase * length_s,
                             .end_s = job.start_s + (phase + 1) * length_s};
}

static void add_to_profile(struct regression *fit, struct job_span span, double rate)
{
    double from = rate_series_place(fit->series, span.start_s);
    double to = rate_series_place(fit->series, span.end_s);

    for (size_t bin = (size_t)from; (double)bin < to; bin++) {
        double part = rate * (fmin(to, (double)bin + 1) - fmax(from, (double)bin));

        fit->profile[bin] += part;
        fit->residuals[bin] -= part;
    }
}

/* I/O that comes at the start or the end of each job would otherwise be noise to every other
 * application. What is taken off sums to zero over a job, and so leaves the rate its meaning. */
static void fit_profile(struct regression *fit, const struct term *term)
{
    const struct app_runs *app = term->app;
    double excess[PHASES] = {0}, weights[PHASES] = {0}, mean = 0, squares = 0;
    double jobs = run_mean_jobs(app);

    for (int phase = 0; phase < PHASES; phase++) {
        for (size_t i = 0; i < app->job_count; i++) {
            struct job_span span = phase_of(app->jobs[i], phase);

            excess[phase] +=
                rate_series_sum(fit->series, fit->residual_sums, span.start_s, span.end_s);
            weights[phase] +=
                rate_series_sum(fit->series, fit->weight_sums, span.start_s, span.end_s);
        }
        excess[phase] /= weights[phase];
        mean += excess[phase] / PHASES;
    }
    for (int phase = 0; phase < PHASES; phase++)
        squares += weights[phase] / jobs * (excess[phase] - mean) * (excess[phase] - mean);
    if (!(squares > UNEVEN_SQUARES * regression_variance(fit, term->job_s / PHASES)))
        return;
    for (size_t i = 0; i < app->job_count; i++)
        for (int phase = 0; phase < PHASES; phase++)
            add_to_profile(fit, phase_of(app->jobs[i], phase), (excess[phase] - mean) / jobs);
    regression_sum_residuals(fit);
}

/* The lower triangle of the normal equations. Few terms have a job in any one bin. */
static void sum_equations(const struct regression *fit, double *matrix, double *sides)
{
    size_t present[REGRESSION_MAX_TERMS] = {0};
    double jobs[REGRESSION_MAX_TERMS] = {0};

    for (size_t bin = 0; bin < fit->series->length; bin++) {
        size_t count = 0;

        for (size_t i = 0; i < fit->count && fit->weights[bin] > 0; i++) {
            present[count] = i;
            jobs[count] = fit->terms[i].jobs[bin];
            count += jobs[count] > 0;
        }
        for (size_t i = 0; i < count; i++) {
            double weighted = fit->weights[bin] * jobs[i], *row = matrix + present[i] * fit->count;

            sides[present[i]] += weighted * (fit->demand[bin] + fit->residuals[bin]);
            for (size_t j = 0; j <= i; j++)
                row[present[j]] += weighted * jobs[j];
        }
    }
    for (size_t i = 0; i < fit->count; i++)
        matrix[i * fit->count + i] = matrix[i * fit->count + i] * (1 + RIDGE) + RIDGE;
}

/* Sets the rates and the demand. Each error is left as it would be for noise of variance 1. */
static int solve(struct regression *fit)
{
    size_t count = fit->count;
    double *cells = calloc(count + 1, count * sizeof *cells);

    if (!cells)
        return -1;

    gsl_matrix_view matrix = gsl_matrix_view_array(cells, count, count);
    gsl_vector_view rates = gsl_vector_view_array(cells + count * count, count);

    sum_equations(fit, cells, rates.vector.data);
    gsl_linalg_cholesky_decomp1(&matrix.matrix);
    gsl_linalg_cholesky_svx(&matrix.matrix, &rates.vector);
    gsl_linalg_cholesky_invert(&matrix.matrix);
    for (size_t bin = 0; bin < fit->series->length; bin++)
        fit->demand[bin] = 0;
    for (size_t i = 0; i < count; i++) {
        struct term *term = &fit->terms[i];

        term->rate = rates.vector.data[i];
        term->error = sqrt(cells[i * count + i]);
        for (size_t bin = 0; bin < fit->series->length; bin++)
            fit->demand[bin] += term->rate * term->jobs[bin];
    }
    free(cells);
    return 0;
}

int regression_refit(struct regression *fit)
{
    if (solve(fit) < 0)
        return -1;
    regression_linearise(fit);
    for (struct term *term = fit->terms; term < fit->terms + fit->count; term++)
        if (term->app)
            term->error *= sqrt(regression_variance(fit, term->job_s));
    return 0;
}

void regression_reshape(struct regression *fit)
{
    fit_saturation(fit);
    memset(fit->profile, 0, fit->series->length * sizeof *fit->profile);
    regression_linearise(fit);
    for (size_t i = 0; i < fit->count; i++)
        if (fit->terms[i].app)
            fit_profile(fit, &fit->terms[i]);
}
