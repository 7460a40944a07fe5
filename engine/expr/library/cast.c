/* Conversions between types, for casts, assignments and promotions. */
#include "engine/data/convert.h"
#include "engine/data/real.h"
#include "engine/expr/library/values.h"
#include "engine/expr/objects/array.h"

#include <math.h>

static gboolean
is_real (MrType type)
{
  return mr_type_storage (type) == MR_STORAGE_REAL;
}

static MrValue
blank (MrType type)
{
  MrValue value = { .type = type, .null = type == MR_TYPE_OBJECT, .decimal = { 0 } };

  if (mr_type_storage (type) == MR_STORAGE_TEXT)
    value.text = mr_text_empty;
  return value;
}

static MrValue
refuse (MrCall *call, MrValue value, const char *complaint, MrType type)
{
  MrText text = mr_value_format (&value, &(MrSpelling){ .zone = mr_call_zone (call) }, call->arena);

  mr_call_fail (call, "%.*s%s %s %s", (int) MIN (text.size, 60), text.data, text.size > 60 ? "..." : "",
                complaint, mr_type_name (type));
  return blank (type);
}

/* Java cuts a float or double to a long or an int by saturating, and then takes the low bits. */
static gint64
real_to_whole (double real, MrType type, gboolean *in_range)
{
  double bound = type == MR_TYPE_LONG ? 0x1p63 : 0x1p31, cut = trunc (real);

  *in_range = cut >= -bound && cut < bound;
  if (*in_range || isnan (real))
    return *in_range ? (gint64) cut : 0;
  if (type == MR_TYPE_LONG)
    return real < 0 ? G_MININT64 : G_MAXINT64;
  return real < 0 ? G_MININT32 : G_MAXINT32;
}

static MrValue
to_whole (MrCall *call, MrValue value, MrType type, MrCastMode mode)
{
  gboolean in_range = TRUE, has_fraction = FALSE;
  gint64 whole = value.integer;
  MrDecimal cut;

  if (is_real (value.type)) {
    whole = real_to_whole (value.real, type, &in_range);
    has_fraction = in_range && value.real != (double) whole;
  } else if (value.type == MR_TYPE_DECIMAL && !mr_decimal_to_whole (value.decimal, call->arena, &whole)) {
    mr_decimal_round (value.decimal, 0, MR_ROUND_DOWN, call->arena, &cut);
    in_range = !cut.n_limbs && cut.unscaled == whole;
    has_fraction = in_range;
  }
  if (!(in_range && mr_whole_fits (type, whole)) && mode != MR_CAST_WRAPPING
      && (mode == MR_CAST_EXACT || !mr_env_settings (call->frame->env)->wrap_overflow))
    return refuse (call, value, "is out of range for the type", type);
  if (has_fraction && mode == MR_CAST_EXACT)
    return refuse (call, value, "would lose its fraction as the type", type);
  return (MrValue){ .type = type, .integer = mr_whole_wrap (type, whole) };
}

/* A float or double counts as the digits that it is written with. It is finite. */
static MrDecimal
decimal_of (MrValue number)
{
  if (number.type == MR_TYPE_DECIMAL)
    return number.decimal;
  return is_real (number.type) ? mr_real_to_decimal (number.real, number.type == MR_TYPE_FLOAT)
                               : mr_decimal_of (number.integer, 0);
}

/* Whether the result is the same number, either in its bits or in the digits that it is written with. */
static gboolean
is_same_number (MrCall *call, MrValue value, MrValue result)
{
  if (is_real (value.type) && (value.real == result.real || isnan (value.real)))
    return TRUE;
  return isfinite (result.real)
         && (mr_decimal_compare (decimal_of (value), decimal_of (result)) == 0
             || mr_decimal_compare (decimal_of (value), mr_real_to_exact_decimal (result.real, call->arena))
                    == 0);
}

static MrValue
to_real (MrCall *call, MrValue value, MrType type, MrCastMode mode)
{
  gboolean single = type == MR_TYPE_FLOAT;
  MrValue result = { .type = type };

  if (value.type == MR_TYPE_DECIMAL)
    result.real = mr_real_from_decimal (value.decimal, single, call->arena);
  else if (is_real (value.type))
    result.real = single ? (float) value.real : value.real;
  else
    result.real = single ? (double) (float) value.integer : (double) value.integer;
  return mode != MR_CAST_EXACT || is_same_number (call, value, result)
             ? result
             : refuse (call, value, "would lose digits as the type", type);
}

static MrValue
to_other_date (MrCall *call, MrValue value, MrType type)
{
  GTimeZone *zone = mr_call_zone (call);
  MrValue result = { .type = type };
  gint64 days = type == MR_TYPE_DATE ? mr_local_time (value.integer, zone).days : value.integer, start;

  mr_timestamp_at (days, 0, zone, &start);
  result.integer = type == MR_TYPE_DATE ? days : start;
  return type == MR_TYPE_DATE && start != value.integer
             ? refuse (call, value, "would lose its time of day as the type", type)
             : result;
}

