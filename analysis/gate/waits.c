/* Sums the recorded decisions. A wait counts when its job starts. */
#include "analysis/gate/waits.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/text.h"
#include "knowledgebase/decisions.h"
#include "knowledgebase/jobs.h"
#include "policy/campaign_key.h"

/* Like jobs that come this long after the last of a campaign are another campaign. */
#define CAMPAIGN_GAP_S 3600

struct group_place {
    uint64_t key;
    size_t index; /* of the newest group with that key */
};

struct wait_reader {
    struct waits *waits;
    struct kb *kb;
    enum wait_grouping grouping;
    double from_s, to_s;
    void *places; /* a search tree */
    double job_start_s;
    char account[MEMBER_SIZE(struct wait_group, account)];
};

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

/* Ids come round again, so the run that started nearest to the decision counts. */
static int take_account(void *arg, const struct job_record *job, struct error *err)
{
    struct wait_reader *reader = arg;

    (void)err;
    if (fabs((double)job->start_s - reader->job_start_s) < CAMPAIGN_GAP_S)
        TEXT_COPY(reader->account, job->account);
    return 0;
}

static int find_account(struct wait_reader *reader, const struct decision *decision,
                        struct error *err)
{
    char id[16];

    snprintf(id, sizeof id, "%u", decision->job_id);
    reader->account[0] = '\0';
    reader->job_start_s = decision->time_s;
    return kb_jobs_each(reader->kb, &(struct kb_job_filter){.id = id, .with_running = true},
                        take_account, reader, err);
}

static uint64_t key_of(const struct wait_reader *reader, const struct decision *decision)
{
    const struct appkey *key = &decision->pattern.key;
    bool is_task = decision->is_task || decision->group_id != decision->job_id;

    if (reader->grouping == WAITS_BY_CAMPAIGN)
        return campaign_key(key->user, key->name, key->nodes, is_task ? decision->group_id : 0);
    return hash_text(HASH_START, reader->grouping == WAITS_BY_USER ? key->user : reader->account);
}

static struct wait_group *add_group(struct wait_reader *reader, const struct decision *decision,
                                    uint64_t key)
{
    struct waits *waits = reader->waits;
    struct wait_group group = {key, .job_id = decision->group_id, .first_s = decision->time_s};
    char why[EXPLAIN_SIZE];

    TEXT_COPY(group.user, decision->pattern.key.user);
    TEXT_COPY(group.name, decision->pattern.key.name);
    TEXT_COPY(group.account, reader->account);
    explain_cause(decision, why);
    if (ARRAY_RESERVE(waits->groups, waits->capacity, waits->count + 1) < 0 ||
        !(group.why = strdup(why)))
        return NULL;
    waits->groups[waits->count] = group;
    return &waits->groups[waits->count++];
}

/* NULL when memory runs out. */
static struct wait_group *group_of(struct wait_reader *reader, const struct decision *decision)
{
    uint64_t key = key_of(reader, decision);
    struct group_place **found = tfind(&key, &reader->places, compare_keys);
    struct group_place *place = found ? *found : calloc(1, sizeof *place);
    double began_s = decision->first_delayed_s > 0 ? decision->first_delayed_s : decision->time_s;

    if (found && (reader->grouping != WAITS_BY_CAMPAIGN ||
                  began_s < reader->waits->groups[place->index].last_s + CAMPAIGN_GAP_S))
        return &reader->waits->groups[place->index];
    if (place)
        *place = (struct group_place){key, reader->waits->count};
    if (!found && (!place || !tsearch(place, &reader->places, compare_keys))) {
        free(place);
        return NULL;
    }
    return add_group(reader, decision, key);
}

static int take_decision(void *arg, const struct decision *decision, struct error *err)
{
    struct wait_reader *reader = arg;
    bool started = decision->event == EVENT_STARTED;
    bool waited = started && decision->first_delayed_s > 0;
    struct wait_group *group;

    if (reader->waits->enforced_s == 0 && decision_enforced(decision))
        reader->waits->enforced_s = decision->time_s;
    if (decision->time_s < reader->from_s ||
        (reader->to_s > 0 && decision->time_s >= reader->to_s) ||
        !(waited || (decision->delay && (started || reader->grouping == WAITS_BY_CAMPAIGN))))
        return 0;
    if (reader->grouping == WAITS_BY_ACCOUNT && find_account(reader, decision, err) < 0)
        return -1;
    if (!(group = group_of(reader, decision)))
        return error_no_memory(err);

    double wait_s = waited ? fmax(0, decision->time_s - decision->first_delayed_s) : 0;
    group->last_s = decision->time_s;
    group->jobs += waited;
    group->advised_jobs += started && !waited;
    group->total_s += wait_s;
    group->longest_s = fmax(group->longest_s, wait_s);
    group->node_hours += fmax(1, decision->pattern.key.nodes) * wait_s / 3600;
    return 0;
}

static int longest_first(const void *left, const void *right)
{
    const struct wait_group *a = left, *b = right;

    if (a->total_s != b->total_s)
        return a->total_s > b->total_s ? -1 : 1;
    return a->advised_jobs != b->advised_jobs ? (a->advised_jobs > b->advised_jobs ? -1 : 1)
                                              : strcmp(a->user, b->user);
}

static int newest_first(const void *left, const void *right)
{
    const struct wait_group *a = left, *b = right;

    return (a->first_s < b->first_s) - (a->first_s > b->first_s);
}

int waits_read(struct waits *waits, struct kb *kb, const char *state_dir,
               enum wait_grouping grouping, double from_s, double to_s, struct error *err)
{
    struct wait_reader reader = {waits, kb, grouping, from_s, .to_s = to_s};
    int status;

    *waits = (struct waits){0};
    status = kb_decisions_each(kb, state_dir, 0, take_decision, &reader, err);
    tdestroy(reader.places, free);
    if (waits->count > 0)
        qsort(waits->groups, waits->count, sizeof *waits->groups,
              grouping == WAITS_BY_CAMPAIGN ? newest_first : longest_first);
    return status;
}

void waits_release(struct waits *waits)
{
    for (size_t i = 0; i < waits->count; i++)
        free(waits->groups[i].why);
    free(waits->groups);
    *waits = (struct waits){0};
}
