/* The site generator: what must hold of every site, and that its truth describes its traffic. */
#include "tests/lib/unit.h"

#include <stdlib.h>

#include "common/hash.h"
#include "simulator/logs/site.h"

#define MAX_OSTS 16
#define MAX_JOBS 2000
#define MAX_STEPS 20000

struct logged_job {
    const struct site_app *app;
    int64_t start_s, end_s;
};

/* What a site streamed. Step i ends at sample i. */
struct recording {
    struct site_options options;
    struct site *site;
    struct logged_job jobs[MAX_JOBS];
    size_t job_count, samples;
    uint64_t read_bytes[MAX_OSTS], write_bytes[MAX_OSTS];
    double step_bytes[MAX_STEPS];
    unsigned step_osts[MAX_STEPS]; /* a bit for each OST that was written */
    uint64_t traffic_hash;
};

static int record_job(void *arg, const struct job_record *job, struct error *err)
{
    struct recording *seen = arg;
    size_t count, matches = 0;
    const struct site_app *apps = site_apps(seen->site, &count);
    struct appkey key;

    (void)err;
    assert_true(seen->job_count < MAX_JOBS);
    assert_true(job->start_s >= seen->options.start_s && job->start_s < job->end_s);
    assert_true(job->end_s <= seen->options.start_s + seen->options.duration_s);
    assert_true(job->end_s - job->start_s <= job->limit_s);
    appkey_make(&key, job->user, job->name, job->nodes);
    for (size_t i = 0; i < count; i++) {
        if (appkey_compare(&key, &apps[i].key) == 0) {
            seen->jobs[seen->job_count] = (struct logged_job){&apps[i], job->start_s, job->end_s};
            matches++;
        }
    }
    assert_int_equal(matches, 1);
    seen->job_count++;
    return 0;
}

static int record_counters(void *arg, const struct counter_sample *sample, struct error *err)
{
    struct recording *seen = arg;
    const struct site_options *options = &seen->options;
    size_t ost = seen->samples % options->osts, step = seen->samples / options->osts;
    uint64_t written = sample->write_bytes - seen->write_bytes[ost];
    uint64_t moved = written + sample->read_bytes - seen->read_bytes[ost];

    (void)err;
    assert_true(step < MAX_STEPS);
    assert_int_equal(sample->time_ms, (options->start_s + step * options->step_s) * 1000);
    assert_int_equal(strtol(sample->target + strlen("scratch-OST"), NULL, 16), ost);
    assert_true(sample->read_bytes >= seen->read_bytes[ost]);
    assert_true(sample->write_bytes >= seen->write_bytes[ost]);
    assert_true(moved <= options->ost_capacity_bytes_per_s * options->step_s + 2);
    seen->read_bytes[ost] = sample->read_bytes;
    seen->write_bytes[ost] = sample->write_bytes;
    seen->step_bytes[step] += written;
    seen->step_osts[step] |= (written > 0) << ost;
    seen->traffic_hash = hash_bytes(seen->traffic_hash, &moved, sizeof moved);
    seen->samples++;
    return 0;
}

static struct recording *record(struct site_options options)
{
    struct recording *seen = calloc(1, sizeof *seen);
    struct record_sink sink = {seen, .job = record_job, .counters = record_counters};

    assert_non_null(seen);
    seen->options = options;
    seen->site = site_create(&options, NULL);
    assert_non_null(seen->site);
    assert_int_equal(site_stream(seen->site, &sink, NULL), 0);
    assert_int_equal(seen->samples, (options.duration_s / options.step_s + 1) * options.osts);
    return seen;
}

static void discard(struct recording *seen)
{
    site_destroy(seen->site);
    free(seen);
}

static struct site_options small_site(uint32_t seed)
{
    struct site_options options = site_defaults();

    options.seed = seed;
    options.osts = MAX_OSTS;
    options.duration_s = 86400;
    options.apps[SITE_LIGHT] = 20;
    return options;
}

/* Nothing but `count` applications of one kind. */
static struct site_options bare_site(uint32_t seed, enum site_kind kind, int count)
{
    struct site_options options = small_site(seed);

    memset(options.apps, 0, sizeof options.apps);
    options.apps[kind] = count;
    options.background = false;
    return options;
}

static bool lies_in_host(const struct recording *seen, const struct logged_job *job)
{
    for (const struct logged_job *host = seen->jobs; host < seen->jobs + seen->job_count; host++)
        if (host->app->shadow == job->app && host->start_s <= job->start_s &&
            job->end_s <= host->end_s)
            return true;
    return false;
}

static void check_runs(const struct recording *seen, const struct site_app *app)
{
    int runs = 0;

    for (const struct logged_job *job = seen->jobs; job < seen->jobs + seen->job_count; job++) {
        runs += job->app == app;
        if (job->app == app && app->kind == SITE_SHADOW)
            assert_true(lies_in_host(seen, job));
    }
    if (app->kind != SITE_LIGHT)
        assert_int_equal(runs, app->runs);
    if (app->kind == SITE_HEAVY)
        assert_in_range(runs, 7, 13);
}

static void sites_of_any_shape_keep_the_invariants(void **state)
{
    static const int64_t durations_s[] = {600, 3601, 8 * 3600, 86400};

    (void)state;
    for (uint32_t seed = 1; seed <= 24; seed++) {
        struct site_options options = small_site(seed);
        struct recording *seen;
        const struct site_app *apps;
        size_t count;

        options.osts = 1 + (int)seed * 7 % MAX_OSTS;
        options.duration_s = durations_s[seed % ARRAY_LENGTH(durations_s)];
        options.step_s = 5 + seed * seed % 5 * 80;
        options.scattered = seed % 3 == 0;
        seen = record(options);
        apps = site_apps(seen->site, &count);
        assert_int_equal(count, 12 + 3 + 3 + 24 + 5 + 20);
        for (size_t i = 0; i < count; i++)
            check_runs(seen, &apps[i]);
        discard(seen);
    }
}

