/* The report's frame. */
#include "buildinfo.h"

#include <stdarg.h>

#include "analysis/report/plot.h"
#include "analysis/report/report.h"
#include "common/array.h"
#include "common/units.h"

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
        if (sections[i].write(report, err) < 0)
            return -1;
    }
    fputs("</body>\n</html>\n", out);
    return 0;
}
