#include "drivers/postgresql/types.h"

static const struct {
  Oid type;
  MrSqlKind kind;
  gint32 size;
} known[] = {
  { MR_PG_BOOL, MR_SQL_BOOLEAN, MR_UNSET },
  { MR_PG_BYTEA, MR_SQL_BYTES, MR_UNSET },
  { MR_PG_INT2, MR_SQL_INTEGER, 2 },
  { MR_PG_INT4, MR_SQL_INTEGER, 4 },
  { MR_PG_INT8, MR_SQL_INTEGER, 8 },
  { MR_PG_OID, MR_SQL_INTEGER, 8 },
  { MR_PG_FLOAT4, MR_SQL_REAL, 4 },
  { MR_PG_FLOAT8, MR_SQL_REAL, 8 },
  { MR_PG_NUMERIC, MR_SQL_DECIMAL, MR_UNSET },
  { MR_PG_MONEY, MR_SQL_DECIMAL, 19 },
  { MR_PG_TEXT, MR_SQL_TEXT, MR_UNSET },
  { MR_PG_VARCHAR, MR_SQL_TEXT, MR_UNSET },
  { MR_PG_BPCHAR, MR_SQL_TEXT, MR_UNSET },
  { MR_PG_NAME, MR_SQL_TEXT, MR_UNSET },
  { MR_PG_DATE, MR_SQL_DATE, MR_UNSET },
  { MR_PG_TIME, MR_SQL_TIME, MR_UNSET },
  { MR_PG_TIMESTAMP, MR_SQL_TIMESTAMP, MR_UNSET },
  { MR_PG_TIMESTAMPTZ, MR_SQL_INSTANT, MR_UNSET },
};

/* Less a header of 4, the modifier has the precision in its upper half, and the scale in 11 bits with a sign.
 */
static void
size_numeric (MrSqlColumn *column, int modifier)
{
  gint32 precision = (modifier - 4) >> 16, scale = (((modifier - 4) & 0x7FF) ^ 0x400) - 0x400;

  column->scale = MAX (scale, 0);
  column->size = MAX (precision - MIN (scale, 0), scale);
}

static MrSqlColumn
column_of (const PGresult *result, int i)
{
  MrSqlColumn column = { g_strdup (PQfname (result, i)), MR_SQL_OTHER, MR_UNSET, MR_UNSET,
                         PQftype (result, i) };
  int modifier = PQfmod (result, i);

  for (guint k = 0; k < G_N_ELEMENTS (known); k++)
    if (known[k].type == column.native) {
      column.kind = known[k].kind;
      column.size = known[k].size;
    }
  if (column.native == MR_PG_NUMERIC && modifier >= 4)
    size_numeric (&column, modifier);
  if (column.kind == MR_SQL_TIME || column.kind == MR_SQL_TIMESTAMP || column.kind == MR_SQL_INSTANT)
    column.scale = modifier < 0 ? 6 : modifier;
  return column;
}

/* It is that of the server's currency. */
static gboolean
find_money_scale (MrPgLink *link, MrSqlColumn *column, GError **error)
{
  g_autoptr (PGresult) result = mr_pg_ask (link, "SELECT CAST (CAST ('0' AS money) AS numeric)", NULL, error);
  const char *point = result ? strchr (PQgetvalue (result, 0, 0), '.') : NULL;

  column->scale = point ? (gint32) strlen (point + 1) : 0;
  return result != NULL;
}

gboolean
mr_pg_describe (MrPgLink *link, const char *sql, guint n_parameters, const Oid *types, GArray *columns,
                GError **error)
{
  PGconn *conn = link->conn;
  GError *failure = NULL;

  if (!mr_pg_takes_rows (link, error)
      || !mr_pg_sent (link,
                      PQenterPipelineMode (conn) && PQsendPrepare (conn, "", sql, (int) n_parameters, types)
                          && PQsendDescribePrepared (conn, "") && PQpipelineSync (conn),
                      error))
    return FALSE;

  g_autoptr (PGresult) result = mr_pg_finish (link, &failure);
  for (int i = 0; !failure && i < PQnfields (result); i++) {
    MrSqlColumn column = column_of (result, i);

    if (column.native == MR_PG_MONEY)
      find_money_scale (link, &column, &failure);
    g_array_append_val (columns, column);
  }
  return mr_pg_report (failure, error);
}

/* As text, a fraction would be refused for an integer, the locale would misread money, and an instant would
 * just lose its offset. */
gboolean
mr_pg_needs_cast (MrSqlKind kind, const MrSqlColumn *target)
{
  if (kind == MR_SQL_REAL || kind == MR_SQL_DECIMAL)
    return target->kind == MR_SQL_INTEGER || target->native == MR_PG_MONEY;
  return kind == MR_SQL_INSTANT
         && (target->kind == MR_SQL_DATE || target->kind == MR_SQL_TIME || target->kind == MR_SQL_TIMESTAMP);
}

