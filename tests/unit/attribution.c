/* The reduction of traffic to events, and its passage through a shard's file. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "miner/attribution/layers.h"
#include "miner/attribution/slice_cache.h"
#include "miner/miner.h"
#include "tests/lib/kb_fixture.h"

#define MIDNIGHT_S 1767571200
#define DAY_S 86400
#define STEP_S 10
#define TARGETS 6
#define RATE 200e6

/* Writes on the first `targets` OSTs, at times from the first midnight. */
static const struct transfer {
    int from_s, to_s, targets;
    double bytes_per_s;
} transfers[] = {
    {1003, 1058, 4, RATE},
    {DAY_S - 25, DAY_S + 45, 5, RATE},
    {DAY_S + 5000, DAY_S + 9000, 3, RATE / 2},
    {DAY_S + 7000, DAY_S + 7060, 6, RATE},
};

struct fixture {
    struct settings *settings;
    struct miner_input input;
    struct events events;
};

static uint64_t written_by(int time_s, int target)
{
    double bytes = 0;

    for (size_t i = 0; i < sizeof transfers / sizeof *transfers; i++)
        if (target < transfers[i].targets && time_s > transfers[i].from_s)
            bytes +=
                transfers[i].bytes_per_s * (fmin(time_s, transfers[i].to_s) - transfers[i].from_s);
    return (uint64_t)bytes;
}

/* Two days, sampled 3 s off the minute, with no samples in the third hour. */
static int set_up(void **state)
{
    struct fixture *fixture = *state = calloc(1, sizeof *fixture);
    struct kb *kb = open_kb(NULL, KB_WRITE);
    struct error err;
    struct kb_import *import = kb_import_begin(kb, &err);

    assert_non_null(fixture);
    for (int target = 0; target < TARGETS; target++) {
        char name[32];

        (void)snprintf(name, sizeof name, "fs-OST%04x", target);
        for (int time_s = 3; time_s < 2 * DAY_S; time_s += STEP_S)
            if (time_s / 3600 != 2)
                add_sample(import,
                           (struct counter_sample){.target = name,
                                                   .time_ms = (int64_t)(MIDNIGHT_S + time_s) * 1000,
                                                   .write_bytes = written_by(time_s, target)});
    }
    finish_import(import);
    fixture->settings = settings_create();
    assert_ok(miner_input_open(&fixture->input,
                               &(struct miner){.kb = kb, .settings = fixture->settings}, &err));
    assert_ok(slice_cache_load(&fixture->input, fixture->input.filesystems, 0, INFINITY,
                               &fixture->events, &err));
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    kb_close(fixture->input.kb);
    miner_input_close(&fixture->input);
    events_release(&fixture->events);
    free(fixture->settings);
    free(fixture);
    return 0;
}

static void assert_burst(const struct ost_event *burst, const struct transfer *transfer)
{
    assert_near(burst->start_s - MIDNIGHT_S, transfer->from_s, 0.1);
    assert_near(burst->length_s, transfer->to_s - transfer->from_s, 0.1);
    assert_near(burst->size / (transfer->bytes_per_s * (transfer->to_s - transfer->from_s) *
                               transfer->targets),
                1, 0.001);
    assert_int_equal(burst->footprint, transfer->targets);
}

static void a_burst_is_found_once_and_whole_across_midnight_or_on_a_stream(void **state)
{
    const struct events *events = &((struct fixture *)*state)->events;
    const struct event_list *bursts = &events->of[EVENT_BURST + EVENT_WRITES];

    assert_int_equal(bursts->count, 3);
    assert_burst(&bursts->items[0], &transfers[0]);
    assert_burst(&bursts->items[1], &transfers[1]);
    assert_burst(&bursts->items[2], &transfers[3]);
    assert_int_equal(events->of[EVENT_BURST + EVENT_READS].count, 0);
}

