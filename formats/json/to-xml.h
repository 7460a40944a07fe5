/* JSON as an XML document.
 *
 * A key is an element, which an array repeats for each entry; "@name" is an attribute and "$" is text. A null
 * is an empty element. In a name, what XML does not allow becomes _. The entries of an array that has no key
 * of its own are named like the element around them. */
#pragma once

#include "formats/json/scan.h"

/* Appends the document for all that the scanner has, which may be nothing. With an empty `root`, the JSON is
 * an object whose one key is that. Gives NULL, or what is wrong. */
const char *mr_json_write_xml (MrJsonScanner *scanner, const char *root, GString *out);
