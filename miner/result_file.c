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
    struct application app; /* whose evidence is being read */
    bool has_app;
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

static int print_app(void *out, const struct application *app, struct error *err)
{
    struct evidence_part part;

    (void)err;
    record_print_line(out, "application", application_fields, app);
    for (const char *rest = app->evidence; *rest; rest += strlen(part.text)) {
        TEXT_COPY(part.text, rest);
        record_print_line(out, "evidence", part_fields, &part);
    }
    return 0;
}

static void print_lines(FILE *out, const void *result)
{
    record_print_line(out, "head", head_fields, result);
    miner_result_each(result, print_app, out, NULL);
}

int result_file_write(const char *folder, const struct miner_result *result, struct error *err)
{
    return checked_file_write(folder, &format, print_lines, result, err);
}

static int finish_app(struct loading *loading, struct error *err)
{
    return loading->has_app ? miner_result_add(loading->result, &loading->app, err) : 0;
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct loading *loading = arg;
    struct evidence_part part = {""};

    if (record_has_tag(line, "head"))
        return record_parse(line, head_fields, loading->result, err);
    if (record_has_tag(line, "application")) {
        if (finish_app(loading, err) < 0)
            return -1;
        *loading = (struct loading){.result = loading->result, .has_app = true};
        return record_parse(line, application_fields, &loading->app, err);
    }
    if (!record_has_tag(line, "evidence"))
        return 0;
    if (record_parse(line, part_fields, &part, err) < 0)
        return -1;
    text_append(loading->app.evidence, sizeof loading->app.evidence, "%s", part.text);
    return 0;
}

int result_file_read(const char *folder, struct miner_result *result, struct error *err)
{
    struct loading loading = {.result = result};

    *result = (struct miner_result){0};
    if (checked_file_read(folder, &format, take_line, &loading, err) < 0)
        return -1;
    return finish_app(&loading, err);
}
