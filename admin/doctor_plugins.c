/* Will slurmctld start with the plugins that slurm.conf names? One that fails to load is fatal. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "admin/doctor_checks.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "readers/slurm/plugin_file.h"

#define VERSION_TIMEOUT_S 20

struct plugin {
    const char *type;
    const char *key; /* of slurm.conf */
};

static const struct plugin gate = {"burst_buffer", "BurstBufferType"};
static const struct plugin submit = {"job_submit", "JobSubmitPlugins"};
static const struct plugin factor = {"site_factor", "PrioritySiteFactorPlugin"};

struct controller {
    struct health *health;
    const struct slurm_conf *conf;
    uint32_t version; /* 0 if it is not known */
};

struct version_text {
    char text[16];
};

static struct version_text version_text(uint32_t version)
{
    struct version_text out;

    snprintf(out.text, sizeof out.text, "%u.%02u.%u", version >> 16 & 0xff, version >> 8 & 0xff,
             version & 0xff);
    return out;
}

bool doctor_lists(const char *value, const char *word)
{
    for (const char *item = value; *item; item += *item == ',') {
        const char *end = item + strcspn(item, ",");
        const char *slash = memchr(item, '/', end - item);
        const char *name = slash ? slash + 1 : item;

        if ((size_t)(end - name) == strlen(word) && strncasecmp(name, word, end - name) == 0)
            return true;
        item = end;
    }
    return false;
}

static bool is_named(const struct controller *controller, const struct plugin *plugin)
{
    return doctor_lists(slurm_conf_value(controller->conf, plugin->key), "iogate");
}

/* "slurm-wlm 22.05.8" */
static uint32_t parse_version(const char *text)
{
    uint32_t version = 0;

    text += strcspn(text, "0123456789");
    for (int part = 0; part < 3; part++) {
        char *end;
        unsigned long number = strtoul(text, &end, 10);

        if (end == text || number > 0xff || (part < 2 && *end != '.'))
            return 0;
        version = version << 8 | number;
        text = end + 1;
    }
    return version;
}

static void check_version(struct controller *controller, const char *program)
{
    struct error err;
    char *text = subprocess_output((const char *[]){program ? program : "slurmctld", "-V", NULL},
                                   VERSION_TIMEOUT_S, &err);

    if (!text && !program && errno == ENOENT) /* an ordinary user's PATH has no sbin */
        text = subprocess_output((const char *[]){"/usr/sbin/slurmctld", "-V", NULL},
                                 VERSION_TIMEOUT_S, &err);
    if (text && !(controller->version = parse_version(text)))
        error_format(&err, "slurmctld -V printed '%.60s'", text);
    health_begin(controller->health, "slurmctld", NULL);
    if (controller->version)
        health_row(controller->health, HEALTH_OK, "version %s",
                   version_text(controller->version).text);
    else
        health_row(controller->health, HEALTH_PROBLEM,
                   "%s; run this on the controller, or name the program with --slurmctld",
                   err.text);
    free(text);
}

/* Copies the next folder of a PluginDir to `folder`, and advances `list`. */
static bool next_folder(const char **list, char folder[PATH_MAX])
{
    size_t length = strcspn(*list, ":");
    bool more = **list != '\0';

    snprintf(folder, PATH_MAX, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ':');
    return more;
}

