/* A table as a whole: finding out its columns, and making or emptying it. The session is locked. */
#pragma once

#include "formats/sql/session.h"

typedef enum { MR_SQL_WRITE_ALWAYS, MR_SQL_WRITE_INSERT, MR_SQL_WRITE_UPDATE, MR_SQL_WRITE_NEVER } MrSqlWrite;

/* One of the table's columns as the job sees it. */
typedef struct {
  const char *name;
  const MrField *field;   /* of its values, or NULL if `sql` needs none */
  guint input;            /* the number of that column */
  const char *definition; /* in place of the field's type; or NULL */
  const char *sql;        /* what is stored, with ? for the value; or NULL */
  MrSqlWrite write;
} MrSqlTarget;

typedef struct {
  const guint *targets;
  guint count;
} MrSqlIndex;

typedef struct {
  const char *table; /* as the job names it */
  const MrSqlTarget *targets;
  guint n_targets;
  const guint *keys; /* numbers of targets */
  guint n_keys;

  /* For a table that is made. */
  MrSqlIndex primary, unique;
  const char *definitions_for; /* the scheme of the only database that takes them, or NULL for any */
} MrSqlLayout;

gboolean mr_sql_layout_has_key (const MrSqlLayout *layout, guint target);

/* The table's name as SQL. */
char *mr_sql_table_name (const MrSqlSession *session, const char *table, GError **error);

/* Gives MrSqlColumns, of which there are none if the user may not see them. */
GArray *mr_sql_table_describe (MrSqlSession *session, const char *table, gboolean *can_undo, GError **error);

typedef enum {
  MR_SQL_TABLE_NONE,
  MR_SQL_TABLE_CREATE,
  MR_SQL_TABLE_CREATE_IF_MISSING,
  MR_SQL_TABLE_REPLACE,
  MR_SQL_TABLE_DROP_AND_CREATE,
  MR_SQL_TABLE_TRUNCATE,
  MR_SQL_TABLE_CLEAR,
} MrSqlTableAction;

/* In that order, and ending in NULL. */
extern const char *const mr_sql_table_action_names[];

/* In the owner's unit, if the database can. If not, it sets `committed` if earlier changes had to be. */
gboolean mr_sql_table_act (MrSqlSession *session, gconstpointer owner, const MrSqlLayout *layout,
                           MrSqlTableAction action, gboolean *committed, GError **error);

/* Says whether inserts may set the table's identity column. Only SQL Server and Sybase need to be told. */
gboolean mr_sql_table_open_identity (MrSqlSession *session, const char *table, gboolean opens,
                                     GError **error);
