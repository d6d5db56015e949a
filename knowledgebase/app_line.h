/* For apps.c and overrides.c only. */
#pragma once

#include "exchange/record.h"

/* What record_print writes, as a string to free. NULL when memory runs out. */
char *app_line(const char *tag, const struct field *fields, const void *object);
