/* Draws a generated site's applications. */
#include "simulator/logs/site_apps.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"

#define USERS 60
#define MIN_PERIODS_PER_RUN 6
#define QUIET_RUN_CHANCE 0.4
#define STREAM_SHARE 0.3 /* of the rate of a burst */

/* After IOR_A, IOR_B and IOR_C of Liu 2016: 2.5 GB/s on 16 OSTs of 500 MB/s. */
#define BENCHMARK_FOOTPRINT 16
#define BENCHMARK_BYTES_PER_S 2.5e9
#define BENCHMARK_OST_SHARE 0.3125
static const struct benchmark {
    const char *name;
    uint32_t nodes;
    double compute_s;
    double volumes_gb[SITE_MAX_VOLUMES];
} benchmarks[SITE_MAX_BENCHMARKS] = {
    {"ior_a", 128, 250, {128, 128, 128, 128, 128}},
    {"ior_b", 16, 100, {64, 16, 64, 16, 64, 16, 64, 16, 64, 16}},
    {"ior_c", 256, 100, {64, 32, 16, 64, 32, 16, 64, 32, 16}},
};

/* The number makes the name unique; nothing else in a key may hint at the kind. */
static void draw_key(struct appkey *key, gsl_rng *rng, size_t number)
{
    static const char *const fields[] = {"climate", "flow", "md",   "mesh", "plasma",
                                         "post",    "qcd",  "seis", "train"};
    char user[16], name[48];

    snprintf(user, sizeof user, "u%02d", random_int(rng, 0, USERS - 1));
    snprintf(name, sizeof name, "%s%zu", fields[gsl_rng_uniform_int(rng, ARRAY_LENGTH(fields))],
             number);
    appkey_make(key, user, name, UINT32_C(1) << random_int(rng, 0, 9));
}

static void draw_writer(const struct site *site, struct site_app *app, gsl_rng *rng)
{
    static const double footprints[] = {0.125, 0.25, 0.5, 0.75, 1};
    double share = footprints[gsl_rng_uniform_int(rng, ARRAY_LENGTH(footprints))];
    double burst_s;

    app->footprint = (int)ceil(share * site->options.widest_share * site->options.osts);
    app->period_s = random_log_uniform(rng, 90, 900) * site->time_scale;
    burst_s = app->period_s * gsl_ran_flat(rng, 0.05, 0.2);
    app->compute_s = app->period_s - burst_s;
    app->burst_bytes_per_s =
        app->footprint * site->options.ost_capacity_bytes_per_s * gsl_ran_flat(rng, 0.25, 0.8);
    app->burst_bytes = app->burst_bytes_per_s * burst_s;
    app->run_s = gsl_ran_flat(rng, 2400, 4200) * site->time_scale;
    app->run_s = fmax(app->run_s, MIN_PERIODS_PER_RUN * app->period_s);
}

static void make_benchmark(const struct site *site, struct site_app *app,
                           const struct benchmark *benchmark)
{
    double scale, total_bytes = 0;

    snprintf(app->key.name, sizeof app->key.name, "%s", benchmark->name);
    app->key.nodes = benchmark->nodes;
    app->runs = 10;
    app->footprint = (int)fmin(BENCHMARK_FOOTPRINT, site->options.osts);
    app->burst_bytes_per_s =
        app->footprint * site->options.ost_capacity_bytes_per_s * BENCHMARK_OST_SHARE;
    app->compute_s = benchmark->compute_s * site->time_scale;
    scale = app->burst_bytes_per_s / BENCHMARK_BYTES_PER_S * site->time_scale;
    for (int i = 0; i < SITE_MAX_VOLUMES && benchmark->volumes_gb[i] > 0; i++) {
        app->volumes_bytes[app->volume_count++] = benchmark->volumes_gb[i] * 1e9 * scale;
        total_bytes += app->volumes_bytes[i];
    }
    app->burst_bytes = total_bytes / app->volume_count;
    app->period_s = app->compute_s + app->burst_bytes / app->burst_bytes_per_s;
    app->run_s = app->volume_count * app->period_s + SITE_BENCHMARK_TAIL_S * site->time_scale;
}

static void vary(struct site_app *app, gsl_rng *rng)
{
    if (app->kind == SITE_LOADER) {
        app->startup_read_bytes = app->burst_bytes * gsl_ran_flat(rng, 1, 4);
    } else if (app->kind == SITE_STREAMER) {
        app->burst_bytes_per_s *= STREAM_SHARE;
        app->period_s = app->compute_s = app->burst_bytes = 0;
    } else if (app->kind == SITE_ALTERNATOR) {
        double swing = gsl_ran_flat(rng, 0.3, 0.7);

        app->volumes_bytes[app->volume_count++] = app->burst_bytes * (1 + swing);
        app->volumes_bytes[app->volume_count++] = app->burst_bytes * (1 - swing);
    }
}

/* `index` counts within the kind. */
static void draw_behaviour(struct site *site, struct site_app *app, int index, gsl_rng *rng)
{
    switch (app->kind) {
    case SITE_HEAVY:
    case SITE_READER:
    case SITE_LOADER:
    case SITE_STREAMER:
    case SITE_ALTERNATOR:
        draw_writer(site, app, rng);
        vary(app, rng);
        app->runs = random_int(rng, 7, 13);
        app->quiet_runs = (int)gsl_ran_bernoulli(rng, QUIET_RUN_CHANCE);
        break;
    case SITE_BENCHMARK:
        make_benchmark(site, app, &benchmarks[index]);
        break;
    case SITE_TOO_FEW_RUNS:
    case SITE_ONE_OFF:
        draw_writer(site, app, rng);
        app->runs = app->kind == SITE_ONE_OFF ? 1 : 3;
        break;
    case SITE_SHADOW:
        site->apps[index].shadow = app;
        app->runs = site->apps[index].runs;
        break;
    default:
        app->run_s = random_log_uniform(rng, 120, 12000) * site->time_scale;
    }
}

/* A drawn key that a chosen one has taken gets more nodes. */
static void avoid_keys(struct appkey *key, const struct appkey *keys, size_t key_count)
{
    for (size_t i = 0; i < key_count;) {
        if (appkey_compare(key, &keys[i++]) == 0) {
            key->nodes++;
            i = 0;
        }
    }
}

int site_draw_apps(struct site *site, const struct appkey *keys, size_t key_count,
                   struct error *err)
{
    gsl_rng *rng = random_stream(site->options.seed, SITE_DRAW_APPS);
    size_t total = 0;

    for (int kind = 0; kind < SITE_KINDS; kind++)
        total += site->options.apps[kind];
    site->apps = calloc(total + 1, sizeof *site->apps);
    if (!rng || !site->apps) {
        gsl_rng_free(rng);
        return error_no_memory(err);
    }
    for (int kind = 0; kind < SITE_KINDS; kind++) {
        for (int index = 0; index < site->options.apps[kind]; index++) {
            size_t number = site->app_count++;
            struct site_app *app = &site->apps[number];

            app->kind = kind;
            /* Multiplying by a number coprime to the prime modulus shuffles without collisions. */
            draw_key(&app->key, rng,
                     (number + site->options.seed) * UINT64_C(2654435761) % 9999991);
            draw_behaviour(site, app, index, rng);
            avoid_keys(&app->key, keys, key_count);
            if (number < key_count)
                app->key = keys[number];
        }
    }
    gsl_rng_free(rng);
    return 0;
}
