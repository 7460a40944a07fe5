/* The job's `steps` with the `schemas` of their ports, and its `problems` and `notes`. */
#include "designer/answers/answer.h"
#include "engine/run/sketch.h"

static void
say_numbers (MrAnswer *answer, const MrSketch *sketch, const MrNode *element)
{
  guint number;
  const MrNode *parent = mr_sketch_parent (sketch, element, &number);

  if (parent) {
    say_numbers (answer, sketch, parent);
    mr_say_number (answer, NULL, number);
  }
}

static void
say_element (MrAnswer *answer, const MrSketch *sketch, const MrNode *element)
{
  mr_say_list (answer, "element");
  say_numbers (answer, sketch, element);
  mr_say_end (answer);
}

static void
say_findings (MrAnswer *answer, const char *key, const MrSketch *sketch, const GPtrArray *findings)
{
  mr_say_list (answer, key);
  for (guint i = 0; i < findings->len; i++) {
    const MrFinding *finding = findings->pdata[i];

    mr_say_object (answer, NULL);
    mr_say_text (answer, "message", finding->message);
    say_element (answer, sketch, finding->element);
    if (finding->step)
      mr_say_text (answer, "step", finding->step);
    if (finding->attribute)
      mr_say_text (answer, "attribute", finding->attribute);
    if (finding->line)
      mr_say_number (answer, "line", finding->line);
    if (finding->column) {
      mr_say_number (answer, "codeLine", finding->code_line);
      mr_say_number (answer, "column", finding->column);
    }
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

static gboolean
same_fields (const MrField *a, const MrField *b)
{
  return a == b
         || (strcmp (a->name, b->name) == 0 && a->type == b->type && a->length == b->length
             && a->scale == b->scale && a->required == b->required && a->members == b->members
             && g_strcmp0 (a->pattern, b->pattern) == 0);
}

static gboolean
same_schemas (gconstpointer x, gconstpointer y)
{
  const MrSchema *a = x, *b = y;
  gboolean same = a->count == b->count;

  for (guint i = 0; same && a != b && i < a->count; i++)
    same = same_fields (a->fields[i], b->fields[i]);
  return same;
}

/* A wide row that goes through many steps is sent once. */
static void
refer_to_schema (MrAnswer *answer, const char *key, const MrSchema *schema, GPtrArray *schemas)
{
  guint number;

  if (!schema)
    return;
  if (!g_ptr_array_find_with_equal_func (schemas, schema, same_schemas, &number)) {
    number = schemas->len;
    g_ptr_array_add (schemas, (gpointer) schema);
  }
  mr_say_number (answer, key, number);
}

static void
say_step (MrAnswer *answer, const MrSketch *sketch, const MrSketchStep *step, GPtrArray *schemas)
{
  mr_say_object (answer, NULL);
  mr_say_text (answer, "id", step->id);
  say_element (answer, sketch, step->element);
  refer_to_schema (answer, "input", step->input, schemas);
  mr_say_list (answer, "outputs");
  for (guint i = 0; i < step->outputs->len; i++) {
    const MrSketchOutput *output = &g_array_index (step->outputs, MrSketchOutput, i);

    mr_say_object (answer, NULL);
    mr_say_text (answer, "name", output->name);
    refer_to_schema (answer, "schema", output->schema, schemas);
    mr_say_end (answer);
  }
  mr_say_end (answer);
  mr_say_end (answer);
}

static void
say_schema (MrAnswer *answer, const char *key, const MrSchema *schema)
{
  mr_say_list (answer, key);
  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];

    mr_say_object (answer, NULL);
    mr_say_text (answer, "name", field->name);
    mr_say_text (answer, "type", mr_type_name (field->type));
    if (field->length != MR_UNSET)
      mr_say_number (answer, "length", field->length);
    if (field->scale != MR_UNSET)
      mr_say_number (answer, "scale", field->scale);
    if (field->required)
      mr_say_flag (answer, "required", TRUE);
    if (field->pattern)
      mr_say_text (answer, "pattern", field->pattern);
    if (field->members)
      say_schema (answer, "members", field->members);
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

MR_ANSWER (check)
{
  MrNode *job = mr_question_job (question, error);
  MrRunOptions options = mr_question_options (question);

  if (!job)
    return FALSE;

  g_autoptr (MrSketch) sketch = mr_sketch_new (job, &options, mr_job_bind);
  g_autoptr (GPtrArray) schemas = g_ptr_array_new ();
  const GArray *steps = mr_sketch_steps (sketch);

  mr_say_list (answer, "steps");
  for (guint i = 0; i < steps->len; i++)
    say_step (answer, sketch, &g_array_index (steps, MrSketchStep, i), schemas);
  mr_say_end (answer);
  mr_say_list (answer, "schemas");
  for (guint i = 0; i < schemas->len; i++)
    say_schema (answer, NULL, schemas->pdata[i]);
  mr_say_end (answer);
  say_findings (answer, "problems", sketch, mr_sketch_problems (sketch));
  say_findings (answer, "notes", sketch, mr_sketch_notes (sketch));
  return TRUE;
}
