/* The two files about throttles. */
#include "statefiles/throttles.h"

#include <errno.h>
#include <stdlib.h>

#include "common/state.h"
#include "statefiles/checked_file.h"
#include "statefiles/record.h"

const char *const throttle_state_names[] = {"waiting",  "active", "failed",
                                            "removing", "ended",  NULL};
static const char *const service_names[] = {"ost_io", "mdt", NULL};

static const struct checked_file_format requests_format = {STATE_THROTTLES, "throttles", 1,
                                                           .durable = true};
static const struct checked_file_format status_format = {STATE_THROTTLE_STATUS, "throttle-status",
                                                         1, .durable = true};

static const struct field request_fields[] = {
    FIELD(U64, throttle_request, serial),
    FIELD(U32, throttle_request, job_id),
    FIELD(U32, throttle_request, task_id),
    FIELD(TEXT, throttle_request, user),
    FIELD(TEXT, throttle_request, name),
    FIELD(REAL, throttle_request, bytes_per_s),
    FIELD(REAL, throttle_request, ops_per_s),
    FIELD(REAL, throttle_request, request_bytes),
    FIELD(TEXT, throttle_request, by),
    FIELD(REAL, throttle_request, start_s),
    FIELD(REAL, throttle_request, end_s),
    FIELD(TEXT, throttle_request, stopped_by),
    {0},
};
static const struct field outcome_fields[] = {
    FIELD(U64, throttle_outcome, serial),
    FIELD_AS("state", CHOICE, throttle_outcome, state, throttle_state_names),
    FIELD(REAL, throttle_outcome, ended_s),
    FIELD(TEXT, throttle_outcome, problem),
    {0},
};
static const struct field rule_fields[] = {
    FIELD(U64, server_rule, serial),
    FIELD(TEXT, server_rule, server),
    FIELD_AS("service", CHOICE, server_rule, service, service_names),
    FIELD(TEXT, server_rule, name),
    {0},
};

static int take_request(void *arg, const char *line, struct error *err)
{
    struct throttle_requests *requests = arg;

    if (!record_has_tag(line, "throttle"))
        return 0;
    if (ARRAY_RESERVE(requests->items, requests->capacity, requests->count + 1) < 0)
        return error_no_memory(err);
    return record_parse(line, request_fields, &requests->items[requests->count++], err);
}

int throttle_requests_read(const char *state_dir, struct throttle_requests *requests,
                           struct error *err)
{
    *requests = (struct throttle_requests){0};
    return checked_file_read(state_dir, &requests_format, take_request, requests, err) == 0 ||
                   errno == ENOENT
               ? 0
               : -1;
}

static void print_requests(FILE *out, const void *arg)
{
    const struct throttle_requests *requests = arg;

    for (size_t i = 0; i < requests->count; i++)
        record_print_line(out, "throttle", request_fields, &requests->items[i]);
}

int throttle_requests_write(const char *state_dir, const struct throttle_requests *requests,
                            struct error *err)
{
    return checked_file_write(state_dir, &requests_format, print_requests, requests, err);
}

static int take_status(void *arg, const char *line, struct error *err)
{
    struct throttle_status *status = arg;

    if (ARRAY_RESERVE(status->outcomes, status->outcome_capacity, status->outcome_count + 1) < 0 ||
        ARRAY_RESERVE(status->rules, status->rule_capacity, status->rule_count + 1) < 0)
        return error_no_memory(err);
    if (record_has_tag(line, "outcome"))
        return record_parse(line, outcome_fields, &status->outcomes[status->outcome_count++], err);
    if (record_has_tag(line, "rule"))
        return record_parse(line, rule_fields, &status->rules[status->rule_count++], err);
    return 0;
}

int throttle_status_read(const char *state_dir, struct throttle_status *status, struct error *err)
{
    *status = (struct throttle_status){0};
    return checked_file_read(state_dir, &status_format, take_status, status, err) == 0 ||
                   errno == ENOENT
               ? 0
               : -1;
}

static void print_status(FILE *out, const void *arg)
{
    const struct throttle_status *status = arg;

    for (size_t i = 0; i < status->outcome_count; i++)
        record_print_line(out, "outcome", outcome_fields, &status->outcomes[i]);
    for (size_t i = 0; i < status->rule_count; i++)
        record_print_line(out, "rule", rule_fields, &status->rules[i]);
}

int throttle_status_write(const char *state_dir, const struct throttle_status *status,
                          struct error *err)
{
    return checked_file_write(state_dir, &status_format, print_status, status, err);
}

void throttle_status_release(struct throttle_status *status)
{
    free(status->outcomes);
    free(status->rules);
    *status = (struct throttle_status){0};
}

struct throttle_outcome *throttle_outcome_of(const struct throttle_status *status, uint64_t serial)
{
    for (size_t i = 0; i < status->outcome_count; i++)
        if (status->outcomes[i].serial == serial)
            return &status->outcomes[i];
    return NULL;
}
