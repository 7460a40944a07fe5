/* The targets whose input is a job and its files. */
#include "components/mainframe/inspection.h"
#include "formats/cobol/inspect/listing.h"
#include "jobs/xml/xml.h"
#include "lib/catalog.h"
#include "tests/fuzz/bundle.h"
#include "tests/fuzz/target.h"

static gboolean
keep_quiet (const char *message, gpointer data)
{
  return FALSE;
}

static const MrRunOptions quiet = { .threads = 1, .memory = 256 << 20, .erred = keep_quiet };

static MrNode *
read_job (MrText input)
{
  FuzzBundle bundle;
  const char *path = fuzz_bundle_lay_out (input, &bundle);
  g_autoptr (GError) error = NULL;

  return path ? mr_job_read (path, &error) : NULL;
}

/* What `millrace check` and `millrace import` do. The job never runs. */
gboolean
fuzz_job (MrText input)
{
  MrNode *job = read_job (input);

  if (!job)
    return FALSE;
  g_free (mr_job_write (job));

  g_autoptr (MrRun) run = mr_job_bind (job, &quiet);
  if (!mr_run_problems (run)->len)
    mr_run_try_ahead (run);
  return !mr_run_problems (run)->len;
}

/* What `millrace inspect` does without data. */
gboolean
fuzz_copybook (MrText input)
{
  g_autoptr (MrNode) job = read_job (input);

  if (!job || job->children->len != 1
      || !g_str_equal (((MrNode *) job->children->pdata[0])->name, "file-input-ebcdic"))
    return FALSE;

  const MrRunOptions options = mr_catalog_options (&quiet);
  g_autoptr (MrInspection) inspection = mr_inspection_new (job, &options);
  g_autoptr (GString) listing = g_string_new (NULL);
  if (mr_inspection_layout (inspection))
    mr_list_layout (mr_inspection_layout (inspection), listing);
  return listing->len > 0;
}

static void
add_writer (MrNode *job, const char *id, const char *output)
{
  MrNode *writer = mr_node_add (job, "file-output-json");
  g_autofree char *from = g_strjoin (".", id, output, NULL);

  mr_node_set (writer, "from", from);
  mr_node_set (writer, "file", "/dev/null");
}

/* A column that nothing reads is not built, and a reason that nothing reads is not put into words. */
static void
add_writers (MrNode *job, const MrNode *step)
{
  const char *id = mr_node_get (step, "id");
  guint before = job->children->len;

  for (guint i = 0; i < step->children->len; i++) {
    const MrNode *child = step->children->pdata[i];

    if (g_str_equal (child->name, "output"))
      add_writer (job, id, mr_node_get (child, "name"));
  }
  if (job->children->len == before)
    add_writer (job, id, NULL);
  add_writer (job, id, "reject");
}

/* Runs a job that only reads files and takes fields apart. */
gboolean
fuzz_readers (MrText input)
{
  g_autoptr (MrNode) job = read_job (input);
  MrRunOptions options = quiet;

  for (guint i = 0, count = job ? job->children->len : 0; i < count; i++) {
    const MrNode *step = job->children->pdata[i];

    if (g_str_has_prefix (step->name, "file-input-") || g_str_has_prefix (step->name, "extract-"))
      add_writers (job, step);
    else if (!g_str_equal (step->name, "context"))
      return FALSE;
  }
  if (!job)
    return FALSE;
  options.batch_rows = input.size % 4 ? 0 : 3;

  g_autoptr (MrRun) run = mr_job_bind (g_steal_pointer (&job), &options);
  return !mr_run_problems (run)->len && mr_run_execute (run) == MR_EXIT_DONE;
}
