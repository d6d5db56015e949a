/* The seeded generator of workloads. */
#include "simulator/workload/generate.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>

#define HEAVY_PROGRAMS 16
#define LIGHT_NAMES 12
#define LIGHT_SIZES 9 /* 1 to 256 nodes */
#define PROGRAMS (HEAVY_PROGRAMS + LIGHT_NAMES * LIGHT_SIZES)
#define USERS 40 /* where they share programs */
#define SHORTEST_RUN_S 1800.0
#define LONGEST_RUN_S 10800.0
#define FIRST_SUBMIT_S 1767225600.0 /* the start of 2026: the miner needs real times */
#define LOCAL_IO_CHANCE 0.05        /* that a light program fills pipes or reads its cache */
#define DRIFT 0.3                   /* of the logarithm of a volume, from campaign to campaign */

#define USUAL_SITE .nodes = 1024, .osts = 32, .days = 3
#define LIGHT_WORK .light_io = true, .light_campaigns = 0.1, .arrays = 0.5

const struct scenario scenarios[] = {
    {"default", USUAL_SITE, 0.85, 0.15, 2, 13},
    {"calm", USUAL_SITE, 0.5, 0.05, 1, 3},
    {"overloaded", USUAL_SITE, 0.95, 0.5, 2, 13},
    {"no-campaigns", USUAL_SITE, 0.85, 0.15, 1, 1},
    {"first-seen", USUAL_SITE, 0.85, 0.15, 2, 13, LIGHT_WORK, .first_seen = 1},
    {"floods", USUAL_SITE, 0.85, 0.05, 2, 13, LIGHT_WORK, .first_seen = 1, .floods = 1},
    {"metadata", USUAL_SITE, 0.85, 0.15, 2, 13, LIGHT_WORK, .metadata = 0.5},
    {"mixed", USUAL_SITE, 0.85, 0.15, 2, 13, LIGHT_WORK, .first_seen = 0.3, .floods = 0.15,
     .metadata = 0.15, .irregular = 0.5, .renamed = 0.5},
    {0},
};

enum random_part {
    DRAW_PROGRAMS = 1,
    DRAW_JOBS,
    DRAW_WARM_UP,
    DRAW_TRAITS,
    DRAW_JOB_TRAITS,
    DRAW_WARM_UP_TRAITS
};

enum naming {
    NAME_FIXED,
    NAME_SERIAL,
    NAME_DEFAULT
};

/* What a user runs. Each name and size under which it is submitted is an application. */
struct program {
    size_t app;
    enum naming naming;
    bool heavy, flood; /* a flood is many jobs of a few nodes */
    float irregularity;
    double node_bytes_per_s, local_bytes_per_s; /* of a light one */
};

/* `traits` draws what only some scenarios have, so that the others do not depend on it. */
struct generator {
    struct workload *workload;
    struct scenario scenario;
    gsl_rng *rng, *traits;
    struct program programs[PROGRAMS];
    unsigned campaigns;
};

static bool chance(const struct generator *generator, double share)
{
    return gsl_rng_uniform(generator->traits) < share;
}

static void draw_traits(struct generator *generator, struct program *program, struct pattern *app)
{
    const struct scenario *scenario = &generator->scenario;
    gsl_rng *rng = generator->traits;

    if (chance(generator, scenario->renamed))
        program->naming = chance(generator, 0.5) ? NAME_SERIAL : NAME_DEFAULT;
    if (!program->heavy) {
        if (scenario->light_io)
            program->node_bytes_per_s = random_log_uniform(rng, 1e3, 2e5);
        if (scenario->light_io && chance(generator, LOCAL_IO_CHANCE))
            program->local_bytes_per_s = random_log_uniform(rng, 100e6, 1e9);
        return;
    }
    if (chance(generator, scenario->irregular))
        program->irregularity = (float)gsl_ran_flat(rng, 0.3, 0.8);
    if (chance(generator, scenario->metadata)) {
        app->steady = true;
        app->period_s = app->burst_bytes = app->burst_bytes_per_s = app->footprint = 0;
        app->metadata_ops_per_s = WORKLOAD_MDT_OPS_PER_S * gsl_ran_flat(rng, 0.1, 0.3);
    } else if ((program->flood = chance(generator, scenario->floods))) {
        int footprint = (int)fmin(random_int(rng, 1, 4), app->footprint);

        app->key.nodes = (uint32_t)fmin(random_int(rng, 1, 2), app->key.nodes);
        app->burst_bytes *= (double)footprint / app->footprint;
        app->burst_bytes_per_s *= (double)footprint / app->footprint;
        app->footprint = footprint;
    }
}

