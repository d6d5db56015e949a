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

void journal_queue_add_decision(struct journal_queue *outbox, const struct decision *decision)
{
    if (outbox->decisions.count >= MAX_QUEUED ||
        !journal_queue_append(&outbox->decisions, decision))
        outbox->overflowed = true;
}

void journal_queue_add_tag(struct journal_queue *outbox, const struct tag *tag)
{
    if (outbox->tag_count >= MAX_QUEUED ||
        ARRAY_RESERVE(outbox->tags, outbox->tag_capacity, outbox->tag_count + 1) < 0)
        outbox->overflowed = true;
    else
        outbox->tags[outbox->tag_count++] = *tag;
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

void journal_queue_deliver(struct journal_queue *outbox, const char *state_dir,
                           struct logging_alarm *alarm)
{
    struct decisions *list = &outbox->decisions;
    struct error err = {""};

    if (list->count + outbox->tag_count == 0 && !outbox->overflowed)
        return;
    if (outbox->overflowed)
        error_format(&err, "more than %d were waiting to be written", MAX_QUEUED);
    journal_queue_name_users(list);
    log_decisions(list);
    if (outbox->tag_count > 0)
        journal_append_tags(state_dir, outbox->tags, outbox->tag_count, &err);
    if (list->count > 0)
        journal_append(state_dir, list->items, list->count, &err);
    logging_alarm(alarm, "losing decisions from the journal", err.text);
    journal_queue_clear(outbox);
}

void journal_queue_clear(struct journal_queue *outbox)
{
    free(outbox->decisions.items);
    free(outbox->tags);
    *outbox = (struct journal_queue){0};
}
