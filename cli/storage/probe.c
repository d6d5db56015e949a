/* iogate probe: real, bounded, timed writes and reads. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/probe/burst.h"
#include "analysis/probe/probe.h"
#include "analysis/probe/quartiles.h"
#include "analysis/storage/stragglers.h"
#include "cli/commands.h"
#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/import/import.h"

#define MAX_BURST_BYTES 0x1p34
#define MAX_REPEATS 100000

struct request {
    const char *sizes, *concurrency, *layout, *repeats, *max_time, *max_bytes;
    bool lfs, raw;
};

static volatile sig_atomic_t interrupted;

static void note_signal(int number)
{
    interrupted = number;
}

/* The default action could strike in the moment that a file still has its name. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

static bool parse_list(const char *text, bool (*parse)(const char *, double *), double most,
                       double *values, size_t *count)
{
    char copy[512], *rest = copy;

    if (!TEXT_COPY(copy, text))
        return false;
    for (*count = 0; rest; ++*count) {
        double *value = &values[*count];

        if (*count == PROBE_MAX_CHOICES || !parse(strsep(&rest, ","), value) || *value < 1 ||
            *value > most || *value != floor(*value))
            return false;
    }
    return true;
}

static int make_plan(const struct cli *cli, const struct request *request, struct probe_plan *plan)
{
    plan->separate =
        strcmp(request->layout, "separate") == 0 || strcmp(request->layout, "both") == 0;
    plan->shared = strcmp(request->layout, "shared") == 0 || strcmp(request->layout, "both") == 0;
    if (!parse_list(request->sizes, units_parse_bytes, MAX_BURST_BYTES, plan->sizes,
                    &plan->size_count))
        return cli_usage(cli, "--sizes takes up to %d sizes from 1B to 16GiB, parted by commas",
                         PROBE_MAX_CHOICES);
    if (!parse_list(request->concurrency, units_parse_real, BURST_MAX_CONCURRENCY,
                    plan->concurrencies, &plan->concurrency_count))
        return cli_usage(cli, "--concurrency takes numbers from 1 to %d, parted by commas",
                         BURST_MAX_CONCURRENCY);
    if (!plan->separate && !plan->shared)
        return cli_usage(cli, "--layout takes separate, shared or both");
    if (!units_parse_count(request->repeats, &plan->repeats) || plan->repeats < 1 ||
        plan->repeats > MAX_REPEATS)
        return cli_usage(cli, "--repeats takes a number from 1 to %d", MAX_REPEATS);
    if (!units_parse_duration(request->max_time, &plan->max_s))
        return cli_usage(cli, "--max-time takes a duration such as 10m");
    if (!units_parse_bytes(request->max_bytes, &plan->max_bytes))
        return cli_usage(cli, "--max-bytes takes a size such as 100GB");
    return CLI_PROCEED;
}

static void put_kind(struct listing *listing, const struct probe_sample *sample)
{
    listing_text(listing, sample->target);
    listing_text(listing, sample->read ? "read" : "write");
    listing_bytes(listing, (double)sample->bytes);
    listing_count(listing, sample->concurrency);
    listing_text(listing, sample->shared ? "shared" : "separate");
}

static int list_samples(enum listing_format format, const struct probe_result *result,
                        struct error *err)
{
    static const char *const columns[] = {"+time",       "task",   "target",  "operation", "bytes",
                                          "concurrency", "layout", "seconds", NULL};
    struct listing *listing = listing_create(format, columns);

    for (size_t i = 0; i < result->count; i++) {
        listing_real(listing, round(result->samples[i].time_s * 1e6) / 1e6);
        listing_count(listing, result->samples[i].task);
        put_kind(listing, &result->samples[i]);
        listing_real(listing, result->samples[i].seconds);
    }
    return listing_finish(listing, err);
}

static double peak_of(const struct probe_quartiles *groups, size_t count, bool read)
{
    double peak = 0;

    for (size_t i = 0; i < count; i++)
        peak = groups[i].kind.read == read ? fmax(peak, groups[i].most) : peak;
    return peak;
}

/* Effective bandwidth (Xie et al. 2012, III) is a share of the peak, here the best burst on any
 * target. */
