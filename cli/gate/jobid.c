/* A job id as people type it. */
#include "cli/gate/jobid.h"

#include <string.h>

#include "common/text.h"
#include "common/units.h"

int jobid_parse(const struct cli *cli, const char *text, uint32_t *id)
{
    size_t length = strcspn(text, "_+");
    const char *task = text[length] ? text + length + 1 : "0";
    char number[16];
    uint64_t value;

    text_copy(number, length < sizeof number ? length + 1 : 1, text);
    if (!units_parse_count(number, &value) || value == 0 || value > UINT32_MAX || !*task ||
        task[strspn(task, "0123456789[]-,:%")])
        return cli_usage(cli, "'%s' is not a job id", text);
    *id = (uint32_t)value;
    return CLI_PROCEED;
}
