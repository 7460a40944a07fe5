#include "formats/cobol/layout/talend.h"

#include "engine/data/error.h"
#include "engine/io/input.h"
#include "formats/cobol/layout/copybook.h"

#include <libxml/parser.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlParserCtxt, xmlFreeParserCtxt)

/* Type codes */

static const char *
nines (gint64 count, MrArena *arena)
{
  return count > 0 ? mr_arena_printf (arena, "9(%" G_GINT64_FORMAT ")", count) : "";
}

static const char *
number_picture (const MrTalendType *type, gint64 digits, MrArena *arena)
{
  const char *sign = type->has_sign ? "S" : "";
  gint64 decimals = type->decimals;

  if (decimals <= 0 || (!type->implied_decimal && *type->code != '9'))
    return mr_arena_printf (arena, "%s%s", sign, nines (digits, arena));
  if (!type->implied_decimal)
    return mr_arena_printf (arena, "%s%s.%s", sign, nines (digits - decimals - 1, arena),
                            nines (decimals, arena));
  if (decimals > digits)
    return mr_arena_printf (arena, "%sP(%" G_GINT64_FORMAT ")%s", sign, decimals - digits,
                            nines (digits, arena));
  return mr_arena_printf (arena, "%s%sV%s", sign, nines (digits - decimals, arena), nines (decimals, arena));
}

static void
describe_float (MrEntry *entry, char code, MrArena *arena)
{
  MrLayoutOptions *options = mr_arena_array (arena, MrLayoutOptions, 1);

  *options = entry->options ? *entry->options : mr_layout_options_unset;
  if (code == '7' || code == '8')
    options->byte_order = MR_BYTE_ORDER_LITTLE;
  entry->options = options;
  entry->usage = mr_usage_find (code == '1' || code == '7' ? "FLOAT-SHORT" : "FLOAT-LONG");
}

gboolean
mr_talend_describe (MrEntry *entry, const MrTalendType *type, MrArena *arena, GError **error)
{
  enum { WIDEST_BINARY = 16 };
  static const MrUsage raw = { "bytes", .kind = MR_USAGE_BYTES };
  char code = strlen (type->code) == 1 ? g_ascii_toupper (*type->code) : '?';

  if (!strchr ("X93B1278TH", code))
    return mr_fail (error, MR_ERROR_INVALID, "unknown type code \"%s\". Known: X, 9, 3, B, 1, 2, 7, 8, T, H",
                    type->code);
  if (strchr ("1278", code)) {
    describe_float (entry, code, arena);
    return type->size <= 0 || type->size == entry->usage->size
           || mr_fail (error, MR_ERROR_INVALID, "type code %c has %u bytes", code, entry->usage->size);
  }
  if (type->size < 1 || type->size > (code == 'B' ? WIDEST_BINARY : MR_LONGEST_LAYOUT))
    return mr_fail (error, MR_ERROR_INVALID, "type code %c needs a size from 1 to %d bytes", code,
                    code == 'B' ? WIDEST_BINARY : MR_LONGEST_LAYOUT);

  entry->size = type->size;
  if (code == 'X') {
    entry->picture = mr_arena_printf (arena, "X(%u)", entry->size);
  } else if (code == '9') {
    entry->picture = number_picture (type, type->size, arena);
  } else if (code == '3') {
    gint64 digits = 2 * type->size - 1;

    entry->picture = number_picture (type, digits == MR_MOST_DIGITS + 1 ? MR_MOST_DIGITS : digits, arena);
    entry->usage = mr_usage_find ("COMP-3");
  } else if (code == 'B') {
    /* As many digits as the bytes can always hold. */
    entry->picture = number_picture (type, (8 * type->size - 1) * 3 / 10, arena);
    entry->usage = mr_usage_find ("COMP");
  } else {
    entry->usage = &raw;
    entry->hexadecimal = code == 'H';
  }
  return TRUE;
}

/* xc2j files */

typedef struct {
  MrDraft *draft;
  const char *path;
  GError **error;
} Reader;

static gboolean
is_element (const xmlNode *node, const char *name)
{
  return node->type == XML_ELEMENT_NODE && g_str_equal (node->name, name);
}

/* NULL if it is absent or empty. */
static const char *
attribute (const Reader *reader, const xmlNode *node, const char *name)
{
  xmlChar *value = xmlGetProp (node, BAD_CAST name);
  const char *copy = value && *value ? mr_arena_printf (reader->draft->arena, "%s", value) : NULL;

  xmlFree (value);
  return copy;
}

