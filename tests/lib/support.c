#include "tests/lib/support.h"

#include "engine/io/file-ops.h"

#include <glib/gstdio.h>

static void
run_in_own_folder (gconstpointer test)
{
  g_autofree char *folder = g_dir_make_tmp ("millrace-test-XXXXXX", NULL), *home = g_get_current_dir ();

  g_assert_cmpint (g_chdir (folder), ==, 0);
  ((void (*) (void)) test) ();
  g_assert_cmpint (g_chdir (home), ==, 0);
  g_assert_true (mr_remove_path (folder, NULL, NULL));
}

void
add_test (const char *path, void (*test) (void))
{
  g_test_add_data_func (path, test, run_in_own_folder);
}

MrJob *
open_steps (const char *steps)
{
  g_autofree char *xml = g_strconcat ("<job name='test' format='1'>", steps, "</job>", NULL);

  return mr_job_open_text (xml, NULL);
}

MrJob *
run_steps (const char *steps)
{
  MrJob *job = open_steps (steps);
  int code = mr_job_run (job);

  g_assert_cmpstr (mr_job_error (job), ==, NULL);
  g_assert_cmpint (code, ==, 0);
  return job;
}

void
assert_failure (MrJob *job, int code, const char *part_of_message)
{
  int given = mr_job_run (job);

  g_assert_nonnull (mr_job_error (job));
  if (!strstr (mr_job_error (job), part_of_message))
    g_error ("\"%s\" lacks \"%s\"", mr_job_error (job), part_of_message);
  g_assert_cmpint (given, ==, code);
}

void
write_file (const char *path, const char *text)
{
  g_assert_true (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

void
assert_file (const char *path, const char *text)
{
  g_autofree char *found = NULL;

  g_file_get_contents (path, &found, NULL, NULL);
  g_assert_cmpstr (found, ==, text);
}

const char *
example_file (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "examples/overdrawn-accounts", name, NULL);
}
