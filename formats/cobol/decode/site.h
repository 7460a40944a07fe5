/* Where a decoder is in many records at once.
 *
 * A pass is the decoding of one run of records. A site is a dense set of rows at one place of the layout: the
 * records of a type, those of them in which a branch applies, or the entries of a table. For every row,
 * `bases[row] + item->offset` is where an item of that place lies. What is wrong with a row is blamed on its
 * site, and ends up with the record, or with the REDEFINES branch that is only being tried. */
#pragma once

#include "engine/data/rows.h"
#include "engine/expr/env.h"
#include "formats/cobol/decode/kernels.h"
#include "formats/cobol/decode/walk.h"

/* Where a record may end before its layout does. */
typedef enum {
  MR_ENDS_IN_TEXT, /* variable records */
  MR_ENDS_NOWHERE, /* fixed records */
  MR_ENDS_PADDED,  /* lines of text: what is missing is spaces */
} MrEnding;

/* The first three say no more until they are explained, since most are never read. */
typedef enum { MR_TROUBLE_NONE, MR_TROUBLE_CELL, MR_TROUBLE_CUT, MR_TROUBLE_SAID } MrTroubleKind;

typedef struct {
  MrTroubleKind kind;
  guint32 byte; /* from the start of the record, with its prefix */
  const MrItem *item;
  const MrItem *area; /* set if this is why the first branch of an area does not fit, and no other does */
  union {
    const guint8 *cell;
    const char *reason;
  };
} MrTrouble;

/* Keeps for each row the trouble that is earliest in the record, whatever order they are found in. */
typedef struct {
  MrTrouble *troubles; /* NULL while there is none */
  guint32 count;
} MrVerdicts;

typedef enum { MR_ODD_NEVER_SET, MR_ODD_BLANK_BINARY, MR_ODD_INVALID, MR_N_ODDITIES } MrOddity;

/* Cells that make no bad row, but that a user should hear of. */
typedef struct {
  guint item; /* its id */
  MrOddity oddity;
  guint32 count;
} MrOddCells;

typedef struct {
  const MrWalker *walker;
  const MrText *records;
  guint32 count;
  guint32 prefix;
  MrEnding ending;
  guint32 fixed_size; /* what every record must have, or 0 */
  gboolean starts_file, ends_file;
  MrEnv *env;
  MrArena *arena;

  /* The rest starts zeroed. */
  MrVerdicts verdicts;
  MrOddCells *tallies;
  guint32 n_tallies;
  guint8 *tallied; /* NULL, or for each record whether it was decoded before and must not count again */
  MrTrail trail;
  const struct MrRule ***matches; /* see mr_rules_sort() */
} MrPass;

typedef struct MrSite MrSite;
struct MrSite {
  MrPass *pass;
  guint32 count;
  const MrBase *bases;
  const guint32 *records; /* of the pass */
  const guint32 *spans;   /* each row's next span; NULL if nothing here varies */
  gint64 room;            /* every row has the bytes before this offset */
  gsize longest;          /* no row has a longer record */

  const MrSite *outer;
  const guint32 *outer_rows; /* NULL for the same rows */
  const MrItem *table;       /* set where the rows are made from its entries */
  MrVerdicts *verdicts;      /* set where the rows' troubles are kept */
  gboolean trying;           /* in a branch that may not apply */
  gboolean silent;           /* nothing is tallied */
};

/* The starts of some records. With `record`, they are walked as that 01 level. */
MrSite *mr_site_new (MrPass *pass, const MrItem *record, MrRows records);

/* Some of the rows. */
MrSite *mr_site_pick (const MrSite *site, MrRows rows);

/* The same rows, with troubles kept apart in `verdicts`. */
MrSite *mr_site_try (const MrSite *site);

/* From the start of a group or entry that varies, to its first child. */
MrSite *mr_site_enter (const MrSite *site);

/* From the start of an item that varies, to what follows it. */
MrSite *mr_site_pass (const MrSite *site, const MrItem *item);

/* From the start of a table to its entries. Those of row N are from offsets[N] to before offsets[N + 1]. */
MrSite *mr_site_entries (const MrSite *site, const MrItem *table, guint32 *offsets);

/* The same rows at an item that is in no table or in one that the site is in. */
MrSite *mr_site_reach (const MrSite *site, const MrItem *item);

/* Where something at a written offset truly is, from the start of the row's record with its prefix. */
static inline gint64
mr_site_byte (const MrSite *site, guint32 row, guint32 offset)
{
  return (const char *) site->bases[row] - site->pass->records[site->records[row]].data + offset;
}

/* How many bytes the row's record has from a written offset on. It may be negative. */
static inline gint64
mr_site_left (const MrSite *site, guint32 row, guint32 offset)
{
  return (gint64) site->pass->records[site->records[row]].size - mr_site_byte (site, row, offset);
}

void mr_site_blame (const MrSite *site, guint32 row, MrTrouble trouble);

/* Whether the row's odd cells are to be counted. Those that are go to mr_site_tally(). */
static inline gboolean
mr_site_counts (const MrSite *site, guint32 row)
{
  return !site->pass->tallied || !site->pass->tallied[site->records[row]];
}

void mr_site_tally (const MrSite *site, const MrItem *item, MrOddity oddity, guint32 count);

static inline MrTrouble
mr_trouble_said (const MrItem *item, gint64 byte, const char *reason)
{
  return (MrTrouble){ MR_TROUBLE_SAID, (guint32) byte, item, .reason = reason };
}

/* NULL for a good row. */
static inline const MrTrouble *
mr_verdicts_get (const MrVerdicts *verdicts, guint32 row)
{
  return verdicts->troubles && verdicts->troubles[row].kind ? &verdicts->troubles[row] : NULL;
}

void mr_pass_blame (MrPass *pass, guint32 record, MrTrouble trouble);

/* A record without its prefix. */
MrText mr_pass_body (const MrPass *pass, guint32 record);

/* Why a record is bad and what may be the cause, in whole sentences. */
const char *mr_pass_explain (const MrPass *pass, guint32 record, const MrTrouble *trouble);
