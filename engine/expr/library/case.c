/* Upper and lower case, and the classes of characters. None of it depends on a locale. */
#include "engine/expr/library/operators.h"
#include "engine/expr/library/table.h"

enum { DOTTED_I = 0x130, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2 };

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
    mr_builder_add_char (builder, g_unichar_toupper (c));
  }
}

static gboolean
has_case (gunichar c)
{
  return g_unichar_islower (c) || g_unichar_isupper (c) || g_unichar_istitle (c);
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
    mr_builder_add_char (builder, g_unichar_tolower (c));
}

MrText
mr_call_change_case (MrCall *call, MrText text, gboolean upper)
{
  MrBuilder builder = { .arena = call->arena };
  gunichar before = 0;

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

/* The variant is the first letter of the case that changes. */
static void
change_case (MrCall *call)
{
  MrText *results = mr_call_allocate (call);
  const MrVector texts = call->args[0];
  const MrRows rows = call->rows;
  MrArena *arena = call->arena;
  guint8 first = call->function->variant;

  MR_EACH_ROW (row, rows) {
    MrText text = texts.column.texts[row & texts.mask];
    char *out = mr_arena_reserve (arena, text.size);

    if (G_LIKELY (change_ascii (text, first, out))) {
      mr_arena_keep (arena, out + text.size);
      results[row] = (MrText){ out, text.size };
    } else {
      call->row = row;
      results[row] = mr_call_change_case (call, text, first == 'a');
    }
  }
}

static inline gunichar
folded (gunichar c)
{
  return c < 0x80 ? c + (c - 'A' < 26 ? 'a' - 'A' : 0) : g_unichar_tolower (g_unichar_toupper (c));
}

static int
compare_folded (MrText a, MrText b)
{
  const char *x = a.data, *x_end = x + a.size, *y = b.data, *y_end = y + b.size;

  while (x < x_end && y < y_end) {
    gboolean ascii = ((*x | *y) & 0x80) == 0;
    int difference = ascii
                         ? (int) folded (*x++) - (int) folded (*y++)
                         : (int) folded (mr_utf8_next (&x, x_end)) - (int) folded (mr_utf8_next (&y, y_end));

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

static gboolean
is_letter_or_digit (gunichar c)
{
  return g_unichar_isalpha (c) || g_unichar_isdigit (c);
}

static gint64
numeric_value (gunichar c)
{
  return c < 0x80 && g_ascii_isalpha (c) ? (gint64) folded (c) - 'a' + 10 : g_unichar_digit_value (c);
}

MR_FUNCTION (equals_ignoring_case, flags, !MR_IS_NULL (1) && compare_folded (MR_TEXT (0), MR_TEXT (1)) == 0)
MR_FUNCTION (compare_ignoring_case, ints, compare_folded (MR_TEXT (0), MR_TEXT (1)))
MR_FUNCTION (char_is, flags, call->function->of_char (MR_INT (0)) != 0)
MR_FUNCTION (char_to_upper, ints, g_unichar_toupper (MR_INT (0)))
MR_FUNCTION (char_to_lower, ints, g_unichar_tolower (MR_INT (0)))
MR_FUNCTION (char_value, ints, numeric_value (MR_INT (0)))

const MrFunction mr_case_functions[] = {
  { "String String.toUpperCase()", .run = change_case, .variant = 'a',
    .help = "In upper or lower case, by Unicode's rules for no particular language." },
  { "String String.toUpperCase(Locale locale)", .run = change_case, .variant = 'a' },
  { "String String.toLowerCase()", .run = change_case, .variant = 'A' },
  { "String String.toLowerCase(Locale locale)", .run = change_case, .variant = 'A' },
  { "boolean String.equalsIgnoreCase(String? other)", .run = equals_ignoring_case,
    .help = "Compares without regard to case." },
  { "int String.compareToIgnoreCase(String other)", .run = compare_ignoring_case },
  { "static Locale Locale.ROOT", .run = mr_give_constant,
    .help = "The locales that are accepted. They change nothing." },
  { "static Locale Locale.ENGLISH", .run = mr_give_constant },
  { "static Locale Locale.US", .run = mr_give_constant },
  { "static boolean Character.isDigit(char c)", .run = char_is, .of_char = g_unichar_isdigit,
    .help = "The class of a character in Unicode." },
  { "static boolean Character.isLetter(char c)", .run = char_is, .of_char = g_unichar_isalpha },
  { "static boolean Character.isLetterOrDigit(char c)", .run = char_is, .of_char = is_letter_or_digit },
  { "static boolean Character.isUpperCase(char c)", .run = char_is, .of_char = g_unichar_isupper },
  { "static boolean Character.isLowerCase(char c)", .run = char_is, .of_char = g_unichar_islower },
  { "static boolean Character.isWhitespace(char c)", .run = char_is, .of_char = mr_char_is_whitespace },
  { "static char Character.toUpperCase(char c)", .run = char_to_upper, .help = "In upper or lower case." },
  { "static char Character.toLowerCase(char c)", .run = char_to_lower },
  { "static int Character.getNumericValue(char c)", .run = char_value,
    .help = "A digit's value, 10 to 35 for A to Z, or -1." },
  { 0 },
};
