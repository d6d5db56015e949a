/* iogate report: one HTML file about the storage and the gate. */
#include <stdlib.h>
#include <string.h>

#include "analysis/report/report.h"
#include "cli/commands.h"
#include "cli/output/progress.h"
#include "cli/range.h"
#include "common/clock.h"
#include "common/text.h"

/* Composed in memory, so that a failure leaves an earlier report as it was. */
static int compose(struct report *report, char **page, size_t *size, struct error *err)
{
    int status;

    if (report_choose_range(report, err) < 0 || kb_view_begin(report->kb, err) < 0)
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
    struct progress progress = {0};
    struct report report = {.progress = {progress_report, &progress},
                            .state_dir = cli->config.state_dir,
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
    status = report.kb ? compose(&report, &page, &size, &err) : -1;
    progress_clear(&progress);
    if (status == 0)
        status = save(path, page, size, &err);
    kb_close(report.kb);
    free(page);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_report = {
    .name = "report",
    .summary = "Write one HTML file about the storage and the gate",
    .run = run,
};
