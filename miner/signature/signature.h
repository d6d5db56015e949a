/* An application's I/O signature: the traffic that one run would make on an idle file system
 * (Liu 2016, chapter 4). */
#pragma once

#include "miner/runs.h"
#include "miner/signature/types.h"

/* Worth 1; or 0, with the reason in `err`, when the traffic covers too few runs; or -1. Release
 * `signature` in each case. */
int signature_extract(struct signature *signature, struct kb *kb, const struct app_runs *app,
                      const struct signature_options *options, struct error *err);
void signature_release(struct signature *signature);

const char *signature_method_name(enum signature_method method);
