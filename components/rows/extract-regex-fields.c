/* Makes columns of the groups of a regular expression. */
#include "components/rows/extract.h"
#include "engine/expr/library/regex.h"

typedef struct {
  MrCellColumn cell;
  gint64 group;
} Column;

typedef struct {
  MrExtract extract;
  char *regex;
  int anywhere, allow_unmatched;

  MrCapture capture;
} RegexParams;

/* The number of the column's group. Columns go by name if any group has one, and else by their order. */
static gboolean
find_group (const Column *column, guint place, char **names, guint *group, GError **error)
{
  const char *name = column->cell.declared.name;
  guint n_groups = g_strv_length (names);

  *group = column->group == MR_UNSET ? place + 1 : column->group;
  for (guint i = 0; i < n_groups && column->group == MR_UNSET; i++) {
    if (mr_name_equal (names[i], name)) {
      *group = i + 1;
      return TRUE;
    }
    if (*names[i])
      *group = G_MAXUINT;
  }
  if (*group == G_MAXUINT)
    return mr_fail (error, MR_ERROR_INVALID, "no group is named %s; name one, or give the column a `group`",
                    name);
  return *group <= n_groups
         || mr_fail (error, MR_ERROR_INVALID, "%s is to be group %u, but the regular expression has %u", name,
                     *group, n_groups);
}

static gboolean
regex_bind (MrStep *step, GError **error)
{
  RegexParams *params = mr_step_params (step);
  const GPtrArray *columns = params->extract.columns;
  guint *groups = mr_step_own (step, g_new0 (guint, columns->len), g_free);
  g_auto (GStrv) names = mr_regex_groups (params->regex, error);

  if (!names)
    return FALSE;
  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];

    if (!find_group (column, i, names, &groups[i], error))
      return mr_step_blame (step, column->cell.node);
  }
  params->capture = (MrCapture){ mr_step_input (step)->fields[params->extract.field]->name, params->regex,
                                 !params->anywhere, groups, columns->len };
  return mr_extract_bind (step, error);
}

static void
match_texts (MrStep *step, MrTask *task, const MrColumn *texts, MrRows rows, const gboolean *wanted,
             MrColumn *cells)
{
  const RegexParams *params = mr_step_params (step);
  MrRows unmatched = mr_regex_capture (&params->capture, texts, rows, mr_task_frame (task), cells);

  if (!params->allow_unmatched)
    mr_regex_refuse (&params->capture, texts, unmatched, mr_task_frame (task));
}

static void
regex_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_extract_push (step, task, batch, match_texts);
}

static const MrParam column_params[] = {
  { MR_INCLUDE (Column, cell, mr_cell_column_params) },
  { .name = "group",
    MR_INTEGER (Column, group, 0, G_MAXUINT16),
    .doc = "The number of its group, or 0 for the whole match. Without one, the group of its name, or the "
           "next one if none has a name." },
  { .name = NULL },
};

static const MrParam regex_params[] = {
  { MR_INCLUDE (RegexParams, extract, mr_extract_params) },
  { .name = "regex",
    MR_TEXT (RegexParams, regex),
    .required = TRUE,
    .early = TRUE,
    .doc = "A regular expression with a group for each column." },
  { .name = "match",
    MR_CHOICE (RegexParams, anywhere, MR_CHOICES ("whole", "first")),
    .fallback = "whole",
    .early = TRUE,
    .doc = "Whether it must match the whole text, or the first match anywhere is taken." },
  { .name = "if-unmatched",
    MR_CHOICE (RegexParams, allow_unmatched, MR_CHOICES ("reject", "null")),
    .fallback = "reject",
    .doc = "For a text that does not match: a bad row, or null in every new column." },
  { .name = "column",
    MR_ELEMENTS (RegexParams, extract.columns, Column, column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column for a group. It is null where the group took no part in the match." },
  { .name = NULL },
};

const MrComponent mr_extract_regex_fields = {
  .name = "extract-regex-fields",
  .summary = "Make typed columns of the groups of a regular expression.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_EXTRACT_OUTPUTS,
  .params_size = sizeof (RegexParams),
  .params = regex_params,
  .bind = regex_bind,
  .need = mr_extract_need,
  .push = regex_push,
};
