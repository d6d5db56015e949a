/* Measures the silences between a sequence's bursts. Their errors add up along the run, so every
 * observation is used, each for what it is worth. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "miner/math/median.h"
#include "miner/signature/layout.h"

#define FIT_ROUNDS 4
#define DOUBTFUL 0.1   /* the weight of an edge that other traffic may have moved */
#define PRIOR 4        /* silences at the usual pace that each run is taken to have shown */
#define POOL_SHARE 0.7 /* of the tolerance for one run's silence */

/* A burst that met other traffic was delayed with this chance, by this share on average. */
#define DELAY_CHANCE 0.5
#define DELAY_SHARE 0.3
#define STRAY_CHANCE 1e-3 /* that a burst was not the burst after all */
#define SCALE_STEP 2e-4
#define SCALE_STEPS 100 /* on each side of 1 */

/* The silence before phase k in one run. Returns how far it can be trusted: a burst that met
 * another may have had a straggler, and so have ended later than its burst. */
static double see_gap(const struct layout *layout, size_t k, size_t run, double *gap_s)
{
    const struct io_phase *phase = &layout->sequence.phases[k];
    const struct ost_burst *after = phase->bursts[run],
                           *before = k > 0 ? phase[-1].bursts[run] : NULL;
    double trust = phase->clean[run] ? 1 : DOUBTFUL;

    *gap_s = 0;
    if (!after || (k > 0 && !phase[-1].clean[run]))
        return 0;
    *gap_s = after->start_s - (before ? before->end_s : 0);
    if (fabs(*gap_s - phase->gap_s) > sequence_tolerance_s(phase->gap_s, layout->set->step_s))
        return 0;
    if (before && !layout_was_alone(layout, phase - 1, run))
        trust *= DOUBTFUL;
    return trust;
}

/* Adds up the silences seen before phase k, and the paces of their runs. */
static void sum_gaps(const struct layout *layout, size_t k, double *seen_s, double *pace)
{
    for (size_t run = 0; run < layout->set->count; run++) {
        double gap_s, trust = see_gap(layout, k, run, &gap_s);

        *seen_s += trust * gap_s;
        *pace += trust * layout->paces[run];
    }
}

static void fit_gap(struct layout *layout, size_t k)
{
    double seen_s = 0, pace = 0;

    sum_gaps(layout, k, &seen_s, &pace);
    if (pace > 0)
        layout->sequence.phases[k].gap_s = fmax(0, seen_s / pace);
}

static double usual_gap_s(struct layout *layout)
{
    for (size_t k = 0; k < layout->sequence.count; k++)
        layout->scratch[k] = layout->sequence.phases[k].gap_s;
    return median_of(layout->scratch, layout->sequence.count);
}

/* Most programs compute for the same time before each burst. Silences that the runs cannot tell
 * from the commonest are taken to be that one, which is then known from all of them. */
static void pool_gaps(struct layout *layout)
{
    struct io_phase *phases = layout->sequence.phases;
    double seen_s = 0, pace = 0, usual_s = usual_gap_s(layout);
    double reach_s = POOL_SHARE * sequence_tolerance_s(usual_s, layout->set->step_s);

    for (size_t k = 0; k < layout->sequence.count; k++)
        if (fabs(phases[k].gap_s - usual_s) <= reach_s)
            sum_gaps(layout, k, &seen_s, &pace);
    for (size_t k = 0; pace > 0 && k < layout->sequence.count; k++)
        if (fabs(phases[k].gap_s - usual_s) <= reach_s)
            phases[k].gap_s = fmax(0, seen_s / pace);
}

