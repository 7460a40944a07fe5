/* Gives the lines that another program prints, as they come. */
#include "components/common/values.h"
#include "components/system/invocation.h"

typedef struct {
  MrInvocation invocation;
  char *line;
} CommandState;

static const MrNamedType columns[] = { { "line", MR_TYPE_STRING } };

static gboolean
command_bind (MrStep *step, GError **error)
{
  mr_declare_columns (step, columns, G_N_ELEMENTS (columns));
  mr_step_change_state (step);
  return mr_invocation_bind (step, error);
}

/* The program starts here and not in open, so that it does not run for a subjob that cannot. */
static gboolean
command_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  CommandState *state = mr_step_state (step);

  g_clear_pointer (&state->line, g_free);
  if ((!state->invocation.process && !mr_invocation_start (&state->invocation, step, error))
      || !mr_invocation_next (&state->invocation, step, &state->line, error))
    return FALSE;
  origin->count = state->line != NULL;
  return TRUE;
}

static void
command_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  MrValue line = mr_text_value (((const CommandState *) mr_step_state (step))->line);

  mr_give_values (task, batch, columns, G_N_ELEMENTS (columns), &line);
}

static void
command_close (MrStep *step)
{
  CommandState *state = mr_step_state (step);

  mr_invocation_clear (&state->invocation);
  g_free (state->line);
}

const MrComponent mr_command_input = {
  .name = "command-input",
  .summary = "Give the lines that a program prints.",
  .publishes = MR_CHOICES (MR_INVOCATION_KEYS),
  .family = "system",
  .outside_effects = TRUE,
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each `line`." }),
  .params_size = sizeof (MrInvocationParams),
  .params = MR_PARAMS (
      { .kind = MR_PARAM_INCLUDE, .table = mr_invocation_params },
      { .name = "output",
        MR_CHOICE (MrInvocationParams, destinations[MR_STREAM_OUTPUT], MR_CHOICES (MR_DESTINATIONS, "rows")),
        .fallback = "rows",
        .doc = "Where its standard output goes: as for `command`, or into the rows." },
      { .name = "errors",
        MR_CHOICE (MrInvocationParams, destinations[MR_STREAM_ERRORS], MR_CHOICES (MR_DESTINATIONS, "rows")),
        .fallback = "console",
        .doc = "Likewise for its standard error." }),
  .state_size = sizeof (CommandState),
  .bind = command_bind,
  .frame = command_frame,
  .push = command_push,
  .close = command_close,
};
