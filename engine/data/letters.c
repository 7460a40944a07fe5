#include "engine/data/letters.h"

enum {
  IOTA_BELOW = 0x345,
  CAPITAL_IOTA = 0x399,
  /* Each is followed by as many small ones. */
  NUMERALS = 0x2160,
  N_NUMERALS = 16,
  CIRCLED = 0x24B6,
  N_CIRCLED = 26,
};

/* For a capital that is no letter, how far on its small form is; else 0. */
static guint
way_to_small (gunichar c)
{
  return c - NUMERALS < N_NUMERALS ? N_NUMERALS : c - CIRCLED < N_CIRCLED ? N_CIRCLED : 0;
}

/* The same backwards. */
static guint
way_to_capital (gunichar c)
{
  return c - (NUMERALS + N_NUMERALS) < N_NUMERALS ? N_NUMERALS
         : c - (CIRCLED + N_CIRCLED) < N_CIRCLED  ? N_CIRCLED
                                                  : 0;
}

/* Ordinal indicators, and small letters that are raised or lowered. */
static gboolean
is_small_sign (gunichar c)
{
  static const guint16 ranges[][2] = {
    { 0xAA, 0xAA },     { 0xBA, 0xBA },     { 0x2B0, 0x2B8 },   { 0x2C0, 0x2C1 },   { 0x2E0, 0x2E4 },
    { 0x345, 0x345 },   { 0x37A, 0x37A },   { 0x1D2C, 0x1D6A }, { 0x1D78, 0x1D78 }, { 0x1D9B, 0x1DBF },
    { 0x2071, 0x2071 }, { 0x207F, 0x207F }, { 0x2090, 0x209C }, { 0x2C7C, 0x2C7D }, { 0xA69C, 0xA69D },
    { 0xA770, 0xA770 }, { 0xA7F8, 0xA7F9 }, { 0xAB5C, 0xAB5F },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges) && c >= ranges[i][0]; i++)
    if (c <= ranges[i][1])
      return TRUE;
  return FALSE;
}

gboolean
mr_char_is_upper (gunichar c)
{
  return g_unichar_isupper (c) || way_to_small (c);
}

gboolean
mr_char_is_lower (gunichar c)
{
  return g_unichar_islower (c) || way_to_capital (c) || is_small_sign (c);
}

gunichar
mr_char_to_upper (gunichar c)
{
  return c == IOTA_BELOW ? CAPITAL_IOTA : g_unichar_toupper (c) - way_to_capital (c);
}

gunichar
mr_char_to_lower (gunichar c)
{
  return g_unichar_tolower (c) + way_to_small (c);
}

gunichar
mr_char_to_title (gunichar c)
{
  const gunichar title = g_unichar_totitle (c);

  return title == c && !g_unichar_isalpha (c) ? mr_char_to_upper (c) : title;
}
