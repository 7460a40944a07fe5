/* Whether code may change an object that other rows see, which makes it write state.
 *
 * It may if it changes an object that it did not clearly make itself, and gets one of a like class from
 * outside: from globalMap, a context, a column, a static field or a variable that lasts. So a routine can
 * fill a list of its own and read a constant map, and still run for many rows at once. */
#include "engine/expr/check/checker.h"

/* One kind for all that can be seen as each other. A map's keys are a set, and a list may stand on an array.
 */
static MrKind
family_of (MrKind kind)
{
  while (mr_kind_parent (kind, 0))
    kind = mr_kind_parent (kind, 0);
  if (mr_kind_is_array (kind) || kind == mr_class_find ("Iterable") || kind == mr_class_find ("Map")
      || kind == mr_class_find ("Map.Entry") || kind == mr_class_find ("JSONObject"))
    return MR_KIND_DIMENSION;
  return kind;
}

gboolean
mr_kinds_have (const MrKinds *kinds, MrKind kind)
{
  for (guint i = 0; i < kinds->count; i++)
    if (kinds->items[i] == kind)
      return TRUE;
  return FALSE;
}

void
mr_kinds_add (MrKinds *kinds, MrKind kind, MrArena *arena)
{
  if (!mr_kinds_have (kinds, kind))
    mr_arena_append (arena, kinds->items, kinds->count, kind);
}

void
mr_check_note_shared (MrChecker *c, MrJavaType type)
{
  if (!mr_kind_is_counted (type.kind))
    return;
  mr_kinds_add (&c->expr->shared, family_of (type.kind), c->expr->arena);
  if (mr_kind_is_array (type.kind))
    mr_check_note_shared (c, mr_java_element_of (type));
  for (guint i = 0; i < MR_MOST_TYPE_ARGUMENTS && type.arguments; i++)
    mr_check_note_shared (c, type.arguments[i]);
}

/* What gives the same object as the tree, with no upcast and no chain of `append`s around it. */
static const MrTree *
origin_of (const MrTree *tree)
{
  while (
      tree->function && tree->n_parts
      && (tree->function->run == mr_give_argument
          || (tree->function->flags & MR_FUNCTION_MUTATES && tree->type.kind == tree->parts[0]->type.kind)))
    tree = tree->parts[0];
  return tree;
}

gboolean
mr_check_is_fresh (const MrTree *tree)
{
  tree = origin_of (tree);
  return tree->fresh || tree->kind == MR_TREE_CONSTANT;
}

void
mr_check_note_mutation (MrChecker *c, const MrTree *object, gboolean through_view)
{
  MrMutation mutation = { through_view ? MR_KIND_DIMENSION : family_of (object->type.kind),
                          through_view ? NULL : origin_of (object)->local };

  if (through_view || !mr_check_is_fresh (object))
    mr_arena_append (c->scratch, c->mutations, c->n_mutations, mutation);
}

void
mr_check_settle_mutations (MrChecker *c)
{
  for (guint i = 0; i < c->n_mutations; i++)
    if (!c->mutations[i].local || c->mutations[i].local->aliased)
      mr_kinds_add (&c->expr->mutated, c->mutations[i].family, c->expr->arena);
}
