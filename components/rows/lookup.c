#include "components/rows/lookup.h"

#include "engine/run/shared.h"

#include "components/rows/computed.h"
#include "components/rows/constant.h"
#include "engine/data/convert.h"

typedef struct {
  const MrNode *node;
  char *column, *value;
} Default;

typedef struct {
  MrRecord *records;
  guint32 count;
} Load;

MrRows
mr_lookup_matchable (const MrLookup *lookup, const MrKeys *keys, const MrColumn *columns, MrRows rows,
                     MrArena *arena)
{
  for (guint part = 0; part < mr_keys_count (keys) && !lookup->nulls_match && rows.count; part++) {
    const guint8 *nulls = mr_keys_values (keys, part, columns, rows, arena).nulls;

    if (nulls)
      rows = mr_rows_where (rows, nulls, FALSE, arena);
  }
  return rows;
}

static MrPacked
pack_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrLookup *lookup = mr_step_element (inlet);
  MrArena *arena = mr_task_arena (task);
  MrRows rows = lookup->load_filter
                    ? mr_expr_test (lookup->load_filter, mr_task_frame (task), batch->rows).yes
                    : batch->rows;

  rows = mr_lookup_matchable (lookup, lookup->own_keys, batch->columns, rows, arena);
  return (MrPacked){ rows, mr_keys_encode (lookup->own_keys, batch->columns, rows, arena),
                     .payloads = mr_pack (lookup->packer, batch->columns, rows, arena) };
}

static gboolean
add_records (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const MrLookup *lookup = mr_step_element (inlet);

  return mr_index_add (lookup->index, records, count, arena, error);
}

static void
pack_stage (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  MrPacked packed = pack_rows (inlet, task, batch);
  Load *load = *mr_task_slot (task) = mr_arena_array (mr_task_arena (task), Load, 1);

  *load = (Load){ mr_task_records (task, batch, packed, 1), packed.rows.count };
}

static void
add_stage (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const Load *load = *mr_task_slot (task);
  GError *error = NULL;

  if (!add_records (inlet, load->records, load->count, mr_task_arena (task), &error))
    mr_task_fail_with (task, error);
}

static gboolean
has_no_key (const MrStep *inlet)
{
  const MrLookup *lookup = mr_step_element (inlet);

  return lookup->keys->len == 0;
}

