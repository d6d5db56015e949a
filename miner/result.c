/* The applications of a mining, with the light ones in as few bytes as they need. */
#include "miner/result.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"

struct light_app {
    double runtime_s, first_run_s, last_run_s;
    uint32_t nodes;
    int runs, examined_runs, supporting_runs;
    enum app_source source;
    bool generic;
    char texts[]; /* user, name and evidence */
};

static struct light_app *pack(const struct application *app)
{
    const struct appkey *key = &app->pattern.key;
    struct light_app *light =
        malloc(sizeof *light + strlen(key->user) + strlen(key->name) + strlen(app->evidence) + 3);

    if (!light)
        return NULL;
    *light = (struct light_app){app->pattern.runtime_s,
                                app->first_run_s,
                                app->last_run_s,
                                key->nodes,
                                app->pattern.runs,
                                app->examined_runs,
                                app->supporting_runs,
                                app->source,
                                app->generic};
    stpcpy(stpcpy(stpcpy(light->texts, key->user) + 1, key->name) + 1, app->evidence);
    return light;
}

static void unpack(const struct light_app *light, struct application *app)
{
    const char *name = strchr(light->texts, '\0') + 1;

    *app = (struct application){
        .pattern = {.key.nodes = light->nodes, .runs = light->runs, .runtime_s = light->runtime_s},
        .source = light->source,
        .generic = light->generic,
        .examined_runs = light->examined_runs,
        .supporting_runs = light->supporting_runs,
        .first_run_s = light->first_run_s,
        .last_run_s = light->last_run_s,
    };
    TEXT_COPY(app->pattern.key.user, light->texts);
    TEXT_COPY(app->pattern.key.name, name);
    TEXT_COPY(app->evidence, strchr(name, '\0') + 1);
}

int miner_result_add(struct miner_result *result, const struct application *app, struct error *err)
{
    if (app->status != APP_LIGHT)
        return app_list_add(&result->heavy, app, err);
    if (ARRAY_RESERVE(result->light, result->light_capacity, result->light_count + 1) < 0 ||
        !(result->light[result->light_count] = pack(app)))
        return error_no_memory(err);
    result->light_count++;
    return 0;
}

int miner_result_each(const struct miner_result *result, kb_app_fn *visit, void *arg,
                      struct error *err)
{
    struct application app;
    int status = 0;

    for (size_t i = 0; i < result->heavy.count && status == 0; i++)
        status = visit(arg, &result->heavy.items[i], err);
    for (size_t i = 0; i < result->light_count && status == 0; i++) {
        unpack(result->light[i], &app);
        status = visit(arg, &app, err);
    }
    return status;
}

int miner_result_store(const struct miner_result *result, struct kb *kb,
                       const struct mining *mining, struct error *err)
{
    if (kb_apps_begin(kb, err) < 0)
        return -1;
    return kb_apps_end(kb, mining, miner_result_each(result, kb_apps_add, kb, err), err);
}

void miner_result_release(struct miner_result *result)
{
    for (size_t i = 0; i < result->light_count; i++)
        free(result->light[i]);
    free(result->light);
    free(result->heavy.items);
    *result = (struct miner_result){0};
}
