#include "components/groups/measure.h"

#include "engine/data/convert.h"
#include "engine/data/real.h"

#include <math.h>

static const char *const function_names[] = { "count", "sum",  "avg",    "min",      "max", "first",
                                              "last",  "list", "stddev", "distinct", NULL };
static const char *const rounding_names[] = { "up",        "down",      "ceiling",     "floor", "half-up",
                                              "half-down", "half-even", "unnecessary", NULL };

const MrParam mr_list_params[] = {
  { .name = "separator",
    MR_TEXT (MrMeasure, separator),
    .fallback = ",",
    .early = TRUE,
    .doc = "What a list has between its values." },
  { .name = "distinct",
    MR_BOOLEAN (MrMeasure, distinct),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether to leave out a value that the group has had before." },
  { .name = NULL },
};

const MrParam mr_function_params[] = {
  { .name = "function",
    MR_CHOICE (MrMeasure, function, function_names),
    .required = TRUE,
    .early = TRUE,
    .doc = "What to make of a group's values. Nulls are skipped. distinct counts the different values, and "
           "stddev is the standard deviation of a sample." },
  { .name = "of",
    MR_TEXT (MrMeasure, of_name),
    .early = TRUE,
    .doc = "The column with the values. Without it, count counts rows." },
  { MR_INCLUDE (MrMeasure, node, mr_list_params) },
  { .name = "rounding",
    MR_CHOICE (MrMeasure, rounding, rounding_names),
    .early = TRUE,
    .doc = "How to round to the declared scale or to a whole type. Without it, nothing is rounded." },
  { .name = NULL },
};

static gboolean
is_real (MrType type)
{
  return mr_type_storage (type) == MR_STORAGE_REAL;
}

static gboolean
check_input (const MrMeasure *measure, const MrField *of, GError **error)
{
  const char *function = function_names[measure->function];
  MrFoldKind kind = measure->fold.kind;

  if (!of)
    return (kind == MR_FOLD_COUNT && !measure->distinct)
           || mr_fail (error, MR_ERROR_INVALID, "%s%s needs a column; add of=\"...\"", function,
                       measure->function == MR_FOLD_COUNT ? " with distinct" : "");
  if ((kind == MR_FOLD_SUM || kind == MR_FOLD_AVG || kind == MR_FOLD_STDDEV) && !mr_type_is_number (of->type))
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s needs numbers, but the type of \"%s\" is %s. Declare its type where it is read.",
                    function, of->name, mr_type_name (of->type));
  if (kind != MR_FOLD_COUNT && of->type > MR_TYPE_BYTES)
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s needs plain values, but the type of \"%s\" is %s. Pick the value in a map first.",
                    function, of->name, mr_type_name (of->type));
  return TRUE;
}

/* The field that the result has unless the job declares another. */
static MrField *
natural_field (const MrFold *fold, const MrField *of)
{
  if (fold->kind >= MR_FOLD_MIN && fold->kind <= MR_FOLD_LAST)
    return mr_field_ref (of);

  gboolean is_sum = fold->kind == MR_FOLD_SUM;
  gboolean fits_long = is_sum && mr_type_is_whole (fold->type) && fold->type != MR_TYPE_LONG;
  MrField *field = mr_field_new (fold->name, fits_long ? MR_TYPE_LONG : mr_fold_result_type (fold));
  if (is_sum && field->type == MR_TYPE_DECIMAL)
    field->scale = fold->type == MR_TYPE_LONG ? 0 : of->scale;
  return field;
}

/* The digits after the point that results are held to, or MR_UNSET. */
static gint32
fixed_scale (const MrField *field)
{
  return mr_type_is_whole (field->type) ? 0 : field->type == MR_TYPE_DECIMAL ? field->scale : MR_UNSET;
}

static gboolean
check_result (const MrMeasure *measure, const MrField *natural, const MrField *field, GError **error)
{
  gboolean has_scale = fixed_scale (field) != MR_UNSET;

  if (field->type != natural->type && !(mr_type_is_number (field->type) && mr_type_is_number (natural->type)))
    return mr_fail (error, MR_ERROR_INVALID, "%s gives the type %s here, not %s. Convert it in a later step.",
                    function_names[measure->function], mr_type_name (natural->type),
                    mr_type_name (field->type));
  if (measure->rounding != MR_UNSET && !has_scale)
    return mr_fail (error, MR_ERROR_INVALID,
                    "rounding needs something to round to; add type=\"decimal\" and a scale");
  if (measure->rounding == MR_UNSET && has_scale
      && (measure->function == MR_FOLD_AVG || measure->function == MR_FOLD_STDDEV))
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s may have more digits after the point than %d. Say how to round it, such as "
                    "rounding=\"half-even\".",
                    function_names[measure->function], fixed_scale (field));
  return TRUE;
}

static void
spelling_free (gpointer spelling)
{
  mr_spelling_clear (spelling);
  g_free (spelling);
}

static void
bind_values (MrMeasure *measure, MrStep *step, const MrField *of)
{
  MrFold *fold = &measure->fold;

  fold->type = fold->kind == MR_FOLD_COUNT    ? MR_TYPE_BOOLEAN
               : fold->kind == MR_FOLD_LIST   ? MR_TYPE_STRING
               : fold->kind == MR_FOLD_STDDEV ? MR_TYPE_DOUBLE
                                              : of->type;
  if (fold->kind == MR_FOLD_LIST) {
    MrSpelling spelling = mr_spelling_of (of, mr_env_settings (mr_step_env (step))->zone);

    measure->spelling = mr_step_own (step, g_memdup2 (&spelling, sizeof spelling), spelling_free);
  }
}

