/* millrace import */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "jobs/talend/project.h"
#include "jobs/talend/talend.h"
#include "lib/catalog.h"

#include <stdio.h>

enum { LARGEST_ROUTINE = 1 << 20 };

typedef struct {
  const char *folder;  /* where the files go */
  const char *project; /* whose folders are kept, or NULL to put all side by side */
  GHashTable *targets; /* for each source file, where it goes */
  GHashTable *taken;   /* those places */
  GQueue waiting;      /* of source files */
  guint jobs, unfinished;
} Import;

static const char *
assign (Import *import, const char *source, char *target)
{
  char *whole = g_canonicalize_filename (source, NULL);

  g_hash_table_insert (import->targets, whole, target);
  g_hash_table_add (import->taken, target);
  g_queue_push_tail (&import->waiting, whole);
  return target;
}

/* Where a job or a routine goes. A second version of one keeps its number in its name. */
static const char *
target_of (Import *import, const char *source, gboolean is_routine)
{
  g_autofree char *whole = g_canonicalize_filename (source, NULL), *folder = g_path_get_dirname (whole);
  const char *known = g_hash_table_lookup (import->targets, whole);

  if (known)
    return known;

  MrTalendEntry entry = mr_talend_entry_of (source);
  const char *below =
      import->project && g_str_has_prefix (folder, import->project) ? folder + strlen (import->project) : "";
  below += g_str_has_prefix (below, "/process") ? strlen ("/process") : 0;

  g_autofree char *stem =
      g_build_filename (import->folder, is_routine ? "routines" : below, entry.name, NULL);
  char *target = g_strconcat (stem, is_routine ? ".java" : ".xml", NULL);
  for (guint n = 1; g_hash_table_contains (import->taken, target); n++) {
    g_free (target);
    target = g_strdup_printf ("%s_%s-%u%s", stem, entry.version, n, is_routine ? ".java" : ".xml");
  }
  mr_talend_entry_clear (&entry);
  return assign (import, source, target);
}

/* Child jobs and routines come along, and are then named where they will be. */
static void
redirect (Import *import, MrNode *node, const char *source, const char *target)
{
  const char *file = mr_node_get (node, "file");

  if (file && g_str_has_suffix (file, ".item") && !strstr (file, "${")) {
    g_autofree char *folder = g_path_get_dirname (source), *named = g_canonicalize_filename (file, folder);
    g_autofree char *path =
        mr_relative_path (target, target_of (import, named, g_str_equal (node->name, "routine")));

    mr_node_set_literal (node, "file", path);
  }
  for (guint i = 0; i < node->children->len; i++)
    redirect (import, node->children->pdata[i], source, target);
}

static gboolean
copy_routine (const char *source, const char *target, GError **error)
{
  g_autoptr (GString) text = mr_input_slurp (source, LARGEST_ROUTINE, error);

  if (!text)
    return FALSE;
  if (strlen (text->str) < text->len)
    return mr_fail (error, MR_ERROR_INVALID, "%s: has a NUL character, and so is no Java", source);

  g_autofree char *name = g_path_get_basename (target);
  *strrchr (name, '.') = '\0';

  g_autoptr (MrNode) routine = mr_talend_import_routine (name, text->str);
  for (guint i = 0; i < routine->children->len; i++)
    fprintf (stderr, "%s: %s\n", target, mr_node_get (routine->children->pdata[i], "text"));
  return mr_write_whole_file (target, mr_text_of (routine->text), error);
}

static void
report_todos (Import *import, const MrNode *job, const char *target)
{
  gboolean any = FALSE;

  for (guint i = 0; i < job->children->len; i++) {
    const MrNode *node = job->children->pdata[i];
    const char *step = mr_node_get (node, "step");

    if (strcmp (node->name, "todo") == 0) {
      fprintf (stderr, "%s: to do: %s%s%s\n", target, step ? step : "", step ? ": " : "",
               mr_node_get (node, "text"));
      any = TRUE;
    }
  }
  import->unfinished += any;
}

