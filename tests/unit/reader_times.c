/* Times, zones and numbers. */
#include <stdlib.h>
#include <time.h>

#include "readers/io/number.h"
#include "readers/io/timestamp.h"
#include "tests/lib/unit.h"

static int parse_in_berlin(const char *text, struct timestamp *time, struct error *err)
{
    const struct zone *zone = zone_open("Europe/Berlin", err);
    struct timestamp_parser parser = {.zone = zone};
    int status;

    assert_non_null(zone);
    status = timestamp_parse(&parser, text, time, err);
    return status;
}

static void spellings_of_one_moment_agree(void **state)
{
    static const char *const spellings[] = {
        "1700000000",
        "1700000000.000",
        "1700000000000",
        "1700000000000000",
        "1700000000000000000",
        "1,700,000,000",
        "2023-11-14T23:13:20",
        "2023-11-14 23:13:20",
        "2023-11-14T22:13:20Z",
        "2023-11-14T14:13:20-08:00",
        "2023-11-15 03:43:20 +0530",
        "2023-11-14 22:13:20 UTC",
        "2023/11/14 23:13:20",
        "14.11.2023 23:13:20",
        "14/11/2023 23:13:20",
        "11/14/2023 11:13:20 PM",
        "14-Nov-2023 23:13:20",
        "November 14, 2023 23:13:20",
        "Tue Nov 14 23:13:20 2023",
        "20231114T221320Z",
        "20231114231320",
        "20231114T231320+01:00",
        "2023-11-14_23:13:20",
        "2023-11-14 23:13:20,000",
        "Tue Nov 14 22:13:20 UTC 2023",
        "Tues, 14 Nov 2023 23:13:20 GMT+1",
        "23:13:20 14.11.2023",
        "14Nov2023 11:13:20pm",
    };
    struct timestamp time;

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        if (parse_in_berlin(spellings[i], &time, NULL) < 0 || time.ms[0] != INT64_C(1700000000000))
            fail_msg("%s", spellings[i]);
    }
    assert_int_equal(parse_in_berlin("1700000000.25", &time, NULL), 0);
    assert_int_equal(time.ms[0], 1700000000250);
}

static void bad_times_are_refused_with_their_cause(void **state)
{
    static const char *const cases[][2] = {
        {"01/02/2024 10:00", "day or month"},
        {"14/11/23 10:00", "four-digit year"},
        {"2023-02-29T10:00:00", "calendar"},
        {"2023-13-01T10:00:00", "calendar"},
        {"2023-11-14", "no time of day"},
        {"2023-11-14T24:00:00", "not a time"},
        {"2023-11-14 10:00:00 CST", "not a time"},
        {"2023-03-26T02:30:00", "does not exist in Europe/Berlin"},
        {"86400", "since boot"},
        {"1.7E+09", "rounded"},
        {"", "not a time"},
    };
    struct timestamp time;
    struct error err;

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_int_equal(parse_in_berlin(cases[i][0], &time, &err), -1);
        assert_contains(err.text, cases[i][1]);
    }
}

static void expect_round_trip(const struct zone *zone, time_t epoch_s)
{
    int64_t found[2];
    struct tm local;
    int count;

    assert_non_null(localtime_r(&epoch_s, &local));
    count = zone_resolve(zone, epoch_s + local.tm_gmtoff, found);
    assert_true(count > 0 && (found[0] == epoch_s || found[count - 1] == epoch_s));
}

/* Recife had one week of summer time in 2000. */
static void zones_agree_with_libc(void **state)
{
    static const char *const names[] = {"Europe/Berlin", "America/Los_Angeles",
                                        "Asia/Kolkata",  "Australia/Lord_Howe",
                                        "Europe/Dublin", "America/Recife"};
    static const int years[] = {2000, 2023, 2040};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        const struct zone *zone = zone_open(names[i], NULL);

        assert_non_null(zone);
        setenv("TZ", names[i], 1);
        tzset();
        for (size_t y = 0; y < ARRAY_LENGTH(years); y++)
            for (int64_t half_hour = 0; half_hour < INT64_C(366) * 48; half_hour++)
                expect_round_trip(zone,
                                  timegm(&(struct tm){.tm_year = years[y] - 1900, .tm_mday = 1}) +
                                      half_hour * 1800);
    }
    assert_null(zone_open("Europe/Berln", NULL));
    assert_null(zone_open("Europe", NULL));
}

static void another_zone_leaves_the_shown_one_alone(void **state)
{
    struct tm local;

    (void)state;
    setenv("TZ", "Asia/Tokyo", 1);
    assert_non_null(zone_open("America/Chicago", NULL));
    assert_string_equal(getenv("TZ"), "Asia/Tokyo");
    assert_int_equal(localtime_r(&(time_t){0}, &local)->tm_hour, 9);
}

static void numbers_are_exact_or_refused(void **state)
{
    static const struct {
        const char *text;
        enum number_status status;
        uint64_t value;
    } cases[] = {
        {"18446744073709551615", NUMBER_OK, UINT64_MAX},
        {"1,234,567", NUMBER_OK, 1234567},
        {"1.234.567,00", NUMBER_OK, 1234567},
        {"1 234 567", NUMBER_OK, 1234567},
        {"4096.0", NUMBER_OK, 4096},
        {"1.234567E+06", NUMBER_OK, 1234567},
        {"1E+03", NUMBER_OK, 1000},
        {"18446744073709551616", NUMBER_TOO_LARGE, 0},
        {"1.23E+12", NUMBER_ROUNDED, 0},
        {"1.000", NUMBER_AMBIGUOUS, 0},
        {"NULL", NUMBER_MISSING, 0},
        {"-5", NUMBER_INVALID, 0},
        {"1.5", NUMBER_INVALID, 0},
        {"12,34", NUMBER_INVALID, 0},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        uint64_t value = 0;

        assert_int_equal(number_parse(cases[i].text, &value), cases[i].status);
        if (cases[i].status == NUMBER_OK)
            assert_int_equal(value, cases[i].value);
    }
}

static void reals_take_either_decimal_mark(void **state)
{
    static const struct {
        const char *text;
        bool decimal_comma;
        enum number_status status;
        double value;
    } cases[] = {
        {"1.234", false, NUMBER_OK, 1.234},       {"-0,125", false, NUMBER_OK, -0.125},
        {"1,234.5", false, NUMBER_OK, 1234.5},    {"1.234,5", false, NUMBER_OK, 1234.5},
        {"1,234,567", false, NUMBER_OK, 1234567}, {"1,5E+03", false, NUMBER_OK, 1500},
        {"1,234", true, NUMBER_OK, 1.234},        {"1,234", false, NUMBER_AMBIGUOUS, 0},
        {"1.234", true, NUMBER_AMBIGUOUS, 0},     {"1,234,5", false, NUMBER_INVALID, 0},
        {"1,234 s", false, NUMBER_INVALID, 0},    {"#N/A", false, NUMBER_MISSING, 0},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        bool decimal_comma = cases[i].decimal_comma;
        double value = 0;

        assert_int_equal(number_parse_real(cases[i].text, &decimal_comma, &value), cases[i].status);
        assert_true(cases[i].status != NUMBER_OK || value == cases[i].value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_moment_agree),
        cmocka_unit_test(bad_times_are_refused_with_their_cause),
        cmocka_unit_test(zones_agree_with_libc),
        cmocka_unit_test(another_zone_leaves_the_shown_one_alone),
        cmocka_unit_test(numbers_are_exact_or_refused),
        cmocka_unit_test(reals_take_either_decimal_mark),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
