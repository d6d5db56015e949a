/* The naming rules as lines of text. */
#include "statefiles/rules.h"

#include <stdlib.h>
#include <string.h>

#include "statefiles/record.h"

static const struct field fold_fields[] = {
    FIELD(TEXT, appkey_fold, match),
    FIELD(TEXT, appkey_fold, as),
    FIELD(TEXT, appkey_fold, user),
    {0},
};
static const struct field generic_fields[] = {
    {"match", FIELD_TEXT, .size = APPKEY_PATTERN_SIZE},
    {0},
};
static const struct field edge_fields[] = {{"nodes", FIELD_INT, .size = sizeof(int)}, {0}};

void rules_print(FILE *out, const struct appkey_rules *rules)
{
    for (size_t i = 0; i < rules->fold_count; i++)
        record_print_line(out, "fold", fold_fields, &rules->folds[i]);
    if (rules->fold_numbers)
        fputs("fold_numbers\n", out);
    for (size_t i = 0; i < rules->generic_count; i++)
        record_print_line(out, "generic", generic_fields, rules->generic[i]);
    for (size_t i = 0; i < rules->band_edge_count; i++)
        record_print_line(out, "band_edge", edge_fields, &rules->band_edges[i]);
}

static int append(const char *line, const struct field *fields, void *items, size_t item_size,
                  size_t *count, struct error *err)
{
    if (*count == APPKEY_MAX_RULES)
        return error_set(err, "more than %d naming rules of one kind", APPKEY_MAX_RULES);
    return record_parse(line, fields, (char *)items + (*count)++ * item_size, err);
}

int rules_take_line(struct appkey_rules *rules, const char *line, struct error *err)
{
    if (record_has_tag(line, "fold"))
        return append(line, fold_fields, rules->folds, sizeof *rules->folds, &rules->fold_count,
                      err);
    if (record_has_tag(line, "generic"))
        return append(line, generic_fields, rules->generic, sizeof *rules->generic,
                      &rules->generic_count, err);
    if (record_has_tag(line, "band_edge"))
        return append(line, edge_fields, rules->band_edges, sizeof *rules->band_edges,
                      &rules->band_edge_count, err);
    if (record_has_tag(line, "fold_numbers"))
        rules->fold_numbers = true;
    return 0;
}

char *rules_format(const struct appkey_rules *rules)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return NULL;
    rules_print(out, rules);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

int rules_parse(struct appkey_rules *rules, const char *text, struct error *err)
{
    char *copy = strdup(text);
    char *rest = copy;
    int status = copy ? 0 : error_no_memory(err);

    memset(rules, 0, sizeof *rules);
    while (rest && status == 0)
        status = rules_take_line(rules, strsep(&rest, "\n"), err);
    free(copy);
    return status;
}
