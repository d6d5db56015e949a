/* What the hooks leave for the plugin's thread to log and to write to the journal. */
#pragma once

#include "common/idmap.h"
#include "plugin/logging.h"
#include "plugin/user_lookup.h"
#include "statefiles/journal.h"

struct decisions {
    struct decision *items;
    size_t count, capacity;
};

/* Starts as {0}. It is bounded: what does not fit is dropped, and that is reported. */
struct journal_queue {
    struct decisions decisions;
    struct tag *tags;
    size_t tag_count, tag_capacity;
    bool overflowed;
};

bool journal_queue_append(struct decisions *list, const struct decision *decision);
void journal_queue_add_decision(struct journal_queue *queue, const struct decision *decision);
void journal_queue_add_tag(struct journal_queue *queue, const struct tag *tag);

/* The names found so far, by uid. Starts as {0}. */
struct user_names {
    struct idmap by_uid; /* struct user_entry */
    struct user_lookup lookup;
};

/* A declared pattern has only its user's number. Puts the name in its place, if that can be had
 * within a few seconds. */
void journal_queue_name_users(struct decisions *list, struct user_names *names);

/* Logs and writes everything, and clears the queue. */
void journal_queue_deliver(struct journal_queue *queue, const char *state_dir,
                           struct logging_alarm *alarm);
void journal_queue_clear(struct journal_queue *queue);
