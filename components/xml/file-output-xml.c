/* Writes rows as an XML document. Rows are formatted in parallel. Where all that lies around them is fixed,
 * that is the sink's header and footer; otherwise the sink weaves them into their groups. */
#include "components/nested/woven-sink.h"
#include "components/xml/element-params.h"
#include "engine/run/split.h"
#include "formats/text/encoder.h"

typedef struct {
  MrSinkParams sink;
  char *root, *row, *prolog;
  int document;
  gboolean declaration, line_breaks, last_line_end;
  MrXmlStyle style;
  MrGroupParams groups;
  GPtrArray *elements;

  const MrOutline *outline; /* NULL with `document` */
  MrNesting nesting;
} XmlParams;

typedef struct {
  MrSink *sink;
  MrTreeWriter *writer;
  GString *footer;
} XmlState;

static const char *
line_end_of (const XmlParams *params)
{
  return params->sink.line_end == MR_LINE_END_CRLF ? "\r\n" : "\n";
}

/* Until the step opens, an encoding that the job computes is not known. */
static const char *
encoding_of (const XmlParams *params)
{
  return params->sink.encoding ? params->sink.encoding : "UTF-8";
}

static MrXmlStyle
style_of (const XmlParams *params)
{
  MrXmlStyle style = params->style;
  const MrCodePage *page =
      mr_encoding_is_utf8 (encoding_of (params)) ? NULL : mr_code_page (encoding_of (params), NULL);

  style.syntax.line_end = params->line_breaks ? line_end_of (params) : NULL;
  /* UTF-16 and UTF-32 have every character. */
  style.syntax.page = page && page->unit == 1 ? page : NULL;
  return style;
}

static const MrOutline *
flat_outline (MrStep *step, const XmlParams *params)
{
  MrOutline *parts = mr_step_own (step, g_new (MrOutline, 2), g_free);

  parts[0] = (MrOutline){
    .name = params->root ? params->root : "rows", .column = MR_UNSET, .children = parts + 1, .n_children = 1
  };
  parts[1] = (MrOutline){
    .name = params->row ? params->row : "row", .column = MR_UNSET, .repeats = TRUE, .all_columns = TRUE
  };
  return parts;
}

/* A reader knows the name by which the declaration calls an encoding, or else gives up. */
static gboolean
check_declarable (const XmlParams *params, GError **error)
{
  const char *name = encoding_of (params);

  if (!params->declaration && style_of (params).syntax.page)
    return mr_fail (error, MR_ERROR_INVALID, "declaration: without one, a reader would not know of %s", name);
  return (g_ascii_isalpha (*name) && !name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-")])
         || mr_fail (error, MR_ERROR_INVALID,
                     "encoding: XML cannot declare the name \"%s\"; use another of its names, such as IBM037",
                     name);
}

static gboolean
check_params (MrStep *step, const XmlParams *params, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *problem = params->prolog ? mr_xml_check_prolog (params->prolog, arena) : NULL;

  if (problem)
    return mr_fail (error, MR_ERROR_INVALID, "prolog: %s", problem);
  if (params->sink.append)
    return mr_fail (error, MR_ERROR_INVALID, "append: an XML document cannot be appended to");
  if ((params->root || params->row) + (params->elements->len > 0) + (params->document != MR_UNSET) > 1)
    return mr_fail (error, MR_ERROR_INVALID, "give either root and row, or an <element>, or document");
  if (params->document != MR_UNSET
      && !mr_field_expect_text (mr_step_input (step)->fields[params->document], "document", error))
    return FALSE;
  return mr_sink_check (step, &params->sink, error) && check_declarable (params, error);
}

static gboolean
xml_bind (MrStep *step, GError **error)
{
  XmlParams *params = mr_step_params (step);

  if (!check_params (step, params, error))
    return FALSE;
  params->nesting = (MrNesting){ .outer = MR_OUTER_FAILS, .single = TRUE };
  if (params->document != MR_UNSET)
    return TRUE;
  params->outline =
      params->elements->len ? mr_xml_root_bind (step, params->elements, error) : flat_outline (step, params);
  if (!params->outline)
    return FALSE;
  params->nesting = mr_outline_nesting (params->outline, &params->groups, FALSE);
  if (params->nesting.gathers)
    mr_step_ask_for_workspace (step);

  g_autoptr (MrTreeWriter) trial = mr_xml_step_writer (step, params->outline, style_of (params), TRUE, error);
  return trial != NULL;
}

/* Moves level 0 to the header and the footer. */
static gboolean
take_out_root (MrStep *step, const XmlParams *params, XmlState *state, GString *header, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrXmlStyle style = style_of (params);
  MrText open, close;

  mr_level_split (mr_level_first (mr_tree_writer_write_blank (state->writer, mr_step_input (step), arena)),
                  &open, &close);
  g_string_append_len (header, open.data, (gssize) open.size);
  g_string_prepend_len (state->footer, close.data, (gssize) close.size);
  mr_tree_writer_free (state->writer);
  style.rows_only = TRUE;
  state->writer = mr_xml_step_writer (step, params->outline, style, FALSE, error);
  return state->writer != NULL;
}

static gboolean
xml_open (MrStep *step, GError **error)
{
  const XmlParams *params = mr_step_params (step);
  XmlState *state = mr_step_state (step);
  MrXmlStyle style = style_of (params);
  g_autoptr (GString) header = g_string_new (NULL);

  if (!check_declarable (params, error) || !(state->sink = mr_sink_new (step, &params->sink, error)))
    return FALSE;
  state->writer = params->outline
                      ? mr_xml_step_writer (step, params->outline, style, FALSE, error)
                      : mr_xml_document_writer_new (
                          params->document, mr_step_input (step)->fields[params->document], &style.syntax);
  if (!state->writer)
    return FALSE;
  if (params->declaration)
    g_string_printf (header, "<?xml version=\"1.0\" encoding=\"%s\"?>%s",
                     mr_encoding_is_utf8 (encoding_of (params)) ? "UTF-8" : encoding_of (params),
                     line_end_of (params));
  g_string_append (header, params->prolog ? params->prolog : "");
  state->footer = g_string_new (params->line_breaks && params->last_line_end ? line_end_of (params) : "");

  gboolean is_flat = params->outline && params->nesting.depth == 1 && !mr_outline_varies (params->outline);
  return (is_flat ? take_out_root (step, params, state, header, error)
                  : mr_sink_weave (state->sink, step, &params->nesting, state->writer, error))
         && mr_sink_begin (state->sink, (MrText){ header->str, header->len }, NULL, NULL, error);
}

static MrLines
make_lines (void *writer, const MrBatch *batch, MrArena *arena, MrFaults *faults)
{
  return mr_tree_writer_write (writer, batch, arena, faults);
}

static void
xml_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  XmlState *state = mr_step_state (step);

  mr_sink_write (state->sink, task, batch, make_lines, state->writer);
}

