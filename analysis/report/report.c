/* The report's frame. */
#include "buildinfo.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/report.h"
#include "common/array.h"
#include "common/units.h"
#include "knowledgebase/darshan.h"
#include "knowledgebase/summary.h"

#define DAY_S 86400.0
#define DEFAULT_SPAN_S (30 * DAY_S)

static const struct {
    const char *id, *title;
    report_section_fn *write;
} sections[] = {
    {"verdict", "Would gating help?", report_verdict},
    {"gain", "Gain since enforcement began", report_enforcement},
    {"users", "Top users", report_users},
    {"storms", "Metadata storms", report_storms},
    {"load", "Load of the OSTs", report_heat_maps},
    {"applications", "Heavy applications", report_applications},
    {"waits", "Waits", report_waits},
    {"delays", "Delayed campaigns", report_delays},
    {"outcome", "Advice against outcome", report_advice_accuracy},
    {"trends", "Trends", report_trends},
    {"stragglers", "Slow OSTs", report_stragglers},
};

/* The policy is a second guard: even markup that slipped through could neither run nor fetch. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\"\n"
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<title>iogate report</title>\n<style>\n"
    "body { font: 14px/1.45 sans-serif; color: #222; background: #fff; max-width: 980px;\n"
    "  margin: 1.5em auto; padding: 0 1em; overflow-wrap: break-word }\n"
    "h2 { margin-top: 1.6em; border-bottom: 1px solid #ccc }\n"
    "nav a { display: inline-block; margin-right: 1.2em }\n"
    "blockquote { margin: 0; padding: .6em 1em; font-size: 1.3em; background: #eef3f9;\n"
    "  border-left: 4px solid #2b6cb0 }\n"
    ".figures { display: flex; flex-wrap: wrap; gap: 1em 2em; margin: 1.2em 0 }\n"
    ".figures div { flex: 1 1 9em }\n"
    ".figures b { display: block; font-size: 1.7em }\n"
    "dt { font-weight: bold }\n"
    "dd { margin: 0 0 .6em }\n"
    ".scrolls { overflow-x: auto }\n"
    "table { border-collapse: collapse; width: 100%; margin-bottom: 1em }\n"
    "th, td { text-align: left; vertical-align: top; padding: 3px 12px 3px 0;\n"
    "  border-bottom: 1px solid #eee }\n"
    "td { max-width: 30em }\n"
    "svg { max-width: 100%; height: auto }\n"
    "@media (max-width: 700px) { .scrolls > svg[width=\"960\"] { max-width: none; width: 700px }\n"
    "  td { white-space: nowrap; max-width: none } }\n"
    "</style>\n</head>\n<body>\n<h1>iogate report</h1>\n";

/* A clock that jumped leaves records far ahead. */
static double unless_future(const struct report *report, double time_s)
{
    return time_s > report->now_s + DAY_S ? 0 : time_s;
}

int report_choose_range(struct report *report, struct error *err)
{
    struct kb_summary has;
    double last_s;

    if (kb_summary(report->kb, &has, err) < 0)
        return -1;
    last_s = fmax(unless_future(report, (double)has.last_sample_ms / 1000),
                  unless_future(report, (double)has.last_job_s));
    if (last_s == 0 && kb_darshan_last_s(report->kb, &last_s, err) < 0)
        return -1;
    last_s = unless_future(report, last_s);
    if (report->to_s == 0)
        report->to_s =
            last_s > 0 && report->now_s - last_s > DAY_S ? last_s : fmax(last_s, report->now_s);
    if (report->from_s == 0)
        report->from_s = report->to_s - DEFAULT_SPAN_S;
    return report->from_s < report->to_s
               ? 0
               : error_set(err, "--from is not before the end of the report");
}

/* `markup` is to be freed, and is empty if the section has nothing to say. */
static int write_section(struct report *report, report_section_fn *write, char **markup,
                         struct error *err)
{
    size_t size;
    int status =
        (report->out = open_memstream(markup, &size)) ? write(report, err) : error_no_memory(err);

    return report->out && fclose(report->out) != 0 ? error_no_memory(err) : status;
}

static void write_page(const struct report *report, char *const *markup)
{
    FILE *out = report->out;

    fputs(head, out);
    html_paragraph(out, "From %s to %s, in local time. Written by " PACKAGE_STRING " at %s.",
                   units_time(report->from_s).text, units_time(report->to_s).text,
                   units_time(report->now_s).text);
    fputs("<nav>", out);
    for (size_t i = 1; i < ARRAY_LENGTH(sections); i++)
        if (*markup[i])
            fprintf(out, "<a href=\"#%s\">%s</a> ", sections[i].id, sections[i].title);
    fputs("</nav>\n", out);
    for (size_t i = 0; i < ARRAY_LENGTH(sections); i++)
        if (*markup[i])
            fprintf(out, "<h2 id=\"%s\">%s</h2>\n<div class=\"scrolls\">\n%s</div>\n",
                    sections[i].id, sections[i].title, markup[i]);
    fputs("</body>\n</html>\n", out);
}

int report_write(const struct report *report, struct error *err)
{
    const struct assessment_request request = {report->settings, report->from_s, report->to_s,
                                               .progress = report->progress};
    char *markup[ARRAY_LENGTH(sections)] = {0};
    struct report part = *report;
    struct assessment assessment;
    struct storm_list storms;
    int status =
        assessment_make(&assessment, report->kb, &request, err) < 0
            ? -1
            : storms_find(&storms, report->kb, report->settings, report->from_s, report->to_s, err);

    part.assessment = &assessment;
    part.storms = &storms;
    for (size_t i = 0; status == 0 && i < ARRAY_LENGTH(sections); i++) {
        progress_tell(&report->progress, "writing the report", i, ARRAY_LENGTH(sections));
        status = write_section(&part, sections[i].write, &markup[i], err);
    }
    if (status == 0)
        write_page(report, markup);
    for (size_t i = 0; i < ARRAY_LENGTH(sections); i++)
        free(markup[i]);
    return status;
}
