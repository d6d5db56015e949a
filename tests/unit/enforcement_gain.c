/* The gain since enforcement began, and its uncertainty. */
#include <math.h>

#include "analysis/gate/enforcement_gain.h"
#include "tests/lib/unit.h"

#define ENFORCED_S 1e9

/* One run a day of 10 nodes, with an hour of I/O when nothing slows it. */
static struct enforcement_gain gain_with(const double *slowdowns, size_t before, size_t count)
{
    static const struct pattern pattern = {.key.nodes = 10};
    struct measured_run runs[8];

    for (size_t i = 0; i < count; i++)
        runs[i] = (struct measured_run){.pattern = &pattern,
                                        .start_s =
                                            ENFORCED_S + ((double)i - (double)before + 0.5) * 86400,
                                        .bursts = 1,
                                        .io_s = 3600 * slowdowns[i],
                                        .slowdown = slowdowns[i]};
    return enforcement_gain_of(&(struct slowdowns){.runs = runs, .count = count}, ENFORCED_S);
}

/* Equal variances of 1 give 4 degrees of freedom, for which t is 2.776. */
static void the_margin_is_welchs(void **state)
{
    struct enforcement_gain gain = gain_with((const double[]){4, 5, 6, 1, 2, 3}, 3, 6);

    (void)state;
    assert_near(gain.saved_node_hours, 3 * 30, 1e-6);
    assert_near(gain.margin_node_hours, 2.776 * sqrt(2.0 / 3) * 30, 0.05);
}

static void too_few_days_give_no_figure(void **state)
{
    struct enforcement_gain gain = gain_with((const double[]){4, 5, 6, 1, 2}, 3, 5);

    (void)state;
    assert_int_equal(gain.days_since, 2);
    assert_true(isnan(gain.saved_node_hours));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_margin_is_welchs),
        cmocka_unit_test(too_few_days_give_no_figure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
