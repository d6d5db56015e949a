/* Each command runs in a child process, whose summary lines only count as progress. */
#include "cli/gate/assess_inputs.h"

#include <dirent.h>
#include <ftw.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output/progress.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/summary.h"

#define MAX_WORDS 20

struct command_line {
    char *words[MAX_WORDS];
    int count;
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int exit_code_of(pid_t child)
{
    int status;

    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : EXIT_FAILURE;
}

int assess_use_temporary_state(struct cli *cli, struct error *err)
{
    static char folder[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    sigset_t signals, before;
    siginfo_t ended = {0};
    pid_t child;

    snprintf(folder, sizeof folder, "%s/iogate-assess.XXXXXX",
             parent && *parent ? parent : P_tmpdir);
    if (!mkdtemp(folder))
        return error_errno(err, "cannot make a folder like %s; set TMPDIR, or give --state",
                           folder);
    sigemptyset(&signals);
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, SIGCHLD, 0}; *number; number++)
        sigaddset(&signals, *number);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    if ((child = fork()) == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        cli->config.state_dir = folder;
        return 0;
    }
    while (child > 0 && waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ended.si_pid)
        if (sigwaitinfo(&signals, NULL) != SIGCHLD)
            kill(child, SIGTERM);

    int code = exit_code_of(child);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (child < 0)
        return error_errno(err, "cannot start a process");
    _exit(code);
}

static void add(struct command_line *line, const char *option, const char *value)
{
    if (!value)
        return;
    line->words[line->count++] = (char *)option;
    line->words[line->count++] = (char *)value;
}

static struct command_line begin_line(const struct cli *cli)
{
    struct command_line line = {{"iogate"}, 1};

    add(&line, "--config", cli->config.path);
    add(&line, "--state", cli->config.state_dir);
    return line;
}

/* With a `stage`, it is expected to print `lines` lines. */
static int run_command(const struct command *command, struct command_line *line, const char *stage,
                       size_t lines)
{
    struct progress progress = {0};
    size_t seen = 0;
    int ends[2];
    char byte;

    fflush(NULL);
    if (pipe(ends) < 0)
        return EXIT_FAILURE;

    pid_t child = fork();
    if (child == 0) {
        struct command step = *command;

        step.name = command_assess.name; /* whose help a wrong option should point to */
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        optind = 0;
        _exit(command->run(&(struct cli){&step, line->count, .argv = line->words}));
    }
    close(ends[1]);
    do {
        if (stage)
            progress_report(&progress, stage, seen < lines ? seen : lines, lines);
        while ((byte = '\0', read(ends[0], &byte, 1)) == 1 && byte != '\n')
            continue;
        seen++;
    } while (byte);
    close(ends[0]);
    progress_clear(&progress);
    return exit_code_of(child);
}

static int import_file(const struct cli *cli, const struct assess_inputs *inputs, const char *path)
{
    struct command_line line = begin_line(cli);
    char stage[56] = "reading ";

    text_escape(stage + strlen(stage), sizeof stage - strlen(stage), basename(path));
    add(&line, "--timezone", inputs->timezone);
    add(&line, "--columns", inputs->columns);
    add(&line, "--delimiter", inputs->delimiter);
    add(&line, "--", path);
    return run_command(&command_import, &line, stage, 1);
}

static int is_visible_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR;
}

/* A folder may hold other things too, so one file that can be read is enough. */
static int import_operand(const struct cli *cli, const struct assess_inputs *inputs,
                          const char *operand)
{
    struct dirent **entries = NULL;
    int count = scandir(operand, &entries, is_visible_file, alphasort), failures = 0;

    for (int i = 0; i < count; i++) {
        char path[PATH_MAX] = "";

        text_append(path, sizeof path, "%s/%s", operand, entries[i]->d_name);
        failures += import_file(cli, inputs, path) != EXIT_SUCCESS;
        free(entries[i]);
    }
    free(entries);
    if (count <= 0)
        return import_file(cli, inputs, operand);
    if (failures > 0 && failures < count)
        diag_warning("going on without %d of the %d files in %s", failures, count, operand);
    return failures < count ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int import_services(const struct cli *cli, const struct assess_inputs *inputs)
{
    struct command_line line = begin_line(cli);
    double since_s = 0;

    units_parse_duration(inputs->since, &since_s);
    add(&line, "--since", inputs->since);
    add(&line, "--prometheus", inputs->prometheus);
    if (inputs->sacct)
        line.words[line.count++] = "--sacct";
    return run_command(&command_import, &line, "reading the history, a day at a time",
                       (size_t)(since_s / 86400 + 0.999) * (inputs->sacct + !!inputs->prometheus));
}

static bool has_traffic_and_jobs(const struct cli *cli)
{
    struct error err;
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);
    struct kb_summary has;
    bool found = kb && kb_summary(kb, &has, &err) == 0 && has.targets > 0 && has.jobs > 0;

    kb_close(kb);
    return found;
}

int assess_fill_state(const struct cli *cli, const struct assess_inputs *inputs)
{
    struct command_line mine = begin_line(cli);
    int code = EXIT_SUCCESS;

    for (int i = 0; i < cli->operand_count && code == EXIT_SUCCESS; i++)
        code = import_operand(cli, inputs, cli->operands[i]);
    if (code == EXIT_SUCCESS && (inputs->sacct || inputs->prometheus))
        code = import_services(cli, inputs);
    if (code == EXIT_SUCCESS && has_traffic_and_jobs(cli))
        code = run_command(&command_mine, &mine, NULL, 0);
    return code;
}
