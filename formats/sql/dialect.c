#include "formats/sql/dialect.h"

#include <string.h>

#define SAVEPOINTS .savepoint = "SAVEPOINT", .roll_back_to = "ROLLBACK TO SAVEPOINT"
#define DECIMALS(digits, scale) .sized_decimal = "DECIMAL", .most_digits = (digits), .most_scale = (scale)
#define TYPES(string, boolean, byte, short_, int_, long_, float_, double_, decimal, date, timestamp, bytes)  \
  .types = { string,  boolean, byte,   short_, int_,      long_, float_,                                     \
             double_, decimal, string, date,   timestamp, bytes }

static const MrSqlDialect postgresql = {
  .product = "PostgreSQL",
  .read_only = "SET TRANSACTION READ ONLY",
  .quotes = "\"\"",
  .dollars = TRUE,
  SAVEPOINTS,
  .release = "RELEASE SAVEPOINT",
  .errors_abort = TRUE,
  .defers = TRUE,
  .truncate = "TRUNCATE TABLE @",
  .bound_waits =
      "SELECT set_config ('lock_timeout', '20s', FALSE) WHERE current_setting ('lock_timeout') = '0'",
  .ties = "SELECT CAST (attname AS text) FROM pg_index JOIN pg_attribute ON attrelid = indrelid"
          " WHERE indrelid = to_regclass ('@') AND (indisunique OR indisexclusion) AND attnum > 0"
          " AND (attnum = ANY (indkey) OR indexprs IS NOT NULL OR indpred IS NOT NULL)"
          " UNION SELECT NULL FROM pg_constraint"
          " WHERE conrelid = to_regclass ('@') AND confrelid = conrelid AND NOT condeferred",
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
  .ties = "SELECT c.name FROM pragma_index_list ('%', nullif ('#', '')) i,"
          " pragma_index_info (i.name, nullif ('#', '')) p, pragma_table_info ('%', nullif ('#', '')) c"
          " WHERE i.\"unique\" AND (c.cid = p.cid OR p.cid < 0 OR i.partial)"
          " UNION SELECT name FROM pragma_table_info ('%', nullif ('#', '')) WHERE pk"
          " UNION SELECT NULL FROM pragma_foreign_key_list ('%', nullif ('#', ''))"
          " WHERE \"table\" = '%' COLLATE NOCASE",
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
  .one_row = "DUAL", .read_only = "START TRANSACTION READ ONLY",                                             \
  .bound_waits = "SET lock_wait_timeout = LEAST(@@lock_wait_timeout, 20),"                                   \
                 " innodb_lock_wait_timeout = LEAST(@@innodb_lock_wait_timeout, 20)",                        \
  .ties =                                                                                                    \
      "SELECT IF(referenced_table_name IS NULL, column_name, NULL) FROM information_schema.key_column_usage" \
      " WHERE table_schema = COALESCE(NULLIF('#', ''), DATABASE()) AND table_name = '%'"                     \
      " AND COALESCE(referenced_table_name = table_name, TRUE)",                                             \
  TYPES ("LONGTEXT", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(65,30)", \
         "DATE", "DATETIME(6)", "LONGBLOB"),                                                                 \
  .sized_string = "VARCHAR", .most_characters = 255, .sized_bytes = "VARBINARY", .most_bytes = 255,          \
  .sized_decimal = "DECIMAL", .most_digits = 65, .most_scale = 30, .key_size = 255,                          \
  .table_options = " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4"

static const MrSqlDialect mariadb = { .product = "MariaDB",
                                      MYSQL,
                                      .key_collation = " COLLATE utf8mb4_nopad_bin" };
static const MrSqlDialect mysql = { .product = "MySQL", MYSQL, .key_collation = " COLLATE utf8mb4_0900_bin" };

/* Some errors end the transaction, and ODBC then begins the next without a word. Going back to a savepoint
 * after each error finds that out. Its TINYINT has no sign. */
static const MrSqlDialect sql_server = {
  .product = "Microsoft SQL Server",
  .quotes = "[]",
  .savepoint = "SAVE TRANSACTION",
  .roll_back_to = "ROLLBACK TRANSACTION",
  .errors_abort = TRUE,
  .truncate = "TRUNCATE TABLE @",
  .bound_waits = "SET LOCK_TIMEOUT 20000",
  TYPES ("NVARCHAR(MAX)", "BIT", "SMALLINT", "SMALLINT", "INT", "BIGINT", "REAL", "FLOAT", "DECIMAL(38,10)",
         "DATE", "DATETIME2(6)", "VARBINARY(MAX)"),
  .sized_string = "NVARCHAR",
  .most_characters = 4000,
  .sized_bytes = "VARBINARY",
  .most_bytes = 8000,
  DECIMALS (38, 38),
  .key_size = 225,
  .key_collation = " COLLATE Latin1_General_100_BIN2",
};

#define SYBASE                                                                                               \
  .quotes = "[]", .ddl_commits = TRUE, .truncate = "TRUNCATE TABLE @",                                       \
  TYPES ("UNIVARCHAR(500)", "TINYINT", "SMALLINT", "SMALLINT", "INT", "BIGINT", "REAL", "DOUBLE PRECISION",  \
         "DECIMAL(38,10)", "DATE", "BIGDATETIME", "IMAGE"),                                                  \
  .sized_string = "UNIVARCHAR", .most_characters = 8000, DECIMALS (38, 38), .key_size = 255

static const MrSqlDialect sybase = { .product = "Adaptive Server", SYBASE };
static const MrSqlDialect sybase_by_freetds = { .product = "ASE", SYBASE };

/* A CLOB cannot be compared, so text of unknown length gets the longest VARCHAR2. */
static const MrSqlDialect oracle = {
  .product = "Oracle",
  .read_only = "SET TRANSACTION READ ONLY",
  .no_scripts = TRUE,
  .quotes = "\"\"",
  .folds_up = TRUE,
  SAVEPOINTS,
  .defers = TRUE,
  .ddl_commits = TRUE,
  .truncate = "TRUNCATE TABLE @",
  .one_row = "DUAL",
  TYPES ("VARCHAR2(4000)", "NUMBER(1)", "NUMBER(3)", "NUMBER(5)", "NUMBER(10)", "NUMBER(19)", "BINARY_FLOAT",
         "BINARY_DOUBLE", "NUMBER", "DATE", "TIMESTAMP(6)", "BLOB"),
  .sized_string = "NVARCHAR2",
  .most_characters = 2000,
  .sized_bytes = "RAW",
  .most_bytes = 2000,
  DECIMALS (38, 38),
  .key_size = 255,
};

/* Its TRUNCATE must be the first statement of a transaction, and cannot be rolled back. */
static const MrSqlDialect db2 = {
  .product = "DB2",
  .no_scripts = TRUE,
  .quotes = "\"\"",
  .folds_up = TRUE,
  SAVEPOINTS,
  .savepoint_end = " ON ROLLBACK RETAIN CURSORS",
  .release = "RELEASE SAVEPOINT",
  .truncate = "DELETE FROM @",
  .one_row = "SYSIBM.SYSDUMMY1",
  TYPES ("VARCHAR(4000)", "SMALLINT", "SMALLINT", "SMALLINT", "INTEGER", "BIGINT", "REAL", "DOUBLE",
         "DECIMAL(31,10)", "DATE", "TIMESTAMP", "BLOB"),
  .sized_string = "VARCHAR",
  .most_characters = 8000,
  .counts_bytes = TRUE,
  DECIMALS (31, 31),
  .key_size = 60,
};

static const MrSqlDialect snowflake = {
  .product = "Snowflake",
  .no_scripts = TRUE,
  .quotes = "\"\"",
  .folds_up = TRUE,
  .backslashes = TRUE,
  .dollars = TRUE,
  .ddl_commits = TRUE,
  .truncate = "TRUNCATE TABLE @",
  TYPES ("VARCHAR", "BOOLEAN", "SMALLINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "FLOAT", "NUMBER(38,10)",
         "DATE", "TIMESTAMP_NTZ(6)", "BINARY"),
  .sized_string = "VARCHAR",
  .most_characters = 16777216,
  DECIMALS (38, 37),
};

/* Its TRUNCATE commits, unlike its other definitions. */
static const MrSqlDialect redshift = {
  .product = "Redshift",
  .quotes = "\"\"",
  .backslashes = TRUE,
  .dollars = TRUE,
  .errors_abort = TRUE,
  .truncate = "DELETE FROM @",
  TYPES ("varchar(65535)", "boolean", "smallint", "smallint", "integer", "bigint", "real", "double precision",
         "decimal(38,10)", "date", "timestamptz", "varbyte"),
  .sized_string = "varchar",
  .most_characters = 16383,
  .counts_bytes = TRUE,
  DECIMALS (38, 37),
};

static const MrSqlDialect vertica = {
  .product = "Vertica",
  .quotes = "\"\"",
  .dollars = TRUE,
  SAVEPOINTS,
  .release = "RELEASE SAVEPOINT",
  .ddl_commits = TRUE,
  .truncate = "TRUNCATE TABLE @",
  TYPES ("VARCHAR(65000)", "BOOLEAN", "INT", "INT", "INT", "INT", "FLOAT", "FLOAT", "NUMERIC(65,30)", "DATE",
         "TIMESTAMP", "VARBINARY(65000)"),
  .sized_string = "VARCHAR",
  .most_characters = 16250,
  .counts_bytes = TRUE,
  DECIMALS (1024, 1024),
};

#define ACCESS                                                                                               \
  .quotes = "[]", .ddl_commits = TRUE, .truncate = "DELETE FROM @",                                          \
  TYPES ("LONGTEXT", "BIT", "SMALLINT", "SMALLINT", "INTEGER", "DECIMAL(19,0)", "REAL", "DOUBLE",            \
         "DECIMAL(28,10)", "DATETIME", "DATETIME", "LONGBINARY"),                                            \
  .sized_string = "VARCHAR", .most_characters = 255, DECIMALS (28, 28), .key_size = 255

static const MrSqlDialect jet = { .product = "ACCESS", ACCESS };
static const MrSqlDialect jet_by_mdbtools = { .product = "MDBTOOLS", ACCESS };

#define STANDARD(text, timestamp)                                                                            \
  .quotes = "\"\"", .ddl_commits = TRUE, .no_scripts = TRUE, .truncate = "DELETE FROM @",                    \
  TYPES (text, "BOOLEAN", "SMALLINT", "SMALLINT", "INTEGER", "BIGINT", "REAL", "DOUBLE PRECISION",           \
         "DECIMAL(31,10)", "DATE", timestamp, "BLOB"),                                                       \
  .sized_string = "VARCHAR", DECIMALS (31, 31), .key_size = 255

static const MrSqlDialect informix = { .product = "Informix",
                                       STANDARD ("LVARCHAR", "DATETIME YEAR TO FRACTION(5)"),
                                       .most_characters = 255 };
static const MrSqlDialect standard = { STANDARD ("VARCHAR(4000)", "TIMESTAMP"), .most_characters = 4000,
                                       .folds_up = TRUE };

const MrSqlDialect *
mr_sql_dialect (const char *product)
{
  static const MrSqlDialect *const known[] = { &postgresql, &sqlite,          &mariadb,           &mysql,
                                               &sql_server, &sybase,          &sybase_by_freetds, &oracle,
                                               &db2,        &snowflake,       &redshift,          &vertica,
                                               &jet,        &jet_by_mdbtools, &informix };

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

char *
mr_sql_split_table (const MrSqlDialect *dialect, const char *table, char **schema)
{
  char *name = take_part (dialect, &table);

  *schema = g_strdup ("");
  while (*table++) {
    g_free (*schema);
    *schema = name;
    name = take_part (dialect, &table);
  }
  return name;
}

static gboolean
append_sized (GString *sql, const char *type, gint32 size, gint32 most, gint32 unit)
{
  if (!type || size == MR_UNSET || size > most)
    return FALSE;
  g_string_append_printf (sql, "%s(%d)", type, MAX (size, 1) * unit);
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
            ? append_sized (sql, dialect->sized_string, size, must_be_sized ? size : dialect->most_characters,
                            dialect->counts_bytes ? 4 : 1)
        : type == MR_TYPE_BYTES
            ? append_sized (sql, dialect->sized_bytes, size, must_be_sized ? size : dialect->most_bytes, 1)
            : type == MR_TYPE_DECIMAL && append_decimal (dialect, sql, field)))
    g_string_append (sql, dialect->types[type]);
  if (is_key && type == MR_TYPE_STRING && dialect->key_collation)
    g_string_append (sql, dialect->key_collation);
}
