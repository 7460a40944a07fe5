#include "engine/expr/check/scope.h"

/* The names in one schema. */
typedef struct {
  GHashTable *paths; /* by name, as expressions spell it */
  GPtrArray *names;  /* in the order of the schema */
  guint n_fields;    /* that are indexed so far */
} Index;

static void
index_free (gpointer data)
{
  Index *index = data;

  g_hash_table_unref (index->paths);
  g_ptr_array_unref (index->names);
  g_free (index);
}

MrScope *
mr_scope_new (const MrEnv *env)
{
  MrScope *scope = g_new0 (MrScope, 1);

  scope->env = env;
  scope->rows = g_array_new (FALSE, FALSE, sizeof (MrScopeRow));
  scope->variables = g_ptr_array_new ();
  scope->indexes = g_hash_table_new_full (NULL, NULL, NULL, index_free);
  scope->arena = mr_arena_new ();
  return scope;
}

void
mr_scope_free (MrScope *scope)
{
  if (!scope)
    return;
  for (guint slot = 0; slot < scope->rows->len; slot++)
    mr_schema_unref (mr_scope_row (scope, slot)->schema);
  g_array_unref (scope->rows);
  g_ptr_array_unref (scope->variables);
  g_hash_table_unref (scope->indexes);
  mr_arena_free (scope->arena);
  g_free (scope);
}

char *
mr_scope_spell (const char *name, MrArena *arena)
{
  return g_strdelimit (mr_text_to_string (mr_text_of (name), arena), "-", '_');
}

guint
mr_scope_add_row (MrScope *scope, const char *name, const MrSchema *schema)
{
  MrScopeRow row = { mr_scope_spell (name ? name : "", scope->arena), NULL, mr_schema_ref (schema),
                     scope->tier };

  g_array_append_val (scope->rows, row);
  return scope->rows->len - 1;
}

void
mr_scope_add_alias (MrScope *scope, guint slot, const char *name)
{
  g_array_index (scope->rows, MrScopeRow, slot).alias = mr_scope_spell (name, scope->arena);
}

void
mr_scope_add_variables (MrScope *scope, MrVariables *variables)
{
  g_ptr_array_add (scope->variables, variables);
}

void
mr_scope_set_far_variables (MrScope *scope, MrFarVariables far)
{
  scope->far = far;
}

static gboolean
visit_near (const MrScope *scope, MrVariablesVisit visit, void *data)
{
  for (guint i = 0; i < scope->variables->len; i++)
    if (visit (scope->variables->pdata[i], data))
      return TRUE;
  return FALSE;
}

void
mr_scope_visit_variables (const MrScope *scope, MrVariablesVisit visit, void *data)
{
  if (!visit_near (scope, visit, data) && scope->far.walk)
    scope->far.walk (scope->far.start, visit, data);
}

typedef struct {
  const char *name;
  MrVariable *found;
} Search;

static gboolean
search_variables (MrVariables *variables, void *data)
{
  Search *search = data;

  return (search->found = mr_variables_find (variables, search->name)) != NULL;
}

MrVariable *
mr_scope_find_variable (const MrScope *scope, const char *name)
{
  Search search = { name, NULL };
  g_autofree char *stem = g_strndup (name, strcspn (name, ".") + 1);

  if (scope->far.walk && g_hash_table_contains (scope->far.census, stem))
    mr_scope_visit_variables (scope, search_variables, &search);
  else
    visit_near (scope, search_variables, &search);
  return search.found;
}

void
mr_scope_add_fallback (MrScope *scope)
{
  scope->tier++;
}

void
mr_scope_set_record (MrScope *scope, guint slot, guint column)
{
  scope->has_record = TRUE;
  scope->record_slot = slot;
  scope->record_column = column;
}

static const char *
path_name (const MrPath *path)
{
  return path->condition ? path->condition->name : path->field->name;
}

static const MrPath *
index_path (Index *index, MrPath path, MrArena *arena)
{
  char *name = mr_scope_spell (path_name (&path), arena);
  MrPath *kept = mr_arena_array (arena, MrPath, 1);

  path.namesake = g_hash_table_lookup (index->paths, name);
  *kept = path;
  if (g_hash_table_insert (index->paths, name, kept))
    g_ptr_array_add (index->names, name);
  return kept;
}

static void
index_field (Index *index, MrPath path, MrArena *arena)
{
  const MrField *field = path.field;
  const MrPath *self = index_path (index, path, arena);

  for (guint i = 0; field->conditions && i < field->conditions->len; i++) {
    path.condition = field->conditions->pdata[i];
    index_path (index, path, arena);
  }

  MrPath inner = { .parent = self,
                   .list = path.list || field->type != MR_TYPE_LIST ? path.list : field,
                   .nested = path.nested || !field->spliced };
  for (; field->members && inner.member < field->members->count; inner.member++) {
    inner.field = field->members->fields[inner.member];
    index_field (index, inner, arena);
  }
}

static const Index *
index_of (const MrScope *scope, const MrSchema *schema)
{
  Index *index = g_hash_table_lookup (scope->indexes, schema);

  if (!index) {
    index = g_new (Index, 1);
    *index = (Index){ g_hash_table_new (g_str_hash, g_str_equal), g_ptr_array_new (), 0 };
    g_hash_table_insert (scope->indexes, (gpointer) schema, index);
  }
  for (; index->n_fields < schema->count; index->n_fields++)
    index_field (index, (MrPath){ .member = index->n_fields, .field = schema->fields[index->n_fields] },
                 scope->arena);
  return index;
}

/* A lower rank is better: outside lists, then of the lowest tier, then at the top, then spelled exactly. */
static void
search (const MrScope *scope, const MrSchema *schema, guint slot, guint tier, const char *name,
        MrScopeMatch *match)
{
  g_autofree char *key = g_strdelimit (g_strdup (name), "-", '_');

  for (const MrPath *path = g_hash_table_lookup (index_of (scope, schema)->paths, key); path;
       path = path->namesake) {
    guint rank =
        (path->list ? 1U << 31 : 0) + 4 * tier + 2 * path->nested + !g_str_equal (path_name (path), name);

    if (!match->path || rank < match->rank) {
      *match = (MrScopeMatch){ .path = path, .slot = slot, .rank = rank };
    } else if (rank == match->rank) {
      match->rival = path;
      match->rival_slot = slot;
    }
  }
}

void
mr_scope_search (const MrScope *scope, const MrSchema *schema, guint slot, const char *name,
                 MrScopeMatch *match)
{
  search (scope, schema, slot, 0, name, match);
}

MrScopeMatch
mr_scope_find (const MrScope *scope, const char *name)
{
  MrScopeMatch match = { 0 };

  for (guint slot = 0; slot < scope->rows->len; slot++)
    search (scope, mr_scope_row (scope, slot)->schema, slot, mr_scope_row (scope, slot)->tier, name, &match);
  return match;
}

int
mr_scope_find_row (const MrScope *scope, const char *name)
{
  for (guint slot = 0; slot < scope->rows->len; slot++)
    if (g_str_equal (mr_scope_row (scope, slot)->name, name)
        || g_strcmp0 (mr_scope_row (scope, slot)->alias, name) == 0)
      return (int) slot;
  return -1;
}

void
mr_scope_list_names (const MrScope *scope, const MrSchema *schema, GPtrArray *names)
{
  g_ptr_array_extend (names, index_of (scope, schema)->names, NULL, NULL);
}
