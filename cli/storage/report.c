/* iogate report: one HTML file about the storage and the gate. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/report.h"
#include "cli/commands.h"
#include "cli/range.h"
#include "common/clock.h"
#include "common/text.h"
#include "knowledgebase/darshan.h"
#include "knowledgebase/summary.h"

#define DEFAULT_SPAN_S (30 * 86400.0)

/* By default the last 30 days of the history, and up to now if the history reaches into those. */
static int settle_range(struct report *report, struct error *err)
{
    struct kb_summary has;
    double last_s;

    if (kb_summary(report->kb, &has, err) < 0)
        return -1;
    last_s = fmax((double)has.last_sample_ms / 1000, (double)has.last_job_s);
    if (last_s == 0 && kb_darshan_last_s(report->kb, &last_s, err) < 0)
        return -1;
    if (report->to_s == 0)
        report->to_s =
            last_s > 0 && report->now_s - last_s > 86400 ? last_s : fmax(last_s, report->now_s);
    if (report->from_s == 0)
        report->from_s = report->to_s - DEFAULT_SPAN_S;
    return report->from_s < report->to_s
               ? 0
               : error_set(err, "--from is not before the end of the report");
}

/* Composed in memory, so that a failure leaves an earlier report as it was. */
static int compose(struct report *report, char **page, size_t *size, struct error *err)
{
    int status;

    if (settle_range(report, err) < 0 || kb_view_begin(report->kb, err) < 0)
        return -1;
    report->out = open_memstream(page, size);
    status = report->out ? report_write(report, err) : error_no_memory(err);
    kb_view_end(report->kb);
    if (report->out && fclose(report->out) != 0)
        status = error_no_memory(err);
    return status;
}

static int save(const char *path, const char *page, size_t size, struct error *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    bool written = file && fwrite(page, 1, size, file) == size;

    if (file == stdout)
        return 0;
    if (!file || fclose(file) != 0 || !written)
        return error_errno(err, "cannot write %s", path);
    printf("wrote %s\n", TEXT_ESCAPED(path));
    return 0;
}

static int run(struct cli *cli)
{
    const char *from = NULL, *to = NULL, *path = "iogate-report.html";
    const struct cli_option options[] = {
        {"output", "FILE", "where to write it; - is standard output (iogate-report.html)",
         .value = &path},
        {"from", "TIME", "a date or epoch time (30 days before the end)", .value = &from},
        {"to", "TIME", "likewise (the end of the history)", .value = &to},
        {0},
    };
    int status = cli_parse(cli, options);
    struct report report = {.state_dir = cli->config.state_dir,
                            .settings = cli->config.settings,
                            .now_s = clock_now_s()};
    int64_t from_ms = 0, to_ms = 0;
    struct error err;
    char *page = NULL;
    size_t size = 0;

    if (status != CLI_PROCEED)
        return status;
    if (range_parse(from, to, &from_ms, &to_ms, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    report.from_s = (double)from_ms / 1000;
    report.to_s = (double)to_ms / 1000;
    report.kb = kb_open(report.state_dir, KB_READ, &report.settings->history, &err);
    status =
        report.kb && compose(&report, &page, &size, &err) == 0 ? save(path, page, size, &err) : -1;
    kb_close(report.kb);
    free(page);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_report = {
    .name = "report",
    .summary = "Write one HTML file about the storage and the gate",
    .run = run,
};
