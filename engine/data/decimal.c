/* Each operation tries 128 bits first, and falls back on GMP. */
#include "engine/data/decimal-gmp.h"

#define E19 ((MrUint128) 10000000000000000000U)
#define TEN_POWERS(first)                                                                                    \
  (first), (first) *10, (first) *100, (first) *1000, (first) *10000, (first) *100000, (first) *1000000,      \
      (first) *10000000, (first) *100000000, (first) *1000000000

const MrUint128 mr_powers_of_ten[39] = {
  TEN_POWERS ((MrUint128) 1), TEN_POWERS ((MrUint128) 10000000000),
  TEN_POWERS (E19 * 10),      E19 * 100000000000,
  E19 * 1000000000000,        E19 * 10000000000000,
  E19 * 100000000000000,      E19 * 1000000000000000,
  E19 * 10000000000000000,    E19 * 100000000000000000,
  E19 * 1000000000000000000,  E19 *E19,
};

enum { SMALL_DIGITS = 38, LIMB_DIGITS = 19 };

MrBig
mr_decimal_to_big (MrDecimal value, guint zeros)
{
  MrUint128 magnitude = mr_decimal_magnitude (value);
  mp_limb_t halves[2] = { (mp_limb_t) magnitude, (mp_limb_t) (magnitude >> 64) };
  MrBig big, view;

  if (value.n_limbs)
    mpz_roinit_n (&view, value.limbs, value.n_limbs);
  else
    mpz_roinit_n (&view, halves, value.unscaled < 0 ? -2 : 2);
  mpz_init (&big);
  mpz_ui_pow_ui (&big, 10, zeros);
  mpz_mul (&big, &big, &view);
  return big;
}

MrDecimal
mr_decimal_from_big (const MrBig *unscaled, gint32 scale, MrArena *arena)
{
  if (mpz_sizeinbase (unscaled, 2) < 128) {
    MrInt128 magnitude = (MrInt128) mpz_getlimbn (unscaled, 1) << 64 | mpz_getlimbn (unscaled, 0);
    return mr_decimal_of (mpz_sgn (unscaled) * magnitude, scale);
  }

  gsize count = mpz_size (unscaled);
  guint64 *limbs = mr_arena_array (arena, guint64, count);
  memcpy (limbs, mpz_limbs_read (unscaled), count * sizeof *limbs);
  return (MrDecimal){ .scale = scale, .n_limbs = mpz_sgn (unscaled) * (gint32) count, .limbs = limbs };
}

/* The lowest 128-bit number is kept out, so that every small value can be negated. */
static inline gboolean
is_negatable (MrInt128 value)
{
  return (MrUint128) value != (MrUint128) 1 << 127;
}

static inline gboolean
multiply_small (MrInt128 a, MrInt128 b, MrInt128 *product)
{
  return !__builtin_mul_overflow (a, b, product) && is_negatable (*product);
}

/* unscaled x 10^zeros, if 128 bits hold it. */
static inline gboolean
to_small (MrDecimal value, guint zeros, MrInt128 *result)
{
  *result = value.unscaled;
  return !value.n_limbs
         && (zeros == 0
             || (zeros <= SMALL_DIGITS
                 && multiply_small (*result, (MrInt128) mr_powers_of_ten[zeros], result)));
}

gint32
mr_decimal_precision (MrDecimal value)
{
  if (!value.n_limbs) {
    MrUint128 magnitude = mr_decimal_magnitude (value) | 1;
    guint bits = magnitude >> 64 ? 64 + g_bit_storage (magnitude >> 64) : g_bit_storage (magnitude);
    guint guess = bits * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */
    return (gint32) (guess + (magnitude >= mr_powers_of_ten[guess]));
  }

  /* GMP's count may be one too high. */
  g_auto (MrBig) big = mr_decimal_to_big (value, 0);
  guint digits = mpz_sizeinbase (&big, 10);
  g_auto (MrBig) least = mr_decimal_to_big (mr_decimal_of (1, 0), digits - 1);
  return (gint32) digits - (mpz_cmpabs (&big, &least) < 0);
}

gboolean
mr_decimal_in_limits (MrDecimal value)
{
  return ABS ((gint64) value.scale) <= MR_DECIMAL_LIMIT
         && (ABS (value.n_limbs) < MR_DECIMAL_LIMIT / (LIMB_DIGITS + 1)
             || mr_decimal_precision (value) <= MR_DECIMAL_LIMIT);
}

