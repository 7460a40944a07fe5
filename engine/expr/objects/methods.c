/* The methods that every value has, for collections and for calls on an Object. */
#include "engine/expr/library/operators.h"
#include "engine/expr/library/stopping.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/class.h"

#include <math.h>

/* How deep collections may lie in each other. One that holds itself is past it. */
enum { MOST_NESTING = 200 };

/* Once the row has failed, what is left of the walk ends at once. */
static gboolean
enter (MrCall *call)
{
  if (++call->nesting == MOST_NESTING)
    mr_call_throw (call, "StackOverflowError", "objects are nested more than %d deep", MOST_NESTING);
  return mr_call_may_go_on (call);
}

static void
leave (MrCall *call)
{
  call->nesting--;
}

static const MrClass *
class_of (const MrValue *value)
{
  return mr_kind_description (value->object->kind);
}

void
mr_value_describe (MrCall *call, MrValue value, MrBuilder *text)
{
  if (value.null || value.type != MR_TYPE_OBJECT) {
    mr_builder_add (text, mr_call_to_string (call, value));
  } else if (!class_of (&value)->describe) {
    mr_builder_add (text, mr_text_of (mr_arena_printf (call->arena, "%s@%x",
                                                       mr_kind_full_name (value.object->kind, call->arena),
                                                       mr_value_hash (call, value))));
  } else {
    if (enter (call) && !text->too_long)
      class_of (&value)->describe (call, value.object, text);
    leave (call);
  }
}

/* A date is the same Date as the timestamp of its first moment. */
static MrValue
as_object (MrCall *call, MrValue value)
{
  return value.type == MR_TYPE_DATE ? mr_cast_value (call, value, MR_TYPE_TIMESTAMP, MR_CAST_EXACT) : value;
}

static gboolean
objects_equal (MrCall *call, const MrValue *a, const MrValue *b)
{
  if (a->object == b->object || !class_of (a)->equals || class_of (a)->equals != class_of (b)->equals)
    return a->object == b->object;

  gboolean equal = enter (call) && class_of (a)->equals (call, a->object, b->object);
  leave (call);
  return equal;
}

gboolean
mr_value_equals (MrCall *call, MrValue a, MrValue b)
{
  if (a.null || b.null)
    return a.null && b.null;
  if (a.type != b.type)
    return mr_kind_is_date (a.type) && mr_kind_is_date (b.type)
           && as_object (call, a).integer == as_object (call, b).integer;
  switch (mr_type_storage (a.type)) {
  case MR_STORAGE_REAL:
    return mr_order_reals (a.real, b.real) == 0;
  case MR_STORAGE_TEXT:
    return mr_text_equal (a.text, b.text);
  case MR_STORAGE_DECIMAL:
    return a.decimal.scale == b.decimal.scale && mr_decimal_compare (a.decimal, b.decimal) == 0;
  case MR_STORAGE_OBJECT:
    return objects_equal (call, &a, &b);
  default:
    return a.integer == b.integer;
  }
}

static gint32
fold_long (guint64 bits)
{
  return (gint32) (bits ^ bits >> 32);
}

static gint32
hash_real (MrValue value)
{
  float single = (float) value.real;
  gint32 bits;

  if (value.type == MR_TYPE_DOUBLE)
    return fold_long (isnan (value.real) ? 0x7FF8000000000000 : value.integer);
  memcpy (&bits, &single, sizeof bits);
  return isnan (single) ? 0x7FC00000 : bits;
}

/* Over the 32-bit words of the magnitude, from the highest. */
static gint32
hash_decimal (MrDecimal value)
{
  MrUint128 magnitude = value.unscaled < 0 ? -(MrUint128) value.unscaled : (MrUint128) value.unscaled;
  const guint64 own[] = { (guint64) magnitude, (guint64) (magnitude >> 64) };
  const guint64 *limbs = value.n_limbs ? value.limbs : own;
  guint32 hash = 0;

  for (gsize i = value.n_limbs ? (gsize) ABS (value.n_limbs) : G_N_ELEMENTS (own); i-- > 0;)
    hash = 31 * (31 * hash + (guint32) (limbs[i] >> 32)) + (guint32) limbs[i];
  return (gint32) (31 * hash * mr_decimal_sign (value) + value.scale);
}

static gint32
hash_bytes (MrText bytes)
{
  guint32 hash = 0;

  for (gsize i = 0; i < bytes.size; i++)
    hash = 31 * hash + (guint8) bytes.data[i];
  return (gint32) hash;
}

static gint32
hash_object (MrCall *call, const MrValue *value)
{
  /* An address would make the output differ from run to run. */
  if (!class_of (value)->hash)
    return (gint32) value->object->kind;

  gint32 hash = enter (call) ? class_of (value)->hash (call, value->object) : 0;
  leave (call);
  return hash;
}

