/* Streams, readers and writers, of files or of memory. One that wraps another shares its file, and adds only
 * a charset. */
#include "engine/expr/library/io/io.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/array.h"
#include "engine/expr/objects/exception.h"

enum { READ_SIZE = 64 << 10 };

typedef struct Stream Stream;
struct Stream {
  MrWord charset;
  Stream *base; /* the one that has the file: itself, or else a reference */
  gboolean closed;

  MrInput *input; /* NULL if all that there is to read is ahead */
  GString *ahead; /* read from the file; given out up to `taken` */
  gsize taken;

  GString *written; /* in place of a file */
  char *path;
  MrOutput *output; /* NULL after a flush, until there is more to add */
};

/* In Java, what was written to a stream that is never closed is in its file all the same. */
static void
stream_clear (MrObject *object)
{
  Stream *self = (Stream *) object;
  g_autoptr (GError) error = NULL;

  mr_word_clear (object);
  if (self->base != self)
    mr_object_unref (&self->base->charset.object);
  if (self->output && !mr_output_publish (self->output, &error))
    g_printerr ("millrace: error: a stream was never closed, and its bytes are lost: %s\n", error->message);
  g_clear_pointer (&self->input, mr_input_close);
  if (self->ahead)
    g_string_free (self->ahead, TRUE);
  if (self->written)
    g_string_free (self->written, TRUE);
  g_free (self->path);
}

static void
written_describe (MrCall *call, MrObject *object, MrBuilder *text)
{
  const GString *written = ((Stream *) object)->written;

  mr_builder_add (text,
                  mr_call_decode_bytes (call, (MrText){ written->str, written->len }, mr_word_text (object)));
}

#define STREAM_CLASS(name, parent)                                                                           \
  {                                                                                                          \
    "java.io", name, { parent }, sizeof (Stream), .clear = stream_clear                                      \
  }

static const MrClass classes[] = {
  { .package = "java.io", .name = "Closeable" },
  STREAM_CLASS ("InputStream", "Closeable"),
  STREAM_CLASS ("FileInputStream", "InputStream"),
  STREAM_CLASS ("BufferedInputStream", "InputStream"),
  STREAM_CLASS ("Reader", "Closeable"),
  STREAM_CLASS ("FileReader", "Reader"),
  STREAM_CLASS ("InputStreamReader", "Reader"),
  STREAM_CLASS ("BufferedReader", "Reader"),
  STREAM_CLASS ("OutputStream", "Closeable"),
  STREAM_CLASS ("FileOutputStream", "OutputStream"),
  STREAM_CLASS ("BufferedOutputStream", "OutputStream"),
  STREAM_CLASS ("Writer", "Closeable"),
  STREAM_CLASS ("FileWriter", "Writer"),
  STREAM_CLASS ("OutputStreamWriter", "Writer"),
  STREAM_CLASS ("BufferedWriter", "Writer"),
  STREAM_CLASS ("PrintWriter", "Writer"),
  STREAM_CLASS ("StringReader", "Reader"),
  STREAM_CLASS ("ByteArrayInputStream", "InputStream"),
  { "java.io",
    "StringWriter",
    { "Writer" },
    sizeof (Stream),
    .clear = stream_clear,
    .describe = written_describe },
  { "java.io",
    "ByteArrayOutputStream",
    { "OutputStream" },
    sizeof (Stream),
    .clear = stream_clear,
    .describe = written_describe },
};

/* The variant is the place of the charset, if there is one. Lines are cut and joined as bytes, for which a
 * line feed must be ASCII's. */
static Stream *
stream_new (MrCall *call, const Stream *inner)
{
  guint place = call->function->variant;
  MrText charset = !place && inner ? mr_word_text (&inner->charset.object)
                                   : mr_call_charset (call, place ? place : call->n_args);
  Stream *self = (Stream *) mr_word_value (call, charset).object;

  if (place && !mr_text_equal (mr_call_encode_text (call, mr_text_of ("\n"), charset), mr_text_of ("\n")))
    mr_call_throw (call, "UnsupportedEncodingException",
                   "a reader or writer needs a charset that extends ASCII; Files.readString() and "
                   "writeString() take any");
  self->base = inner ? (Stream *) mr_object_ref (&inner->base->charset.object) : self;
  return self;
}

