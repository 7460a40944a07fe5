#include "components/database/link.h"

#include "engine/data/zone.h"
#include "engine/run/shared.h"

/* What the database steps of a job know of each other. */
struct MrLinks {
  MrPool *pool;
  GHashTable *tables;            /* from the steps that write to what they write */
  GPtrArray *open;               /* of MrLink; it changes only while no other thread runs a stage */
  const MrSqlSession *committed; /* by the subjob that is ending, or NULL */
};

const MrParam mr_link_params[] = {
  { MR_INCLUDE (MrLinkParams, server, mr_server_params) },
  { .name = "connection",
    MR_TEXT (MrLinkParams, connection_id),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_STEP,
    .doc = "The id of a database-connection, in place of a URL." },
  { .name = "conversion",
    MR_CHOICE (MrLinkParams, is_lenient, MR_CHOICES ("exact", "lenient")),
    .fallback = "exact",
    .early = TRUE,
    .doc = "Whether a value that would be rounded or cut is a bad row, or is converted as by JDBC." },
  { .name = "stored-zone",
    MR_TEXT (MrLinkParams, stored_zone),
    .early = TRUE,
    .doc = "The time zone of the timestamps in columns that have none, by default the job's." },
  { .name = NULL },
};

static void *
links_make (MrStep *step)
{
  const MrLinks links = { mr_pool_of (step), g_hash_table_new (NULL, NULL), .open = g_ptr_array_new () };

  return g_memdup2 (&links, sizeof links);
}

static void
links_free (gpointer data)
{
  MrLinks *links = data;

  g_hash_table_unref (links->tables);
  g_ptr_array_unref (links->open);
  g_free (links);
}

static gboolean
bind_server (MrStep *step, MrLinkParams *params, GError **error)
{
  gboolean has_url = mr_step_written (step, "url") != NULL;

  if (has_url == (params->connection_id != NULL))
    return mr_fail (error, MR_ERROR_INVALID,
                    has_url
                        ? "it has both \"url\" and \"connection\"; give the URL to the database-connection"
                        : "it needs \"url\", or the \"connection\" of a database-connection");
  if (has_url)
    return mr_server_check (step, &params->server, error);
  params->connection = mr_pool_find_connection (step, params->connection_id, error);
  return params->connection != NULL;
}

static gboolean
set_conversion (MrStep *step, MrLinkParams *params, const char *stored_zone, GError **error)
{
  GTimeZone *zone = mr_env_settings (mr_step_env (step))->zone, *known = params->conversion.stored_zone;
  gboolean is_named = stored_zone && strcmp (stored_zone, "UTC") != 0;

  params->conversion = (MrSqlConversion){ params->is_lenient, zone, stored_zone ? NULL : zone };
  if (!is_named)
    return TRUE;

  g_autoptr (GTimeZone) named = mr_zone_new_named (stored_zone);
  if (!named)
    return mr_fail (error, MR_ERROR_INVALID,
                    "stored-zone: \"%s\" is unknown; use UTC, or a name such as Europe/Paris", stored_zone);
  /* A step that opens many times must not own one for each. */
  if (!known || !g_str_equal (g_time_zone_get_identifier (known), g_time_zone_get_identifier (named)))
    known = mr_step_own (step, g_steal_pointer (&named), (GDestroyNotify) g_time_zone_unref);
  params->conversion.stored_zone = known;
  return TRUE;
}

static gboolean
follow_server_zone (MrStep *step, GError **error)
{
  MrLinkParams *params = mr_step_params (step);
  const MrConnection *connection = params->connection ? mr_step_params (params->connection) : NULL;
  g_autofree char *zone = mr_server_zone (connection ? &connection->server : &params->server);

  return params->stored_zone || set_conversion (step, params, zone, error);
}

/* Two steps that may write the same rows must take turns as a loop over single rows would have them. */
static gboolean
has_rival (const MrStep *step, const MrLinks *links, const char *table)
{
  GHashTableIter each;
  gpointer other, its;

  g_hash_table_iter_init (&each, links->tables);
  while (g_hash_table_iter_next (&each, &other, &its))
    if (other != step && mr_step_flow (other) == mr_step_flow (step)
        && (!*table || !*(char *) its || g_ascii_strcasecmp (table, its) == 0))
      return TRUE;
  return FALSE;
}

gboolean
mr_link_bind (MrStep *step, const char *table, GError **error)
{
  static const MrSharedKind kind = { .make = links_make, .free = links_free };
  MrLinkParams *params = mr_step_params (step);

  params->links = mr_step_shared (step, &kind);
  if (table && has_rival (step, params->links, table))
    mr_step_change_state (step);
  if (table)
    g_hash_table_insert (params->links->tables, step, (char *) table);
  return bind_server (step, params, error) && set_conversion (step, params, params->stored_zone, error);
}

static MrSqlSession *
join_connection (const MrLinkParams *params, GError **error)
{
  MrSqlSession *session = mr_pool_session (params->links->pool, params->connection);

  if (!session)
    mr_fail (error, MR_ERROR_INVALID,
             "the connection %s is not open: its step has not run, or has failed, or it was closed",
             params->connection_id);
  return session && mr_sql_session_join (session, TRUE, error) ? session : NULL;
}

