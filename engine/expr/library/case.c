/* Upper and lower case, and the classes of characters. None of it depends on a locale. */
#include "engine/data/letters.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

#include <uv.h>

enum { DOTTED_I = 0x130, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, FIRST_OF_THREE_BYTES = 0x800 };

/* Whether the capital is several characters, as SS is of ß. It may say so of a few whose capital is one. */
static gboolean
has_long_capital (gunichar c)
{
  return c == 0xDF || c == 0x149 || c == 0x1F0 || c == 0x390 || c == 0x3B0 || c == 0x587
         || (c >= 0x1E96 && c <= 0x1E9A) || (c >= 0x1F50 && c <= 0x1FFC) || (c >= 0xFB00 && c <= 0xFB17);
}

static void
add_capital (MrBuilder *builder, gunichar c)
{
  if (has_long_capital (c)) {
    char bytes[6];
    g_autofree char *capital = g_utf8_strup (bytes, g_unichar_to_utf8 (c, bytes));
    mr_builder_add (builder, mr_text_of (capital));
  } else {
    mr_builder_add_char (builder, mr_char_to_upper (c));
  }
}

static gboolean
has_case (gunichar c)
{
  return mr_char_is_lower (c) || mr_char_is_upper (c) || g_unichar_istitle (c);
}

/* `rest` is what follows `c`. */
static void
add_small (MrBuilder *builder, gunichar before, gunichar c, MrText rest)
{
  if (c == DOTTED_I)
    mr_builder_add (builder, mr_text_of ("i\u0307"));
  else if (c == CAPITAL_SIGMA && has_case (before)
           && !(rest.size && has_case (mr_utf8_next (&rest.data, rest.data + rest.size))))
    mr_builder_add_char (builder, FINAL_SIGMA);
  else
    mr_builder_add_char (builder, mr_char_to_lower (c));
}

/* For the characters of up to two bytes, the small letter and the capital; 0 where it is not one of those. */
static guint16 short_cases[2][FIRST_OF_THREE_BYTES];

static void
list_short_cases (void)
{
  for (gunichar c = 1; c < FIRST_OF_THREE_BYTES; c++) {
    const gunichar small = mr_char_to_lower (c), capital = mr_char_to_upper (c);

    short_cases[FALSE][c] = small < FIRST_OF_THREE_BYTES && c != DOTTED_I && c != CAPITAL_SIGMA ? small : 0;
    short_cases[TRUE][c] = capital < FIRST_OF_THREE_BYTES && !has_long_capital (c) ? capital : 0;
  }
}

/* Those of India and East Asia, and many signs, by their first byte. */
static inline gboolean
starts_caseless (guint8 byte)
{
  return byte == 0xE0 || (byte >= 0xE3 && byte <= 0xE9) || (byte >= 0xEB && byte <= 0xEE);
}

/* The quick way for most text, which it makes no longer. Gives the end, or NULL at any other character. */
static char *
change_by_table (MrText text, gboolean upper, char *out)
{
  static uv_once_t once = UV_ONCE_INIT;

  uv_once (&once, list_short_cases);
  for (const guint8 *at = (const guint8 *) text.data, *end = at + text.size; at < end;) {
    if (*at >= 0xE0) {
      if (!starts_caseless (*at))
        return NULL;
      out = mempcpy (out, at, 3);
      at += 3;
      continue;
    }

    const guint is_pair = *at >> 7;
    const guint16 c = short_cases[upper][is_pair ? (at[0] & 0x1F) << 6 | (at[1] & 0x3F) : at[0]];
    if (!c)
      return NULL;
    at += 1 + is_pair;
    out[0] = (char) (c < 0x80 ? c : 0xC0 | c >> 6);
    out[1] = (char) (0x80 | (c & 0x3F));
    out += 1 + (c >= 0x80);
  }
  return out;
}

static MrText
change_any (MrCall *call, MrText text, gboolean upper)
{
  char *start = mr_arena_reserve (call->arena, text.size), *stop = change_by_table (text, upper, start);
  MrBuilder builder = { .arena = call->arena };
  gunichar before = 0;

  if (stop) {
    mr_arena_keep (call->arena, stop);
    return (MrText){ start, stop - start };
  }
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);

    if (upper)
      add_capital (&builder, c);
    else
      add_small (&builder, before, c, (MrText){ at, end - at });
    before = c;
  }
  return mr_call_finish (call, &builder);
}

/* Flips the 26 letters from `first`. Gives whether the text was ASCII, and so whether that was all. */
static inline gboolean
change_ascii (MrText text, guint8 first, char *out)
{
  MrChunk seen = { 0 };
  gsize done = 0;

  do {
    MrChunk chunk = mr_chunk_load (text.data + done);

    seen |= chunk & mr_chunk_mask (text.size - done);
    chunk ^= (MrChunk) (chunk - first < 26) & ('a' - 'A');
    memcpy (out + done, &chunk, sizeof chunk);
    done += sizeof chunk;
  } while (done < text.size);
  return mr_chunk_is_ascii (seen);
}

static inline MrText
change_case (MrCall *call, MrText text, gboolean upper)
{
  char *out = mr_arena_reserve (call->arena, text.size);

  if (G_UNLIKELY (!change_ascii (text, upper ? 'a' : 'A', out)))
    return change_any (call, text, upper);
  mr_arena_keep (call->arena, out + text.size);
  return (MrText){ out, text.size };
}

MrText
mr_call_change_case (MrCall *call, MrText text, gboolean upper)
{
  /* It may be a name that is not padded. */
  return change_case (call, mr_text_copy (text, call->arena), upper);
}

