/* StringHandling, TalendString and Relational. Most give null for null, and some for empty text too. */
#include "engine/data/convert.h"
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/stopping.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/heap.h"

#define IS_VACANT(i) (MR_TEXT_OR (i, mr_text_empty).size == 0)

enum { LEFT = 1, RIGHT = 2 };

static inline gint64
length_of (MrText text)
{
  return (gint64) mr_utf16_length (text);
}

static gboolean
is_ascending (MrCall *call)
{
  MrText units = mr_utf16_split_pairs (MR_TEXT (0), call->arena);
  gunichar before = 0;

  for (const char *at = units.data, *end = at + units.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);

    if (c < before)
      return FALSE;
    before = c;
  }
  return TRUE;
}

static gboolean
is_letters (MrText text)
{
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);

    if (c > G_MAXUINT16 || !g_unichar_isalpha (c))
      return FALSE;
  }
  return TRUE;
}

static gint64
hits (MrCall *call, MrText text, MrText wanted)
{
  gint64 count = 0;

  if (!wanted.size)
    return mr_call_fail (call, "empty text cannot be counted");
  for (const char *at = text.data; (at = mr_text_find (at, text.data + text.size, wanted)); at++)
    count++;
  return count;
}

static MrText
quoted (MrCall *call)
{
  MrBuilder text = { .arena = call->arena };

  mr_builder_add_char (&text, call->function->variant);
  mr_builder_add (&text, MR_TEXT (0));
  mr_builder_add_char (&text, call->function->variant);
  return mr_call_finish (call, &text);
}

static inline MrText
end_of (MrCall *call, MrText text, gint64 count)
{
  gint64 length = length_of (text);

  count = MIN (count, length);
  return call->function->variant == LEFT ? mr_call_substring (call, text, 0, count)
                                         : mr_call_substring (call, text, length - count, length);
}

static MrText
repeated (MrCall *call, gunichar c, gint64 count)
{
  MrBuilder text = { .arena = call->arena };

  mr_builder_repeat (&text, mr_call_char_text (call, c), count);
  return mr_call_finish (call, &text);
}

/* With no `set`, it takes off spaces and control characters. */
static inline gboolean
is_in (MrText set, const char *at, const char *end)
{
  return set.size ? memmem (set.data, set.size, at, end - at) != NULL : (guint8) *at <= ' ';
}

static MrText
trimmed (MrText text, MrText set, gint64 sides)
{
  const char *start = text.data, *end = start + text.size, *at;

  while (sides & LEFT && start < end && is_in (set, start, at = g_utf8_next_char (start)))
    start = at;
  while (sides & RIGHT && (at = g_utf8_find_prev_char (start, end)) && is_in (set, at, end))
    end = at;
  return (MrText){ start, end - start };
}

static MrText
part_of (MrCall *call, MrText text, gint64 start)
{
  gint64 length = length_of (text), count = MR_INT_OR (2, length);

  start = start > 0 ? MIN (start - 1, length) : start < 0 ? MAX (length + start, 0) : 0;
  return mr_call_substring (call, text, start, CLAMP (start + count, start, length));
}

/* Forward, hits may overlap and the place counts from `start`. Backward, they do not. */
static MrValue
place_in (MrCall *call, MrText text, MrText wanted, gboolean of_bytes)
{
  gint64 start = MR_INT_OR (2, 1), turn = MR_INT_OR (3, 1), length = length_of (text),
         size = length_of (wanted);

  if (length < 2 || size == 0)
    return MR_NULL;
  if (turn <= 0)
    mr_call_fail (call, "The occurrence argument can only accept a positive integer greater than 0.");
  else if (!of_bytes && ABS (start) > length + 1)
    mr_call_throw (call, "StringIndexOutOfBoundsException", "the start is outside the text");
  start = start ? start : 1;

  gint64 place = start > 0 ? start - 2 : length + start + 1 - (of_bytes ? size - 1 : 0);
  while (turn-- > 0) {
    place = start > 0 ? mr_call_index_of (call, text, wanted, place + 1)
                      : mr_call_last_index_of (call, text, wanted, place - (of_bytes ? 1 : size));
    if (place < 0)
      return mr_whole_value (MR_TYPE_INT, 0);
  }
  return mr_whole_value (MR_TYPE_INT,
                         start > 0 ? place + 2 - start : place + 1 + (of_bytes ? -start - 1 : 0));
}

/* One character for each byte. */
static MrText
widened (MrCall *call, MrText bytes)
{
  MrBuilder text = { .arena = call->arena };

  for (gsize i = 0; i < bytes.size; i++)
    mr_builder_add_char (&text, (guint8) bytes.data[i]);
  return mr_call_finish (call, &text);
}

