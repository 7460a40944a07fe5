/* How the databases differ, as far as Talend's components go. */
#include "jobs/talend/database/database.h"

#define MYSQL                                                                                                \
  .scheme = "mysql", .port = "3306",                                                                         \
  .types = "Date=DATETIME Boolean=BIT Byte=TINYINT Float=FLOAT byte[]=BLOB", .any_text = "TEXT",             \
  .quotes_tables = TRUE
#define POSTGRESQL(scheme_, port_)                                                                           \
  .scheme = (scheme_), .port = (port_), .types = "BigDecimal=NUMERIC byte[]=BYTEA", .any_text = "VARCHAR",   \
  .has_schemas = TRUE, .quotes_tables = TRUE
#define ORACLE                                                                                               \
  .scheme = "oracle", .port = "1521", .types = "String=VARCHAR2 Date=DATE Long=NUMBER Boolean=SMALLINT",     \
  .has_schemas = TRUE

static const MrTalendProduct products[] = {
  { "JDBC", .aliases = "JDBC" },
  { "Mysql", MYSQL, .aliases = "MYSQL" },
  { "AmazonMysql", MYSQL },
  { "AmazonAurora", MYSQL },
  { "SingleStore", MYSQL },
  { "Postgresql", POSTGRESQL ("postgresql", "5432"), .aliases = "POSTGRE POSTGRESQL" },
  { "PostgresPlus", POSTGRESQL ("postgresql", "5432"), .aliases = "POSTGREPLUS" },
  { "Greenplum", POSTGRESQL ("postgresql", "5432"), .aliases = "GREENPLUM" },
  { "Redshift", POSTGRESQL ("redshift", "5439"), .aliases = "REDSHIFT" },
  { "ParAccel", POSTGRESQL ("redshift", "5439") },
  { "Oracle", ORACLE, .aliases = "DBORACLE ORACLE" },
  { "AmazonOracle", ORACLE },
  { "MSSql", "sqlserver", "1433", "MSSQL", "Date=DATETIME Boolean=BIT byte[]=VARBINARY", "VARCHAR(MAX)",
    .has_schemas = TRUE },
  { "AzureSynapse", "sqlserver", "1433", NULL, "Date=DATETIME Boolean=BIT byte[]=VARBINARY",
    .has_schemas = TRUE },
  { "SQLDWH", "sqlserver", "1433", NULL, "Date=DATETIME Boolean=BIT byte[]=VARBINARY", .has_schemas = TRUE },
  { "Sybase", "sybase", "2648", "SYBASE", "Date=DATETIME Boolean=BIT", .has_schemas = TRUE },
  { "SQLite", "sqlite", .aliases = "SQLITE", .any_text = "TEXT", .quotes_tables = TRUE },
  { "Access", "access", .aliases = "ACCESS", .types = "Date=DATE Boolean=YESNO Long=INTEGER",
    .any_text = "MEMO" },
  { "DB2", "db2", "50000", "DB2", .has_schemas = TRUE },
  { "AS400", "as400", .aliases = "AS400" },
  { "Snowflake", "snowflake", .aliases = "SNOWFLAKE", .any_text = "VARCHAR" },
  { "Vertica", "vertica", "5433", "VERTICA", .has_schemas = TRUE },
  { "Teradata", "teradata", .aliases = "TERADATA", .types = "Boolean=BYTEINT" },
  { "Netezza", "netezza", "5480", .aliases = "NETEZZA" },
  { "Informix", "informix", "1533", "INFORMIX", .has_schemas = TRUE },
  { "Firebird", "firebird", "3050", .aliases = "FIREBIRD" },
  { "EXA", "exasol", "8563", .aliases = "EXASOL" },
  { "SAPHana", "hana", "30015", "SAPHANA", .has_schemas = TRUE },
  { "DB", "odbc", .aliases = "ODBC" },
};

/* The longest name that the kind has after its `t`. */
static const MrTalendProduct *
find_product (const char *kind)
{
  const MrTalendProduct *best = NULL;

  for (const MrTalendProduct *product = products; *kind && product < products + G_N_ELEMENTS (products);
       product++)
    if (g_str_has_prefix (kind + 1, product->name) && (!best || strlen (product->name) > strlen (best->name)))
      best = product;
  return best;
}

const MrTalendProduct *
mr_talend_product (const MrTalendStep *step)
{
  if (!g_str_equal (step->kind, "tCreateTable"))
    return find_product (step->kind);
  for (const MrTalendProduct *product = products; product < products + G_N_ELEMENTS (products); product++)
    if (product->aliases && mr_talend_mentions (product->aliases, mr_talend_value (step->element, "DBTYPE")))
      return product;
  return NULL;
}

