/* The binary format spares the server its parsing, but a value must have exactly its column's type. So each
 * call looks whether all of its values do, and else uses the text format, in which the server says what is
 * wrong with one. Rows are sent in pieces, so that the server works while the next piece is made. */
#include "drivers/postgresql/copy.h"

#include "drivers/postgresql/types.h"

enum {
  PIECE_BYTES = 32 << 10,
  LONGEST_NUMERIC = 1000,
  DAYS_TO_2000 = 10957, /* from 1970; the server counts from there */
};

#define MICROSECONDS_TO_2000 (DAYS_TO_2000 * G_TIME_SPAN_DAY)

/* COPY refuses views and row security, passes over rules, and overrides GENERATED ALWAYS. It also fires
 * triggers once for many rows, and checks a reference to the same table only at its end: the outcome would
 * depend on which rows go together. The query gives the columns that are in the way, and a null if the table
 * is. */
static const char obstacles[] =
    "WITH RECURSIVE tree (part) AS (SELECT CAST (CAST ($1 AS regclass) AS oid)"
    " UNION SELECT inhrelid FROM pg_inherits JOIN pg_class ON oid = inhparent JOIN tree ON part = inhparent"
    " WHERE relkind = 'p')"
    " SELECT attname FROM pg_attribute WHERE attrelid = CAST ($1 AS regclass) AND attidentity = 'a'"
    " UNION ALL SELECT NULL FROM tree JOIN pg_class ON oid = part"
    " WHERE relkind NOT IN ('r', 'p') OR relhasrules OR row_security_active (part)"
    " OR relhastriggers AND (EXISTS (SELECT FROM pg_trigger"
    "  WHERE tgrelid = part AND tgtype & 4 <> 0 AND tgenabled <> 'D'"
    "  AND (NOT tgisinternal OR tgconstrrelid = part AND NOT tginitdeferred)))";

gboolean
mr_pg_copy_stands_in (MrPgLink *link, const MrSqlPlan *plan, gboolean *same, GError **error)
{
  *same = link->genuine && plan->table && plan->targets && plan->n_parameters;
  if (!*same)
    return TRUE;

  g_autoptr (PGresult) result = mr_pg_ask (link, obstacles, plan->table, error);
  for (int row = 0; row < PQntuples (result); row++)
    for (guint i = 0; i < plan->n_parameters; i++)
      if (PQgetisnull (result, row, 0) || g_str_equal (PQgetvalue (result, row, 0), plan->targets[i].name))
        *same = FALSE;
  return result != NULL;
}

static gboolean
is_between (const MrSqlValues *values, guint32 row, gint64 least, gint64 most)
{
  return values->wholes[row] >= least && values->wholes[row] <= most;
}

static gboolean
fits (const MrSqlValues *values, guint32 row, Oid type)
{
  switch (type) {
  case MR_PG_INT2:
    return is_between (values, row, G_MININT16, G_MAXINT16);
  case MR_PG_INT4:
    return is_between (values, row, G_MININT32, G_MAXINT32);
  case MR_PG_FLOAT4:
    return values->reals[row] == (float) values->reals[row];
  case MR_PG_NUMERIC:
    return values->texts[row].size <= LONGEST_NUMERIC;
  case MR_PG_DATE:
    return is_between (values, row, -2000000, G_MAXINT32 / 2);
  case MR_PG_TIMESTAMP:
  case MR_PG_TIMESTAMPTZ:
    return values->wholes[row] >= -2000000 * G_TIME_SPAN_DAY;
  default:
    return TRUE;
  }
}

static gboolean
goes_in_binary (const MrSqlValues *values, const MrSqlColumn *target, const guint32 *rows, guint32 count)
{
  Oid type = target->native;

  if (type == MR_PG_BYTEA || type == MR_PG_TEXT || type == MR_PG_VARCHAR || type == MR_PG_BPCHAR
      || type == MR_PG_JSON)
    return values->kind != MR_SQL_DATE && values->kind != MR_SQL_TIMESTAMP && values->kind != MR_SQL_INSTANT;
  if (!type || type == MR_PG_OID || type == MR_PG_NAME || type == MR_PG_MONEY)
    return FALSE;
  if (values->kind != target->kind && !(values->kind == MR_SQL_INTEGER && type == MR_PG_NUMERIC))
    return FALSE;
  for (guint32 i = 0; i < count; i++)
    if (!mr_sql_is_null (values, rows[i]) && !fits (values, rows[i], type))
      return FALSE;
  return TRUE;
}

