/* A palette image as a data: URL. */
#pragma once

#include <stdint.h>
#include <stdio.h>

struct png_image {
    uint32_t width, height;
    const unsigned char *pixels; /* row by row, as indices into the palette */
    const unsigned char (*palette)[3];
    size_t colours; /* at most 256 */
};

/* Fails only when memory runs out. */
int png_print_url(FILE *out, const struct png_image *image);
