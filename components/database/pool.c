#include "components/database/pool.h"

#include "engine/run/preview.h"
#include "engine/run/shared.h"
#include "formats/sql/connect.h"
#include "formats/sql/jdbc.h"

/* A session and what it was made for. */
typedef struct {
  char *key;             /* all that tells one server and login from another */
  MrSqlSession *session; /* NULL once it is closed */
  /* Of a database-connection, which a shared one may outlive. */
  char *id, *share;
  MrUncommitted uncommitted;
} Entry;

struct MrPool {
  GPtrArray *all;    /* of Entry: those that are open, in the outermost job and its children */
  GHashTable *named; /* from this job's database-connection steps to their entries */
};

const MrParam mr_server_params[] = {
  { .name = "url",
    MR_URL (MrServer, url, mr_sql_file_schemes),
    .main = TRUE,
    .doc = "The database: sqlite:FILE, postgresql://USER@HOST:PORT/NAME, mariadb://..., mysql://... or "
           "odbc:STRING." },
  { MR_INCLUDE (MrServer, login, mr_login_params) },
  { .name = NULL },
};

static char *
own_url (const char *url, char **zone, GError **error)
{
  return g_str_has_prefix (url, "jdbc:") ? mr_sql_from_jdbc (url, zone, error) : g_strdup (url);
}

static MrAddress *
address_of (const MrServer *server, GError **error)
{
  g_autofree char *zone = NULL, *url = own_url (server->url, &zone, error);

  return url ? mr_login_address (&server->login, url, error) : NULL;
}

char *
mr_server_zone (const MrServer *server)
{
  char *zone = NULL;

  g_free (own_url (server->url ? server->url : "", &zone, NULL));
  return zone;
}

gboolean
mr_server_check (const MrStep *step, const MrServer *server, GError **error)
{
  const char *written = mr_step_written (step, "url");
  g_autofree char *start = mr_step_fixed_start (step, "url");
  gboolean may_change = strstr (written, "${") && (start || !mr_step_contexts_are_final (step));
  /* Then only what stands before the first expression is sure. */
  g_autofree char *sure =
      may_change ? g_strndup (written, strcspn (written, ":$") + 1) : g_strdup (server->url);

  /* The engine has reported a value that it could not work out. */
  if (!sure || (may_change && (!g_str_has_suffix (sure, ":") || g_str_equal (sure, "jdbc:"))))
    return TRUE;

  g_autofree char *zone = NULL, *url = own_url (sure, &zone, error);
  g_autoptr (MrAddress) address = url ? mr_address_parse (url, error) : NULL;
  if (!address)
    g_prefix_error (error, "url: ");
  return address && mr_sql_driver_for (address, error);
}

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->session, mr_sql_session_unref);
  g_free (entry->key);
  g_free (entry->id);
  g_free (entry->share);
}

static void
entry_unref (gpointer entry)
{
  g_rc_box_release_full (entry, entry_clear);
}

/* With TRUE, an error is a warning. */
static gboolean
entry_close (Entry *entry, gboolean failed, GError **error)
{
  g_autoptr (MrSqlSession) session = g_steal_pointer (&entry->session);

  if (!session || !mr_sql_session_has_changes (session))
    return TRUE;
  if (entry->uncommitted == MR_UNCOMMITTED_COMMIT && !failed)
    return mr_sql_session_commit (session, error);
  mr_sql_session_roll_back (session);
  mr_fail (error, MR_ERROR_INVALID, "%s: changes to %s were never committed, and are rolled back%s",
           entry->id, mr_sql_session_name (session),
           failed ? "" : ". Add a database-commit, or set auto-commit=\"true\"");
  return failed || entry->uncommitted == MR_UNCOMMITTED_DISCARD;
}

/* Closes all, and gives the worst outcome. */
static gboolean
close_each (const GPtrArray *entries, gboolean failed, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; i < entries->len; i++) {
    g_autoptr (GError) remark = NULL;
    gboolean closed = entry_close (entries->pdata[i], failed || !ok, &remark);

    if (remark && ok) {
      g_clear_error (error);
      g_propagate_error (error, g_steal_pointer (&remark));
    }
    ok &= closed;
  }
  return ok;
}

static void *
all_make (MrStep *step)
{
  return g_ptr_array_new_with_free_func (entry_unref);
}

static gboolean
all_end (void *thing, gboolean failed, GError **error)
{
  gboolean ok = close_each (thing, failed, error);

  g_ptr_array_set_size (thing, 0);
  return ok;
}

static void *
pool_make (MrStep *step)
{
  static const MrSharedKind all_kind = {
    .make = all_make, .free = (GDestroyNotify) g_ptr_array_unref, .end = all_end, .spans_jobs = TRUE
  };
  const MrPool pool = { mr_step_shared (step, &all_kind),
                        g_hash_table_new_full (NULL, NULL, NULL, entry_unref) };

  return g_memdup2 (&pool, sizeof pool);
}

