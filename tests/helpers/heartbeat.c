/* Writes the delayed list as a controller's gate would. */
#include <stdlib.h>

#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "statefiles/delayed.h"

int main(int argc, char **argv)
{
    struct delayed_list list = {.mode = MODE_ENFORCE};
    struct error err;

    if (argc != 5) {
        diag_error("usage: heartbeat STATE_DIR AGE_S CONTROL_REVISION FAILING_OPEN");
        return 2;
    }
    list.written_s = clock_now_s() - strtod(argv[2], NULL);
    list.control_revision = strtoull(argv[3], NULL, 10);
    TEXT_COPY(list.failing_open, argv[4]);
    if (delayed_write(argv[1], &list, &err) == 0)
        return EXIT_SUCCESS;
    diag_error("%s", err.text);
    return EXIT_FAILURE;
}
