#include "formats/excel/xlsx/package.h"

#include <libxml/parser.h>

enum { LARGEST_TREE_PART = 64 << 20, MOST_TAGS = 2000000 };

const MrZipEntry *
mr_xlsx_entry (const MrBook *book, const char *name, GError **error)
{
  const MrZip *zip = ((const MrXlsxPackage *) book->own)->zip;
  g_autofree char *unescaped = g_uri_unescape_string (name, NULL);
  const MrZipEntry *entry = mr_zip_find (zip, name);

  if (!entry && !(unescaped && (entry = mr_zip_find (zip, unescaped))))
    mr_book_fail (book, error, "is damaged: it lacks its part %s", name);
  else if (entry->size > book->most_unpacked)
    mr_book_fail (book, error,
                  "%s unpacks to %" G_GUINT64_FORMAT " bytes, past the limit of %" G_GUINT64_FORMAT
                  ". If that is as it should be, raise max-unpacked-size",
                  name, entry->size, book->most_unpacked);
  else
    return entry;
  return NULL;
}

static void
refuse_dtd (void *context, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
  ((xmlParserCtxt *) context)->wellFormed = FALSE;
  xmlStopParser (context);
}

void
mr_xlsx_part_parse (const char *name, MrText text, MrXlsxPart *part)
{
  xmlParserCtxt *parser = xmlNewParserCtxt ();

  parser->sax->internalSubset = refuse_dtd;
  part->name = g_strdup (name);
  part->tree = xmlCtxtReadMemory (parser, text.data, (int) text.size, NULL, NULL,
                                  XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
  part->root = xmlDocGetRootElement (part->tree);
  xmlFreeParserCtxt (parser);
}

gboolean
mr_xlsx_part_read (const MrBook *book, const char *name, MrXlsxPart *part, GError **error)
{
  const MrZipEntry *entry = mr_xlsx_entry (book, name, error);

  if (entry && entry->size > LARGEST_TREE_PART)
    return mr_book_fail (book, error, "%s unpacks to more than the limit of 64 MiB", name);

  g_autoptr (MrZipStream) stream =
      entry ? mr_zip_stream_open (((const MrXlsxPackage *) book->own)->zip, entry, error) : NULL;
  g_autofree char *text = stream ? g_malloc (entry->size + 1) : NULL;
  if (!stream || mr_zip_stream_read (stream, text, entry->size + 1, error) < 0)
    return FALSE;

  /* Each takes over a hundred bytes in the tree. */
  gsize tags = 0;
  for (gsize i = 0; entry->size > MOST_TAGS && i < entry->size; i++)
    tags += text[i] == '<';
  if (tags > MOST_TAGS)
    return mr_book_fail (book, error, "%s has more than the limit of %d tags", name, MOST_TAGS);
  mr_xlsx_part_parse (entry->name, (MrText){ text, entry->size }, part);
  return part->root || mr_book_fail (book, error, "is damaged: %s is not XML, or has a DTD", name);
}

void
mr_xlsx_part_clear (MrXlsxPart *part)
{
  xmlFreeDoc (part->tree);
  g_free (part->name);
  *part = (MrXlsxPart){ 0 };
}

xmlNode *
mr_xlsx_sibling (xmlNode *node, const char *name)
{
  while (node && (node->type != XML_ELEMENT_NODE || !g_str_equal (node->name, name)))
    node = node->next;
  return node;
}

xmlNode *
mr_xlsx_child (const xmlNode *node, const char *name)
{
  return node ? mr_xlsx_sibling (node->children, name) : NULL;
}

const char *
mr_xlsx_attribute (const xmlNode *node, const char *name)
{
  const xmlAttr *attribute = node ? xmlHasProp (node, BAD_CAST name) : NULL;

  return attribute && attribute->children && attribute->children->content
             ? (const char *) attribute->children->content
             : "";
}

guint
mr_xlsx_number (const xmlNode *node, const char *name)
{
  return (guint) g_ascii_strtoull (mr_xlsx_attribute (node, name), NULL, 10);
}

char *
mr_xlsx_links_name (const char *part)
{
  const char *slash = strrchr (part, '/'), *base = slash ? slash + 1 : part;

  return g_strdup_printf ("%.*s_rels/%s.rels", (int) (base - part), part, base);
}

gboolean
mr_xlsx_link_is (const xmlNode *link, const char *type)
{
  return g_str_has_suffix (mr_xlsx_attribute (link, "Type"), type);
}

xmlNode *
mr_xlsx_link (const MrXlsxPart *links, const char *type)
{
  EACH_CHILD (link, links->root, "Relationship")
    if (mr_xlsx_link_is (link, type))
      return link;
  return NULL;
}

char *
mr_xlsx_target (const char *source, const char *target)
{
  g_autofree char *rooted = g_strconcat ("/", source, NULL), *folder = g_path_get_dirname (rooted);
  g_autofree char *slashed = g_strdelimit (g_strdup (target), "\\", '/');
  g_autofree char *path = g_canonicalize_filename (slashed, folder);

  return g_strdup (path + strspn (path, "/"));
}
