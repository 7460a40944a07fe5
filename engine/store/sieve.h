/* Brings rows with equal keys together, in bounded memory.
 *
 * Keys are numbered while there is room for them. From the first that finds none the sieve is closed, and it
 * only knows the keys that it has. The caller defers the rows of the others, and reads them back in the end,
 * key by key. So, if keys come in input order, every numbered key was seen before every deferred one.
 *
 * Number, close and forget one call at a time, while any threads defer. Then finish, and read. */
#pragma once

#include "engine/store/key-table.h"
#include "engine/store/sorter.h"

typedef struct MrSieve MrSieve;

/* Deferred records, by key and then by sequence number. */
typedef struct {
  const MrRecord *records;
  const guint8 *firsts; /* 1 for the first record of its key */
  guint32 count;
} MrSifted;

/* The numbered keys may take `key_memory`, and the deferred rows `row_memory`. */
MrSieve *mr_sieve_new (MrWorkspace *workspace, gsize key_memory, gsize row_memory, GError **error);
void mr_sieve_free (MrSieve *sieve);

/* Sets each key's number, as mr_key_table_add() does, or MR_NO_ROW where the row must be deferred. */
void mr_sieve_number (MrSieve *sieve, const MrText *keys, guint32 count, guint32 *numbers);

/* How many keys have been numbered. */
guint32 mr_sieve_count (const MrSieve *sieve);

/* Leaves `taken` of the keys' memory to the caller. Gives how much neither has then, which may be negative.
 */
gint64 mr_sieve_share (MrSieve *sieve, gsize taken);

void mr_sieve_close (MrSieve *sieve);
gboolean mr_sieve_is_closed (const MrSieve *sieve);

/* Closes it and frees the keys' memory. Every row must be deferred from now on. */
void mr_sieve_forget (MrSieve *sieve);

/* As mr_sorter_add(). */
gboolean mr_sieve_defer (MrSieve *sieve, const MrRecord *records, guint32 count, GError **error);

/* Forgets the keys, and sorts what was deferred. */
gboolean mr_sieve_finish (MrSieve *sieve, GError **error);

/* At most `most` records, in the arena, and none at the end. */
gboolean mr_sieve_read (MrSieve *sieve, guint32 most, MrArena *arena, MrSifted *sifted, GError **error);
