#include "engine/io/driver.h"

#include "engine/data/error.h"
#include "engine/io/driver-folder.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <link.h>
#include <pthread.h>

static char *
find_in (const char *folder, const char *name)
{
  g_autofree char *path = g_strdup_printf ("%s/%s.so", folder, name);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&path) : NULL;
}

/* That of the program or the shared library that this code is in, or NULL. */
static char *
own_folder (void)
{
  static const char here;
  struct link_map *module = NULL;
  char folder[PATH_MAX];
  Dl_info info;

  /* The loader made the library's folder absolute as it loaded it. The program has no name there. */
  if (dladdr1 (&here, &info, (void **) &module, RTLD_DL_LINKMAP) && *module->l_name)
    return dlinfo (module, RTLD_DI_ORIGIN, folder) == 0 ? g_strdup (folder) : NULL;

  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  return program ? g_path_get_dirname (program) : NULL;
}

/* In a build folder or a Python package, or in an installation that is not where `configure` was told. */
static char *
find_nearby (const char *name)
{
  g_autofree char *home = own_folder ();

  if (!home)
    return NULL;

  g_autofree char *built = g_build_filename (home, "drivers", NULL);
  g_autofree char *installed =
      g_canonicalize_filename (g_str_has_suffix (home, "/bin") ? "../lib/millrace" : "millrace", home);
  char *path = find_in (built, name);
  return path ? path : find_in (installed, name);
}

static gconstpointer
load (const MrDriverNeed *need, GError **error)
{
  const char *chosen = g_getenv ("MILLRACE_DRIVERS");
  const char *folder = chosen && *chosen ? chosen : MR_DRIVER_FOLDER;
  g_autofree char *path = folder == chosen ? NULL : find_nearby (need->name);
  const gboolean is_packaged = *MR_DRIVER_PACKAGES != '\0';
  g_autofree char *package =
      is_packaged ? g_strconcat (MR_DRIVER_PACKAGES, need->name, NULL) : g_strdup (need->package);

  if (!path && !(path = find_in (folder, need->name))) {
    mr_fail (error, MR_ERROR_INVALID, "%s needs the %s driver, which is not in %s. Install the package %s%s",
             need->purpose, need->name, folder, package, is_packaged ? "" : ", and build Millrace again");
    return NULL;
  }

  /* It is never closed, so opening it again only counts a reference. */
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);
  const MrDriver *driver;

  if (!module)
    mr_fail (error, MR_ERROR_INVALID,
             "%s needs the %s driver, which cannot be loaded (%s). Install the package %s", need->purpose,
             need->name, g_module_error (), package);
  else if (!g_module_symbol (module, "mr_driver", (gpointer *) &driver)
           || driver->table_size != need->table_size)
    mr_fail (error, MR_ERROR_INVALID, "%s: is no driver for this version of Millrace", path);
  else
    return driver->table;
  return NULL;
}

/* GModule has a lock too, but makes it in a way that TSan cannot follow. */
gconstpointer
mr_driver_load (const MrDriverNeed *need, GError **error)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

  pthread_mutex_lock (&lock);
  gconstpointer table = load (need, error);
  pthread_mutex_unlock (&lock);
  return table;
}
