/* Reads what a dimension's table has of the members of some rows. */
#include "engine/data/error.h"
#include "engine/store/key-table.h"
#include "formats/sql/cursor.h"
#include "formats/sql/dimension-parts.h"

/* Every database takes a query with so many parameters. */
enum { MOST_PARAMETERS = 500, FETCH_ROWS = 1024 };

typedef gboolean (*Taker) (void *data, const MrColumn *cells, guint32 count, GError **error);

/* Within the attempt that is open. */
static gboolean
run_query (const MrSqlDimension *self, const MrSqlPlan *plan, const MrSqlValues *values, Taker take,
           void *data, GError **error)
{
  const MrSqlDriver *driver = mr_sql_session_driver (self->session);
  g_autoptr (GArray) columns = mr_sql_columns_new ();
  g_autoptr (GString) cells = g_string_new (NULL);
  void *cursor = driver->query (mr_sql_session_connection (self->session), plan, values, 0, columns, error);
  gboolean ok = cursor != NULL;

  for (guint32 count; ok && (ok = driver->fetch (cursor, FETCH_ROWS, cells, &count, error)) && count;) {
    MrText run = mr_text_copy ((MrText){ cells->str, cells->len }, self->scratch);

    ok = take (data, mr_sql_rows_split (&(MrSqlRows){ count, columns->len, &run, 1 }, self->scratch), count,
               error);
    g_string_truncate (cells, 0);
    mr_arena_reset (self->scratch);
  }
  if (cursor)
    driver->close (cursor);
  return ok;
}

static void
append_name (const MrSqlDimension *self, GString *sql, const char *before, guint attribute)
{
  mr_sql_append_name (mr_sql_session_dialect (self->session), g_string_append (sql, before),
                      g_array_index (self->columns, MrSqlColumn, attribute).name);
}

static gboolean
read_cells (const MrSqlDimension *self, guint attribute, const MrColumn *cells, MrColumn *column,
            GError **error)
{
  MrFaults faults = { 0 };

  *column = mr_sql_reader_read (self->attributes[attribute].reader, cells, mr_rows_all (cells->length),
                                self->scratch, &faults);
  return faults.count == 0
         || mr_fail (error, MR_ERROR_DATA, "in the table %s: %s", self->plan->layout.table,
                     faults.items[0].reason);
}

static gboolean
take_last_surrogate (void *data, const MrColumn *cells, guint32 count, GError **error)
{
  MrSqlDimension *self = data;
  MrColumn column;

  if (!read_cells (self, self->places[MR_ROLE_SURROGATE], cells, &column, error))
    return FALSE;
  self->last_surrogate = mr_column_is_null (&column, 0) ? 0 : MAX (column.ints[0], 0);
  return TRUE;
}

gboolean
mr_sql_find_last_surrogate (MrSqlDimension *self, GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  append_name (self, sql, "SELECT MAX(", self->places[MR_ROLE_SURROGATE]);
  g_string_append_printf (sql, ") FROM %s", self->table);
  return run_query (self, &(MrSqlPlan){ .sql = sql->str }, NULL, take_last_surrogate, self, error);
}

/* Members */

typedef struct {
  MrSqlRound *round;
  MrKeyTable *numbers; /* of the members */
  MrSqlValues *keys;   /* for each attribute that is one */
  guint32 first, end;  /* the members that are being looked for */
} Search;

static gboolean
is_current (const MrSqlDimension *self, const MrColumn *columns, guint32 row)
{
  /* In 9999, which stands for no end whatever the job says. */
  enum { FAR_DAYS = 2932532 };
  int active = self->places[MR_ROLE_ACTIVE], end = self->places[MR_ROLE_END];
  const MrValue *open_end = &self->plan->open_end;

  if (active != MR_UNSET)
    return !mr_column_is_null (&columns[active], row) && columns[active].flags[row];
  if (end == MR_UNSET || mr_column_is_null (&columns[end], row))
    return TRUE;

  /* The column may have dropped its time of day. */
  gint64 day = open_end->type == MR_TYPE_DATE ? 1 : G_TIME_SPAN_DAY;
  return columns[end].ints[row]
         > (open_end->null ? FAR_DAYS * day : MIN (open_end->integer, FAR_DAYS * day)) - day;
}

