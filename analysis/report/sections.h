/* The report's sections, and the markup that they share. */
#pragma once

#include <stdio.h>

#include "common/progress.h"
#include "knowledgebase/kb.h"

struct report {
    FILE *out; /* the caller checks it for errors */
    struct kb *kb;
    const char *state_dir;
    const struct settings *settings;
    double from_s, to_s;
    double now_s;
    struct progress_callback progress;
};

#define REPORT_WIDTH_PX 960

typedef int report_section_fn(const struct report *report, struct error *err);

report_section_fn report_heat_maps, report_applications, report_delays, report_advice_accuracy,
    report_trends, report_stragglers;

/* All text is escaped here, so a section never prints a value by itself. */
void html_element(FILE *out, const char *tag, const char *format, ...) PRINTF_LIKE(3, 4);

/* `headings` ends with NULL. */
void html_table_start(FILE *out, const char *const *headings);
void html_row_start(FILE *out);
void html_table_end(FILE *out);

#define html_cell(out, ...) html_element(out, "td", __VA_ARGS__)
#define html_paragraph(out, ...) html_element(out, "p", __VA_ARGS__)
