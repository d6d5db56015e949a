/* Tests each term of the regression: against chance, run by run, and against other applications. */
#include "miner/demand/estimate.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"
#include "miner/demand/stepwise.h"
#include "miner/method.h"

#define MAX_RUNS 32
#define TESTS_PER_APP 2 /* reads and writes */
#define KNOWN_SHARE 0.5
#define LEAST_CHANGE 0.25 /* jobs, between a run and the time beside it */
#define ABSENT_SCORE 2    /* standard errors below the rate, for a run to lack it */
#define QUIET_SCORE 4
#define SIDE_SHARE 0.45 /* of the rate, for the rise and for the fall */
#define SIDES_SCORE 2.5 /* standard errors, for the two together */
/* Correlations of two applications' running jobs. The model takes a job's I/O to be even, so one
 * that runs during the busiest part of another could be given some of it. */
#define SAME_TIMES 0.9
#define NEAR_TIMES 0.5

struct checker {
    const struct regression *fit;
    const struct miner_settings *settings;
    double shown_share;
    double tests; /* about how many are made on the whole site */
    /* Running sums over the bins. */
    double *known_sums;
    double *total_sums;
    double *job_sums; /* these two: of the term that is checked */
    double *weighted_job_sums;
};

/* The regression of the residuals' changes on those of the running jobs. */
struct contrast {
    double products;
    double squares;
};

static double sum_in(const struct checker *checker, const double *sums, struct job_span span)
{
    return rate_series_sum(checker->fit->series, sums, span.start_s, span.end_s);
}

static bool is_known(const struct checker *checker, struct job_span span)
{
    return sum_in(checker, checker->known_sums, span) * checker->fit->series->step_s >=
           KNOWN_SHARE * (span.end_s - span.start_s);
}

/* Between a job and as long a time before (-1) or after it (1). */
static struct contrast contrast_of(const struct checker *checker, struct job_span job, int side)
{
    const struct regression *fit = checker->fit;
    double shift_s = side * (job.end_s - job.start_s);
    struct job_span beside = {.start_s = job.start_s + shift_s, .end_s = job.end_s + shift_s};
    double in = sum_in(checker, fit->weight_sums, job);
    double out = sum_in(checker, fit->weight_sums, beside);

    if (!(in > 0 && out > 0))
        return (struct contrast){0};

    double jobs = sum_in(checker, checker->weighted_job_sums, job) / in -
                  sum_in(checker, checker->weighted_job_sums, beside) / out;
    double residual = sum_in(checker, fit->residual_sums, job) / in -
                      sum_in(checker, fit->residual_sums, beside) / out;
    double weight = fabs(jobs) < LEAST_CHANGE ? 0 : in * out / (in + out);

    return (struct contrast){weight * jobs * residual, weight * jobs * jobs};
}

static struct contrast combine(struct contrast a, struct contrast b)
{
    return (struct contrast){a.products + b.products, a.squares + b.squares};
}

static double rate_by(const struct term *term, struct contrast contrast)
{
    return contrast.squares > 0 ? term->rate + contrast.products / contrast.squares : 0;
}

/* What an application's jobs say of its rate. */
struct run_evidence {
    struct contrast rise, fall;
};

static double error_of(const struct checker *checker, const struct term *term,
                       struct contrast contrast)
{
    return sqrt(regression_variance(checker->fit, term->job_s) / contrast.squares);
}

/* A job during which the whole file system moved too little cannot have the rate. */
static void count_run(const struct checker *checker, const struct term *term, struct job_span job,
                      struct contrast contrast, struct estimate *estimate)
{
    double rate = rate_by(term, contrast);
    bool is_quiet =
        sum_in(checker, checker->total_sums, job) <
        checker->shown_share * estimate->rate * sum_in(checker, checker->known_sums, job);

    estimate->examined_runs++;
    if (!is_quiet && rate >= checker->shown_share * term->rate) {
        estimate->supporting_runs++;
        return;
    }

    double shortfall = (term->rate - rate) / error_of(checker, term, contrast);

    estimate->absent_runs += is_quiet || shortfall > ABSENT_SCORE;
    estimate->quiet_runs += shortfall > QUIET_SCORE && rate < ESTIMATE_SHOWN_SHARE * term->rate;
}

/* Jobs that overlap see the same traffic, so only some that do not are counted. */
static struct run_evidence examine_runs(const struct checker *checker, const struct term *term,
                                        struct estimate *estimate)
{
    struct run_evidence evidence = {0};
    double free_until_s = INFINITY, shortest_s = run_false_start_s(term->app);