static void
pool_free (gpointer data)
{
  g_hash_table_unref (((MrPool *) data)->named);
  g_free (data);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(Entry *const *) a)->id, (*(Entry *const *) b)->id);
}

static gboolean
pool_end (void *thing, gboolean failed, GError **error)
{
  const MrPool *pool = thing;
  g_autoptr (GPtrArray) own = g_ptr_array_new ();
  GHashTableIter each;

  g_hash_table_iter_init (&each, pool->named);
  for (gpointer entry; g_hash_table_iter_next (&each, NULL, &entry);)
    if (!((Entry *) entry)->share)
      g_ptr_array_add (own, entry);
  g_ptr_array_sort (own, compare_ids);

  gboolean ok = close_each (own, failed, error);
  for (guint i = 0; i < own->len; i++)
    g_ptr_array_remove (pool->all, own->pdata[i]);
  g_hash_table_remove_all (pool->named);
  return ok;
}

MrPool *
mr_pool_of (MrStep *step)
{
  static const MrSharedKind kind = { .make = pool_make, .free = pool_free, .end = pool_end };

  return mr_step_shared (step, &kind);
}

/* A job may also write +01 or +0100, which a database could take for seconds. */
static const char *
offset_name (GTimeZone *zone)
{
  g_autoptr (GDateTime) now = g_date_time_new_now (zone);
  g_autofree char *name = g_date_time_format (now, g_time_zone_get_offset (zone, 0) % 60 ? "%::z" : "%:z");

  return g_intern_string (name);
}

static const char *
zone_name (const MrStep *step)
{
  GTimeZone *zone = mr_env_settings (mr_step_env (step))->zone;
  const char *name = zone ? g_time_zone_get_identifier (zone) : "UTC";
  const char *folder = strstr (name, "zoneinfo/");

  if (*name == '+' || *name == '-' || g_str_equal (name, "Z"))
    return offset_name (zone);
  return folder ? folder + strlen ("zoneinfo/") : *name == '/' ? NULL : name;
}

