/* For tests that sync thousands of times, which would take a disk minutes. */
#pragma once

#include <glib/gstdio.h>
#include <unistd.h>

/* Makes a folder, in memory if it can, and works there. Gives its path. */
static inline char *
enter_scratch_folder (void)
{
  char *folder = g_build_filename (access ("/dev/shm", W_OK) == 0 ? "/dev/shm" : g_get_tmp_dir (),
                                   "millrace-XXXXXX", NULL);

  g_assert_nonnull (g_mkdtemp (folder));
  g_assert_cmpint (g_chdir (folder), ==, 0);
  return folder;
}
