#include "engine/expr/objects/exception.h"

#include "engine/expr/library/operators.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/heap.h"

static void
exception_clear (MrObject *object)
{
  mr_cell_clear (&((MrException *) object)->message);
  mr_cell_clear (&((MrException *) object)->cause);
}

static void
exception_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  MrValue message = mr_cell_peek (&((MrException *) object)->message);

  mr_builder_add (text, mr_text_of (mr_kind_full_name (object->kind, call->arena)));
  if (!message.null) {
    mr_builder_add (text, mr_text_of (": "));
    mr_builder_add (text, message.text);
  }
}

#define CLASS(package, name, parent)                                                                         \
  {                                                                                                          \
    package, name, { parent }, sizeof (MrException), .clear = exception_clear,                               \
                                                     .describe = exception_describe                          \
  }

const MrClass mr_exception_classes[] = {
  CLASS ("java.lang", "Throwable", NULL),
  CLASS ("java.lang", "Error", "Throwable"),
  CLASS ("java.lang", "AssertionError", "Error"),
  CLASS ("java.lang", "ExceptionInInitializerError", "Error"),
  CLASS ("java.lang", "OutOfMemoryError", "Error"),
  CLASS ("java.lang", "StackOverflowError", "Error"),
  CLASS ("java.lang", "Exception", "Throwable"),
  CLASS ("java.lang", "ClassNotFoundException", "Exception"),
  CLASS ("java.lang", "InterruptedException", "Exception"),
  CLASS ("java.lang", "RuntimeException", "Exception"),
  CLASS ("java.lang", "ArithmeticException", "RuntimeException"),
  CLASS ("java.lang", "ArrayStoreException", "RuntimeException"),
  CLASS ("java.lang", "ClassCastException", "RuntimeException"),
  CLASS ("java.lang", "IllegalArgumentException", "RuntimeException"),
  CLASS ("java.lang", "NumberFormatException", "IllegalArgumentException"),
  CLASS ("java.lang", "IllegalStateException", "RuntimeException"),
  CLASS ("java.lang", "IndexOutOfBoundsException", "RuntimeException"),
  CLASS ("java.lang", "ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException"),
  CLASS ("java.lang", "StringIndexOutOfBoundsException", "IndexOutOfBoundsException"),
  CLASS ("java.lang", "NegativeArraySizeException", "RuntimeException"),
  CLASS ("java.lang", "NullPointerException", "RuntimeException"),
  CLASS ("java.lang", "SecurityException", "RuntimeException"),
  CLASS ("java.lang", "UnsupportedOperationException", "RuntimeException"),
  CLASS ("java.io", "IOException", "Exception"),
  CLASS ("java.io", "FileNotFoundException", "IOException"),
  CLASS ("java.io", "UnsupportedEncodingException", "IOException"),
  CLASS ("java.io", "UncheckedIOException", "RuntimeException"),
  CLASS ("java.nio.file", "FileAlreadyExistsException", "IOException"),
  CLASS ("java.nio.file", "NoSuchFileException", "IOException"),
  CLASS ("java.security", "GeneralSecurityException", "Exception"),
  CLASS ("java.security", "NoSuchAlgorithmException", "GeneralSecurityException"),
  CLASS ("java.sql", "SQLException", "Exception"),
  CLASS ("java.text", "ParseException", "Exception"),
  CLASS ("java.time", "DateTimeException", "RuntimeException"),
  CLASS ("java.time.format", "DateTimeParseException", "DateTimeException"),
  CLASS ("java.util", "ConcurrentModificationException", "RuntimeException"),
  CLASS ("java.util", "EmptyStackException", "RuntimeException"),
  CLASS ("java.util", "IllegalFormatException", "IllegalArgumentException"),
  CLASS ("java.util", "NoSuchElementException", "RuntimeException"),
  CLASS ("java.util.regex", "PatternSyntaxException", "IllegalArgumentException"),
  CLASS ("org.json", "JSONException", "RuntimeException"),
  { 0 },
};

