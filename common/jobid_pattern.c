/* Matches Lustre's job ids against the templates that made them. */
#include "common/jobid_pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define DIGITS "0123456789"
#define NUMBER_CODES "jugp"
#define TEXT_CODES "ehH"
#define TEXT_CODES_MAX 3
#define LUSTRE_ID_LENGTH 31 /* Lustre cuts longer ids */

/* The letter of the code that starts at `pattern`, behind any field width. */
static const char *code_letter(const char *pattern)
{
    return pattern + 1 + strspn(pattern + 1, DIGITS ".");
}

/* Of "%j?%H", first else second, only the first can name a job. */
static const char *after_code(const char *pattern)
{
    const char *letter = code_letter(pattern);

    while (*letter && letter[1] == '?' && letter[2] == '%')
        letter = code_letter(letter + 2);
    return letter + (*letter != '\0');
}

static uint32_t parse_job(const char *text, size_t length)
{
    unsigned long long job = length <= 10 && *text != '0' ? strtoull(text, NULL, 10) : 0;

    return job <= UINT32_MAX ? (uint32_t)job : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the pattern has codes */
static bool match(const char *pattern, const char *id, bool cut, uint32_t *job)
{
    for (; *pattern && *pattern != ' ' && *pattern != '%' && *pattern == *id; pattern++)
        id++;
    if (!*id && (!*pattern || *pattern == ' ' || (cut && *job)))
        return true;
    if (*pattern != '%')
        return false;

    char code = *code_letter(pattern);
    size_t digits = strspn(id, DIGITS);

    if (code == 'j')
        *job = cut && !id[digits] ? 0 : parse_job(id, digits);
    if (strchr(NUMBER_CODES, code))
        return digits > 0 && match(after_code(pattern), id + digits, cut, job);
    if (code != 'H' && !*id++) /* Lustre 2.12 leaves %H empty */
        return false;
    for (uint32_t known = *job; !match(after_code(pattern), id, cut, job); *job = known)
        if (!*id++)
            return false;
    return true;
}

static const char *next_pattern(const char *pattern)
{
    pattern += strcspn(pattern, " ");
    return pattern + strspn(pattern, " ");
}

uint32_t jobid_pattern_job(const char *patterns, const char *id)
{
    size_t length = strlen(id);

    if (strspn(id, DIGITS) == length)
        return parse_job(id, length);
    if (length > (size_t)2 * LUSTRE_ID_LENGTH)
        return 0;
    for (const char *pattern = patterns; *pattern; pattern = next_pattern(pattern)) {
        uint32_t job = 0;

        if (match(pattern, id, length == LUSTRE_ID_LENGTH, &job) && job)
            return job;
    }
    return 0;
}

static int check_one(const char *pattern, struct error *err)
{
    int length = (int)strcspn(pattern, " ");
    int jobs = 0;
    int texts = 0;

    for (const char *at = pattern; at < pattern + length;) {
        if (*at != '%') {
            at++;
            continue;
        }

        char code = *code_letter(at);

        if (!code || !strchr(NUMBER_CODES TEXT_CODES, code))
            return error_set(err, "'%.*s' has a code other than %%j %%u %%g %%p %%e %%h %%H",
                             length, pattern);
        jobs += code == 'j';
        texts += strchr(TEXT_CODES, code) != NULL;
        at = after_code(at);
    }
    if (jobs != 1)
        return error_set(err, "'%.*s' must hold %%j, the job's id, once", length, pattern);
    if (texts > TEXT_CODES_MAX)
        return error_set(err, "'%.*s' has more than %d of %%e, %%h and %%H", length, pattern,
                         TEXT_CODES_MAX);
    return 0;
}

int jobid_pattern_check(const char *patterns, struct error *err)
{
    for (const char *at = patterns + strspn(patterns, " "); *at; at = next_pattern(at))
        if (check_one(at, err) < 0)
            return -1;
    return 0;
}

bool jobid_pattern_names_host(const char *patterns)
{
    for (const char *at = patterns; (at = strchr(at, '%')); at = after_code(at))
        if (tolower((unsigned char)*code_letter(at)) == 'h')
            return true;
    return false;
}

static int append_wildcards(const char *pattern, uint32_t job, char *ids, size_t size,
                            struct error *err)
{
    int length = (int)strcspn(pattern, " ");
    char code = '\0'; /* of the piece before, if that was a code */

    for (const char *at = pattern; at < pattern + length;) {
        char next = *at == '%' ? *code_letter(at) : '\0';

        if (code && next && (code == 'j' || next == 'j'))
            return error_set(err,
                             "in '%.*s' nothing parts the job's id from the rest, so a rule would "
                             "hit other jobs",
                             length, pattern);
        if (!next && !isalnum((unsigned char)*at) && !strchr("._:-+@", *at))
            return error_set(err, "'%.*s' has a '%c', which a rule cannot hold", length, pattern,
                             *at);
        if (next == 'j')
            text_append(ids, size, "%" PRIu32, job);
        else
            text_append(ids, size, "%c", next ? '*' : *at);
        at = next ? after_code(at) : at + 1;
        code = next;
    }
    return 0;
}

int jobid_pattern_wildcards(const char *patterns, uint32_t job, char *ids, size_t size,
                            struct error *err)
{
    text_copy(ids, size, "");
    for (const char *at = patterns + strspn(patterns, " "); *at; at = next_pattern(at)) {
        if (*ids)
            text_append(ids, size, " ");
        if (append_wildcards(at, job, ids, size, err) < 0)
            return -1;
    }
    if (!*ids)
        text_append(ids, size, "%" PRIu32, job);
    return 0;
}
