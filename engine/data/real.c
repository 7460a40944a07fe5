/* The shortest digits are found by Giulietti's Schubfach method: scale the interval of reals that round to
 * the number by a power of ten, so that it holds at least one whole number and at most one multiple of ten.
 */
#include "engine/data/real.h"

#include "engine/data/decimal-gmp.h"
#include "engine/data/digits.h"
#include "engine/data/numeral.h"
#include "engine/data/words.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <uv.h>

enum { LEAST_POWER = -292, MOST_POWER = 324 };

/* The top 128 bits of each power of ten, rounded up. */
static MrUint128 power_table[MOST_POWER - LEAST_POWER + 1];

static void
fill_power_table (void)
{
  for (int i = LEAST_POWER; i <= MOST_POWER; i++) {
    g_auto (MrBig) bits = mr_decimal_to_big (mr_decimal_of (1, 0), MAX (i, 0));
    g_auto (MrBig) divisor = mr_decimal_to_big (mr_decimal_of (1, 0), MAX (-i, 0));

    mpz_mul_2exp (&bits, &bits, 128 + mpz_sizeinbase (&divisor, 2));
    mpz_cdiv_q (&bits, &bits, &divisor);
    mpz_cdiv_q_2exp (&bits, &bits, mpz_sizeinbase (&bits, 2) - 128);
    power_table[i - LEAST_POWER] = (MrUint128) mpz_getlimbn (&bits, 1) << 64 | mpz_getlimbn (&bits, 0);
  }
}

static MrUint128
power_bits (int power)
{
  static uv_once_t once = UV_ONCE_INIT;
  static int filled; /* spares a call for each number */

  if (!g_atomic_int_get (&filled)) {
    uv_once (&once, fill_power_table);
    g_atomic_int_set (&filled, TRUE);
  }
  return power_table[power - LEAST_POWER];
}

/* The top 64 bits of the product, made odd if the product is not whole. */
static guint64
multiply_to_odd (MrUint128 bits, guint64 factor)
{
  MrUint128 product = (bits >> 64) * factor + ((MrUint128) (guint64) bits * factor >> 64);

  return (guint64) (product >> 64) | ((guint64) product > 1);
}

/* significand x 2^exponent */
typedef struct {
  guint64 significand;
  int exponent;
  gboolean nearer_below; /* a power of two, whose lower neighbour is half as far as its upper */
} Binary;

static inline Binary
take_apart (double value, gboolean single)
{
  int bits = single ? FLT_MANT_DIG : DBL_MANT_DIG, least = (single ? FLT_MIN_EXP : DBL_MIN_EXP) - bits;
  guint64 word = single ? (union {
                            float real;
                            guint32 word;
                          }){ fabsf ((float) value) }
                              .word
                        : (union {
                            double real;
                            guint64 word;
                          }){ fabs (value) }
                              .word;
  guint64 biased = word >> (bits - 1), fraction = word - (biased << (bits - 1)), normal = biased != 0;

  return (Binary){ fraction | normal << (bits - 1), least + (int) (biased - normal),
                   !fraction && biased > 1 };
}

/* The value is the result x 10^`*power`. All quantities are in quarters. */
static guint64
shortest_digits (Binary binary, int *power)
{
  /* The constants are log10(2), log10(4/3) and log2(10) in fixed point. */
  *power = (binary.exponent * 1262611 - (binary.nearer_below ? 524031 : 0)) >> 22;
  int shift = binary.exponent + (-*power * 1741647 >> 19) + 1;
  MrUint128 bits = power_bits (-*power);
  guint64 quarters = 4 * binary.significand, open = binary.significand & 1;
  guint64 low = multiply_to_odd (bits, (quarters - 2 + binary.nearer_below) << shift) + open;
  guint64 middle = multiply_to_odd (bits, quarters << shift);
  guint64 high = multiply_to_odd (bits, (quarters + 2) << shift) - open;
  guint64 below = middle / 4, tens = below / 10 * 10;

  /* Which of these applies cannot be foretold, so there is no branch. */
  guint64 tens_up = low > 4 * tens, has_tens = (below >= 100) & (tens_up == (4 * (tens + 10) <= high));
  guint64 must_rise = low > 4 * below, may_rise = 4 * (below + 1) <= high;
  guint64 nearer_above = middle + (below & 1) > 4 * below + 2;
  guint64 unit = below + ((must_rise & may_rise) | ((must_rise ^ may_rise) & nearer_above));

  return unit ^ ((unit ^ (tens + 10 * tens_up)) & -has_tens);
}

/* |value| is the result x 10^`*power`, and the result does not end in 0. The value is not zero. */
static guint64
decimal_digits (double value, gboolean single, int *power)
{
  Binary binary = take_apart (value, single);
  /* Java always writes two digits, so even the tiniest numbers get their nearest two. */
  gboolean tiny = binary.significand < (single ? 8 : 3);

  binary.significand *= tiny ? 10 : 1;
  guint64 digits = shortest_digits (binary, power);
  *power -= tiny;
  /* Half of all doubles have one zero here. */
  guint64 tenth = digits / 10, ends_in_zero = tenth * 10 == digits;
  digits ^= (digits ^ tenth) & -ends_in_zero;
  *power += (int) ends_in_zero;
  for (; digits % 10000 == 0; digits /= 10000)
    *power += 4;
  for (; digits % 10 == 0; digits /= 10)
    ++*power;
  return digits;
}

