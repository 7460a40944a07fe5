/* Declarations, blocks, `if`, `throw` and `try`. */
#include "engine/expr/check/checker.h"

#include "engine/expr/objects/exception.h"

MrJavaType
mr_check_variable_type (MrChecker *c, const MrSyntax *variable, const MrTree *value)
{
  if (!value || !g_str_equal (variable->type->name, "var"))
    return mr_check_type (c, variable->type);
  if (value->type.kind == MR_KIND_NULL || value->type.kind == MR_KIND_VOID)
    mr_check_fail (c, variable, "a variable cannot have the type %s", mr_java_type_name (value->type));
  return value->type;
}

static MrTree *
check_variable (MrChecker *c, const MrSyntax *variable)
{
  gboolean infers = g_str_equal (variable->type->name, "var") && variable->n_parts;
  MrTree *value = infers ? mr_check (c, variable->parts[0]) : NULL;
  MrJavaType type = mr_check_variable_type (c, variable, value);

  if (type.kind == MR_TYPE_STRUCT || type.kind == MR_TYPE_LIST)
    return mr_check_fail (c, variable, "a variable cannot have the type %s", mr_java_type_name (type));
  if (variable->n_parts && !infers)
    value = mr_check_initialiser (c, variable->parts[0], type, variable);

  MrLocal *local = mr_check_declare (c, variable, type);
  return value ? mr_check_assign_local (c, local, value, variable)
               : mr_check_set_local (c, local, mr_check_default (c, type, variable), variable);
}

MrTree *
mr_check_block (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  MrBlockScope outer = mr_check_open_scope (c, syntax);

  for (guint i = 0; i < syntax->n_parts && !c->source->error; i++)
    mr_check_add (c, block, mr_check_statement (c, syntax->parts[i]));
  mr_check_close_scope (c, outer);
  return block;
}

MrTree *
mr_check_branch (MrChecker *c, const MrSyntax *syntax)
{
  if (syntax->kind == MR_SYNTAX_DECLARATION)
    return mr_check_fail (c, syntax, "a declaration here needs { } around it");
  return mr_check_statement (c, syntax);
}

static MrTree *
check_if (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_tree (c, MR_TREE_CHOICE, MR_VOID, syntax), *branches[2];

  mr_check_add (c, tree, mr_check_condition (c, syntax->parts[0]));
  mr_check_branches (c, syntax, mr_check_branch, branches);
  mr_check_add (c, tree, branches[0]);
  mr_check_add (c, tree, branches[1]);
  return tree;
}

static MrJavaType
throwable (void)
{
  return MR_REFERENCE (mr_class_find ("Throwable"));
}

/* It is a call that fails, so it runs by column too. */
static MrTree *
check_throw (MrChecker *c, const MrSyntax *syntax)
{
  static const MrFunction raise = { .run = mr_throw };
  MrTree *exception =
      mr_check_assignable (c, mr_check (c, syntax->parts[0]), throwable (), MR_CAST_EXACT, syntax);

  c->unreachable = TRUE;
  return mr_check_apply (c, &raise, MR_VOID, 0, syntax, exception, NULL);
}

static MrTree *
check_catch (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *clause = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  MrBlockScope outer = mr_check_open_scope (c, syntax);
  MrJavaType type = throwable ();

  mr_check_add (c, clause, NULL);
  for (guint i = 1; i < syntax->n_parts; i++) {
    MrJavaType caught = mr_check_type (c, syntax->parts[i]);

    if (!mr_kind_is_a (caught.kind, throwable ().kind))
      mr_check_fail (c, syntax->parts[i], "%s is not an exception", syntax->parts[i]->name);
    mr_check_add (c, clause, mr_check_default (c, caught, syntax->parts[i]));
    type = syntax->n_parts == 2 ? caught : type;
  }

  MrLocal *local = mr_check_declare (c, syntax, type);
  local->variable = NULL;
  mr_check_note_assigned (c, local);
  clause->index = local->index;
  clause->parts[0] = mr_check_block (c, syntax->parts[0]);
  mr_check_close_scope (c, outer);
  return clause;
}