static int add_program(struct generator *generator, struct program *program, int user,
                       const char *name, uint32_t nodes, gsl_rng *rng)
{
    struct workload *workload = generator->workload;
    char user_name[16];
    struct pattern *app;

    snprintf(user_name, sizeof user_name, "user%d", user);
    program->app = workload->app_count;
    app =
        workload_add_app(workload, user_name, name, (uint32_t)fmin(nodes, workload->cluster.nodes));
    if (!app)
        return -1;
    if (program->heavy)
        workload_make_heavy(app, workload, rng);
    draw_traits(generator, program, app);
    return 0;
}

/* The heavy ones come first. Where names mislead, one user has heavy and light programs. */
static int add_programs(struct generator *generator, gsl_rng *rng)
{
    bool shared = generator->scenario.renamed > 0 || generator->scenario.first_seen > 0;

    for (int i = 0; i < PROGRAMS; i++) {
        struct program *program = &generator->programs[i];
        char name[16];

        program->heavy = i < HEAVY_PROGRAMS;
        if (shared)
            snprintf(name, sizeof name, "app%c%c", 'a' + i / 26, 'a' + i % 26);
        else
            snprintf(name, sizeof name, "app%d", i);
        if (add_program(generator, program, shared ? i % USERS : i, name,
                        program->heavy ? 16U << random_int(rng, 0, 2) : 1U << i % LIGHT_SIZES,
                        rng) < 0)
            return -1;
    }
    return 0;
}

/* Of any user, and with a name like no other. */
static int add_new_program(struct generator *generator, struct program *program)
{
    uint32_t nodes = program->heavy ? 16U << random_int(generator->traits, 0, 2)
                                    : generator->workload->apps[program->app].key.nodes;
    char name[12] = "";

    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = (char)random_int(generator->traits, 'a', 'z');
    *program = (struct program){.heavy = program->heavy};
    return add_program(generator, program, random_int(generator->traits, 0, USERS - 1), name, nodes,
                       generator->traits);
}

/* Under another name it also writes somewhat more or less. */
static int rename_program(struct generator *generator, struct program *program)
{
    struct pattern renamed = generator->workload->apps[program->app], *app;
    char name[sizeof renamed.key.name + 16] = "sbatch";

    if (program->naming == NAME_SERIAL)
        snprintf(name, sizeof name, "%s_%04u", renamed.key.name, generator->campaigns);
    program->app = generator->workload->app_count;
    if (!(app = workload_add_app(generator->workload, renamed.key.user, name, renamed.key.nodes)))
        return -1;
    renamed.key = app->key;
    renamed.burst_bytes *= gsl_ran_lognormal(generator->traits, 0, DRIFT);
    *app = renamed;
    return 0;
}

enum job_kind {
    JOBS_HEAVY,
    JOBS_LIGHT,
    JOBS_LIGHT_CAMPAIGN
};

/* A light campaign is a parameter sweep: many short jobs of one node. */
static int choose_program(struct generator *generator, enum job_kind kind, struct program *program)
{
    int index = kind == JOBS_HEAVY ? random_int(generator->rng, 0, HEAVY_PROGRAMS - 1)
                                   : random_int(generator->rng, HEAVY_PROGRAMS, PROGRAMS - 1);

    if (kind == JOBS_LIGHT_CAMPAIGN)
        index = LIGHT_SIZES * (2 + (index - HEAVY_PROGRAMS) / LIGHT_SIZES % (LIGHT_NAMES - 1));
    *program = generator->programs[index];
    generator->campaigns++;
    if (kind != JOBS_LIGHT && chance(generator, generator->scenario.first_seen))
        return add_new_program(generator, program);
    return program->naming == NAME_FIXED ? 0 : rename_program(generator, program);
}

