/* A typed column to the values of a parameter. */
#pragma once

#include "formats/sql/reader.h"

typedef struct MrSqlBinder MrSqlBinder;

/* `target` is the table's column, or NULL. The result may be shared between threads. */
MrSqlBinder *mr_sql_binder_new (const MrField *field, const MrSqlColumn *target, MrSqlConversion conversion);
void mr_sql_binder_free (MrSqlBinder *binder);

/* Unless lenient, a value that the target would round or cut is a fault. */
MrSqlValues mr_sql_bind (const MrSqlBinder *binder, const MrColumn *column, MrRows rows, MrArena *arena,
                         MrFaults *faults);

/* Folds a row's value into `hash`, so that values which a database may take for equal give the same. */
guint64 mr_sql_hash (guint64 hash, const MrSqlValues *values, guint32 row);
