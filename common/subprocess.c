/* Runs another program and reads what it prints. */
#include "common/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/deadline.h"
#include "common/text.h"
#include "common/units.h"

#define CHUNK_BYTES 65536
#define EXIT_POLL_MS 2
#define TERM_GRACE_US 300000 /* for pdsh and sudo to end what they have started */

struct child {
    struct subprocess program;
    pid_t pid;
    int stdout_fd, stderr_fd; /* -1 after their end */
    char stderr_text[512];    /* its start */
};

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Returns an errno. The child inherits none of a daemon's signal settings. */
static int spawn(struct child *child, int stdout_fd, int stderr_fd)
{
    char *const *argv = (char *const *)child->program.argv;
    short daemon_flags = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int cause;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(
        &attributes, (short)(POSIX_SPAWN_SETSIGMASK | (child->program.stop_fd ? daemon_flags : 0)));
    posix_spawn_file_actions_init(&actions);
    cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (cause == 0 &&
        (cause = posix_spawn_file_actions_adddup2(&actions, stdout_fd, STDOUT_FILENO)) == 0 &&
        (cause = posix_spawn_file_actions_adddup2(&actions, stderr_fd, STDERR_FILENO)) == 0)
        cause = posix_spawnp(&child->pid, argv[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int start(struct child *child)
{
    int out[2] = {-1, -1}, errors[2] = {-1, -1}, cause;

    if (pipe2(out, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0)
        cause = errno;
    else
        cause = spawn(child, out[1], errors[1]);
    close_fd(&out[1]);
    close_fd(&errors[1]);
    child->stdout_fd = out[0];
    child->stderr_fd = errors[0];
    return cause;
}

static void read_stderr(struct child *child)
{
    char text[4096];
    ssize_t got = read(child->stderr_fd, text, sizeof text);

    if (got > 0)
        text_append(child->stderr_text, sizeof child->stderr_text, "%.*s", (int)got, text);
    else
        close_fd(&child->stderr_fd);
}

/* Leaves the child unreaped, so that its process group's number cannot be given to another. */
static bool has_exited(const struct child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

/* Reads until the output has ended and the child has exited. Its standard error need not end: a
 * shared ssh connection keeps that open. */
static int read_until_exit(struct child *child, subprocess_read_fn *read_fn, void *arg,
                           struct error *err)
{
    const struct subprocess *program = &child->program;
    double deadline_s = clock_steady_s() + program->timeout_s;
    bool exited = false;

    while (!exited) {
        struct pollfd fds[] = {{program->stop_fd ? *program->stop_fd : -1, POLLIN, 0},
                               {child->stdout_fd, POLLIN, 0},
                               {child->stderr_fd, POLLIN, 0}};
        int wait_ms = deadline_poll_ms(deadline_s), more = 1;

        if (wait_ms == 0)
            return error_set(err, "%s did not finish in %s, and was killed at its time-out",
                             program->name, units_duration(program->timeout_s).text);
        if (child->stdout_fd < 0)
            wait_ms = (exited = has_exited(child)) ? 0 : EXIT_POLL_MS;
        if ((poll(fds, 3, wait_ms) < 0 && errno != EINTR) || fds[0].revents)
            return error_set(err, "%s was stopped", program->name);
        if (fds[2].revents)
            read_stderr(child);
        if (fds[1].revents && (more = read_fn(arg, child->stdout_fd, err)) < 0)
            return -1;
        if (more == 0)
            close_fd(&child->stdout_fd);
    }
    return 0;
}

static enum subprocess_result reap(const struct child *child, bool kill_it, struct error *err)
{
    int status = 0;

    if (kill_it && child->program.stop_fd) {
        kill(-child->pid, SIGTERM);
        usleep(TERM_GRACE_US);
    }
    if (kill_it)
        kill(child->program.stop_fd ? -child->pid : child->pid, SIGKILL);
    waitpid(child->pid, &status, 0);
    if (kill_it || status == 0)
        return kill_it ? SUBPROCESS_KILLED : SUBPROCESS_OK;
    error_format(err, "%s %s %d", child->program.name,
                 WIFEXITED(status) ? "exited with" : "was killed by signal",
                 WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    return WIFEXITED(status) ? SUBPROCESS_FAILED : SUBPROCESS_KILLED;
}

enum subprocess_result subprocess_run(const struct subprocess *program, subprocess_read_fn *read_fn,
                                      void *arg, struct error *err)
{
    struct child child = {.program = *program};
    enum subprocess_result result = SUBPROCESS_NOT_STARTED;
    size_t length;
    int cause;

    if (!program->name)
        child.program.name = program->argv[0];
    if ((cause = start(&child)) != 0)
        error_format(err, "cannot run %s: %s", child.program.name, strerror(cause));
    else
        result = reap(&child, read_until_exit(&child, read_fn, arg, err) < 0, err);
    close_fd(&child.stdout_fd);
    close_fd(&child.stderr_fd);
    for (length = strlen(child.stderr_text); length > 0 && child.stderr_text[length - 1] == '\n';)
        length--;
    for (char *line_end = child.stderr_text; (line_end = strchr(line_end, '\n'));)
        *line_end = ' ';
    if (result != SUBPROCESS_OK && err && length > 0)
        text_append(err->text, sizeof err->text, ": %.*s", (int)length, child.stderr_text);
    errno = cause ? cause : EIO;
    return result;
}

struct collected {
    const char *name;
    char *text;
    size_t length, capacity;
};

static int collect(void *arg, int fd, struct error *err)
{
    struct collected *output = arg;
    ssize_t got;

    if (output->length > SUBPROCESS_MAX_BYTES)
        return error_set(err, "%s printed over %d MiB", output->name, SUBPROCESS_MAX_BYTES >> 20);
    if (ARRAY_RESERVE(output->text, output->capacity, output->length + CHUNK_BYTES + 1) < 0)
        return error_no_memory(err);
    if ((got = read(fd, output->text + output->length, CHUNK_BYTES)) < 0)
        return errno == EINTR ? 1 : error_errno(err, "cannot read from %s", output->name);
    output->length += got;
    return got > 0;
}

char *subprocess_collect(const struct subprocess *program, struct error *err)
{
    struct collected output = {.name = program->name ? program->name : program->argv[0]};
    enum subprocess_result result = subprocess_run(program, collect, &output, err);
    int cause = errno;

    if (result == SUBPROCESS_OK)
        return output.text;
    free(output.text);
    errno = cause;
    return NULL;
}

char *subprocess_output(const char *const *argv, double timeout_s, struct error *err)
{
    return subprocess_collect(&(struct subprocess){.argv = argv, .timeout_s = timeout_s}, err);
}
