/* StringUtils and WordUtils: the common part of Apache Commons Lang's, and of Talend's class of the first
 * name. All take null. */
#include "engine/data/letters.h"
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"

enum { NEGATED = 1 };
enum { BEFORE = 0, AFTER = 1, OF_LAST = 2, NEITHER = -1 };
enum { FIRST_MARK = 0x300, LAST_MARK = 0x36f, STROKED_L = 0x141 };

#define TEXT(i) MR_TEXT_OR (i, mr_text_empty)

static gboolean
is_all (MrText text, gboolean (*test) (gunichar))
{
  for (const char *at = text.data, *end = at + text.size; at < end;)
    if (!test (mr_utf8_next (&at, end)))
      return FALSE;
  return TRUE;
}

static MrValue
null_if_empty (MrText text)
{
  return text.size ? mr_text_value (text) : MR_NULL;
}

static gint64
length_of (MrText text)
{
  return (gint64) mr_utf16_length (text);
}

/* Negative places count from the end, and all are kept within the text. */
static MrText
part_of (MrCall *call, MrText text, gint64 begin, gint64 end)
{
  gint64 length = length_of (text);

  begin = CLAMP (begin < 0 ? begin + length : begin, 0, length);
  end = CLAMP (end < 0 ? end + length : end, begin, length);
  return mr_call_substring (call, text, begin, end);
}

static MrText
beside (MrCall *call, MrText text, gint64 side)
{
  if (MR_IS_NULL (1) || (side & OF_LAST && MR_TEXT (1).size == 0))
    return side & AFTER ? mr_text_empty : text;

  gint64 place = side & OF_LAST ? mr_call_last_index_of (call, text, MR_TEXT (1), G_MAXINT32)
                                : mr_call_index_of (call, text, MR_TEXT (1), 0);
  if (place < 0)
    return side & AFTER ? mr_text_empty : text;
  return side & AFTER ? part_of (call, text, place + length_of (MR_TEXT (1)), G_MAXINT32)
                      : part_of (call, text, 0, place);
}

static MrValue
enclosed (MrCall *call, MrText text, MrText open, MrText close)
{
  gint64 start = mr_call_index_of (call, text, open, 0);
  gint64 end = start < 0 ? -1 : mr_call_index_of (call, text, close, start += length_of (open));

  return end < 0 ? MR_NULL : mr_text_value (part_of (call, text, start, end));
}

/* The variant is the side. */
static gboolean
has_at_end (MrCall *call, MrText text, MrText part)
{
  return text.size >= part.size
         && memcmp (text.data + (call->function->variant == AFTER ? text.size - part.size : 0), part.data,
                    part.size)
                == 0;
}

static MrText
without_end (MrCall *call, MrText text, MrText part)
{
  gsize size = has_at_end (call, text, part) ? part.size : 0;

  return (MrText){ text.data + (call->function->variant == AFTER ? 0 : size), text.size - size };
}

static gint64
count_in (MrText text, MrText part)
{
  gint64 count = 0;

  for (const char *at = text.data; part.size && (at = mr_text_find (at, text.data + text.size, part));
       at += part.size)
    count++;
  return count;
}

/* Argument `i`, a String or a char. */
static MrText
text_or_char (MrCall *call, guint i)
{
  return i < call->n_args && !MR_IS_NULL (i) ? mr_call_to_string (call, MR_VALUE (i)) : mr_text_empty;
}

static MrText
repeated (MrCall *call)
{
  MrBuilder text = { .arena = call->arena };

  mr_builder_repeat (&text, text_or_char (call, 0), MR_INT (1));
  return mr_call_finish (call, &text);
}

static MrText
repeated_apart (MrCall *call)
{
  MrBuilder text = { .arena = call->arena }, further = text;

  mr_builder_add (&further, TEXT (1));
  mr_builder_add (&further, MR_TEXT (0));
  text.too_long = further.too_long && MR_INT (2) > 1;
  mr_builder_repeat (&text, MR_TEXT (0), MR_INT (2) > 0);
  mr_builder_repeat (&text, mr_builder_finish (&further), MR_INT (2) - 1);
  return mr_call_finish (call, &text);
}

