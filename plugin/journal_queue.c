/* What the hooks leave for the plugin's thread. */
#include "plugin/journal_queue.h"

#include <stdlib.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "statefiles/explain.h"

#define MAX_QUEUED 16384
#define LOOKUP_BUDGET_S 1

bool journal_queue_append(struct decisions *list, const struct decision *decision)
{
    if (ARRAY_RESERVE(list->items, list->capacity, list->count + 1) < 0)
        return false;
    list->items[list->count++] = *decision;
    return true;
}

void journal_queue_add_decision(struct journal_queue *queue, const struct decision *decision)
{
    if (queue->decisions.count >= MAX_QUEUED || !journal_queue_append(&queue->decisions, decision))
        queue->overflowed = true;
}

void journal_queue_add_tag(struct journal_queue *queue, const struct tag *tag)
{
    if (queue->tag_count >= MAX_QUEUED ||
        ARRAY_RESERVE(queue->tags, queue->tag_capacity, queue->tag_count + 1) < 0)
        queue->overflowed = true;
    else
        queue->tags[queue->tag_count++] = *tag;
}

static const struct user_entry *find_user(struct user_names *names, uint32_t uid, double deadline_s)
{
    struct user_entry *known = idmap_find(&names->by_uid, uid);
    struct user_entry user = {.uid = uid};

    if (!known && clock_steady_s() < deadline_s &&
        user_lookup(&names->lookup, &user) == LOOKUP_FOUND &&
        (known = idmap_obtain(&names->by_uid, uid, sizeof *known)))
        *known = user;
    return known;
}

void journal_queue_name_users(struct decisions *list, struct user_names *names)
{
    double deadline_s = clock_steady_s() + LOOKUP_BUDGET_S;

    for (size_t i = 0; i < list->count; i++) {
        struct pattern *pattern = &list->items[i].pattern;
        const struct user_entry *user;
        uint64_t uid;

        if (pattern->basis != BASIS_MINED && units_parse_count(pattern->key.user, &uid) &&
            (user = find_user(names, (uint32_t)uid, deadline_s)))
            TEXT_COPY(pattern->key.user, user->name);
    }
}

static void log_decisions(const struct decisions *list)
{
    char line[EXPLAIN_SIZE];

    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].event == EVENT_DECIDED) {
            explain_log(&list->items[i], line);
            logging_info("%s", line);
        }
    }
}

void journal_queue_deliver(struct journal_queue *queue, const char *state_dir,
                           struct logging_alarm *alarm)
{
    struct decisions *list = &queue->decisions;
    struct error err = {""};

    if (list->count + queue->tag_count == 0 && !queue->overflowed)
        return;
    if (queue->overflowed)
        error_format(&err, "more than %d were waiting to be written", MAX_QUEUED);
    log_decisions(list);
    if (queue->tag_count > 0)
        journal_append_tags(state_dir, queue->tags, queue->tag_count, &err);
    if (list->count > 0)
        journal_append(state_dir, list->items, list->count, &err);
    logging_alarm(alarm, "losing decisions from the journal", err.text);
    journal_queue_clear(queue);
}

void journal_queue_clear(struct journal_queue *queue)
{
    free(queue->decisions.items);
    free(queue->tags);
    *queue = (struct journal_queue){0};
}
