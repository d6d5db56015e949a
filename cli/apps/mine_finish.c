/* The end of every mining: storing, publishing and the summary. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "cli/apps/apps.h"
#include "cli/apps/mine.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ended_jobs.h"
#include "miner/publish.h"

static void summarise_jobstats(const struct jobstats_report *report)
{
    if (report->runs == 0)
        return;
    printf("job_stats measured %" PRIu64 " run%s", report->runs, text_plural(report->runs));
    if (report->bytes > 0)
        printf("; %.1f%% of the traffic (%s of %s since %s) is unattributed",
               100 * report->unattributed_bytes / report->bytes,
               units_bytes(report->unattributed_bytes).text, units_bytes(report->bytes).text,
               units_time(report->since_s).text);
    putchar('\n');
    if (report->compared == 0)
        return;
    printf("the inference agrees on %" PRIu64 " of %" PRIu64 " application%s: both find %" PRIu64
           " heavy, only job_stats "
           "%" PRIu64 ", only the inference %" PRIu64,
           report->compared - report->by_measurement_only - report->by_inference_only,
           report->compared, text_plural(report->compared), report->by_both,
           report->by_measurement_only, report->by_inference_only);
    if (!isnan(report->period_error))
        printf("; its median error is %.1f%% in period and %.1f%% in volume",
               100 * report->period_error, 100 * report->volume_error);
    putchar('\n');
}

static void summarise(const struct miner_settings *settings, const struct miner_result *result)
{
    size_t counts[APP_VALIDATED + 1] = {[APP_LIGHT] = result->light_count};
    size_t count = result->heavy.count + result->light_count;

    for (size_t i = 0; i < result->heavy.count; i++)
        counts[result->heavy.items[i].status]++;
    printf("%zu application%s in %" PRIu64 " job%s: %zu validated, %zu on probation, %zu light\n",
           count, text_plural(count), result->jobs, text_plural(result->jobs),
           counts[APP_VALIDATED], counts[APP_PROBATION], counts[APP_LIGHT]);
    puts(apps_usage_text(&result->usage, settings->min_runs).text);
    summarise_jobstats(&result->measured);
    fflush(stdout);
    if (result->uncovered_apps > 0)
        diag_note("the traffic covers no run of %" PRIu64 " application%s, counted as light",
                  result->uncovered_apps, text_plural(result->uncovered_apps));
    if (result->expired_apps > 0)
        diag_note("%" PRIu64 " application%s last ran before %s and aged out (miner.max_age)",
                  result->expired_apps, text_plural(result->expired_apps),
                  units_time(result->expired_before_s).text);
    if (counts[APP_VALIDATED] == 0)
        diag_note("none is validated; `iogate apps --explain --all` gives the evidence. If you "
                  "expected heavy applications, check the time zones of the imported logs");
}

int mine_conclude(const struct miner *miner, const char *state_dir,
                  const struct miner_result *result, double mined_s, struct error *err)
{
    struct mining mining = {.mined_s = mined_s, .rules = miner->settings->names};

    TEXT_COPY(mining.method, miner_method_name(miner->method));
    if (miner_result_store(result, miner->kb, &mining, err) < 0 ||
        miner_publish(miner->kb, state_dir, err) < 0 ||
        kb_io_history_publish(miner->kb, state_dir, miner->settings, err) < 0)
        return -1;
    summarise(&miner->settings->miner, result);
    return 0;
}
