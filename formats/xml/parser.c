/* libxml2's own limits are lifted, because they refuse long values and depend on where a chunk starts. Those
 * below take their place. */
#include "formats/xml/parser.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>

enum {
  /* A DTD may add FREE_GROWTH bytes, and GROWTH times the size of the source. */
  FREE_GROWTH = 16 << 20,
  GROWTH = 20,
  MOST_GROWTH = 1 << 30,
  REFERENCE_COST = 64,
  DEEPEST_ENTITY = 40, /* as libxml2 counts, which is two for each */

  LONG_TAG = 16 << 10,

  /* Its table of names stops growing, and turns into lists. */
  MOST_NAMES = 100000,
  NODES_BETWEEN_CHECKS = 4096,

  MOST_KEPT_NAMES = 4096,
  FIRST_NODES = 256,
};

enum { LOCAL, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_FIELDS };

typedef struct {
  guint32 size, room;
} Fill;

struct MrXmlParser {
  const char *const *names;
  guint n_names;
  gboolean all_nodes;
  xmlParserCtxt *context; /* kept from one source to the next, with its dictionary, while that is safe */
  const char **interned;
  xmlEntity harmless; /* stands for any entity once the source is refused */

  MrXmlTree tree;
  guint32 room; /* for nodes */
  guint32 next_check;
  Fill fills[2];
  MrArena *arena;
  gint64 growth_left;
  gboolean has_dtd;
  guint32 end; /* how far the source was read */
};

/* An entity's text is parsed in a context of its own. */
static inline MrXmlParser *
parser_of (void *context)
{
  return ((xmlParserCtxt *) context)->_private;
}

static inline guint32
position (const MrXmlParser *self)
{
  const xmlParserInput *input = self->context->inputTab[0];

  return input->consumed + (input->cur - input->base);
}

static void G_GNUC_PRINTF (2, 3) refuse (xmlParserCtxt *context, const char *format, ...)
{
  MrXmlParser *self = parser_of (context);
  va_list args;

  va_start (args, format);
  if (!self->tree.error) {
    self->tree.error = mr_arena_vprintf (self->arena, format, args);
    self->tree.error_at = MIN (position (self), self->tree.source.size);
  }
  va_end (args);
  /* xmlStopParser() frees the input, which most of libxml2's callers go on to read. */
  context->wellFormed = 0;
  context->disableSAX = 1;
}

/* Nodes */

static void
grow_text (MrXmlParser *self, int which, gsize size)
{
  Fill *fill = &self->fills[which];
  gsize room = MIN (2 * (fill->size + size), G_MAXUINT32);

  self->tree.texts[which] = memcpy (mr_arena_alloc (self->arena, room), self->tree.texts[which], fill->size);
  fill->room = room;
}

static inline void
add_text (MrXmlParser *self, int which, const xmlChar *text, gsize size)
{
  Fill *fill = &self->fills[which];

  if (G_UNLIKELY (size > fill->room - fill->size))
    grow_text (self, which, size);

  char *out = self->tree.texts[which] + fill->size;
  fill->size += size;
  memcpy (out, text, size);
}

static inline MrXmlNode *
add_node (MrXmlParser *self, MrXmlKind kind, const xmlChar *local, const xmlChar *prefix, const xmlChar *uri)
{
  MrXmlTree *tree = &self->tree;

  if (G_UNLIKELY (tree->count == self->room))
    tree->nodes = g_renew (MrXmlNode, tree->nodes, self->room *= 2);

  MrXmlNode *node = &tree->nodes[tree->count++];
  node->local = (const char *) local;
  node->prefix = (const char *) prefix;
  node->uri = (const char *) uri;
  node->parent = tree->open;
  node->end = tree->count;
  node->value = self->fills[kind > MR_XML_TEXT].size;
  node->depth = tree->nodes[tree->open].depth + 1;
  node->kind = kind;
  node->flags = prefix ? 0 : MR_XML_PLAIN;
  return node;
}

static inline void
set_value (MrXmlParser *self, MrXmlNode *node, const xmlChar *text, gsize size)
{
  add_text (self, 1, text, size);
  node->value_end = self->fills[1].size;
}

