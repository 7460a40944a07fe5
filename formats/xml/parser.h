/* Has libxml2 parse a document in UTF-8, whatever its declaration says, and builds a tree of what it finds.
 * Nothing outside the text is ever read, and entities, depth and attributes are limited. One thread uses a
 * parser at a time. */
#pragma once

#include "formats/xml/tree.h"

enum { MR_XML_LARGEST = 1 << 30 };

typedef struct MrXmlParser MrXmlParser;

/* `names`, of which any may be NULL, outlive the parser. Without `all_nodes` a tree has no nodes for text,
 * comments and instructions. */
MrXmlParser *mr_xml_parser_new (const char *const *names, guint n_names, gboolean all_nodes);
void mr_xml_parser_free (MrXmlParser *parser);

/* The tree lasts until the next call, and its values as long as the arena. */
MrXmlTree *mr_xml_parse (MrXmlParser *parser, MrText source, MrArena *arena);

/* Where the first tag with more attributes than that starts, or else the size. libxml2 would compare each of
 * them with every other. */
enum { MR_XML_MOST_ATTRIBUTES = 10000 };
gsize mr_xml_find_crowded_tag (MrText source);

/* The bytes of byte order mark and white space that a text starts with. People leave them before the XML
 * declaration, where a parser allows none. */
gsize mr_xml_lead (MrText text);
