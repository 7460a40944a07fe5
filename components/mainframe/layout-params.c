#include "components/mainframe/layout-params.h"

#include "formats/cobol/layout/copybook.h"
#include "formats/cobol/layout/talend.h"

typedef struct {
  const MrNode *node;
  char *name, *file;
} CopybookElement;

typedef struct {
  const MrNode *node;
  MrDeclared declared;
  char *picture;
  char *type_code;
  gint64 original_length, precision;
  gboolean implied_decimal, has_sign;
  MrLayoutOptions options;
} ColumnElement;

typedef struct {
  const MrNode *node;
  char *name;
  int as;
  MrLayoutOptions options;
} ItemElement;

/* None has a fallback, so that a step can tell what to inherit. */
static const MrParam option_params[] = {
  { .name = "encoding",
    MR_TEXT (MrLayoutOptions, encoding),
    .main = TRUE,
    .doc =
        "The code page of the data: IBM037 (the default, also written cp037 or 037), IBM500, IBM1047, ASCII, "
        "UTF-8 or any other that iconv has." },
  { .name = "character-tables",
    MR_CHOICE (MrLayoutOptions, character_tables, MR_CHOICES ("iconv", "java")),
    .doc = "Whose EBCDIC code pages apply. In Java's, 15 is a line feed, and a few characters differ. The "
           "default is iconv." },
  { .name = "dialect",
    MR_CHOICE (MrLayoutOptions, dialect, MR_CHOICES ("ibm", "gnucobol", "microfocus", "fujitsu")),
    .doc = "The compiler whose binary sizes, alignment, floats and signs the data has. The default is ibm." },
  { .name = "byte-order",
    MR_CHOICE (MrLayoutOptions, byte_order, MR_CHOICES ("big", "little")),
    .doc =
        "The order of the bytes in all binary numbers and floats. The default is the dialect's: big for ibm; "
        "for the others, big for COMP and little for COMP-5 and floats." },
  { .name = "floats",
    MR_CHOICE (MrLayoutOptions, floats, MR_CHOICES ("hex", "ieee")),
    .doc = "The format of COMP-1 and COMP-2. The default is hex for ibm, and ieee for the other dialects." },
  { .name = "pointer-size",
    MR_CHOICE (MrLayoutOptions, pointer_size, MR_CHOICES ("4", "8")),
    .doc = "The bytes in a POINTER. The default is 8 for gnucobol, and 4 for the other dialects." },
  { .name = "overpunch",
    MR_CHOICE (MrLayoutOptions, overpunch, MR_CHOICES ("ebcdic", "ascii", "fujitsu", "any")),
    .doc =
        "How ASCII data joins a sign to a digit: ebcdic writes -1 as J, ascii as q and fujitsu as Q. The "
        "first two are both read. With any, q and ! are -1 even in EBCDIC. The default is the dialect's." },
  { .name = "decimal-point",
    MR_CHOICE (MrLayoutOptions, decimal_point, MR_CHOICES ("period", "comma")),
    .doc = "The decimal point of edited pictures. The default is period." },
  { .name = "currency",
    MR_TEXT (MrLayoutOptions, currency),
    .doc = "The currency sign of edited pictures, one character. The default is $." },
  { .name = "national-encoding",
    MR_TEXT (MrLayoutOptions, national),
    .doc = "The encoding of PIC N: UTF-16BE (the default), UTF-16LE, or a double-byte code page such as "
           "IBM930." },
  { .name = "trim",
    MR_CHOICE (MrLayoutOptions, trim, MR_CHOICES ("right", "both", "none", "left", "controls")),
    .doc = "The ends of text from which spaces and low-values are taken; controls is both, and takes all "
           "control characters as Java does. The default is right." },
  { .name = "never-set",
    MR_CHOICE (MrLayoutOptions, never_set, MR_CHOICES ("null", "zero", "reject")),
    .doc = "What a number of only spaces, low-values or high-values gives. The default is null." },
  { .name = "blank-binary",
    MR_CHOICE (MrLayoutOptions, blank_binary, MR_CHOICES ("number", "never-set")),
    .doc = "What a binary number or float of only spaces is. The default is number, since those bytes are "
           "one." },
  { .name = "blanks",
    MR_CHOICE (MrLayoutOptions, blanks, MR_CHOICES ("reject", "ignore", "leading", "sign")),
    .doc = "With ignore, a display number may have spaces or low-values around it, and a written sign "
           "or point. With leading it may not end in a blank, and with sign it has none. The default is "
           "reject." },
  { .name = "bad-packed",
    MR_CHOICE (MrLayoutOptions, bad_packed, MR_CHOICES ("reject", "null-sign", "plus-sign", "null")),
    .doc = "What a packed number that is not valid gives: null or a plus if its sign is at fault, or null "
           "whatever is. For null, only C, D and F are signs. The default is reject." },
  { .name = "more-places",
    MR_CHOICE (MrLayoutOptions, more_places, MR_CHOICES ("reject", "floor", "down")),
    .doc = "For writing: how a number with more decimal places than its item is rounded. The default is "
           "reject." },
  { .name = "zero-sign",
    MR_CHOICE (MrLayoutOptions, zero_sign, MR_CHOICES ("plus", "minus")),
    .doc = "For writing: the sign of a zoned 0. The default is plus." },
  { .name = "unsigned-minus",
    MR_CHOICE (MrLayoutOptions, unsigned_minus, MR_CHOICES ("reject", "keep", "ignore", "null")),
    .doc = "What to do with a minus sign in a number whose picture has no S. The default is reject." },
  { .name = NULL },
};