static MrText
number_text (MrCall *call)
{
  MrText text = mr_call_to_string (call, MR_VALUE (0));
  MrDecimal number = mr_call_parse (call, MR_TYPE_DECIMAL, text).decimal;
  MrDecimal size = mr_decimal_sign (number) < 0 ? mr_decimal_negate (number) : number;

  return mr_decimal_compare (size, mr_decimal_of (1, -16)) < 0
                 && mr_decimal_compare (size, mr_decimal_of (1, 16)) > 0
             ? mr_decimal_format (number, call->arena)
             : text;
}

static MrText
escaped_for_xml (MrCall *call, MrText text)
{
  static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&apos;", "&quot;" };

  if (call->function->variant && text.size >= 12 && memcmp (text.data, "<![CDATA[", 9) == 0
      && memcmp (text.data + text.size - 3, "]]>", 3) == 0)
    return text;
  for (gsize i = 0; i < G_N_ELEMENTS (entities); i++)
    if (memchr (text.data, "&<>'\""[i], text.size))
      text = mr_call_replace (call, text, mr_call_char_text (call, "&<>'\""[i]), mr_text_of (entities[i]));
  return text;
}

static MrText
escaped (MrCall *call, MrText text, gunichar escape)
{
  MrBuilder result = { .arena = call->arena };

  text = mr_utf16_split_pairs (text, call->arena);
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);

    if (!mr_char_is_letter_or_digit (c) && c != '_' && !mr_char_is_whitespace (c))
      mr_builder_add_char (&result, escape);
    mr_builder_add_char (&result, c);
  }
  return mr_call_finish (call, &result);
}

enum { FIRST_ACCENTED = 0xC0, LAST_ACCENTED = 0xFF };

static MrText
without_accents (MrCall *call, MrText text)
{
  /* From U+00C0. The two ligatures get a second letter. */
  static const char plain[] = "AAAAAAACEEEEIIIIDNOOOOO*0UUUUY_Baaaaaaaceeeeiiiidnooooo/0uuuuy_y";
  char *start = mr_arena_bytes (call->arena, text.size), *out = start;

  for (gsize i = 0; i < text.size; i++) {
    if ((guint8) text.data[i] != 0xC3) {
      *out++ = text.data[i];
      continue;
    }

    guint place = text.data[++i] & 0x3F;
    *out++ = plain[place];
    if (place % 32 == 6)
      *out++ = place < 32 ? 'E' : 'e';
  }
  return (MrText){ start, out - start };
}

static MrValue
plain_letters (MrCall *call)
{
  MrObject *letters = mr_object_allocate (call, mr_class_find ("Vector"));

  for (gunichar c = FIRST_ACCENTED; c <= LAST_ACCENTED; c++)
    mr_collection_add (call, letters, mr_text_value (without_accents (call, mr_call_char_text (call, c))));
  return mr_object_value (letters);
}

static MrText
united (MrCall *call)
{
  MrBuilder text = { .arena = call->arena };

  for (guint i = 1; i < call->n_args; i++) {
    mr_builder_repeat (&text, MR_TEXT_OR (0, mr_text_of ("null")), i > 1);
    mr_builder_add (&text, mr_call_to_string (call, MR_VALUE (i)));
  }
  return mr_call_finish (call, &text);
}

static MrText
random_text (MrCall *call, gint64 length)
{
  static const char alphabet[] = G_CSET_DIGITS G_CSET_A_2_Z G_CSET_a_2_z;
  MrBuilder text = { .arena = call->arena, .too_long = length > MR_MOST_TEXT };

  for (gint64 i = 1; i <= length && !text.too_long && (i % MR_LONG_TEXT || mr_call_may_go_on (call)); i++)
    mr_builder_add_char (&text, alphabet[mr_call_random_bits (call) % (sizeof alphabet - 1)]);
  return mr_call_finish (call, &text);
}

MR_FUNCTION (ascending, flags, !MR_IS_NULL (0) && is_ascending (call))
MR_FUNCTION (letters, flags, !MR_IS_NULL (0) && is_letters (MR_TEXT (0)))
MR_FUNCTION (change, texts, MR_IS_NULL (1) || MR_IS_NULL (2) ? MR_TEXT (0) : mr_call_replace_matches (call))
MR_FUNCTION (count, ints, MR_IS_NULL (0) || MR_IS_NULL (1) ? 0 : hits (call, MR_TEXT (0), MR_TEXT (1)))
MR_FUNCTION (index_of, ints,
             MR_IS_NULL (0) || MR_IS_NULL (1) ? -1 : mr_call_index_of (call, MR_TEXT (0), MR_TEXT (1), 0))
