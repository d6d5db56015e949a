/* The thesis's steps, one at a time. */
#include "tests/lib/unit.h"

#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "miner/math/clique.h"
#include "miner/signature/signature.h"
#include "miner/signature/waves.h"

#define CELLS 600

static double cells[SIGNATURE_MAX_RUNS][CELLS];

/* At steps of 2 s: a background of 10, and 100 more for 20 s at a quarter and at three quarters. */
static void add_run(struct sample_set *set, double duration_s)
{
    double *rates = cells[set->count];

    for (size_t i = 0; i < CELLS; i++) {
        double time_s = 2.0 * (double)i - 4;

        rates[i] = 10 + 100 * (time_s > 0 && fmod(time_s + duration_s / 4, duration_s / 2) < 20);
    }
    set->step_s = 2;
    set->items[set->count++] = (struct run_sample){.duration_s = duration_s,
                                                   .first_cell_s = -4,
                                                   .cells = (size_t)duration_s / 2 + 4,
                                                   .bytes_per_s = rates};
}

static void make_runs(struct sample_set *set)
{
    for (int i = 0; i < 6; i++)
        add_run(set, 400 + 4 * i);
    add_run(set, 1000);
}

static void preparation_drops_trims_and_lowers(void **state)
{
    struct sample_set set = {0};
    struct prepared prepared;

    (void)state;
    make_runs(&set);
    assert_int_equal(prepared_make(&prepared, &set), 0);
    assert_int_equal(prepared.count, 6);
    assert_int_equal(prepared.seconds, 400);
    for (size_t run = 0; run < prepared.count; run++) {
        assert_true(prepared.rows[run][50] < 1e-9);
        assert_near(prepared.rows[run][305], 100, 1);
        assert_true(prepared.rows[run][325] < 1e-9);
    }
    assert_near(prepared.rows[0][99], 25, 1); /* between two cells */
    prepared_release(&prepared);
}

static void a_burst_of_one_run_is_left_out(void **state)
{
    struct sample_set set = {0};
    struct signature signature = {0};
    struct prepared prepared;
    struct waves waves;
    double agreed_bytes;

    (void)state;
    make_runs(&set);
    assert_int_equal(prepared_make(&prepared, &set), 0);
    for (size_t i = 195; i < 215; i++)
        prepared.rows[2][i] = 100;
    assert_int_equal(waves_find(&waves, &prepared), 0);
    assert_int_equal(waves.count, 13);
    assert_int_equal(signature_by_clique(&signature, &prepared, &agreed_bytes), 0);
    assert_int_equal(signature.bursts, 2);
    assert_near(agreed_bytes, 4000, 200);
    assert_near(signature.bytes_per_s[110], 100, 1);
    assert_near(signature.bytes_per_s[205], 0, 0);
    free(waves.items);
    signature_release(&signature);
    prepared_release(&prepared);
}

static void clique_counts_samples_and_votes(void **state)
{
    static const struct clique_point points[] = {
        {9.5, 0.5, 3}, /* over a grid line from its peers */
        {10.2, 0.5, 0}, {10.3, 0.5, 1},
        {10.4, 0.5, 2}, {11.9, 1.9, 2}, /* the same sample again, further off */
        {20.1, 0.5, 0}, {20.2, 0.5, 0},
        {20.3, 0.5, 0}, {20.4, 0.5, 0}, /* one sample alone */
        {30.1, 0.5, 0}, {30.2, 0.5, 1},
        {30.3, 0.5, 2}, {32.5, 0.5, 3}, /* one too far */
    };
    const struct clique_grid grid = {1, 1, 2, 4};
    int labels[ARRAY_LENGTH(points)];

    (void)state;
    assert_int_equal(clique_cluster(points, ARRAY_LENGTH(points), &grid, labels), 1);
    for (size_t i = 0; i < ARRAY_LENGTH(points); i++)
        assert_int_equal(labels[i], i < 4 ? 0 : CLIQUE_NOISE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preparation_drops_trims_and_lowers),
        cmocka_unit_test(a_burst_of_one_run_is_left_out),
        cmocka_unit_test(clique_counts_samples_and_votes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
