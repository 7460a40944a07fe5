/* The functions behind operators and other syntax. The checker picks them and gives their operands one type,
 * so they have no signatures. Some of their code also serves named functions. */
#pragma once

#include "engine/data/datetime.h"
#include "engine/expr/library/function.h"

/* arithmetic.c: the variant is the operator's character; >> is '>', >>> is 'u' and << is '<'. */
void mr_arithmetic (MrCall *call);
void mr_bitwise (MrCall *call);
void mr_negate (MrCall *call);
void mr_complement (MrCall *call);

/* The operation on whole numbers of a type. FALSE if it overflows or divides by zero. */
gboolean mr_combine_wholes (char op, MrType type, gint64 a, gint64 b, gint64 *result);

static inline double
mr_combine_reals (char op, double a, double b)
{
  return op == '*'   ? a * b
         : op == '+' ? a + b
         : op == '-' ? a - b
         : op == '/' ? a / b
                     : __builtin_fmod (a, b);
}

/* One operation on whole numbers of the result's type. */
gint64 mr_call_combine (MrCall *call, char op, gint64 a, gint64 b);

/* Gives a narrow decimal vector a scale that is not lower. FALSE, and the vector of no use, if it is wide or
 * would have to be. */
gboolean mr_call_raise_scale (MrCall *call, MrVector *vector, gint32 scale);

/* bigdecimal.c */
#define MR_DECIMAL128 MR_MATH_CONTEXT (34, MR_ROUND_HALF_EVEN)
MrDecimal mr_call_divide (MrCall *call, MrDecimal a, MrDecimal b, gint64 math_context);
MrDecimal mr_call_remainder (MrCall *call, MrDecimal a, MrDecimal b);

/* compare.c: the variant is the set of orders for which the result is true. Null equals null, and is in no
 * order with anything else. */
enum {
  MR_LESS = 1,
  MR_EQUAL = 2,
  MR_GREATER = 4,
  MR_UNORDERED = 8,
  MR_UNEQUAL = MR_LESS | MR_GREATER | MR_UNORDERED
};
void mr_compare (MrCall *call);

static inline gboolean
mr_wholes_are (guint orders, gint64 a, gint64 b)
{
  return orders >> ((a >= b) + (a > b)) & 1;
}

/* As compareTo() and equals() do, in which NaN is the greatest number and -0.0 is below 0.0. */
int mr_order_reals (double a, double b);

/* Object.equals(), which wants the same type and a decimal's same scale. Either may be null. */
void mr_equals (MrCall *call);

/* The variant is the result for a null. */
void mr_test_null (MrCall *call);

/* cast.c: converts to the result's type. The variant says what may be lost. */
typedef enum {
  MR_CAST_CHECKED,  /* a fraction or precision, but high bits only if the job lets whole numbers wrap */
  MR_CAST_WRAPPING, /* all that Java loses */
  MR_CAST_EXACT,    /* nothing */
} MrCastMode;
void mr_cast (MrCall *call);
/* To Number, a class or an array: the call's `kind`. */
void mr_cast_to_class (MrCall *call);
MrValue mr_cast_value (MrCall *call, MrValue value, MrType type, MrCastMode mode);

/* Whether argument 0 is of the MrKind that is argument 1. */
void mr_instance_of (MrCall *call);

/* object.c */
MrText mr_call_to_string (MrCall *call, MrValue value);
/* The same, but that a char[] counts as its characters. */
MrText mr_call_printed (MrCall *call, MrValue value);
void mr_to_string (MrCall *call);
/* As a file or parameter would hold it: decimals are plain, and timestamps ISO 8601. */
void mr_to_plain_string (MrCall *call);
/* Whether the index is below the length. If not, the row fails with that class of exception. */
gboolean mr_call_has_index (MrCall *call, const char *class_name, gint64 index, gint64 length);
/* Of a list or an array: the length, and element `1`. */
void mr_length (MrCall *call);
void mr_element (MrCall *call);
void mr_byte_at (MrCall *call);

/* string.c */
/* Joins strings, with "null" for a null. */
void mr_concatenate (MrCall *call);

/* case.c */
gboolean mr_char_is_whitespace (gunichar c);
MrText mr_call_change_case (MrCall *call, MrText text, gboolean upper);

/* boxed.c: the bits of a whole number with no sign, and digits in lower case. */
guint64 mr_whole_bits (MrType type, gint64 value);
MrText mr_whole_in_radix (guint64 magnitude, gboolean negative, guint radix, MrArena *arena);

/* A string argument as the result's type. A float or double may be spelled as in Java source. */
void mr_parse (MrCall *call);

/* format.c: String.format(), with the format at argument `first`. */
MrText mr_call_format (MrCall *call, guint first);

/* date.c: NULL if the pattern is wrong, which fails the row. */
const MrDatePattern *mr_call_date_pattern (MrCall *call, MrText pattern);

/* system.c: argument 0 is the variable's name. */
void mr_read_context (MrCall *call);
void mr_write_context (MrCall *call);
