/* Loops, `switch`, labels, and the statements that jump. `break` and `continue` both leave a block that is
 * their target: the one around a loop, or the one that is its body. */
#include "engine/expr/check/checker.h"

struct MrJumpTarget {
  MrJumpTarget *outer;
  const MrSyntax *statement;
  gboolean is_body;
  guint number;
  gboolean used;
  MrJoin join;
};

static void
open_target (MrChecker *c, MrJumpTarget *target, const MrSyntax *statement, gboolean is_body)
{
  *target = (MrJumpTarget){ c->targets, statement,
                            is_body,    c->targets ? c->targets->number + 1 : MR_TARGET_FIRST,
                            FALSE,      mr_join_start (c) };
  c->targets = target;
}

static MrTree *
close_target (MrChecker *c, MrJumpTarget *target, MrTree *inside)
{
  c->targets = target->outer;
  mr_join_arrive (c, &target->join);
  mr_join_finish (c, &target->join);
  if (!target->used)
    return inside;

  MrTree *tree = mr_check_by_row (c, MR_TREE_TARGET, target->statement);
  tree->index = target->number;
  mr_check_add (c, tree, inside);
  return tree;
}

static MrTree *
check_body (MrChecker *c, const MrSyntax *loop)
{
  MrJumpTarget body;

  open_target (c, &body, loop, TRUE);
  return close_target (c, &body, mr_check_branch (c, loop->parts[loop->n_parts - 1]));
}

/* The loop ends here if the condition is false. */
static MrTree *
check_loop_condition (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *condition = mr_check_condition (c, syntax);

  if (condition->kind != MR_TREE_CONSTANT || condition->value.null || !condition->value.integer)
    mr_join_arrive (c, &c->targets->join);
  return condition;
}

static void
add_loop (MrChecker *c, MrTree *block, const MrSyntax *syntax, MrTree *const parts[3])
{
  MrTree *loop = mr_check_by_row (c, syntax->kind == MR_SYNTAX_DO ? MR_TREE_DO : MR_TREE_LOOP, syntax);

  for (guint i = 0; i < 3; i++)
    mr_check_add (c, loop,
                  parts[i]->kind == MR_TREE_BLOCK && parts[i]->n_parts == 1 ? parts[i]->parts[0] : parts[i]);
  mr_check_add (c, block, loop);
  c->unreachable = TRUE;
}

static void
check_loop (MrChecker *c, const MrSyntax *syntax, MrTree *block)
{
  MrTree *parts[3];

  guint n_outer = c->declared->len;

  mr_check_add (c, block, mr_check_statement (c, syntax->parts[0]));
  /* These outlast a turn of the loop. */
  for (guint i = n_outer; i < c->declared->len; i++)
    ((MrLocal *) c->declared->pdata[i])->targets = NULL;
  if (syntax->kind == MR_SYNTAX_DO)
    parts[1] = check_body (c, syntax);
  parts[0] = check_loop_condition (c, syntax->parts[1]);
  if (syntax->kind != MR_SYNTAX_DO)
    parts[1] = check_body (c, syntax);
  parts[2] = mr_check_statement (c, syntax->parts[2]);
  add_loop (c, block, syntax, parts);
}

static MrTree *
operate (MrChecker *c, const char *symbol, MrTree *a, MrTree *b, const MrSyntax *syntax)
{
  MrSyntax operation = { MR_SYNTAX_BINARY, syntax->span, syntax->at, .name = symbol };

  return mr_check_binary (c, &operation, a, b);
}

static MrTree *
number (MrChecker *c, gint64 value, const MrSyntax *syntax)
{
  return mr_check_constant (c, MR_TYPE_INT, (MrValue){ .integer = value }, syntax);
}

/* Each sets the condition and the update of a for-each loop, and gives the next element. */
static MrTree *
walk_by_index (MrChecker *c, MrTree *all, MrTree *block, MrTree *parts[3], const MrSyntax *syntax)
{
  MrTree *index = mr_check_keep (c, block, number (c, 0, syntax), syntax);

  parts[0] =
      operate (c, "<", index, mr_check_keep (c, block, mr_check_length (c, all, syntax), syntax), syntax);
  parts[2] =
      mr_check_set_local (c, index->local, operate (c, "+", index, number (c, 1, syntax), syntax), syntax);
  return mr_check_element_at (c, all, index, syntax);
}

static MrTree *
walk_by_iterator (MrChecker *c, MrTree *all, MrTree *block, MrTree *parts[3], const MrSyntax *syntax)
{
  if (!mr_kind_is_a (all->type.kind, mr_class_find ("Iterable")))
    mr_check_fail (c, syntax, "%s has the type %s, which has no elements", mr_check_excerpt (c, all),
                   mr_java_type_name (all->type));

  MrTree *iterator = mr_check_keep (c, block, mr_check_plain_method (c, all, "iterator", syntax), syntax);
  parts[0] = mr_check_plain_method (c, iterator, "hasNext", syntax);
  parts[2] = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  return mr_check_plain_method (c, iterator, "next", syntax);
}

