#include "engine/expr/library/table.h"

#include <uv.h>

const MrFunction *const mr_function_tables[] = {
  mr_string_functions,
  mr_case_functions,
  mr_regex_functions,
  mr_format_functions,
  mr_boxed_functions,
  mr_math_functions,
  mr_decimal_functions,
  mr_date_functions,
  mr_object_functions,
  mr_system_functions,
  NULL,
};

/* Read from the signatures when first needed, and kept for the life of the process. */
static struct {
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
read_type (const char *name, MrKind variable)
{
  MrJavaType type = mr_java_type (variable, g_str_equal (name, "T"));

  if (!type.primitive && !g_str_equal (name, "Box") && !mr_java_type_find (name, &type))
    g_error ("unknown type %s in a signature", name);
  return type;
}

static void
read_parameters (MrOverload *overload, char *list, MrKind variable)
{
  for (char *parameter; (parameter = next_word (&list, ",)"));) {
    char *type = next_word (&parameter, " "), *mark = strchr (type, '?');

    if (g_str_equal (type, "Object...")) {
      overload->variadic = TRUE;
      overload->takes_null |= G_MAXUINT32 << overload->n_parameters;
      return;
    }
    if (mark) {
      *mark = '\0';
      overload->takes_null |= 1U << overload->n_parameters;
    }
    g_assert (overload->n_parameters < MR_MOST_PARAMETERS);
    overload->parameters[overload->n_parameters++] = read_type (type, variable);
  }
}

/* `text` is a copy of the signature, which is cut up and kept. */
static MrOverload
read_signature (const MrFunction *function, char *text, MrKind variable)
{
  MrOverload overload = { .function = function, .is_field = !strchr (text, '(') };
  char *word = next_word (&text, " ");
  gboolean constructs = g_str_equal (word, "new");

  overload.is_static = constructs || g_str_equal (word, "static");
  if (overload.is_static)
    word = next_word (&text, " (");
  overload.result = read_type (word, variable);
  if (constructs) {
    overload.name = "new";
  } else {
    word = next_word (&text, "(");

    char *dot = strrchr (word, '.');
    *dot = '\0';
    overload.name = dot + 1;
  }
  overload.owner = g_str_equal (word, "Box") ? mr_kind_class (variable) : word;
  if (!overload.is_static)
    overload.parameters[overload.n_parameters++] = read_type (word, variable);
  read_parameters (&overload, text, variable);
  return overload;
}

static void
add_overload (const MrFunction *function, MrKind variable)
{
  MrOverload *overload = mr_arena_array (catalogue.arena, MrOverload, 1);

  *overload = read_signature (function, mr_text_to_string (mr_text_of (function->signature), catalogue.arena),
                              variable);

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
    add_overload (function, read_type (type, MR_KIND_VOID).kind);
}

static void
fill_catalogue (void)
{
  catalogue.owners = g_hash_table_new (g_str_hash, g_str_equal);
  catalogue.arena = mr_arena_new ();
  for (const MrFunction *const *table = mr_function_tables; *table; table++)
    for (const MrFunction *function = *table; function->signature; function++)
      add_function (function);
}

static GHashTable *
owners (void)
{
  static uv_once_t once = UV_ONCE_INIT;

  uv_once (&once, fill_catalogue);
  return catalogue.owners;
}

const MrOverload *
mr_overloads_find (const char *owner, const char *name)
{
  GHashTable *members = g_hash_table_lookup (owners (), owner);

  return members ? g_hash_table_lookup (members, name) : NULL;
}

gboolean
mr_overloads_has_owner (const char *owner)
{
  return g_hash_table_contains (owners (), owner);
}

void
mr_overloads_list (const char *owner, GPtrArray *names)
{
  GHashTable *table = owner ? g_hash_table_lookup (owners (), owner) : owners ();
  g_autoptr (GList) keys = table ? g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp) : NULL;

  for (const GList *key = keys; key; key = key->next)
    if (!g_str_equal (key->data, "new"))
      g_ptr_array_add (names, key->data);
}
