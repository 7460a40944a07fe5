/* The `items` that could be written next in an `attribute` of an `element`, after the text `before` the
 * cursor. With `template`, that is text which has code only in `${...}`. */
#include "designer/answers/answer.h"
#include "engine/expr/completion.h"
#include "engine/run/sketch.h"

/* Takes the attribute's place, so that the scope in which its step compiles it shows. */
#define CURSOR "millrace_cursor"

typedef struct {
  MrCodeWatcher watcher;
  MrCursor cursor;
  MrArena *arena;
  GArray *completions;
  gboolean is_found, is_at_key;
} Search;

static void
see_code (MrCodeWatcher *watcher, const MrScope *scope, const char *text, const MrCodeOptions *options)
{
  Search *self = (Search *) watcher;

  /* Text is tried in a narrow scope first, and code is tried in a wider one only as a last resort. */
  if (!strstr (text, CURSOR) || strstr (self->cursor.before, CURSOR)
      || (self->is_found && !self->cursor.is_template))
    return;
  self->is_found = TRUE;
  self->cursor.scope = scope;
  self->cursor.code = options;
  g_array_set_size (self->completions, 0);
  self->is_at_key = mr_complete (&self->cursor, self->completions, self->arena);
}

/* Each is a class and a name. */
static void
add_keys (Search *self, const char *id, const char *const *keys)
{
  for (; keys && *keys; keys++) {
    const char *space = strchr (*keys, ' ');
    MrCompletion key = { .label = mr_arena_printf (self->arena, "%s_%s", id, space + 1),
                         .kind = "key",
                         .detail = mr_text_to_string ((MrText){ *keys, space - *keys }, self->arena) };

    g_array_append_val (self->completions, key);
  }
}

static void
add_published (Search *self, const GArray *steps)
{
  for (guint i = 0; i < steps->len; i++) {
    const MrSketchStep *step = &g_array_index (steps, MrSketchStep, i);

    add_keys (self, step->id, step->component ? step->component->publishes : NULL);
    add_keys (self, step->id,
              MR_CHOICES ("Integer NB_LINE", "Integer NB_LINE_REJECT", "String ERROR_MESSAGE"));
  }
}

static void
say_completions (MrAnswer *answer, const GArray *completions)
{
  mr_say_list (answer, "items");
  for (guint i = 0; i < completions->len; i++) {
    const MrCompletion *completion = &g_array_index (completions, MrCompletion, i);

    mr_say_object (answer, NULL);
    mr_say_text (answer, "label", completion->label);
    mr_say_text (answer, "kind", completion->kind);
    if (completion->detail)
      mr_say_text (answer, "detail", completion->detail);
    if (completion->help)
      mr_say_text (answer, "help", completion->help);
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

MR_ANSWER (complete)
{
  const char *attribute = mr_question_need (question, "attribute", error);
  g_autoptr (MrNode) job = attribute ? mr_question_job (question, error) : NULL;
  MrNode *element = job ? mr_question_element (question, "element", job, error) : NULL;

  if (!element)
    return FALSE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GArray) completions = g_array_new (FALSE, FALSE, sizeof (MrCompletion));
  MrRunOptions options = mr_question_options (question);
  Search self = { .watcher = { see_code },
                  .cursor = { .is_template = mr_question_flag (question, "template"),
                              .before = mr_question_text (question, "before", "") },
                  .arena = arena,
                  .completions = completions };

  options.code_watcher = &self.watcher;
  mr_node_set (element, attribute, self.cursor.is_template ? "${" CURSOR "}" : CURSOR);

  g_autoptr (MrSketch) sketch = mr_sketch_new (g_steal_pointer (&job), &options, mr_job_bind);
  /* A step whose input is not known yet still has the contexts and the library. */
  if (!self.is_found) {
    g_autoptr (MrScope) scope = mr_scope_new (mr_sketch_env (sketch));

    see_code (&self.watcher, scope, CURSOR, NULL);
  }
  if (self.is_at_key)
    add_published (&self, mr_sketch_steps (sketch));
  say_completions (answer, completions);
  return TRUE;
}