static inline char *
put_16 (char *out, guint16 value)
{
  value = GUINT16_TO_BE (value);
  return mempcpy (out, &value, sizeof value);
}

static inline char *
put_32 (char *out, guint32 value)
{
  value = GUINT32_TO_BE (value);
  return mempcpy (out, &value, sizeof value);
}

static inline char *
put_64 (char *out, guint64 value)
{
  value = GUINT64_TO_BE (value);
  return mempcpy (out, &value, sizeof value);
}

/* How many groups of four digits there are, the power of 10000 of the first, the sign, the scale, and the
 * groups, which are counted from the point. */
static char *
put_numeric (char *out, MrText text)
{
  gboolean negative = text.data[0] == '-';
  const char *at = text.data + negative, *end = text.data + text.size, *point = at;

  while (point < end && *point != '.')
    point++;

  guint before = point - at, scale = point < end ? end - point - 1 : 0, whole_groups = (before + 3) / 4;
  guint groups = whole_groups + (scale + 3) / 4;
  out = put_16 (put_16 (put_16 (put_16 (out, groups), whole_groups - 1), negative ? 0x4000 : 0), scale);
  for (guint i = 0, digits = (before + 3) % 4 + 1; i < groups; i++, digits = 4) {
    guint group = 0;

    at += at == point;
    while (digits--)
      group = group * 10 + (at < end ? *at++ - '0' : 0);
    out = put_16 (out, group);
  }
  return out;
}

static inline char *
put_binary (char *out, const MrSqlValues *values, guint32 row, Oid type)
{
  union {
    double wide;
    float narrow;
    guint64 wide_bits;
    guint32 narrow_bits;
  } real;

  switch (type) {
  case MR_PG_BOOL:
    *out = (char) values->wholes[row];
    return out + 1;
  case MR_PG_INT2:
    return put_16 (out, values->wholes[row]);
  case MR_PG_INT4:
    return put_32 (out, values->wholes[row]);
  case MR_PG_INT8:
    return put_64 (out, values->wholes[row]);
  case MR_PG_FLOAT4:
    real.narrow = (float) values->reals[row];
    return put_32 (out, real.narrow_bits);
  case MR_PG_FLOAT8:
    real.wide = values->reals[row];
    return put_64 (out, real.wide_bits);
  case MR_PG_NUMERIC:
    return put_numeric (out, values->texts[row]);
  case MR_PG_DATE:
    return put_32 (out, values->wholes[row] - DAYS_TO_2000);
  case MR_PG_TIMESTAMP:
  case MR_PG_TIMESTAMPTZ:
    return put_64 (out, values->wholes[row] - MICROSECONDS_TO_2000);
  default:
    return mempcpy (out, values->texts[row].data, values->texts[row].size);
  }
}

/* Where `size` more bytes can be written. The caller then sets the length. */
static inline char *
room (GString *data, gsize size)
{
  gsize used = data->len;

  if (G_UNLIKELY (used + size >= data->allocated_len))
    g_string_set_size (data, used + size);
  return data->str + used;
}

static void
append_binary_row (GString *data, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row)
{
  char *out = put_16 (room (data, 2), plan->n_parameters);

  data->len = out - data->str;
  for (guint i = 0; i < plan->n_parameters; i++) {
    gboolean is_null = mr_sql_is_null (&values[i], row);
    char *head = room (data, 32 + (is_null ? 0 : values[i].texts[row].size));

    out = is_null ? head + 4 : put_binary (head + 4, &values[i], row, plan->targets[i].native);
    put_32 (head, is_null ? G_MAXUINT32 : (guint32) (out - head - 4));
    data->len = out - data->str;
  }
}

