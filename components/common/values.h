/* For sources that make their few rows a value at a time. */
#pragma once

#include "engine/run/component.h"

typedef struct {
  const char *name;
  MrType type;
} MrNamedType;

/* In bind: gives the main output those columns. */
void mr_declare_columns (MrStep *step, const MrNamedType *columns, guint count);

/* In a stage: emits the batch's rows on the main output, with `width` values for each. They are copied. */
void mr_give_values (MrTask *task, const MrBatch *batch, const MrNamedType *columns, guint width,
                     const MrValue *values);

/* Null for NULL. The text is borrowed, and not padded. */
static inline MrValue
mr_text_value (const char *text)
{
  return (MrValue){ .type = MR_TYPE_STRING, .null = !text, .text = mr_text_of (text ? text : "") };
}

static inline MrValue
mr_whole_value (MrType type, gint64 number)
{
  return (MrValue){ .type = type, .integer = number };
}