static gboolean
answer_one (const MrLookup *lookup, const MrRecord *ask, MrMatch match, MrOutbox *outbox, MrArena *arena,
            GError **error)
{
  MrArenaMark mark = mr_arena_mark (arena);

  for (guint64 number = 0; match.payload.data; number++) {
    if (!mr_outbox_put (outbox, ask->sequence, &(MrRecord){ ask->key, number, match.payload }, error))
      return FALSE;
    mr_arena_rewind (arena, mark);
    if (!match.next)
      break;
    if (!mr_index_advance (lookup->index, match.next, 1, MR_PIECE_BYTES, &match, arena, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
answer (MrStep *inlet, const MrRecord *asks, guint32 count, MrOutbox *outbox, MrArena *arena, GError **error)
{
  const MrLookup *lookup = mr_step_element (inlet);
  MrMatch *matches = mr_arena_array (arena, MrMatch, count);

  if (!mr_index_find (lookup->index, mr_records_keys (asks, count, arena), count, matches, arena, error))
    return FALSE;
  for (guint32 i = 0; i < count; i++)
    if (!answer_one (lookup, &asks[i], matches[i], outbox, arena, error))
      return FALSE;
  return TRUE;
}

const MrExchange mr_lookup_exchange = {
  MR_ON_REQUEST, .n_tags = 1, .pack = pack_rows, .add = add_records, .is_whole = has_no_key, .answer = answer,
};

static gboolean
bind_key (MrStep *map, MrLookup *lookup, guint part, const MrScope *scope, GError **error)
{
  MrLookupKey *key = lookup->keys->pdata[part];
  const MrSchema *schema = mr_step_input (lookup->inlet);
  MrKeyFlags flags = (key->ignore_case ? MR_KEY_IGNORE_CASE : 0) | (key->same_scale ? MR_KEY_SAME_SCALE : 0);

  if (!mr_keys_add_named (lookup->own_keys, key->column, schema, flags, error)) {
    g_prefix_error (error, "column: in %s, ", mr_step_row_name (lookup->inlet));
    return FALSE;
  }
  key->value = mr_computed_key (map, scope, key->source, lookup->probe_keys, flags, error);
  return key->value != NULL;
}

static gboolean
bind_filter (MrStep *map, MrLookup *lookup, const MrScope *scope, GError **error)
{
  g_autoptr (MrScope) alone = mr_step_scope (lookup->inlet);
  MrExpr *filter = mr_expr_compile_as (alone, lookup->filter_source, MR_TYPE_BOOLEAN, NULL);

  if (filter)
    lookup->load_filter = mr_step_adopt (lookup->inlet, filter);
  else if ((filter = mr_expr_compile_as (scope, lookup->filter_source, MR_TYPE_BOOLEAN, error)))
    lookup->pair_filter = mr_step_adopt (map, filter);
  else
    g_prefix_error (error, "filter: ");
  if (lookup->pair_filter && lookup->mode == MR_MATCH_LAST)
    return mr_fail (error, MR_ERROR_INVALID,
                    "with match=\"last\", filter can read only the lookup's own columns. Use accept, or sort "
                    "the lookup the other way and use match=\"first\".");
  return filter != NULL;
}

static gboolean
bind_accept (MrStep *map, MrLookup *lookup, const MrScope *scope, GError **error)
{
  MrExpr *accept = mr_expr_compile_as (scope, lookup->accept_source, MR_TYPE_BOOLEAN, error);

  if (accept)
    lookup->accept = mr_step_adopt (map, accept);
  else
    g_prefix_error (error, "accept: ");
  return accept != NULL;
}

static gboolean
bind_before (MrStep *map, MrLookup *lookup, const MrScope *scope, GError **error)
{
  if (lookup->reload == MR_RELOAD_NEVER)
    return mr_fail (error, MR_ERROR_INVALID, "`before` runs before each reloading; add reload=\"always\"");

  MrExpr *before = mr_expr_compile_statements (scope, lookup->before_source, error);
  if (before)
    lookup->before = mr_step_adopt (map, before);
  else
    g_prefix_error (error, "before: ");
  return before != NULL;
}

static gboolean
set_default (MrLookup *lookup, const Default *fallback, MrArena *arena, GError **error)
{
  const MrSchema *schema = mr_step_input (lookup->inlet);
  int column = mr_schema_find (schema, fallback->column);
  MrFaults faults = { 0 };
  MrValue value;

  if (column < 0 || schema->fields[column]->type > MR_TYPE_BYTES) {
    g_autofree char *hint = mr_schema_suggest (schema, fallback->column);
    return mr_fail (error, MR_ERROR_INVALID, "column: the lookup has no plain column \"%s\".%s",
                    fallback->column, hint);
  }

  const char *reason = mr_constant_read (lookup->inlet, schema->fields[column], fallback->value, &value);
  if (reason)
    return mr_fail (error, MR_ERROR_INVALID, "value: %s", reason);
  mr_column_set (&lookup->blank[column], 0, &value, arena);
  mr_column_fit (&lookup->blank[column], mr_rows_all (1), schema->fields[column], arena, &faults);
  return !faults.count || mr_fail (error, MR_ERROR_INVALID, "value: %s", faults.items[0].reason);
}

static gboolean
bind_blank (MrStep *map, MrLookup *lookup, GError **error)
{
  const MrSchema *schema = mr_step_input (lookup->inlet);
  MrArena *arena = lookup->arena = mr_step_own (map, mr_arena_new (), (GDestroyNotify) mr_arena_free);

  lookup->blank = mr_arena_array (arena, MrColumn, schema->count);
  for (guint column = 0; column < schema->count; column++)
    lookup->blank[column] = mr_column_new_null (schema->fields[column], 1, arena);
  for (guint i = 0; i < lookup->defaults->len; i++)
    if (!set_default (lookup, lookup->defaults->pdata[i], arena, error))
      return mr_step_blame (map, ((const Default *) lookup->defaults->pdata[i])->node);
  return TRUE;
}

gboolean
mr_lookup_bind (MrStep *map, MrLookup *lookup, MrScope *scope, GError **error)
{
  const MrSchema *schema = mr_step_input (lookup->inlet);

  if (lookup->reload != MR_RELOAD_NEVER && lookup->spans_turns) {
    mr_fail (error, MR_ERROR_INVALID, "a lookup that is reloaded cannot span turns");
    return mr_step_blame (map, lookup->node);
  }
  if (lookup->reload != MR_RELOAD_NEVER)
    mr_step_change_state (map);
  lookup->own_keys = mr_step_own (map, mr_keys_new (), (GDestroyNotify) mr_keys_free);
  lookup->probe_keys = mr_step_own (map, mr_keys_new (), (GDestroyNotify) mr_keys_free);
  for (guint part = 0; part < lookup->keys->len; part++)
    if (!bind_key (map, lookup, part, scope, error))
      return mr_step_blame (map, ((const MrLookupKey *) lookup->keys->pdata[part])->node);

  if (lookup->before_source && !bind_before (map, lookup, scope, error))
    return mr_step_blame (map, lookup->node);
  if (!bind_blank (map, lookup, error))
    return FALSE;
  lookup->slot = mr_scope_add_row (scope, mr_step_row_name (lookup->inlet), schema);
  mr_step_add_stage (lookup->inlet, MR_STAGE_PARALLEL, pack_stage);
  mr_step_add_stage (lookup->inlet, MR_STAGE_ORDERED, add_stage);
  return (mr_keys_match (lookup->own_keys, lookup->probe_keys, error)
          && (!lookup->filter_source || bind_filter (map, lookup, scope, error))
          && (!lookup->accept_source || bind_accept (map, lookup, scope, error)))
         || mr_step_blame (map, lookup->node);
}

void
mr_lookup_mark_used (const MrLookup *lookup, guint slot, gboolean *used)
{
  if (lookup->pair_filter)
    mr_expr_mark_used (lookup->pair_filter, slot, used);
  if (lookup->accept)
    mr_expr_mark_used (lookup->accept, slot, used);
  if (lookup->before)
    mr_expr_mark_used (lookup->before, slot, used);
  for (guint part = 0; part < lookup->keys->len; part++)
    mr_expr_mark_used (((const MrLookupKey *) lookup->keys->pdata[part])->value, slot, used);
}

void
mr_lookup_need (MrLookup *lookup, gboolean *used)
{
  const MrSchema *schema = mr_step_input (lookup->inlet);

  for (guint column = 0; column < schema->count; column++) {
    gboolean is_key = mr_keys_have_column (lookup->own_keys, column);

    if (used[column] || is_key)
      mr_step_need (lookup->inlet, column);
    /* For showing a key that is there twice. */
    used[column] |= is_key && lookup->mode == MR_MATCH_UNIQUE;
  }
  lookup->packer = mr_step_own (lookup->inlet, mr_packer_new (schema, used), (GDestroyNotify) mr_packer_free);
  lookup->blank_row = *mr_pack (lookup->packer, lookup->blank, mr_rows_all (1), lookup->arena);
}

gboolean
mr_lookup_is_on_demand (const MrStep *inlet)
{
  const MrLookup *lookup = mr_step_element (inlet);

  return lookup->reload != MR_RELOAD_NEVER || lookup->spans_turns;
}

gboolean
mr_lookup_empty (MrLookup *lookup, GError **error)
{
  gboolean keeps_all =
      lookup->mode == MR_MATCH_ALL || (lookup->mode == MR_MATCH_FIRST && lookup->pair_filter);

  g_clear_pointer (&lookup->index, mr_index_free);
  lookup->index = mr_index_new (mr_step_workspace (lookup->inlet),
                                keeps_all                       ? MR_KEEP_ALL
                                : lookup->mode == MR_MATCH_LAST ? MR_KEEP_LAST
                                                                : MR_KEEP_FIRST,
                                error);
  return lookup->index != NULL;
}

gboolean
mr_lookup_collected (MrStep *inlet, GError **error)
{
  const MrLookup *lookup = mr_step_element (inlet);
  const MrRepeat *repeat = mr_index_repeat (lookup->index);

  if (!mr_index_finish (lookup->index, error))
    return FALSE;
  if (lookup->mode != MR_MATCH_UNIQUE || !repeat->payload.data)
    return TRUE;
  if (lookup->keys->len == 0)
    return mr_fail (
        error, MR_ERROR_DATA,
        "the lookup %s has several rows and no <key>. Give it one, or match=\"first\" or match=\"all\".",
        mr_step_row_name (inlet));

  g_autoptr (MrArena) arena = mr_arena_new ();
  const char *key =
      mr_keys_show (lookup->own_keys, mr_unpack (lookup->packer, &repeat->payload, 1, arena), 0, arena);
  return mr_fail (error, MR_ERROR_DATA,
                  "the lookup %s has a duplicate key: its rows %" G_GUINT64_FORMAT " and %" G_GUINT64_FORMAT
                  " both have %s. Remove one, or give the lookup match=\"first\" or match=\"all\".",
                  mr_step_row_name (inlet), repeat->first + 1, repeat->again + 1, key);
}

static void
release (gpointer data)
{
  MrLookup *lookup = data;

  g_clear_pointer (&lookup->index, mr_index_free);
  g_clear_pointer (&lookup->known, g_tree_unref);
  g_clear_pointer (&lookup->known_arena, mr_arena_free);
  mr_packer_release (lookup->packer);
}

gboolean
mr_lookup_open (MrStep *map, MrLookup *lookup, GError **error)
{
  if (!lookup->spans_turns)
    return mr_lookup_empty (lookup, error);
  if (lookup->index)
    return TRUE;
  mr_step_keep_for_turns (map, lookup, release);
  if (mr_lookup_empty (lookup, error) && mr_step_fill (lookup->inlet, error))
    return TRUE;
  release (lookup);
  return FALSE;
}

void
mr_lookup_close (MrLookup *lookup)
{
  if (!lookup->spans_turns)
    release (lookup);
}

static const MrParam key_params[] = {
  { .name = "column",
    MR_TEXT (MrLookupKey, column),
    .holds = MR_HOLDS_COLUMN,
    .required = TRUE,
    .doc = "A column of the lookup." },
  { .name = "value",
    MR_SOURCE (MrLookupKey, source),
    .required = TRUE,
    .doc = "What it must equal: an expression over the input row and the lookups before this one." },
  { .name = "ignore-case",
    MR_BOOLEAN (MrLookupKey, ignore_case),
    .fallback = "false",
    .doc = "Whether text that differs only in case is equal." },
  { .name = "same-scale",
    MR_BOOLEAN (MrLookupKey, same_scale),
    .fallback = "false",
    .doc = "Whether decimals must also have the same digits after the point, so that 1.5 is not 1.50." },
  { .name = NULL },
};

static const MrParam default_params[] = {
  { .name = "column",
    MR_TEXT (Default, column),
    .holds = MR_HOLDS_COLUMN,
    .required = TRUE,
    .doc = "A column of the lookup." },
  { .name = "value",
    MR_TEXT (Default, value),
    .required = TRUE,
    .doc = "Its value, as a file would spell it." },
  { .name = NULL },
};

const MrParam mr_lookup_params[] = {
  { .name = "from",
    MR_INLET (MrLookup, inlet),
    .required = TRUE,
    .doc = "Where its rows come from: STEP or STEP.OUTPUT." },
  { .name = "as",
    MR_TEXT (MrLookup, as),
    .main = TRUE,
    .doc = "What expressions call its row; by default the id of that step." },
  { .name = "join",
    MR_CHOICE (MrLookup, is_inner, MR_CHOICES ("left", "inner")),
    .fallback = "left",
    .main = TRUE,
    .doc = "Whether a row without a match goes on with nulls, or only to outputs that catch it." },
  { .name = "match",
    MR_CHOICE (MrLookup, mode, MR_CHOICES ("unique", "first", "last", "all")),
    .fallback = "unique",
    .main = TRUE,
    .doc = "What a key that is there more than once means: an error, its first or last row, or a row for "
           "each." },
  { .name = "filter",
    MR_SOURCE (MrLookup, filter_source),
    .doc =
        "Only rows for which this is true are matches. It may also read the input row and earlier lookups." },
  { .name = "accept",
    MR_SOURCE (MrLookup, accept_source),
    .doc = "A test of each match once it has been picked. No other is tried in place of one that fails it." },
  { .name = "if-refused",
    MR_CHOICE (MrLookup, drops_refused, MR_CHOICES ("miss", "drop")),
    .fallback = "miss",
    .doc = "For a match that is not accepted: the row goes on as one without a match, or is filtered out." },
  { .name = "on-error",
    MR_CHOICE (MrLookup, errors_are_fatal, MR_CHOICES ("bad-row", "fail")),
    .fallback = "bad-row",
    .doc = "If a key or test cannot be evaluated: the row is bad, or the job fails whatever becomes of bad "
           "rows." },
  { .name = "reload",
    MR_CHOICE (MrLookup, reload, MR_CHOICES ("never", "always", "new-keys")),
    .fallback = "never",
    .doc = "Whether the steps that lead to it run anew for each row, or for each whose key has had no match "
           "yet." },
  { .name = "span-turns",
    MR_BOOLEAN (MrLookup, spans_turns),
    .fallback = "false",
    .doc = "Whether it is read only in the first turn of an iteration that the map runs in, and serves them "
           "all." },
  { .name = "before",
    MR_SOURCE (MrLookup, before_source),
    .doc = "Statements to run before each reloading, which can put what those steps need into globalMap." },
  { .name = "nulls-match",
    MR_BOOLEAN (MrLookup, nulls_match),
    .fallback = "false",
    .doc = "Whether null equals null in a key. As in SQL, by default it equals nothing." },
  { .name = "key",
    MR_ELEMENTS (MrLookup, keys, MrLookupKey, key_params),
    .main = TRUE,
    .doc = "A part of the key. With none, every row of the lookup matches." },
  { .name = "default",
    MR_ELEMENTS (MrLookup, defaults, Default, default_params),
    .doc = "What a column has in place of null where there is no match." },
  { .name = NULL },
};
