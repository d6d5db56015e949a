/* The input layer: streaming, limits and damaged input. */
#include <stdlib.h>
#include <sys/socket.h>

#include "readers/io/lines.h"
#include "tests/lib/records.h"

#define CSV "time,target,read_bytes,write_bytes\r\n1700000000,x,1,2\r\n"
#define STATS                                                             \
    "obdfilter.a-OST0000.stats=\nsnapshot_time 1700000000.0 secs.nsecs\n" \
    "write_bytes 3 samples [bytes] 1 9 20\n"
#define SACCT                                     \
    "JobID|JobName|User|NNodes|Start|End|State\n" \
    "1|\"a|b\"|ana|1K|2023-10-29T02:50:00|14/11/2023 11:13:20 PM +01:00|COMPLETED\n"

static int stop_reading(void *arg, const struct counter_sample *sample, struct error *err)
{
    (void)arg;
    return error_set(err, "got %s", sample->target);
}

static void samples_arrive_while_the_pipe_is_still_open(void **state)
{
    static const char *const cases[][2] = {{CSV, "pipe:2: got x"},
                                           {STATS, "pipe:1: got a-OST0000"}};
    struct record_sink sink = {.counters = stop_reading};

    (void)state;
    alarm(60);
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct error err;
        int ends[2];

        assert_int_equal(pipe(ends), 0);
        assert_true(write(ends[1], cases[i][0], strlen(cases[i][0])) > 0);
        assert_int_equal(reader_read_fd(ends[0], "pipe", NULL, &sink, NULL, &err), -1);
        assert_string_equal(err.text, cases[i][1]);
        close(ends[0]);
        close(ends[1]);
    }
    alarm(0);
}

/* A packet socket returns each byte by itself, which splits every mark, character and CRLF. */
static void utf16_may_come_a_byte_at_a_time(void **state)
{
    struct outcome outcome = {0};
    struct record_sink sink = {.arg = &outcome, .job = print_job, .counters = print_sample};
    int ends[2];

    (void)state;
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
    assert_int_equal(write(ends[1], "\xff", 1) + write(ends[1], "\xfe", 1), 2);
    for (const char *c = CSV "bad\r\n"; *c; c++)
        assert_int_equal(write(ends[1], c, 1) + write(ends[1], "", 1), 2);
    close(ends[1]);
    assert_int_equal(reader_read_fd(ends[0], "in", NULL, &sink, NULL, &outcome.err), -1);
    assert_string_equal(outcome.records, "x 1700000000000 1 2 0\n");
    assert_contains(outcome.err.text, "in:3: the row has 1 field");
    close(ends[0]);
}

static void a_line_has_a_limit(void **state)
{
    static char text[sizeof CSV + LINE_MAX_BYTES + 1] = CSV;

    (void)state;
    memset(text + strlen(CSV), ' ', LINE_MAX_BYTES);
    expect_records(text, NULL, "x 1700000000000 1 2 0\n");
    text[sizeof text - 2] = ' ';
    expect_refusal(text, "in:3: the line is longer than the limit");
}

static void damaged_input_is_read_or_refused_by_name(void **state)
{
    static const char *const inputs[] = {CSV, "1700000000\noss1: " STATS, SACCT};
    static const char marks[] = "\n\r\",;|:=. \t09-+eK\xa0\xc2\xff";
    unsigned short seed[3] = {1, 2, 3};

    (void)state;
    for (size_t round = 0; round < 6000; round++) {
        char text[256];
        struct outcome outcome;
        size_t size;

        TEXT_COPY(text, inputs[round % ARRAY_LENGTH(inputs)]);
        size = strlen(text);
        for (long changes = nrand48(seed) % 5; changes >= 0; changes--)
            text[nrand48(seed) % size] = marks[nrand48(seed) % sizeof marks];
        outcome = read_bytes(text, size - nrand48(seed) % 8, NULL);
        assert_true(outcome.status == 0 || strncmp(outcome.err.text, "in:", 3) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_arrive_while_the_pipe_is_still_open),
        cmocka_unit_test(utf16_may_come_a_byte_at_a_time),
        cmocka_unit_test(a_line_has_a_limit),
        cmocka_unit_test(damaged_input_is_read_or_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
