/* Small things that many functions need: values to give back, and the code that they share. */
#pragma once

#include "engine/data/calendar-fields.h"
#include "engine/expr/library/operators.h"
#include "engine/expr/objects/cell.h"

#define MR_NULL ((MrValue){ .null = TRUE })

static inline MrValue
mr_text_value (MrText text)
{
  return (MrValue){ .type = MR_TYPE_STRING, .text = text };
}

static inline MrValue
mr_whole_value (MrType type, gint64 integer)
{
  return (MrValue){ .type = type, .integer = integer };
}

/* A C string as text that a column can hold. */
static inline MrText
mr_call_text (MrCall *call, const char *string)
{
  return mr_text_copy (mr_text_of (string), call->arena);
}

/* Argument `i`, or `otherwise` if the call has no such argument or it is null. */
#define MR_TEXT_OR(i, otherwise) (call->n_args > (i) && !MR_IS_NULL (i) ? MR_TEXT (i) : (otherwise))
#define MR_INT_OR(i, otherwise) (call->n_args > (i) && !MR_IS_NULL (i) ? MR_INT (i) : (otherwise))
#define MR_FLAG_OR(i, otherwise) (call->n_args > (i) ? MR_FLAG (i) : (otherwise))

/* The place of `text` among names that end in NULL, or -1. */
static inline int
mr_text_among (MrText text, const char *const *names)
{
  for (int i = 0; names[i]; i++)
    if (mr_text_equal (text, mr_text_of (names[i])))
      return i;
  return -1;
}

static inline gboolean
mr_value_is (MrValue value, const MrClass *class)
{
  return !value.null && value.type == MR_TYPE_OBJECT && mr_kind_description (value.object->kind) == class;
}

/* Among the environment's properties, what the names of the context's start with. */
#define MR_CONTEXT_PROPERTY "context "

/* A path that can be opened, to be freed. */
char *mr_call_path (MrCall *call, MrText path);

/* For a class whose instances are equal if they are written alike. */
gboolean mr_same_text (MrCall *call, MrObject *a, MrObject *b);
gint32 mr_hash_of_text (MrCall *call, MrObject *object);
#define MR_SAME_AS_TEXT .equals = mr_same_text, .hash = mr_hash_of_text

/* An object that is its name, such as a charset or a path. */
typedef struct {
  MrObject object;
  MrCell text;
} MrWord;

void mr_word_clear (MrObject *object);
void mr_word_describe (MrCall *call, MrObject *object, MrBuilder *text);
#define MR_WORD_CLASS                                                                                        \
  .size = sizeof (MrWord), .immutable = TRUE, .clear = mr_word_clear, .describe = mr_word_describe,          \
  MR_SAME_AS_TEXT

/* The class's instances start with an MrWord. */
MrValue mr_word_new (MrCall *call, const MrClass *class, MrText text);

/* One of the class of the call's result. */
static inline MrValue
mr_word_value (MrCall *call, MrText text)
{
  return mr_word_new (call, mr_kind_description (call->kind), text);
}

/* As mr_cell_peek() gives it. */
static inline MrText
mr_word_text (const MrObject *object)
{
  MrValue value = mr_cell_peek (&((const MrWord *) object)->text);

  return value.null ? mr_text_empty : value.text;
}

/* Gives every row the function's `word`, as a string or as an object. */
void mr_give_word (MrCall *call);

/* string.c */
MrText mr_call_substring (MrCall *call, MrText text, gint64 begin, gint64 end);
/* As indexOf() and lastIndexOf(). */
gint64 mr_call_index_of (MrCall *call, MrText text, MrText wanted, gint64 from);
gint64 mr_call_last_index_of (MrCall *call, MrText text, MrText wanted, gint64 from);
MrText mr_call_replace (MrCall *call, MrText text, MrText wanted, MrText replacement);
MrText mr_call_char_text (MrCall *call, gunichar c);
/* Filled up to `length`, with spaces if the filler is empty. It is never cut. */
MrText mr_call_pad (MrCall *call, MrText text, gint64 length, MrText filler, gboolean at_right);

/* case.c: the variant is 'a' for upper case and 'A' for lower. */
void mr_change_case (MrCall *call);
gboolean mr_char_is_letter_or_digit (gunichar c);
int mr_compare_ignoring_case (MrText a, MrText b);

