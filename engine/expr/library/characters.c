/* Strings as characters: char arrays, code points, regions and Normalizer. */
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"
#include "engine/expr/objects/array.h"

static MrValue
array_of (MrCall *call, MrText text)
{
  MrArray *array = mr_array_new (call, call->kind, (gint64) mr_utf16_length (text));

  text = mr_utf16_split_pairs (text, call->arena);

  const char *at = text.data;
  for (gsize i = 0; i < array->length; i++)
    mr_array_set (call, array, i, mr_whole_value (MR_TYPE_CHAR, mr_utf8_next (&at, text.data + text.size)));
  return mr_object_value (array);
}

static MrText
text_of (MrCall *call, const MrArray *array)
{
  gint64 first = MR_INT_OR (1, 0), count = MR_INT_OR (2, (gint64) array->length);
  MrBuilder text = { .arena = call->arena };

  if (first < 0 || count < 0 || first + count > (gint64) array->length)
    count = mr_call_throw (call, "StringIndexOutOfBoundsException", "offset %d, count %d, length %zu",
                           (int) first, (int) count, array->length);
  for (gint64 i = first; i < first + count; i++)
    mr_builder_add_char (&text, mr_array_peek (array, i).integer);
  return mr_call_finish (call, &text);
}

static gint64
point_at (MrCall *call, MrText text, gint64 index)
{
  text = mr_call_substring (call, text, index,
                            MAX (MIN (index + 2, (gint64) mr_utf16_length (text)), index + 1));
  return text.size ? mr_utf8_next (&text.data, text.data + text.size) : 0;
}

static gboolean
has_region (MrText text, gint64 start, gint64 length)
{
  return start >= 0 && start + length <= (gint64) mr_utf16_length (text);
}

/* The arguments from `i` on are the offset, the other text, its offset, and the length. */
static gboolean
regions_match (MrCall *call, guint i, gboolean any_case)
{
  gint64 length = MR_INT (i + 3);

  if (!has_region (MR_TEXT (0), MR_INT (i), length) || !has_region (MR_TEXT (i + 1), MR_INT (i + 2), length))
    return FALSE;
  if (length <= 0)
    return TRUE;

  MrText a = mr_call_substring (call, MR_TEXT (0), MR_INT (i), MR_INT (i) + length);
  MrText b = mr_call_substring (call, MR_TEXT (i + 1), MR_INT (i + 2), MR_INT (i + 2) + length);
  return any_case ? mr_compare_ignoring_case (a, b) == 0 : mr_text_equal (a, b);
}

static MrText
of_code_point (MrCall *call, gint64 point)
{
  return mr_call_char_text (call,
                            point >= 0 && point <= 0x10FFFF
                                ? point
                                : mr_call_fail (call, "Not a valid Unicode code point: 0x%X", (guint) point));
}

static const MrClass form_class = { "java.text", "Normalizer.Form", MR_WORD_CLASS };

/* GLib stops at a NUL or a lone surrogate, so those are passed over. */
MrText
mr_call_normalize (MrCall *call, MrText text, MrText form)
{
  static const GNormalizeMode modes[] = { G_NORMALIZE_NFD, G_NORMALIZE_NFC, G_NORMALIZE_NFKD,
                                          G_NORMALIZE_NFKC };
  GNormalizeMode mode =
      modes[mr_text_among (form, (const char *const[]){ "NFD", "NFC", "NFKD", "NFKC", NULL }) & 3];
  MrBuilder result = { .arena = call->arena };

  if (mr_text_is_ascii (text))
    return text;
  for (const char *at = text.data, *end = at + text.size, *stop; at < end; at = stop) {
    g_utf8_validate_len (at, end - at, &stop);

    g_autofree char *part = g_utf8_normalize (at, stop - at, mode);
    mr_builder_add (&result, mr_text_of (part));
    if (stop < end)
      mr_builder_add_char (&result, mr_utf8_next (&stop, end));
  }
  return mr_call_finish (call, &result);
}

/* When it ignores case, Java looks at the other text only if this one has such a region. */
static gboolean
matches_null (MrCall *call)
{
  if (!MR_FLAG (1) || (MR_INT (4) >= 0 && has_region (MR_TEXT (0), MR_INT (2), MR_INT (5))))
    mr_call_throw (call, "NullPointerException", "the other text is null");
  return FALSE;
}

MR_VALUE_FUNCTION (to_array, array_of (call, MR_TEXT (0)))
MR_VALUE_FUNCTION (point_to_array, array_of (call, of_code_point (call, MR_INT (0))))
MR_FUNCTION (point_to_text, texts, of_code_point (call, MR_INT (0)))
MR_FUNCTION (from_array, texts, text_of (call, MR_OBJECT (MrArray, 0)))
MR_FUNCTION (code_point, ints, point_at (call, MR_TEXT (0), MR_INT (1)))
MR_FUNCTION (count_points, ints,
             (gint64) mr_text_length (mr_call_substring (call, MR_TEXT (0), MR_INT (1), MR_INT (2))))
MR_FUNCTION (region_matches, flags,
             call->n_args == 5 ? regions_match (call, 1, FALSE)
             : MR_IS_NULL (3)  ? matches_null (call)
                               : regions_match (call, 2, MR_FLAG (1)))
MR_FUNCTION (content_equals, flags, mr_text_equal (MR_TEXT (0), mr_call_to_string (call, MR_VALUE (1))))
MR_FUNCTION (normalize, texts, mr_call_normalize (call, MR_TEXT (0), mr_word_text (MR_OBJECT (MrObject, 1))))

#define FORM(name)                                                                                           \
  {                                                                                                          \
    "static Normalizer.Form Normalizer.Form." name, .run = mr_give_word, .word = (name)                      \
  }

const MrFunction mr_character_functions[] = {
  { "char[] String.toCharArray()", .run = to_array, .help = "To and from its UTF-16 units." },
  { "new String(char[] units)", .run = from_array },
  { "new String(char[] units, int offset, int count)", .run = from_array },
  { "static String String.valueOf(char[] units)", .run = from_array },
  { "static String String.valueOf(char[] units, int offset, int count)", .run = from_array },
  { "static String String.copyValueOf(char[] units)", .run = from_array },
  { "int String.codePointAt(int index)", .run = code_point,
    .help = "Characters by their numbers, also past U+FFFF." },
  { "int String.codePointCount(int begin, int end)", .run = count_points },
  { "static char[] Character.toChars(int point)", .run = point_to_array },
  { "static String Character.toString(int point)", .run = point_to_text },
  { "boolean String.contentEquals(Object text)", .run = content_equals,
    .help = "Whether all of both, or a part of each, is the same." },
  { "boolean String.regionMatches(int offset, String other, int otherOffset, int length)",
    .run = region_matches },
  { "boolean String.regionMatches(boolean ignoreCase, int offset, String? other, int otherOffset, int "
    "length)",
    .run = region_matches },
  { "static String Normalizer.normalize(String text, Normalizer.Form form)", .run = normalize,
    .help = "With accents apart from their letters, or joined to them." },
  { "class Normalizer.Form", .declares = &form_class },
  FORM ("NFD"),
  FORM ("NFC"),
  FORM ("NFKD"),
  FORM ("NFKC"),
  { 0 },
};
