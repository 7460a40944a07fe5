/* BigInteger, within the limit on the digits of a decimal. */
#include "engine/data/decimal-gmp.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

enum { MOST_BITS = MR_DECIMAL_LIMIT * 10 / 3, MOST_RADIX = 36 };

typedef struct {
  MrObject object;
  MrCell number; /* a decimal of scale 0 */
} BigInteger;

static MrDecimal
decimal_of (const MrObject *object)
{
  return mr_cell_peek (&((const BigInteger *) object)->number).decimal;
}

static void
big_clear (MrObject *object)
{
  mr_cell_clear (&((BigInteger *) object)->number);
}

static void
big_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  mr_builder_add (text, mr_decimal_format (decimal_of (object), call->arena));
}

static int
big_compare (MrCall *call, MrObject *a, MrObject *b)
{
  int order = mr_decimal_compare (decimal_of (a), decimal_of (b));

  return CLAMP (order, -1, 1);
}

/* That of a BigDecimal is 31 times its unscaled value's, and this is the inverse of 31. */
static gint32
big_hash (MrCall *call, MrObject *object)
{
  return (gint32) ((guint32) mr_value_hash (
                       call, (MrValue){ .type = MR_TYPE_DECIMAL, .decimal = decimal_of (object) })
                   * 0xBDEF7BDFU);
}

static const MrClass big_class = { "java.math",
                                   "BigInteger",
                                   .size = sizeof (BigInteger),
                                   .immutable = TRUE,
                                   .clear = big_clear,
                                   .describe = big_describe,
                                   .equals = mr_same_text,
                                   .hash = big_hash,
                                   .compare = big_compare };

MrValue
mr_big_integer_as_decimal (MrValue value)
{
  return mr_value_is (value, &big_class) ? mr_cell_peek (&((BigInteger *) value.object)->number) : value;
}

#define NUMBER(i) decimal_of (MR_OBJECT (MrObject, i))

static MrValue
big_value (MrCall *call, MrDecimal whole)
{
  BigInteger *self = mr_object_new (call, &big_class);

  if (!mr_decimal_in_limits (whole))
    mr_call_throw (call, "ArithmeticException", "the result is past the limit of %d digits",
                   MR_DECIMAL_LIMIT);
  mr_cell_set (call, &self->object, &self->number, (MrValue){ .type = MR_TYPE_DECIMAL, .decimal = whole });
  return mr_object_value (self);
}

static MrValue
of_big (MrCall *call, const MrBig *big)
{
  return big_value (call, mr_decimal_from_big (big, 0, call->arena));
}

/* Argument `i`, a BigInteger or an int, or 0 if there is none. */
static MrBig
big_argument (MrCall *call, guint i)
{
  return mr_decimal_to_big (i >= call->n_args                             ? mr_decimal_of (0, 0)
                            : call->args[i].column.type == MR_TYPE_OBJECT ? NUMBER (i)
                                                                          : mr_decimal_of (MR_INT (i), 0),
                            0);
}

static MrValue
from_text (MrCall *call, MrText text, gint64 radix)
{
  g_auto (MrBig) big = big_argument (call, call->n_args);
  const char *string = mr_text_to_string (text, call->arena),
             *digits = string + (*string == '+' || *string == '-');

  if (radix < 2 || radix > MOST_RADIX || text.size > MOST_BITS
      || digits + strspn (digits, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z) != string + text.size
      || mpz_set_str (&big, string + (*string == '+'), (int) radix) != 0)
    mr_call_throw (call, "NumberFormatException", "For input string: \"%s\"", string);
  return of_big (call, &big);
}

/* The bytes are the magnitude if there is a sign before them, and else in two's complement. */
static MrValue
from_bytes (MrCall *call, MrText bytes)
{
  g_auto (MrBig) big = big_argument (call, call->n_args), range = big_argument (call, call->n_args);

  if (bytes.size > MOST_BITS || (call->n_args == 1 && !bytes.size))
    mr_call_throw (call, "NumberFormatException", "a BigInteger cannot have %zu bytes", bytes.size);
  else
    mpz_import (&big, bytes.size, 1, 1, 1, 0, bytes.data);
  if (call->n_args == 1 && mpz_tstbit (&big, 8 * bytes.size - 1))
    mpz_setbit (&range, 8 * bytes.size);
  mpz_sub (&big, &big, &range);
  if (call->n_args > 1 && MR_INT (0) < 0)
    mpz_neg (&big, &big);
  return of_big (call, &big);
}

static gint64
bits_of (const MrBig *big)
{
  g_auto (MrBig) magnitude = mr_decimal_to_big (mr_decimal_of (0, 0), 0);

  (mpz_sgn (big) < 0 ? mpz_com : mpz_set) (&magnitude, big);
  return mpz_sgn (&magnitude) ? (gint64) mpz_sizeinbase (&magnitude, 2) : 0;
}

