#include "components/nested/outline-params.h"

enum { REPEAT_GROUP, REPEAT_ROW };

const MrParam mr_part_value_params[] = {
  { .name = "name",
    MR_TEXT (MrPartParams, name),
    .main = TRUE,
    .doc = "Its name; by default that of its column." },
  { .name = "column",
    MR_COLUMN (MrPartParams, column),
    .main = TRUE,
    .doc = "The column whose value it has." },
  { .name = "text", MR_TEXT (MrPartParams, text), .doc = "A fixed value, in place of a column." },
  { .name = NULL },
};

const MrParam mr_part_holder_params[] = {
  { .name = "repeat",
    MR_CHOICE (MrPartParams, repeat, MR_CHOICES ("group", "row")),
    .doc = "Whether there is one for each group of rows that agree in the columns that it holds, or for each "
           "row. Those that repeat lie one inside another, and the innermost is for each row." },
  { .name = "all-columns",
    MR_BOOLEAN (MrPartParams, all_columns),
    .fallback = "false",
    .doc = "Whether it holds every column, each under its own name." },
  { .name = NULL },
};

const MrParam mr_group_params[] = {
  { .name = "groups",
    MR_CHOICE (MrGroupParams, adjacent, MR_CHOICES ("all", "adjacent")),
    .fallback = "all",
    .early = TRUE,
    .doc = "Whether a group takes its rows wherever they are, or only those that follow each other." },
  { .name = "outer-values",
    MR_CHOICE (MrGroupParams, first, MR_CHOICES ("split", "first")),
    .fallback = "split",
    .early = TRUE,
    .doc = "Where rows differ in a column that lies outside all that repeats: whether they need documents of "
           "their own, or the first row's value stands for all." },
  { .name = NULL },
};

static guint
count_of (const GPtrArray *parts)
{
  return parts ? parts->len : 0;
}

/* An attribute has no `repeat`, and leaves it zero. */
static gboolean
repeats (const MrPartParams *part)
{
  return part->children && part->repeat != MR_UNSET;
}

static guint
count_repeating (const GPtrArray *parts)
{
  guint count = 0;

  for (guint i = 0; i < count_of (parts); i++) {
    const MrPartParams *part = parts->pdata[i];

    count += repeats (part) || count_repeating (part->children);
  }
  return count;
}

gboolean
mr_parts_repeat (const GPtrArray *parts)
{
  return count_repeating (parts) > 0;
}

static const char *
find_problem (const MrSchema *input, const MrPartParams *part)
{
  gboolean has_column = part->column != MR_UNSET;
  guint n_repeating = count_repeating (part->children);

  if (part->node && !part->name && !has_column)
    return "it needs a name or a column";
  if (has_column && part->text)
    return "give either column or text, but not both";
  if (part->raw && !part->text && (!has_column || input->fields[part->column]->type != MR_TYPE_STRING))
    return "only text or a string column can be taken as it is";
  if (n_repeating > 1)
    return "two of its parts repeat, but a row can only lie in one. Put one inside the other";
  if (repeats (part) && part->repeat == REPEAT_ROW && n_repeating)
    return "it is written for each row, so nothing in it can repeat; make it repeat=\"group\"";
  if (repeats (part) && part->repeat == REPEAT_GROUP && !n_repeating)
    return "a group needs something with repeat=\"row\" inside it";
  return NULL;
}

static gboolean bind_part (MrStep *step, const MrPartParams *part, MrOutline *outline, GError **error);

static gboolean
bind_parts (MrStep *step, const GPtrArray *parts, MrOutline **outlines, GError **error)
{
  *outlines = mr_step_own (step, g_new0 (MrOutline, count_of (parts) + 1), g_free);
  for (guint i = 0; i < count_of (parts); i++)
    if (!bind_part (step, parts->pdata[i], &(*outlines)[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
bind_part (MrStep *step, const MrPartParams *part, MrOutline *outline, GError **error)
{
  const MrSchema *input = mr_step_input (step);
  const char *problem = find_problem (input, part);

  if (problem) {
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "%s%s%s", part->name ? part->name : "",
                 part->name ? ": " : "", problem);
    return part->node && mr_step_blame (step, part->node);
  }
  *outline = (MrOutline){ .name = part->name || part->column == MR_UNSET ? part->name
                                                                         : input->fields[part->column]->name,
                          .column = part->column,
                          .text = part->text,
                          .raw = part->raw,
                          .repeats = repeats (part),
                          .all_columns = part->all_columns,
                          .n_attributes = count_of (part->attributes),
                          .n_children = count_of (part->children) };
  return bind_parts (step, part->attributes, &outline->attributes, error)
         && bind_parts (step, part->children, &outline->children, error);
}

const MrOutline *
mr_outline_bind (MrStep *step, const MrPartParams *root, GError **error)
{
  MrOutline *outline = mr_step_own (step, g_new0 (MrOutline, 1), g_free);

  return bind_part (step, root, outline, error) ? outline : NULL;
}

void
mr_outline_need (MrStep *step, const MrOutline *outline)
{
  for (guint i = 0; outline->all_columns && i < mr_step_input (step)->count; i++)
    mr_step_need (step, i);
  if (outline->column != MR_UNSET)
    mr_step_need (step, outline->column);
  for (guint i = 0; i < outline->n_attributes; i++)
    mr_outline_need (step, &outline->attributes[i]);
  for (guint i = 0; i < outline->n_children; i++)
    mr_outline_need (step, &outline->children[i]);
}

MrNesting
mr_outline_nesting (const MrOutline *outline, const MrGroupParams *params, gboolean many)
{
  MrNesting nesting = {
    .depth = mr_outline_depth (outline), .single = !many, .joiner = "", .document_joiner = ""
  };

  nesting.outer = params->first ? MR_OUTER_FIRST : many ? MR_OUTER_SPLITS : MR_OUTER_FAILS;
  nesting.gathers =
      !params->adjacent
      && (nesting.depth > 1
          || (nesting.depth && nesting.outer == MR_OUTER_SPLITS && mr_outline_varies (outline)));
  return nesting;
}

const char *
mr_outline_why_whole (const MrOutline *outline)
{
  guint depth = mr_outline_depth (outline);

  return depth > 1 || (depth && mr_outline_varies (outline))
             ? "it groups rows, and those of one group may be in several shares"
             : NULL;
}