static const char *
place_of (const Reader *reader, const xmlNode *node)
{
  return mr_arena_printf (reader->draft->arena, "%s:%ld", reader->path, xmlGetLineNo (node));
}

/* For one whose value is a word or a number, around which spaces mean nothing. */
static const char *
stripped_attribute (const Reader *reader, const xmlNode *node, const char *name)
{
  char *text = (char *) attribute (reader, node, name);

  return text && *g_strstrip (text) ? text : NULL;
}

/* A name in the wrong case would be passed over, and an amount read without its decimal places. */
static gboolean
check_case (const Reader *reader, const xmlNode *node, const xmlChar *name)
{
  static const char *const known[] = {
    "RecordFormat",
    "ConversionTable",
    "distinguishFieldSize",
    "newLineSize",
    "distinguishFieldValue",
    "cobolRecordName",
    "Name",
    "Type",
    "Size",
    "Decimal",
    "Occurs",
    "DependingOn",
    "Signed",
    "ImpliedDecimal",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_ascii_strcasecmp ((const char *) name, known[i]) == 0 && !g_str_equal (name, known[i]))
      return mr_fail (reader->error, MR_ERROR_INVALID, "%s: %s must be written %s", place_of (reader, node),
                      name, known[i]);
  return TRUE;
}

static gboolean
check_names (const Reader *reader, xmlNode *node)
{
  for (const xmlAttr *each = node->properties; each; each = each->next)
    if (!check_case (reader, node, each->name))
      return FALSE;
  for (xmlNode *child = xmlFirstElementChild (node); child; child = xmlNextElementSibling (child))
    if (!check_case (reader, child, child->name) || !check_names (reader, child))
      return FALSE;
  return TRUE;
}

/* Leaves `*number` as it is if the attribute is absent. */
static gboolean
read_number (const Reader *reader, const xmlNode *node, const char *name, gint64 *number)
{
  const char *text = stripped_attribute (reader, node, name);

  return !text || g_ascii_string_to_signed (text, 10, 0, MR_LONGEST_LAYOUT, number, NULL)
         || mr_fail (reader->error, MR_ERROR_INVALID, "%s: %s must be a number from 0 to %d, not \"%s\"",
                     place_of (reader, node), name, MR_LONGEST_LAYOUT, text);
}

/* One that is absent is true. */
static gboolean
read_flag (const Reader *reader, const xmlNode *node, const char *name, gboolean *flag)
{
  const char *text = stripped_attribute (reader, node, name);

  *flag = !text || g_ascii_strcasecmp (text, "true") == 0 || g_str_equal (text, "1");
  return *flag || g_ascii_strcasecmp (text, "false") == 0 || g_str_equal (text, "0")
         || mr_fail (reader->error, MR_ERROR_INVALID, "%s: %s must be true or false, not \"%s\"",
                     place_of (reader, node), name, text);
}

static gboolean
starts_record (const xmlNode *node)
{
  for (; !is_element (node, "RecordFormat"); node = node->parent)
    if (xmlPreviousElementSibling ((xmlNode *) node))
      return FALSE;
  return TRUE;
}

static gboolean
describe_field (const Reader *reader, const xmlNode *node, MrEntry *entry)
{
  const char *code = stripped_attribute (reader, node, "Type");
  MrTalendType type = { .code = code ? code : "X", .size = MR_UNSET };

  if (!read_flag (reader, node, "ImpliedDecimal", &type.implied_decimal)
      || !read_flag (reader, node, "Signed", &type.has_sign)
      || !read_number (reader, node, "Size", &type.size)
      || !read_number (reader, node, "Decimal", &type.decimals))
    return FALSE;
  /* Here the size of a packed number is in digits. */
  if (g_str_equal (type.code, "3") && type.size > 0)
    type.size = type.size / 2 + 1;
  /* Talend's library heeds the flag only for zoned numbers, and for packed ones that it reads. */
  type.implied_decimal |=
      g_str_equal (type.code, "B") || (g_str_equal (type.code, "3") && reader->draft->for_writing);
  /* Text at the start of a record is the code that tells it apart, whatever size it is said to have. */
  if (g_str_equal (type.code, "X") && reader->draft->layout->distinguishing_size && starts_record (node))
    type.size = reader->draft->layout->distinguishing_size;
  if (mr_talend_describe (entry, &type, reader->draft->arena, reader->error))
    return TRUE;
  g_prefix_error (reader->error, "%s: ", entry->where);
  return FALSE;
}

