/* System properties, Thread, and the names of the machine and the process. */
#include "engine/expr/library/platform.h"

#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"

#include <unistd.h>

static const char *
working_folder (MrCall *call)
{
  g_autofree char *relative = mr_call_path (call, mr_text_of ("."));
  g_autofree char *folder = g_canonicalize_filename (relative, NULL);

  return mr_arena_printf (call->arena, "%s", folder);
}

static const struct {
  const char *name, *value;
  const gchar *(*find) (void);
} properties[] = {
  { "file.separator", .value = "/" },      { "path.separator", .value = ":" },
  { "line.separator", .value = "\n" },     { "file.encoding", .value = "UTF-8" },
  { "os.name", .value = "Linux" },         { "user.language", .value = "en" },
  { "user.country", .value = "US" },       { "user.name", .find = g_get_user_name },
  { "user.home", .find = g_get_home_dir }, { "java.io.tmpdir", .find = g_get_tmp_dir },
};

static const char *
property_named (MrCall *call, MrText name)
{
  if (mr_text_equal (name, mr_text_of ("user.dir")))
    return working_folder (call);
  if (mr_text_equal (name, mr_text_of ("user.timezone")))
    return mr_zone_id (mr_call_zone (call));
  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    if (mr_text_equal (name, mr_text_of (properties[i].name)))
      return properties[i].find ? properties[i].find () : properties[i].value;
  return NULL;
}

static MrValue
property (MrCall *call, MrText name, MrValue otherwise)
{
  const MrValue *set = mr_env_property (call->frame->env, mr_text_to_string (name, call->arena));
  const char *given = set ? NULL : property_named (call, name);

  if (set)
    return set->null ? otherwise : mr_value_copy (set, call->arena);
  return given ? mr_text_value (mr_call_decode_bytes (call, mr_text_of (given), mr_text_of ("UTF-8")))
               : otherwise;
}

static void
copy_property (MrCall *call, const char *name, MrMap *copy)
{
  const MrText key = mr_call_text (call, name);
  const MrValue value = property (call, key, MR_NULL);

  if (!value.null && !g_str_has_prefix (name, MR_CONTEXT_PROPERTY))
    mr_map_put (call, copy, mr_text_value (key), value, TRUE);
}

static MrValue
all_properties (MrCall *call)
{
  g_autofree const char **set = mr_env_property_names (call->frame->env);
  MrMap *copy = mr_object_new (call, &mr_properties_class);

  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    copy_property (call, properties[i].name, copy);
  copy_property (call, "user.dir", copy);
  copy_property (call, "user.timezone", copy);
  for (gsize i = 0; set[i]; i++)
    copy_property (call, set[i], copy);
  return mr_object_value (copy);
}

void
mr_copy_system_properties (const MrEnv *from, MrEnv *to)
{
  g_autofree const char **names = mr_env_property_names (from);

  for (gsize i = 0; names[i]; i++)
    if (!g_str_has_prefix (names[i], MR_CONTEXT_PROPERTY))
      mr_env_set_property (to, names[i], mr_env_property (from, names[i]));
}

static MrValue
exchanged (MrCall *call, MrValue value)
{
  MrValue before = property (call, MR_TEXT (0), MR_NULL);

  mr_env_set_property (call->frame->env, mr_text_to_string (MR_TEXT (0), call->arena), &value);
  return before;
}

static void
rest (MrCall *call, gint64 millis)
{
  g_autoptr (GError) error = NULL;

  if (millis < 0)
    mr_call_fail (call, "timeout value is negative");
  else if (!mr_cancel_sleep (mr_env_settings (call->frame->env)->cancel, millis, &error))
    mr_call_throw (call, "InterruptedException", "%s", error->message);
}

typedef struct {
  MrObject object;
  gint64 nanos;
} TimeUnit;

static const MrClass unit_class = { "java.util.concurrent", "TimeUnit", .size = sizeof (TimeUnit),
                                    .immutable = TRUE };

static MrValue
unit_value (MrCall *call)
{
  TimeUnit *self = mr_object_new (call, &unit_class);

  self->nanos = call->function->variant;
  return mr_object_value (self);
}

static gint64
converted (gint64 count, gint64 from, gint64 to)
{
  MrInt128 result = (MrInt128) count * from / to;

  return (gint64) CLAMP (result, G_MININT64, G_MAXINT64);
}

static const MrClass thread_class = { "java.lang", "Thread", MR_WORD_CLASS };
static const MrClass address_class = { "java.net", "InetAddress", MR_WORD_CLASS };
static const MrClass process_class = { "java.lang.management", "RuntimeMXBean", MR_WORD_CLASS };

