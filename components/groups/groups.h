/* Groups in memory: for each, its packed key columns and a row of states, which the functions of fold.h keep.
 * A group can be saved as a byte string and restored, for spilling. */
#pragma once

#include "engine/store/record.h"

/* The part of a state that has no fixed size. */
typedef struct {
  gsize size, capacity;
  char data[]; /* padded, and aligned to 8 */
} MrBlob;

/* How a row of states is laid out. A new group's are all zero. */
typedef struct {
  gsize size;           /* a multiple of 8 */
  GArray *blob_offsets; /* of gsize: where the row has an MrBlob pointer */
} MrStateLayout;

/* The owner provides both arrays, with room for all the groups that it adds. */
typedef struct {
  const MrStateLayout *layout;
  char *states;
  MrText *heads; /* the key columns, as they were first spelled */
  guint32 count;
  MrArena *heap;   /* for heads and blobs */
  gsize heap_used; /* blobs that were outgrown included */
} MrGroups;

/* No groups, and room for `room`. Everything is in the arena. */
MrGroups mr_groups_new (const MrStateLayout *layout, guint32 room, MrArena *arena);

/* Adds a group for each head, which is copied. */
void mr_groups_add (MrGroups *groups, const MrText *heads, guint32 count);

/* The memory that they take. */
gsize mr_groups_size (const MrGroups *groups);

/* Makes `*blob`, which may be NULL, `size` bytes long and keeps its first `kept`. Gives its data. */
char *mr_groups_resize (MrGroups *groups, MrBlob **blob, gsize kept, gsize size);

MrText mr_groups_save (const MrGroups *groups, guint32 group, MrArena *arena);

/* Adds a copy of a saved group. */
void mr_groups_restore (MrGroups *groups, MrText saved);
