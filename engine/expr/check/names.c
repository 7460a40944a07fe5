/* What names mean. A variable hides a row or column of the same name, and those hide `context` and classes.
 */
#include "engine/expr/check/checker.h"

#include "engine/expr/check/mentions.h"
#include "engine/expr/library/table.h"

MrTree *
mr_check_typed_by (MrTree *tree, const MrField *field)
{
  tree->type = MR_REFERENCE (field->type);
  tree->holder = field->type;
  tree->field = field;
  return tree;
}

MrTree *
mr_check_column (MrChecker *c, guint slot, guint column, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_tree (c, MR_TREE_COLUMN, (MrJavaType){ 0 }, syntax);

  tree->slot = slot;
  tree->index = column;
  mr_arena_append (c->expr->arena, c->expr->uses, c->expr->n_uses, (MrColumnUse){ slot, column });
  return mr_check_typed_by (tree, mr_scope_row (c->scope, slot)->schema->fields[column]);
}

/* The field at the end of a path from the struct `base`, or with none from the row in `slot`. */
static MrTree *
follow (MrChecker *c, MrTree *base, guint slot, const MrPath *path, const MrSyntax *syntax)
{
  if (!base && !path->parent)
    return mr_check_column (c, slot, path->member, syntax);

  MrTree *tree = mr_check_tree (c, MR_TREE_MEMBER, (MrJavaType){ 0 }, syntax);
  tree->index = path->member;
  mr_check_add (c, tree, path->parent ? follow (c, base, slot, path->parent, syntax) : base);
  return mr_check_typed_by (tree, path->field);
}

/* `subject != null && test`, where the test is a source of its own. One that asks for `value == null` is
 * given the nulls of its field, but still not the rows in which the field's struct is null. */
static MrTree *
test_condition (MrChecker *c, MrTree *subject, const MrCondition *condition, const MrSyntax *syntax)
{
  const MrJavaType boolean_type = { MR_TYPE_BOOLEAN, TRUE, NULL };
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, boolean_type, syntax);
  MrTree *both = mr_check_tree (c, MR_TREE_AND, boolean_type, syntax);
  MrSource source = { .text = mr_arena_printf (c->expr->arena, "%s", condition->test) };
  MrChecker inner = *c;

  inner.source = &source;
  if (subject->kind == MR_TREE_MEMBER)
    subject->parts[0] = mr_check_keep (c, block, subject->parts[0], syntax);
  inner.subject = mr_check_keep (c, block, subject, syntax);

  MrTree *test = mr_check_condition (&inner, mr_parse_expression (&source, c->scratch));
  if (!inner.wants_null || subject->kind == MR_TREE_MEMBER)
    mr_check_add (c, both,
                  mr_check_is_null (c, inner.wants_null ? subject->parts[0] : inner.subject, FALSE, syntax));
  mr_check_add (c, both, test);
  mr_check_add (c, block, both);

  g_autoptr (GError) error = source.error;
  return error ? mr_check_fail (c, syntax, "the condition %s cannot be used: in its test %s, %s",
                                condition->name, mr_source_excerpt (mr_text_of (source.text), c->scratch),
                                error->message)
               : block;
}

static const char *
spell_path (MrChecker *c, const char *start, const MrPath *path, gboolean is_end)
{
  const char *before = path->parent ? spell_path (c, start, path->parent, FALSE) : start;
  const char *name = is_end && path->condition ? path->condition->name : path->field->name;

  return mr_arena_printf (c->scratch, "%s%s%s", before, *before ? "." : "",
                          mr_scope_spell (name, c->scratch));
}

static const char *
spell_match (MrChecker *c, const MrTree *base, guint slot, const MrPath *path)
{
  return spell_path (c, base ? mr_check_excerpt (c, base) : mr_scope_row (c->scope, slot)->name, path, TRUE);
}

