#include "lib/streams.h"

#include "components/arrow/steps.h"
#include "lib/catalog.h"

#include <errno.h>

struct MrStreams {
  MrStreamsHost host;
  MrArrowHub *hub;
  MrArrowSteps steps;
  GPtrArray *outputs, *sources; /* what each queue takes, and each feed replaces */
  GPtrArray *components;
  _Atomic gboolean has_effects; /* the job does more than fill its streams */
  _Atomic gboolean started;
};

/* Behind a taken stream. */
typedef struct {
  MrStreams *streams;
  MrArrowQueue *queue;
  const char *failure;
} Taken;

static void
feed_free (gpointer data)
{
  MrArrowFeed *feed = data;

  mr_arrow_release (&feed->schema);
  mr_arrow_release (&feed->stream);
  g_free (feed);
}

MrStreams *
mr_streams_new (const MrStreamsHost *host)
{
  MrStreams *streams = g_new (MrStreams, 1);

  *streams =
      (MrStreams){ .host = *host,
                   .hub = mr_arrow_hub_new (),
                   .steps = { .taken = mr_arrow_taken,
                              .fed = mr_arrow_fed,
                              .queues = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_arrow_queue_free),
                              .feeds = g_ptr_array_new_with_free_func (feed_free) },
                   .outputs = g_ptr_array_new_with_free_func (g_free),
                   .sources = g_ptr_array_new_with_free_func (g_free),
                   .components = g_ptr_array_new () };
  return streams;
}

void
mr_streams_free (MrStreams *streams)
{
  g_ptr_array_unref (streams->steps.queues);
  g_ptr_array_unref (streams->steps.feeds);
  g_ptr_array_unref (streams->outputs);
  g_ptr_array_unref (streams->sources);
  g_ptr_array_unref (streams->components);
  mr_arrow_hub_free (streams->hub);
  g_free (streams);
}

void
mr_streams_await (MrStreams *streams)
{
  mr_arrow_hub_await (streams->hub);
}

void
mr_streams_end (MrStreams *streams, const char *failure)
{
  mr_arrow_hub_end (streams->hub, failure);
}

/* Taking */

static void
start (MrStreams *streams)
{
  streams->started = TRUE;
  streams->host.start (streams->host.job);
}

static int
get_schema (struct ArrowArrayStream *rows, struct ArrowSchema *schema)
{
  Taken *taken = rows->private_data;

  taken->streams->host.check (taken->streams->host.job);
  /* Its source is a pipe, say, or a file that an earlier subjob writes. */
  if (mr_arrow_queue_lacks_schema (taken->queue))
    start (taken->streams);
  taken->failure = mr_arrow_queue_schema (taken->queue, schema);
  return taken->failure ? EIO : 0;
}

static int
get_next (struct ArrowArrayStream *rows, struct ArrowArray *array)
{
  Taken *taken = rows->private_data;

  start (taken->streams);
  taken->failure = mr_arrow_queue_next (taken->queue, array);
  return taken->failure ? EIO : 0;
}

static const char *
get_last_error (struct ArrowArrayStream *rows)
{
  return ((const Taken *) rows->private_data)->failure;
}

static void
release (struct ArrowArrayStream *rows)
{
  g_autofree Taken *taken = rows->private_data;
  MrStreams *streams = taken->streams;

  rows->release = NULL;
  mr_arrow_queue_abandon (taken->queue, streams->started && !streams->has_effects ? streams->host.stop : NULL,
                          streams->host.job);
  streams->host.release (streams->host.job);
}

void
mr_streams_take (MrStreams *streams, const char *output, struct ArrowArrayStream *rows)
{
  Taken *taken = g_new (Taken, 1);

  *taken = (Taken){ .streams = streams, .queue = mr_arrow_queue_new (streams->hub) };
  g_ptr_array_add (streams->steps.queues, taken->queue);
  g_ptr_array_add (streams->outputs, g_strdup (output));
  *rows = (struct ArrowArrayStream){ get_schema, get_next, get_last_error, release, taken };
}

/* Feeding */

static gboolean
read_schema (MrArrowFeed *feed, GError **error)
{
  struct ArrowSchema schema = { 0 };

  if (!feed->stream.release)
    return mr_fail (error, MR_ERROR_INVALID, "the stream has been released");

  int code = feed->stream.get_schema (&feed->stream, &schema);
  if (code)
    return mr_arrow_feed_fail (feed, code, error);
  feed->schema = schema;
  return g_strcmp0 (schema.format, "+s") == 0
         || mr_fail (error, MR_ERROR_INVALID,
                     "the stream is of single values, not of rows with named columns");
}