static MrTree *
check_try (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_by_row (c, MR_TREE_TRY, syntax);
  MrJoin join = mr_join_start (c);

  c->catches += syntax->n_parts > 2;
  mr_check_add (c, tree, mr_check_statement (c, syntax->parts[0]));
  c->catches -= syntax->n_parts > 2;
  mr_check_add (c, tree, NULL);
  for (guint i = 2; i < syntax->n_parts; i++) {
    mr_join_arrive (c, &join);
    mr_join_go_back (c, &join);
    mr_check_add (c, tree, check_catch (c, syntax->parts[i]));
  }
  mr_join_arrive (c, &join);
  mr_join_go_back (c, &join);
  tree->parts[1] = mr_check_block (c, syntax->parts[1]);
  for (guint i = 0; i < join.n_common; i++)
    mr_check_note_assigned (c, join.common[i]);
  c->unreachable |= !join.reached;
  return tree;
}

/* `{ declaration; try body finally { if (resource != null) resource.close(); } }` */
static MrTree *
check_resource (MrChecker *c, const MrSyntax *syntax)
{
  const MrSyntax *variable = syntax->parts[0];
  const MrSyntax name = { MR_SYNTAX_NAME, variable->span, variable->at, .name = variable->name };
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax),
         *tree = mr_check_by_row (c, MR_TREE_TRY, syntax),
         *closing = mr_check_tree (c, MR_TREE_CHOICE, MR_VOID, syntax);
  MrBlockScope outer = mr_check_open_scope (c, syntax);

  mr_check_add (c, block, check_variable (c, variable));
  mr_check_add (c, closing, mr_check_is_null (c, mr_check (c, &name), FALSE, variable));
  mr_check_add (c, closing, mr_check_plain_method (c, mr_check (c, &name), "close", variable));
  mr_check_add (c, closing, mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax));
  mr_check_add (c, tree, mr_check_statement (c, syntax->parts[1]));
  mr_check_add (c, tree, closing);
  mr_check_add (c, block, tree);
  mr_check_close_scope (c, outer);
  return block;
}

static MrTree *
check_declaration (MrChecker *c, const MrSyntax *syntax)
{
  MrTree *block = mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);

  for (guint i = 0; i < syntax->n_parts; i++)
    mr_check_add (c, block, check_variable (c, syntax->parts[i]));
  return block->n_parts == 1 ? block->parts[0] : block;
}

static MrTree *
check_expression (MrChecker *c, const MrSyntax *syntax)
{
  if (c->code->emits && mr_syntax_is_emit (syntax))
    return mr_check_emit (c, syntax);

  MrTree *tree = mr_check (c, syntax);
  if (syntax->kind == MR_SYNTAX_METHOD || syntax->kind == MR_SYNTAX_NEW || syntax->kind == MR_SYNTAX_FUNCTION
      || syntax->kind == MR_SYNTAX_APPLY)
    return tree;
  return mr_check_fail (c, syntax, "%s is not a statement: its value is not used",
                        mr_check_excerpt (c, tree));
}

MrTree *
mr_check_statement (MrChecker *c, const MrSyntax *syntax)
{
  switch (c->source->error ? MR_SYNTAX_IMPORT : syntax->kind) {
  case MR_SYNTAX_IMPORT:
    return mr_check_tree (c, MR_TREE_BLOCK, MR_VOID, syntax);
  case MR_SYNTAX_DECLARATION:
    return check_declaration (c, syntax);
  case MR_SYNTAX_ASSIGN:
  case MR_SYNTAX_POSTFIX:
    return mr_check_assignment (c, syntax, TRUE);
  case MR_SYNTAX_BLOCK:
    return mr_check_block (c, syntax);
  case MR_SYNTAX_IF:
    return check_if (c, syntax);
  case MR_SYNTAX_FOR:
  case MR_SYNTAX_DO:
  case MR_SYNTAX_FOR_EACH:
  case MR_SYNTAX_SWITCH:
  case MR_SYNTAX_LABELED:
    return mr_check_breakable (c, syntax);
  case MR_SYNTAX_BREAK:
  case MR_SYNTAX_CONTINUE:
    return mr_check_jump (c, syntax);
  case MR_SYNTAX_RETURN:
    return mr_check_return (c, syntax);
  case MR_SYNTAX_THROW:
    return check_throw (c, syntax);
  case MR_SYNTAX_TRY:
    return check_try (c, syntax);
  case MR_SYNTAX_RESOURCE:
    return check_resource (c, syntax);
  default:
    return check_expression (c, syntax);
  }
}