static MrTree *
use_match (MrChecker *c, MrTree *base, const MrScopeMatch *match, const char *name, const MrSyntax *syntax)
{
  const MrPath *path = match->path;

  if (path->list) {
    const char *list = mr_scope_spell (path->list->name, c->scratch);
    return mr_check_fail (c, syntax, "\"%s\" is inside the list %s. Choose an entry, as in %s[0].%s", name,
                          list, list, name);
  }
  if (match->rival) {
    const char *one = spell_match (c, base, match->slot, path),
               *other = spell_match (c, base, match->rival_slot, match->rival);
    gboolean in_order = match->slot != match->rival_slot;
    return mr_check_fail (c, syntax, "\"%s\" is ambiguous. Write %s or %s.", name, in_order ? one : other,
                          in_order ? other : one);
  }

  if (!base)
    mr_mention_path (c, syntax, match->slot, path);

  MrTree *tree = follow (c, base, match->slot, path, syntax);
  return path->condition ? test_condition (c, tree, path->condition, syntax) : tree;
}

/* A member of the struct `base`, or with none a column of the row in `slot`. */
static MrTree *
find_member (MrChecker *c, MrTree *base, guint slot, const char *name, const MrSyntax *syntax)
{
  const MrSchema *schema = base ? base->field->members : mr_scope_row (c->scope, slot)->schema;
  MrScopeMatch match = { 0 };

  mr_scope_search (c->scope, schema, slot, name, &match);
  if (match.path)
    return use_match (c, base, &match, name, syntax);

  GPtrArray *names = g_ptr_array_new ();
  mr_scope_list_names (c->scope, schema, names);
  return mr_check_fail (c, syntax, "%s has no %s \"%s\".%s",
                        base ? mr_check_excerpt (c, base) : mr_scope_row (c->scope, slot)->name,
                        base ? "member" : "column", name, mr_check_suggest (c, name, names));
}

static GPtrArray *
context_names (MrChecker *c)
{
  g_autofree const char **all = mr_env_context_names (c->scope->env);
  GPtrArray *names = g_ptr_array_new ();

  for (gsize i = 0; all[i]; i++)
    g_ptr_array_add (names, (char *) all[i]);
  g_ptr_array_sort (names, mr_compare_strings);
  return names;
}

/* The name of a context variable as it was declared, or NULL. */
__attribute__ ((nonnull)) static const char *
find_context (MrChecker *c, const char *name)
{
  if (mr_env_context (c->scope->env, name))
    return name;

  g_autoptr (GPtrArray) names = context_names (c);
  guint found;
  return g_ptr_array_find_with_equal_func (names, name, (GEqualFunc) mr_name_equal, &found)
             ? names->pdata[found]
             : NULL;
}

static MrTree *
read_context (MrChecker *c, const MrSyntax *syntax)
{
  static const MrFunction read = { .run = mr_read_context, .flags = MR_FUNCTION_UNFOLDED };
  const char *name = find_context (c, syntax->name);

  if (!name)
    return mr_check_fail (c, syntax, "unknown context variable \"%s\".%s", syntax->name,
                          mr_check_suggest (c, syntax->name, context_names (c)));
  mr_mention_context (c, syntax, name);
  return mr_check_apply (
      c, &read, MR_REFERENCE (mr_env_context_type (c->scope->env, name)), 0, syntax,
      mr_check_constant (c, MR_TYPE_STRING, (MrValue){ .text = mr_text_of (name) }, syntax), NULL);
}

/* For ACCT-ID, which is read as a subtraction, ACCT_ID if there is such a name. */
static const char *
hyphenated_name (MrChecker *c, const MrSyntax *syntax)
{
  const char *end = syntax->at;

  while (g_ascii_isalnum (*end) || *end == '-' || *end == '_')
    end++;

  char *name =
      g_strdelimit (mr_arena_printf (c->scratch, "%.*s", (int) (end - syntax->at), syntax->at), "-", '_');
  return mr_scope_find (c->scope, name).path || (c->in_template && find_context (c, name)) ? name : NULL;
}

