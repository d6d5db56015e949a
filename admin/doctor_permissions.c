/* Can slurmctld use the state folder, and can nobody else change it? */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "admin/doctor_checks.h"
#include "common/array.h"
#include "common/state.h"
#include "common/text.h"

struct need {
    const char *name; /* in the state folder */
    int access;
    bool may_be_absent;
    const char *verb;
};

static const struct need needs[] = {
    {".", R_OK | X_OK, false, "enter"},
    {STATE_SNAPSHOT, R_OK, true, "read"},
    {STATE_IO_HISTORY, R_OK, true, "read"},
    {STATE_CONTROL, R_OK, true, "read"},
    {STATE_CONTROLLER, R_OK | W_OK | X_OK, false, "write in"},
    {STATE_JOURNAL, R_OK | W_OK, true, "write"},
};

#define ALL_MET ARRAY_LENGTH(needs)
#define CANNOT_TELL (ALL_MET + 1)

static size_t first_unmet(const char *state_dir)
{
    for (size_t i = 0; i < ARRAY_LENGTH(needs); i++) {
        if (access(state_path(state_dir, needs[i].name).text, needs[i].access) == 0)
            continue;
        /* The gate makes its own folder where it may. */
        if (errno != ENOENT || !(needs[i].may_be_absent || access(state_dir, W_OK) == 0))
            return i;
    }
    return ALL_MET;
}

/* Asks the kernel as that user, so that groups, ACLs and the folders above all count. */
static size_t first_unmet_as(const struct passwd *user, const char *state_dir)
{
    pid_t child;
    int status;

    if (user->pw_uid == geteuid())
        return first_unmet(state_dir);
    if ((child = fork()) == 0) {
        if (initgroups(user->pw_name, user->pw_gid) < 0 || setgid(user->pw_gid) < 0 ||
            setuid(user->pw_uid) < 0)
            _exit(CANNOT_TELL);
        _exit((int)first_unmet(state_dir));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
        return CANNOT_TELL;
    return WEXITSTATUS(status);
}

static void check_slurm_user(struct health *health, const char *name)
{
    const struct passwd *user = getpwnam(name);
    size_t unmet = user ? first_unmet_as(user, health->config->state_dir) : CANNOT_TELL;

    health_begin(health, "slurm_user", unmet < ALL_MET ? needs[unmet].name : ".");
    if (!user)
        health_row(health, HEALTH_PROBLEM, "SlurmUser %s is not a user of this host", name);
    else if (unmet < ALL_MET)
        health_row(health, HEALTH_PROBLEM,
                   "%s cannot %s %s: give it the folder's group, and the ownership of %s", name,
                   needs[unmet].verb, health->path,
                   state_path(health->config->state_dir, STATE_CONTROLLER).text);
    else if (unmet == ALL_MET)
        health_row(health, HEALTH_OK, "%s can read the state and write its own part", name);
    else
        health_row(health, HEALTH_WARNING, "cannot tell what %s may do: run this as root", name);
}

static bool others_may(const char *path, mode_t permission)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_mode & permission;
}

static void check_other_users(struct health *health, const struct slurm_conf *conf)
{
    for (size_t i = 0; i < ARRAY_LENGTH(needs); i++) {
        health_begin(health, "other_users", needs[i].name);
        if (others_may(health->path, S_IWOTH)) {
            health_row(health, HEALTH_PROBLEM, "anyone can write %s: run chmod o-w on it",
                       health->path);
            return;
        }
    }
    health_begin(health, "other_users", ".");
    if (doctor_lists(slurm_conf_value(conf, "PrivateData"), "jobs") &&
        others_may(health->path, S_IXOTH))
        health_row(health, HEALTH_WARNING,
                   "PrivateData hides jobs, but anyone on this host can read their names "
                   "here: run chmod o-rx %s",
                   health->config->state_dir);
    else
        health_row(health, HEALTH_OK, "they cannot change the state");
}

void doctor_check_permissions(struct health *health, const struct slurm_conf *conf)
{
    const char *name = slurm_conf_value(conf, "SlurmUser");

    check_slurm_user(health, *name ? name : "root");
    check_other_users(health, conf);
    if (strcmp(health->config->state_dir, IOGATE_DEFAULT_STATE) == 0)
        return;
    health_begin(health, "state_folder", ".");
    health_row(health, HEALTH_WARNING,
               "it is not the default, so slurmctld needs IOGATE_STATE=%s in its environment",
               health->config->state_dir);
}
