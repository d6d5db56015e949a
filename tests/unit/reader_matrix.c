/* The JSON of Prometheus's query API. */
#include "tests/lib/records.h"

#include <stdlib.h>

#include "readers/metrics/matrix.h"

#define SERIES(kind, values)                                                           \
    "{\"metric\":{\"__name__\":\"lustre_" kind "_bytes_total\",\"component\":\"ost\"," \
    "\"target\":\"a-OST0000\"},\"values\":[" values "]}"
#define DATA                                                                                       \
    "\"data\": {\"resultType\":\"matrix\",\"result\":[" SERIES(                                    \
        "read", "[1700000010.25,\"1e3\"]") ", " SERIES("write",                                    \
                                                       "[1700000000,\"5\"],[1700000010.25,\"6\"]," \
                                                       "[1700000020,\"7\"]") "]}"

static const char whole[] = "{\"status\":\"success\",\"isPartial\":false," DATA "}";

static struct outcome read_answer(const char *json, size_t length)
{
    struct outcome outcome = {0};
    struct record_sink sink = {.arg = &outcome, .counters = print_sample};
    struct reading reading = {.sink = &sink, .report = &outcome.report};
    struct scrape scrape = {.reading = &reading};

    outcome.status = matrix_read(json, length, 1700000000000, &scrape, &outcome.err);
    assert_int_equal(scrape_deliver(&scrape, &scrape, NULL), 0);
    assert_string_equal(outcome.records, "");
    assert_int_equal(scrape_deliver(&scrape, NULL, NULL), 0);
    scrape_clear(&scrape);
    return outcome;
}

static void series_are_joined_by_time_after_the_start_of_the_page(void **state)
{
    struct outcome outcome = read_answer(whole, strlen(whole));

    (void)state;
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.records, "a-OST0000 1700000010250 1000 6 0\n"
                                         "a-OST0000 1700000020000 0 7 0\n");
}

static void in_a_partial_answer_a_missing_counter_is_not_zero(void **state)
{
    const char *partial = "{" DATA ",\"warnings\":[\"a store is down\"]}";

    (void)state;
    assert_string_equal(read_answer(partial, strlen(partial)).records,
                        "a-OST0000 1700000010250 1000 6 0\n");
}

static void every_cut_answer_is_refused_and_every_refusal_has_a_cause(void **state)
{
    unsigned seed = 6;

    (void)state;
    for (size_t length = 0; length < strlen(whole); length++)
        assert_int_equal(read_answer(whole, length).status, -1);
    for (int round = 0; round < 1000; round++) {
        char damaged[sizeof whole];
        struct outcome outcome;

        memcpy(damaged, whole, sizeof whole);
        damaged[rand_r(&seed) % (sizeof whole - 1)] = "{}[]\",:-e9\\"[rand_r(&seed) % 12];
        outcome = read_answer(damaged, strlen(whole));
        assert_int_equal(outcome.status < 0, *outcome.err.text != '\0');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(series_are_joined_by_time_after_the_start_of_the_page),
        cmocka_unit_test(in_a_partial_answer_a_missing_counter_is_not_zero),
        cmocka_unit_test(every_cut_answer_is_refused_and_every_refusal_has_a_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
