/* Sums by user, and keeps the largest sums. */
#include "analysis/gate/top_users.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

/* A struct user_total begins with its user's name. */
static int compare_users(const void *a, const void *b)
{
    return strncmp(a, b, APPKEY_USER_SIZE - 1);
}

int top_users_add(struct top_users *top, const char *user, const char *name, double amount,
                  struct error *err)
{
    if (!(amount > 0))
        return 0;

    struct user_total **found = tfind(user, &top->all, compare_users);
    struct user_total *total = found ? *found : calloc(1, sizeof *total);

    if (!found && total)
        TEXT_COPY(total->user, user);
    if (!found && (!total || !tsearch(total, &top->all, compare_users))) {
        free(total);
        return error_no_memory(err);
    }
    if (amount > total->largest_amount) {
        total->largest_amount = amount;
        TEXT_COPY(total->largest_name, name);
    }
    total->amount += amount;
    total->jobs++;
    top->total += amount;
    return 0;
}

static void rank(struct top_users *top, const struct user_total *user)
{
    size_t at = top->count;

    top->count += at < TOP_USERS;
    for (; at > 0 && top->users[at - 1].amount < user->amount; at--)
        if (at < TOP_USERS)
            top->users[at] = top->users[at - 1];
    if (at < TOP_USERS)
        top->users[at] = *user;
}

void top_users_finish(struct top_users *top)
{
    while (top->all) {
        struct user_total *user = *(struct user_total **)top->all;

        rank(top, user);
        tdelete(user, &top->all, compare_users);
        free(user);
    }
}
