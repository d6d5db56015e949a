/* A signature follows each burst from the end of the last, and loses them where most collide.
 * Mining needs only some of them, in any run, so its volume is the surer. */
#include "miner/signature/check.h"

#include <math.h>
#include <string.h>

#include "miner/signature/sample.h"

#define AGREEMENT 1.35 /* the largest ratio of two volumes that agree */

static int take_if_same(void *arg, const struct application *app, struct error *err)
{
    struct application *wanted = arg;

    (void)err;
    if (appkey_compare(&app->pattern.key, &wanted->pattern.key) == 0)
        *wanted = *app;
    return 0;
}

int signature_mined_app(const struct miner *miner, const struct appkey *key,
                        struct application *app, struct error *err)
{
    struct miner_result result;
    struct mining mining;

    *app = (struct application){.pattern.key = *key};
    if (kb_mining(miner->kb, &mining, err) < 0)
        return -1;
    if (*mining.method)
        return kb_apps_mined_each(miner->kb, key->user, key->name, true, take_if_same, app, err);

    /* A history that cannot be mined may still give a signature, which then goes unchecked. */
    if (miner_run(miner, &result, err) == 0)
        miner_result_each(&result, take_if_same, app, NULL);
    miner_result_release(&result);
    return 0;
}

static double share_of(const struct pattern *pattern, bool reads)
{
    return reads ? pattern->read_share : 1 - pattern->read_share;
}

static void draw_pattern(struct signature *signature, const struct pattern *pattern, bool reads)
{
    double burst_s = pattern->burst_bytes / pattern->burst_bytes_per_s;
    double at_s = pattern->first_burst_s > 0 ? pattern->first_burst_s : pattern->period_s - burst_s;

    memset(signature->bytes_per_s, 0, signature->seconds * sizeof *signature->bytes_per_s);
    signature->bursts = 0;
    while (at_s + burst_s / 2 <= (double)signature->seconds) {
        signature_add_rate(signature, at_s, at_s + burst_s,
                           share_of(pattern, reads) * pattern->burst_bytes_per_s);
        signature->bursts++;
        at_s += pattern->period_s;
    }
    if (reads && pattern->startup_read_s > 0)
        signature_add_rate(signature, 0, pattern->startup_read_s,
                           pattern->startup_read_bytes / pattern->startup_read_s);
    signature->bytes = signature_volume(signature);
    signature->from_pattern = signature->per_ost = true;
}

void signature_check(struct signature *signature, const struct signature_options *options,
                     const struct app_runs *runs, const struct application *mined,
                     const struct settings *settings)
{
    const struct pattern *pattern = &mined->pattern;
    double seconds = (double)signature->seconds, share = share_of(pattern, options->reads);
    double expected = share * pattern_mean_bytes_per_s(pattern) * seconds +
                      (options->reads ? pattern->startup_read_bytes : 0);
    /* A run may end just before a burst, and mining ignores what is light. */
    double slack = expected > 0 ? share * pattern->burst_bytes
                                : MINER_HEAVY_SHARE * seconds *
                                      settings_ost_capacity(settings, signature->filesystem);

    if (mined->status == APP_LIGHT ? mined->examined_runs < settings->miner.min_runs
                                   : strcmp(pattern->filesystem, signature->filesystem) != 0)
        return;
    if (signature->bytes >= expected / AGREEMENT - slack &&
        signature->bytes <= expected * run_mean_jobs(runs) * AGREEMENT + slack)
        return;
    if (options->method == SIGNATURE_IOSI && pattern->period_s > 0 && share > 0) {
        draw_pattern(signature, pattern, options->reads);
    } else {
        signature->disagrees = true;
        signature->expected_bytes = expected;
    }
}
