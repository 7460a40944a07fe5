/* PostgreSQL's types: what the core is told of them, and how values are spelled for them. */
#pragma once

#include "drivers/postgresql/link.h"

/* The numbers of built-in types never change. They are an MrSqlColumn's `native`. */
enum {
  MR_PG_BOOL = 16,
  MR_PG_BYTEA = 17,
  MR_PG_NAME = 19,
  MR_PG_INT8 = 20,
  MR_PG_INT2 = 21,
  MR_PG_INT4 = 23,
  MR_PG_TEXT = 25,
  MR_PG_OID = 26,
  MR_PG_JSON = 114,
  MR_PG_FLOAT4 = 700,
  MR_PG_FLOAT8 = 701,
  MR_PG_MONEY = 790,
  MR_PG_BPCHAR = 1042,
  MR_PG_VARCHAR = 1043,
  MR_PG_DATE = 1082,
  MR_PG_TIME = 1083,
  MR_PG_TIMESTAMP = 1114,
  MR_PG_TIMESTAMPTZ = 1184,
  MR_PG_NUMERIC = 1700,
};

/* Adds the MrSqlColumns that a statement would give, without running it, so that it needs no privilege. A
 * domain counts as its base type. */
gboolean mr_pg_describe (MrPgLink *link, const char *sql, guint n_parameters, const Oid *types,
                         GArray *columns, GError **error);

/* Whether the values must go to the target as their own type, and be cast there. */
gboolean mr_pg_needs_cast (MrSqlKind kind, const MrSqlColumn *target);

/* The type to declare for a parameter with that value. `target` may be NULL. 0 leaves it to the server. */
Oid mr_pg_parameter_type (const MrSqlValues *values, guint32 row, const MrSqlColumn *target);

/* A value that is not null, as the server reads it. It may be in `scratch`. */
MrText mr_pg_spell (const MrSqlValues *values, guint32 row, GString *scratch);

/* For bytes or money. */
void mr_pg_put_decoded (GString *cells, const MrSqlColumn *column, MrText text);

/* Appends a cell for what the server wrote. */
static inline void
mr_pg_put_cell (GString *cells, const MrSqlColumn *column, MrText text)
{
  if (G_UNLIKELY (column->kind == MR_SQL_BYTES || column->native == MR_PG_MONEY))
    mr_pg_put_decoded (cells, column, text);
  else
    mr_sql_put_text (cells, text.data, text.size);
}
