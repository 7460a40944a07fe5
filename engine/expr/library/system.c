/* What reaches outside the row: contexts, globalMap, the console, the clock and the environment. Values from
 * the run are copied, since a later put or assignment frees them. */
#include "engine/data/convert.h"
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/heap.h"
#include "engine/expr/puts.h"

enum { TO_STDERR = 1, ENDS_LINE = 2, FORMATS = 4 };

/* Argument 0 as a C string. */
static const char *
key_of (MrCall *call)
{
  MrText text = MR_TEXT (0);
  const char *key = mr_text_to_string (text, call->arena);

  if (strlen (key) < text.size)
    mr_call_fail (call, "the name %s holds a NUL", mr_text_show (text, call->arena));
  return key;
}

static MrValue
copy_or_null (MrCall *call, const MrValue *value)
{
  return value ? mr_value_copy (value, call->arena) : (MrValue){ .null = TRUE };
}

void
mr_read_context (MrCall *call)
{
  MrValue value = copy_or_null (call, mr_env_context (call->frame->env, key_of (call)));

  call->result = mr_vector_scalar (call->result.type, &value, call->arena).column;
}

void
mr_write_context (MrCall *call)
{
  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    MrValue value = MR_VALUE (1);

    mr_env_set_context (call->frame->env, key_of (call), &value);
    mr_column_set (&call->result, call->row, &value, call->arena);
  }
}

static MrMap *
globals (const MrCall *call)
{
  return (MrMap *) mr_env_globals (call->frame->env);
}

static MrValue
got (MrCall *call)
{
  const MrMapEntry *entry = mr_map_find (call, globals (call), MR_VALUE (0));

  return entry ? mr_cell_get (&entry->value, call->arena) : call->n_args > 1 ? MR_VALUE (1) : MR_NULL;
}

static MrValue
logged (MrCall *call)
{
  MrBuilder line = { .arena = call->arena };

  mr_builder_add (&line, mr_text_of (call->function->word));
  for (guint i = 0; i < call->n_args; i++) {
    mr_builder_repeat (&line, mr_text_of ("\n"), i > 0);
    mr_value_describe (call, MR_VALUE (i), &line);
  }
  mr_builder_add_char (&line, '\n');

  MrPrint printed = { call->row, TRUE, mr_call_finish (call, &line) };
  mr_arena_append (call->arena, call->frame->prints, call->frame->n_prints, printed);
  return MR_NULL;
}

static gboolean
is_child (const MrCall *call)
{
  const MrIdentity *job = mr_env_settings (call->frame->env)->identity;

  return job && job->father_node;
}

static void
print (MrCall *call)
{
  MrFrame *frame = call->frame;
  gint64 how = call->function->variant;

  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    MrBuilder line = { .arena = call->arena };
    guint32 n_faults = call->faults->count;

    if (call->n_args)
      mr_builder_add (&line, how & FORMATS ? mr_call_format (call, 0) : mr_call_printed (call, MR_VALUE (0)));
    mr_builder_repeat (&line, mr_text_of ("\n"), how & ENDS_LINE ? 1 : 0);

    MrPrint printed = { call->row, how & TO_STDERR, mr_call_finish (call, &line) };
    if (call->faults->count == n_faults)
      mr_arena_append (call->arena, frame->prints, frame->n_prints, printed);
  }
}

static void
exit_job (MrCall *call)
{
  mr_call_allocate (call);
  MR_EACH_CALL (call) {
    if (!call->frame->exit.wanted)
      call->frame->exit = (__typeof__ (call->frame->exit)){ TRUE, call->row, (int) MR_INT (0) };
    mr_call_fail (call, "the code ends the job, with the exit code %d", (int) MR_INT (0));
  }
}

/* The variant is the offset of a string in MrIdentity. */
static MrValue
identity (MrCall *call)
{
  const MrIdentity *job = mr_env_settings (call->frame->env)->identity;
  const char *text = job ? G_STRUCT_MEMBER (const char *, job, call->function->variant) : NULL;

  return copy_or_null (call, text ? &(MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of (text) } : NULL);
}

static gint64
started (const MrCall *call)
{
  const MrIdentity *job = mr_env_settings (call->frame->env)->identity;

  return job ? job->started / 1000 : 0;
}

/* Where setProperty() leaves a value. As in Talend, that does not change the variable. */
static const char *
property_key (MrCall *call)
{
  return mr_arena_printf (call->arena, MR_CONTEXT_PROPERTY "%s", key_of (call));
}

