/* The members of user routines: finding the one that is meant, and checking those that code can reach. */
#include "engine/expr/check/checker.h"

#include "engine/expr/eval/interpret.h"

enum {
  COST_OF_BOXING = 100,
  COST_OF_CONVENIENCE = 1000,
  COST_OF_VARIADIC = 10000,
  MOST_FIELDS_IN_CHAIN = 100
};

static MrMember *
first_named (const MrRoutine *routine, const char *name)
{
  return *name ? g_hash_table_lookup (routine->by_name, name) : NULL;
}

gboolean
mr_routine_has (const MrRoutine *routine, const char *name)
{
  return first_named (routine, name) != NULL;
}

static MrMember *
find_field (const MrRoutine *routine, const char *name)
{
  MrMember *member = first_named (routine, name);

  while (member && !mr_member_initialises (member))
    member = member->namesake;
  return member;
}

gboolean
mr_routine_has_field (const MrRoutine *routine, const char *name)
{
  return find_field (routine, name) != NULL;
}

/* Runs a part of the checker in the member's own source. An error becomes the member's. */
static void
within (MrChecker *outer, MrMember *member, void (*check) (MrChecker *c, MrMember *member))
{
  g_autoptr (MrScope) scope = mr_scope_new (outer->scope->env);
  MrSource source = { .text = member->routine->source.text, .counted = member->syntax->start };
  g_auto (MrChecker) c = mr_checker_start (&member->body, scope, &source, NULL, outer->scratch);

  c.member = member;
  c.nesting = outer->nesting + 1;
  mr_check_add_imports (&c, member->routine->syntax.imports);
  check (&c, member);
  mr_check_settle_mutations (&c);
  mr_check_settle_counting (&member->body, TRUE);
  if (source.error && !member->error)
    member->error = mr_arena_printf (member->body.arena, "%s", source.error->message);
  g_clear_error (&source.error);
}

static void
find_types (MrChecker *c, MrMember *member)
{
  const MrSyntax *syntax = member->syntax->syntax;

  member->n_parameters = mr_member_initialises (member) ? 0 : syntax->n_parts - 1;
  member->parameters = mr_arena_array (member->body.arena, MrJavaType, member->n_parameters);
  for (guint i = 0; i < member->n_parameters; i++)
    member->parameters[i] = mr_check_type (c, syntax->parts[i]->type);
  member->declared = !c->source->error;
  if (!(syntax->modifiers & MR_MODIFIER_STATIC))
    mr_check_fail (c, syntax, "it is not static");
  member->type =
      !syntax->type || g_str_equal (syntax->type->name, "void") ? MR_VOID : mr_check_type (c, syntax->type);
}

/* Gives whether its parameters are known. A method that cannot be used must still be found then, or a call
 * would go to another overload than in Java. */
static gboolean
declare (MrChecker *c, MrMember *member)
{
  if (!member->declared && (!member->error || member->syntax->syntax->modifiers & MR_MODIFIER_HEADED))
    within (c, member, find_types);
  return member->declared;
}

static void
check_field (MrChecker *c, MrMember *member)
{
  const MrSyntax *syntax = member->syntax->syntax;
  MrTree *value = mr_check_initialiser (c, syntax->parts[0], member->type, syntax);

  if (value->kind == MR_TREE_CONSTANT && member->variable->is_final)
    member->constant = value;
  else
    member->body.root = mr_check_write_variable (c, member->variable, value, syntax);
}

static void
check_body (MrChecker *c, MrMember *member)
{
  const MrSyntax *syntax = member->syntax->syntax;

  for (guint i = 0; i < member->n_parameters; i++) {
    MrLocal *local = mr_check_declare (c, syntax->parts[i], member->parameters[i]);

    local->aliased = TRUE;
    mr_check_note_assigned (c, local);
  }
  member->body.root =
      mr_check_block (c, syntax->kind == MR_SYNTAX_BLOCK ? syntax : syntax->parts[member->n_parameters]);
  if (member->type.kind != MR_KIND_VOID && !c->unreachable)
    mr_check_fail (c, syntax, "it may end without a return");
}

static const char *
spell (MrChecker *c, const MrMember *member)
{
  const char *name = member->syntax->syntax->name, *class_name = member->routine->syntax.name;

  return name ? mr_arena_printf (c->scratch, "%s.%s", class_name, name)
              : mr_arena_printf (c->scratch, "the static block of %s", class_name);
}

static MrTree *
refuse (MrChecker *c, const MrMember *member, const MrSyntax *syntax)
{
  return mr_check_fail (c, syntax, "%s cannot be used: %s", spell (c, member), member->error);
}

