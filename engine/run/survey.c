#include "engine/run/survey.h"

#include "engine/expr/check/scope.h"
#include "engine/run/setting.h"

/* One text that the run has compiled. Which parameter it came from is worked out afterwards. */
typedef struct {
  gconstpointer address;
  char *text;
  const MrNode *owner; /* or NULL */
  GPtrArray *visible;
  GArray *uses;    /* of MrUse, with no element yet */
  MrField *result; /* NULL if it did not compile */
} Compiled;

struct MrSurvey {
  MrCodeWatcher watcher;
  MrBinder bind;
  const MrNode *job;
  MrRunOptions options;
  MrSketch *sketch;
  GHashTable *copies, *originals; /* from the job's elements to the sketch's, and back */
  GHashTable *steps, *results;    /* by the job's elements */
  GPtrArray *compiled;
  GPtrArray *fields; /* that uses point at */
  GStringChunk *names;
  GArray *uses;
};

static void
compiled_free (gpointer data)
{
  Compiled *compiled = data;

  g_free (compiled->text);
  g_ptr_array_unref (compiled->visible);
  g_array_unref (compiled->uses);
  g_clear_pointer (&compiled->result, mr_field_unref);
  g_free (compiled);
}

static void
see (MrCodeWatcher *watcher, const MrScope *scope, const char *text, const MrCodeOptions *options)
{
  Compiled *compiled = g_new (Compiled, 1);

  *compiled = (Compiled){ text, g_strdup (text), watcher->owner,
                          g_ptr_array_new_with_free_func ((GDestroyNotify) mr_schema_unref),
                          .uses = g_array_new (FALSE, FALSE, sizeof (MrUse)) };
  for (guint slot = 0; slot < scope->rows->len; slot++)
    g_ptr_array_add (compiled->visible, mr_schema_ref (mr_scope_row (scope, slot)->schema));
  g_ptr_array_add (((MrSurvey *) watcher)->compiled, compiled);
}

static Compiled *
last_compiled (const MrSurvey *self)
{
  return self->compiled->pdata[self->compiled->len - 1];
}

static MrStretch
stretch_of (const MrMention *mention, MrText part)
{
  return (MrStretch){ (part.size ? part.data : mention->whole.data) - mention->source, part.size };
}

static void
hear (MrCodeWatcher *watcher, const MrMention *mention)
{
  MrSurvey *self = (MrSurvey *) watcher;
  Compiled *compiled = last_compiled (self);

  /* A routine is compiled in the middle of the code that first calls it. */
  if (strcmp (mention->source, compiled->text) != 0)
    return;
  if (mention->field) {
    g_ptr_array_add (self->fields, mr_field_ref (mention->field));
    g_ptr_array_add (self->fields, mr_field_ref (mention->column));
  }

  MrUse use = { mention->kind,
                .whole = stretch_of (mention, mention->whole),
                .owner = stretch_of (mention, mention->owner),
                .word = stretch_of (mention, mention->word),
                .name = g_string_chunk_insert_const (self->names, mention->name),
                .row = mention->row ? g_string_chunk_insert_const (self->names, mention->row) : NULL,
                .field = mention->field,
                .column = mention->column,
                .visible = compiled->visible };
  g_array_append_val (compiled->uses, use);
}

static void
accept_code (MrCodeWatcher *watcher, const MrExpr *expr)
{
  last_compiled ((MrSurvey *) watcher)->result = mr_expr_field (expr, "");
}

/* Only the sketch's last round counts. */
static MrRun *
bind_afresh (MrNode *job, const MrRunOptions *options)
{
  MrSurvey *self = (MrSurvey *) options->code_watcher;

  g_ptr_array_set_size (self->compiled, 0);
  g_ptr_array_set_size (self->fields, 0);
  return self->bind (job, options);
}

