/* JSONObject and JSONArray. A method that both have takes a key of the one, and an index of the other. */
#include "engine/data/convert.h"
#include "engine/expr/library/json/json.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/heap.h"

#include <math.h>

static void
describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  mr_json_write (call, mr_object_value (object), 0, 0, text);
}

static void
describe_null (MrCall *call, MrObject *object, MrBuilder *text)
{
  mr_builder_add (text, mr_text_of ("null"));
}

const MrClass mr_json_object_class = { "org.json", "JSONObject", .size = sizeof (MrMap),
                                       .clear = mr_map_clear, .describe = describe };
const MrClass mr_json_array_class = {
  "org.json", "JSONArray", { "Iterable" }, sizeof (MrList), .clear = mr_list_clear, .describe = describe
};
const MrClass mr_json_null_class = { "org.json",        "JSONObject.Null",         .size = sizeof (MrObject),
                                     .immutable = TRUE, .describe = describe_null, MR_SAME_AS_TEXT };

static gboolean
is_instance (MrValue value, const char *class_name)
{
  return !value.null && value.type == MR_TYPE_OBJECT
         && mr_kind_is_a (value.object->kind, mr_class_find (class_name));
}

/* A map, collection or array becomes a copy of the JSON kind. */
static MrValue
wrapped (MrCall *call, MrValue value, guint depth)
{
  if (depth > MR_JSON_DEEPEST)
    return MR_JSON_THROW (call, "the value is nested too deep");
  if (!value.null && mr_type_storage (value.type) == MR_STORAGE_REAL && !isfinite (value.real))
    return MR_JSON_THROW (call, "JSON does not allow non-finite numbers.");
  if (!value.null && value.type == MR_TYPE_OBJECT && mr_kind_is_array (value.object->kind))
    value = mr_object_value (mr_list_on_array (call, (MrArray *) value.object));
  if (is_instance (value, "Collection")) {
    MrObject *array = mr_object_new (call, &mr_json_array_class);

    MR_EACH_ELEMENT (element, value.object)
    if (!mr_call_has_failed (call))
      mr_list_insert (call, (MrList *) array, ((MrList *) array)->length, wrapped (call, element, depth + 1));
    return mr_object_value (array);
  }
  if (!is_instance (value, "Map"))
    return value;

  MrMap *object = mr_object_new (call, &mr_json_object_class);
  for (const MrMapEntry *entry = NULL;
       !mr_call_has_failed (call) && (entry = mr_map_after ((MrMap *) value.object, entry));)
    if (entry->value.present)
      mr_map_put (call, object,
                  mr_text_value (mr_call_to_string (call, mr_cell_get (&entry->key, call->arena))),
                  wrapped (call, mr_cell_get (&entry->value, call->arena), depth + 1), TRUE);
  return mr_object_value (object);
}

void
mr_json_accumulate (MrCall *call, MrMap *object, MrText key, MrValue value)
{
  const MrMapEntry *entry = mr_map_find (call, object, mr_text_value (key));
  const MrValue old = entry ? mr_cell_get (&entry->value, call->arena) : MR_NULL;

  if (!entry && !mr_value_is (value, &mr_json_array_class)) {
    mr_map_put (call, object, mr_text_value (key), value, TRUE);
    return;
  }

  const gboolean has_array = mr_value_is (old, &mr_json_array_class);
  MrList *array = has_array ? (MrList *) old.object : mr_object_new (call, &mr_json_array_class);
  if (entry && !has_array)
    mr_list_insert (call, array, 0, old);
  mr_list_insert (call, array, array->length, value);
  mr_map_put (call, object, mr_text_value (key), mr_object_value (array), TRUE);
}

#define OBJECT MR_OBJECT (MrMap, 0)
#define ARRAY MR_OBJECT (MrList, 0)

static MrValue
created (MrCall *call)
{
  const gboolean is_array = mr_kind_description (call->kind) == &mr_json_array_class;

  if (!call->n_args)
    return mr_object_value (mr_object_allocate (call, call->kind));
  return MR_VALUE (0).type == MR_TYPE_STRING ? mr_json_parse (call, MR_TEXT (0), is_array ? '[' : '{')
                                             : wrapped (call, MR_VALUE (0), 0);
}