Oid
mr_pg_parameter_type (const MrSqlValues *values, guint32 row, const MrSqlColumn *target)
{
  /* Text has no type, like a string in SQL, and so can stand for an enum, a UUID or JSON. */
  static const Oid own[] = {
    [MR_SQL_BYTES] = MR_PG_BYTEA,         [MR_SQL_BOOLEAN] = MR_PG_BOOL,        [MR_SQL_INTEGER] = MR_PG_INT8,
    [MR_SQL_REAL] = MR_PG_FLOAT8,         [MR_SQL_DECIMAL] = MR_PG_NUMERIC,     [MR_SQL_DATE] = MR_PG_DATE,
    [MR_SQL_TIMESTAMP] = MR_PG_TIMESTAMP, [MR_SQL_INSTANT] = MR_PG_TIMESTAMPTZ,
  };

  if (target && target->native) {
    if (mr_pg_needs_cast (values->kind, target))
      return target->native == MR_PG_MONEY ? MR_PG_NUMERIC : own[values->kind];
    /* A key that is too large for its column is no error: it matches no row. */
    return values->kind == MR_SQL_INTEGER && target->kind == MR_SQL_INTEGER ? MR_PG_INT8 : target->native;
  }
  /* Like a number in SQL. Functions such as substr() take no bigint. */
  if (values->kind == MR_SQL_INTEGER
      && (mr_sql_is_null (values, row) || values->wholes[row] == (gint32) values->wholes[row]))
    return MR_PG_INT4;
  return own[values->kind];
}

/* ISO 8601 has a year 0, and a sign before years that are not of four digits. PostgreSQL has BC. */
MrText
mr_pg_spell (const MrSqlValues *values, guint32 row, GString *scratch)
{
  MrText text = values->texts[row];

  if (values->kind != MR_SQL_DATE && values->kind != MR_SQL_TIMESTAMP && values->kind != MR_SQL_INSTANT)
    return text;

  const char *zone = values->kind == MR_SQL_INSTANT ? "+00" : "";
  if (g_ascii_isdigit (text.data[0]) && memcmp (text.data, "0000", 4) != 0) {
    g_string_append (g_string_append_len (g_string_truncate (scratch, 0), text.data, (gssize) text.size),
                     zone);
  } else {
    char *rest;
    gint64 year = g_ascii_strtoll (text.data, &rest, 10);

    g_string_printf (scratch, "%04d%.*s%s%s", (int) (year > 0 ? year : 1 - year),
                     (int) (text.data + text.size - rest), rest, zone, year > 0 ? "" : " BC");
  }
  return (MrText){ scratch->str, scratch->len };
}

/* The locale chooses the symbol and the separators, but all the digits are always there. */
static void
append_money (GString *cells, MrText text, gint32 scale)
{
  if (memchr (text.data, '-', text.size) || memchr (text.data, '(', text.size))
    g_string_append_c (cells, '-');
  for (gsize i = 0; i < text.size; i++)
    if (g_ascii_isdigit (text.data[i]))
      g_string_append_c (cells, text.data[i]);
  if (scale)
    g_string_insert_c (cells, (gssize) cells->len - scale, '.');
}

static inline int
hex_value (char digit)
{
  return (digit & 0xF) + 9 * (digit >> 6);
}

/* After \x, two digits for each byte. With bytea_output = escape, only some bytes are spelled out, in octal.
 */
static void
append_bytes (GString *cells, MrText text)
{
  const char *at = text.data, *end = at + text.size;
  gsize start = cells->len;
  char *out = g_string_set_size (cells, start + text.size)->str + start;

  if (text.size >= 2 && at[0] == '\\' && at[1] == 'x')
    for (at += 2; at + 1 < end; at += 2)
      *out++ = (char) (hex_value (at[0]) << 4 | hex_value (at[1]));
  while (at < end)
    if (at[0] == '\\' && end - at >= 4 && at[1] != '\\') {
      *out++ = (char) ((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
      at += 4;
    } else {
      *out++ = *at;
      at += *at == '\\' ? 2 : 1;
    }
  cells->len = out - cells->str;
}

void
mr_pg_put_decoded (GString *cells, const MrSqlColumn *column, MrText text)
{
  gsize start = cells->len;

  mr_sql_put_cell (cells, 0, NULL, 0);
  if (column->kind == MR_SQL_BYTES)
    append_bytes (cells, text);
  else
    append_money (cells, text, column->scale);

  guint32 size = cells->len - start - sizeof size;
  memcpy (cells->str + start, &size, sizeof size);
}