static void
check_for_each (MrChecker *c, const MrSyntax *syntax, MrTree *block)
{
  const MrSyntax *variable = syntax->parts[0], *source = syntax->parts[1];
  MrTree *all = mr_check_keep (c, block, mr_check (c, source), source), *parts[3];
  MrTree *element =
      (mr_check_length (c, all, source) ? walk_by_index : walk_by_iterator) (c, all, block, parts, source);
  MrLocal *local = mr_check_declare (c, variable, mr_check_variable_type (c, variable, element));

  mr_join_arrive (c, &c->targets->join);
  local->field = local->type.kind == element->type.kind ? element->field : NULL;
  parts[1] = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  mr_check_add (
      c, parts[1],
      mr_check_assign_local (
          c, local, mr_check_assignable (c, element, local->type, MR_CAST_CHECKED, variable), variable));
  mr_check_add (c, parts[1], check_body (c, syntax));
  add_loop (c, block, syntax, parts);
}

static MrTree *
check_subject (MrChecker *c, const MrSyntax *syntax, MrTree *block)
{
  MrTree *subject = mr_check (c, syntax);

  if (subject->type.kind != MR_TYPE_STRING && !mr_kind_is_integral (subject->type.kind))
    mr_check_fail (c, syntax, "switch takes a whole number, a char or a String, not %s",
                   mr_java_type_name (subject->type));
  return mr_check_keep (c, block, mr_check_unbox (c, subject, syntax), syntax);
}

/* The cases become a chain of choices, which gives the number of the statement to start at. */
static void
check_switch (MrChecker *c, const MrSyntax *syntax, MrTree *block)
{
  MrTree *subject = check_subject (c, syntax->parts[0], block),
         *tree = mr_check_by_row (c, MR_TREE_SWITCH, syntax);
  MrTree *chain = NULL, **end = &chain, *otherwise = NULL;
  const MrJoin start = mr_join_start (c);
  const guint n_declared = c->declared->len;

  mr_check_add (c, tree, NULL);
  for (guint i = 1; i < syntax->n_parts; i++) {
    const MrSyntax *part = syntax->parts[i];

    if (part->kind != MR_SYNTAX_CASE) {
      mr_check_add (c, tree, mr_check_statement (c, part));
      continue;
    }
    mr_join_go_back (c, &start);
    if (!part->n_parts) {
      otherwise = number (c, tree->n_parts, part);
      continue;
    }
    *end = mr_check_tree (c, MR_TREE_CHOICE, MR_PRIMITIVE (MR_TYPE_INT), part);
    mr_check_add (c, *end, operate (c, "==", subject, mr_check (c, part->parts[0]), part));
    mr_check_add (c, *end, number (c, tree->n_parts, part));
    mr_check_add (c, *end, NULL);
    end = &(*end)->parts[2];
  }
  if (!otherwise)
    mr_join_go_back (c, &start);
  *end = otherwise ? otherwise : number (c, tree->n_parts, syntax);
  tree->parts[0] = chain;
  /* A case may lie past a declaration. */
  for (guint i = n_declared; i < c->declared->len; i++) {
    MrLocal *local = c->declared->pdata[i];

    mr_check_add (c, block, mr_check_set_local (c, local, mr_check_default (c, local->type, syntax), syntax));
  }
  mr_check_add (c, block, tree);
}

MrTree *
mr_check_breakable (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  MrBlockScope outer = mr_check_open_scope (c, syntax);
  MrJumpTarget target;

  open_target (c, &target, syntax, FALSE);
  if (syntax->kind == MR_SYNTAX_LABELED)
    mr_check_add (c, block, mr_check_branch (c, syntax->parts[0]));
  else if (syntax->kind == MR_SYNTAX_SWITCH)
    check_switch (c, syntax, block);
  else if (syntax->kind == MR_SYNTAX_FOR_EACH)
    check_for_each (c, syntax, block);
  else
    check_loop (c, syntax, block);
  mr_check_close_scope (c, outer);
  return close_target (c, &target, block);
}

/* Whether the target's statement has the label, among those that stand right before it. */
static gboolean
has_label (const MrJumpTarget *target, const char *label)
{
  for (target = target->outer; target && target->statement->kind == MR_SYNTAX_LABELED; target = target->outer)
    if (g_str_equal (target->statement->name, label))
      return TRUE;
  return FALSE;
}

static gboolean
is_target_of (const MrJumpTarget *target, const MrSyntax *jump)
{
  gboolean is_label = target->statement->kind == MR_SYNTAX_LABELED;

  if (jump->kind == MR_SYNTAX_CONTINUE)
    return target->is_body && (!jump->name || has_label (target->outer, jump->name));
  return !target->is_body
         && (jump->name ? is_label && g_str_equal (target->statement->name, jump->name) : !is_label);
}

