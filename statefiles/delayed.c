/* The delayed list. */
#include "statefiles/delayed.h"

#include <math.h>
#include <stdlib.h>

#include "common/state.h"
#include "statefiles/checked_file.h"
#include "statefiles/files.h"
#include "statefiles/record.h"

#define MISSED_HEARTBEATS 3

struct delayed_reader {
    struct delayed_list *list;
    size_t capacity;
};

static const struct checked_file_format format = {STATE_DELAYED, "delayed-list", 1,
                                                  .durable = false};
static const struct field head_fields[] = {
    FIELD(REAL, delayed_list, written_s),
    FIELD_AS("mode", CHOICE, delayed_list, mode, gate_mode_names),
    FIELD(U64, delayed_list, control_revision),
    FIELD(REAL, delayed_list, snapshot_mined_s),
    FIELD(TEXT, delayed_list, failing_open),
    FIELD(REAL, delayed_list, failing_open_s),
    {0},
};

static void print_lines(FILE *out, const void *arg)
{
    const struct delayed_list *list = arg;

    record_print_line(out, "head", head_fields, list);
    for (size_t i = 0; i < list->count; i++)
        record_print_line(out, "decision", decision_fields, &list->jobs[i]);
}

int delayed_write(const char *state_dir, const struct delayed_list *list, struct error *err)
{
    if (files_prepare_controller(state_dir, err) < 0)
        return -1;
    return checked_file_write(state_dir, &format, print_lines, list, err);
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct delayed_reader *reader = arg;
    struct delayed_list *list = reader->list;

    if (record_has_tag(line, "head"))
        return record_parse(line, head_fields, list, err);
    if (!record_has_tag(line, "decision"))
        return 0;
    if (ARRAY_RESERVE(list->jobs, reader->capacity, list->count + 1) < 0)
        return error_no_memory(err);
    return decision_decode(&list->jobs[list->count++], line, err);
}

int delayed_read(const char *state_dir, struct delayed_list *list, struct error *err)
{
    struct delayed_reader reader = {.list = list};

    *list = (struct delayed_list){0};
    if (checked_file_read(state_dir, &format, take_line, &reader, err) == 0)
        return 0;
    free(list->jobs);
    *list = (struct delayed_list){0};
    return -1;
}

bool delayed_is_current(const struct delayed_list *list, double now_s)
{
    return fabs(now_s - list->written_s) <= MISSED_HEARTBEATS * DELAYED_HEARTBEAT_S;
}

const struct decision *delayed_find(const struct delayed_list *list, uint32_t id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->jobs[i].job_id == id || list->jobs[i].group_id == id)
            return &list->jobs[i];
    return NULL;
}