static gboolean
add_stored (const MrSqlDimension *self, MrSqlMember *member, const MrColumn *columns, guint32 row,
            GError **error)
{
  int version = self->places[MR_ROLE_VERSION];

  member->n_stored++;
  if (version != MR_UNSET && !mr_column_is_null (&columns[version], row))
    member->last_version = MAX (member->last_version, columns[version].ints[row]);
  if (!is_current (self, columns, row))
    return TRUE;
  if (member->stored)
    return mr_sql_refuse (error, "the table has several current rows for %s",
                          mr_keys_show (self->keys, columns, row, self->scratch));

  MrValue *values = mr_arena_array0 (self->arena, MrValue, self->width);
  for (guint i = 0; i < self->width; i++) {
    MrValue value = self->attributes[i].reader ? mr_column_get (&columns[i], row) : (MrValue){ .null = TRUE };

    values[i] = value.null ? value : mr_value_copy (&value, self->arena);
  }
  member->current = member->stored = mr_arena_array0 (self->arena, MrSqlVersion, 1);
  member->stored->values = values;
  member->marker = values[MAX (self->marker, 0)];
  return TRUE;
}

static gboolean
take_rows (void *data, const MrColumn *cells, guint32 count, GError **error)
{
  const Search *search = data;
  const MrSqlDimension *self = search->round->dimension;
  MrColumn *columns = mr_arena_array0 (self->scratch, MrColumn, self->width);
  guint32 *numbers = mr_arena_array (self->scratch, guint32, count);

  for (guint i = 0; i < self->width; i++)
    if (self->attributes[i].reader && !read_cells (self, i, cells++, &columns[i], error))
      return FALSE;
  mr_key_table_find (search->numbers,
                     mr_keys_encode (self->keys, columns, mr_rows_all (count), self->scratch), count,
                     numbers);
  for (guint32 row = 0; row < count; row++) {
    /* An update of the one would change the other. */
    if (numbers[row] < search->first || numbers[row] >= search->end)
      return mr_sql_refuse (error, "the database takes its key for another's, %s",
                            mr_keys_show (self->keys, columns, row, self->scratch));
    if (!add_stored (self, &search->round->members[numbers[row]], columns, row, error))
      return FALSE;
  }
  return TRUE;
}

static MrSqlValues
one_value (const MrSqlValues *values, guint32 row)
{
  return (MrSqlValues){ .kind = values->kind,
                        .texts = values->texts + row,
                        .wholes = values->wholes ? values->wholes + row : NULL,
                        .scale = values->scale,
                        .reals = values->reals ? values->reals + row : NULL };
}

typedef struct {
  GString *sql;
  MrSqlValues *values;
  MrSqlColumn *targets;
  guint count;
} Draft;

static void
add_parameter (const Search *search, Draft *draft, guint attribute, guint32 row)
{
  const MrSqlDimension *self = search->round->dimension;

  mr_sql_session_mark (self->session, draft->sql, draft->count);
  draft->values[draft->count] = one_value (&search->keys[attribute], row);
  draft->targets[draft->count++] = g_array_index (self->columns, MrSqlColumn, attribute);
}

static void
add_condition (const Search *search, Draft *draft, guint32 row)
{
  const MrSqlDimension *self = search->round->dimension;

  for (guint part = 0; part < mr_keys_count (self->keys); part++) {
    guint key = mr_keys_column (self->keys, part);
    gboolean is_null = mr_sql_is_null (&search->keys[key], row);

    append_name (self, draft->sql, part ? " AND " : "", key);
    g_string_append (draft->sql, is_null ? " IS NULL" : " = ");
    if (!is_null)
      add_parameter (search, draft, key, row);
  }
}

