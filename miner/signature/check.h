/* Sets a signature against what mining found of its application. */
#pragma once

#include "miner/miner.h"
#include "miner/signature/types.h"

/* The application as the last mining left it, or where nothing has been mined, as one that is not
 * stored finds it.  It has no examined runs if there is none. */
int signature_mined_app(const struct miner *miner, const struct appkey *key,
                        struct application *app, struct error *err);

/* Where their volumes disagree, the default method's signature is replaced by the mined bursts if
 * those have a period; any other is marked.  */
void signature_check(struct signature *signature, const struct signature_options *options,
                     const struct app_runs *runs, const struct application *mined,
                     const struct settings *settings);
