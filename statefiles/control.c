/* The control file. */
#include "statefiles/control.h"

#include <stdlib.h>
#include <string.h>

#include "common/state.h"
#include "common/text.h"
#include "statefiles/checked_file.h"
#include "statefiles/record.h"

struct setting_line {
    char key[SETTINGS_KEY_SIZE];
    char value[1024];
};

static const struct checked_file_format format = {STATE_CONTROL, "control", 1, .durable = true};

_Static_assert(sizeof(enum gate_mode) == sizeof(int), "a choice is stored through an int");
static const struct field head_fields[] = {
    FIELD_AS("mode", CHOICE, control, mode, gate_mode_names),
    FIELD(FLAG, control, new_bases_advised),
    FIELD(U64, control, revision),
    FIELD(U64, control, reloads),
    FIELD(REAL, control, release_all_s),
    {0},
};
static const struct field release_fields[] = {
    FIELD(U32, control_release, job_id),
    FIELD(REAL, control_release, time_s),
    FIELD_AS("first_task", U32, control_release, tasks.first, NULL),
    FIELD_AS("last_task", U32, control_release, tasks.last, NULL),
    FIELD_AS("task_step", U32, control_release, tasks.step, NULL),
    {0},
};
static const struct field setting_fields[] = {
    FIELD(TEXT, setting_line, key),
    FIELD(TEXT, setting_line, value),
    {0},
};

struct control *control_create(void)
{
    struct settings *defaults = settings_create();
    struct control *control = defaults ? calloc(1, sizeof *control) : NULL;

    if (control)
        control->settings = *defaults;
    free(defaults);
    return control;
}

static int take_line(void *arg, const char *line, struct error *err)
{
    struct control *control = arg;
    struct control_release release = {0};
    struct setting_line setting = {0};

    if (record_has_tag(line, "head")) {
        control->new_bases_advised = true; /* unless the line says otherwise */
        return record_parse(line, head_fields, control, err);
    }
    if (record_has_tag(line, "release") || record_has_tag(line, "release-tasks")) {
        if (record_parse(line, release_fields, &release, err) < 0)
            return -1;
        control_release_tasks(control, release.job_id, release.tasks, release.time_s);
    }
    if (record_has_tag(line, "setting")) {
        if (record_parse(line, setting_fields, &setting, err) < 0)
            return -1;
        /* After an upgrade the tools are newer than the loaded plugin until its restart. A key
         * that it does not know is skipped, and so is a rule, which leaves the default one. */
        if (strcmp(setting.key, "policy.rule") == 0)
            settings_set(&control->settings, setting.key, setting.value, NULL);
        else if (settings_shape(setting.key, NULL) == SETTINGS_VALUE)
            return settings_set(&control->settings, setting.key, setting.value, err);
    }
    return calibration_take_line(&control->calibration, line, err);
}

struct control *control_read(const char *state_dir, struct error *err)
{
    struct control *control = control_create();

    if (!control) {
        error_format(err, "out of memory");
    } else if (checked_file_read(state_dir, &format, take_line, control, err) < 0) {
        free(control);
        control = NULL;
    }
    return control;
}

static void print_setting(void *out, const char *key, const char *value)
{
    struct setting_line setting;

    if (settings_is_daemon_key(key))
        return;
    /* An older plugin would refuse the word, and with it the file. It is the default anyway. */
    if (strcmp(key, "policy.idle_cost") == 0 && strcmp(value, "auto") == 0)
        return;
    TEXT_COPY(setting.key, key);
    TEXT_COPY(setting.value, value);
    record_print_line(out, "setting", setting_fields, &setting);
}

static void print_lines(FILE *out, const void *arg)
{
    const struct control *control = arg;

    record_print_line(out, "head", head_fields, control);
    /* Under the older tag, a plugin that knows no tasks would free the whole array. */
    for (size_t i = 0; i < control->release_count; i++)
        record_print_line(out, control->releases[i].tasks.step ? "release-tasks" : "release",
                          release_fields, &control->releases[i]);
    settings_each(&control->settings, "", print_setting, out);
    calibration_print(out, &control->calibration);
}

int control_write(const char *state_dir, const struct control *control, struct error *err)
{
    return checked_file_write(state_dir, &format, print_lines, control, err);
}

bool task_range_has(struct task_range tasks, uint32_t task_id)
{
    return tasks.step > 0 && task_id >= tasks.first && task_id <= tasks.last &&
           (task_id - tasks.first) % tasks.step == 0;
}

bool control_enforces_basis(const struct control *control, int basis)
{
    return !control->new_bases_advised || !basis_is_forecast(basis);
}

void control_release(struct control *control, uint32_t job_id, double now_s)
{
    control_release_tasks(control, job_id, (struct task_range){0}, now_s);
}

void control_release_tasks(struct control *control, uint32_t job_id, struct task_range tasks,
                           double now_s)
{
    if (control->release_count == CONTROL_MAX_RELEASES)
        memmove(control->releases, control->releases + 1,
                --control->release_count * sizeof *control->releases);
    control->releases[control->release_count++] = (struct control_release){job_id, now_s, tasks};
}
