#include "formats/delimited/names.h"

static gboolean
is_padding (gunichar c)
{
  return g_unichar_isspace (c) || c == 0xFEFF;
}

static char *
name_of (MrText cell, MrArena *arena)
{
  g_autofree char *valid = g_utf8_make_valid (cell.data, (gssize) cell.size);
  const char *start = valid, *end = valid + strlen (valid);

  while (start < end && is_padding (g_utf8_get_char (start)))
    start = g_utf8_next_char (start);
  while (start < end && is_padding (g_utf8_get_char (g_utf8_prev_char (end))))
    end = g_utf8_prev_char (end);
  return mr_text_to_string ((MrText){ start, end - start }, arena);
}

static void
make_distinct (const char **names, MrArena *arena)
{
  g_autoptr (GHashTable) uses = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; names[i]; i++) {
    const char *base = names[i] = *names[i] ? names[i] : mr_arena_printf (arena, "column%u", i + 1);
    guint use = MAX (GPOINTER_TO_UINT (g_hash_table_lookup (uses, base)), 1);

    while (g_hash_table_contains (uses, names[i]))
      names[i] = mr_arena_printf (arena, "%s_%u", base, ++use);
    g_hash_table_insert (uses, (gpointer) names[i], GUINT_TO_POINTER (1));
    g_hash_table_insert (uses, (gpointer) base, GUINT_TO_POINTER (use));
  }
}

const char **
mr_names_of_cells (const MrText *cells, guint count, gboolean distinct, MrArena *arena)
{
  const char **names = mr_arena_array0 (arena, const char *, count + 1);

  for (guint i = 0; i < count; i++)
    names[i] = name_of (cells[i], arena);
  if (distinct)
    make_distinct (names, arena);
  return names;
}

static char *
loose_key (const char *name)
{
  g_autofree char *folded = g_str_is_ascii (name) ? NULL : g_utf8_casefold (name, -1);
  char *key = folded ? g_utf8_normalize (folded, -1, G_NORMALIZE_ALL) : g_ascii_strdown (name, -1);

  return g_strdelimit (key, " -\n", '_');
}

enum { ABSENT = 0, SEVERAL = G_MAXINT };

/* From each key to 1 + its place. */
static GHashTable *
index_names (const char *const *names, char *(*key_of) (const char *) )
{
  GHashTable *places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; names[i]; i++) {
    char *key = key_of (names[i]);
    g_hash_table_insert (places, key,
                         GUINT_TO_POINTER (g_hash_table_contains (places, key) ? SEVERAL : i + 1));
  }
  return places;
}

MrNameMatch
mr_names_match (const char *const *names, const MrSchema *schema, MrArena *arena)
{
  g_autoptr (GHashTable) exact = index_names (names, g_strdup);
  g_autoptr (GHashTable) loose = index_names (names, loose_key);
  MrNameMatch match = { .places = mr_arena_array (arena, guint, schema->count) };

  for (guint i = 0; i < schema->count; i++) {
    const char *name = schema->fields[i]->name;
    guint place = GPOINTER_TO_UINT (g_hash_table_lookup (exact, name));

    if (place == ABSENT) {
      g_autofree char *key = loose_key (name);
      place = GPOINTER_TO_UINT (g_hash_table_lookup (loose, key));
    }
    if (place == ABSENT && !match.missing)
      match.missing = name;
    if (place == SEVERAL && !match.twice)
      match.twice = name;
    match.found += place != ABSENT;
    match.places[i] = place - 1;
  }
  return match;
}
