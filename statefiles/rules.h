/* The naming rules as lines of text, stored with the patterns whose keys they made. */
#pragma once

#include <stdio.h>

#include "common/appkey.h"
#include "common/error.h"

/* Writes one line for each rule, and none where there are no rules. */
void rules_print(FILE *out, const struct appkey_rules *rules);

/* The same as a string to free, and back. NULL when memory runs out. */
char *rules_format(const struct appkey_rules *rules);
int rules_parse(struct appkey_rules *rules, const char *text, struct error *err);

/* Adds the rule on `line`. A line of another kind is skipped. */
int rules_take_line(struct appkey_rules *rules, const char *line, struct error *err);