MR_FUNCTION (length, ints, MR_IS_NULL (0) ? -1 : length_of (MR_TEXT (0)))
MR_FUNCTION (quote, texts, quoted (call))
MR_FUNCTION (take_end, texts, end_of (call, MR_TEXT (0), MR_INT (1)))
MR_FUNCTION (spaces, texts, repeated (call, ' ', MR_INT (0)))
MR_FUNCTION (repeat, texts, repeated (call, MR_INT (0), MR_INT (1)))
MR_FUNCTION (trim_both, texts, mr_text_trim (MR_TEXT (0)))
MR_FUNCTION (trim, texts, trimmed (MR_TEXT (0), mr_text_empty, call->function->variant))
MR_FUNCTION (trim_char, texts,
             trimmed (MR_TEXT (0), mr_call_char_text (call, MR_INT (1)),
                      (MR_INT (2) >= 0 ? LEFT : 0) | (MR_INT (2) <= 0 ? RIGHT : 0)))
MR_VALUE_FUNCTION (trim_set, IS_VACANT (0)
                                 ? MR_NULL
                                 : mr_text_value (trimmed (MR_TEXT (0), MR_TEXT_OR (1, mr_text_empty),
                                                           call->function->variant)))
MR_VALUE_FUNCTION (part, IS_VACANT (0) ? MR_NULL : mr_text_value (part_of (call, MR_TEXT (0), MR_INT (1))))
MR_VALUE_FUNCTION (pad, IS_VACANT (0) || MR_INT (1) < 1
                            ? MR_NULL
                            : mr_text_value (mr_call_pad (call, MR_TEXT (0), MR_INT (1),
                                                          MR_TEXT_OR (2, mr_text_empty),
                                                          call->function->variant == RIGHT)))
MR_VALUE_FUNCTION (find_text,
                   place_in (call, MR_TEXT_OR (0, mr_text_empty), MR_TEXT_OR (1, mr_text_empty), FALSE))
MR_VALUE_FUNCTION (find_bytes, place_in (call, widened (call, MR_TEXT_OR (0, mr_text_empty)),
                                         widened (call, MR_TEXT_OR (1, mr_text_empty)), TRUE))
MR_FUNCTION (to_char, texts, number_text (call))
MR_FUNCTION (escape_xml, texts, escaped_for_xml (call, MR_TEXT (0)))
MR_FUNCTION (escape, texts, escaped (call, MR_TEXT (0), MR_INT (1)))
MR_VALUE_FUNCTION (list_plain_letters, plain_letters (call))
MR_FUNCTION (remove_accents, texts, without_accents (call, MR_TEXT (0)))
MR_FUNCTION (unite, texts, united (call))
MR_FUNCTION (random_string, texts, random_text (call, MR_INT (0)))
MR_FUNCTION (null_as_number, ints, MR_IS_NULL (0))
MR_FUNCTION (negate, flags, !MR_FLAG (0))

#define KEEPS_NULL .flags = MR_FUNCTION_KEEPS_NULL