/* The uses that lie in the setting's text, which starts at `offset` of the compiled one. */
static void
place_uses (MrSurvey *self, const Compiled *compiled, const MrSetting *setting, gssize offset)
{
  const gssize size = (gssize) strlen (setting->text);

  for (guint i = 0; i < compiled->uses->len; i++) {
    MrUse use = g_array_index (compiled->uses, MrUse, i);
    gssize start = (gssize) use.whole.start - offset;

    if (start < 0 || start + (gssize) use.whole.size > size)
      continue;
    use.element = mr_survey_element (self, setting->node);
    use.param = setting->param;
    use.is_implied = !mr_param_is_code (setting->param) && !setting->template;
    use.whole.start -= offset;
    use.owner.start -= offset;
    use.word.start -= offset;
    g_array_append_val (self->uses, use);
  }
}

/* A component may compile each `${...}` of a script alone, or several parameters as one text. */
static void
place_by_content (MrSurvey *self, const Compiled *compiled, const GPtrArray *code_settings)
{
  const MrNode *owner = mr_survey_element (self, compiled->owner);
  const char *text = compiled->text;

  for (guint i = 0; i < code_settings->len && owner; i++) {
    const MrSetting *setting = code_settings->pdata[i];
    const char *own = setting->text;

    if (mr_survey_top (self, mr_survey_element (self, setting->node)) != owner || !*own)
      continue;
    if (setting->param->kind == MR_PARAM_SCRIPT && g_str_has_prefix (text, "${"))
      for (const char *at = strstr (own, text); at; at = strstr (at + 1, text)) {
        if (at == own || at[-1] != '$')
          place_uses (self, compiled, setting, own - at);
      }
    else if (setting->param->kind == MR_PARAM_STATEMENTS)
      for (const char *at = strstr (text, own); at; at = strstr (at + 1, own))
        place_uses (self, compiled, setting, at - text);
  }
}

static void
place_all (MrSurvey *self)
{
  const GArray *owned = mr_survey_run (self)->owned;
  g_autoptr (GHashTable) by_address = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) code_settings = g_ptr_array_new ();

  for (guint i = 0; i < owned->len; i++) {
    MrSetting *setting = g_array_index (owned, MrOwned, i).data;

    if (g_array_index (owned, MrOwned, i).destroy != (GDestroyNotify) mr_setting_free
        || !mr_survey_element (self, setting->node))
      continue;
    g_hash_table_insert (by_address, (gpointer) setting->text, setting);
    g_hash_table_insert (by_address, setting->string, setting);
    if (mr_param_is_content (setting->param))
      g_ptr_array_add (code_settings, setting);
  }
  for (guint i = 0; i < self->compiled->len; i++) {
    const Compiled *compiled = self->compiled->pdata[i];
    const MrSetting *setting = g_hash_table_lookup (by_address, compiled->address);

    if (!compiled->result)
      continue;
    if (!setting || strcmp (setting->text, compiled->text) != 0) {
      place_by_content (self, compiled, code_settings);
      continue;
    }
    place_uses (self, compiled, setting, 0);
    if (g_strv_contains (MR_CHOICES ("value", "name"), setting->param->name))
      g_hash_table_insert (self->results, (gpointer) mr_survey_element (self, setting->node),
                           compiled->result);
  }
}

static void
pair_elements (MrSurvey *self, const MrNode *element, MrNode *copy)
{
  g_hash_table_insert (self->copies, (gpointer) element, copy);
  g_hash_table_insert (self->originals, copy, (gpointer) element);
  for (guint i = 0; i < element->children->len; i++)
    pair_elements (self, element->children->pdata[i], copy->children->pdata[i]);
}

static void
apply (const MrSurvey *self, const MrEdit *edit)
{
  MrNode *copy = g_hash_table_lookup (self->copies, edit->element);

  if (!edit->attribute) {
    g_free (copy->text);
    copy->text = g_strdup (edit->value);
  } else if (edit->value) {
    mr_node_set (copy, edit->attribute, edit->value);
  } else {
    g_ptr_array_remove (copy->attributes, (gpointer) mr_node_attribute (copy, edit->attribute));
  }
}

