#include "designer/diagram/diagram.h"

#include "engine/run/sketch.h"

typedef struct {
  MrDiagram *diagram;
  GHashTable *numbers; /* of the boxes by their ids, from 1 */
  const MrNode *element;
  guint box;
  const char *role; /* of the element, unless that is the step */
} Finder;

static void
box_clear (gpointer data)
{
  g_free (((MrBox *) data)->id);
  g_free (((MrBox *) data)->component);
}

static void
arrow_clear (gpointer data)
{
  g_free (((MrArrow *) data)->label);
}

/* `reference` is NULL, STEP or STEP.OUTPUT. Gives -1 if there is no such step. */
static int
find_box (const Finder *finder, const char *reference)
{
  g_autofree char *id = reference ? g_strndup (reference, strcspn (reference, ".")) : NULL;

  return id ? GPOINTER_TO_INT (g_hash_table_lookup (finder->numbers, id)) - 1 : -1;
}

static void
add_rows (const Finder *finder, const char *reference, const char *role)
{
  int from = find_box (finder, reference);

  if (from < 0)
    return;

  const char *period = strchr (reference, '.'), *output = period ? period + 1 : "";
  MrArrow arrow = { from, finder->box, strcmp (output, "reject") == 0 ? MR_ARROW_REJECTS : MR_ARROW_ROWS,
                    g_strconcat (output, *output && role ? " as " : "", role, NULL) };
  g_array_append_val (finder->diagram->arrows, arrow);
}

static gboolean
add_inlets (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Finder *finder = data;

  if (param->kind == MR_PARAM_INLET)
    add_rows (finder, mr_node_get (finder->element, param->name), finder->role ? finder->role : param->name);
  for (guint i = 0; param->kind == MR_PARAM_ELEMENTS && i < finder->element->children->len; i++) {
    Finder inner = { finder->diagram, finder->numbers, finder->element->children->pdata[i], finder->box,
                     param->name };

    if (strcmp (inner.element->name, param->name) == 0)
      mr_params_visit (param->table, add_inlets, &inner);
  }
  return TRUE;
}

static void
add_trigger (const Finder *finder, const MrNode *trigger)
{
  int from = find_box (finder, mr_node_get (trigger, "from")),
      to = find_box (finder, mr_node_get (trigger, "to"));
  const char *on = mr_node_get (trigger, "on");

  if (from >= 0 && to >= 0)
    g_array_append_val (
        finder->diagram->arrows,
        ((MrArrow){ from, to, MR_ARROW_TRIGGER,
                    g_strconcat (on ? on : "", mr_node_get (trigger, "if") ? ", if" : "", NULL) }));
}

/* Gives whether it has placed every box. */
static gboolean
follow_layout (const Finder *finder, const MrNode *layout)
{
  enum { FARTHEST = 10 * 1000 * 1000 };
  g_autoptr (GHashTable) placed = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < layout->children->len; i++) {
    const MrNode *at = layout->children->pdata[i];
    const char *x = mr_node_get (at, "x"), *y = mr_node_get (at, "y");
    int number = find_box (finder, mr_node_get (at, "step"));

    if (number < 0 || !x || !y)
      continue;

    MrBox *box = mr_diagram_box (finder->diagram, number);
    box->x = (int) CLAMP (g_ascii_strtoll (x, NULL, 10), -FARTHEST, FARTHEST);
    box->y = (int) CLAMP (g_ascii_strtoll (y, NULL, 10), -FARTHEST, FARTHEST);
    g_hash_table_add (placed, box);
  }
  return g_hash_table_size (placed) == finder->diagram->boxes->len;
}

MrDiagram *
mr_diagram_new (MrNode *job)
{
  MrDiagram *self = g_new (MrDiagram, 1);
  g_autoptr (MrNode) written = mr_node_copy (job);
  g_autoptr (MrSketch) sketch =
      mr_sketch_new (job, &(MrRunOptions){ .log_level = MR_LOG_ERROR }, mr_job_bind);
  const GArray *steps = mr_sketch_steps (sketch);
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  Finder finder = { .diagram = self, .numbers = numbers };
  gboolean is_placed = FALSE;

  *self =
      (MrDiagram){ g_strdup (mr_node_get (written, "name") ? mr_node_get (written, "name") : "job"),
                   g_array_new (FALSE, FALSE, sizeof (MrBox)), g_array_new (FALSE, FALSE, sizeof (MrArrow)) };
  g_array_set_clear_func (self->boxes, box_clear);
  g_array_set_clear_func (self->arrows, arrow_clear);
  for (guint i = 0; i < steps->len; i++) {
    const MrSketchStep *step = &g_array_index (steps, MrSketchStep, i);

    g_array_append_val (self->boxes,
                        ((MrBox){ .id = g_strdup (step->id), .component = g_strdup (step->element->name) }));
    g_hash_table_insert (numbers, (char *) step->id, GUINT_TO_POINTER (i + 1));
  }
  for (; finder.box < steps->len; finder.box++) {
    const MrSketchStep *step = &g_array_index (steps, MrSketchStep, finder.box);
    guint number;

    /* The sketch's own elements may have been patched. */
    if (!step->component || mr_sketch_parent (sketch, step->element, &number) != job)
      continue;
    finder.element = written->children->pdata[number];
    add_rows (&finder, mr_node_get (finder.element, "from"), NULL);
    mr_params_visit (step->component->params, add_inlets, &finder);
  }
  for (guint i = 0; i < written->children->len; i++) {
    const MrNode *node = written->children->pdata[i];

    if (strcmp (node->name, "trigger") == 0)
      add_trigger (&finder, node);
    is_placed |= strcmp (node->name, "layout") == 0 && follow_layout (&finder, node);
  }
  if (!is_placed)
    mr_diagram_arrange (self);
  return self;
}

void
mr_diagram_free (MrDiagram *self)
{
  g_array_unref (self->boxes);
  g_array_unref (self->arrows);
  g_free (self->name);
  g_free (self);
}
