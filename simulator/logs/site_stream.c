/* Plays a generated site on the simulated storage. Between two events every rate is constant, so
 * the traffic is exact whatever the sampling step. */
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

#include "simulator/logs/site.h"
#include "simulator/logs/site_jobs.h"
#include "simulator/model/storage.h"

#define PERIOD_JITTER 0.015
/* Transfers from outside the cluster: their mean distance, and the largest share of the OSTs. */
#define OUTSIDE_INTERVAL_S 400.0
#define OUTSIDE_MAX_SHARE 0.25
/* The chance that an OST sees small I/O in a step, and its mean share of the capacity. */
#define NOISE_CHANCE 0.1
#define NOISE_SHARE 0.004

/* A run, which alternates between computing and a burst; or an outside transfer: one burst. */
struct site_client {
    const struct site_run *run; /* NULL for an outside transfer */
    struct heap_entry timer;    /* the end of its computing, or its time limit */
    int bursts_begun;
    bool in_burst;
    struct transfer transfer;
    struct stripe stripes[];
};

struct site_ost {
    struct target_name name;
    double step_bytes[2]; /* written and read, and not yet in the counters */
    uint64_t counters[2];
};

struct site_state {
    const struct site_options *options;
    struct site_log log;
    struct storage *storage;
    struct site_ost *osts;
    int *shuffled; /* the OSTs' indexes */
    gsl_rng *rng, *noise_rng;
    struct site_run *runs;
    size_t run_count, next_run;
    struct heap clients; /* by timer */
    double now_s, next_outside_s;
};

static double deadline_s(const struct site_client *client)
{
    return client->run ? client->run->start_s + client->run->limit_s : INFINITY;
}

static void set_timer(struct site_state *state, struct site_client *client, double length_s)
{
    heap_set(&state->clients, &client->timer, fmin(state->now_s + length_s, deadline_s(client)));
}

static struct site_client *add_client(struct site_state *state, int width, double ost_bytes_per_s)
{
    struct site_client *client = calloc(1, sizeof *client + width * sizeof *client->stripes);

    if (!client || heap_set(&state->clients, &client->timer, INFINITY) < 0) {
        free(client);
        return NULL;
    }
    client->timer.owner = client;
    client->transfer = (struct transfer){client->stripes, width, .owner = client};
    for (int i = 0; i < width; i++)
        client->stripes[i].wanted_per_s = ost_bytes_per_s;
    return client;
}

/* One step of a Fisher-Yates shuffle: an OST that is not among the `taken` first. */
static int take_at_random(struct site_state *state, int taken)
{
    int pick = random_int(state->rng, taken, state->options->osts - 1);
    int index = state->shuffled[pick];

    state->shuffled[pick] = state->shuffled[taken];
    return state->shuffled[taken] = index;
}

static int begin_transfer(struct site_state *state, struct site_client *client, bool reads,
                          double length_s, struct error *err)
{
    int count = state->options->osts, first = random_int(state->rng, 0, count - 1);

    for (int i = 0; i < client->transfer.width; i++)
        client->stripes[i].target =
            state->options->scattered ? take_at_random(state, i) : (first + i) % count;
    client->transfer.reads = reads;
    client->in_burst = true;
    set_timer(state, client, INFINITY);
    return storage_begin(state->storage, &client->transfer, length_s, state->now_s) < 0
               ? error_no_memory(err)
               : 0;
}

static int begin_computing(struct site_state *state, struct site_client *client)
{
    const struct site_run *run = client->run;

    client->in_burst = false;
    set_timer(state, client,
              client->bursts_begun == run->bursts
                  ? run->tail_s
                  : run->compute_s * gsl_ran_lognormal(state->rng, 0, PERIOD_JITTER));
    return 0;
}

static int begin_burst(struct site_state *state, struct site_client *client, struct error *err)
{
    const struct site_app *app = client->run->app;
    double bytes = app->volume_count ? app->volumes_bytes[client->bursts_begun % app->volume_count]
                                     : app->burst_bytes;
    double length_s = bytes / app->burst_bytes_per_s + client->run->stream_s;

    client->bursts_begun++;
    if (!client->run->quiet)
        return begin_transfer(state, client, app->kind == SITE_READER, length_s, err);
    client->in_burst = true;
    set_timer(state, client, length_s);
    return 0;
}

static int start_run(struct site_state *state, struct error *err)
{
    const struct site_run *run = &state->runs[state->next_run++];
    const struct site_app *app = run->app;
    struct site_client *client =
        add_client(state, app->footprint, app->burst_bytes_per_s / app->footprint);

    if (!client)
        return error_no_memory(err);
    client->run = run;
    if (app->startup_read_bytes == 0)
        return begin_computing(state, client);
    return begin_transfer(state, client, true, app->startup_read_bytes / app->burst_bytes_per_s,
                          err);
}

static int start_outside(struct site_state *state, struct error *err)
{
    const struct site_options *options = state->options;
    int width = random_int(state->rng, 1, (int)ceil(OUTSIDE_MAX_SHARE * options->osts));
    double share = random_log_uniform(state->rng, 0.02, 0.5);
    bool reads = gsl_ran_bernoulli(state->rng, 0.5);
    double length_s = random_log_uniform(state->rng, 5, 400);
    struct site_client *client =
        add_client(state, width, share * options->ost_capacity_bytes_per_s);
    int status =
        client ? begin_transfer(state, client, reads, length_s, err) : error_no_memory(err);

    state->next_outside_s = state->now_s + gsl_ran_exponential(state->rng, OUTSIDE_INTERVAL_S);
    return status;
}

