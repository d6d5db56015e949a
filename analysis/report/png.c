/* A palette image as a data: URL. */
#include "analysis/report/png.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void put_chunk(FILE *file, const char *type, const void *data, size_t size)
{
    uint32_t length = htonl((uint32_t)size);
    uint32_t sum = htonl((uint32_t)crc32(crc32(0, (const Bytef *)type, 4), data, (uInt)size));

    fwrite(&length, sizeof length, 1, file);
    fwrite(type, 4, 1, file);
    fwrite(data, 1, size, file);
    fwrite(&sum, sizeof sum, 1, file);
}

static int put_image(FILE *file, const struct png_image *image)
{
    size_t row = image->width + 1; /* each starts with its filter, 0 */
    uLongf size = compressBound(row * image->height);
    unsigned char *rows = calloc(image->height, row), *packed = malloc(size);
    unsigned char header[13] = {[8] = 8, [9] = 3}; /* eight bits, into a palette */
    int status = -1;

    for (size_t y = 0; rows && y < image->height; y++)
        memcpy(rows + y * row + 1, image->pixels + y * image->width, image->width);
    if (rows && packed &&
        compress2(packed, &size, rows, row * image->height, Z_BEST_COMPRESSION) == Z_OK) {
        memcpy(header, (uint32_t[]){htonl(image->width), htonl(image->height)}, 8);
        fputs("\x89PNG\r\n\x1a\n", file);
        put_chunk(file, "IHDR", header, sizeof header);
        put_chunk(file, "PLTE", image->palette, 3 * image->colours);
        put_chunk(file, "IDAT", packed, size);
        put_chunk(file, "IEND", "", 0);
        status = ferror(file) ? -1 : 0;
    }
    free(rows);
    free(packed);
    return status;
}

static void print_base64(FILE *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

int png_print_url(FILE *out, const struct png_image *image)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    int status = file ? put_image(file, image) : -1;

    if (file && fclose(file) != 0)
        status = -1;
    if (status == 0) {
        fputs("data:image/png;base64,", out);
        print_base64(out, (const unsigned char *)bytes, size);
    }
    free(bytes);
    return status;
}
