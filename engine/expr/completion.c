/* Unfinished code does not parse. But what stands before the last period does, and the checker types it. */
#include "engine/expr/completion.h"

#include "engine/expr/check/checker.h"
#include "engine/expr/library/table.h"
#include "engine/expr/routine.h"

typedef struct {
  MrScope *scope;
  GArray *completions;
  GHashTable *labels;
  MrArena *arena;
} Completer;

static void
offer (Completer *self, const char *label, const char *kind, const char *detail, const char *help)
{
  MrCompletion completion = { mr_scope_spell (label, self->arena), kind,
                              detail ? mr_arena_printf (self->arena, "%s", detail) : NULL, help };

  if (g_hash_table_add (self->labels, (char *) completion.label))
    g_array_append_val (self->completions, completion);
}

static gboolean
is_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c & 0x80;
}

static void
offer_fields (Completer *self, const MrSchema *schema, gboolean at_any_depth)
{
  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];

    offer (self, field->name, "column", mr_type_name (field->type), NULL);
    for (guint k = 0; field->conditions && k < field->conditions->len; k++)
      offer (self, ((const MrCondition *) field->conditions->pdata[k])->name, "column", "boolean", NULL);
    if (field->type == MR_TYPE_STRUCT && (at_any_depth || field->spliced))
      offer_fields (self, field->members, at_any_depth);
  }
}

static void
offer_contexts (Completer *self)
{
  g_autofree const char **names = mr_env_context_names (self->scope->env);

  for (const char **name = names; *name; name++)
    offer (self, *name, "context", mr_type_name (mr_env_context_type (self->scope->env, *name)), NULL);
}

/* `(String text) int`, from `static int Integer.parseInt(String text)`. */
static const char *
describe (const MrOverload *overload, MrArena *arena)
{
  const char *parameters = strchr (overload->function->signature, '(');
  const char *result = overload->result.kind == MR_KIND_E || overload->result.kind == MR_KIND_V
                           ? "Object"
                           : mr_java_type_name (overload->result);
  g_autoptr (GString) text = g_string_new (parameters);

  g_string_replace (text, "?", "", 0);
  if (overload->function->types && overload->n_parameters)
    g_string_replace (
        text, "T ",
        mr_arena_printf (arena, "%s ", mr_java_type_name (overload->parameters[overload->n_parameters - 1])),
        0);
  return mr_arena_printf (arena, "%s%s%s", text->str, parameters ? " " : "", result);
}

static const char *
help_of (const MrFunction *function)
{
  for (const MrFunction *const *table = mr_function_tables; *table; table++) {
    const char *help = NULL;

    for (const MrFunction *each = *table; each->signature; each++) {
      help = each->help ? each->help : help;
      if (each == function)
        return help;
    }
  }
  return NULL;
}

static void
offer_members (Completer *self, const char *owner, gboolean is_static)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  mr_overloads_list (owner, names);
  for (guint i = 0; i < names->len; i++) {
    if (!g_hash_table_add (self->labels, names->pdata[i]))
      continue;
    for (const MrOverload *each = mr_overloads_find (owner, names->pdata[i]); each; each = each->next)
      if (each->is_static == is_static)
        g_array_append_val (self->completions,
                            ((MrCompletion){ each->name, each->is_field ? "field" : "method",
                                             describe (each, self->arena), help_of (each->function) }));
  }
}

static void
offer_routine (Completer *self, const MrRoutine *routine)
{
  for (guint i = 0; i < routine->syntax.n_members; i++) {
    const MrSyntax *member = routine->members[i].syntax->syntax;

    if (member->name)
      offer (self, member->name, mr_member_initialises (&routine->members[i]) ? "field" : "method", NULL,
             NULL);
  }
}

static void
offer_variables (Completer *self, const MrVariables *variables)
{
  if (variables->row) {
    g_autofree char *row = g_strndup (variables->row, strlen (variables->row) - 1);

    offer (self, row, "row", "earlier row", NULL);
  }
  for (guint i = 0; !variables->row && i < variables->all->len; i++) {
    const MrVariable *variable = variables->all->pdata[i];

    offer (self, variable->name, "variable", mr_java_type_name (variable->type), NULL);
  }
}

