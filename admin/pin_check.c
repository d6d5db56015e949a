/* What looks like a mistake in a pin. */
#include "admin/pin_check.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/traffic.h"
#include "loadtable/reader.h"

/* By the load table, else by the history. */
static size_t count_osts(struct kb *kb, const char *state_dir, const char *filesystem)
{
    struct load_view *view = loadtable_read(state_dir, clock_steady_s(), NULL);
    struct target_name *targets = NULL;
    size_t count = 0;

    for (size_t i = 0; view && i < view->count; i++)
        count += strcmp(view->osts[i].filesystem, filesystem) == 0;
    load_view_destroy(view);
    if (count == 0 && kb_targets(kb, filesystem, &targets, &count, NULL) < 0)
        count = 0;
    free(targets);
    return count;
}

void pin_check(struct kb *kb, const struct config *config, const struct pattern *pinned,
               bool has_jobs)
{
    const struct appkey *key = &pinned->key;
    size_t osts = count_osts(kb, config->state_dir, pinned->filesystem);
    uint64_t uid;

    if (!getpwnam(key->user) && !units_parse_count(key->user, &uid))
        diag_warning(
            "this host knows no user '%s'; unless the controller does, the pin matches no job",
            TEXT_ESCAPED(key->user));
    if (!has_jobs && strchr(key->name, '*'))
        diag_warning("a '*' is no wildcard here: only a job named exactly '%s' matches. To pin "
                     "many names, give them one with names.fold",
                     TEXT_ESCAPED(key->name));
    if (osts == 0 && !settings_filesystem(config->settings, pinned->filesystem))
        diag_warning("no file system '%s' is in the load table, the history or the configuration; "
                     "until there is, its jobs are not delayed",
                     TEXT_ESCAPED(pinned->filesystem));
    if (osts > 0 && (size_t)pinned->footprint > osts)
        diag_warning(
            "a footprint of %d is more than the %zu OST%s of %s; the gate takes it for all of them",
            pinned->footprint, osts, text_plural(osts), TEXT_ESCAPED(pinned->filesystem));
}
