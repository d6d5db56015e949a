/* What every cmocka test includes. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "common/array.h"
#include "common/error.h"

/* cmocka's failures do not return, which static analysis cannot see. */
#ifdef __clang_analyzer__
#include <stdlib.h>
#undef assert_non_null
#undef assert_true
#undef assert_int_equal
#define assert_non_null(pointer) ((pointer) ? (void)0 : abort())
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_int_equal(a, b) ((intmax_t)(a) == (intmax_t)(b) ? (void)0 : abort())
#endif

static inline void check_near(double got, double want, double tolerance, const char *file, int line)
{
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%.12g is not within %g of %.12g\n", got, tolerance, want);
    _fail(file, line);
}

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

/* cmocka 1.1.5 takes NaN and infinity for equal to anything. Use assert_near. */
#undef assert_float_equal

#define assert_near(got, want, tolerance) check_near(got, want, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
