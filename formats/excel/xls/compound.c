#include "formats/excel/xls/compound.h"

#include "engine/data/error.h"
#include "formats/excel/book.h"
#include "formats/zip/little.h"

enum {
  HEADER_SIZE = 512,
  HEADER_FATS = 109, /* sectors of the allocation table that the header itself lists */
  ENTRY_SIZE = 128,
  SMALL_SECTOR = 64,
  SMALLEST_LARGE_STREAM = 4096,
};

/* Places in the header, and in an entry of the directory. */
enum { SHIFT = 30, N_FATS = 44, FIRST_ENTRIES = 48, FIRST_SMALL_FAT = 60, FIRST_FAT_LIST = 68, FATS = 76 };
enum { LEFT = 68, RIGHT = 72, CHILD = 76, START = 116, SIZE = 120 };

#define FAT_LIST_SECTOR 0xFFFFFFFCU
#define FAT_SECTOR 0xFFFFFFFDU
#define END_OF_CHAIN 0xFFFFFFFEU
#define NOTHING 0xFFFFFFFFU

struct MrCompound {
  const MrSeekable *file;
  guint8 header[HEADER_SIZE];
  gsize sector_size;
  GString *fat, *directory;
  GPtrArray *names, *entries;
};

static gboolean
fail_damaged (const MrCompound *compound, GError **error)
{
  return mr_fail (error, MR_ERROR_DATA,
                  "%s: is damaged: its sectors do not add up. Fetch the file again, in binary mode.",
                  mr_seekable_name (compound->file));
}

static gboolean
add_sectors (const MrCompound *compound, guint32 first, gsize size, GString *out, GError **error)
{
  gsize used = out->len;

  if (used + size > 2 * mr_seekable_size (compound->file))
    return fail_damaged (compound, error);
  return mr_seekable_read (compound->file, (first + (guint64) 1) * compound->sector_size,
                           g_string_set_size (out, used + size)->str + used, size, error);
}

static guint32
follow (const GString *table, guint32 sector)
{
  return sector < table->len / 4 ? mr_little (table->str + 4 * (gsize) sector, 4) : NOTHING;
}

/* `size` bytes, or with 0 all that the chain has. Sectors that follow each other are read together. */
static GString *
read_chain (const MrCompound *compound, guint32 sector, gsize size, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  while (size ? out->len < size : sector != END_OF_CHAIN) {
    guint32 first = sector, count = 1;

    if (first >= compound->fat->len / 4) {
      fail_damaged (compound, error);
      return NULL;
    }
    while ((sector = follow (compound->fat, sector)) == first + count)
      count++;
    if (!add_sectors (compound, first,
                      MIN (count * compound->sector_size, size ? size - out->len : G_MAXSIZE), out, error))
      return NULL;
  }
  return g_steal_pointer (&out);
}

static gboolean
read_fat (MrCompound *compound, GError **error)
{
  g_autoptr (GString) list = g_string_new_len ((const char *) compound->header + FATS, 4 * HEADER_FATS);
  guint32 count = mr_little (compound->header + N_FATS, 4),
          next = mr_little (compound->header + FIRST_FAT_LIST, 4);

  while (list->len / 4 < count) {
    if (!add_sectors (compound, next, compound->sector_size, list, error))
      return FALSE;
    next = mr_little (list->str + list->len - 4, 4);
    g_string_truncate (list, list->len - 4);
  }
  for (guint32 i = 0; i < count; i++)
    if (!add_sectors (compound, follow (list, i), compound->sector_size, compound->fat, error))
      return FALSE;
  return TRUE;
}

/* A folder's entries are a tree. Those of other folders may be workbooks too, embedded in this one. */
static void
list_top_folder (MrCompound *compound)
{
  const GString *directory = compound->directory;
  guint count = directory->len / ENTRY_SIZE;
  g_autofree gboolean *seen = g_new0 (gboolean, count);
  g_autofree guint32 *due = g_new (guint32, 2 * count + 1);
  guint n_due = 0;

  for (due[n_due++] = mr_little (directory->str + CHILD, 4); n_due;) {
    guint32 number = due[--n_due];

    if (number >= count || seen[number])
      continue;

    char *entry = directory->str + (gsize) number * ENTRY_SIZE, name[32] = "";
    for (gsize i = 0; i < sizeof name - 1; i++)
      name[i] = g_ascii_tolower (entry[2 * i]);
    seen[number] = TRUE;
    g_ptr_array_add (compound->names, g_strdup (name));
    g_ptr_array_add (compound->entries, entry);
    due[n_due++] = mr_little (entry + LEFT, 4);
    due[n_due++] = mr_little (entry + RIGHT, 4);
  }
  g_ptr_array_add (compound->names, NULL);
}

static gboolean
load (MrCompound *compound, GError **error)
{
  if (!mr_seekable_read (compound->file, 0, compound->header, HEADER_SIZE, error))
    return FALSE;

  guint shift = mr_little (compound->header + SHIFT, 2);
  if (shift != 9 && shift != 12)
    return fail_damaged (compound, error);
  compound->sector_size = (gsize) 1 << shift;
  if (!read_fat (compound, error)
      || !(compound->directory =
               read_chain (compound, mr_little (compound->header + FIRST_ENTRIES, 4), 0, error)))
    return FALSE;
  if (compound->directory->len == 0)
    return fail_damaged (compound, error);
  list_top_folder (compound);
  return TRUE;
}