gboolean
mr_link_open (MrLink *link, MrStep *step, gboolean writes, GError **error)
{
  const MrLinkParams *params = mr_step_params (step);
  MrSqlSession *session = params->connection
                              ? join_connection (params, error)
                              : mr_pool_lend (params->links->pool, step, &params->server, writes, error);

  if (!session)
    return FALSE;
  *link = (MrLink){ .step = step, .session = mr_sql_session_ref (session) };
  g_ptr_array_add (params->links->open, link);
  mr_pool_find_rivals (params->links->pool, session);
  mr_sql_session_lock (session);

  gboolean ok = !writes || mr_sql_once_open (&link->once, step, session, error);
  mr_sql_session_unlock (session);
  return ok && follow_server_zone (step, error);
}

static gboolean
check_writer (const MrLink *link, GError **error)
{
  const MrLinkParams *params = mr_step_params (link->step);
  gconstpointer owner = mr_sql_session_owner (link->session);

  if (params->connection && mr_pool_session (params->links->pool, params->connection) != link->session)
    return mr_fail (error, MR_ERROR_INVALID, "the connection %s has been closed", params->connection_id);

  const char *rival =
      !owner && mr_sql_session_has_rival (link->session) && mr_sql_session_driver (link->session)->one_writer
          ? mr_pool_other_writer (params->links->pool, link->session)
          : NULL;
  if (rival)
    return mr_fail (
        error, MR_ERROR_INVALID,
        "%s has one writer at a time, and %s has not committed yet. Give the steps one database-connection",
        mr_sql_session_name (link->session), rival);
  return params->connection || !owner || owner == mr_step_subjob (link->step)
         || mr_fail (
             error, MR_ERROR_INVALID,
             "%s has one writer at a time, and the subjob around this one is writing to it. Give both "
             "steps one database-connection",
             mr_sql_session_name (link->session));
}

static gboolean
act_on_table (MrLink *link, GError **error)
{
  gboolean committed = FALSE;
  gboolean ok = check_writer (link, error)
                && mr_sql_table_act (link->session, mr_step_subjob (link->step), link->layout,
                                     link->table_action, &committed, error);

  if (!ok)
    g_prefix_error (error, "%s of %s: ", mr_sql_table_action_names[link->table_action], link->layout->table);
  link->table_action = MR_SQL_TABLE_NONE;
  link->has_committed |= committed;
  return ok;
}

gboolean
mr_link_ready_tables (MrLink *link, gboolean writes, GError **error)
{
  const GPtrArray *open = ((const MrLinkParams *) mr_step_params (link->step))->links->open;
  /* `clear` comes last, as the only one that every database can take back. */
  const MrSqlTableAction lasts[] = { writes ? MR_SQL_TABLE_TRUNCATE : MR_SQL_TABLE_CREATE_IF_MISSING,
                                     MR_SQL_TABLE_CLEAR };

  for (guint pass = 0; pass <= (guint) writes; pass++)
    for (guint i = 0; i < open->len; i++) {
      MrLink *other = open->pdata[i];

      if (other->session == link->session && mr_step_subjob (other->step) == mr_step_subjob (link->step)
          && other->table_action && other->table_action <= lasts[pass] && !act_on_table (other, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
mr_link_begin (MrLink *link, GError **error)
{
  return mr_link_ready_tables (link, TRUE, error) && check_writer (link, error)
         && mr_sql_session_begin (link->session, mr_step_subjob (link->step), error);
}

gboolean
mr_link_step_out (MrLink *link, GError **error)
{
  return mr_link_ready_tables (link, TRUE, error) && check_writer (link, error)
         && mr_sql_session_step_out (link->session, &link->has_committed, error);
}

gboolean
mr_link_prepare (MrStep *step, GError **error)
{
  MrLink *link = mr_step_state (step);

  ((const MrLinkParams *) mr_step_params (step))->links->committed = NULL;
  if (link->once.has_key && !link->once.is_repeat
      && !(mr_link_begin (link, error) && mr_sql_once_prepare (&link->once, step, link->session, error)))
    return FALSE;
  return mr_sql_session_verify (link->session, mr_step_subjob (step), error);
}

gboolean
mr_link_commit (MrStep *step, GError **error)
{
  const MrLink *link = mr_step_state (step);
  MrLinks *links = ((const MrLinkParams *) mr_step_params (step))->links;
  gboolean had_changes = mr_sql_session_has_changes (link->session);

  if (!mr_sql_session_keep (link->session, mr_step_subjob (step), error)) {
    if (links->committed)
      g_prefix_error (error, "%s has committed, but: ", mr_sql_session_name (links->committed));
    return FALSE;
  }
  if (had_changes && !mr_sql_session_has_changes (link->session))
    links->committed = link->session;
  return TRUE;
}

void
mr_link_close (MrLink *link)
{
  if (!link->session)
    return;
  if (link->has_committed)
    mr_step_note (link->step,
                  "the changes so far were committed, since the database commits a change to a table's "
                  "definition at once");
  g_ptr_array_remove (((const MrLinkParams *) mr_step_params (link->step))->links->open, link);
  mr_sql_session_undo (link->session, mr_step_subjob (link->step));
  mr_sql_session_leave (link->session);
  mr_sql_once_clear (&link->once);
  g_clear_pointer (&link->session, mr_sql_session_unref);
}
