/* Pins and forgets. They are kept apart from what the miner stores, and laid over it on reading. */
#include <stdlib.h>
#include <string.h>

#include "common/units.h"
#include "knowledgebase/apps.h"
#include "knowledgebase/db/db.h"
#include "statefiles/record.h"

struct override {
    int64_t id;
    enum app_override kind;
    double set_s;
    struct pattern pattern;
    struct appkey rekeyed; /* what today's rules make of the key that it was set for */
};

typedef int override_fn(void *arg, const struct override *override, struct error *err);

struct overlay {
    struct kb *kb;
    struct app_list apps;
};

/* Passes on the stored applications, with those of kb_apps_list in their places. */
struct app_merge {
    const struct application *next, *end;
    kb_app_fn *visit;
    void *arg;
};

struct clearing {
    struct kb *kb;
    const struct appkey *key;
    int count;
};

static int read_override(struct kb *kb, sqlite3_stmt *row, const struct appkey_rules *rules,
                         struct override *override, struct error *err)
{
    const struct appkey *key = &override->pattern.key;

    override->id = sqlite3_column_int64(row, 0);
    override->kind = sqlite3_column_int(row, 1) ? APP_PINNED : APP_FORGOTTEN;
    override->set_s = sqlite3_column_double(row, 2);
    if (record_parse(db_text(row, 3), pattern_fields, &override->pattern, err) < 0)
        return error_prefix(err, "%s: cannot read an override", kb->path.text);
    appkey_of_job(&override->rekeyed, rules, key->user, key->name, key->nodes);
    return 0;
}

/* Oldest first, so that the newest has the last word. */
static int each_override(struct kb *kb, override_fn *visit, void *arg, struct error *err)
{
    struct mining mining;

    if (kb_mining(kb, &mining, err) < 0)
        return -1;

    sqlite3_stmt *row =
        db_query_once(kb, err, "SELECT id, pinned, set_s, line FROM override ORDER BY id", "");
    int status;

    while ((status = db_row(kb, row, err)) > 0) {
        struct override override = {0};

        if ((status = read_override(kb, row, &mining.rules, &override, err)) < 0 ||
            (status = visit(arg, &override, err)) < 0)
            break;
    }
    sqlite3_finalize(row);
    return status;
}

static bool covers(const struct appkey *wide, const struct appkey *key)
{
    return (wide->nodes == 0 || wide->nodes == key->nodes) && strcmp(wide->user, key->user) == 0 &&
           strcmp(wide->name, key->name) == 0;
}

static void apply(const struct override *override, struct application *app)
{
    struct pattern mined = app->pattern;

    if (override->kind == APP_PINNED) {
        app->pattern = override->pattern;
        app->pattern.key = mined.key;
        app->pattern.runs = mined.runs;
        app->pattern.basis = BASIS_PINNED;
    }
    app->override = override->kind;
    app->status = override->kind == APP_PINNED ? APP_VALIDATED : APP_LIGHT;
    application_conclude(app, "%s by an administrator on %s, whatever the miner finds",
                         app_override_names[override->kind], units_time(override->set_s).text);
}

static bool apply_to_covered(struct overlay *overlay, const struct override *override,
                             const struct appkey *key)
{
    bool found = false;

    for (size_t i = 0; i < overlay->apps.count; i++) {
        if (covers(key, &overlay->apps.items[i].pattern.key)) {
            apply(override, &overlay->apps.items[i]);
            found = true;
        }
    }
    return found;
}

static int add_if_new(void *arg, const struct application *app, struct error *err)
{
    struct app_list *apps = arg;

    for (size_t i = 0; i < apps->count; i++)
        if (appkey_compare(&apps->items[i].pattern.key, &app->pattern.key) == 0)
            return 0;
    return app_list_add(apps, app, err);
}

