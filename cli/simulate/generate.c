/* iogate generate: writes the logs of a simulated site, and the truth about it. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/commands.h"
#include "common/text.h"
#include "common/units.h"
#include "simulator/logs/site_files.h"

#define MAX_KEYS 64

/* The options as they were typed; NULL where they were not. */
struct request {
    const char *seed, *osts, *capacity, *days, *duration, *step, *start, *filesystem, *placement;
    const char *apps[SITE_KINDS];
    const char *keys;
    bool no_background;
};

static const char *const kind_options[SITE_KINDS] = {
    [SITE_HEAVY] = "heavy",
    [SITE_BENCHMARK] = "benchmarks",
    [SITE_TOO_FEW_RUNS] = "too-few-runs",
    [SITE_ONE_OFF] = "one-offs",
    [SITE_SHADOW] = "shadows",
    [SITE_READER] = "readers",
    [SITE_LOADER] = "loaders",
    [SITE_STREAMER] = "streamers",
    [SITE_ALTERNATOR] = "alternators",
    [SITE_LIGHT] = "light",
};

static int parse_count(const char *option, const char *text, int *value, struct error *err)
{
    uint64_t count;

    if (!text)
        return 0;
    if (!units_parse_count(text, &count) || count > INT_MAX)
        return error_set(err, "--%s: '%s' is not a whole number below 2^31", option, text);
    *value = (int)count;
    return 0;
}

static int parse_seconds(const char *option, const char *text, int64_t *value, struct error *err)
{
    double seconds;

    if (!text)
        return 0;
    if (!units_parse_duration(text, &seconds) || seconds != floor(seconds))
        return error_set(err, "--%s: '%s' is not whole seconds, such as 30s or 12h", option, text);
    *value = (int64_t)fmin(seconds, SITE_MAX_DURATION_S + 1);
    return 0;
}

static int parse_start(const char *text, int64_t *start_s, struct error *err)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    uint64_t epoch_s;
    int day = parts.tm_mday;

    if (units_parse_count(text, &epoch_s) && epoch_s <= INT64_MAX) {
        *start_s = (int64_t)epoch_s;
        return 0;
    }
    if (rest && *rest == 'T')
        rest = strptime(rest, "T%H:%M:%S", &parts);
    *start_s = timegm(&parts);
    if (!rest || *rest || parts.tm_mday != day)
        return error_set(err, "--start: '%s' is neither epoch seconds nor YYYY-MM-DD[THH:MM:SS]",
                         text);
    return 0;
}

static int parse_times(const struct request *request, struct site_options *options,
                       struct error *err)
{
    double days;

    if (request->days && request->duration)
        return error_set(err, "give --days or --duration, not both");
    if (request->days) {
        if (!units_parse_real(request->days, &days) || !(days > 0))
            return error_set(err, "--days: '%s' is not a positive number", request->days);
        options->duration_s = llround(fmin(days * 86400, SITE_MAX_DURATION_S + 1));
    }
    if (parse_seconds("duration", request->duration, &options->duration_s, err) < 0 ||
        parse_seconds("step", request->step, &options->step_s, err) < 0)
        return -1;
    return request->start ? parse_start(request->start, &options->start_s, err) : 0;
}

static int parse_storage(const struct request *request, struct site_options *options,
                         struct error *err)
{
    const char *placement = request->placement ? request->placement : "consecutive";

    if (request->filesystem)
        options->filesystem = request->filesystem;
    options->background = !request->no_background;
    options->scattered = strcmp(placement, "scattered") == 0;
    if (!options->scattered && strcmp(placement, "consecutive") != 0)
        return error_set(err, "--placement: '%s' is neither consecutive nor scattered", placement);
    if (request->capacity &&
        !units_parse_rate(request->capacity, &options->ost_capacity_bytes_per_s))
        return error_set(err, "--ost-capacity: '%s' is not a rate, such as 500MB/s",
                         request->capacity);
    return parse_count("osts", request->osts, &options->osts, err);
}

/* Cuts up `text`. The name may hold colons. */
static int parse_key(char *text, struct appkey *key, struct error *err)
{
    char *first = strchr(text, ':'), *last = strrchr(text, ':');
    int nodes = 0;

    if (!first || first == last)
        return error_set(err, "--app: '%s' is not USER:NAME:NODES", text);
    if (strchr(text, '|') || strcmp(text, TEXT_ESCAPED(text)) != 0)
        return error_set(err, "--app: '%s' cannot stand in a job log", text);
    if (parse_count("app", last + 1, &nodes, err) < 0)
        return -1;
    *first = *last = '\0';
    appkey_make(key, text, first + 1, nodes);
    return 0;
}