static gboolean
has_word (MrText text, const char *word)
{
  const char *end = text.data + text.size;
  gsize size = strlen (word);

  for (const char *at = text.data; size && (at = memmem (at, end - at, word, size)); at += size)
    if ((at == text.data || !g_ascii_isalnum (at[-1])) && !g_ascii_isalnum (at[size]))
      return TRUE;
  return FALSE;
}

static MrTree *
refuse_name (MrChecker *c, const MrRoutine *routine, const MrSyntax *syntax)
{
  for (guint i = 0; i < routine->syntax.n_broken && !c->source->error; i++)
    if (has_word (routine->syntax.broken[i].head, syntax->name))
      return mr_check_fail (c, syntax, "%s.%s cannot be used: %s", routine->syntax.name, syntax->name,
                            routine->syntax.broken[i].error);
  if (routine->source.error)
    return mr_check_fail (c, syntax, "%s cannot be used: %s", routine->syntax.name,
                          routine->source.error->message);

  GPtrArray *names = g_ptr_array_new ();
  for (guint i = 0; i < routine->syntax.n_members && !c->source->error; i++)
    if (routine->syntax.members[i].syntax->name)
      g_ptr_array_add (names, (char *) routine->syntax.members[i].syntax->name);
  return mr_check_fail (c, syntax, "the routine %s has no %s \"%s\".%s", routine->syntax.name,
                        syntax->kind == MR_SYNTAX_MEMBER ? "field" : "method", syntax->name,
                        mr_check_suggest (c, syntax->name, names));
}

static void
add_callee (MrChecker *c, MrMember *member, const MrSyntax *syntax)
{
  mr_arena_append (c->expr->arena, c->expr->callees, c->expr->n_callees, (MrCallee){ member, syntax->at });
}

/* Its initialiser is checked at once, since a constant takes the field's place. */
static MrTree *
read_field (MrChecker *c, MrMember *member, const MrSyntax *syntax)
{
  const MrSyntax *declared = member->syntax->syntax;
  MrRoutine *routine = member->routine;

  if (c->nesting > MOST_FIELDS_IN_CHAIN)
    return mr_check_fail (c, syntax, "more than %d fields depend on each other", MOST_FIELDS_IN_CHAIN);
  if (declare (c, member) && !member->error && !member->reached) {
    member->reached = TRUE;
    member->variable = mr_variables_add (routine->all->fields, declared->name, member->type);
    member->variable->routine = routine;
    member->variable->is_final = (declared->modifiers & MR_MODIFIER_FINAL) != 0;
    if (declared->n_parts)
      within (c, member, check_field);
  }
  if (member->error)
    return refuse (c, member, syntax);
  if (member->constant)
    return mr_check_retyped (c, member->constant, member->type, syntax);
  add_callee (c, member, syntax);
  for (MrMember *block = g_hash_table_lookup (routine->by_name, ""); block; block = block->namesake)
    add_callee (c, block, syntax);
  routine->pending = TRUE;
  return mr_check_read_variable (c, member->variable, syntax);
}

MrTree *
mr_check_routine_field (MrChecker *c, MrRoutine *routine, const MrSyntax *syntax, gboolean required)
{
  MrMember *field = find_field (routine, syntax->name);

  return field ? read_field (c, field, syntax) : required ? refuse_name (c, routine, syntax) : NULL;
}

/* Java tries without boxing first. A column that cannot be null counts as a primitive. */
static guint
cost_of_argument (const MrTree *argument, MrJavaType parameter)
{
  MrKind kind = argument->type.kind;
  gboolean primitive =
      argument->field ? mr_java_type (kind, argument->field->required).primitive : argument->type.primitive;
  guint cost = mr_conversion_cost (kind, parameter.kind);

  if (cost == MR_NO_CONVERSION || (kind == MR_KIND_NULL && parameter.primitive))
    return G_MAXUINT;
  if (mr_kind_is_numeric (parameter.kind) && kind != parameter.kind && kind != MR_KIND_NULL
      && (!parameter.primitive || (kind == MR_TYPE_LONG && parameter.kind == MR_TYPE_INT)))
    cost += COST_OF_CONVENIENCE;
  return cost + (primitive != parameter.primitive ? COST_OF_BOXING : 0);
}