/* Slurm takes the first that it finds. */
static bool find_file(const struct controller *controller, const char *name, char path[PATH_MAX])
{
    const char *list = slurm_conf_value(controller->conf, "PluginDir");

    while (next_folder(&list, path)) {
        text_append(path, PATH_MAX, "/%s", name);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static void check_plugin_dir(const struct controller *controller)
{
    struct health *health = controller->health;
    const char *list = slurm_conf_value(controller->conf, "PluginDir");
    char path[PATH_MAX];

    health_begin(health, "plugin_dir", NULL);
    if (!*list) {
        health_row(health, HEALTH_PROBLEM,
                   "set PluginDir=%s:DIR, where DIR is what 'scontrol show config' has now",
                   IOGATE_PLUGIN_DIR);
        return;
    }
    while (next_folder(&list, path)) {
        if (access(path, X_OK) < 0) {
            health_row(health, HEALTH_PROBLEM, "PluginDir names %s: %s; create it, on every host",
                       path, strerror(errno));
            return;
        }
    }
    if (find_file(controller, "sched_builtin.so", path))
        health_row(health, HEALTH_OK, "it has Slurm's own plugins too");
    else
        health_row(health, HEALTH_PROBLEM,
                   "PluginDir has lost Slurm's own folder: add it, after a colon");
}

static void check_file(const struct controller *controller, const struct plugin *plugin)
{
    struct health *health = controller->health;
    struct plugin_file file;
    struct error err;
    char name[64];

    snprintf(name, sizeof name, "%s_iogate.so", plugin->type);
    if (!find_file(controller, name, health->path)) {
        health->path[0] = '\0';
        health_row(health, HEALTH_PROBLEM,
                   "%s is not in PluginDir, so slurmctld would not start: install it, "
                   "or take iogate out of %s",
                   name, plugin->key);
    } else if (plugin_file_read(health->path, &file, &err) < 0) {
        health_row(health, HEALTH_PROBLEM, "%s, so slurmctld would not start: install it again",
                   err.text);
    } else if (controller->version && file.version != controller->version) {
        health_row(health, HEALTH_PROBLEM,
                   "built for Slurm %s, but slurmctld is %s and would not start: "
                   "rebuild it, or take iogate out of %s",
                   version_text(file.version).text, version_text(controller->version).text,
                   plugin->key);
    } else if (file.binds_now) {
        health_row(health, HEALTH_PROBLEM,
                   "linked with -z now, under which Slurm cannot load it: rebuild it");
    } else {
        health_row(health, HEALTH_OK, "built for Slurm %s", version_text(file.version).text);
    }
}

static void check_gate(const struct controller *controller)
{
    const char *slot = slurm_conf_value(controller->conf, gate.key);
    struct health *health = controller->health;
    bool ranks = is_named(controller, &factor);

    health_begin(health, gate.type, NULL);
    if (strchr(slot, ','))
        health_row(health, HEALTH_PROBLEM,
                   "Slurm has one burst-buffer slot, and would not start with %s: keep one", slot);
    else if (is_named(controller, &gate))
        check_file(controller, &gate);
    else if (*slot)
        health_row(health, ranks ? HEALTH_WARNING : HEALTH_PROBLEM,
                   "%s has the one burst-buffer slot, so heavy jobs can only be ranked lower, not "
                   "delayed%s",
                   slot, ranks ? "" : ": set PrioritySiteFactorPlugin=site_factor/iogate");
    else
        health_row(health, ranks ? HEALTH_WARNING : HEALTH_PROBLEM,
                   "the gate is not loaded: set BurstBufferType=burst_buffer/iogate");
}

/* Slurm 22.05 recalculates priorities only with slurmdbd. */
static void check_recalculation(const struct controller *controller)
{
    if (controller->version >> 8 != (22 << 8 | 5) ||
        doctor_lists(slurm_conf_value(controller->conf, "AccountingStorageType"), "slurmdbd"))
        return;
    health_begin(controller->health, factor.type, NULL);
    health_row(controller->health, is_named(controller, &gate) ? HEALTH_WARNING : HEALTH_PROBLEM,
               "without slurmdbd this Slurm never lifts a job again: set "
               "AccountingStorageType=accounting_storage/slurmdbd, or take iogate out of %s",
               factor.key);
}

static void check_companions(const struct controller *controller)
{
    const char *priority = slurm_conf_value(controller->conf, "PriorityType");
    struct health *health = controller->health;
    /* Before 23.11 the default was priority/basic. */
    bool multifactor = *priority ? doctor_lists(priority, "multifactor")
                                 : controller->version >= (23 << 16 | 11 << 8);

    health_begin(health, submit.type, NULL);
    if (is_named(controller, &submit))
        check_file(controller, &submit);
    else
        health_row(health, HEALTH_WARNING, "not loaded: add iogate to the end of JobSubmitPlugins");
    if (!is_named(controller, &factor))
        return;
    health_begin(health, factor.type, NULL);
    if (multifactor)
        check_file(controller, &factor);
    else
        health_row(health, HEALTH_PROBLEM,
                   "it has no effect without PriorityType=priority/multifactor");
    check_recalculation(controller);
}

/* The SPANK plugin that a line of plugstack.conf names, or NULL. */
static const char *spank_plugin(char *line, bool *required)
{
    const char *need = strtok_r(line, " \t\n", &line);
    const char *path = need && *need != '#' ? strtok_r(NULL, " \t\n", &line) : NULL;

    *required = need && strcasecmp(need, "required") == 0;
    return path && strstr(path, "spank_iogate.so") ? path : NULL;
}

/* A SPANK plugin need only match Slurm's major release, but a stale one makes every sbatch
 * complain. */
static void check_spank_file(const struct controller *controller, const char *name, bool required)
{
    struct health *health = controller->health;
    struct plugin_file file;
    struct error err;

    health_begin(health, "spank", NULL);
    if (*name == '/' || !find_file(controller, name, health->path))
        TEXT_COPY(health->path, name);
    if (plugin_file_read(health->path, &file, &err) < 0)
        health_row(health, HEALTH_PROBLEM, "%s: install it, or take it out of plugstack.conf",
                   err.text);
    else if (controller->version && file.version >> 8 != controller->version >> 8)
        health_row(health, HEALTH_PROBLEM,
                   "built for Slurm %s, but Slurm is %s, so every sbatch would print an "
                   "error: rebuild it, or take it out of plugstack.conf",
                   version_text(file.version).text, version_text(controller->version).text);
    else if (required)
        health_row(health, HEALTH_WARNING,
                   "make it 'optional', so that no job fails where it is missing");
    else
        health_row(health, HEALTH_OK, "built for Slurm %s", version_text(file.version).text);
}

static void check_spank(const struct controller *controller, const char *conf_path)
{
    const char *named = slurm_conf_value(controller->conf, "PlugStackConfig");
    const char *slash = *named == '/' ? NULL : strrchr(conf_path, '/');
    char path[PATH_MAX], line[PATH_MAX];
    FILE *file;

    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash - conf_path + 1) : 0, conf_path,
             *named ? named : "plugstack.conf");
    if (!(file = fopen(path, "re")))
        return;
    while (fgets(line, sizeof line, file)) {
        bool required;
        const char *plugin = spank_plugin(line, &required);

        if (plugin)
            check_spank_file(controller, plugin, required);
    }
    fclose(file);
}

void doctor_check_plugins(struct health *health, const struct slurm_conf *conf,
                          const char *conf_path, const char *slurmctld)
{
    struct controller controller = {.health = health, .conf = conf};

    check_version(&controller, slurmctld);
    check_plugin_dir(&controller);
    check_gate(&controller);
    check_companions(&controller);
    check_spank(&controller, conf_path);
}
