/* The first rows of a file as text, from which a reader proposes its columns. */
#pragma once

#include "engine/run/proposal.h"
#include "formats/text/guess.h"

typedef struct MrSampleTable MrSampleTable;

/* `schema` has the names. It and the style outlive the result. */
MrSampleTable *mr_sample_table_new (const MrSchema *schema, const MrCellSyntax *style, gboolean likes_comma);
void mr_sample_table_free (MrSampleTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSampleTable, mr_sample_table_free)

/* For the batches that are added, which must last as long as the table. */
MrArena *mr_sample_table_arena (const MrSampleTable *table);

/* TRUE for each column. */
const gboolean *mr_sample_table_needed (const MrSampleTable *table);

/* The rows that it still wants, which is none once it is large enough. */
guint32 mr_sample_table_room (const MrSampleTable *table);

/* Takes those of `rows` that have no fault from string columns. `count` is that of all the batch's records.
 */
void mr_sample_table_add (MrSampleTable *table, const MrColumn *columns, guint32 count, MrRows rows,
                          const MrFaults *faults);

/* Whether the names look like the values below them, so that the file has no header. */
gboolean mr_sample_table_lacks_header (const MrSampleTable *table);

void mr_sample_table_propose (const MrSampleTable *table, MrProposal *proposal);

/* Adds a column of the type that the cells have. */
MrProposedColumn *mr_propose_from_cells (MrProposal *proposal, const char *name, const MrText *cells,
                                         guint32 count, const MrCellSyntax *style, gboolean likes_comma);

/* A name like `wanted` that expressions can use, and that is not among `taken`, which may be NULL. */
char *mr_propose_name (const char *wanted, GHashTable *taken);
