/* A mining's result as a file, to pass between hosts. */
#pragma once

#include "miner/result.h"

#define RESULT_FILE "result"

int result_file_write(const char *folder, const struct miner_result *result, struct error *err);

/* Release `result`, after a failure too. */
int result_file_read(const char *folder, struct miner_result *result, struct error *err);
