#include "formats/excel/draft.h"

#include "engine/data/error.h"
#include "engine/expr/utf16.h"

#include <sys/stat.h>

enum { LONGEST_SHEET_NAME = 31 };

/* An empty file is no workbook yet: mktemp makes such files. */
static gboolean
has_content (const char *path)
{
  struct stat status;

  return !g_str_equal (path, "-") && stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size;
}

MrBookDraft *
mr_book_draft_new (const MrBookDraftClass *class, const char *path, gboolean keeps, MrWorkspace *workspace,
                   GError **error)
{
  g_autoptr (MrBookDraft) draft = g_rc_box_new (MrBookDraft);

  *draft = (MrBookDraft){
    .class = class, .path = g_strdup (path), .workspace = workspace, .sheets = g_ptr_array_new ()
  };
  if (keeps && has_content (path)) {
    if (!(draft->old = mr_book_open (NULL, path, MR_USUAL_MOST_UNPACKED, NULL, error)))
      return NULL;
    draft->class = draft->old->class == &mr_xls_class ? &mr_xls_draft : &mr_xlsx_draft;
  }
  return draft->class->begin (draft, error) ? g_steal_pointer (&draft) : NULL;
}

MrBookDraft *
mr_book_draft_ref (MrBookDraft *draft)
{
  return g_rc_box_acquire (draft);
}

static void
draft_clear (gpointer data)
{
  MrBookDraft *draft = data;

  for (guint i = 0; i < draft->sheets->len; i++) {
    MrDraftSheet *sheet = draft->sheets->pdata[i];

    draft->class->sheet_free (sheet->own);
    g_free (sheet->widths);
    g_free (sheet->name);
    g_free (sheet);
  }
  g_ptr_array_unref (draft->sheets);
  g_clear_pointer (&draft->own, draft->class->free);
  g_clear_pointer (&draft->old, mr_book_unref);
  g_free (draft->path);
}

void
mr_book_draft_unref (MrBookDraft *draft)
{
  g_rc_box_release_full (draft, draft_clear);
}

gboolean
mr_sheet_name_check (const char *name, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  gboolean good = *name && g_utf8_validate (name, -1, NULL) && !strpbrk (name, "\\/?*[]:") && *name != '\''
                  && !g_str_has_suffix (name, "'")
                  && mr_utf16_length (mr_text_copy (mr_text_of (name), arena)) <= LONGEST_SHEET_NAME;

  for (const char *at = name; good && *at; at = g_utf8_next_char (at))
    good = (guint8) *at >= ' ' && (g_utf8_get_char (at) | 1) != 0xFFFF;
  return good
         || mr_fail (
             error, MR_ERROR_INVALID,
             "Excel has no sheet named %s. A name has 1 to 31 characters, none of \\ / ? * [ ] : and no ' "
             "at either end",
             mr_text_show (mr_text_of (name), arena));
}

static gboolean
check_new_sheet (const MrBookDraft *draft, const char *name, const MrSheetLayout *layout, GError **error)
{
  const MrSheetEntry *old = draft->old ? mr_book_find_sheet (draft->old, name) : NULL;

  for (guint i = 0; i < draft->sheets->len; i++)
    if (mr_sheet_names_equal (((const MrDraftSheet *) draft->sheets->pdata[i])->name, name))
      return mr_fail (
          error, MR_ERROR_INVALID,
          "%s: another step of this subjob writes the sheet \"%s\" too. Give each its own `sheet`, or "
          "unite their rows",
          draft->path, name);
  if (layout->first_column + layout->count > draft->class->most_columns)
    return mr_fail (error, MR_ERROR_INVALID,
                    "%s: the rows need %u columns, and a sheet of this format has %u", draft->path,
                    layout->first_column + layout->count, draft->class->most_columns);
  if (old && !old->has_cells)
    return mr_book_fail (draft->old, error, "\"%s\" is a chart or a macro, and cannot take rows", name);
  return old || mr_sheet_name_check (name, error);
}

MrDraftSheet *
mr_book_draft_add_sheet (MrBookDraft *draft, const char *name, guint rank, const MrSheetLayout *layout,
                         GError **error)
{
  if (!check_new_sheet (draft, name, layout, error))
    return NULL;

  MrDraftSheet sheet = { .name = g_strdup (name),
                         .rank = rank,
                         .old = draft->old ? mr_book_find_sheet (draft->old, name) : NULL,
                         .first_column = layout->first_column,
                         .n_columns = layout->count,
                         .widths = g_new0 (guint, layout->count),
                         .own = draft->class->sheet_new (draft->workspace) };
  guint place = draft->sheets->len;

  while (place && ((const MrDraftSheet *) draft->sheets->pdata[place - 1])->rank > rank)
    place--;
  g_ptr_array_insert (draft->sheets, (int) place, g_memdup2 (&sheet, sizeof sheet));
  return draft->sheets->pdata[place];
}

MrDraftSheet *
mr_book_draft_successor (const MrBookDraft *draft, const MrSheetEntry *old)
{
  for (guint i = 0; i < draft->sheets->len; i++)
    if (((const MrDraftSheet *) draft->sheets->pdata[i])->old == old)
      return draft->sheets->pdata[i];
  return NULL;
}

gboolean
mr_book_draft_write (MrBookDraft *draft, MrOutput *output, GError **error)
{
  return draft->class->write (draft, output, error)
         && (!draft->old || mr_seekable_is_current (draft->old->file)
             || mr_fail (error, MR_ERROR_IO,
                         "%s: something else changed it while this job was adding to it. Run the job again",
                         draft->path));
}
