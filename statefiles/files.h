/* File operations that the state files share. */
#pragma once

#include <stddef.h>

#include "common/error.h"

/* Opens a regular file that not everyone may write, without hanging on a pipe put in its place.
 * errno is ENOENT only if there is none. */
int files_open_trusted(const char *path, int flags, size_t *size, struct error *err);

/* Creates a new file for the state folder that all may read, whatever the umask. */
int files_create(const char *state_dir, const char *path, int flags, struct error *err);

/* 0, or -1 with errno. */
int files_write_all(int fd, const char *bytes, size_t length);

/* Creates the folder that the controller writes in, if it is missing. */
int files_prepare_controller(const char *state_dir, struct error *err);
