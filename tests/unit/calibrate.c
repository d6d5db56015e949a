/* The fit recovers planted weights, refuses what teaches nothing, and reaches AID's rule. */
#include "tests/lib/gate_fixture.h"

#include <gsl/gsl_randist.h>
#include <unistd.h>

#include "analysis/gate/calibrate.h"
#include "common/state.h"

#define RUNS 600

static struct measured_run runs[RUNS];
static struct calibrate_result result;

/* In another cell than `heavy`: it fills its OSTs, for a twentieth of its time. */
static const struct pattern greedy = {.filesystem = "scratch",
                                      .period_s = 400,
                                      .burst_bytes = 40e9,
                                      .burst_bytes_per_s = 2e9,
                                      .footprint = 4};

/* Load is harmless up to half of the capacity, and then ever worse. */
static double planted_weight(int band)
{
    return 1 + 0.5 * fmax(0, band - 7);
}

/* The slowdown follows the planted weights times `effect`, and up to `noise` is added. */
static void plant(double effect, double noise)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);

    for (int i = 0; i < RUNS; i++) {
        struct measured_run *run = &runs[i];

        *run =
            (struct measured_run){&heavy,      .start_s = T0 + i, .ost_capacity_bytes_per_s = 5e8,
                                  .bursts = 9, .slowdown = 1,     .met = {.known = true}};
        for (int part = 0; part < 4; part++) {
            int band = (int)gsl_rng_uniform_int(rng, BANDS);

            run->met.band_share[band] += 0.25F;
            run->slowdown += 0.25 * effect * (planted_weight(band) - 1);
        }
        run->slowdown += noise * gsl_rng_uniform(rng);
    }
    gsl_rng_free(rng);
}

static enum calibrate_verdict fit(size_t count, double max_slowdown)
{
    struct slowdowns slowdowns = {.runs = runs, .count = count};

    assert_int_equal(calibrate_fit(&result, &slowdowns, &control->settings, max_slowdown, NULL), 0);
    return result.verdict;
}

static void planted_weights_are_recovered(void **state)
{
    (void)state;
    plant(1, 0.05);
    assert_int_equal(fit(RUNS, 0), CALIBRATE_BETTER);
    assert_int_equal(result.training_runs, 420);
    assert_int_equal(result.held_out_runs, 180);
    for (int band = 0; band < BANDS; band++)
        assert_near(result.calibration.weights[band], planted_weight(band), 0.06);
    assert_true(result.error < 0.03 && result.default_error > 0.5);
}

static void the_held_out_runs_teach_nothing(void **state)
{
    double top;

    (void)state;
    plant(1, 0);
    fit(RUNS, 0);
    top = result.calibration.weights[BANDS - 1];
    for (int i = 420; i < RUNS; i++)
        runs[i].slowdown = 1;
    assert_int_equal(fit(RUNS, 0), CALIBRATE_NO_BETTER);
    assert_near(result.calibration.weights[BANDS - 1], top, 0);
}

static void a_sensitive_kind_of_job_gets_a_lower_limit(void **state)
{
    struct calibration_cell mild = calibration_cell(&heavy, 5e8);
    struct calibration_cell touchy = calibration_cell(&greedy, 5e8);

    (void)state;
    plant(1, 0);
    for (int i = 0; i < RUNS; i += 2) {
        runs[i].pattern = &greedy;
        runs[i].slowdown = 1 + 3 * (runs[i].slowdown - 1);
    }
    assert_int_equal(fit(RUNS, 0), CALIBRATE_BETTER);
    assert_int_equal(result.cell_runs[touchy.demand][touchy.share], 210);
    assert_near((calibration_limit(&result.calibration, mild, 1.5) - 1) /
                    (calibration_limit(&result.calibration, touchy, 1.5) - 1),
                3, 0.15);
    /* A cell without runs follows the site as a whole. */
    assert_near(calibration_limit(&result.calibration, (struct calibration_cell){0, 1}, 1.2), 1.2,
                1e-9);
}

