/* The names and types of columns. Fields are counted references, and do not change once they are shared. */
#pragma once

#include "engine/data/type.h"

enum { MR_UNSET = -1 };

typedef struct MrSchema MrSchema;

/* A named test of a field's value, such as a COBOL 88 level. Expressions use the name as a boolean. */
typedef struct {
  char *name;
  char *test; /* an expression in which `value` is the field: `value == "A" || value == "B"` */
} MrCondition;

typedef struct {
  char *name;
  MrType type;
  gint32 length;       /* most characters, bytes or decimal digits, or MR_UNSET */
  gint32 scale;        /* digits after a decimal's point, or MR_UNSET where each value has its own */
  gboolean required;   /* a null is a bad row */
  char *pattern;       /* how a date or timestamp is written, or NULL for ISO 8601 */
  MrSchema *members;   /* a struct's fields, or the one field that describes a list's entries */
  guint32 max_entries; /* of a list; 0 if it has no limit */
  gboolean variant;    /* one of several alternatives: where it is null it does not apply, and is left out */
  gboolean spliced;    /* a struct whose members are written as if they were its parent's */
  GPtrArray *conditions; /* of MrCondition, or NULL */
  GHashTable *notes;     /* text that a reader leaves for later steps, such as the code page of bytes */
} MrField;

struct MrSchema {
  MrField **fields;
  guint count;
};

/* A struct or list gets empty `members`. */
MrField *mr_field_new (const char *name, MrType type);

/* The same field under another name, which the caller may still change. The members are shared. */
MrField *mr_field_copy (const MrField *field, const char *name);

/* Refuses a field that is not a string. The message starts with `param`, the parameter that named it. */
gboolean mr_field_expect_text (const MrField *field, const char *param, GError **error);

MrField *mr_field_ref (const MrField *field);
void mr_field_unref (MrField *field);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrField, mr_field_unref)

void mr_field_add_condition (MrField *field, const char *name, const char *test);
void mr_field_set_note (MrField *field, const char *key, const char *text);
const char *mr_field_note (const MrField *field, const char *key);

MrSchema *mr_schema_new (void);
MrSchema *mr_schema_ref (const MrSchema *schema);
void mr_schema_unref (MrSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSchema, mr_schema_unref)

/* Takes over the caller's reference, and gives the field back. */
MrField *mr_schema_add (MrSchema *schema, MrField *field);

/* Whether two spellings are one name. `ACCT-ID` is `ACCT_ID`, because expressions cannot hold a hyphen. */
gboolean mr_name_equal (const char *a, const char *b);

/* The number of the field, or -1. The exact spelling wins. */
int mr_schema_find (const MrSchema *schema, const char *name);

/* mr_suggest() among the fields' names. */
char *mr_schema_suggest (const MrSchema *schema, const char *name);
