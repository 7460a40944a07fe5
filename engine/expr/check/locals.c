/* Variables: which are visible, and which have a value on every way to a place. */
#include "engine/expr/check/checker.h"

#include "engine/expr/eval/interpret.h"

MrLocal *
mr_check_unnamed_local (MrChecker *c, MrJavaType type)
{
  MrLocal *local = mr_arena_array (c->scratch, MrLocal, 1);

  *local =
      (MrLocal){ .type = type, .index = c->expr->n_locals++, .branches = c->branches, .targets = c->targets };
  return local;
}

MrLocal *
mr_check_declare (MrChecker *c, const MrSyntax *syntax, MrJavaType type)
{
  MrLocal *local = mr_check_unnamed_local (c, type);

  local->name = syntax->name;
  if (g_hash_table_contains (c->locals, local->name))
    mr_check_fail (c, syntax, "%s is declared already", local->name);

  gboolean is_shared = c->shares_until && syntax->at < c->shares_until && c->block_end >= c->shares_until
                       && mr_kind_holder (type.kind) < MR_TYPE_STRUCT;
  if (is_shared && c->code->emits)
    local->variable = mr_variables_add (c->code->variables, local->name, type);
  else if (is_shared)
    mr_arena_append (c->scratch, c->exports, c->n_exports, local);
  g_hash_table_insert (c->locals, (char *) local->name, local);
  g_ptr_array_add (c->declared, local);
  return local;
}

MrBlockScope
mr_check_open_scope (MrChecker *c, const MrSyntax *syntax)
{
  MrBlockScope outer = { c->declared->len, c->block_end };

  c->block_end = syntax->span.data + syntax->span.size;
  return outer;
}

void
mr_check_close_scope (MrChecker *c, MrBlockScope outer)
{
  c->block_end = outer.end;
  while (c->declared->len > outer.n_declared) {
    const MrLocal *local = g_ptr_array_steal_index (c->declared, c->declared->len - 1);

    mr_check_settle_setters (c, local);
    g_hash_table_remove (c->locals, local->name);
  }
}

MrTree *
mr_check_read_variable (MrChecker *c, MrVariable *variable, const MrSyntax *syntax)
{
  static const MrFunction reads[] = { { .run = mr_read_variable, .effects = MR_EXPR_READS_STATE },
                                      { .run = mr_read_variable, .flags = MR_FUNCTION_UNFOLDED } };
  MrTree *tree = mr_check_call (c, &reads[variable->is_final], variable->type, 0, syntax);

  tree->target = variable;
  tree->each_row = FALSE;
  if (variable->owner->schema && variable->type.kind == MR_TYPE_OBJECT)
    tree->field = variable->owner->schema->fields[variable->column];
  variable->owner->borrowed |= variable->owner != c->code->variables;
  mr_check_note_shared (c, variable->type);
  return tree;
}

MrTree *
mr_check_write_variable (MrChecker *c, MrVariable *variable, MrTree *value, const MrSyntax *syntax)
{
  static const MrFunction writes[] = { { .run = mr_write_variable, .effects = MR_EXPR_WRITES_STATE },
                                       { .run = mr_write_variable,
                                         .flags = MR_FUNCTION_EACH_ROW | MR_FUNCTION_UNFOLDED } };
  gboolean is_own = variable->owner == c->code->variables;
  MrTree *tree = mr_check_call (c, &writes[is_own], variable->type, 1, syntax);

  tree->target = variable;
  mr_check_add (c, tree, value);
  variable->owner->borrowed |= !is_own;
  c->expr->by_row = TRUE;
  if (is_own)
    c->expr->changed = variable->owner;
  return tree;
}

MrTree *
mr_check_read_local (MrChecker *c, MrLocal *local, const MrSyntax *syntax)
{
  if (!local->assigned && !c->unreachable && local->name)
    return mr_check_fail (c, syntax, "%s may not have been given a value", local->name);
  local->read_early |= !local->assigned;
  local->n_holders++;
  if (local->variable)
    return mr_check_read_variable (c, local->variable, syntax);

  MrTree *tree = mr_check_tree (c, MR_TREE_LOCAL, local->type, syntax);
  tree->index = local->index;
  tree->local = local;
  tree->field = local->field;
  return tree;
}

void
mr_check_note_assigned (MrChecker *c, MrLocal *local)
{
  if (!local->assigned)
    g_ptr_array_add (c->assigned, local);
  local->assigned = TRUE;
}

MrTree *
mr_check_set_local (MrChecker *c, MrLocal *local, MrTree *value, const MrSyntax *syntax)
{
  local->aliased |= !mr_check_is_fresh (value);
  if (local->variable)
    return mr_check_write_variable (c, local->variable, value, syntax);

  MrTree *tree =
      mr_check_tree (c, c->branches > local->branches ? MR_TREE_UPDATE : MR_TREE_SET, local->type, syntax);
  tree->index = local->index;
  mr_check_add (c, tree, value);
  return tree;
}

MrTree *
mr_check_assign_local (MrChecker *c, MrLocal *local, MrTree *value, const MrSyntax *syntax)
{
  MrTree *tree = mr_check_set_local (c, local, value, syntax);

  mr_check_note_assigned (c, local);
  mr_arena_append (c->scratch, local->assignments, local->n_assignments, tree);
  return tree;
}

MrTree *
mr_check_keep (MrChecker *c, MrTree *block, MrTree *value, const MrSyntax *syntax)
{
  MrLocal *local = mr_check_unnamed_local (c, value->type);

  local->field = value->field;
  local->assigned = TRUE;
  mr_check_add (c, block, mr_check_set_local (c, local, value, syntax));
  return mr_check_read_local (c, local, syntax);
}

MrJoin
mr_join_start (const MrChecker *c)
{
  return (MrJoin){ .first = c->assigned->len, .unreachable = c->unreachable };
}

void
mr_join_arrive (MrChecker *c, MrJoin *join)
{
  guint kept = 0;

  if (c->unreachable)
    return;
  for (guint i = join->first; i < c->assigned->len && !join->reached; i++)
    mr_arena_append (c->scratch, join->common, join->n_common, c->assigned->pdata[i]);
  for (guint i = 0; i < join->n_common; i++)
    if (join->common[i]->assigned)
      join->common[kept++] = join->common[i];
  join->n_common = kept;
  join->reached = TRUE;
}

void
mr_join_go_back (MrChecker *c, const MrJoin *join)
{
  c->unreachable = join->unreachable;
  while (c->assigned->len > join->first)
    ((MrLocal *) g_ptr_array_steal_index (c->assigned, c->assigned->len - 1))->assigned = FALSE;
}

void
mr_join_finish (MrChecker *c, const MrJoin *join)
{
  mr_join_go_back (c, join);
  c->unreachable = !join->reached;
  for (guint i = 0; i < join->n_common; i++)
    mr_check_note_assigned (c, join->common[i]);
}

void
mr_check_branches (MrChecker *c, const MrSyntax *syntax, MrTree *(*check) (MrChecker *, const MrSyntax *),
                   MrTree *branches[2])
{
  MrJoin join = mr_join_start (c);

  c->branches++;
  for (guint i = 0; i < 2; i++) {
    mr_join_go_back (c, &join);
    branches[i] = check (c, syntax->parts[i + 1]);
    mr_join_arrive (c, &join);
  }
  c->branches--;
  mr_join_finish (c, &join);
}
