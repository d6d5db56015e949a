/* Run or delay: the books, and what overrides a rule's answer. */
#include "policy/gate.h"

#include <math.h>
#include <stdlib.h>

#include "common/text.h"
#include "policy/delay_limits.h"
#include "policy/exemptions.h"
#include "policy/fs_load.h"
#include "policy/rules/rule.h"

/* Job ids come round again, so a release does not last for ever. It outlasts the longest delay. */
#define RELEASE_LIFE_S (7 * 86400.0)

struct gate {
    struct control *control;
    struct fs_load storages;
    struct idmap pending;  /* struct pending, by group */
    struct idmap charges;  /* struct charge, by job */
    struct idmap bookings; /* struct booking, by job */
    uint64_t charges_revision;
    double last_shed_s;
};

static const struct {
    const char *name;
    rule_fn *judge;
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
    fs_load_set(&gate->storages, NULL, NULL);
    return gate;
}

void gate_destroy(struct gate *gate)
{
    if (!gate)
        return;
    idmap_clear(&gate->pending);
    idmap_clear(&gate->charges);
    idmap_clear(&gate->bookings);
    fs_load_clear(&gate->storages);
    free(gate->control);
    free(gate);
}

static const struct policy_settings *policy_of(const struct gate *gate)
{
    return &gate->control->settings.policy;
}

void gate_set_control(struct gate *gate, const struct control *control)
{
    /* In a new mode nobody waits yet, and every answer is news. */
    if (control->mode != gate->control->mode)
        idmap_clear(&gate->pending);
    *gate->control = *control;
    fs_load_forget_memos(&gate->storages);
}

void gate_set_load(struct gate *gate, const struct load_view *view, const char *problem)
{
    fs_load_set(&gate->storages, view, problem);
}

/* The books know best. Without them, a time from before a restart counts. */
static struct wait wait_of(const struct gate *gate, const struct gate_job *job, double now_s)
{
    const struct pending *pending = idmap_find(&gate->pending, job->group_id);
    struct wait wait = {0};

    if (scope_mode(gate->control, job) != MODE_ENFORCE)
        return wait;
    if (pending)
        wait = pending->wait;
    else if (job->first_delayed_s > 0)
        wait = bounds_start_wait(policy_of(gate), job->first_delayed_s);
    if (wait.first_s > 0)
        bounds_tighten(&wait, policy_of(gate), now_s);
    return wait;
}

static bool is_released(const struct control *control, const struct gate_job *job,
                        const struct wait *wait, double now_s)
{
    if (wait->first_s > 0 && wait->first_s <= control->release_all_s &&
        control->release_all_s <= now_s)
        return true;
    for (size_t i = 0; i < control->release_count; i++) {
        const struct control_release *release = &control->releases[i];

        if ((release->job_id == job->id || release->job_id == job->group_id) &&
            now_s - release->time_s < RELEASE_LIFE_S)
            return true;
    }
    return false;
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
    const struct situation situation = {
        .control = gate->control,
        .settings = &gate->control->settings,
        .storage = fs_load_find(&gate->storages, decision),
        .charges = &gate->charges,
        .bookings = &gate->bookings,
        .pending = &gate->pending,
        .charges_revision = gate->charges_revision,
        .now_s = decision->time_s,
        .waited_s =
            decision->first_delayed_s > 0 ? decision->time_s - decision->first_delayed_s : 0,
    };

    if (!situation.storage)
        admit(decision, CAUSE_NO_DATA, NULL);
    else if (rules[policy_of(gate)->rule].judge(&situation, job, decision) < 0)
        admit(decision, CAUSE_NO_DATA, "out of memory");
}

void gate_ask(struct gate *gate, const struct gate_job *job, double now_s,
              struct decision *decision)
{
    struct wait wait = wait_of(gate, job, now_s);

    *decision = (struct decision){
        .time_s = now_s,
        .mode = scope_mode(gate->control, job),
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
    if (scope_exempts(policy_of(gate), job, decision))
        admit(decision, CAUSE_EXEMPT, NULL);
    else if (is_released(gate->control, job, &wait, now_s))
        admit(decision, CAUSE_RELEASED, NULL);
    else if (wait.first_s > 0 && now_s >= wait.release_s)
        admit(decision, wait.cause, NULL);
}

static void keep_job(struct pending *pending, const struct gate_job *job)
{
    pending->job = (struct gate_job){.id = job->id,
                                     .group_id = job->group_id,
                                     .limit_s = job->limit_s,
                                     .nodes = job->nodes,
                                     .interactive = job->interactive,
                                     .declared = job->declared,
                                     .deadline_s = job->deadline_s};
    TEXT_COPY(pending->names.qos, job->qos);
    TEXT_COPY(pending->names.partition, job->partition);
    TEXT_COPY(pending->names.account, job->account);
    TEXT_COPY(pending->names.reservation, job->reservation);
}

static struct gate_job kept_job(const struct pending *pending, const struct pattern *pattern)
{
    struct gate_job job = pending->job;

    job.pattern = pattern;
    job.qos = pending->names.qos;
    job.partition = pending->names.partition;
    job.account = pending->names.account;
    job.reservation = pending->names.reservation;
    return job;
}

bool gate_note(struct gate *gate, const struct gate_job *job, double now_s,
               struct decision *decision)
{
    struct wait wait = wait_of(gate, job, now_s);
    struct pending *pending = idmap_obtain(&gate->pending, job->group_id, sizeof *pending);
    bool news;