int
mr_decimal_compare (MrDecimal a, MrDecimal b)
{
  gint32 scale = MAX (a.scale, b.scale);
  MrInt128 x, y;

  if (to_small (a, scale - a.scale, &x) && to_small (b, scale - b.scale, &y))
    return (x > y) - (x < y);

  g_auto (MrBig) big_a = mr_decimal_to_big (a, scale - a.scale);
  g_auto (MrBig) big_b = mr_decimal_to_big (b, scale - b.scale);
  int order = mpz_cmp (&big_a, &big_b);
  return (order > 0) - (order < 0);
}

MrDecimal
mr_decimal_negate (MrDecimal value)
{
  value.unscaled = -value.unscaled;
  value.n_limbs = -value.n_limbs;
  return value;
}

MrDecimal
mr_decimal_add (MrDecimal a, MrDecimal b, MrArena *arena)
{
  gint32 scale = MAX (a.scale, b.scale);
  MrInt128 x, y;

  if (to_small (a, scale - a.scale, &x) && to_small (b, scale - b.scale, &y)
      && !__builtin_add_overflow (x, y, &x) && is_negatable (x))
    return mr_decimal_of (x, scale);

  g_auto (MrBig) sum = mr_decimal_to_big (a, scale - a.scale);
  g_auto (MrBig) addend = mr_decimal_to_big (b, scale - b.scale);
  mpz_add (&sum, &sum, &addend);
  return mr_decimal_from_big (&sum, scale, arena);
}

MrDecimal
mr_decimal_multiply (MrDecimal a, MrDecimal b, MrArena *arena)
{
  MrInt128 small;

  if (!a.n_limbs && !b.n_limbs && multiply_small (a.unscaled, b.unscaled, &small))
    return mr_decimal_of (small, a.scale + b.scale);

  g_auto (MrBig) product = mr_decimal_to_big (a, 0);
  g_auto (MrBig) factor = mr_decimal_to_big (b, 0);
  mpz_mul (&product, &product, &factor);
  return mr_decimal_from_big (&product, a.scale + b.scale, arena);
}

/* dividend x 10^zeros / divisor by long division, which needs room only for the quotient. */
static gboolean
divide_small (MrUint128 dividend, guint zeros, MrUint128 divisor, MrUint128 *quotient, MrUint128 *remainder)
{
  *quotient = 0;
  *remainder = dividend;
  do {
    guint step = MIN (zeros, LIMB_DIGITS);

    if (__builtin_mul_overflow (*remainder, mr_powers_of_ten[step], &dividend)
        || __builtin_mul_overflow (*quotient, mr_powers_of_ten[step], quotient))
      return FALSE;

    MrUint128 digits =
        (dividend | divisor) >> 64 ? dividend / divisor : (guint64) dividend / (guint64) divisor;
    if (__builtin_add_overflow (*quotient, digits, quotient))
      return FALSE;
    *remainder = dividend - digits * divisor;
    zeros -= step;
  } while (zeros);
  return *quotient < mr_powers_of_ten[SMALL_DIGITS];
}

/* Gives whether the quotient is exact. */
static gboolean
divide (MrDecimal a, MrDecimal b, gint32 scale, MrRounding rounding, MrArena *arena, MrDecimal *result)
{
  gint32 shift = scale - a.scale + b.scale;
  guint a_zeros = MAX (shift, 0), b_zeros = MAX (-shift, 0);
  int sign = mr_decimal_sign (a) * mr_decimal_sign (b);
  MrUint128 whole, rest;
  MrInt128 small;

  if (!a.n_limbs && to_small (b, b_zeros, &small)
      && divide_small (mr_decimal_magnitude (a), a_zeros, ABS (small), &whole, &rest)) {
    MrUint128 other = ABS (small) - rest;
    whole += rest && mr_rounds_away (rounding, sign, (rest > other) - (rest < other), (whole & 1) != 0);
    *result = mr_decimal_of (sign * (MrInt128) whole, scale);
    return !rest;
  }

  g_auto (MrBig) remainder = mr_decimal_to_big (a, a_zeros);
  g_auto (MrBig) divisor = mr_decimal_to_big (b, b_zeros);
  g_auto (MrBig) quotient;
  mpz_init (&quotient);
  mpz_tdiv_qr (&quotient, &remainder, &remainder, &divisor);
  mpz_mul_2exp (&remainder, &remainder, 1);

  gboolean exact = mpz_sgn (&remainder) == 0;
  if (!exact && mr_rounds_away (rounding, sign, mpz_cmpabs (&remainder, &divisor), mpz_odd_p (&quotient)))
    (sign > 0 ? mpz_add_ui : mpz_sub_ui) (&quotient, &quotient, 1);
  *result = mr_decimal_from_big (&quotient, scale, arena);
  return exact;
}

