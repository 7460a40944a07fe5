/* What an MrSqlDimension holds. For dimension.c, members.c and versions.c only. */
#pragma once

#include "engine/store/keys.h"
#include "formats/sql/dimension.h"
#include "formats/sql/sieve.h"
#include "formats/sql/statement.h"

/* One of the table's columns. Values that are compared have the type that the table has for them, so that the
 * input's 1.5 and "1.5" both equal its 1.50. */
typedef struct {
  MrSqlRole role;
  gboolean is_given; /* by the input */
  MrField *field;    /* of its values in memory; NULL if it has none */
  MrSqlBinder *binder;
  MrSqlReader *reader;       /* of the table's values; NULL if they are not read */
  MrSqlBinder *given_binder; /* for one that is compared: the input's values to what would be stored */
} MrSqlAttribute;

struct MrSqlDimension {
  MrSqlSession *session;
  const MrSqlDimensionPlan *plan;
  char *table;     /* quoted */
  guint width;     /* of these two */
  GArray *columns; /* of MrSqlColumn; and then the marker's once more */
  MrSqlAttribute *attributes;
  int places[MR_N_ROLES]; /* the last attribute that has each role, or MR_UNSET */
  int marker;             /* without a surrogate key, what tells a member's rows apart; or MR_UNSET */
  MrKeys *keys;

  MrSqlStatement *insertion, *revision, *overwriting; /* the last two may be NULL */
  MrSqlSieve sieve;
  MrArena *arena, *scratch; /* for one attempt, and for one fetch */
  gboolean knows_surrogate;
  gint64 last_surrogate;
};

/* One row of the table. */
typedef struct MrSqlVersion MrSqlVersion;
struct MrSqlVersion {
  MrValue *values;
  MrSqlVersion *earlier; /* among those that are new */
};

typedef struct {
  guint32 row;           /* the first of the input that has its key */
  MrSqlVersion *current; /* or NULL */
  MrSqlVersion *stored;  /* the one that was current in the table, or NULL */
  MrValue marker;        /* that one's, as it was read */
  gboolean is_revised;   /* that one has changed */
  MrSqlVersion *latest;  /* of those that are new, or NULL */
  guint64 n_stored, n_new;
  gint64 last_version;
  gboolean is_overwritten; /* in all its stored rows */
} MrSqlMember;

/* A run of the input's rows. */
typedef struct {
  MrSqlDimension *dimension;
  const MrSqlChanges *changes;
  const guint32 *rows;
  guint32 count;

  MrSqlMember *members;
  guint32 n_members;
  guint32 *member_of; /* for each of the rows */

  gint64 last_surrogate;
  guint64 inserted, updated;
} MrSqlRound;

static inline gboolean
mr_sql_keeps_history (const MrSqlDimension *dimension)
{
  return dimension->places[MR_ROLE_END] != MR_UNSET || dimension->places[MR_ROLE_ACTIVE] != MR_UNSET;
}

/* members.c: finds the members of the rows, and what the table has of them. It may shorten the run. */
gboolean mr_sql_find_members (MrSqlRound *round, GError **error);

/* members.c: sets `last_surrogate` of the dimension. */
gboolean mr_sql_find_last_surrogate (MrSqlDimension *dimension, GError **error);

/* versions.c: plays the rows through, and writes the outcome. */
gboolean mr_sql_write_versions (MrSqlRound *round, GError **error);

/* A row's refusal. Gives FALSE. */
#define mr_sql_refuse(error, ...) (g_set_error ((error), MR_SQL_ERROR, MR_SQL_REFUSED, __VA_ARGS__), FALSE)
