/* Keeps a plugin's copies of the control file, the snapshot and the I/O history fresh. */
#include "plugin/inputs.h"

#include <errno.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/text.h"
#include "plugin/listed_users.h"

#define RETRY_FILE_S 10
#define RETRY_USER_S 60

void inputs_init(struct inputs *inputs)
{
    *inputs = (struct inputs){0};
    TEXT_COPY(inputs->state_dir, state_default_dir());
    pthread_mutex_init(&inputs->mutex, NULL);
}

void inputs_clear(struct inputs *inputs)
{
    uid_index_destroy(inputs->uid_index);
    free(inputs->current);
    user_lookup_clear(&inputs->lookup);
    idmap_clear(&inputs->listed_uids);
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
    if (control) {
        const char *unknown =
            listed_users_resolve(&control->settings.policy, &inputs->listed_uids, &inputs->lookup);

        logging_alarm(&inputs->unknown_listed_user, "the policy names a user unknown on this host",
                      unknown ? unknown : "");
        file->retry_s = unknown ? clock_steady_s() + RETRY_USER_S : 0;
        return control;
    }
    if (errno == ENOENT)
        file->problem.text[0] = '\0';
    file->retry_s = clock_steady_s() + RETRY_FILE_S;
    return control_create();
}

/* Without it only the forecasts are missing. Its next writer, minutes away, is the retry. */
static struct io_history *read_history(struct inputs *inputs)
{
    struct error *problem = &inputs->history.problem;
    struct io_history *history =
        inputs->skips_history ? NULL : io_history_read(inputs->state_dir, problem);

    if (history || errno == ENOENT)
        problem->text[0] = '\0';
    return history;
}

/* The index to use from now on: the present one, a new one, or NULL. */
static struct uid_index *poll_snapshot(struct inputs *inputs)
{
    struct input_file *file = &inputs->snapshot;
    struct uid_index *loaded;
    bool new_history =
        !inputs->skips_history && begin_read(inputs, &inputs->history, STATE_IO_HISTORY);

    if (!begin_read(inputs, file, STATE_SNAPSHOT) && !new_history)
        return inputs->uid_index;
    file->problem.text[0] = '\0';
    loaded = uid_index_load(inputs->state_dir, read_history(inputs), inputs->uid_index,
                            &inputs->lookup, &file->problem);
    if (!loaded)
        file->retry_s = clock_steady_s() + RETRY_FILE_S;
    return loaded;
}

static bool changes_treatment(const struct control *before, const struct control *now)
{
    return !before || before->mode != now->mode || before->reloads != now->reloads ||
           before->new_bases_advised != now->new_bases_advised;
}

bool inputs_refresh(struct inputs *inputs, inputs_update_fn *update, void *arg)
{
    struct control *control = poll_control(inputs);
    struct uid_index *previous = inputs->uid_index;
    struct uid_index *current = poll_snapshot(inputs);
    bool new_uids = current && current == previous && uid_index_look_up(current, &inputs->lookup);
    bool rescan =
        current != previous || new_uids || (control && changes_treatment(inputs->current, control));
    struct control *replaced = control ? inputs->current : NULL;

    pthread_mutex_lock(&inputs->mutex);
    if (new_uids)
        uid_index_commit(current);
    inputs->mode = control ? control->mode : inputs->mode;
    inputs->current = control ? control : inputs->current;
    inputs->uid_index = current;
    if (update)
        update(arg, control, rescan);
    pthread_mutex_unlock(&inputs->mutex);
    if (current != previous)
        uid_index_destroy(previous);
    free(replaced);
    return rescan;
}

const char *inputs_problem(const struct inputs *inputs)
{
    const char *problem = inputs->control.problem.text;

    return *problem ? problem : inputs->snapshot.problem.text;
}

void inputs_warn(struct inputs *inputs)
{
    const char *user = uid_index_unknown_user(inputs->uid_index);

    logging_alarm(&inputs->unknown_user, "ignoring the applications of a user unknown on this host",
                  user ? user : "");
    logging_alarm(&inputs->no_history, "forecasting no job", inputs->history.problem.text);
}