static MrTree *
unknown_name (MrChecker *c, const MrSyntax *syntax)
{
  const char *name = syntax->name, *joined = hyphenated_name (c, syntax);

  if (joined)
    return mr_check_fail (c, syntax, "unknown name \"%s\". Write a hyphen in a name as _: %s", name, joined);
  if (find_context (c, name))
    return mr_check_fail (c, syntax, "unknown name \"%s\". Did you mean \"context.%s\"?", name, name);
  if (mr_scope_find_row (c->scope, name) >= 0)
    return mr_check_fail (c, syntax, "%s is a row. Name one of its columns after a dot.", name);
  if (strchr (name, '.') || strchr (mr_check_class_name (c, name), '.'))
    return mr_check_fail (c, syntax, "%s is not supported", mr_check_class_name (c, name));

  GPtrArray *names = c->in_template ? context_names (c) : g_ptr_array_new ();
  for (guint i = 0; i < c->declared->len; i++)
    if (((const MrLocal *) c->declared->pdata[i])->name[0] != '$') /* a sketch's own */
      g_ptr_array_add (names, (char *) ((const MrLocal *) c->declared->pdata[i])->name);
  for (guint slot = 0; slot < c->scope->rows->len; slot++)
    mr_scope_list_names (c->scope, mr_scope_row (c->scope, slot)->schema, names);
  if (syntax->span.data[syntax->span.size] != '.')
    return mr_check_fail (c, syntax, "unknown name \"%s\".%s", name, mr_check_suggest (c, name, names));

  for (guint slot = 0; slot < c->scope->rows->len; slot++)
    g_ptr_array_add (names, mr_scope_row (c->scope, slot)->name);
  g_ptr_array_add (names, "context");
  mr_overloads_list (NULL, names);

  /* A list of the columns would not help whoever meant a class. */
  const char *suggestion = mr_check_suggest (c, name, names);
  return mr_check_fail (c, syntax, "\"%s\" is not a row, a column or a supported class.%s", name,
                        g_str_has_suffix (suggestion, "?") ? suggestion : "");
}

static MrVariable *
find_variable (MrChecker *c, const char *name)
{
  MrVariable *own =
      c->code->variables && !c->code->declares ? mr_variables_find (c->code->variables, name) : NULL;

  return own && !own->is_per_row ? own : mr_scope_find_variable (c->scope, name);
}

/* Its commonest methods are functions of their own, whose effects are known without more ado. */
static MrTree *
read_global_map (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *map = mr_check_field (c, "job", NULL, syntax);

  map->each_row = FALSE;
  mr_check_note_shared (c, map->type);
  return map;
}

/* What the job knows of itself, or a field that is imported. */
static MrTree *
read_other (MrChecker *c, const MrSyntax *syntax)
{
  const char *owner = mr_check_static_import (c, syntax->name);
  MrRoutine *routine = owner ? mr_check_find_routine (c, owner) : NULL;

  if (routine)
    return mr_check_routine_field (c, routine, syntax, TRUE);
  if (owner)
    return mr_check_field (c, mr_check_class_name (c, owner), NULL, syntax);
  if (g_str_equal (syntax->name, "globalMap"))
    return read_global_map (c, syntax);
  if (g_str_equal (syntax->name, "jobName"))
    return mr_check_constant (c, MR_TYPE_STRING,
                              (MrValue){ .text = mr_text_of (mr_env_settings (c->scope->env)->job_name) },
                              syntax);
  return mr_overloads_find ("job", syntax->name) ? mr_check_field (c, "job", NULL, syntax) : NULL;
}

MrTree *
mr_check_name (MrChecker *c, const MrSyntax *syntax)
{
  const char *name = syntax->name;

  if (c->subject)
    return g_str_equal (name, "value") ? c->subject : mr_check_fail (c, syntax, "unknown name \"%s\"", name);

  MrLocal *local = g_hash_table_lookup (c->locals, name);
  MrTree *tree = !local && c->member ? mr_check_routine_field (c, c->member->routine, syntax, FALSE) : NULL;
  if (local || tree)
    return local ? mr_check_read_local (c, local, syntax) : tree;
  if (c->in_template && find_context (c, name))
    return read_context (c, syntax);

  MrScopeMatch match =
      syntax->modifiers & MR_MODIFIER_THIS ? (MrScopeMatch){ 0 } : mr_scope_find (c->scope, name);
  MrVariable *variable =
      match.path && syntax->modifiers & MR_MODIFIER_COLUMN ? NULL : find_variable (c, name);
  gboolean has_rival = match.path && variable && variable->owner != c->code->variables;
  if (has_rival && !variable->is_per_row)
    return mr_check_fail (
        c, syntax,
        "\"%s\" is a column, and a variable of an earlier step too. Write %s, or rename the variable.", name,
        spell_match (c, NULL, match.slot, match.path));
  if (variable && !has_rival)
    return mr_check_read_variable (c, variable, syntax);
  tree = match.path ? use_match (c, NULL, &match, name, syntax) : read_other (c, syntax);
  return tree ? tree : unknown_name (c, syntax);
}