static void
set_string (MrXmlParser *self, MrXmlNode *node, const xmlChar *text)
{
  set_value (self, node, text ? text : BAD_CAST "", xmlStrlen (text));
}

static gboolean
may_grow (xmlParserCtxt *context, gsize size)
{
  MrXmlParser *self = parser_of (context);

  self->growth_left -= (gint64) size + REFERENCE_COST;
  if (self->growth_left < 0 || context->depth > DEEPEST_ENTITY)
    refuse (context,
            "the DTD's entities or defaults expand beyond the limit of %d MiB and %d times the text, "
            "or %d levels",
            FREE_GROWTH >> 20, GROWTH, DEEPEST_ENTITY / 2);
  return !self->tree.error;
}

static gboolean
may_start (xmlParserCtxt *context, const xmlChar **attributes, int count, int n_defaulted)
{
  MrXmlParser *self = parser_of (context);
  const MrXmlTree *tree = &self->tree;

  self->next_check = tree->count + NODES_BETWEEN_CHECKS;
  if (xmlDictSize (context->dict) > MOST_NAMES)
    refuse (context, "what must be held at once has more than %d different names", MOST_NAMES);
  if (tree->nodes[tree->open].depth == MR_XML_DEEPEST)
    refuse (context, "elements are nested more than %d deep", MR_XML_DEEPEST);
  for (gsize i = count - n_defaulted; i < (gsize) count; i++)
    may_grow (context,
              attributes[i * ATTRIBUTE_FIELDS + VALUE_END] - attributes[i * ATTRIBUTE_FIELDS + VALUE]);
  if (tree->error)
    xmlStopParser (context);
  return !tree->error;
}

static inline gboolean
says_nil (const xmlChar **attribute)
{
  if (G_LIKELY (*attribute[LOCAL] != 'n') || !xmlStrEqual (attribute[LOCAL], BAD_CAST "nil"))
    return FALSE;

  MrText value = { (const char *) attribute[VALUE], attribute[VALUE_END] - attribute[VALUE] };
  return mr_text_equal (value, mr_text_of ("true"))
         || (attribute[URI] && mr_text_equal (value, mr_text_of ("1")));
}

static void
on_start (void *context, const xmlChar *local, const xmlChar *prefix, const xmlChar *uri, int n_namespaces,
          const xmlChar **namespaces, int n_attributes, int n_defaulted, const xmlChar **attributes)
{
  MrXmlParser *self = parser_of (context);
  MrXmlTree *tree = &self->tree;

  if (G_UNLIKELY (n_defaulted || tree->error || tree->count >= self->next_check
                  || tree->nodes[tree->open].depth == MR_XML_DEEPEST)
      && !may_start (context, attributes, n_attributes, n_defaulted))
    return;

  MrXmlNode *element = add_node (self, MR_XML_ELEMENT, local, prefix, uri);
  if (prefix && (tree->open == 0 || (uri && element->uri == tree->nodes[tree->open].uri)))
    element->flags = MR_XML_PLAIN;
  element->source = position (self);
  element->source_end = 0;
  tree->open = tree->count - 1;
  for (; n_namespaces > 0; n_namespaces--, namespaces += 2)
    set_string (self, add_node (self, MR_XML_NAMESPACE, NULL, namespaces[0], namespaces[1]), namespaces[1]);
  for (; n_attributes > 0; n_attributes--, attributes += ATTRIBUTE_FIELDS) {
    set_value (self,
               add_node (self, MR_XML_ATTRIBUTE, attributes[LOCAL], attributes[PREFIX], attributes[URI]),
               attributes[VALUE], attributes[VALUE_END] - attributes[VALUE]);
    if (says_nil (attributes))
      tree->nodes[tree->open].flags |= MR_XML_NIL;
  }
}

static void
on_end (void *context, const xmlChar *local, const xmlChar *prefix, const xmlChar *uri)
{
  MrXmlParser *self = parser_of (context);
  MrXmlNode *element = &self->tree.nodes[self->tree.open];

  if (G_UNLIKELY (self->tree.error))
    return;
  element->end = self->tree.count;
  element->value_end = self->fills[0].size;
  element->source_end = position (self);
  self->tree.open = element->parent;
}

