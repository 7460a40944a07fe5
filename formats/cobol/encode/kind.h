/* One type of record, with the types that are nested in it. Private to the encoder. */
#pragma once

#include "formats/cobol/decode/decoder.h"
#include "formats/cobol/encode/encoder.h"
#include "formats/cobol/encode/plan.h"

typedef struct {
  const MrEncoderOptions *options;
  const MrItem *type;
  MrPlan *plan;
  MrDecoder *decoder; /* NULL unless an area in it has rules */
  GPtrArray *children;
  /* A struct of the plan's columns, then a list for each child, and last in a child any type column. */
  MrField *field;
} MrKind;

MrKind *mr_kind_new (const MrEncoderOptions *options, const MrItem *type, GError **error);
void mr_kind_free (MrKind *kind);

/* `matched` has a field for each member of kind->field. */
gboolean mr_kind_bind (MrKind *kind, MrField *const *matched, GTimeZone *zone, GError **error);

/* The records that some rows give. */
typedef struct MrBrood MrBrood;
struct MrBrood {
  const MrKind *kind;
  MrText *records;
  MrFault *faults;   /* for each row, with no reason if it is good; NULL if all are */
  guint8 *misread;   /* with `faults`: only the rules are against the row */
  MrBrood *children; /* for each child of the kind */
  guint32 *starts;   /* of a child: where the rows of each parent start, and where the last end */
  guint32 total;     /* records, with all those under them */
};

/* `named` is NULL, or has for each row the type that it must be read as. */
MrBrood mr_kind_write (const MrKind *kind, const MrColumn *columns, const guint32 *rows, guint32 count,
                       const MrItem *const *named, MrPosition position, MrArena *arena);

/* Appends the record of a good row, and those nested in it. */
void mr_brood_append (const MrBrood *brood, guint32 index, guint32 row, MrEncoded *encoded);