/* Null if there is none. */
static MrValue
member (MrCall *call)
{
  if (MR_VALUE (1).type != MR_TYPE_STRING)
    return (guint64) MR_INT (1) < ARRAY->length ? mr_cell_get (&ARRAY->cells[MR_INT (1)], call->arena)
                                                : MR_NULL;

  const MrMapEntry *entry = mr_map_find (call, OBJECT, MR_VALUE (1));
  return entry ? mr_cell_get (&entry->value, call->arena) : MR_NULL;
}

static gboolean
is_void (MrValue value)
{
  return value.null || mr_value_is (value, &mr_json_null_class);
}

/* As the call's result, or null if it is no such thing. Text may spell a number or a truth value. */
static MrValue
converted (MrCall *call, MrValue value)
{
  const MrType type = call->result.type;

  if (value.null || type == MR_TYPE_OBJECT)
    return value.null || call->kind == MR_TYPE_OBJECT || mr_value_kind (&value) == call->kind ? value
                                                                                              : MR_NULL;
  if (value.type == MR_TYPE_STRING && type != MR_TYPE_STRING) {
    MrValue number = { .type = MR_TYPE_DECIMAL };

    value = mr_value_parse (MR_TYPE_DECIMAL, value.text, &(MrSpelling){ 0 }, call->arena, &number)
                ? mr_json_word (call, value.text)
                : number;
  }
  if (type == MR_TYPE_DECIMAL && mr_type_storage (value.type) == MR_STORAGE_REAL)
    return mr_call_parse (call, type, mr_call_to_string (call, value));
  if (mr_type_is_number (type) && mr_type_is_number (value.type))
    return mr_cast_value (call, value, type, MR_CAST_CHECKED);
  return value.type == type ? value : MR_NULL;
}

static MrValue
required (MrCall *call)
{
  const MrValue value = member (call), result = converted (call, value);

  if (!result.null)
    return result;

  const gboolean has_key = MR_VALUE (1).type == MR_TYPE_STRING;
  return MR_JSON_THROW (call, has_key ? "JSONObject[\"%s\"] %s." : "JSONArray[%s] %s.",
                        mr_text_to_string (mr_call_to_string (call, MR_VALUE (1)), call->arena),
                        value.null ? "not found" : "is of another type");
}

static MrValue
optional (MrCall *call)
{
  const MrValue value = member (call);
  const MrType type = call->result.type;
  const MrValue result = type == MR_TYPE_STRING && !is_void (value)
                             ? mr_text_value (mr_call_to_string (call, value))
                             : converted (call, value);

  if (!result.null || type == MR_TYPE_OBJECT)
    return result;
  if (call->n_args > 2)
    return MR_VALUE (2);
  return type == MR_TYPE_STRING   ? mr_text_value (mr_text_empty)
         : type == MR_TYPE_DOUBLE ? (MrValue){ .type = type, .real = NAN }
                                  : mr_whole_value (type, 0);
}

static MrValue
taken_out (MrCall *call)
{
  const MrValue value = member (call);
  MrMapEntry *entry = MR_VALUE (1).type == MR_TYPE_STRING ? mr_map_find (call, OBJECT, MR_VALUE (1)) : NULL;

  if (entry)
    mr_map_remove (call, OBJECT, entry);
  else if (MR_VALUE (1).type != MR_TYPE_STRING && (guint64) MR_INT (1) < ARRAY->length)
    mr_list_remove (call, ARRAY, MR_INT (1));
  return value;
}

static void
put_member (MrCall *call)
{
  if (MR_IS_NULL (2))
    taken_out (call);
  else
    mr_map_put (call, OBJECT, MR_VALUE (1), wrapped (call, MR_VALUE (2), 0), TRUE);
}

/* A copy, in the object's order. */
static MrObject *
keys_of (MrCall *call, const MrMap *object)
{
  MrMap *keys = mr_object_allocate (call, mr_class_find ("LinkedHashSet"));

  keys->order = MR_ORDER_OF_PUTTING;
  for (const MrMapEntry *entry = NULL; (entry = mr_map_after (object, entry));)
    mr_map_enter (call, keys, mr_cell_peek (&entry->key));
  return &keys->object;
}

static MrText
written (MrCall *call, gint64 indent)
{
  MrBuilder text = { .arena = call->arena };

  mr_json_write (call, MR_VALUE (0), indent, 0, &text);
  return mr_call_finish (call, &text);
}

