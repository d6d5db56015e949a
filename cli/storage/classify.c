/* iogate classify: the classes that durations fall into, and the likely cause of a new one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/storage/latency.h"
#include "analysis/storage/observations.h"
#include "cli/commands.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"

enum view {
    CLASSES,
    DENSITY,
    MODELS,
    CAUSE
};

static const char *const view_names[] = {"classes", "density", "models"};
static const char *const view_columns[][8] = {
    [CLASSES] = {"group", "bytes", "class", "typical_s", "to_s", "observations"},
    [DENSITY] = {"group", "bytes", "log10_s", "density"},
    [MODELS] = {"group", "sizes", "intercept_s", "s_per_byte"},
    [CAUSE] = {"cause", "limit_s"},
};

struct study {
    enum view view;
    struct listing *listing;
    double *seconds, *sizes, *cutoffs_s; /* room for one of each observation */
    double new_s, new_bytes;
    bool sized;    /* the observations have sizes */
    bool modelled; /* some lie on the new one's side of the page size */
    const char *cause;
    double cause_limit_s;
};

static void list_size(const struct study *study, const struct observation *item,
                      const struct latency_classes *classes)
{
    for (int i = 0; study->view == DENSITY && i < DENSITY_POINTS; i++) {
        listing_text(study->listing, item->group);
        listing_bytes(study->listing, item->bytes);
        listing_real(study->listing, classes->density.x[i]);
        listing_real(study->listing, classes->density.y[i]);
    }
    for (size_t c = 0; study->view == CLASSES && c <= classes->count; c++) {
        bool outliers = c == classes->count;

        listing_text(study->listing, item->group);
        listing_bytes(study->listing, item->bytes);
        listing_text(study->listing, outliers ? "outliers" : (char[]){(char)('A' + c), 0});
        listing_real(study->listing, outliers ? NAN : classes->items[c].typical_s);
        listing_real(study->listing, outliers ? NAN : classes->items[c].to_s);
        listing_count(study->listing, outliers ? classes->outliers : classes->items[c].count);
    }
}

/* The likely cause is the fastest condition that could have taken so long (Kunkel 2015, 4.2). */
static void use_model(struct study *study, const char *group, size_t first, size_t count)
{
    struct latency_model model = latency_fit(study->sizes + first, study->cutoffs_s + first, count);
    double limit_s = model.intercept_s + model.s_per_byte * study->new_bytes;
    bool large = study->sizes[first] > LATENCY_PAGE_BYTES;
    bool applies = !study->sized || large == (study->new_bytes > LATENCY_PAGE_BYTES);

    if (study->view == MODELS) {
        listing_text(study->listing, group);
        listing_text(study->listing, large ? "above_page" : "up_to_page");
        listing_real(study->listing, model.intercept_s);
        listing_real(study->listing, model.s_per_byte);
    }
    study->modelled |= applies;
    if (applies && study->new_s <= limit_s && (!study->cause || limit_s < study->cause_limit_s)) {
        study->cause = group;
        study->cause_limit_s = limit_s;
    }
}

/* `items` are sorted by size. */
static void classify_group(struct study *study, const struct observation *items, size_t count)
{
    size_t sizes = 0, small = 0;

    for (size_t i = 0, taken = 0; i < count; i++) {
        struct latency_classes classes;

        study->seconds[taken++] = items[i].value;
        if (i + 1 < count && items[i + 1].bytes == items[i].bytes)
            continue;
        latency_classify(&classes, study->seconds, taken);
        list_size(study, &items[i], &classes);
        study->sizes[sizes] = items[i].bytes;
        study->cutoffs_s[sizes++] = classes.cutoff_s;
        small += items[i].bytes <= LATENCY_PAGE_BYTES;
        taken = 0;
    }
    if (small > 0)
        use_model(study, items->group, 0, small);
    if (sizes > small)
        use_model(study, items->group, small, sizes - small);
}

static int classify(struct study *study, struct observations *set, enum listing_format format,
                    struct error *err)
{
    for (size_t i = 0; i < set->count; i++)
        set->items[i].time_s = set->items[i].bytes; /* to sort by */
    if (set->skipped > 0)
        diag_note("left out %zu row%s without a value", set->skipped, text_plural(set->skipped));
    observations_sort(set);
    study->seconds = calloc(3 * set->count, sizeof(double));
    if (!study->seconds)
        return error_no_memory(err);
    study->sizes = study->seconds + set->count;
    study->cutoffs_s = study->sizes + set->count;
    study->listing = listing_create(format, view_columns[study->view]);
    for (size_t first = 0; first < set->count;) {
        size_t count = observations_in_group(set, first);

        classify_group(study, set->items + first, count);
        first += count;
    }
    if (study->view == CAUSE) {
        listing_text(study->listing, study->cause);
        listing_real(study->listing, study->cause ? study->cause_limit_s : NAN);
        if (!study->modelled)
            diag_note("nothing of %s %d bytes has been observed",
                      study->new_bytes > LATENCY_PAGE_BYTES ? "more than" : "up to",
                      (int)LATENCY_PAGE_BYTES);
        else if (!study->cause)
            diag_note("no known condition takes that long at that size");
    }
    free(study->seconds);
    return listing_finish(study->listing, err);
}

static int read_probes(struct observations *set, const struct config *config, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, err);
    int status = kb ? observations_of_bursts(set, kb, err) : -1;

    kb_close(kb);
    return status;
}

static int run(struct cli *cli)
{
    const char *input = NULL, *show = "classes", *explain = NULL, *bytes = NULL;
    struct observation_columns columns = {.durations = true};
    bool probes = false;
    const struct cli_option options[] = {
        {"show", "WHAT", "classes (the default), density or models", .value = &show},
        {"probes", NULL, "study the probes (the default)", .flag = &probes},
        {"input", "FILE", "study this table instead", .value = &input},
        {"value", "COL", "its column of durations, in seconds", .value = &columns.value},
        {"size", "COL", "its column of sizes, in bytes", .value = &columns.bytes},
        {"group", "COL[,COL]", "columns that name the conditions", .value = &columns.group},
        {"explain", "DURATION", "name the likely cause of an operation this long",
         .value = &explain},
        {"bytes", "SIZE", "and of this size", .value = &bytes},
        {0},
    };
    struct observations set = {0};
    struct study study = {0};
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;
    if (input ? !columns.value || probes : columns.value || columns.bytes || columns.group)
        return cli_usage(cli, "--input and --value go together, and exclude --probes");
    while (strcmp(show, view_names[study.view]) != 0)
        if (++study.view == CAUSE)
            return cli_usage(cli, "--show takes classes, density or models, not '%s'", show);
    study.sized = !input || columns.bytes;
    if ((explain || bytes) &&
        !(explain && units_parse_duration(explain, &study.new_s) &&
          (bytes ? units_parse_bytes(bytes, &study.new_bytes) : !study.sized)))
        return cli_usage(cli, "give both a time and a size, as in --explain 20ms --bytes 1MiB");
    if (explain)
        study.view = CAUSE;
    status = input ? observations_read(&set, input, &columns, &err)
                   : read_probes(&set, &cli->config, &err);
    if (status == 0 && set.count == 0)
        status =
            input ? error_set(&err, "%s: no row has a value", input)
                  : error_set(&err, "there are no durations; run 'iogate probe', or give --input");
    if (status == 0)
        status = classify(&study, &set, cli->format, &err);
    observations_release(&set);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_classify = {
    .name = "classify",
    .summary = "Sort durations into classes and outliers, or explain a new one",
    .lists = true,
    .run = run,
};