static gboolean read_fields (const Reader *reader, const xmlNode *parent, guint level);

static gboolean
read_field (const Reader *reader, const xmlNode *node, guint level)
{
  const char *name = attribute (reader, node, "Name");
  MrEntry entry = { .level = level,
                    .name = name && g_ascii_strcasecmp (name, "FILLER") != 0 ? name : NULL,
                    .where = place_of (reader, node),
                    .depending_on = attribute (reader, node, "DependingOn") };
  gboolean group = is_element (node, "FieldsGroup");
  gint64 occurs = 1;

  if (!group && !is_element (node, "FieldFormat"))
    return mr_fail (reader->error, MR_ERROR_INVALID, "%s: expected FieldFormat or FieldsGroup, but found %s",
                    entry.where, node->name);
  if (level > MR_LEVEL_DEEPEST)
    return mr_fail (reader->error, MR_ERROR_INVALID, "%s: a record may have %d levels at most", entry.where,
                    MR_LEVEL_DEEPEST);
  if (!read_number (reader, node, "Occurs", &occurs) || (!group && !describe_field (reader, node, &entry)))
    return FALSE;
  if (occurs > 1 || entry.depending_on)
    entry.most = mr_arena_printf (reader->draft->arena, "%" G_GINT64_FORMAT, occurs);
  return mr_draft_add (reader->draft, &entry, reader->error) && read_fields (reader, node, level + 1);
}

static gboolean
read_fields (const Reader *reader, const xmlNode *parent, guint level)
{
  for (const xmlNode *node = parent->children; node; node = node->next)
    if (node->type == XML_ELEMENT_NODE && !read_field (reader, node, level))
      return FALSE;
  return TRUE;
}

static gboolean
read_record (const Reader *reader, const xmlNode *node)
{
  const char *name = attribute (reader, node, "cobolRecordName");
  gboolean distinguished = reader->draft->layout->distinguishing_size > 0;
  MrEntry entry = { .level = MR_LEVEL_RECORD,
                    .name = name ? name : "RECORD",
                    .where = place_of (reader, node),
                    .distinguishing_value =
                        distinguished ? attribute (reader, node, "distinguishFieldValue") : NULL };

  if (distinguished && !entry.distinguishing_value)
    return mr_fail (reader->error, MR_ERROR_INVALID, "%s: %s needs a distinguishFieldValue", entry.where,
                    entry.name);
  return mr_draft_add (reader->draft, &entry, reader->error)
         && read_fields (reader, node, MR_LEVEL_RECORD + 1);
}

static gboolean
read_format (const Reader *reader, xmlNode *root)
{
  MrDraft *draft = reader->draft;
  gint64 distinguishing_size = 0, new_line_size = 0;
  gboolean any = FALSE;

  if (!check_names (reader, root) || !read_number (reader, root, "distinguishFieldSize", &distinguishing_size)
      || !read_number (reader, root, "newLineSize", &new_line_size))
    return FALSE;
  draft->layout->distinguishing_size = distinguishing_size;
  draft->layout->new_line_size = new_line_size;
  if (!draft->options.encoding)
    draft->options.encoding = stripped_attribute (reader, root, "ConversionTable");
  for (const xmlNode *node = root->children; node && is_element (root, "FileFormat"); node = node->next) {
    if (!is_element (node, "RecordFormat"))
      continue;
    if (!read_record (reader, node))
      return FALSE;
    any = TRUE;
  }
  return any
         || mr_fail (reader->error, MR_ERROR_INVALID,
                     "%s is no xc2j file, which has RecordFormat elements in a FileFormat", reader->path);
}

gboolean
mr_xc2j_read (MrDraft *draft, const char *path, GError **error)
{
  g_autoptr (GString) text = mr_input_slurp (path, MR_LARGEST_COPYBOOK, error);

  if (!text)
    return FALSE;

  g_autoptr (xmlParserCtxt) parser = xmlNewParserCtxt ();
  g_autoptr (xmlDoc) document =
      xmlCtxtReadMemory (parser, text->str, (int) text->len, NULL, NULL,
                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES);
  if (document)
    return read_format (&(Reader){ draft, path, error }, xmlDocGetRootElement (document));

  const xmlError *failure = xmlCtxtGetLastError (parser);
  const char *why = failure ? failure->message : "it is empty";
  return mr_fail (error, MR_ERROR_INVALID, "%s:%d: this is not XML: %.*s", path, failure ? failure->line : 1,
                  (int) strcspn (why, "\n"), why);
}
