/* Makes a row of each row, by statements. */
#include "components/code/filler.h"

typedef struct {
  char *source;
  MrFiller filler;
} RowParams;

static MrFiller *
filler_of (const MrStep *step)
{
  return &((RowParams *) mr_step_params (step))->filler;
}

static void
row_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_filler_push (filler_of (step), task, batch);
}

static gboolean
row_bind (MrStep *step, GError **error)
{
  RowParams *params = mr_step_params (step);

  if (!mr_filler_bind (step, &params->filler, error))
    return FALSE;
  if (!mr_filler_compile (step, &params->filler, params->source,
                          (MrCodeOptions){ .shows = TRUE, .skips = TRUE }, error)) {
    g_prefix_error (error, "code: ");
    return FALSE;
  }
  mr_filler_add_stage (step, &params->filler, row_push);
  return TRUE;
}

static void
row_need (MrStep *step)
{
  mr_filler_need (step, filler_of (step));
}

static gboolean
row_open (MrStep *step, GError **error)
{
  mr_variables_reset (filler_of (step)->variables);
  return TRUE;
}

const MrComponent mr_java_row = {
  .name = "java-row",
  .summary = "Make a row of each row by Java statements.",
  .family = "code",
  .outside_effects = TRUE,
  .is_contained = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs =
      MR_PORTS ({ .name = "out", .doc = "A row for each one at which the code does not say `continue`." }),
  .params_size = sizeof (RowParams),
  .params =
      MR_PARAMS ({ .name = "code",
                   MR_STATEMENTS (RowParams, source),
                   .main = TRUE,
                   .doc = "Statements that read input_row and assign to output_row, usually written as the "
                          "element's text." },
                 { MR_INCLUDE (RowParams, filler, mr_filler_params) }),
  .bind = row_bind,
  .need = row_need,
  .open = row_open,
};