static MrText
to_bytes (MrCall *call)
{
  g_auto (MrBig) big = big_argument (call, 0);
  gsize size = bits_of (&big) / 8 + 1;
  char *bytes = mr_arena_alloc0 (call->arena, size);

  mpz_fdiv_r_2exp (&big, &big, 8 * size);
  mpz_export (bytes + size - (mpz_sizeinbase (&big, 2) + 7) / 8, NULL, 1, 1, 1, 0, &big);
  return (MrText){ bytes, size };
}

MrText
mr_big_integer_in_radix (MrDecimal whole, int radix, MrArena *arena)
{
  g_auto (MrBig) big = mr_decimal_to_big (whole, 0);

  return mr_text_of (mpz_get_str (mr_arena_bytes (arena, mpz_sizeinbase (&big, radix) + 2), radix, &big));
}

static const char *
why_not (char op, const MrBig *a, const MrBig *b)
{
  gint64 count = mpz_get_si (b);

  if ((op == '/' || op == '%') && !mpz_sgn (b))
    return "BigInteger divide by zero";
  if (op == 'm' && mpz_sgn (b) <= 0)
    return "BigInteger: modulus not positive";
  if ((op == 'p' && count < 0) || (op == 's' && mpz_sgn (a) < 0))
    return op == 'p' ? "Negative exponent" : "Negative BigInteger";

  /* The bits that the magnitude is sure to gain. */
  gint64 growth = op == 'p'   ? ((gint64) mpz_sizeinbase (a, 2) - 1) * count
                  : op == '<' ? count
                  : op == '>' ? -count
                              : 0;
  return mpz_sgn (a) && growth > MOST_BITS ? "the result is past the limit on digits" : NULL;
}

static void
shift (MrBig *big, gint64 left)
{
  (left >= 0 ? mpz_mul_2exp : mpz_fdiv_q_2exp) (big, big, ABS (left));
}

/* The variant is the operator, or a letter. */
static MrValue
computed (MrCall *call, char op)
{
  static void (*const binary[128]) (mpz_ptr, mpz_srcptr, mpz_srcptr) = {
    ['+'] = mpz_add, ['-'] = mpz_sub, ['*'] = mpz_mul, ['/'] = mpz_tdiv_q, ['%'] = mpz_tdiv_r,
    ['m'] = mpz_mod, ['g'] = mpz_gcd, ['&'] = mpz_and, ['|'] = mpz_ior,    ['^'] = mpz_xor,
  };
  static void (*const unary[128]) (
      mpz_ptr, mpz_srcptr) = { ['n'] = mpz_neg, ['a'] = mpz_abs, ['~'] = mpz_com, ['s'] = mpz_sqrt };
  g_auto (MrBig) a = big_argument (call, 0), b = big_argument (call, 1);
  const char *why = why_not (op, &a, &b);

  if (why)
    mr_call_throw (call, "ArithmeticException", "%s", why);
  else if (binary[(guint8) op])
    binary[(guint8) op](&a, &a, &b);
  else if (unary[(guint8) op])
    unary[(guint8) op](&a, &a);
  else if (op == 'p')
    mpz_pow_ui (&a, &a, MR_INT (1));
  else
    shift (&a, op == '<' ? MR_INT (1) : -MR_INT (1));
  return of_big (call, &a);
}

static MrValue
truncated (MrCall *call, MrDecimal number)
{
  if (!mr_decimal_round (number, 0, call->function->variant, call->arena, &number))
    mr_call_throw (call, "ArithmeticException", "Rounding necessary");
  return big_value (call, number);
}

static MrDecimal
at_scale (MrDecimal number, gint64 scale)
{
  number.scale = (gint32) scale;
  return number;
}

static gint64
bit_query (MrCall *call)
{
  g_auto (MrBig) big = big_argument (call, 0);

  if (call->n_args == 1)
    return bits_of (&big);
  return MR_INT (1) < 0 ? mr_call_throw (call, "ArithmeticException", "Negative bit address")
                        : mpz_tstbit (&big, MR_INT (1));
}

MR_VALUE_FUNCTION (parse, from_text (call, MR_TEXT (0), MR_INT_OR (1, 10)))
MR_VALUE_FUNCTION (unpack, from_bytes (call, MR_TEXT (call->n_args - 1)))
MR_VALUE_FUNCTION (of_long, big_value (call, mr_decimal_of (MR_INT_OR (0, call->function->variant), 0)))
MR_VALUE_FUNCTION (compute, computed (call, (char) call->function->variant))
MR_VALUE_FUNCTION (extreme,
                   MR_VALUE (mr_decimal_compare (NUMBER (0), NUMBER (1)) * call->function->variant < 0))
