#include "engine/run/sketch.h"

#include "engine/run/plan.h"

/* Each round binds every element, so a large job gets fewer. */
enum { FEWEST_ROUNDS = 4, MOST_ROUNDS = 50, MOST_ELEMENTS_BOUND = 20000 };

/* An element of the job. */
typedef struct Place Place;
struct Place {
  MrNode *node;
  Place *parent;
  guint number;
  gboolean is_left_out;
  gboolean is_patched; /* it, or something in it */
  /* Of a step: */
  gboolean is_muted;   /* the patches may bring about any problem in it */
  gboolean is_guessed; /* they may have changed its columns */
};

struct MrSketch {
  MrNode *job;
  MrRun *run;
  GHashTable *places;    /* by the job's elements */
  GHashTable *originals; /* the same by those of the run's copy */
  GPtrArray *vague;      /* the names that patched elements declare */
  GPtrArray *problems, *notes;
  GArray *steps;
  gboolean lacks_routine; /* which any code may call */
};

static void
add_places (MrSketch *self, MrNode *node, Place *parent, guint number)
{
  Place *place = g_new (Place, 1);

  *place = (Place){ .node = node, .parent = parent, .number = number };
  g_hash_table_insert (self->places, node, place);
  for (guint i = 0; i < node->children->len; i++)
    add_places (self, node->children->pdata[i], place, i);
}

static void
match_copy (MrSketch *self, const MrNode *node, MrNode *copy)
{
  g_hash_table_insert (self->originals, copy, g_hash_table_lookup (self->places, node));
  for (guint i = node->children->len; i-- > 0;)
    if (((const Place *) g_hash_table_lookup (self->places, node->children->pdata[i]))->is_left_out)
      g_ptr_array_remove_index (copy->children, i);
    else
      match_copy (self, node->children->pdata[i], copy->children->pdata[i]);
}

/* The child of the job that holds it, or the job. */
static Place *
top_of (Place *place)
{
  return place->parent && place->parent->parent ? top_of (place->parent) : place;
}

static const MrParam *
table_of (const MrSketch *self, const Place *place)
{
  const char *name = place->node->name;

  if (place->parent && place->parent->parent) {
    const MrParam *param = mr_params_find (table_of (self, place->parent), name, TRUE);

    return param ? param->table : NULL;
  }
  for (const MrComponent *const *component = self->run->options.components; *component; component++)
    if (strcmp ((*component)->name, name) == 0)
      return (*component)->params;
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    if (strcmp (other->name, name) == 0)
      return other->params;
  return NULL;
}

static MrStep *
step_of (const MrSketch *self, const MrRemark *remark)
{
  return remark->step ? g_hash_table_lookup (self->run->steps_by_id, remark->step) : NULL;
}

static MrFinding *
locate (const MrSketch *self, const MrRemark *remark)
{
  const MrStep *step = step_of (self, remark);
  const Place *place = g_hash_table_lookup (self->originals, remark->node);

  if (!place && step)
    place = g_hash_table_lookup (self->originals, step->node);
  if (!place)
    place = g_hash_table_lookup (self->places, self->job);
  return mr_finding_new (remark, place->node, table_of (self, place));
}

static gboolean
follows_guess (const MrSketch *self, const MrStep *step, GHashTable *seen)
{
  if (!step || !g_hash_table_add (seen, (gpointer) step))
    return FALSE;

  const Place *place = step->upstream ? g_hash_table_lookup (self->originals, step->upstream->node) : NULL;
  gboolean does =
      (place && top_of ((Place *) place)->is_guessed) || follows_guess (self, step->upstream, seen);
  for (guint i = 0; i < step->inlets->len && !does; i++)
    does = follows_guess (self, step->inlets->pdata[i], seen);
  return does;
}

static const char *
text_of (const MrFinding *finding)
{
  const char *text = mr_node_get (finding->element, finding->attribute ? finding->attribute : "name");

  return text ? text : finding->element->text ? finding->element->text : "";
}

static gboolean
has_word (const char *text, const char *word)
{
  for (const char *at = *word ? strstr (text, word) : NULL; at; at = strstr (at + 1, word))
    if ((at == text || !g_ascii_isalnum (at[-1])) && !g_ascii_isalnum (at[strlen (word)]))
      return TRUE;
  return FALSE;
}

static gboolean
may_come_of_patch (const MrSketch *self, const MrFinding *finding, const MrStep *step)
{
  Place *place = g_hash_table_lookup (self->places, finding->element);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->vague->len; i++)
    if (has_word (text_of (finding), self->vague->pdata[i]))
      return TRUE;
  return (place->is_patched && !finding->column) || top_of (place)->is_muted
         || (self->lacks_routine && finding->column) || follows_guess (self, step, seen);
}

static gboolean
same_findings (gconstpointer x, gconstpointer y)
{
  const MrFinding *a = x, *b = y;

  return a->element == b->element && strcmp (a->message, b->message) == 0;
}

