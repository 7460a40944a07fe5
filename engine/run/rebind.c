#include "engine/run/rebind.h"

#include "engine/run/fill.h"
#include "engine/run/state.h"

/* A struct of parameters, the step's or an element's, and a copy of it. */
typedef struct {
  void *place, *copy;
  gsize size;
} Kept;

struct MrUnbound {
  GArray *structs; /* of Kept */
  guint n_exprs;
  GArray *owned; /* of MrOwned: what the latest binding has made, unless that is the first */
};

static void
kept_clear (gpointer data)
{
  g_free (((Kept *) data)->copy);
}

static void
release (GArray *owned)
{
  for (guint i = owned->len; i-- > 0;)
    g_array_index (owned, MrOwned, i).destroy (g_array_index (owned, MrOwned, i).data);
  g_array_set_size (owned, 0);
}

static void
unbound_free (gpointer data)
{
  struct MrUnbound *unbound = data;

  release (unbound->owned);
  g_array_unref (unbound->owned);
  g_array_unref (unbound->structs);
  g_free (unbound);
}

static void keep (GArray *structs, void *place, gsize size, const MrParam *table);

typedef struct {
  GArray *structs;
  char *place;
} Keeper;

static gboolean
keep_elements (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  const Keeper *keeper = data;
  const GPtrArray *elements =
      param->kind == MR_PARAM_ELEMENTS ? *(GPtrArray **) (keeper->place + offset) : NULL;

  for (guint i = 0; elements && i < elements->len; i++)
    keep (keeper->structs, elements->pdata[i], param->element_size, param->table);
  return TRUE;
}

static void
keep (GArray *structs, void *place, gsize size, const MrParam *table)
{
  g_array_append_val (structs, ((Kept){ place, g_memdup2 (place, size), size }));
  mr_params_visit (table, keep_elements, &(Keeper){ structs, place });
}

void
mr_rebind_prepare (MrStep *step)
{
  if (step->unbound || !mr_fill_has_shapers (step))
    return;

  const struct MrUnbound unbound = { g_array_new (FALSE, FALSE, sizeof (Kept)), step->exprs->len,
                                     g_array_new (FALSE, FALSE, sizeof (MrOwned)) };
  g_array_set_clear_func (unbound.structs, kept_clear);
  keep (unbound.structs, step->params, step->component->params_size, step->component->params);
  step->unbound = mr_run_own (step->run, g_memdup2 (&unbound, sizeof unbound), unbound_free);
}

static void
unbind (MrStep *step)
{
  const GArray *structs = step->unbound->structs;

  for (guint i = 0; i < structs->len; i++) {
    const Kept *kept = &g_array_index (structs, Kept, i);

    memcpy (kept->place, kept->copy, kept->size);
  }
  g_ptr_array_set_size (step->exprs, (int) step->unbound->n_exprs);
  release (step->unbound->owned);
  for (guint i = 0; i < step->inlets->len; i++) {
    MrStep *inlet = step->inlets->pdata[i];

    g_array_set_size (inlet->stages, 1);
    g_array_index (inlet->stages, MrStage, 0).last = TRUE;
  }
}

static gboolean
same_columns (const MrSchema *a, const MrSchema *b)
{
  for (guint i = 0; a->count == b->count && i < a->count; i++) {
    const MrField *x = a->fields[i], *y = b->fields[i];

    if (strcmp (x->name, y->name) != 0 || x->type != y->type || x->length != y->length || x->scale != y->scale
        || g_strcmp0 (x->pattern, y->pattern) != 0 || (x->members && !same_columns (x->members, y->members)))
      return FALSE;
  }
  return a->count == b->count;
}

static gboolean
check_outlets (const GPtrArray *before, const GPtrArray *now, GError **error)
{
  gboolean same = before->len == now->len;

  for (guint i = 0; same && i < now->len; i++)
    same = same_columns (((const MrOutlet *) before->pdata[i])->schema,
                         ((const MrOutlet *) now->pdata[i])->schema);
  return same
         || mr_fail (
             error, MR_ERROR_INVALID,
             "the job has changed a context variable that shapes the step's columns, which were fixed by "
             "then. Set the variable with -c, or run the step in a child job");
}

/* The outlets stay, as they say what the later steps need. */
static gboolean
bind_between_neighbours (MrStep *step, GError **error)
{
  GPtrArray *outlets = g_steal_pointer (&step->outlets);
  GArray *tallies = g_steal_pointer (&step->result.tallies);

  step->outlets = mr_outlets_new ();
  step->result.tallies = mr_tallies_new ();

  gboolean ok = mr_bind_component (step, error) && check_outlets (outlets, step->outlets, error);
  g_ptr_array_unref (step->outlets);
  g_array_unref (step->result.tallies);
  step->outlets = outlets;
  step->result.tallies = tallies;
  if (ok && step->component->need)
    step->component->need (step);
  return ok;
}

static void
line_up_stages (MrFlow *flow)
{
  mr_plan_state (flow);
  g_array_set_size (flow->stages, 0);
  for (guint i = 0; i < flow->steps->len; i++) {
    const GArray *stages = ((const MrStep *) flow->steps->pdata[i])->stages;

    g_array_append_vals (flow->stages, stages->data, stages->len);
  }
}

gboolean
mr_rebind (MrStep *step, GError **error)
{
  GArray *owned = step->run->owned;

  /* Other steps have compiled code that uses its variables, which a new binding would not set. */
  if (step->variables)
    return mr_fail (error, MR_ERROR_INVALID,
                    "the job has changed a context variable that shapes the step's columns");
  unbind (step);
  step->run->owned = step->unbound->owned;

  gboolean ok = mr_fill_again (step, error) && bind_between_neighbours (step, error);
  step->run->owned = owned;
  step->is_stale = !ok;
  for (guint i = 0; i < step->subjob->flows->len; i++)
    line_up_stages (step->subjob->flows->pdata[i]);
  return ok;
}