static gboolean
xml_finish (MrStep *step, GError **error)
{
  const XmlState *state = mr_step_state (step);

  return mr_sink_finish (state->sink, state->footer->str, error);
}

static void
xml_close (MrStep *step)
{
  XmlState *state = mr_step_state (step);

  g_clear_pointer (&state->sink, mr_sink_free);
  g_clear_pointer (&state->writer, mr_tree_writer_free);
  if (state->footer)
    g_string_free (state->footer, TRUE);
}

static const char *
xml_why_whole (const MrStep *step)
{
  const XmlParams *params = mr_step_params (step);
  const char *why =
      params->outline ? mr_outline_why_whole (params->outline) : "it joins the documents of all rows";

  return why ? why : mr_sink_why_whole (&params->sink);
}

static const MrParam xml_params[] = {
  { MR_INCLUDE (XmlParams, sink, mr_sink_params) },
  { MR_INCLUDE (XmlParams, sink, mr_sink_encoding_params) },
  { .name = "root",
    MR_TEXT (XmlParams, root),
    .early = TRUE,
    .main = TRUE,
    .doc = "Without an <element>: the name of the root, by default rows." },
  { .name = "row",
    MR_TEXT (XmlParams, row),
    .early = TRUE,
    .main = TRUE,
    .doc =
        "Without an <element>: the name of each row's element, by default row. It has one for each column." },
  { .name = "document",
    MR_COLUMN (XmlParams, document),
    .doc = "In place of those: a column that holds the whole document. A file takes one row." },
  { .name = "declaration",
    MR_BOOLEAN (XmlParams, declaration),
    .fallback = "true",
    .doc = "Whether the file starts with a line <?xml ...?>." },
  { .name = "prolog",
    MR_TEXT (XmlParams, prolog),
    .early = TRUE,
    .doc = "Markup to come before the root, such as a DOCTYPE." },
  { .name = "line-breaks",
    MR_BOOLEAN (XmlParams, line_breaks),
    .fallback = "true",
    .doc = "Whether each element starts a line." },
  { .name = "last-line-end",
    MR_BOOLEAN (XmlParams, last_line_end),
    .fallback = "true",
    .doc = "With line breaks: whether one follows the root." },
  { .name = "line-end",
    MR_CHOICE (XmlParams, sink.line_end, MR_CHOICES ("lf", "crlf")),
    .fallback = "lf",
    .doc = "What ends each line." },
  { MR_INCLUDE (XmlParams, style, mr_xml_style_params) },
  { MR_INCLUDE (XmlParams, groups, mr_group_params) },
  MR_XML_ROOT_PARAM (XmlParams, elements),
  { .name = NULL },
};

const MrComponent mr_file_output_xml = {
  .name = "file-output-xml",
  .summary = "Write rows as an XML document: flat, or with groups, attributes and namespaces.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (XmlParams),
  .params = xml_params,
  .state_size = sizeof (XmlState),
  .bind = xml_bind,
  .open = xml_open,
  .push = xml_push,
  .finish = xml_finish,
  .close = xml_close,
  .why_whole = xml_why_whole,
};
