/* The changes of a job's parameters, each whole or by stretches, and how code spells a name. */
#include "engine/expr/syntax/parser.h"
#include "engine/run/rename/renaming.h"

typedef struct {
  MrStretch stretch;
  char *text;
} Splice;

typedef struct {
  const MrNode *element;
  const char *attribute; /* NULL for the element's text */
  char *text;            /* that the splices are made in; NULL to remove the attribute */
  GArray *splices;
} Change;

static void
splice_clear (gpointer splice)
{
  g_free (((Splice *) splice)->text);
}

static void
change_free (gpointer data)
{
  Change *change = data;

  g_free (change->text);
  g_array_unref (change->splices);
  g_free (change);
}

void
mr_changes_begin (MrRenaming *self)
{
  self->changes = g_ptr_array_new_with_free_func (change_free);
  self->changes_by_place = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
mr_changes_end (MrRenaming *self)
{
  g_ptr_array_unref (self->changes);
  g_hash_table_unref (self->changes_by_place);
}

static char *
place_of (const MrNode *element, const char *attribute)
{
  return g_strdup_printf ("%p %s", (const void *) element, attribute);
}

gboolean
mr_is_changed (const MrRenaming *self, const MrNode *element, const char *attribute)
{
  g_autofree char *place = place_of (element, attribute);

  return g_hash_table_contains (self->changes_by_place, place);
}

static Change *
change_at (MrRenaming *self, const MrNode *element, const char *attribute, const char *text)
{
  g_autofree char *place = place_of (element, attribute);
  Change *change = g_hash_table_lookup (self->changes_by_place, place);

  if (!change) {
    change = g_new (Change, 1);
    *change = (Change){ element, attribute, g_strdup (text), g_array_new (FALSE, FALSE, sizeof (Splice)) };
    g_array_set_clear_func (change->splices, splice_clear);
    g_ptr_array_add (self->changes, change);
    g_hash_table_insert (self->changes_by_place, g_steal_pointer (&place), change);
  }
  return change;
}

void
mr_change_attribute (MrRenaming *self, const MrNode *element, const char *attribute, const char *value)
{
  Change *change = change_at (self, element, attribute, NULL);

  g_free (change->text);
  change->text = g_strdup (value);
  g_array_set_size (change->splices, 0);
}

void
mr_change_stretch (MrRenaming *self, MrWritten written, MrStretch stretch, const char *text)
{
  Change *change = change_at (self, written.element, written.param->name, written.text);
  guint place = change->splices->len;

  if (g_strcmp0 (change->text, written.text) != 0)
    return;
  if (mr_param_is_content (written.param) && !mr_node_get (written.element, written.param->name))
    change->attribute = NULL;
  while (place
         && g_array_index (change->splices, Splice, place - 1).stretch.start >= stretch.start + stretch.size)
    place--;

  const MrStretch *before = place ? &g_array_index (change->splices, Splice, place - 1).stretch : NULL;
  if (!before || before->start + before->size <= stretch.start)
    g_array_insert_vals (change->splices, place, &(Splice){ stretch, g_strdup (text) }, 1);
}

static void
edit_clear (gpointer edit)
{
  g_free (((MrEdit *) edit)->value);
}

GArray *
mr_changes_edits (const MrRenaming *self)
{
  GArray *edits = g_array_new (FALSE, FALSE, sizeof (MrEdit));

  g_array_set_clear_func (edits, edit_clear);
  for (guint i = 0; i < self->changes->len; i++) {
    const Change *change = self->changes->pdata[i];
    GString *text = change->text ? g_string_new (change->text) : NULL;

    if (!text && !mr_node_get (change->element, change->attribute))
      continue;
    for (guint k = change->splices->len; k-- > 0;) {
      const Splice *splice = &g_array_index (change->splices, Splice, k);

      g_string_erase (text, (gssize) splice->stretch.start, (gssize) splice->stretch.size);
      g_string_insert (text, (gssize) splice->stretch.start, splice->text);
    }
    g_array_append_vals (
        edits, &(MrEdit){ change->element, change->attribute, text ? g_string_free (text, FALSE) : NULL }, 1);
  }
  return edits;
}

static MrWritten
written_of (const MrNode *element, const MrParam *param)
{
  const char *text = mr_node_get (element, param->name);

  if (!text && mr_param_is_content (param))
    text = element->text;
  return (MrWritten){ element, param, text ? text : param->fallback };
}

MrWritten
mr_use_written (const MrUse *use)
{
  return written_of (use->element, use->param);
}

typedef struct {
  const MrNode *element;
  GArray *list;
} Lister;

static gboolean
list_param (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Lister *lister = data;
  MrWritten written = written_of (lister->element, param);

  if (written.text && param->kind != MR_PARAM_ELEMENTS)
    g_array_append_val (lister->list, written);
  return TRUE;
}

static void
list_element (const MrRenaming *self, const MrNode *element, GArray *list)
{
  const MrParam *table = mr_survey_table (self->survey, element);
  const MrStep *step =
      mr_survey_top (self->survey, element) == element ? mr_survey_step (self->survey, element) : NULL;

  if (step && step->component != &mr_turn)
    mr_params_visit (mr_step_params_table, list_param, &(Lister){ element, list });
  if (table)
    mr_params_visit (table, list_param, &(Lister){ element, list });
  for (guint i = 0; i < element->children->len && table; i++)
    list_element (self, element->children->pdata[i], list);
}

GArray *
mr_renaming_list (const MrRenaming *self)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (MrWritten));

  list_element (self, mr_survey_job (self->survey), list);
  return list;
}

