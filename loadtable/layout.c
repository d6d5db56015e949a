/* The slots' places and checksums. */
#include "loadtable/layout.h"

#include "common/hash.h"

off_t layout_slot_offset(unsigned slot)
{
    return slot * (sizeof(struct layout_header) + LOAD_MAX_OSTS * sizeof(struct layout_row));
}

uint64_t layout_checksum(const struct layout_header *header, const struct layout_row *rows)
{
    uint64_t hash = hash_bytes(HASH_START, header, offsetof(struct layout_header, checksum));

    return hash_bytes(hash, rows, header->count * sizeof *rows);
}
