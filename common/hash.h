/* FNV-1a, for tables, names and checksums. Stored files hold its values: it must not change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* Continues `hash`, which is HASH_START or an earlier result. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

/* Covers the final NUL, so that chained strings keep their boundaries. */
uint64_t hash_text(uint64_t hash, const char *text);
