/* java.util.Arrays, java.util.Collections and System.arraycopy(). */
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"

#define ARRAY(i) MR_OBJECT (MrArray, i)
#define LIST MR_OBJECT (MrList, 0)
#define COLLECTION MR_OBJECT (MrObject, 0)

enum { REVERSED = 1, IGNORES_CASE = 2 };

typedef struct {
  MrObject object;
  gint64 how;
} Comparator;

static const MrClass comparator_class = { "java.util", "Comparator", .size = sizeof (Comparator),
                                          .immutable = TRUE };

/* As the variant says, after what the instance does if there is one. */
static Comparator *
comparator_new (MrCall *call)
{
  Comparator *comparator = mr_object_new (call, &comparator_class);

  comparator->how = call->function->variant ^ (call->n_args ? MR_OBJECT (Comparator, 0)->how : 0);
  return comparator;
}

guint
mr_comparator_manner (const MrObject *comparator)
{
  return (guint) ((const Comparator *) comparator)->how;
}

int
mr_compare_in_manner (MrCall *call, guint manner, MrValue x, MrValue y)
{
  MrValue a = manner & REVERSED ? y : x, b = manner & REVERSED ? x : y;

  if (manner & IGNORES_CASE && a.type == MR_TYPE_STRING && b.type == MR_TYPE_STRING)
    return mr_compare_ignoring_case (a.text, b.text);
  return mr_value_compare (call, a, b);
}

/* By argument 1 if there is one, and else in the natural order. */
static int
compare_cells (gconstpointer x, gconstpointer y, gpointer data)
{
  MrCall *call = data;
  guint manner = call->n_args > 1 && !MR_IS_NULL (1) ? mr_comparator_manner (MR_OBJECT (MrObject, 1)) : 0;

  return mr_call_has_failed (call) ? 0
                                   : mr_compare_in_manner (call, manner, mr_cell_peek (x), mr_cell_peek (y));
}

static int
compare_bytes (gconstpointer a, gconstpointer b)
{
  return *(const gint8 *) a - *(const gint8 *) b;
}

static void
sort_cells (MrCall *call, MrCell *cells, gsize count)
{
  if (count > 1)
    g_qsort_with_data (cells, (int) count, sizeof *cells, compare_cells, call);
}

static void
sort_array (MrCall *call, MrArray *array)
{
  if (array->object.kind != MR_KIND_BYTE_ARRAY)
    sort_cells (call, array->cells, array->length);
  else if (array->length)
    qsort (array->bytes, array->length, 1, compare_bytes);
}

static gboolean
is_array (MrValue value)
{
  return !value.null && mr_kind_is_array (mr_value_kind (&value));
}

enum { MOST_DEPTH = 32 };

/* To `depth` levels of arrays within it. */
static void
describe_array (MrCall *call, MrValue value, guint depth, MrBuilder *text)
{
  if (!is_array (value) || depth == 0 || text->too_long) {
    mr_value_describe (call, value, text);
    return;
  }

  const MrArray *array = (MrArray *) value.object;
  mr_builder_add_char (text, '[');
  for (gsize i = 0; i < array->length; i++) {
    mr_builder_repeat (text, mr_text_of (", "), i > 0);
    describe_array (call, mr_array_peek (array, i), depth - 1, text);
  }
  mr_builder_add_char (text, ']');
}

static MrText
described (MrCall *call)
{
  MrBuilder text = { .arena = call->arena };

  describe_array (call, MR_VALUE (0), call->function->variant, &text);
  return mr_call_finish (call, &text);
}

static gboolean
arrays_equal (MrCall *call)
{
  if (MR_IS_NULL (0) || MR_IS_NULL (1))
    return MR_IS_NULL (0) && MR_IS_NULL (1);
  for (gsize i = 0; i < ARRAY (0)->length && ARRAY (0)->length == ARRAY (1)->length; i++)
    if (!mr_value_equals (call, mr_array_peek (ARRAY (0), i), mr_array_peek (ARRAY (1), i)))
      return FALSE;
  return ARRAY (0)->length == ARRAY (1)->length;
}

static void
fill_array (MrCall *call, MrArray *array)
{
  for (gsize i = 0; i < array->length && !mr_call_has_failed (call); i++)
    mr_array_set (call, array, i, MR_VALUE (1));
}

static gint64
searched (MrCall *call, const MrArray *array)
{
  gint64 low = 0, high = (gint64) array->length - 1;

  while (low <= high) {
    gint64 middle = (low + high) / 2;
    int order = mr_value_compare (call, mr_array_peek (array, middle), MR_VALUE (1));

    if (order == 0)
      return middle;
    if (order < 0)
      low = middle + 1;
    else
      high = middle - 1;
  }
  return -(low + 1);
}