MrCompound *
mr_compound_open (const MrSeekable *file, GError **error)
{
  g_autoptr (MrCompound) compound = g_new (MrCompound, 1);

  *compound = (MrCompound){ .file = file,
                            .fat = g_string_new (NULL),
                            .names = g_ptr_array_new_with_free_func (g_free),
                            .entries = g_ptr_array_new () };
  return load (compound, error) ? g_steal_pointer (&compound) : NULL;
}

void
mr_compound_close (MrCompound *compound)
{
  if (compound->directory)
    g_string_free (compound->directory, TRUE);
  g_string_free (compound->fat, TRUE);
  g_ptr_array_unref (compound->names);
  g_ptr_array_unref (compound->entries);
  g_free (compound);
}

const char *const *
mr_compound_names (const MrCompound *compound)
{
  return (const char *const *) compound->names->pdata;
}

/* Short streams lie together in one of their own, with a table of their own. */
static GString *
read_small (const MrCompound *compound, guint32 sector, gsize size, GError **error)
{
  const char *root = compound->directory->str;
  g_autoptr (GString) all =
      read_chain (compound, mr_little (root + START, 4), mr_little (root + SIZE, 4), error);
  g_autoptr (GString) fat =
      all ? read_chain (compound, mr_little (compound->header + FIRST_SMALL_FAT, 4), 0, error) : NULL;
  g_autoptr (GString) out = g_string_new (NULL);

  for (; fat && out->len < size; sector = follow (fat, sector)) {
    gsize start = (gsize) sector * SMALL_SECTOR, step = MIN (size - out->len, SMALL_SECTOR);

    if (start + step > all->len) {
      fail_damaged (compound, error);
      return NULL;
    }
    g_string_append_len (out, all->str + start, (gssize) step);
  }
  return fat ? g_steal_pointer (&out) : NULL;
}

GString *
mr_compound_read (const MrCompound *compound, const char *name, GError **error)
{
  guint number = 0;

  g_ptr_array_find_with_equal_func (compound->names, name, g_str_equal, &number);

  const char *entry = compound->entries->pdata[number];
  gsize size = mr_little (entry + SIZE, 4);
  return (size < SMALLEST_LARGE_STREAM ? read_small : read_chain) (compound, mr_little (entry + START, 4),
                                                                   size, error);
}

/* Writing: the stream, the directory, the table, and the list of the table's sectors. */

enum { SECTOR = 512, PER_SECTOR = SECTOR / 4, STREAM = 2, ROOT = 5, BLACK = 1 };

static void
fill (GString *out, guint8 byte, gsize unit)
{
  gsize used = out->len, size = -used % unit;

  memset (g_string_set_size (out, used + size)->str + used, byte, size);
}

static void
put_entry (GString *out, const char *name, guint type, guint child, guint start, guint size)
{
  gsize length = strlen (name);

  for (gsize i = 0; i < 32; i++)
    mr_little_append (out, "2", i < length ? name[i] : 0);
  mr_little_append (out, "211444", type ? 2 * (guint) length + 2 : 0, type, type ? BLACK : 0, NOTHING,
                    NOTHING, child);
  for (guint i = CHILD + 4; i < START; i++)
    g_string_append_c (out, 0);
  mr_little_append (out, "444", start, size, 0);
}

static void
put_tables (GString *out, guint n_data, guint n_fats, guint n_lists)
{
  guint first_fat = n_data + 1, first_list = first_fat + n_fats;

  for (guint i = 0; i < first_list + n_lists; i++)
    mr_little_append (out, "4",
                      i + 1 < n_data   ? i + 1
                      : i < first_fat  ? END_OF_CHAIN
                      : i < first_list ? FAT_SECTOR
                                       : FAT_LIST_SECTOR);
  fill (out, 0xFF, SECTOR);
  for (guint list = 0, fat = HEADER_FATS; list < n_lists; list++) {
    for (guint i = 1; i < PER_SECTOR; i++, fat++)
      mr_little_append (out, "4", fat < n_fats ? first_fat + fat : NOTHING);
    mr_little_append (out, "4", list + 1 < n_lists ? first_list + list + 1 : END_OF_CHAIN);
  }
}

gboolean
mr_compound_write (MrOutput *output, const char *name, GString *stream, GError **error)
{
  g_autoptr (GString) head = g_string_new (MR_COMPOUND_MAGIC), tail = g_string_new (NULL);
  guint n_fats = 0, n_lists = 0;

  fill (stream, 0, SMALLEST_LARGE_STREAM);

  guint n_data = stream->len / SECTOR;
  while (n_fats * PER_SECTOR < n_data + 1 + n_fats + n_lists)
    n_lists += ++n_fats > HEADER_FATS + n_lists * (PER_SECTOR - 1);

  mr_little_append (head, "44442222224", 0, 0, 0, 0, 0x3E, 3, 0xFFFE, 9, 6, 0, 0);
  mr_little_append (head, "444444444", 0, n_fats, n_data, 0, SMALLEST_LARGE_STREAM, END_OF_CHAIN, 0,
                    n_lists ? n_data + 1 + n_fats : END_OF_CHAIN, n_lists);
  for (guint i = 0; i < HEADER_FATS; i++)
    mr_little_append (head, "4", i < n_fats ? n_data + 1 + i : NOTHING);

  put_entry (tail, "Root Entry", ROOT, 1, END_OF_CHAIN, 0);
  put_entry (tail, name, STREAM, NOTHING, 0, stream->len);
  while (tail->len < SECTOR)
    put_entry (tail, "", 0, NOTHING, 0, 0);
  put_tables (tail, n_data, n_fats, n_lists);
  return mr_output_write (output, head->str, head->len, error)
         && mr_output_write (output, stream->str, stream->len, error)
         && mr_output_write (output, tail->str, tail->len, error);
}
