/* Plots: their units, their size and other people's text. */
#include "tests/lib/unit.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/plot.h"

#define POINTS 200000

static char *draw(const struct plot *plot, bool as_svg)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (as_svg)
        plot_svg(out, plot, 900, 300);
    else
        plot_terminal(out, plot, 80, 10);
    fclose(out);
    return text;
}

static void size_is_bounded_and_the_peak_stays(void **state)
{
    static double values[POINTS];
    struct plot_series series = {.y = values, .count = POINTS};
    struct plot plot = {.y = {"writes", PLOT_BYTES_PER_S}, .series = &series, .series_count = 1};

    (void)state;
    for (size_t i = 0; i < POINTS; i++)
        values[i] = i == 77777 ? 4e9 : (double)(i % 97) * 1e6;
    for (series.style = PLOT_LINE; series.style <= PLOT_POINTS; series.style++) {
        char *svg = draw(&plot, true);

        assert_in_range(strlen(svg), 1000, 40000);
        assert_non_null(strstr(svg, "writes (GB/s)"));
        assert_non_null(strstr(svg, series.style == PLOT_POINTS ? "M375 48h0" : "375.1 48.0"));
        free(svg);
    }
}

static void labels_stay_text(void **state)
{
    const char *name = "<script>\"&\033[2J\xff";
    const struct plot_series series = {name, PLOT_LINE, NULL, (double[]){1, 2}, 2};
    const struct plot plot = {name, {name, 0}, {name, 0}, &series, 1, &(struct plot_mark){1, name},
                              1};
    char *svg = draw(&plot, true), *text = draw(&plot, false);

    (void)state;
    assert_null(strstr(svg, "<script"));
    assert_non_null(strstr(svg, "&#60;script&#62;&#34;&#38;\\x1b[2J\\xff"));
    assert_null(strpbrk(svg, "\033\xff"));
    assert_null(strpbrk(text, "\033\xff"));
    free(svg);
    free(text);
}

static void odd_data_gives_sound_axes(void **state)
{
    static const double values[][2] = {
        {NAN, NAN}, {0, 0}, {-5, -5}, {INFINITY, 1}, {1e300, 1e-300}};

    (void)state;
    for (size_t i = 0; i < 75; i++) {
        const struct plot_series series = {.y = values[i % 5], .count = i / 5 % 3};
        const struct plot plot = {
            .x.unit = i / 15, .y.unit = i / 15 % PLOT_TIME, .series = &series, .series_count = 1};

        for (int as_svg = 0; as_svg < 2; as_svg++) {
            char *text = draw(&plot, as_svg);

            assert_null(strstr(text, "nan"));
            assert_null(strstr(text, "inf"));
            free(text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(size_is_bounded_and_the_peak_stays),
        cmocka_unit_test(labels_stay_text),
        cmocka_unit_test(odd_data_gives_sound_axes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
