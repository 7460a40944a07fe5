/* As much of SQL's spelling as it takes to put values into a statement safely. */
#pragma once

#include "formats/sql/session.h"

/* Stands for a value that is bound. It is no part of any UTF-8. */
#define MR_SQL_HOLE '\xFF'

typedef enum {
  MR_SQL_IN_CODE,
  MR_SQL_IN_STRING,
  MR_SQL_IN_NAME,
  MR_SQL_IN_COMMENT,
  MR_SQL_IN_BODY, /* a string in which nothing can be escaped, such as $$...$$ */
} MrSqlPlace;

typedef struct {
  MrSqlPlace place;
  const char *end;
  char closer;
  gboolean backslashes;
} MrSqlPiece;

/* The piece that starts at `at`, which is not the end: in code, a word or any other one byte. */
MrSqlPiece mr_sql_piece (const MrSqlDialect *dialect, const char *at);

/* Appends text so that it stays within a string or a name. */
void mr_sql_append_within (GString *sql, MrSqlPiece piece, MrText text);

typedef enum {
  MR_SQL_CHANGES_ROWS,
  MR_SQL_DEFINES, /* CREATE, DROP and their like, but not of what is temporary */
  MR_SQL_SETS,    /* it changes only the connection */
  MR_SQL_ALONE,   /* it cannot run in a transaction, or begins its own */
  MR_SQL_ANYTHING,
} MrSqlNature;

/* What goes to the driver in one call. */
typedef struct {
  char *sql;
  GArray *parameters; /* for each marker, the guint that numbers its value */
  MrSqlNature nature; /* of its first statement */
  gboolean is_one;    /* it has no other */
} MrSqlCommand;

/* Whether it is one statement that asks for rows, with no word in it that would store any. A function that it
 * calls may still do so. */
gboolean mr_sql_is_query (const MrSqlDialect *dialect, const MrSqlCommand *command);

/* Gives MrSqlCommands. The values are those of the holes in code, and then `n_questions` for question marks.
 * Without any the script stays whole, since only the database can tell where a procedure's body ends. */
GArray *mr_sql_commands (const MrSqlSession *session, const char *script, guint n_questions, GError **error);
