/* Decimals to and from text. */
#include "engine/data/decimal-gmp.h"
#include "engine/data/digits.h"
#include "engine/data/numeral.h"

enum { LIMB_DIGITS = 19 };

gboolean
mr_decimal_parse (MrText text, MrArena *arena, MrDecimal *result)
{
  MrNumeral numeral;

  if (!mr_numeral_scan (text, &numeral) || numeral.n_significant > MR_DECIMAL_LIMIT
      || ABS (numeral.scale) > MR_DECIMAL_LIMIT)
    return FALSE;

  if (numeral.n_significant <= MR_NUMERAL_SMALL_DIGITS) {
    *result = mr_decimal_of ((MrInt128) numeral.magnitude, (gint32) numeral.scale);
  } else {
    /* GMP passes over white space. */
    g_autofree char *digits = g_strdelimit (g_strndup (numeral.digits.data, numeral.digits.size), ".", ' ');
    g_auto (MrBig) big;
    mpz_init_set_str (&big, digits, 10);
    *result = mr_decimal_from_big (&big, (gint32) numeral.scale, arena);
  }
  if (numeral.negative)
    *result = mr_decimal_negate (*result);
  return TRUE;
}

/* Room for the digits, a sign, a point and an exponent. */
static gsize
most_size (MrDecimal value)
{
  return (gsize) MAX (ABS (value.n_limbs), 2) * (LIMB_DIGITS + 1) + MR_WHOLE_SIZE;
}

/* The digits of `unscaled` with no sign. */
static char *
put_unscaled (char *out, MrDecimal value)
{
  if (value.n_limbs) {
    MrBig view;
    mpz_get_str (out, 10, mpz_roinit_n (&view, value.limbs, ABS (value.n_limbs)));
    return out + strlen (out);
  }

  MrUint128 magnitude = mr_decimal_magnitude (value), unit = mr_powers_of_ten[LIMB_DIGITS];
  if (magnitude <= G_MAXUINT64)
    return mr_put_digits (out, (guint64) magnitude, 1);
  out = mr_put_digits (out, (guint64) (magnitude / unit), 1);
  return mr_put_digits (out, (guint64) (magnitude % unit), LIMB_DIGITS);
}

/* Puts a point before the last `scale` of the digits from `start` to `end`, after zeros if they are few. */
static char *
insert_point (char *start, char *end, gsize scale)
{
  gsize count = end - start;

  if (count > scale) {
    memmove (end - scale + 1, end - scale, scale);
    *(end - scale) = '.';
    return end + 1;
  }
  memmove (start + 2 + scale - count, start, count);
  memset (start, '0', 2 + scale - count);
  start[1] = '.';
  return start + 2 + scale;
}

/* The value as if its scale were `scale`, and then `exponent` unless that is 0. */
static MrText
format (MrDecimal value, gint32 scale, gint32 exponent, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, most_size (value) + ABS (scale));
  int sign = mr_decimal_sign (value);

  *start = '-';
  char *digits = start + (sign < 0), *end = put_unscaled (digits, value);
  if (scale > 0)
    end = insert_point (digits, end, scale);
  else if (scale < 0 && sign)
    end = (char *) memset (end, '0', -scale) - scale;
  if (exponent)
    end = mr_put_whole (g_stpcpy (end, exponent > 0 ? "E+" : "E"), exponent);
  mr_arena_keep (arena, end);
  return (MrText){ start, end - start };
}

MrText
mr_decimal_format (MrDecimal value, MrArena *arena)
{
  return format (value, value.scale, 0, arena);
}

MrText
mr_decimal_format_scientific (MrDecimal value, MrArena *arena)
{
  gint32 fraction = mr_decimal_precision (value) - 1, exponent = fraction - value.scale;

  if (value.scale >= 0 && exponent >= -6)
    return mr_decimal_format (value, arena);
  return format (value, fraction, exponent, arena);
}