static MrText
reversed (MrCall *call, MrText text)
{
  char *out = mr_arena_bytes (call->arena, text.size) + text.size;

  for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char (at))
    out = memcpy (out - g_utf8_skip[(guint8) *at], at, g_utf8_skip[(guint8) *at]);
  return (MrText){ out, text.size };
}

/* The variant is 'C' or 'u' for the first character, and 's' to swap the case of all. */
static MrText
recased (MrCall *call, MrText text, gint64 how)
{
  MrBuilder result = { .arena = call->arena };
  const char *at = text.data, *end = at + text.size;

  while (at < end && (how == 's' || at == text.data)) {
    gunichar c = mr_utf8_next (&at, end);

    mr_builder_add_char (&result, how == 'C' || (how == 's' && mr_char_is_lower (c)) ? mr_char_to_upper (c)
                                                                                     : mr_char_to_lower (c));
  }
  mr_builder_add (&result, (MrText){ at, end - at });
  return mr_call_finish (call, &result);
}

/* The variant says whether one space stays between words. */
static MrText
without_spaces (MrCall *call, MrText text)
{
  MrBuilder result = { .arena = call->arena };
  gboolean after_space = FALSE;

  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);
    gboolean is_space = mr_char_is_whitespace (c);

    mr_builder_repeat (&result, mr_text_of (" "),
                       call->function->variant && after_space && !is_space && result.size);
    if (!is_space)
      mr_builder_add_char (&result, c);
    after_space = is_space;
  }
  return mr_call_finish (call, &result);
}

static MrText
rotated (MrCall *call, MrText text)
{
  gint64 length = length_of (text), kept = length > 0 ? mr_floor_modulo (-MR_INT (1), length) : 0;
  MrBuilder result = { .arena = call->arena };

  mr_builder_add (&result, part_of (call, text, kept, G_MAXINT32));
  mr_builder_add (&result, part_of (call, text, 0, kept));
  return mr_call_finish (call, &result);
}

static gboolean
contains_in_any_case (MrCall *call)
{
  return mr_call_index_of (call, mr_call_change_case (call, MR_TEXT (0), FALSE),
                           mr_call_change_case (call, MR_TEXT (1), FALSE), 0)
         >= 0;
}

/* Whether the character is one of argument 1, or with none is white space. */
static gboolean
is_stripped (MrCall *call, gunichar c)
{
  if (call->n_args < 2 || MR_IS_NULL (1))
    return mr_char_is_whitespace (c);
  return mr_call_index_of (call, MR_TEXT (1), mr_call_char_text (call, c), 0) >= 0;
}

/* The variant is the side that is kept, if any is. */
static MrText
stripped (MrCall *call, MrText text)
{
  const char *end = text.data + text.size, *first = NULL, *last = text.data;

  for (const char *at = text.data, *here = at; at < end; here = at)
    if (!is_stripped (call, mr_utf8_next (&at, end))) {
      first = first ? first : here;
      last = at;
    }
  if (!first)
    return mr_text_empty;
  first = call->function->variant == BEFORE ? text.data : first;
  return (MrText){ first, (call->function->variant == AFTER ? end : last) - first };
}

static MrText
without_marks (MrCall *call, MrText text)
{
  MrBuilder result = { .arena = call->arena };

  text = mr_call_normalize (call, text, mr_text_of ("NFD"));
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);

    if (c < FIRST_MARK || c > LAST_MARK)
      mr_builder_add_char (&result, c == STROKED_L ? 'L' : c == STROKED_L + 1 ? 'l' : c);
  }
  return mr_call_finish (call, &result);
}

static MrText
with_capital_words (MrCall *call, MrText text)
{
  MrBuilder result = { .arena = call->arena };
  gboolean starts_word = TRUE;

  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gunichar c = mr_utf8_next (&at, end);

    mr_builder_add_char (&result, starts_word ? mr_char_to_title (c) : c);
    starts_word = mr_char_is_whitespace (c);
  }
  return mr_call_finish (call, &result);
}

