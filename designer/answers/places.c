#include "designer/answers/places.h"

#include "designer/answers/bytes.h"

enum { MOST_BYTES = 64 << 10, WEIGHT_OF_A_RECORD = 128 };

/* Texts that many records have in common, each of which is said once. */
typedef struct {
  GPtrArray *texts;
  GHashTable *numbers;
} Table;

typedef struct {
  MrRecordPlace place; /* without its fields */
  gsize size;          /* before its bytes were cut */
  guint layout;
} Record;

struct MrPlaces {
  MrArena *arena;
  GArray *records;
  Table names, encodings;
  Table layouts; /* JSON lists with a name's number, a start and a size for each field */
  gsize weight;
};

static Table
table_new (void)
{
  return (Table){ g_ptr_array_new (), g_hash_table_new (g_str_hash, g_str_equal) };
}

static void
table_clear (Table *table)
{
  g_ptr_array_unref (table->texts);
  g_hash_table_unref (table->numbers);
}

static guint
enter (MrPlaces *self, Table *table, const char *text)
{
  gpointer number;

  if (g_hash_table_lookup_extended (table->numbers, text, NULL, &number))
    return GPOINTER_TO_UINT (number);

  char *copy = mr_arena_printf (self->arena, "%s", text);
  g_hash_table_insert (table->numbers, copy, GUINT_TO_POINTER (table->texts->len));
  g_ptr_array_add (table->texts, copy);
  self->weight += strlen (copy);
  return table->texts->len - 1;
}

MrPlaces *
mr_places_new (void)
{
  const MrPlaces places = { mr_arena_new (), g_array_new (FALSE, FALSE, sizeof (Record)), table_new (),
                            table_new (), .layouts = table_new () };

  return g_memdup2 (&places, sizeof places);
}

void
mr_places_free (MrPlaces *self)
{
  mr_arena_free (self->arena);
  g_array_unref (self->records);
  table_clear (&self->names);
  table_clear (&self->encodings);
  table_clear (&self->layouts);
  g_free (self);
}

static guint
enter_layout (MrPlaces *self, const MrRecordPlace *place)
{
  g_autoptr (GString) json = g_string_new ("[");

  for (guint32 i = 0; i < place->n_fields; i++)
    g_string_append_printf (json, "%s%u,%u,%u", i ? "," : "",
                            enter (self, &self->names, place->fields[i].name), place->fields[i].start,
                            place->fields[i].size);
  return enter (self, &self->layouts, g_string_append_c (json, ']')->str);
}

int
mr_places_add (MrPlaces *self, MrTask *task, const MrStep *step, guint32 row)
{
  MrRecordPlace place;

  if (!mr_task_locate (task, step, row, &place))
    return -1;

  Record record = { place, place.bytes.size, enter_layout (self, &place) };
  record.place.file = mr_arena_printf (self->arena, "%s", place.file);
  record.place.unit = mr_arena_printf (self->arena, "%s", place.unit);
  record.place.bytes =
      mr_text_copy ((MrText){ place.bytes.data, MIN (place.bytes.size, MOST_BYTES) }, self->arena);
  if (place.encoding)
    enter (self, &self->encodings, place.encoding);
  self->weight += WEIGHT_OF_A_RECORD + 2 * record.place.bytes.size;
  g_array_append_val (self->records, record);
  return (int) self->records->len - 1;
}

gsize
mr_places_weight (const MrPlaces *self)
{
  return self->weight;
}

static void
say_record (MrAnswer *answer, const Record *record)
{
  const MrRecordPlace *place = &record->place;

  mr_say_object (answer, NULL);
  mr_say_text (answer, "source", place->source);
  mr_say_text (answer, "file", place->file);
  mr_say_text (answer, "unit", place->unit);
  mr_say_number (answer, "number", (gint64) place->number);
  mr_say_number (answer, "offset", (gint64) place->offset);
  mr_say_number (answer, "size", (gint64) record->size);
  mr_say_hex (answer, "hex", place->bytes);
  mr_say_number (answer, "layout", record->layout);
  if (place->encoding)
    mr_say_text (answer, "encoding", place->encoding);
  if (place->is_converted)
    mr_say_flag (answer, "converted", TRUE);
  mr_say_end (answer);
}

void
mr_say_places (MrAnswer *answer, const char *key, const MrPlaces *self)
{
  mr_say_object (answer, key);
  mr_say_list (answer, "records");
  for (guint i = 0; i < self->records->len; i++)
    say_record (answer, &g_array_index (self->records, Record, i));
  mr_say_end (answer);
  mr_say_texts (answer, "names", self->names.texts);
  mr_say_list (answer, "layouts");
  for (guint i = 0; i < self->layouts.texts->len; i++)
    mr_say_json (answer, NULL, mr_text_of (self->layouts.texts->pdata[i]));
  mr_say_end (answer);
  mr_say_object (answer, "characters");
  for (guint i = 0; i < self->encodings.texts->len; i++)
    mr_say_characters (answer, self->encodings.texts->pdata[i],
                       mr_code_page (self->encodings.texts->pdata[i], NULL));
  mr_say_end (answer);
  mr_say_end (answer);
}

void
mr_say_trace (MrAnswer *answer, const MrTrace *trace)
{
  mr_say_texts (answer, "fields", trace->fields);
  if (trace->is_computed)
    mr_say_flag (answer, "computed", TRUE);
  if (trace->lookup)
    mr_say_text (answer, "lookup", trace->lookup);
}

void
mr_say_loss (MrAnswer *answer, const MrStep *step)
{
  const char *gatherer = mr_trace_gatherer (step);

  if (gatherer)
    mr_say_text (answer, "lostAt", gatherer);
}
