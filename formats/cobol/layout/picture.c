#include "formats/cobol/layout/picture.h"

#include "engine/data/error.h"

#include <string.h>

#define refuse(error, ...) mr_fail (error, MR_ERROR_INVALID, __VA_ARGS__)

/* A picture with its repetitions written out, as far as a number can need them. */
typedef struct {
  guint64 counts[128];
  guint64 total;
  char symbols[MR_LONGEST_EDITED + 1];
} Expanded;

static void
add_symbol (Expanded *expanded, char symbol, guint64 times)
{
  for (guint64 i = expanded->total; i < expanded->total + times && i < MR_LONGEST_EDITED; i++)
    expanded->symbols[i] = symbol;
  expanded->counts[(guint8) symbol] += times;
  expanded->total += times;
}

static gboolean
read_repetition (const char **at, guint64 *times, GError **error)
{
  *times = 1;
  if (**at != '(')
    return TRUE;

  const char *close = strchr (*at, ')');
  g_autofree char *number = close ? g_strndup (*at + 1, close - *at - 1) : NULL;
  if (!number || !g_ascii_string_to_unsigned (number, 10, 1, MR_LONGEST_LAYOUT, times, NULL))
    return refuse (error, "its brackets must hold a number from 1 to %d", MR_LONGEST_LAYOUT);
  *at = close + 1;
  return TRUE;
}

/* The symbol as MrPicture spells it, or 0. */
static char
plain_symbol (gunichar c, gunichar currency, gboolean decimal_comma)
{
  if (c == currency || c == '$')
    return '$';
  if (c == '.' || c == ',')
    return (c == '.') != decimal_comma ? '.' : ',';
  char upper = c < 128 ? g_ascii_toupper ((char) c) : '?';
  return upper == 'B' ? ' ' : strchr ("9XANGUSVPZE*+-0/", upper) ? upper : 0;
}

static gboolean
expand (const char *text, gunichar currency, gboolean decimal_comma, Expanded *expanded, GError **error)
{
  if (!g_utf8_validate (text, -1, NULL))
    return refuse (error, "it is not UTF-8; convert the copybook with iconv");
  for (const char *at = text; *at;) {
    if (g_ascii_strcasecmp (at, "CR") == 0 || g_ascii_strcasecmp (at, "DB") == 0) {
      add_symbol (expanded, g_ascii_toupper (at[0]), 1);
      add_symbol (expanded, g_ascii_toupper (at[1]), 1);
      break;
    }
    const char *next = g_utf8_next_char (at);
    char symbol = plain_symbol (g_utf8_get_char (at), currency, decimal_comma);
    guint64 times;

    if (!symbol)
      return refuse (error, "\"%.*s\" is no picture symbol. If it is the currency sign, set `currency`",
                     (int) (next - at), at);
    if (!read_repetition (&next, &times, error))
      return FALSE;
    add_symbol (expanded, symbol, times);
    at = next;
  }
  return TRUE;
}

static guint64
count_of (const Expanded *expanded, const char *symbols)
{
  guint64 count = 0;

  for (; *symbols; symbols++)
    count += expanded->counts[(guint8) *symbols];
  return count;
}

static gboolean
read_text (const Expanded *expanded, MrPicture *picture, GError **error)
{
  static const char *const own_symbols[] = {
    [MR_PICTURE_NATIONAL] = "N 0/", [MR_PICTURE_DOUBLE_BYTE] = "G ", [MR_PICTURE_UTF8] = "U"
  };

  picture->kind = count_of (expanded, "N")   ? MR_PICTURE_NATIONAL
                  : count_of (expanded, "G") ? MR_PICTURE_DOUBLE_BYTE
                  : count_of (expanded, "U") ? MR_PICTURE_UTF8
                                             : MR_PICTURE_TEXT;
  if (picture->kind != MR_PICTURE_TEXT && count_of (expanded, own_symbols[picture->kind]) != expanded->total)
    return refuse (error, "it mixes characters of different sizes");

  guint64 length = expanded->total - count_of (expanded, "SVP");
  if (length == 0 || length > MR_LONGEST_LAYOUT)
    return refuse (error, "it must have from 1 to %d characters", MR_LONGEST_LAYOUT);
  picture->length = length;
  return TRUE;
}

