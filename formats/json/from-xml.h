/* An XML document as JSON. Namespaces, comments and instructions are left out.
 *
 * An element is a key, an attribute is "@name", and text beside those is "#text". Siblings of one name make
 * an array. */
#pragma once

#include "formats/xml/tree.h"

typedef enum { MR_EMPTY_AS_NULL, MR_EMPTY_AS_STRING, MR_EMPTY_AS_ARRAY } MrEmptyAs;

typedef struct {
  /* As Java's json-lib does: an element that has no attributes, and several children that all have one name,
   * is the array of their values. class="array" makes any element one, and type="number" or "boolean" leaves
   * its text without quotes. Text that is a JSON object or array is taken for that. */
  int like_json_lib;
  int drops_root;           /* else the result is an object with that one key */
  int empty;                /* an MrEmptyAs: for an element with nothing in it */
  int has_plain_attributes; /* they are keys like elements, and text beside others is "$" */
  int infers_types;         /* text that is how Java prints a long, a double or a boolean has no quotes */
} MrFromXmlStyle;

/* The tree has all its nodes, and no error. */
void mr_json_from_xml (const MrXmlTree *tree, const MrFromXmlStyle *style, MrArena *arena, GString *out);
