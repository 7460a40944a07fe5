#include "engine/data/error.h"
#include "formats/sql/clauses.h"
#include "formats/sql/cursor.h"
#include "formats/sql/dimension-parts.h"

/* Writing */

typedef struct {
  MrSqlRound round;
  MrSqlChanges *changes;
} Writing;

static gboolean
write_rows (void *data, const guint32 *rows, guint32 count, GError **error)
{
  MrSqlRound *round = &((Writing *) data)->round;
  MrSqlDimension *self = round->dimension;

  if (!self->knows_surrogate && !(self->knows_surrogate = mr_sql_find_last_surrogate (self, error)))
    return FALSE;
  round->last_surrogate = self->last_surrogate;
  round->inserted = round->updated = 0;
  for (guint32 at = 0; at < count; at += round->count) {
    mr_arena_reset (self->arena);
    round->rows = rows + at;
    round->count = count - at;
    if (!mr_sql_find_members (round, error) || !mr_sql_write_versions (round, error))
      return FALSE;
  }
  return TRUE;
}

static void
add_counts (void *data)
{
  const Writing *w = data;

  w->round.dimension->last_surrogate = w->round.last_surrogate;
  w->changes->inserted += w->round.inserted;
  w->changes->updated += w->round.updated;
}

gboolean
mr_sql_dimension_write (MrSqlDimension *self, MrSqlChanges *changes, MrArena *arena, MrFaults *faults,
                        GError **error)
{
  Writing w = { { .dimension = self, .changes = changes }, changes };

  return mr_sql_sieve (&self->sieve, self->session, &w, changes->rows, arena, faults, error);
}

/* Converting */

static void
round_as_stored (MrColumn *column, gint32 scale, MrRows rows, MrArena *arena)
{
  MrRows present = mr_column_present (column, rows, arena);

  mr_column_widen (column, arena);
  MR_EACH_ROW (row, present)
    mr_decimal_round (column->decimals[row], scale, MR_ROUND_HALF_UP, arena, &column->decimals[row]);
}

/* The values that reading them back would give. */
static MrColumn
as_stored (const MrSqlDimension *self, guint number, const MrColumn *given, MrRows rows, MrArena *arena,
           MrFaults *faults)
{
  const MrSqlAttribute *attribute = &self->attributes[number];
  const MrSqlColumn *stored = &g_array_index (self->columns, MrSqlColumn, number);
  MrSqlValues values = mr_sql_bind (attribute->given_binder, given, rows, arena, faults);
  MrColumn cells = { MR_TYPE_STRING, given->length, .nulls = (guint8 *) values.nulls,
                     .texts = (MrText *) values.texts };
  MrColumn column =
      mr_sql_reader_read (attribute->reader, &cells, mr_faults_spare (faults, 0, rows, arena), arena, faults);

  if (self->plan->conversion.is_lenient && stored->kind == MR_SQL_DECIMAL && stored->scale >= 0)
    round_as_stored (&column, stored->scale, mr_faults_spare (faults, 0, rows, arena), arena);
  return column;
}

static void
refuse_nulls (const MrColumn *column, const char *name, const char *why, MrRows rows, MrArena *arena,
              MrFaults *faults)
{
  MR_EACH_ROW (row, rows)
    if (mr_column_is_null (column, row))
      mr_faults_add (
          faults, arena,
          (MrFault){ .row = row, .column = name, .reason = mr_arena_printf (arena, "%s: %s", name, why) });
}

MrSqlChanges
mr_sql_dimension_convert (const MrSqlDimension *self, const MrColumn *columns, MrRows rows, MrArena *arena,
                          MrFaults *faults)
{
  MrSqlChanges changes = { .columns = mr_arena_array0 (arena, MrColumn, self->width) };

  for (guint i = 0; i < self->width; i++) {
    const MrSqlTarget *target = &self->plan->layout.targets[i];

    if (!self->attributes[i].is_given)
      continue;
    changes.columns[i] = self->attributes[i].given_binder
                             ? as_stored (self, i, &columns[target->input], rows, arena, faults)
                             : columns[target->input];
    if (self->attributes[i].role == MR_ROLE_KEY && !self->plan->matches_nulls)
      refuse_nulls (&changes.columns[i], target->field->name, "the key is null; see null-keys",
                    mr_faults_spare (faults, 0, rows, arena), arena, faults);
    rows = mr_faults_spare (faults, 0, rows, arena);
  }
  if (self->plan->as_of != MR_UNSET) {
    changes.as_of = columns[self->plan->as_of];
    refuse_nulls (&changes.as_of, "as-of", "the time of the change is null", rows, arena, faults);
  }
  changes.rows = mr_faults_spare (faults, 0, rows, arena);
  return changes;
}

/* Making */

static gboolean
is_compared (MrSqlRole role)
{
  return role == MR_ROLE_KEY || (role >= MR_ROLE_TYPE_1 && role <= MR_ROLE_TYPE_3);
}