/* A list is quicker to plan than as many conditions. */
static void
add_conditions (const Search *search, Draft *draft)
{
  const MrSqlDimension *self = search->round->dimension;
  guint key = mr_keys_column (self->keys, 0);
  gboolean is_list = mr_keys_count (self->keys) == 1 && !search->keys[key].nulls;

  if (is_list)
    append_name (self, draft->sql, "", key);
  for (guint32 i = search->first; i < search->end; i++) {
    gboolean is_first = i == search->first;

    g_string_append (draft->sql, is_list ? (is_first ? " IN (" : ", ") : is_first ? "(" : ") OR (");
    if (is_list)
      add_parameter (search, draft, key, search->round->members[i].row);
    else
      add_condition (search, draft, search->round->members[i].row);
  }
  g_string_append_c (draft->sql, ')');
}

static gboolean
look_up (Search *search, GError **error)
{
  const MrSqlDimension *self = search->round->dimension;
  guint most = (search->end - search->first) * mr_keys_count (self->keys);
  g_autoptr (GString) sql = g_string_new (NULL);
  Draft draft = { sql, mr_arena_array (self->arena, MrSqlValues, most),
                  .targets = mr_arena_array (self->arena, MrSqlColumn, most) };

  for (guint i = 0; i < self->width; i++)
    if (self->attributes[i].reader)
      append_name (self, sql, sql->len ? ", " : "SELECT ", i);
  g_string_append_printf (sql, " FROM %s WHERE ", self->table);
  add_conditions (search, &draft);
  return run_query (self,
                    &(MrSqlPlan){ .sql = sql->str, .n_parameters = draft.count, .targets = draft.targets },
                    draft.values, take_rows, search, error);
}

/* The run ends before a key that is not an earlier one but might be so to the database, as Ann and ANN may.
 */
static void
number_members (Search *search)
{
  MrSqlRound *round = search->round;
  const MrSqlDimension *self = round->dimension;
  MrRows rows = { round->rows, round->count };
  g_autoptr (GHashTable) looks = g_hash_table_new (NULL, NULL);

  round->member_of = mr_arena_array (self->arena, guint32, rows.count);
  round->members = mr_arena_array0 (self->arena, MrSqlMember, rows.count);
  mr_key_table_add (search->numbers, mr_keys_encode (self->keys, round->changes->columns, rows, self->arena),
                    rows.count, round->member_of);
  round->n_members = 0;
  for (guint32 i = 0; i < round->count; i++) {
    guint64 hash = 0;

    if (round->member_of[i] < round->n_members)
      continue;
    for (guint part = 0; part < mr_keys_count (self->keys); part++)
      hash = mr_sql_hash (hash, &search->keys[mr_keys_column (self->keys, part)], rows.index[i]);
    if (g_hash_table_add (looks, GSIZE_TO_POINTER (hash >> 32 | 1)))
      round->members[round->n_members++].row = rows.index[i];
    else
      round->count = i;
  }
}

gboolean
mr_sql_find_members (MrSqlRound *round, GError **error)
{
  const MrSqlDimension *self = round->dimension;
  g_autoptr (MrKeyTable) numbers = mr_key_table_new (G_MAXSIZE / 2);
  Search search = { round, numbers, .keys = mr_arena_array (self->arena, MrSqlValues, self->width) };
  MrFaults faults = { 0 };

  for (guint i = 0; i < self->width; i++)
    if (self->attributes[i].role == MR_ROLE_KEY)
      search.keys[i] = mr_sql_bind (self->attributes[i].binder, &round->changes->columns[i],
                                    (MrRows){ round->rows, round->count }, self->arena, &faults);
  if (faults.count)
    return mr_sql_refuse (error, "%s", faults.items[0].reason);
  number_members (&search);
  for (; search.first < round->n_members; search.first = search.end) {
    search.end = MIN (search.first + MAX (MOST_PARAMETERS / mr_keys_count (self->keys), 1), round->n_members);
    if (!look_up (&search, error))
      return FALSE;
  }
  return TRUE;
}