static const MrParam copybook_params[] = {
  { .name = "file", MR_PATH (CopybookElement, file), .required = TRUE, .doc = "The copybook." },
  { .name = "name",
    MR_TEXT (CopybookElement, name),
    .doc = "The name of its record. The default is that of its 01 level, or without one that of the file." },
  { .name = NULL },
};

static const MrParam column_params[] = {
  { MR_INCLUDE (ColumnElement, declared, mr_declared_params) },
  { .name = "picture",
    MR_TEXT (ColumnElement, picture),
    .main = TRUE,
    .doc = "A COBOL picture and its clauses, such as X(20) or S9(5)V99 COMP-3." },
  { .name = "type-code",
    MR_TEXT (ColumnElement, type_code),
    .doc = "Talend's code, in place of a picture: X text, 9 zoned, 3 packed, B binary, 1 and 2 IEEE floats, "
           "T bytes." },
  { .name = "original-length",
    MR_INTEGER (ColumnElement, original_length, 0, MR_LONGEST_LAYOUT),
    .doc = "With type-code, the size in bytes." },
  { .name = "precision",
    MR_INTEGER (ColumnElement, precision, 0, MR_MOST_DIGITS),
    .doc = "With type-code, the digits after the decimal point." },
  { .name = "implied-decimal",
    MR_BOOLEAN (ColumnElement, implied_decimal),
    .fallback = "true",
    .doc = "With type-code, whether the decimal point is left out of the data." },
  { .name = "signed",
    MR_BOOLEAN (ColumnElement, has_sign),
    .fallback = "true",
    .doc = "With type-code, whether the number has a sign." },
  { MR_INCLUDE (ColumnElement, options, option_params) },
  { .name = NULL },
};

static const MrParam item_params[] = {
  { .name = "name",
    MR_TEXT (ItemElement, name),
    .required = TRUE,
    .doc = "The item: NAME, which means all of that name, or GROUP.NAME." },
  { .name = "as",
    MR_CHOICE (ItemElement, as, MR_CHOICES ("text", "bytes")),
    .doc = "Takes the item, or a whole group, as one text or as raw bytes." },
  { MR_INCLUDE (ItemElement, options, option_params) },
  { .name = NULL },
};

const MrParam mr_layout_params[] = {
  { .name = "copybook",
    MR_PATH (MrLayoutParams, copybook),
    .main = TRUE,
    .doc = "The COBOL copybook that describes the records." },
  { .name = "copybook",
    MR_ELEMENTS (MrLayoutParams, copybooks, CopybookElement, copybook_params),
    .doc = "One of several copybooks, or one that is given a name." },
  { .name = "xc2j", MR_PATH (MrLayoutParams, xc2j), .doc = "A Talend xc2j file, in place of a copybook." },
  { .name = "column",
    MR_ELEMENTS (MrLayoutParams, columns, ColumnElement, column_params),
    .main = TRUE,
    .doc = "The next field of the record, in place of a copybook." },
  { .name = "margins",
    MR_CHOICE (MrLayoutParams, margins, MR_CHOICES ("fixed", "long", "free")),
    .doc =
        "Where a copybook's code stands: in columns 8 to 72, from column 8, or anywhere. By default this is "
        "worked out." },
  { .name = "name-fillers",
    MR_BOOLEAN (MrLayoutParams, name_fillers),
    .fallback = "false",
    .doc = "Takes each FILLER for an item like any other, with the type of its picture." },
  { MR_INCLUDE (MrLayoutParams, options, option_params) },
  { .name = "item",
    MR_ELEMENTS (MrLayoutParams, items, ItemElement, item_params),
    .doc = "Settings for one item and those under it, such as another code page." },
  { .name = NULL },
};

/* Notes */

