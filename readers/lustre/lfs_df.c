/* The lines of lfs df. */
#include "readers/lustre/lfs_df.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/units.h"

enum lfs_df_header lfs_df_header(const char *line)
{
    if (strncmp(line, "UUID ", 5) != 0 || !strstr(line, "Mounted on"))
        return LFS_DF_NONE;
    if (strstr(line, "1K-blocks"))
        return LFS_DF_KIBIBYTES;
    return strstr(line, "bytes") ? LFS_DF_HUMAN : LFS_DF_INODES;
}

bool lfs_df_kibibytes(const char *text, uint64_t *bytes)
{
    return units_parse_count(text, bytes) && !__builtin_mul_overflow(*bytes, 1024, bytes);
}

static bool parse_size(enum lfs_df_header header, const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGTP";
    char *end;

    if (!text || header == LFS_DF_KIBIBYTES)
        return text && lfs_df_kibibytes(text, bytes);

    double size = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, *end) : NULL;

    if (prefix)
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
    if (end[prefix != NULL] || !isdigit((unsigned char)*text) || !(size < 0x1p63))
        return false;
    *bytes = (uint64_t)size;
    return true;
}

int lfs_df_parse(enum lfs_df_header header, char *line, struct lfs_df_row *row, struct error *err)
{
    char *position = NULL;
    const char *name = strtok_r(line, " \t", &position);
    const char *total = strtok_r(NULL, " \t", &position);
    const char *used = strtok_r(NULL, " \t", &position);
    uint64_t used_bytes;

    if (!name || !target_parse(&row->target, name) || row->target.index < 0 ||
        (total && *total == ':'))
        return 0;
    /* Available leaves out what is reserved for root; the servers' kbytesfree does not. */
    if (!parse_size(header, total, &row->total_bytes) || !parse_size(header, used, &used_bytes) ||
        !strtok_r(NULL, " \t", &position) || used_bytes > row->total_bytes)
        return error_set(err, "expected the size, used and available space of %s",
                         row->target.name);
    row->free_bytes = row->total_bytes - used_bytes;
    return 1;
}
