/* The reader of squeue's output. */
#include <stdio.h>
#include <stdlib.h>

#include "readers/slurm/squeue.h"
#include "tests/lib/unit.h"

#define FIELDS_MAX 64

/* Fields that do not matter here are empty, however many there are. */
static enum queued_state state_of(const char *word)
{
    for (int empty = 0; empty < FIELDS_MAX; empty++) {
        struct queue queue = {.text = calloc(2, FIELDS_MAX)};
        enum queued_state state = QUEUED_ENDED;
        int status;

        memset(queue.text + sprintf(queue.text, "7|7|||%s|", word), '|', empty);
        if ((status = squeue_split(&queue, "|", NULL)) == 0)
            state = queue.jobs[0].state;
        squeue_release(&queue);
        if (status == 0)
            return state;
    }
    fail();
    return QUEUED_ENDED;
}

static void a_flag_in_place_of_the_state_ends_no_job(void **state)
{
    (void)state;
    assert_int_equal(state_of("SIGNALING"), QUEUED_RUNNING);
    assert_int_equal(state_of("RESIZING"), QUEUED_RUNNING);
    assert_int_equal(state_of("EXPEDITING"), QUEUED_PENDING);
    assert_int_equal(state_of("REQUEUE_HOLD"), QUEUED_PENDING);
    assert_int_equal(state_of("COMPLETING"), QUEUED_ENDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_flag_in_place_of_the_state_ends_no_job)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
