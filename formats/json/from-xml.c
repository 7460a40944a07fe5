#include "formats/json/from-xml.h"

#include "engine/data/decimal.h"
#include "formats/json/java-text.h"
#include "formats/json/scan.h"
#include "formats/json/writer.h"

typedef struct {
  const MrXmlTree *tree;
  const MrFromXmlStyle *style;
  MrArena *arena;
  GString *out;
} Writer;

/* What an element holds. */
typedef struct {
  guint32 *members; /* the nodes that would be keys */
  guint32 n_members, n_attributes;
  gboolean are_alike; /* all are elements of one name */
  MrText class, type;
} Contents;

static void
put (const Writer *writer, MrText text)
{
  g_string_append_len (writer->out, text.data, (gssize) text.size);
}

/* Values */

static void
put_string (const Writer *writer, MrText text)
{
  MrJsonScanner scanner = mr_json_scanner (text, writer->arena);
  gboolean like_json_lib = writer->style->like_json_lib;

  if (like_json_lib && text.size && mr_json_opens (*text.data) && mr_json_skip_all (&scanner)) {
    put (writer, mr_json_compact (text, writer->arena));
    return;
  }
  text = mr_json_escape (text, FALSE, writer->arena);
  g_string_append_c (writer->out, '"');
  for (const char *end; like_json_lib && (end = memmem (text.data, text.size, "</", 2));) {
    put (writer, (MrText){ text.data, end + 1 - text.data });
    g_string_append_c (writer->out, '\\');
    text = (MrText){ end + 1, text.data + text.size - end - 1 };
  }
  put (writer, text);
  g_string_append_c (writer->out, '"');
}

/* One that is spelled as JSON stays so, but for zeros at the end of its fraction. */
static gboolean
put_number (const Writer *writer, MrText text)
{
  MrJsonScanner scanner = mr_json_scanner (text, writer->arena);
  MrDecimal number;

  if (!mr_decimal_parse (text, writer->arena, &number))
    return FALSE;
  if (!mr_json_skip_all (&scanner) || (!memchr (text.data, 'E', text.size) && number.scale > 0))
    text = mr_decimal_format (mr_decimal_strip (number, 0, writer->arena), writer->arena);
  put (writer, text);
  return TRUE;
}

static gboolean
is_literal (const Writer *writer, MrText text)
{
  MrText padded = mr_text_copy (text, writer->arena);
  MrJsonScanner scanner = mr_json_scanner (padded, writer->arena);
  const char *string = mr_text_to_string (text, writer->arena);

  if (g_str_equal (string, "true") || g_str_equal (string, "false"))
    return TRUE;
  if (string[strspn (string, "-.E0123456789")] || g_str_equal (string, "-0") || !mr_json_skip_all (&scanner))
    return FALSE;
  return mr_json_has_fraction (padded)
             ? mr_text_equal (mr_json_java_number (padded, writer->arena), text)
             : g_ascii_string_to_signed (string, 10, G_MININT64, G_MAXINT64, NULL, NULL);
}

static void
put_scalar (const Writer *writer, MrText text, MrText type)
{
  gboolean is_number = mr_text_is_word (type, "number") || mr_text_is_word (type, "integer")
                       || mr_text_is_word (type, "float");

  if (mr_text_is_word (type, "boolean"))
    g_string_append (writer->out, mr_text_is_word (text, "true") ? "true" : "false");
  else if (writer->style->infers_types && is_literal (writer, text))
    put (writer, text);
  else if (!is_number || !put_number (writer, text))
    put_string (writer, text);
}

/* Elements */

static Contents
survey (const Writer *writer, guint32 element)
{
  const MrXmlNode *nodes = writer->tree->nodes;
  Contents contents = { .are_alike = TRUE };

  for (guint32 i = element + 1; i < nodes[element].end; i = MAX (nodes[i].end, i + 1)) {
    const MrXmlNode *node = &nodes[i];
    gboolean may_hint = node->kind == MR_XML_ATTRIBUTE && !node->prefix && writer->style->like_json_lib;

    if (may_hint && g_str_equal (node->local, "class")) {
      contents.class = mr_xml_value (writer->tree, node);
    } else if (may_hint && g_str_equal (node->local, "type")) {
      contents.type = mr_xml_value (writer->tree, node);
    } else if (node->kind == MR_XML_ELEMENT || node->kind == MR_XML_ATTRIBUTE
               || (node->kind == MR_XML_TEXT && !mr_json_is_blank (mr_xml_value (writer->tree, node)))) {
      mr_arena_append (writer->arena, contents.members, contents.n_members, i);
      contents.n_attributes += node->kind == MR_XML_ATTRIBUTE;
      contents.are_alike &= node->kind == MR_XML_ELEMENT && node->local == nodes[*contents.members].local;
    }
  }
  return contents;
}

