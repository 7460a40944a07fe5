/* Reads .xlsx files. A sheet's `part` is the name of its entry. */
#include "formats/excel/xlsx/items.h"
#include "formats/excel/xlsx/package.h"
#include "formats/excel/xlsx/row.h"

static const char *
keep (MrBook *book, const char *text)
{
  return mr_text_to_string (mr_text_of (text), book->arena);
}

static char *
follow (const MrXlsxPackage *package, const xmlNode *link)
{
  return link ? mr_xlsx_target (package->workbook.name, mr_xlsx_attribute (link, "Target")) : NULL;
}

static gboolean
read_workbook (MrBook *book, MrXlsxPackage *package, GError **error)
{
  g_auto (MrXlsxPart) links = { 0 };

  if (mr_zip_find (package->zip, "content.xml") && mr_zip_find (package->zip, "mimetype"))
    return mr_book_fail (book, error, "is no Excel workbook: it is an OpenDocument file. Save it as .xlsx");
  if (mr_zip_find (package->zip, "_rels/.rels") && !mr_xlsx_part_read (book, "_rels/.rels", &links, error))
    return FALSE;

  const xmlNode *link = mr_xlsx_link (&links, "/officeDocument");
  g_autofree char *name = mr_xlsx_target ("", link ? mr_xlsx_attribute (link, "Target") : "xl/workbook.xml");
  if (!link && !mr_zip_find (package->zip, name))
    return mr_book_fail (book, error, "is no Excel workbook: it is a ZIP archive of something else");
  if (g_str_has_suffix (name, ".bin"))
    return mr_book_fail (book, error, "is a binary workbook (.xlsb), which is not read. Save it as .xlsx");
  if (!mr_xlsx_part_read (book, name, &package->workbook, error))
    return FALSE;
  if (!g_str_equal (package->workbook.root->name, "workbook"))
    return mr_book_fail (book, error, "is no Excel workbook: it is another kind of Office file");

  g_autofree char *links_name = mr_xlsx_links_name (name);
  const char *system = mr_xlsx_attribute (mr_xlsx_child (package->workbook.root, "workbookPr"), "date1904");
  book->from_1904 = g_str_equal (system, "1") || g_ascii_strcasecmp (system, "true") == 0;
  return mr_xlsx_part_read (book, links_name, &package->links, error);
}

static void
list_sheets (MrBook *book, const MrXlsxPackage *package)
{
  g_autoptr (GHashTable) links = g_hash_table_new (g_str_hash, g_str_equal);

  EACH_CHILD (link, package->links.root, "Relationship")
    g_hash_table_insert (links, (char *) mr_xlsx_attribute (link, "Id"), link);
  EACH_CHILD (node, mr_xlsx_child (package->workbook.root, "sheets"), "sheet") {
    const xmlNode *link = g_hash_table_lookup (links, mr_xlsx_attribute (node, "id"));
    g_autofree char *part = follow (package, link);
    MrSheetEntry sheet = { .name = (char *) keep (book, mr_xlsx_attribute (node, "name")),
                           .hidden = g_str_has_suffix (mr_xlsx_attribute (node, "state"), "idden"),
                           .has_cells =
                               link ? mr_xlsx_link_is (link, "/worksheet") : *mr_xlsx_attribute (node, "id"),
                           .part = keep (book, part ? part : mr_xlsx_attribute (node, "id")) };

    g_array_append_val (book->sheets, sheet);
  }
}

/* Hancom Office wraps single fonts and styles so. They count by their place, so none may be passed over. */
static void
take_fallbacks (xmlNode *list)
{
  for (xmlNode *wrapper = mr_xlsx_child (list, "AlternateContent"), *next; wrapper; wrapper = next) {
    xmlNode *entry = xmlFirstElementChild (mr_xlsx_child (wrapper, "Fallback"));

    next = mr_xlsx_sibling (wrapper->next, "AlternateContent");
    /* A copy declares the namespaces that it had from the wrapper. */
    if (entry)
      xmlFreeNode (xmlReplaceNode (wrapper, xmlDocCopyNode (entry, list->doc, TRUE)));
  }
}

static gboolean
read_styles (MrBook *book, MrXlsxPackage *package, GError **error)
{
  g_autofree char *name = follow (package, mr_xlsx_link (&package->links, "/styles"));
  g_autoptr (GHashTable) codes = g_hash_table_new (NULL, NULL);

  if (name && !mr_xlsx_part_read (book, name, &package->styles, error))
    return FALSE;
  for (xmlNode *list = xmlFirstElementChild (package->styles.root); list; list = xmlNextElementSibling (list))
    take_fallbacks (list);
  EACH_CHILD (format, mr_xlsx_child (package->styles.root, "numFmts"), "numFmt")
    g_hash_table_insert (codes, GUINT_TO_POINTER (mr_xlsx_number (format, "numFmtId")),
                         (char *) keep (book, mr_xlsx_attribute (format, "formatCode")));
  EACH_CHILD (style, mr_xlsx_child (package->styles.root, "cellXfs"), "xf")
    mr_book_add_style (book, mr_xlsx_number (style, "numFmtId"), codes);
  return TRUE;
}

