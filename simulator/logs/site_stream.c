/* Plays a generated site. Between two events every rate is constant, so the traffic is exact
 * whatever the sampling step. */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

#include "common/array.h"
#include "simulator/logs/site_storage.h"

#define PERIOD_JITTER 0.015
/* Transfers from outside the cluster: their mean distance, and the largest share of the OSTs. */
#define OUTSIDE_INTERVAL_S 400.0
#define OUTSIDE_MAX_SHARE 0.25
#define NEGLIGIBLE_S 1e-6

/* A run, which alternates between silence and a burst; or an outside transfer, which is one burst.
 */
struct actor {
    const struct site_run *run; /* NULL for an outside transfer */
    struct site_flow flow;
    bool flowing;
    int bursts_begun;
    bool in_burst; /* a quiet run's bursts do not flow */
    double left_s; /* of this phase, at full pace */
    double pace;
};

struct player {
    const struct site *site;
    struct site_log log;
    struct site_storage *storage;
    gsl_rng *rng;
    struct site_run *runs;
    size_t run_count, next_run;
    struct actor *actors;
    size_t actor_count, actor_capacity;
    double now_s;
    double next_outside_s;
    bool paces_stale;
};

static struct actor *add_actor(struct player *player, int footprint, double ost_bytes_per_s)
{
    int *osts = calloc(footprint, sizeof *osts);

    if (!osts ||
        ARRAY_RESERVE(player->actors, player->actor_capacity, player->actor_count + 1) < 0) {
        free(osts);
        return NULL;
    }
    player->actors[player->actor_count] = (struct actor){
        .flow = {.osts = osts, .footprint = footprint, .wanted_bytes_per_s = ost_bytes_per_s},
        .pace = 1,
    };
    return &player->actors[player->actor_count++];
}

static void set_flowing(struct player *player, struct actor *actor, bool flowing)
{
    if (actor->flowing == flowing)
        return;
    if (flowing)
        site_storage_open(player->storage, &actor->flow, player->rng);
    else
        site_storage_close(player->storage, &actor->flow);
    actor->flowing = flowing;
    player->paces_stale = true;
}

static void begin_silence(struct player *player, struct actor *actor)
{
    const struct site_run *run = actor->run;

    set_flowing(player, actor, false);
    actor->in_burst = false;
    if (actor->bursts_begun == run->bursts)
        actor->left_s = run->tail_s;
    else
        actor->left_s = run->compute_s * gsl_ran_lognormal(player->rng, 0, PERIOD_JITTER);
}

static void begin_burst(struct player *player, struct actor *actor)
{
    const struct site_app *app = actor->run->app;
    double bytes = app->volume_count ? app->volumes_bytes[actor->bursts_begun % app->volume_count]
                                     : app->burst_bytes;

    actor->flow.reads = app->kind == SITE_READER;
    set_flowing(player, actor, !actor->run->quiet);
    actor->in_burst = true;
    actor->bursts_begun++;
    actor->left_s = bytes / app->burst_bytes_per_s + actor->run->stream_s;
}

static int start_run(struct player *player, struct error *err)
{
    const struct site_run *run = &player->runs[player->next_run++];
    const struct site_app *app = run->app;
    struct actor *actor =
        add_actor(player, app->footprint, app->burst_bytes_per_s / app->footprint);

    if (!actor)
        return error_no_memory(err);
    actor->run = run;
    if (app->startup_read_bytes > 0) {
        actor->flow.reads = actor->in_burst = true;
        actor->left_s = app->startup_read_bytes / app->burst_bytes_per_s;
        set_flowing(player, actor, true);
    } else {
        begin_silence(player, actor);
    }
    return 0;
}

static void plan_outside(struct player *player)
{
    if (player->site->options.background)
        player->next_outside_s =
            player->now_s + gsl_ran_exponential(player->rng, OUTSIDE_INTERVAL_S);
    else
        player->next_outside_s = INFINITY;
}

