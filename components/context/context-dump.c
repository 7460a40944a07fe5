/* Gives the context variables as they are when its subjob starts. */
#include "components/common/values.h"
#include "components/context/properties-order.h"

enum { AS_DECLARED, AS_PROPERTIES };

typedef struct {
  int order;
  char *hide, *null;
} DumpParams;

typedef struct {
  GPtrArray *texts; /* keys and values in turn */
  guint given;
} DumpState;

static const MrNamedType columns[] = { { "key", MR_TYPE_STRING }, { "value", MR_TYPE_STRING } };

static gboolean
dump_bind (MrStep *step, GError **error)
{
  mr_declare_columns (step, columns, G_N_ELEMENTS (columns));
  mr_step_change_state (step);
  return TRUE;
}

static gboolean
dump_open (MrStep *step, GError **error)
{
  const DumpParams *params = mr_step_params (step);
  DumpState *state = mr_step_state (step);
  g_autofree const char **names = mr_step_context_names (step);
  g_auto (GStrv) hidden = g_strsplit_set (params->hide ? params->hide : "", ", ", -1);

  state->texts = g_ptr_array_new_with_free_func (g_free);
  for (char **name = hidden; *name; name++)
    if (**name && !g_strv_contains (names, *name))
      return mr_fail (error, MR_ERROR_INVALID, "hide: the job has no context variable \"%s\"", *name);
  if (params->order == AS_PROPERTIES)
    mr_order_as_properties (names);
  for (const char **name = names; *name; name++) {
    g_autofree char *text = mr_step_spell_context (step, *name);

    g_ptr_array_add (state->texts, g_strdup (*name));
    g_ptr_array_add (state->texts, !text ? g_strdup (params->null)
                                   : g_strv_contains ((const char **) hidden, *name)
                                       ? g_strnfill (g_utf8_strlen (text, -1), '*')
                                       : g_strdup (text));
  }
  return TRUE;
}

static gboolean
dump_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const DumpState *state = mr_step_state (step);

  origin->count = state->given < state->texts->len;
  return TRUE;
}

static void
dump_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  DumpState *state = mr_step_state (step);
  MrValue values[G_N_ELEMENTS (columns)];

  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    values[i] = mr_text_value (state->texts->pdata[state->given++]);
  mr_give_values (task, batch, columns, G_N_ELEMENTS (columns), values);
}

static void
dump_close (MrStep *step)
{
  g_ptr_array_unref (((DumpState *) mr_step_state (step))->texts);
}

const MrComponent mr_context_dump = {
  .name = "context-dump",
  .summary = "Give the context variables as rows.",
  .family = "context",
  .outputs =
      MR_PORTS ({ .name = "out", .doc = "The `key` and `value` of each, as context-load reads them." }),
  .params_size = sizeof (DumpParams),
  .params = MR_PARAMS ({ .name = "order",
                         MR_CHOICE (DumpParams, order, MR_CHOICES ("declared", "java-properties")),
                         .fallback = "declared",
                         .doc = "That of the job, or that in which Java lists the names of a `Properties`." },
                       { .name = "hide",
                         MR_TEXT (DumpParams, hide),
                         .doc = "Variables whose values are shown as stars, separated by commas." },
                       { .name = "null", MR_TEXT (DumpParams, null), .doc = "Text in place of a null." }),
  .state_size = sizeof (DumpState),
  .bind = dump_bind,
  .open = dump_open,
  .frame = dump_frame,
  .push = dump_push,
  .close = dump_close,
};