/* Submits one campaign at a random time, and takes its node-seconds from `left_node_s`. */
static int add_campaign(struct generator *generator, enum job_kind kind, double *left_node_s)
{
    const struct scenario *scenario = &generator->scenario;
    struct program program;
    struct cluster_job job = {0};
    int copies = 1;

    if (choose_program(generator, kind, &program) < 0)
        return -1;
    if (kind == JOBS_HEAVY)
        copies = random_int(generator->rng, scenario->least_campaign, scenario->most_campaign);
    job.nodes = generator->workload->apps[program.app].key.nodes;
    job.submit_s = FIRST_SUBMIT_S + floor(scenario->days * 86400 * gsl_rng_uniform(generator->rng));
    job.runtime_s = random_log_uniform(generator->rng, SHORTEST_RUN_S, LONGEST_RUN_S);
    if (kind == JOBS_LIGHT_CAMPAIGN || program.flood) {
        copies = (int)random_log_uniform(generator->traits, 50, program.flood ? 400 : 1000);
        job.runtime_s = random_log_uniform(generator->traits, SHORTEST_RUN_S, 2 * SHORTEST_RUN_S);
    }
    job.limit_s = 2 * job.runtime_s;
    job.irregularity = program.irregularity;
    job.bytes = program.node_bytes_per_s * job.nodes * job.runtime_s;
    job.local_bytes = program.local_bytes_per_s * job.runtime_s;
    if (copies > 1 && chance(generator, scenario->arrays))
        job.group_id = (uint32_t)generator->workload->cluster.job_count + 1;
    for (; copies > 0 && *left_node_s > 0; copies--) {
        if (workload_add_job(generator->workload, job, program.app) < 0)
            return -1;
        *left_node_s -= job.nodes * job.runtime_s;
    }
    return 0;
}

static int add_jobs(struct generator *generator)
{
    const struct scenario *scenario = &generator->scenario;
    double light = 1 - scenario->heavy_share;
    const double shares[] = {scenario->heavy_share, light * (1 - scenario->light_campaigns),
                             light * scenario->light_campaigns};

    for (int kind = JOBS_HEAVY; kind <= JOBS_LIGHT_CAMPAIGN; kind++) {
        double left_node_s =
            scenario->nodes * scenario->days * 86400 * scenario->load * shares[kind];

        while (left_node_s > 0)
            if (add_campaign(generator, kind, &left_node_s) < 0)
                return -1;
    }
    return 0;
}

static struct scenario shape_of(struct scenario scenario, enum workload_part part)
{
    if (part == WORKLOAD_WARM_UP) {
        scenario.days = WORKLOAD_WARM_UP_DAYS;
        scenario.least_campaign = scenario.most_campaign = 1;
    } else if (part == WORKLOAD_WARM_UP_CAMPAIGNS) {
        scenario.days = 4 * WORKLOAD_WARM_UP_DAYS;
    }
    return scenario;
}

static int generate(struct generator *generator, uint64_t seed, bool measured)
{
    gsl_rng *streams[] = {random_stream(seed, DRAW_PROGRAMS), random_stream(seed, DRAW_TRAITS),
                          random_stream(seed, measured ? DRAW_JOBS : DRAW_WARM_UP),
                          random_stream(seed, measured ? DRAW_JOB_TRAITS : DRAW_WARM_UP_TRAITS)};
    int status = -1;

    generator->traits = streams[1];
    if (streams[0] && streams[1] && streams[2] && streams[3] &&
        add_programs(generator, streams[0]) == 0) {
        generator->rng = streams[2];
        generator->traits = streams[3];
        status = add_jobs(generator);
    }
    for (int i = 0; i < 4; i++)
        gsl_rng_free(streams[i]);
    return status;
}

struct workload *workload_generate(const struct scenario *scenario, uint64_t seed,
                                   enum workload_part part, struct error *err)
{
    /* The warm-up's serial numbers are not those of the measured jobs. */
    struct generator generator = {workload_create(scenario), shape_of(*scenario, part),
                                  .campaigns = part == WORKLOAD_MEASURED ? 1000000 : 0};

    if (generator.workload && generate(&generator, seed, part == WORKLOAD_MEASURED) == 0) {
        workload_finish(generator.workload);
        return generator.workload;
    }
    error_format(err, "out of memory");
    workload_destroy(generator.workload);
    return NULL;
}
