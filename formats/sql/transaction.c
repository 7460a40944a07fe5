/* A session's transaction, with its units and attempts. */
#include "engine/data/error.h"
#include "formats/sql/session-private.h"

#define ATTEMPT "millrace_attempt"

/* Failures */

static gboolean
ends_connection (const GError *error)
{
  return error->domain != MR_SQL_ERROR || error->code == MR_SQL_LOST;
}

static gboolean
may_be_deadlock (const MrSqlSession *self, const GError *error)
{
  return self->has_rival && g_error_matches (error, MR_SQL_ERROR, MR_SQL_LOCKED);
}

/* The transaction cannot go on. Its units stay, for their owners to undo. Gives FALSE. */
static gboolean
give_up (MrSqlSession *self, GError *error)
{
  self->is_lost |= ends_connection (error);
  if (may_be_deadlock (self, error))
    g_prefix_error (&error, "another connection of this job may hold the lock; if so, give the steps one "
                            "database-connection: ");
  if (error->domain == MR_SQL_ERROR)
    g_prefix_error (&error, self->is_lost ? "%s: the connection was lost: " : "%s: ", self->name);
  self->ends = TRUE;
  if (in_transaction (self) && !self->driver->transact (self->connection, MR_SQL_ROLLBACK, NULL))
    self->is_lost = TRUE;
  self->ends = FALSE;
  if (!self->failure)
    self->failure = g_strdup (error->message);
  return FALSE;
}

gboolean
mr_sql_session_has_failed (const MrSqlSession *self)
{
  return self->failure != NULL;
}

static gboolean
claim (MrSqlSession *self, GError **error)
{
  vacate (self, TRUE);
  if (!self->failure)
    return TRUE;
  return mr_cancel_check (self->settings.cancel, error)
         && mr_fail (error, MR_ERROR_IO, "%s%s",
                     self->has_changes ? "the changes since the last commit were rolled back: " : "",
                     self->failure);
}

/* A statement of our own, whose failure is the session's. */
static gboolean G_GNUC_PRINTF (3, 4) command (MrSqlSession *self, GError **error, const char *format, ...)
{
  GError *problem = NULL;
  guint64 changed = 0;
  va_list args;

  va_start (args, format);
  g_autofree char *sql = g_strdup_vprintf (format, args);
  va_end (args);
  if (self->driver->execute (self->connection, sql, &changed, &problem))
    return TRUE;
  give_up (self, problem);
  g_propagate_error (error, problem);
  return FALSE;
}

/* The whole transaction */

gboolean
mr_sql_session_has_changes (const MrSqlSession *self)
{
  return self->has_changes;
}

void
mr_sql_session_roll_back (MrSqlSession *self)
{
  if (!self->connection)
    return;
  vacate (self, TRUE);
  self->ends = TRUE;
  if (in_transaction (self) && !self->driver->transact (self->connection, MR_SQL_ROLLBACK, NULL)) {
    self->is_lost = TRUE;
    self->failure =
        self->failure ? self->failure : g_strdup_printf ("%s: the connection was lost", self->name);
  }
  self->ends = self->bounds_waits = FALSE;
  forget_transaction (self);
  if (!self->is_lost)
    g_clear_pointer (&self->failure, g_free);
}

gboolean
mr_sql_session_commit (MrSqlSession *self, GError **error)
{
  GError *problem = NULL;

  if (!self->connection || (self->failure && !self->has_changes && !self->units->len))
    return TRUE;
  if (!claim (self, error))
    return FALSE;
  self->ends = TRUE;

  gboolean ok = !in_transaction (self) || self->driver->transact (self->connection, MR_SQL_COMMIT, &problem);
  self->ends = FALSE;
  if (!ok) {
    self->is_lost = ends_connection (problem);
    mr_fail (error, MR_ERROR_IO,
             self->is_lost
                 ? "%s: outcome unknown: the connection was lost during the commit, so either all the "
                   "changes were made or none. Look at the tables before running the job again. (%s)"
                 : "%s: the commit failed, and nothing was changed: %s",
             self->name, problem->message);
    self->failure = self->is_lost ? g_strdup_printf ("%s: the connection was lost", self->name) : NULL;
    g_error_free (problem);
    mr_sql_session_roll_back (self);
  }
  forget_transaction (self);
  return ok;
}

gboolean
mr_sql_session_step_out (MrSqlSession *self, gboolean *committed, GError **error)
{
  *committed |= self->has_changes;
  return claim (self, error) && mr_sql_session_commit (self, error);
}

/* Units */

gconstpointer
mr_sql_session_owner (const MrSqlSession *self)
{
  return self->units->len ? g_array_index (self->units, Unit, self->units->len - 1).owner : NULL;
}

static const char *
savepoint_end (const MrSqlSession *self)
{
  return self->dialect->savepoint_end ? self->dialect->savepoint_end : "";
}

static gboolean
drop_mark (MrSqlSession *self, GError **error)
{
  gboolean had_one = self->mark != MARK_NONE;

  self->mark = MARK_NONE;
  return !had_one || !self->dialect->release || command (self, error, "%s " ATTEMPT, self->dialect->release);
}

gboolean
mr_sql_session_begin (MrSqlSession *self, gconstpointer owner, GError **error)
{
  GError *problem = NULL;

  if (!claim (self, error))
    return FALSE;
  if (mr_sql_session_owner (self) == owner)
    return TRUE;

  Unit unit = { owner, .is_first = !in_transaction (self), .had_changes = self->has_changes };
  if (unit.is_first && !self->driver->transact (self->connection, MR_SQL_BEGIN, &problem)) {
    give_up (self, problem);
    g_propagate_error (error, problem);
    /* Nothing was lost, so the next user may try again. */
    mr_sql_session_roll_back (self);
    return FALSE;
  }
  if (!unit.is_first && self->dialect->savepoint
      && !(drop_mark (self, error)
           && command (self, error, "%s millrace_%u%s", self->dialect->savepoint, self->units->len,
                       savepoint_end (self))))
    return FALSE;
  g_array_append_val (self->units, unit);
  return TRUE;
}