static MrTree *
jump_to (MrChecker *c, guint target, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_by_row (c, MR_TREE_JUMP, syntax);

  tree->index = target;
  c->unreachable = TRUE;
  return tree;
}

MrTree *
mr_check_jump (MrChecker *c, const MrSyntax *syntax)
{
  MrJumpTarget *target = c->targets;

  while (target && !is_target_of (target, syntax))
    target = target->outer;
  if (!target && syntax->kind == MR_SYNTAX_CONTINUE && !syntax->name && c->code->skips)
    return jump_to (c, MR_TARGET_SKIP, syntax);
  if (!target)
    return mr_check_fail (c, syntax, "%s has no %s around it", mr_source_excerpt (syntax->span, c->scratch),
                          syntax->name ? "such label" : "loop");
  target->used = TRUE;
  mr_join_arrive (c, &target->join);
  return jump_to (c, target->number, syntax);
}

typedef struct {
  MrTree *block, *value; /* the block gets its parts once the type of all the values is known */
  const MrSyntax *syntax;
} Return;

struct MrInlined {
  MrJumpTarget target;
  Return *returns;
  guint n_returns;
};

static MrTree *
leave_inlined (MrChecker *c, const MrSyntax *syntax)
{
  const Return added = { mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax),
                         syntax->n_parts ? mr_check (c, syntax->parts[0]) : NULL, syntax };

  mr_arena_append (c->scratch, c->inlined->returns, c->inlined->n_returns, added);
  c->inlined->target.used = c->unreachable = TRUE;
  return added.block;
}

static MrJavaType
returned_type (const MrInlined *inlined)
{
  const MrTree *first = inlined->n_returns ? inlined->returns->value : NULL;
  MrJavaType type = first ? first->type : MR_VOID;

  for (guint i = 1; first && i < inlined->n_returns; i++) {
    const MrJavaType other = inlined->returns[i].value ? inlined->returns[i].value->type : type;
    const gboolean is_primitive = type.primitive && other.primitive;

    if (type.kind == MR_KIND_NULL || (is_primitive && other.kind > type.kind && other.kind <= MR_TYPE_DOUBLE))
      type = other;
    else if (!is_primitive && other.kind != MR_KIND_NULL && !mr_kind_is_a (other.kind, type.kind))
      type = MR_REFERENCE (MR_TYPE_OBJECT);
    type.primitive = is_primitive;
  }
  return type.kind == MR_KIND_NULL ? MR_REFERENCE (MR_TYPE_OBJECT) : type;
}

static void
settle_return (MrChecker *c, const Return *found, MrLocal *result, guint target)
{
  if (!found->value != !result)
    mr_check_fail (c, found->syntax, "return %s here", result ? "needs a value" : "takes no value");
  else if (result)
    mr_check_add (c, found->block,
                  mr_check_set_local (
                      c, result,
                      mr_check_assignable (c, found->value, result->type, MR_CAST_CHECKED, found->syntax),
                      found->syntax));
  mr_check_add (c, found->block, jump_to (c, target, found->syntax));
}

MrTree *
mr_check_inline (MrChecker *c, const MrSyntax *block)
{
  MrInlined inlined = { .n_returns = 0 }, *outer = c->inlined;
  const MrJoin before = mr_join_start (c);

  open_target (c, &inlined.target, block, FALSE);
  c->inlined = &inlined;

  MrTree *body = mr_check_block (c, block);
  const MrJavaType type = returned_type (&inlined);
  MrLocal *result = type.kind == MR_KIND_VOID ? NULL : mr_check_unnamed_local (c, type);
  MrTree *tree = mr_check_tree (c, MR_TREE_BLOCK, type, block);

  if (result && !c->unreachable)
    mr_check_fail (c, block, "the end of this block can be reached without a return");
  for (guint i = 0; i < inlined.n_returns; i++)
    settle_return (c, &inlined.returns[i], result, inlined.target.number);
  c->inlined = outer;
  mr_check_add (c, tree, close_target (c, &inlined.target, body));
  mr_join_go_back (c, &before);
  if (result) {
    result->assigned = TRUE;
    mr_check_add (c, tree, mr_check_read_local (c, result, block));
  }
  return tree;
}

MrTree *
mr_check_return (MrChecker *c, const MrSyntax *syntax)
{
  if (c->inlined)
    return leave_inlined (c, syntax);

  MrJavaType type = c->member && !mr_member_initialises (c->member) ? c->member->type : MR_VOID;

  if ((type.kind == MR_KIND_VOID) != (syntax->n_parts == 0))
    return mr_check_fail (c, syntax, "return %s here", syntax->n_parts ? "takes no value" : "needs a value");

  MrTree *value = syntax->n_parts ? mr_check_initialiser (c, syntax->parts[0], type, syntax) : NULL;
  mr_join_arrive (c, &c->end);

  MrTree *tree = jump_to (c, MR_TARGET_RETURN, syntax);
  if (value)
    mr_check_add (c, tree, value);
  return tree;
}