static int add_named(struct overlay *overlay, const struct appkey *key, struct error *err)
{
    return kb_apps_mined_each(overlay->kb, key->user, key->name, true, add_if_new, &overlay->apps,
                              err);
}

/* One whose application has left the history is listed by itself. */
static int lay_over(void *arg, const struct override *override, struct error *err)
{
    struct overlay *overlay = arg;
    struct application alone = {.pattern.key = override->rekeyed};

    if (add_named(overlay, &override->pattern.key, err) < 0 ||
        add_named(overlay, &override->rekeyed, err) < 0)
        return -1;
    if (apply_to_covered(overlay, override, &override->pattern.key) ||
        apply_to_covered(overlay, override, &override->rekeyed))
        return 0;
    apply(override, &alone);
    return app_list_add(&overlay->apps, &alone, err);
}

int kb_apps_list(struct kb *kb, struct application **apps, size_t *count, struct error *err)
{
    struct overlay overlay = {.kb = kb};

    *apps = NULL;
    *count = 0;
    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status = kb_apps_mined_each(kb, NULL, NULL, false, app_list_add, &overlay.apps, err);

    if (status == 0)
        status = each_override(kb, lay_over, &overlay, err);
    kb_view_end(kb);
    if (status < 0) {
        free(overlay.apps.items);
        return -1;
    }
    applications_sort(overlay.apps.items, overlay.apps.count);
    *apps = overlay.apps.items;
    *count = overlay.apps.count;
    return 0;
}

static int merge_app(void *arg, const struct application *app, struct error *err)
{
    struct app_merge *merge = arg;

    while (merge->next != merge->end) {
        int order = appkey_compare(&merge->next->pattern.key, &app->pattern.key);

        if (order > 0)
            break;
        if (merge->visit(merge->arg, merge->next++, err) < 0)
            return -1;
        if (order == 0)
            return 0;
    }
    return merge->visit(merge->arg, app, err);
}

int kb_apps_each(struct kb *kb, kb_app_fn *visit, void *arg, struct error *err)
{
    struct application *apps;
    size_t count;

    if (kb_view_begin(kb, err) < 0)
        return -1;

    int status = kb_apps_list(kb, &apps, &count, err);
    struct app_merge merge = {apps, count ? apps + count : apps, visit, arg};

    if (status == 0)
        status = kb_apps_mined_each(kb, NULL, NULL, true, merge_app, &merge, err);
    while (status == 0 && merge.next != merge.end)
        status = visit(arg, merge.next++, err);
    kb_view_end(kb);
    free(apps);
    return status;
}

static int clear_if_covered(void *arg, const struct override *override, struct error *err)
{
    struct clearing *clearing = arg;

    if (!covers(clearing->key, &override->pattern.key) &&
        !covers(clearing->key, &override->rekeyed))
        return 0;
    clearing->count++;
    return db_run(clearing->kb, err, "DELETE FROM override WHERE id = ?", "i", override->id);
}

int kb_override_clear(struct kb *kb, const struct appkey *key, struct error *err)
{
    struct clearing clearing = {kb, key, 0};

    if (db_begin(kb, err) < 0 ||
        db_end(kb, each_override(kb, clear_if_covered, &clearing, err), err) < 0)
        return -1;
    return clearing.count;
}

int kb_override_set(struct kb *kb, enum app_override kind, const struct pattern *pattern,
                    double now_s, struct error *err)
{
    struct clearing clearing = {kb, &pattern->key, 0};
    char *line = record_encode("pattern", pattern_fields, pattern);
    int status = line ? db_begin(kb, err) : error_no_memory(err);

    if (status == 0) {
        status = each_override(kb, clear_if_covered, &clearing, err);
        if (status == 0)
            status = db_run(kb, err, "INSERT INTO override (pinned, set_s, line) VALUES (?, ?, ?)",
                            "ids", (int64_t)(kind == APP_PINNED), now_s, line);
        status = db_end(kb, status, err);
    }
    free(line);
    return status;
}
