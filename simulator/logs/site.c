/* A generated site's options and lifetime. */
#include "simulator/logs/site.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "simulator/logs/site_apps.h"

#define DEFAULT_HEAVY 12
#define LAST_START_S INT64_C(4102444800) /* 2100 */
/* The longest run's time limit fits into this. */
#define FULL_SCALE_S (8 * 3600.0)

static const struct {
    const char *name;
    int default_count;
} kinds[SITE_KINDS] = {
    [SITE_HEAVY] = {"heavy", DEFAULT_HEAVY},
    [SITE_BENCHMARK] = {"iosi", SITE_MAX_BENCHMARKS},
    [SITE_TOO_FEW_RUNS] = {"too-few-runs", 3},
    [SITE_ONE_OFF] = {"one-off", 24},
    [SITE_SHADOW] = {"shadow", 5},
    [SITE_READER] = {"reader", 0},
    [SITE_LOADER] = {"loader", 0},
    [SITE_STREAMER] = {"streamer", 0},
    [SITE_ALTERNATOR] = {"alternator", 0},
    [SITE_LIGHT] = {"light", 300},
};

const char *site_kind_name(enum site_kind kind)
{
    return kinds[kind].name;
}

struct site_options site_defaults(void)
{
    struct site_options options = {
        .seed = 1,
        .filesystem = "scratch",
        .osts = 32,
        .ost_capacity_bytes_per_s = 500e6,
        .start_s = 1767571200, /* 2026-01-05 */
        .duration_s = 5 * 86400,
        .step_s = 5,
        .background = true,
        .widest_share = 1,
        .light_runs_per_day = 3,
    };

    for (int kind = 0; kind < SITE_KINDS; kind++)
        options.apps[kind] = SITE_PROPORTIONAL;
    options.apps[SITE_HEAVY] = DEFAULT_HEAVY;
    options.apps[SITE_LIGHT] = kinds[SITE_LIGHT].default_count;
    return options;
}

static int app_count(const struct site_options *options, enum site_kind kind)
{
    int heavy = options->apps[SITE_HEAVY], count;

    if (heavy == SITE_PROPORTIONAL)
        heavy = DEFAULT_HEAVY;
    if ((size_t)heavy < options->key_count)
        heavy = (int)options->key_count;
    if (kind == SITE_HEAVY)
        return heavy;
    if (options->apps[kind] != SITE_PROPORTIONAL)
        return options->apps[kind];
    count = heavy * kinds[kind].default_count / DEFAULT_HEAVY;
    return kind == SITE_BENCHMARK && count > SITE_MAX_BENCHMARKS ? SITE_MAX_BENCHMARKS : count;
}

static int check_keys(const struct site_options *options, struct error *err)
{
    if (options->key_count > SITE_MAX_APPS)
        return error_set(err, "at most %d applications can be named", SITE_MAX_APPS);
    for (size_t i = 0; i < options->key_count; i++) {
        const struct appkey *key = &options->keys[i];

        if (!*key->user || !*key->name || key->nodes == 0)
            return error_set(err, "an application needs a user, a name and at least one node");
        for (size_t j = 0; j < i; j++)
            if (appkey_compare(key, &options->keys[j]) == 0)
                return error_set(err, "application '%s' is named twice", key->name);
    }
    return 0;
}

static int check_counts(const struct site_options *options, struct error *err)
{
    for (int kind = 0; kind < SITE_KINDS; kind++) {
        int most = kind == SITE_BENCHMARK ? SITE_MAX_BENCHMARKS : SITE_MAX_APPS;

        if (options->apps[kind] < SITE_PROPORTIONAL || options->apps[kind] > most)
            return error_set(err, "there can be 0 to %d %s applications", most, kinds[kind].name);
    }
    if (app_count(options, SITE_SHADOW) > app_count(options, SITE_HEAVY))
        return error_set(err, "each shadow needs a heavy application of its own");
    return 0;
}

static bool is_filesystem_name(const char *name)
{
    char text[2 * TARGET_NAME_SIZE];
    struct target_name target;

    snprintf(text, sizeof text, "%s-OST0000", name);
    return target_parse(&target, text) && target.index == 0 && !strcmp(target.filesystem, name);
}

int site_check(const struct site_options *options, struct error *err)
{
    double capacity = options->ost_capacity_bytes_per_s;

    if (options->seed == 0)
        return error_set(err, "the seed must be at least 1");
    if (!is_filesystem_name(options->filesystem))
        return error_set(err, "'%s' cannot be a file system's name", options->filesystem);
    if (options->osts < 1 || options->osts > SITE_MAX_OSTS)
        return error_set(err, "there can be 1 to %d OSTs", SITE_MAX_OSTS);
    /* The upper end keeps ten years of traffic within a 64-bit counter. */
    if (!(capacity >= 1e3 && capacity <= 25e9))
        return error_set(err, "an OST's capacity must be from 1 kB/s to 25 GB/s");
    if (options->start_s < 86400 || options->start_s > LAST_START_S)
        return error_set(err, "the start must be from 1970-01-02 to 2100-01-01");
    if (options->duration_s < SITE_MIN_DURATION_S || options->duration_s > SITE_MAX_DURATION_S)
        return error_set(err, "the duration must be from 10 minutes to 10 years");
    if (options->step_s < 1 || options->step_s > options->duration_s)
        return error_set(err, "the step must be from 1 s to the duration");
    if (!(options->widest_share > 0 && options->widest_share <= 1))
        return error_set(err, "the widest burst must take some of the OSTs, and at most all");
    if (!(options->light_runs_per_day > 0 && options->light_runs_per_day <= 1000))
        return error_set(err, "a light application must run at all, and at most 1000 times a day");
    return check_keys(options, err) < 0 ? -1 : check_counts(options, err);
}

struct site *site_create(const struct site_options *options, struct error *err)
{
    struct site *site;

    if (site_check(options, err) < 0)
        return NULL;
    if (!(site = calloc(1, sizeof *site))) {
        (void)error_no_memory(err);
        return NULL;
    }
    TEXT_COPY(site->filesystem, options->filesystem);
    site->options = *options;
    site->options.filesystem = site->filesystem;
    site->options.keys = NULL;
    site->options.key_count = 0;
    site->options.duration_s -= options->duration_s % options->step_s;
    for (int kind = 0; kind < SITE_KINDS; kind++)
        site->options.apps[kind] = app_count(options, kind);
    site->time_scale = fmin(1, site->options.duration_s / FULL_SCALE_S);
    if (site_draw_apps(site, options->keys, options->key_count, err) < 0) {
        site_destroy(site);
        return NULL;
    }
    return site;
}

void site_destroy(struct site *site)
{
    if (site)
        free(site->apps);
    free(site);
}

const struct site_app *site_apps(const struct site *site, size_t *count)
{
    *count = site->app_count;
    return site->apps;
}
