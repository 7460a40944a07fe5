/* A whole document in memory, for the work that needs libxml2's own tree. No external entity is opened. */
#pragma once

#include "engine/io/input.h"

#include <libxml/tree.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)

/* An error of MR_ERROR_DATA says that it is not well-formed. Text is UTF-8, whatever it says. */
xmlDoc *mr_xml_document_read (const char *path, GError **error);
xmlDoc *mr_xml_document_parse (const char *text, GError **error);