/* Any decimal can be compared. */
static MrField *
stored_field (const MrSqlColumn *column, const char *name)
{
  MrField *field = mr_sql_field_of (column, name);

  field->length = field->scale = MR_UNSET;
  return field;
}

static MrField *
working_field (const MrSqlDimension *self, guint number)
{
  const MrSqlDimensionPlan *plan = self->plan;
  const MrSqlTarget *target = &plan->layout.targets[number];
  MrSqlRole role = plan->roles[number];

  for (guint i = 0; i < self->width && role == MR_ROLE_PREVIOUS; i++)
    if (plan->roles[i] == MR_ROLE_TYPE_3 && plan->previous[i] == number)
      return stored_field (&g_array_index (self->columns, MrSqlColumn, i), target->name);
  if (is_compared (role) || (role == MR_ROLE_SURROGATE && plan->surrogate == MR_SURROGATE_DATABASE))
    return stored_field (&g_array_index (self->columns, MrSqlColumn, number), target->name);
  if (role == MR_ROLE_VERSION)
    return mr_field_new (target->name, MR_TYPE_LONG);
  return target->field && role != MR_ROLE_NONE ? mr_field_new (target->name, target->field->type) : NULL;
}

static gboolean
add_attribute (MrSqlDimension *self, guint number, GError **error)
{
  const MrSqlDimensionPlan *plan = self->plan;
  const MrSqlColumn *column = &g_array_index (self->columns, MrSqlColumn, number);
  MrSqlAttribute *attribute = &self->attributes[number];
  MrSqlRole role = attribute->role = plan->roles[number];
  MrSqlConversion loose = plan->conversion;
  gboolean is_time = role == MR_ROLE_START || role == MR_ROLE_END;

  /* The clock's time is stored as exactly as the column can. */
  loose.is_lenient |= is_time;
  self->places[role] = (int) number;
  if (!(attribute->field = working_field (self, number)))
    return TRUE;
  attribute->is_given =
      role < MR_ROLE_PREVIOUS || (role == MR_ROLE_SURROGATE && plan->surrogate == MR_SURROGATE_INPUT);
  attribute->binder = mr_sql_binder_new (attribute->field, plan->layout.targets[number].sql ? NULL : column,
                                         plan->as_of == MR_UNSET ? loose : plan->conversion);
  if (is_compared (role))
    attribute->given_binder =
        mr_sql_binder_new (plan->layout.targets[number].field, column, plan->conversion);

  const MrSqlDriver *driver = mr_sql_session_driver (self->session);
  const MrCellSyntax syntax = { .trim = driver->pads && driver->pads (column) ? MR_STRIP_RIGHT : 0 };
  return (role != MR_ROLE_KEY || mr_keys_add (self->keys, number, attribute->field, 0, error))
         && (role == MR_ROLE_TYPE_0
             || (attribute->reader = mr_sql_reader_new (attribute->field, column, &syntax, loose, error)));
}

static gboolean
find_columns (MrSqlDimension *self, const GArray *described, GError **error)
{
  for (guint i = 0; i < self->width; i++) {
    const char *name = self->plan->layout.targets[i].name;
    int found = mr_sql_columns_find (described, name);
    MrSqlColumn column =
        found < 0 ? (MrSqlColumn){ .name = (char *) name } : g_array_index (described, MrSqlColumn, found);

    if (found < 0 && self->plan->roles[i] != MR_ROLE_NONE) {
      g_autofree char *hint = mr_sql_columns_suggest (described, name);

      return mr_fail (error, MR_ERROR_DATA, "the table %s has no column \"%s\".%s", self->plan->layout.table,
                      name, hint);
    }
    column.name = g_strdup (column.name);
    g_array_append_val (self->columns, column);
  }
  return TRUE;
}

#define ROLE(name) (1u << MR_ROLE_##name)

/* The statement that writes the attributes that have the roles `written`, in the rows that agree in the roles
 * `sought` and, with `by_marker`, in that. With none sought it inserts. */
static MrSqlStatement *
draft (const MrSqlDimension *self, guint written, guint sought, gboolean by_marker)
{
  g_autofree MrSqlTarget *targets = g_new0 (MrSqlTarget, self->width + 1);
  g_autofree guint *keys = g_new (guint, self->width + 1);
  MrSqlLayout layout = { .targets = targets, .n_targets = self->width + by_marker, .keys = keys };

  for (guint i = 0; i < self->width; i++) {
    guint role = 1U << self->attributes[i].role;

    targets[i].field = self->attributes[i].field;
    targets[i].sql = sought ? NULL : self->plan->layout.targets[i].sql;
    targets[i].write = role & written ? MR_SQL_WRITE_ALWAYS : MR_SQL_WRITE_NEVER;
    if (role & sought)
      keys[layout.n_keys++] = i;
  }
  if (by_marker) {
    targets[self->width] = (MrSqlTarget){ .field = targets[self->marker].field, .write = MR_SQL_WRITE_NEVER };
    keys[layout.n_keys++] = self->width;
  }

  gboolean may_be_null = (self->plan->matches_nulls && (sought & ROLE (KEY)))
                         || (by_marker && self->marker == self->places[MR_ROLE_END]);
  MrSqlClauses clauses = { .session = self->session,
                           .layout = &layout,
                           .table = self->table,
                           .columns = (const MrSqlColumn *) self->columns->data,
                           .nulls_match = may_be_null,
                           .is_exact = !self->plan->conversion.is_lenient };
  return sought ? mr_sql_updating (&clauses) : mr_sql_insertion (&clauses);
}