gboolean
mr_streams_feed (MrStreams *streams, const char *step, struct ArrowArrayStream *rows, GError **error)
{
  MrArrowFeed *feed = g_new0 (MrArrowFeed, 1);

  feed->stream = *rows;
  rows->release = NULL;
  if (g_ptr_array_find_with_equal_func (streams->sources, step, g_str_equal, NULL)
          ? mr_fail (error, MR_ERROR_INVALID, "it is fed already")
          : read_schema (feed, error)) {
    g_ptr_array_add (streams->steps.feeds, feed);
    g_ptr_array_add (streams->sources, g_strdup (step));
    return TRUE;
  }
  g_prefix_error (error, "%s: ", step);
  feed_free (feed);
  return FALSE;
}

/* The job's tree */

static MrNode *
find_step (const MrNode *job, const char *id)
{
  for (guint i = 0; i < job->children->len; i++)
    if (g_strcmp0 (mr_node_get (job->children->pdata[i], "id"), id) == 0)
      return job->children->pdata[i];
  return NULL;
}

static gboolean
fail_unknown (const MrNode *job, const char *id, GError **error)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();

  for (guint i = 0; i < job->children->len; i++)
    if (mr_node_get (job->children->pdata[i], "id"))
      g_ptr_array_add (ids, (char *) mr_node_get (job->children->pdata[i], "id"));
  g_ptr_array_add (ids, NULL);

  g_autofree char *hint = mr_suggest (id, (const char *const *) ids->pdata);
  return mr_fail (error, MR_ERROR_INVALID, "there is no step \"%s\" to feed.%s", id, hint);
}

static gboolean
is_source (const MrNode *node)
{
  const MrComponent *component = mr_component_find (node->name);
  gboolean has_input = mr_node_get (node, "from") != NULL;

  for (guint i = 0; i < node->children->len; i++)
    has_input |= mr_node_get (node->children->pdata[i], "from") != NULL;
  return component && component->frame && !has_input;
}

static void
keep_attributes (MrNode *node, const MrParam *table, const char *other)
{
  for (guint i = node->attributes->len; i-- > 0;) {
    const char *name = ((const MrAttribute *) node->attributes->pdata[i])->name;

    if (!mr_params_find (table, name, FALSE) && g_strcmp0 (name, other) != 0)
      g_ptr_array_remove_index (node->attributes, i);
  }
}

static void
set_stream (MrNode *node, guint number)
{
  g_autofree char *text = g_strdup_printf ("%u", number);

  mr_node_set (node, "stream", text);
}

/* What is left of the source is what every step has, and its columns. */
static void
replace_source (MrNode *node, guint number)
{
  g_free (node->name);
  node->name = g_strdup (mr_arrow_fed.name);
  g_clear_pointer (&node->text, g_free);
  keep_attributes (node, mr_step_params_table, "schema");
  set_stream (node, number);
  for (guint i = node->children->len; i-- > 0;) {
    MrNode *child = node->children->pdata[i];

    if (g_str_equal (child->name, "column"))
      keep_attributes (child, mr_params_find (mr_arrow_fed.params, "column", TRUE)->table, NULL);
    else
      g_ptr_array_remove_index (node->children, i);
  }
}

static void
add_taker (MrNode *job, const char *output, guint number)
{
  g_autofree char *stem = g_strdelimit (g_strconcat ("take-", output, NULL), ".", '-');
  g_autofree char *id = g_strdup (stem);

  for (guint n = 2; find_step (job, id); n++) {
    g_free (id);
    id = g_strdup_printf ("%s-%u", stem, n);
  }

  MrNode *node = mr_node_add (job, mr_arrow_taken.name);
  mr_node_set_literal (node, "id", id);
  mr_node_set_literal (node, "from", output);
  set_stream (node, number);
}

static void
survey (MrStreams *streams, const MrNode *job)
{
  for (guint i = 0; i < job->children->len; i++) {
    const MrComponent *component = mr_component_find (((const MrNode *) job->children->pdata[i])->name);

    if (component && component->outside_effects && !component->endless)
      streams->has_effects = TRUE;
    streams->steps.is_endless |= component && component->endless;
  }
}

gboolean
mr_streams_attach (MrStreams *streams, MrNode *job, const MrComponent *const **components, GError **error)
{
  if (streams->sources->len + streams->outputs->len == 0)
    return TRUE;
  for (guint i = 0; i < streams->sources->len; i++) {
    const char *id = streams->sources->pdata[i];
    MrNode *node = find_step (job, id);

    if (!node)
      return fail_unknown (job, id, error);
    if (!is_source (node))
      return mr_fail (error, MR_ERROR_INVALID, "%s is no source of rows, so a stream cannot take its place",
                      id);
    replace_source (node, i);
  }
  survey (streams, job);
  for (guint i = 0; i < streams->outputs->len; i++)
    add_taker (job, streams->outputs->pdata[i], i);

  g_ptr_array_set_size (streams->components, 0);
  for (const MrComponent *const *component = *components; *component; component++)
    g_ptr_array_add (streams->components, (gpointer) *component);
  g_ptr_array_add (streams->components, &streams->steps.taken);
  g_ptr_array_add (streams->components, &streams->steps.fed);
  g_ptr_array_add (streams->components, NULL);
  *components = (const MrComponent *const *) streams->components->pdata;
  return TRUE;
}