gboolean
mr_sql_session_verify (MrSqlSession *self, gconstpointer owner, GError **error)
{
  if (mr_sql_session_owner (self) != owner)
    return TRUE;
  if (!claim (self, error))
    return FALSE;
  return self->settings.is_manual || !self->dialect->defers
         || command (self, error, "SET CONSTRAINTS ALL IMMEDIATE");
}

static Unit
pop_unit (MrSqlSession *self)
{
  Unit unit = g_array_index (self->units, Unit, self->units->len - 1);

  g_array_set_size (self->units, self->units->len - 1);
  return unit;
}

static gboolean
release_unit (MrSqlSession *self, GError **error)
{
  self->mark = MARK_NONE;
  return !self->dialect->release
         || command (self, error, "%s millrace_%u", self->dialect->release, self->units->len);
}

gboolean
mr_sql_session_keep (MrSqlSession *self, gconstpointer owner, GError **error)
{
  if (mr_sql_session_owner (self) != owner)
    return TRUE;
  if (!self->settings.is_manual)
    return mr_sql_session_commit (self, error);
  return claim (self, error) && (pop_unit (self).is_first || release_unit (self, error));
}

void
mr_sql_session_undo (MrSqlSession *self, gconstpointer owner)
{
  if (mr_sql_session_owner (self) != owner)
    return;
  vacate (self, TRUE);

  Unit unit = pop_unit (self);
  self->has_changes = unit.had_changes;
  self->bounds_waits = FALSE;
  if (unit.is_first
      || (!unit.had_changes && !self->units->len && (self->failure || !self->dialect->savepoint))) {
    mr_sql_session_roll_back (self);
  } else if (!self->failure && self->dialect->savepoint) {
    if (command (self, NULL, "%s millrace_%u", self->dialect->roll_back_to, self->units->len))
      release_unit (self, NULL);
  } else if (!self->failure) {
    g_autoptr (GError) why = g_error_new_literal (MR_SQL_ERROR, MR_SQL_FAILED,
                                                  "a subjob failed, and the database has no savepoints");
    give_up (self, why);
  }
}

/* Attempts */

static gboolean
place_mark (MrSqlSession *self, GError **error)
{
  const MrSqlDialect *dialect = self->dialect;

  if (self->mark == MARK_HERE)
    return TRUE;
  if (self->mark == MARK_PASSED && dialect->errors_abort && dialect->release)
    return command (self, error, "%s " ATTEMPT "; %s " ATTEMPT, dialect->release, dialect->savepoint);
  return drop_mark (self, error)
         && command (self, error, "%s " ATTEMPT "%s", dialect->savepoint, savepoint_end (self));
}

static gboolean
bound_waits (MrSqlSession *self, GError **error)
{
  if (!self->has_rival || self->bounds_waits || !self->dialect->bound_waits)
    return TRUE;
  self->bounds_waits = TRUE;
  return command (self, error, "%s", self->dialect->bound_waits);
}

gboolean
mr_sql_session_enter (MrSqlSession *self, MrSqlWork work, GError **error)
{
  if (!claim (self, error) || !bound_waits (self, error))
    return FALSE;
  self->work = work;
  self->has_state |= (work & MR_SQL_SETS_STATE) != 0;
  self->was_in_transaction = in_transaction (self);
  self->is_marked = self->was_in_transaction && self->dialect->savepoint
                    && (self->dialect->errors_abort || !(work & MR_SQL_ATOMIC));
  if (self->is_marked && !place_mark (self, error))
    return FALSE;
  if (self->is_marked || self->mark)
    self->mark = MARK_PASSED;
  return TRUE;
}

static gboolean
undo_attempt (MrSqlSession *self, GError *error)
{
  g_autoptr (GError) problem = NULL;

  self->bounds_waits = FALSE;
  if (ends_connection (error) || may_be_deadlock (self, error)
      || (self->was_in_transaction && !in_transaction (self)))
    return give_up (self, error);
  if (!self->was_in_transaction) {
    mr_sql_session_roll_back (self); /* a script may have begun one */
  } else if (!self->is_marked) {
    if (self->dialect->errors_abort || !(self->work & MR_SQL_ATOMIC))
      give_up (self, error);
  } else if (command (self, &problem, "%s " ATTEMPT, self->dialect->roll_back_to)) {
    self->mark = MARK_HERE;
  } else {
    g_prefix_error (&error, "%s; after: ", problem->message);
  }
  return FALSE;
}

gboolean
mr_sql_session_exit (MrSqlSession *self, GError *error)
{
  if (error)
    return undo_attempt (self, error);
  /* A statement may commit by itself. */
  if (!in_transaction (self))
    forget_transaction (self);
  else
    self->has_changes |= (self->work & MR_SQL_CHANGES) != 0;
  return TRUE;
}

gboolean
mr_sql_session_attempt (MrSqlSession *self, MrSqlWork work, MrSqlWorker worker, void *data, GError **error)
{
  GError *problem = NULL;

  if (!mr_sql_session_enter (self, work, error))
    return FALSE;
  worker (data, &problem);
  if (mr_sql_session_exit (self, problem))
    return TRUE;
  g_propagate_error (error, problem);
  return FALSE;
}