/* Turns all but the first symbol of a run of `$`, `+` or `-` into F. */
static gboolean
mark_floating (Expanded *expanded, GError **error)
{
  guint kinds = (count_of (expanded, "Z") > 0) + (count_of (expanded, "*") > 0);

  for (const char *symbol = "$+-"; *symbol; symbol++) {
    guint64 *count = &expanded->counts[(guint8) *symbol];

    if (*count < 2)
      continue;
    kinds++;
    for (char *at = strchr (expanded->symbols, *symbol) + 1; *count > 1; at++) {
      if (*at == *symbol) {
        *at = 'F';
        --*count;
      } else if (!mr_picture_is_insertion (*at) && !strchr (".V", *at)) {
        return refuse (error, "it has %c in two places", *symbol);
      }
    }
  }
  return kinds <= 1 || refuse (error, "it replaces leading zeros in more than one way");
}

static gboolean
check_order (const Expanded *expanded, GError **error)
{
  const char *symbols = expanded->symbols;
  const char *point = strpbrk (symbols, ".V"), *nine = strchr (symbols, '9');

  if (count_of (expanded, "S+-CD") > 1)
    return refuse (error, "it has more than one sign");
  if (strchr (symbols + 1, 'S'))
    return refuse (error, "S must come first");
  if (*symbols == 'S'
      && (count_of (expanded, "Z*$") || !strchr ("9VP", symbols[1])
          || !strchr ("9VP", symbols[expanded->total - 1])))
    return refuse (error, "an edited picture shows its sign by +, -, CR or DB, not S");
  if (count_of (expanded, ".V") > 1 || (point && nine && strpbrk (point, "Z*F")))
    return refuse (error, "its decimal point is out of place. Is `decimal-point` (period or comma) right?");
  if (nine && strpbrk (nine, "Z*F"))
    return refuse (error, "a digit that may be blank follows a 9");
  return TRUE;
}

/* Ps stand together, between the digits and the point. */
static gboolean
check_scaling (const char *symbols, GError **error)
{
  char shape[8] = "";
  gsize n = 0;

  for (; *symbols && n < sizeof shape - 1; symbols++) {
    char class = mr_picture_holds_digit (*symbols) ? '9' : *symbols;

    if (strchr ("9PV.", class) && (n == 0 || shape[n - 1] != class))
      shape[n++] = class;
  }
  return !strchr (shape, 'P') || g_strv_contains ((const char *[]){ "9P", "9PV", "P9", "VP9", NULL }, shape)
         || refuse (error, "P must stand between the digits and the decimal point");
}

static gboolean
read_number (Expanded *expanded, MrPicture *picture, GError **error)
{
  gboolean in_fraction = FALSE;
  char *out = picture->symbols;

  if (expanded->total > MR_LONGEST_EDITED)
    return refuse (error, "a number may have %d digits and %d symbols at most", MR_MOST_DIGITS,
                   MR_LONGEST_EDITED);
  picture->kind = count_of (expanded, "S9VP") == expanded->total ? MR_PICTURE_NUMBER : MR_PICTURE_EDITED;
  picture->has_s = count_of (expanded, "S") > 0;
  picture->shows_sign = count_of (expanded, "+-CD") > 0;
  if (!mark_floating (expanded, error) || !check_order (expanded, error)
      || !check_scaling (expanded->symbols, error))
    return FALSE;

  for (const char *at = expanded->symbols; *at; at++) {
    if (*at == 'P' && picture->digits == 0 && !in_fraction) {
      *out++ = 'V';
      in_fraction = TRUE;
    }
    in_fraction |= *at == 'V' || *at == '.';
    if (*at == 'P')
      picture->scale += in_fraction ? 1 : -1;
    else if (*at != 'S')
      *out++ = *at;
    picture->length += !strchr ("SVP", *at);
    picture->digits += mr_picture_holds_digit (*at);
    picture->scale += in_fraction && mr_picture_holds_digit (*at);
  }
  if (picture->digits + count_of (expanded, "P") > MR_MOST_DIGITS)
    return refuse (error, "a number may have %d digits at most", MR_MOST_DIGITS);
  return TRUE;
}

gboolean
mr_picture_parse (const char *text, gunichar currency, gboolean decimal_comma, MrPicture *picture,
                  GError **error)
{
  Expanded expanded = { 0 };

  *picture = (MrPicture){ 0 };
  if (!expand (text, currency, decimal_comma, &expanded, error))
    return FALSE;

  gboolean has_digits =
      count_of (&expanded, "9Z*") > 0 || count_of (&expanded, "$") > 1 || count_of (&expanded, "+-") > 1;
  return has_digits && count_of (&expanded, "XANGUE") == 0 ? read_number (&expanded, picture, error)
                                                           : read_text (&expanded, picture, error);
}