#define NANOS(i) MR_OBJECT (TimeUnit, i)->nanos
#define MILLISECOND (1000 * G_TIME_SPAN_MILLISECOND)

MR_VALUE_FUNCTION (get_property, property (call, MR_TEXT (0), call->n_args > 1 ? MR_VALUE (1) : MR_NULL))
MR_VALUE_FUNCTION (get_properties, all_properties (call))
MR_VALUE_FUNCTION (set_property, exchanged (call, call->n_args > 1 ? MR_VALUE (1) : MR_NULL))
MR_VOID_FUNCTION (sleep_millis, rest (call, MR_INT (0)))
MR_VOID_FUNCTION (sleep_units, rest (call, converted (MAX (MR_INT (1), 0), NANOS (0), MILLISECOND)))
MR_VALUE_FUNCTION (this_host, mr_word_value (call, mr_text_of (g_get_host_name ())))
MR_VALUE_FUNCTION (this_process,
                   mr_word_value (call, mr_text_of (mr_arena_printf (call->arena, "%d@%s", getpid (),
                                                                     g_get_host_name ()))))
MR_VALUE_FUNCTION (unit, unit_value (call))
MR_FUNCTION (convert, ints, converted (MR_INT (1), NANOS (2), NANOS (0)))
MR_FUNCTION (convert_to, ints, converted (MR_INT (1), NANOS (0), call->function->variant))

#define WRITES .effects = (MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE)
#define UNIT(name, to, micros)                                                                               \
  { "static TimeUnit TimeUnit." name, .run = unit, .variant = 1000 * (micros) },                             \
  {                                                                                                          \
    "long TimeUnit." to "(long count)", .run = convert_to, .variant = 1000 * (micros)                        \
  }

const MrFunction mr_platform_functions[] = {
  { "static String System.getProperty(String name)", .run = get_property, .effects = MR_EXPR_READS_STATE,
    .help = "One that was set; the separators, `file.encoding`, `os.name`, `java.io.tmpdir` or one of "
            "`user`; or else null or `otherwise`. `user.dir` is the job's folder." },
  { "static String System.getProperty(String name, String? otherwise)", .run = get_property,
    .effects = MR_EXPR_READS_STATE },
  { "static String System.setProperty(String name, String value)", .run = set_property, WRITES },
  { "static String System.clearProperty(String name)", .run = set_property, WRITES },
  { "static Properties System.getProperties()", .run = get_properties, .effects = MR_EXPR_READS_STATE,
    .help = "A copy of them all." },
  { "static void Thread.sleep(long millis)", .run = sleep_millis, WRITES,
    .help = "Waits, unless the job is stopped." },
  { "void TimeUnit.sleep(long count)", .run = sleep_units, WRITES },
  { "class Thread", .declares = &thread_class, .help = "There seems to be one, which is called main." },
  { "static Thread Thread.currentThread()", .run = mr_give_word, .word = "main" },
  { "String Thread.getName()", .run = mr_to_string },
  { "static void System.gc()", .run = mr_give_constant, .help = "Nothing." },
  { "void Thread.interrupt()", .run = mr_give_constant },
  { "class InetAddress", .declares = &address_class,
    .help = "This machine, by its name alone: no address is looked up." },
  { "static InetAddress InetAddress.getLocalHost()", .run = this_host },
  { "String InetAddress.getHostName()", .run = mr_to_string },
  { "class RuntimeMXBean", .declares = &process_class, .help = "The id of this process, `@` and that name." },
  { "static RuntimeMXBean ManagementFactory.getRuntimeMXBean()", .run = this_process },
  { "String RuntimeMXBean.getName()", .run = mr_to_string },
  { "class TimeUnit", .declares = &unit_class, .help = "From one unit to another, toward zero." },
  { "long TimeUnit.convert(long count, TimeUnit from)", .run = convert },
  { "static TimeUnit TimeUnit.NANOSECONDS", .run = unit, .variant = 1 },
  UNIT ("MILLISECONDS", "toMillis", G_TIME_SPAN_MILLISECOND),
  UNIT ("SECONDS", "toSeconds", G_TIME_SPAN_SECOND),
  UNIT ("MINUTES", "toMinutes", G_TIME_SPAN_MINUTE),
  UNIT ("HOURS", "toHours", G_TIME_SPAN_HOUR),
  UNIT ("DAYS", "toDays", G_TIME_SPAN_DAY),
  { 0 },
};
