#include "formats/json/lines.h"

#include "engine/data/error.h"
#include "formats/json/scan.h"

/* A read grows past the usual size to hold a few lines, since each batch has to learn the order of keys. */
enum { USUAL_READ = 256 << 10, LARGEST_READ = 4 << 20, LEAST_LINES = 32 };

/* With room for a byte order mark and a line end. */
enum { LONGEST_READ = MR_JSON_LONGEST_LINE + 8 };

struct MrJsonLines {
  MrInput *input;
  GString *held; /* read, but from `given` on not yet given out */
  gsize given;
  gsize read_size;
  guint64 number, offset; /* of the next line */
  gboolean ended, vetted;
};

MrJsonLines *
mr_json_lines_new (MrInput *input)
{
  MrJsonLines *self = g_new (MrJsonLines, 1);

  *self = (MrJsonLines){ .input = input, .held = g_string_new (NULL), .read_size = USUAL_READ, .number = 1 };
  return self;
}

void
mr_json_lines_free (MrJsonLines *self)
{
  g_string_free (self->held, TRUE);
  g_free (self);
}

gboolean
mr_json_line_is_blank (MrText line)
{
  return mr_json_peek (&(MrJsonScanner){ .at = line.data, .end = line.data + line.size }) < 0;
}

/* Looks at the first line that is not blank. */
static gboolean
vet (MrJsonLines *self, MrText line, GError **error)
{
  MrJsonScanner scanner = { .at = line.data, .end = line.data + line.size };
  const char *name = mr_input_name (self->input);

  self->vetted = mr_json_peek (&scanner) >= 0;
  if (mr_json_accept (&scanner, '['))
    return mr_fail (error, MR_ERROR_DATA,
                    "%s starts as a JSON array, but JSON Lines has one object on each line. "
                    "Convert it, for example with: jq -c '.[]'",
                    name);
  if (mr_json_accept (&scanner, '{') && mr_json_peek (&scanner) < 0)
    return mr_fail (error, MR_ERROR_DATA,
                    "%s starts as indented JSON, but JSON Lines has each object on one line. "
                    "Convert it, for example with: jq -c .",
                    name);
  return TRUE;
}

/* Up to `most` whole lines of those that are held. */
static MrText
take_held (MrJsonLines *self, guint32 most, MrArena *arena)
{
  const char *start = self->held->str + self->given, *end = self->held->str + self->held->len;
  const char *at = start, *line_end;

  while (most-- > 0 && (line_end = memchr (at, '\n', end - at)))
    at = line_end + 1;
  self->given += at - start;
  return mr_text_copy ((MrText){ start, at - start }, arena);
}

/* Goes on from the part of a line that is held, until there is a line end or the line is too long. */
static gboolean
read_more (MrJsonLines *self, MrArena *arena, MrText *chunk, GError **error)
{
  gsize size = self->held->len - self->given, room = size + self->read_size;
  char *data = memcpy (mr_arena_alloc (arena, room), self->held->str + self->given, size);
  gboolean whole = FALSE;

  g_string_truncate (self->held, self->given = 0);
  while (!whole && !self->ended && size < LONGEST_READ) {
    if (size == room) {
      room = MIN (2 * room, LONGEST_READ);
      data = memcpy (mr_arena_alloc (arena, room), data, size);
    }

    gssize got = mr_input_read (self->input, data + size, room - size, error);
    if (got < 0)
      return FALSE;
    whole = memchr (data + size, '\n', got) != NULL;
    self->ended = got == 0;
    size += got;
  }
  if (!whole && size)
    data[size++] = '\n';
  *chunk = (MrText){ data, size };
  return TRUE;
}

/* Gives the bytes that the lines take. */
static gsize
cut (MrJsonLines *self, MrText chunk, guint32 most, MrArena *arena, MrOrigin *origin)
{
  MrText *records = mr_arena_array (arena, MrText, most);
  guint64 *offsets = mr_arena_array (arena, guint64, most);
  const char *at = chunk.data, *end = at + chunk.size, *line_end;
  guint32 count = 0;

  if (self->offset == 0 && chunk.size >= 3 && memcmp (at, "\xEF\xBB\xBF", 3) == 0)
    at += 3;
  for (; count < most && (line_end = memchr (at, '\n', end - at)); at = line_end + 1) {
    offsets[count] = self->offset + (at - chunk.data);
    records[count++] = (MrText){ at, line_end - at - (line_end > at && line_end[-1] == '\r') };
  }
  *origin = (MrOrigin){ mr_input_name (self->input), self->number, count, records, offsets, NULL };
  return at - chunk.data;
}

gboolean
mr_json_lines_next (MrJsonLines *self, guint32 most, MrArena *arena, MrOrigin *origin, GError **error)
{
  MrText chunk = take_held (self, most, arena);

  if (chunk.size == 0 && !read_more (self, arena, &chunk, error))
    return FALSE;

  gsize used = cut (self, chunk, most, arena, origin);
  g_string_append_len (self->held, chunk.data + used, (gssize) (chunk.size - used));
  if (origin->count == 0)
    return TRUE;
  for (guint32 i = 0; !self->vetted && i < origin->count; i++)
    if (!vet (self, origin->records[i], error))
      return FALSE;
  /* Reading stops at the first line end, so only the first line can be this long. */
  if (origin->records[0].size > MR_JSON_LONGEST_LINE)
    return mr_fail (error, MR_ERROR_DATA, "%s: line %" G_GUINT64_FORMAT " is longer than the limit of %d MiB",
                    origin->file, self->number, MR_JSON_LONGEST_LINE >> 20);
  self->number += origin->count;
  self->offset += used;
  self->read_size = CLAMP (used / origin->count * LEAST_LINES, USUAL_READ, LARGEST_READ);
  return TRUE;
}
