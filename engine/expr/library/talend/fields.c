/* ParserUtils and FormatterUtils, with which Talend's components read and write fields; and DECODE. */
#include "engine/data/real.h"
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/matcher.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/talend/talend.h"
#include "engine/expr/library/xml.h"
#include "engine/expr/objects/heap.h"

#include <math.h>

static MrText
shown (MrCall *call, MrValue value)
{
  if (value.type == MR_TYPE_DECIMAL)
    return mr_decimal_format (value.decimal, call->arena);
  if (value.type == MR_TYPE_BYTES)
    return mr_call_decode_bytes (call, value.text, mr_text_of ("UTF-8"));
  if (!mr_kind_is_date (value.type))
    return mr_call_to_string (call, value);

  const MrSpelling spelling = mr_talend_spelling (call, MR_TEXT_OR (1, mr_text_of (MR_TALEND_PATTERN)));
  return mr_call_format_date (call, value, &spelling);
}

static MrText
at_scale (MrCall *call, MrDecimal value, gint64 scale)
{
  if (ABS (scale) > MR_DECIMAL_LIMIT)
    mr_call_fail (call, "the scale is past the limit of %d", MR_DECIMAL_LIMIT);
  else
    mr_decimal_round (value, (gint32) scale, MR_ROUND_HALF_UP, call->arena, &value);
  return mr_decimal_format (value, call->arena);
}

static MrText
without_exponent (MrCall *call, MrText text)
{
  return memchr (text.data, 'E', text.size)
             ? mr_decimal_format (mr_call_parse (call, MR_TYPE_DECIMAL, text).decimal, call->arena)
             : text;
}

static MrText
shortest (MrCall *call, MrValue number)
{
  MrText text = mr_call_to_string (call, number);

  if (number.type == MR_TYPE_FLOAT || (number.type == MR_TYPE_DOUBLE && !isfinite (number.real)))
    return without_exponent (call, text);
  mr_decimal_round (mr_call_parse (call, MR_TYPE_DECIMAL, text).decimal, 36, MR_ROUND_HALF_UP, call->arena,
                    &number.decimal);
  return mr_decimal_format (mr_decimal_strip (number.decimal, 0, call->arena), call->arena);
}

/* Argument `i`, a Character or a String of which the first character counts. */
static MrText
separator (MrCall *call, guint i, const char *otherwise)
{
  if (MR_IS_NULL (i) || (call->args[i].column.type == MR_TYPE_STRING && MR_TEXT (i).size == 0))
    return mr_call_text (call, otherwise);
  return mr_call_substring (call, mr_call_to_string (call, MR_VALUE (i)), 0, 1);
}

static MrText
with_separators (MrCall *call, MrText text)
{
  const char *point = memchr (text.data, '.', text.size);
  gsize n_whole = point ? (gsize) (point - text.data) : text.size;
  MrText thousands = separator (call, 1, "");
  MrBuilder result = { .arena = call->arena };

  for (gsize i = 0; i < n_whole; i++) {
    mr_builder_repeat (&result, thousands,
                       i > 0 && (n_whole - i) % 3 == 0 && text.data[i - 1] != '-'
                           && (text.data[i] & 0xC0) != 0x80);
    mr_builder_add (&result, (MrText){ text.data + i, 1 });
  }
  mr_builder_add (&result, mr_call_replace (call, (MrText){ text.data + n_whole, text.size - n_whole },
                                            mr_call_text (call, "."), separator (call, 2, ".")));
  return mr_call_finish (call, &result);
}

static MrText
without_separators (MrCall *call, MrText text)
{
  text = mr_call_replace (call, text, separator (call, 1, ""), mr_text_empty);
  return mr_call_replace (call, text, separator (call, 2, "."), mr_text_of ("."));
}

static gboolean
is_true (MrText text)
{
  return mr_text_equal (text, mr_text_of ("1"))
         || (text.size == 4 && g_ascii_strncasecmp (text.data, "true", 4) == 0);
}

/* The variant says whether a radix may be named, unless an argument does. */
static gint64
whole_of (MrCall *call)
{
  return MR_FLAG_OR (1, call->function->variant)
             ? mr_call_decode (call, MR_TEXT (0))
             : mr_call_parse (call, call->result.type, MR_TEXT (0)).integer;
}

static gint64
first_char (MrCall *call, MrText text)
{
  return g_utf8_get_char (mr_text_to_string (mr_call_substring (call, text, 0, 1), call->arena));
}

