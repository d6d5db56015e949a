/* Lookups of users that cannot hang their caller. */
#include "plugin/user_lookup.h"

#include <pthread.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/text.h"

#define TIMEOUT_S 1

struct lookup_request {
    pthread_t thread;
    struct user_entry question;
    struct user_entry answer;
    bool found;
};

static void *ask_directory(void *arg)
{
    struct lookup_request *request = arg;
    char buffer[16384];
    struct passwd entry;
    struct passwd *found = NULL;

    if (*request->question.name)
        getpwnam_r(request->question.name, &entry, buffer, sizeof buffer, &found);
    else
        getpwuid_r(request->question.uid, &entry, buffer, sizeof buffer, &found);
    request->found = found != NULL;
    if (found) {
        TEXT_COPY(request->answer.name, found->pw_name);
        request->answer.uid = found->pw_uid;
    }
    return NULL;
}

/* True if the request has finished. */
static bool send_request(struct user_lookup *lookup, const struct user_entry *user)
{
    struct lookup_request *request = calloc(1, sizeof *request);
    struct timespec deadline;

    if (request)
        request->question = *user;
    if (!request || pthread_create(&request->thread, NULL, ask_directory, request) != 0) {
        free(request);
        return false;
    }
    lookup->unfinished = request;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += TIMEOUT_S;
    return pthread_timedjoin_np(request->thread, NULL, &deadline) == 0;
}

static bool same_question(const struct user_entry *a, const struct user_entry *b)
{
    return strcmp(a->name, b->name) == 0 && (*a->name || a->uid == b->uid);
}

enum lookup_result user_lookup(struct user_lookup *lookup, struct user_entry *user)
{
    struct lookup_request *request = lookup->unfinished;
    bool found;

    if (request && pthread_tryjoin_np(request->thread, NULL) != 0)
        return LOOKUP_PENDING;
    if (!request || !same_question(&request->question, user)) {
        free(request);
        lookup->unfinished = NULL;
        if (!send_request(lookup, user))
            return LOOKUP_PENDING;
        request = lookup->unfinished;
    }
    found = request->found;
    if (found)
        *user = request->answer;
    free(request);
    lookup->unfinished = NULL;
    return found ? LOOKUP_FOUND : LOOKUP_NOT_FOUND;
}

/* A request that still waits for the directory is left its memory. */
void user_lookup_clear(struct user_lookup *lookup)
{
    struct lookup_request *request = lookup->unfinished;

    if (request && pthread_tryjoin_np(request->thread, NULL) == 0)
        free(request);
    else if (request)
        pthread_detach(request->thread);
    lookup->unfinished = NULL;
}
