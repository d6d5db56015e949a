/* Who loads the storage: the top users by bytes and by metadata, and the storms. */
#include "analysis/report/phrases.h"
#include "analysis/report/sections.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/job_io.h"

static void list_users(FILE *out, const char *title, const char *heading,
                       const struct top_users *top, struct units_text (*show)(double))
{
    if (top->count == 0)
        return;
    html_element(out, "h3", "%s", title);
    html_table_start(out, (const char *[]){"User", heading, "Share", "Jobs", "Largest job", NULL});
    for (const struct user_total *user = top->users; user < top->users + top->count; user++) {
        html_row_start(out);
        html_cell(out, "%s", user->user);
        html_cell(out, "%s", show(user->amount).text);
        html_cell(out, "%s", phrase_share(user->amount / top->total).text);
        html_cell(out, "%s", units_amount((double)user->jobs).text);
        html_cell(out, "%s", user->largest_name);
    }
    html_table_end(out);
}

static int add_operations(void *top, const struct job_record *job, const struct job_io *io,
                          struct error *err)
{
    return top_users_add(top, job->user, job->name, io->metadata_ops, err);
}

int report_users(const struct report *report, struct error *err)
{
    const struct kb_job_filter filter = {(int64_t)report->from_s, .to_s = (int64_t)report->to_s};
    struct top_users by_metadata = {0};
    int status = kb_job_io_each(report->kb, &filter, false, add_operations, &by_metadata, err);

    top_users_finish(&by_metadata);
    list_users(report->out, "By bytes", "Read and written", &report->assessment->by_bytes,
               units_bytes);
    list_users(report->out, "By metadata", "Operations", &by_metadata, units_amount);
    return status;
}

int report_storms(const struct report *report, struct error *err)
{
    const struct storm_list *storms = report->storms;
    FILE *out = report->out;

    (void)err;
    if (storms->count == 0)
        return 0;
    html_paragraph(out, "%zu storm%s, %s in all. The largest come first.", storms->total,
                   text_plural(storms->total), units_duration(storms->total_s).text);
    html_table_start(
        out, (const char *[]){"File system", "From", "For", "Peak, operations/s", "Cause", NULL});
    for (const struct storm *storm = storms->largest; storm < storms->largest + storms->count;
         storm++) {
        html_row_start(out);
        html_cell(out, "%s", storm->filesystem);
        html_cell(out, "%s", units_time(storm->start_s).text);
        html_cell(out, "%s", units_duration(storm->end_s - storm->start_s).text);
        html_cell(out, "%s", units_amount(storm->peak_ops_per_s).text);
        html_cell(out, "%s",
                  *storm->cause.text
                      ? storm->cause.text
                      : "unknown: the MDT's job_stats are missing, or the clients sent no id");
    }
    html_table_end(out);
    return 0;
}
