/* Optional, which also stands for OptionalInt and its kin. */
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"

typedef struct {
  MrObject object;
  MrCell value;
} Optional;

static void
optional_clear (MrObject *object)
{
  mr_cell_clear (&((Optional *) object)->value);
}

static void
optional_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  const MrValue value = mr_cell_peek (&((Optional *) object)->value);

  mr_builder_add (text, mr_text_of (value.null ? "Optional.empty" : "Optional["));
  if (value.null)
    return;
  mr_value_describe (call, value, text);
  mr_builder_add_char (text, ']');
}

static const MrClass optional_class = { "java.util",
                                        "Optional",
                                        .size = sizeof (Optional),
                                        .clear = optional_clear,
                                        .describe = optional_describe,
                                        MR_SAME_AS_TEXT };

static MrValue
created (MrCall *call)
{
  Optional *self = mr_object_new (call, &optional_class);

  mr_cell_set (call, &self->object, &self->value, call->n_args ? MR_VALUE (0) : MR_NULL);
  return mr_object_value (self);
}

static MrValue
held (MrCall *call, const Optional *self)
{
  if (self->value.present)
    return mr_cell_get (&self->value, call->arena);
  if (call->n_args == 1)
    mr_call_throw (call, "NoSuchElementException", "No value present");
  return call->n_args == 1 ? MR_NULL : MR_VALUE (1);
}

MR_VALUE_FUNCTION (create, created (call))
MR_VALUE_FUNCTION (get, held (call, MR_OBJECT (Optional, 0)))
MR_FUNCTION (is_present, flags, (MR_OBJECT (Optional, 0)->value.present == 0) == call->function->variant)

const MrFunction mr_optional_functions[] = {
  { MR_DECLARES ("Optional", optional_class), .help = "A value, or none." },
  { "static Optional<E> Optional.of(E value)", .run = create },
  { "static Optional<E> Optional.ofNullable(E? value)", .run = create },
  { "static Optional<E> Optional.empty()", .run = create },
  { "boolean Optional.isPresent()", .run = is_present, .variant = FALSE },
  { "boolean Optional.isEmpty()", .run = is_present, .variant = TRUE },
  { "E Optional.get()", .run = get },
  { "E Optional.getAsInt()", .run = get },
  { "E Optional.getAsLong()", .run = get },
  { "E Optional.getAsDouble()", .run = get },
  { "E Optional.orElseThrow()", .run = get },
  { "E Optional.orElse(E? otherwise)", .run = get },
  { 0 },
};
