/* What the load table knows beyond bytes: pools, capacity, space, slowness and metadata storms. */
#include "tests/lib/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "daemon/history/record_queue.h"
#include "daemon/load/kb_refresh.h"
#include "daemon/load/peaks.h"
#include "knowledgebase/import/import.h"
#include "knowledgebase/ost_list.h"
#include "loadtable/reader.h"
#include "miner/attribution/slice.h"

#define EPOCH_S 1800000000
#define HOUR_S 3600
#define DAY_S 86400

static struct settings *settings;
static struct tracker *tracker;
static struct kb *kb;

static int set_up(void **state)
{
    (void)state;
    if (!(settings = settings_create()))
        return -1;
    kb = kb_open(NULL, KB_WRITE, &settings->history, NULL);
    return kb && (tracker = tracker_create(settings)) ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    tracker_destroy(tracker);
    kb_close(kb);
    free(settings);
    return 0;
}

static struct clock_pair at(int seconds)
{
    return (struct clock_pair){EPOCH_S + seconds, seconds};
}

static int64_t ms(int seconds)
{
    return (EPOCH_S + (int64_t)seconds) * 1000;
}

static struct target_name named(int index)
{
    struct target_name target;
    char name[TARGET_NAME_SIZE];

    snprintf(name, sizeof name, "fs-OST%04x", (unsigned)index);
    assert_true(target_parse(&target, name));
    return target;
}

static void set(const char *key, const char *value)
{
    assert_int_equal(settings_set(settings, key, value, NULL), 0);
    assert_true(tracker_configure(tracker, settings) >= 0);
}

static struct load_ost view_ost(int index, int seconds)
{
    struct target_name target = named(index);
    struct load_ost ost = {0};
    struct load_view *view;

    tracker_expect(tracker, target.name, at(seconds));
    assert_non_null(view = tracker_view(tracker, seconds));
    for (size_t i = 0; i < view->count; i++)
        if (strcmp(view->osts[i].name, target.name) == 0)
            ost = view->osts[i];
    load_view_destroy(view);
    return ost;
}

static void expect_capacity(int index, double bytes_per_s, int origin)
{
    struct load_ost ost = view_ost(index, 0);

    assert_near(ost.capacity_bytes_per_s, bytes_per_s, bytes_per_s / 1000);
    assert_int_equal(ost.capacity_origin, origin);
}

static void refresh_now(int seconds)
{
    struct kb_refresh refresh = {0};

    assert_int_equal(kb_refresh_run(&refresh, kb, tracker, at(seconds), NULL), 0);
}

static void pools_come_from_the_configuration_and_then_from_lustre(void **state)
{
    const char *members[] = {"fs-OST0000", "fs-OST0001", "fs-OST0002", "fs-OST0010"};

    (void)state;
    set("filesystems.0.name", "fs");
    set("filesystems.0.ost_capacity", "1GB/s");
    set("filesystems.0.pools.0.name", "flash");
    set("filesystems.0.pools.0.osts", "7, 0x10-17");
    set("filesystems.0.pools.0.ost_capacity", "6GB/s");
    set("filesystems.0.pools.1.name", "disk");
    set("filesystems.0.pools.1.ost_capacity", "200MB/s");
    expect_capacity(0, 1e9, CAPACITY_CONFIGURED);
    tracker_pool(tracker, &(struct pool_record){"fs", "all", members, 4});
    tracker_pool(tracker, &(struct pool_record){"fs", "few", members, 3});
    tracker_pool(tracker, &(struct pool_record){"fs", "disk", members, 1});
    assert_string_equal(view_ost(2, 0).pool, "few");
    assert_string_equal(view_ost(16, 0).pool, "flash");
    assert_string_equal(view_ost(18, 0).pool, "");
    expect_capacity(17, 6e9, CAPACITY_CONFIGURED);
    expect_capacity(0, 200e6, CAPACITY_CONFIGURED);
    tracker_pool(tracker, &(struct pool_record){"fs", "few", members, 0});
    assert_string_equal(view_ost(2, 0).pool, "all");
    assert_null(settings_ost_pool(settings, "other-OST0007"));
    set("filesystems.0.pools.1.osts", "sd[ab]");
    assert_ptr_equal(settings_ost_pool(settings, "fs/sdb"), &settings->filesystems[0].pools[1]);
}

