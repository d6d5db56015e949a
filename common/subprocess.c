/* Runs another program and collects what it prints. */
#include "common/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/units.h"

#define CHUNK_BYTES 65536
#define EXIT_POLL_US 1000

struct child {
    const char *name;
    pid_t pid;
    int output;     /* a pipe */
    int complaints; /* a file in memory, which never fills as a pipe would */
    double timeout_s;
    double deadline_s;
};

static int start(struct child *child, const char *const *argv, struct error *err)
{
    posix_spawn_file_actions_t actions;
    int ends[2], failure;

    if ((child->complaints = memfd_create("stderr", MFD_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot run %s", child->name);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->complaints, STDERR_FILENO);
    failure = posix_spawnp(&child->pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    child->output = ends[0];
    errno = failure;
    return failure ? error_errno(err, "cannot run %s", child->name) : 0;
}

static int too_slow(const struct child *child, struct error *err)
{
    return error_set(err, "%s did not finish in %s", child->name,
                     units_duration(child->timeout_s).text);
}

static int collect(const struct child *child, char **text, struct error *err)
{
    size_t used = 0, capacity = 0;

    for (;;) {
        struct pollfd waiting = {.fd = child->output, .events = POLLIN};
        double left_s = child->deadline_s - clock_steady_s();
        ssize_t got;

        if (left_s <= 0)
            return too_slow(child, err);
        if (used > SUBPROCESS_MAX_BYTES)
            return error_set(err, "%s printed over %d MiB", child->name,
                             SUBPROCESS_MAX_BYTES >> 20);
        if (ARRAY_RESERVE(*text, capacity, used + CHUNK_BYTES + 1) < 0)
            return error_no_memory(err);
        if (poll(&waiting, 1, left_s > 1 ? 1000 : (int)(left_s * 1000) + 1) <= 0)
            continue;
        if ((got = read(child->output, *text + used, CHUNK_BYTES)) == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return error_errno(err, "cannot read from %s", child->name);
        used += got > 0 ? got : 0;
    }
}

static int failed(const struct child *child, int status, struct error *err)
{
    char said[512] = "";
    ssize_t length = pread(child->complaints, said, sizeof said - 1, 0);

    while (length > 0 && said[length - 1] == '\n')
        said[--length] = '\0';
    return error_set(err, "%s %s %d%s%s", child->name,
                     WIFEXITED(status) ? "exited with" : "was killed by signal",
                     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), *said ? ": " : "",
                     said);
}

/* `result` is that of collecting; after a failure the child is not waited for but killed. */
static int finish(const struct child *child, int result, struct error *err)
{
    int status = 0;

    while (result == 0 && waitpid(child->pid, &status, WNOHANG) == 0) {
        if (clock_steady_s() > child->deadline_s)
            result = too_slow(child, err);
        usleep(EXIT_POLL_US);
    }
    if (result == 0)
        return status == 0 ? 0 : failed(child, status, err);
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    return -1;
}

char *subprocess_output(const char *const *argv, double timeout_s, struct error *err)
{
    struct child child = {argv[0], 0, -1, -1, timeout_s, clock_steady_s() + timeout_s};
    char *text = NULL;
    int result = start(&child, argv, err);
    int cause = result < 0 ? errno : EIO;

    if (result == 0)
        result = finish(&child, collect(&child, &text, err), err);
    if (child.output >= 0)
        close(child.output);
    if (child.complaints >= 0)
        close(child.complaints);
    if (result == 0)
        return text;
    free(text);
    errno = cause;
    return NULL;
}