/* characters.c: the form is NFD, NFC, NFKD or NFKC. */
MrText mr_call_normalize (MrCall *call, MrText text, MrText form);

/* regex.c: String.replaceAll(), or with a variant of FALSE replaceFirst(), for the current row. */
MrText mr_call_replace_matches (MrCall *call);

/* boxed.c */
MrValue mr_call_parse (MrCall *call, MrType type, MrText text);
gint64 mr_call_parse_radix (MrCall *call, MrText text, gint64 radix);
/* As Integer.decode(): 0x, # and 0 name a radix. */
gint64 mr_call_decode (MrCall *call, MrText text);

/* math.c */
void mr_of_real (MrCall *call);
gint64 mr_call_round (MrCall *call, double x, MrType type);

/* random.c: repeatable if the frame has dice, and otherwise fit for secrets. */
guint64 mr_call_random_bits (MrCall *call);
double mr_call_random_fraction (MrCall *call);
#define MR_RANDOM .effects = MR_EXPR_READS_STATE, .flags = MR_FUNCTION_EACH_ROW

/* date.c */
gint64 mr_call_now (void);
gint64 mr_call_from_millis (MrCall *call, gint64 millis);
/* These fail the row where the calendar's function gives FALSE. */
gint64 mr_call_settle (MrCall *call, MrCalendar *calendar);
gint64 mr_call_add_time (MrCall *call, gint64 timestamp, GTimeZone *zone, MrTimeStep step, gint64 count);
/* Formats argument `i` of every row, which is a date or a timestamp. */
void mr_call_format_dates (MrCall *call, guint i, const MrSpelling *spelling);
MrText mr_call_format_date (MrCall *call, MrValue date, const MrSpelling *spelling);
/* A failure is a ParseException, or else one of `wrapper`, whose message is `prefix` and that of Java's. */
gint64 mr_call_parse_date (MrCall *call, MrText text, const MrSpelling *spelling, const char *wrapper,
                           const char *prefix);

/* calendar.c: sets the year, month, day, hour, minute and second from the arguments that start at `first`. */
void mr_call_set_fields (MrCall *call, MrCalendar *calendar, guint first);

/* time/text.c: a pattern of DateTimeFormatter's. NULL if it is wrong, which fails the row. */
const MrDatePattern *mr_call_time_pattern (MrCall *call, MrText pattern);

/* time/moment.c: java.sql's Date and Timestamp serve wherever a Date is needed. */
gboolean mr_kind_is_sql_date (MrKind kind);
gint64 mr_sql_date_instant (const MrObject *date);

/* charset.c */
MrText mr_call_encode_text (MrCall *call, MrText text, MrText charset);
MrText mr_call_decode_bytes (MrCall *call, MrText bytes, MrText charset);
/* The name of argument `i`, a String or a Charset, or that of the default if there is none. */
MrText mr_call_charset (MrCall *call, guint i);
/* The part of argument `i` that the two after it give, as an offset and a count. */
MrText mr_call_part_of_bytes (MrCall *call, guint i);

/* digest.c */
MrText mr_call_digest (MrCall *call, GChecksumType type, MrText bytes);

/* biginteger.c: any other value stays as it is. */
MrValue mr_big_integer_as_decimal (MrValue value);
MrText mr_big_integer_in_radix (MrDecimal whole, int radix, MrArena *arena);

/* locale.c: a zone as TimeZone or as ZoneId finds it. It lasts until the next call. */
GTimeZone *mr_call_zone_of_id (MrCall *call, MrText id);
GTimeZone *mr_call_zone_named (MrCall *call, MrText name);
/* The Locale that is argument `i`, or NULL if that is none. */
const MrLocale *mr_call_locale (MrCall *call, guint i);
/* NULL if there is none, which fails the row. */
const MrLocale *mr_call_locale_named (MrCall *call, MrText tag);
/* Argument `i`, a TimeZone or a ZoneId. */
GTimeZone *mr_call_zone_argument (MrCall *call, guint i);
const char *mr_zone_id (GTimeZone *zone);
/* A TimeZone or a ZoneId, as the call wants. */
MrValue mr_zone_value (MrCall *call, GTimeZone *zone);