MR_VALUE_FUNCTION (create, created (call))
MR_VALUE_FUNCTION (create_null, mr_object_value (mr_object_new (call, &mr_json_null_class)))
MR_VALUE_FUNCTION (get, required (call))
MR_VALUE_FUNCTION (opt, optional (call))
MR_FUNCTION (has, flags, !member (call).null)
MR_FUNCTION (is_null, flags, is_void (member (call)))
MR_FUNCTION (count_keys, ints, (gint64) OBJECT->count)
MR_FUNCTION (count_elements, ints, (gint64) ARRAY->length)
MR_VALUE_FUNCTION (put, (put_member (call), MR_VALUE (0)))
MR_VALUE_FUNCTION (accumulate,
                   (mr_json_accumulate (call, OBJECT, MR_TEXT (1), wrapped (call, MR_VALUE (2), 0)),
                    MR_VALUE (0)))
MR_VALUE_FUNCTION (append, (mr_list_insert (call, ARRAY, ARRAY->length, wrapped (call, MR_VALUE (1), 0)),
                            MR_VALUE (0)))
MR_VALUE_FUNCTION (take_out, taken_out (call))
MR_VALUE_FUNCTION (list_keys, mr_object_value (keys_of (call, OBJECT)))
MR_VALUE_FUNCTION (iterate_keys, mr_iterator_value (call, keys_of (call, OBJECT)))
MR_FUNCTION (indent, texts, written (call, MR_INT_OR (1, 0)))
MR_VALUE_FUNCTION (from_xml, mr_json_of_xml (call, MR_TEXT (0), MR_FLAG_OR (1, FALSE)))

#define OF_BOTH(result, name, rest, ...)                                                                     \
  { result " JSONObject." name "(String key" rest ")", __VA_ARGS__ },                                        \
  {                                                                                                          \
    result " JSONArray." name "(int index" rest ")", __VA_ARGS__                                             \
  }
#define PART(type, name)                                                                                     \
  OF_BOTH (type, "get" name, "", .run = get, MR_VIEWS), OF_BOTH (type, "opt" name, "", .run = opt, MR_VIEWS)
#define SCALAR(type, name, otherwise)                                                                        \
  OF_BOTH (type, "get" name, "", .run = get), OF_BOTH (type, "opt" name, "", .run = opt),                    \
      OF_BOTH (type, "opt" name, ", " otherwise " otherwise", .run = opt)

const MrFunction mr_json_functions[] = {
  { MR_DECLARES ("JSONObject", mr_json_object_class),
    .help = "As in org.json. A number that is read is an Integer, a Long or a BigDecimal. `get` throws a "
            "JSONException where `opt` gives a default." },
  { MR_DECLARES ("JSONArray", mr_json_array_class) },
  { MR_DECLARES ("JSONObject.Null", mr_json_null_class) },
  { "static JSONObject.Null JSONObject.NULL", .run = create_null },
  { "new Box()", .run = create, .types = "JSONObject JSONArray" },
  { "new Box(String text)", .run = create, .types = "JSONObject JSONArray" },
  { "new JSONObject(Map entries)", .run = create },
  { "new JSONArray(Collection elements)", .run = create },
  { "static JSONObject XML.toJSONObject(String xml)", .run = from_xml },
  { "static JSONObject XML.toJSONObject(String xml, boolean keepStrings)", .run = from_xml },
  PART ("Object", ""),
  PART ("JSONObject", "JSONObject"),
  PART ("JSONArray", "JSONArray"),
  SCALAR ("String", "String", "String?"),
  SCALAR ("boolean", "Boolean", "boolean"),
  SCALAR ("int", "Int", "int"),
  SCALAR ("long", "Long", "long"),
  SCALAR ("double", "Double", "double"),
  OF_BOTH ("BigDecimal", "getBigDecimal", "", .run = get),
  OF_BOTH ("boolean", "isNull", "", .run = is_null),
  OF_BOTH ("Object", "remove", "", .run = take_out, MR_MUTATES),
  { "boolean JSONObject.has(String key)", .run = has },
  { "int JSONObject.length()", .run = count_keys },
  { "int JSONArray.length()", .run = count_elements },
  { "Set<String> JSONObject.keySet()", .run = list_keys },
  { "Iterator<String> JSONObject.keys()", .run = iterate_keys },
  { "JSONObject JSONObject.put(String key, Object? value)", .run = put, MR_MUTATES },
  { "JSONObject JSONObject.accumulate(String key, Object value)", .run = accumulate, MR_MUTATES },
  { "JSONArray JSONArray.put(Object? value)", .run = append, MR_MUTATES },
  { "String Box.toString(int indent)", .run = indent, .types = "JSONObject JSONArray" },
  { 0 },
};
