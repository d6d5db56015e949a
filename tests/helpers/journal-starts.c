/* Journals a start for each line "JOB TIME run|delay|waited SECONDS [by USER NAME]" of its input.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/diag.h"
#include "statefiles/journal.h"

int main(int argc, char **argv)
{
    struct error err;
    char line[128], *rest;

    if (argc != 2) {
        diag_error("usage: journal-starts STATE");
        return 2;
    }
    while (fgets(line, sizeof line, stdin)) {
        struct decision decision = {.event = EVENT_STARTED, .delay = strstr(line, "delay") != NULL};

        decision.job_id = decision.group_id = strtoul(line, &rest, 10);
        decision.time_s = strtod(rest, NULL);
        if (strstr(line, "waited")) {
            decision.mode = MODE_ENFORCE;
            decision.first_delayed_s = decision.time_s - strtod(strstr(line, "waited") + 6, NULL);
        }
        if (strstr(line, "by ")) {
            sscanf(strstr(line, "by "), "by %31s %31s", decision.pattern.key.user,
                   decision.pattern.key.name);
            decision.pattern.key.nodes = 2;
        }
        decision.cause = decision.delay ? CAUSE_BUSY : CAUSE_WITHIN_LIMIT;
        if (journal_append(argv[1], &decision, 1, &err) < 0) {
            diag_error("%s", err.text);
            return 1;
        }
    }
    return 0;
}