static void
copy_between (MrCall *call, const MrArray *from, gint64 start, MrArray *to, gint64 place, gint64 count)
{
  if (start < 0 || place < 0 || count < 0 || start + count > (gint64) from->length
      || place + count > (gint64) to->length)
    mr_call_throw (call, "ArrayIndexOutOfBoundsException", "arraycopy: the part is out of bounds");
  for (gint64 done = 0; done < count && !mr_call_has_failed (call); done++) {
    gint64 i = place > start ? count - 1 - done : done;

    mr_array_set (call, to, place + i, mr_array_peek (from, start + i));
  }
}

static MrArray *
array_of_arguments (MrCall *call)
{
  MrArray *array = mr_array_new (call, MR_KIND_DIMENSION + MR_TYPE_OBJECT, call->n_args);

  for (guint i = 0; i < array->length; i++)
    mr_array_set (call, array, i, MR_VALUE (i));
  return array;
}

static void
swap_cells (MrCell *a, MrCell *b)
{
  MrCell kept = *a;

  *a = *b;
  *b = kept;
}

static void
sort_list (MrCall *call, MrList *list)
{
  if (mr_list_is_open (call, list))
    sort_cells (call, list->cells, list->length);
}

static void
reverse_list (MrCall *call, MrList *list)
{
  for (gsize i = 0; i < list->length / 2 && mr_list_is_open (call, list); i++)
    swap_cells (&list->cells[i], &list->cells[list->length - 1 - i]);
}

static void
shuffle_list (MrCall *call, MrList *list)
{
  for (gsize i = list->length; i > 1 && mr_list_is_open (call, list); i--)
    swap_cells (&list->cells[i - 1], &list->cells[(gsize) (mr_call_random_fraction (call) * (double) i)]);
}

static void
swap_in_list (MrCall *call, MrList *list)
{
  if (mr_list_is_open (call, list)
      && mr_call_has_index (call, "IndexOutOfBoundsException", MR_INT (1), (gint64) list->length)
      && mr_call_has_index (call, "IndexOutOfBoundsException", MR_INT (2), (gint64) list->length))
    swap_cells (&list->cells[MR_INT (1)], &list->cells[MR_INT (2)]);
}

/* The greatest, or with a variant of -1 the least. */
static MrValue
extreme (MrCall *call)
{
  MrValue best = MR_NULL;

  if (mr_collection_size (COLLECTION) == 0)
    mr_call_throw (call, "NoSuchElementException", "%s", "");
  MR_EACH_ELEMENT (value, COLLECTION)
  if (value_cursor.index == 1 || mr_value_compare (call, value, best) * call->function->variant > 0)
    best = value;
  return mr_value_copy (&best, call->arena);
}

static gint64
occurrences (MrCall *call)
{
  gint64 count = 0;

  MR_EACH_ELEMENT (value, COLLECTION)
  count += mr_value_equals (call, MR_VALUE (1), value);
  return count;
}

static gboolean
added_arguments (MrCall *call)
{
  gboolean changed = FALSE;

  for (guint i = 1; i < call->n_args; i++)
    changed |= mr_collection_add (call, COLLECTION, MR_VALUE (i));
  return changed;
}

static MrList *
copies (MrCall *call)
{
  MrList *list = mr_list_on_array (call, mr_array_new (call, MR_KIND_DIMENSION + MR_TYPE_OBJECT, MR_INT (0)));

  fill_array (call, list->array);
  list->frozen = TRUE;
  return list;
}

/* String.format() with the elements of an array as its values. */
static MrText
formatted (MrCall *call, const MrArray *values)
{
  MrVector *args = mr_arena_array (call->arena, MrVector, values->length + 1);
  MrCall spread = *call;

  args[0] = call->args[0];
  for (gsize i = 0; i < values->length; i++) {
    MrValue value = mr_array_get (call, values, i);

    args[i + 1] = mr_vector_scalar (MR_TYPE_OBJECT, &value, call->arena);
  }
  spread.args = args;
  spread.n_args = values->length + 1;
  return mr_call_format (&spread, 0);
}

MR_VALUE_FUNCTION (list_of_values, mr_object_value (mr_list_on_array (call, array_of_arguments (call))))
MR_VALUE_FUNCTION (list_of_array, mr_object_value (mr_list_on_array (call, ARRAY (0))))
MR_FUNCTION (to_string, texts, described (call))
MR_FUNCTION (equals, flags, arrays_equal (call))
MR_VOID_FUNCTION (fill, fill_array (call, ARRAY (0)))
MR_VOID_FUNCTION (sort, sort_array (call, ARRAY (0)))
MR_FUNCTION (search, ints, searched (call, ARRAY (0)))
MR_VOID_FUNCTION (copy, copy_between (call, ARRAY (0), MR_INT (1), ARRAY (2), MR_INT (3), MR_INT (4)))
MR_FUNCTION (format, texts, formatted (call, ARRAY (1)))
MR_VOID_FUNCTION (sort_elements, sort_list (call, LIST))
MR_VOID_FUNCTION (reverse, reverse_list (call, LIST))
MR_VOID_FUNCTION (shuffle, shuffle_list (call, LIST))
MR_VOID_FUNCTION (swap, swap_in_list (call, LIST))
MR_VALUE_FUNCTION (find_extreme, extreme (call))
MR_FUNCTION (frequency, ints, occurrences (call))
MR_FUNCTION (add_values, flags, added_arguments (call))
MR_FUNCTION (add_array, flags,
             mr_collection_add_all (call, COLLECTION, &mr_list_on_array (call, ARRAY (1))->object))
