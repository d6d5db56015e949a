/* Equation 5.2 as an over-determined system, solved by least squares. */
#include "analysis/gate/calibrate.h"

#include <gsl/gsl_multifit.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define HELD_OUT_SHARE 0.3
/* Neighbouring bands fill together, and some hardly ever, so the runs alone do not settle their
 * weights. This pulls the steps between weights towards each other. */
#define SMOOTHING 0.02
/* A cell's sensitivity starts from 1, with the weight of this many typical runs. */
#define PRIOR_RUNS 4
#define MAX_SENSITIVITY 10.0
/* The fit must cut the error by this share, or it may be chance. */
#define MIN_GAIN 0.05

const char *const calibrate_verdict_names[] = {"better", "too_few_runs", "no_contention",
                                               "no_better", NULL};

struct training {
    struct measured_run *runs; /* oldest first: `count` to learn from, then the held-out ones */
    size_t count;
    size_t total;
    int bands;
};

static int compare_starts(const void *left, const void *right)
{
    const struct measured_run *a = left, *b = right;

    if (a->start_s != b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    return strverscmp(a->id, b->id);
}

static double share_from(const struct run_load *load, int band, int bands)
{
    double sum = 0;

    for (; band < bands; band++)
        sum += load->band_share[band];
    return sum;
}

/* The unknowns are the steps from each band's weight to the next. The idle band weighs 1: it slows
 * nothing. A step that is `pinned` has an empty column, which the solver leaves at 0. */
static void fill_system(const struct training *training, const bool *pinned, gsl_matrix *design,
                        gsl_vector *targets)
{
    gsl_matrix_set_zero(design);
    for (size_t i = 0; i < training->count; i++)
        gsl_vector_set(targets, i, training->runs[i].slowdown - 1);
    for (size_t step = 0; step < design->size2; step++) {
        if (pinned[step])
            continue;
        for (size_t i = 0; i < training->count; i++)
            gsl_matrix_set(design, i, step,
                           share_from(&training->runs[i].met, (int)step + 1, training->bands));
        if (step > 0)
            gsl_matrix_set(design, training->count + step - 1, step, sqrt(SMOOTHING));
        if (step + 1 < design->size2)
            gsl_matrix_set(design, training->count + step, step, -sqrt(SMOOTHING));
    }
}

/* More load never speeds a job up: the most negative step is pinned to 0, until there is none. */
static int fit_weights(const struct training *training, double *weights, struct error *err)
{
    size_t columns = training->bands - 1, rows = training->count + columns, rank;
    gsl_matrix *design = gsl_matrix_alloc(rows, columns);
    gsl_matrix *covariance = gsl_matrix_alloc(columns, columns);
    gsl_vector *targets = gsl_vector_calloc(rows), *steps = gsl_vector_calloc(columns);
    gsl_multifit_linear_workspace *work = gsl_multifit_linear_alloc(rows, columns);
    bool pinned[SETTINGS_MAX_BANDS] = {0};
    int status = design && covariance && targets && steps && work ? 0 : error_no_memory(err);
    double residual;

    for (size_t round = 0; status == 0 && round < columns; round++) {
        fill_system(training, pinned, design, targets);
        if (gsl_multifit_linear_tsvd(design, targets, 1e-10, steps, covariance, &residual, &rank,
                                     work) != 0)
            status = error_set(err, "the least-squares fit failed");
        else if (gsl_vector_min(steps) < -1e-9)
            pinned[gsl_vector_min_index(steps)] = true;
        else
            break;
    }
    weights[0] = 1;
    for (size_t i = 0; status == 0 && i < columns; i++)
        weights[i + 1] = weights[i] + (pinned[i] ? 0 : fmax(0, gsl_vector_get(steps, i)));
    gsl_multifit_linear_free(work);
    gsl_vector_free(steps);
    gsl_vector_free(targets);
    gsl_matrix_free(covariance);
    gsl_matrix_free(design);
    return status;
}

/* The score above that of an idle OST. */
static double excess_score(const struct calibration *calibration, const struct run_load *load)
{
    double sum = 0;

    for (int band = 0; band < calibration->bands; band++)
        sum += (calibration->weights[band] - 1) * load->band_share[band];
    return sum;
}

static struct calibration_cell cell_of(const struct measured_run *run)
{
    return calibration_cell(run->pattern, run->ost_capacity_bytes_per_s);
}

/* For each cell, the slope of the line through its runs and through (1, 1). */
static void fit_table(const struct training *training, struct calibrate_result *result)
{
    double products[CALIBRATION_CLASSES][CALIBRATION_CLASSES] = {0};
    double squares[CALIBRATION_CLASSES][CALIBRATION_CLASSES] = {0};
    double prior = 1e-9;

    for (size_t i = 0; i < training->count; i++) {
        const struct measured_run *run = &training->runs[i];
        struct calibration_cell cell = cell_of(run);
        double score = excess_score(&result->calibration, &run->met);

        result->cell_runs[cell.demand][cell.share]++;
        products[cell.demand][cell.share] += score * (run->slowdown - 1);
        squares[cell.demand][cell.share] += score * score;
        prior += PRIOR_RUNS * score * score / (double)training->count;
    }
    for (int demand = 0; demand < CALIBRATION_CLASSES; demand++) {
        for (int share = 0; share < CALIBRATION_CLASSES; share++) {
            double slope = (products[demand][share] + prior) / (squares[demand][share] + prior);

            result->calibration.sensitivities[demand][share] =
                fmax(1 / MAX_SENSITIVITY, fmin(MAX_SENSITIVITY, slope));
        }
    }
}

static void note_filesystems(const struct training *training, struct calibration *calibration)
{
    for (size_t i = 0; i < training->count; i++) {
        const struct measured_run *run = &training->runs[i];
        size_t at = 0;

        while (at < calibration->filesystem_count &&
               strcmp(calibration->filesystems[at].name, run->pattern->filesystem) != 0)
            at++;
        if (at < calibration->filesystem_count || at == SETTINGS_MAX_FILESYSTEMS)
            continue;
        TEXT_COPY(calibration->filesystems[at].name, run->pattern->filesystem);
        calibration->filesystems[at].ost_capacity_bytes_per_s = run->ost_capacity_bytes_per_s;
        calibration->filesystem_count++;
    }
}

static double predict(const struct calibration *calibration, const struct measured_run *run,
                      const struct run_load *load)
{
    struct calibration_cell cell = cell_of(run);

    return 1 +
           excess_score(calibration, load) * calibration->sensitivities[cell.demand][cell.share];
}

/* As the rule scores without a calibration: weights from 0 to 1 in even steps. */
static double predict_by_default(const struct measured_run *run, int bands)
{
    double score = 0;

    for (int band = 0; band < bands; band++)
        score += (double)band / (bands - 1) * run->met.band_share[band];
    return 1 + score * calibration_default_sensitivity(run->pattern, run->ost_capacity_bytes_per_s);
}

static void test_fit(const struct training *training, struct calibrate_result *result)
{
    double mean = 0, fitted = 0, by_default = 0, constant = 0, at_start = 0, starts = 0;
    double count = (double)result->held_out_runs;

    for (size_t i = 0; i < training->count; i++)
        mean += training->runs[i].slowdown / (double)training->count;
    for (size_t i = training->count; i < training->total; i++) {
        const struct measured_run *run = &training->runs[i];

        fitted += pow(predict(&result->calibration, run, &run->met) - run->slowdown, 2);
        by_default += pow(predict_by_default(run, training->bands) - run->slowdown, 2);
        constant += pow(mean - run->slowdown, 2);
        if (run->at_start.known) {
            at_start += pow(predict(&result->calibration, run, &run->at_start) - run->slowdown, 2);
            starts++;
        }
    }
    result->error = sqrt(fitted / count);
    result->default_error = sqrt(by_default / count);
    result->constant_error = sqrt(constant / count);
    result->at_start_error = starts > 0 ? sqrt(at_start / starts) : NAN;
    if (result->error < (1 - MIN_GAIN) * fmin(result->default_error, result->constant_error))
        result->verdict = CALIBRATE_BETTER;
}

static int learn(const struct training *training, struct calibrate_result *result,
                 struct error *err)
{
    size_t slowed = 0;

    for (size_t i = 0; i < training->count; i++)
        slowed += training->runs[i].slowdown > CALIBRATE_SLOWED;
    result->verdict = training->total < CALIBRATE_MIN_RUNS ? CALIBRATE_TOO_FEW_RUNS
                      : slowed < CALIBRATE_MIN_SLOWED_RUNS ? CALIBRATE_NO_CONTENTION
                                                           : CALIBRATE_NO_BETTER;
    if (result->verdict != CALIBRATE_NO_BETTER)
        return 0;
    result->calibration.bands = training->bands;
    result->calibration.runs = (int)training->count;
    if (fit_weights(training, result->calibration.weights, err) < 0)
        return -1;
    fit_table(training, result);
    note_filesystems(training, &result->calibration);
    test_fit(training, result);
    return 0;
}

int calibrate_fit(struct calibrate_result *result, const struct slowdowns *slowdowns,
                  const struct settings *settings, double max_slowdown, struct error *err)
{
    struct training training = {calloc(slowdowns->count + 1, sizeof *training.runs),
                                .bands = settings->load.bands};
    int status;

    *result = (struct calibrate_result){
        .error = NAN, .default_error = NAN, .constant_error = NAN, .at_start_error = NAN};
    if (!training.runs)
        return error_no_memory(err);
    for (size_t i = 0; i < slowdowns->count; i++) {
        const struct measured_run *run = &slowdowns->runs[i];

        if (max_slowdown > 0 && run->slowdown > max_slowdown)
            result->outliers++;
        else if (run->met.known)
            training.runs[training.total++] = *run;
    }
    /* Split by time: runs side by side meet the same load, so a random split would overrate the
     * fit. */
    qsort(training.runs, training.total, sizeof *training.runs, compare_starts);
    result->held_out_runs = (size_t)(HELD_OUT_SHARE * (double)training.total);
    result->training_runs = training.count = training.total - result->held_out_runs;
    status = learn(&training, result, err);
    free(training.runs);
    return status;
}
