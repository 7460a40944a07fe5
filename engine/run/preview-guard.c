/* What a preview refuses. Steps are refused as they are loaded, and paths whenever they get a value. */
#include "engine/io/url.h"
#include "engine/run/previewer.h"

#include <sys/stat.h>

static gboolean G_GNUC_PRINTF (4, 5)
    refuse (MrPreviewer *self, MrObstacleKind kind, GError **error, const char *format, ...)
{
  MrObstacle refusal = { .kind = kind };
  va_list args;

  va_start (args, format);
  refusal.message = g_strdup_vprintf (format, args);
  va_end (args);
  g_array_append_val (self->refusals, refusal);
  return mr_fail (error, MR_ERROR_INVALID, "%s", refusal.message);
}

static gboolean
admits_server (MrPreviewer *self, GError **error)
{
  self->result.connects = TRUE;
  return self->request.may_connect || refuse (self, MR_OBSTACLE_SERVER, error, "it reads from a server");
}

gboolean
mr_preview_admits_step (const MrStep *step, GError **error)
{
  MrPreviewer *self = step->run->options.previewer;
  const MrComponent *component = step->component;

  if (!self)
    return TRUE;
  if (component->endless || (component->outside_effects && !component->is_contained))
    return refuse (self, MR_OBSTACLE_EFFECT, error, "it would %c%s", g_ascii_tolower (*component->summary),
                   component->summary + 1);
  if (component->hear && !step->run->caller)
    return refuse (self, MR_OBSTACLE_EFFECT, error, "it has rows only while the whole job runs");
  return !component->connects || admits_server (self, error);
}

static gboolean
is_used_up_by_reading (const char *path)
{
  struct stat status;

  return strcmp (path, "-") == 0
         || (stat (path, &status) == 0 && strcmp (path, "/dev/null") != 0
             && (S_ISFIFO (status.st_mode) || S_ISCHR (status.st_mode) || S_ISSOCK (status.st_mode)));
}

gboolean
mr_preview_admits_path (const char *path, gconstpointer run, GError **error)
{
  MrPreviewer *self = ((const MrRun *) run)->options.previewer;

  if (!self)
    return TRUE;
  if (!path)
    return refuse (self, MR_OBSTACLE_EFFECT, error, "this call would change files");
  if (mr_is_web_url (path))
    return admits_server (self, error);
  return !is_used_up_by_reading (path)
         || refuse (self, MR_OBSTACLE_EFFECT, error, "it would use up %s, which can be read only once",
                    strcmp (path, "-") == 0 ? "standard input" : path);
}

gboolean
mr_preview_admits_url (const char *url, const char *const *file_schemes, const MrRun *run, GError **error)
{
  g_autofree char *scheme = g_strndup (url, strcspn (url, ":"));

  return !run->options.previewer || (file_schemes && g_strv_contains (file_schemes, scheme))
         || admits_server (run->options.previewer, error);
}

MrObstacleKind
mr_preview_classify (const MrPreviewer *self, const char *message, MrObstacleKind otherwise)
{
  for (guint i = 0; i < self->refusals->len; i++) {
    const MrObstacle *refusal = &g_array_index (self->refusals, MrObstacle, i);

    if (strstr (message, refusal->message))
      return refusal->kind;
  }
  return otherwise;
}

gboolean
mr_step_is_previewed (const MrStep *step)
{
  return step->run->options.previewer != NULL;
}

gboolean
mr_preview_refuse (const MrStep *step, const char *reason, GError **error)
{
  return refuse (step->run->options.previewer, MR_OBSTACLE_EFFECT, error, "%s", reason);
}
