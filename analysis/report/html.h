/* The markup that the report's sections share. */
#pragma once

#include <stdio.h>

#include "common/error.h"

/* All text is escaped here, so a section never prints a value by itself. */
void html_element(FILE *out, const char *tag, const char *format, ...) PRINTF_LIKE(3, 4);

/* `headings` ends with NULL. */
void html_table_start(FILE *out, const char *const *headings);
void html_row_start(FILE *out);
void html_table_end(FILE *out);

/* A headline figure, inside an element of the class "figures". */
void html_figure(FILE *out, const char *value, const char *meaning);

#define html_cell(out, ...) html_element(out, "td", __VA_ARGS__)
#define html_paragraph(out, ...) html_element(out, "p", __VA_ARGS__)