MR_FUNCTION (compare_to, ints, big_compare (call, MR_OBJECT (MrObject, 0), MR_OBJECT (MrObject, 1)))
MR_FUNCTION (signum, ints, mr_decimal_sign (NUMBER (0)))
MR_FUNCTION (bit_length, ints, bit_query (call))
MR_FUNCTION (test_bit, flags, bit_query (call))
MR_VALUE_FUNCTION (to_number, mr_cast_value (call, mr_big_integer_as_decimal (MR_VALUE (0)),
                                             call->result.type, call->function->variant))
MR_FUNCTION (to_radix, texts,
             mr_big_integer_in_radix (NUMBER (0),
                                      MR_INT (1) >= 2 && MR_INT (1) <= MOST_RADIX ? (int) MR_INT (1) : 10,
                                      call->arena))
MR_FUNCTION (pack, texts, to_bytes (call))
MR_FUNCTION (to_decimal, decimals,
             at_scale (mr_cell_get (&MR_OBJECT (BigInteger, 0)->number, call->arena).decimal,
                       MR_INT_OR (1, 0)))
MR_VALUE_FUNCTION (from_decimal, truncated (call, MR_DECIMAL (0)))
MR_VALUE_FUNCTION (unscaled, big_value (call, at_scale (MR_DECIMAL (0), 0)))

#define OF_TWO(name, op)                                                                                     \
  {                                                                                                          \
    "BigInteger BigInteger." name "(BigInteger other)", .run = compute, .variant = (op)                      \
  }
#define OF_ONE(name, op)                                                                                     \
  {                                                                                                          \
    "BigInteger BigInteger." name, .run = compute, .variant = (op)                                           \
  }

const MrFunction mr_big_integer_functions[] = {
  { "class BigInteger", .declares = &big_class,
    .help = "A whole number of as many digits as a decimal may have." },
  { "new BigInteger(String text)", .run = parse },
  { "new BigInteger(String text, int radix)", .run = parse },
  { "new BigInteger(byte[] bytes)", .run = unpack },
  { "new BigInteger(int sign, byte[] magnitude)", .run = unpack },
  { "static BigInteger BigInteger.valueOf(long value)", .run = of_long },
  { "static BigInteger BigInteger.ZERO", .run = of_long, .variant = 0 },
  { "static BigInteger BigInteger.ONE", .run = of_long, .variant = 1 },
  { "static BigInteger BigInteger.TWO", .run = of_long, .variant = 2 },
  { "static BigInteger BigInteger.TEN", .run = of_long, .variant = 10 },
  { "BigInteger BigInteger.add(BigInteger other)", .run = compute, .variant = '+', .help = "Arithmetic." },
  OF_TWO ("subtract", '-'),
  OF_TWO ("multiply", '*'),
  OF_TWO ("divide", '/'),
  OF_TWO ("remainder", '%'),
  OF_TWO ("mod", 'm'),
  OF_TWO ("gcd", 'g'),
  OF_ONE ("pow(int exponent)", 'p'),
  OF_ONE ("sqrt()", 's'),
  OF_ONE ("negate()", 'n'),
  OF_ONE ("abs()", 'a'),
  { "int BigInteger.bitLength()", .run = bit_length, .help = "Its bits, in two's complement." },
  { "boolean BigInteger.testBit(int place)", .run = test_bit },
  OF_TWO ("and", '&'),
  OF_TWO ("or", '|'),
  OF_TWO ("xor", '^'),
  OF_ONE ("not()", '~'),
  OF_ONE ("shiftLeft(int count)", '<'),
  OF_ONE ("shiftRight(int count)", '>'),
  { "int BigInteger.compareTo(BigInteger other)", .run = compare_to, .help = "The order." },
  { "int BigInteger.signum()", .run = signum },
  { "BigInteger BigInteger.max(BigInteger other)", .run = extreme, .variant = 1 },
  { "BigInteger BigInteger.min(BigInteger other)", .run = extreme, .variant = -1 },
  { "String BigInteger.toString(int radix)", .run = to_radix, .help = "To and from other types." },
  { "byte[] BigInteger.toByteArray()", .run = pack },
  { "int BigInteger.intValue()", .run = to_number },
  { "long BigInteger.longValue()", .run = to_number },
  { "float BigInteger.floatValue()", .run = to_number },
  { "double BigInteger.doubleValue()", .run = to_number },
  { "int BigInteger.intValueExact()", .run = to_number, .variant = MR_CAST_EXACT },
  { "long BigInteger.longValueExact()", .run = to_number, .variant = MR_CAST_EXACT },
  { "new BigDecimal(BigInteger value)", .run = to_decimal },
  { "new BigDecimal(BigInteger unscaled, int scale)", .run = to_decimal },
  { "BigInteger BigDecimal.toBigInteger()", .run = from_decimal, .variant = MR_ROUND_DOWN },
  { "BigInteger BigDecimal.toBigIntegerExact()", .run = from_decimal, .variant = MR_ROUND_UNNECESSARY },
  { "BigInteger BigDecimal.unscaledValue()", .run = unscaled },
  { 0 },
};
