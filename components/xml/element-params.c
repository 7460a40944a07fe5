#include "components/xml/element-params.h"

const MrParam mr_xml_element_params[] = {
  { MR_INCLUDE (MrPartParams, node, mr_part_value_params) },
  { MR_INCLUDE (MrPartParams, node, mr_part_holder_params) },
  { .name = "markup",
    MR_BOOLEAN (MrPartParams, raw),
    .fallback = "false",
    .doc = "Whether the value is XML already, and not text. A row in which it is not is a bad row." },
  { .name = "attribute",
    MR_ELEMENTS (MrPartParams, attributes, MrPartParams, mr_part_value_params),
    .main = TRUE,
    .doc = "One of its attributes. One named xmlns or xmlns:PREFIX declares a namespace." },
  { .name = "element",
    MR_ELEMENTS (MrPartParams, children, MrPartParams, mr_xml_element_params),
    .main = TRUE,
    .doc = "One of its children." },
  { .name = NULL },
};

const MrParam mr_xml_style_params[] = {
  { .name = "null",
    MR_CHOICE (MrXmlStyle, null_elements, MR_CHOICES ("omit", "empty", "blank", "nil")),
    .fallback = "omit",
    .early = TRUE,
    .doc = "The element of a null: none, <a/>, <a></a>, or <a xsi:nil=\"true\"/>." },
  { .name = "null-attributes",
    MR_CHOICE (MrXmlStyle, null_attributes, MR_CHOICES ("omit", "empty")),
    .fallback = "omit",
    .early = TRUE,
    .doc = "The attribute of a null: none, or a=\"\"." },
  { .name = "empty-elements",
    MR_CHOICE (MrXmlStyle, omit_empty, MR_CHOICES ("keep", "omit")),
    .fallback = "keep",
    .early = TRUE,
    .doc = "What becomes of an element that is left with no value, attribute or child." },
  { .name = "invalid-characters",
    MR_CHOICE (MrXmlStyle, syntax.invalid, MR_CHOICES ("reject", "replace", "drop")),
    .fallback = "reject",
    .early = TRUE,
    .doc = "For a character that XML cannot hold, such as NUL: a bad row, U+FFFD in its place, or nothing." },
  { .name = "indent",
    MR_INTEGER (MrXmlStyle, syntax.indent, 0, 16),
    .fallback = "2",
    .early = TRUE,
    .doc = "The spaces for each level, after a line break." },
  { .name = "white-space",
    MR_CHOICE (MrXmlStyle, syntax.collapses, MR_CHOICES ("keep", "collapse")),
    .fallback = "keep",
    .early = TRUE,
    .doc = "Whether the text of an element loses white space at its ends, and has one space for each run." },
  { .name = "escape-quotes",
    MR_BOOLEAN (MrXmlStyle, syntax.escape_quotes),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether both kinds of quote are escaped everywhere, and not only where they must be." },
  { .name = "keep-cdata",
    MR_BOOLEAN (MrXmlStyle, syntax.keep_cdata),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether a value that is one <![CDATA[...]]> section is written as such, and not as text." },
  { .name = NULL },
};

const MrOutline *
mr_xml_root_bind (MrStep *step, const GPtrArray *elements, GError **error)
{
  const MrPartParams *root = elements->pdata[elements->len - 1];

  if (elements->len == 1 && root->repeat == MR_UNSET)
    return mr_outline_bind (step, root, error);
  mr_step_blame (step, root->node);
  g_set_error (error, MR_ERROR, MR_ERROR_INVALID,
               "a document has one root, which does not repeat. Put another <element> around this");
  return NULL;
}

MrTreeWriter *
mr_xml_step_writer (MrStep *step, const MrOutline *root, MrXmlStyle style, gboolean in_bind, GError **error)
{
  g_autoptr (GPtrArray) mended = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  style.zone = mr_env_settings (mr_step_env (step))->zone;

  MrTreeWriter *writer = mr_xml_writer_new (root, mr_step_input (step), &style, mended, error);
  if (writer && in_bind && mended->len) {
    g_autofree char *list = g_strjoinv (", ", (char **) mended->pdata);

    mr_step_note (step, "XML cannot hold the names of some columns, and has %s", list);
  }
  return writer;
}