const char *
mr_talend_generic_kind (const char *kind, MrArena *arena)
{
  const MrTalendProduct *product = find_product (kind);

  if (g_str_equal (kind, "tDBSQLRow"))
    return "tDBRow";
  return product ? mr_arena_printf (arena, "tDB%s", kind + 1 + strlen (product->name)) : kind;
}

/* CREATE TABLE */

static const char *
listed_type (MrTalendStep *step, const char *list, const char *java)
{
  const char *key = mr_talend_printf (step, " %s=", java),
             *at = strstr (mr_talend_printf (step, " %s", list ? list : ""), key);

  return at ? mr_talend_printf (step, "%.*s", (int) strcspn (at + strlen (key), " "), at + strlen (key))
            : NULL;
}

static const char *
type_name (MrTalendStep *step, const MrTalendColumn *column)
{
  static const char usual[] =
      "String=VARCHAR Integer=INT Long=BIGINT Short=SMALLINT Byte=SMALLINT Float=REAL "
      "Boolean=BOOLEAN Character=CHAR BigDecimal=DECIMAL Date=TIMESTAMP byte[]=BLOB "
      "Object=VARCHAR";
  const char *type = mr_talend_attribute (column->element, "sourceType");

  if (*type)
    return type;
  type = listed_type (step, mr_talend_product (step)->types, column->type);
  type = type ? type : listed_type (step, usual, column->type);
  return type ? type : "DOUBLE PRECISION";
}

static gboolean
is_among (const char *list, const char *type)
{
  g_autofree char *word = g_strdup_printf (",%s,", type);
  g_autofree char *upper = g_ascii_strup (word, -1);

  return strstr (list, upper) != NULL;
}

static const char *
sized_type (MrTalendStep *step, const MrTalendColumn *column, const char *type, gboolean is_key)
{
  enum { KEY_LENGTH = 255, LONG_LENGTH = 4000, SECOND_DIGITS = 6 };
  const MrTalendProduct *product = mr_talend_product (step);
  gboolean is_mysql = mr_talend_is_database (step, "mysql");
  int length = column->length, scale = MAX (column->precision, 0);

  if (is_among (",VARCHAR,VARCHAR2,NVARCHAR,NVARCHAR2,CHARACTER "
                "VARYING,UNIVARCHAR,VARGRAPHIC,VARBINARY,VARBYTE,RAW,",
                type)) {
    if (length <= 0 && !is_key && product->any_text && is_among (",VARCHAR,", type))
      return product->any_text;
    return mr_talend_printf (step, "%s(%d)", type, length > 0 ? length : is_key ? KEY_LENGTH : LONG_LENGTH);
  }
  if (length > 0 && is_among (",CHAR,CHARACTER,NCHAR,UNICHAR,BINARY,", type))
    return mr_talend_printf (step, "%s(%d)", type, length);
  if (length > 0 && length >= scale
      && (is_among (",DECIMAL,DEC,NUMERIC,NUMBER,", type) || (is_mysql && is_among (",FLOAT,DOUBLE,", type))))
    return mr_talend_printf (step, "%s(%d,%d)", type, length, scale);
  if (scale && scale <= SECOND_DIGITS
      && is_among (is_mysql ? ",TIMESTAMP," : ",DATETIME2,DATETIMEOFFSET,", type))
    return mr_talend_printf (step, "%s(%d)", type, scale);
  return type;
}

/* Either kind of quotes makes it text. It was pasted into a Java string, and may have escapes for that. */
static const char *
default_clause (MrTalendStep *step, const char *value)
{
  if (!value || g_str_equal (value, "\"\""))
    return "";

  gsize size = strlen (value);
  g_autofree char *inner = size > 1 && strchr ("\"'", *value) && strchr ("\"'", value[size - 1])
                               ? g_strdup_printf ("'%.*s'", (int) size - 2, value + 1)
                               : g_strdup (value);
  g_autoptr (GString) plain = g_string_new (inner);
  g_string_replace (plain, "\\\"", "\"", 0);
  g_string_replace (plain, "\\'", "'", 0);
  g_string_replace (plain, "${", "$${", 0);
  /* Studio keeps MySQL's default of a bit column so. */
  if (g_str_has_prefix (plain->str, "'b'"))
    g_string_erase (plain, 0, 1);
  return mr_talend_printf (step, " DEFAULT %s", plain->str);
}

const char *
mr_talend_definition (MrTalendStep *step, const MrTalendColumn *column, gboolean is_key)
{
  const char *type = type_name (step, column);
  gboolean numbers_itself = is_among (",SERIAL,BIGSERIAL,SMALLSERIAL,", type);

  return mr_talend_printf (step, "%s%s%s", sized_type (step, column, type, is_key),
                           numbers_itself ? "" : default_clause (step, column->fallback),
                           column->nullable ? "" : " NOT NULL");
}
