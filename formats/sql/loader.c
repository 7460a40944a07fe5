#include "formats/sql/loader.h"

#include "engine/data/error.h"
#include "formats/sql/cursor.h"
#include "formats/sql/sieve.h"
#include "formats/sql/ties.h"

struct MrSqlLoader {
  MrSqlSession *session;
  const MrSqlLayout *layout;
  MrSqlLoading loading;
  GArray *columns;       /* for each target */
  MrSqlBinder **binders; /* for each target; NULL where no value is needed */
  MrSqlStatement *insertion, *updating, *deletion;
  gboolean inserts_missing; /* the insertion is the cautious one, and comes before any updating */
  gboolean knows_ties, deletes_last, goes_singly;
  MrSqlClauses clauses;
  MrSqlSieve sieve;
};

/* One batch being written. The counts are those of the current attempt. */
typedef struct {
  MrSqlLoader *loader;
  MrSqlBatch *batch;
  guint32 *each, *fresh, *left, *upserts, *deletes; /* each with room for all rows */
  guint64 inserted, updated, deleted;
} Writing;

static MrSqlStatement *
draft_insertion (const MrSqlLoader *self)
{
  return (self->inserts_missing ? mr_sql_cautious_insertion : mr_sql_insertion) (&self->clauses);
}

/* Writing */

static gboolean
run_and_note (Writing *w, MrSqlStatement *statement, const guint32 *rows, guint32 count, guint64 *changed,
              GError **error)
{
  if (!mr_sql_statement_run (statement, w->batch->values, rows, count, changed, w->each, error))
    return FALSE;
  for (guint32 i = 0; i < count; i++)
    w->batch->unmatched[rows[i]] = w->each[i] == 0;
  return TRUE;
}

/* Whether no row that was added before may have the same keys. */
static gboolean
add_keys (const Writing *w, GHashTable *seen, guint32 row)
{
  const MrSqlLayout *layout = w->loader->layout;
  guint64 hash = 0;

  for (guint i = 0; i < layout->n_keys; i++)
    if (w->loader->binders[layout->keys[i]])
      hash = mr_sql_hash (hash, &w->batch->values[layout->keys[i]], row);
  return g_hash_table_add (seen, GSIZE_TO_POINTER (hash >> 32 | 1));
}

/* A new row thus cannot take a unique value that only a later row gives up. */
static gboolean
insert_then_update (Writing *w, const guint32 *rows, guint32 count, GError **error)
{
  const MrSqlLoader *self = w->loader;
  guint32 n_left = 0;

  if (!self->updating)
    return run_and_note (w, self->insertion, rows, count, &w->inserted, error);
  if (!mr_sql_statement_run (self->insertion, w->batch->values, rows, count, &w->inserted, w->each, error))
    return FALSE;
  for (guint32 i = 0; i < count; i++)
    if (w->each[i] == 0)
      w->left[n_left++] = rows[i];
  return mr_sql_statement_run (self->updating, w->batch->values, w->left, n_left, &w->updated, NULL, error);
}

/* Updates all, and inserts in bulk the first row of each key that was missing. Its other rows go round again.
 */
static gboolean
upsert (Writing *w, const guint32 *rows, guint32 count, GError **error)
{
  const MrSqlLoader *self = w->loader;

  if (self->inserts_missing)
    return insert_then_update (w, rows, count, error);
  while (count) {
    g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
    guint32 n_fresh = 0, n_left = 0;

    if (!mr_sql_statement_run (self->updating, w->batch->values, rows, count, &w->updated, w->each, error))
      return FALSE;
    for (guint32 i = 0; i < count; i++)
      if (w->each[i] == 0 && add_keys (w, seen, rows[i]))
        w->fresh[n_fresh++] = rows[i];
      else if (w->each[i] == 0)
        w->left[n_left++] = rows[i];
    if (!mr_sql_statement_run (self->insertion, w->batch->values, w->fresh, n_fresh, &w->inserted, NULL,
                               error))
      return FALSE;
    rows = w->left;
    count = n_left;
  }
  return TRUE;
}