static MrValue
opened_input (MrCall *call)
{
  Stream *self = stream_new (call, NULL);

  self->input = mr_call_open_input (
      call, 0,
      g_str_has_prefix (call->function->signature, "new") ? "FileNotFoundException" : "NoSuchFileException");
  self->ahead = g_string_new (NULL);
  return mr_object_value (self);
}

static MrValue
opened_output (MrCall *call)
{
  guint32 known = call->faults->count;
  Stream *self = stream_new (call, NULL);
  guint last = call->n_args - 1;

  self->path = g_strdup (mr_call_real_path (call, 0));
  if (call->faults->count == known)
    self->output = mr_call_open_output (call, self->path,
                                        call->args[last].column.type == MR_TYPE_BOOLEAN
                                            ? MR_FLAG (last)
                                            : mr_call_has_option (call, "APPEND"));
  return mr_object_value (self);
}

/* To read argument 0, or with none to write. */
static MrValue
opened_memory (MrCall *call)
{
  Stream *self = stream_new (call, NULL);

  if (call->n_args == 0) {
    self->written = g_string_new (NULL);
  } else {
    gboolean fits = mr_object_charge (call, &self->charset.object, (gssize) MR_TEXT (0).size);

    self->ahead = g_string_new_len (MR_TEXT (0).data, fits ? (gssize) MR_TEXT (0).size : 0);
  }
  return mr_object_value (self);
}

/* NULL if it is closed, which fails the row. */
static Stream *
file_of (MrCall *call, guint i)
{
  Stream *base = MR_OBJECT (Stream, i)->base;

  return !base->closed || base->written || mr_call_throw (call, "IOException", "Stream closed") ? base : NULL;
}

static MrText
unread (const Stream *file)
{
  return (MrText){ file->ahead->str + file->taken, file->ahead->len - file->taken };
}

/* FALSE at the end, or if the row fails. */
static gboolean
read_more (MrCall *call, Stream *file)
{
  if (!file->input)
    return FALSE;

  gsize kept = g_string_erase (file->ahead, 0, (gssize) file->taken)->len;
  GError *error = NULL;

  file->taken = 0;
  if (kept > MR_MOST_TEXT)
    return mr_call_throw (call, "OutOfMemoryError", "the text is past the limit of %d MiB",
                          MR_MOST_TEXT >> 20);

  gssize size = mr_input_read (file->input, g_string_set_size (file->ahead, kept + READ_SIZE)->str + kept,
                               READ_SIZE, &error);
  g_string_truncate (file->ahead, kept + MAX (size, 0));
  return size < 0 ? mr_call_fail_with (call, error) : size > 0;
}

static gboolean
has_more (MrCall *call, Stream *file, gsize than)
{
  return file && (unread (file).size > than || read_more (call, file));
}

static MrText
take (Stream *file, gsize size)
{
  MrText bytes = { unread (file).data, MIN (size, unread (file).size) };

  file->taken += bytes.size;
  return bytes;
}

static MrValue
next_line (MrCall *call, Stream *file)
{
  gsize size = 0;

  if (!has_more (call, file, 0))
    return MR_NULL;
  while (has_more (call, file, size) && unread (file).data[size] != '\n' && unread (file).data[size] != '\r')
    size++;

  MrText line = mr_call_decode_bytes (call, take (file, size), mr_word_text (MR_OBJECT (MrObject, 0)));
  if (mr_text_equal (take (file, 1), mr_text_of ("\r")) && has_more (call, file, 0)
      && *unread (file).data == '\n')
    take (file, 1);
  return mr_text_value (line);
}

static MrText
rest_of (MrCall *call, Stream *file)
{
  while (file && read_more (call, file))
    continue;
  return file ? mr_text_copy (take (file, G_MAXSIZE), call->arena) : mr_text_empty;
}