    for (size_t i = term->app->job_count; i-- > 0;) {
        struct job_span job = term->app->jobs[i];

        if (job.end_s > free_until_s || job.end_s - job.start_s < shortest_s ||
            !is_known(checker, job))
            continue;

        struct contrast before = contrast_of(checker, job, -1),
                        after = contrast_of(checker, job, 1);

        if (before.squares + after.squares == 0)
            continue;
        free_until_s = job.start_s;
        evidence.rise = combine(evidence.rise, before);
        evidence.fall = combine(evidence.fall, after);
        if (estimate->examined_runs < MAX_RUNS)
            count_run(checker, term, job, combine(before, after), estimate);
    }
    return evidence;
}

static enum estimate_outcome check_runs(const struct checker *checker, const struct term *term,
                                        struct estimate *estimate)
{
    struct run_evidence evidence = examine_runs(checker, term, estimate);
    struct contrast both = combine(evidence.rise, evidence.fall);
    int shown = estimate->supporting_runs;

    /* The two sides share the job's own time, and so say less than two that are apart. */
    double score = rate_by(term, both) / error_of(checker, term, both) / sqrt(1.5);

    if (shown < 2 || 2 * shown < estimate->examined_runs ||
        !miner_has_support(checker->settings, shown, shown + estimate->absent_runs))
        return ESTIMATE_UNSUPPORTED;
    if (rate_by(term, evidence.fall) < SIDE_SHARE * term->rate)
        return ESTIMATE_NO_FALL;
    if (rate_by(term, evidence.rise) < SIDE_SHARE * term->rate)
        return ESTIMATE_NO_RISE;
    return score < SIDES_SCORE ? ESTIMATE_CHANCE : ESTIMATE_ACCEPTED;
}

static bool is_sure(const struct checker *checker, double score)
{
    return miner_confidence(gsl_cdf_ugaussian_Q(score), checker->tests) >= MINER_LEAST_CONFIDENCE;
}

static double correlation(const struct checker *checker, size_t app, size_t other)
{
    const struct regression *fit = checker->fit;
    const struct app_runs *runs = &fit->log->apps[other];
    struct job_moments a = fit->moments[app], b = fit->moments[other];
    double products = -(double)a.sum * b.sum / (double)fit->series->length;

    for (size_t i = 0; i < runs->job_count; i++)
        products += sum_in(checker, checker->job_sums, runs->jobs[i]);
    return a.spread > 0 && b.spread > 0 ? products / sqrt((double)a.spread * b.spread) : 0;
}

/* Whether an application that runs at much the same times could be the cause. Only the times at
 * which the two differ tell them apart. */
static bool could_be(const struct checker *checker, const struct term *term, size_t app,
                     size_t other, double score)
{
    const struct regression *fit = checker->fit;
    double alike = correlation(checker, app, other);

    if (alike < NEAR_TIMES)
        return false;

    const struct term *its = regression_term(fit, &fit->log->apps[other]);

    if (!its)
        return alike > SAME_TIMES || !is_sure(checker, score * sqrt(1 - alike * alike));
    return alike > SAME_TIMES || fit->moments[other].sum > fit->moments[app].sum ||
           its->rate / its->error > term->rate / term->error;
}

static bool is_ambiguous(const struct checker *checker, const struct term *term, double score,
                         struct estimate *estimate)
{
    const struct run_log *log = checker->fit->log;

    for (estimate->other = 0; estimate->other < log->count; estimate->other++)
        if (estimate->other != estimate->app && log->apps[estimate->other].job_count > 1 &&
            could_be(checker, term, estimate->app, estimate->other, score))
            return true;
    return false;
}

static void sum_jobs(struct checker *checker, const struct term *term)
{
    for (size_t bin = 0; bin < checker->fit->series->length; bin++) {
        checker->job_sums[bin + 1] = checker->job_sums[bin] + term->jobs[bin];
        checker->weighted_job_sums[bin + 1] =
            checker->weighted_job_sums[bin] + checker->fit->weights[bin] * term->jobs[bin];
    }
}

static struct estimate check_term(struct checker *checker, const struct term *term)
{
    const struct regression *fit = checker->fit;
    struct estimate estimate = {
        .app = (size_t)(term->app - fit->log->apps),
        .rate = regression_delivered(fit, term->rate),
        .jobs = run_mean_jobs(term->app),
    };

