/* iogate: finds the command and runs it. */
#include "buildinfo.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "common/diag.h"

#define COMMAND_ADDRESS(name) &command_##name,
static const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) NULL};

static int print_help(void)
{
    puts("Usage: iogate [--config FILE] [--state DIR] COMMAND [OPTION]...\n"
         "I/O-aware job admission for Slurm.\n");
    for (size_t i = 0; commands[i]; i++)
        printf("  %-11s %s\n", commands[i]->name, commands[i]->summary);
    puts("\n'iogate COMMAND --help' lists a command's options.");
    return EXIT_SUCCESS;
}

static int run_command(struct cli *cli, int at)
{
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(cli->argv[at], commands[i]->name) != 0)
            continue;
        /* Without its name, the options on both sides of it parse as one list. */
        memmove(cli->argv + at, cli->argv + at + 1, (cli->argc - at) * sizeof *cli->argv);
        cli->argc--;
        cli->command = commands[i];
        return commands[i]->run(cli);
    }
    return cli_usage(cli, "unknown command '%s'", cli->argv[at]);
}

static int dispatch(struct cli *cli)
{
    for (int i = 1; i < cli->argc; i++) {
        const char *word = cli->argv[i];

        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
            return print_help();
        if (strcmp(word, "--version") == 0) {
            puts(PACKAGE_STRING);
            return EXIT_SUCCESS;
        }
        if (strcmp(word, "--config") == 0 || strcmp(word, "--state") == 0)
            i++;
        else if (word[0] != '-')
            return run_command(cli, i);
    }
    return cli_usage(cli, "no command given");
}

int main(int argc, char **argv)
{
    struct cli cli = {.argc = argc, .argv = argv};
    int status = dispatch(&cli);

    free(cli.config.settings);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        diag_error("cannot write the output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