static int start_outside(struct player *player, struct error *err)
{
    const struct site_options *options = &player->site->options;
    int footprint = site_uniform_int(player->rng, 1, (int)ceil(OUTSIDE_MAX_SHARE * options->osts));
    double share = site_log_uniform(player->rng, 0.02, 0.5);
    struct actor *actor = add_actor(player, footprint, share * options->ost_capacity_bytes_per_s);

    if (!actor)
        return error_no_memory(err);
    actor->flow.reads = gsl_ran_bernoulli(player->rng, 0.5);
    actor->left_s = site_log_uniform(player->rng, 5, 400);
    set_flowing(player, actor, true);
    plan_outside(player);
    return 0;
}

static double next_start_s(const struct player *player)
{
    return player->next_run < player->run_count ? player->runs[player->next_run].start_s : INFINITY;
}

static double deadline_s(const struct actor *actor)
{
    return actor->run ? actor->run->start_s + actor->run->limit_s : INFINITY;
}

/* Begins the actor's next phase if one is due. False once it has ended. */
static bool carry_on(struct player *player, struct actor *actor)
{
    if (player->now_s >= deadline_s(actor))
        return false;
    if (actor->left_s > NEGLIGIBLE_S)
        return true;
    if (!actor->run || (!actor->in_burst && actor->bursts_begun == actor->run->bursts))
        return false;
    if (actor->in_burst)
        begin_silence(player, actor);
    else
        begin_burst(player, actor);
    return true;
}

static int handle_events(struct player *player, struct error *err)
{
    for (size_t i = player->actor_count; i-- > 0;) {
        struct actor *actor = &player->actors[i];
        const struct site_run *run = actor->run;

        if (carry_on(player, actor))
            continue;
        set_flowing(player, actor, false);
        free(actor->flow.osts);
        *actor = player->actors[--player->actor_count];
        if (run && site_log_run(&player->log, run, player->now_s, err) < 0)
            return -1;
    }
    while (next_start_s(player) <= player->now_s)
        if (start_run(player, err) < 0)
            return -1;
    return player->next_outside_s <= player->now_s ? start_outside(player, err) : 0;
}

/* Moves time to the next event, but not past `until_s`. */
static void advance(struct player *player, double until_s)
{
    until_s = fmin(until_s, fmin(next_start_s(player), player->next_outside_s));
    for (size_t i = 0; i < player->actor_count; i++) {
        struct actor *actor = &player->actors[i];

        if (player->paces_stale)
            actor->pace = actor->flowing ? site_storage_pace(player->storage, &actor->flow) : 1;
        until_s = fmin(until_s, player->now_s + actor->left_s / actor->pace);
        until_s = fmin(until_s, deadline_s(actor));
    }
    for (size_t i = 0; i < player->actor_count; i++) {
        struct actor *actor = &player->actors[i];
        double done_s = (until_s - player->now_s) * actor->pace;

        actor->left_s -= done_s;
        if (actor->flowing)
            site_storage_move(player->storage, &actor->flow,
                              done_s * actor->flow.wanted_bytes_per_s);
    }
    player->paces_stale = false;
    player->now_s = until_s;
}

static int play(struct player *player, struct error *err)
{
    const struct site_options *options = &player->site->options;

    plan_outside(player);
    for (int64_t sample_s = 0; sample_s <= options->duration_s; sample_s += options->step_s) {
        while (player->now_s < sample_s) {
            advance(player, sample_s);
            if (handle_events(player, err) < 0)
                return -1;
        }
        if (site_storage_sample(player->storage, sample_s, player->log.sink, err) < 0)
            return -1;
    }
    return site_log_light(&player->log, err);
}

int site_stream(const struct site *site, const struct record_sink *sink, struct error *err)
{
    struct player player = {.site = site, .log = {.site = site, .sink = sink}};
    int status;

    player.storage = site_storage_create(site);
    player.rng = site_rng_create(site, SITE_DRAW_TRAFFIC);
    player.runs = site_plan_runs(site, &player.run_count);
    status =
        player.storage && player.rng && player.runs ? play(&player, err) : error_no_memory(err);
    for (size_t i = 0; i < player.actor_count; i++)
        free(player.actors[i].flow.osts);
    free(player.actors);
    free(player.runs);
    gsl_rng_free(player.rng);
    site_storage_destroy(player.storage);
    return status;
}
