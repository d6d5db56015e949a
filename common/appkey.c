/* The application key. */
#include "common/appkey.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/wildcard.h"

/* Slurm refuses a longer name. One from another source is not folded. */
#define LONGEST_NAME 1024
#define FOLDED_SIZE (LONGEST_NAME + APPKEY_PATTERN_SIZE)
#define DIGITS "0123456789"
#define SHORTEST_HASH 6
#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

/* What Slurm calls a job that its owner did not name: after the command, or the shell. */
static const char *const default_names[] = {
    "",   "wrap", "sbatch", "interactive", "allocation", "no-shell",
    "sh", "bash", "csh",    "tcsh",        "zsh",
};

static void fit(char *to, size_t size, const char *from)
{
    size_t kept = size - sizeof "~0123456789abcdef";

    if (text_copy(to, size, from))
        return;
    for (int i = 0; i < 3 && ((unsigned char)to[kept] & 0xc0) == 0x80; i++)
        kept--; /* not inside a UTF-8 character */
    snprintf(to + kept, size - kept, "~%016" PRIx64, hash_text(HASH_START, from));
}

void appkey_make(struct appkey *key, const char *user, const char *name, uint32_t nodes)
{
    fit(key->user, sizeof key->user, user);
    fit(key->name, sizeof key->name, name);
    key->nodes = nodes;
}

static bool starts_with_uuid(const char *text)
{
    for (const char *shape = UUID_SHAPE; *shape; shape++, text++)
        if (*shape == '-' ? *text != '-' : !isxdigit((unsigned char)*text))
            return false;
    return true;
}

static bool holds_uuid(const char *text)
{
    while (*text && !starts_with_uuid(text))
        text++;
    return *text != '\0';
}

static bool is_generic(const struct appkey_rules *rules, const char *name)
{
    if (starts_with_uuid(name) && strlen(name) == strlen(UUID_SHAPE))
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(default_names); i++)
        if (strcmp(name, default_names[i]) == 0)
            return true;
    for (size_t i = 0; i < rules->generic_count; i++)
        if (wildcard_match(rules->generic[i], name, NULL))
            return true;
    return false;
}

static bool fold_by_rule(const struct appkey_rules *rules, const char *user, const char *name,
                         char folded[FOLDED_SIZE])
{
    struct wildcard_stars stars;

    for (size_t i = 0; i < rules->fold_count; i++) {
        const struct appkey_fold *fold = &rules->folds[i];

        if ((!*fold->user || strcmp(fold->user, user) == 0) &&
            wildcard_match(fold->match, name, &stars)) {
            wildcard_fill(folded, FOLDED_SIZE, *fold->as ? fold->as : fold->match, &stars);
            return true;
        }
    }
    return false;
}

static void fold_numbers(const char *name, char *folded)
{
    for (; *name; name++) {
        if (!isdigit((unsigned char)name[0]))
            *folded++ = *name;
        else if (!isdigit((unsigned char)name[1]))
            *folded++ = '#';
    }
    *folded = '\0';
}

/* A UUID within a name makes it generic too, unless a rule folds the UUID away. */
bool appkey_of_job(struct appkey *key, const struct appkey_rules *rules, const char *user,
                   const char *name, uint32_t nodes)
{
    char folded[FOLDED_SIZE];

    name = name ? name : "";
    appkey_make(key, user, name, appkey_band(rules, nodes).least);
    if (!*key->user || is_generic(rules, name))
        return false;
    if (strlen(name) > LONGEST_NAME)
        return !holds_uuid(name);
    if (!fold_by_rule(rules, key->user, name, folded)) {
        if (!rules->fold_numbers || holds_uuid(name))
            return !holds_uuid(name);
        fold_numbers(name, folded);
    }
    if (is_generic(rules, folded) || holds_uuid(folded))
        return false;
    fit(key->name, sizeof key->name, folded);
    return true;
}

/* Bytes at `at` that differ within a series of jobs; 0 if it is part of the name proper. */
static size_t serial_length(const char *name, const char *at)
{
    size_t hex = strspn(at, DIGITS "abcdef"), tag = *at == '(' ? strcspn(at, ")") : 0;
    bool whole_word =
        (at == name || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[hex]);

    if (tag > 0 && at[tag])
        return tag + 1; /* Nextflow puts the sample there */
    if (whole_word && hex >= SHORTEST_HASH && strcspn(at, DIGITS) < hex)
        return hex;
    return strspn(at, DIGITS);
}

void appkey_like_name(char like[APPKEY_NAME_SIZE], const char *name)
{
    size_t used = 0;

    for (const char *at = name; *at && used + 1 < APPKEY_NAME_SIZE;) {
        size_t length = isxdigit((unsigned char)*at) || *at == '(' ? serial_length(name, at) : 0;

        if (length == 0)
            like[used++] = *at++;
        else if (used >= 2 && like[used - 2] == '#' && strchr("._-:", like[used - 1]))
            used--; /* the next part of a decimal or a date */
        else if (used == 0 || like[used - 1] != '#')
            like[used++] = '#';
        at += length;
    }
    like[used] = '\0';
}

struct node_range appkey_band(const struct appkey_rules *rules, uint32_t nodes)
{
    for (size_t i = 1; i < rules->band_edge_count; i++) {
        struct node_range band = {rules->band_edges[i - 1], rules->band_edges[i] - 1U};

        if (nodes >= band.least && nodes <= band.most)
            return band;
    }
    return (struct node_range){nodes, nodes};
}

int appkey_compare(const struct appkey *a, const struct appkey *b)
{
    int order = strcmp(a->user, b->user);

    if (order == 0)
        order = strcmp(a->name, b->name);
    return order != 0 ? order : (a->nodes > b->nodes) - (a->nodes < b->nodes);
}

uint64_t appkey_hash(const struct appkey *key)
{
    uint64_t hash = hash_text(hash_text(HASH_START, key->user), key->name);

    return hash_bytes(hash, &key->nodes, sizeof key->nodes);
}