MrText
mr_call_read_rest (MrCall *call, guint i, const char *charset_of_bytes)
{
  const MrObject *stream = MR_OBJECT (MrObject, i);

  return mr_call_decode_bytes (call, rest_of (call, file_of (call, i)),
                               mr_kind_is_a (stream->kind, mr_class_find ("Reader"))
                                   ? mr_word_text (stream)
                                   : mr_text_of (charset_of_bytes));
}

static void
put_to (MrCall *call, Stream *file, MrText bytes)
{
  GError *error = NULL;

  if (file && file->written) {
    if (file->written->len + bytes.size > MR_MOST_TEXT)
      mr_call_finish (call, &(MrBuilder){ .arena = call->arena, .too_long = TRUE });
    else if (mr_object_charge (call, &file->charset.object, (gssize) bytes.size))
      g_string_append_len (file->written, bytes.data, (gssize) bytes.size);
    return;
  }
  if (file && !file->output)
    file->output = mr_call_open_output (call, file->path, TRUE);
  if (file && file->output && !mr_output_write (file->output, bytes.data, bytes.size, &error))
    mr_call_fail_with (call, error);
}

static void
put (MrCall *call, MrText bytes)
{
  put_to (call, file_of (call, 0), bytes);
}

static MrText
written_bytes (MrCall *call, const Stream *stream)
{
  return mr_text_copy ((MrText){ stream->written->str, stream->written->len }, call->arena);
}

enum { ENDS_LINE = 1, FORMATS = 2, OF_CHAR = 4 };

static MrValue
put_text (MrCall *call, gint64 how)
{
  guint32 known = call->faults->count;
  MrText text = call->n_args == 1 ? mr_text_empty
                : how & FORMATS   ? mr_call_format (call, 1)
                : how & OF_CHAR   ? mr_call_char_text (call, (guint16) MR_INT (1))
                                  : mr_call_printed (call, MR_VALUE (1));

  if (call->faults->count == known)
    put (call, mr_call_encode_text (call, text, mr_word_text (MR_OBJECT (MrObject, 0))));
  if (call->faults->count == known && how & ENDS_LINE)
    put (call, mr_text_of ("\n"));
  return MR_VALUE (0);
}

/* The variant says whether it is closed too. */
static void
publish (MrCall *call, Stream *file)
{
  GError *error = NULL;

  if (file->output && !mr_output_publish (g_steal_pointer (&file->output), &error))
    mr_call_fail_with (call, error);
  if (call->function->variant) {
    g_clear_pointer (&file->input, mr_input_close);
    file->closed = TRUE;
  }
}

static gint64
next_byte (MrCall *call, Stream *file)
{
  return has_more (call, file, 0) ? (guint8) *take (file, 1).data : -1;
}

/* Into argument 1, or the part of it that the next two give. */
static gint64
next_bytes (MrCall *call, Stream *file)
{
  MrArray *array = MR_OBJECT (MrArray, 1);
  gint64 offset = MR_INT_OR (2, 0), wanted = MR_INT_OR (3, (gint64) array->length), count = 0;

  if (array->object.kind != MR_KIND_BYTE_ARRAY)
    return mr_call_throw (call, "ClassCastException", "read takes a byte[]");
  if (offset < 0 || wanted < 0 || offset + wanted > (gint64) array->length)
    return mr_call_throw (call, "IndexOutOfBoundsException", "%s", "");
  while (count < wanted && has_more (call, file, 0)) {
    MrText bytes = take (file, wanted - count);

    memcpy (array->bytes + offset + count, bytes.data, bytes.size);
    count += (gint64) bytes.size;
  }
  return count || !wanted ? count : -1;
}

MR_VALUE_FUNCTION (open_input, opened_input (call))
MR_VALUE_FUNCTION (open_output, opened_output (call))
MR_VALUE_FUNCTION (open_memory, opened_memory (call))
MR_FUNCTION (get_written, texts, written_bytes (call, MR_OBJECT (Stream, 0)))
MR_VOID_FUNCTION (write_trace, put_to (call, file_of (call, 1),
                                       mr_call_encode_text (call, mr_call_trace (call),
                                                            mr_word_text (MR_OBJECT (MrObject, 1)))))