static void an_unclear_range_of_osts_is_refused(void **state)
{
    static const char *const bad[] = {"0010", "7-3", "1f", "0-", "65536", "1,2-3-4"};
    struct pool_settings pool = {.name = "p"};

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++) {
        TEXT_COPY(pool.osts, bad[i]);
        assert_int_equal(settings_check_pool(&pool, NULL), -1);
    }
}

/* Stores two days of an OST at 10 MB/s, with a burst of one minute every `period_s`. */
static void store_bursts(int index, double bytes_per_s, int period_s)
{
    struct kb_import *import = kb_import_begin(kb, NULL);
    struct record_sink sink = kb_import_sink(import);
    struct target_name target = named(index);
    struct counter_sample sample = {.target = target.name};

    for (int s = 0; s < 2 * DAY_S; s += 60) {
        sample.time_ms = ms(s - 2 * DAY_S);
        sample.write_bytes += (uint64_t)(60 * (s % period_s == HOUR_S ? bytes_per_s : 10e6));
        assert_int_equal(sink.counters(sink.arg, &sample, NULL), 0);
    }
    assert_int_equal(kb_import_commit(import, NULL, NULL), 0);
    kb_import_destroy(import);
}

/* In the smallest steps there are. */
static void learn(void)
{
    struct peaks peaks = {0};

    for (int i = 0; i < 20; i++)
        assert_int_equal(peaks_learn(&peaks, kb, 1, NULL), 0);
    peaks_release(&peaks);
    refresh_now(0);
}

static void a_quiet_history_or_one_spike_gives_no_capacity(void **state)
{
    (void)state;
    store_bursts(0, 50e6, 2 * HOUR_S);
    store_bursts(1, 90e9, 2 * DAY_S);
    learn();
    expect_capacity(0, 500e6, CAPACITY_ASSUMED);
    expect_capacity(1, 500e6, CAPACITY_ASSUMED);
}

static void a_repeated_peak_raises_the_capacity_of_its_pool_alone(void **state)
{
    (void)state;
    set("filesystems.0.name", "fs");
    set("filesystems.0.pools.0.name", "flash");
    set("filesystems.0.pools.0.osts", "0-2");
    store_bursts(0, 4e9, 8 * HOUR_S);
    store_bursts(1, 100e6, 8 * HOUR_S);
    store_bursts(3, 100e6, 8 * HOUR_S);
    learn();
    for (int i = 0; i < 3; i++)
        expect_capacity(i, 4e9, CAPACITY_LEARNED);
    expect_capacity(3, 500e6, CAPACITY_ASSUMED);
    set("load.ost_capacity", "1GB/s");
    expect_capacity(0, 1e9, CAPACITY_CONFIGURED);
}

static void a_probe_lowers_neither_an_assumed_nor_a_learned_capacity(void **state)
{
    struct ost_health probed = {named(1), OST_HEALTH_CAPACITY, 100e6, 0};

    (void)state;
    store_bursts(1, 50e6, 8 * HOUR_S);
    assert_int_equal(kb_ost_health_put(kb, &probed, 1, NULL, OST_HEALTH_CAPACITY, NULL), 0);
    refresh_now(0);
    expect_capacity(1, 500e6, CAPACITY_ASSUMED);
    store_bursts(0, 4e9, 8 * HOUR_S);
    learn();
    expect_capacity(1, 4e9, CAPACITY_LEARNED);
}

static struct kb_burst_cache mined_bursts(void)
{
    struct kb_burst_cache cached = {"fs", .slice = EPOCH_S / DAY_S};

    assert_int_equal(slice_reduce(kb, settings, &cached, NULL), 0);
    free(cached.data);
    return cached;
}

static void the_miner_and_the_gate_agree_on_capacity(void **state)
{
    struct ost_health probed = {named(0), OST_HEALTH_CAPACITY, 1e12, 0};
    struct kb_burst_cache assumed, measured;
    struct ost_list osts;

    (void)state;
    store_bursts(0, 200e6, 8 * HOUR_S);
    store_bursts(1, 200e6, 8 * HOUR_S);
    assumed = mined_bursts();
    assert_int_equal(kb_ost_health_put(kb, &probed, 1, NULL, OST_HEALTH_CAPACITY, NULL), 0);
    refresh_now(0);
    assert_int_equal(ost_list_read(&osts, kb, settings, "fs", NULL), 0);
    for (int i = 0; i < 2; i++)
        expect_capacity(i, osts.bytes_per_s[i], CAPACITY_MEASURED);
    ost_list_release(&osts);
    /* The bursts are nothing to OSTs this fast, whether that was measured or configured. */
    measured = mined_bursts();
    assert_true(measured.size < assumed.size && measured.fingerprint != assumed.fingerprint);
    set("load.ost_capacity", "1TB/s");
    assert_true(mined_bursts().size == measured.size &&
                mined_bursts().fingerprint == measured.fingerprint);
}