static const MrValue *
find_property (MrCall *call)
{
  const MrValue *set = mr_env_property (call->frame->env, property_key (call));

  return set ? set : mr_env_context (call->frame->env, key_of (call));
}

static MrValue
exchanged_property (MrCall *call)
{
  MrValue before = copy_or_null (call, find_property (call)), value = MR_VALUE (1);

  mr_env_set_property (call->frame->env, property_key (call), &value);
  return before;
}

static MrObject *
property_names (MrCall *call)
{
  g_autofree const char **names = mr_env_context_names (call->frame->env);
  MrMap *set = mr_object_allocate (call, mr_class_find ("TreeSet"));

  set->order = MR_ORDER_OF_KEYS;
  for (gsize i = 0; names[i]; i++)
    mr_map_enter (call, set, mr_text_value (mr_call_text (call, names[i])));
  return &set->object;
}

/* A context variable as text; or else argument 1, or null. */
static MrValue
property (MrCall *call)
{
  const MrValue *value = find_property (call);

  if (!value || value->null)
    return call->n_args > 1 ? MR_VALUE (1) : (MrValue){ .null = TRUE };

  MrText text = mr_value_format (value, &(MrSpelling){ .zone = mr_call_zone (call) }, call->arena);
  return (MrValue){ .type = MR_TYPE_STRING, .text = mr_text_copy (text, call->arena) };
}

static MrValue
variable (MrCall *call)
{
  const char *text = g_getenv (key_of (call));

  if (text && !g_utf8_validate (text, -1, NULL))
    mr_call_fail (call, "the variable is not valid UTF-8");
  return copy_or_null (call, text ? &(MrValue){ .type = MR_TYPE_STRING, .text = mr_text_of (text) } : NULL);
}

MR_VALUE_FUNCTION (get_identity, identity (call))
MR_FUNCTION (get_start, ints, started (call))
MR_VALUE_FUNCTION (get_property, property (call))
MR_FUNCTION (has_property, flags, find_property (call) != NULL)
MR_VALUE_FUNCTION (set_property, exchanged_property (call))
MR_VALUE_FUNCTION (list_properties, mr_object_value (property_names (call)))
MR_VALUE_FUNCTION (enumerate_properties, mr_iterator_value (call, property_names (call)))
MR_VALUE_FUNCTION (get_globals, mr_object_value (globals (call)))
MR_VALUE_FUNCTION (write_log, logged (call))
MR_FUNCTION (is_child_job, flags, is_child (call))
MR_VALUE_FUNCTION (get, got (call))
MR_VALUE_FUNCTION (get_variable, variable (call))
MR_FUNCTION (contains_key, flags, mr_map_find (call, globals (call), MR_VALUE (0)) != NULL)
MR_FUNCTION (current_millis, ints, g_get_real_time () / 1000)
MR_FUNCTION (nano_time, ints, g_get_monotonic_time () * 1000)
MR_FUNCTION (line_separator, texts, mr_text_copy (mr_text_of ("\n"), call->arena))

#define UNFOLDED .flags = MR_FUNCTION_UNFOLDED
#define IDENTITY(member) .run = get_identity, UNFOLDED, .variant = offsetof (MrIdentity, member)
#define LOGS(level) .run = write_log, .effects = MR_EXPR_PRINTS, .word = (level)
#define READS .effects = MR_EXPR_READS_STATE
#define WRITES .effects = (MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE)
#define PRINTS(how) .effects = MR_EXPR_PRINTS, .variant = (how)