/* The type that a primitive or its class has the name of. */
static gboolean
find_type (MrText name, MrType *type, gboolean *is_primitive)
{
  static const struct {
    const char *boxed, *primitive;
    MrType type;
  } types[] = {
    { "Boolean", "boolean", MR_TYPE_BOOLEAN },
    { "Byte", "byte", MR_TYPE_BYTE },
    { "Character", "char", MR_TYPE_CHAR },
    { "Short", "short", MR_TYPE_SHORT },
    { "Integer", "int", MR_TYPE_INT },
    { "Long", "long", MR_TYPE_LONG },
    { "Float", "float", MR_TYPE_FLOAT },
    { "Double", "double", MR_TYPE_DOUBLE },
    { "BigDecimal", NULL, MR_TYPE_DECIMAL },
    { "byte[]", NULL, MR_TYPE_BYTES },
    { "java.util.Date", NULL, MR_TYPE_TIMESTAMP },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    *type = types[i].type;
    *is_primitive = types[i].primitive && mr_text_equal (name, mr_text_of (types[i].primitive));
    if (*is_primitive || mr_text_equal (name, mr_text_of (types[i].boxed)))
      return TRUE;
  }
  return FALSE;
}

static MrValue
read_as (MrCall *call, MrType type, MrText text)
{
  switch (type) {
  case MR_TYPE_BOOLEAN:
    return (MrValue){ .type = type, .integer = is_true (text) };
  case MR_TYPE_CHAR:
    return mr_whole_value (type, first_char (call, text));
  case MR_TYPE_BYTES:
    return (MrValue){ .type = type, .text = text };
  default:
    return mr_call_parse (call, type, text);
  }
}

static MrValue
parsed_as_named (MrCall *call)
{
  const MrText text = MR_TEXT_OR (0, mr_text_empty);
  gboolean is_primitive;
  MrType type;

  if (mr_text_among (MR_TEXT (1), (const char *const[]){ "String", "Object", NULL }) >= 0)
    return MR_VALUE (0);
  if (!find_type (MR_TEXT (1), &type, &is_primitive) || (!text.size && !is_primitive))
    return MR_NULL;
  if (type == MR_TYPE_TIMESTAMP)
    return mr_talend_parse_field (call, MR_TEXT_OR (2, mr_text_of (MR_TALEND_PATTERN)), TRUE);

  /* Text that is no such value gives null. */
  MrCall trial = *call;
  trial.faults = &(MrFaults){ 0 };
  trial.older_faults = 0;
  trial.thrown = NULL;

  MrValue value =
      read_as (&trial, type, text.size ? text : mr_call_text (call, type == MR_TYPE_CHAR ? " " : "0"));
  return trial.faults->count ? MR_NULL : value;
}

/* Only text in brackets has several items. */
static MrValue
parsed_list (MrCall *call)
{
  MrObject *list = mr_object_allocate (call, mr_class_find ("ArrayList"));
  const MrText text = MR_TEXT (0), between = MR_TEXT_OR (1, mr_text_empty);
  MrText items = { (const char *) &text, 1 };

  if (between.size && text.size > 1 && text.data[0] == '[' && text.data[text.size - 1] == ']')
    items = mr_matcher_split (
        mr_matcher_new (call, MR_MATCH_ANYWHERE, between, (MrText){ text.data + 1, text.size - 2 }), -1);
  for (gsize i = 0; i < items.size; i++)
    mr_collection_add (call, list, mr_text_value (((const MrText *) items.data)[i]));
  return mr_object_value (list);
}

static MrText
bracketed (MrCall *call, MrObject *list)
{
  const MrText between = MR_TEXT_OR (1, mr_text_of ("null"));
  MrBuilder text = { .arena = call->arena };
  gsize count = 0;

  mr_builder_add_char (&text, '[');
  MR_EACH_ELEMENT (item, list)
  {
    mr_builder_repeat (&text, between, count++ > 0);
    mr_value_describe (call, item, &text);
  }
  mr_builder_add_char (&text, ']');
  return mr_call_finish (call, &text);
}

static MrText
checked_document (MrCall *call, MrText text)
{
  xmlFreeDoc (mr_call_parse_xml (call, text, "Exception"));
  return text;
}

static gint64
from_seconds (MrCall *call, MrValue seconds)
{
  if (seconds.type == MR_TYPE_STRING)
    seconds = mr_cast_value (call, mr_call_parse (call, MR_TYPE_DECIMAL, seconds.text), MR_TYPE_LONG,
                             MR_CAST_EXACT);
  return mr_call_add_time (call, 0, NULL, (MrTimeStep){ .millis = 1000 }, seconds.integer);
}