static void
offer_names (Completer *self, guint n_input_rows)
{
  const MrScope *scope = self->scope;
  const MrRoutines *routines = mr_env_routines (scope->env);
  g_autoptr (GPtrArray) classes = g_ptr_array_new ();
  g_autoptr (GList) own = routines ? g_hash_table_get_keys (routines->by_name) : NULL;

  for (guint slot = 0; slot < scope->rows->len; slot++) {
    const MrScopeRow *row = mr_scope_row (scope, slot);

    if (slot < n_input_rows)
      offer_fields (self, row->schema, TRUE);
    if (*row->name && row->schema->count)
      offer (self, row->name, "row", "row", NULL);
    if (row->alias)
      offer (self, row->alias, "row", "row", NULL);
  }
  for (guint i = 0; i < scope->variables->len; i++)
    offer_variables (self, scope->variables->pdata[i]);
  offer (self, "context", "row", NULL, "The job's context variables.");
  offer (self, "globalMap", "row", NULL, "What steps have published, such as their counts.");
  for (const GList *name = own; name; name = name->next)
    offer (self, name->data, "class", "routine", NULL);
  offer_members (self, "job", TRUE);
  mr_overloads_list (NULL, classes);
  for (guint i = 0; i < classes->len; i++)
    if (g_ascii_isupper (*(const char *) classes->pdata[i]) && !strchr (classes->pdata[i], '.'))
      offer (self, classes->pdata[i], "class", NULL, NULL);
}

static void
offer_value_members (Completer *self, const char *receiver, gboolean is_template)
{
  const char *hole = mr_arena_printf (self->arena, "${%s}", receiver);
  g_autoptr (MrExpr) value = is_template ? mr_expr_compile_hole (self->scope, hole, NULL)
                                         : mr_expr_compile (self->scope, receiver, NULL);
  g_autoptr (GPtrArray) owners = g_ptr_array_new ();

  if (!value)
    return;
  if (value->field && value->field->type == MR_TYPE_STRUCT)
    offer_fields (self, value->field->members, FALSE);
  else
    mr_check_list_owners (value->root->type.kind, owners);
  for (guint i = 0; i < owners->len; i++)
    offer_members (self, owners->pdata[i], FALSE);
}

static void
offer_after (Completer *self, const char *receiver, gboolean is_template)
{
  const MrScope *scope = self->scope;
  const MrRoutines *routines = mr_env_routines (scope->env);
  const MrRoutine *routine = routines ? g_hash_table_lookup (routines->by_name, receiver) : NULL;
  const char *prefix = mr_arena_printf (self->arena, "%s.", receiver);
  int slot = mr_scope_find_row (scope, receiver);

  if (slot >= 0)
    offer_fields (self, mr_scope_row (scope, slot)->schema, FALSE);
  for (guint i = 0; i < scope->variables->len; i++) {
    const MrVariables *variables = scope->variables->pdata[i];

    if (g_strcmp0 (variables->row, prefix) == 0)
      offer_fields (self, variables->schema, FALSE);
  }
  if (strcmp (receiver, "context") == 0)
    offer_contexts (self);
  if (routine)
    offer_routine (self, routine);
  else if (mr_overloads_has_owner (receiver))
    offer_members (self, receiver, TRUE);
  if (self->completions->len == 0)
    offer_value_members (self, receiver, is_template);
}

/* The last character of the literal or comment that starts at `at`; `at` if none does; NULL if it is open. */
static const char *
skip_inert (const char *at)
{
  const char *end = at;

  if (g_str_has_prefix (at, "//"))
    return strchr (at, '\n');
  if (g_str_has_prefix (at, "/*"))
    return (end = strstr (at + 2, "*/")) ? end + 1 : NULL;
  if (*at != '"' && *at != '\'')
    return at;
  for (end++; *end && *end != *at; end++)
    end += *end == '\\' && end[1];
  return *end ? end : NULL;
}