gint32
mr_value_hash (MrCall *call, MrValue value)
{
  if (value.null)
    return 0;
  switch (value.type) {
  case MR_TYPE_STRING:
    return mr_utf16_hash (value.text);
  case MR_TYPE_BYTES:
    return hash_bytes (value.text);
  case MR_TYPE_BOOLEAN:
    return value.integer ? 1231 : 1237;
  case MR_TYPE_LONG:
    return fold_long (value.integer);
  case MR_TYPE_FLOAT:
  case MR_TYPE_DOUBLE:
    return hash_real (value);
  case MR_TYPE_DECIMAL:
    return hash_decimal (value.decimal);
  case MR_TYPE_DATE:
  case MR_TYPE_TIMESTAMP:
    return fold_long (mr_floor_divide (as_object (call, value).integer, 1000));
  case MR_TYPE_OBJECT:
    return hash_object (call, &value);
  default:
    return (gint32) value.integer;
  }
}

int
mr_value_compare (MrCall *call, MrValue a, MrValue b)
{
  if (a.null || b.null)
    return mr_call_throw (call, "NullPointerException", "null has no place in an order");
  a = as_object (call, a);
  b = as_object (call, b);
  if (mr_value_kind (&a) != mr_value_kind (&b) || a.type == MR_TYPE_BYTES
      || (a.type == MR_TYPE_OBJECT && !class_of (&a)->compare))
    return mr_call_throw (call, "ClassCastException", "%s and %s are in no order",
                          mr_kind_class (mr_value_kind (&a)), mr_kind_class (mr_value_kind (&b)));
  switch (mr_type_storage (a.type)) {
  case MR_STORAGE_REAL:
    return mr_order_reals (a.real, b.real);
  case MR_STORAGE_TEXT:
    return mr_utf16_compare (a.text, b.text);
  case MR_STORAGE_DECIMAL:
    return mr_decimal_compare (a.decimal, b.decimal);
  case MR_STORAGE_OBJECT:
    return class_of (&a)->compare (call, a.object, b.object);
  default:
    return (a.integer > b.integer) - (a.integer < b.integer);
  }
}

typedef struct {
  MrObject object;
  MrKind kind;
} Class;

static MrText
name_of (MrCall *call, MrKind kind, gboolean full)
{
  const char *simple = mr_kind_class (kind), *dot = strrchr (simple, '.');

  return mr_text_copy (mr_text_of (full  ? mr_kind_full_name (kind, call->arena)
                                   : dot ? dot + 1
                                         : simple),
                       call->arena);
}

static void
class_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  mr_builder_add (text, mr_text_of ("class "));
  mr_builder_add (text, name_of (call, ((Class *) object)->kind, TRUE));
}

static gint32
class_hash (MrCall *call, MrObject *object)
{
  return (gint32) ((Class *) object)->kind;
}

static gboolean
class_equals (MrCall *call, MrObject *a, MrObject *b)
{
  return class_hash (call, a) == class_hash (call, b);
}

static const MrClass class_class = { "java.lang",
                                     "Class",
                                     .size = sizeof (Class),
                                     .immutable = TRUE,
                                     .describe = class_describe,
                                     .equals = class_equals,
                                     .hash = class_hash };

static MrValue
class_value (MrCall *call, MrValue value)
{
  Class *class = mr_object_new (call, &class_class);

  value = as_object (call, value);
  class->kind = mr_value_kind (&value);
  return mr_object_value (class);
}

static gint32
hash_of_all (MrCall *call)
{
  guint32 hash = 1;

  for (guint i = 0; i < call->n_args; i++)
    hash = 31 * hash + (guint32) mr_value_hash (call, MR_VALUE (i));
  return (gint32) hash;
}

MR_FUNCTION (hash_all, ints, hash_of_all (call))
MR_FUNCTION (hash_code, ints, mr_value_hash (call, MR_VALUE (0)))
MR_VALUE_FUNCTION (get_class, class_value (call, MR_VALUE (0)))
MR_FUNCTION (get_name, texts, name_of (call, MR_OBJECT (Class, 0)->kind, call->function->variant))

const MrFunction mr_method_functions[] = {
  { "int Object.hashCode()", .run = hash_code, .help = "As in Java." },
  { "static int Objects.hashCode(Object? value)", .run = hash_code },
  { "static int Objects.hash(Object? first, Object? second, Object... more)", .run = hash_all },
  { "class Class", .declares = &class_class, .help = "The class of a value, and its name." },
  { "Class Object.getClass()", .run = get_class },
  { "String Class.getName()", .run = get_name, .variant = TRUE },
  { "String Class.getSimpleName()", .run = get_name, .variant = FALSE },
  { 0 },
};
