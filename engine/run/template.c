#include "engine/run/template.h"

#include "engine/data/error.h"

typedef struct {
  MrExpr *expr;
  gboolean is_data, is_hole;
  char *trusted; /* or NULL */
} Piece;

struct MrTemplate {
  MrEnv *env;
  MrInserter insert;
  GArray *pieces;
  gboolean has_data;
};

static void
piece_clear (gpointer piece)
{
  mr_expr_free (((Piece *) piece)->expr);
  g_free (((Piece *) piece)->trusted);
}

static void
add_piece (MrTemplate *template, const MrScope *scope, const char *start, gsize size)
{
  g_autofree char *source = g_strndup (start, size);
  g_autoptr (MrScope) contexts = mr_scope_new (template->env);
  g_autoptr (MrExpr) fixed = mr_expr_compile_template (contexts, source, NULL);
  Piece piece = { mr_expr_compile_template (scope, source, NULL), !fixed || mr_expr_effects (fixed),
                  .is_hole = g_str_has_prefix (source, "${") };

  template->has_data |= piece.is_data;
  g_array_append_val (template->pieces, piece);
}

static MrTemplate *
split (const MrScope *scope, MrEnv *env, const char *text, MrInserter insert)
{
  MrTemplate *template = g_new (MrTemplate, 1);

  *template = (MrTemplate){ env, insert, .pieces = g_array_new (FALSE, FALSE, sizeof (Piece)) };
  g_array_set_clear_func (template->pieces, piece_clear);
  while (*text) {
    const char *hole = strstr (text, "${");

    while (hole && hole > text && hole[-1] == '$')
      hole = strstr (hole + 1, "${");

    gsize size = !hole         ? strlen (text)
                 : hole > text ? (gsize) (hole - text)
                               : mr_expr_measure_hole (text, NULL);
    add_piece (template, scope, text, size);
    text += size;
  }
  return template;
}

MrTemplate *
mr_template_split (const MrScope *scope, MrEnv *env, const char *text, gboolean trusts)
{
  MrTemplate *template = split (scope, env, text, NULL);

  for (guint i = 0; i < template->pieces->len; i++) {
    Piece *piece = &g_array_index (template->pieces, Piece, i);

    if (!piece->is_data && (trusts || !piece->is_hole))
      piece->trusted = mr_template_spell (piece->expr, env, NULL, 0, NULL);
  }
  return template;
}

char *
mr_template_lead (const MrTemplate *template, GHashTable *known)
{
  g_autoptr (GString) lead = g_string_new (NULL);

  for (guint i = 0; i < template->pieces->len; i++) {
    const Piece *piece = &g_array_index (template->pieces, Piece, i);
    g_autofree char *value = piece->is_data   ? NULL
                             : piece->is_hole ? mr_template_spell (piece->expr, template->env, NULL, 0, NULL)
                                              : g_strdup (piece->trusted);

    if (piece->is_data
        || (known && value && g_strcmp0 (value, piece->trusted) != 0
            && !g_hash_table_contains (known, value)))
      return g_string_free (g_steal_pointer (&lead), FALSE);
    g_string_append (lead, value ? value : "");
  }
  return NULL;
}

MrTemplate *
mr_template_new (const MrScope *scope, MrEnv *env, const char *text, MrInserter insert)
{
  MrTemplate *template = split (scope, env, text, insert);

  if (!template->has_data || template->pieces->len == 1)
    g_clear_pointer (&template, mr_template_free);
  return template;
}

void
mr_template_free (MrTemplate *template)
{
  g_array_unref (template->pieces);
  g_free (template);
}

char *
mr_template_spell (const MrExpr *whole, MrEnv *env, const MrFrame *outer, guint32 row, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrFaults faults = { 0 };
  MrFrame frame = { .env = env,
                    .arena = arena,
                    .length = outer ? outer->length : 1,
                    .slots = outer ? outer->slots : NULL,
                    .faults = &faults };
  MrRows rows = { &row, 1 };
  MrColumn result = mr_expr_eval (whole, &frame, &rows);

  if (faults.count)
    mr_fail (error, MR_ERROR_INVALID, "%s", faults.items[0].reason);
  else if (memchr (result.texts[row].data, 0, result.texts[row].size))
    mr_fail (error, MR_ERROR_INVALID, "%s holds a NUL", mr_text_show (result.texts[row], arena));
  else
    return g_strndup (result.texts[row].data, result.texts[row].size);
  return NULL;
}

char *
mr_template_fill (const MrTemplate *template, const MrFrame *frame, guint32 row, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < template->pieces->len; i++) {
    const Piece *piece = &g_array_index (template->pieces, Piece, i);
    g_autofree char *value = mr_template_spell (piece->expr, template->env, frame, row, error);

    if (!value || (piece->is_data && !template->insert (text, value, error)))
      return NULL;
    if (!piece->is_data)
      g_string_append (text, value);
  }
  return g_string_free (g_steal_pointer (&text), FALSE);
}
