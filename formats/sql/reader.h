/* A database's text to a typed column. */
#pragma once

#include "formats/sql/driver.h"
#include "formats/text/cell-reader.h"

typedef struct {
  gboolean is_lenient;    /* what does not fit is cut, as JDBC does */
  GTimeZone *zone;        /* the job's; NULL for UTC */
  GTimeZone *stored_zone; /* that of columns without one */
} MrSqlConversion;

typedef struct MrSqlReader MrSqlReader;

/* The field that holds the column's values as they are. */
MrField *mr_sql_field_of (const MrSqlColumn *column, const char *name);

/* `source` is what the text comes from. Of `syntax`, which may be NULL, only `trim` and `fallback` count. The
 * result may be shared between threads. */
MrSqlReader *mr_sql_reader_new (const MrField *field, const MrSqlColumn *source, const MrCellSyntax *syntax,
                                MrSqlConversion conversion, GError **error);
void mr_sql_reader_free (MrSqlReader *reader);

/* As mr_cell_reader_read(). */
MrColumn mr_sql_reader_read (const MrSqlReader *reader, const MrColumn *cells, MrRows rows, MrArena *arena,
                             MrFaults *faults);

/* Timestamps as the dates that they have in the job's zone. Unless lenient, a time of day is a fault. */
MrColumn mr_sql_dates_of (const MrColumn *timestamps, MrRows rows, const char *name,
                          const MrSqlConversion *conversion, MrArena *arena, MrFaults *faults);
