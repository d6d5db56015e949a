/* Slurm's TRES usage. */
#include "readers/slurm/tres.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* acct_gather_filesystem/lustre counts in MiB (22.05 to 26.05), and through 24.11 only since the
 * last poll. A figure this far below fs/disk is taken for such a one, and not for bytes. */
#define LEAST_LUSTRE_SHARE 1e-4

static bool parse_size(const char *text, const char *ends, double *bytes)
{
    static const char units[] = "KMGTPE";
    size_t digits = strspn(text, "0123456789.");
    const char *unit = text[digits] ? strchr(units, text[digits]) : NULL;
    char *end;

    *bytes = NAN;
    if (strchr(ends, *text) || (digits > 0 && text[digits] == '?')) /* a unit beyond Slurm's */
        return true;
    double value = strtod(text, &end);

    if (digits == 0 || end != text + digits || !strchr(ends, end[unit != NULL]))
        return false;
    value = round(ldexp(value, unit ? 10 * (int)(unit - units + 1) : 0));
    *bytes = value < TRES_NO_VALUE ? value : NAN;
    return true;
}

bool tres_parse_size(const char *text, double *bytes)
{
    return parse_size(text, "", bytes);
}

static bool parse_item(const char *text, const char *key, double *bytes)
{
    const char *item = strstr(text, key);

    *bytes = NAN;
    return !item || parse_size(item + strlen(key), ",", bytes);
}

bool tres_parse(const char *text, struct tres_io *io)
{
    bool valid = parse_item(text, "fs/disk=", &io->disk);

    return parse_item(text, "fs/lustre=", &io->lustre) && valid;
}

bool tres_bytes(struct tres_io in, struct tres_io out, double *read_bytes, double *write_bytes)
{
    bool has_disk = !isnan(in.disk) || !isnan(out.disk);
    bool has_lustre = !isnan(in.lustre) || !isnan(out.lustre);
    bool lustre = has_lustre && fmax(0, in.lustre) + fmax(0, out.lustre) >=
                                    LEAST_LUSTRE_SHARE * (fmax(0, in.disk) + fmax(0, out.disk));

    *read_bytes = fmax(0, lustre ? in.lustre : in.disk);
    *write_bytes = fmax(0, lustre ? out.lustre : out.disk);
    return has_disk || has_lustre;
}