/* The arguments are the instance, the value, the default, and pairs, of which the last that matches counts.
 */
static MrValue
as_result (MrCall *call, MrValue value)
{
  if (call->result.type == MR_TYPE_OBJECT || value.null)
    return value;
  return mr_cast_value (call, value, call->result.type, MR_CAST_EXACT);
}

static MrValue
looked_up (MrCall *call)
{
  const MrMapEntry *entry = mr_map_find (call, MR_OBJECT (MrMap, 3), MR_VALUE (1));

  return entry ? as_result (call, mr_cell_get (&entry->value, call->arena)) : MR_VALUE (2);
}

static MrValue
decoded (MrCall *call)
{
  if (call->n_args % 2 == 0)
    mr_call_fail (call, "Parameter searchAndResult should be in pair.");
  for (guint i = call->n_args - 2; i >= 3; i -= 2)
    if (mr_value_equals (call, MR_VALUE (1), MR_VALUE (i)))
      return as_result (call, MR_VALUE (i + 1));
  return MR_VALUE (2);
}

static const MrClass decoder_class = { "routines", "TalendStringUtil", .size = sizeof (MrObject),
                                       .immutable = TRUE };

MR_FUNCTION (format, texts, shown (call, MR_VALUE (0)))
MR_FUNCTION (format_decimal, texts, at_scale (call, MR_DECIMAL (0), MR_INT_OR (1, MR_DECIMAL (0).scale)))
MR_FUNCTION (format_plainly, texts, without_exponent (call, mr_call_to_string (call, MR_VALUE (0))))
MR_FUNCTION (format_shortest, texts, shortest (call, MR_VALUE (0)))
MR_FUNCTION (add_separators, texts, with_separators (call, MR_TEXT (0)))
MR_FUNCTION (drop_separators, texts, without_separators (call, MR_TEXT (0)))
MR_FUNCTION (parse_boolean, flags, is_true (MR_TEXT (0)))
MR_FUNCTION (parse_char, ints, first_char (call, MR_TEXT (0)))
MR_VALUE_FUNCTION (parse_named, parsed_as_named (call))
MR_VALUE_FUNCTION (parse_list, parsed_list (call))
MR_FUNCTION (format_list, texts, bracketed (call, MR_OBJECT (MrObject, 0)))
MR_FUNCTION (parse_document, texts, checked_document (call, MR_TEXT (0)))
MR_FUNCTION (parse_whole, ints, whole_of (call))
MR_FUNCTION (parse_epoch, ints, from_seconds (call, MR_VALUE (0)))
MR_VALUE_FUNCTION (new_decoder, mr_object_value (mr_object_new (call, &decoder_class)))
MR_VALUE_FUNCTION (decode, decoded (call))
MR_VALUE_FUNCTION (look_up, looked_up (call))

#define KEEPS_NULL .flags = MR_FUNCTION_KEEPS_NULL