static void
on_text (void *context, const xmlChar *text, int size)
{
  add_text (parser_of (context), 0, text, size);
}

/* Text comes in pieces, and CDATA is one of them. */
static void
on_text_node (void *context, const xmlChar *text, int size)
{
  MrXmlParser *self = parser_of (context);
  MrXmlNode *last = &self->tree.nodes[self->tree.count - 1];

  if (size == 0 || self->tree.error)
    return;
  if (last->kind != MR_XML_TEXT || last->parent != self->tree.open) {
    last = add_node (self, MR_XML_TEXT, NULL, NULL, NULL);
    last->source = position (self);
  }
  add_text (self, 0, text, size);
  last->value_end = self->fills[0].size;
}

static void
on_instruction (void *data, const xmlChar *target, const xmlChar *text)
{
  xmlParserCtxt *context = data;
  MrXmlParser *self = parser_of (context);

  if (context->inSubset || self->tree.error)
    return;

  MrXmlNode *node = add_node (self, target ? MR_XML_INSTRUCTION : MR_XML_COMMENT, target, NULL, NULL);
  node->source = position (self);
  set_string (self, node, text);
}

static void
on_comment (void *context, const xmlChar *text)
{
  on_instruction (context, NULL, text);
}

/* The DTD */

static void
on_doctype (void *context, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
  MrXmlParser *self = parser_of (context);

  self->has_dtd = TRUE;
  if (system_id)
    self->tree.external_dtd = mr_text_to_string (mr_text_of ((const char *) system_id), self->arena);
  xmlSAX2StartDocument (context);
  xmlSAX2InternalSubset (context, name, public_id, system_id);
}

/* libxml2 is told that an external entity is an empty internal one, so it has nothing that it could load. */
static void
on_entity (void *data, const xmlChar *name, int type, const xmlChar *public_id, const xmlChar *system_id,
           xmlChar *content)
{
  xmlDoc *document = ((xmlParserCtxt *) data)->myDoc;
  gboolean parameter = type == XML_INTERNAL_PARAMETER_ENTITY || type == XML_EXTERNAL_PARAMETER_ENTITY;

  if (!parameter && xmlGetPredefinedEntity (name))
    return;

  xmlEntity *entity = xmlAddDocEntity (
      document, name, parameter ? XML_INTERNAL_PARAMETER_ENTITY : XML_INTERNAL_GENERAL_ENTITY, NULL, NULL,
      content ? content : BAD_CAST "");
  if (entity && !content)
    entity->_private = entity;
}

static xmlEntity *
find_entity (void *data, const xmlChar *name)
{
  xmlParserCtxt *context = data;
  xmlEntity *entity = xmlGetDocEntity (context->myDoc, name);

  if (!entity && !context->inSubset)
    refuse (context, "the entity &%s; is not declared%s", name,
            parser_of (context)->tree.external_dtd ? " here, and an external DTD is never read"
                                                   : ". Write the character itself, and & as &amp;");
  else if (entity && entity->_private && !context->inSubset)
    refuse (context, "the entity &%s; is external, and those are never read", name);
  /* Given NULL, libxml2 would look for itself, and go on expanding. */
  return may_grow (context, entity ? entity->length : 0) ? entity : &parser_of (context)->harmless;
}

static xmlEntity *
find_parameter_entity (void *data, const xmlChar *name)
{
  xmlParserCtxt *context = data;
  xmlEntity *entity = xmlGetParameterEntity (context->myDoc, name);

  if (context->inputNr > DEEPEST_ENTITY / 2)
    parser_of (context)->growth_left = 0;
  return may_grow (context, entity ? entity->length : 0) ? entity : NULL;
}

/* Errors */

static gboolean
is_bad_byte_near (const MrXmlParser *self)
{
  MrText source = self->tree.source;
  const char *at = source.data + MIN (position (self), source.size), *end = source.data + source.size;

  return at < end && *at & 0x80 && g_utf8_get_char_validated (at, end - at) == (gunichar) -1;
}