MR_VALUE_FUNCTION (wrap, mr_object_value (stream_new (call, MR_OBJECT (Stream, 0))))
MR_VALUE_FUNCTION (read_line, next_line (call, file_of (call, 0)))
MR_FUNCTION (is_ready, flags, has_more (call, file_of (call, 0), 0))
MR_FUNCTION (read_byte, ints, next_byte (call, file_of (call, 0)))
MR_FUNCTION (read_bytes, ints, next_bytes (call, file_of (call, 0)))
MR_FUNCTION (read_all, texts, rest_of (call, file_of (call, 0)))
MR_VOID_FUNCTION (write_bytes, put (call, call->n_args > 2 ? mr_call_part_of_bytes (call, 1) : MR_TEXT (1)))
MR_VOID_FUNCTION (write_byte, put (call, (MrText){ &(char){ (char) MR_INT (1) }, 1 }))
MR_VOID_FUNCTION (write_text, put_text (call, call->function->variant))
MR_VALUE_FUNCTION (append_text, put_text (call, call->function->variant))
MR_VOID_FUNCTION (flush, publish (call, MR_OBJECT (Stream, 0)->base))

#define CLASS(name, place)                                                                                   \
  {                                                                                                          \
    "class " name, .declares = &classes[place]                                                               \
  }
#define USES MR_ACTS, .flags = MR_FUNCTION_MUTATES
#define FILLS MR_ACTS, .flags = (MR_FUNCTION_MUTATES | MR_FUNCTION_VIEWS)
#define NAMES .types = "String File"
#define CHARSETS .types = "String Charset"