static char *
key_of (const MrStep *step, const MrAddress *address)
{
  if (g_strv_contains (mr_sql_file_schemes, address->scheme))
    return g_canonicalize_filename (address->path, NULL);

  const char *parts[] = { address->scheme, address->user,  address->password, address->host,
                          address->path,   address->query, zone_name (step) };
  GString *key = g_string_new (NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    g_string_append_printf (key, "%zu:%s", parts[i] ? strlen (parts[i]) : 0, parts[i] ? parts[i] : "");
  g_string_append_printf (key, ":%d", address->port);
  return g_string_free (key, FALSE);
}

/* Takes over the address. */
static Entry *
entry_new (const MrStep *step, MrAddress *address, MrSqlSettings settings, GError **error)
{
  Entry *entry = g_rc_box_new0 (Entry);

  settings.time_zone = zone_name (step);
  settings.only_reads = mr_step_is_previewed (step);
  settings.cancel = mr_step_run_cancel (step);
  entry->key = key_of (step, address);
  if (!(entry->session = mr_sql_session_new (address, settings, error)))
    g_clear_pointer (&entry, entry_unref);
  return entry;
}

static gboolean
join (MrSqlSession *session, const MrServer *server, gboolean creates, GError **error)
{
  if (mr_sql_session_join (session, creates, error))
    return TRUE;
  mr_login_advise (&server->login, mr_sql_session_address (session), error);
  return FALSE;
}

MrSqlSession *
mr_pool_lend (MrPool *pool, MrStep *step, const MrServer *server, gboolean creates, GError **error)
{
  g_autoptr (MrAddress) address = address_of (server, error);
  g_autofree char *key = address ? key_of (step, address) : NULL;
  Entry *found = NULL;

  if (!address)
    return NULL;
  for (guint i = 0; i < pool->all->len && !found; i++) {
    Entry *entry = pool->all->pdata[i];
    gconstpointer owner = entry->id ? NULL : mr_sql_session_owner (entry->session);

    if (!entry->id && strcmp (entry->key, key) == 0
        && (!owner || owner == mr_step_subjob (step) || mr_sql_session_driver (entry->session)->one_writer))
      found = entry;
  }
  if (!found && (found = entry_new (step, g_steal_pointer (&address), (MrSqlSettings){ 0 }, error)))
    g_ptr_array_add (pool->all, found);
  return found && join (found->session, server, creates, error) ? found->session : NULL;
}

static char *
file_of (const MrAddress *address)
{
  g_autofree char *path = g_strndup (address->path, strcspn (address->path, "?"));

  return g_canonicalize_filename (path, NULL);
}

/* A host has several names, and a connection string hides it. */
static gboolean
may_be_one_database (const MrSqlSession *a, const MrSqlSession *b)
{
  const MrAddress *one = mr_sql_session_address (a), *other = mr_sql_session_address (b);

  if (mr_sql_session_dialect (a) != mr_sql_session_dialect (b))
    return FALSE;
  if (g_strv_contains (mr_sql_file_schemes, one->scheme)) {
    g_autofree char *file = file_of (one), *other_file = file_of (other);

    return g_str_equal (file, other_file) && !g_str_has_prefix (one->path, ":memory:");
  }
  return !one->host || !other->host || g_str_equal (one->host, other->host)
         || g_str_equal (one->path, other->path);
}

static gboolean
is_rival (const Entry *entry, const MrSqlSession *session)
{
  return entry->session && entry->session != session && may_be_one_database (entry->session, session);
}

void
mr_pool_find_rivals (const MrPool *pool, MrSqlSession *session)
{
  for (guint i = 0; i < pool->all->len; i++) {
    const Entry *entry = pool->all->pdata[i];

    if (is_rival (entry, session) && mr_sql_session_is_busy (entry->session)) {
      mr_sql_session_expect_rival (entry->session);
      mr_sql_session_expect_rival (session);
    }
  }
}

const char *
mr_pool_other_writer (const MrPool *pool, const MrSqlSession *session)
{
  for (guint i = 0; i < pool->all->len; i++) {
    const Entry *entry = pool->all->pdata[i];

    if (is_rival (entry, session) && mr_sql_session_has_changes (entry->session))
      return entry->id ? entry->id : "a step that has a url";
  }
  return NULL;
}

MrStep *
mr_pool_find_connection (const MrStep *step, const char *id, GError **error)
{
  MrStep *connection = mr_step_find (step, id);

  /* A step without a component stands for one that is a problem already. */
  if (connection
      && (!mr_step_component (connection) || mr_step_component (connection) == &mr_database_connection))
    return connection;
  mr_fail (error, MR_ERROR_INVALID, "connection: no database-connection has the id \"%s\"", id);
  return NULL;
}

static Entry *
find_shared (const MrPool *pool, const char *share)
{
  for (guint i = 0; i < pool->all->len; i++) {
    Entry *entry = pool->all->pdata[i];

    if (entry->session && g_strcmp0 (entry->share, share) == 0)
      return entry;
  }
  return NULL;
}

static Entry *
open_connection (MrPool *pool, const MrStep *connection, MrAddress *address, GError **error)
{
  const MrConnection *params = mr_step_params (connection);
  Entry *entry = entry_new (connection, address,
                            (MrSqlSettings){ .is_manual = !params->auto_commit, .keeps_state = TRUE }, error);

  if (entry && !join (entry->session, &params->server, TRUE, error))
    g_clear_pointer (&entry, entry_unref);
  if (!entry)
    return NULL;
  mr_sql_session_leave (entry->session);
  entry->id = g_strdup (mr_step_id (connection));
  entry->uncommitted = params->uncommitted;
  entry->share = params->share && *params->share ? g_strdup (params->share) : NULL;
  g_ptr_array_add (pool->all, g_rc_box_acquire (entry));
  return entry;
}

gboolean
mr_pool_connect (MrPool *pool, MrStep *connection, GError **error)
{
  const MrConnection *params = mr_step_params (connection);
  Entry *entry = params->share && *params->share ? find_shared (pool, params->share) : NULL;

  if (entry) {
    g_hash_table_insert (pool->named, connection, g_rc_box_acquire (entry));
    return TRUE;
  }

  g_autoptr (MrAddress) address = address_of (&params->server, error);
  if (!address)
    return FALSE;

  g_autofree char *key = key_of (connection, address);
  const Entry *old = g_hash_table_lookup (pool->named, connection);
  if (old && old->session && !old->share && strcmp (old->key, key) == 0
      && !mr_sql_session_has_failed (old->session))
    return TRUE;
  if ((old && !old->share && !mr_pool_disconnect (pool, connection, error))
      || !(entry = open_connection (pool, connection, g_steal_pointer (&address), error)))
    return FALSE;
  g_hash_table_insert (pool->named, connection, entry);
  return TRUE;
}

MrSqlSession *
mr_pool_session (const MrPool *pool, const MrStep *connection)
{
  const Entry *entry = g_hash_table_lookup (pool->named, connection);

  return entry ? entry->session : NULL;
}

gboolean
mr_pool_disconnect (MrPool *pool, MrStep *connection, GError **error)
{
  Entry *entry = g_hash_table_lookup (pool->named, connection);
  g_autoptr (GError) remark = NULL;

  if (!entry)
    return TRUE;

  gboolean ok = entry_close (entry, mr_step_job_has_failed (connection), &remark);
  g_ptr_array_remove (pool->all, entry);
  if (remark && ok)
    mr_step_warn (connection, "%s", remark->message + strlen (entry->id) + strlen (": "));
  else if (remark)
    g_propagate_error (error, g_steal_pointer (&remark));
  return ok;
}
