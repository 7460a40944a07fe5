/* The types of expressions: those of columns, and a few that live only inside an expression. */
#pragma once

#include "engine/data/type.h"

/* An MrType, or one of the following. */
typedef guint MrKind;

enum {
  MR_KIND_NUMBER = MR_TYPE_OBJECT + 1, /* an object that is known to be a number */
  MR_KIND_NULL,                        /* of the literal */
  MR_KIND_VOID,
  MR_KIND_STRINGS,      /* String[], held as a view whose `data` is MrText[size] */
  MR_KIND_ROUNDING,     /* held as an MrRounding */
  MR_KIND_MATH_CONTEXT, /* held as MR_MATH_CONTEXT() */
  MR_KIND_DATE_FORMAT,  /* held as its pattern */
  MR_KIND_LOCALE,       /* only those that change nothing */
  MR_N_KINDS
};

#define MR_MATH_CONTEXT(digits, rounding) ((gint64) (digits) *8 + (rounding))

typedef struct {
  MrKind kind;
  gboolean primitive; /* int, as against Integer */
} MrJavaType;

/* By Java's name: `int`, `Integer`, `String[]`. FALSE if there is none. */
gboolean mr_java_type_find (const char *name, MrJavaType *type);
const char *mr_java_type_name (MrJavaType type);

/* The class that has its methods. */
const char *mr_kind_class (MrKind kind);

/* The type of the column that holds it. */
MrType mr_kind_holder (MrKind kind);

/* Primitive if `wanted` and if the kind can be. */
MrJavaType mr_java_type (MrKind kind, gboolean wanted);

/* Whether an Object can be this. */
static inline gboolean
mr_kind_is_value (MrKind kind)
{
  return kind <= MR_KIND_NULL && kind != MR_TYPE_STRUCT && kind != MR_TYPE_LIST;
}

static inline gboolean
mr_kind_is_object (MrKind kind)
{
  return kind == MR_TYPE_OBJECT || kind == MR_KIND_NUMBER;
}

/* What arithmetic takes: a number or a char. */
static inline gboolean
mr_kind_is_numeric (MrKind kind)
{
  return kind >= MR_TYPE_BYTE && kind <= MR_TYPE_CHAR;
}

static inline gboolean
mr_kind_is_integral (MrKind kind)
{
  return (kind >= MR_TYPE_BYTE && kind <= MR_TYPE_LONG) || kind == MR_TYPE_CHAR;
}

static inline gboolean
mr_kind_is_date (MrKind kind)
{
  return kind == MR_TYPE_DATE || kind == MR_TYPE_TIMESTAMP;
}
