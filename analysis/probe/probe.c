/* A probe. */
#include "analysis/probe/probe.h"

#include <unistd.h>

#include "analysis/probe/burst.h"
#include "analysis/probe/team.h"
#include "common/array.h"
#include "common/clock.h"

#define LATE_TASK_S 120

struct session {
    const struct probe_plan *plan;
    struct probe_result *result;
    struct team team;
    double deadline_s;
    double written_bytes;
};

/* The tasks stop together, before a write that any of them has no time or budget for. */
static int agree_to_go_on(struct session *session, double bytes, struct error *err)
{
    const struct probe_plan *plan = session->plan;
    bool stop = *plan->interrupted || clock_steady_s() > session->deadline_s ||
                session->written_bytes + bytes > plan->max_bytes;

    session->written_bytes += bytes;
    if (team_meet(&session->team, (struct team_note){.stop = stop}, err) < 0)
        return -1;
    for (uint32_t i = 0; i < session->team.size; i++)
        session->result->cut_short |= session->team.notes[i].stop != 0;
    return 0;
}

static int gather(struct session *session, struct probe_sample sample, struct error *err)
{
    struct probe_result *result = session->result;
    const struct places *places = &session->plan->places;
    struct team *team = &session->team;

    if (team_meet(team, (struct team_note){sample.time_s, sample.seconds, 0}, err) < 0)
        return -1;
    if (team->rank != 0)
        return 0;
    if (ARRAY_RESERVE(result->samples, result->capacity, result->count + team->size) < 0)
        return error_no_memory(err);
    for (sample.task = 0; sample.task < team->size; sample.task++) {
        sample.target =
            team->size > 1 ? places->items[sample.task % places->count].target : sample.target;
        sample.time_s = team->notes[sample.task].time_s;
        sample.seconds = team->notes[sample.task].seconds;
        result->samples[result->count++] = sample;
    }
    return 0;
}

/* The meeting that gathers the writes also starts the reads together. */
static int write_and_read(struct session *session, const struct place *place,
                          struct probe_sample sample, const int *files, struct error *err)
{
    if (agree_to_go_on(session, (double)sample.bytes * sample.concurrency * session->team.size,
                       err) < 0)
        return -1;
    for (int read = 0; read <= 1 && !session->result->cut_short; read++) {
        sample.read = read;
        if (burst_run(&sample, files, err) < 0)
            return error_prefix(err, "%s", place->folder);
        if (gather(session, sample, err) < 0)
            return -1;
    }
    return 0;
}

static int measure(struct session *session, const struct place *place, struct probe_sample sample,
                   struct error *err)
{
    size_t wanted = sample.shared ? 1 : sample.concurrency, opened = 0;
    int files[BURST_MAX_CONCURRENCY];
    int status = -1;

    if (session->result->cut_short)
        return 0;
    while (opened < wanted && (files[opened] = place_open_file(
                                   place, (double)sample.bytes * sample.concurrency, err)) >= 0)
        opened++;
    if (opened == wanted)
        status = write_and_read(session, place, sample, files, err);
    while (opened > 0)
        close(files[--opened]);
    return status;
}

/* Each kind of burst goes round all places before the next, so that a probe that is cut short has
 * left none out, and an OST and its peers are timed close together. */
static int go_round(struct session *session, struct probe_sample sample, struct error *err)
{
    const struct places *places = &session->plan->places;
    size_t own = session->team.size > 1 ? 1 : places->count;

    for (size_t i = 0; i < own; i++) {
        const struct place *place = &places->items[(session->team.rank + i) % places->count];

        sample.target = place->target;
        if (measure(session, place, sample, err) < 0)
            return -1;
    }
    return 0;
}

static int try_each_kind(struct session *session, struct error *err)
{
    const struct probe_plan *plan = session->plan;

    for (size_t i = 0; i < plan->size_count * plan->concurrency_count; i++) {
        struct probe_sample sample = {
            .bytes = (uint64_t)plan->sizes[i / plan->concurrency_count],
            .concurrency = (uint32_t)plan->concurrencies[i % plan->concurrency_count]};

        /* With one writer the layouts are the same. */
        if ((plan->separate || sample.concurrency == 1) && go_round(session, sample, err) < 0)
            return -1;
        sample.shared = true;
        if (plan->shared && sample.concurrency > 1 && go_round(session, sample, err) < 0)
            return -1;
    }
    return 0;
}

int probe_run(const struct probe_plan *plan, struct probe_result *result, struct error *err)
{
    struct session session = {plan, result, .deadline_s = clock_steady_s() + plan->max_s};
    const struct places *places = &plan->places;
    int status = team_join(&session.team, places->items[0].folder, plan->max_s + LATE_TASK_S,
                           plan->interrupted, err);

    *result = (struct probe_result){.rank = session.team.rank, .tasks = session.team.size};
    /* Before anything can fail, so that the others hear of it. */
    if (status == 0)
        status = team_meet(&session.team, (struct team_note){0}, err);
    for (uint64_t i = 0; status == 0 && !result->cut_short && i < plan->repeats; i++)
        status = try_each_kind(&session, err);
    team_leave(&session.team);
    return status;
}
