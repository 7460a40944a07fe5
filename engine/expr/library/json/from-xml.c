/* XML.toJSONObject(): attributes and children are keys, and text beside them is "content". */
#include "engine/expr/library/json/json.h"
#include "engine/expr/library/xml.h"

typedef struct {
  MrCall *call;
  gboolean keeps_strings;
} Conversion;

static MrText
name_of (const Conversion *c, const xmlChar *prefix, const xmlChar *name)
{
  return mr_call_text (c->call,
                       mr_arena_printf (c->call->arena, "%s%s%s", prefix ? (const char *) prefix : "",
                                        prefix && name ? ":" : "", name ? (const char *) name : ""));
}

static MrText
content_of (const Conversion *c, const xmlNode *node)
{
  xmlChar *content = xmlNodeGetContent (node);
  const MrText text = mr_call_text (c->call, content ? (const char *) content : "");

  xmlFree (content);
  return text;
}

static MrValue
typed (const Conversion *c, MrText text)
{
  return c->keeps_strings ? mr_text_value (text) : mr_json_word (c->call, text);
}

static void add_element (const Conversion *c, MrMap *parent, const xmlNode *element);

static void
add_child (const Conversion *c, MrMap *object, const xmlNode *node)
{
  const MrText key = mr_call_text (c->call, "content");
  const gboolean is_text = node->type == XML_TEXT_NODE, is_cdata = node->type == XML_CDATA_SECTION_NODE;
  const MrText text = is_text    ? mr_text_trim (content_of (c, node))
                      : is_cdata ? content_of (c, node)
                                 : mr_text_empty;

  if (text.size)
    mr_json_accumulate (c->call, object, key, is_cdata ? mr_text_value (text) : typed (c, text));
  else if (node->type == XML_ELEMENT_NODE)
    add_element (c, object, node);
  else if (node->type == XML_ENTITY_REF_NODE)
    mr_call_throw (c->call, "JSONException", "the entity %s is not supported", node->name);
}

/* libxml2 limits the depth. */
static void
add_element (const Conversion *c, MrMap *parent, const xmlNode *element)
{
  MrCall *call = c->call;
  MrMap *object = mr_object_new (call, &mr_json_object_class);

  for (const xmlNs *ns = element->nsDef; ns; ns = ns->next)
    mr_json_accumulate (call, object, name_of (c, BAD_CAST "xmlns", ns->prefix),
                        mr_text_value (mr_call_text (call, (const char *) ns->href)));
  for (const xmlAttr *each = element->properties; each; each = each->next)
    mr_json_accumulate (call, object, name_of (c, each->ns ? each->ns->prefix : NULL, each->name),
                        typed (c, content_of (c, (const xmlNode *) each)));
  for (const xmlNode *child = element->children; child && !mr_call_has_failed (call); child = child->next)
    add_child (c, object, child);

  const MrMapEntry *content = mr_map_find (call, object, mr_text_value (mr_call_text (call, "content")));
  mr_json_accumulate (call, parent, name_of (c, element->ns ? element->ns->prefix : NULL, element->name),
                      object->count == 0              ? mr_text_value (mr_text_empty)
                      : object->count == 1 && content ? mr_cell_get (&content->value, call->arena)
                                                      : mr_object_value (object));
}

MrValue
mr_json_of_xml (MrCall *call, MrText xml, gboolean keeps_strings)
{
  MrMap *object = mr_object_new (call, &mr_json_object_class);
  xmlDoc *document =
      mr_text_trim (xml).size ? mr_call_parse_xml (call, mr_text_trim (xml), "JSONException") : NULL;

  if (document)
    add_element (&(Conversion){ call, keeps_strings }, object, xmlDocGetRootElement (document));
  xmlFreeDoc (document);
  return mr_object_value (object);
}
