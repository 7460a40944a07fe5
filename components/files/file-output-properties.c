/* Writes keys and values as Java's Properties.store() spells them, in the order of the rows. */
#include "components/files/sink.h"
#include "engine/expr/utf16.h"

typedef struct {
  MrSinkParams sink;
  int key, value;
} Params;

typedef struct {
  MrSink *sink;
} State;

static void
append_escaped (GString *line, MrText text, gboolean is_key)
{
  static const char controls[] = "\t\n\r\f", letters[] = "tnrf";

  for (const char *at = text.data, *end = at + text.size; at < end;) {
    const gboolean is_first = at == text.data;
    const gunichar c = mr_utf8_next (&at, end);
    const char *control = c && c < ' ' ? strchr (controls, (int) c) : NULL;

    if (control)
      g_string_append_printf (line, "\\%c", letters[control - controls]);
    else if (c > 0xFFFF)
      g_string_append_printf (line, "\\u%04X\\u%04X", 0xD7C0 + (c >> 10), 0xDC00 + (c & 0x3FF));
    else if (c < ' ' || c > '~')
      g_string_append_printf (line, "\\u%04X", c);
    else if (strchr ("=:#!\\", (int) c) || (c == ' ' && (is_key || is_first)))
      g_string_append_c (g_string_append_c (line, '\\'), (char) c);
    else
      g_string_append_c (line, (char) c);
  }
}

static MrLines
make_lines (void *data, const MrBatch *batch, MrArena *arena, MrFaults *faults)
{
  const Params *params = mr_step_params (data);
  const char *line_end = mr_sink_line_end (((const State *) mr_step_state (data))->sink);
  const MrColumn *keys = &batch->columns[params->key], *values = &batch->columns[params->value];
  const MrRows rows = mr_column_present (values, mr_column_present (keys, batch->rows, arena), arena),
               bad = mr_rows_except (batch->rows, rows, arena);
  gsize *ends = mr_arena_array (arena, gsize, rows.count);
  g_autoptr (GString) all = g_string_new (NULL);

  MR_EACH_ROW (row, bad)
    mr_faults_add (faults, arena,
                   (MrFault){ .row = row, .reason = "a property's key and value cannot be null" });
  MR_EACH_ROW (row, rows) {
    append_escaped (all, keys->texts[row], TRUE);
    append_escaped (g_string_append_c (all, '='), values->texts[row], FALSE);
    ends[row_i] = g_string_append (all, line_end)->len;
  }
  return (MrLines){ mr_text_copy ((MrText){ all->str, all->len }, arena).data, ends, rows, 0 };
}

static gboolean
find_text (MrStep *step, const char *name, int *column, GError **error)
{
  *column = mr_schema_find (mr_step_input (step), name);
  return (*column >= 0 && mr_step_input (step)->fields[*column]->type == MR_TYPE_STRING)
         || mr_fail (error, MR_ERROR_INVALID, "the input needs a string column \"%s\"", name);
}

static gboolean
properties_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  return find_text (step, "key", &params->key, error) && find_text (step, "value", &params->value, error)
         && mr_sink_check (step, &params->sink, error);
}

static gboolean
properties_open (MrStep *step, GError **error)
{
  State *state = mr_step_state (step);

  state->sink = mr_sink_new (step, &((const Params *) mr_step_params (step))->sink, error);
  return state->sink && mr_sink_begin (state->sink, mr_text_empty, NULL, NULL, error);
}

static void
properties_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_sink_write (((const State *) mr_step_state (step))->sink, task, batch, make_lines, step);
}

static gboolean
properties_finish (MrStep *step, GError **error)
{
  return mr_sink_finish (((const State *) mr_step_state (step))->sink, "", error);
}

static void
properties_close (MrStep *step)
{
  g_clear_pointer (&((State *) mr_step_state (step))->sink, mr_sink_free);
}

const MrComponent mr_file_output_properties = {
  .name = "file-output-properties",
  .summary = "Write the columns key and value as a Java .properties file.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS ({ MR_INCLUDE (Params, sink, mr_sink_params) }),
  .state_size = sizeof (State),
  .bind = properties_bind,
  .open = properties_open,
  .push = properties_push,
  .finish = properties_finish,
  .close = properties_close,
};