const MrFunction mr_stream_functions[] = {
  { "class InputStream", .declares = &classes[1], .help = "Reads a file, by default as UTF-8." },
  CLASS ("FileInputStream", 2),
  CLASS ("BufferedInputStream", 3),
  CLASS ("Reader", 4),
  CLASS ("FileReader", 5),
  CLASS ("InputStreamReader", 6),
  CLASS ("BufferedReader", 7),
  { "new FileInputStream(T file)", .run = open_input, NAMES, MR_ACTS },
  { "new FileReader(T file)", .run = open_input, NAMES, MR_ACTS },
  { "new FileReader(T file, Charset charset)", .run = open_input, .variant = 1, NAMES, MR_ACTS },
  { "static InputStream Files.newInputStream(Path path)", .run = open_input, MR_ACTS },
  { "static BufferedReader Files.newBufferedReader(Path path)", .run = open_input, MR_ACTS },
  { "static BufferedReader Files.newBufferedReader(Path path, Charset charset)", .run = open_input,
    .variant = 1, MR_ACTS },
  { "new Box(InputStream inner)", .run = wrap, .types = "BufferedInputStream InputStreamReader", MR_ACTS },
  { "new InputStreamReader(InputStream inner, T charset)", .run = wrap, .variant = 1, CHARSETS, MR_ACTS },
  { "new BufferedReader(Reader inner)", .run = wrap, MR_ACTS },
  { "new BufferedReader(Reader inner, int size)", .run = wrap, MR_ACTS },
  { "new BufferedInputStream(InputStream inner, int size)", .run = wrap, MR_ACTS },
  { "String BufferedReader.readLine()", .run = read_line, USES },
  { "boolean Reader.ready()", .run = is_ready, USES },
  { "int InputStream.read()", .run = read_byte, USES },
  { "int InputStream.read(E[] bytes)", .run = read_bytes, FILLS },
  { "int InputStream.read(E[] bytes, int offset, int count)", .run = read_bytes, FILLS },
  { "byte[] InputStream.readAllBytes()", .run = read_all, USES },
  { "class OutputStream", .declares = &classes[8],
    .help = "Writes a file, by default as UTF-8. What is written appears when it is flushed or closed, which "
            "waits for the disk." },
  CLASS ("FileOutputStream", 9),
  CLASS ("BufferedOutputStream", 10),
  CLASS ("Writer", 11),
  CLASS ("FileWriter", 12),
  CLASS ("OutputStreamWriter", 13),
  CLASS ("BufferedWriter", 14),
  CLASS ("PrintWriter", 15),
  CLASS ("Closeable", 0),
  { "new FileOutputStream(T file)", .run = open_output, NAMES, MR_CHANGES },
  { "new FileOutputStream(T file, boolean append)", .run = open_output, NAMES, MR_CHANGES },
  { "new FileWriter(T file)", .run = open_output, NAMES, MR_CHANGES },
  { "new FileWriter(T file, boolean append)", .run = open_output, NAMES, MR_CHANGES },
  { "new FileWriter(T file, Charset charset)", .run = open_output, .variant = 1, NAMES, MR_CHANGES },
  { "new PrintWriter(T file)", .run = open_output, NAMES, MR_CHANGES },
  { "new PrintWriter(T file, String charset)", .run = open_output, .variant = 1, NAMES, MR_CHANGES },
  { "static OutputStream Files.newOutputStream(Path path, StandardOpenOption... options)", .run = open_output,
    MR_CHANGES },
  { "static BufferedWriter Files.newBufferedWriter(Path path, StandardOpenOption... options)",
    .run = open_output, MR_CHANGES },
  { "static BufferedWriter Files.newBufferedWriter(Path path, Charset charset, StandardOpenOption... "
    "options)",
    .run = open_output, .variant = 1, MR_CHANGES },
  { "new Box(OutputStream inner)", .run = wrap,
    .types = "BufferedOutputStream OutputStreamWriter PrintWriter", MR_ACTS },
  { "new OutputStreamWriter(OutputStream inner, T charset)", .run = wrap, .variant = 1, CHARSETS, MR_ACTS },
  { "new Box(Writer inner)", .run = wrap, .types = "BufferedWriter PrintWriter", MR_ACTS },
  { "new BufferedWriter(Writer inner, int size)", .run = wrap, MR_ACTS },
  { "new BufferedOutputStream(OutputStream inner, int size)", .run = wrap, MR_ACTS },
  { "void OutputStream.write(int value)", .run = write_byte, USES },
  { "void OutputStream.write(byte[] bytes)", .run = write_bytes, USES },
  { "void OutputStream.write(byte[] bytes, int offset, int count)", .run = write_bytes, USES },
  { "void Writer.write(String text)", .run = write_text, USES },
  { "void Writer.write(int c)", .run = write_text, .variant = OF_CHAR, USES },
  { "Writer Writer.append(Object? text)", .run = append_text, USES },
  { "void BufferedWriter.newLine()", .run = write_text, .variant = ENDS_LINE, USES },
  { "void PrintWriter.print(Object? value)", .run = write_text, USES },
  { "void PrintWriter.println(Object? value)", .run = write_text, .variant = ENDS_LINE, USES },
  { "void PrintWriter.println()", .run = write_text, .variant = ENDS_LINE, USES },
  { "PrintWriter PrintWriter.printf(String format, Object... values)", .run = append_text, .variant = FORMATS,
    USES },
  { "void Box.flush()", .run = flush, .types = "OutputStream Writer", USES },
  { "void Closeable.close()", .run = flush, .variant = TRUE, USES },
  { "class StringReader", .declares = &classes[16],
    .help = "The same in memory. `toString()` gives what was written." },
  CLASS ("ByteArrayInputStream", 17),
  CLASS ("StringWriter", 18),
  CLASS ("ByteArrayOutputStream", 19),
  { "new StringReader(String text)", .run = open_memory, MR_ACTS },
  { "new ByteArrayInputStream(byte[] bytes)", .run = open_memory, MR_ACTS },
  { "new Box()", .run = open_memory, .types = "StringWriter ByteArrayOutputStream", MR_ACTS },
  { "byte[] ByteArrayOutputStream.toByteArray()", .run = get_written, MR_LOOKS },
  { "void Throwable.printStackTrace(PrintWriter to)", .run = write_trace, FILLS },
  { 0 },
};
