/* From the knowledge base to the snapshot, and back. */
#include "miner/publish.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/state.h"
#include "common/units.h"
#include "knowledgebase/apps.h"

#define LOCK_WAIT_S 60

static int write_snapshot(const char *state_dir, const struct mining *mining,
                          const struct application *apps, size_t app_count, struct error *err)
{
    struct pattern *patterns = calloc(app_count + 1, sizeof(*patterns));
    size_t count = 0;

    if (!patterns)
        return error_no_memory(err);
    for (size_t i = 0; i < app_count; i++)
        if (apps[i].status == APP_VALIDATED)
            patterns[count++] = apps[i].pattern;

    struct snapshot *snapshot = snapshot_create(patterns, count, mining->mined_s);
    free(patterns);
    if (!snapshot)
        return error_no_memory(err);
    snapshot_set_rules(snapshot, &mining->rules);
    int rc = snapshot_write(state_dir, snapshot, err);
    snapshot_destroy(snapshot);
    return rc;
}

static int publish_view(struct kb *kb, const char *state_dir, struct error *err)
{
    struct application *apps;
    struct mining mining;
    size_t count;

    if (kb_mining(kb, &mining, err) < 0 || kb_apps_list(kb, &apps, &count, err) < 0)
        return -1;

    int rc = write_snapshot(state_dir, &mining, apps, count, err);
    free(apps);
    return rc;
}

/* Reading under the lock too means that the last snapshot written holds the newest state. */
int miner_publish(struct kb *kb, const char *state_dir, struct error *err)
{
    int lock = state_lock(state_dir, STATE_SNAPSHOT, LOCK_WAIT_S, err);
    int rc = lock < 0 ? -1 : kb_view_begin(kb, err);

    if (rc == 0) {
        rc = publish_view(kb, state_dir, err);
        kb_view_end(kb);
    }
    if (lock >= 0)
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
