/* The stored results of mining, and the administrator's overrides of them. */
#pragma once

#include <stddef.h>

#include "knowledgebase/kb.h"
#include "statefiles/pattern.h"
#include "statefiles/record.h"

enum app_status {
    APP_LIGHT,
    APP_PROBATION,
    APP_VALIDATED,
};

/* Where a verdict comes from. */
enum app_source {
    APP_INFERRED,  /* from the OSTs' counters */
    APP_MEASURED,  /* from job_stats */
    APP_PROFILED,  /* from Darshan logs */
    APP_KEPT,      /* from runs that have been pruned since */
    APP_INSTALLED, /* from another host's snapshot */
};

enum app_override {
    APP_AS_MINED,
    APP_PINNED,
    APP_FORGOTTEN,
};

extern const char *const app_status_names[];
extern const char *const app_source_names[];
extern const char *const app_override_names[];

struct application {
    struct pattern pattern; /* a light one has only its key, runs and run time */
    enum app_status status;
    enum app_source source;
    enum app_override override;
    bool generic;        /* its name is never grounds for a delay */
    int examined_runs;   /* those that the traffic covers */
    int supporting_runs; /* those that show the pattern */
    double first_run_s;  /* the first start and the last end of its runs; 0 if unknown */
    double last_run_s;
    char evidence[3072]; /* why it has this status: lines, of which the first stands by itself */
};

/* All but its override and its evidence. */
extern const struct field application_fields[];

/* Puts a line in front of the evidence. */
void application_conclude(struct application *app, const char *format, ...) PRINTF_LIKE(2, 3);

void applications_sort(struct application *apps, size_t count);

/* Starts zeroed; free the items. */
struct app_list {
    struct application *items;
    size_t count;
    size_t capacity;
};

/* A kb_app_fn of such a list. */
int app_list_add(void *list, const struct application *app, struct error *err);

/* How the stored applications came about. */
struct mining {
    char method[32]; /* empty if nothing has been mined */
    double mined_s;
    struct appkey_rules rules; /* that made their keys */
};

/* Replaces all applications in one transaction. The overrides stay. */
int kb_apps_replace(struct kb *kb, const struct mining *mining, const struct application *apps,
                    size_t count, struct error *err);

typedef int kb_app_fn(void *arg, const struct application *app, struct error *err);

/* The same in steps, for more than fit in memory. kb_apps_add is a kb_app_fn of the knowledge base,
 * and kb_apps_end undoes all if `status` is negative. */
int kb_apps_begin(struct kb *kb, struct error *err);
int kb_apps_add(void *kb, const struct application *app, struct error *err);
int kb_apps_end(struct kb *kb, const struct mining *mining, int status, struct error *err);

int kb_mining(struct kb *kb, struct mining *mining, struct error *err);

/* Visits the applications as the miner left them, by key. A NULL `user` asks for every name too. */
int kb_apps_mined_each(struct kb *kb, const char *user, const char *name, bool light_too,
                       kb_app_fn *visit, void *arg, struct error *err);

/* Lists those that are not light. Free *apps. */
int kb_apps_mined(struct kb *kb, struct application **apps, size_t *count, struct error *err);

/* The same with the overrides applied, and with every application that has one: what the gate goes
 * by. */
int kb_apps_list(struct kb *kb, struct application **apps, size_t *count, struct error *err);

/* Visits those and the light ones, of which there may be millions, by key. */
int kb_apps_each(struct kb *kb, kb_app_fn *visit, void *arg, struct error *err);

/* These two take a key with 0 nodes for every size of the application. An override replaces
 * those that its key covers. Only a pin uses more of `pattern` than the key. */
int kb_override_set(struct kb *kb, enum app_override kind, const struct pattern *pattern,
                    double now_s, struct error *err);

/* Removes the overrides that `key` covers, and returns how many. */
int kb_override_clear(struct kb *kb, const struct appkey *key, struct error *err);