static MrLayoutOptions
inherited_options (const MrLayoutParams *params, const MrField *bytes)
{
  MrLayoutOptions noted = mr_layout_options_unset, options = params->options;

  for (const MrParam *param = option_params; bytes && param->name; param++) {
    const char *note = mr_field_note (bytes, param->name);

    if (param->kind == MR_PARAM_TEXT)
      G_STRUCT_MEMBER (const char *, &noted, param->offset) = note;
    for (int i = 0; note && param->choices && param->choices[i]; i++)
      if (g_str_equal (note, param->choices[i]))
        G_STRUCT_MEMBER (int, &noted, param->offset) = i;
  }
  mr_layout_options_inherit (&options, &noted);
  return options;
}

void
mr_layout_params_note (const MrLayoutParams *params, const MrField *inherited, MrField *bytes)
{
  MrLayoutOptions options = inherited_options (params, inherited);

  for (const MrParam *param = option_params; param->name; param++) {
    int choice = param->choices ? G_STRUCT_MEMBER (int, &options, param->offset) : MR_UNSET;
    const char *text = param->choices ? NULL : G_STRUCT_MEMBER (const char *, &options, param->offset);

    if (text || choice != MR_UNSET)
      mr_field_set_note (bytes, param->name, text ? text : param->choices[choice]);
  }
}

/* As options */

static void
append_option (GString *options, const char *option, const char *name, const char *value)
{
  if (!value)
    return;

  g_autofree char *whole = name ? g_strconcat (name, "=", value, NULL) : g_strdup (value);
  g_autofree char *quoted = mr_shell_word (whole);
  g_string_append_printf (options, "%s--%s %s", options->len ? " " : "", option, quoted);
}

char *
mr_layout_params_as_options (const MrLayoutParams *params)
{
  GString *options = g_string_new (NULL);

  append_option (options, "copybook", NULL, params->copybook);
  for (guint i = 0; i < params->copybooks->len; i++) {
    const CopybookElement *element = params->copybooks->pdata[i];
    append_option (options, "copybook", element->name, element->file);
  }
  append_option (options, "xc2j", NULL, params->xc2j);
  append_option (options, "encoding", NULL, params->options.encoding);
  return g_string_free (options, params->columns->len > 0);
}

/* Declared types */

static gboolean
can_become (const MrItem *item, MrType type)
{
  gboolean is_time = type == MR_TYPE_DATE || type == MR_TYPE_TIMESTAMP;

  if (item->type == MR_TYPE_STRUCT || type == MR_TYPE_BYTES)
    return type == item->type;
  if (item->type == MR_TYPE_BYTES)
    return type == MR_TYPE_STRING;
  return !is_time || (item->scale <= 0 && mr_type_storage (item->type) != MR_STORAGE_REAL);
}

MrField *
mr_layout_params_retype (const MrItem *item, const MrDeclared *declared, GError **error)
{
  g_autoptr (MrField) base = mr_item_field (item, item->name);
  MrType type = declared->type == MR_UNSET ? item->type : (MrType) declared->type;

  if (item->type == MR_TYPE_STRUCT || !can_become (item, type)) {
    mr_fail (error, MR_ERROR_INVALID, "%s (%s) cannot be of type %s%s", item->name, item->description,
             mr_type_name (type), type == MR_TYPE_BYTES ? ". Use <item as=\"bytes\"> for its raw bytes" : "");
    return NULL;
  }
  if (type != item->type) {
    base->type = type;
    base->length = MR_UNSET;
    base->scale = type == MR_TYPE_DECIMAL && item->type == MR_TYPE_LONG ? 0 : MR_UNSET;
    if (!mr_type_is_number (type) || !mr_type_is_number (item->type))
      g_clear_pointer (&base->conditions, g_ptr_array_unref);
  }
  return mr_declared_field (declared, base, error);
}

/* Inline columns */

static gboolean
describe_column (MrEntry *entry, const ColumnElement *column, MrArena *arena, GError **error)
{
  if (!column->picture == !column->type_code)
    return mr_fail (error, MR_ERROR_INVALID,
                    "give either a picture, such as X(20) or S9(5)V99 COMP-3, or a type-code");
  if (column->type_code)
    return mr_talend_describe (entry,
                               &(MrTalendType){ column->type_code, column->original_length, column->precision,
                                                column->implied_decimal, column->has_sign },
                               arena, error);
  if (column->original_length != MR_UNSET || column->precision != MR_UNSET || !column->implied_decimal
      || !column->has_sign)
    return mr_fail (
        error, MR_ERROR_INVALID,
        "original-length, precision, implied-decimal and signed go with type-code, not with a picture");
  return mr_entry_parse_picture (entry, column->picture, arena, error);
}

