/* Keeps a plugin's copies of the control file and the snapshot fresh. */
#include "plugin/inputs.h"

#include <errno.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/text.h"

#define RETRY_FILE_S 10

void inputs_init(struct inputs *inputs)
{
    *inputs = (struct inputs){0};
    TEXT_COPY(inputs->state_dir, state_default_dir());
    pthread_mutex_init(&inputs->mutex, NULL);
}

void inputs_clear(struct inputs *inputs)
{
    uid_index_destroy(inputs->uid_index);
    user_lookup_clear(&inputs->lookup);
    pthread_mutex_destroy(&inputs->mutex);
}

/* True if the file is to be read now, which then starts with a clean record. */
static bool begin_read(const struct inputs *inputs, struct input_file *file, const char *name)
{
    bool changed = file_changed(&file->version, inputs->state_dir, name);

    if (!changed && (file->retry_s == 0 || clock_steady_s() < file->retry_s))
        return false;
    file->retry_s = 0;
    file->problem.text[0] = '\0';
    return true;
}

static struct control *poll_control(struct inputs *inputs)
{
    struct input_file *file = &inputs->control;
    struct control *control;

    if (!begin_read(inputs, file, STATE_CONTROL))
        return NULL;
    control = control_read(inputs->state_dir, &file->problem);
    if (control)
        return control;
    if (errno == ENOENT)
        file->problem.text[0] = '\0';
    file->retry_s = clock_steady_s() + RETRY_FILE_S;
    return control_create();
}

/* The index to use from now on: the present one, a new one, or NULL. */
static struct uid_index *poll_snapshot(struct inputs *inputs)
{
    struct input_file *file = &inputs->snapshot;
    struct uid_index *loaded;

    if (!begin_read(inputs, file, STATE_SNAPSHOT))
        return inputs->uid_index;
    loaded = uid_index_load(inputs->state_dir, inputs->uid_index, &inputs->lookup, &file->problem);
    if (!loaded)
        file->retry_s = clock_steady_s() + RETRY_FILE_S;
    return loaded;
}

bool inputs_refresh(struct inputs *inputs, inputs_update_fn *update, void *arg)
{
    struct control *control = poll_control(inputs);
    struct uid_index *previous = inputs->uid_index;
    struct uid_index *current = poll_snapshot(inputs);
    bool new_uids = current && current == previous && uid_index_look_up(current, &inputs->lookup);
    bool rescan = current != previous || new_uids || (control && control->mode != inputs->mode);

    pthread_mutex_lock(&inputs->mutex);
    if (new_uids)
        uid_index_commit(current);
    inputs->mode = control ? control->mode : inputs->mode;
    inputs->uid_index = current;
    if (update)
        update(arg, control, rescan);
    pthread_mutex_unlock(&inputs->mutex);
    if (current != previous)
        uid_index_destroy(previous);
    free(control);
    return rescan;
}

const char *inputs_problem(const struct inputs *inputs)
{
    const char *problem = inputs->control.problem.text;

    return *problem ? problem : inputs->snapshot.problem.text;
}

void inputs_warn_of_users(struct inputs *inputs)
{
    const char *user = uid_index_unknown_user(inputs->uid_index);

    logging_alarm(&inputs->unknown_user, "ignoring the applications of a user unknown on this host",
                  user ? user : "");
}