MrException *
mr_exception_new (MrCall *call, const char *class_name, const char *message)
{
  MrException *exception = mr_object_allocate (call, mr_class_find (class_name));

  if (message)
    mr_cell_set (call, &exception->object, &exception->message,
                 (MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of (message) });
  return exception;
}

/* The arguments are a message, a cause, or both. A cause alone is also the message. */
static MrValue
created (MrCall *call)
{
  MrException *exception = mr_object_allocate (call, call->kind);

  if (call->n_args && !MR_IS_NULL (0))
    mr_cell_set (call, &exception->object, &exception->message,
                 (MrValue){ .type = MR_TYPE_STRING, .text = mr_call_to_string (call, MR_VALUE (0)) });
  if (call->n_args && call->args[call->n_args - 1].column.type == MR_TYPE_OBJECT)
    mr_cell_set (call, &exception->object, &exception->cause, MR_VALUE (call->n_args - 1));
  return mr_object_value (exception);
}

void
mr_throw (MrCall *call)
{
  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    const char *reason = mr_text_to_string (mr_call_to_string (call, MR_VALUE (0)), call->arena);

    mr_faults_add (call->faults, call->arena, (MrFault){ .row = call->row, .reason = reason });
    if (call->thrown)
      call->thrown->object = MR_OBJECT (MrObject, 0);
  }
}

MrText
mr_call_trace (MrCall *call)
{
  MrBuilder text = { .arena = call->arena };

  for (MrValue each = MR_VALUE (0); !each.null; each = mr_cell_peek (&((MrException *) each.object)->cause)) {
    mr_builder_repeat (&text, mr_text_of ("Caused by: "), text.size > 0);
    mr_value_describe (call, each, &text);
    mr_builder_add_char (&text, '\n');
  }
  return mr_builder_finish (&text);
}

static void
print_trace (MrCall *call)
{
  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    MrPrint printed = { call->row, TRUE, mr_call_trace (call) };

    mr_arena_append (call->arena, call->frame->prints, call->frame->n_prints, printed);
  }
}

MR_VALUE_FUNCTION (create, created (call))
MR_VALUE_FUNCTION (get_message, mr_cell_get (&MR_OBJECT (MrException, 0)->message, call->arena))
MR_VALUE_FUNCTION (get_cause, mr_cell_get (&MR_OBJECT (MrException, 0)->cause, call->arena))

#define THROWN_BY_JOBS                                                                                       \
  "Throwable Error AssertionError Exception RuntimeException ArithmeticException IllegalArgumentException "  \
  "NumberFormatException IllegalStateException IndexOutOfBoundsException ArrayIndexOutOfBoundsException "    \
  "NullPointerException SecurityException UnsupportedOperationException InterruptedException IOException "   \
  "FileNotFoundException SQLException NoSuchElementException"

const MrFunction mr_exception_functions[] = {
  { "new Box()", .run = create, .types = THROWN_BY_JOBS, .help = "An exception to throw." },
  { "new Box(String? message)", .run = create, .types = THROWN_BY_JOBS },
  { "new Box(Throwable? cause)", .run = create, .types = THROWN_BY_JOBS },
  { "new Box(String? message, Throwable? cause)", .run = create, .types = THROWN_BY_JOBS },
  { "new ParseException(String? message, int offset)", .run = create, .help = "The same." },
  { "String Throwable.getMessage()", .run = get_message, .help = "What it was made with, or null." },
  { "String Throwable.getLocalizedMessage()", .run = get_message },
  { "Throwable Throwable.getCause()", .run = get_cause, .flags = MR_FUNCTION_VIEWS },
  { "void Throwable.printStackTrace()", .run = print_trace, .effects = MR_EXPR_PRINTS,
    .help = "Writes it and its causes to standard error." },
  { 0 },
};
