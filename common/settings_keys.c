/* Every configuration key: its name, default and range, and the rules between keys. */
#include "common/settings_keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/array.h"
#include "common/hostlist.h"
#include "common/jobid_pattern.h"
#include "common/settings.h"
#include "common/wildcard.h"

#define HOUR 3600.0
#define DAY 86400.0

/* clang-format off */
#define AT(owner, member) \
    .offset = offsetof(struct owner, member), .size = MEMBER_SIZE(struct owner, member)
#define NUMBER(name, kind, owner, member, preset, least, most) \
    {name, SETTING_##kind, AT(owner, member), .fallback = (preset), .min = (least), .max = (most)}
#define TEXT(name, owner, member, preset) \
    {name, SETTING_TEXT, AT(owner, member), .fallback = (preset)}
#define CHOICE(name, owner, member, preset, words) \
    {name, SETTING_CHOICE, AT(owner, member), .fallback = (preset), .choices = (words)}
#define SECTION(name, owner, member, table) \
    {name, SETTING_SECTION, AT(owner, member), .below = (table)}
#define LIST(name, owner, member, count, item) \
    {name, SETTING_LIST, AT(owner, member), .below = &(item), \
     .count_offset = offsetof(struct owner, count)}
#define SECTION_ITEM(owner, table) \
    {"", SETTING_SECTION, .size = sizeof(struct owner), .below = (table)}
/* clang-format on */

static const struct setting pool_keys[] = {
    TEXT("name", pool_settings, name, NULL),
    TEXT("osts", pool_settings, osts, NULL),
    NUMBER("ost_capacity", RATE, pool_settings, ost_capacity_bytes_per_s, NULL, 0, 1e13),
    {0},
};
static const struct setting pool_item = SECTION_ITEM(pool_settings, pool_keys);

static const struct setting filesystem_keys[] = {
    TEXT("name", filesystem_settings, name, NULL),
    TEXT("mount", filesystem_settings, mount, NULL),
    NUMBER("ost_capacity", RATE, filesystem_settings, ost_capacity_bytes_per_s, NULL, 0, 1e13),
    NUMBER("metadata_capacity", REAL, filesystem_settings, metadata_capacity_ops_per_s, NULL, 0,
           1e9),
    NUMBER("metadata_storm", REAL, filesystem_settings, metadata_storm_ops_per_s, NULL, 0, 1e9),
    LIST("pools", filesystem_settings, pools, pool_count, pool_item),
    {0},
};
static const struct setting filesystem_item = SECTION_ITEM(filesystem_settings, filesystem_keys);

static const char *const source_types[] = {"command",   "stdin",      "spool",    "lustre",
                                           "diskstats", "prometheus", "exporter", NULL};
static const struct setting source_keys[] = {
    CHOICE("type", source_settings, type, "command", source_types),
    TEXT("command", source_settings, command, NULL),
    TEXT("path", source_settings, path, NULL),
    TEXT("url", source_settings, url, NULL),
    TEXT("selector", source_settings, selector, NULL),
    TEXT("ca_file", source_settings, ca_file, NULL),
    TEXT("token_file", source_settings, token_file, NULL),
    NUMBER("job_stats", FLAG, source_settings, job_stats, "false", 0, 1),
    TEXT("devices", source_settings, devices, NULL),
    TEXT("filesystem", source_settings, filesystem, NULL),
    NUMBER("interval", DURATION, source_settings, interval_s, "5s", 0.1, HOUR),
    NUMBER("timeout", DURATION, source_settings, timeout_s, "30s", 0.1, HOUR),
    {0},
};
static const struct setting source_item = SECTION_ITEM(source_settings, source_keys);

static const struct setting history_keys[] = {
    TEXT("timezone", history_settings, timezone, NULL),
    NUMBER("max_gap", DURATION, history_settings, max_gap_s, "15m", 1, DAY),
    NUMBER("flush_interval", DURATION, history_settings, flush_interval_s, "1m", 0.1, HOUR),
    TEXT("jobid_pattern", history_settings, jobid_pattern, "%j"),
    {0},
};

static const struct setting load_keys[] = {
    NUMBER("ost_capacity", RATE, load_settings, ost_capacity_bytes_per_s, NULL, 0, 1e13),
    NUMBER("window", DURATION, load_settings, window_s, "5m", 1, HOUR),
    NUMBER("windows", INTEGER, load_settings, windows, "4", 1, SETTINGS_MAX_WINDOWS),
    NUMBER("bands", INTEGER, load_settings, bands, "16", 2, SETTINGS_MAX_BANDS),
    NUMBER("stale_after", DURATION, load_settings, stale_after_s, "3m", 1, HOUR),
    NUMBER("nearly_full", REAL, load_settings, nearly_full, "0.9", 0.1, 1),
    NUMBER("slow_factor", REAL, load_settings, slow_factor, "3", 1.1, 1000),
    NUMBER("storm_factor", REAL, load_settings, storm_factor, "5", 1.1, 1000),
    NUMBER("sstat_per_minute", INTEGER, load_settings, sstat_per_minute, "120", 0, 6000),
    {0},
};

static const struct setting fold_keys[] = {
    TEXT("match", appkey_fold, match, NULL),
    TEXT("as", appkey_fold, as, NULL),
    TEXT("user", appkey_fold, user, NULL),
    {0},
};
static const struct setting fold_item = SECTION_ITEM(appkey_fold, fold_keys);
static const struct setting generic_item = {"", SETTING_TEXT, .size = APPKEY_PATTERN_SIZE};
static const struct setting edge_item = {"", SETTING_INTEGER, .size = sizeof(int), .min = 1,
                                         .max = 1e9};
static const struct setting names_keys[] = {
    LIST("fold", appkey_rules, folds, fold_count, fold_item),
    NUMBER("fold_numbers", FLAG, appkey_rules, fold_numbers, "false", 0, 1),
    LIST("generic", appkey_rules, generic, generic_count, generic_item),
    LIST("node_bands", appkey_rules, band_edges, band_edge_count, edge_item),
    {0},
};

static const struct setting miner_keys[] = {
    NUMBER("min_runs", INTEGER, miner_settings, min_runs, "5", 2, 1000),
    NUMBER("min_support", REAL, miner_settings, min_support, "0.6", 0.1, 1),
    NUMBER("darshan_runs", INTEGER, miner_settings, darshan_runs, "1", 1, 1000),
    NUMBER("scope_periods", INTEGER, miner_settings, scope_periods, "5", 1, 50),
    NUMBER("max_age", DURATION, miner_settings, max_age_s, "90d", HOUR, 3650 * DAY),
    {0},
};

static const struct setting weight_item = {"", SETTING_REAL, .size = sizeof(double), .max = 1000};
static const struct setting aid_keys[] = {
    NUMBER("impact_factor", REAL, aid_settings, impact_factor, "1.5", 1, 100),
    LIST("weights", aid_settings, weights, weight_count, weight_item),
    {0},
};

static const struct setting name_item = {"", SETTING_TEXT, .size = SETTINGS_NAME_SIZE};
static const struct setting exempt_keys[] = {
    LIST("qos", exempt_settings, qos.names, qos.count, name_item),
    LIST("partitions", exempt_settings, partitions.names, partitions.count, name_item),
    LIST("accounts", exempt_settings, accounts.names, accounts.count, name_item),
    LIST("reservations", exempt_settings, reservations.names, reservations.count, name_item),
    LIST("users", exempt_settings, users.names, users.count, name_item),
    NUMBER("interactive", FLAG, exempt_settings, interactive, "true", 0, 1),
    NUMBER("deadlines", FLAG, exempt_settings, deadlines, "true", 0, 1),
    {0},
};
static const struct setting enforce_keys[] = {
    LIST("partitions", enforce_settings, partitions.names, partitions.count, name_item),
    LIST("accounts", enforce_settings, accounts.names, accounts.count, name_item),
    LIST("users", enforce_settings, users.names, users.count, name_item),
    {0},
};
static const struct setting cap_keys[] = {
    TEXT("user", share_cap, user, NULL),
    TEXT("account", share_cap, account, NULL),
    TEXT("filesystem", share_cap, filesystem, NULL),
    NUMBER("share", REAL, share_cap, share, NULL, 0.001, 1),
    {0},
};
static const struct setting cap_item = SECTION_ITEM(share_cap, cap_keys);

static const char *const policy_rules[] = {"aid", "default", NULL};
static const struct setting policy_keys[] = {
    CHOICE("rule", policy_settings, rule, "default", policy_rules),
    NUMBER("max_delay", DURATION, policy_settings, max_delay_s, "4h", 1, 7 * DAY),
    NUMBER("max_delayed_jobs", INTEGER, policy_settings, max_delayed_jobs, "50", 1, 10000),
    NUMBER("release_spacing", DURATION, policy_settings, release_spacing_s, "30s", 0, HOUR),
    NUMBER("wide_share", REAL, policy_settings, wide_share, "0.25", 0, 1),
    NUMBER("stagger", FLAG, policy_settings, stagger, "true", 0, 1),
    NUMBER("load_limit", REAL, policy_settings, load_limit, "0.6", 0.01, 1),
    NUMBER("tolerated_slowdown", REAL, policy_settings, tolerated_slowdown, "1.3", 1, 100),
    NUMBER("idle_cost", REAL, policy_settings, idle_cost, SETTING_AUTO, 0, 1),
    NUMBER("slow_start", DURATION, policy_settings, slow_start_s, "4m30s", 0, HOUR),
    NUMBER("client_buffer", BYTES, policy_settings, client_buffer_bytes, "0", 0, 1e13),
    SECTION("exempt", policy_settings, exempt, exempt_keys),
    SECTION("enforce", policy_settings, enforce, enforce_keys),
    LIST("share_caps", policy_settings, caps, cap_count, cap_item),
    SECTION("aid", policy_settings, aid, aid_keys),
    {0},
};

static const struct setting basis_keys[] = {
    NUMBER("pinned", FLAG, basis_settings, pinned, "true", 0, 1),
    NUMBER("running", FLAG, basis_settings, running, "true", 0, 1),
    NUMBER("mined", FLAG, basis_settings, mined, "true", 0, 1),
    NUMBER("history", FLAG, basis_settings, history, "true", 0, 1),
    NUMBER("similar", FLAG, basis_settings, similar, "true", 0, 1),
    NUMBER("declared", FLAG, basis_settings, declared, "true", 0, 1),
    {0},
};
static const struct setting forecast_keys[] = {
    SECTION("bases", forecast_settings, bases, basis_keys),
    NUMBER("heavy_rate", RATE, forecast_settings, heavy_bytes_per_s, NULL, 0, 1e13),
    NUMBER("heavy_metadata", REAL, forecast_settings, heavy_ops_per_s, "1000", 1, 1e9),
    NUMBER("max_age", DURATION, forecast_settings, max_age_s, "90d", HOUR, 3650 * DAY),
    NUMBER("sacct_interval", DURATION, forecast_settings, sacct_interval_s, "2m", 0, DAY),
    TEXT("filesystem", forecast_settings, filesystem, NULL),
    {0},
};

static const struct setting throttle_keys[] = {
    TEXT("command", throttle_settings, command, NULL),
    TEXT("oss", throttle_settings, oss, NULL),
    TEXT("mds", throttle_settings, mds, NULL),
    NUMBER("min_requests", INTEGER, throttle_settings, min_requests, "2", 1, 65534),
    NUMBER("cpu_partitions", INTEGER, throttle_settings, cpu_partitions, "1", 1, 1024),
    NUMBER("interval", DURATION, throttle_settings, interval_s, "30s", 0.1, 600),
    {0},
};

static const struct setting root_keys[] = {
    LIST("filesystems", settings, filesystems, filesystem_count, filesystem_item),
    LIST("sources", settings, sources, source_count, source_item),
    SECTION("history", settings, history, history_keys),
    SECTION("load", settings, load, load_keys),
    SECTION("names", settings, names, names_keys),
    SECTION("miner", settings, miner, miner_keys),
    SECTION("forecast", settings, forecast, forecast_keys),
    SECTION("policy", settings, policy, policy_keys),
    SECTION("throttle", settings, throttle, throttle_keys),
    {0},
};

const struct setting settings_root = SECTION_ITEM(settings, root_keys);

static int check_pools(const struct settings *settings, size_t index, char *key, struct error *err)
{
    const struct filesystem_settings *filesystem = &settings->filesystems[index];

    for (size_t i = 0; i < filesystem->pool_count; i++) {
        snprintf(key, SETTINGS_KEY_SIZE, "filesystems.%zu.pools.%zu", index, i);
        if (settings_check_pool(&filesystem->pools[i], err) < 0)
            return -1;
        for (size_t j = 0; j < i; j++)
            if (strcmp(filesystem->pools[i].name, filesystem->pools[j].name) == 0)
                return error_set(err, "pool '%s' is listed twice", filesystem->pools[i].name);
    }
    return 0;
}

static int check_filesystems(const struct settings *settings, char *key, struct error *err)
{
    for (size_t i = 0; i < settings->filesystem_count; i++) {
        const char *name = settings->filesystems[i].name;

        snprintf(key, SETTINGS_KEY_SIZE, "filesystems.%zu", i);
        if (!*name)
            return error_set(err, "a file system needs a name");
        for (const char *c = name; *c; c++)
            if (!isalnum((unsigned char)*c) && !strchr("_.:-", *c))
                return error_set(err, "'%s' is not a file system's name, as in scratch-OST001f",
                                 name);
        for (size_t j = 0; j < i; j++)
            if (strcmp(name, settings->filesystems[j].name) == 0)
                return error_set(err, "file system '%s' is listed twice", name);
        if (check_pools(settings, i, key, err) < 0)
            return -1;
    }
    return 0;
}

int settings_check_url(const char *url, struct error *err)
{
    const char *host = strncmp(url, "http://", 7) == 0    ? url + 7
                       : strncmp(url, "https://", 8) == 0 ? url + 8
                                                          : "";
    size_t length = strcspn(host, "/?#");

    if (length == 0)
        return error_set(err, "a URL that starts with http:// or https:// is needed");
    if (memchr(host, '@', length))
        return error_set(err, "a URL must hold no user or password: use a token file");
    return 0;
}

static int check_web_source(const struct source_settings *source, struct error *err)
{
    if (source->type != SOURCE_PROMETHEUS && (*source->selector || source->job_stats))
        return error_set(err, "only a source of type prometheus takes selector and job_stats");
    if (source->type == SOURCE_PROMETHEUS || source->type == SOURCE_EXPORTER)
        return settings_check_url(source->url, err);
    if (*source->url || *source->ca_file || *source->token_file)
        return error_set(err, "a source with a url needs the type prometheus or exporter");
    return 0;
}

static int check_sources(const struct settings *settings, char *key, struct error *err)
{
    size_t readers_of_stdin = 0;

    for (size_t i = 0; i < settings->source_count; i++) {
        const struct source_settings *source = &settings->sources[i];

        snprintf(key, SETTINGS_KEY_SIZE, "sources.%zu", i);
        if (check_web_source(source, err) < 0)
            return -1;
        if (source->type == SOURCE_COMMAND && !*source->command)
            return error_set(err, "a source needs a command, or another type");
        if (source->type != SOURCE_COMMAND && *source->command)
            return error_set(err, "a source of type %s takes no command",
                             source_types[source->type]);
        if (source->type == SOURCE_SPOOL && !*source->path)
            return error_set(err, "a source of type spool needs a path");
        if (source->type == SOURCE_STDIN && readers_of_stdin++ > 0)
            return error_set(err, "only one source can read standard input");
        if (source->type != SOURCE_STDIN && source->interval_s >= settings->load.stale_after_s)
            return error_set(err, "the interval must be shorter than load.stale_after, or the "
                                  "load is stale between readings");
    }
    return 0;
}

static int check_fold(const struct appkey_fold *fold, struct error *err)
{
    int stars = wildcard_check(fold->match, err);
    int used = stars >= 0 && *fold->as ? wildcard_check(fold->as, err) : 0;

    if (stars < 0 || used < 0)
        return error_prefix(err, "%s", stars < 0 ? "match" : "as");
    if (used > stars)
        return error_set(err, "'%s' has more stars than '%s' can fill", fold->as, fold->match);
    return 0;
}

static int check_names(const struct appkey_rules *names, char *key, struct error *err)
{
    for (size_t i = 0; i < names->fold_count; i++) {
        snprintf(key, SETTINGS_KEY_SIZE, "names.fold.%zu", i);
        if (check_fold(&names->folds[i], err) < 0)
            return -1;
    }
    for (size_t i = 0; i < names->generic_count; i++) {
        snprintf(key, SETTINGS_KEY_SIZE, "names.generic.%zu", i);
        if (wildcard_check(names->generic[i], err) < 0)
            return -1;
    }
    snprintf(key, SETTINGS_KEY_SIZE, "names.node_bands");
    if (names->band_edge_count == 1)
        return error_set(err, "a band lies between two node counts; give at least two");
    for (size_t i = 1; i < names->band_edge_count; i++)
        if (names->band_edges[i] <= names->band_edges[i - 1])
            return error_set(err, "the node counts must ascend");
    return 0;
}

static int check_policy(const struct settings *settings, char *key, struct error *err)
{
    size_t weights = settings->policy.aid.weight_count;

    for (size_t i = 0; i < settings->policy.cap_count; i++) {
        const struct share_cap *cap = &settings->policy.caps[i];

        snprintf(key, SETTINGS_KEY_SIZE, "policy.share_caps.%zu", i);
        if (!*cap->user == !*cap->account)
            return error_set(err, "a cap needs either a user or an account");
        if (cap->share == 0)
            return error_set(err, "a cap needs a share, such as 0.25");
    }
    snprintf(key, SETTINGS_KEY_SIZE, "policy.aid.weights");
    if (weights > 0 && weights != (size_t)settings->load.bands)
        return error_set(err, "%zu weights for %d bands: give one for each of load.bands", weights,
                         settings->load.bands);
    return 0;
}

static int check_throttle(const struct throttle_settings *throttle, char *key, struct error *err)
{
    const char *const lists[][2] = {{"throttle.oss", throttle->oss},
                                    {"throttle.mds", throttle->mds}};
    uint32_t count;

    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        snprintf(key, SETTINGS_KEY_SIZE, "%s", lists[i][0]);
        if (*lists[i][1] && (*lists[i][1] == '-' || !hostlist_count(lists[i][1], &count)))
            return error_set(err, "%s is not a list of hosts, such as oss[01-08]", key);
    }
    snprintf(key, SETTINGS_KEY_SIZE, "throttle.command");
    if (*throttle->command && !*throttle->oss && !*throttle->mds)
        return error_set(err, "throttle.command needs servers in throttle.oss or throttle.mds");
    if (*throttle->command && !strstr(throttle->command, "$2") && !strstr(throttle->command, "$@"))
        return error_set(err,
                         "throttle.command must run $2 on the server $1, as in: ssh \"$1\" \"$2\"");
    return 0;
}

bool settings_is_daemon_key(const char *key)
{
    return strncmp(key, "sources.", strlen("sources.")) == 0 ||
           strncmp(key, "throttle.", strlen("throttle.")) == 0;
}

int settings_check(const struct settings *settings, char key[SETTINGS_KEY_SIZE], struct error *err)
{
    if (check_filesystems(settings, key, err) < 0 || check_sources(settings, key, err) < 0)
        return -1;
    if (jobid_pattern_check(settings->history.jobid_pattern, err) < 0) {
        snprintf(key, SETTINGS_KEY_SIZE, "history.jobid_pattern");
        return -1;
    }
    if (check_names(&settings->names, key, err) < 0)
        return -1;
    return check_policy(settings, key, err) < 0 ? -1
                                                : check_throttle(&settings->throttle, key, err);
}
