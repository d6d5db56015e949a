/* Walks the answer and hands jansson one small value at a time: a tree of all of it would take ten
 * times the memory of its text. */
#include "readers/metrics/matrix.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "common/text.h"

#define VALUE_MAX_BYTES 65536 /* of one series' labels, or one sample */
#define LATEST_TIME_S 1e11

struct matrix {
    const char *at, *end;
    int64_t after_ms;
    struct scrape *scrape;
    struct error *err;
    json_t *labels; /* of the current series */
    struct metric_series series;
    bool has_result, has_warnings;
};

typedef int member_fn(struct matrix *matrix, const char *key);

static int malformed(const struct matrix *matrix)
{
    return error_set(matrix->err, "the answer is not the JSON of Prometheus's query API: give the "
                                  "server's URL, up to /api/v1");
}

/* Passes `mark` if it comes next. */
static bool pass(struct matrix *matrix, char mark)
{
    while (matrix->at < matrix->end && *matrix->at && strchr(" \t\r\n", *matrix->at))
        matrix->at++;
    if (matrix->at == matrix->end || *matrix->at != mark)
        return false;
    matrix->at++;
    return true;
}

static json_t *next_value(struct matrix *matrix)
{
    size_t left = matrix->end - matrix->at;
    json_error_t error;
    json_t *value = json_loadb(matrix->at, left < VALUE_MAX_BYTES ? left : VALUE_MAX_BYTES,
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);

    if (value)
        matrix->at += error.position;
    return value;
}

static int skip_value(struct matrix *matrix)
{
    json_t *value = next_value(matrix);

    json_decref(value);
    return value ? 0 : malformed(matrix);
}

static int each_member(struct matrix *matrix, member_fn *take)
{
    int status;

    if (!pass(matrix, '{'))
        return malformed(matrix);
    if (pass(matrix, '}'))
        return 0;
    do {
        json_t *key = next_value(matrix);

        status = json_is_string(key) && pass(matrix, ':') ? take(matrix, json_string_value(key))
                                                          : malformed(matrix);
        json_decref(key);
    } while (status == 0 && pass(matrix, ','));
    return status == 0 && !pass(matrix, '}') ? malformed(matrix) : status;
}

static int each_item(struct matrix *matrix, int (*take)(struct matrix *matrix))
{
    if (!pass(matrix, '['))
        return malformed(matrix);
    if (pass(matrix, ']'))
        return 0;
    do {
        if (take(matrix) < 0)
            return -1;
    } while (pass(matrix, ','));
    return pass(matrix, ']') ? 0 : malformed(matrix);
}

static int take_sample(struct matrix *matrix)
{
    json_t *pair = next_value(matrix);
    double time_s = json_number_value(json_array_get(pair, 0));
    const char *value = json_string_value(json_array_get(pair, 1));
    int status = 0;

    if (!matrix->labels || !value || time_s <= 0 || time_s > LATEST_TIME_S)
        status = malformed(matrix);
    else if (llround(time_s * 1000) > matrix->after_ms)
        status =
            scrape_add(matrix->scrape, &matrix->series, llround(time_s * 1000), value, matrix->err);
    json_decref(pair);
    return status;
}

static int take_series_member(struct matrix *matrix, const char *key)
{
    const char *label;
    json_t *value;

    if (strcmp(key, "values") == 0)
        return each_item(matrix, take_sample);
    if (strcmp(key, "metric") != 0)
        return skip_value(matrix);
    if (matrix->labels || !(matrix->labels = next_value(matrix)))
        return malformed(matrix);
    json_object_foreach(matrix->labels, label, value)
    {
        if (json_is_string(value))
            series_label(&matrix->series, label, json_string_value(value));
    }
    return 0;
}

static int take_series(struct matrix *matrix)
{
    int status = each_member(matrix, take_series_member);

    json_decref(matrix->labels);
    matrix->labels = NULL;
    matrix->series = (struct metric_series){0};
    return status;
}

static int take_data_member(struct matrix *matrix, const char *key)
{
    if (strcmp(key, "result") != 0)
        return skip_value(matrix);
    matrix->has_result = true;
    return each_item(matrix, take_series);
}

static int take_answer_member(struct matrix *matrix, const char *key)
{
    json_t *value;

    if (strcmp(key, "data") == 0)
        return each_member(matrix, take_data_member);
    if (!(value = next_value(matrix)))
        return malformed(matrix);
    matrix->has_warnings |= (strcmp(key, "warnings") == 0 && json_array_size(value) > 0) ||
                            (strcmp(key, "isPartial") == 0 && json_is_true(value));
    json_decref(value);
    return 0;
}

int matrix_read(const char *json, size_t length, int64_t after_ms, struct scrape *scrape,
                struct error *err)
{
    struct matrix matrix = {
        .at = json, .end = json + length, .after_ms = after_ms, .scrape = scrape, .err = err};

    if (each_member(&matrix, take_answer_member) < 0)
        return -1;
    scrape->cut = matrix.has_warnings;
    return matrix.has_result ? 0 : malformed(&matrix);
}

void matrix_append_error(const char *json, size_t length, struct error *err)
{
    json_t *answer = length <= VALUE_MAX_BYTES ? json_loadb(json, length, 0, NULL) : NULL;
    const char *cause = json_string_value(json_object_get(answer, "error"));

    if (cause && err)
        text_append(err->text, sizeof err->text, ": %.300s", cause);
    json_decref(answer);
}
