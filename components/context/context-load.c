/* Sets context variables from rows of a key and a value. */
#include "components/context/properties-order.h"
#include "engine/data/convert.h"
#include "engine/run/component.h"

typedef enum { IGNORE, INFO, WARNING, ERROR, FAIL } Level;

#define LEVELS MR_CHOICES ("ignore", "info", "warning", "error", "fail")

typedef struct {
  int key, value;
  int on_unknown, on_missing;
  gboolean print, lenient;
} LoadParams;

typedef struct {
  GHashTable *loaded;
  GPtrArray *unknown;
  guint64 lines;
} LoadState;

static gboolean
load_bind (MrStep *step, GError **error)
{
  LoadParams *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);

  params->key = params->key == MR_UNSET ? 0 : params->key;
  params->value = params->value == MR_UNSET ? 1 : params->value;
  if ((guint) MAX (params->key, params->value) >= input->count)
    return mr_fail (error, MR_ERROR_INVALID, "%s must have two columns, for the key and the value",
                    mr_step_from (step));
  if (!mr_field_expect_text (input->fields[params->key], "key", error))
    return FALSE;
  if (mr_type_storage (input->fields[params->value]->type) == MR_STORAGE_NESTED)
    return mr_fail (error, MR_ERROR_INVALID, "value: %s is not a single value",
                    input->fields[params->value]->name);
  mr_step_change_state (step);
  return TRUE;
}

static gboolean
load_open (MrStep *step, GError **error)
{
  LoadState *state = mr_step_state (step);

  state->loaded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  state->unknown = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  return TRUE;
}

/* NULL for a null. */
static char *
spell (MrStep *step, const MrBatch *batch, int column, MrArena *arena)
{
  MrValue value = mr_column_get (&batch->columns[column], mr_rows_at (batch->rows, 0));
  MrSpelling spelling =
      mr_spelling_of (mr_step_input (step)->fields[column], mr_env_settings (mr_step_env (step))->zone);
  char *text =
      value.null ? NULL : (char *) mr_text_to_string (mr_value_format (&value, &spelling, arena), arena);

  mr_spelling_clear (&spelling);
  return text;
}

static gboolean G_GNUC_PRINTF (4, 5)
    say (MrStep *step, gboolean is_error, GError **error, const char *format, ...)
{
  MrOutput *console = mr_step_open_output (step, is_error ? "/dev/stderr" : "-", error);
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  return mr_output_write (console, text, strlen (text), error) && mr_output_flush (console, error);
}

/* As Boolean.parseBoolean(), Integer.parseInt() and the like. */
static gboolean
set_as_java (MrStep *step, const char *key, const char *value, MrArena *arena, GError **error)
{
  MrType type = mr_env_context_type (mr_step_env (step), key);

  if (type == MR_TYPE_BOOLEAN)
    value = value && g_ascii_strcasecmp (value, "true") == 0 ? "true" : "false";
  else if (type != MR_TYPE_STRING && type != MR_TYPE_OBJECT && !(value && *value))
    return mr_fail (error, MR_ERROR_DATA, "the value is empty");
  else if (type == MR_TYPE_CHAR)
    value = mr_text_to_string ((MrText){ value, g_utf8_next_char (value) - value }, arena);
  return mr_step_set_context (step, key, value, error);
}

static gboolean
set (MrStep *step, const char *key, const char *value, MrArena *arena, GError **error)
{
  const LoadParams *params = mr_step_params (step);
  LoadState *state = mr_step_state (step);
  gboolean is_known = mr_env_context (mr_step_env (step), key) != NULL;

  if (!(is_known && params->lenient ? set_as_java (step, key, value, arena, error)
                                    : mr_step_set_context (step, key, value, error)))
    return FALSE;
  if (!is_known)
    g_ptr_array_add (state->unknown, g_strdup (key));
  g_hash_table_add (state->loaded, g_strdup (key));
  return TRUE;
}

