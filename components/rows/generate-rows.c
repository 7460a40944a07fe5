/* Makes any number of rows from expressions. */
#include "components/rows/generator.h"

typedef struct {
  gint64 count;
  MrGenerator generator;
  GPtrArray *columns; /* of MrComputed */
} GenerateParams;

static gboolean
generate_bind (MrStep *step, GError **error)
{
  GenerateParams *params = mr_step_params (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  return mr_generator_bind (step, &params->generator, params->columns, schema, error);
}

static gboolean
generate_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const GenerateParams *params = mr_step_params (step);

  mr_generator_count_out (step, params->count, most, origin);
  return TRUE;
}

static void
generate_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const GenerateParams *params = mr_step_params (step);

  mr_generator_emit (&params->generator, task, batch->rows,
                     mr_arena_array0 (mr_task_arena (task), MrColumn, params->columns->len));
}

static const MrParam column_params[] = {
  { MR_INCLUDE (MrComputed, declared, mr_declared_params) },
  { .name = "value",
    MR_SOURCE (MrComputed, source),
    .required = TRUE,
    .doc = "An expression over row_number, which counts from 1, and the columns before this one." },
  { .name = NULL },
};

static const MrParam generate_params[] = {
  { .name = "count",
    MR_INTEGER (GenerateParams, count, 0, G_MAXINT64),
    .required = TRUE,
    .doc = "The number of rows." },
  { MR_INCLUDE (GenerateParams, generator, mr_generator_params) },
  { .name = "column",
    MR_ELEMENTS (GenerateParams, columns, MrComputed, column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column. Without a type, it has that of its value." },
  { .name = NULL },
};

const MrComponent mr_generate_rows = {
  .name = "generate-rows",
  .summary = "Make a number of rows from expressions.",
  .family = "rows",
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows." }),
  .params_size = sizeof (GenerateParams),
  .params = generate_params,
  .state_size = sizeof (MrGeneratorState),
  .bind = generate_bind,
  .frame = generate_frame,
  .push = generate_push,
};