static int next_phase(struct site_state *state, struct site_client *client, struct error *err)
{
    const struct site_run *run = client->run;

    if (run && state->now_s < deadline_s(client)) {
        if (client->in_burst)
            return begin_computing(state, client);
        if (client->bursts_begun < run->bursts)
            return begin_burst(state, client, err);
    }
    storage_cancel(state->storage, &client->transfer, state->now_s);
    heap_remove(&state->clients, &client->timer);
    free(client);
    return run ? site_log_run(&state->log, run, state->now_s, err) : 0;
}

/* Handles the next event, or moves on to `until_s` if that comes first. */
static int step(struct site_state *state, double until_s, struct error *err)
{
    double start_s =
        state->next_run < state->run_count ? state->runs[state->next_run].start_s : INFINITY;
    double timer_s = heap_min(&state->clients);
    struct transfer *done;

    state->now_s = fmin(fmin(until_s, storage_next_s(state->storage)),
                        fmin(timer_s, fmin(start_s, state->next_outside_s)));
    while ((done = storage_take_done(state->storage, state->now_s)))
        if (next_phase(state, done->owner, err) < 0)
            return -1;
    while (heap_min(&state->clients) <= state->now_s)
        if (next_phase(state, heap_first(&state->clients), err) < 0)
            return -1;
    if (start_s <= state->now_s)
        return start_run(state, err);
    return state->next_outside_s <= state->now_s ? start_outside(state, err) : 0;
}

/* Skips from one noisy OST to the next, rather than drawing for each. */
static void add_noise(struct site_state *state)
{
    double capacity_bytes = state->options->ost_capacity_bytes_per_s * state->options->step_s;
    gsl_rng *rng = state->noise_rng;

    for (int i = -1; (i += (int)gsl_ran_geometric(rng, NOISE_CHANCE)) < state->options->osts;) {
        double *bytes = state->osts[i].step_bytes;
        double room_bytes = fmax(0, capacity_bytes - bytes[0] - bytes[1]);
        double noise_bytes = gsl_ran_exponential(rng, NOISE_SHARE * capacity_bytes);

        bytes[gsl_ran_bernoulli(rng, 0.5)] += fmin(noise_bytes, room_bytes);
    }
}

/* Leaves the fraction of a byte for the next step. */
static uint64_t update_counter(struct site_ost *ost, bool reads)
{
    int64_t whole_bytes = (int64_t)ost->step_bytes[reads];

    ost->step_bytes[reads] -= whole_bytes;
    return ost->counters[reads] += whole_bytes;
}

static int sample(struct site_state *state, int64_t now_s, struct error *err)
{
    const struct record_sink *sink = state->log.sink;
    struct counter_sample sample = {.time_ms = (state->options->start_s + now_s) * 1000};

    for (int i = 0; i < state->options->osts; i++)
        storage_take_moved(state->storage, i, now_s, state->osts[i].step_bytes);
    if (state->options->background && now_s > 0)
        add_noise(state);
    for (int i = 0; i < state->options->osts; i++) {
        sample.target = state->osts[i].name.name;
        sample.read_bytes = update_counter(&state->osts[i], true);
        sample.write_bytes = update_counter(&state->osts[i], false);
        if (sink->counters && sink->counters(sink->arg, &sample, err) < 0)
            return -1;
    }
    return 0;
}

static int play(struct site_state *state, struct error *err)
{
    const struct site_options *options = state->options;

    for (int i = 0; i < options->osts; i++) {
        target_of_ost(&state->osts[i].name, options->filesystem, i);
        storage_set_target(state->storage, i, options->ost_capacity_bytes_per_s, 0, 0);
        state->shuffled[i] = i;
    }
    state->next_outside_s =
        options->background ? gsl_ran_exponential(state->rng, OUTSIDE_INTERVAL_S) : INFINITY;
    for (int64_t sample_s = 0; sample_s <= options->duration_s; sample_s += options->step_s) {
        while (state->now_s < sample_s)
            if (step(state, sample_s, err) < 0)
                return -1;
        if (sample(state, sample_s, err) < 0)
            return -1;
    }
    return site_log_light(&state->log, err);
}

int site_stream(const struct site *site, const struct record_sink *sink, struct error *err)
{
    struct site_state state = {.options = &site->options, .log = {.site = site, .sink = sink}};
    int status;

    state.storage = storage_create(site->options.osts);
    state.osts = calloc(site->options.osts, sizeof *state.osts);
    state.shuffled = calloc(site->options.osts, sizeof *state.shuffled);
    state.rng = random_stream(site->options.seed, SITE_DRAW_TRAFFIC);
    state.noise_rng = random_stream(site->options.seed, SITE_DRAW_NOISE);
    state.runs = site_plan_runs(site, &state.run_count);
    status =
        state.storage && state.osts && state.shuffled && state.rng && state.noise_rng && state.runs
            ? play(&state, err)
            : error_no_memory(err);
    for (size_t i = 1; i <= state.clients.count; i++)
        free(state.clients.entries[i]->owner);
    free(state.clients.entries);
    free(state.runs);
    free(state.osts);
    free(state.shuffled);
    gsl_rng_free(state.rng);
    gsl_rng_free(state.noise_rng);
    storage_destroy(state.storage);
    return status;
}
