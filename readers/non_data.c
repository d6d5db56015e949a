/* The one rule for lines that are no data. It sees every line, so it must rule most out quickly. */
#include "readers/non_data.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "common/array.h"

bool non_data_is_ruler(const char *line)
{
    return !line[strspn(line, "-=+|: ")] && (strstr(line, "---") || strstr(line, "==="));
}

/* $, oss1#, mysql>, ana@login:~$, (base) [ana@login run]$ or MariaDB [lmt]>, and then a command or
 * nothing. */
static bool is_prompt(const char *line)
{
    size_t length = strcspn(line, "$#%>|,;\t\x1f\"={");
    const char *mark = line + length;

    if (!*mark || !strchr("$#%>", *mark) || (mark[1] && mark[1] != ' '))
        return false;
    if (length == 0)
        return *mark != '>'; /* that is Telegraf's */
    if (memmem(line, length, "  ", 2) || memmem(line, length, ": ", 2))
        return false;
    return !memchr(line, ' ', length) || memchr(line, '@', length) || mark[-1] == ']' ||
           memmem(line, length, ":~", 2) || memmem(line, length, ":/", 2);
}

static bool is_message(const char *line, size_t length)
{
    static const char *const starts[] = {
        "sacct: ", "pdsh@", "clush: ", "error: ", "mysql: ", "Warning: ", "==> "};

    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++)
        if (line[0] == starts[i][0] && line[1] == starts[i][1] &&
            strncmp(line, starts[i], strlen(starts[i])) == 0)
            return true;
    return line[length - 1] == ')' &&
           fnmatch("@(+([0-9]) row?(s) in set *|[(]+([0-9]) row?(s)[)])", line, FNM_EXTMATCH) == 0;
}

enum non_data non_data_kind(const char *line)
{
    while (*line == ' ')
        line++;
    if (*line == '#')
        return NON_DATA_COMMENT;
    if (!isalnum((unsigned char)*line) && (!line[strspn(line, " \t,;|\"")] ||
                                           non_data_is_ruler(line) || strncmp(line, "```", 3) == 0))
        return NON_DATA_BLANK;
    if (!isdigit((unsigned char)*line) && is_prompt(line))
        return NON_DATA_PROMPT;
    return is_message(line, strlen(line)) ? NON_DATA_MESSAGE : NON_DATA_NONE;
}