/* Most numbers in files were typed with few places. One of up to 15 digits that reads back is the shortest,
 * once its zeros are gone, because no two such numbers share a double. Gives 0 for any other. */
static inline guint64
typed_digits (double magnitude, int *power)
{
  if (magnitude >= 1e11)
    return 0;

  guint64 digits = (guint64) (gint64) (magnitude * 1e4 + 0.5);
  if ((double) (gint64) digits / 1e4 != magnitude)
    return 0;

  *power = -4;
  for (int places = 2; places > 0; places--) {
    guint64 divisor = places == 2 ? 100 : 10, fewer = digits / divisor, exact = fewer * divisor == digits;

    digits ^= (digits ^ fewer) & -exact;
    *power += places * (int) exact;
  }
  for (; digits % 10 == 0; digits /= 10)
    ++*power;
  return digits;
}

/* Java 8 to 18 write a float that is whole and fits a long with all its digits, but for those that are less
 * than half a step to the next float, which they round off. */
static guint64
whole_float_digits (double magnitude, int *power)
{
  /* The constant is log10(2) in fixed point. */
  *power = MAX (ilogb (magnitude) - FLT_MANT_DIG - 1, 0) * 1262611 >> 22;

  guint64 unit = mr_powers_of_ten[*power], digits = ((guint64) magnitude + unit / 2) / unit;
  for (; digits % 10 == 0; digits /= 10)
    ++*power;
  return digits;
}

/* What is written before any exponent, which has a digit after its point, and that exponent or 0. */
static inline MrDecimal
layout (double value, gboolean single, int *exponent)
{
  int power = 0;
  guint64 digits = value == 0 || single ? 0 : typed_digits (fabs (value), &power);

  if (single && fabs (value) >= 0x1p24 && fabs (value) < 0x1p63)
    digits = whole_float_digits (fabs (value), &power);
  if (!digits && value != 0)
    digits = decimal_digits (value, single, &power);

  MrDecimal shown = mr_decimal_of (digits, 0);
  int leading = (int) mr_count_digits (digits | 1) - 1 + power;

  *exponent = leading >= -3 && leading < 7 ? 0 : leading;
  shown.scale = *exponent - power;
  if (shown.scale < 1)
    shown = mr_decimal_of (shown.unscaled * (MrInt128) mr_powers_of_ten[1 - shown.scale], 1);
  return shown;
}

/* A number is written in three steps, each of which must wait for the one before. So many numbers take each
 * step together. */
typedef struct {
  guint64 digits;
  int scale, exponent;
  char *start, *point; /* once written: where the first digit and the point belong */
} Draft;

static inline Draft
draft_of (double value, gboolean single)
{
  int exponent = 0;
  MrDecimal shown = isfinite (value) ? layout (value, single, &exponent) : mr_decimal_of (0, 0);

  return (Draft){ (guint64) shown.unscaled, shown.scale, .exponent = exponent };
}

/* All digits stand together, one place to the right of the start. */
static inline char *
put_draft (char *out, double value, Draft *draft)
{
  *out = '-';
  out += signbit (value) && !isnan (value);
  if (!isfinite (value))
    return g_stpcpy (out, isnan (value) ? "NaN" : "Infinity");

  char *end = mr_put_digits (out + 1, draft->digits, draft->scale + 1);
  draft->start = out;
  draft->point = end - draft->scale - 1;
  if (!draft->exponent)
    return end;
  *end = 'E';
  return mr_put_whole (end + 1, draft->exponent);
}

/* At most seven digits go before it. */
static inline void
put_point (const Draft *draft)
{
  if (!draft->start)
    return;

  guint64 word = mr_load_64 (draft->start), kept = G_MAXUINT64 << 8 * (draft->point - draft->start);
  mr_store_64 (draft->start, (word & kept) | (word >> 8 & ~kept));
  *draft->point = '.';
}

char *
mr_put_real (char *out, double value, gboolean single)
{
  Draft draft = draft_of (value, single);
  char *end = put_draft (out, value, &draft);

  put_point (&draft);
  return end;
}

void
mr_reals_format (const double *values, guint32 count, gboolean single, MrArena *arena, MrText *texts)
{
  enum { RUN = 64 };
  Draft drafts[RUN];

  for (guint32 first = 0; first < count; first += RUN) {
    guint32 n = MIN (RUN, count - first);
    char *out = mr_arena_reserve (arena, (gsize) n * MR_REAL_SIZE);

    for (guint32 i = 0; i < n; i++)
      drafts[i] = draft_of (values[first + i], single);
    for (guint32 i = 0; i < n; i++) {
      char *end = put_draft (out, values[first + i], &drafts[i]);

      texts[first + i] = (MrText){ out, (gsize) (end - out) };
      out = end;
    }
    for (guint32 i = 0; i < n; i++)
      put_point (&drafts[i]);
    mr_arena_keep (arena, out);
  }
}

