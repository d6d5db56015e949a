/* iogated's command line. */
#include "buildinfo.h"

#include "daemon/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/diag.h"
#include "common/options.h"

static int usage(const char *problem, const char *word)
{
    diag_error("%s %s; see 'iogated --help'", problem, word);
    return EXIT_USAGE;
}

/* An option that is named after a type of source adds one. */
static int add_source(void *arg, const struct cli_option *option, struct error *err)
{
    static const char *const types[][2] = {
        {"command", "command"}, {"stdin", NULL},     {"spool", "path"},        {"lustre", "path"},
        {"prometheus", "url"},  {"exporter", "url"}, {"diskstats", "devices"}, {NULL},
    };
    struct daemon_options *options = arg;

    for (size_t i = 0; types[i][0]; i++) {
        if (strcmp(option->name, types[i][0]) != 0)
            continue;
        if (options->source_count == SETTINGS_MAX_SOURCES)
            return error_set(err, "too many sources at %s", option->name);
        options->sources[options->source_count++] =
            (struct source_option){types[i][0], types[i][1], option->value ? *option->value : NULL};
    }
    return 0;
}

static int set_source_key(struct settings *settings, size_t index, const char *name,
                          const char *value, struct error *err)
{
    char key[SETTINGS_KEY_SIZE];

    snprintf(key, sizeof key, "sources.%zu.%s", index, name);
    return settings_set(settings, key, value, err);
}

static int apply_sources(const struct daemon_options *options, struct settings *settings,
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
static int check_values(const struct daemon_options *options)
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

int options_take(struct daemon_options *options, int argc, char **argv)
{
    bool help = false, version = false, from_stdin;
    const char *value;
    const struct cli_option table[] = {
        {"command", "COMMAND", "source: run COMMAND with /bin/sh and read its output",
         .value = &value},
        {"stdin", NULL, "source: read standard input", .flag = &from_stdin},
        {"spool", "DIR", "source: take the files that appear in DIR", .value = &value},
        {"prometheus", "URL", "source: query a Prometheus server", .value = &value},
        {"exporter", "URL", "source: scrape a Lustre exporter", .value = &value},
        {"diskstats", "DEVICES", "source: these block devices' counters, such as 'sdb,nvme?n1'",
         .value = &value},
        {"lustre", "ROOT", "source: Lustre's stats files below ROOT, which is / on a server",
         .value = &value},
        {"interval", "DURATION", "the time between readings, for every source",
         .value = &options->interval},
        {"filesystem", "NAME", "the file system that the block devices make up",
         .value = &options->filesystem},
        {"config", "FILE", "the configuration", .value = &options->config_path},
        {"state", "DIR", "the state folder", .value = &options->state_dir},
        {"help", NULL, "print this help", .flag = &help},
        {"version", NULL, "print the version", .flag = &version},
        {0},
    };
    struct error err;
    int first = options_parse(table, argc, argv, add_source, options, &err);

    if (first < 0)
        return usage("wrong usage:", err.text);
    if (help) {
        puts("Usage: iogated [OPTION]...\n"
             "Collects the OSTs' counters, keeps the load table and records the history.\n"
             "Sources given here take the place of the configuration's.\n");
        options_print_help(table);
    } else if (version) {
        puts(PACKAGE_STRING);
    } else {
        return first < argc ? usage("unexpected argument", argv[first]) : check_values(options);
    }
    return EXIT_SUCCESS;
}

int options_read_config(const struct daemon_options *options, struct config *config,
                        struct error *err)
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
