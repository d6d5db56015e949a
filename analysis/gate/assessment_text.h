/* An assessment in plain sentences, for the terminal and the report. */
#pragma once

#include "analysis/gate/assessment.h"
#include "analysis/storage/storms.h"

#define ASSESSMENT_PARAGRAPHS 9

/* The first paragraph is the verdict. The texts hold users' own, unescaped. */
struct assessment_text {
    struct paragraph {
        const char *topic;
        char text[1024];
    } paragraphs[ASSESSMENT_PARAGRAPHS];
    size_t count;
};

void assessment_word(struct assessment_text *text, const struct assessment *assessment,
                     const struct storm_list *storms);
