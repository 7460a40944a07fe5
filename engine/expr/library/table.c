#include "engine/expr/library/table.h"

#include <uv.h>

const MrFunction *const mr_function_tables[] = {
  mr_string_functions,
  mr_case_functions,
  mr_character_functions,
  mr_regex_functions,
  mr_pattern_functions,
  mr_format_functions,
  mr_charset_functions,
  mr_digest_functions,
  mr_boxed_functions,
  mr_math_functions,
  mr_decimal_functions,
  mr_big_integer_functions,
  mr_number_format_functions,
  mr_random_functions,
  mr_date_functions,
  mr_calendar_functions,
  mr_locale_functions,
  mr_moment_functions,
  mr_amount_functions,
  mr_time_text_functions,
  mr_object_functions,
  mr_method_functions,
  mr_exception_functions,
  mr_builder_functions,
  mr_joiner_functions,
  mr_optional_functions,
  mr_collection_functions,
  mr_list_functions,
  mr_map_functions,
  mr_array_functions,
  mr_counter_functions,
  mr_system_functions,
  mr_platform_functions,
  mr_path_functions,
  mr_file_functions,
  mr_stream_functions,
  mr_properties_functions,
  mr_string_utils_functions,
  mr_sequence_functions,
  mr_talend_string_functions,
  mr_talend_number_functions,
  mr_talend_date_functions,
  mr_talend_date_text_functions,
  mr_talend_field_functions,
  mr_talend_generator_functions,
  mr_type_convert_functions,
  mr_measure_functions,
  mr_json_functions,
  NULL,
};

/* A line of a table, by the hashes of its class and its member as they are written. */
typedef struct {
  const MrFunction *function;
  guint32 owner, member;
  gboolean is_read;
} Line;

/* A job uses few of the signatures, so each is read only when its name is first asked for. All is kept for
 * the life of the process. */
static struct {
  uv_mutex_t lock;
  GArray *lines;
  GHashTable *owners; /* of tables of MrOverload, by name */
  MrArena *arena;
} catalogue;

/* Cuts the next word off `*rest`. NULL if there is none. */
static char *
next_word (char **rest, const char *separators)
{
  return strtok_r (NULL, separators, rest);
}

static MrJavaType
named_type (const char *name, MrKind variable)
{
  MrJavaType type = mr_java_type (variable, g_str_equal (name, "T"));

  if (g_str_equal (name, "E") || g_str_equal (name, "K") || g_str_equal (name, "V"))
    return MR_REFERENCE (*name == 'V' ? MR_KIND_V : MR_KIND_E);
  if (!g_str_equal (name, "T") && !g_str_equal (name, "Box") && !mr_java_type_find (name, &type))
    g_error ("unknown type %s in a signature", name);
  return type;
}

static gboolean
skip (const char **at, const char *text)
{
  gboolean found = g_str_has_prefix (*at, text);

  *at += found ? strlen (text) : 0;
  return found;
}

/* A name, which may have dots inside. */
static char *
read_name (const char **at)
{
  const char *start = *at;

  while (g_ascii_isalnum (**at) || **at == '_' || (**at == '.' && (*at)[1] != '.'))
    ++*at;
  return mr_text_to_string ((MrText){ start, *at - start }, catalogue.arena);
}

static MrJavaType
read_type (const char **at, MrKind variable)
{
  MrJavaType type = named_type (read_name (at), variable);

  if (skip (at, "<")) {
    MrJavaType *arguments = mr_arena_array (catalogue.arena, MrJavaType, MR_MOST_TYPE_ARGUMENTS);

    arguments[0] = read_type (at, variable);
    arguments[1] = skip (at, ", ") ? read_type (at, variable) : MR_REFERENCE (MR_TYPE_OBJECT);
    skip (at, ">");
    type.arguments = arguments;
  }
  while (skip (at, "[]"))
    type = mr_java_array_of (type);
  if (type.kind == MR_KIND_STRING_ARRAY || type.kind == MR_KIND_BYTE_ARRAY)
    type.kind = type.kind == MR_KIND_BYTE_ARRAY ? MR_TYPE_BYTES : MR_KIND_STRINGS;
  return type;
}

static void
read_parameters (MrOverload *overload, const char *at, MrKind variable)
{
  for (; skip (&at, "(") ? *at != ')' : skip (&at, ", "); at += strcspn (at, ",)")) {
    MrJavaType type = read_type (&at, variable);

    if (skip (&at, "...")) {
      overload->variadic = TRUE;
      overload->rest = type;
      if (mr_kind_holder (type.kind) == MR_TYPE_OBJECT)
        overload->takes_null |= G_MAXUINT32 << overload->n_parameters;
      return;
    }
    if (skip (&at, "?"))
      overload->takes_null |= 1U << overload->n_parameters;
    g_assert (overload->n_parameters < MR_MOST_PARAMETERS);
    overload->parameters[overload->n_parameters++] = type;
  }
}

