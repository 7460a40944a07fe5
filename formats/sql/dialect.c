#include "formats/sql/dialect.h"

#include <string.h>

#define SAVEPOINTS .savepoint = "SAVEPOINT", .roll_back_to = "ROLLBACK TO SAVEPOINT"
#define TYPES(string, boolean, byte, short_, int_, long_, float_, double_, decimal, date, timestamp, bytes)  \
  .types = { string,  boolean, byte,   short_, int_,      long_, float_,                                     \
             double_, decimal, string, date,   timestamp, bytes }

static const MrSqlDialect postgresql = {
  .product = "PostgreSQL",
  .quotes = "\"\"",
  .dollars = TRUE,
  SAVEPOINTS,
  .release = "RELEASE SAVEPOINT",
  .errors_abort = TRUE,
  .defers = TRUE,
  .truncate = "TRUNCATE TABLE @",
  TYPES ("text", "boolean", "smallint", "smallint", "integer", "bigint", "real", "double precision",
         "numeric", "date", "timestamptz", "bytea"),
  .sized_string = "varchar",
  .most_characters = 10485760,
  .sized_decimal = "numeric",
  .most_digits = 1000,
  .most_scale = 1000,
};

/* A decimal column of numeric affinity keeps only 15 digits. One with BLOB in its type has no affinity, so
 * the driver can store the longer values as text. */
static const MrSqlDialect sqlite = {
  .product = "SQLite",
  .quotes = "\"\"",
  SAVEPOINTS,
  .release = "RELEASE SAVEPOINT",
  .truncate = "DELETE FROM @",
  TYPES ("TEXT", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL TEXT", "DATE",
         "TIMESTAMPTZ", "BLOB"),
  .sized_string = "VARCHAR",
  .most_characters = G_MAXINT32,
  .sized_decimal = "DECIMAL",
  .most_digits = 15,
  .most_scale = 15,
  .long_decimal = "DECIMAL BLOB",
};

#define MYSQL                                                                                                \
  .quotes = "``", .backslashes = TRUE, SAVEPOINTS, .ddl_commits = TRUE, .truncate = "TRUNCATE TABLE @",      \
  .one_row = "DUAL",                                                                                         \
  TYPES ("LONGTEXT", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(65,30)", \
         "DATE", "DATETIME(6)", "LONGBLOB"),                                                                 \
  .sized_string = "VARCHAR", .most_characters = 255, .sized_bytes = "VARBINARY", .most_bytes = 255,          \
  .sized_decimal = "DECIMAL", .most_digits = 65, .most_scale = 30, .key_size = 255

static const MrSqlDialect mariadb = { .product = "MariaDB", MYSQL }, mysql = { .product = "MySQL", MYSQL };

static const MrSqlDialect standard = {
  .quotes = "\"\"",
  .folds_up = TRUE,
  .ddl_commits = TRUE,
  .truncate = "DELETE FROM @",
  TYPES ("VARCHAR(4000)", "BOOLEAN", "SMALLINT", "SMALLINT", "INTEGER", "BIGINT", "REAL", "DOUBLE PRECISION",
         "DECIMAL(31,10)", "DATE", "TIMESTAMP", "BLOB"),
  .sized_string = "VARCHAR",
  .most_characters = 4000,
  .sized_decimal = "DECIMAL",
  .most_digits = 31,
  .most_scale = 31,
};

const MrSqlDialect *
mr_sql_dialect (const char *product)
{
  static const MrSqlDialect *const known[] = { &postgresql, &sqlite, &mariadb, &mysql };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_ascii_strncasecmp (product, known[i]->product, strlen (known[i]->product)) == 0)
      return known[i];
  return &standard;
}

void
mr_sql_append_name (const MrSqlDialect *dialect, GString *sql, const char *name)
{
  g_string_append_c (sql, dialect->quotes[0]);
  for (; *name; name++) {
    if (*name == dialect->quotes[1])
      g_string_append_c (sql, *name);
    g_string_append_c (sql, *name);
  }
  g_string_append_c (sql, dialect->quotes[1]);
}

char *
mr_sql_fold_name (const MrSqlDialect *dialect, const char *name)
{
  gboolean is_plain = !name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$#")];

  return dialect->folds_up && is_plain ? g_ascii_strup (name, -1) : g_strdup (name);
}

/* Moves `*at` to the next period or to the end. */
static char *
take_part (const MrSqlDialect *dialect, const char **at)
{
  const char *start = *at;
  const char *closer = *start == '"' ? "\"" : *start == '`' ? "`" : *start == '[' ? "]" : NULL;
  g_autoptr (GString) name = g_string_new (NULL);

  for (const char *c = start + 1; closer && *c; c++) {
    if (*c == *closer && (!c[1] || c[1] == '.')) {
      *at = c + 1;
      return g_string_free (g_steal_pointer (&name), FALSE);
    }
    c += *c == *closer && c[1] == *closer;
    g_string_append_c (name, *c);
  }
  *at += strcspn (start, ".");
  g_string_append_len (g_string_truncate (name, 0), start, *at - start);
  return mr_sql_fold_name (dialect, name->str);
}

char *
mr_sql_quote_table (const MrSqlDialect *dialect, const char *table)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  for (const char *at = table;; at++) {
    g_autofree char *part = take_part (dialect, &at);

    /* A schema that a context leaves empty is none. */
    if (*part)
      mr_sql_append_name (dialect, g_string_append (sql, sql->len ? "." : ""), part);
    if (!*at)
      return *part ? g_string_free (g_steal_pointer (&sql), FALSE) : NULL;
  }
}

static gboolean
append_sized (GString *sql, const char *type, gint32 size, gint32 most)
{
  if (!type || size == MR_UNSET || size > most)
    return FALSE;
  g_string_append_printf (sql, "%s(%d)", type, size);
  return TRUE;
}

static gboolean
append_decimal (const MrSqlDialect *dialect, GString *sql, const MrField *field)
{
  enum { USUAL_DIGITS = 38 };
  gint32 digits = MAX (field->length != MR_UNSET ? field->length
                                                 : USUAL_DIGITS + field->scale / USUAL_DIGITS * field->scale,
                       field->scale);

  if (field->scale < 0)
    return FALSE;
  if (digits > dialect->most_digits && dialect->long_decimal)
    g_string_append_printf (sql, "%s(%d,%d)", dialect->long_decimal, digits, field->scale);
  else
    g_string_append_printf (sql, "%s(%d,%d)", dialect->sized_decimal, MIN (digits, dialect->most_digits),
                            MIN (field->scale, dialect->most_scale));
  return TRUE;
}

void
mr_sql_append_type (const MrSqlDialect *dialect, GString *sql, const MrField *field, gboolean is_key)
{
  MrType type = field->type == MR_TYPE_CHAR || field->type > MR_TYPE_BYTES ? MR_TYPE_STRING : field->type;
  gint32 size = field->type == MR_TYPE_CHAR ? 1 : field->length;
  gboolean must_be_sized = is_key && dialect->key_size;

  if (must_be_sized && size == MR_UNSET)
    size = dialect->key_size;
  if (!(type == MR_TYPE_STRING
            ? append_sized (sql, dialect->sized_string, size, must_be_sized ? size : dialect->most_characters)
        : type == MR_TYPE_BYTES
            ? append_sized (sql, dialect->sized_bytes, size, must_be_sized ? size : dialect->most_bytes)
            : type == MR_TYPE_DECIMAL && append_decimal (dialect, sql, field)))
    g_string_append (sql, dialect->types[type]);
}
