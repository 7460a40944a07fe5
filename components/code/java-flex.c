/* Code in three parts, around the steps that follow.
 *
 * With an input, and if each part is whole statements, they run when the step opens, for each row, and when
 * it finishes. Otherwise they are one body, with emit() between the last two. */
#include "components/code/emitter.h"
#include "components/code/once.h"

typedef struct {
  const MrNode *node;
  char *source;
} Part;

enum { START, MAIN, END, N_PARTS };

static const char *const part_names[N_PARTS] = { "start", "main", "end" };

typedef struct {
  GPtrArray *parts[N_PARTS];
  MrFiller filler;
  const MrExpr *start, *end; /* NULL if they are in the filler's code */
} FlexParams;

static const char *
source_of (const FlexParams *params, guint part)
{
  const Part *found = params->parts[part]->len ? params->parts[part]->pdata[0] : NULL;

  return found && found->source ? found->source : "";
}

static void
push_rows (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_filler_push (&((const FlexParams *) mr_step_params (step))->filler, task, batch);
}

static void
push_body (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_emitter_push (step, &((const FlexParams *) mr_step_params (step))->filler, task, batch);
}

static gboolean
bind_body (MrStep *step, FlexParams *params, GError **error)
{
  g_autoptr (GString) body = g_string_new (NULL);
  MrSourcePart parts[N_PARTS + 1] = { { 0 } };
  MrCodeOptions options = {
    .parts = parts, .declares = !mr_step_row_name (step), .emits = TRUE, .skips = TRUE
  };

  for (guint i = 0; i < N_PARTS; i++) {
    parts[i] = (MrSourcePart){ part_names[i], body->len };
    g_string_append_printf (body, "%s\n%s", source_of (params, i), i == MAIN ? "emit();\n" : "");
  }
  if (!mr_filler_compile (step, &params->filler, body->str, options, error))
    return FALSE;
  /* It prints at once, so the steps after it must keep up. */
  if (mr_expr_effects (params->filler.code) & MR_EXPR_PRINTS)
    mr_step_change_state (step);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, push_body);
  return TRUE;
}

static gboolean
compile_once (MrStep *step, FlexParams *params, guint part, const MrExpr **code, GError **error)
{
  g_autoptr (MrScope) scope = part == START ? mr_step_outer_scope (step) : mr_step_closing_scope (step);
  MrCodeOptions options = { .parts = (const MrSourcePart[]){ { part_names[part], 0 }, { 0 } },
                            .imports = source_of (params, START),
                            .variables = params->filler.variables,
                            .declares = part == START };
  MrExpr *compiled = mr_code_compile (scope, source_of (params, part), &options, error);

  *code = compiled ? mr_step_adopt_apart (step, compiled) : NULL;
  return compiled != NULL;
}

static gboolean
bind_parts (MrStep *step, FlexParams *params, GError **error)
{
  MrCodeOptions options = { .parts = (const MrSourcePart[]){ { part_names[MAIN], 0 }, { 0 } },
                            .imports = source_of (params, START),
                            .shows = TRUE,
                            .skips = TRUE };

  if (!compile_once (step, params, START, &params->start, error)
      || !mr_filler_compile (step, &params->filler, source_of (params, MAIN), options, error)
      || !compile_once (step, params, END, &params->end, error))
    return FALSE;
  mr_filler_add_stage (step, &params->filler, push_rows);
  return TRUE;
}

static gboolean
flex_bind (MrStep *step, GError **error)
{
  FlexParams *params = mr_step_params (step);
  gboolean is_one_body = !mr_step_row_name (step);

  for (guint i = 0; i < N_PARTS; i++) {
    if (params->parts[i]->len > 1)
      return mr_fail (error, MR_ERROR_INVALID, "it can have only one <%s>", part_names[i]);
    is_one_body |= !mr_code_is_balanced (source_of (params, i));
  }
  return mr_filler_bind (step, &params->filler, error)
         && (is_one_body ? bind_body : bind_parts) (step, params, error);
}

static void
flex_need (MrStep *step)
{
  mr_filler_need (step, &((const FlexParams *) mr_step_params (step))->filler);
}

static gboolean
flex_open (MrStep *step, GError **error)
{
  const FlexParams *params = mr_step_params (step);

  mr_variables_reset (params->filler.variables);
  return mr_code_run_once (step, params->start, error);
}

static gboolean
flex_finish (MrStep *step, GError **error)
{
  return mr_code_run_once (step, ((const FlexParams *) mr_step_params (step))->end, error);
}

static const MrParam part_params[] = {
  { .name = "code",
    MR_STATEMENTS (Part, source),
    .main = TRUE,
    .doc = "The statements, usually written as the element's text." },
  { .name = NULL },
};

const MrComponent mr_java_flex = {
  .name = "java-flex",
  .summary = "Run Java before, for and after the rows, or make rows in a loop.",
  .family = "code",
  .outside_effects = TRUE,
  .is_contained = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each time that the end of <main> is reached." }),
  .params_size = sizeof (FlexParams),
  .params = MR_PARAMS (
      { .name = "start",
        MR_ELEMENTS (FlexParams, parts[START], Part, part_params),
        .main = TRUE,
        .doc =
            "Code that runs first. The other parts, and the steps that follow, can use its variables. It may "
            "open a loop that <end> closes; with an input, all three parts then run for each row." },
      { .name = "main",
        MR_ELEMENTS (FlexParams, parts[MAIN], Part, part_params),
        .main = TRUE,
        .doc = "Code that reads input_row and assigns to output_row." },
      { .name = "end",
        MR_ELEMENTS (FlexParams, parts[END], Part, part_params),
        .main = TRUE,
        .doc = "Code that runs last." },
      { MR_INCLUDE (FlexParams, filler, mr_filler_params) }),
  .bind = flex_bind,
  .need = flex_need,
  .open = flex_open,
  .finish = flex_finish,
};
