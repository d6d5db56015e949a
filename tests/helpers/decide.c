/* Appends a decision to the journal, as a controller's gate would. */
#include <stdlib.h>

#include "common/diag.h"
#include "statefiles/journal.h"

int main(int argc, char **argv)
{
    struct decision decision = {.job_id = argc == 3 ? strtoul(argv[2], NULL, 10) : 0};
    struct error err = {"usage: decide STATE_DIR JOB"};

    if (argc == 3 && journal_append(argv[1], &decision, 1, &err) == 0)
        return EXIT_SUCCESS;
    diag_error("%s", err.text);
    return EXIT_FAILURE;
}