/* libxml2's words, but for those that name a line, since it counts from the start of a chunk. */
static const char *
explain (MrXmlParser *self, const xmlError *error)
{
  MrXmlTree *tree = &self->tree;
  const char *open = mr_xml_name (&tree->nodes[tree->open], self->arena);
  gsize at = position (self);

  if (tree->open && at >= tree->source.size && error->code != XML_ERR_TAG_NAME_MISMATCH) {
    tree->blames_open = TRUE;
    return mr_arena_printf (self->arena, "the document ends inside <%s>", open);
  }
  if (error->code == XML_ERR_TAG_NAME_MISMATCH) {
    tree->blames_open = TRUE;
    return mr_arena_printf (self->arena, "</%s> does not close <%s>", error->str2, open);
  }
  if (at < tree->source.size && !tree->source.data[at])
    return "there is a NUL character";
  if (error->code == XML_ERR_DOCUMENT_END)
    return "more follows the end of the root element";
  if (error->code == XML_ERR_DOCUMENT_EMPTY)
    return "the root element is missing";

  char *message = mr_arena_printf (self->arena, "%s", error->message);
  char *line = strstr (message, " line ");
  message[line ? (gsize) (line - message) : strcspn (message, "\n")] = '\0';
  if (error->code == XML_ERR_NAME_REQUIRED || error->code == XML_ERR_ENTITYREF_SEMICOL_MISSING
      || error->code == XML_ERR_LT_IN_ATTRIBUTE)
    return mr_arena_printf (self->arena, "%s. In text, write & as &amp; and < as &lt;", message);
  return message;
}

/* A prefix that is not declared is let pass: fragments of documents are full of them. */
static void
on_error (void *context, const xmlError *error)
{
  MrXmlParser *self = parser_of (context);

  if (error->level != XML_ERR_FATAL || self->tree.error)
    return;
  self->tree.bad_bytes = is_bad_byte_near (self);
  refuse (context, "not well-formed XML: %s",
          self->tree.bad_bytes ? "the text is not UTF-8" : explain (self, error));
}

/* Parsing */

/* Before version 2.10, libxml2 tries to read more for each token in the last 250 bytes of a text in memory,
 * which takes a third of the time for a small one. */
static void
on_document_start (void *context)
{
#if LIBXML_VERSION < 21000
  ((xmlParserCtxt *) context)->input->buf->readcallback = NULL;
#endif
}

/* Since version 2.13, libxml2 frees its input before it returns. */
static void
on_document_end (void *context)
{
  parser_of (context)->end = position (parser_of (context));
}

static void
forget_context (MrXmlParser *self)
{
  g_clear_pointer (&self->context, xmlFreeParserCtxt);
}

static void
make_context (MrXmlParser *self)
{
  charactersSAXFunc text = self->all_nodes ? on_text_node : on_text;

  self->context = xmlNewParserCtxt ();
  if (!self->context)
    g_error ("cannot make an XML parser");
  self->context->_private = self;
  *self->context->sax = (xmlSAXHandler){ .initialized = XML_SAX2_MAGIC,
                                         .startDocument = on_document_start,
                                         .endDocument = on_document_end,
                                         .internalSubset = on_doctype,
                                         .entityDecl = on_entity,
                                         .getEntity = find_entity,
                                         .getParameterEntity = find_parameter_entity,
                                         .startElementNs = on_start,
                                         .endElementNs = on_end,
                                         .characters = text,
                                         .ignorableWhitespace = text,
                                         .cdataBlock = text,
                                         .comment = self->all_nodes ? on_comment : NULL,
                                         .processingInstruction = self->all_nodes ? on_instruction : NULL,
                                         .serror = (xmlStructuredErrorFunc) on_error };
  for (guint i = 0; i < self->n_names; i++)
    self->interned[i] = (const char *) xmlDictLookup (self->context->dict, BAD_CAST self->names[i], -1);
}

static gboolean
is_crowded (const char *tag, const char *end)
{
  guint count = 0;

  if (tag[1] == '!' || tag[1] == '?')
    return FALSE;
  for (const char *at = tag; at < end && *at != '>'; at++)
    if (*at == '"' || *at == '\'') {
      at = memchr (at + 1, *at, end - at - 1);
      if (!at || ++count > MR_XML_MOST_ATTRIBUTES)
        break;
    }
  return count > MR_XML_MOST_ATTRIBUTES;
}