static gboolean
add_columns (MrStep *step, MrDraft *draft, const GPtrArray *columns, GError **error)
{
  MrEntry record = { .level = MR_LEVEL_RECORD, .name = "RECORD", .where = "columns" };

  if (columns->len && !mr_draft_add (draft, &record, error))
    return FALSE;
  for (guint i = 0; i < columns->len; i++) {
    const ColumnElement *column = columns->pdata[i];
    const char *name = column->declared.name;
    MrEntry entry = { .level = MR_LEVEL_RECORD + 1,
                      .name = g_str_equal (name, "FILLER") ? NULL : name,
                      .where = mr_arena_printf (draft->arena, "column %u", i + 1),
                      .options = &column->options,
                      .raw = column->declared.type == MR_TYPE_BYTES };

    if (!describe_column (&entry, column, draft->arena, error) || !mr_draft_add (draft, &entry, error)) {
      g_prefix_error (error, "column %s: ", name);
      return mr_step_blame (step, column->node);
    }
  }
  return TRUE;
}

static gboolean
declares_more (const MrDeclared *declared, const MrItem *item)
{
  return (declared->type != MR_UNSET && declared->type != (int) item->type) || declared->length != MR_UNSET
         || declared->scale != MR_UNSET || declared->required || declared->pattern;
}

/* The record has the first id, and each column the next. */
static gboolean
declare_columns (MrStep *step, const MrLayout *layout, const GPtrArray *columns, GError **error)
{
  const MrItem *record = layout->records->pdata[0];

  for (guint i = 0; columns->len && i < record->children->len; i++) {
    MrItem *item = record->children->pdata[i];
    const ColumnElement *column = columns->pdata[item->id - 1];

    if (!declares_more (&column->declared, item))
      continue;
    g_clear_pointer (&item->declared, mr_field_unref);
    if (!(item->declared = mr_layout_params_retype (item, &column->declared, error)))
      return mr_step_blame (step, column->node);
  }
  return TRUE;
}

/* The layout */

static gboolean
add_copybooks (MrStep *step, MrDraft *draft, const MrLayoutParams *params, GError **error)
{
  if (params->copybook
      && !mr_copybook_read (draft, &(MrCopybook){ params->copybook, NULL, params->margins }, error))
    return FALSE;
  for (guint i = 0; i < params->copybooks->len; i++) {
    const CopybookElement *element = params->copybooks->pdata[i];

    if (!mr_copybook_read (draft, &(MrCopybook){ element->file, element->name, params->margins }, error))
      return mr_step_blame (step, element->node);
  }
  return TRUE;
}

static void
add_settings (MrDraft *draft, const GPtrArray *items, const char *skip)
{
  g_auto (GStrv) skipped = g_strsplit (skip ? skip : "", ",", -1);

  for (guint i = 0; i < items->len; i++) {
    const ItemElement *item = items->pdata[i];

    mr_draft_set (
        draft, &(MrItemSetting){ item->name, item->options,
                                 item->as == MR_UNSET ? MR_TREAT_AS_WRITTEN : MR_TREAT_AS_TEXT + item->as });
  }
  for (char **name = skipped; *name; name++)
    mr_draft_set (draft, &(MrItemSetting){ mr_arena_printf (draft->arena, "%s", g_strstrip (*name)),
                                           mr_layout_options_unset, MR_TREAT_AS_ABSENT });
}

static gboolean
fill_draft (MrStep *step, MrDraft *draft, const MrLayoutParams *params, GError **error)
{
  int sources =
      (params->copybook || params->copybooks->len) + (params->xc2j != NULL) + (params->columns->len > 0);

  if (sources != 1)
    return mr_fail (error, MR_ERROR_INVALID,
                    "describe the records by %s: `copybook`, `xc2j` or <column> elements",
                    sources ? "only one of these" : "one of these");
  return add_copybooks (step, draft, params, error) && add_columns (step, draft, params->columns, error)
         && (!params->xc2j || mr_xc2j_read (draft, params->xc2j, error));
}

const MrLayout *
mr_layout_params_bind (MrStep *step, const MrLayoutParams *params, const MrField *bytes, const char *skip,
                       GError **error)
{
  MrLayoutOptions options = inherited_options (params, bytes);
  g_autoptr (MrDraft) draft = mr_draft_new (&options);

  draft->names_fillers = params->name_fillers;
  draft->for_writing = params->for_writing;
  add_settings (draft, params->items, skip);
  MrLayout *layout = fill_draft (step, draft, params, error) ? mr_draft_finish (draft, error) : NULL;
  if (!layout)
    return NULL;
  mr_step_own (step, layout, (GDestroyNotify) mr_layout_free);
  for (guint i = 0; i < layout->notes->len; i++)
    mr_step_note (step, "%s", (const char *) layout->notes->pdata[i]);
  return declare_columns (step, layout, params->columns, error) ? layout : NULL;
}
