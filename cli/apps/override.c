/* iogate apps pin, forget and reset. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "admin/pin_check.h"
#include "cli/apps/apps.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ended_jobs.h"
#include "miner/publish.h"
#include "statefiles/explain.h"

/* The application that a request means. */
struct choice {
    const struct apps_request *request;
    const struct appkey_rules *rules;
    struct pattern pattern; /* the key, and the pattern that it has now if it has one */
    size_t matches;
    bool generic;
};

/* Publishing must not wipe out a snapshot that was copied here by hand. Where nothing has been
 * mined at all, the configured rules apply. */
static int settle_mining(struct kb *kb, const struct config *config, struct mining *mining,
                         struct error *err)
{
    struct snapshot *published = snapshot_read(config->state_dir, NULL);
    int rc = kb_mining(kb, mining, err);

    if (rc == 0 && published && snapshot_mined_s(published) > mining->mined_s) {
        rc = miner_adopt(kb, published, err);
    } else if (rc == 0 && !*mining->method) {
        *mining = (struct mining){"none", clock_now_s(), config->settings->names};
        rc = kb_apps_replace(kb, mining, NULL, 0, err);
    }
    snapshot_destroy(published);
    return rc < 0 ? -1 : kb_mining(kb, mining, err);
}

static int consider(void *arg, const struct application *app, struct error *err)
{
    struct choice *choice = arg;

    (void)err;
    if (apps_selects(choice->request, choice->rules, &app->pattern.key) &&
        (choice->matches++ == 0 || strcmp(app->pattern.key.name, choice->request->name) == 0))
        choice->pattern = app->pattern;
    return 0;
}

static int choose(struct kb *kb, const struct apps_request *request,
                  const struct appkey_rules *rules, struct choice *choice, struct error *err)
{
    *choice = (struct choice){.request = request, .rules = rules};
    choice->generic =
        !appkey_of_job(&choice->pattern.key, rules, request->user, request->name, request->nodes);
    if (kb_apps_each(kb, consider, choice, err) < 0)
        return -1;
    if (request->nodes)
        choice->pattern.key.nodes = appkey_band(rules, request->nodes).least;
    return 0;
}

static bool take_number(const char *text, bool (*parse)(const char *, double *), double *value)
{
    return !text || (parse(text, value) && *value > 0);
}

static int take_pattern(const struct apps_request *request, struct pattern *pattern,
                        struct error *err)
{
    uint64_t footprint = pattern->footprint;

    if (request->filesystem && !TEXT_COPY(pattern->filesystem, request->filesystem))
        return error_set(err, "'%s' is too long for a file system's name", request->filesystem);
    if (!take_number(request->period, units_parse_duration, &pattern->period_s))
        return error_set(err, "--period takes a duration like 10m, not '%s'", request->period);
    if (!take_number(request->burst, units_parse_bytes, &pattern->burst_bytes))
        return error_set(err, "--burst takes a size like 64GB, not '%s'", request->burst);
    if (!take_number(request->rate, units_parse_rate, &pattern->burst_bytes_per_s))
        return error_set(err, "--rate takes a rate like 2GB/s, not '%s'", request->rate);
    if (request->footprint && (!units_parse_count(request->footprint, &footprint) ||
                               footprint == 0 || footprint > INT_MAX))
        return error_set(err, "--footprint takes a count of OSTs, not '%s'", request->footprint);
    if (request->filesystem)
        pattern->pool[0] = '\0';
    if (request->rate)
        pattern->peak_is_lower_bound = false;
    pattern->footprint = (int)footprint;
    pattern->steady = !(pattern->period_s > 0);
    return 0;
}

static int check_pin(const struct apps_request *request, const struct choice *choice,
                     struct error *err)
{
    const struct pattern *pattern = &choice->pattern;

