/* What session.c and transaction.c share. */
#pragma once

#include "formats/sql/session.h"

#include <uv.h>

typedef struct {
  gconstpointer owner;
  gboolean is_first; /* it began the transaction, and so needs no savepoint */
  gboolean had_changes;
} Unit;

/* The savepoint of attempts is released only when the next one is due, which saves a round trip. */
typedef enum { MARK_NONE, MARK_PASSED, MARK_HERE } Mark;

struct MrSqlSession {
  MrAddress *address;
  GStrv options;
  char *name, *time_zone;
  MrSqlSettings settings;
  MrSqlLogin login;
  const MrSqlDriver *driver;
  const MrSqlDialect *dialect;
  void *connection;
  uv_mutex_t lock;
  guint users;
  gint64 left; /* when the last user did */

  GArray *units;
  _Atomic gboolean has_changes;
  gboolean has_state;
  gboolean has_rival, bounds_waits; /* a rollback may take the bound back */
  Mark mark;
  char *failure;         /* why the transaction is gone, or the connection */
  gboolean is_lost;      /* the connection is */
  _Atomic gboolean ends; /* a commit or rollback is under way, which a stop does not interrupt */

  /* The current attempt. */
  MrSqlWork work;
  gboolean was_in_transaction, is_marked;
  void (*finish) (void *data, gboolean is_wanted);
  void *finish_data;
};

static inline void
vacate (MrSqlSession *self, gboolean is_wanted)
{
  void (*finish) (void *, gboolean) = self->finish;

  self->finish = NULL;
  if (finish)
    finish (self->finish_data, is_wanted);
}

static inline void
forget_transaction (MrSqlSession *self)
{
  g_array_set_size (self->units, 0);
  self->has_changes = FALSE;
  self->mark = MARK_NONE;
}

static inline gboolean
in_transaction (const MrSqlSession *self)
{
  return !self->is_lost && self->driver->in_transaction (self->connection);
}
