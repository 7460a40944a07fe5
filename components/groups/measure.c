#include "components/groups/measure.h"

#include "components/rows/computed.h"
#include "components/rows/constant.h"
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
  { .name = "nulls",
    MR_CHOICE (MrMeasure, takes_nulls, MR_CHOICES ("skip", "take")),
    .fallback = "skip",
    .early = TRUE,
    .doc =
        "If taken, a null is counted, is 0 in a sum or average and the word null in a list, and can be the "
        "first or last value." },
  { .name = NULL },
};

const MrParam mr_function_params[] = {
  { .name = "function",
    MR_CHOICE (MrMeasure, function, function_names),
    .required = TRUE,
    .early = TRUE,
    .doc = "What to make of a group's values. distinct counts the different values, and "
           "stddev is the standard deviation of a sample." },
  { .name = "of",
    MR_TEXT (MrMeasure, of_name),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_COLUMN,
    .doc = "The column with the values. Without it, count counts rows." },
  { MR_INCLUDE (MrMeasure, node, mr_list_params) },
  { .name = "rounding",
    MR_CHOICE (MrMeasure, rounding, rounding_names),
    .early = TRUE,
    .doc = "How to round to the declared scale or to a whole type. Without it, nothing is rounded." },
  { .name = "default",
    MR_TEXT (MrMeasure, fallback_text),
    .early = TRUE,
    .doc = "What to give in place of null, as a file would spell it." },
  { .name = "single-precision",
    MR_BOOLEAN (MrMeasure, single_precision),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether a sum of floats or doubles is rounded to a float after each addition." },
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

  if (measure->takes_nulls && (kind == MR_FOLD_MIN || kind == MR_FOLD_MAX || kind == MR_FOLD_STDDEV))
    return mr_fail (error, MR_ERROR_INVALID, "%s cannot take nulls", function);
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
  if (measure->takes_nulls && (fold->kind == MR_FOLD_FIRST || fold->kind == MR_FOLD_LAST)) {
    g_autoptr (MrSchema) alone = mr_schema_new ();

    mr_schema_add (alone, mr_field_ref (of));
    measure->packer = mr_step_own (step, mr_packer_new (alone, NULL), (GDestroyNotify) mr_packer_free);
    fold->type = MR_TYPE_BYTES;
  }
  if (fold->kind == MR_FOLD_LIST) {
    MrSpelling spelling = mr_spelling_of (of, mr_env_settings (mr_step_env (step))->zone);

    measure->spelling = mr_step_own (step, g_memdup2 (&spelling, sizeof spelling), spelling_free);
  }
}

static gboolean
compile_input (MrMeasure *measure, MrStep *step, MrKeys *keys, GError **error)
{
  g_autoptr (MrScope) scope = mr_step_scope (mr_step_inlet (step));

  measure->value = mr_computed_key (mr_step_inlet (step), scope, measure->source, keys, 0, error);
  return measure->value != NULL;
}

static gboolean
read_fallback (MrMeasure *measure, MrStep *step, GError **error)
{
  const char *reason = mr_constant_read (step, measure->field, measure->fallback_text, &measure->fallback);

  return !reason || mr_fail (error, MR_ERROR_INVALID, "default: %s", reason);
}

static gboolean
find_input (MrMeasure *measure, MrStep *step, GError **error)
{
  MrKeys *keys = mr_step_own (step, mr_keys_new (), (GDestroyNotify) mr_keys_free);

  measure->of = keys;
  if (measure->source && measure->of_name)
    return mr_fail (error, MR_ERROR_INVALID, "give either `of` or `value`");
  if (measure->source)
    return compile_input (measure, step, keys, error);
  if (mr_keys_add_named (keys, measure->of_name, mr_step_input (step), 0, error))
    return TRUE;
  g_prefix_error (error, "of: ");
  return FALSE;
}

MrField *
mr_measure_bind (MrMeasure *measure, MrStep *step, GError **error)
{
  if ((measure->of_name || measure->source) && !find_input (measure, step, error))
    return NULL;

  const MrField *of = measure->of ? mr_keys_field (measure->of, 0) : NULL;
  gboolean counts_distinct = measure->function == MR_FUNCTION_DISTINCT;

  measure->distinct |= counts_distinct;
  measure->fold = (MrFold){ .kind = counts_distinct ? MR_FOLD_COUNT : (MrFoldKind) measure->function,
                            .name = measure->declared.name,
                            .separator = measure->separator,
                            .single = measure->single_precision };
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
  return !measure->fallback_text || read_fallback (measure, step, error) ? g_steal_pointer (&field) : NULL;
}

/* In the fold's type. `of` is NULL for the rows themselves. */
static MrColumn
convert_values (const MrMeasure *measure, const MrColumn *of, guint32 count, MrArena *arena)
{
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

MrColumn
mr_measure_values (const MrMeasure *measure, const MrColumn *input, guint32 count, MrArena *arena)
{
  if (!measure->of)
    return convert_values (measure, NULL, count, arena);

  MrColumn of = mr_keys_values (measure->of, 0, input, mr_rows_all (count), arena);
  if (measure->packer)
    return (MrColumn){ .type = MR_TYPE_BYTES,
                       .length = count,
                       .texts = mr_pack (measure->packer, &of, mr_rows_all (count), arena) };

  MrColumn values = convert_values (measure, &of, count, arena);
  if (!measure->takes_nulls || !values.nulls)
    return values;

  MrValue stand_in = { .type = values.type };
  if (values.type == MR_TYPE_STRING)
    stand_in.text = mr_text_copy (mr_text_of ("null"), arena);
  else if (values.type == MR_TYPE_DECIMAL)
    stand_in.decimal = mr_decimal_of (0, values.wide ? 0 : values.scale);
  return mr_constant_fill (&values, mr_rows_all (count), &stand_in, arena);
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

/* A group that had no row has no packed value either. */
static MrColumn
unpack_results (const MrMeasure *measure, const MrColumn *packed, MrArena *arena)
{
  MrColumn null = mr_column_new_null (mr_keys_field (measure->of, 0), 1, arena);
  MrValue none = { .type = MR_TYPE_BYTES, .text = *mr_pack (measure->packer, &null, mr_rows_all (1), arena) };
  MrColumn all =
      packed->nulls ? mr_constant_fill (packed, mr_rows_all (packed->length), &none, arena) : *packed;

  return *mr_unpack (measure->packer, all.texts, all.length, arena);
}

MrColumn
mr_measure_result (const MrMeasure *measure, const MrGroups *groups, MrArena *arena, MrFaults *faults)
{
  MrColumn column = mr_fold_result (&measure->fold, groups, arena, faults);

  if (measure->packer)
    column = unpack_results (measure, &column, arena);
  if (column.type != measure->field->type || measure->fold.rounding != MR_ROUND_UNNECESSARY)
    column = convert_column (measure, &column, arena, faults);
  if (measure->fallback_text && column.nulls)
    column = mr_constant_fill (&column, mr_rows_all (groups->count), &measure->fallback, arena);
  mr_column_fit (&column, mr_rows_all (groups->count), measure->field, arena, faults);
  return column;
}