const MrFunction mr_talend_string_functions[] = {
  { "static String StringHandling.UPCASE(String? text)", .run = mr_change_case, .variant = 'a', KEEPS_NULL,
    .help = "In upper or lower case." },
  { "static String StringHandling.DOWNCASE(String? text)", .run = mr_change_case, .variant = 'A',
    KEEPS_NULL },
  { "static int StringHandling.LEN(String? text)", .run = length, .help = "The length, or -1 for null." },
  { "static String StringHandling.LEFT(String? text, int count)", .run = take_end, .variant = LEFT,
    KEEPS_NULL, .throws = "StringIndexOutOfBoundsException",
    .help = "At most so many characters from one end." },
  { "static String StringHandling.RIGHT(String? text, int count)", .run = take_end, .variant = RIGHT,
    KEEPS_NULL, .throws = "StringIndexOutOfBoundsException" },
  { "static String StringHandling.SUBSTR(String? text, int start, Integer? count)", .run = part,
    .help = "From `start`, counted from 1 or if negative from the end. Null for empty text." },
  { "static int StringHandling.INDEX(String? text, String? part)", .run = index_of,
    .help = "Where the first match starts, from 0; or -1." },
  { "static Integer StringHandling.INSTR(String? text, String? part, Integer? start, Integer? occurrence)",
    .run = find_text,
    .help = "Where that match starts, with `start` as 1; or 0. A negative `start` searches from the end." },
  { "static Integer StringHandling.INSTR(byte[]? bytes, byte[]? part, Integer? start, Integer? occurrence)",
    .run = find_bytes },
  { "static int StringHandling.COUNT(String? text, String? part)", .run = count,
    .help = "The number of matches, which may overlap." },
  { "static String StringHandling.CHANGE(String? text, String? regex, String? replacement)", .run = change,
    .variant = TRUE, KEEPS_NULL, .help = "As `replaceAll`." },
  { "static String StringHandling.EREPLACE(String? text, String? regex, String? replacement)", .run = change,
    .variant = TRUE, KEEPS_NULL },
  { "static String StringHandling.TRIM(String? text)", .run = trim_both, KEEPS_NULL,
    .help = "Trimmed at both ends, at the front, or at the back." },
  { "static String StringHandling.FTRIM(String? text)", .run = trim, .variant = LEFT, KEEPS_NULL },
  { "static String StringHandling.BTRIM(String? text)", .run = trim, .variant = RIGHT, KEEPS_NULL },
  { "static String StringHandling.LTRIM(String? text)", .run = trim_set, .variant = LEFT,
    .help = "Without blanks, or the characters of `set`, at one end. Null for empty text." },
  { "static String StringHandling.LTRIM(String? text, String? set)", .run = trim_set, .variant = LEFT },
  { "static String StringHandling.RTRIM(String? text)", .run = trim_set, .variant = RIGHT },
  { "static String StringHandling.RTRIM(String? text, String? set)", .run = trim_set, .variant = RIGHT },
  { "static String StringHandling.LPAD(String? text, int length)", .run = pad, .variant = LEFT,
    .help = "Filled up at one end, and never cut. Null for empty text." },
  { "static String StringHandling.LPAD(String? text, int length, String? filler)", .run = pad,
    .variant = LEFT },
  { "static String StringHandling.RPAD(String? text, int length)", .run = pad, .variant = RIGHT },
  { "static String StringHandling.RPAD(String? text, int length, String? filler)", .run = pad,
    .variant = RIGHT },
  { "static String StringHandling.DQUOTE(String? text)", .run = quote, .variant = '"', KEEPS_NULL,
    .help = "In double or single quotes, with nothing escaped." },
  { "static String StringHandling.SQUOTE(String? text)", .run = quote, .variant = '\'', KEEPS_NULL },
  { "static String StringHandling.SPACE(int count)", .run = spaces,
    .help = "So many spaces, or copies of `c`." },
  { "static String StringHandling.STR(char c, int count)", .run = repeat },
  { "static boolean StringHandling.ALPHA(String? text)", .run = ascending,
    .help = "Whether the characters are in ascending order." },
  { "static boolean StringHandling.IS_ALPHA(String? text)", .run = letters,
    .help = "Whether all are letters." },
  { "static String StringHandling.TO_CHAR(Object? number)", .run = to_char, KEEPS_NULL,
    .help = "As text, with no exponent between 1E-16 and 1E16." },
  { "static String TalendString.talendTrim(String? text, char c, int side)", .run = trim_char, KEEPS_NULL,
    .help = "Without `c` at the left if `side` is positive, at the right if negative, or else at both." },
  { "static Vector TalendString.getMap()", .run = list_plain_letters,
    .help = "What `removeAccents` makes of each character from U+00C0 to U+00FF." },
  { "static String TalendString.removeAccents(String text)", .run = remove_accents,
    .help = "With U+00C0 to U+00FF replaced by ASCII." },
  { "static String TalendString.replaceSpecialCharForXML(String text)", .run = escape_xml,
    .help = "With XML's five special characters escaped. The second leaves a CDATA section alone." },
  { "static String TalendString.checkCDATAForXML(String text)", .run = escape_xml, .variant = TRUE },
  { "static String TalendString.addEscapeChars(String text, char escape)", .run = escape,
    .help = "With `escape` before all but letters, digits, `_` and white space." },
  { "static String TalendString.unionString(String? separator, Object... values)", .run = unite,
    .help = "The values, with the separator between them." },
  { "static String TalendString.getAsciiRandomString(int length)", .run = random_string, MR_RANDOM,
    .help = "Random letters and digits." },
  { "static boolean Relational.ISNULL(Object? value)", .run = mr_test_null, .variant = TRUE,
    .help = "Whether it is null; the second as 1 or 0." },
  { "static int Relational.isNull(Object? value)", .run = null_as_number },
  { "static boolean Relational.NOT(boolean value)", .run = negate, .help = "The opposite." },
  { 0 },
};