static void
load_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const LoadParams *params = mr_step_params (step);
  LoadState *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  char *key = spell (step, batch, params->key, arena);
  const char *value = spell (step, batch, params->value, arena);
  gboolean counts = key && !strchr ("#!", *g_strstrip (key));
  g_autoptr (GError) reason = NULL;
  GError *error = NULL;

  state->lines += counts;
  if (params->print)
    say (step, FALSE, &error, "%s set key \"%s\" with value \"%s\"\n", mr_step_id (step), key ? key : "null",
         value ? value : "null");
  if (counts && !error && !set (step, key, value, arena, &reason) && params->lenient)
    say (step, TRUE, &error, "Setting a value for the key \"%s\" has failed. Error message: %s\n", key,
         reason->message);
  if (error)
    mr_task_fail_with (task, error);
  else if (reason && !params->lenient)
    mr_faults_add (mr_task_faults (task), arena,
                   (MrFault){ .row = mr_rows_at (batch->rows, 0),
                              .reason = mr_arena_printf (arena, "%s: %s", key, reason->message) });
  else
    mr_task_emit (task, 0, *batch);
}

static gboolean
report (MrStep *step, const GPtrArray *names, Level level, const char *key, const char *what, GError **error)
{
  static const char *const words[] = { [INFO] = "Info", [WARNING] = "Warning", [ERROR] = "Error" };
  g_autofree char *list = names->len ? g_strjoinv (", ", (char **) names->pdata) : g_strdup ("");

  mr_step_publish_text (step, key, list);
  for (guint i = 0; i < names->len && level != IGNORE; i++) {
    g_autofree char *message =
        g_strdup_printf ("Parameter \"%s\" %s %s", (const char *) names->pdata[i], what, mr_step_id (step));

    if (level == FAIL)
      return mr_fail (error, MR_ERROR_DATA, "%s", message);
    if (!say (step, level == ERROR, error, "%s: %s\n", words[level], message))
      return FALSE;
  }
  return TRUE;
}

static gboolean
load_finish (MrStep *step, GError **error)
{
  const LoadParams *params = mr_step_params (step);
  const LoadState *state = mr_step_state (step);
  g_autofree const char **names = mr_step_context_names (step);
  g_autoptr (GPtrArray) missing = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  if (params->lenient)
    mr_order_as_properties (names);
  for (const char **name = names; *name; name++)
    if (!g_hash_table_contains (state->loaded, *name))
      g_ptr_array_add (missing, (char *) *name);
  mr_step_publish_count (step, "NB_LINE", state->lines);
  return report (step, state->unknown, params->on_unknown, "KEY_NOT_INCONTEXT", "is a new parameter of",
                 error)
         && report (step, missing, params->on_missing, "KEY_NOT_LOADED", "has not been set by", error);
}

static void
load_close (MrStep *step)
{
  LoadState *state = mr_step_state (step);

  g_hash_table_unref (state->loaded);
  g_ptr_array_unref (state->unknown);
}

static const MrParam load_params[] = {
  { .name = "key",
    MR_COLUMN (LoadParams, key),
    .doc =
        "The column with a variable's name; by default the first. A name that is empty or starts with # or ! "
        "sets nothing." },
  { .name = "value",
    MR_COLUMN (LoadParams, value),
    .doc = "The column with its value, which is read as -c would be; by default the second." },
  { .name = "on-unknown",
    MR_CHOICE (LoadParams, on_unknown, LEVELS),
    .fallback = "fail",
    .doc = "What is said, at the end, of a key that is no variable. `context.getProperty()` has its value." },
  { .name = "on-missing",
    MR_CHOICE (LoadParams, on_missing, LEVELS),
    .fallback = "ignore",
    .doc = "Likewise of a variable that no row has set. An error goes to standard error, the others to "
           "standard output." },
  { .name = "print",
    MR_BOOLEAN (LoadParams, print),
    .fallback = "false",
    .doc = "Whether each key and value is printed." },
  { .name = "lenient",
    MR_BOOLEAN (LoadParams, lenient),
    .fallback = "false",
    .doc = "Whether a value that does not fit, or an empty one that is not for text, only gets a message and "
           "leaves the old one. Any boolean but `true` is then false." },
  { .name = NULL },
};

const MrComponent mr_context_load = {
  .name = "context-load",
  .summary = "Set context variables from rows.",
  .family = "context",
  .publishes = MR_CHOICES ("String KEY_NOT_INCONTEXT", "String KEY_NOT_LOADED"),
  .loads_contexts = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input rows, each once its variable is set." }),
  .params_size = sizeof (LoadParams),
  .params = load_params,
  .state_size = sizeof (LoadState),
  .bind = load_bind,
  .open = load_open,
  .push = load_push,
  .finish = load_finish,
  .close = load_close,
};
