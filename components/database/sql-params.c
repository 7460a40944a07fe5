#include "components/database/sql-params.h"

typedef struct {
  const MrNode *node;
  char *source;
  const MrExpr *value;
} Parameter;

typedef struct {
  const char *source;
  const MrExpr *text, *value;
  gboolean is_data; /* it reads the input row, and does nothing about quotes itself */
} Hole;

typedef struct {
  const MrExpr *expr;
  MrSqlBinder *binder;
} Bound;

struct MrSqlText {
  const MrSqlParams *params;
  const MrSqlDialect *dialect;
  MrSqlPiece *pieces; /* for each hole, unless they are pasted */
  GArray *bound;
  gboolean varies; /* from row to row */
};

static const MrParam parameter_params[] = {
  { .name = "value", MR_SOURCE (Parameter, source), .required = TRUE, .doc = "An expression." },
  { .name = NULL },
};

const MrParam mr_sql_params[] = {
  { .name = "paste",
    MR_BOOLEAN (MrSqlParams, pastes),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether what ${...} gives becomes SQL, where by default it stays a value." },
  { .name = "parameter",
    MR_ELEMENTS (MrSqlParams, parameters, Parameter, parameter_params),
    .early = TRUE,
    .doc = "The value for the next ? of the SQL." },
  { .name = NULL },
};

/* Binding */

typedef struct {
  MrStep *step;
  const MrScope *scope;
  gboolean by_row;
} Compiler;

static const MrExpr *
adopt (const Compiler *c, MrExpr *expr, GError **error)
{
  if (!expr)
    return NULL;

  const MrExpr *own = c->by_row ? mr_step_adopt (c->step, expr) : mr_step_adopt_apart (c->step, expr);
  g_autoptr (MrField) field = mr_expr_field (own, "value");
  if (field->members)
    mr_fail (error, MR_ERROR_INVALID, "a %s cannot be a value in SQL", mr_type_name (field->type));
  return field->members ? NULL : own;
}

static gboolean
reads_row (const Compiler *c, const MrExpr *expr)
{
  guint width = mr_step_input (c->step)->count;
  g_autofree gboolean *used = g_new0 (gboolean, width + 1);
  gboolean any = FALSE;

  if (c->by_row)
    mr_expr_mark_used (expr, 0, used);
  for (guint i = 0; i < width; i++)
    any |= used[i];
  return any;
}

/* Which of its two forms counts is known only once the database's SQL is. */
static gboolean
add_hole (const Compiler *c, MrSqlParams *params, MrText source, GError **error)
{
  Hole hole = { .source = mr_step_own (c->step, g_strndup (source.data, source.size), g_free) };

  if (!(hole.text = adopt (c, mr_expr_compile_template (c->scope, hole.source, error), error))
      || (!params->pastes
          && !(hole.value = adopt (c, mr_expr_compile_hole (c->scope, hole.source, error), error)))) {
    g_prefix_error (error, "%s: ", hole.source);
    return FALSE;
  }
  hole.is_data = reads_row (c, hole.text) && !strchr (hole.source, '\'');
  g_array_append_val (params->holes, hole);
  return TRUE;
}

static gboolean
find_holes (const Compiler *c, MrSqlParams *params, GError **error)
{
  g_autoptr (GString) outline = g_string_new (NULL);
  g_autofree char *source = g_strstrip (g_strdup (params->source));
  const char *rest = source;

  if (!g_utf8_validate (source, -1, NULL))
    return mr_fail (error, MR_ERROR_INVALID, "the SQL is not valid UTF-8");
  for (const char *open; (open = strstr (rest, "${"));) {
    g_string_append_len (outline, rest, open - rest);
    rest = open + 1;
    if (open > source && open[-1] == '$')
      continue;

    MrText hole = { open, mr_expr_measure_hole (open, error) };
    if (!hole.size) {
      g_prefix_error (error, "in the ${...} that starts with %.*s: ", (int) MIN (strcspn (open, "\n"), 30),
                      open);
      return FALSE;
    }
    params->pastes |= hole.size == strlen (source);
    if (!add_hole (c, params, hole, error))
      return FALSE;
    g_string_append_c (outline, MR_SQL_HOLE);
    rest = open + hole.size;
  }
  params->outline = mr_step_own (c->step, g_strconcat (outline->str, rest, NULL), g_free);
  return TRUE;
}

gboolean
mr_sql_params_bind (MrStep *step, MrSqlParams *params, gboolean by_row, GError **error)
{
  g_autoptr (MrScope) scope = by_row ? mr_step_scope (step) : mr_step_outer_scope (step);
  const Compiler c = { step, scope, by_row };

  params->holes =
      mr_step_own (step, g_array_new (FALSE, FALSE, sizeof (Hole)), (GDestroyNotify) g_array_unref);
  for (guint i = 0; i < params->parameters->len; i++) {
    Parameter *parameter = params->parameters->pdata[i];

    if (!(parameter->value = adopt (&c, mr_expr_compile (scope, parameter->source, error), error))) {
      g_prefix_error (error, "value: ");
      return mr_step_blame (step, parameter->node);
    }
  }
  return find_holes (&c, params, error);
}

/* Opening */

static void
bound_clear (gpointer data)
{
  mr_sql_binder_free (((Bound *) data)->binder);
}

static void
add_bound (MrSqlText *self, const MrExpr *expr, const char *name, MrSqlConversion conversion)
{
  g_autoptr (MrField) field = mr_expr_field (expr, name);

  g_array_append_val (self->bound, ((Bound){ expr, mr_sql_binder_new (field, NULL, conversion) }));
}

static gboolean
follows_backslash (const char *start, const char *at)
{
  const char *first = at;

  while (first > start && first[-1] == '\\')
    first--;
  return (at - first) % 2;
}

static gboolean
place_holes (MrSqlText *self, MrSqlConversion conversion, GError **error)
{
  guint number = 0;
  MrSqlPiece piece;

  for (const char *start = self->params->outline; *start; start = piece.end) {
    piece = mr_sql_piece (self->dialect, start);
    for (const char *at = start; (at = memchr (at, MR_SQL_HOLE, piece.end - at)); at++) {
      const Hole *hole = &g_array_index (self->params->holes, Hole, number);

      if (piece.place == MR_SQL_IN_BODY || (piece.backslashes && follows_backslash (start, at)))
        return mr_fail (error, MR_ERROR_INVALID, "%s stands %s, where it cannot be kept from becoming SQL",
                        hole->source,
                        piece.backslashes ? "after a backslash" : "in a string that has no escapes");
      if (piece.place == MR_SQL_IN_CODE)
        add_bound (self, hole->value, hole->source, conversion);
      self->varies |= piece.place == MR_SQL_IN_STRING || piece.place == MR_SQL_IN_NAME;
      self->pieces[number++] = piece;
    }
  }
  return TRUE;
}

MrSqlText *
mr_sql_text_open (const MrSqlParams *params, const MrSqlDialect *dialect, MrSqlConversion conversion,
                  GError **error)
{
  g_autoptr (MrSqlText) self = g_new (MrSqlText, 1);

  *self = (MrSqlText){ params, dialect, g_new0 (MrSqlPiece, params->holes->len + 1),
                       g_array_new (FALSE, FALSE, sizeof (Bound)),
                       .varies = params->pastes && params->holes->len };
  g_array_set_clear_func (self->bound, bound_clear);
  if (!params->pastes && !place_holes (self, conversion, error))
    return NULL;
  for (guint i = 0; i < params->parameters->len; i++) {
    const Parameter *parameter = params->parameters->pdata[i];

    add_bound (self, parameter->value, parameter->source, conversion);
  }
  return g_steal_pointer (&self);
}

void
mr_sql_text_close (MrSqlText *self)
{
  g_array_unref (self->bound);
  g_free (self->pieces);
  g_free (self);
}

/* Evaluating */

static gboolean
is_spelled (const MrSqlText *self, guint hole)
{
  MrSqlPlace place = self->pieces[hole].place;

  return self->params->pastes || place == MR_SQL_IN_STRING || place == MR_SQL_IN_NAME;
}

MrSqlFilling
mr_sql_text_evaluate (const MrSqlText *self, MrFrame *frame, MrRows *rows)
{
  const GArray *holes = self->params->holes;
  MrColumn *texts = mr_arena_array0 (frame->arena, MrColumn, holes->len);
  MrSqlValues *values = mr_arena_array0 (frame->arena, MrSqlValues, self->bound->len);

  for (guint i = 0; i < holes->len && rows->count; i++)
    if (is_spelled (self, i))
      texts[i] = mr_expr_eval (g_array_index (holes, Hole, i).text, frame, rows);
  for (guint i = 0; i < self->bound->len && rows->count; i++) {
    const Bound *bound = &g_array_index (self->bound, Bound, i);
    MrColumn column = mr_expr_eval (bound->expr, frame, rows);

    if (rows->count)
      values[i] = mr_sql_bind (bound->binder, &column, *rows, frame->arena, frame->faults);
  }
  return (MrSqlFilling){ values, texts };
}

/* Whether text that is pasted at the end of `sql` would end the string that is open there. */
static gboolean
breaks_out (const MrSqlDialect *dialect, GString *sql, MrText text)
{
  MrSqlPiece piece = { .end = g_string_append_c (sql, MR_SQL_HOLE)->str };

  while (*piece.end)
    piece = mr_sql_piece (dialect, piece.end);
  g_string_truncate (sql, sql->len - 1);
  for (gsize i = 0; i < text.size && piece.place == MR_SQL_IN_STRING; i++) {
    char c = text.data[i];

    if ((c == piece.closer || (piece.backslashes && c == '\\'))
        && (++i == text.size || (c == piece.closer && text.data[i] != c)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_quoting (MrText text)
{
  return memchr (text.data, '\'', text.size) || memchr (text.data, '"', text.size)
         || memchr (text.data, '\\', text.size);
}

/* Gives NULL, or why not. */
static const char *
append_hole (const MrSqlText *self, guint number, MrText text, GString *sql)
{
  if (memchr (text.data, 0, text.size) || memchr (text.data, MR_SQL_HOLE, text.size))
    return "holds a byte that SQL cannot";
  if (!self->params->pastes)
    mr_sql_append_within (sql, self->pieces[number], text);
  else if (g_array_index (self->params->holes, Hole, number).is_data && has_quoting (text)
           && breaks_out (self->dialect, sql, text))
    return "would end the string that it is pasted into";
  else
    g_string_append_len (sql, text.data, (gssize) text.size);
  return NULL;
}

const char *
mr_sql_text_spell (const MrSqlText *self, const MrSqlFilling *filling, guint32 row, const MrFrame *frame)
{
  const char *rest = self->params->outline;

  if (!self->varies)
    return rest;

  g_autoptr (GString) sql = g_string_new (NULL);
  for (guint i = 0; i < self->params->holes->len; i++) {
    const char *at = strchr (rest, MR_SQL_HOLE);

    g_string_append_len (sql, rest, at - rest + !is_spelled (self, i));
    rest = at + 1;

    const char *why = is_spelled (self, i) ? append_hole (self, i, filling->texts[i].texts[row], sql) : NULL;
    if (why) {
      const char *reason =
          mr_arena_printf (frame->arena, "%s: %s %s", g_array_index (self->params->holes, Hole, i).source,
                           mr_text_show (filling->texts[i].texts[row], frame->arena), why);

      mr_faults_add (frame->faults, frame->arena, (MrFault){ .row = row, .reason = reason });
      return NULL;
    }
  }
  return mr_arena_printf (frame->arena, "%s%s", sql->str, rest);
}
