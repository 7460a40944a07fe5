/* The inside of a renaming. rename.c chooses its kind and checks the result; columns.c and labels.c find the
 * uses; changes.c gathers what is done to them. */
#pragma once

#include "engine/run/plan.h"
#include "engine/run/rename/rename.h"

typedef struct {
  const MrSurvey *survey;
  const MrNode *element; /* that declares the name */
  const char *attribute;
  const char *from, *to;
  GPtrArray *changes; /* of changes.c's, in the order of their first mention */
  GHashTable *changes_by_place;
  MrRenamed *result;
} MrRenaming;

/* One parameter of one element, and its text or fallback, which is not NULL. */
typedef struct {
  const MrNode *element;
  const MrParam *param;
  const char *text;
} MrWritten;

/* changes.c */

void mr_changes_begin (MrRenaming *self);
void mr_changes_end (MrRenaming *self);

/* Of MrWritten, for the whole job. */
GArray *mr_renaming_list (const MrRenaming *self);

/* The use's parameter. */
MrWritten mr_use_written (const MrUse *use);

/* Only the first change of a stretch counts. */
void mr_change_stretch (MrRenaming *self, MrWritten written, MrStretch stretch, const char *text);
void mr_change_attribute (MrRenaming *self, const MrNode *element, const char *attribute, const char *value);
gboolean mr_is_changed (const MrRenaming *self, const MrNode *element, const char *attribute);

/* Has the use say `name`, and with `qualifies` after its row or `context`, even if it was bare. */
void mr_change_use (MrRenaming *self, const MrUse *use, const char *name, gboolean qualifies);

/* Code for a column: bare if it can be and `qualifies` is FALSE. */
char *mr_spell_column (const char *row, const char *name, gboolean qualifies);

/* Of MrEdit. */
GArray *mr_changes_edits (const MrRenaming *self);

void mr_renaming_remark (const MrRenaming *self, GPtrArray *list, const MrNode *element, const char *format,
                         ...) G_GNUC_PRINTF (4, 5);

/* Whether the name stands in the text as a word, in either of its spellings. */
gboolean mr_has_name (const char *text, const char *name);

/* columns.c: also for a map's variable. */
gboolean mr_rename_column (MrRenaming *self, GError **error);

/* labels.c */
void mr_rename_step (MrRenaming *self);
void mr_rename_row (MrRenaming *self);
void mr_rename_output (MrRenaming *self);
void mr_rename_context (MrRenaming *self);

/* origins.c: keeps the values of a column that is renamed coming from where they came. `copy` is NULL, or the
 * use by which the element copies a column of its name. */
void mr_keep_origin (MrRenaming *self, const MrNode *element, const MrUse *copy);

/* origins.c: the last of the element's parameters that default to its name, or NULL. */
const MrParam *mr_origin_param (const MrRenaming *self, const MrNode *element);
