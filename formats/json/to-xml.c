#include "formats/json/to-xml.h"

#include "formats/xml/tree.h"

/* The JSON is known to be sound. */
typedef struct {
  MrJsonScanner *scanner;
  GString *out;
  gboolean has_bad_text;
} Writer;

static gboolean
fits_name (gunichar c, gboolean is_first)
{
  if (c < 0x80)
    return g_ascii_isalpha (c) || c == '_' || (!is_first && (g_ascii_isdigit (c) || c == '-' || c == '.'));
  return c >= 0xC0 && g_unichar_isalpha (c);
}

static void
put_name (GString *out, MrText name)
{
  if (!name.size || g_ascii_isdigit (*name.data))
    g_string_append_c (out, '_');
  for (const char *at = name.data; at < name.data + name.size; at = g_utf8_next_char (at))
    if (fits_name (g_utf8_get_char (at), at == name.data && !g_ascii_isdigit (*at)))
      g_string_append_len (out, at, g_utf8_next_char (at) - at);
    else
      g_string_append_c (out, '_');
}

/* Takes a value that is no object or array. */
static void
put_text (Writer *writer, GString *out, gboolean in_attribute)
{
  gboolean is_null = mr_json_peek (writer->scanner) == 'n';
  MrText text;

  mr_json_scan_value (writer->scanner, &text);
  writer->has_bad_text |= !g_utf8_validate_len (text.data, text.size, NULL);
  if (is_null)
    return;
  for (gsize i = 0; i < text.size; i++)
    writer->has_bad_text |= (guint8) text.data[i] < ' ' && !mr_json_is_space (text.data[i]);
  mr_xml_append_escaped (out, text, in_attribute);
}

static void put_element (Writer *writer, MrText name);

static void
put_elements (Writer *writer, MrText name)
{
  if (mr_json_peek (writer->scanner) != '[') {
    put_element (writer, name);
    return;
  }
  for (MrJsonCursor cursor = mr_json_enter (writer->scanner); mr_json_next (writer->scanner, &cursor);)
    put_element (writer, name);
}

/* The start tag is at the end of the text so far. */
static void
put_members (Writer *writer)
{
  g_autoptr (GString) attributes = NULL;
  gsize tag_end = writer->out->len - 1;

  for (MrJsonCursor cursor = mr_json_enter (writer->scanner); mr_json_next (writer->scanner, &cursor);) {
    gboolean is_plain = !mr_json_opens (mr_json_peek (writer->scanner));

    if (is_plain && cursor.key.size > 1 && *cursor.key.data == '@') {
      attributes = g_string_append_c (attributes ? attributes : g_string_new (NULL), ' ');
      put_name (attributes, (MrText){ cursor.key.data + 1, cursor.key.size - 1 });
      put_text (writer, g_string_append (attributes, "=\""), TRUE);
      g_string_append_c (attributes, '"');
    } else if (is_plain && mr_text_equal (cursor.key, mr_text_of ("$"))) {
      put_text (writer, writer->out, FALSE);
    } else {
      put_elements (writer, cursor.key);
    }
  }
  if (attributes)
    g_string_insert (writer->out, (gssize) tag_end, attributes->str);
}

static void
put_element (Writer *writer, MrText name)
{
  GString *out = writer->out;
  int first = mr_json_peek (writer->scanner);

  put_name (g_string_append_c (out, '<'), name);

  gsize start = g_string_append_c (out, '>')->len;
  if (first == '{')
    put_members (writer);
  else if (first == '[')
    put_elements (writer, name);
  else if (first >= 0)
    put_text (writer, out, FALSE);
  if (out->len == start)
    g_string_append_c (g_string_truncate (out, start - 1), '/');
  else
    put_name (g_string_append (out, "</"), name);
  g_string_append_c (out, '>');
}

const char *
mr_json_write_xml (MrJsonScanner *scanner, const char *root, GString *out)
{
  static const char no_root[] = "without a `root`, the JSON must be an object with one key";
  Writer writer = { scanner, out, FALSE };
  MrJsonScanner checker = *scanner;

  if (mr_json_peek (&checker) >= 0 && !mr_json_skip_all (&checker))
    return mr_json_explain (&checker);
  g_string_append (out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  if (*root) {
    put_element (&writer, mr_text_of (root));
  } else {
    if (mr_json_peek (scanner) != '{')
      return no_root;

    MrJsonCursor cursor = mr_json_enter (scanner);
    if (!mr_json_next (scanner, &cursor))
      return no_root;
    put_element (&writer, cursor.key);
    if (mr_json_next (scanner, &cursor))
      return no_root;
  }
  return writer.has_bad_text ? "it holds a character that XML cannot" : NULL;
}