static void ost_health_reaches_the_table_without_emptying_it(void **state)
{
    struct ost_health found[] = {{named(0), OST_HEALTH_CAPACITY, 1e9, 0},
                                 {named(0), OST_HEALTH_STRAGGLER, 40, 0}};

    (void)state;
    for (int s = 0; s <= 20; s += 10)
        tracker_sample(tracker,
                       &(struct counter_sample){COUNTER_BYTES, "fs-OST0000", ms(s),
                                                .values = {s * UINT64_C(200000000), 0}},
                       at(s));
    assert_near(view_ost(0, 20).band_share[6], 1, 1e-6);
    assert_int_equal(kb_ost_health_put(kb, found, 2, NULL, OST_HEALTH_STRAGGLER, NULL), 0);
    refresh_now(20);
    assert_true(view_ost(0, 20).known && view_ost(0, 20).condition.straggler);
    assert_near(view_ost(0, 20).band_share[3], 1, 1e-6);
    assert_false(view_ost(1, 20).condition.straggler);
    expect_capacity(1, 1e9, CAPACITY_MEASURED);
    assert_int_equal(kb_ost_health_put(kb, NULL, 0, "fs", OST_HEALTH_STRAGGLER, NULL), 0);
    found[0].value = NAN;
    assert_int_equal(kb_ost_health_put(kb, found, 1, "fs", OST_HEALTH_CAPACITY, NULL), -1);
    refresh_now(20);
    assert_false(view_ost(0, 20).condition.straggler);
    expect_capacity(0, 1e9, CAPACITY_MEASURED);
}

/* A minute of requests, each of this size and duration. */
static void serve(int index, uint64_t per_s, uint64_t bytes, uint64_t service_us)
{
    struct target_name target = named(index);

    for (int s = 0; s <= 60; s += 10) {
        uint64_t count = per_s * s;

        tracker_sample(tracker,
                       &(struct counter_sample){COUNTER_BYTES, target.name, ms(s),
                                                .values = {0, count * bytes}},
                       at(s));
        tracker_sample(tracker,
                       &(struct counter_sample){COUNTER_SERVICE, target.name, ms(s),
                                                .values = {count, count * service_us}},
                       at(s));
    }
}

static void an_ost_is_slow_only_against_peers_with_like_work(void **state)
{
    (void)state;
    serve(0, 50, 1 << 20, 20000);
    serve(1, 50, 1 << 20, 2000);
    assert_near(view_ost(0, 60).condition.slowness, 0, 0);
    for (int i = 2; i < 6; i++)
        serve(i, 50, 1 << 20, 2000);
    serve(6, 50, 16 << 20, 32000);
    serve(7, 50, 4096, 500);
    serve(8, 1, 1 << 20, 900000);
    assert_near(view_ost(0, 60).condition.slowness, 10, 1e-6);
    assert_true(view_ost(0, 60).condition.slow);
    for (int i = 1; i <= 8; i++)
        assert_false(view_ost(i, 60).condition.slow);
    assert_false(view_ost(0, 600).condition.slow);
}

static void the_newest_space_counts_for_a_day(void **state)
{
    (void)state;
    tracker_sample(
        tracker, &(struct counter_sample){COUNTER_SPACE, "fs-OST0000", ms(100), .values = {5, 100}},
        at(100));
    tracker_sample(
        tracker, &(struct counter_sample){COUNTER_SPACE, "fs-OST0000", ms(50), .values = {50, 100}},
        at(101));
    assert_near(view_ost(0, 102).condition.fullness, 0.95, 1e-9);
    assert_true(view_ost(0, 102).condition.nearly_full);
    tracker_sample(
        tracker, &(struct counter_sample){COUNTER_BYTES, "fs-OST0000", ms(DAY_S), .values = {0, 0}},
        at(DAY_S));
    assert_false(view_ost(0, DAY_S + 200).condition.nearly_full);
}