/* What will do for a value that is wrong or missing, or NULL. */
static const char *
stand_in_for (const MrParam *param)
{
  if (param->kind == MR_PARAM_EXPR || (param->kind == MR_PARAM_SOURCE && param->holds != MR_HOLDS_TEXT))
    return "null";
  if (param->kind == MR_PARAM_STATEMENTS)
    return ";";
  if (param->required
      && (param->kind == MR_PARAM_PATH || param->kind == MR_PARAM_TEXT || param->kind == MR_PARAM_SCRIPT))
    return "?";
  return NULL;
}

static void
doubt_name (MrSketch *self, const MrNode *node)
{
  if (mr_node_get (node, "name"))
    g_ptr_array_add (self->vague, g_strdup (mr_node_get (node, "name")));
}

static gboolean
patch_attribute (MrSketch *self, Place *place, const char *name, const MrFinding *finding)
{
  MrNode *node = place->node;
  const MrParam *param = mr_params_find (table_of (self, place), name, FALSE);
  const MrAttribute *attribute = mr_node_attribute (node, name);
  const char *stand_in = param ? stand_in_for (param) : NULL;
  gboolean is_nested = top_of (place) != place;

  if (stand_in && is_nested && !mr_param_is_code (param))
    return FALSE;
  if (stand_in && (!attribute || strcmp (attribute->value, stand_in) != 0)) {
    mr_node_set (node, name, stand_in);
    if (is_nested && !mr_node_get (node, "type") && !node->children->len)
      doubt_name (self, node);
    top_of (place)->is_guessed |= param->early;
    return TRUE;
  }
  if (!attribute || (param && param->required) || g_strv_contains (MR_CHOICES ("id", "from"), name))
    return FALSE;
  g_ptr_array_remove (node->attributes, (gpointer) attribute);
  if (is_nested || mr_node_get (node, "name"))
    doubt_name (self, node);
  /* An unknown attribute may be the misspelling of one that shapes columns. */
  top_of (place)->is_guessed |=
      !is_nested && (param ? param->early : !!strstr (finding->message, "Did you mean"));
  return TRUE;
}

/* Whether it is a <todo> for a step that the job does not have. */
static gboolean
stands_in (const MrSketch *self, const MrNode *node)
{
  const char *id = strcmp (node->name, "todo") == 0 ? mr_node_get (node, "step") : NULL;
  const MrStep *step = id ? g_hash_table_lookup (self->run->steps_by_id, id) : NULL;

  return step && strcmp (step->node->name, "todo") == 0;
}

/* A step stays, since others refer to it. */
static gboolean
leave_out (MrSketch *self, Place *place)
{
  Place *top = top_of (place);
  const MrNode *node = place->node;

  if (place->is_left_out || stands_in (self, node)
      || (top == place && !g_strv_contains (MR_CHOICES ("context", "routine", "todo"), node->name)))
    return FALSE;
  place->is_left_out = TRUE;
  doubt_name (self, node);
  if (node->children->len || !mr_node_get (node, "name"))
    top->is_muted = top->is_guessed = TRUE;
  self->lacks_routine |= strcmp (node->name, "routine") == 0;
  return TRUE;
}

/* FALSE if nothing more can be done about it. */
static gboolean
patch (MrSketch *self, const MrFinding *finding)
{
  Place *place = g_hash_table_lookup (self->places, finding->element);
  /* A column that is copied by name is still there for the steps that follow. */
  const char *attribute = finding->attribute || top_of (place) == place ? finding->attribute : "value";

  place->is_patched = TRUE;
  for (Place *outer = place->parent; outer && outer->parent; outer = outer->parent)
    outer->is_patched = TRUE;
  return (attribute && patch_attribute (self, place, attribute, finding)) || leave_out (self, place);
}

static void
add_notes (MrSketch *self)
{
  for (guint i = 0; i < self->run->notes->len; i++) {
    g_autoptr (MrFinding) note = locate (self, self->run->notes->pdata[i]);

    if (!((const Place *) g_hash_table_lookup (self->places, note->element))->is_patched)
      g_ptr_array_add (self->notes, g_steal_pointer (&note));
  }
}

/* Gives whether another round would get further. */
static gboolean
bind_once (MrSketch *self, const MrRunOptions *options, MrBinder bind)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_finding_free);
  MrNode *copy = mr_node_copy (self->job);
  gboolean has_patched = FALSE;

  g_clear_pointer (&self->run, mr_run_free);
  g_hash_table_remove_all (self->originals);
  match_copy (self, self->job, copy);
  self->run = bind (copy, options);
  mr_bind_on_trial (self->run);
  mr_run_try_ahead (self->run);

  for (guint i = 0; i < self->run->problems->len; i++) {
    const MrRemark *remark = self->run->problems->pdata[i];
    MrFinding *finding = locate (self, remark);

    g_ptr_array_add (found, finding);
    if (!may_come_of_patch (self, finding, step_of (self, remark))
        && !g_ptr_array_find_with_equal_func (self->problems, finding, same_findings, NULL))
      g_ptr_array_add (self->problems, locate (self, remark));
  }
  for (guint i = 0; i < found->len; i++)
    has_patched |= patch (self, found->pdata[i]);
  return has_patched;
}