static gboolean
names_variable (MrChecker *c, const char *name)
{
  return g_hash_table_contains (c->locals, name) || find_variable (c, name)
         || (c->member && mr_routine_has_field (c->member->routine, name));
}

gboolean
mr_check_names_value (MrChecker *c, const char *name)
{
  return names_variable (c, name) || g_str_equal (name, "globalMap")
         || (c->in_template && find_context (c, name)) || mr_scope_find (c->scope, name).path;
}

/* The slot of the row that `owner` names, or -1. A column of the row's name is meant if the row has no such
 * member. */
static int
find_row (MrChecker *c, const MrSyntax *owner, const char *member)
{
  int slot = owner->kind == MR_SYNTAX_NAME && !c->subject ? mr_scope_find_row (c->scope, owner->name) : -1;
  MrScopeMatch match = { 0 };

  if (slot < 0 || g_hash_table_contains (c->locals, owner->name))
    return -1;
  mr_scope_search (c->scope, mr_scope_row (c->scope, slot)->schema, slot, member, &match);
  return match.path || !mr_check_names_value (c, owner->name) ? slot : -1;
}

static gboolean
has_static_member (const char *owner, const MrSyntax *member)
{
  for (const MrOverload *overload = mr_overloads_find (owner, member->name); overload;
       overload = overload->next)
    if (overload->is_static && (overload->variadic || overload->n_parameters == member->n_parts - 1))
      return TRUE;
  return FALSE;
}

const char *
mr_check_class (MrChecker *c, const MrSyntax *member)
{
  const char *root, *name = mr_check_dotted (c, member->parts[0], &root);

  if (!name || names_variable (c, root))
    return NULL;
  name = mr_check_class_name (c, name);
  if (g_str_equal (name, "job"))
    return has_static_member (name, member) ? name : NULL;
  /* Beside the column Long, Long.parseLong(text) is still the class's. */
  if (mr_overloads_has_owner (name))
    return has_static_member (name, member) || !mr_check_names_value (c, root) ? name : NULL;
  return NULL;
}

MrRoutine *
mr_check_routine (MrChecker *c, const MrSyntax *member)
{
  const char *root,
      *name = mr_env_routines (c->scope->env) ? mr_check_dotted (c, member->parts[0], &root) : NULL;
  MrRoutine *routine = name && !names_variable (c, root) ? mr_check_find_routine (c, name) : NULL;

  if (!routine || (strchr (name, '.') && mr_scope_find_row (c->scope, root) >= 0))
    return NULL;
  return mr_routine_has (routine, member->name) || !mr_check_names_value (c, root) ? routine : NULL;
}

static gboolean
is_on_context (const MrSyntax *member)
{
  return member->parts[0]->kind == MR_SYNTAX_NAME && g_str_equal (member->parts[0]->name, "context");
}

static gboolean
is_context (MrChecker *c, const MrSyntax *syntax)
{
  return is_on_context (syntax) && !names_variable (c, "context")
         && (find_context (c, syntax->name) || !mr_check_names_value (c, "context"));
}

/* A name with a package before it, or one that is imported, is not the library's. */
static MrTree *
refuse_foreign (MrChecker *c, const MrSyntax *syntax)
{
  const char *root, *name = mr_check_dotted (c, syntax, &root);

  if (!name || !g_ascii_isupper (*syntax->name) || mr_check_names_value (c, root)
      || mr_scope_find_row (c->scope, root) >= 0
      || !g_strv_contains ((const char *const[]){ "java", "javax", "org", "com", "net", "routines", NULL },
                           root))
    return NULL;
  return mr_check_fail (c, &(MrSyntax){ .span = syntax->span, .at = syntax->span.data },
                        "%s is not supported", name);
}

/* A column of a row that is being iterated over, or NULL. */
static MrVariable *
find_iterated (MrChecker *c, const MrSyntax *syntax)
{
  const MrSyntax *owner = syntax->parts[0];

  if (owner->kind != MR_SYNTAX_NAME || names_variable (c, owner->name))
    return NULL;
  return mr_scope_find_variable (c->scope, mr_arena_printf (c->scratch, "%s.%s", owner->name,
                                                            mr_scope_spell (syntax->name, c->scratch)));
}