/* Scaled to a mean of 1, so that each run counts alike however few of its silences were seen. */
static void fit_paces(struct layout *layout)
{
    size_t runs = layout->set->count;
    double prior_s = layout->set->step_s + PRIOR * usual_gap_s(layout);

    for (size_t run = 0; run < runs; run++) {
        double seen_s = prior_s, typical_s = prior_s;

        for (size_t k = 0; k < layout->sequence.count; k++) {
            double gap_s, trust = see_gap(layout, k, run, &gap_s);

            seen_s += trust * fmax(0, gap_s);
            typical_s += trust * layout->sequence.phases[k].gap_s;
        }
        layout->paces[run] = seen_s / typical_s;
    }

    double mean = gsl_stats_mean(layout->paces, 1, runs);
    for (size_t run = 0; run < runs; run++)
        layout->paces[run] /= mean;
}

/* The scatter of one silence, as a share of it. *trusted is how many were seen. */
static double scatter(const struct layout *layout, double *trusted)
{
    double squares = 0, expected = 0;

    *trusted = 0;
    for (size_t k = 0; k < layout->sequence.count; k++) {
        for (size_t run = 0; run < layout->set->count; run++) {
            double gap_s, trust = see_gap(layout, k, run, &gap_s);
            double usual_s = layout->sequence.phases[k].gap_s;

            squares += trust * (gap_s - usual_s) * (gap_s - usual_s);
            expected += trust * usual_s * usual_s;
            *trusted += trust;
        }
    }
    return expected > 0 ? sqrt(squares / expected) : 0;
}

/* The log-likelihood of coming `late_s` late: normal scatter, and perhaps an exponential delay. */
static double lateness_likelihood(double late_s, double sigma_s, double delay_s)
{
    double z = late_s / sigma_s, density = exp(-z * z / 2) / sqrt(2 * M_PI);

    if (delay_s > 0) {
        double rate = fmin(sigma_s / delay_s, 5);
        double delayed =
            rate / 2 * exp(fmin(rate * (rate / 2 - z), 500)) * erfc((rate - z) / M_SQRT2);

        density += DELAY_CHANCE * (delayed - density);
    }
    return log(density + STRAY_CHANCE);
}

/* Of one run's clean bursts, each timed from the last, if all silences were `scale` times longer.
 * A stretch with hidden bursts counts too: they can have made it longer, but not shorter. */
static double run_likelihood(const struct layout *layout, size_t run, double scale, double spread)
{
    double due_s = 0, variance = 0, exposed_s = 0, sum = 0;

    for (size_t k = 0; k < layout->sequence.count; k++) {
        const struct io_phase *phase = &layout->sequence.phases[k];

        due_s += scale * layout->paces[run] * phase->gap_s;
        variance += pow(spread * phase->gap_s, 2) + pow(layout->set->step_s / 10, 2);
        if (phase->clean[run]) {
            sum += lateness_likelihood(phase->bursts[run]->start_s - due_s, sqrt(variance),
                                       DELAY_SHARE * exposed_s);
            due_s = phase->bursts[run]->end_s;
            variance = 0;
            exposed_s = layout_was_alone(layout, phase, run) ? 0 : phase->duration_s;
        } else {
            due_s += phase->duration_s;
            exposed_s += phase->duration_s;
        }
    }
    return sum;
}

static double likeliest_scale(const struct layout *layout, double spread)
{
    double best = 1, most = -INFINITY;

    for (int step = -SCALE_STEPS; step <= SCALE_STEPS; step++) {
        double scale = 1 + step * SCALE_STEP, likelihood = 0;

        for (size_t run = 0; run < layout->set->count; run++)
            likelihood += run_likelihood(layout, run, scale, spread);
        if (likelihood > most) {
            most = likelihood;
            best = scale;
        }
    }
    return best;
}

double layout_fit_gaps(struct layout *layout)
{
    double trusted;

    for (int round = 0; round < FIT_ROUNDS; round++) {
        fit_paces(layout);
        for (size_t k = 0; k < layout->sequence.count; k++)
            fit_gap(layout, k);
        pool_gaps(layout);
    }

    double spread = scatter(layout, &trusted), scale = likeliest_scale(layout, spread);
    for (size_t k = 0; k < layout->sequence.count; k++)
        layout->sequence.phases[k].gap_s *= scale;
    return spread / sqrt(fmax(1, trusted));
}