static int parse_keys(const char *list, struct appkey *keys, size_t *count, struct error *err)
{
    char *copy = strdup(list), *rest = copy;
    int status = copy ? 0 : error_no_memory(err);

    while (status == 0 && rest) {
        if (*count == MAX_KEYS)
            status = error_set(err, "--app: at most %d applications", MAX_KEYS);
        else
            status = parse_key(strsep(&rest, ","), &keys[(*count)++], err);
    }
    free(copy);
    return status;
}

static int parse_request(const struct request *request, struct site_options *options,
                         struct appkey *keys, struct error *err)
{
    int seed = (int)options->seed;

    if (parse_count("seed", request->seed, &seed, err) < 0 ||
        parse_times(request, options, err) < 0 || parse_storage(request, options, err) < 0)
        return -1;
    options->seed = seed;
    for (int kind = 0; kind < SITE_KINDS; kind++)
        if (parse_count(kind_options[kind], request->apps[kind], &options->apps[kind], err) < 0)
            return -1;
    options->keys = keys;
    if (request->keys && parse_keys(request->keys, keys, &options->key_count, err) < 0)
        return -1;
    return site_check(options, err);
}

static int read_request(struct cli *cli, struct request *request)
{
#define VALUE(name, value_name, help, member)             \
    {                                                     \
        name, value_name, help, .value = &request->member \
    }
#define KIND(kind, help) VALUE(kind_options[kind], "N", help, apps[kind])
    const struct cli_option options[] = {
        VALUE("seed", "N", "the same seed and options give the same site (1)", seed),
        VALUE("days", "N", "length of the history (5)", days),
        VALUE("duration", "DURATION", "the same in any unit, such as 12h", duration),
        VALUE("step", "DURATION", "between two readings of the counters (5s)", step),
        VALUE("start", "WHEN", "epoch seconds, or a date in UTC (2026-01-05)", start),
        VALUE("filesystem", "NAME", "the file system's name (scratch)", filesystem),
        VALUE("osts", "N", "number of OSTs (32)", osts),
        VALUE("ost-capacity", "RATE", "of each OST (500MB/s)", capacity),
        VALUE("placement", "HOW", "a burst's OSTs: consecutive (default) or scattered", placement),
        {"no-background", NULL, "leave out traffic of no job", .flag = &request->no_background},
        KIND(SITE_HEAVY, "heavy applications (12)"),
        KIND(SITE_LIGHT, "applications without I/O (300)"),
        KIND(SITE_SHADOW, "light ones that run inside a heavy one (5 per 12 heavy)"),
        KIND(SITE_TOO_FEW_RUNS, "heavy ones that run three times (1 per 4 heavy)"),
        KIND(SITE_ONE_OFF, "heavy ones that run once (2 per heavy)"),
        KIND(SITE_BENCHMARK, "fixed IOR sequences (1 per 4 heavy, at most 3)"),
        KIND(SITE_READER, "heavy ones whose bursts are reads (0)"),
        KIND(SITE_LOADER, "heavy ones with a start-up read (0)"),
        KIND(SITE_STREAMER, "heavy ones that write steadily (0)"),
        KIND(SITE_ALTERNATOR, "heavy ones with two sizes of burst in turn (0)"),
        VALUE("app", "USER:NAME:NODES", "a heavy application's key; several with commas", keys),
        {0},
    };
#undef KIND
#undef VALUE

    return cli_parse(cli, options);
}

static int run(struct cli *cli)
{
    struct request request = {0};
    struct site_options options = site_defaults();
    struct appkey keys[MAX_KEYS];
    struct site *site;
    struct error err;
    int status = read_request(cli, &request);

    if (status != CLI_PROCEED)
        return status;
    if (parse_request(&request, &options, keys, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    site = site_create(&options, &err);
    status =
        site && site_write_files(site, cli->operands[0], &err) == 0 ? EXIT_SUCCESS : cli_fail(&err);
    site_destroy(site);
    return status;
}

const struct command command_generate = {
    .name = "generate",
    .operands = "DIR",
    .summary = "Write the logs of a simulated site, and the truth about it",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