static uint64_t traffic_hash(struct site_options options)
{
    struct recording *seen = record(options);
    uint64_t hash = seen->traffic_hash;

    discard(seen);
    return hash;
}

static void the_seed_decides_the_traffic(void **state)
{
    struct site_options more_light = small_site(1);

    (void)state;
    more_light.apps[SITE_LIGHT] = 50;
    assert_true(traffic_hash(small_site(1)) == traffic_hash(more_light));
    assert_true(traffic_hash(small_site(1)) != traffic_hash(small_site(2)));
}

static bool is_consecutive(unsigned osts)
{
    unsigned rotated = (osts << 1 | osts >> (MAX_OSTS - 1)) & ((1U << MAX_OSTS) - 1);

    return __builtin_popcount(osts & ~rotated) <= 1;
}

/* Checks the bursts of a site's only run against the truth. Returns how many were scattered. */
static int check_bursts(const struct recording *seen)
{
    const struct logged_job *job = &seen->jobs[0];
    int bursts = 0, scattered = 0;
    double bytes = 0, last_s = 0;

    for (int step = 1; step < MAX_STEPS; step++) {
        double now_s = seen->options.start_s + step * seen->options.step_s;

        bytes += seen->step_bytes[step];
        if (!seen->step_osts[step] || seen->step_osts[step - 1])
            continue;
        assert_true(now_s > job->start_s && now_s < job->end_s + seen->options.step_s);
        assert_int_equal(__builtin_popcount(seen->step_osts[step]), job->app->footprint);
        if (bursts++ > 0)
            assert_near(now_s - last_s, job->app->period_s, 0.07 * job->app->period_s + 5);
        scattered += !is_consecutive(seen->step_osts[step]);
        last_s = now_s;
    }
    assert_true(bursts >= 5);
    assert_near(bytes / bursts / job->app->burst_bytes, 1, 1e-6);
    return scattered;
}

static void a_lone_run_writes_what_the_truth_says(void **state)
{
    int scattered[2] = {0};

    (void)state;
    for (uint32_t seed = 1; seed <= 12; seed++) {
        struct site_options options = bare_site(seed, SITE_ONE_OFF, 1);
        struct recording *seen;

        options.scattered = seed % 2;
        seen = record(options);
        scattered[options.scattered] += check_bursts(seen);
        discard(seen);
    }
    assert_int_equal(scattered[false], 0);
    assert_true(scattered[true] > 0);
}

static bool wrote_during(const struct recording *seen, const struct logged_job *job)
{
    for (int64_t now_s = job->start_s; now_s < job->end_s; now_s++)
        if (seen->step_osts[(now_s - seen->options.start_s) / seen->options.step_s + 1])
            return true;
    return false;
}

static void quiet_runs_write_nothing(void **state)
{
    int all_silent = 0;

    (void)state;
    for (uint32_t seed = 1; seed <= 8; seed++) {
        struct site_options options = bare_site(seed, SITE_HEAVY, 1);
        struct recording *seen;
        int silent = 0;

        options.duration_s = 10 * INT64_C(86400);
        options.step_s = 60;
        seen = record(options);
        for (size_t i = 0; i < seen->job_count; i++)
            silent += !wrote_during(seen, &seen->jobs[i]);
        /* A quiet run may overlap the next one. */
        assert_true(silent <= seen->jobs[0].app->quiet_runs);
        all_silent += silent;
        discard(seen);
    }
    assert_true(all_silent > 0);
}

static double benchmark_slowdown(int heavy)
{
    struct site_options options = bare_site(1, SITE_BENCHMARK, 1);
    struct recording *seen;
    double sum = 0;

    options.apps[SITE_HEAVY] = heavy;
    seen = record(options);
    for (const struct logged_job *job = seen->jobs; job < seen->jobs + seen->job_count; job++)
        if (job->app->kind == SITE_BENCHMARK)
            sum += (job->end_s - job->start_s) / job->app->run_s / job->app->runs;
    discard(seen);
    return sum;
}

static void contention_stretches_runs(void **state)
{
    (void)state;
    assert_near(benchmark_slowdown(0), 1, 0.01);
    assert_true(benchmark_slowdown(40) > 1.1);
}

static int refuse_job(void *arg, const struct job_record *job, struct error *err)
{
    (void)job;
    ++*(int *)arg;
    return error_set(err, "disk full");
}

static void a_failing_sink_stops_the_stream(void **state)
{
    struct site_options options = small_site(1);
    struct site *site = site_create(&options, NULL);
    int calls = 0;
    struct error err;

    (void)state;
    assert_int_equal(site_stream(site, &(struct record_sink){&calls, .job = refuse_job}, &err), -1);
    assert_int_equal(calls, 1);
    assert_contains(err.text, "disk full");
    site_destroy(site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sites_of_any_shape_keep_the_invariants),
        cmocka_unit_test(the_seed_decides_the_traffic),
        cmocka_unit_test(a_lone_run_writes_what_the_truth_says),
        cmocka_unit_test(quiet_runs_write_nothing),
        cmocka_unit_test(contention_stretches_runs),
        cmocka_unit_test(a_failing_sink_stops_the_stream),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
