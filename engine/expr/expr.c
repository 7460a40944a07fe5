/* Compiling is parsing (syntax/) and checking (check/). eval/ runs the result, with the code in library/. */
#include "engine/data/error.h"
#include "engine/expr/check/checker.h"
#include "engine/expr/check/mentions.h"
#include "engine/expr/puts.h"

static gboolean
accept_source (const char *text, gboolean has_code, GError **error)
{
  if (strlen (text) > MR_SOURCE_MOST_BYTES)
    return mr_fail (error, MR_ERROR_INVALID, "the code is past the limit of %d MiB",
                    MR_SOURCE_MOST_BYTES >> 20);
  return !has_code || g_utf8_validate (text, -1, NULL)
         || mr_fail (error, MR_ERROR_INVALID, "the text is not valid UTF-8");
}

static MrExpr *
compile (const MrScope *scope, const char *text, MrSyntax *(*parse) (MrSource *, MrArena *),
         const MrType *type, const MrCodeOptions *code, GError **error)
{
  /* A plain template may be a file's name, which can be any bytes. */
  if (!accept_source (text, parse != mr_parse_template || strstr (text, "${"), error))
    return NULL;

  MrCodeWatcher *watcher = scope->env ? mr_env_settings (scope->env)->code_watcher : NULL;
  if (watcher)
    watcher->see (watcher, scope, text, code);

  g_autoptr (MrArena) scratch = mr_arena_new ();
  g_autoptr (MrExpr) expr = g_new0 (MrExpr, 1);
  expr->arena = mr_arena_new ();

  MrSource source = { .text = mr_arena_printf (expr->arena, "%s", text), .parts = code ? code->parts : NULL };
  const MrSyntax *syntax = parse (&source, scratch);
  if (!source.error)
    mr_check_program (expr, scope, &source, syntax, type, code, scratch);
  if (!source.error && watcher && watcher->accept) {
    mr_mention_keys (scope, &source, syntax);
    watcher->accept (watcher, expr);
  }
  if (!source.error)
    return g_steal_pointer (&expr);
  g_propagate_error (error, source.error);
  return NULL;
}

MrExpr *
mr_expr_compile (const MrScope *scope, const char *source, GError **error)
{
  return compile (scope, source, mr_parse_expression, NULL, NULL, error);
}

MrExpr *
mr_expr_compile_as (const MrScope *scope, const char *source, MrType type, GError **error)
{
  return compile (scope, source, mr_parse_expression, &type, NULL, error);
}

MrExpr *
mr_expr_compile_name (const MrScope *scope, const char *name, const MrType *type, GError **error)
{
  if (mr_scope_find (scope, name).path
      || !g_regex_match_simple ("^\\pL[\\w-]*(\\.\\pL[\\w-]*)+$", name, 0, 0))
    return compile (scope, name, mr_parse_name, type, NULL, error);

  /* ROW.COLUMN or GROUP.MEMBER. */
  g_autofree char *path = g_strdelimit (g_strdup (name), "-", '_');
  return compile (scope, path, mr_parse_expression, type, NULL, error);
}

MrExpr *
mr_expr_compile_statements (const MrScope *scope, const char *source, GError **error)
{
  return compile (scope, source, mr_parse_statements, NULL, NULL, error);
}

MrExpr *
mr_code_compile (const MrScope *scope, const char *source, const MrCodeOptions *options, GError **error)
{
  return compile (scope, source, mr_parse_statements, NULL, options, error);
}

gboolean
mr_code_gives (const MrExpr *code, guint column)
{
  for (guint i = 0; i < code->n_outputs; i++)
    if (code->outputs[i].column == column)
      return TRUE;
  return FALSE;
}

gboolean
mr_code_keeps_state (const MrExpr *code)
{
  return code->changed != NULL;
}

MrExpr *
mr_expr_compile_template (const MrScope *scope, const char *source, GError **error)
{
  return compile (scope, source, mr_parse_template, NULL, NULL, error);
}

gsize
mr_expr_measure_hole (const char *text, GError **error)
{
  g_autoptr (MrArena) scratch = mr_arena_new ();
  MrSource source = { .text = text };
  gsize size = accept_source (text, TRUE, error) ? mr_parse_hole_size (&source, scratch) : 0;

  if (source.error)
    g_propagate_error (error, source.error);
  return size;
}

MrExpr *
mr_expr_compile_hole (const MrScope *scope, const char *source, GError **error)
{
  return compile (scope, source, mr_parse_hole, NULL, NULL, error);
}

void
mr_expr_set_label (MrExpr *expr, const char *label)
{
  MrTree *root = mr_arena_array (expr->arena, MrTree, 1);

  *root = *expr->root;
  root->source = mr_text_copy (mr_text_of (label), expr->arena);
  expr->root = root;
}

void
mr_expr_free (MrExpr *expr)
{
  if (!expr)
    return;
  g_clear_pointer (&expr->field, mr_field_unref);
  mr_arena_free (expr->arena);
  g_free (expr);
}

MrField *
mr_expr_field (const MrExpr *expr, const char *name)
{
  if (!expr->field)
    return mr_field_new (name, mr_kind_holder (expr->root->type.kind));

  MrField *field = mr_field_copy (expr->field, name);
  /* A member is null wherever its struct is. */
  field->required &= expr->root->kind == MR_TREE_COLUMN;
  return field;
}

static gboolean
lends_variables (const MrExpr *expr)
{
  const MrVariables *own = expr->changed ? expr->changed : expr->shown;

  return own && own->borrowed;
}

MrExprEffects
mr_expr_effects (const MrExpr *expr)
{
  return expr->effects | (lends_variables (expr) ? MR_EXPR_WRITES_STATE : 0);
}

gboolean
mr_expr_can_put_ahead (const MrExpr *expr)
{
  return expr->only_puts && !lends_variables (expr);
}

static void
list_sequences (const MrTree *tree, GArray *names)
{
  /* The cases of a switch are a chain of last parts, of any length. */
  for (; tree->n_parts; tree = tree->parts[tree->n_parts - 1]) {
    const MrTree *name = tree->parts[0];

    if (tree->kind == MR_TREE_CALL && tree->function->effects & MR_EXPR_COUNTS)
      g_array_append_vals (
          names, name->kind == MR_TREE_CONSTANT && !name->value.null ? &name->value.text : &(MrText){ 0 }, 1);
    for (guint i = 0; i + 1 < tree->n_parts; i++)
      list_sequences (tree->parts[i], names);
  }
}

void
mr_expr_list_sequences (const MrExpr *expr, GArray *names)
{
  if (expr->effects & MR_EXPR_COUNTS)
    list_sequences (expr->root, names);
}

void
mr_expr_mark_used (const MrExpr *expr, guint slot, gboolean *used)
{
  for (guint i = 0; i < expr->n_uses; i++)
    if (expr->uses[i].slot == slot)
      used[expr->uses[i].column] = TRUE;
}
