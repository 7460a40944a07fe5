#include "jobs/talend/project.h"

#include "engine/data/error.h"
#include "engine/data/text.h"
#include "jobs/talend/item.h"
#include "jobs/xml/xml.h"

#include <string.h>

enum { DEEPEST_FOLDER = 32 };

static const char *const shelf_folders[MR_TALEND_N_SHELVES] = { "process", "joblets", "code" };

typedef struct {
  MrTalendEntry entry;
  gboolean described; /* the members below have been read from its .properties file */
  char *id;
  gboolean deleted;
} Stored;

struct MrTalendProject {
  char *folder;
  gboolean is_bare; /* only a folder of .item files */
  char *top;        /* of the routines and joblets: `folder`, or what a bare one is part of */
  char *name;
  GPtrArray *shelves[MR_TALEND_N_SHELVES]; /* of Stored */
};

MrTalendEntry
mr_talend_entry_of (const char *path)
{
  char *name = g_path_get_basename (path);

  if (g_str_has_suffix (name, ".item"))
    name[strlen (name) - strlen (".item")] = '\0';

  char *mark = strrchr (name, '_');
  gboolean has_version = mark && strchr (mark, '.') && !mark[1 + strspn (mark + 1, "0123456789.")];
  if (has_version)
    *mark = '\0';
  return (MrTalendEntry){ g_strdup (path), name, g_strdup (has_version ? mark + 1 : "0.1") };
}

void
mr_talend_entry_clear (MrTalendEntry *entry)
{
  g_free (entry->path);
  g_free (entry->name);
  g_free (entry->version);
}

static void
stored_free (gpointer data)
{
  Stored *stored = data;

  mr_talend_entry_clear (&stored->entry);
  g_free (stored->id);
  g_free (stored);
}

static const Stored *
describe (Stored *stored)
{
  if (stored->described)
    return stored;

  const char *path = stored->entry.path;
  g_autofree char *sibling =
      g_strdup_printf ("%.*s.properties", (int) (strlen (path) - strlen (".item")), path);
  g_autoptr (MrNode) root = g_str_has_suffix (path, ".item") ? mr_xml_read (sibling, NULL) : NULL;
  const MrNode *property = root ? mr_talend_child (root, "Property") : NULL;

  stored->described = TRUE;
  stored->id = property ? g_strdup (mr_node_get (property, "id")) : NULL;
  stored->deleted = root && mr_talend_has (mr_talend_child (root, "ItemState"), "deleted");
  return stored;
}

char *
mr_talend_entry_id (const char *path)
{
  Stored stored = { .entry.path = (char *) path };

  return describe (&stored)->id;
}

static gboolean
has_folder (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_IS_DIR);
}

/* The nearest folder at or above `folder` that Studio has marked as a project's; or NULL. */
static char *
find_marked_folder (const char *folder)
{
  for (const char *end = strchr (folder, '\0'); end; end = g_strrstr_len (folder, end - folder, "/")) {
    g_autofree char *marker = g_strdup_printf ("%.*s/talend.project", (int) (end - folder), folder);

    if (g_file_test (marker, G_FILE_TEST_EXISTS))
      return g_path_get_dirname (marker);
  }
  return NULL;
}

MrTalendProject *
mr_talend_project_new (const char *path)
{
  MrTalendProject *project = g_new0 (MrTalendProject, 1);
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  gboolean is_folder = g_file_test (whole, G_FILE_TEST_IS_DIR);
  g_autofree char *padded = g_strconcat (whole, "/", NULL);
  const char *inside = g_strrstr (padded, "/process/");

  /* A folder of jobs may itself be called process. */
  for (const char *outer = inside; outer; outer = g_strrstr_len (padded, outer + 1 - padded, "/process/")) {
    g_autofree char *marker = g_strdup_printf ("%.*s/talend.project", (int) (outer - padded), padded);

    if (g_file_test (marker, G_FILE_TEST_EXISTS))
      inside = outer;
  }
  if (is_folder && has_folder (whole, "process"))
    project->folder = g_steal_pointer (&whole);
  else if (inside)
    project->folder = g_strndup (padded, MAX (inside - padded, 1));
  else
    project->folder = is_folder ? g_steal_pointer (&whole) : g_path_get_dirname (whole);
  project->is_bare = !has_folder (project->folder, "process");
  project->top = project->is_bare ? find_marked_folder (project->folder) : NULL;
  project->top = project->top ? project->top : g_strdup (project->folder);
  return project;
}

void
mr_talend_project_free (MrTalendProject *project)
{
  for (guint i = 0; i < MR_TALEND_N_SHELVES; i++)
    g_clear_pointer (&project->shelves[i], g_ptr_array_unref);
  g_free (project->folder);
  g_free (project->top);
  g_free (project->name);
  g_free (project);
}

const char *
mr_talend_project_name (MrTalendProject *project)
{
  if (project->name)
    return project->name;

  g_autofree char *path = g_build_filename (project->top, "talend.project", NULL);
  g_autofree char *folder = g_path_get_basename (project->folder);
  g_autoptr (MrNode) root = mr_xml_read (path, NULL);
  const char *label = root ? mr_talend_attribute (mr_talend_child (root, "Project"), "technicalLabel") : "";

  return project->name = *label || project->is_bare ? g_strdup (label) : g_ascii_strup (folder, -1);
}

