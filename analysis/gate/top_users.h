/* The users whose jobs have the most of something, such as bytes. */
#pragma once

#include "common/appkey.h"
#include "common/error.h"

#define TOP_USERS 10

struct user_total {
    char user[APPKEY_USER_SIZE];
    double amount;
    size_t jobs;
    char largest_name[APPKEY_NAME_SIZE]; /* of the job that has most */
    double largest_amount;
};

/* Starts zeroed. */
struct top_users {
    struct user_total users[TOP_USERS]; /* after top_users_finish: the most first */
    size_t count;
    double total; /* of all users */
    void *all;    /* until then: a search tree */
};

/* Passes over a job whose amount is 0 or NAN. */
int top_users_add(struct top_users *top, const char *user, const char *name, double amount,
                  struct error *err);

/* Call it after a failure too. */
void top_users_finish(struct top_users *top);
