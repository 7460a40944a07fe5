/* Plays rows through on what a dimension's table has of their members, and writes the outcome. */
#include "engine/data/error.h"
#include "formats/sql/dimension-parts.h"

#include <math.h>

/* One row of the input and its member. */
typedef struct {
  MrSqlRound *round;
  const MrSqlDimension *self;
  MrSqlMember *member;
  guint32 row;
  const MrValue **fresh; /* the values of the round's new rows, in order */
  guint32 n_fresh;
} Change;

static MrValue
given (const Change *c, guint attribute)
{
  return mr_column_get (&c->round->changes->columns[attribute], c->row);
}

static gboolean
is_same (MrValue a, const MrValue *b)
{
  if (a.null || b->null)
    return !a.null == !b->null;
  switch (mr_type_storage (a.type)) {
  case MR_STORAGE_TEXT:
    return mr_text_equal (a.text, b->text);
  case MR_STORAGE_DECIMAL:
    return mr_decimal_compare (a.decimal, b->decimal) == 0;
  case MR_STORAGE_REAL:
    return a.real == b->real || (isnan (a.real) && isnan (b->real));
  default:
    return a.integer == b->integer;
  }
}

static gboolean
differs (const Change *c, MrSqlRole role)
{
  for (guint i = 0; i < c->self->width; i++)
    if (c->self->attributes[i].role == role && !is_same (given (c, i), &c->member->current->values[i]))
      return TRUE;
  return FALSE;
}

static void
set (const Change *c, MrSqlVersion *version, MrSqlRole role, MrValue value)
{
  if (c->self->places[role] != MR_UNSET)
    version->values[c->self->places[role]] = value;
}

static MrValue
moment_of (const Change *c)
{
  return c->self->plan->as_of == MR_UNSET ? c->self->plan->now
                                          : mr_column_get (&c->round->changes->as_of, c->row);
}

static void
take_type_1 (const Change *c, MrSqlVersion *version)
{
  for (guint i = 0; i < c->self->width; i++)
    if (c->self->attributes[i].role == MR_ROLE_TYPE_1)
      version->values[i] = given (c, i);
}

static void
touch_current (const Change *c)
{
  c->member->is_revised |= c->member->current == c->member->stored;
  c->round->updated++;
}

/* The member's other new rows get the values when they are written. */
static void
overwrite (const Change *c)
{
  take_type_1 (c, c->member->current);
  if (!c->self->overwriting) {
    touch_current (c);
    return;
  }
  c->member->is_overwritten = TRUE;
  c->round->updated += c->member->n_stored + c->member->n_new;
}

static gboolean
close_current (const Change *c, GError **error)
{
  int start = c->self->places[MR_ROLE_START];
  const MrValue *since = &c->member->current->values[MAX (start, 0)];

  if (start != MR_UNSET && c->self->plan->as_of != MR_UNSET && !c->self->plan->conversion.is_lenient
      && !since->null && moment_of (c).integer < since->integer)
    return mr_sql_refuse (error, "the change is older than the current version of %s",
                          mr_keys_show (c->self->keys, c->round->changes->columns, c->row, c->self->arena));
  set (c, c->member->current, MR_ROLE_END, moment_of (c));
  set (c, c->member->current, MR_ROLE_ACTIVE, (MrValue){ .type = MR_TYPE_BOOLEAN, .integer = FALSE });
  touch_current (c);
  return TRUE;
}

/* Values of type 3 start as the last version's, so that shift() then finds their changes. */
static void
add_version (Change *c)
{
  const MrSqlDimension *self = c->self;
  MrSqlMember *member = c->member;
  MrSqlVersion *version = mr_arena_array (self->arena, MrSqlVersion, 1);

  *version = (MrSqlVersion){ mr_arena_array (self->arena, MrValue, self->width), member->latest };
  for (guint i = 0; i < self->width; i++) {
    MrSqlRole role = self->attributes[i].role;

    if (member->current && (role == MR_ROLE_TYPE_3 || role == MR_ROLE_PREVIOUS))
      version->values[i] = member->current->values[i];
    else
      version->values[i] = self->attributes[i].is_given ? given (c, i) : (MrValue){ .null = TRUE };
  }
  if (self->plan->surrogate == MR_SURROGATE_NEXT)
    set (c, version, MR_ROLE_SURROGATE,
         (MrValue){ .type = MR_TYPE_LONG, .integer = ++c->round->last_surrogate });
  set (c, version, MR_ROLE_START, moment_of (c));
  set (c, version, MR_ROLE_END, self->plan->open_end);
  set (c, version, MR_ROLE_VERSION, (MrValue){ .type = MR_TYPE_LONG, .integer = ++member->last_version });
  set (c, version, MR_ROLE_ACTIVE, (MrValue){ .type = MR_TYPE_BOOLEAN, .integer = TRUE });
  member->current = member->latest = version;
  member->n_new++;
  c->fresh[c->n_fresh++] = version->values;
}

