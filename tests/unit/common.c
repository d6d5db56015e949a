/* Text, units, keys and target names. */
#include "tests/lib/unit.h"

#include <errno.h>
#include <stdlib.h>

#include "common/appkey.h"
#include "common/hash.h"
#include "common/subprocess.h"
#include "common/target.h"
#include "common/text.h"
#include "common/units.h"

static void escaping_disarms_a_terminal(void **state)
{
    char small[6];

    (void)state;
    assert_string_equal(TEXT_ESCAPED("a\x1b[2J\nb"), "a\\x1b[2J\\x0ab");
    assert_string_equal(TEXT_ESCAPED("caf\xc3\xa9 \xe2\x82\xac"), "caf\xc3\xa9 \xe2\x82\xac");
    assert_string_equal(TEXT_ESCAPED("\xc2\x9b"), "\\xc2\\x9b");          /* one-byte CSI */
    assert_string_equal(TEXT_ESCAPED("\xe2\x80\xa8"), "\\xe2\\x80\\xa8"); /* line separator */
    assert_string_equal(TEXT_ESCAPED("\xc0\xaf\xe2"), "\\xc0\\xaf\\xe2"); /* overlong, cut */
    assert_string_equal(text_escape(small, sizeof small, "ab\ncd"), "ab");
}

static void quantities_are_read(void **state)
{
    static const char *const bad[] = {"", "-5s", "5x", "1h30", "nan", "inf", "0x10", " 5", "1e999"};
    uint64_t count;
    double value;

    (void)state;
    assert_true(units_parse_duration("1h30m", &value) && value == 5400);
    assert_true(units_parse_duration("5 min", &value) && value == 300);
    assert_true(units_parse_duration("90", &value) && value == 90);
    assert_true(units_parse_rate("1.5 GiB/s", &value) && value == 1610612736);
    assert_true(units_parse_rate("500MB/s", &value) && value == 5e8);
    assert_true(units_parse_count("18446744073709551615", &count) && count == UINT64_MAX);
    assert_false(units_parse_count("18446744073709551616", &count));
    assert_false(units_parse_bytes("5MB/s", &value));
    assert_false(units_parse_rate("10Gb/s", &value));
    assert_false(units_parse_rate("10 Gib/s", &value));
    assert_true(units_parse_rate("500mb/s", &value) && value == 5e8);
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(units_parse_duration(bad[i], &value));
}

static void quantities_are_shown(void **state)
{
    (void)state;
    assert_string_equal(units_bytes(999.7e6).text, "1.00 GB");
    assert_string_equal(units_rate(5e8).text, "500 MB/s");
    assert_string_equal(units_chance(5e-18).text, "p < 0.0001");
    assert_string_equal(units_chance(0.0031).text, "p = 0.0031");
    assert_string_equal(units_duration(2.5).text, "2.5s");
    assert_string_equal(units_duration(59.7).text, "1m");
    assert_string_equal(units_duration(12000).text, "3h20m");
    assert_string_equal(units_duration(NAN).text, "-");
    assert_string_equal(units_exact(1700000000.25).text, "1700000000.25");
}

static void long_names_stay_distinct(void **state)
{
    char name[1000] = "";
    struct appkey first, second;

    (void)state;
    memset(name, 'x', sizeof name - 1);
    appkey_make(&first, "ana", name, 4);
    name[900] = 'y';
    appkey_make(&second, "ana", name, 4);
    assert_int_not_equal(appkey_compare(&first, &second), 0);
    appkey_make(&first, "ab", "c", 4);
    appkey_make(&second, "a", "bc", 4);
    assert_int_not_equal(appkey_hash(&first), appkey_hash(&second));
}

static void the_hash_is_fnv_1a(void **state)
{
    (void)state;
    assert_int_equal(hash_bytes(HASH_START, "foobar", 6), UINT64_C(0x85944171f73967e8));
}

static void targets_have_one_spelling(void **state)
{
    struct target_name target;

    (void)state;
    assert_true(target_parse(&target, "my-fs-ost001F_UUID"));
    assert_string_equal(target.name, "my-fs-OST001f");
    assert_string_equal(target.filesystem, "my-fs");
    assert_int_equal(target.index, 31);
    assert_true(target_parse(&target, "loop3"));
    assert_string_equal(target.filesystem, "default");
    assert_int_equal(target.index, -1);
    assert_false(target_parse(&target, "two words"));
    assert_false(target_parse(&target, ""));
}

static void a_program_is_run_without_a_shell_and_within_bounds(void **state)
{
    struct error err;
    char *text = subprocess_output((const char *[]){"echo", "$(id); a", NULL}, 60, &err);

    (void)state;
    assert_string_equal(text, "$(id); a\n");
    free(text);
    assert_null(
        subprocess_output((const char *[]){"sh", "-c", "echo no >&2; exit 3", NULL}, 60, &err));
    assert_string_equal(err.text, "sh exited with 3: no");
    assert_null(subprocess_output((const char *[]){"sleep", "600", NULL}, 0.05, &err));
    assert_contains(err.text, "did not finish");
    assert_null(subprocess_output((const char *[]){"no-such-program", NULL}, 60, &err));
    assert_int_equal(errno, ENOENT);
}

static void figures_are_worded_for_people(void **state)
{
    (void)state;
    assert_int_equal(units_decimals_apart(0.82, 0.6), 2);
    assert_int_equal(units_decimals_apart(0.6004, 0.6), 4);
    assert_int_equal(units_decimals_apart(0.6, 0.6), 2);
    assert_string_equal(units_amount(1234567.4).text, "1,234,567");
    assert_string_equal(units_amount(-1e-12).text, "0");
    assert_string_equal(units_percent(0.0423).text, "4.2%");
    assert_string_equal(units_duration(2.5e-3).text, "2.5ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_are_worded_for_people),
        cmocka_unit_test(escaping_disarms_a_terminal),
        cmocka_unit_test(quantities_are_read),
        cmocka_unit_test(quantities_are_shown),
        cmocka_unit_test(long_names_stay_distinct),
        cmocka_unit_test(the_hash_is_fnv_1a),
        cmocka_unit_test(targets_have_one_spelling),
        cmocka_unit_test(a_program_is_run_without_a_shell_and_within_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