    if (!pending) { /* a wait that is not in the books would have no bound */
        admit(decision, CAUSE_NO_DATA, "out of memory");
        return false;
    }
    if (decision_blocks_start(decision) && wait.first_s == 0)
        wait = bounds_start_wait(policy_of(gate), now_s);
    decision->first_delayed_s = wait.first_s;
    decision->latest_release_s = wait.latest_s;
    news = !pending->told || pending->told_delay != decision->delay ||
           pending->told_cause != decision->cause;
    pending->decision = *decision;
    /* A job may be advised in one of its partitions and still wait for another. */
    if (decision_enforced(decision))
        pending->wait = wait;
    pending->told = true;
    pending->told_delay = decision->delay;
    pending->told_cause = decision->cause;
    keep_job(pending, job);
    return news;
}

static void end_wait(struct gate *gate, const struct gate_job *job, double start_s,
                     bool more_pending)
{
    struct pending *pending = idmap_find(&gate->pending, job->group_id);

    if (!more_pending)
        gate_forget(gate, job->group_id);
    else if (pending && !is_released(gate->control, job, &pending->wait, start_s))
        bounds_task_started(&pending->wait, policy_of(gate), start_s);
}

double charge_share_seen(const struct charge *charge, double span_s, double now_s)
{
    double until_s = charge->end_s > 0 ? fmin(charge->end_s, now_s) : now_s;

    return fmax(0, until_s - fmax(charge->start_s, now_s - span_s)) / span_s;
}

static struct charge charge_for(const struct gate_job *job, double start_s)
{
    return (struct charge){*job->pattern,
                           start_s,
                           job->limit_s,
                           .end_s = 0,
                           .group_id = job->group_id,
                           .on_trust = job->declared,
                           .nodes = job->nodes ? job->nodes : job->pattern->key.nodes};
}

/* Ends the group's bookings, or with 0 nobody's, and those last renewed outside the given times. */
static void drop_bookings(struct gate *gate, uint32_t group_id, double from_s, double until_s)
{
    for (size_t i = gate->bookings.count; i-- > 0;) {
        const struct booking *booking = gate->bookings.entries[i].object;

        if (booking->charge.group_id == group_id || booking->renewed_s < from_s ||
            booking->renewed_s > until_s) {
            idmap_remove(&gate->bookings, gate->bookings.entries[i].id);
            gate->charges_revision++;
        }
    }
}

void gate_expect(struct gate *gate, const struct gate_job *job, double start_s, double now_s)
{
    struct booking *booking =
        job->declared ? NULL : idmap_obtain(&gate->bookings, job->id, sizeof *booking);

    if (!booking)
        return;
    gate->charges_revision += booking->charge.start_s != start_s;
    *booking = (struct booking){charge_for(job, start_s), now_s};
}

void gate_started(struct gate *gate, const struct gate_job *job, double start_s, bool more_pending)
{
    struct charge *charge = idmap_find(&gate->charges, job->id);

    if (charge && charge->end_s == 0)
        return;
    end_wait(gate, job, start_s, more_pending);
    drop_bookings(gate, job->group_id, -INFINITY, INFINITY);
    if ((charge = idmap_obtain(&gate->charges, job->id, sizeof *charge)))
        *charge = charge_for(job, start_s);
    gate->charges_revision++;
}

void gate_ended(struct gate *gate, uint32_t id, double now_s)
{
    struct charge *charge = idmap_find(&gate->charges, id);

    if (charge && charge->end_s == 0) {
        charge->end_s = now_s;
        gate->charges_revision++;
    }
}

void gate_forget(struct gate *gate, uint32_t group_id)
{
    idmap_remove(&gate->pending, group_id);
    drop_bookings(gate, group_id, -INFINITY, INFINITY);
}

/* An ended job matters for as long as the load table remembers it. */
static void drop_old_charges(struct gate *gate, double now_s)
{
    const struct load_settings *load = &gate->control->settings.load;

    for (size_t i = gate->charges.count; i-- > 0;) {
        const struct charge *charge = gate->charges.entries[i].object;

        if (charge->end_s > 0 && fabs(now_s - charge->end_s) > load->window_s * load->windows)
            idmap_remove(&gate->charges, gate->charges.entries[i].id);
    }
}

/* A declared demand stands in for the table only while that lags. From then on the job weighs on
 * others by what it really does, as traffic of no known job. */
static void end_trust(struct gate *gate, double now_s)
{
    const struct load_settings *load = &gate->control->settings.load;

    for (size_t i = 0; i < gate->charges.count; i++) {
        struct charge *charge = gate->charges.entries[i].object;

        if (charge->on_trust && now_s - charge->start_s > load->window_s * load->windows) {
            charge->pattern = (struct pattern){0};
            charge->on_trust = false;
            gate->charges_revision++;
        }
    }
}

bool gate_review(struct gate *gate, double now_s)
{
    bool any_may_go = false;

    drop_old_charges(gate, now_s);
    end_trust(gate, now_s);
    drop_bookings(gate, 0, now_s - GATE_BOOKING_LIFE_S, now_s + GATE_BOOKING_LIFE_S);
    bounds_schedule(&gate->pending, policy_of(gate), now_s, &gate->last_shed_s);
    for (size_t i = 0; i < gate->pending.count; i++) {
        struct pending *pending = gate->pending.entries[i].object;
        struct pattern pattern;
        struct gate_job job = kept_job(pending, &pattern);

        if (!decision_blocks_start(&pending->decision) || pending->wait.first_s == 0)
            continue;
        pattern = pending->decision.pattern;
        bounds_tighten(&pending->wait, policy_of(gate), now_s);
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
    for (size_t i = 0; i < gate->charges.count; i++) {
        const struct idmap_entry *entry = &gate->charges.entries[i];

        if (((const struct charge *)entry->object)->end_s == 0 && !visit(arg, entry->id))
            gate_ended(gate, entry->id, now_s);
    }
}
