/* What change-capture and change-apply share: two inputs that are sorted by key and read side by side, and
 * the codes of changes. A component's parameters start with MrComparison, and its state with MrComparing. */
#pragma once

#include "components/changes/codes.h"
#include "components/rows/alignment.h"
#include "engine/run/exchange.h"
#include "engine/store/keys.h"
#include "engine/store/pack.h"
#include "engine/store/pairing.h"

/* In the order of MrChange, and ending in NULL. */
extern const char *const mr_change_names[];

/* The newer side is *after* or the changes. Its columns come first. */
typedef enum { MR_SIDE_NEWER, MR_SIDE_BEFORE, MR_N_SIDES } MrSide;

typedef struct {
  MrStep *inlets[MR_N_SIDES];
  char *key_list, *value_list, *code_name;
  gint64 codes[MR_N_CHANGES];

  MrAlignment *alignment;
  const MrKeys *keys, *values; /* of the alignment's columns */
  const MrPacker *packer;
} MrComparison;

/* All but the inlets. */
extern const MrParam mr_comparison_params[];

typedef struct {
  MrPairing *pairing;
} MrComparing;

/* `code_column` is the newer input's, or MR_UNSET. */
gboolean mr_comparison_bind (MrStep *step, int code_column, GError **error);

/* The main output's first columns must be the alignment's. */
void mr_comparison_need (MrStep *step);

/* `share` is as for mr_pairing_new(). */
gboolean mr_comparison_open (MrStep *step, gboolean share, GError **error);

gboolean mr_comparison_collected (MrStep *inlet, GError **error);
void mr_comparison_close (MrStep *step);

/* An inlet's stage packs its rows and keeps them. A row's tag, if it has one, is its MrChange. */
MrPacked mr_comparison_pack (MrStep *inlet, MrTask *task, const MrBatch *batch);
void mr_comparison_keep (MrStep *inlet, MrTask *task, const MrBatch *batch, MrPacked packed);

#define MR_COMPARISON_EXCHANGE MR_BY_RANGE, .n_tags = MR_N_CHANGES, .add = mr_comparison_add
gboolean mr_comparison_add (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena, GError **error);

/* The change that was kept with a record. */
MrChange mr_comparison_change (const char *record);

/* Leaves the next MrPair array in the task's slot. A key that stands twice fails, after all before it. */
gboolean mr_comparison_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error);

/* For each of the rows, which are on both sides, whether any of the values differs. It is by row number. */
const guint8 *mr_comparison_differ (const MrComparison *comparison, MrText *const payloads[MR_N_SIDES],
                                    MrRows rows, guint32 length, MrArena *arena);

/* `id = 7` for a message. */
const char *mr_comparison_show_key (const MrComparison *comparison, MrText payload, MrArena *arena);

/* The number of a record's row in its input, from 1. */
guint64 mr_comparison_row_number (const MrRecord *record);
