/* One row for each group, with functions of its values. */
#include "components/groups/summary.h"

typedef struct {
  MrSummary summary;
  GPtrArray *columns; /* of MrMeasure */
} AggregateParams;

static gboolean
aggregate_bind (MrStep *step, GError **error)
{
  const AggregateParams *params = mr_step_params (step);

  if (!params->summary.by && params->columns->len == 0)
    return mr_fail (error, MR_ERROR_INVALID,
                    "there is nothing to give; add by=\"...\" or <column name=\"rows\" function=\"count\"/>");
  if (!mr_summary_begin_by (step, error))
    return FALSE;
  for (guint i = 0; i < params->columns->len; i++)
    if (!mr_summary_add_measure (step, params->columns->pdata[i], error))
      return FALSE;
  return mr_summary_end (step, error);
}

static const MrParam column_params[] = {
  { MR_INCLUDE (MrMeasure, declared, mr_declared_params) },
  { MR_INCLUDE (MrMeasure, node, mr_function_params) },
  { .name = "value",
    MR_SOURCE (MrMeasure, source),
    .main = TRUE,
    .doc = "In place of `of`: an expression for the values." },
  { .name = NULL },
};

static const MrParam aggregate_params[] = {
  { MR_INCLUDE (AggregateParams, summary, mr_summary_params) },
  { .name = "column",
    MR_ELEMENTS (AggregateParams, columns, MrMeasure, column_params),
    .early = TRUE,
    .main = TRUE,
    .doc =
        "A column that follows those of `by`. Without a type, it has one that holds its function's result." },
  { .name = NULL },
};

const MrComponent mr_aggregate = {
  .name = "aggregate",
  .summary = "Count, sum and otherwise sum up the rows of each group.",
  .params_size = sizeof (AggregateParams),
  .params = aggregate_params,
  .bind = aggregate_bind,
  MR_SUMMARY_MEMBERS,
};
