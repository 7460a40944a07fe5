/* The maps form a tree with a level for each part of the key, or with one level for all parts together. The
 * entries of the last level are the groups. */
#include "components/groups/hash-order.h"

#include "components/rows/formula.h"
#include "engine/data/java-map.h"
#include "engine/store/key-table.h"

typedef struct {
  guint column;
  const MrExpr *hash;
  const MrKeys *key; /* of this part alone, if it has a level of its own */
} Part;

typedef struct {
  MrKeyTable *prefixes; /* of a parent and a part; NULL in the last level */
  GArray *hashes;       /* of each entry */
  GArray *parents;      /* of each entry: the one a level up whose map it is in; empty in the first level */
} Level;

struct MrHashOrder {
  const MrOrderPlan *plan;
  guint n_levels;
  Level levels[];
};

const MrParam mr_order_params[] = {
  { .name = "order",
    MR_CHOICE (MrOrderPlan, order, MR_CHOICES ("first-seen", "hash-map", "nested-hash-maps")),
    .fallback = "first-seen",
    .early = TRUE,
    .doc = "The order of the groups: that of their first rows, that of a Java HashMap over the whole key, or "
           "that of a HashMap for each of the key's columns, one within the other." },
  { .name = "hash-as-int",
    MR_TEXT (MrOrderPlan, primitives),
    .early = TRUE,
    .doc =
        "For those orders: the key's numbers whose hash code is a cast to int, with commas between them." },
  { .name = NULL },
};

static gboolean
add_part (MrOrderPlan *plan, MrStep *step, guint column, gboolean as_int, GError **error)
{
  const MrField *field = mr_step_input (step)->fields[column];
  /* A long is cut by shifts, which no job takes for an overflow. */
  const char *source = !as_int ? "value.hashCode()"
                       : mr_type_is_whole (field->type)
                           ? "(long) value << 32 >> 32"
                           : "(int) Math.max(-2147483648.0, Math.min(2147483647.0, value))";
  Part part = { column, field->members ? NULL : mr_formula_new (step, field, source, MR_TYPE_INT, NULL),
                NULL };

  g_array_append_val (plan->parts, part);
  return part.hash
         || mr_fail (error, MR_ERROR_INVALID, "order: %s, of type %s, has no such hash code", field->name,
                     mr_type_name (field->type));
}

gboolean
mr_order_plan_bind (MrOrderPlan *plan, MrStep *step, const MrKeys *keys, GError **error)
{
  const MrSchema *input = mr_step_input (step);
  g_autoptr (MrKeys) primitives =
      plan->primitives ? mr_keys_parse (plan->primitives, input, FALSE, 0, error) : mr_keys_new ();

  if (!primitives) {
    g_prefix_error (error, "hash-as-int: ");
    return FALSE;
  }
  if (mr_keys_count (keys) == 0)
    plan->order = MR_ORDER_FIRST_SEEN;
  plan->env = mr_step_env (step);
  plan->parts = mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (Part)), (GDestroyNotify) g_array_unref);
  for (guint column = 0; column < input->count && plan->order != MR_ORDER_FIRST_SEEN; column++) {
    if (!mr_keys_have_column (keys, column))
      continue;
    if (!add_part (plan, step, column, mr_keys_have_column (primitives, column), error))
      return FALSE;
    if (plan->order == MR_ORDER_NESTED_HASH_MAPS)
      g_array_index (plan->parts, Part, plan->parts->len - 1).key =
          mr_step_own (step, mr_keys_of_column (keys, column), (GDestroyNotify) mr_keys_free);
  }
  return TRUE;
}

MrHashOrder *
mr_hash_order_new (const MrOrderPlan *plan)
{
  guint n_levels = plan->order == MR_ORDER_NESTED_HASH_MAPS ? plan->parts->len : 1;
  MrHashOrder *order = g_malloc (sizeof *order + n_levels * sizeof *order->levels);

  *order = (MrHashOrder){ plan, n_levels };
  for (guint i = 0; i < n_levels; i++)
    order->levels[i] =
        (Level){ i + 1 < n_levels ? mr_key_table_new (G_MAXSIZE) : NULL,
                 g_array_new (FALSE, FALSE, sizeof (gint32)), g_array_new (FALSE, FALSE, sizeof (guint32)) };
  return order;
}

void
mr_hash_order_free (MrHashOrder *order)
{
  for (guint i = 0; i < order->n_levels; i++) {
    g_clear_pointer (&order->levels[i].prefixes, mr_key_table_free);
    g_array_unref (order->levels[i].hashes);
    g_array_unref (order->levels[i].parents);
  }
  g_free (order);
}

