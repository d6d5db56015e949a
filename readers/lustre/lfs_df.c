/* The lines of lfs df. */
#include "readers/lustre/lfs_df.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

#define WORDS_MAX 16

bool lfs_df_parse_header(const char *line, struct lfs_df_header *header)
{
    char copy[256], *rest;
    bool has_inodes = false;
    int column = 0;

    *header = (struct lfs_df_header){0};
    if (strncmp(line, "UUID ", 5) != 0 || !TEXT_COPY(copy, line))
        return false;
    for (const char *word = strtok_r(copy, " \t", &rest); word && column < WORDS_MAX;
         word = strtok_r(NULL, " \t", &rest)) {
        if (strcmp(word, "1K-blocks") == 0 || strcmp(word, "bytes") == 0) {
            header->total = column;
            header->base = *word == 'b' ? 1024 : 0;
        }
        header->used = strcmp(word, "Used") == 0 ? column : header->used;
        header->free = strcmp(word, "Free") == 0 ? column : header->free;
        header->available = strcmp(word, "Available") == 0 ? column : header->available;
        has_inodes |= strcmp(word, "Inodes") == 0 || strcmp(word, "IFree") == 0;
        column += strcmp(word, "Mounted") != 0; /* "on" stands for both words */
    }
    return has_inodes || header->total || header->used || header->free || header->available;
}

bool lfs_df_has_space(const struct lfs_df_header *header)
{
    return header->total && (header->used || header->free || header->available);
}

bool lfs_df_kibibytes(const char *text, uint64_t *bytes)
{
    return units_parse_count(text, bytes) && !__builtin_mul_overflow(*bytes, 1024, bytes);
}

static bool parse_size(const struct lfs_df_header *header, const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGTPE";
    char *end;

    if (!header->base)
        return lfs_df_kibibytes(text, bytes);

    double size = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, *end == 'k' ? 'K' : *end) : NULL;

    if (prefix)
        size *= pow(header->base, (double)(prefix - prefixes + 1));
    if (end[prefix != NULL] || !isdigit((unsigned char)*text) || !(size < 0x1p63))
        return false;
    *bytes = (uint64_t)size;
    return true;
}

int lfs_df_parse(struct lfs_df_header *header, char *line, struct lfs_df_row *row,
                 struct error *err)
{
    /* Available leaves out what is reserved for root; the servers' kbytesfree does not. */
    int part = header->free ? header->free : header->used ? header->used : header->available;
    const char *words[WORDS_MAX];
    uint64_t bytes;
    char *rest;

    for (int i = 0; i < WORDS_MAX; i++) {
        const char *word = strtok_r(i ? NULL : line, " \t", &rest);

        words[i] = word ? word : "";
        if (header->base && word && isdigit((unsigned char)*word) && strchr(word, '\0')[-1] == 'k')
            header->base = 1000;
    }
    if (!target_parse(&row->target, words[0]) || row->target.index < 0 || *words[1] == ':')
        return 0;
    if (!parse_size(header, words[header->total], &row->total_bytes) ||
        !parse_size(header, words[part], &bytes) || !*words[header->available] ||
        bytes > row->total_bytes)
        return error_set(err, "expected the size, used and available space of %s",
                         row->target.name);
    row->free_bytes = part == header->used ? row->total_bytes - bytes : bytes;
    return 1;
}