/* The name as code has it, or NULL if it is no identifier. */
static char *
identifier_of (const char *name)
{
  g_autofree char *word = g_strdelimit (g_strdup (name), "-", '_');
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrSource source = { .text = word };
  const MrSyntax *syntax = mr_parse_expression (&source, arena);
  g_autoptr (GError) error = source.error;

  return !error && syntax->kind == MR_SYNTAX_NAME && strcmp (syntax->name, word) == 0
             ? g_steal_pointer (&word)
             : NULL;
}

char *
mr_spell_column (const char *row, const char *name, gboolean qualifies)
{
  g_autofree char *word = identifier_of (name);

  if (word)
    return qualifies ? g_strconcat (row, ".", word, NULL) : g_steal_pointer (&word);

  g_autoptr (GString) literal = g_string_new (name);
  g_string_replace (literal, "\\", "\\\\", 0);
  g_string_replace (literal, "\"", "\\\"", 0);
  return g_strdup_printf ("%s[\"%s\"]", row, literal->str);
}

void
mr_change_use (MrRenaming *self, const MrUse *use, const char *name, gboolean qualifies)
{
  const MrWritten written = mr_use_written (use);
  const gboolean is_quoted = use->word.size && use->word.start && written.text[use->word.start - 1] == '"';
  g_autofree char *word = is_quoted ? g_strdup (name) : identifier_of (name);
  g_autofree char *owner = use->owner.size ? g_strndup (written.text + use->owner.start, use->owner.size)
                                           : g_strdup (use->row ? use->row : "context");
  g_autofree char *code = mr_spell_column (owner, name, qualifies || use->owner.size);

  if (use->owner.size && use->word.size && word)
    mr_change_stretch (self, written, use->word, word);
  else if (use->owner.size)
    mr_change_stretch (self, written, use->whole, code);
  else
    mr_change_stretch (self, written, use->word, code);
}

void
mr_renaming_remark (const MrRenaming *self, GPtrArray *list, const MrNode *element, const char *format, ...)
{
  const MrStep *step = mr_survey_step (self->survey, element);
  MrFinding *finding = g_new (MrFinding, 1);
  va_list arguments;

  va_start (arguments, format);
  *finding = (MrFinding){ g_strdup (step ? step->id : NULL), element, .line = element->line,
                          .message = g_strdup_vprintf (format, arguments) };
  va_end (arguments);
  g_ptr_array_add (list, finding);
}

gboolean
mr_has_name (const char *text, const char *name)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_auto (GStrv) parts = g_strsplit_set (escaped, "-_", -1);
  g_autofree char *either = g_strjoinv ("[-_]", parts);
  g_autofree char *pattern = g_strconcat ("(?<!\\w)", either, "(?!\\w)", NULL);

  return g_regex_match_simple (pattern, text, 0, 0);
}
