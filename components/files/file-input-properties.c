/* Reads the keys and values of a Java .properties file or an INI file. */
#include "components/files/whole-file.h"
#include "engine/data/properties.h"
#include "engine/io/input.h"
#include "formats/text/cell-reader.h"

enum { KEY, VALUE, SECTION, N_COLUMNS };

typedef struct {
  MrWholeFile file;
  int is_ini;
  char *section;
} Params;

typedef struct {
  MrText texts[N_COLUMNS];
} Pair;

typedef struct {
  MrArena *arena;
  GArray *pairs;
  GHashTable *places; /* of each section and key: 1 + its pair's number */
  MrText section;
  guint given;
} State;

static gboolean
properties_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  mr_schema_add (schema, mr_field_new ("key", MR_TYPE_STRING));
  mr_schema_add (schema, mr_field_new ("value", MR_TYPE_STRING));
  if (params->is_ini)
    mr_schema_add (schema, mr_field_new ("section", MR_TYPE_STRING));
  mr_step_set_schema (step, 0, schema);
  return params->is_ini || !params->section
         || mr_fail (error, MR_ERROR_INVALID, "section: only format=\"ini\" has any");
}

static void
add_pair (MrText key, MrText value, gpointer data)
{
  State *state = data;
  char *name = mr_arena_printf (state->arena, "%.*s\n%.*s", (int) state->section.size, state->section.data,
                                (int) key.size, key.data);
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (state->places, name));

  if (place) {
    g_array_index (state->pairs, Pair, place - 1).texts[VALUE] = value;
    return;
  }
  g_array_append_val (state->pairs, ((Pair){ { key, value, state->section } }));
  g_hash_table_insert (state->places, name, GUINT_TO_POINTER (state->pairs->len));
}

static MrText
between (const char *start, const char *end)
{
  return mr_text_strip ((MrText){ start, end - start }, MR_STRIP_BOTH);
}

/* Gives 0, or the number of a line that means nothing. */
static guint
parse_ini (MrText text, const char *wanted, State *state)
{
  const char *end = text.data + text.size;
  guint number = 1;

  for (const char *at = text.data, *stop; at < end;
       at = stop + 1 + mr_looks_at (stop, end, "\r\n"), number++) {
    for (stop = at; stop < end && *stop != '\n' && *stop != '\r';)
      stop++;

    MrText line = between (at, stop);
    const char *last = line.data + line.size - 1, *mark = line.data;
    if (line.size == 0 || *mark == ';' || *mark == '#')
      continue;
    if (*mark == '[' && *last == ']') {
      state->section = between (mark + 1, last);
      continue;
    }
    while (mark <= last && *mark != '=' && *mark != ':')
      mark++;
    if (mark > last)
      return number;
    if (!wanted || mr_text_equal (state->section, mr_text_of (wanted)))
      add_pair (between (line.data, mark), between (mark + 1, last + 1), state);
  }
  return 0;
}

static gboolean
properties_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrText text;

  *state = (State){ .arena = mr_arena_new (),
                    .pairs = g_array_new (FALSE, FALSE, sizeof (Pair)),
                    .places = g_hash_table_new (g_str_hash, g_str_equal),
                    .section = mr_text_empty };
  if (!mr_whole_file_read (step, &params->file, TRUE, state->arena, &text, error))
    return FALSE;

  guint line = !text.data       ? 0
               : params->is_ini ? parse_ini (text, params->section, state)
                                : mr_properties_parse (text, state->arena, add_pair, state);
  return line == 0
         || mr_fail (error, MR_ERROR_DATA, "%s: line %u: %s", mr_input_show (params->file.file), line,
                     params->is_ini
                         ? "this is neither [section] nor key=value"
                         : "\\u is not followed by four hexadecimal digits. Write a backslash as \\\\");
}

static gboolean
properties_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  State *state = mr_step_state (step);

  origin->first = state->given + 1;
  origin->count = MIN (most, state->pairs->len - state->given);
  state->given += origin->count;
  return TRUE;
}

static void
properties_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const State *state = mr_step_state (step);
  const Pair *pairs = &g_array_index (state->pairs, Pair, mr_task_origin (task)->first - 1);
  MrColumn *columns = mr_arena_array (mr_task_arena (task), MrColumn, N_COLUMNS);

  for (guint i = 0; i < N_COLUMNS; i++) {
    columns[i] = mr_column_new (MR_TYPE_STRING, batch->length, mr_task_arena (task));
    for (guint32 row = 0; row < batch->length; row++)
      columns[i].texts[row] = pairs[row].texts[i];
  }
  mr_task_emit (task, 0, (MrBatch){ .columns = columns, .length = batch->length, .rows = batch->rows });
}

static void
properties_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_hash_table_unref (state->places);
  g_array_unref (state->pairs);
  mr_arena_free (state->arena);
}

const MrComponent mr_file_input_properties = {
  .name = "file-input-properties",
  .summary = "Read the keys and values of a .properties or an INI file.",
  .family = "files",
  .outputs = MR_PORTS ({ .name = "out",
                         .doc = "`key` and `value`, and in an INI file `section`. Of a key that is given "
                                "twice, the last value counts." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS ({ MR_INCLUDE (Params, file, mr_whole_file_params) },
                       { .name = "format",
                         MR_CHOICE (Params, is_ini, MR_CHOICES ("properties", "ini")),
                         .fallback = "properties",
                         .early = TRUE,
                         .doc = "Java's, with its backslashes, or lines of key=value under [section]." },
                       { .name = "section", MR_TEXT (Params, section), .doc = "The only section to read." }),
  .state_size = sizeof (State),
  .bind = properties_bind,
  .open = properties_open,
  .frame = properties_frame,
  .push = properties_push,
  .close = properties_close,
};
