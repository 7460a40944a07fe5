/* Millrace's own job format, to and from the tree that the engine runs. */
#pragma once

#include "engine/run/node.h"

/* Reads a job or a shared schema. Errors start with file and line. A DOCTYPE is refused, so no entity is
 * expanded and nothing else is ever opened. */
MrNode *mr_xml_read (const char *path, GError **error);

/* The same for what the file is to hold. It is UTF-8, whatever it declares. */
MrNode *mr_xml_read_text (const char *path, const char *text, GError **error);

char *mr_xml_write (const MrNode *root);