static void store_operations(uint64_t per_s)
{
    struct kb_import *import = kb_import_begin(kb, NULL);
    struct record_sink sink = kb_import_sink(import);

    for (int s = 0; s < 2 * HOUR_S; s += 30) {
        struct counter_sample sample = {COUNTER_METADATA, s % 60 ? "fs-MDT0000" : "fs-MDT0001",
                                        ms(s - 2 * HOUR_S), .values = {per_s / 2 * s}};

        assert_int_equal(sink.counters(sink.arg, &sample, NULL), 0);
    }
    assert_int_equal(kb_import_commit(import, NULL, NULL), 0);
    kb_import_destroy(import);
    refresh_now(0);
}

static void operate(uint64_t per_s)
{
    for (int s = 0; s <= 60; s += 10) {
        tracker_sample(tracker,
                       &(struct counter_sample){COUNTER_METADATA, "fs-MDT0000", ms(s),
                                                .values = {per_s / 2 * s}},
                       at(s));
        tracker_sample(tracker,
                       &(struct counter_sample){COUNTER_METADATA, "fs-MDT0001", ms(s),
                                                .values = {per_s / 2 * s}},
                       at(s));
    }
}

static void a_storm_follows_from_the_usual_or_the_configured_rate(void **state)
{
    (void)state;
    operate(60000);
    assert_near(view_ost(0, 60).condition.metadata_ops_per_s, 60000, 1);
    assert_false(view_ost(0, 60).condition.metadata_storm);
    store_operations(4000);
    assert_near(view_ost(0, 60).condition.metadata_load, 3, 1e-3);
    assert_true(view_ost(0, 60).condition.metadata_storm);
    assert_false(view_ost(0, 600).condition.metadata_storm);
    set("filesystems.0.name", "fs");
    set("filesystems.0.metadata_storm", "120000");
    assert_near(view_ost(0, 60).condition.metadata_load, 0.5, 1e-3);
}

static void a_small_rise_on_a_quiet_file_system_is_no_storm(void **state)
{
    (void)state;
    store_operations(10);
    operate(1000);
    assert_near(view_ost(0, 60).condition.metadata_load, 0.1, 1e-3);
}

static void queued_pools_and_space_reach_the_table_through_the_history(void **state)
{
    struct kb_import *import = kb_import_begin(kb, NULL);
    struct record_sink sink = kb_import_sink(import);
    const char *members[] = {"fs-OST0000", "fs-OST0001"};
    struct record_queue queue = {0};

    (void)state;
    assert_int_equal(
        record_queue_add(&queue, QUEUE_POOL, &(struct pool_record){"fs", "a", members, 1}), 0);
    assert_int_equal(
        record_queue_add(&queue, QUEUE_POOL, &(struct pool_record){"fs", "b", members, 2}), 0);
    assert_int_equal(record_queue_add(&queue, QUEUE_COUNTERS,
                                      &(struct counter_sample){COUNTER_SPACE, members[1],
                                                               ms(-HOUR_S), .values = {1, 4}}),
                     0);
    assert_int_equal(record_queue_replay(&queue, &sink, NULL), 0);
    assert_int_equal(kb_import_commit(import, NULL, NULL), 0);
    kb_import_destroy(import);
    free(queue.bytes);
    refresh_now(0);
    assert_string_equal(view_ost(0, 0).pool, "a");
    assert_string_equal(view_ost(1, 0).pool, "b");
    assert_near(view_ost(1, 0).condition.fullness, 0.75, 1e-9);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pools_come_from_the_configuration_and_then_from_lustre),
        TEST(an_unclear_range_of_osts_is_refused),
        TEST(a_quiet_history_or_one_spike_gives_no_capacity),
        TEST(a_repeated_peak_raises_the_capacity_of_its_pool_alone),
        TEST(a_probe_lowers_neither_an_assumed_nor_a_learned_capacity),
        TEST(the_miner_and_the_gate_agree_on_capacity),
        TEST(ost_health_reaches_the_table_without_emptying_it),
        TEST(an_ost_is_slow_only_against_peers_with_like_work),
        TEST(the_newest_space_counts_for_a_day),
        TEST(a_storm_follows_from_the_usual_or_the_configured_rate),
        TEST(a_small_rise_on_a_quiet_file_system_is_no_storm),
        TEST(queued_pools_and_space_reach_the_table_through_the_history),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