static const MrSchema *
input_of (const MrSketch *self, const MrStep *step)
{
  const char *from = mr_node_get (step->node, "from");
  g_autofree char *id = from ? g_strndup (from, strcspn (from, ".")) : NULL;
  const MrStep *upstream = id ? g_hash_table_lookup (self->run->steps_by_id, id) : NULL;

  return upstream && upstream->binding == MR_BOUND ? mr_bind_schema_of (step, from, NULL) : NULL;
}

static GArray *
outputs_of (const MrStep *step, const MrNode *element)
{
  GArray *outputs = g_array_new (FALSE, FALSE, sizeof (MrSketchOutput));

  if (step->binding == MR_BOUND) {
    for (guint i = 0; i < step->outlets->len; i++)
      g_array_append_val (
          outputs, ((MrSketchOutput){ mr_step_outlet (step, i)->name, mr_step_outlet (step, i)->schema }));
    return outputs;
  }
  for (const MrPort *port = step->component ? step->component->outputs : NULL; port && port->name; port++)
    g_array_append_val (outputs, ((MrSketchOutput){ .name = port->name }));
  for (guint i = 0; i < element->children->len; i++) {
    const MrNode *child = element->children->pdata[i];

    if (strcmp (child->name, "output") == 0 && mr_node_get (child, "name"))
      g_array_append_val (outputs, ((MrSketchOutput){ .name = mr_node_get (child, "name") }));
  }
  return g_array_append_val (outputs, ((MrSketchOutput){ .name = "reject" }));
}

static void
list_steps (MrSketch *self)
{
  for (guint i = 0; i < self->run->steps->len; i++) {
    const MrStep *step = self->run->steps->pdata[i];
    const Place *place = g_hash_table_lookup (self->originals, step->node);

    if (place && step->component != &mr_turn)
      g_array_append_val (self->steps,
                          ((MrSketchStep){ step->id, place->node, step->component, input_of (self, step),
                                           outputs_of (step, place->node) }));
  }
}

static void
step_clear (gpointer step)
{
  g_array_unref (((MrSketchStep *) step)->outputs);
}

MrSketch *
mr_sketch_new (MrNode *job, const MrRunOptions *options, MrBinder bind)
{
  MrSketch *self = g_new (MrSketch, 1);

  *self = (MrSketch){ .job = job,
                      .places = g_hash_table_new_full (NULL, NULL, NULL, g_free),
                      .originals = g_hash_table_new (NULL, NULL),
                      .vague = g_ptr_array_new_with_free_func (g_free),
                      .problems = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_finding_free),
                      .notes = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_finding_free),
                      .steps = g_array_new (FALSE, FALSE, sizeof (MrSketchStep)) };
  g_array_set_clear_func (self->steps, step_clear);
  add_places (self, job, NULL, 0);

  guint rounds = CLAMP (MOST_ELEMENTS_BOUND / g_hash_table_size (self->places), FEWEST_ROUNDS, MOST_ROUNDS);
  while (bind_once (self, options, bind) && --rounds)
    continue;
  add_notes (self);
  list_steps (self);
  return self;
}

void
mr_sketch_free (MrSketch *self)
{
  g_array_unref (self->steps);
  g_ptr_array_unref (self->problems);
  g_ptr_array_unref (self->notes);
  g_ptr_array_unref (self->vague);
  g_hash_table_unref (self->originals);
  g_hash_table_unref (self->places);
  mr_run_free (self->run);
  mr_node_free (self->job);
  g_free (self);
}

const GArray *
mr_sketch_steps (const MrSketch *self)
{
  return self->steps;
}

MrEnv *
mr_sketch_env (const MrSketch *self)
{
  return self->run->env;
}

const GPtrArray *
mr_sketch_problems (const MrSketch *self)
{
  return self->problems;
}

const GPtrArray *
mr_sketch_notes (const MrSketch *self)
{
  return self->notes;
}

const MrNode *
mr_sketch_parent (const MrSketch *self, const MrNode *element, guint *number)
{
  const Place *place = g_hash_table_lookup (self->places, element);

  *number = place->number;
  return place->parent ? place->parent->node : NULL;
}

MrStep *
mr_sketch_find (const MrSketch *self, const MrNode *element)
{
  for (guint i = 0; i < self->run->steps->len; i++) {
    MrStep *step = self->run->steps->pdata[i];
    const Place *place = g_hash_table_lookup (self->originals, step->node);

    if (place && place->node == element)
      return step;
  }
  return NULL;
}

const MrRun *
mr_sketch_run (const MrSketch *self)
{
  return self->run;
}

const MrNode *
mr_sketch_original (const MrSketch *self, const MrNode *copy)
{
  const Place *place = g_hash_table_lookup (self->originals, copy);

  return place ? place->node : NULL;
}

const MrParam *
mr_sketch_table (const MrSketch *self, const MrNode *element)
{
  return table_of (self, g_hash_table_lookup (self->places, element));
}
