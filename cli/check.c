/* millrace check */
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/migration.h"
#include "formats/json/writer.h"
#include "jobs/talend/project.h"

#include <stdio.h>

/* The reason for refusing a Talend job stands alone, so that a tool can count the jobs that share it. */
static void
append_reason (GString *json, const char *path, const MrRemark *problem)
{
  const char *colon = problem->where ? strrchr (problem->where, ':') : NULL;
  g_autofree char *file = colon ? g_strndup (problem->where, colon - problem->where) : NULL;
  gboolean is_apart = file && g_str_has_suffix (file, ".item");
  g_autofree char *message =
      mr_remark_text (&(MrRemark){ .where = is_apart ? NULL : problem->where, .message = problem->message });

  g_string_append (json, ", \"message\": ");
  mr_json_append_string (json, message);
  if (is_apart && strcmp (file, path) != 0)
    mr_json_append_string (g_string_append (json, ", \"file\": "), file);
  if (is_apart)
    g_string_append_printf (json, ", \"line\": %s", colon + 1);
}

static void
print_json (const char *path, const GPtrArray *problems, const GPtrArray *notes)
{
  g_autoptr (GString) json = g_string_new ("{\"file\": ");

  mr_json_append_string (json, path);
  g_string_append_printf (json, ", \"ok\": %s, \"problems\": [", problems->len ? "false" : "true");
  for (guint i = 0; i < problems->len; i++) {
    const MrRemark *problem = problems->pdata[i];

    g_string_append_printf (json, "%s{\"step\": ", i ? ", " : "");
    mr_json_append_string (json, problem->step);
    append_reason (json, path, problem);
    g_string_append_c (json, '}');
  }
  g_string_append (json, "], \"notes\": [");
  for (guint i = 0; notes && i < notes->len; i++) {
    g_autofree char *note = mr_remark_text (notes->pdata[i]);

    g_string_append (json, i ? ", " : "");
    mr_json_append_string (json, note);
  }
  printf ("%s]}\n", json->str);
}

static void
print_text (const char *path, const GPtrArray *problems, const GPtrArray *notes)
{
  for (guint i = 0; i < problems->len; i++) {
    g_autofree char *problem = mr_remark_text (problems->pdata[i]);
    puts (problem);
  }
  for (guint i = 0; notes && i < notes->len; i++) {
    g_autofree char *note = mr_remark_text (notes->pdata[i]);
    printf ("%s: note: %s\n", path, note);
  }
  if (problems->len == 0)
    printf ("%s: ok\n", path);
}

typedef struct {
  MrLaunch *launch;
  gboolean as_json;
  MrMigration *migration; /* while a folder is checked */
} Check;

static gboolean
report (const Check *check, const char *path, const GPtrArray *problems, const GPtrArray *notes)
{
  (check->as_json ? print_json : print_text) (path, problems, notes);
  if (check->migration)
    mr_migration_add (check->migration, problems);
  return problems->len == 0;
}

static gboolean
report_error (const Check *check, const char *path, const char *message)
{
  g_autoptr (GPtrArray) problems = g_ptr_array_new ();
  MrRemark problem = { .message = (char *) message };

  g_ptr_array_add (problems, &problem);
  return report (check, path, problems, NULL);
}

static gboolean
check_job (const Check *check, const char *path)
{
  g_autoptr (MrJob) job = mr_job_open (path);

  mr_launch_configure (check->launch, job);
  mr_job_check (job);

  const MrRun *run = mr_job_binding (job);
  if (!run)
    return report_error (check, path, mr_job_error (job));
  return report (check, path, mr_run_problems (run), mr_run_notes (run));
}

static gboolean
check_folder (const Check *check, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = mr_talend_find_jobs (folder, &error);
  g_autoptr (MrMigration) migration = mr_migration_new ();
  gboolean ok = TRUE;

  if (!paths)
    return report_error (check, folder, error->message);
  for (char **path = paths; *path; path++)
    ok &= check_job (&(Check){ check->launch, check->as_json, migration }, *path);

  g_autofree char *summary = mr_migration_summary (migration);
  fflush (stdout);
  fputs (summary, check->as_json ? stderr : stdout);
  return ok;
}

int
mr_command_check (const MrArguments *arguments)
{
  static const MrSyntax syntax = {
    "check [--json] JOB...",
    "Says whether the jobs would run, given their data. It reads no rows and writes "
    "nothing. A folder stands for the Talend jobs in it, and ends with a summary.",
    1, G_MAXINT
  };
  g_autoptr (MrOptions) options = mr_options_new ();
  MrJob *model = mr_job_new (NULL);
  gboolean as_json = FALSE;
  int exit_code;

  mr_options_add_heading (options, "Output");
  mr_options_add (options,
                  (MrOption){ "json", 0, NULL, "One JSON object for each job.", mr_option_flag, &as_json });
  mr_run_settings_add_job_options (mr_job_settings (model), mr_job_option_table (model));
  mr_run_settings_add_partition_options (mr_job_settings (model), mr_job_option_table (model));

  g_autoptr (MrLaunch) launch = mr_launch_new (model, options);
  for (char **path = mr_arguments_parse (&syntax, options, arguments, &exit_code); path && *path; path++)
    if (!(g_file_test (*path, G_FILE_TEST_IS_DIR) ? check_folder
                                                  : check_job) (&(Check){ launch, as_json, NULL }, *path))
      exit_code = MR_EXIT_FAILED;
  return exit_code;
}
