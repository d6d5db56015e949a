/* The markup that the report's sections share. */
#include "analysis/report/html.h"

#include <stdarg.h>

#include "analysis/report/plot.h"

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
    fputs("<div class=\"scrolls\"><table>\n<tr>", out);
    for (; *headings; headings++)
        html_element(out, "th", "%s", *headings);
}

void html_row_start(FILE *out)
{
    fputs("</tr>\n<tr>", out);
}

void html_table_end(FILE *out)
{
    fputs("</tr>\n</table></div>\n", out);
}

void html_figure(FILE *out, const char *value, const char *meaning)
{
    fputs("<div>", out);
    html_element(out, "b", "%s", value);
    html_element(out, "span", "%s", meaning);
    fputs("</div>\n", out);
}
