/* The job's own attributes, which make the run's MrEnv. */
#include "engine/data/zone.h"
#include "engine/io/unique.h"
#include "engine/run/fill.h"
#include "engine/run/paths.h"
#include "engine/run/previewer.h"
#include "engine/run/vet.h"

enum { CURRENT_FORMAT = 1 };

const MrParam mr_job_params[] = {
  { .name = "name",
    MR_TEXT (MrJobParams, name),
    .main = TRUE,
    .doc = "What reports call the job; by default its file's name." },
  { .name = "format",
    MR_INTEGER (MrJobParams, format, 1, G_MAXINT32),
    .fallback = "1",
    .doc = "The version of the job format." },
  { .name = "project",
    MR_TEXT (MrJobParams, project),
    .fallback = "",
    .doc = "The project, for catchers and code." },
  { .name = "version",
    MR_TEXT (MrJobParams, version),
    .fallback = "",
    .doc = "The job's version, likewise." },
  { .name = "id", MR_TEXT (MrJobParams, id), .fallback = "", .doc = "Its id in a repository, likewise." },
  { .name = "context",
    MR_TEXT (MrJobParams, context),
    .fallback = "Default",
    .doc = "The name of the set of contexts that the variables' defaults are." },
  { .name = "context-values",
    MR_CHOICE (MrJobParams, lenient_contexts, MR_CHOICES ("strict", "lenient")),
    .fallback = "strict",
    .doc = "Whether an unknown variable or set, or a value that does not fit its type, keeps the job from "
           "running, "
           "or is only warned of, and gives null. A lenient date is PATTERN;VALUE or yyyy-MM-dd HH:mm:ss." },
  { .name = "time-zone",
    MR_TEXT (MrJobParams, time_zone),
    .fallback = "UTC",
    .main = TRUE,
    .doc = "The zone of timestamps that name none, such as Europe/Paris, or \"local\"." },
  { .name = "overflow",
    MR_CHOICE (MrJobParams, wrap_overflow, MR_CHOICES ("reject", "wrap")),
    .fallback = "reject",
    .doc = "Whether a whole number that overflows is a bad row, or wraps around as in Java." },
  { .name = "date-parsing",
    MR_CHOICE (MrJobParams, lenient_dates, MR_CHOICES ("strict", "lenient")),
    .fallback = "strict",
    .doc = "Whether SimpleDateFormat in expressions refuses 31 February, or reads as in Java." },
  { .name = "open-steps",
    MR_CHOICE (MrJobParams, opens_late, MR_CHOICES ("early", "late")),
    .fallback = "early",
    .doc =
        "Whether all steps of a subjob open before the first row, or those that wait for a sort, a lookup or "
        "the like only once that has all its rows. Their `${...}` then sees what the earlier steps have "
        "done." },
  { .name = "on-failure",
    MR_CHOICE (MrJobParams, on_failure, MR_CHOICES ("stop", "continue")),
    .fallback = "stop",
    .doc = "Whether the subjobs that no trigger points at still run once an earlier one has failed." },
  { .name = "handled-errors",
    MR_CHOICE (MrJobParams, forgives_handled, MR_CHOICES ("fail", "pass")),
    .fallback = "fail",
    .doc = "Whether a failure that has a handler still gives the exit code 1. That of a die step always "
           "counts." },
  { .name = "die-code",
    MR_CHOICE (MrJobParams, forgets_code, MR_CHOICES ("keep", "forget")),
    .fallback = "keep",
    .doc = "Whether the code of a die step stays the exit code, or gives way to 1 as soon as a handler or a "
           "subjob that no trigger points at starts." },
  { .name = NULL },
};

static char *
resolve_path (const char *path, gconstpointer data)
{
  const MrRun *run = data;

  return mr_path_resolve (path, run->job->file ? run->job->file : run->options.origin,
                          run->options.path_maps);
}

void
mr_job_load (MrRun *run)
{
  const MrNode *job = run->job;
  MrJobParams *params = &run->params;
  /* The job's children are steps, which graph.c vets. */
  g_autoptr (GPtrArray) no_children = g_ptr_array_new ();
  MrNode *bare = mr_run_own (run, g_memdup2 (job, sizeof *job), g_free);
  GTimeZone *zone = NULL;

  bare->children = no_children;
  if (strcmp (job->name, "job") != 0)
    mr_run_remark (run->problems, job, job->line, NULL, "this is not a job: it starts with <%s>, not <job>",
                   job->name);
  else if (mr_fill_part (run, NULL, bare, mr_job_params, params) && params->format > CURRENT_FORMAT)
    mr_run_remark (run->problems, job, job->line, NULL,
                   "the job is in format %d, and this Millrace reads format %d; install a newer one",
                   (int) params->format, CURRENT_FORMAT);
  else if (run->problems->len == 0)
    mr_vet (run, NULL, bare, mr_job_params, NULL, FALSE);

  if (params->time_zone && strcmp (params->time_zone, "UTC") != 0) {
    gboolean is_local = strcmp (params->time_zone, "local") == 0;

    zone = is_local ? mr_zone_new_local () : mr_zone_new_named (params->time_zone);
    if (zone)
      mr_run_own (run, zone, (GDestroyNotify) g_time_zone_unref);
    else if (!is_local)
      mr_run_remark (run->problems, job, job->line, NULL,
                     "time-zone: \"%s\" is unknown; use a name such as Europe/Paris, or +01:00",
                     params->time_zone);
  }

  run->name = params->name ? g_strdup (params->name) : g_path_get_basename (job->file ? job->file : "job");
  if (!params->name && g_str_has_suffix (run->name, ".xml"))
    run->name[strlen (run->name) - strlen (".xml")] = '\0';
  mr_job_identify (run, NULL);
  run->env = mr_env_new (&(MrEnvSettings){ .job_name = run->name,
                                           .identity = &run->identity,
                                           .zone = zone,
                                           .wrap_overflow = params->wrap_overflow == TRUE,
                                           .lenient_dates = params->lenient_dates == TRUE,
                                           .resolve_path = resolve_path,
                                           .admits = mr_preview_admits_path,
                                           .path_data = run,
                                           .cancel = run->halt,
                                           .code_watcher = run->options.code_watcher,
                                           .object_memory = run->options.memory });
}

void
mr_job_identify (MrRun *run, const MrStep *caller)
{
  static const char letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const MrRunOptions *options = &run->options;
  const MrIdentity *father = caller ? &caller->run->identity : NULL;
  guint64 dice = mr_unique_bits ();

  for (gsize i = 0; i + 1 < sizeof run->pid; i++, dice /= sizeof letters - 1)
    run->pid[i] = letters[dice % (sizeof letters - 1)];

  const char *pid = !father && options->pid ? options->pid : run->pid;
  run->identity = (MrIdentity){
    .pid = pid,
    .father_pid = father                ? father->pid
                  : options->father_pid ? options->father_pid
                                        : pid,
    .root_pid = father              ? father->root_pid
                : options->root_pid ? options->root_pid
                                    : pid,
    .father_node = caller ? caller->id : options->father_node,
    .project = run->params.project,
    .version = run->params.version,
    .id = run->params.id,
    .context_name = options->context_set ? options->context_set : run->params.context,
    .started = g_get_real_time (),
  };
}
