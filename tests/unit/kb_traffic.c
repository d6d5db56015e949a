/* Intervals, grids and bounds, against a model that keeps every sample in one array. */
#include "knowledgebase/traffic.h"
#include "tests/lib/kb_fixture.h"

#define TARGETS ((size_t)3)
#define SAMPLES ((size_t)400)

static const char *const names[TARGETS] = {"a-OST0000", "a-OST0001", "b-OST0000"};
static struct counter_sample model[TARGETS][SAMPLES];
static struct traffic_interval seen[TARGETS * SAMPLES];
static size_t seen_count;
static struct error err;

static int keep(void *arg, const struct traffic_interval *interval, struct error *unused)
{
    (void)arg;
    (void)unused;
    assert_true(seen_count < ARRAY_LENGTH(seen));
    seen[seen_count] = *interval;
    for (size_t t = 0; t < TARGETS; t++) {
        if (strcmp(interval->target, names[t]) == 0)
            seen[seen_count].target = names[t];
    }
    seen_count++;
    return 0;
}

static size_t list(struct kb *kb, struct kb_traffic_filter filter)
{
    seen_count = 0;
    assert_ok(kb_traffic_each(kb, &filter, keep, NULL, &err));
    return seen_count;
}

static void invent(void)
{
    static const int64_t steps_ms[] = {2000, 5000, 60000, 300000, 880000};

    for (size_t t = 0; t < TARGETS; t++) {
        struct counter_sample now = {COUNTER_BYTES, names[t], START_MS,
                                     .values = {UINT64_C(1) << 63, 0}, .cleared_ms = 1};
        int64_t step_ms = steps_ms[draw(5)];

        for (size_t i = 0; i < SAMPLES; i++) {
            model[t][i] = now;
            step_ms = draw(40) == 0 ? steps_ms[draw(5)] : step_ms;
            now.time_ms += step_ms * (draw(15) == 0 ? 1 + (int64_t)draw(30) : 1) + (int64_t)draw(9);
            now.read_bytes += draw(2) * draw(1000000000);
            now.write_bytes = draw(50) == 0 ? 0 : now.write_bytes + (draw(100) << 20);
            now.cleared_ms = draw(50) == 0 ? now.time_ms : now.cleared_ms;
        }
    }
}

/* In pieces that overlap, then the whole from the back. */
static struct kb *import_model(void)
{
    struct kb *kb = open_kb(NULL, KB_WRITE);
    size_t added = 0;

    for (uint64_t pieces = draw(25); pieces > 0; pieces--) {
        struct kb_import *import = kb_import_begin(kb, &err);

        for (uint64_t n = draw(300); n > 0; n--)
            add_sample(import, model[draw(TARGETS)][draw(SAMPLES)]);
        added += finish_import(import).new_samples;
    }

    struct kb_import *import = kb_import_begin(kb, &err);

    for (size_t i = TARGETS * SAMPLES; i-- > 0;)
        add_sample(import, model[i % TARGETS][i / TARGETS]);
    assert_int_equal(added + finish_import(import).new_samples, TARGETS * SAMPLES);
    return kb;
}

static int64_t length_of(const struct counter_sample *sample)
{
    return sample[1].time_ms - sample->time_ms;
}

/* It is a gap if on each side most of the four neighbours are under a quarter of its length. */
static bool model_knows(const struct counter_sample *samples, int at)
{
    const struct counter_sample *a = &samples[at];
    int neighbours = 0;
    bool vouched = length_of(a) <= 10000;

    for (int side = -1; side <= 1; side += 2) {
        int count = 0;
        int alike = 0;

        for (int i = at + side;
             count < 4 && i >= 0 && i < (int)SAMPLES - 1 && length_of(&samples[i]) <= 900000;
             i += side, count++)
            alike += 4 * length_of(&samples[i]) >= length_of(a);
        vouched |= count > 0 && 2 * alike >= count;
        neighbours += count;
    }
    return length_of(a) <= 900000 && (vouched || neighbours < 2) &&
           a[1].write_bytes >= a->write_bytes && a[1].cleared_ms == a->cleared_ms;
}

static void check_range(struct kb *kb, int64_t from_ms, int64_t to_ms)
{
    size_t expected = 0;

    list(kb, (struct kb_traffic_filter){.from_ms = from_ms, .to_ms = to_ms});
    for (size_t i = 1; i < seen_count; i++)
        assert_true(seen[i - 1].start_ms < seen[i].start_ms ||
                    (seen[i - 1].start_ms == seen[i].start_ms &&
                     strcmp(seen[i - 1].target, seen[i].target) < 0));
    for (size_t t = 0; t < TARGETS; t++) {
        for (size_t i = 0, s = 0; i + 1 < SAMPLES; i++) {
            const struct counter_sample *a = &model[t][i];
            struct traffic_interval want = {names[t], a->time_ms, a[1].time_ms,
                                            a[1].read_bytes - a->read_bytes,
                                            a[1].write_bytes - a->write_bytes};

            if (want.end_ms <= from_ms || want.start_ms >= to_ms || !model_knows(model[t], (int)i))
                continue;
            while (s + 1 < seen_count && seen[s].target != names[t])
                s++;
            assert_memory_equal(&seen[s++], &want, sizeof want);
            expected++;
        }
    }
    assert_int_equal(seen_count, expected);
}

static double model_rate(const char *target, int64_t from_ms, int64_t to_ms)
{
    double bytes = 0;
    double known_ms = 0;

    for (const struct traffic_interval *s = seen; s < seen + seen_count; s++) {
        double shared_ms =
            fmin((double)s->end_ms, (double)to_ms) - fmax((double)s->start_ms, (double)from_ms);

        if (s->target == target && shared_ms > 0) {
            known_ms += shared_ms;
            bytes += (double)s->write_bytes * shared_ms / (double)(s->end_ms - s->start_ms);
        }
    }
    return 2 * known_ms >= (double)(to_ms - from_ms) ? bytes / known_ms * 1000 : -1;
}

