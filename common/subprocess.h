/* Runs another program, without a shell, and collects what it prints. Not for the plugins. */
#pragma once

#include "common/error.h"

#define SUBPROCESS_MAX_BYTES (256 << 20)

/* Returns the standard output of argv[0], which is looked up in PATH, as a string to free. NULL if
 * it cannot start (errno is then ENOENT for a program that is not there), fails, prints too much or
 * outlasts `timeout_s`; `err` then quotes its standard error. */
char *subprocess_output(const char *const *argv, double timeout_s, struct error *err);
