#include "engine/expr/library/function.h"

#include "engine/expr/library/stopping.h"
#include "engine/expr/syntax/source.h"

void *
mr_call_allocate (MrCall *call)
{
  MrColumn *result = &call->result;

  if (result->type != MR_TYPE_DECIMAL) {
    result->data = mr_arena_alloc (call->arena, mr_column_value_size (result) * result->length);
  } else {
    result->wide = TRUE;
    result->decimals = mr_arena_array (call->arena, MrDecimal, result->length);
  }
  return result->data;
}

static void
add_fault (MrCall *call, const char *reason)
{
  const char *where = mr_source_excerpt (call->source, call->arena);
  char *whole = mr_arena_bytes (call->arena, strlen (where) + strlen (reason) + sizeof ": ");

  stpcpy (stpcpy (stpcpy (whole, where), ": "), reason);
  mr_faults_add (call->faults, call->arena, (MrFault){ .row = call->row, .reason = whole });
}

int
mr_call_fail (MrCall *call, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  const char *reason = mr_arena_vprintf (call->arena, format, args);
  va_end (args);
  add_fault (call, reason);
  if (call->thrown && !call->thrown->message)
    call->thrown->message = reason;
  return 0;
}

int
mr_call_throw (MrCall *call, const char *class_name, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  const char *message = mr_arena_vprintf (call->arena, format, args);
  va_end (args);
  if (!mr_call_has_failed (call))
    add_fault (call, *message ? message : class_name);
  if (call->thrown && !call->thrown->class_name)
    *call->thrown = (MrThrown){ class_name, *message ? message : NULL, NULL };
  return 0;
}

MrText
mr_call_finish (MrCall *call, MrBuilder *builder)
{
  if (builder->too_long)
    mr_call_throw (call, "OutOfMemoryError", "the result is past the limit of %d MiB for a string",
                   MR_MOST_TEXT >> 20);
  else if (builder->size >= MR_LONG_TEXT)
    mr_call_may_go_on (call);
  return mr_builder_finish (builder);
}

gint64
mr_call_overflow (MrCall *call, gint64 wrapped)
{
  if (mr_env_settings (call->frame->env)->wrap_overflow)
    return wrapped;
  return mr_call_throw (call, "ArithmeticException", "the result is out of range for the type %s",
                        mr_type_name (call->result.type));
}

void
mr_give_constant (MrCall *call)
{
  MrValue value = { .type = call->result.type };

  if (value.type == MR_TYPE_DECIMAL)
    value.decimal = mr_decimal_of (call->function->variant, 0);
  else if (mr_type_storage (value.type) == MR_STORAGE_REAL)
    value.real = call->function->real;
  else
    value.integer = call->function->variant;
  mr_call_allocate (call);
  MR_EACH_CALL (call)
    mr_column_set (&call->result, call->row, &value, call->arena);
}

void
mr_give_argument (MrCall *call)
{
  MrType type = call->result.type;

  call->result = call->args[0].column;
  call->result.type = type;
}
