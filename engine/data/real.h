/* Floats and doubles to and from text and decimals. `single` says that the number is a float. */
#pragma once

#include "engine/data/decimal.h"

/* The longest is -2.2250738585072014E-308. */
enum { MR_REAL_SIZE = 24 };

/* As Java's toString(): `1.0`, `0.001`, `1.0E-4`, `1.2345678E7`, `NaN`, with the fewest digits that read back
 * as the same number; but a large float has the digits that Java 17 gives it. Gives the end of what it wrote.
 */
char *mr_put_real (char *out, double value, gboolean single);

/* The same for `count` values, in a way that is faster for many. */
void mr_reals_format (const double *values, guint32 count, gboolean single, MrArena *arena, MrText *texts);

/* Reads what mr_put_real() writes and any decimal numeral, to the nearest number, which may be infinite. */
gboolean mr_real_parse (MrText text, gboolean single, double *result);

/* Without the d or f of a literal, which Java's parseDouble() takes too. */
MrText mr_real_drop_letter (MrText text);

/* The nearest numbers to digits[N] x 10^-places[N], where the places are 0 to 27. */
void mr_reals_from_digits (const gint64 *digits, const gint64 *places, guint32 count, gboolean single,
                           double *reals);

/* The decimal that mr_put_real() writes, as BigDecimal.valueOf() gives it. The value is finite. */
MrDecimal mr_real_to_decimal (double value, gboolean single);

/* All the digits of the binary fraction, as `new BigDecimal(double)` gives them. The value is finite. */
MrDecimal mr_real_to_exact_decimal (double value, MrArena *arena);

double mr_real_from_decimal (MrDecimal value, gboolean single, MrArena *arena);