/* It looks only where no `<` is near. */
gsize
mr_xml_find_crowded_tag (MrText source)
{
  const char *end = source.data + source.size;

  for (const char *at = source.data; end - at > LONG_TAG; at += LONG_TAG) {
    const char *next = memchr (at, '<', end - at);

    next = next ? next : end;
    if (next - at < LONG_TAG)
      continue;

    const char *tag = memrchr (source.data, '<', at - source.data);
    if (tag && is_crowded (tag, next))
      return tag - source.data;
    at = next - LONG_TAG;
  }
  return source.size;
}

static void
start_tree (MrXmlParser *self, MrText source, MrArena *arena)
{
  MrXmlTree *tree = &self->tree;

  *tree = (MrXmlTree){ .nodes = tree->nodes, .count = 1, .source = source, .names = self->interned };
  tree->nodes[0] = (MrXmlNode){ .kind = MR_XML_DOCUMENT };
  for (guint i = 0; i < G_N_ELEMENTS (self->fills); i++) {
    self->fills[i] = (Fill){ .room = source.size };
    tree->texts[i] = mr_arena_bytes (arena, source.size);
  }
  self->arena = arena;
  self->has_dtd = FALSE;
  self->end = 0;
  self->next_check = NODES_BETWEEN_CHECKS;
  self->growth_left = MIN (FREE_GROWTH + GROWTH * (gint64) source.size, MOST_GROWTH);
}

MrXmlTree *
mr_xml_parse (MrXmlParser *self, MrText source, MrArena *arena)
{
  MrXmlTree *tree = &self->tree;
  gsize size = MIN (mr_xml_find_crowded_tag (source), MR_XML_LARGEST);

  if (self->context && (tree->error || self->has_dtd || xmlDictSize (self->context->dict) > MOST_KEPT_NAMES))
    forget_context (self);
  if (!self->context)
    make_context (self);
  start_tree (self, (MrText){ source.data, size }, arena);
  if (size)
    xmlFreeDoc (
        xmlCtxtReadMemory (self->context, source.data, (int) size, NULL, NULL,
                           XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_IGNORE_ENC));
  tree->nodes[0].end = tree->count;
  tree->nodes[0].value_end = self->fills[0].size;

  if (size < source.size && (!tree->error || tree->error_at == size)) {
    tree->error = size == MR_XML_LARGEST ? "what must be held at once is larger than 1 GiB"
                                         : mr_arena_printf (arena, "an element has more than %d attributes",
                                                            MR_XML_MOST_ATTRIBUTES);
    tree->error_at = size;
    tree->blames_open = FALSE;
  } else if (!tree->error && size == 0) {
    tree->error = "there is no XML: the document is empty";
  } else if (!tree->error && self->end < size) {
    tree->error = "not well-formed XML: there is a NUL character";
    tree->error_at = self->end;
  }
  return tree;
}

MrXmlParser *
mr_xml_parser_new (const char *const *names, guint n_names, gboolean all_nodes)
{
  MrXmlParser *self = g_new (MrXmlParser, 1);

  *self = (MrXmlParser){ .names = names,
                         .n_names = n_names,
                         .all_nodes = all_nodes,
                         .interned = g_new (const char *, n_names),
                         .harmless = { .type = XML_ENTITY_DECL,
                                       .etype = XML_INTERNAL_PREDEFINED_ENTITY,
                                       .content = BAD_CAST "?",
                                       .orig = BAD_CAST "?" },
                         .tree.nodes = g_new (MrXmlNode, FIRST_NODES),
                         .room = FIRST_NODES };
  return self;
}

void
mr_xml_parser_free (MrXmlParser *self)
{
  forget_context (self);
  g_free (self->interned);
  g_free (self->tree.nodes);
  g_free (self);
}

gsize
mr_xml_lead (MrText text)
{
  gsize size = text.size >= 3 && memcmp (text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;

  while (size < text.size && mr_xml_is_space (text.data[size]))
    size++;
  return size;
}
