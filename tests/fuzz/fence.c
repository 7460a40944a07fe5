#include "tests/fuzz/fence.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  ALL = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
  READING = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
  OWNING = READING | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR
           | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR,
};

/* These take the place of the libraries' own. No target may get so far. */

int
socket (int domain, int type, int protocol)
{
  g_error ("the input has asked for a socket");
}

gboolean
g_spawn_async_with_pipes (const gchar *folder, gchar **argv, gchar **envp, GSpawnFlags flags,
                          GSpawnChildSetupFunc setup, gpointer data, GPid *pid, gint *input, gint *output,
                          gint *errors, GError **error)
{
  g_error ("the input has asked for a program");
}

static void
allow (int rules, const char *path, guint64 access)
{
  struct landlock_path_beneath_attr rule = { access, open (path, O_PATH | O_CLOEXEC) };

  syscall (SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  close (rule.parent_fd);
}

void
fuzz_fence_in (const char *corpus)
{
  const struct landlock_ruleset_attr all = { .handled_access_fs = ALL };
  int rules = (int) syscall (SYS_landlock_create_ruleset, &all, sizeof all, 0);

  /* GLib looks once, and warns if it may not. */
  g_get_user_name ();
  allow (rules, ".", OWNING);
  allow (rules, corpus, OWNING);
  allow (rules, "/dev/null", LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE);
  /* The sanitizers start a symbolizer, which reads this program. */
  allow (rules, "/usr", READING | LANDLOCK_ACCESS_FS_EXECUTE);
  allow (rules, "/etc/ld.so.cache", LANDLOCK_ACCESS_FS_READ_FILE);
  allow (rules, "/proc/self/exe", LANDLOCK_ACCESS_FS_READ_FILE);
  allow (rules, "/proc/self", READING);
  if (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall (SYS_landlock_restrict_self, rules, 0) != 0)
    g_error ("fuzzing needs Landlock, which Linux has had since 5.13");
  close (rules);
}