const MrFunction mr_talend_field_functions[] = {
  { "static String ParserUtils.parseTo_String(String? text)", .run = mr_give_argument,
    .help = "The value that the text spells, or null for null." },
  { "static BigDecimal ParserUtils.parseTo_BigDecimal(String? text)", .run = mr_parse, KEEPS_NULL },
  { "static Double ParserUtils.parseTo_Double(String? text)", .run = mr_parse, KEEPS_NULL },
  { "static double ParserUtils.parseTo_double(String text)", .run = mr_parse },
  { "static Float ParserUtils.parseTo_Float(String? text)", .run = mr_parse, KEEPS_NULL },
  { "static float ParserUtils.parseTo_float(String text)", .run = mr_parse },
  { "static Character ParserUtils.parseTo_Character(String? text)", .run = parse_char, KEEPS_NULL,
    .help = "The first character." },
  { "static char ParserUtils.parseTo_char(String text)", .run = parse_char },
  { "static Boolean ParserUtils.parseTo_Boolean(String? text)", .run = parse_boolean, KEEPS_NULL,
    .help = "Whether it is `1`, or `true` in any case." },
  { "static boolean ParserUtils.parseTo_boolean(String text)", .run = parse_boolean },
  { "static Long ParserUtils.parseTo_Long(String? text)", .run = parse_whole, KEEPS_NULL,
    .help = "A whole number. With `decode`, and by default for a byte, `0x`, `#` and `0` name a radix." },
  { "static Long ParserUtils.parseTo_Long(String? text, boolean decode)", .run = parse_whole, KEEPS_NULL },
  { "static long ParserUtils.parseTo_long(String text)", .run = parse_whole },
  { "static long ParserUtils.parseTo_long(String text, boolean decode)", .run = parse_whole },
  { "static Integer ParserUtils.parseTo_Integer(String? text)", .run = parse_whole, KEEPS_NULL },
  { "static Integer ParserUtils.parseTo_Integer(String? text, boolean decode)", .run = parse_whole,
    KEEPS_NULL },
  { "static int ParserUtils.parseTo_int(String text)", .run = parse_whole },
  { "static int ParserUtils.parseTo_int(String text, boolean decode)", .run = parse_whole },
  { "static Short ParserUtils.parseTo_Short(String? text)", .run = parse_whole, KEEPS_NULL },
  { "static Short ParserUtils.parseTo_Short(String? text, boolean decode)", .run = parse_whole, KEEPS_NULL },
  { "static short ParserUtils.parseTo_short(String text)", .run = parse_whole },
  { "static short ParserUtils.parseTo_short(String text, boolean decode)", .run = parse_whole },
  { "static Byte ParserUtils.parseTo_Byte(String? text)", .run = parse_whole, .variant = TRUE, KEEPS_NULL },
  { "static Byte ParserUtils.parseTo_Byte(String? text, boolean decode)", .run = parse_whole, KEEPS_NULL },
  { "static byte ParserUtils.parseTo_byte(String text)", .run = parse_whole, .variant = TRUE },
  { "static byte ParserUtils.parseTo_byte(String text, boolean decode)", .run = parse_whole },
  { "static Date ParserUtils.parseTo_Date(Long seconds)", .run = parse_epoch,
    .help = "From seconds since 1970." },
  { "static Date ParserUtils.parseTo_Date(String seconds)", .run = parse_epoch },
  { "static Object ParserUtils.parse(String? text, String type, String? pattern)", .run = parse_named,
    .help = "A value of the Java type of that name; null if the text is none, but a bad date is an error." },
  { "static List<String> ParserUtils.parseTo_List(String? text)", .run = parse_list, KEEPS_NULL,
    .help = "From and to `[a;b]`. Text without brackets, or without a separator, is one item." },
  { "static List<String> ParserUtils.parseTo_List(String? text, String? separator)", .run = parse_list,
    KEEPS_NULL },
  { "static String ParserUtils.parseTo_String(List? items, String? separator)", .run = format_list,
    KEEPS_NULL },
  { "static String ParserUtils.parseTo_Document(String? xml)", .run = parse_document, KEEPS_NULL,
    .help = "The text itself, which is what a Document is here, if it is well-formed." },
  { "static String ParserUtils.parseTo_Document(String? xml, boolean ignoreDTD)", .run = parse_document,
    KEEPS_NULL },
  { "static String ParserUtils.parseTo_Document(String? xml, boolean ignoreDTD, String? encoding)",
    .run = parse_document, KEEPS_NULL },
  { "static String ParserUtils.parseTo_Number(String? text, Character? thousands, Character? point)",
    .run = drop_separators, KEEPS_NULL, .help = "A number's text from and to other separators." },
  { "static String FormatterUtils.unformat_Number(String? text, Character? thousands, Character point)",
    .run = drop_separators, KEEPS_NULL },
  { "static String FormatterUtils.format_Number(String? text, Character? thousands, Character? point)",
    .run = add_separators, KEEPS_NULL },
  { "static String FormatterUtils.format_Number(String? text, String? thousands, String? point)",
    .run = add_separators, KEEPS_NULL },
  { "static String FormatterUtils.format(Object? value, String? pattern)", .run = format, KEEPS_NULL,
    .help = "As a field of a file. The pattern is for a date." },
  { "static String FormatterUtils.fm(Object? value, String? pattern)", .run = format, KEEPS_NULL },
  { "static String FormatterUtils.format_BigDecimal(BigDecimal? value, Integer? scale)",
    .run = format_decimal, KEEPS_NULL, .help = "At that scale, rounded half up." },
  { "static String FormatterUtils.formatUnwithE(Object? number)", .run = format_plainly,
    .help = "With no exponent; the second also with no zeros at the end." },
  { "static String FormatterUtils.formatNumber(Object? number)", .run = format_shortest, KEEPS_NULL },
  { "class TalendStringUtil", .declares = &decoder_class,
    .help = "Gives what follows the value in `pairs`, or else `otherwise`." },
  { "new TalendStringUtil()", .run = new_decoder },
  { "V TalendStringUtil.DECODE(K? value, V? otherwise, Object... pairs)", .run = decode },
  { "V TalendStringUtil.DECODE(K? value, V? otherwise, Map pairs)", .run = look_up },
  { 0 },
};