static gboolean
read_strings (MrBook *book, const MrXlsxPackage *package, GError **error)
{
  g_autofree char *name = follow (package, mr_xlsx_link (&package->links, "/sharedStrings"));

  /* Some programs name the part whether or not they write it. A cell that needs it says so. */
  if (!name || !mr_zip_find (package->zip, name))
    return TRUE;

  const MrZipEntry *entry = mr_xlsx_entry (book, name, error);
  g_autoptr (MrXlsxItems) items = entry ? mr_xlsx_items_open (package->zip, entry, "sst", "si", error) : NULL;
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText bytes, text;
  guint64 offset;

  while (items && mr_xlsx_items_next (items, &bytes, &offset, error)) {
    if (bytes.size == 0)
      return mr_xlsx_items_verify (items, error);

    const char *damage = mr_xlsx_decode_string (bytes, arena, &text);
    if (damage)
      return mr_book_fail (book, error, "%s is damaged at byte %" G_GUINT64_FORMAT ": %s", name, offset,
                           damage);
    if (!mr_book_add_string (book, text, error))
      break;
    mr_arena_reset (arena);
  }
  return FALSE;
}

gboolean
mr_xlsx_load (MrBook *book, GError **error)
{
  MrXlsxPackage *package = book->own = g_new0 (MrXlsxPackage, 1);

  book->class = &mr_xlsx_class;
  if (!(package->zip = mr_zip_open (book->file, error)) || !read_workbook (book, package, error))
    return FALSE;
  list_sheets (book, package);
  return read_styles (book, package, error) && read_strings (book, package, error);
}

static void
clear (MrBook *book)
{
  MrXlsxPackage *package = book->own;

  mr_xlsx_part_clear (&package->workbook);
  mr_xlsx_part_clear (&package->links);
  mr_xlsx_part_clear (&package->styles);
  g_clear_pointer (&package->zip, mr_zip_close);
  g_free (package);
}

typedef struct {
  const MrBook *book;
  const MrSheetEntry *sheet;
  MrXlsxItems *items;
  guint32 number;
} Cursor;

static void *
open_sheet (MrBook *book, const MrSheetEntry *sheet, GError **error)
{
  const MrZipEntry *entry = mr_xlsx_entry (book, sheet->part, error);
  MrXlsxItems *items =
      entry ? mr_xlsx_items_open (((MrXlsxPackage *) book->own)->zip, entry, "sheetData", "row", error)
            : NULL;

  return items ? g_memdup2 (&(Cursor){ book, sheet, items, 0 }, sizeof (Cursor)) : NULL;
}

static gboolean
next_row (void *data, MrSheetRow *row, GError **error)
{
  Cursor *cursor = data;
  guint32 previous = cursor->number;

  row->number = 0;
  if (!mr_xlsx_items_next (cursor->items, &row->bytes, &row->offset, error))
    return FALSE;
  if (row->bytes.size == 0)
    return TRUE;
  row->number = cursor->number = mr_xlsx_row_number (row->bytes, previous);
  if (row->number > MR_SHEET_ROWS)
    return mr_book_fail (cursor->book, error, "sheet \"%s\" has a row past Excel's limit of 1,048,576",
                         cursor->sheet->name);
  return row->number > previous
         || mr_book_fail (cursor->book, error,
                          "sheet \"%s\" is damaged: the row after row %u is out of order",
                          cursor->sheet->name, previous);
}

static gboolean
verify_sheet (void *cursor, GError **error)
{
  return mr_xlsx_items_verify (((Cursor *) cursor)->items, error);
}

static void
close_sheet (void *cursor)
{
  mr_xlsx_items_close (((Cursor *) cursor)->items);
  g_free (cursor);
}

static gboolean
holds_anything (const MrBook *book, MrText bytes)
{
  MrMarkup markup = { bytes.data, bytes.data + bytes.size };
  MrTag tag;

  while (mr_markup_tag (&markup, &tag))
    if (mr_markup_is (tag.name, "f")
        || (tag.kind == MR_TAG_OPEN && (mr_markup_is (tag.name, "v") || mr_markup_is (tag.name, "t"))))
      return TRUE;
  return FALSE;
}

const MrBookClass mr_xlsx_class = { open_sheet,         next_row,       verify_sheet, close_sheet,
                                    mr_xlsx_decode_row, holds_anything, clear };
