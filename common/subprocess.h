/* Runs another program, without a shell, and reads what it prints. Not for the plugins. */
#pragma once

#include "common/error.h"

#define SUBPROCESS_MAX_BYTES (256 << 20)

struct subprocess {
    const char *const *argv; /* argv[0] is looked up in PATH */
    const char *name;        /* for messages; NULL for argv[0] */
    double timeout_s;
    /* For a daemon, or NULL. The program then gets a process group of its own, all of which is
     * killed at the time-out or when this descriptor becomes readable. */
    const int *stop_fd;
};

enum subprocess_result {
    SUBPROCESS_OK,
    SUBPROCESS_FAILED,      /* it ran to its end, with a status other than 0 */
    SUBPROCESS_KILLED,      /* its output may be cut short */
    SUBPROCESS_NOT_STARTED, /* errno says why */
};

/* Reads the program's standard output once from `fd`. Returns 1, 0 at its end, or -1 to kill it. */
typedef int subprocess_read_fn(void *arg, int fd, struct error *err);

/* Unless the result is SUBPROCESS_OK, `err` says why and quotes the program's standard error. */
enum subprocess_result subprocess_run(const struct subprocess *program, subprocess_read_fn *read_fn,
                                      void *arg, struct error *err);

/* The standard output as a string to free. NULL if the program cannot start (errno is then ENOENT
 * for one that is not there), fails, prints too much or outlasts its time-out. */
char *subprocess_collect(const struct subprocess *program, struct error *err);
char *subprocess_output(const char *const *argv, double timeout_s, struct error *err);