static void a_stream_has_a_rise_and_is_sustained(void **state)
{
    const struct events *events = &((struct fixture *)*state)->events;

    assert_int_equal(events->of[EVENT_RISE].count, 1);
    assert_near(events->of[EVENT_RISE].items->start_s - MIDNIGHT_S, transfers[2].from_s, 60);
    assert_near(events->of[EVENT_RISE].items->size, 3 * RATE / 2, 1e3);
    assert_near(event_list_from(&events->of[EVENT_SUSTAINED], MIDNIGHT_S + DAY_S + 7020)->size,
                3 * RATE / 2, 1e3);
    assert_near(event_list_from(&events->of[EVENT_TOTAL], MIDNIGHT_S + DAY_S + 6000)->size,
                3 * RATE / 2, 1e3);
}

static void a_gap_is_unknown(void **state)
{
    const struct events *events = &((struct fixture *)*state)->events;

    assert_near(events_known_s(events, MIDNIGHT_S + 7200, MIDNIGHT_S + 10800), 0, 0);
    assert_near(events_known_s(events, MIDNIGHT_S + 20000, MIDNIGHT_S + 120000), 100000, 0.1);
}

static void overlapping_bursts_come_apart(void **state)
{
    static const float rates[] = {50, 100, 100, 100, 250, 400, 400, 400, 300, 300, 300, 150};
    static const float nested[] = {100, 100, 300, 300, 100, 100};
    struct pulse layers[LAYERS_MAX];

    (void)state;
    assert_int_equal(layers_split(nested, 6, 0, layers), 2);
    assert_near(layers[0].size, 600, 0.01);
    assert_near(layers[1].size, 400, 0.01);
    assert_near(layers[1].start, 2, 0.01);
    assert_int_equal(layers_split(rates, 12, 0, layers), 2);
    assert_near(layers[0].start, 0.5, 0.1);
    assert_near(layers[1].start, 4.5, 0.2);
}

static size_t export_shard(const struct miner_input *input, int index, int count, char **text)
{
    struct error err;
    size_t size = 0;
    FILE *out = open_memstream(text, &size);

    assert_ok(slice_cache_export(input, (struct miner_shard){index, count}, out, &err));
    assert_int_equal(fclose(out), 0);
    return size;
}

static int import_shard(const struct miner_input *input, char *text, size_t size)
{
    FILE *in = fmemopen(text, size, "r");
    int status = slice_cache_import(input, in, NULL);

    assert_int_equal(fclose(in), 0);
    return status;
}

static size_t work_left(const struct miner_input *input)
{
    char *text;
    size_t size = export_shard(input, 0, 1, &text);

    free(text);
    return size;
}

static void shards_share_the_work_and_a_broken_one_keeps_nothing(void **state)
{
    const struct miner_input *input = &((struct fixture *)*state)->input;
    char *texts[2];
    size_t all = work_left(input);
    size_t sizes[] = {export_shard(input, 0, 2, &texts[0]), export_shard(input, 1, 2, &texts[1])};

    for (size_t size = 1; size < sizes[0]; size++)
        assert_int_equal(import_shard(input, texts[0], size), -1);
    texts[0][sizes[0] - 20] ^= 1;
    assert_int_equal(import_shard(input, texts[0], sizes[0]), -1);
    texts[0][sizes[0] - 20] ^= 1;
    assert_int_equal(work_left(input), all);

    assert_int_equal(import_shard(input, texts[0], sizes[0]), 0);
    assert_int_equal(work_left(input), sizes[1]);
    assert_int_equal(import_shard(input, texts[1], sizes[1]), 0);
    assert_int_equal(work_left(input), sizes[0] + sizes[1] - all);
    free(texts[0]);
    free(texts[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_found_once_and_whole_across_midnight_or_on_a_stream),
        cmocka_unit_test(a_stream_has_a_rise_and_is_sustained),
        cmocka_unit_test(a_gap_is_unknown),
        cmocka_unit_test(overlapping_bursts_come_apart),
        cmocka_unit_test(shards_share_the_work_and_a_broken_one_keeps_nothing),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
