/* The source that runs a command. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/sources/feed.h"

#define TERM_GRACE_US 300000 /* for pdsh and sudo to end what they have started */
#define EXIT_POLL_MS 10

struct child {
    pid_t pid;                /* and its process group */
    int output_fd, errors_fd; /* -1 after their end */
    char errors[256];         /* the start of its standard error */
};

/* The child gets a process group of its own, and none of the daemon's signal settings. */
static int spawn_shell(pid_t *pid, char *command, int output_fd, int errors_fd)
{
    char shell[] = "sh", option[] = "-c";
    char *arguments[] = {shell, option, command, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int cause;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (cause == 0 &&
        (cause = posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO)) == 0 &&
        (cause = posix_spawn_file_actions_adddup2(&actions, errors_fd, STDERR_FILENO)) == 0)
        cause = posix_spawn(pid, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static int start_child(struct child *child, struct source *source, struct error *err)
{
    int output[2] = {-1, -1}, errors[2] = {-1, -1}, cause;

    if (pipe2(output, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0)
        cause = errno;
    else
        cause = spawn_shell(&child->pid, source->settings.command, output[1], errors[1]);
    close_end(&output[1]);
    close_end(&errors[1]);
    child->output_fd = output[0];
    child->errors_fd = errors[0];
    return cause ? error_set(err, "cannot run %s: %s", source->name, strerror(cause)) : 0;
}

static void read_errors(struct child *child)
{
    char text[4096];
    ssize_t got = read(child->errors_fd, text, sizeof text);

    if (got > 0)
        text_append(child->errors, sizeof child->errors, "%.*s", (int)got, text);
    else
        close_end(&child->errors_fd);
}

/* Leaves the child unreaped, so that its process group's number cannot be given to another. */
static bool has_exited(const struct child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

/* Follows the child until its output has ended and it has exited. Its standard error need not end:
 * a shared ssh connection keeps that open. */
static int follow_child(struct child *child, struct source *source, struct feed *feed,
                        struct error *err)
{
    double deadline_s = clock_steady_s() + source->settings.timeout_s;
    bool exited = false;

    while (!exited) {
        struct pollfd waits[] = {{source->stop_fd, POLLIN, 0},
                                 {child->output_fd, POLLIN, 0},
                                 {child->errors_fd, POLLIN, 0}};
        int wait_ms = instant_poll_ms(deadline_s);

        if (wait_ms == 0)
            return error_set(err, "%s was killed at its time-out of %s", source->name,
                             units_duration(source->settings.timeout_s).text);
        if (child->output_fd < 0)
            wait_ms = (exited = has_exited(child)) ? 0 : EXIT_POLL_MS;
        if (poll(waits, 3, wait_ms) < 0 || waits[0].revents)
            return error_set(err, "%s was stopped", source->name);
        if (waits[2].revents)
            read_errors(child);
        if (waits[1].revents && feed_pump(feed, child->output_fd, NULL) <= 0)
            close_end(&child->output_fd);
    }
    return 0;
}

static int run_child(struct child *child, struct source *source, struct feed *feed,
                     struct error *err)
{
    int result = follow_child(child, source, feed, err), status = 0;

    if (result < 0) {
        kill(-child->pid, SIGTERM);
        usleep(TERM_GRACE_US);
        kill(-child->pid, SIGKILL);
    }
    waitpid(child->pid, &status, 0);
    if (result == 0 && WIFSIGNALED(status))
        result = error_set(err, "%s died of signal %d", source->name, WTERMSIG(status));
    /* What a command printed counts even if it then failed, as pdsh does when one host is down. */
    if (feed_finish(feed, result == 0, result == 0 ? err : NULL) < 0)
        result = -1;
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0 && child->output_fd < 0)
        result = error_set(err, "%s exited with status %d", source->name, WEXITSTATUS(status));
    return result;
}

int source_read_command(struct source *source, struct error *err)
{
    struct child child = {.output_fd = -1, .errors_fd = -1};
    struct feed *feed = feed_start(source, false, err);
    int result;

    if (!feed)
        return -1;
    if ((result = start_child(&child, source, err)) < 0)
        feed_finish(feed, true, NULL);
    else
        result = run_child(&child, source, feed, err);
    close_end(&child.output_fd);
    close_end(&child.errors_fd);
    if (result < 0 && *child.errors)
        text_append(err->text, sizeof err->text, "; it said: %.*s",
                    (int)strcspn(child.errors, "\n"), child.errors);
    return result;
}
