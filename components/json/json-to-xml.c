/* Turns a column of JSON into XML documents. */
#include "engine/run/component.h"
#include "formats/json/to-xml.h"

typedef struct {
  int field, keeps_xml;
  char *root;
} Params;

static gboolean
convert_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  return mr_field_expect_text (mr_step_input (step)->fields[params->field], "field", error);
}

static void
convert_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  const char *name = input->fields[params->field]->name;
  MrArena *arena = mr_task_arena (task);
  MrBatch out = *batch;
  MrColumn *column = &mr_batch_own_columns (&out, input->count, arena)[params->field];
  const MrText *given = column->texts;
  MrRows present = mr_column_present (column, batch->rows, arena);
  g_autoptr (GString) xml = g_string_new (NULL);

  column->texts = mr_arena_array (arena, MrText, batch->length);
  MR_EACH_ROW (row, present) {
    MrJsonScanner scanner = mr_json_scanner (given[row], arena);
    gboolean is_kept = params->keeps_xml && mr_json_peek (&scanner) == '<';
    const char *mistake =
        is_kept ? NULL : mr_json_write_xml (&scanner, params->root, g_string_truncate (xml, 0));

    if (mistake)
      mr_faults_add (mr_task_faults (task), arena,
                     (MrFault){ row, 0, name, mr_arena_printf (arena, "%s: %s", name, mistake) });
    else
      column->texts[row] = is_kept ? given[row] : mr_text_copy ((MrText){ xml->str, xml->len }, arena);
  }
  out.rows = mr_faults_spare (mr_task_faults (task), 0, batch->rows, arena);
  mr_task_emit (task, 0, out);
}

static const MrParam convert_params[] = {
  { .name = "field", MR_COLUMN (Params, field), .required = TRUE, .doc = "The column of JSON." },
  { .name = "root",
    MR_TEXT (Params, root),
    .fallback = "root",
    .doc =
        "The outermost element. If this is empty, the JSON must be an object with one key, which names it." },
  { .name = "if-xml",
    MR_CHOICE (Params, keeps_xml, MR_CHOICES ("reject", "keep")),
    .fallback = "reject",
    .doc = "What becomes of a value that starts with <." },
  { .name = NULL },
};

const MrComponent mr_json_to_xml = {
  .name = "json-to-xml",
  .summary = "Turn a column of JSON into XML.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The same columns, with XML in `field`." }),
  .params_size = sizeof (Params),
  .params = convert_params,
  .bind = convert_bind,
  .push = convert_push,
};
