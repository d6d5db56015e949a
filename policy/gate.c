/* Run or delay: what overrides a rule's answer. */
#include "policy/gate.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "policy/delay_limits.h"
#include "policy/exemptions.h"
#include "policy/fs_load.h"
#include "policy/rules/rule.h"

struct gate {
    struct control *control;
    struct fs_loads loads;
    struct idmap pending; /* struct pending, by group */
    struct charges charges;
    double last_surplus_s;
};

static const struct {
    const char *name;
    rule_fn *decide;
} rules[] = {
    [POLICY_AID] = {"aid", rule_aid},
    [POLICY_DEFAULT] = {"default", rule_default},
};

struct gate *gate_create(void)
{
    struct gate *gate = calloc(1, sizeof *gate);

    if (!gate || !(gate->control = control_create())) {
        free(gate);
        return NULL;
    }
    fs_loads_set(&gate->loads, NULL, NULL);
    return gate;
}

void gate_destroy(struct gate *gate)
{
    if (!gate)
        return;
    idmap_clear(&gate->pending);
    charges_clear(&gate->charges);
    fs_loads_clear(&gate->loads);
    free(gate->control);
    free(gate);
}

static const struct policy_settings *policy_of(const struct gate *gate)
{
    return &gate->control->settings.policy;
}

void gate_set_control(struct gate *gate, const struct control *control)
{
    /* In a new mode nobody waits yet, and every answer is logged again. */
    if (control->mode != gate->control->mode)
        idmap_clear(&gate->pending);
    *gate->control = *control;
    fs_loads_drop_caches(&gate->loads);
}

void gate_set_load(struct gate *gate, const struct load_view *view, const char *problem)
{
    fs_loads_set(&gate->loads, view, problem);
}

/* A time from before a restart counts only for a job that has no wait here. */
static struct wait wait_of(const struct gate *gate, const struct gate_job *job, double now_s)
{
    const struct pending *pending = idmap_find(&gate->pending, job->group_id);
    struct wait wait = {0};

    if (exemptions_mode(gate->control, job) != MODE_ENFORCE)
        return wait;
    if (pending)
        wait = pending->wait;
    else if (job->first_delayed_s > 0)
        wait = wait_begin(policy_of(gate), job->first_delayed_s);
    if (wait.first_s > 0)
        wait_clamp(&wait, policy_of(gate), now_s);
    return wait;
}

static void admit(struct decision *decision, int cause, const char *note)
{
    decision->delay = false;
    decision->cause = cause;
    if (note)
        TEXT_COPY(decision->note, note);
}

static void consult_rule(struct gate *gate, const struct gate_job *job, struct decision *decision)
{
    const struct rule_input input = {
        .control = gate->control,
        .settings = &gate->control->settings,
        .fs = fs_loads_find(&gate->loads, decision),
        .charges = &gate->charges,

        .pending = &gate->pending,

        .now_s = decision->time_s,
        .waited_s =
            decision->first_delayed_s > 0 ? decision->time_s - decision->first_delayed_s : 0,
    };

    if (!input.fs)
        admit(decision, CAUSE_NO_DATA, NULL);
    else if (rules[policy_of(gate)->rule].decide(&input, job, decision) < 0)
        admit(decision, CAUSE_NO_DATA, "out of memory");
}

bool gate_weighs(struct gate *gate, const struct gate_job *job, double now_s)
{
    (void)gate;
    (void)now_s;
    return *job->pattern->filesystem;
}

void gate_ask(struct gate *gate, const struct gate_job *job, double now_s,
              struct decision *decision)
{
    struct wait wait = wait_of(gate, job, now_s);

    *decision = (struct decision){
        .time_s = now_s,
        .mode = exemptions_mode(gate->control, job),
        .job_id = job->id,
        .group_id = job->group_id,
        .pattern = *job->pattern,
        .load = NAN,
        .measured_load = NAN,
        .limit = NAN,
        .first_delayed_s = wait.first_s,
        .latest_release_s = wait.latest_s,
    };
    TEXT_COPY(decision->rule, rules[policy_of(gate)->rule].name);
    if (gate->control->mode == MODE_OFF)
        admit(decision, CAUSE_EXEMPT, "the mode is off");
    else
        consult_rule(gate, job, decision);
    if (!decision->delay)
        return;
    if (exemptions_apply(policy_of(gate), job, decision))
        admit(decision, CAUSE_EXEMPT, NULL);
    else if (exemptions_released(gate->control, job, wait.first_s, now_s))
        admit(decision, CAUSE_RELEASED, NULL);
    else if (wait.first_s > 0 && now_s >= wait.release_s)
        admit(decision, wait.cause, NULL);
}

