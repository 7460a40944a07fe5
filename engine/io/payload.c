#include "engine/io/payload.h"

#include "engine/data/error.h"
#include "engine/io/input.h"
#include "engine/io/sys.h"

#include <string.h>
#include <sys/stat.h>

enum { LINE_BYTES = 57, BLOCK_SIZE = 1024 * LINE_BYTES };

typedef struct {
  GString *text; /* or else */
  char *path;
  gint64 size;
  MrSendAs form;
} Part;

struct MrPayload {
  const MrCancel *cancel;
  GArray *parts;
  guint at;
  MrInput *input;   /* of that part */
  GString *encoded; /* a block of it */
  gsize given;      /* of its text, or of that block */
  gboolean has_begun, has_pipe;
  gboolean holds_return; /* the block before ended in CR */
};

static void
part_clear (gpointer data)
{
  Part *part = data;

  if (part->text)
    g_string_free (part->text, TRUE);
  g_free (part->path);
}

MrPayload *
mr_payload_new (const MrCancel *cancel)
{
  MrPayload *payload = g_new (MrPayload, 1);

  *payload = (MrPayload){ cancel, g_array_new (FALSE, FALSE, sizeof (Part)), .encoded = g_string_new (NULL) };
  g_array_set_clear_func (payload->parts, part_clear);
  return payload;
}

void
mr_payload_free (MrPayload *payload)
{
  mr_input_close (payload->input);
  g_array_unref (payload->parts);
  g_string_free (payload->encoded, TRUE);
  g_free (payload);
}

GString *
mr_payload_text (MrPayload *payload)
{
  GArray *parts = payload->parts;

  if (!parts->len || !g_array_index (parts, Part, parts->len - 1).text)
    g_array_append_val (parts, ((Part){ .text = g_string_new (NULL) }));
  return g_array_index (parts, Part, parts->len - 1).text;
}

gboolean
mr_payload_add_file (MrPayload *payload, const char *path, MrSendAs form, GError **error)
{
  struct stat status = { 0 };

  if (!g_str_equal (path, "-") && stat (path, &status) != 0)
    return mr_sys_fail (error, mr_input_show (path), "open");
  if (S_ISDIR (status.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: is a folder, not a file", path);

  Part part = { NULL, g_strdup (path), S_ISREG (status.st_mode) ? status.st_size : -1, form };
  payload->has_pipe |= part.size < 0;
  g_array_append_val (payload->parts, part);
  return TRUE;
}

void
mr_append_base64_lines (GString *text, const void *bytes, gsize size)
{
  for (gsize at = 0; at < size; at += LINE_BYTES) {
    char line[2 * LINE_BYTES];
    int state = 0, saved = 0;
    gsize length = g_base64_encode_step ((const guchar *) bytes + at, MIN (size - at, LINE_BYTES), FALSE,
                                         line, &state, &saved);

    length += g_base64_encode_close (FALSE, line + length, &state, &saved);
    g_string_append (g_string_append_len (text, line, (gssize) length), "\r\n");
  }
}

gint64
mr_payload_size (const MrPayload *payload)
{
  gint64 size = 0;

  for (guint i = 0; i < payload->parts->len; i++) {
    const Part *part = &g_array_index (payload->parts, Part, i);

    if (part->size < 0 || part->form == MR_SEND_AS_LINES)
      return -1;
    size += part->text   ? (gint64) part->text->len
            : part->form ? (part->size + 2) / 3 * 4 + (part->size + LINE_BYTES - 1) / LINE_BYTES * 2
                         : part->size;
  }
  return size;
}

static gssize
read_text (MrPayload *payload, const GString *text, char *buffer, gsize size)
{
  size = MIN (size, text->len - payload->given);
  memcpy (buffer, text->str + payload->given, size);
  payload->given += size;
  return (gssize) size;
}

static gssize
read_file (MrPayload *payload, const Part *part, char *buffer, gsize size, GError **error)
{
  if (!payload->input
      && !(payload->input = mr_input_open (part->path, MR_COMPRESSION_NONE, payload->cancel, error)))
    return -1;

  gssize got = mr_input_read (payload->input, buffer, size, error);
  gint64 position = (gint64) mr_input_position (payload->input);
  if (got < 0 || part->size < 0 || (got ? position <= part->size : position == part->size))
    return got;
  mr_fail (error, MR_ERROR_IO, "%s: has changed while it was sent", part->path);
  return -1;
}

static void
append_lines (MrPayload *payload, const char *block, gsize size)
{
  for (gsize i = 0; i < size; i++) {
    if (payload->holds_return && block[i] != '\n')
      g_string_append_c (payload->encoded, '\r');
    payload->holds_return = block[i] == '\r' && (i + 1 < size || size == BLOCK_SIZE);
    if (!payload->holds_return)
      g_string_append_c (payload->encoded, block[i]);
  }
  if (size == 0 && payload->holds_return) {
    g_string_append_c (payload->encoded, '\r');
    payload->holds_return = FALSE;
  }
}

static gssize
read_encoded (MrPayload *payload, const Part *part, char *buffer, gsize size, GError **error)
{
  if (payload->given == payload->encoded->len) {
    g_autofree char *block = g_malloc (BLOCK_SIZE);
    gssize filled = 0, got = 1;

    for (; filled < BLOCK_SIZE && got; filled += got)
      if ((got = read_file (payload, part, block + filled, BLOCK_SIZE - filled, error)) < 0)
        return -1;
    g_string_truncate (payload->encoded, payload->given = 0);
    if (part->form == MR_SEND_AS_LINES)
      append_lines (payload, block, filled);
    else
      mr_append_base64_lines (payload->encoded, block, filled);
  }
  return read_text (payload, payload->encoded, buffer, size);
}

static void
turn_to (MrPayload *payload, guint part)
{
  g_clear_pointer (&payload->input, mr_input_close);
  g_string_truncate (payload->encoded, 0);
  payload->given = 0;
  payload->holds_return = FALSE;
  payload->at = part;
}

gssize
mr_payload_read (MrPayload *payload, char *buffer, gsize size, GError **error)
{
  gsize filled = 0;

  payload->has_begun = TRUE;
  while (filled < size && payload->at < payload->parts->len) {
    const Part *part = &g_array_index (payload->parts, Part, payload->at);
    gssize got = part->text   ? read_text (payload, part->text, buffer + filled, size - filled)
                 : part->form ? read_encoded (payload, part, buffer + filled, size - filled, error)
                              : read_file (payload, part, buffer + filled, size - filled, error);

    if (got < 0)
      return -1;
    if (got == 0)
      turn_to (payload, payload->at + 1);
    filled += got;
  }
  return (gssize) filled;
}

gboolean
mr_payload_rewind (MrPayload *payload, GError **error)
{
  turn_to (payload, 0);
  return !payload->has_begun || !payload->has_pipe
         || mr_fail (error, MR_ERROR_IO, "what came from a pipe cannot be sent a second time");
}