    if (choice->generic)
        return error_set(err,
                         "'%s' is a generic name, and never grounds for a delay; its jobs need a "
                         "name of their own",
                         request->name);
    if (!request->nodes && choice->matches == 0)
        return error_set(err, "%s has no application named '%s'; to pin a new one, give --nodes",
                         request->user, request->name);
    if (!request->nodes && (choice->matches != 1 || pattern->key.nodes == 0))
        return error_set(err, "%zu applications of %s are named '%s'; give --nodes",
                         choice->matches, request->user, request->name);
    if (!*pattern->filesystem ||
        (pattern->burst_bytes_per_s > 0 ? pattern->footprint == 0
                                        : !(pattern->metadata_ops_per_s > 0)))
        return error_set(err, "the miner has no pattern for this application; give --filesystem, "
                              "--rate and --footprint, and for bursts --period and --burst");
    if (pattern->steady == (pattern->burst_bytes > 0))
        return error_set(err, "give --period and --burst together");
    if (pattern->burst_bytes > pattern->burst_bytes_per_s * pattern->period_s * 1.001)
        return error_set(err, "a burst of %s at %s outlasts the period of %s",
                         units_bytes(pattern->burst_bytes).text,
                         units_rate(pattern->burst_bytes_per_s).text,
                         units_duration(pattern->period_s).text);
    return 0;
}

static int pin(struct kb *kb, const struct apps_request *request, struct choice *choice,
               struct error *err)
{
    if (take_pattern(request, &choice->pattern, err) < 0 || check_pin(request, choice, err) < 0)
        return -1;
    return kb_override_set(kb, APP_PINNED, &choice->pattern, clock_now_s(), err);
}

static int forget(struct kb *kb, const struct apps_request *request, const struct choice *choice,
                  struct error *err)
{
    if (choice->matches == 0)
        return error_set(err, "%s has no such application; `iogate apps --all` lists them",
                         request->user);
    return kb_override_set(kb, APP_FORGOTTEN, &choice->pattern, clock_now_s(), err);
}

static int reset(struct kb *kb, const struct choice *choice, struct error *err)
{
    int cleared = kb_override_clear(kb, &choice->pattern.key, err);

    if (cleared == 0)
        return error_set(err, "this application has no pin or forget%s",
                         choice->pattern.key.nodes
                             ? " for this node count; one for all sizes is reset without --nodes"
                             : "");
    return cleared < 0 ? -1 : 0;
}

static void confirm(enum app_override kind, const struct pattern *pattern)
{
    const struct appkey *key = &pattern->key;
    char text[EXPLAIN_SIZE];

    printf("%s %s of %s on ",
           kind == APP_AS_MINED ? "reset"
           : kind == APP_PINNED ? "pinned"
                                : "forgot",
           TEXT_ESCAPED(key->name), TEXT_ESCAPED(key->user));
    if (key->nodes)
        printf("%u node%s: ", key->nodes, text_plural(key->nodes));
    else
        printf("any number of nodes: ");
    if (kind == APP_PINNED)
        explain_pattern(pattern, text);
    puts(kind == APP_PINNED      ? text
         : kind == APP_FORGOTTEN ? "it will not be delayed"
                                 : "the miner decides again");
}

static int change(struct kb *kb, const struct config *config, const struct apps_request *request,
                  enum app_override kind, struct error *err)
{
    struct mining mining;
    struct choice choice;

    if (settle_mining(kb, config, &mining, err) < 0 ||
        choose(kb, request, &mining.rules, &choice, err) < 0)
        return -1;
    if (kind != APP_PINNED && !request->nodes)
        choice.pattern.key.nodes = 0;
    if ((kind == APP_PINNED      ? pin(kb, request, &choice, err)
         : kind == APP_FORGOTTEN ? forget(kb, request, &choice, err)
                                 : reset(kb, &choice, err)) < 0)
        return -1;
    if (miner_publish(kb, config->state_dir, err) < 0 ||
        kb_io_history_publish(kb, config->state_dir, config->settings, err) < 0)
        return error_prefix(
            err, "stored, but the gate does not know of it until the next `iogate mine`");
    if (kind == APP_PINNED)
        pin_check(kb, config, &choice.pattern, choice.pattern.runs > 0);
    confirm(kind, &choice.pattern);
    return 0;
}

int apps_override(const struct cli *cli, const struct apps_request *request, enum app_override kind)
{
    struct error err;

    if (take_pattern(request, &(struct pattern){0}, &err) < 0)
        return cli_usage(cli, "%s", err.text);

    struct kb *kb = kb_open(cli->config.state_dir, KB_WRITE, &cli->config.settings->history, &err);
    int rc = kb ? change(kb, &cli->config, request, kind, &err) : -1;

    kb_close(kb);
    return rc < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}