    sum_jobs(checker, term);
    estimate.outcome = check_runs(checker, term, &estimate);

    /* A few runs that met some other large transfer can give a high score by themselves. They leave
     * others that plainly lack the rate, so each of those discounts it. */
    double share =
        (double)estimate.supporting_runs / fmax(1, estimate.supporting_runs + estimate.absent_runs);

    double score = share * share * term->rate / term->error;

    estimate.chance = gsl_cdf_ugaussian_Q(score);
    estimate.confidence = miner_confidence(estimate.chance, checker->tests);
    if (estimate.outcome == ESTIMATE_ACCEPTED && !is_sure(checker, score))
        estimate.outcome = ESTIMATE_CHANCE;
    if (estimate.outcome == ESTIMATE_ACCEPTED && is_ambiguous(checker, term, score, &estimate))
        estimate.outcome = ESTIMATE_AMBIGUOUS;
    if (estimate.outcome == ESTIMATE_ACCEPTED)
        estimate.rate *=
            (double)estimate.examined_runs / (estimate.examined_runs - estimate.quiet_runs);
    estimate.error = term->error * estimate.rate / term->rate;
    return estimate;
}

static int compare_apps(const void *left, const void *right)
{
    const struct estimate *a = left, *b = right;

    return (a->app > b->app) - (a->app < b->app);
}

static void check_terms(struct checker *checker, struct estimates *estimates)
{
    const struct regression *fit = checker->fit;

    for (size_t bin = 0; bin < fit->series->length; bin++) {
        double total = fit->series->rates[bin];

        checker->known_sums[bin + 1] = checker->known_sums[bin] + !isnan(total);
        checker->total_sums[bin + 1] = checker->total_sums[bin] + (isnan(total) ? 0 : total);
    }
    checker->tests = TESTS_PER_APP * (double)fit->log->recurring;
    for (const struct term *term = fit->terms; term < fit->terms + fit->count; term++)
        if (term->app && term->app->job_count > 1)
            estimates->items[estimates->count++] = check_term(checker, term);
    qsort(estimates->items, estimates->count, sizeof *estimates->items, compare_apps);
}

int estimates_make(struct estimates *estimates, const struct run_log *log,
                   const struct miner_settings *settings, const struct rate_series *series,
                   double shown_share, struct error *err)
{
    size_t size = series->length + 1;
    struct regression fit;
    int status = stepwise_fit(&fit, log, series, err);
    double *sums = calloc(4 * size, sizeof *sums);

    estimates->items = calloc(fit.count + 1, sizeof *estimates->items);
    if (status == 0 && !(sums && estimates->items))
        status = error_no_memory(err);
    else if (status == 0 && fit.count > 0)
        check_terms(&(struct checker){&fit, settings, shown_share, 0, sums, sums + size,
                                      sums + 2 * size, sums + 3 * size},
                    estimates);
    free(sums);
    stepwise_release(&fit);
    return status;
}

const struct estimate *estimates_find(const struct estimates *estimates, size_t app)
{
    return estimates->count ? bsearch(&(struct estimate){.app = app}, estimates->items,
                                      estimates->count, sizeof *estimates->items, compare_apps)
                            : NULL;
}

void estimate_explain(const struct estimate *estimate, const struct run_log *log, const char *what,
                      char *text, size_t size)
{
    static const char *const objections[] = {
        [ESTIMATE_CHANCE] = ", which could be chance",
        [ESTIMATE_UNSUPPORTED] = ", which is too few",
        [ESTIMATE_NO_RISE] = ", but it is not seen to begin when the runs do",
        [ESTIMATE_NO_FALL] = ", but it is not seen to end when the runs do",
        [ESTIMATE_AMBIGUOUS] = ", but it could as well come from ",
        [ESTIMATE_ACCEPTED] = "",
    };

    text_append(text, size, "%s (+/- %.0f%%) in %d of %d examined runs%s", what,
                100 * estimate->error / estimate->rate, estimate->supporting_runs,
                estimate->examined_runs, objections[estimate->outcome]);
    if (estimate->outcome == ESTIMATE_AMBIGUOUS) {
        const struct appkey *key = &log->apps[estimate->other].key;

        text_append(text, size, "%s's %s", TEXT_ESCAPED(key->user), TEXT_ESCAPED(key->name));
    } else if (estimate->outcome == ESTIMATE_ACCEPTED) {
        text_append(text, size, "\nchance: %s that the total rises so with its jobs",
                    units_chance(estimate->chance).text);
    }
}