MrDecimal
mr_real_to_decimal (double value, gboolean single)
{
  int exponent;
  MrDecimal shown = layout (value, single, &exponent);

  return mr_decimal_of (value < 0 ? -shown.unscaled : shown.unscaled, shown.scale - exponent);
}

MrDecimal
mr_real_to_exact_decimal (double value, MrArena *arena)
{
  if (value == 0)
    return mr_decimal_of (0, 0);

  Binary binary = take_apart (value, FALSE);
  int zeros = __builtin_ctzll (binary.significand), exponent = binary.exponent + zeros;
  gint64 odd = (gint64) (binary.significand >> zeros);
  g_auto (MrBig) big;

  /* A half is five tenths. */
  mpz_init (&big);
  mpz_ui_pow_ui (&big, exponent < 0 ? 5 : 2, ABS (exponent));
  mpz_mul_si (&big, &big, value < 0 ? -odd : odd);
  return mr_decimal_from_big (&big, MAX (-exponent, 0), arena);
}

/* If both the digits and the power of ten are exact in the type, one operation rounds correctly. */
static gboolean
convert_short (MrUint128 magnitude, gint64 scale, gboolean single, double *result)
{
  static const double powers[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                   1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

  if (magnitude >> (single ? FLT_MANT_DIG : DBL_MANT_DIG) || ABS (scale) > (single ? 10 : 22))
    return FALSE;

  double digits = (double) (gint64) magnitude;
  *result = scale < 0 ? digits * powers[-scale] : digits / powers[scale];
  if (single)
    *result = (float) *result;
  return TRUE;
}

/* The program that links us may have set a locale with a decimal comma. */
static locale_t c_locale;

static void
open_c_locale (void)
{
  c_locale = newlocale (LC_ALL_MASK, "C", NULL);
}

static double
convert_long (MrText numeral, gboolean single)
{
  static uv_once_t once = UV_ONCE_INIT;
  char room[64];
  g_autofree char *spill = numeral.size < sizeof room ? NULL : g_malloc (numeral.size + 1);
  char *string = memcpy (spill ? spill : room, numeral.data, numeral.size);

  uv_once (&once, open_c_locale);
  string[numeral.size] = '\0';
  return single ? strtof_l (string, NULL, c_locale) : strtod_l (string, NULL, c_locale);
}

static gboolean
parse_word (MrText text, double *result)
{
  static const struct {
    const char *word;
    double value;
  } words[] = {
    { "NaN", NAN }, { "Infinity", INFINITY }, { "+Infinity", INFINITY }, { "-Infinity", -INFINITY }
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (mr_text_equal (text, mr_text_of (words[i].word))) {
      *result = words[i].value;
      return TRUE;
    }
  return FALSE;
}

/* digits / 10^places is digits / 5^places / 2^places. The quotient has bits to spare, the last of which
 * stands for the remainder, so it is rounded only once. */
static double
divide_exactly (guint64 digits, guint places, gboolean single)
{
  guint64 divisor = (guint64) (mr_powers_of_ten[places] >> places);
  int lift = __builtin_clzll (digits), divisor_lift = __builtin_clzll (divisor);
  MrUint128 dividend = (MrUint128) (digits << lift) << 62;
  guint64 quotient = (guint64) (dividend / (divisor <<= divisor_lift));
  gint64 bits = (gint64) (quotient | (quotient * divisor != (guint64) dividend));
  GDoubleIEEE754 result = { .v_double = single ? (float) bits : (double) bits };

  result.mpn.biased_exponent -= 62 + lift - divisor_lift + places;
  return result.v_double;
}

void
mr_reals_from_digits (const gint64 *digits, const gint64 *places, guint32 count, gboolean single,
                      double *reals)
{
  for (guint32 i = 0; i < count; i++) {
    guint64 magnitude = mr_magnitude (digits[i]);
    double real = 0;

    if (magnitude && !convert_short (magnitude, places[i], single, &real))
      real = divide_exactly (magnitude, places[i], single);
    reals[i] = copysign (real, (double) digits[i]);
  }
}

MrText
mr_real_drop_letter (MrText text)
{
  text.size -= text.size > 1 && memchr ("fFdD", text.data[text.size - 1], 4)
               && !g_ascii_isalpha (text.data[text.size - 2]);
  return text;
}

gboolean
mr_real_parse (MrText text, gboolean single, double *result)
{
  MrNumeral numeral;

  if (!mr_numeral_scan (text, &numeral))
    return parse_word (text, result);
  if (numeral.n_significant > MR_NUMERAL_SMALL_DIGITS
      || !convert_short (numeral.magnitude, numeral.scale, single, result))
    *result = convert_long (text, single);
  else if (numeral.negative)
    *result = -*result;
  return TRUE;
}

double
mr_real_from_decimal (MrDecimal value, gboolean single, MrArena *arena)
{
  double result;

  if (value.n_limbs || !convert_short (mr_decimal_magnitude (value), value.scale, single, &result))
    return convert_long (mr_decimal_format_scientific (value, arena), single);
  return value.unscaled < 0 ? -result : result;
}