static MrText
abbreviated (MrCall *call, MrText text, gint64 width)
{
  const MrText dots = mr_text_of ("...");
  MrBuilder result = { .arena = call->arena };

  if (text.size && width <= (gint64) dots.size)
    mr_call_fail (call, "Minimum abbreviation width is 4");
  if (length_of (text) <= MAX (width, 0))
    return text;
  mr_builder_add (&result, part_of (call, text, 0, width - (gint64) dots.size));
  mr_builder_add (&result, dots);
  return mr_call_finish (call, &result);
}

static MrText
joined (MrCall *call, MrObject *elements)
{
  MrBuilder result = { .arena = call->arena };
  gsize count = 0;

  MR_EACH_ELEMENT (element, elements)
  {
    mr_builder_repeat (&result, text_or_char (call, 1), count++ > 0);
    if (!element.null)
      mr_value_describe (call, element, &result);
  }
  return mr_call_finish (call, &result);
}

#define VARIANT call->function->variant
#define BOTH_THERE (!MR_IS_NULL (0) && !MR_IS_NULL (1))
#define BOTH_NULL (MR_IS_NULL (0) && MR_IS_NULL (1))

MR_FUNCTION (is_empty, flags, (TEXT (0).size == 0) != VARIANT)
MR_FUNCTION (is_blank, flags, is_all (TEXT (0), mr_char_is_whitespace) != VARIANT)
MR_FUNCTION (consists, flags, TEXT (0).size &&is_all (MR_TEXT (0), call->function->of_char))
MR_FUNCTION (length, ints, length_of (TEXT (0)))
MR_FUNCTION (trim, texts, mr_text_trim (TEXT (0)))
MR_VALUE_FUNCTION (trim_to_null, null_if_empty (mr_text_trim (TEXT (0))))
MR_VALUE_FUNCTION (if_null, !MR_IS_NULL (0)    ? MR_VALUE (0)
                            : call->n_args > 1 ? MR_VALUE (1)
                                               : mr_text_value (mr_text_empty))
MR_VALUE_FUNCTION (if_empty, MR_VALUE (TEXT (0).size == 0))
MR_VALUE_FUNCTION (if_blank, MR_VALUE (is_all (TEXT (0), mr_char_is_whitespace)))
MR_FUNCTION (equals_in_any_case, flags,
             BOTH_THERE ? mr_compare_ignoring_case (MR_TEXT (0), MR_TEXT (1)) == 0 : BOTH_NULL)
MR_FUNCTION (contains, flags,
             BOTH_THERE
                 && (VARIANT ? contains_in_any_case (call)
                             : mr_call_index_of (call, MR_TEXT (0), MR_TEXT (1), 0) >= 0))
MR_FUNCTION (has_end, flags, BOTH_THERE ? has_at_end (call, MR_TEXT (0), MR_TEXT (1)) : BOTH_NULL)
MR_FUNCTION (count, ints, count_in (TEXT (0), text_or_char (call, 1)))
MR_FUNCTION (substring, texts, part_of (call, MR_TEXT (0), MR_INT (1), MR_INT_OR (2, G_MAXINT32)))
MR_FUNCTION (left, texts, part_of (call, MR_TEXT (0), 0, MAX (MR_INT (1), 0)))
MR_FUNCTION (right, texts,
             MR_INT (1) > 0 ? part_of (call, MR_TEXT (0), -MR_INT (1), G_MAXINT32) : mr_text_empty)
MR_FUNCTION (cut, texts, beside (call, MR_TEXT (0), VARIANT))
MR_VALUE_FUNCTION (between, BOTH_THERE && !MR_IS_NULL (2)
                                ? enclosed (call, MR_TEXT (0), MR_TEXT (1), MR_TEXT (2))
                                : MR_NULL)
MR_FUNCTION (remove_end, texts, without_end (call, MR_TEXT (0), TEXT (1)))
MR_FUNCTION (replace, texts,
             TEXT (1).size && (call->n_args < 3 || !MR_IS_NULL (2))
                 ? mr_call_replace (call, MR_TEXT (0), MR_TEXT (1), TEXT (2))
                 : MR_TEXT (0))
MR_FUNCTION (delete_char, texts, mr_call_replace (call, MR_TEXT (0), text_or_char (call, 1), mr_text_empty))
MR_FUNCTION (pad, texts,
             mr_call_pad (call, MR_TEXT (0), MR_INT (1), text_or_char (call, 2), VARIANT == AFTER))
