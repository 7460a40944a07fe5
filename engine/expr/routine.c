#include "engine/expr/routine.h"

#include "engine/data/error.h"

static void
routine_clear (gpointer data)
{
  MrRoutine *routine = data;

  g_clear_error (&routine->source.error);
  g_hash_table_unref (routine->by_name);
}

MrRoutines *
mr_routines_new (void)
{
  MrRoutines *routines = g_new (MrRoutines, 1);

  routines->arena = mr_arena_new ();
  routines->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, routine_clear);
  routines->fields = mr_variables_new ();
  uv_mutex_init_recursive (&routines->lock);
  return routines;
}

void
mr_routines_free (MrRoutines *routines)
{
  uv_mutex_destroy (&routines->lock);
  mr_variables_free (routines->fields);
  g_hash_table_unref (routines->by_name);
  mr_arena_free (routines->arena);
  g_free (routines);
}

static gboolean
enter (MrRoutines *routines, MrRoutine *routine, GError **error)
{
  const char *name = routine->syntax.name;

  if (!*name) {
    g_propagate_error (error, g_steal_pointer (&routine->source.error));
    routine_clear (routine);
    return FALSE;
  }
  if (g_hash_table_contains (routines->by_name, name)) {
    routine_clear (routine);
    return mr_fail (error, MR_ERROR_INVALID, "there is a routine %s already", name);
  }
  return g_hash_table_insert (routines->by_name, (char *) name, routine);
}

gboolean
mr_routines_add (MrRoutines *routines, MrText source, GError **error)
{
  static const char byte_order_mark[] = "\xEF\xBB\xBF";

  if (source.size > MR_SOURCE_MOST_BYTES)
    return mr_fail (error, MR_ERROR_INVALID, "the code is past the limit of %d MiB",
                    MR_SOURCE_MOST_BYTES >> 20);

  g_autofree char *valid = g_utf8_make_valid (source.data, (gssize) source.size);
  const char *text = valid + (g_str_has_prefix (valid, byte_order_mark) ? strlen (byte_order_mark) : 0);
  MrRoutine *routine = mr_arena_array0 (routines->arena, MrRoutine, 1);

  routine->all = routines;
  routine->source.text = mr_text_to_string (mr_text_of (text), routines->arena);
  routine->source.repaired = !mr_text_equal (mr_text_of (valid), source);
  routine->syntax = mr_parse_class (&routine->source, routines->arena);
  routine->members = mr_arena_array (routines->arena, MrMember, routine->syntax.n_members);
  routine->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = routine->syntax.n_members; i-- > 0;) {
    const MrMemberSyntax *syntax = &routine->syntax.members[i];
    const char *name = syntax->syntax->name ? syntax->syntax->name : "";

    routine->members[i] = (MrMember){ routine, syntax, g_hash_table_lookup (routine->by_name, name),
                                      .error = syntax->error, .body.arena = routines->arena };
    if (*name || (syntax->syntax->kind == MR_SYNTAX_BLOCK && syntax->syntax->modifiers & MR_MODIFIER_STATIC))
      g_hash_table_insert (routine->by_name, (char *) name, &routine->members[i]);
  }
  return enter (routines, routine, error);
}

const char *
mr_routines_find_changed_field (const MrRoutines *routines)
{
  for (guint i = 0; routines && i < routines->fields->all->len; i++) {
    const MrVariable *field = routines->fields->all->pdata[i];

    if (field->is_final ? field->value.type == MR_TYPE_OBJECT && !field->value.null
                        : !field->routine->pending)
      return field->name;
  }
  return NULL;
}