/* Among rows whose keys differ the deletes go together, first or last. */
static gboolean
apply_changes (Writing *w, const guint32 *rows, guint32 count, GError **error)
{
  gboolean deletes_last = w->loader->deletes_last;

  for (guint32 at = 0; at < count;) {
    g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
    guint32 n_upserts = 0, n_deletes = 0;

    for (; at < count && add_keys (w, seen, rows[at]); at++)
      if (w->batch->deletes[rows[at]])
        w->deletes[n_deletes++] = rows[at];
      else
        w->upserts[n_upserts++] = rows[at];
    if ((deletes_last && !upsert (w, w->upserts, n_upserts, error))
        || !run_and_note (w, w->loader->deletion, w->deletes, n_deletes, &w->deleted, error)
        || (!deletes_last && !upsert (w, w->upserts, n_upserts, error)))
      return FALSE;
  }
  return TRUE;
}

/* MySQL counts a row that was there twice, and so tells the two apart. */
static gboolean
insert_yielding (Writing *w, const guint32 *rows, guint32 count, GError **error)
{
  guint64 changed = 0;

  if (!run_and_note (w, w->loader->insertion, rows, count, &changed, error))
    return FALSE;
  for (guint32 i = 0; i < count; i++) {
    w->inserted += w->each[i] == 1;
    w->updated += w->each[i] > 1;
  }
  return TRUE;
}

static gboolean
write_together (Writing *w, const guint32 *rows, guint32 count, GError **error)
{
  const MrSqlLoader *self = w->loader;

  switch (self->loading.action) {
  case MR_SQL_INSERT:
    if (self->loading.duplicate)
      return insert_yielding (w, rows, count, error);
    return mr_sql_statement_run (self->insertion, w->batch->values, rows, count, &w->inserted, NULL, error);
  case MR_SQL_UPDATE:
    return run_and_note (w, self->updating, rows, count, &w->updated, error);
  case MR_SQL_DELETE:
    return run_and_note (w, self->deletion, rows, count, &w->deleted, error);
  case MR_SQL_APPLY_CHANGES:
    return apply_changes (w, rows, count, error);
  default:
    return upsert (w, rows, count, error);
  }
}

static gboolean
write_rows (void *data, const guint32 *rows, guint32 count, GError **error)
{
  Writing *w = data;
  guint32 stride = w->loader->goes_singly ? 1 : count;

  w->inserted = w->updated = w->deleted = 0;
  for (guint32 at = 0; at < count; at += stride)
    if (!write_together (w, rows + at, stride, error))
      return FALSE;
  return TRUE;
}

/* Rows that go together change their order. If that makes one fail, the sieve parts them; but it must not let
 * one pass that would fail in its turn. The table is asked only once several rows come at a time. */
static gboolean
heed_ties (MrSqlLoader *self, GError **error)
{
  MrSqlAction action = self->loading.action;
  gboolean reorders = action == MR_SQL_UPSERT || action == MR_SQL_APPLY_CHANGES;
  MrSqlTies ties;

  if (self->knows_ties || !(reorders || (action == MR_SQL_INSERT && !self->loading.duplicate)))
    return TRUE;
  self->knows_ties = TRUE;
  if (!mr_sql_ties_find (&self->clauses, &ties, error))
    return FALSE;
  self->deletes_last = reorders && ties.has_unique;
  self->goes_singly = self->deletes_last && (ties.refers_to_itself || self->sieve.cannot_undo);
  self->clauses.inserts_singly = ties.refers_to_itself;
  if (!self->inserts_missing && (self->deletes_last || ties.refers_to_itself)) {
    self->inserts_missing = self->deletes_last && !self->goes_singly;
    mr_sql_statement_free (self->insertion);
    self->insertion = draft_insertion (self);
  }
  return TRUE;
}

static void
add_counts (void *data)
{
  const Writing *w = data;

  w->batch->inserted += w->inserted;
  w->batch->updated += w->updated;
  w->batch->deleted += w->deleted;
}

gboolean
mr_sql_loader_write (MrSqlLoader *self, MrSqlBatch *batch, MrArena *arena, MrFaults *faults, GError **error)
{
  Writing w = { .loader = self, .batch = batch };
  guint32 count = batch->rows.count;

  if (count == 0)
    return TRUE;
  if (count > 1 && !heed_ties (self, error))
    return FALSE;

  guint32 **lists[] = { &w.each, &w.fresh, &w.left, &w.upserts, &w.deletes };
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    *lists[i] = mr_arena_array (arena, guint32, count);
  batch->unmatched = mr_arena_array0 (arena, guint8, mr_rows_at (batch->rows, count - 1) + 1);
  return batch->is_written
         || mr_sql_sieve (&self->sieve, self->session, &w, batch->rows, arena, faults, error);
}