/* A member that belongs to no value: of a row, of `context` or of a class. Otherwise NULL. */
static MrTree *
check_qualified (MrChecker *c, const MrSyntax *syntax)
{
  MrLocal *local = mr_check_row_local (c, syntax);
  if (local)
    return mr_check_read_local (c, local, syntax);

  int slot = find_row (c, syntax->parts[0], syntax->name);
  if (slot >= 0)
    return find_member (c, NULL, slot, syntax->name, syntax);
  if (is_context (c, syntax))
    return read_context (c, syntax);

  MrVariable *variable = find_iterated (c, syntax);
  if (variable) {
    mr_mention_column (c, syntax, syntax->parts[0]->name, variable->owner->schema->fields[variable->column]);
    return mr_check_read_variable (c, variable, syntax);
  }

  MrRoutine *routine = mr_check_routine (c, syntax);
  if (routine)
    return mr_check_routine_field (c, routine, syntax, TRUE);

  const char *class_name = mr_check_class (c, syntax);
  return class_name ? mr_check_field (c, class_name, NULL, syntax) : refuse_foreign (c, syntax);
}

static gboolean
names_column_or_context (MrChecker *c, const MrSyntax *member)
{
  const int slot = find_row (c, member->parts[0], member->name);

  if (slot >= 0)
    return mr_schema_find (mr_scope_row (c->scope, slot)->schema, member->name) >= 0;
  return is_context (c, member) ? mr_env_context (c->scope->env, member->name) != NULL
                                : find_iterated (c, member) != NULL;
}

MrTree *
mr_check_getter (MrChecker *c, const MrSyntax *method)
{
  MrSyntax member = *method;

  if (method->n_parts > 1 || !g_str_has_prefix (method->name, "get") || !method->name[strlen ("get")])
    return NULL;
  member.kind = MR_SYNTAX_MEMBER;
  member.name += strlen ("get");
  if (!names_column_or_context (c, &member))
    member.name = mr_arena_printf (c->scratch, "%c%s", g_ascii_tolower (*member.name), member.name + 1);
  if (is_on_context (method) && !mr_check_names_value (c, "context"))
    return read_context (c, &member);
  return names_column_or_context (c, &member) ? check_qualified (c, &member) : NULL;
}

/* One of a field's own conditions, which is how those of a list's entry are reached. */
static const MrCondition *
own_condition (const MrTree *tree, const char *name)
{
  const GPtrArray *conditions = tree->field ? tree->field->conditions : NULL;

  for (guint i = 0; conditions && i < conditions->len; i++)
    if (mr_name_equal (((const MrCondition *) conditions->pdata[i])->name, name))
      return conditions->pdata[i];
  return NULL;
}

MrTree *
mr_check_member (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *tree = check_qualified (c, syntax);
  if (tree)
    return tree;

  MrTree *base = mr_check (c, syntax->parts[0]);
  const MrCondition *condition = own_condition (base, syntax->name);
  if (condition)
    return test_condition (c, base, condition, syntax);
  if (base->type.kind == MR_TYPE_STRUCT)
    return find_member (c, base, 0, syntax->name, syntax);
  if (g_str_equal (syntax->name, "length") && (tree = mr_check_length (c, base, syntax)))
    return tree;
  return mr_check_field (c, mr_kind_class (base->type.kind), base, syntax);
}

gboolean
mr_check_names_member (const MrSyntax *syntax)
{
  return syntax->kind == MR_SYNTAX_INDEX && syntax->parts[1]->kind == MR_SYNTAX_LITERAL
         && syntax->parts[1]->literal->value.type == MR_TYPE_STRING;
}

MrTree *
mr_check_index (MrChecker *c, const MrSyntax *syntax)
{
  const MrSyntax *owner = syntax->parts[0], *index = syntax->parts[1];

  if (!mr_check_names_member (syntax))
    return mr_check_element (c, mr_check (c, owner), index, syntax);

  /* row["Unit price"] reaches a name that is not a Java identifier. */
  MrSyntax member = *syntax;
  member.kind = MR_SYNTAX_MEMBER;
  member.name = mr_text_to_string (index->literal->value.text, c->scratch);
  return mr_check_member (c, &member);
}
