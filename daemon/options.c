/* iogated's command line. */
#include "buildinfo.h"

#include "daemon/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/diag.h"

static const char help[] =
    "Usage: iogated [--config FILE] [--state DIR] [SOURCE]... [--interval DURATION]\n"
    "Collects the OSTs' counters, keeps the load table and records the history.\n\n"
    "  --config FILE         the configuration\n"
    "  --state DIR           the state folder\n"
    "  --interval DURATION   the time between readings, for every source\n"
    "  --filesystem NAME     the file system that the block devices make up\n"
    "  --help, --version\n\n"
    "Each SOURCE given here takes the place of the configuration's sources:\n"
    "  --command COMMAND     run COMMAND with /bin/sh and read its output\n"
    "  --stdin               read standard input\n"
    "  --spool DIR           take the files that appear in DIR\n"
    "  --prometheus URL      query a Prometheus server\n"
    "  --exporter URL        scrape a Lustre exporter\n"
    "  --diskstats DEVICES   read these block devices' counters, such as 'sdb,nvme?n1'\n"
    "  --lustre ROOT         read Lustre's stats files below ROOT, which is / on a server";

static int usage(const char *problem, const char *word)
{
    diag_error("%s %s; see 'iogated --help'", problem, word);
    return OPTIONS_EXIT_USAGE;
}

static int add_source(struct options *options, const char *type, const char *key)
{
    if (options->source_count == SETTINGS_MAX_SOURCES)
        return usage("too many sources at", type);
    options->sources[options->source_count].type = type;
    options->sources[options->source_count].key = key;
    options->sources[options->source_count++].value = optarg;
    return OPTIONS_PROCEED;
}

static int take_option(struct options *options, int letter, const char *word)
{
    switch (letter) {
    case 'f':
        options->config_path = optarg;
        return OPTIONS_PROCEED;
    case 'd':
        options->state_dir = optarg;
        return OPTIONS_PROCEED;
    case 'n':
        options->interval = optarg;
        return OPTIONS_PROCEED;
    case 'c':
        return add_source(options, "command", "command");
    case 'i':
        return add_source(options, "stdin", NULL);
    case 's':
        return add_source(options, "spool", "path");
    case 'l':
        return add_source(options, "lustre", "path");
    case 'p':
        return add_source(options, "prometheus", "url");
    case 'e':
        return add_source(options, "exporter", "url");
    case 'b':
        return add_source(options, "diskstats", "devices");
    case 'F':
        options->filesystem = optarg;
        return OPTIONS_PROCEED;
    case 'h':
    case 'v':
        puts(letter == 'h' ? help : PACKAGE_STRING);
        return EXIT_SUCCESS;
    default:
        return usage(letter == ':' ? "no value for" : "unknown option", word);
    }
}

static int set_source_key(struct settings *settings, size_t index, const char *name,
                          const char *value, struct error *err)
{
    char key[SETTINGS_KEY_SIZE];

    snprintf(key, sizeof key, "sources.%zu.%s", index, name);
    return settings_set(settings, key, value, err);
}

static int apply_sources(const struct options *options, struct settings *settings,
                         struct error *err)
{
    if (options->source_count > 0) {
        memset(settings->sources, 0, sizeof settings->sources);
        settings->source_count = 0;
    }
    for (size_t i = 0; i < options->source_count; i++) {
        const char *key = options->sources[i].key;

        if (set_source_key(settings, i, "type", options->sources[i].type, err) < 0 ||
            (key && set_source_key(settings, i, key, options->sources[i].value, err) < 0) ||
            (options->filesystem &&
             set_source_key(settings, i, "filesystem", options->filesystem, err) < 0))
            return -1;
    }
    for (size_t i = 0; options->interval && i < settings->source_count; i++)
        if (set_source_key(settings, i, "interval", options->interval, err) < 0)
            return -1;
    return 0;
}

/* Tries the values on the defaults, to tell wrong usage from a wrong configuration. */
static int check_values(const struct options *options)
{
    struct settings *settings = settings_create();
    int status = OPTIONS_PROCEED;
    struct error err;

    if (settings && options->interval &&
        set_source_key(settings, 0, "interval", options->interval, &err) < 0)
        status = usage("--interval:", strchr(err.text, ' ') + 1);
    else if (settings && apply_sources(options, settings, &err) < 0)
        status = usage("in the sources given,", err.text);
    free(settings);
    return status;
}

int options_parse(struct options *options, int argc, char **argv)
{
    static const struct option table[] = {
        {"config", required_argument, NULL, 'f'},
        {"state", required_argument, NULL, 'd'},
        {"interval", required_argument, NULL, 'n'},
        {"command", required_argument, NULL, 'c'},
        {"stdin", no_argument, NULL, 'i'},
        {"spool", required_argument, NULL, 's'},
        {"lustre", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {"prometheus", required_argument, NULL, 'p'},
        {"exporter", required_argument, NULL, 'e'},
        {"diskstats", required_argument, NULL, 'b'},
        {"filesystem", required_argument, NULL, 'F'},
        {0},
    };
    int letter, status = OPTIONS_PROCEED;

    while (status == OPTIONS_PROCEED && (letter = getopt_long(argc, argv, ":h", table, NULL)) != -1)
        status = take_option(options, letter, argv[optind - 1]);
    if (status != OPTIONS_PROCEED)
        return status;
    return optind < argc ? usage("unexpected argument", argv[optind]) : check_values(options);
}

int options_read_config(const struct options *options, struct config *config, struct error *err)
{
    char key[SETTINGS_KEY_SIZE];

    if (config_open(config, options->config_path, options->state_dir, err) < 0)
        return -1;
    if (apply_sources(options, config->settings, err) == 0 &&
        settings_check(config->settings, key, err) == 0)
        return 0;
    free(config->settings);
    config->settings = NULL;
    return error_prefix(err, "the command line's sources");
}
