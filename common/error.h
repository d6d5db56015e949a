/* The message that a failing function hands back to its caller. */
#pragma once

#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* The text may quote input as it came. Whoever prints it escapes it, as diag.h does. */
struct error {
    char text[1024];
};

/* Each of these keeps errno, accepts a NULL `err`, and is worth -1: `return error_set(...)`. */
#define error_set(err, ...) (error_format(err, __VA_ARGS__), -1)
/* Appends ": " and errno's text. */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), -1)
/* Puts context and ": " in front of the message that is already there. */
#define error_prefix(err, ...) (error_format_prefix(err, __VA_ARGS__), -1)
#define error_no_memory(err) error_set(err, "out of memory")

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