gboolean
mr_decimal_divide (MrDecimal a, MrDecimal b, gint32 scale, MrRounding rounding, MrArena *arena,
                   MrDecimal *result)
{
  return divide (a, b, scale, rounding, arena, result) || rounding != MR_ROUND_UNNECESSARY;
}

gboolean
mr_decimal_round (MrDecimal value, gint32 scale, MrRounding rounding, MrArena *arena, MrDecimal *result)
{
  MrInt128 small;

  if (scale < value.scale || !to_small (value, scale - value.scale, &small))
    return mr_decimal_divide (value, mr_decimal_of (1, 0), scale, rounding, arena, result);
  *result = mr_decimal_of (small, scale);
  return TRUE;
}

gboolean
mr_decimal_rescale (MrDecimal value, gint32 scale, MrArena *arena, MrDecimal *result)
{
  return mr_decimal_round (value, scale, MR_ROUND_UNNECESSARY, arena, result);
}

gboolean
mr_decimal_round_digits (MrDecimal value, gint32 digits, MrRounding rounding, MrArena *arena,
                         MrDecimal *result)
{
  /* A second turn drops the zero that a carry adds: 9.99 to two digits is 10, not 10.0. */
  for (gint32 surplus; digits && (surplus = mr_decimal_precision (value) - digits) > 0;)
    if (!mr_decimal_round (value, value.scale - surplus, rounding, arena, &value))
      return FALSE;
  *result = value;
  return TRUE;
}

MrDecimal
mr_decimal_strip (MrDecimal value, gint32 least_scale, MrArena *arena)
{
  MrDecimal shorter;

  if (mr_decimal_sign (value) == 0)
    return mr_decimal_of (0, MIN (value.scale, least_scale));
  /* There are fewer zeros than digits, so steps that halve find them all. */
  gint32 step = 1 << (g_bit_storage (mr_decimal_precision (value)) - 1);
  for (; step && value.n_limbs; step /= 2)
    if (value.scale - step >= least_scale && mr_decimal_rescale (value, value.scale - step, arena, &shorter))
      value = shorter;
  for (step = MIN (step, 32); step; step /= 2) {
    MrInt128 power = (MrInt128) mr_powers_of_ten[step];

    /* A multiple of 10^n is one of 2^n, which costs nothing to see. */
    if (value.scale - step >= least_scale && (value.unscaled & ((1LL << step) - 1)) == 0
        && value.unscaled % power == 0)
      value = mr_decimal_of (value.unscaled / power, value.scale - step);
  }
  return value;
}

/* The digits of a value, read as a fraction from 0.1 to under 1. */
static MrDecimal
mantissa (MrDecimal value)
{
  value.scale = mr_decimal_precision (value);
  return mr_decimal_sign (value) < 0 ? mr_decimal_negate (value) : value;
}

gboolean
mr_decimal_divide_digits (MrDecimal a, MrDecimal b, gint32 digits, MrRounding rounding, MrArena *arena,
                          MrDecimal *result)
{
  gint32 preferred = a.scale - b.scale;
  MrDecimal x = mantissa (a), y = mantissa (b);

  if (mr_decimal_sign (a) == 0) {
    *result = mr_decimal_of (0, preferred);
    return TRUE;
  }
  /* A quotient that ends has no more digits than this, as 2^10 is over 10^3. */
  if (digits == 0) {
    digits = x.scale + (10 * y.scale + 2) / 3;
    rounding = MR_ROUND_UNNECESSARY;
  }

  gint32 whole_digits = x.scale - y.scale - preferred + (mr_decimal_compare (x, y) >= 0);
  if (!divide (a, b, digits - whole_digits, rounding, arena, result))
    return rounding != MR_ROUND_UNNECESSARY
           && mr_decimal_round_digits (*result, digits, rounding, arena, result);
  *result = mr_decimal_strip (*result, preferred, arena);
  return TRUE;
}

gboolean
mr_decimal_to_whole (MrDecimal value, MrArena *arena, gint64 *result)
{
  gboolean exact = divide (value, mr_decimal_of (1, 0), 0, MR_ROUND_DOWN, arena, &value);

  if (value.n_limbs)
    *result = (gint64) (value.n_limbs < 0 ? -value.limbs[0] : value.limbs[0]);
  else
    *result = (gint64) value.unscaled;
  return exact && !value.n_limbs && *result == value.unscaled;
}
