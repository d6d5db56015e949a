/* The actions of `iogate apps`. Each returns the exit code. */
#pragma once

#include "cli/cli.h"
#include "knowledgebase/apps.h"
#include "miner/runs.h"

/* The options as given: NULL, false or 0 where they were not. */
struct apps_request {
    const char *user;
    const char *name;
    uint32_t nodes;
    bool all;
    bool explain;
    /* The pattern of a pin: */
    const char *filesystem;
    const char *period;
    const char *burst;
    const char *rate;
    const char *footprint;
};

int apps_list(const struct cli *cli, const struct apps_request *request);
int apps_keys(const struct cli *cli, const struct apps_request *request);

/* APP_AS_MINED undoes the other two. */
int apps_override(const struct cli *cli, const struct apps_request *request,
                  enum app_override kind);

/* Whether the request's user, name and node count fit `key`. The name may be the application's or
 * that of one of its jobs. */
bool apps_selects(const struct apps_request *request, const struct appkey_rules *rules,
                  const struct appkey *key);

/* One sentence on the node-hours that have no usable key. */
struct usage_text {
    char text[384];
};

struct usage_text apps_usage_text(const struct key_usage *usage, int min_runs);
