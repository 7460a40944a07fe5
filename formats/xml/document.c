#include "formats/xml/document.h"

#include "engine/data/error.h"

#include <libxml/parser.h>

enum {
  LARGEST = 256 << 20,
  OPTIONS =
      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA | XML_PARSE_BIG_LINES,
};

static gboolean
has_external_entity (const xmlDoc *document)
{
  for (const xmlNode *node = document->intSubset->children; node; node = node->next)
    if (node->type == XML_ENTITY_DECL && ((const xmlEntity *) node)->SystemID)
      return TRUE;
  return FALSE;
}

static xmlDoc *
parse_with (const GString *bytes, const char *name, int options, GError **error)
{
  xmlParserCtxt *parser = xmlNewParserCtxt ();
  xmlDoc *document = xmlCtxtReadMemory (parser, bytes->str, (int) bytes->len, name, NULL, options);
  g_autofree char *why = g_strdup (parser->lastError.message ? parser->lastError.message : "it is empty");

  if (!document)
    mr_fail (error, MR_ERROR_DATA, "%s: line %d: %s", name, MAX (parser->lastError.line, 1),
             g_strchomp (why));
  xmlFreeParserCtxt (parser);
  return document;
}

/* Entities are put in place only once it is known that all lie within. */
static xmlDoc *
parse (const GString *bytes, const char *name, int options, GError **error)
{
  xmlInitParser ();

  g_autoptr (xmlDoc) document = parse_with (bytes, name, options, error);
  if (!document || !document->intSubset)
    return g_steal_pointer (&document);
  if (!has_external_entity (document))
    return parse_with (bytes, name, options | XML_PARSE_NOENT, error);
  mr_fail (error, MR_ERROR_DATA, "%s: has an external entity, and those are never opened", name);
  return NULL;
}

xmlDoc *
mr_xml_document_read (const char *path, GError **error)
{
  g_autoptr (GString) bytes = mr_input_slurp (path, LARGEST, error);

  return bytes ? parse (bytes, path, OPTIONS, error) : NULL;
}

xmlDoc *
mr_xml_document_parse (const char *text, GError **error)
{
  g_autoptr (GString) bytes = g_string_new (text);

  return parse (bytes, "the text", OPTIONS | XML_PARSE_IGNORE_ENC, error);
}
