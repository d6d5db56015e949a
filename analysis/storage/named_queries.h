/* IOMiner's analyses (Wang et al. 2018, III), as SQL over the documented views. */
#pragma once

struct named_query {
    const char *name; /* NULL ends the table */
    const char *question;
    const char *sql;
};

extern const struct named_query named_queries[];
