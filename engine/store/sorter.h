/* Sorts any number of records in bounded memory, by key and then by sequence number.
 *
 * Add from any threads in any order, finish on one, and then read slices, one call at a time. Opening a
 * slice is the costly part of reading, and may be left to a parallel stage.
 *
 * Records gather in one region. Whenever that is full they are sorted and spilled as a run, and in the end
 * the runs are merged. The memory is only exceeded by records that are larger than half of it. */
#pragma once

#include "engine/io/workspace.h"
#include "engine/store/record.h"

typedef struct MrSorter MrSorter;
typedef struct MrSortEntry MrSortEntry;

/* Records that follow each other. They last as long as both the sorter and the arena of the read. */
typedef struct {
  const char *base;
  const MrSortEntry *entries;
  guint32 count;
} MrSlice;

/* `memory` is its part of the workspace's. */
MrSorter *mr_sorter_new (MrWorkspace *workspace, gsize memory, GError **error);
void mr_sorter_free (MrSorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSorter, mr_sorter_free)

/* Copies the records, whose keys and payloads are padded (mr_text_empty is). No key may be the start of
 * another, which holds for those of keys.h and for keys of one size; with empty keys the sequence numbers
 * alone give the order. Records that agree in both come out in any order. */
gboolean mr_sorter_add (MrSorter *sorter, const MrRecord *records, guint32 count, GError **error);

/* The same for keys and payloads that are numbered from `first` on. */
gboolean mr_sorter_add_rows (MrSorter *sorter, const MrText *keys, const MrText *payloads, guint32 count,
                             guint64 first, MrArena *arena, GError **error);

gboolean mr_sorter_finish (MrSorter *sorter, GError **error);

/* How many records were added. */
guint64 mr_sorter_count (const MrSorter *sorter);

/* All the records if they are in memory, where they last as long as the sorter; otherwise none. */
MrSlice mr_sorter_held (const MrSorter *sorter);

/* The next records: at most `most`, fewer if they are large, and none at the end. */
gboolean mr_sorter_read (MrSorter *sorter, guint32 most, MrArena *arena, MrSlice *slice, GError **error);

/* A slice's records, or only their payloads. All is padded. */
MrRecord *mr_slice_records (MrSlice slice, MrArena *arena);
MrText *mr_slice_payloads (MrSlice slice, MrArena *arena);