MR_VALUE_FUNCTION (n_copies, mr_object_value (copies (call)))
MR_VALUE_FUNCTION (comparator, mr_object_value (comparator_new (call)))
MR_VALUE_FUNCTION (same, MR_VALUE (0))

const MrFunction mr_array_functions[] = {
  { "static List<E> Arrays.asList(E... values)", .run = list_of_values,
    .help = "A list of a fixed length, which changes with the array." },
  { "static List<E> Arrays.asList(E[] array)", .run = list_of_array, MR_VIEWS },
  { "static String Arrays.toString(E[]? array)", .run = to_string, .variant = 1, .help = "As `[1, 2]`." },
  { "static String Arrays.deepToString(E[]? array)", .run = to_string, .variant = MOST_DEPTH },
  { "static boolean Arrays.equals(E[]? a, V[]? b)", .run = equals,
    .help = "Whether they have equal elements." },
  { "static E[] Arrays.copyOf(E[] array, int length)", .run = mr_copy_array,
    .help = "A copy, cut or filled up with zeros or nulls." },
  { "static E[] Arrays.copyOfRange(E[] array, int from, int to)", .run = mr_copy_array },
  { "static void Arrays.fill(E[] array, E? value)", .run = fill, MR_MUTATES,
    .help = "Changes its elements." },
  { "static void Arrays.sort(E[] array)", .run = sort, MR_MUTATES },
  { "static void Arrays.sort(Object[] array, Comparator? order)", .run = sort, MR_MUTATES },
  { "static void System.arraycopy(E[] from, int start, V[] to, int place, int count)", .run = copy,
    .flags = MR_FUNCTION_MUTATES | MR_FUNCTION_VIEWS },
  { "static int Arrays.binarySearch(E[] sorted, E value)", .run = search,
    .help = "Where it is, or -1 less the place where it would be." },
  { "static String String.format(String format, Object[] values)", .run = format,
    .throws = "IllegalFormatException", .help = "With the elements as its values." },
  { "static void Collections.sort(List list)", .run = sort_elements, MR_MUTATES,
    .help = "Changes the order of its elements." },
  { "static void Collections.sort(List list, Comparator? order)", .run = sort_elements, MR_MUTATES },
  { "void List.sort(Comparator? order)", .run = sort_elements, MR_MUTATES },
  { "static void Collections.reverse(List list)", .run = reverse, MR_MUTATES },
  { "static void Collections.shuffle(List list)", .run = shuffle, MR_MUTATES,
    .effects = MR_EXPR_READS_STATE },
  { "static void Collections.swap(List list, int a, int b)", .run = swap, MR_MUTATES },
  { MR_DECLARES ("Comparator", comparator_class), .help = "The orders that need no code of their own." },
  { "static Comparator Comparator.naturalOrder()", .run = comparator },
  { "static Comparator Comparator.reverseOrder()", .run = comparator, .variant = REVERSED },
  { "static Comparator Collections.reverseOrder()", .run = comparator, .variant = REVERSED },
  { "static Comparator String.CASE_INSENSITIVE_ORDER", .run = comparator, .variant = IGNORES_CASE },
  { "Comparator Comparator.reversed()", .run = comparator, .variant = REVERSED },
  { "static E Collections.min(Collection<E> values)", .run = find_extreme, .variant = -1,
    .help = "The least and the greatest." },
  { "static E Collections.max(Collection<E> values)", .run = find_extreme, .variant = 1 },
  { "static int Collections.frequency(Collection values, Object? value)", .run = frequency,
    .help = "How many are equal to it." },
  { "static boolean Collections.addAll(Collection to, Object... values)", .run = add_values, MR_MUTATES,
    .help = "Adds each." },
  { "static boolean Collections.addAll(Collection to, E[] values)", .run = add_array, MR_MUTATES },
  { "static List<E> Collections.nCopies(int count, E? value)", .run = n_copies,
    .help = "A list that cannot be changed." },
  { "static List<E> Collections.unmodifiableList(List<E> list)", .run = same, MR_VIEWS,
    .help = "The same collection, which is not guarded." },
  { "static Set<E> Collections.unmodifiableSet(Set<E> set)", .run = same, MR_VIEWS },
  { "static Map<K, V> Collections.unmodifiableMap(Map<K, V> map)", .run = same, MR_VIEWS },
  { "static List<E> Collections.synchronizedList(List<E> list)", .run = same, MR_VIEWS },
  { "static Set<E> Collections.synchronizedSet(Set<E> set)", .run = same, MR_VIEWS },
  { "static Map<K, V> Collections.synchronizedMap(Map<K, V> map)", .run = same, MR_VIEWS },
  { 0 },
};
