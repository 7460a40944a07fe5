#include "engine/run/state.h"

#include "engine/expr/puts.h"

static void
keep_in_order (const MrStep *step)
{
  for (guint k = 0; k < step->stages->len; k++)
    g_array_index (step->stages, MrStage, k).kind = MR_STAGE_ORDERED;
}

/* Which of an owner's expressions its inlets run is not known here, so they count for both. */
static gboolean
list_calls (const MrStep *step, GArray *names)
{
  const GPtrArray *exprs = step->owner->exprs;
  guint known = names->len;

  for (guint i = 0; i < exprs->len; i++)
    mr_expr_list_sequences (exprs->pdata[i], names);
  return names->len > known;
}

static gboolean
may_meet (const GArray *names)
{
  g_autoptr (GHashTable) seen =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);

  for (guint i = 0; i < names->len && names->len > 1; i++) {
    MrText name = g_array_index (names, MrText, i);

    if (!name.data || !g_hash_table_add (seen, g_bytes_new_static (name.data, name.size)))
      return TRUE;
  }
  return FALSE;
}

/* FALSE if that is not enough. */
static gboolean
order_draws (const MrFlow *flow)
{
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (MrText));

  for (guint i = 0; i < flow->steps->len; i++) {
    const MrStep *step = flow->steps->pdata[i];

    if (list_calls (step, names))
      keep_in_order (step);
  }
  return !may_meet (names);
}

static gboolean
has_effect (const MrStep *step, MrExprEffects effect)
{
  for (guint i = 0; i < step->exprs->len; i++)
    if (mr_expr_effects (step->exprs->pdata[i]) & effect)
      return TRUE;
  return FALSE;
}

/* An object may be globalMap itself. */
static gboolean
gives_objects (const MrStep *step)
{
  for (guint port = 0; port < step->outlets->len; port++) {
    const MrSchema *schema = mr_step_outlet (step, port)->schema;

    for (guint i = 0; i < schema->count; i++)
      if (schema->fields[i]->type == MR_TYPE_OBJECT)
        return TRUE;
  }
  return FALSE;
}

static gboolean
can_put_ahead (const MrStep *writer)
{
  const GPtrArray *steps = writer->flow->steps;

  if (!writer->upstream || writer->exprs->len != 1 || !mr_expr_can_put_ahead (writer->exprs->pdata[0]))
    return FALSE;
  for (guint i = 0; i < steps->len; i++) {
    const MrStep *step = steps->pdata[i];

    if (gives_objects (step) || step->component->fills_by_row
        || (step != writer && has_effect (step->owner, MR_EXPR_READS_STATE)))
      return FALSE;
  }
  return TRUE;
}

void
mr_plan_state (MrFlow *flow)
{
  flow->row_by_row |= !order_draws (flow);
  for (guint i = 0; i < flow->steps->len && !flow->row_by_row; i++) {
    const MrStep *step = flow->steps->pdata[i];
    const gboolean writes = has_effect (step, MR_EXPR_WRITES_STATE);

    flow->row_by_row = step->changes_state || (writes && !can_put_ahead (step));
    if (writes)
      keep_in_order (step);
  }
}