static gboolean
find_input (MrMeasure *measure, MrStep *step, GError **error)
{
  MrKeys *keys = mr_step_own (step, mr_keys_new (), (GDestroyNotify) mr_keys_free);

  measure->of = keys;
  if (mr_keys_add_named (keys, measure->of_name, mr_step_input (step), 0, error))
    return TRUE;
  g_prefix_error (error, "of: ");
  return FALSE;
}

MrField *
mr_measure_bind (MrMeasure *measure, MrStep *step, GError **error)
{
  if (measure->of_name && !find_input (measure, step, error))
    return NULL;

  const MrField *of = measure->of ? mr_keys_field (measure->of, 0) : NULL;
  gboolean counts_distinct = measure->function == MR_FUNCTION_DISTINCT;

  measure->distinct |= counts_distinct;
  measure->fold = (MrFold){ .kind = counts_distinct ? MR_FOLD_COUNT : (MrFoldKind) measure->function,
                            .name = measure->declared.name,
                            .separator = measure->separator };
  if (!check_input (measure, of, error))
    return NULL;
  bind_values (measure, step, of);

  g_autoptr (MrField) natural = natural_field (&measure->fold, of);
  g_autoptr (MrField) field = mr_declared_field (&measure->declared, natural, error);
  if (!field || !check_result (measure, natural, field, error))
    return NULL;
  /* An average is rounded once, as it is divided. */
  measure->fold.scale = fixed_scale (field);
  measure->fold.rounding =
      measure->rounding == MR_UNSET ? MR_ROUND_UNNECESSARY : (MrRounding) measure->rounding;
  measure->field = field;
  return g_steal_pointer (&field);
}

MrColumn
mr_measure_values (const MrMeasure *measure, const MrColumn *input, guint32 count, MrArena *arena)
{
  MrColumn given =
      measure->of ? mr_keys_values (measure->of, 0, input, mr_rows_all (count), arena) : (MrColumn){ 0 };
  const MrColumn *of = measure->of ? &given : NULL;
  MrFoldKind kind = measure->fold.kind;

  if (of && (kind == MR_FOLD_STDDEV ? of->type == MR_TYPE_DOUBLE : of->type == measure->fold.type))
    return *of;

  MrColumn values = mr_column_new (measure->fold.type, count, arena);
  values.nulls = of ? of->nulls : NULL;
  if (!of || kind == MR_FOLD_COUNT) {
    memset (values.flags, TRUE, count);
  } else if (kind == MR_FOLD_LIST) {
    mr_column_format (of, mr_rows_all (count), measure->spelling, arena, values.texts);
  } else {
    MrRows present = mr_column_present (of, mr_rows_all (count), arena);

    MR_EACH_ROW (row, present)
      values.reals[row] = of->type == MR_TYPE_DECIMAL
                              ? mr_real_from_decimal (mr_column_decimal (of, row), FALSE, arena)
                          : is_real (of->type) ? of->reals[row]
                                               : (double) of->ints[row];
  }
  return values;
}

static MrDecimal
decimal_of (const MrValue *number)
{
  if (is_real (number->type))
    return mr_real_to_decimal (number->real, number->type == MR_TYPE_FLOAT);
  return number->type == MR_TYPE_DECIMAL ? number->decimal : mr_decimal_of (number->integer, 0);
}

/* Sets `result`, which has its type, or gives FALSE if that cannot hold the number. */
static gboolean
convert (const MrMeasure *measure, const MrValue *number, MrArena *arena, MrValue *result)
{
  if (is_real (number->type) && is_real (result->type)) {
    result->real = result->type == MR_TYPE_FLOAT ? (float) number->real : number->real;
    return isfinite (result->real) || !isfinite (number->real);
  }
  if (is_real (number->type) && !isfinite (number->real))
    return FALSE;

  MrDecimal exact = decimal_of (number);
  if (is_real (result->type)) {
    result->real = mr_real_from_decimal (exact, result->type == MR_TYPE_FLOAT, arena);
    return isfinite (result->real);
  }
  if (measure->fold.rounding != MR_ROUND_UNNECESSARY)
    mr_decimal_round (exact, measure->fold.scale, measure->fold.rounding, arena, &exact);
  if (result->type != MR_TYPE_DECIMAL)
    return mr_decimal_to_whole (exact, arena, &result->integer)
           && mr_whole_fits (result->type, result->integer);
  result->decimal = exact;
  return TRUE;
}

static MrColumn
convert_column (const MrMeasure *measure, const MrColumn *numbers, MrArena *arena, MrFaults *faults)
{
  const MrField *field = measure->field;
  MrColumn column = mr_column_new (field->type, numbers->length, arena);

  column.scale = MAX (measure->fold.scale, 0);
  for (guint32 row = 0; row < column.length; row++) {
    MrValue number = mr_column_get (numbers, row), result = { .type = field->type, .null = number.null };

    if (!number.null && !convert (measure, &number, arena, &result)) {
      const char *shown = mr_text_to_string (mr_value_format (&number, &(MrSpelling){ 0 }, arena), arena);
      const char *reason = mr_arena_printf (arena, "%s: %s does not fit the type %s", field->name, shown,
                                            mr_type_name (field->type));

      mr_faults_add (faults, arena, (MrFault){ .row = row, .column = field->name, .reason = reason });
      result.null = TRUE;
    }
    mr_column_set (&column, row, &result, arena);
  }
  return column;
}

MrColumn
mr_measure_result (const MrMeasure *measure, const MrGroups *groups, MrArena *arena, MrFaults *faults)
{
  MrColumn column = mr_fold_result (&measure->fold, groups, arena, faults);

  if (column.type != measure->field->type || measure->fold.rounding != MR_ROUND_UNNECESSARY)
    column = convert_column (measure, &column, arena, faults);
  mr_column_fit (&column, mr_rows_all (groups->count), measure->field, arena, faults);
  return column;
}