/* With `spread`, the last parameter takes the rest of the arguments as its elements. */
static guint
cost_of_call (const MrMember *member, MrTree *const *args, guint n_args, gboolean spread)
{
  guint total = spread ? COST_OF_VARIADIC : 0, fixed = member->n_parameters - spread;

  if (spread ? !(member->syntax->syntax->modifiers & MR_MODIFIER_VARIADIC) || n_args < fixed
             : n_args != fixed)
    return G_MAXUINT;
  for (guint i = 0; i < n_args; i++) {
    guint cost = cost_of_argument (args[i], i < fixed ? member->parameters[i]
                                                      : mr_java_element_of (member->parameters[fixed]));

    if (cost == G_MAXUINT)
      return cost;
    total += cost;
  }
  return total;
}

static MrTree *
invoke (MrChecker *c, MrMember *member, MrTree *const *args, guint n_args, gboolean spread,
        const MrSyntax *syntax)
{
  static const MrFunction function = { .run = mr_invoke,
                                       .flags = MR_FUNCTION_EACH_ROW | MR_FUNCTION_UNFOLDED };
  guint fixed = member->n_parameters - spread;
  MrTree *call = mr_check_call (c, &function, member->type, G_MAXUINT32, syntax);
  MrTree *rest = spread ? mr_check_array_of (c, member->parameters[fixed], syntax) : NULL;

  call->target = member;
  for (guint i = 0; i < n_args; i++)
    mr_check_add (c, i < fixed ? call : rest,
                  mr_check_assignable (c, args[i],
                                       i < fixed ? member->parameters[i] : mr_java_element_of (rest->type),
                                       MR_CAST_CHECKED, syntax));
  if (rest)
    mr_check_add (c, call, rest);
  add_callee (c, member, syntax);
  return call;
}

MrTree *
mr_check_routine_call (MrChecker *c, MrRoutine *routine, const MrSyntax *syntax)
{
  guint first = syntax->kind == MR_SYNTAX_METHOD, n_args = syntax->n_parts - first, least = G_MAXUINT;
  MrTree **args = mr_arena_array (c->scratch, MrTree *, n_args);
  MrMember *best = NULL, *unusable = NULL, *other = NULL;

  for (guint i = 0; i < n_args; i++)
    args[i] = mr_check (c, syntax->parts[first + i]);
  for (MrMember *member = first_named (routine, syntax->name); member; member = member->namesake) {
    if (mr_member_initialises (member))
      continue;
    other = member;
    if (!declare (c, member)) {
      unusable = member;
      continue;
    }

    guint cost = MIN (cost_of_call (member, args, n_args, FALSE), cost_of_call (member, args, n_args, TRUE));
    best = cost < least ? member : best;
    least = MIN (cost, least);
  }
  if (best && best->error)
    return refuse (c, best, syntax);
  if (best)
    return invoke (c, best, args, n_args, cost_of_call (best, args, n_args, FALSE) != least, syntax);
  if (unusable || !other)
    return unusable ? refuse (c, unusable, syntax) : refuse_name (c, routine, syntax);
  return mr_check_fail (c, syntax, "%s does not take (%s)", spell (c, other),
                        mr_check_list_types (c, args, n_args));
}

/* Checks all that `first` can reach. */
static void
reach (MrChecker *c, MrCallee first, GHashTable *seen)
{
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  for (g_ptr_array_add (open, first.member); open->len && !c->source->error;) {
    MrMember *member = g_ptr_array_steal_index (open, open->len - 1);

    if (!g_hash_table_add (seen, member))
      continue;
    if (declare (c, member) && !member->error && !member->reached) {
      member->reached = TRUE;
      within (c, member, check_body);
    }
    if (member->error)
      refuse (c, member, &(MrSyntax){ .at = first.at });
    for (guint i = 0; i < member->body.n_callees; i++)
      g_ptr_array_add (open, member->body.callees[i].member);
  }
}

/* What initialises a field runs once, whatever the rows do, so its effects are nobody's. */
static void
add_effects (MrExpr *expr)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  for (g_ptr_array_add (open, expr); open->len;) {
    const MrExpr *body = g_ptr_array_steal_index (open, open->len - 1);

    expr->effects |= body->effects;
    for (guint i = 0; body != expr && i < body->shared.count; i++)
      mr_kinds_add (&expr->shared, body->shared.items[i], expr->arena);
    for (guint i = 0; body != expr && i < body->mutated.count; i++)
      mr_kinds_add (&expr->mutated, body->mutated.items[i], expr->arena);
    for (guint i = 0; i < body->n_callees; i++)
      if (!mr_member_initialises (body->callees[i].member)
          && g_hash_table_add (seen, body->callees[i].member))
        g_ptr_array_add (open, &body->callees[i].member->body);
  }
}

void
mr_check_callees (MrChecker *c)
{
  if (!c->expr->n_callees)
    return;

  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < c->expr->n_callees; i++)
    reach (c, c->expr->callees[i], seen);
  add_effects (c->expr);
}