MR_FUNCTION (repeat, texts, repeated (call))
MR_FUNCTION (repeat_apart, texts, repeated_apart (call))
MR_FUNCTION (reverse, texts, reversed (call, MR_TEXT (0)))
MR_FUNCTION (rotate, texts, rotated (call, MR_TEXT (0)))
MR_FUNCTION (recase, texts, recased (call, MR_TEXT (0), VARIANT))
MR_FUNCTION (squeeze, texts, without_spaces (call, MR_TEXT (0)))
MR_FUNCTION (strip, texts, stripped (call, MR_TEXT (0)))
MR_FUNCTION (strip_accents, texts, without_marks (call, MR_TEXT (0)))
MR_FUNCTION (abbreviate, texts, abbreviated (call, MR_TEXT (0), MR_INT (1)))
MR_FUNCTION (join, texts, joined (call, MR_OBJECT (MrObject, 0)))
MR_FUNCTION (join_array, texts, joined (call, &mr_list_on_array (call, MR_OBJECT (MrArray, 0))->object))
MR_FUNCTION (capitalize_words, texts,
             with_capital_words (call,
                                 VARIANT ? mr_call_change_case (call, MR_TEXT (0), FALSE) : MR_TEXT (0)))

#define KEEPS_NULL .flags = MR_FUNCTION_KEEPS_NULL
#define TEST(rest) "static boolean StringUtils." rest
#define STRING(rest) "static String StringUtils." rest

