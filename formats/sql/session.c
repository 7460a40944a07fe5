/* The life of a session's connection. */
#include "engine/io/folders.h"
#include "formats/sql/connect.h"
#include "formats/sql/session-private.h"

/* Before a connection that has been idle for longer is used, it is asked whether it still works. */
enum { TRUSTED_MICROSECONDS = G_USEC_PER_SEC };

static gboolean
goes_on (void *data, GError **error)
{
  const MrSqlSession *self = data;

  return self->ends || mr_cancel_check (self->settings.cancel, error);
}

MrSqlSession *
mr_sql_session_new (MrAddress *address, MrSqlSettings settings, GError **error)
{
  g_autoptr (MrSqlSession) self = g_atomic_rc_box_new0 (MrSqlSession);

  uv_mutex_init (&self->lock);
  self->address = address;
  self->settings = settings;
  self->time_zone = g_strdup (settings.time_zone);
  self->units = g_array_new (FALSE, FALSE, sizeof (Unit));
  self->name = g_strv_contains (mr_sql_file_schemes, address->scheme) ? g_strdup (address->path)
                                                                      : mr_address_show (address);
  if (!(self->driver = mr_sql_driver_for (address, error))
      || !(self->options = mr_address_options (address, error)))
    return NULL;
  self->login =
      (MrSqlLogin){ address,      (const char *const *) self->options, self->time_zone, .goes_on = goes_on,
                    .data = self, .make_folders = mr_make_folders };
  return g_steal_pointer (&self);
}

static void
disconnect (MrSqlSession *self)
{
  vacate (self, FALSE);
  g_clear_pointer (&self->connection, self->driver->disconnect);
  g_clear_pointer (&self->failure, g_free);
  forget_transaction (self);
  self->is_lost = self->has_state = self->bounds_waits = FALSE;
}

static void
session_clear (gpointer data)
{
  MrSqlSession *self = data;

  if (self->connection)
    disconnect (self);
  uv_mutex_destroy (&self->lock);
  mr_address_free (self->address);
  g_strfreev (self->options);
  g_free (self->name);
  g_free (self->time_zone);
  g_array_unref (self->units);
}

MrSqlSession *
mr_sql_session_ref (MrSqlSession *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
mr_sql_session_unref (MrSqlSession *self)
{
  g_atomic_rc_box_release_full (self, session_clear);
}

static gboolean
should_reconnect (const MrSqlSession *self)
{
  if (self->users || self->finish || self->has_changes || (self->has_state && self->settings.keeps_state))
    return FALSE;
  return self->is_lost
         || (self->driver->ping && g_get_monotonic_time () - self->left > TRUSTED_MICROSECONDS
             && !self->driver->ping (self->connection));
}

static gboolean
begin_reading (MrSqlSession *self, GError **error)
{
  guint64 changed = 0;

  if (self->driver->one_writer
      || (self->driver->transact (self->connection, MR_SQL_BEGIN, error)
          && (!self->dialect->read_only
              || self->driver->execute (self->connection, self->dialect->read_only, &changed, error))))
    return TRUE;
  g_prefix_error (error, "%s: cannot begin a transaction that only reads: ", self->name);
  disconnect (self);
  return FALSE;
}

gboolean
mr_sql_session_join (MrSqlSession *self, gboolean creates, GError **error)
{
  if (self->connection && should_reconnect (self))
    disconnect (self);
  if (!self->connection) {
    self->login.only_reads = self->settings.only_reads;
    self->login.creates = creates && !self->settings.only_reads;
    if (!(self->connection = self->driver->connect (&self->login, error))) {
      if (error)
        mr_address_censor (self->address, *error);
      g_prefix_error (error, "%s: cannot connect: ", self->name);
      return FALSE;
    }
    self->dialect = mr_sql_dialect (self->driver->product (self->connection));
    if (self->settings.only_reads && !begin_reading (self, error))
      return FALSE;
  }
  self->users++;
  return TRUE;
}

void
mr_sql_session_leave (MrSqlSession *self)
{
  if (--self->users)
    return;
  self->left = g_get_monotonic_time ();
  /* A database that is a file may be in memory, and has no server whose other users a setting could reach. */
  if (!self->has_changes && !self->settings.keeps_state
      && (self->is_lost || (self->has_state && !self->driver->one_writer)))
    disconnect (self);
}

void
mr_sql_session_lock (MrSqlSession *self)
{
  uv_mutex_lock (&self->lock);
}

void
mr_sql_session_unlock (MrSqlSession *self)
{
  uv_mutex_unlock (&self->lock);
}

const char *
mr_sql_session_name (const MrSqlSession *self)
{
  return self->name;
}

const MrAddress *
mr_sql_session_address (const MrSqlSession *self)
{
  return self->address;
}

const MrSqlDriver *
mr_sql_session_driver (const MrSqlSession *self)
{
  return self->driver;
}

const MrSqlDialect *
mr_sql_session_dialect (const MrSqlSession *self)
{
  return self->dialect;
}

void *
mr_sql_session_connection (const MrSqlSession *self)
{
  return self->connection;
}

void
mr_sql_session_mark (const MrSqlSession *self, GString *sql, guint number)
{
  if (self->driver->numbers_markers)
    g_string_append_printf (sql, "$%u", number + 1);
  else
    g_string_append_c (sql, '?');
}

void
mr_sql_session_occupy (MrSqlSession *self, void (*finish) (void *data, gboolean is_wanted), void *data)
{
  self->finish = finish;
  self->finish_data = data;
}

void
mr_sql_session_vacate (MrSqlSession *self)
{
  vacate (self, TRUE);
}

void
mr_sql_session_expect_rival (MrSqlSession *self)
{
  self->has_rival = TRUE;
  if (self->driver->one_writer)
    vacate (self, TRUE);
}

gboolean
mr_sql_session_has_rival (const MrSqlSession *self)
{
  return self->has_rival;
}

gboolean
mr_sql_session_is_busy (const MrSqlSession *self)
{
  return self->connection && (self->users || self->finish || in_transaction (self));
}