static char *
put_escaped (char *out, MrText text)
{
  static const char escapes[256] = { ['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r' };

  for (gsize i = 0; i < text.size; i++) {
    char escape = escapes[(guint8) text.data[i]];

    if (G_UNLIKELY (escape))
      *out++ = '\\';
    *out++ = (char) (escape ? escape : text.data[i]);
  }
  return out;
}

static char *
put_hex (char *out, MrText bytes)
{
  out = stpcpy (out, "\\\\x");
  for (gsize i = 0; i < bytes.size; i++) {
    *out++ = "0123456789abcdef"[(guint8) bytes.data[i] >> 4];
    *out++ = "0123456789abcdef"[bytes.data[i] & 0xF];
  }
  return out;
}

static void
append_text_row (GString *data, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                 GString *scratch)
{
  for (guint i = 0; i < plan->n_parameters; i++) {
    gboolean is_null = mr_sql_is_null (&values[i], row);
    MrText text = is_null ? mr_text_of ("") : mr_pg_spell (&values[i], row, scratch);
    char *out = room (data, 2 * text.size + 8);

    if (is_null)
      out = stpcpy (out, "\\N");
    else
      out = plan->targets[i].kind == MR_SQL_BYTES ? put_hex (out, text) : put_escaped (out, text);
    *out++ = i + 1 < plan->n_parameters ? '\t' : '\n';
    data->len = out - data->str;
  }
}

static gboolean
start (MrPgLink *link, const MrSqlPlan *plan, gboolean binary, GError **failure)
{
  g_autofree char *sql = g_strdup_printf ("COPY %s %s FROM STDIN%s", plan->table, plan->columns,
                                          binary ? " (FORMAT binary)" : "");

  if (mr_pg_sent (link, PQsendQuery (link->conn, sql), failure))
    PQclear (mr_pg_next (link, failure));
  return !*failure;
}

/* A message holds less than 1 GB, and a row may hold more. */
static gboolean
send_piece (MrPgLink *link, GString *data, GError **failure)
{
  const gsize most = 1 << 20;

  for (gsize at = 0; at < data->len; at += most)
    if (!mr_pg_sent (link, PQputCopyData (link->conn, data->str + at, (int) MIN (most, data->len - at)),
                     failure)
        || !mr_pg_flush (link, failure))
      return FALSE;
  data->len = 0;
  return TRUE;
}

static gboolean
send_rows (MrPgLink *link, const MrSqlPlan *plan, const MrSqlPart *parts, guint n_parts, gboolean binary,
           GError **failure)
{
  /* The signature, no flags, and no extension. */
  static const char header[] = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0";
  g_autoptr (GString) data = g_string_new_len (header, binary ? sizeof header - 1 : 0);
  g_autoptr (GString) scratch = g_string_new (NULL);

  for (const MrSqlPart *part = parts; part < parts + n_parts; part++)
    for (guint32 i = 0; i < part->count; i++) {
      if (data->len >= PIECE_BYTES && !send_piece (link, data, failure))
        return FALSE;
      if (binary)
        append_binary_row (data, plan, part->values, part->rows[i]);
      else
        append_text_row (data, plan, part->values, part->rows[i], scratch);
    }
  g_string_append_len (data, "\377\377", binary ? 2 : 0);
  return send_piece (link, data, failure) && mr_pg_sent (link, PQputCopyEnd (link->conn, NULL), failure);
}

/* The context is `COPY t, line 3`, unless the server speaks another language. */
static void
note_suspect (MrPgLink *link, const PGresult *result, const MrSqlPart *part)
{
  const char *context = PQresultErrorField (result, PG_DIAG_CONTEXT);
  const char *words = context ? strstr (context, ", line ") : NULL;
  guint64 line = words ? g_ascii_strtoull (words + strlen (", line "), NULL, 10) : 0;

  if (line >= 1 && line <= part->count)
    link->suspect = part->rows[line - 1];
}

gboolean
mr_pg_copy (MrPgLink *link, const MrSqlPlan *plan, const MrSqlPart *parts, guint n_parts, GError **error)
{
  GError *failure = NULL;
  gboolean binary = TRUE;

  for (const MrSqlPart *part = parts; part < parts + n_parts; part++)
    for (guint i = 0; binary && i < plan->n_parameters; i++)
      binary = goes_in_binary (&part->values[i], &plan->targets[i], part->rows, part->count);
  if (start (link, plan, binary, &failure) && send_rows (link, plan, parts, n_parts, binary, &failure)) {
    g_autoptr (PGresult) result = mr_pg_next (link, &failure);

    note_suspect (link, result, parts);
  }
  PQclear (mr_pg_finish (link, &failure));
  return mr_pg_report (failure, error);
}