/* The variant is the first letter of the case that changes. */
void
mr_change_case (MrCall *call)
{
  MrText *results = mr_call_allocate (call);
  const MrVector texts = call->args[0];
  const MrRows rows = call->rows;
  const gboolean upper = call->function->variant == 'a';

  MR_EACH_ROW (row, rows) {
    call->row = row;
    results[row] = change_case (call, texts.column.texts[row & texts.mask], upper);
  }
}

int
mr_compare_ignoring_case (MrText a, MrText b)
{
  const char *x = a.data, *x_end = x + a.size, *y = b.data, *y_end = y + b.size;

  while (x < x_end && y < y_end) {
    gboolean ascii = ((*x | *y) & 0x80) == 0;
    int difference =
        ascii ? (int) mr_char_fold (*x++) - (int) mr_char_fold (*y++)
              : (int) mr_char_fold (mr_utf8_next (&x, x_end)) - (int) mr_char_fold (mr_utf8_next (&y, y_end));

    if (difference)
      return difference;
  }
  return (int) mr_utf16_length (a) - (int) mr_utf16_length (b);
}

gboolean
mr_char_is_whitespace (gunichar c)
{
  /* Spaces that do not break are not white space to Java. */
  return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ')
         || (c > 0xA0 && c != 0x2007 && c != 0x202F && g_unichar_isspace (c));
}

gboolean
mr_char_is_letter_or_digit (gunichar c)
{
  return g_unichar_isalpha (c) || g_unichar_isdigit (c);
}

static gboolean
is_alphabetic (gunichar c)
{
  return g_unichar_isalpha (c) || g_unichar_type (c) == G_UNICODE_LETTER_NUMBER;
}

static gboolean
is_separator (gunichar c)
{
  return c >= ' ' && g_unichar_isspace (c);
}

static gint64
digit_in (gint64 value, gint64 radix)
{
  return value >= 0 && value < radix && radix >= 2 && radix <= 36 ? value : -1;
}

static gint64
numeric_value (gunichar c)
{
  return c < 0x80 && g_ascii_isalpha (c) ? (gint64) mr_char_fold (c) - 'a' + 10 : g_unichar_digit_value (c);
}

MR_FUNCTION (equals_ignoring_case, flags,
             !MR_IS_NULL (1) && mr_compare_ignoring_case (MR_TEXT (0), MR_TEXT (1)) == 0)
MR_FUNCTION (compare_ignoring_case, ints, mr_compare_ignoring_case (MR_TEXT (0), MR_TEXT (1)))
MR_FUNCTION (char_is, flags, call->function->of_char (MR_INT (0)) != 0)
MR_FUNCTION (char_to_upper, ints, (gint32) mr_char_to_upper (MR_INT (0)))
MR_FUNCTION (char_to_lower, ints, (gint32) mr_char_to_lower (MR_INT (0)))
MR_FUNCTION (char_value, ints, numeric_value (MR_INT (0)))
MR_FUNCTION (char_digit, ints, digit_in (numeric_value (MR_INT (0)), MR_INT (1)))
MR_FUNCTION (digit_char, ints,
             digit_in (MR_INT (0), MR_INT (1)) < 0 ? 0 : (G_CSET_DIGITS G_CSET_a_2_z)[MR_INT (0)])

#define CLASSIFIES(test) .run = char_is, .of_char = (test), .types = "char int"

const MrFunction mr_case_functions[] = {
  { "String String.toUpperCase()", .run = mr_change_case, .variant = 'a',
    .help = "In upper or lower case, by Unicode's rules for no particular language." },
  { "String String.toUpperCase(Locale locale)", .run = mr_change_case, .variant = 'a' },
  { "String String.toLowerCase()", .run = mr_change_case, .variant = 'A' },
  { "String String.toLowerCase(Locale locale)", .run = mr_change_case, .variant = 'A' },
  { "boolean String.equalsIgnoreCase(String? other)", .run = equals_ignoring_case,
    .help = "Compares without regard to case." },
  { "int String.compareToIgnoreCase(String other)", .run = compare_ignoring_case },
  { "static boolean Character.isDigit(T c)", CLASSIFIES (g_unichar_isdigit),
    .help = "The class of a character in Unicode." },
  { "static boolean Character.isLetter(T c)", CLASSIFIES (g_unichar_isalpha) },
  { "static boolean Character.isAlphabetic(T c)", CLASSIFIES (is_alphabetic) },
  { "static boolean Character.isLetterOrDigit(T c)", CLASSIFIES (mr_char_is_letter_or_digit) },
  { "static boolean Character.isUpperCase(T c)", CLASSIFIES (mr_char_is_upper) },
  { "static boolean Character.isLowerCase(T c)", CLASSIFIES (mr_char_is_lower) },
  { "static boolean Character.isWhitespace(T c)", CLASSIFIES (mr_char_is_whitespace) },
  { "static boolean Character.isSpaceChar(T c)", CLASSIFIES (is_separator) },
  { "static boolean Character.isISOControl(T c)", CLASSIFIES (g_unichar_iscntrl) },
  { "static T Character.toUpperCase(T c)", .run = char_to_upper, .types = "char int",
    .help = "In upper or lower case." },
  { "static T Character.toLowerCase(T c)", .run = char_to_lower, .types = "char int" },
  { "static int Character.getNumericValue(T c)", .run = char_value, .types = "char int",
    .help = "A digit's value, 10 to 35 for A to Z, or -1; and back." },
  { "static int Character.digit(T c, int radix)", .run = char_digit, .types = "char int" },
  { "static char Character.forDigit(int value, int radix)", .run = digit_char },
  { 0 },
};