static void
choose_marker (MrSqlDimension *self)
{
  static const MrSqlRole choices[] = { MR_ROLE_VERSION, MR_ROLE_END, MR_ROLE_ACTIVE };

  if (self->places[MR_ROLE_SURROGATE] != MR_UNSET || !mr_sql_keeps_history (self))
    return;
  for (gsize i = 0; self->marker == MR_UNSET; i++)
    self->marker = self->places[choices[i]];

  MrSqlColumn column = g_array_index (self->columns, MrSqlColumn, self->marker);
  column.name = g_strdup (column.name);
  g_array_append_val (self->columns, column);
}

static void
draft_statements (MrSqlDimension *self)
{
  int surrogate = self->places[MR_ROLE_SURROGATE];
  gboolean is_left_out = self->plan->surrogate == MR_SURROGATE_DATABASE && surrogate != MR_UNSET
                         && !self->plan->layout.targets[surrogate].sql;

  choose_marker (self);
  self->insertion = draft (self, ~(ROLE (NONE) | (is_left_out ? ROLE (SURROGATE) : 0)), 0, FALSE);
  if (self->plan->overwrites_history && mr_sql_keeps_history (self))
    self->overwriting = draft (self, ROLE (TYPE_1), ROLE (KEY), FALSE);
  self->revision = draft (self,
                          ROLE (TYPE_3) | ROLE (PREVIOUS) | ROLE (END) | ROLE (ACTIVE)
                              | (self->overwriting ? 0 : ROLE (TYPE_1)),
                          surrogate == MR_UNSET ? ROLE (KEY) : ROLE (SURROGATE), self->marker != MR_UNSET);
  self->knows_surrogate = surrogate == MR_UNSET || self->plan->surrogate != MR_SURROGATE_NEXT;
}

MrSqlDimension *
mr_sql_dimension_new (MrSqlSession *session, const MrSqlDimensionPlan *plan, GError **error)
{
  gboolean can_undo;
  g_autoptr (GArray) described = mr_sql_table_describe (session, plan->layout.table, &can_undo, error);

  if (!described)
    return NULL;

  MrSqlDimension *self = g_new (MrSqlDimension, 1);
  *self = (MrSqlDimension){ .session = session,
                            .plan = plan,
                            .table = mr_sql_table_name (session, plan->layout.table, NULL),
                            .width = plan->layout.n_targets,
                            .columns = mr_sql_columns_new (),
                            .attributes = g_new0 (MrSqlAttribute, plan->layout.n_targets),
                            .marker = MR_UNSET,
                            .keys = mr_keys_new (),
                            .sieve = { write_rows, add_counts, MR_SQL_CHANGES, plan->goes_on,
                                       .cannot_undo = !can_undo },
                            .arena = mr_arena_new (),
                            .scratch = mr_arena_new () };
  for (guint role = 0; role < MR_N_ROLES; role++)
    self->places[role] = MR_UNSET;

  gboolean ok = find_columns (self, described, error);
  for (guint i = 0; i < self->width && ok; i++)
    ok = add_attribute (self, i, error);
  if (ok)
    draft_statements (self);
  else
    g_clear_pointer (&self, mr_sql_dimension_free);
  return self;
}

void
mr_sql_dimension_free (MrSqlDimension *self)
{
  mr_sql_statement_free (self->insertion);
  mr_sql_statement_free (self->revision);
  mr_sql_statement_free (self->overwriting);
  for (MrSqlAttribute *attribute = self->attributes; attribute < self->attributes + self->width;
       attribute++) {
    g_clear_pointer (&attribute->field, mr_field_unref);
    g_clear_pointer (&attribute->binder, mr_sql_binder_free);
    g_clear_pointer (&attribute->reader, mr_sql_reader_free);
    g_clear_pointer (&attribute->given_binder, mr_sql_binder_free);
  }
  g_free (self->attributes);
  g_array_unref (self->columns);
  mr_keys_free (self->keys);
  mr_arena_free (self->arena);
  mr_arena_free (self->scratch);
  g_free (self->table);
  g_free (self);
}
