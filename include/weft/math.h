/** @file
 * Elementary functions that give the same bits on every machine, which the C library's do not.
 *
 * Each is within 2 ulp when rounding is to nearest. Zeros, infinities and NaNs are treated as C's
 * Annex F says, and raise its invalid, divide-by-zero and overflow flags. None sets `errno`. A
 * result that is no number is always the positive quiet NaN. */
#ifndef WEFT_MATH_H
#define WEFT_MATH_H

#include <weft/base.h>

WEFT_BEGIN_

/** Of radians, however many. */
double weft_sin(double x);
/** Of radians, however many. */
double weft_cos(double x);
/** The angle of the point (x, y), from -pi to pi. */
double weft_atan2(double y, double x);
/** e to the power of x. */
double weft_exp(double x);
/** The natural logarithm. */
double weft_log(double x);
/** x to the power of y. */
double weft_pow(double x, double y);

WEFT_END_

#endif
