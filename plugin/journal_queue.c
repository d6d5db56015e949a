/* What the hooks leave for the plugin's thread. */
#include "plugin/journal_queue.h"

#include <pwd.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"
#include "statefiles/explain.h"

#define MAX_QUEUED 16384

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

void journal_queue_name_users(struct decisions *list)
{
    char buffer[16384];
    struct passwd entry;
    struct passwd *found = NULL;
    uint64_t uid;

    for (size_t i = 0; i < list->count; i++) {
        struct pattern *pattern = &list->items[i].pattern;

        if (pattern->basis != BASIS_DECLARED || !units_parse_count(pattern->key.user, &uid))
            continue;
        if (!found || found->pw_uid != uid)
            getpwuid_r((uid_t)uid, &entry, buffer, sizeof buffer, &found);
        if (found)
            TEXT_COPY(pattern->key.user, found->pw_name);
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
    journal_queue_name_users(list);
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