static int list_spreads(enum listing_format format, struct probe_result *result, struct error *err)
{
    static const char *const columns[] = {"target",
                                          "operation",
                                          "bytes",
                                          "concurrency",
                                          "layout",
                                          "samples",
                                          "min_bytes_per_s",
                                          "+p25_bytes_per_s",
                                          "median_bytes_per_s",
                                          "+p75_bytes_per_s",
                                          "max_bytes_per_s",
                                          "effective_bandwidth",
                                          NULL};
    size_t count;
    struct probe_quartiles *groups = probe_quartiles_of(result->samples, result->count, &count);
    const double peaks[] = {peak_of(groups, count, false), peak_of(groups, count, true)};
    struct listing *listing;

    if (!groups)
        return error_no_memory(err);
    listing = listing_create(format, columns);
    for (size_t i = 0; i < count; i++) {
        const struct probe_quartiles *group = &groups[i];

        put_kind(listing, &group->kind);
        listing_count(listing, group->samples);
        listing_rate(listing, group->least);
        listing_rate(listing, group->lower_quartile);
        listing_rate(listing, group->median);
        listing_rate(listing, group->upper_quartile);
        listing_rate(listing, group->most);
        listing_real(listing, group->median / peaks[group->kind.read]);
    }
    free(groups);
    return listing_finish(listing, err);
}

static int store(const struct config *config, const struct probe_result *result, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, KB_WRITE, &config->settings->history, err);
    struct kb_import *import = kb ? kb_import_begin(kb, err) : NULL;
    struct record_sink sink = kb_import_sink(import);
    int status = import ? 0 : -1;

    for (size_t i = 0; status == 0 && i < result->count; i++)
        status = sink.probe(sink.arg, &result->samples[i], err);
    if (status == 0)
        status = kb_import_commit(import, NULL, err);
    kb_import_destroy(import);
    if (status == 0)
        status = stragglers_publish(kb, config->settings, clock_now_s(), err);
    kb_close(kb);
    return status < 0
               ? error_prefix(err,
                              "the results are not stored (--raw prints them for 'iogate import')")
               : 0;
}

/* Tasks on other nodes must not write the knowledge base. */
static int conclude(const struct cli *cli, bool raw, struct probe_result *result, struct error *err)
{
    if (result->count == 0)
        return error_set(err, "no burst was run: raise --max-bytes or --max-time");
    if (result->cut_short)
        diag_warning("stopped early, by %s",
                     interrupted ? "a signal" : "--max-time or --max-bytes");
    if (raw)
        return list_samples(cli->format, result, err);
    if (list_spreads(cli->format, result, err) < 0)
        return -1;
    if (result->tasks == 1)
        return store(&cli->config, result, err);
    diag_note("under srun nothing is stored; for that, pipe --raw --csv into 'iogate import -'");
    return 0;
}

static int run(struct cli *cli)
{
    struct request request = {"4MiB,32MiB", "1,4", "both", "3", "10m", "100GB", false, false};
    const struct cli_option options[] = {
        {"sizes", "A,B", "the bytes of each writer in a burst (4MiB,32MiB)",
         .value = &request.sizes},
        {"concurrency", "A,B", "writers at once (1,4)", .value = &request.concurrency},
        {"layout", "HOW", "separate files, one shared file, or both (both)",
         .value = &request.layout},
        {"repeats", "N", "of each kind of burst on each target (3)", .value = &request.repeats},
        {"max-time", "DURATION", "start no burst after this long (10m)",
         .value = &request.max_time},
        {"max-bytes", "SIZE", "write no more than this in all (100GB)",
         .value = &request.max_bytes},
        {"lfs", NULL, "go by lfs even where the folder does not look like Lustre",
         .flag = &request.lfs},
        {"raw", NULL, "list each burst, for 'iogate import', and store nothing",
         .flag = &request.raw},
        {0},
    };
    struct probe_plan plan = {.interrupted = &interrupted};
    struct probe_result result = {0};
    int status = cli_parse(cli, options);
    struct error err;

    if (status != CLI_PROCEED || (status = make_plan(cli, &request, &plan)) != CLI_PROCEED)
        return status;
    status = 0;
    for (int i = 0; status == 0 && i < cli->operand_count; i++)
        status = probe_targets_add(&plan.targets, cli->operands[i], request.lfs, &err);
    catch_signals();
    if (status == 0)
        status = probe_run(&plan, &result, &err);
    if (status == 0 && result.rank == 0)
        status = conclude(cli, request.raw, &result, &err);
    free(result.samples);
    free(plan.targets.items);
    return status < 0 ? cli_fail(&err) : interrupted ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_probe = {
    .name = "probe",
    .operands = "[TARGET=]FOLDER...",
    .summary = "Time real writes and reads on each OST or folder",
    .min_operands = 1,
    .max_operands = -1,
    .lists = true,
    .run = run,
};
