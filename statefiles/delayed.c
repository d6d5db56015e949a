/* The delayed list. */
#include "statefiles/delayed.h"

#include <math.h>
#include <stdlib.h>

#include "common/state.h"
#include "statefiles/checked_file.h"
#include "statefiles/files.h"
#include "statefiles/record.h"

#define MISSED_HEARTBEATS 3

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

static const struct field member_fields[] = {
    FIELD(U32, delayed_member, group_id),
    FIELD(U32, delayed_member, campaign_id),
    {0},
};

static int add_member(struct delayed_list *list, struct delayed_member member)
{
    if (ARRAY_RESERVE(list->members, list->member_capacity, list->member_count + 1) < 0)
        return -1;
    list->members[list->member_count++] = member;
    return 0;
}

int delayed_add(struct delayed_list *list, const struct decision *decision)
{
    if (decision->campaign_id && decision->campaign_id != decision->group_id)
        return add_member(list, (struct delayed_member){decision->group_id, decision->campaign_id});
    if (ARRAY_RESERVE(list->jobs, list->capacity, list->count + 1) < 0)
        return -1;
    list->jobs[list->count++] = *decision;
    return 0;
}

int delayed_expand(struct delayed_list *list)
{
    size_t entries = list->count;

    if (ARRAY_RESERVE(list->jobs, list->capacity, entries + list->member_count + 1) < 0)
        return -1;
    for (size_t i = 0; i < list->member_count; i++) {
        for (size_t entry = 0; entry < entries; entry++) {
            struct decision *copy = &list->jobs[list->count];

            if (list->jobs[entry].group_id != list->members[i].campaign_id)
                continue;
            *copy = list->jobs[entry];
            copy->job_id = copy->group_id = list->members[i].group_id;
            list->count++;
            break;
        }
    }
    list->member_count = 0;
    return 0;
}

void delayed_release(struct delayed_list *list)
{
    free(list->jobs);
    free(list->members);
    list->jobs = NULL;
    list->members = NULL;
    list->count = list->capacity = list->member_count = list->member_capacity = 0;
}

static void print_lines(FILE *out, const void *arg)
{
    const struct delayed_list *list = arg;

    record_print_line(out, "head", head_fields, list);
    for (size_t i = 0; i < list->count; i++)
        record_print_line(out, "decision", decision_fields, &list->jobs[i]);
    for (size_t i = 0; i < list->member_count; i++)
        record_print_line(out, "member", member_fields, &list->members[i]);
}

int delayed_write(const char *state_dir, const struct delayed_list *list, struct error *err)
{
    if (files_prepare_controller(state_dir, err) < 0)
        return -1;
    return checked_file_write(state_dir, &format, print_lines, list, err);
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct delayed_list *list = arg;
    struct decision decision = {0};

    if (record_has_tag(line, "head"))
        return record_parse(line, head_fields, list, err);
    if (record_has_tag(line, "member")) {
        struct delayed_member member = {0};

        if (record_parse(line, member_fields, &member, err) < 0)
            return -1;
        return add_member(list, member) < 0 ? error_no_memory(err) : 0;
    }
    if (!record_has_tag(line, "decision"))
        return 0;
    if (decision_decode(&decision, line, err) < 0)
        return -1;
    return delayed_add(list, &decision) < 0 ? error_no_memory(err) : 0;
}

int delayed_read(const char *state_dir, struct delayed_list *list, struct error *err)
{
    *list = (struct delayed_list){0};
    if (checked_file_read(state_dir, &format, take_line, list, err) == 0)
        return 0;
    delayed_release(list);
    *list = (struct delayed_list){0};
    return -1;
}

bool delayed_is_current(const struct delayed_list *list, double now_s)
{
    return fabs(now_s - list->written_s) <= MISSED_HEARTBEATS * DELAYED_HEARTBEAT_S;
}

const struct decision *delayed_find(const struct delayed_list *list, uint32_t id)
{
    for (size_t i = 0; i < list->member_count; i++)
        if (list->members[i].group_id == id)
            id = list->members[i].campaign_id;
    for (size_t i = 0; i < list->count; i++)
        if (list->jobs[i].job_id == id || list->jobs[i].group_id == id)
            return &list->jobs[i];
    return NULL;
}
