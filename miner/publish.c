/* From the knowledge base to the snapshot, and back. */
#include "miner/publish.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/state.h"
#include "common/units.h"
#include "knowledgebase/apps.h"

#define LOCK_WAIT_S 60

static struct snapshot *snapshot_of(const struct mining *mining, const struct application *apps,
                                    size_t app_count)
{
    struct pattern *patterns = calloc(app_count + 1, sizeof(*patterns));
    size_t count = 0;

    if (!patterns)
        return NULL;
    for (size_t i = 0; i < app_count; i++)
        if (apps[i].status == APP_VALIDATED)
            patterns[count++] = apps[i].pattern;

    struct snapshot *snapshot = snapshot_create(patterns, count, mining->mined_s);
    free(patterns);
    if (snapshot)
        snapshot_set_rules(snapshot, &mining->rules);
    return snapshot;
}

struct snapshot *miner_snapshot(struct kb *kb, struct error *err)
{
    struct snapshot *snapshot = NULL;
    struct application *apps = NULL;
    struct mining mining;
    size_t count;

    if (kb_view_begin(kb, err) < 0)
        return NULL;
    if (kb_mining(kb, &mining, err) == 0 && kb_apps_list(kb, &apps, &count, err) == 0 &&
        !(snapshot = snapshot_of(&mining, apps, count)))
        error_format(err, "out of memory");
    kb_view_end(kb);
    free(apps);
    return snapshot;
}

/* Reading under the lock too means that the last snapshot written holds the newest state. */
int miner_publish(struct kb *kb, const char *state_dir, struct error *err)
{
    int lock = state_lock(state_dir, STATE_SNAPSHOT, LOCK_WAIT_S, err);

    if (lock < 0)
        return -1;

    struct snapshot *snapshot = miner_snapshot(kb, err);
    int rc = snapshot ? snapshot_write(state_dir, snapshot, err) : -1;

    snapshot_destroy(snapshot);
    close(lock);
    return rc;
}

int miner_adopt(struct kb *kb, const struct snapshot *snapshot, struct error *err)
{
    struct mining mining = {"installed", snapshot_mined_s(snapshot), *snapshot_rules(snapshot)};
    size_t count;
    const struct pattern *patterns = snapshot_patterns(snapshot, &count);
    struct application *apps = calloc(count + 1, sizeof(*apps));

    if (!apps)
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        apps[i].pattern = patterns[i];
        apps[i].status = APP_VALIDATED;
        apps[i].source = APP_INSTALLED;
        application_conclude(&apps[i], "mined on another host on %s, which has the evidence",
                             units_time(mining.mined_s).text);
    }

    int rc = kb_apps_replace(kb, &mining, apps, count, err);
    free(apps);
    return rc;
}
