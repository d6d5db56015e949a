/* Asks iogated's lock, or its load table. */
#include "admin/iogated.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/state.h"
#include "common/units.h"
#include "loadtable/reader.h"

static bool load_table_is_fresh(const char *state_dir)
{
    struct error ignored;
    struct load_view *view = loadtable_read(state_dir, clock_steady_s(), &ignored);
    bool fresh = view && !view->stale;

    load_view_destroy(view);
    return fresh;
}

/* The lock is shared, or two who ask at once would take each other for iogated. */
bool iogated_runs(const char *state_dir)
{
    int lock = open(state_path(state_dir, STATE_DAEMON_LOCK ".lock").text,
                    O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

    if (lock < 0)
        return errno == EACCES && load_table_is_fresh(state_dir);

    bool held = flock(lock, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    close(lock);
    return held;
}

bool iogated_has_unstored(const struct config *config, double from_s, double to_s,
                          struct error *why)
{
    double flush_s = config->settings->history.flush_interval_s, now_s = clock_now_s();

    if (to_s < now_s - flush_s || from_s > now_s || !iogated_runs(config->state_dir))
        return false;
    error_format(
        why,
        "the latest readings are not stored yet: iogated stores them every %s "
        "(history.flush_interval). If this lasts, check that its sources give these figures",
        units_duration(flush_s).text);
    return true;
}