/* On standard output there is room for one job, whose children stay where they are. */
static gboolean
import_job (Import *import, const char *source, const char *target, GError **error)
{
  g_autoptr (MrNode) job = mr_job_read (source, error);
  gboolean prints = strcmp (target, "-") == 0;

  if (!job)
    return FALSE;
  if (!prints)
    redirect (import, job, source, target);
  report_todos (import, job, prints ? source : target);
  import->jobs++;

  g_autofree char *xml = mr_job_write (job);
  return prints ? fputs (xml, stdout) >= 0 : mr_write_whole_file (target, mr_text_of (xml), error);
}

static int
import_all (Import *import)
{
  int exit_code = MR_EXIT_DONE;

  for (const char *source; (source = g_queue_pop_head (&import->waiting));) {
    const char *target = g_hash_table_lookup (import->targets, source);
    g_autoptr (GError) error = NULL;

    if (!(g_str_has_suffix (target, ".java") ? copy_routine (source, target, &error)
                                             : import_job (import, source, target, &error)))
      exit_code = mr_complain (import->jobs ? MR_EXIT_FAILED : MR_EXIT_USAGE, "%s", error->message);
  }
  if (import->jobs > 1 || import->unfinished)
    fprintf (stderr, "%u imported, %u with something left to do\n", import->jobs, import->unfinished);
  return exit_code ? exit_code : import->unfinished ? MR_EXIT_FAILED : MR_EXIT_DONE;
}

static int
import_from (const char *source, const char *output)
{
  gboolean is_project = g_file_test (source, G_FILE_TEST_IS_DIR);
  gboolean names_file = g_str_has_suffix (output, ".xml") || strcmp (output, "-") == 0;
  g_autofree char *folder = names_file ? g_path_get_dirname (output) : g_strdup (output);
  g_autofree char *project = is_project ? g_canonicalize_filename (source, NULL) : NULL;
  g_autoptr (GHashTable) targets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  Import import = { .folder = folder, .project = project, .targets = targets, .taken = taken };

  if (is_project && names_file)
    return mr_complain (MR_EXIT_USAGE, "-o: the jobs of a project go into a folder, not into %s", output);
  if (is_project) {
    g_autoptr (GError) error = NULL;
    g_auto (GStrv) jobs = mr_talend_find_jobs (source, &error);

    if (!jobs)
      return mr_complain (MR_EXIT_USAGE, "%s", error->message);
    for (char **job = jobs; *job; job++)
      target_of (&import, *job, FALSE);
  } else if (names_file) {
    assign (&import, source, g_strdup (output));
  } else {
    target_of (&import, source, FALSE);
  }
  return import_all (&import);
}

int
mr_command_import (const MrArguments *arguments)
{
  static const MrSyntax syntax = {
    "import JOB.item|PROJECT -o PATH",
    "Writes Talend jobs as Millrace jobs, with the child jobs and routines that they use.", 0, 1
  };
  g_autoptr (MrOptions) options = mr_options_new ();
  const char *output = NULL;
  gboolean lists = FALSE;
  int exit_code;

  mr_options_add (options,
                  (MrOption){ "output", 'o', "PATH", "A folder; for one job also NAME.xml, or - to print it.",
                              mr_option_text, &output });
  mr_options_add (options, (MrOption){ "list", 0, NULL,
                                       "Lists the components that are translated, and imports nothing.",
                                       mr_option_flag, &lists });

  char **source = mr_arguments_parse (&syntax, options, arguments, &exit_code);
  if (!source)
    return exit_code;
  if (lists) {
    g_autofree char *table = mr_talend_list_translators ();
    fputs (table, stdout);
    return MR_EXIT_DONE;
  }
  if (!*source || !output)
    return mr_complain (MR_EXIT_USAGE, "usage: millrace import JOB.item|PROJECT -o PATH");
  return import_from (*source, output);
}
