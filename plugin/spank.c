/* The SPANK plugin: --io-app and --io-pattern for sbatch, srun and salloc. It checks the values and
 * hands them to the controller. It reads no file, and prints only why it refuses a value. */
#include <stdint.h>

#pragma GCC visibility push(default)
#include "slurm/spank.h"
SPANK_PLUGIN(iogate, 1)
#pragma GCC visibility pop

#include "common/text.h"
#include "statefiles/tag.h"

#define PATTERN_EXAMPLE "--io-pattern=volume=120GB,period=5m"

static char app[TAG_APP_SIZE];
static char pattern[TAG_PATTERN_SIZE];

static int take_app(int unused, const char *value, int remote)
{
    struct error err;

    (void)unused;
    if (remote)
        return 0;
    if (tag_check_app(value ? value : "", &err) < 0) {
        slurm_error("--io-app: %s", err.text);
        return -1;
    }
    TEXT_COPY(app, value);
    return 0;
}

static int take_pattern(int unused, const char *value, int remote)
{
    struct declaration declaration;
    struct error err;

    (void)unused;
    if (remote)
        return 0;
    if (tag_parse_pattern(&declaration, value ? value : "", &err) < 0) {
        slurm_error("--io-pattern: %s. Example: " PATTERN_EXAMPLE, TEXT_ESCAPED(err.text));
        return -1;
    }
    TEXT_COPY(pattern, value);
    return 0;
}

static struct spank_option options[] = {
    {"io-app", "NAME", "A stable name for this application, whatever the job is called.", 1, 0,
     take_app},
    {"io-pattern", "PATTERN",
     "The I/O of an application that is not known yet: volume=SIZE,period=TIME and optionally "
     "rate=RATE, osts=COUNT, filesystem=NAME.",
     1, 0, take_pattern},
};

/* Neither hook ever fails: that would stop every submission, or drain a node. */
int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    (void)argc;
    (void)argv;
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        spank_option_register(spank, &options[i]);
    return ESPANK_SUCCESS;
}

/* The value is then forgotten, since the next component of a heterogeneous job has its own. */
static void pass_to_controller(spank_t spank, const char *variable, char *value)
{
    if (*value)
        spank_job_control_setenv(spank, variable, value, 1);
    *value = '\0';
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
    (void)argc;
    (void)argv;
    pass_to_controller(spank, TAG_APP_VARIABLE, app);
    pass_to_controller(spank, TAG_PATTERN_VARIABLE, pattern);
    return ESPANK_SUCCESS;
}
