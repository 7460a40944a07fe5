/* How one database's SQL differs from another's. */
#pragma once

#include "engine/data/schema.h"

typedef struct {
  const char *product;  /* how the name that the driver gives starts, in any case */
  const char *quotes;   /* the two marks around a name */
  gboolean folds_up;    /* a plain name stands for its capitals */
  gboolean backslashes; /* in a string, one takes the meaning from the next character */
  gboolean dollars;     /* $$ and E' start strings */

  /* What comes before a savepoint's name. All are NULL if there are none, and `release` if they just lapse.
   */
  const char *savepoint, *roll_back_to, *release;
  const char *savepoint_end; /* what follows the name of a new one, or NULL */
  gboolean errors_abort;     /* a failed statement may spoil the transaction, unless it is rolled back */
  gboolean defers;           /* SET CONSTRAINTS checks those that wait for the commit */
  gboolean ddl_commits;      /* CREATE, DROP and TRUNCATE commit at once, with all that came before */
  gboolean no_scripts;       /* it takes one statement at a time */
  const char *read_only;     /* what makes a transaction that has just begun refuse changes, or NULL */
  const char *truncate;      /* with @ for the table */
  const char *one_row;       /* what a SELECT of no table needs, or NULL */
  const char *bound_waits;   /* from then on a wait for a lock ends after 20 seconds; or NULL */
  /* A query of the columns in a table's unique indexes, and of a null if it has a foreign key to itself. In
   * its strings, @ is the quoted table, # its schema or nothing, and % its name. NULL if there is none. */
  const char *ties;

  /* The column for each MrType up to bytes. That of a string, a decimal or bytes is for any size. */
  const char *types[MR_TYPE_BYTES + 1];
  /* The same with a size in brackets, up to so many characters, bytes or digits. */
  const char *sized_string, *sized_bytes, *sized_decimal;
  gint32 most_characters, most_bytes, most_digits, most_scale;
  const char *long_decimal; /* past `most_digits`, also with a size; or NULL */
  gint32 key_size;          /* of a key's string or bytes whose length is not known, if it needs one */
  gboolean counts_bytes;    /* the size of a string is in bytes of UTF-8 */
  /* What follows the type of a string that is a key, so that two keys are one only if they are equal; and
   * the columns of a table. Each may be NULL. */
  const char *key_collation, *table_options;
} MrSqlDialect;

/* Standard SQL for a product that is not known. */
const MrSqlDialect *mr_sql_dialect (const char *product);

/* A name in quotes, in exactly that spelling. */
void mr_sql_append_name (const MrSqlDialect *dialect, GString *sql, const char *name);

/* The spelling that a name would have if it were written without quotes, where that is in capitals. */
char *mr_sql_fold_name (const MrSqlDialect *dialect, const char *name);

/* A table as a job names it, `accounts`, `bank.accounts` or `"a.b"`, as SQL. NULL if there is no name in it.
 */
char *mr_sql_quote_table (const MrSqlDialect *dialect, const char *table);

/* Its bare name, and its schema or "". */
char *mr_sql_split_table (const MrSqlDialect *dialect, const char *table, char **schema);

/* A type that holds all the field's values, or as many as the database can. */
void mr_sql_append_type (const MrSqlDialect *dialect, GString *sql, const MrField *field, gboolean is_key);
