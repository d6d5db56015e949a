/* The demand that counts against the budget. */
#include "policy/charges.h"

#include <math.h>

#include "common/hash.h"

double charge_share_seen(const struct charge *charge, double span_s, double now_s)
{
    double until_s = charge->end_s > 0 ? fmin(charge->end_s, now_s) : now_s;

    return fmax(0, until_s - fmax(charge->start_s, now_s - span_s)) / span_s;
}

uint64_t charge_owner(const char *name)
{
    return name && *name ? hash_text(HASH_START, name) : 0;
}

struct charge charge_for(const struct gate_job *job, double start_s)
{
    return (struct charge){
        .pattern = *job->pattern,
        .start_s = start_s,
        .limit_s = job->limit_s,
        .campaign = job_campaign(job),
        .user = charge_owner(job->user),
        .account = charge_owner(job->account),
        .group_id = job->group_id,
        .nodes = job_nodes(job),
    };
}

/* Ends the group's plans, or with 0 nobody's, and those last renewed outside the given times. */
static void drop_plans(struct charges *charges, uint32_t group_id, double from_s, double until_s)
{
    for (size_t i = charges->planned.count; i-- > 0;) {
        const struct planned_job *plan = charges->planned.entries[i].object;

        if (plan->charge.group_id == group_id || plan->renewed_s < from_s ||
            plan->renewed_s > until_s) {
            idmap_remove(&charges->planned, charges->planned.entries[i].id);
            charges->revision++;
        }
    }
}

void charges_plan(struct charges *charges, const struct gate_job *job, double start_s, double now_s)
{
    struct planned_job *plan = idmap_obtain(&charges->planned, job->id, sizeof *plan);

    if (plan)
        *plan = (struct planned_job){charge_for(job, start_s), now_s};
}

void charges_drop_plans(struct charges *charges, uint32_t group_id)
{
    drop_plans(charges, group_id, -INFINITY, INFINITY);
}

void charges_set(struct charges *charges, uint32_t id, const struct charge *charge)
{
    struct charge *kept = charge ? idmap_obtain(&charges->started, id, sizeof *kept) : NULL;
    size_t before = charges->started.count;

    if (kept)
        *kept = *charge;
    else
        idmap_remove(&charges->started, id);
    charges->revision += kept || charges->started.count < before;
}

void charges_end(struct charges *charges, uint32_t id, double now_s)
{
    struct charge *charge = idmap_find(&charges->started, id);

    if (charge && charge->end_s == 0) {
        charge->end_s = now_s;
        charges->revision++;
    }
}

void charges_expire(struct charges *charges, double span_s, double now_s)
{
    drop_plans(charges, 0, now_s - GATE_PLAN_LIFE_S, now_s + GATE_PLAN_LIFE_S);
    for (size_t i = charges->started.count; i-- > 0;) {
        const struct charge *charge = charges->started.entries[i].object;

        if (charge->end_s > 0 && fabs(now_s - charge->end_s) > span_s)
            idmap_remove(&charges->started, charges->started.entries[i].id);
    }
}

void charge_shift_clock(struct charge *charge, double step_s)
{
    charge->start_s += step_s;
    charge->end_s += charge->end_s > 0 ? step_s : 0;
}

void charges_shift_clock(struct charges *charges, double step_s)
{
    for (size_t i = 0; i < charges->started.count; i++)
        charge_shift_clock(charges->started.entries[i].object, step_s);
    for (size_t i = 0; i < charges->planned.count; i++) {
        struct planned_job *plan = charges->planned.entries[i].object;

        charge_shift_clock(&plan->charge, step_s);
        plan->renewed_s += step_s;
    }
    charges->revision++;
}

void charges_clear(struct charges *charges)
{
    idmap_clear(&charges->started);
    idmap_clear(&charges->planned);
}
