#include "engine/data/numeral.h"

/* Passes over a sign, and gives whether it was a minus. */
static gboolean
scan_sign (const char **at, const char *end)
{
  return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static gboolean
scan_exponent (const char *at, const char *end, gint64 *scale)
{
  gboolean negative = scan_sign (&at, end);
  gint64 exponent = 0;

  if (at == end)
    return FALSE;
  for (; at < end; at++) {
    if (*at < '0' || *at > '9')
      return FALSE;
    exponent = MIN (exponent * 10 + (*at - '0'), G_MAXINT64 / 100);
  }
  *scale += negative ? exponent : -exponent;
  return TRUE;
}

gboolean
mr_numeral_scan (MrText text, MrNumeral *numeral)
{
  const char *at = text.data, *end = at + text.size, *point = NULL;
  gboolean negative = scan_sign (&at, end);
  const char *start = at;
  MrUint128 magnitude = 0;
  gsize significant = 0;

  for (; at < end; at++) {
    guint digit = (guint8) *at - (guint) '0';

    if (digit <= 9) {
      magnitude = magnitude * 10 + digit;
      significant += significant || digit;
    } else if (*at == '.' && !point) {
      point = at;
    } else {
      break;
    }
  }
  *numeral =
      (MrNumeral){ negative, { start, at - start }, significant, magnitude, point ? at - point - 1 : 0 };
  if (at - start == (point != NULL))
    return FALSE;
  return at == end || ((*at == 'e' || *at == 'E') && scan_exponent (at + 1, end, &numeral->scale));
}