static MrValue
refuse_class (MrCall *call, MrValue value, MrKind wanted)
{
  MrKind kind = mr_value_kind (&value);

  mr_call_fail (call, "the value is of the class %s, not %s", mr_kind_class (kind), mr_kind_class (wanted));
  mr_call_throw (call, "ClassCastException", "class %s cannot be cast to class %s",
                 mr_kind_full_name (kind, call->arena), mr_kind_full_name (wanted, call->arena));
  return blank (mr_kind_holder (wanted));
}

MrValue
mr_cast_value (MrCall *call, MrValue value, MrType type, MrCastMode mode)
{
  if (value.type == type || type == MR_TYPE_OBJECT)
    return value;
  if (type == MR_TYPE_BYTES && mr_value_kind (&value) == MR_KIND_BYTE_ARRAY)
    return (MrValue){ .type = type, .text = mr_array_to_view (call, (MrArray *) value.object) };
  if (type == MR_TYPE_TIMESTAMP && mr_kind_is_sql_date (mr_value_kind (&value)))
    return mr_whole_value (type, mr_sql_date_instant (value.object));
  if (mr_kind_is_date (value.type) && mr_kind_is_date (type))
    return to_other_date (call, value, type);
  if (value.type == MR_TYPE_CHAR && type == MR_TYPE_STRING)
    return (MrValue){ .type = type, .text = mr_call_to_string (call, value) };
  if (!mr_kind_is_numeric (value.type) || !mr_kind_is_numeric (type))
    return refuse_class (call, value, type);
  if (mr_kind_is_integral (type))
    return to_whole (call, value, type, mode);
  if (is_real (type))
    return to_real (call, value, type, mode);
  if (is_real (value.type) && !isfinite (value.real))
    return refuse (call, value, "is out of range for the type", type);
  return (MrValue){ .type = type, .decimal = decimal_of (value) };
}

MR_VALUE_FUNCTION (cast_by_row,
                   mr_cast_value (call, MR_VALUE (0), call->result.type, call->function->variant))
MR_FUNCTION (whole_to_double, reals, (double) MR_INT (0))

static void
double_to_decimal (MrCall *call)
{
  MrDecimal *results = mr_call_allocate (call);

  MR_EACH_CALL (call)
    results[call->row] = isfinite (MR_REAL (0))
                             ? mr_real_to_decimal (MR_REAL (0), FALSE)
                             : mr_cast_value (call, MR_VALUE (0), MR_TYPE_DECIMAL, MR_CAST_CHECKED).decimal;
}

/* Whether the argument's array is the result's as it is. */
static gboolean
needs_no_work (MrCall *call, MrType from, MrType to)
{
  gboolean all_fit = TRUE;

  if (from == to || (from == MR_TYPE_FLOAT && to == MR_TYPE_DOUBLE))
    return TRUE;
  if (!mr_kind_is_integral (from) || !(mr_kind_is_integral (to) || to == MR_TYPE_DECIMAL))
    return FALSE;
  if (to < from || to == MR_TYPE_CHAR)
    MR_EACH_CALL (call)
      all_fit &= mr_whole_fits (to, MR_INT (0));
  return all_fit;
}

void
mr_cast (MrCall *call)
{
  MrType from = call->args[0].column.type, to = call->result.type;

  if (needs_no_work (call, from, to)) {
    mr_give_argument (call);
    if (from != to)
      call->result.scale = 0;
  } else if (to == MR_TYPE_DOUBLE && mr_kind_is_integral (from)
             && (from != MR_TYPE_LONG || call->function->variant != MR_CAST_EXACT)) {
    whole_to_double (call);
  } else if (from == MR_TYPE_DOUBLE && to == MR_TYPE_DECIMAL) {
    double_to_decimal (call);
  } else {
    cast_by_row (call);
  }
}

static MrValue
as_class (MrCall *call, MrValue value)
{
  if (value.type == MR_TYPE_BYTES && call->kind == MR_KIND_BYTE_ARRAY)
    return mr_object_value (mr_array_from_view (call, call->kind, value.text));
  return mr_kind_is_a (mr_value_kind (&value), call->kind) ? value : refuse_class (call, value, call->kind);
}

void
mr_cast_to_class (MrCall *call)
{
  MrValue *results = mr_call_allocate (call);

  MR_EACH_CALL (call)
    results[call->row] = as_class (call, MR_VALUE (0));
}

void
mr_instance_of (MrCall *call)
{
  guint8 *results = mr_call_allocate (call);

  MR_EACH_CALL (call) {
    MrValue value = MR_VALUE (0);

    results[call->row] = !value.null && mr_kind_is_a (mr_value_kind (&value), MR_INT (1));
  }
}