bool gate_note(struct gate *gate, const struct gate_job *job, double now_s,
               struct decision *decision)
{
    struct wait wait = wait_of(gate, job, now_s);
    struct pending *pending = idmap_obtain(&gate->pending, job->group_id, sizeof *pending);
    bool changed;

    if (!pending) { /* a wait that is not recorded would have no limit */
        admit(decision, CAUSE_NO_DATA, "out of memory");
        return false;
    }
    if (decision_blocks_start(decision) && wait.first_s == 0)
        wait = wait_begin(policy_of(gate), now_s);
    decision->first_delayed_s = wait.first_s;
    decision->latest_release_s = wait.latest_s;
    changed = !pending->noted || pending->noted_delay != decision->delay ||
              pending->noted_cause != decision->cause;
    pending->decision = *decision;
    /* A job may be advised in one of its partitions and still wait for another. */
    if (decision_enforced(decision))
        pending->wait = wait;
    pending->noted = true;
    pending->noted_delay = decision->delay;
    pending->noted_cause = decision->cause;
    pending_set_job(pending, job);
    return changed;
}

static void end_wait(struct gate *gate, const struct gate_job *job, double start_s,
                     bool more_pending)
{
    struct pending *pending = idmap_find(&gate->pending, job->group_id);

    if (!more_pending)
        gate_forget(gate, job->group_id);
    else if (pending && !exemptions_released(gate->control, job, pending->wait.first_s, start_s))
        wait_task_started(&pending->wait, policy_of(gate), start_s);
}

void gate_expect(struct gate *gate, const struct gate_job *job, double start_s, double now_s)
{
    if (!job->declared)
        charges_plan(&gate->charges, job, start_s, now_s);
}

void gate_started(struct gate *gate, const struct gate_job *job, double start_s, bool more_pending)
{
    const struct charge *charge = idmap_find(&gate->charges.started, job->id);

    if (charge && charge->end_s == 0)
        return;
    end_wait(gate, job, start_s, more_pending);
    charges_start(&gate->charges, job, start_s);
}

void gate_ended(struct gate *gate, uint32_t id, double now_s)
{
    charges_end(&gate->charges, id, now_s);
}

void gate_forget(struct gate *gate, uint32_t group_id)
{
    idmap_remove(&gate->pending, group_id);
    charges_drop_plans(&gate->charges, group_id);
}

bool gate_review(struct gate *gate, double now_s)
{
    const struct load_settings *load = &gate->control->settings.load;
    bool any_may_go = false;

    charges_expire(&gate->charges, load->window_s * load->windows, now_s);
    delay_limits_apply(&gate->pending, policy_of(gate), now_s, &gate->last_surplus_s);
    for (size_t i = 0; i < gate->pending.count; i++) {
        struct pending *pending = gate->pending.entries[i].object;
        struct pattern pattern;
        struct gate_job job = pending_job(pending, &pattern);

        if (!decision_blocks_start(&pending->decision) || pending->wait.first_s == 0)
            continue;
        pattern = pending->decision.pattern;
        wait_clamp(&pending->wait, policy_of(gate), now_s);
        gate_ask(gate, &job, now_s, &pending->decision);
        if (!decision_enforced(&pending->decision)) /* the roll-out was taken back */
            pending->wait = (struct wait){0};
        any_may_go = any_may_go || !decision_blocks_start(&pending->decision);
    }
    return any_may_go;
}

void gate_each_pending(struct gate *gate, gate_visit_fn *visit, void *arg)
{
    for (size_t i = 0; i < gate->pending.count;) {
        const struct pending *pending = gate->pending.entries[i].object;

        if (visit(arg, &pending->decision))
            i++;
        else
            gate_forget(gate, gate->pending.entries[i].id);
    }
}

void gate_each_running(struct gate *gate, double now_s, gate_running_fn *visit, void *arg)
{
    for (size_t i = 0; i < gate->charges.started.count; i++) {
        const struct idmap_entry *entry = &gate->charges.started.entries[i];

        if (((const struct charge *)entry->object)->end_s == 0 && !visit(arg, entry->id))
            gate_ended(gate, entry->id, now_s);
    }
}
