/* How a decision is stored. */
#include "statefiles/decision.h"

const char *const gate_mode_names[] = {"advise", "off", "enforce", NULL};
const char *const decision_cause_names[] = {
    "within-limit", "busy",    "no-data", "max-delay", "too-many", "released",   "exempt",
    "contention",   "stagger", "drain",   "metadata",  "backlog",  "slow-start", "fair-share",
    "share-cap",    "spacing", "light",   "unknown",   NULL};
const char *const decision_event_names[] = {"decided", "started", NULL};

const struct field decision_fields[] = {
    FIELD(REAL, decision, time_s),
    FIELD_AS("event", CHOICE, decision, event, decision_event_names),
    FIELD_AS("mode", CHOICE, decision, mode, gate_mode_names),
    FIELD(U32, decision, job_id),
    FIELD(U32, decision, group_id),
    FIELD(FLAG, decision, delay),
    FIELD_OPEN_CHOICE(decision, cause, decision_cause_names),
    FIELD(TEXT, decision, rule),
    FIELD(TEXT, decision, note),
    FIELD_AS("pattern", STRUCT, decision, pattern, pattern_fields),
    FIELD(REAL, decision, load),
    FIELD(REAL, decision, measured_load),
    FIELD(REAL, decision, limit),
    FIELD(INT, decision, osts),
    FIELD(INT, decision, unknown_osts),
    FIELD_AS("newborn_jobs", INT, decision, starting_jobs, NULL),
    FIELD_AS("dying_jobs", INT, decision, ending_jobs, NULL),
    FIELD(REAL, decision, first_delayed_s),
    FIELD(REAL, decision, latest_release_s),
    FIELD(REAL, decision, slowdown),
    FIELD(REAL, decision, tolerated_slowdown),
    FIELD(REAL, decision, stalled_nodes),
    FIELD(REAL, decision, idled_nodes),
    FIELD(REAL, decision, due_in_s),
    FIELD(INT, decision, running_jobs),
    FIELD(INT, decision, waiting_jobs),
    FIELD(INT, decision, full_osts),
    FIELD(TEXT, decision, slow_ost),
    FIELD(FLAG, decision, is_task),
    FIELD(U32, decision, task_id),
    FIELD(INT, decision, campaign_jobs),
    FIELD(INT, decision, campaign_running),
    FIELD(TEXT, decision, measured_by),
    FIELD(REAL, decision, idle_cost),
    FIELD(REAL, decision, metadata_load),
    {0},
};

const char *decision_cause_name(const struct decision *decision)
{
    return *decision->cause_word ? decision->cause_word : decision_cause_names[decision->cause];
}

bool decision_enforced(const struct decision *decision)
{
    return decision->mode == MODE_ENFORCE;
}

bool decision_blocks_start(const struct decision *decision)
{
    return decision->delay && decision_enforced(decision);
}

char *decision_encode(const struct decision *decision)
{
    return record_encode("decision", decision_fields, decision);
}

int decision_decode(struct decision *decision, const char *line, struct error *err)
{
    struct pattern *pattern = &decision->pattern;

    *decision = (struct decision){.pattern.basis = BASIS_UNKNOWN};
    if (!record_has_tag(line, "decision"))
        return error_set(err, "not a decision");
    if (record_parse(line, decision_fields, decision, err) < 0)
        return -1;
    if (pattern->basis == BASIS_UNKNOWN && !*pattern->basis_word && pattern->runs > 0)
        pattern->basis = BASIS_MINED;
    return 0;
}
