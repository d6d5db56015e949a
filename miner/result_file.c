/* A mining's result as a checked file. */
#include "miner/result_file.h"

#include <string.h>

#include "common/text.h"
#include "statefiles/checked_file.h"
#include "statefiles/record.h"

/* Evidence goes in parts, which stay within a field's limit however they are escaped. */
struct evidence_part {
    char text[1024];
};

struct loading {
    struct miner_result *result;
    size_t capacity;
};

static const struct checked_file_format format = {RESULT_FILE, "result", 1, .durable = true};
static const struct field part_fields[] = {FIELD(TEXT, evidence_part, text), {0}};
static const struct field head_fields[] = {
    FIELD(U64, miner_result, jobs),
    FIELD(U64, miner_result, uncovered_apps),
    FIELD(U64, miner_result, expired_apps),
    FIELD(REAL, miner_result, expired_before_s),
    FIELD(REAL, miner_result, usage.node_s),
    FIELD(REAL, miner_result, usage.generic_node_s),
    FIELD(REAL, miner_result, usage.rare_node_s),
    FIELD(U64, miner_result, measured.runs),
    FIELD(REAL, miner_result, measured.since_s),
    FIELD(REAL, miner_result, measured.bytes),
    FIELD(REAL, miner_result, measured.unattributed_bytes),
    FIELD(U64, miner_result, measured.compared),
    FIELD(U64, miner_result, measured.by_both),
    FIELD(U64, miner_result, measured.by_measurement_only),
    FIELD(U64, miner_result, measured.by_inference_only),
    FIELD(REAL, miner_result, measured.period_error),
    FIELD(REAL, miner_result, measured.volume_error),
    {0},
};

static void print_lines(FILE *out, const void *arg)
{
    const struct miner_result *result = arg;
    struct evidence_part part;

    record_print_line(out, "head", head_fields, result);
    for (size_t i = 0; i < result->count; i++) {
        record_print_line(out, "application", application_fields, &result->apps[i]);
        for (const char *rest = result->apps[i].evidence; *rest; rest += strlen(part.text)) {
            TEXT_COPY(part.text, rest);
            record_print_line(out, "evidence", part_fields, &part);
        }
    }
}

int result_file_write(const char *folder, const struct miner_result *result, struct error *err)
{
    return checked_file_write(folder, &format, print_lines, result, err);
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct loading *loading = arg;
    struct miner_result *result = loading->result;
    struct evidence_part part = {""};

    if (record_has_tag(line, "head"))
        return record_parse(line, head_fields, result, err);
    if (record_has_tag(line, "application")) {
        if (ARRAY_RESERVE(result->apps, loading->capacity, result->count + 1) < 0)
            return error_no_memory(err);
        return record_parse(line, application_fields, &result->apps[result->count++], err);
    }
    if (!record_has_tag(line, "evidence") || result->count == 0)
        return 0;
    if (record_parse(line, part_fields, &part, err) < 0)
        return -1;
    text_append(result->apps[result->count - 1].evidence, sizeof(result->apps->evidence), "%s",
                part.text);
    return 0;
}

int result_file_read(const char *folder, struct miner_result *result, struct error *err)
{
    *result = (struct miner_result){0};
    return checked_file_read(folder, &format, take_line, &(struct loading){result, 0}, err);
}