/* Where the chain of names, calls and indexes starts that the code ends in. NULL in a literal or comment. */
static const char *
find_chain (const char *code)
{
  g_autoptr (GPtrArray) outer = g_ptr_array_new ();
  const char *start = code;

  for (const char *at = code; *at; at++) {
    const char *last = skip_inert (at);

    if (!last)
      return NULL;
    if (*at == '(' || *at == '[')
      g_ptr_array_add (outer, (char *) start);
    if ((*at == ')' || *at == ']') && outer->len)
      start = g_ptr_array_steal_index (outer, outer->len - 1);
    else if (!is_word (*at) && !strchr (".\"'", *at) && at[strspn (at, " \t\r\n")] != '.')
      start = last + 1;
    at = last;
  }
  return start;
}

/* Whatever looks like a declaration, since the blocks around it are not closed yet. */
static void
declare_locals (const char *code, MrVariables *locals)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("\\b(\\w+)(?:<[^;=()]*>)?(\\[\\])?\\s+(\\w+)\\s*[=;:,)]", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, code, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_auto (GStrv) parts = g_match_info_fetch_all (match);
    MrJavaType type;

    if (mr_java_type_find (parts[1], &type) && type.kind != MR_KIND_VOID)
      mr_variables_add (locals, parts[3], *parts[2] ? mr_java_array_of (type) : type);
  }
}

static gboolean
add_variables (MrVariables *variables, void *scope)
{
  mr_scope_add_variables (scope, variables);
  return FALSE;
}

/* A copy of the scope, with what the code itself adds to it. */
static MrScope *
widen (const MrCursor *cursor, MrVariables *locals)
{
  const MrCodeOptions *code = cursor->code;
  MrScope *scope = mr_scope_new (cursor->scope->env);

  for (guint slot = 0; slot < cursor->scope->rows->len; slot++) {
    const MrScopeRow *row = mr_scope_row (cursor->scope, slot);

    scope->tier = row->tier;
    mr_scope_add_row (scope, row->name, row->schema);
    if (row->alias)
      mr_scope_add_alias (scope, slot, row->alias);
  }
  mr_scope_add_fallback (scope);
  for (gsize i = 0; code && code->output && i < G_N_ELEMENTS (code->output_names) && code->output_names[i];
       i++)
    mr_scope_add_row (scope, code->output_names[i], code->output);
  mr_scope_add_variables (scope, locals);
  if (code && code->variables)
    mr_scope_add_variables (scope, code->variables);
  mr_scope_visit_variables (cursor->scope, add_variables, scope);
  return scope;
}

gboolean
mr_complete (const MrCursor *cursor, GArray *completions, MrArena *arena)
{
  const char *hole = cursor->is_template ? g_strrstr (cursor->before, "${") : NULL;
  const char *code = hole ? hole + strlen ("${") : cursor->before, *chain = find_chain (code);

  if (cursor->is_template && !hole)
    return FALSE;
  if (!chain)
    return g_regex_match_simple ("\\bglobalMap\\s*\\.\\s*\\w+\\s*\\(\\s*\"[^\"]*$", code, G_REGEX_RAW, 0);

  const char *word = chain + strlen (chain);
  while (word > chain && is_word (word[-1]))
    word--;

  MrVariables *locals = mr_variables_new ();
  g_autoptr (GHashTable) labels = g_hash_table_new (g_str_hash, g_str_equal);
  declare_locals (code, locals);

  Completer self = { widen (cursor, locals), completions, labels, arena };
  if (word > chain && word[-1] == '.') {
    offer_after (&self, g_strstrip (mr_text_to_string ((MrText){ chain, word - 1 - chain }, arena)),
                 cursor->is_template);
  } else {
    if (cursor->is_template)
      offer_contexts (&self);
    offer_names (&self, cursor->scope->rows->len);
  }
  mr_scope_free (self.scope);
  mr_variables_free (locals);
  return FALSE;
}
