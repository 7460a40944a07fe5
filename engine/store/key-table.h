/* Gives each different key the next number from 0, so that what belongs to it can be kept in plain arrays.
 *
 * Keys are any padded byte strings, such as those of keys.h, and come a batch at a time: all are hashed
 * before the first is looked for, which hides the wait for memory. One thread adds at a time. While none
 * does, any number may find. */
#pragma once

#include "engine/data/column.h"

typedef struct MrKeyTable MrKeyTable;

/* It starts small, and never holds more than `memory`, also while it grows. A key of up to 11 bytes takes 20
 * to 45 bytes, and a longer one its own size and 4 more on top. Whole numbers that lie close take less. */
MrKeyTable *mr_key_table_new (gsize memory);
void mr_key_table_free (MrKeyTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrKeyTable, mr_key_table_free)

/* Changes the memory that it may grow to, for a caller whose own arrays share a budget with it. */
void mr_key_table_limit (MrKeyTable *table, gsize memory);

/* Sets `numbers[i]` for `keys[i]`, and copies the keys that are new: those whose number is the count so far.
 * Gives how many it did, which is less than `count` only if the table is full. */
guint32 mr_key_table_add (MrKeyTable *table, const MrText *keys, guint32 count, guint32 *numbers);

/* The same, but a key that is not there gets MR_NO_ROW. */
void mr_key_table_find (const MrKeyTable *table, const MrText *keys, guint32 count, guint32 *numbers);

guint32 mr_key_table_count (const MrKeyTable *table);

/* The memory that it holds. */
gsize mr_key_table_size (const MrKeyTable *table);