static MrSurvey *
survey (const MrNode *job, const GArray *edits, const MrRunOptions *options, MrBinder bind)
{
  MrSurvey *self = g_new (MrSurvey, 1);
  MrNode *copy = mr_node_copy (job);
  MrRunOptions watched = *options;

  *self = (MrSurvey){ { .see = see, .hear = hear, .accept = accept_code },
                      bind,
                      job,
                      *options,
                      .copies = g_hash_table_new (NULL, NULL),
                      .originals = g_hash_table_new (NULL, NULL),
                      .steps = g_hash_table_new (NULL, NULL),
                      .results = g_hash_table_new (NULL, NULL),
                      .compiled = g_ptr_array_new_with_free_func (compiled_free),
                      .fields = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_field_unref),
                      .names = g_string_chunk_new (1024),
                      .uses = g_array_new (FALSE, FALSE, sizeof (MrUse)) };
  pair_elements (self, job, copy);
  for (guint i = 0; edits && i < edits->len; i++)
    apply (self, &g_array_index (edits, MrEdit, i));
  watched.code_watcher = &self->watcher;
  self->sketch = mr_sketch_new (copy, &watched, bind_afresh);

  const GPtrArray *steps = mr_survey_run (self)->steps;
  for (guint i = 0; i < steps->len; i++) {
    const MrNode *element = mr_survey_element (self, ((const MrStep *) steps->pdata[i])->node);

    if (element)
      g_hash_table_insert (self->steps, (gpointer) element, steps->pdata[i]);
  }
  place_all (self);
  return self;
}

MrSurvey *
mr_survey_new (const MrNode *job, const MrRunOptions *options, MrBinder bind)
{
  return survey (job, NULL, options, bind);
}

MrSurvey *
mr_survey_another (const MrSurvey *self, const MrNode *job, const GArray *edits, const char *const *contexts)
{
  MrRunOptions options = self->options;

  options.contexts = contexts ? contexts : options.contexts;
  return survey (job, edits, &options, self->bind);
}

void
mr_survey_free (MrSurvey *self)
{
  mr_sketch_free (self->sketch);
  g_hash_table_unref (self->copies);
  g_hash_table_unref (self->originals);
  g_hash_table_unref (self->steps);
  g_hash_table_unref (self->results);
  g_ptr_array_unref (self->compiled);
  g_ptr_array_unref (self->fields);
  g_string_chunk_free (self->names);
  g_array_unref (self->uses);
  g_free (self);
}

const GArray *
mr_survey_uses (const MrSurvey *self)
{
  return self->uses;
}

const MrField *
mr_survey_result (const MrSurvey *self, const MrNode *element)
{
  return g_hash_table_lookup (self->results, element);
}

const GPtrArray *
mr_survey_problems (const MrSurvey *self)
{
  return mr_sketch_problems (self->sketch);
}

const MrNode *
mr_survey_element (const MrSurvey *self, const MrNode *copy)
{
  const MrNode *sketched = mr_sketch_original (self->sketch, copy);

  return g_hash_table_lookup (self->originals, sketched ? sketched : copy);
}

const MrNode *
mr_survey_parent (const MrSurvey *self, const MrNode *element, guint *number)
{
  guint unused;
  const MrNode *copy = g_hash_table_lookup (self->copies, element);

  return g_hash_table_lookup (self->originals,
                              mr_sketch_parent (self->sketch, copy, number ? number : &unused));
}

const MrNode *
mr_survey_top (const MrSurvey *self, const MrNode *element)
{
  const MrNode *parent = mr_survey_parent (self, element, NULL);

  return parent && mr_survey_parent (self, parent, NULL) ? mr_survey_top (self, parent) : element;
}

const MrStep *
mr_survey_step (const MrSurvey *self, const MrNode *element)
{
  return g_hash_table_lookup (self->steps, mr_survey_top (self, element));
}

const MrNode *
mr_survey_job (const MrSurvey *self)
{
  return self->job;
}

const MrRun *
mr_survey_run (const MrSurvey *self)
{
  return mr_sketch_run (self->sketch);
}

const MrParam *
mr_survey_table (const MrSurvey *self, const MrNode *element)
{
  return mr_sketch_table (self->sketch, g_hash_table_lookup (self->copies, element));
}
