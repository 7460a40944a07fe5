/* Whether all that code changes is entries of globalMap, in a way that is cheap to undo; see puts.h. That
 * rules out a put in a loop, and one of text or an object that comes from earlier rows, since it may grow
 * with each. */
#include "engine/expr/puts.h"

#include "engine/expr/check/checker.h"

typedef struct {
  gboolean *may_grow; /* for each local variable */
  guint loops;
  gboolean holds;
} Walk;

/* Gives whether the tree's value may grow. */
static gboolean
walk (Walk *self, const MrTree *tree)
{
  gboolean grows = FALSE;

  /* The cases of a switch are a chain of any length. */
  for (; tree->kind == MR_TREE_CHOICE; tree = tree->parts[2]) {
    walk (self, tree->parts[0]);
    grows |= walk (self, tree->parts[1]);
  }

  const gboolean is_loop = tree->kind == MR_TREE_LOOP || tree->kind == MR_TREE_DO;
  const MrFunction *function = tree->kind == MR_TREE_CALL ? tree->function : NULL;
  gboolean own = function ? (function->effects & MR_EXPR_READS_STATE) != 0
                          : tree->kind == MR_TREE_LOCAL && self->may_grow[tree->index];
  gboolean parts = FALSE;

  self->loops += is_loop;
  for (guint i = 0; i < tree->n_parts; i++)
    parts |= walk (self, tree->parts[i]);
  self->loops -= is_loop;
  if (tree->kind == MR_TREE_SET || tree->kind == MR_TREE_UPDATE)
    self->may_grow[tree->index] |= parts;
  if (function && function->effects & MR_EXPR_WRITES_STATE)
    self->holds &= function->run == mr_put_global && !self->loops && !parts;
  if (function && function->flags & MR_FUNCTION_MUTATES)
    self->holds &= !parts;

  const MrStorage storage = mr_type_storage (tree->holder);
  return grows || ((own || parts) && (storage == MR_STORAGE_TEXT || storage == MR_STORAGE_OBJECT));
}

gboolean
mr_check_only_puts (const MrExpr *expr, MrArena *scratch)
{
  Walk self = { mr_arena_array0 (scratch, gboolean, expr->n_locals), .holds = TRUE };

  walk (&self, expr->root);
  return self.holds;
}
