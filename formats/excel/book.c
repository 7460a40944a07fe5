#include "formats/excel/book.h"

#include "engine/data/error.h"
#include "engine/io/memory.h"

enum { SAMPLE_SIZE = 1024 };

gboolean
mr_book_fail (const MrBook *book, GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *reason = g_strdup_vprintf (format, args);
  va_end (args);
  return mr_fail (error, MR_ERROR_DATA, "%s: %s", mr_seekable_name (book->file), reason);
}

gboolean
mr_book_fail_encrypted (const MrBook *book, GError **error)
{
  return mr_book_fail (book, error, "is encrypted. Open it in Excel, and save it without a password");
}

/* Many programs give the name .xls to whatever Excel can open. */
static const char *
describe_other (const char *start, gsize size)
{
  g_autofree char *lower = g_ascii_strdown (start, (gssize) size);

  if (size == 0)
    return "is empty";
  if (!strstr (lower, "<workbook") && (strstr (lower, "<html") || strstr (lower, "<table")))
    return "is a web page. Open it in Excel, and save it as .xlsx";
  if (strstr (lower, "<?xml"))
    return "is XML. Read it with file-input-msxml, or open it in Excel and save it as .xlsx";
  if (g_str_has_prefix (start, "\x1F\x8B"))
    return "is compressed with gzip. Unpack it first";
  if (*start == '\t' && size > 4 && start[1] <= 8 && !start[3])
    return "is a sheet of Excel 4 or before. Open it in Excel, and save it as .xlsx";
  if (!memchr (start, 0, size) || g_str_has_prefix (start, "\xFF\xFE"))
    return "is text. Read it with file-input-delimited";
  return "is of some other kind";
}

static gboolean
load (MrBook *book, GError **error)
{
  gsize size = MIN (mr_seekable_size (book->file), SAMPLE_SIZE);
  char start[SAMPLE_SIZE + 1] = "";

  if (!mr_seekable_read (book->file, 0, start, size, error))
    return FALSE;
  if (memcmp (start, "PK\3\4", 4) == 0 || memcmp (start, "PK\5\6", 4) == 0)
    return mr_xlsx_load (book, error);
  if (g_str_has_prefix (start, MR_COMPOUND_MAGIC))
    return mr_xls_load (book, error);
  return mr_book_fail (book, error, "is no Excel workbook: it %s", describe_other (start, size));
}

static void
pad_strings (MrBook *book)
{
  static const char padding[MR_PAD];

  g_string_append_len (book->strings, padding, sizeof padding);
}

MrBook *
mr_book_open (const MrFence *fence, const char *path, guint64 most_unpacked, const MrCancel *cancel,
              GError **error)
{
  MrSeekable *file = mr_seekable_open (fence, path, cancel, error);

  if (!file)
    return NULL;

  g_autoptr (MrBook) book = g_atomic_rc_box_new (MrBook);
  *book = (MrBook){ .file = file,
                    .most_unpacked = most_unpacked,
                    .sheets = g_array_new (FALSE, FALSE, sizeof (MrSheetEntry)),
                    .styles = g_array_new (FALSE, FALSE, sizeof (MrNumberFormat)),
                    .strings = g_string_new (NULL),
                    .string_ends = g_array_new (FALSE, FALSE, sizeof (guint32)),
                    .arena = mr_arena_new () };
  pad_strings (book);
  if (!mr_book_add_string (book, mr_text_empty, error) || !load (book, error))
    return NULL;
  pad_strings (book);
  return g_steal_pointer (&book);
}

MrBook *
mr_book_ref (MrBook *book)
{
  return g_atomic_rc_box_acquire (book);
}

static void
book_clear (gpointer data)
{
  MrBook *book = data;

  if (book->class)
    book->class->clear (book);
  mr_arena_free (book->arena);
  g_array_unref (book->string_ends);
  g_string_free (book->strings, TRUE);
  g_array_unref (book->styles);
  g_array_unref (book->sheets);
  mr_seekable_close (book->file);
}

void
mr_book_unref (MrBook *book)
{
  g_atomic_rc_box_release_full (book, book_clear);
}

const MrSheetEntry *
mr_book_find_sheet (const MrBook *book, const char *name)
{
  for (guint i = 0; i < book->sheets->len; i++)
    if (mr_sheet_names_equal (mr_book_sheet (book, i)->name, name))
      return mr_book_sheet (book, i);
  return NULL;
}

MrSheetCell *
mr_book_cells (const MrBook *book, const MrSheetEntry *sheet, MrSheetRow row, MrArena *arena, guint *count,
               GError **error)
{
  MrSheetCell *cells = mr_arena_array (arena, MrSheetCell, mr_most_cells (row.bytes));
  const char *damage = book->class->decode (book, mr_text_copy (row.bytes, arena), arena, cells, count);

  if (!damage)
    return cells;
  mr_book_fail (book, error, "sheet \"%s\", row %u: the workbook is damaged: %s", sheet->name, row.number,
                damage);
  return NULL;
}

gboolean
mr_book_add_string (MrBook *book, MrText text, GError **error)
{
  gsize most = mr_memory_largest_held (MR_MOST_SHARED_TEXT);

  if (book->strings->len + text.size + book->string_ends->len * sizeof (guint32) > most)
    return mr_book_fail (book, error, "its shared text is past the limit of %zu MiB%s", most >> 20,
                         most < MR_MOST_SHARED_TEXT ? ", a quarter of the memory" : "");

  guint32 end = g_string_append_len (book->strings, text.data, (gssize) text.size)->len;
  g_array_append_val (book->string_ends, end);
  return TRUE;
}

void
mr_book_add_style (MrBook *book, guint format, GHashTable *codes)
{
  const char *code = g_hash_table_lookup (codes, GUINT_TO_POINTER (format));

  if (!code || strnlen (code, 4 * MR_LONGEST_FORMAT + 1) > 4 * MR_LONGEST_FORMAT)
    code = mr_builtin_format (format);
  g_array_append_val (book->styles, ((MrNumberFormat){ code, mr_format_shows (code) }));
}

MrText
mr_sheet_boolean (gboolean value, MrArena *arena)
{
  return mr_text_copy (mr_text_of (value ? "true" : "false"), arena);
}