/* Makes each of `hashes` 31 times itself, plus the hash code of the part's value. That of null is 0. */
static void
mix_in (const MrOrderPlan *plan, guint number, const MrColumn *columns, guint32 count, guint32 *hashes,
        MrArena *arena)
{
  const Part *part = &g_array_index (plan->parts, Part, number);
  MrFrame frame = { .env = plan->env, .arena = arena, .faults = &(MrFaults){ 0 } };
  MrRows rows = mr_rows_all (count);
  MrColumn codes = mr_formula_apply (part->hash, &columns[part->column], NULL, &frame, &rows);

  for (guint32 row = 0; row < count; row++)
    hashes[row] *= 31;
  rows = mr_column_present (&codes, rows, arena);
  MR_EACH_ROW (row, rows)
    hashes[row] += (guint32) codes.ints[row];
}

static void
add_whole_keys (MrHashOrder *order, const MrColumn *columns, guint32 count, MrArena *arena)
{
  guint32 *hashes = mr_arena_array (arena, guint32, count);

  for (guint32 row = 0; row < count; row++)
    hashes[row] = 1;
  for (guint i = 0; i < order->plan->parts->len; i++)
    mix_in (order->plan, i, columns, count, hashes, arena);
  g_array_append_vals (order->levels[0].hashes, hashes, count);
}

/* A row's entry in the level before stands for all earlier parts. */
static const MrText *
encode_prefixes (const Part *part, const guint32 *parents, const MrColumn *columns, guint32 count,
                 MrArena *arena)
{
  MrText *keys = mr_keys_encode (part->key, columns, mr_rows_all (count), arena);

  for (guint32 row = 0; parents && row < count; row++) {
    char *both = mr_arena_bytes (arena, sizeof *parents + keys[row].size);

    memcpy (mempcpy (both, &parents[row], sizeof *parents), keys[row].data, keys[row].size);
    keys[row] = (MrText){ both, sizeof *parents + keys[row].size };
  }
  return keys;
}

/* `parents` and the result are each row's entry in the level before and in this one. */
static const guint32 *
add_to_level (MrHashOrder *order, guint number, const guint32 *parents, const MrColumn *columns,
              guint32 count, MrArena *arena)
{
  const Level *level = &order->levels[number];
  const Part *part = &g_array_index (order->plan->parts, Part, number);
  guint32 *hashes = mr_arena_array0 (arena, guint32, count),
          *entries = mr_arena_array (arena, guint32, count);

  mix_in (order->plan, number, columns, count, hashes, arena);
  if (level->prefixes)
    mr_key_table_add (level->prefixes, encode_prefixes (part, parents, columns, count, arena), count,
                      entries);
  for (guint32 row = 0; row < count; row++) {
    if (level->prefixes && entries[row] < level->hashes->len)
      continue;
    g_array_append_val (level->hashes, hashes[row]);
    if (parents)
      g_array_append_val (level->parents, parents[row]);
  }
  return entries;
}

void
mr_hash_order_add (MrHashOrder *order, const MrColumn *columns, guint32 count, MrArena *arena)
{
  const guint32 *parents = NULL;

  if (order->plan->order == MR_ORDER_HASH_MAP)
    add_whole_keys (order, columns, count, arena);
  else
    for (guint i = 0; i < order->n_levels; i++)
      parents = add_to_level (order, i, parents, columns, count, arena);
}

/* Ranks a level's entries map by map. `above` ranks the `n_maps` entries that the maps belong to. */
static guint32 *
rank_level (const Level *level, const guint32 *above, guint32 n_maps)
{
  const guint32 count = level->hashes->len;
  g_autofree guint32 *ends = g_new0 (guint32, n_maps + 1), *entries = g_new (guint32, count),
                     *order = g_new (guint32, count);
  gint32 *hashes = g_new (gint32, count);

  for (guint32 i = 0; above && i < count; i++)
    ends[above[g_array_index (level->parents, guint32, i)] + 1]++;
  for (guint32 map = 0; map < n_maps; map++)
    ends[map + 1] += ends[map];
  for (guint32 i = 0; i < count; i++) {
    guint32 place = ends[above ? above[g_array_index (level->parents, guint32, i)] : 0]++;

    entries[place] = i;
    hashes[place] = g_array_index (level->hashes, gint32, i);
  }
  for (guint32 map = 0, first = 0; map < n_maps; first = ends[map++]) {
    mr_java_map_order (hashes + first, ends[map] - first, order + first);
    for (guint32 place = first; place < ends[map]; place++)
      order[place] = entries[first + order[place]];
  }
  g_free (hashes);
  for (guint32 place = 0; place < count; place++)
    entries[order[place]] = place;
  return g_steal_pointer (&entries);
}

guint32 *
mr_hash_order_ranks (const MrHashOrder *order)
{
  guint32 *ranks = NULL;

  for (guint i = 0; i < order->n_levels; i++) {
    g_autofree guint32 *above = ranks;

    ranks = rank_level (&order->levels[i], above, i ? order->levels[i - 1].hashes->len : 1);
  }
  return ranks;
}
