/* The demand that counts against the budget. */
#include "policy/charges.h"

#include <math.h>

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
                           .unverified = job->declared,
                           .nodes = job->nodes ? job->nodes : job->pattern->key.nodes};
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

void charges_start(struct charges *charges, const struct gate_job *job, double start_s)
{
    struct charge *charge = idmap_obtain(&charges->started, job->id, sizeof *charge);

    charges_drop_plans(charges, job->group_id);
    if (charge)
        *charge = charge_for(job, start_s);
    charges->revision++;
}

void charges_end(struct charges *charges, uint32_t id, double now_s)
{
    struct charge *charge = idmap_find(&charges->started, id);

    if (charge && charge->end_s == 0) {
        charge->end_s = now_s;
        charges->revision++;
    }
}

/* A declared demand stands in for the table only while that lags. From then on the job weighs on
 * others by what it really does, as unattributed load. */
void charges_expire(struct charges *charges, double span_s, double now_s)
{
    drop_plans(charges, 0, now_s - GATE_PLAN_LIFE_S, now_s + GATE_PLAN_LIFE_S);
    for (size_t i = charges->started.count; i-- > 0;) {
        struct charge *charge = charges->started.entries[i].object;

        if (charge->end_s > 0 && fabs(now_s - charge->end_s) > span_s) {
            idmap_remove(&charges->started, charges->started.entries[i].id);
        } else if (charge->unverified && now_s - charge->start_s > span_s) {
            charge->pattern = (struct pattern){0};
            charge->unverified = false;
            charges->revision++;
        }
    }
}

void charges_clear(struct charges *charges)
{
    idmap_clear(&charges->started);
    idmap_clear(&charges->planned);
}