static void
gather (const char *folder, guint depth, GPtrArray *found)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (g_str_has_suffix (name, ".item"))
      g_ptr_array_add (found, g_memdup2 (&(Stored){ .entry = mr_talend_entry_of (path) }, sizeof (Stored)));
    else if (depth && !g_str_has_suffix (name, ".properties") && !g_str_has_suffix (path, "/routines/system")
             && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
      gather (path, depth - 1, found);
  }
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(Stored *const *) a)->entry.path, (*(Stored *const *) b)->entry.path);
}

static const GPtrArray *
shelf_of (MrTalendProject *project, MrTalendShelf shelf)
{
  if (project->shelves[shelf])
    return project->shelves[shelf];

  gboolean is_beside = project->is_bare && shelf == MR_TALEND_JOBS;
  g_autofree char *folder =
      is_beside ? g_strdup (project->folder) : g_build_filename (project->top, shelf_folders[shelf], NULL);
  GPtrArray *found = project->shelves[shelf] = g_ptr_array_new_with_free_func (stored_free);

  gather (folder, is_beside ? 0 : DEEPEST_FOLDER, found);
  g_ptr_array_sort (found, compare_paths);
  return found;
}

static gboolean
is_later (const Stored *stored, const Stored *than)
{
  return !than || strverscmp (stored->entry.version, than->entry.version) > 0;
}

/* Either `id` or `name` may be NULL. The name is in the path, so with both only a few files are read. */
static Stored *
find (const GPtrArray *shelf, const char *id, const char *name, const char *version)
{
  Stored *best = NULL;

  for (guint i = 0; i < shelf->len; i++) {
    Stored *stored = shelf->pdata[i];

    if ((!name || strcmp (stored->entry.name, name) == 0)
        && (version ? strcmp (stored->entry.version, version) == 0 : is_later (stored, best))
        && (id ? g_strcmp0 (describe (stored)->id, id) == 0 : !describe (stored)->deleted))
      best = stored;
  }
  return best;
}

const MrTalendEntry *
mr_talend_project_find (MrTalendProject *project, MrTalendShelf shelf, const char *id, const char *name,
                        const char *version)
{
  const GPtrArray *stored = shelf_of (project, shelf);
  Stored *found = NULL;

  /* The project's name before the id can be stale. */
  id = id && strchr (id, ':') ? strchr (id, ':') + 1 : id;
  name = name && strchr (name, ':') ? strchr (name, ':') + 1 : name;
  version = version && g_ascii_isdigit (*version) ? version : NULL;
  if (id && *id && !(found = find (stored, id, name, version)))
    found = find (stored, id, NULL, version);
  if (!found && name)
    found = find (stored, NULL, name, version);
  return found ? &found->entry : NULL;
}

GPtrArray *
mr_talend_project_list (MrTalendProject *project, MrTalendShelf shelf)
{
  const GPtrArray *all = shelf_of (project, shelf);
  g_autoptr (GHashTable) latest = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *list = g_ptr_array_new ();

  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < all->len; i++) {
      Stored *stored = all->pdata[i];
      g_autofree char *folder = g_path_get_dirname (stored->entry.path);
      g_autofree char *key = g_build_filename (folder, stored->entry.name, NULL);
      const Stored *rival = g_hash_table_lookup (latest, key);

      if (pass == 0 && is_later (stored, rival))
        g_hash_table_insert (latest, g_steal_pointer (&key), stored);
      else if (pass == 1 && rival == stored && !describe (stored)->deleted)
        g_ptr_array_add (list, &stored->entry);
    }
  return list;
}

/* An export has its projects a few folders down. */
static void
add_jobs (const char *folder, guint depth, GPtrArray *paths)
{
  g_autofree char *whole = g_canonicalize_filename (folder, NULL), *inside = g_strconcat (whole, "/", NULL);
  g_autoptr (MrTalendProject) project = mr_talend_project_new (folder);
  g_autoptr (GPtrArray) jobs = mr_talend_project_list (project, MR_TALEND_JOBS);
  g_autoptr (GDir) dir = project->is_bare && depth ? g_dir_open (folder, 0, NULL) : NULL;

  for (guint i = 0; i < jobs->len; i++) {
    const char *path = ((const MrTalendEntry *) jobs->pdata[i])->path;

    if (g_str_has_prefix (path, inside))
      g_ptr_array_add (paths, g_build_filename (folder, path + strlen (inside), NULL));
  }
  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (*name != '.' && g_file_test (path, G_FILE_TEST_IS_DIR) && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
      add_jobs (path, depth - 1, paths);
  }
}

GStrv
mr_talend_find_jobs (const char *folder, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  add_jobs (folder, DEEPEST_FOLDER, paths);
  g_ptr_array_sort (paths, mr_compare_strings);
  if (paths->len)
    return (GStrv) g_ptr_array_free (g_steal_pointer (&paths), FALSE);
  mr_fail (error, MR_ERROR_INVALID, "%s: this folder holds no Talend jobs", folder);
  return NULL;
}

char *
mr_relative_path (const char *from, const char *to)
{
  g_autofree char *start = g_canonicalize_filename (from, NULL), *end = g_canonicalize_filename (to, NULL);
  GString *path = g_string_new (NULL);
  gsize shared = 0;

  for (gsize i = 0; start[i] && start[i] == end[i]; i++)
    shared = start[i] == '/' ? i + 1 : shared;
  for (const char *c = start + shared; *c; c++)
    g_string_append (path, *c == '/' ? "../" : "");
  return g_string_free (g_string_append (path, end + shared), FALSE);
}
