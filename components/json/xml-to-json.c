/* Turns a column of XML documents into JSON. */
#include "engine/run/component.h"
#include "formats/json/from-xml.h"
#include "formats/xml/parser.h"

typedef struct {
  int field;
  MrFromXmlStyle style;
} Params;

static gboolean
convert_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  return mr_field_expect_text (mr_step_input (step)->fields[params->field], "field", error);
}

static void
convert_need (MrStep *step)
{
  mr_step_need (step, ((const Params *) mr_step_params (step))->field);
  mr_step_need_for (step, 0);
}

static void
convert_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  const char *name = mr_step_input (step)->fields[params->field]->name;
  const MrColumn *documents = &batch->columns[params->field];
  MrArena *arena = mr_task_arena (task);
  MrXmlParser *parser = mr_xml_parser_new (NULL, 0, TRUE);
  g_autoptr (MrArena) scratch = mr_arena_new ();
  g_autoptr (GString) json = g_string_new (NULL);
  MrRows present = mr_column_present (documents, batch->rows, arena);
  MrBatch out = *batch;
  MrText *texts = mr_arena_array (arena, MrText, batch->length);

  MR_EACH_ROW (row, present) {
    MrText xml = documents->texts[row];
    gsize lead = mr_xml_lead (xml);

    mr_arena_reset (scratch);

    const MrXmlTree *tree = mr_xml_parse (parser, (MrText){ xml.data + lead, xml.size - lead }, scratch);
    if (tree->error) {
      mr_faults_add (mr_task_faults (task), arena,
                     (MrFault){ row, 0, name, mr_arena_printf (arena, "%s: %s", name, tree->error) });
      continue;
    }
    mr_json_from_xml (tree, &params->style, scratch, g_string_truncate (json, 0));
    texts[row] = mr_text_copy ((MrText){ json->str, json->len }, arena);
  }
  mr_xml_parser_free (parser);
  mr_batch_own_columns (&out, mr_step_input (step)->count, arena)[params->field].texts = texts;
  out.rows = mr_faults_spare (mr_task_faults (task), 0, batch->rows, arena);
  mr_task_emit (task, 0, out);
}

static const MrParam convert_params[] = {
  { .name = "field", MR_COLUMN (Params, field), .required = TRUE, .doc = "The column of XML." },
  { .name = "root",
    MR_CHOICE (Params, style.drops_root, MR_CHOICES ("keep", "drop")),
    .fallback = "keep",
    .doc = "Whether the result is an object with the root as its one key, or just the root's value." },
  { .name = "empty",
    MR_CHOICE (Params, style.empty, MR_CHOICES ("null", "string", "array")),
    .fallback = "null",
    .doc = "What an element with nothing in it becomes: null, \"\" or []." },
  { .name = "attributes",
    MR_CHOICE (Params, style.has_plain_attributes, MR_CHOICES ("marked", "plain")),
    .fallback = "marked",
    .doc = "Whether their keys start with @ and text beside them is #text, or they are like elements and the "
           "text is $." },
  { .name = "values",
    MR_CHOICE (Params, style.infers_types, MR_CHOICES ("strings", "typed")),
    .fallback = "strings",
    .doc = "With `typed`, true, false and numbers that would be written the same again have no quotes." },
  { .name = "convention",
    MR_CHOICE (Params, style.like_json_lib, MR_CHOICES ("plain", "json-lib")),
    .fallback = "plain",
    .doc =
        "In that of Java's json-lib, an element whose children all have one name is an array, the attributes "
        "class and type say what a value is, and text that is a JSON object or array is taken for that." },
  { .name = NULL },
};

const MrComponent mr_xml_to_json = {
  .name = "xml-to-json",
  .summary = "Turn a column of XML into JSON.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The same columns, with JSON in `field`." }),
  .params_size = sizeof (Params),
  .params = convert_params,
  .bind = convert_bind,
  .need = convert_need,
  .push = convert_push,
};
