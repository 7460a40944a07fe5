#include "jobs/xml/xml.h"

#include "engine/data/error.h"
#include "engine/data/text.h"
#include "engine/io/input.h"
#include "formats/xml/parser.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 20, MOST_ELEMENTS = 1000000, DEEPEST = 128, ATTRIBUTE_FIELDS = 5 };

typedef struct {
  xmlParserCtxt *parser;
  char *path; /* a GRefString */
  MrNode *root;
  MrNode *open[DEEPEST];
  GString *text[DEEPEST];
  guint depth, n_elements;
  GError *error;
} Reader;

static void
refuse (Reader *reader, int line, const char *message)
{
  if (!reader->error)
    mr_fail (&reader->error, MR_ERROR_INVALID, "%s:%d: %s", reader->path, line, message);
}

static void
refuse_excess (Reader *reader, int line, const char *what, int limit)
{
  g_autofree char *message = g_strdup_printf ("%s is past the limit of %d", what, limit);

  refuse (reader, line, message);
}

static void
on_error (void *data, xmlError *error)
{
  g_autofree char *message = g_strdelimit (g_strdup (error->message), "\n", ' ');
  /* The usual cause by far, since conditions are full of them. */
  gboolean bare_mark = error->code == XML_ERR_LT_IN_ATTRIBUTE || error->code == XML_ERR_NAME_REQUIRED
                       || error->code == XML_ERR_ENTITYREF_SEMICOL_MISSING;
  g_autofree char *full = g_strconcat ("not well-formed XML: ", g_strchomp (message),
                                       bare_mark ? ". Write < as &lt; and & as &amp;." : "", NULL);

  if (error->level >= XML_ERR_ERROR)
    refuse (data, error->line, full);
}

static void
on_doctype (void *data, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
  Reader *reader = data;

  refuse (reader, reader->parser->input->line, "a job file has no DOCTYPE");
  xmlStopParser (reader->parser);
}

/* The parser stands at the end of the start tag, whose text is still in its buffer. Gives the line of the
 * last `mark` in that tag which, if it is a name, stands alone. */
static guint
line_in_tag (const xmlParserInput *input, const char *mark)
{
  const char *end = (const char *) input->cur, *base = (const char *) input->base;
  gsize size = strlen (mark);
  guint line = input->line;

  for (const char *at = end - 1; at > base && *at != '<'; at--) {
    line -= *at == '\n';
    if (size && g_ascii_isspace (at[-1]) && at + size < end && memcmp (at, mark, size) == 0
        && at[size] == '=')
      break;
  }
  return line;
}

static void
on_start (void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri, int n_namespaces,
          const xmlChar **namespaces, int n_attributes, int n_defaulted, const xmlChar **attributes)
{
  Reader *reader = data;
  const xmlParserInput *input = reader->parser->input;

  if (reader->depth == DEEPEST)
    refuse_excess (reader, input->line, "the nesting of elements", DEEPEST);
  if (++reader->n_elements > MOST_ELEMENTS)
    refuse_excess (reader, input->line, "the number of elements", MOST_ELEMENTS);
  if (reader->error) {
    xmlStopParser (reader->parser);
    return;
  }

  MrNode *node = reader->depth ? mr_node_add (reader->open[reader->depth - 1], (const char *) name)
                               : mr_node_new ((const char *) name);
  if (reader->depth == 0) {
    reader->root = node;
    node->file = g_ref_string_acquire (reader->path);
  }
  node->line = line_in_tag (input, "");
  for (int i = 0; i < n_attributes; i++, attributes += ATTRIBUTE_FIELDS) {
    g_autofree char *value = g_strndup ((const char *) attributes[3], attributes[4] - attributes[3]);

    /* Those of other namespaces, such as xsi:, are for editors. */
    if (!attributes[1])
      mr_node_set (node, (const char *) attributes[0], value)->line =
          line_in_tag (input, (const char *) attributes[0]);
  }
  node->text_line = input->line;
  reader->text[reader->depth] = g_string_new (NULL);
  reader->open[reader->depth++] = node;
}

static void
on_text (void *data, const xmlChar *text, int size)
{
  Reader *reader = data;

  if (reader->depth)
    g_string_append_len (reader->text[reader->depth - 1], (const char *) text, size);
}

static void
on_end (void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
  Reader *reader = data;
  char *text = g_string_free (reader->text[--reader->depth], FALSE);

  if (text[strspn (text, " \t\r\n")])
    reader->open[reader->depth]->text = text;
  else
    g_free (text);
}

static void
parse (Reader *reader, MrText xml, int options)
{
  xmlParserCtxt *parser = reader->parser = xmlCreateMemoryParserCtxt (xml.data, (int) xml.size);

  if (!parser) {
    refuse (reader, 1, "the file is empty");
    return;
  }
  xmlCtxtUseOptions (parser, XML_PARSE_NONET | XML_PARSE_NOENT | options);
  parser->userData = reader;
  *parser->sax = (xmlSAXHandler){ .initialized = XML_SAX2_MAGIC,
                                  .internalSubset = on_doctype,
                                  .startElementNs = on_start,
                                  .endElementNs = on_end,
                                  .characters = on_text,
                                  .ignorableWhitespace = on_text,
                                  .cdataBlock = on_text,
                                  .serror = (xmlStructuredErrorFunc) on_error };
  if (xmlParseDocument (parser) != 0 || !reader->root)
    refuse (reader, 1, "not well-formed XML");
  while (reader->depth)
    on_end (reader, NULL, NULL, NULL);
  xmlFreeParserCtxt (parser);
}

static int
line_at (const char *start, const char *place)
{
  int line = 1;

  for (const char *at = start; at < place; at++)
    line += *at == '\n';
  return line;
}

static MrNode *
read_tree (const char *path, MrText xml, int options, GError **error)
{
  Reader reader = { .path = g_ref_string_new (path) };
  const char *crowded = xml.data + mr_xml_find_crowded_tag (xml);

  if (crowded < xml.data + xml.size)
    refuse_excess (&reader, line_at (xml.data, crowded), "the number of attributes", MR_XML_MOST_ATTRIBUTES);
  else
    parse (&reader, xml, options);
  g_ref_string_release (reader.path);
  if (reader.error) {
    g_propagate_error (error, reader.error);
    g_clear_pointer (&reader.root, mr_node_free);
  }
  return reader.root;
}

MrNode *
mr_xml_read (const char *path, GError **error)
{
  g_autoptr (GString) xml = mr_input_slurp (path, LARGEST_FILE, error);

  return xml ? read_tree (path, (MrText){ xml->str, xml->len }, 0, error) : NULL;
}

MrNode *
mr_xml_read_text (const char *path, const char *text, GError **error)
{
  return read_tree (path, mr_text_of (text), XML_PARSE_IGNORE_ENC, error);
}
