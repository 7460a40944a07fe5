/* A parsed document as one array of nodes in document order, so that a subtree is a range of it. The text of
 * all elements lies in document order too, which makes any element's string value a view. */
#pragma once

#include "engine/data/text.h"

enum { MR_XML_DEEPEST = 256 };

/* In place of a node's number: none. The document is node 0. */
#define MR_XML_NONE G_MAXUINT32

typedef enum {
  MR_XML_DOCUMENT,
  MR_XML_ELEMENT,
  MR_XML_TEXT,
  /* The values of these are no part of an element's text. */
  MR_XML_COMMENT,
  MR_XML_INSTRUCTION,
  /* These follow their element, before its children. */
  MR_XML_ATTRIBUTE,
  MR_XML_NAMESPACE, /* a declaration of its `prefix` and `uri` */
} MrXmlKind;

enum {
  MR_XML_PLAIN = 1 << 0,      /* a name without a prefix matches it */
  MR_XML_NIL = 1 << 1,        /* it says nil="true" */
  MR_XML_CONTINUED = 1 << 2,  /* it began in an earlier chunk, and has only its attributes from there */
  MR_XML_UNFINISHED = 1 << 3, /* it goes on in a later chunk */
  MR_XML_CUT = MR_XML_CONTINUED | MR_XML_UNFINISHED,
};

typedef struct {
  const char *local, *prefix, *uri; /* within one tree, equal ones are the same pointer; any may be NULL */
  guint32 parent, end;              /* `end` is the first node after its subtree */
  guint32 value, value_end;
  guint32 source, source_end; /* of an element: where its start tag ends, and where it does or 0 */
  guint16 depth;              /* 0 for the document */
  guint8 kind, flags;
} MrXmlNode;

typedef struct {
  MrXmlNode *nodes;
  guint32 count;
  MrText source;
  char *texts[2];           /* of the elements, and of all else; padded */
  const char *const *names; /* the parser's, as this tree's pointers */

  /* If the source is not well-formed, the tree holds what came before. */
  const char *error;
  guint32 error_at;     /* in the source */
  guint32 open;         /* the innermost node that had not ended; the `end` of none of those is set */
  gboolean blames_open; /* the error is about that element */
  gboolean bad_bytes;   /* the error is that the source is not UTF-8 */

  const char *external_dtd; /* what the DOCTYPE names, or NULL */
} MrXmlTree;

static inline MrText
mr_xml_value (const MrXmlTree *tree, const MrXmlNode *node)
{
  return (MrText){ tree->texts[node->kind > MR_XML_TEXT] + node->value, node->value_end - node->value };
}

/* Where in the source an element starts, or the reference to the entity that made it. An attribute has its
 * element's place, and any other node a place in or beside it. */
guint32 mr_xml_place (const MrXmlTree *tree, guint32 node);

/* The name as it is written. */
const char *mr_xml_name (const MrXmlNode *node, MrArena *arena);

/* The declaration that gives `prefix` its meaning at a node. The prefix is one of the tree's, or NULL. */
guint32 mr_xml_find_namespace (const MrXmlTree *tree, guint32 node, const char *prefix);

/* Whether an element has text outside its child elements. */
gboolean mr_xml_has_own_text (const MrXmlTree *tree, guint32 element);

/* The node as XML that stands alone: it declares the namespaces that it inherits and uses. The tree must have
 * all its nodes. */
MrText mr_xml_markup (const MrXmlTree *tree, guint32 node, gboolean with_declaration, MrArena *arena);

static inline gboolean
mr_xml_is_space (char c)
{
  return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* Appends the text of an element or, if `quoted`, of an attribute in double quotes. */
void mr_xml_append_escaped (GString *out, MrText text, gboolean quoted);
