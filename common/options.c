/* Long options, through getopt_long. */
#include "common/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#define FIRST_OPTION 256 /* above every short option */
#define HELP_COLUMN 26

int options_parse(const struct cli_option *options, int argc, char **argv, options_seen_fn *seen,
                  void *arg, struct error *err)
{
    struct option table[OPTIONS_MAX + 1] = {0};
    int found, help = '?';

    for (int i = 0; i < OPTIONS_MAX && options[i].name; i++) {
        table[i] =
            (struct option){options[i].name, options[i].value ? required_argument : no_argument,
                            NULL, FIRST_OPTION + i};
        if (strcmp(options[i].name, "help") == 0)
            help = FIRST_OPTION + i;
    }
    while ((found = getopt_long(argc, argv, ":h", table, NULL)) != -1) {
        if (found == 'h')
            found = help;
        if (found == ':')
            return error_set(err, "%s needs a value", argv[optind - 1]);
        if (found < FIRST_OPTION && optopt > 0 && optopt < FIRST_OPTION)
            return error_set(err, "unknown option -%c", optopt);
        if (found < FIRST_OPTION)
            return error_set(err, "unknown option %s", argv[optind - 1]);

        const struct cli_option *option = &options[found - FIRST_OPTION];
        if (option->value)
            *option->value = optarg;
        else
            *option->flag = true;
        if (seen && seen(arg, option, err) < 0)
            return -1;
    }
    return optind;
}

void options_print_help(const struct cli_option *options)
{
    for (; options->name; options++) {
        int width = printf("  --%s %s", options->name, options->value ? options->value_name : "");

        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", options->help);
    }
}