static void data_that_teaches_nothing_is_refused(void **state)
{
    (void)state;
    plant(1, 0);
    assert_int_equal(fit(0, 0), CALIBRATE_TOO_FEW_RUNS);
    assert_int_equal(fit(CALIBRATE_MIN_RUNS - 1, 0), CALIBRATE_TOO_FEW_RUNS);
    assert_int_equal(result.calibration.bands, 0);
    plant(0, 0.05);
    assert_int_equal(fit(RUNS, 0), CALIBRATE_NO_CONTENTION);
    plant(0, 3);
    assert_int_equal(fit(RUNS, 0), CALIBRATE_NO_BETTER);
    for (int band = 1; band < BANDS; band++)
        assert_true(result.calibration.weights[band] >= result.calibration.weights[band - 1]);
    for (int i = 0; i < RUNS; i++)
        runs[i].met = (struct run_load){.known = true, .band_share = {1}};
    assert_int_equal(fit(RUNS, 0), CALIBRATE_NO_BETTER);
    assert_near(result.calibration.weights[BANDS - 1], 1, 1e-9);
}

static void outliers_can_be_left_out(void **state)
{
    (void)state;
    plant(1, 0);
    for (int i = 0; i < RUNS; i += 50)
        runs[i].slowdown = 200;
    assert_int_equal(fit(RUNS, 0), CALIBRATE_NO_BETTER);
    assert_int_equal(fit(RUNS, 10), CALIBRATE_BETTER);
    assert_int_equal(result.outliers, 12);
}

static void hand_over_through_the_control_file(void)
{
    char folder[] = "/tmp/iogate-calibrate-XXXXXX";

    control->calibration = result.calibration;
    assert_non_null(mkdtemp(folder));
    assert_int_equal(control_write(folder, control, NULL), 0);
    free(control);
    control = control_read(folder, NULL);
    assert_int_equal(unlink(state_path(folder, STATE_CONTROL).text) | rmdir(folder), 0);
    assert_non_null(control);
    assert_memory_equal(&control->calibration, &result.calibration, sizeof result.calibration);
    gate_set_control(gate, control);
}

static void the_rule_uses_what_was_learned(void **state)
{
    (void)state;
    plant(1, 0);
    fit(RUNS, 0);
    set_load(0, OSTS - 1, 0.2);
    assert_false(decide(1, T0).delay);
    hand_over_through_the_control_file();
    assert_near(decide(1, T0).load, 0.8 * 1 + 0.2 * 5, 0.02);
    assert_near(decide(1, T0).limit, 1.5, 0.02);
    assert_true(decide(1, T0).delay);
    configure("policy.aid.impact_factor", "2");
    assert_false(decide(1, T0).delay);
}

static void it_holds_only_for_the_same_bands(void **state)
{
    (void)state;
    plant(1, 0);
    fit(RUNS, 0);
    assert_true(calibration_applies(&result.calibration, "scratch", BANDS, 5.5e8));
    assert_false(calibration_applies(&result.calibration, "scratch", BANDS, 1e9));
    assert_false(calibration_applies(&result.calibration, "scratch", BANDS / 2, 5e8));
    assert_false(calibration_applies(&result.calibration, "home", BANDS, 5e8));
    assert_int_equal(calibration_take_line(&result.calibration, "weight\tindex=16\tvalue=2", NULL),
                     -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GATE_TEST(planted_weights_are_recovered),
        GATE_TEST(the_held_out_runs_teach_nothing),
        GATE_TEST(a_sensitive_kind_of_job_gets_a_lower_limit),
        GATE_TEST(data_that_teaches_nothing_is_refused),
        GATE_TEST(outliers_can_be_left_out),
        GATE_TEST(the_rule_uses_what_was_learned),
        GATE_TEST(it_holds_only_for_the_same_bands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
