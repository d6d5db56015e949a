/* Option parsing and help for every command. */
#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/diag.h"

struct parser {
    struct cli_option options[OPTIONS_MAX + 1];
    size_t count;
    const char *config_path;
    const char *state_dir;
    bool csv, json, help;
};

/* A command's own option takes the place of a shared one of that name. */
static void add_options(struct parser *parser, const struct cli_option *options)
{
    for (; options && options->name && parser->count < OPTIONS_MAX; options++) {
        size_t i = 0;

        while (i < parser->count && strcmp(parser->options[i].name, options->name) != 0)
            i++;
        if (i == parser->count)
            parser->options[parser->count++] = *options;
    }
}

static void add_shared_options(struct parser *parser, const struct command *command)
{
    const struct cli_option formats[] = {
        {"csv", NULL, "print CSV, in bytes, seconds and epoch times", .flag = &parser->csv},
        {"json", NULL, "print the same as a JSON array of objects", .flag = &parser->json},
        {"wide", NULL, "show every column whole, however wide the table gets",
         .flag = &listing_options.wide},
        {"sort", "COLUMN", "largest first; +COLUMN for smallest first",
         .value = &listing_options.sort},
        {0},
    };
    const struct cli_option everywhere[] = {
        {"config", "FILE", "the configuration", .value = &parser->config_path},
        {"state", "DIR", "the state folder", .value = &parser->state_dir},
        {"help", NULL, "print this help", .flag = &parser->help},
        {0},
    };

    if (command->lists)
        add_options(parser, formats);
    add_options(parser, everywhere);
}

static bool takes_time(const struct parser *parser)
{
    for (size_t i = 0; i < parser->count; i++)
        if (parser->options[i].value_name && strcmp(parser->options[i].value_name, "TIME") == 0)
            return true;
    return false;
}

static void print_help(const struct parser *parser, const struct command *command)
{
    printf("Usage: iogate %s [OPTION]...%s%s\n%s\n\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    options_print_help(parser->options);
    if (takes_time(parser))
        puts("\nA TIME is a date such as 2026-01-05 or 2026-01-05T14:30, epoch seconds, or 5m for "
             "five minutes ago.");
}

/* A typo in the YAML must not stand between an administrator and the delayed jobs. The path is
 * set only if the state folder's name was sound. */
static int go_on_without_config(struct cli *cli, const struct error *err)
{
    if (!cli->command->rescues || !cli->config.path || !(cli->config.settings = settings_create()))
        return cli_fail(err);
    diag_warning("%s; going on without this file", err->text);
    cli->config_is_bad = true;
    cli->config_error = *err;
    return CLI_PROCEED;
}

int cli_parse(struct cli *cli, const struct cli_option *options)
{
    const struct command *command = cli->command;
    struct parser parser = {0};
    struct error err;

    add_options(&parser, options);
    add_shared_options(&parser, command);

    int first = options_parse(parser.options, cli->argc, cli->argv, NULL, NULL, &err);
    if (first < 0)
        return cli_usage(cli, "%s", err.text);
    cli->operands = cli->argv + first;
    cli->operand_count = cli->argc - first;
    if (parser.help) {
        print_help(&parser, command);
        return EXIT_SUCCESS;
    }
    if (cli->operand_count < command->min_operands)
        return cli_usage(cli, "%s needs %s", command->name, command->operands);
    if (command->max_operands >= 0 && cli->operand_count > command->max_operands)
        return cli_usage(cli, "unexpected argument '%s'", cli->operands[command->max_operands]);
    if (parser.csv && parser.json)
        return cli_usage(cli, "give --csv or --json, not both");
    cli->format = parser.csv ? LISTING_CSV : parser.json ? LISTING_JSON : LISTING_TABLE;
    if (config_open(&cli->config, parser.config_path, parser.state_dir, &err) < 0)
        return go_on_without_config(cli, &err);
    return CLI_PROCEED;
}

int cli_edit_control(const struct cli *cli, control_edit_fn *change, const void *arg)
{
    struct error err;

    return control_edit(&cli->config, change, arg, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

int cli_usage(const struct cli *cli, const char *format, ...)
{
    char message[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    diag_error("%s; see 'iogate %s%s--help'", message, cli->command ? cli->command->name : "",
               cli->command ? " " : "");
    return EXIT_USAGE;
}

int cli_fail(const struct error *err)
{
    diag_error("%s", err->text);
    return listing_options.sort_is_unknown ? EXIT_USAGE : EXIT_FAILURE;
}