static MrOverload
read_signature (const MrFunction *function, MrKind variable)
{
  const char *at = function->signature;
  MrOverload overload = { .function = function, .is_field = !strchr (at, '(') };
  gboolean constructs = skip (&at, "new ");

  overload.is_static = constructs || skip (&at, "static ");
  overload.result = read_type (&at, variable);
  if (constructs) {
    overload.owner = mr_kind_class (overload.result.kind);
    overload.name = "new";
  } else {
    char *owner = mr_text_to_string ((MrText){ at + 1, strcspn (at + 1, "(") }, catalogue.arena);
    const char *rest = owner;

    at += 1 + strlen (owner);
    overload.name = strrchr (owner, '.') + 1;
    *strrchr (owner, '.') = '\0';
    overload.owner = g_str_equal (owner, "Box") ? mr_kind_class (variable) : owner;
    if (!overload.is_static)
      overload.parameters[overload.n_parameters++] = read_type (&rest, variable);
  }
  read_parameters (&overload, at, variable);
  return overload;
}

static void
add_overload (const MrFunction *function, MrKind variable)
{
  MrOverload *overload = mr_arena_array (catalogue.arena, MrOverload, 1);

  *overload = read_signature (function, variable);

  GHashTable *members = g_hash_table_lookup (catalogue.owners, overload->owner);
  if (!members) {
    members = g_hash_table_new (g_str_hash, g_str_equal);
    g_hash_table_insert (catalogue.owners, (char *) overload->owner, members);
  }

  MrOverload *last = g_hash_table_lookup (members, overload->name);
  while (last && last->next)
    last = (MrOverload *) last->next;
  if (last)
    last->next = overload;
  else
    g_hash_table_insert (members, (char *) overload->name, overload);
}

static void
add_function (const MrFunction *function)
{
  char *types = mr_text_to_string (mr_text_of (function->types ? function->types : "void"), catalogue.arena);

  for (const char *type; (type = next_word (&types, " "));)
    add_overload (function, named_type (type, MR_KIND_VOID).kind);
}

static guint32
hash_of (const char *start, const char *end)
{
  guint32 hash = 0;

  while (start < end)
    hash = 33 * hash + (guint8) *start++;
  return hash;
}

static guint32
hash_of_word (const char *word)
{
  return hash_of (word, word + strlen (word));
}

static Line
line_of (const MrFunction *function)
{
  const char *signature = function->signature, *end = strchrnul (signature, '(');
  const char *start = (const char *) memrchr (signature, ' ', end - signature) + 1;

  if (strncmp (signature, "new ", 4) == 0)
    return (Line){ function, hash_of (signature + 4, MIN (end, strchrnul (signature, '<'))),
                   hash_of_word ("new"), FALSE };

  const char *dot = memrchr (start, '.', end - start);
  return (Line){ function, hash_of (start, dot), hash_of (dot + 1, end), FALSE };
}

static void
list_lines (void)
{
  if (uv_mutex_init (&catalogue.lock) != 0)
    g_error ("cannot make a lock");
  catalogue.lines = g_array_new (FALSE, FALSE, sizeof (Line));
  catalogue.owners = g_hash_table_new (g_str_hash, g_str_equal);
  catalogue.arena = mr_arena_new ();
  for (const MrFunction *const *table = mr_function_tables; *table; table++)
    for (const MrFunction *function = *table; function->signature; function++)
      if (!function->declares) {
        Line line = line_of (function);

        g_array_append_val (catalogue.lines, line);
      }
}

static void
lock_catalogue (void)
{
  static uv_once_t once = UV_ONCE_INIT;

  uv_once (&once, list_lines);
  uv_mutex_lock (&catalogue.lock);
}

/* All lines of a name are read together, so that overloads keep their order. */
static void
read_member (guint32 member)
{
  for (Line *line = (Line *) catalogue.lines->data, *end = line + catalogue.lines->len; line < end; line++)
    if (line->member == member && !line->is_read) {
      line->is_read = TRUE;
      add_function (line->function);
    }
}

const MrOverload *
mr_overloads_find (const char *owner, const char *name)
{
  lock_catalogue ();
  read_member (hash_of_word (name));

  GHashTable *members = g_hash_table_lookup (catalogue.owners, owner);
  const MrOverload *first = members ? g_hash_table_lookup (members, name) : NULL;
  uv_mutex_unlock (&catalogue.lock);
  return first;
}

gboolean
mr_overloads_has_owner (const char *owner)
{
  guint32 wanted = hash_of_word (owner), box = hash_of_word ("Box");

  lock_catalogue ();

  gboolean found = g_hash_table_contains (catalogue.owners, owner);
  for (Line *line = (Line *) catalogue.lines->data, *end = line + catalogue.lines->len; line < end && !found;
       line++)
    if (line->owner == wanted || (line->owner == box && strstr (line->function->types, owner))) {
      read_member (line->member);
      found = g_hash_table_contains (catalogue.owners, owner);
    }
  uv_mutex_unlock (&catalogue.lock);
  return found;
}

void
mr_overloads_list (const char *owner, GPtrArray *names)
{
  lock_catalogue ();
  for (guint i = 0; i < catalogue.lines->len; i++)
    if (!g_array_index (catalogue.lines, Line, i).is_read)
      read_member (g_array_index (catalogue.lines, Line, i).member);

  GHashTable *table = owner ? g_hash_table_lookup (catalogue.owners, owner) : catalogue.owners;
  g_autoptr (GList) keys = table ? g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp) : NULL;
  uv_mutex_unlock (&catalogue.lock);
  for (const GList *key = keys; key; key = key->next)
    if (!g_str_equal (key->data, "new"))
      g_ptr_array_add (names, key->data);
}