static void
shift (const Change *c)
{
  MrValue *values = c->member->current->values;

  for (guint i = 0; i < c->self->width; i++)
    if (c->self->attributes[i].role == MR_ROLE_TYPE_3 && !is_same (given (c, i), &values[i])) {
      values[c->self->plan->previous[i]] = values[i];
      values[i] = given (c, i);
    }
  touch_current (c);
}

static gboolean
play (Change *c, GError **error)
{
  if (!c->member->current) {
    add_version (c);
    return TRUE;
  }
  if (differs (c, MR_ROLE_TYPE_1))
    overwrite (c);
  if (differs (c, MR_ROLE_TYPE_2)) {
    if (!close_current (c, error))
      return FALSE;
    add_version (c);
  }
  if (differs (c, MR_ROLE_TYPE_3))
    shift (c);
  return TRUE;
}

/* Writing */

static MrSqlValues
bind_values (const MrSqlDimension *self, guint attribute, const MrValue *const *rows, guint place,
             guint32 count, MrFaults *faults)
{
  MrColumn column = mr_column_new (self->attributes[attribute].field->type, count, self->arena);

  for (guint32 row = 0; row < count; row++)
    if (rows[row][place].null)
      mr_column_set_null (&column, row, self->arena);
    else
      mr_column_set (&column, row, &rows[row][place], self->arena);
  return mr_sql_bind (self->attributes[attribute].binder, &column, mr_rows_all (count), self->arena, faults);
}

/* `markers` is NULL unless it is the revision. */
static gboolean
run (const MrSqlDimension *self, MrSqlStatement *statement, const MrValue *const *rows,
     const MrValue *const *markers, guint32 count, GError **error)
{
  MrSqlValues *values = mr_arena_array0 (self->arena, MrSqlValues, self->width + 1);
  MrFaults faults = { 0 };
  guint64 changed = 0;

  if (count == 0)
    return TRUE;
  for (guint i = 0; i < self->width; i++)
    if (self->attributes[i].binder)
      values[i] = bind_values (self, i, rows, i, count, &faults);
  if (markers && self->marker != MR_UNSET)
    values[self->width] = bind_values (self, self->marker, markers, 0, count, &faults);
  if (faults.count)
    return mr_sql_refuse (error, "%s", faults.items[0].reason);
  return mr_sql_statement_run (statement, values, mr_rows_index (mr_rows_all (count), self->arena), count,
                               &changed, NULL, error)
         && (!markers || changed == count
             || mr_sql_refuse (
                 error, "its current row cannot be told from the table's others, or has just been changed"));
}

static void
spread_type_1 (const MrSqlDimension *self, const MrSqlMember *member)
{
  for (MrSqlVersion *version = member->latest; version; version = version->earlier)
    for (guint i = 0; i < self->width; i++)
      if (self->attributes[i].role == MR_ROLE_TYPE_1)
        version->values[i] = member->current->values[i];
}

static gboolean
update_stored (const MrSqlRound *round, GError **error)
{
  const MrSqlDimension *self = round->dimension;
  const MrValue **overwritten = mr_arena_array (self->arena, const MrValue *, round->n_members),
                **revised = mr_arena_array (self->arena, const MrValue *, round->n_members),
                **markers = mr_arena_array (self->arena, const MrValue *, round->n_members);
  guint32 n_overwritten = 0, n_revised = 0;

  for (const MrSqlMember *member = round->members; member < round->members + round->n_members; member++) {
    if (member->is_overwritten)
      spread_type_1 (self, member);
    if (member->is_overwritten && member->n_stored)
      overwritten[n_overwritten++] = member->current->values;
    if (member->is_revised) {
      markers[n_revised] = &member->marker;
      revised[n_revised++] = member->stored->values;
    }
  }
  return run (self, self->overwriting, overwritten, NULL, n_overwritten, error)
         && run (self, self->revision, revised, markers, n_revised, error);
}

gboolean
mr_sql_write_versions (MrSqlRound *round, GError **error)
{
  const MrSqlDimension *self = round->dimension;
  Change change = { round, self, .fresh = mr_arena_array (self->arena, const MrValue *, round->count) };

  for (guint32 i = 0; i < round->count; i++) {
    change.member = &round->members[round->member_of[i]];
    change.row = round->rows[i];
    if (!play (&change, error))
      return FALSE;
  }
  round->inserted += change.n_fresh;
  return update_stored (round, error)
         && run (self, self->insertion, change.fresh, NULL, change.n_fresh, error);
}