const MrFunction mr_system_functions[] = {
  { "static Object globalMap.get(Object? key)", .run = get, READS,
    .help = "The value that was put, or else null or `otherwise`." },
  { "static Object globalMap.getOrDefault(Object? key, Object? otherwise)", .run = get, READS },
  { "static boolean globalMap.containsKey(Object? key)", .run = contains_key, READS,
    .help = "Whether a value was put." },
  { "static Object globalMap.put(Object? key, Object? value)", .run = mr_put_global, WRITES,
    .help = "Changes the map, and gives the value from before." },
  { "static HashMap<String, Object> job.globalMap", .run = get_globals, READS, .flags = MR_FUNCTION_VIEWS,
    .help = "The map itself, with all the methods of a `Map`. It is written without `job.`." },
  { "static String context.getProperty(String name)", .run = get_property, UNFOLDED,
    .help = "A context variable by its name, as text; or else null or `otherwise`." },
  { "static String context.getProperty(String name, String? otherwise)", .run = get_property, UNFOLDED },
  { "static Object context.get(String name)", .run = get_property, UNFOLDED },
  { "static boolean context.containsKey(String name)", .run = has_property, UNFOLDED,
    .help = "Whether the job has such a context variable." },
  { "static Set<String> context.stringPropertyNames()", .run = list_properties, UNFOLDED,
    .help = "Their names, in order." },
  { "static Set<Object> context.keySet()", .run = list_properties, UNFOLDED },
  { "static Enumeration<Object> context.propertyNames()", .run = enumerate_properties, UNFOLDED },
  { "static Enumeration<Object> context.keys()", .run = enumerate_properties, UNFOLDED },
  { "static Object context.setProperty(String name, String value)", .run = set_property, WRITES,
    .help = "Changes what getProperty() gives, but not the variable." },
  { "static Object context.put(String name, Object value)", .run = set_property, WRITES },
  { "static void context.synchronizeContext()", .run = mr_give_constant,
    .help = "Nothing, as getProperty() follows the variables by itself." },
  { "static String job.pid", IDENTITY (pid),
    .help = "The ids of this execution, of its caller's and of the outermost. These names need `job.` "
            "only where a column hides them." },
  { "static String job.fatherPid", IDENTITY (father_pid) },
  { "static String job.rootPid", IDENTITY (root_pid) },
  { "static String job.fatherNode", IDENTITY (father_node),
    .help = "The step that called this job, or null; and whether there is one." },
  { "static boolean job.isChildJob", .run = is_child_job, UNFOLDED },
  { "static String job.projectName", IDENTITY (project),
    .help = "The job's `project` and `version`, and its set of contexts." },
  { "static String job.jobVersion", IDENTITY (version) },
  { "static String job.contextStr", IDENTITY (context_name) },
  { "static long job.startTime", .run = get_start, UNFOLDED,
    .help = "When it started, in milliseconds since 1970." },
  { "static void System.exit(int code)", .run = exit_job, WRITES,
    .help = "Ends the job and its callers at once. The files of the current subjob are not published." },
  { "static void System.out.print(Object? value)", .run = print, PRINTS (0),
    .help = "Writes to standard output." },
  { "static void System.out.println(Object? value)", .run = print, PRINTS (ENDS_LINE) },
  { "static void System.out.println()", .run = print, PRINTS (ENDS_LINE) },
  { "static void System.out.printf(String format, Object... values)", .run = print, PRINTS (FORMATS),
    .pattern = 1 },
  { "static void System.out.format(String format, Object... values)", .run = print, PRINTS (FORMATS),
    .pattern = 1 },
  { "static void System.out.flush()", .run = mr_give_constant },
  { "static void System.err.print(Object? value)", .run = print, PRINTS (TO_STDERR),
    .help = "Writes to standard error." },
  { "static void System.err.println(Object? value)", .run = print, PRINTS (TO_STDERR | ENDS_LINE) },
  { "static void System.err.println()", .run = print, PRINTS (TO_STDERR | ENDS_LINE) },
  { "static void System.err.printf(String format, Object... values)", .run = print,
    PRINTS (TO_STDERR | FORMATS), .pattern = 1 },
  { "static void System.err.flush()", .run = mr_give_constant },
  { "static void log.warn(Object? message, Object... more)", LOGS ("[WARN ] "),
    .help = "Writes a line to standard error, with its level before it." },
  { "static void log.error(Object? message, Object... more)", LOGS ("[ERROR] ") },
  { "static void log.fatal(Object? message, Object... more)", LOGS ("[FATAL] ") },
  { "static void log.info(Object? message, Object... more)", .run = mr_give_constant,
    .help = "Nothing, and false: these levels are off, as they are by default in Talend." },
  { "static void log.debug(Object? message, Object... more)", .run = mr_give_constant },
  { "static void log.trace(Object? message, Object... more)", .run = mr_give_constant },
  { "static boolean log.isInfoEnabled()", .run = mr_give_constant },
  { "static boolean log.isDebugEnabled()", .run = mr_give_constant },
  { "static String System.getenv(String name)", .run = get_variable, .flags = MR_FUNCTION_UNFOLDED,
    .help = "An environment variable, or null." },
  { "static long System.currentTimeMillis()", .run = current_millis, READS,
    .help = "Milliseconds since 1970." },
  { "static long System.nanoTime()", .run = nano_time, READS,
    .help = "Nanoseconds on a clock that is never set." },
  { "static String System.lineSeparator()", .run = line_separator, .help = "A line feed." },
  { 0 },
};
