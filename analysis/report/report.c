/* The report's frame. */
#include "buildinfo.h"

#include <math.h>
#include <stdarg.h>

#include "analysis/report/plot.h"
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
    {"load", "Load of the OSTs", report_heat_maps},
    {"applications", "Heavy applications", report_applications},
    {"delays", "Delayed jobs", report_delays},
    {"outcome", "Advice against outcome", report_advice_accuracy},
    {"trends", "Trends", report_trends},
    {"stragglers", "Slow OSTs", report_stragglers},
};

/* The policy is a second guard: even markup that slipped through could neither run nor fetch. */
static const char head[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                           "'none'; img-src data:; style-src 'unsafe-inline'\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width\">\n<title>iogate "
                           "report</title>\n<style>\n"
                           "body { font: 14px/1.45 sans-serif; color: #222; background: #fff; "
                           "max-width: 980px; margin: 1.5em auto; padding: 0 1em }\n"
                           "h2 { margin-top: 1.6em; border-bottom: 1px solid #ccc }\n"
                           "nav a { margin-right: 1.2em }\n"
                           "table { border-collapse: collapse; width: 100%; margin-bottom: 1em }\n"
                           "th, td { text-align: left; vertical-align: top; padding: 3px 12px 3px "
                           "0; border-bottom: 1px solid #eee }\n"
                           "td { overflow-wrap: break-word; max-width: 30em }\n"
                           "svg { max-width: 100%; height: auto }\n"
                           "</style>\n</head>\n<body>\n<h1>iogate report</h1>\n";

void html_element(FILE *out, const char *tag, const char *format, ...)
{
    char text[4096];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(out, "<%s>", tag);
    plot_markup_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

void html_table_start(FILE *out, const char *const *headings)
{
    fputs("<table>\n<tr>", out);
    for (; *headings; headings++)
        html_element(out, "th", "%s", *headings);
}

void html_row_start(FILE *out)
{
    fputs("</tr>\n<tr>", out);
}

void html_table_end(FILE *out)
{
    fputs("</tr>\n</table>\n", out);
}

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

int report_write(const struct report *report, struct error *err)
{
    FILE *out = report->out;

    fputs(head, out);
    html_paragraph(out, "From %s to %s, in local time. Written by " PACKAGE_STRING " at %s.",
                   units_time(report->from_s).text, units_time(report->to_s).text,
                   units_time(report->now_s).text);
    fputs("<nav>", out);
    for (size_t i = 0; i < ARRAY_LENGTH(sections); i++)
        fprintf(out, "<a href=\"#%s\">%s</a> ", sections[i].id, sections[i].title);
    fputs("</nav>\n", out);
    for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
        fprintf(out, "<h2 id=\"%s\">%s</h2>\n", sections[i].id, sections[i].title);
        progress_tell(&report->progress, "writing the report", i, ARRAY_LENGTH(sections));
        if (sections[i].write(report, err) < 0)
            return -1;
    }
    fputs("</body>\n</html>\n", out);
    return 0;
}
