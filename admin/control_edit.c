/* Changes the control file. */
#include "admin/control_edit.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "statefiles/delayed.h"

#define LOCK_WAIT_S 10
#define CONFIRM_WAIT_S 5
#define CONFIRM_POLL_US 50000

/* A damaged file must not stand between an administrator and `mode off`. */
static struct control *read_or_start(const struct config *config, struct error *err)
{
    struct control *control = control_read(config->state_dir, err);

    if (control)
        return control;
    if (errno != ENOENT)
        diag_warning("%s; writing it anew from the configuration, in advise mode unless this "
                     "command sets another",
                     err->text);
    if (!(control = control_create())) {
        error_format(err, "out of memory");
        return NULL;
    }
    control->settings = *config->settings;
    return control;
}

static void await_controller(const char *state_dir, uint64_t revision)
{
    double deadline_s = clock_steady_s() + CONFIRM_WAIT_S;
    struct delayed_list list;

    while (delayed_read(state_dir, &list, NULL) == 0) {
        delayed_release(&list);
        if (!delayed_is_current(&list, clock_now_s()))
            break;
        if (list.control_revision >= revision)
            return;
        if (clock_steady_s() > deadline_s) {
            diag_warning("saved, but the controller has not taken it in yet: see 'iogate status'");
            return;
        }
        usleep(CONFIRM_POLL_US);
    }
    diag_note("saved; no controller runs the gate on %s now, so it applies once one does",
              state_dir);
}

int control_edit(const struct config *config, control_edit_fn *change, const void *arg,
                 struct error *err)
{
    const char *state_dir = config->state_dir;
    struct control *control;
    int lock, status = -1;

    if (state_create(state_dir, err) < 0 ||
        (lock = state_lock(state_dir, STATE_CONTROL, LOCK_WAIT_S, err)) < 0)
        return -1;
    if ((control = read_or_start(config, err))) {
        change(control, config, arg);
        control->revision++;
        status = control_write(state_dir, control, err);
    }
    close(lock);
    if (status == 0)
        await_controller(state_dir, control->revision);
    free(control);
    return status;
}

struct control *control_edit_preview(const struct config *config, struct error *err)
{
    struct control *control = control_read(config->state_dir, err);

    if (!control && errno != ENOENT)
        diag_warning("%s; going on without its calibration and releases", err->text);
    if (!control && !(control = control_create())) {
        error_format(err, "out of memory");
        return NULL;
    }
    control->settings = *config->settings;
    return control;
}
