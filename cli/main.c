/* iogate: finds the command and runs it. */
#include "buildinfo.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "common/diag.h"

#define COMMAND_ADDRESS(name) &command_##name,
static const struct command *const commands[] = {COMMANDS(NO_HEADING, COMMAND_ADDRESS) NULL};

static void print_command(const struct command *command)
{
    printf("  %-11s %s", command->name, command->summary);
    if (command->alias)
        printf(" (also '%s')", command->alias);
    putchar('\n');
}

#define PRINT_HEADING(text) puts("\n" text ":");
#define PRINT_COMMAND(name) print_command(&command_##name);

static int print_help(void)
{
    puts("Usage: iogate [--config FILE] [--state DIR] COMMAND [OPTION]...\n"
         "I/O-aware job admission for Slurm.");
    COMMANDS(PRINT_HEADING, PRINT_COMMAND)
    puts("\n'iogate help COMMAND' lists a command's options.");
    return EXIT_SUCCESS;
}

static int run_command(struct cli *cli, int at)
{
    const char *name = cli->argv[at];

    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(name, commands[i]->name) != 0 &&
            (!commands[i]->alias || strcmp(name, commands[i]->alias) != 0))
            continue;
        /* Without its name, the options on both sides of it parse as one list. */
        memmove(cli->argv + at, cli->argv + at + 1, (cli->argc - at) * sizeof *cli->argv);
        cli->argc--;
        cli->command = commands[i];
        return commands[i]->run(cli);
    }
    return cli_usage(cli, "unknown command '%s'", name);
}

static int dispatch(struct cli *cli)
{
    for (int i = 1; i < cli->argc; i++) {
        const char *word = cli->argv[i];

        if (strcmp(word, "help") == 0 && i + 1 < cli->argc && cli->argv[i + 1][0] != '-') {
            cli->argv[i] = "--help";
            return run_command(cli, i + 1);
        }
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