static void put_node (const Writer *writer, guint32 node, MrText type);

static void
put_array (const Writer *writer, const guint32 *nodes, guint32 count, MrText type)
{
  g_string_append_c (writer->out, '[');
  for (guint32 i = 0; i < count; i++) {
    g_string_append (writer->out, i ? "," : "");
    put_node (writer, nodes[i], type);
  }
  g_string_append_c (writer->out, ']');
}

static const char *
key_of (const Writer *writer, guint32 number)
{
  const MrXmlNode *node = &writer->tree->nodes[number];

  if (writer->style->has_plain_attributes)
    return node->kind == MR_XML_TEXT ? "$" : node->local;
  return node->kind == MR_XML_TEXT        ? "#text"
         : node->kind == MR_XML_ATTRIBUTE ? mr_arena_printf (writer->arena, "@%s", node->local)
                                          : node->local;
}

typedef struct {
  const char *key;
  guint32 *nodes, count;
} Namesakes;

static void
put_object (const Writer *writer, const Contents *contents)
{
  g_autoptr (GHashTable) places = g_hash_table_new (g_str_hash, g_str_equal);
  Namesakes *keys = mr_arena_array0 (writer->arena, Namesakes, contents->n_members), *end = keys;

  for (guint32 i = 0; i < contents->n_members; i++) {
    const char *key = key_of (writer, contents->members[i]);
    Namesakes *same = g_hash_table_lookup (places, key);

    if (!same)
      g_hash_table_insert (places, (char *) key, same = end++);
    same->key = key;
    mr_arena_append (writer->arena, same->nodes, same->count, contents->members[i]);
  }
  for (const Namesakes *same = keys; same < end; same++) {
    g_string_append_printf (writer->out, "%s\"%s\":", same == keys ? "{" : ",", same->key);
    if (same->count > 1)
      put_array (writer, same->nodes, same->count, contents->type);
    else
      put_node (writer, *same->nodes, contents->type);
  }
  g_string_append_c (writer->out, '}');
}

/* `type` is that of the element around it, which holds unless it has its own. */
static void
put_node (const Writer *writer, guint32 node, MrText type)
{
  static const char *const empties[] = { "null", "\"\"", "[]" };
  const MrXmlNode *nodes = writer->tree->nodes;
  MrText text = mr_xml_value (writer->tree, &nodes[node]);
  MrArenaMark mark = mr_arena_mark (writer->arena);
  Contents contents = nodes[node].kind == MR_XML_ELEMENT ? survey (writer, node) : (Contents){ 0 };
  gboolean is_text =
      contents.n_members == 0 || (contents.n_members == 1 && nodes[*contents.members].kind == MR_XML_TEXT);

  contents.type = contents.type.data || nodes[node].kind == MR_XML_ATTRIBUTE ? contents.type : type;
  if (mr_text_is_word (contents.class, "array")
      || (writer->style->like_json_lib && contents.n_members > 1 && contents.are_alike
          && !mr_text_is_word (contents.class, "object")))
    put_array (writer, contents.members + contents.n_attributes, contents.n_members - contents.n_attributes,
               contents.type);
  else if (!is_text)
    put_object (writer, &contents);
  else if (text.size || nodes[node].kind == MR_XML_ATTRIBUTE)
    put_scalar (writer, text, contents.type);
  else
    g_string_append (writer->out,
                     mr_text_is_word (contents.class, "object") ? "null" : empties[writer->style->empty]);
  mr_arena_rewind (writer->arena, mark);
}

void
mr_json_from_xml (const MrXmlTree *tree, const MrFromXmlStyle *style, MrArena *arena, GString *out)
{
  Writer writer = { tree, style, arena, out };
  guint32 root = 1;

  while (tree->nodes[root].kind != MR_XML_ELEMENT)
    root++;
  if (!style->drops_root)
    g_string_append_printf (out, "{\"%s\":", tree->nodes[root].local);
  put_node (&writer, root, (MrText){ 0 });
  g_string_append (out, style->drops_root ? "" : "}");
}
