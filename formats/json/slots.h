/* The columns of one batch while the JSON reader fills them, a row at a time. Private to the reader.
 *
 * A table is a set of columns that have the same rows: those of the batch, the entries of a list, or the
 * members of a variant. Values always go to the last row of their table. */
#pragma once

#include "formats/json/shape.h"

/* What a row of a slot holds. The first two are also what a column's `nulls` say. */
enum { MR_JSON_VALUE, MR_JSON_ABSENT, MR_JSON_NULL };

/* Which values the kernel may store by itself. */
typedef enum {
  MR_JSON_TAKES_NONE,
  MR_JSON_TAKES_TEXT,
  MR_JSON_TAKES_WHOLE,
  MR_JSON_TAKES_FRACTION
} MrJsonTakes;

typedef struct MrJsonSlot MrJsonSlot;

typedef struct {
  guint32 count, capacity;
  MrJsonSlot *first; /* and so on by `next_in_table` */
} MrJsonTable;

/* What came next the last time: the bytes up to a value, such as `, "name": `, and whose value it was. */
typedef struct {
  MrJsonSlot *slot;
  MrText lead;
  const MrJsonShape *after; /* the field whose value it follows, or NULL */
} MrJsonGuess;

struct MrJsonSlot {
  /* All that the kernel reads comes first. */
  MrJsonGuess next; /* after this slot's value */
  MrJsonTable *table;
  guint8 *states;
  guint8 takes;
  guint8 mandatory;      /* 1 unless it is a variant */
  guint8 most_digits;    /* before the point */
  guint8 least_fraction; /* digits after the point; the most are the column's scale */
  guint8 longest;        /* in digits, of the numbers that the kernel took */
  MrColumn column;

  const MrJsonShape *shape;
  MrJsonSlot *next_in_table;
  MrJsonGuess first;   /* after a struct's opening brace */
  MrJsonGuess second;  /* after a first key that was passed over */
  MrJsonSlot *members; /* NULL until the struct or list first has a value */
  MrJsonTable *inner;  /* of the members */
};

static inline guint8 *
mr_json_slot_state (const MrJsonSlot *slot)
{
  return &slot->states[slot->table->count - 1];
}

/* The struct that stands for a whole row, with room for `n_rows`. */
MrJsonSlot *mr_json_slots_new (const MrJsonShape *shape, guint32 n_rows, MrArena *arena);

/* Adds a row in which every value is absent. */
void mr_json_table_add_row (MrJsonTable *table, MrArena *arena);

/* Gives a struct or list a value, as yet with no member or entry. An entry is a row added to `inner`. */
void mr_json_slot_open (MrJsonSlot *slot, MrArena *arena);

void mr_json_slot_set (MrJsonSlot *slot, const MrValue *value, MrArena *arena);

/* Makes the value absent again, with all that it holds. */
void mr_json_slot_forget (MrJsonSlot *slot);

/* The finished column. The slot cannot be used afterwards. */
MrColumn mr_json_slot_finish (MrJsonSlot *slot, MrArena *arena);