static void check_grid(struct kb *kb, int64_t from_ms, int64_t step_ms)
{
    const int64_t length = 40;
    int64_t to_ms = from_ms + length * step_ms;
    struct traffic_grid *grid = kb_traffic_grid(kb, "a", from_ms, step_ms, length, &err);
    struct traffic_limit *bounds;
    size_t count;

    assert_non_null(grid);
    assert_int_equal(grid->target_count, 2);
    assert_ok(kb_traffic_limits(kb, "a", from_ms, to_ms, &bounds, &count, &err));
    check_range(kb, from_ms, to_ms);
    for (int64_t i = 0; i < 2 * length; i++) {
        int64_t cell_ms = from_ms + i % length * step_ms;
        double want = model_rate(names[i / length], cell_ms, cell_ms + step_ms);
        double got = grid->write_bytes_per_s[i];

        assert_near(isnan(got) ? -1 : got, want, fabs(want) * 1e-6);
        assert_true(want <= bounds[i / length].peak_bytes_per_s * (1 + 1e-9));
    }
    free(bounds);
    traffic_grid_destroy(grid);
}

static void any_order_of_imports_matches_the_model(void **state)
{
    (void)state;
    for (int round = 0; round < 20; round++) {
        invent();

        struct kb *kb = import_model();

        check_range(kb, 0, INT64_MAX);
        assert_true(seen_count > TARGETS * SAMPLES / 2);
        for (int i = 0; i < 30; i++)
            check_grid(kb, model[0][draw(SAMPLES)].time_ms - (int64_t)(draw(2) * draw(99999)),
                       1 + (int64_t)draw(UINT64_C(100) << draw(14)));
        kb_close(kb);
    }
}

static size_t known_of(const int *seconds, size_t count)
{
    struct kb *kb = open_kb(NULL, KB_WRITE);
    struct kb_import *import = kb_import_begin(kb, &err);

    for (size_t i = 0; i < count; i++)
        add_sample(import, (struct counter_sample){COUNTER_BYTES, names[0],
                                                   START_MS + seconds[i] * INT64_C(1000),
                                                   .values = {i, i}});
    finish_import(import);
    list(kb, (struct kb_traffic_filter){0});
    kb_close(kb);
    return seen_count;
}

#define KNOWN_OF(...) known_of((int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

static void gaps_are_judged_by_the_local_step(void **state)
{
    (void)state;
    assert_int_equal(KNOWN_OF(0, 5, 10, 210, 215), 3);
    assert_int_equal(KNOWN_OF(0, 5, 10, 20, 25), 4);
    assert_int_equal(KNOWN_OF(0, 5, 10, 15, 75, 135, 195), 6);
    assert_int_equal(KNOWN_OF(0, 900), 1);
    assert_int_equal(KNOWN_OF(0, 901), 0);
}

static void a_changed_start_time_is_a_reset_and_jitter_is_not(void **state)
{
    const int64_t cleared_ms[] = {0, START_MS - 9000, START_MS - 8998, START_MS + 12000};
    struct kb *kb = open_kb(NULL, KB_WRITE);
    struct kb_import *import = kb_import_begin(kb, &err);

    (void)state;
    for (size_t i = 0; i < ARRAY_LENGTH(cleared_ms); i++)
        add_sample(import,
                   (struct counter_sample){COUNTER_BYTES, names[0], START_MS + (int64_t)i * 5000,
                                           .values = {i, i}, .cleared_ms = cleared_ms[i]});
    finish_import(import);
    assert_int_equal(list(kb, (struct kb_traffic_filter){0}), 2);
    assert_int_equal(seen[1].end_ms, START_MS + 10000);
    kb_close(kb);
}

static void file_systems_have_their_own_steps_and_bounds(void **state)
{
    struct kb *kb = open_kb(NULL, KB_WRITE);
    struct kb_import *import = kb_import_begin(kb, &err);
    struct kb_filesystem *filesystems;
    struct traffic_limit *bounds;
    size_t count;

    (void)state;
    for (size_t i = 0; i < TARGETS * 100; i++) {
        size_t t = i % TARGETS;
        int64_t into_ms = (int64_t)(i / TARGETS) * (t == 2 ? 2000 : 60000);

        add_sample(import, (struct counter_sample){COUNTER_BYTES, names[t], START_MS + into_ms,
                                                   .values = {0, i / TARGETS * t * 600}});
    }
    finish_import(import);
    assert_ok(kb_filesystems(kb, &filesystems, &count, &err));
    assert_int_equal(count, 2);
    assert_int_equal(filesystems[0].target_count, 2);
    assert_int_equal(filesystems[0].step_ms, 60000);
    assert_int_equal(filesystems[1].step_ms, 2000);
    assert_int_equal(filesystems[1].last_ms, START_MS + 198000);
    assert_ok(kb_traffic_limits(kb, "a", 0, INT64_MAX, &bounds, &count, &err));
    assert_near(bounds[0].peak_bytes_per_s, 0, 0);
    assert_near(bounds[1].peak_bytes_per_s, 10, 1e-9);
    assert_near(bounds[1].bytes, 99 * 600, 1e-6);
    free(bounds);
    free(filesystems);
    kb_close(kb);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_imports_matches_the_model),
        cmocka_unit_test(gaps_are_judged_by_the_local_step),
        cmocka_unit_test(a_changed_start_time_is_a_reset_and_jitter_is_not),
        cmocka_unit_test(file_systems_have_their_own_steps_and_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