/* Writing ahead */

typedef struct {
  MrSqlStatement *insertion;
  MrSqlPart *parts;
  guint count;
} Gathering;

gboolean
mr_sql_loading_gathers (MrSqlLoading loading, const MrSqlSession *session)
{
  return loading.action == MR_SQL_INSERT && !loading.duplicate && mr_sql_session_driver (session)->run_parts;
}

static gboolean
insert_parts (void *data, GError **error)
{
  const Gathering *gathering = data;

  return mr_sql_statement_run_parts (gathering->insertion, gathering->parts, gathering->count, error);
}

gboolean
mr_sql_loader_write_ahead (MrSqlLoader *self, MrSqlBatch *const *batches, guint count, MrArena *arena,
                           GError **error)
{
  /* After a refusal, no more is staked than half of what has gone well since. */
  guint64 most = self->sieve.stride ? self->sieve.accepted / 2 : G_MAXUINT64, rows = 0;
  guint n = 0;

  while (n < count && rows + batches[n]->rows.count <= most)
    rows += batches[n++]->rows.count;
  if (n < 2 || rows == 0 || self->sieve.cannot_undo)
    return TRUE;
  if (!heed_ties (self, error))
    return FALSE;

  Gathering gathering = { self->insertion, mr_arena_array (arena, MrSqlPart, n), n };
  for (guint i = 0; i < n; i++)
    gathering.parts[i] = (MrSqlPart){ batches[i]->values, mr_rows_index (batches[i]->rows, arena),
                                      .count = batches[i]->rows.count };

  g_autoptr (GError) problem = NULL;
  gboolean ok = mr_sql_session_attempt (self->session, MR_SQL_CHANGES, insert_parts, &gathering, &problem);
  for (guint i = 0; i < n; i++) {
    batches[i]->was_gathered = TRUE;
    batches[i]->is_written = ok;
    batches[i]->inserted = ok ? gathering.parts[i].changed : 0;
  }
  self->sieve.accepted += ok ? rows : 0;
  if (!mr_sql_session_has_failed (self->session))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

/* Converting */

static void
refuse_null_keys (const MrSqlLoader *self, const MrSqlValues *values, MrRows rows, MrArena *arena,
                  MrFaults *faults)
{
  for (guint i = 0; i < self->layout->n_keys; i++) {
    guint key = self->layout->keys[i];

    if (!values[key].nulls)
      continue;

    const char *name = self->layout->targets[key].field->name;
    MR_EACH_ROW (row, rows)
      if (values[key].nulls[row])
        mr_faults_add (
            faults, arena,
            (MrFault){ .row = row,
                       .column = name,
                       .reason = mr_arena_printf (arena, "%s: the key is null; see null-keys", name) });
  }
}

MrSqlBatch
mr_sql_loader_convert (const MrSqlLoader *self, const MrColumn *columns, MrRows rows, MrArena *arena,
                       MrFaults *faults)
{
  MrSqlValues *values = mr_arena_array0 (arena, MrSqlValues, self->layout->n_targets);
  guint32 first = faults->count;

  for (guint i = 0; i < self->layout->n_targets; i++)
    if (self->binders[i])
      values[i] =
          mr_sql_bind (self->binders[i], &columns[self->layout->targets[i].input], rows, arena, faults);
  if (self->loading.action != MR_SQL_INSERT && self->loading.null_keys == MR_SQL_NULL_KEYS_BAD)
    refuse_null_keys (self, values, rows, arena, faults);
  return (MrSqlBatch){ .rows = mr_faults_spare (faults, first, rows, arena), .values = values };
}

/* Making */

static gboolean
is_used (const MrSqlLoader *self, guint target)
{
  MrSqlAction action = self->loading.action;

  return (action != MR_SQL_INSERT && mr_sql_layout_has_key (self->layout, target))
         || (action != MR_SQL_UPDATE && action != MR_SQL_DELETE && mr_sql_is_inserted (self->layout, target))
         || ((action == MR_SQL_UPDATE || action == MR_SQL_UPSERT || action == MR_SQL_APPLY_CHANGES
              || self->loading.duplicate == MR_SQL_DUPLICATE_UPDATES)
             && mr_sql_is_updated (self->layout, target));
}

static gboolean
add_column (MrSqlLoader *self, guint number, const GArray *described, GError **error)
{
  const MrSqlTarget *target = &self->layout->targets[number];
  int found = mr_sql_columns_find (described, target->name);
  const MrSqlColumn *known = found < 0 ? NULL : &g_array_index (described, MrSqlColumn, found);
  MrSqlColumn column = known && !target->sql ? *known : (MrSqlColumn){ .size = MR_UNSET, .scale = MR_UNSET };

  column.name = known ? g_strdup (known->name)
                      : mr_sql_fold_name (mr_sql_session_dialect (self->session), target->name);
  g_array_append_val (self->columns, column);
  if (!is_used (self, number))
    return TRUE;
  if (!known && described->len) {
    g_autofree char *hint = mr_sql_columns_suggest (described, target->name);

    return mr_fail (error, MR_ERROR_DATA, "the table %s has no column \"%s\".%s", self->layout->table,
                    target->name, hint);
  }
  if (target->field)
    self->binders[number] = mr_sql_binder_new (target->field, &column, self->loading.conversion);
  return TRUE;
}

static gboolean
draft_statements (MrSqlLoader *self, GError **error)
{
  MrSqlAction action = self->loading.action;

  if (action == MR_SQL_DELETE || action == MR_SQL_APPLY_CHANGES)
    self->deletion = mr_sql_deletion (&self->clauses);
  if (action == MR_SQL_UPDATE || action == MR_SQL_UPSERT || action == MR_SQL_APPLY_CHANGES)
    self->updating = mr_sql_updating (&self->clauses);
  if (action == MR_SQL_UPDATE || action == MR_SQL_DELETE)
    return self->deletion || self->updating
           || mr_fail (error, MR_ERROR_INVALID, "every column is a key, so there is none to update");
  if (self->loading.duplicate)
    return (self->insertion = mr_sql_yielding_insertion (&self->clauses, self->loading.duplicate, error))
           != NULL;
  self->inserts_missing = action != MR_SQL_INSERT && !self->updating;
  self->insertion = draft_insertion (self);
  return TRUE;
}

MrSqlLoader *
mr_sql_loader_new (MrSqlSession *session, const MrSqlLayout *layout, MrSqlLoading loading, GError **error)
{
  gboolean can_undo;
  g_autoptr (GArray) described = mr_sql_table_describe (session, layout->table, &can_undo, error);

  if (!described)
    return NULL;

  MrSqlLoader *self = g_new (MrSqlLoader, 1);
  gboolean ok = TRUE;
  /* Of the two statements for one row, the first changes nothing if the second is run. */
  *self =
      (MrSqlLoader){ session,
                     layout,
                     loading,
                     mr_sql_columns_new (),
                     g_new0 (MrSqlBinder *, layout->n_targets),
                     .sieve = { write_rows, add_counts, MR_SQL_ATOMIC | MR_SQL_CHANGES, loading.goes_on,
                                .cannot_undo = !can_undo, .any_error_refuses = loading.any_error_refuses } };
  for (guint i = 0; i < layout->n_targets && ok; i++)
    ok = add_column (self, i, described, error);
  self->clauses = (MrSqlClauses){ session,
                                  layout,
                                  mr_sql_table_name (session, layout->table, NULL),
                                  (const MrSqlColumn *) self->columns->data,
                                  .nulls_match = loading.null_keys == MR_SQL_NULL_KEYS_MATCH,
                                  .is_exact = !loading.conversion.is_lenient };
  if (!ok || !draft_statements (self, error))
    g_clear_pointer (&self, mr_sql_loader_free);
  return self;
}

void
mr_sql_loader_free (MrSqlLoader *self)
{
  mr_sql_statement_free (self->insertion);
  mr_sql_statement_free (self->updating);
  mr_sql_statement_free (self->deletion);
  for (guint i = 0; i < self->layout->n_targets; i++)
    g_clear_pointer (&self->binders[i], mr_sql_binder_free);
  g_free (self->binders);
  g_free ((char *) self->clauses.table);
  g_array_unref (self->columns);
  g_free (self);
}

gboolean
mr_sql_loader_can_undo (const MrSqlLoader *self)
{
  return !self->sieve.cannot_undo;
}