const MrFunction mr_string_utils_functions[] = {
  { TEST ("isEmpty(String? text)"), .run = is_empty, .help = "As in Apache Commons Lang 3." },
  { TEST ("isNotEmpty(String? text)"), .run = is_empty, .variant = NEGATED },
  { TEST ("isBlank(String? text)"), .run = is_blank },
  { TEST ("isNotBlank(String? text)"), .run = is_blank, .variant = NEGATED },
  { TEST ("isNumeric(String? text)"), .run = consists, .of_char = g_unichar_isdigit },
  { TEST ("isAlpha(String? text)"), .run = consists, .of_char = g_unichar_isalpha },
  { TEST ("isAlphanumeric(String? text)"), .run = consists, .of_char = mr_char_is_letter_or_digit },
  { TEST ("equals(String? a, String? b)"), .run = mr_equals },
  { TEST ("equalsIgnoreCase(String? a, String? b)"), .run = equals_in_any_case },
  { TEST ("contains(String? text, String? part)"), .run = contains },
  { TEST ("containsIgnoreCase(String? text, String? part)"), .run = contains, .variant = TRUE },
  { TEST ("startsWith(String? text, String? part)"), .run = has_end, .variant = BEFORE },
  { TEST ("endsWith(String? text, String? part)"), .run = has_end, .variant = AFTER },
  { "static int StringUtils.length(String? text)", .run = length },
  { "static int StringUtils.countMatches(String? text, T? part)", .run = count, .types = "String char" },
  { STRING ("defaultString(String? text)"), .run = if_null, .help = "The same." },
  { STRING ("defaultString(String? text, String? otherwise)"), .run = if_null },
  { STRING ("defaultIfEmpty(String? text, String? otherwise)"), .run = if_empty },
  { STRING ("defaultIfBlank(String? text, String? otherwise)"), .run = if_blank },
  { STRING ("trim(String? text)"), .run = trim, KEEPS_NULL },
  { STRING ("trimToEmpty(String? text)"), .run = trim },
  { STRING ("trimToNull(String? text)"), .run = trim_to_null },
  { STRING ("deleteWhitespace(String? text)"), .run = squeeze, KEEPS_NULL },
  { STRING ("normalizeSpace(String? text)"), .run = squeeze, .variant = TRUE, KEEPS_NULL },
  { STRING ("substring(String? text, int begin)"), .run = substring, KEEPS_NULL },
  { STRING ("substring(String? text, int begin, int end)"), .run = substring, KEEPS_NULL },
  { STRING ("left(String? text, int count)"), .run = left, KEEPS_NULL },
  { STRING ("right(String? text, int count)"), .run = right, KEEPS_NULL },
  { STRING ("substringBefore(String? text, String? mark)"), .run = cut, .variant = BEFORE, KEEPS_NULL },
  { STRING ("substringAfter(String? text, String? mark)"), .run = cut, .variant = AFTER, KEEPS_NULL },
  { STRING ("substringBeforeLast(String? text, String? mark)"), .run = cut, .variant = OF_LAST, KEEPS_NULL },
  { STRING ("substringAfterLast(String? text, String? mark)"), .run = cut, .variant = AFTER | OF_LAST,
    KEEPS_NULL },
  { STRING ("substringBetween(String? text, String? open, String? close)"), .run = between },
  { STRING ("removeStart(String? text, String? part)"), .run = remove_end, .variant = BEFORE, KEEPS_NULL },
  { STRING ("removeEnd(String? text, String? part)"), .run = remove_end, .variant = AFTER, KEEPS_NULL },
  { STRING ("remove(String? text, String? part)"), .run = replace, KEEPS_NULL },
  { STRING ("replace(String? text, String? part, String? replacement)"), .run = replace, KEEPS_NULL },
  { STRING ("leftPad(String? text, int length)"), .run = pad, .variant = BEFORE, KEEPS_NULL },
  { STRING ("leftPad(String? text, int length, T? filler)"), .run = pad, .variant = BEFORE,
    .types = "String char", KEEPS_NULL },
  { STRING ("rightPad(String? text, int length)"), .run = pad, .variant = AFTER, KEEPS_NULL },
  { STRING ("rightPad(String? text, int length, T? filler)"), .run = pad, .variant = AFTER,
    .types = "String char", KEEPS_NULL },
  { STRING ("repeat(T? text, int count)"), .run = repeat, .types = "String char", KEEPS_NULL },
  { STRING ("repeat(String? text, String? between, int count)"), .run = repeat_apart, KEEPS_NULL },
  { STRING ("reverse(String? text)"), .run = reverse, KEEPS_NULL },
  { STRING ("rotate(String? text, int shift)"), .run = rotate, KEEPS_NULL },
  { STRING ("upperCase(String? text)"), .run = mr_change_case, .variant = 'a', KEEPS_NULL },
  { STRING ("lowerCase(String? text)"), .run = mr_change_case, .variant = 'A', KEEPS_NULL },
  { STRING ("capitalize(String? text)"), .run = recase, .variant = 'C', KEEPS_NULL },
  { STRING ("uncapitalize(String? text)"), .run = recase, .variant = 'u', KEEPS_NULL },
  { STRING ("swapCase(String? text)"), .run = recase, .variant = 's', KEEPS_NULL },
  { STRING ("strip(String? text)"), .run = strip, .variant = NEITHER, KEEPS_NULL },
  { STRING ("strip(String? text, String? characters)"), .run = strip, .variant = NEITHER, KEEPS_NULL },
  { STRING ("stripStart(String? text, String? characters)"), .run = strip, .variant = AFTER, KEEPS_NULL },
  { STRING ("stripEnd(String? text, String? characters)"), .run = strip, .variant = BEFORE, KEEPS_NULL },
  { STRING ("stripAccents(String? text)"), .run = strip_accents, KEEPS_NULL },
  { STRING ("abbreviate(String? text, int width)"), .run = abbreviate, KEEPS_NULL },
  { STRING ("join(Iterable? elements, T? between)"), .run = join, .types = "String char", KEEPS_NULL },
  { STRING ("join(E[]? elements, T? between)"), .run = join_array, .types = "String char", KEEPS_NULL },
  { "static String WordUtils.capitalize(String? text)", .run = capitalize_words, KEEPS_NULL },
  { "static String WordUtils.capitalizeFully(String? text)", .run = capitalize_words, .variant = TRUE,
    KEEPS_NULL },
  { STRING ("EMPTY"), .run = mr_give_word, .word = "" },
  { STRING ("valueOf(Object? value)"), .run = mr_to_string, KEEPS_NULL, .help = "As in Talend's class." },
  { STRING ("deleteChar(String text, char c)"), .run = delete_char },
  { 0 },
};
