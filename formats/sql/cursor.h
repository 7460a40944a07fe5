/* The rows of a query, as they come. If anything else needs the session before their end, the rest is set
 * aside in a spill file. Every call but the last is made with the session locked. */
#pragma once

#include "engine/data/column.h"
#include "engine/io/workspace.h"
#include "formats/sql/session.h"

typedef struct MrSqlCursor MrSqlCursor;

/* For MrSqlColumns, whose names it frees. */
GArray *mr_sql_columns_new (void);

/* The one that has the name: exactly, or else as the only one in any case and with _ for -. Or -1. */
int mr_sql_columns_find (const GArray *columns, const char *name);

/* mr_suggest() among their names. */
char *mr_sql_columns_suggest (const GArray *columns, const char *name);

/* `values` and `row` give the plan's parameters. The workspace outlives the result; it may be NULL if the
 * session stays locked until the cursor is closed. */
MrSqlCursor *mr_sql_cursor_open (MrSqlSession *session, const MrSqlPlan *plan, const MrSqlValues *values,
                                 guint32 row, MrWorkspace *workspace, GError **error);
void mr_sql_cursor_close (MrSqlCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSqlCursor, mr_sql_cursor_close)

const GArray *mr_sql_cursor_columns (const MrSqlCursor *cursor);

/* Rows as the driver gave them. */
typedef struct {
  guint32 count;
  guint width;
  const MrText *runs; /* of whole rows */
  guint32 n_runs;
} MrSqlRows;

/* At most `most`, and none at the end. They last as long as both the cursor and the arena. */
gboolean mr_sql_cursor_next (MrSqlCursor *cursor, guint32 most, MrArena *arena, MrSqlRows *rows,
                             GError **error);

/* A string column for each of the query's, on any thread. Its text may be any bytes. */
MrColumn *mr_sql_rows_split (const MrSqlRows *rows, MrArena *arena);
