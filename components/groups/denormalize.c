/* Joins the values of some columns into lists, for rows that agree in all the others. */
#include "components/groups/summary.h"

typedef struct {
  MrMeasure measure;
  int column;
} List;

typedef struct {
  MrSummary summary;
  gboolean same_scale;
  GPtrArray *columns; /* of List */
} DenormalizeParams;

/* Sets `lists[i]` to the element that names column number i. */
static gboolean
find_lists (MrStep *step, const GPtrArray *columns, MrMeasure **lists, GError **error)
{
  for (guint i = 0; i < columns->len; i++) {
    List *element = columns->pdata[i];
    MrMeasure *list = &element->measure;
    char *name = mr_step_input (step)->fields[element->column]->name;

    if (lists[element->column]) {
      g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "column \"%s\" is listed twice", name);
      return mr_step_blame (step, list->node);
    }
    list->declared = (MrDeclared){ .name = name, .type = MR_UNSET, .length = MR_UNSET, .scale = MR_UNSET };
    list->function = MR_FOLD_LIST;
    list->rounding = MR_UNSET;
    list->of_name = name;
    lists[element->column] = list;
  }
  return TRUE;
}

static gboolean
denormalize_bind (MrStep *step, GError **error)
{
  const DenormalizeParams *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  g_autofree MrMeasure **lists = g_new0 (MrMeasure *, input->count);
  MrKeys *keys = mr_keys_new ();

  mr_summary_begin (step, keys);
  if (!find_lists (step, params->columns, lists, error))
    return FALSE;
  for (guint i = 0; i < input->count; i++) {
    if (lists[i]
            ? !mr_summary_add_measure (step, lists[i], error)
            : !mr_keys_add (keys, i, input->fields[i], params->same_scale ? MR_KEY_SAME_SCALE : 0, error))
      return FALSE;
    if (!lists[i])
      mr_summary_add_key (step, mr_keys_count (keys) - 1);
  }
  return mr_summary_end (step, error);
}

static const MrParam column_params[] = {
  { .name = "name", MR_COLUMN (List, column), .required = TRUE, .doc = "A column of the input." },
  { MR_INCLUDE (List, measure, mr_list_params) },
  { .name = NULL },
};

static const MrParam denormalize_params[] = {
  { MR_INCLUDE (DenormalizeParams, summary.plan, mr_group_plan_params) },
  { .name = "same-scale",
    MR_BOOLEAN (DenormalizeParams, same_scale),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether decimals agree only if they have the same digits after the point." },
  { .name = "column",
    MR_ELEMENTS (DenormalizeParams, columns, List, column_params),
    .early = TRUE,
    .main = TRUE,
    .doc = "A column that becomes a list of its values, as text. The other columns make the groups." },
  { .name = NULL },
};

const MrComponent mr_denormalize = {
  .name = "denormalize",
  .summary = "Join a column's values into a list, for rows that agree in the other columns.",
  .params_size = sizeof (DenormalizeParams),
  .params = denormalize_params,
  .bind = denormalize_bind,
  MR_SUMMARY_MEMBERS,
};
