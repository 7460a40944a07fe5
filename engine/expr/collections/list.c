/* Lists, queues and stacks, which are all one growing array. */
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/blocks.h"
#include "engine/expr/objects/heap.h"

enum { FIRST_CAPACITY = 8 };

void
mr_list_clear (MrObject *object)
{
  MrList *list = (MrList *) object;

  for (gsize i = 0; i < list->length && !list->array; i++)
    mr_cell_clear (&list->cells[i]);
  if (list->array)
    mr_object_unref (&list->array->object);
  mr_block_free (list->block, list->capacity * sizeof (MrCell));
}

static gboolean
list_equals (MrCall *call, MrObject *a, MrObject *b)
{
  const MrList *x = (MrList *) a, *y = (MrList *) b;

  for (gsize i = 0; i < x->length && x->length == y->length; i++)
    if (!mr_value_equals (call, mr_cell_peek (&x->cells[i]), mr_cell_peek (&y->cells[i])))
      return FALSE;
  return x->length == y->length;
}

static gint32
list_hash (MrCall *call, MrObject *list)
{
  guint32 hash = 1;

  MR_EACH_ELEMENT (value, list)
  hash = 31 * hash + (guint32) mr_value_hash (call, value);
  return (gint32) hash;
}

#define QUEUE .size = sizeof (MrList), .clear = mr_list_clear, .describe = mr_collection_describe
#define LIST QUEUE, .equals = list_equals, .hash = list_hash

static const MrClass array_list_class = { "java.util", "ArrayList", { "List" }, LIST };
static const MrClass list_class = { "java.util", "List", { "Collection" }, LIST },
                     queue_class = { "java.util", "Queue", .parents = { "Collection" } },
                     deque_class = { "java.util", "Deque", .parents = { "Queue" } },
                     linked_class = { "java.util", "LinkedList", { "List", "Deque" }, LIST },
                     array_deque_class = { "java.util", "ArrayDeque", { "Deque" }, QUEUE },
                     vector_class = { "java.util", "Vector", { "List" }, LIST },
                     stack_class = { "java.util", "Stack", { "Vector" }, LIST };

MrList *
mr_list_on_array (MrCall *call, MrArray *array)
{
  MrList *list = mr_object_new (call, &list_class);

  if (array->object.kind == MR_KIND_BYTE_ARRAY) {
    mr_call_fail (call, "a byte[] cannot be a list");
    return list;
  }
  list->array = (MrArray *) mr_object_ref (&array->object);
  list->cells = array->cells;
  list->length = array->length;
  return list;
}

static gboolean
refuse_change (MrCall *call, const char *reason)
{
  mr_call_fail (call, "%s. Copy it with new ArrayList<>(list).", reason);
  return mr_call_throw (call, "UnsupportedOperationException", "%s", "");
}

gboolean
mr_list_is_open (MrCall *call, const MrList *list)
{
  return !list->frozen || refuse_change (call, "this list cannot be changed");
}

static gboolean
can_resize (MrCall *call, const MrList *list)
{
  return mr_list_is_open (call, list)
         && (!list->array || refuse_change (call, "this list has a fixed length"));
}

/* Moves the cells to a block with as much room again, at the end that has none. */
static gboolean
make_room (MrCall *call, MrList *list, gboolean at_front)
{
  gsize capacity = MAX (2 * list->length, FIRST_CAPACITY);

  if (!mr_object_charge (call, &list->object,
                         ((gssize) capacity - (gssize) list->capacity) * (gssize) sizeof (MrCell)))
    return FALSE;

  MrCell *block = mr_block_new (capacity * sizeof *block),
         *cells = block + (at_front ? (capacity - list->length) / 2 : 0);
  if (list->length)
    memcpy (cells, list->cells, list->length * sizeof *cells);
  mr_block_free (list->block, list->capacity * sizeof (MrCell));
  list->block = block;
  list->cells = cells;
  list->capacity = capacity;
  return TRUE;
}

gboolean
mr_list_insert (MrCall *call, MrList *list, gsize index, MrValue value)
{
  gboolean at_front = index == 0 && list->length > 0;
  gsize gap = list->block ? list->cells - list->block : 0;
  MrCell cell = { 0 };

  if (!can_resize (call, list)
      || ((at_front ? gap == 0 : gap + list->length == list->capacity) && !make_room (call, list, at_front))
      || !mr_cell_set (call, &list->object, &cell, value))
    return FALSE;
  if (at_front)
    list->cells--;
  else
    memmove (&list->cells[index + 1], &list->cells[index], (list->length - index) * sizeof cell);
  list->cells[index] = cell;
  list->length++;
  list->changes++;
  return TRUE;
}

gboolean
mr_list_remove (MrCall *call, MrList *list, gsize index)
{
  if (!can_resize (call, list))
    return FALSE;
  mr_cell_set (call, &list->object, &list->cells[index], MR_NULL);
  list->length--;
  list->changes++;
  if (index < list->length / 2)
    list->cells = memmove (list->cells + 1, list->cells, index * sizeof (MrCell));
  else
    memmove (&list->cells[index], &list->cells[index + 1], (list->length - index) * sizeof (MrCell));
  return TRUE;
}

static gint64
find (MrCall *call, const MrList *list, MrValue value, gboolean backwards)
{
  for (gsize i = 0; i < list->length; i++) {
    gsize index = backwards ? list->length - 1 - i : i;

    if (mr_value_equals (call, value, mr_cell_peek (&list->cells[index])))
      return (gint64) index;
  }
  return -1;
}

#define SELF MR_OBJECT (MrList, 0)

/* Of the arguments of a constructor only a collection matters. */
static MrList *
created (MrCall *call)
{
  MrList *list = mr_object_allocate (call, call->kind);

  if (call->n_args && call->args[0].column.type == MR_TYPE_OBJECT)
    mr_collection_add_all (call, &list->object, MR_OBJECT (MrObject, 0));
  else if (call->n_args && MR_INT (0) < 0)
    mr_call_fail (call, "Illegal Capacity: %d", (int) MR_INT (0));
  return list;
}

static MrList *
of_arguments (MrCall *call)
{
  MrList *list = mr_object_new (call, &list_class);

  for (guint i = 0; i < call->n_args; i++)
    mr_list_insert (call, list, list->length, MR_VALUE (i));
  list->frozen = TRUE;
  return list;
}

static gboolean
has_index (MrCall *call, const MrList *list)
{
  return mr_call_has_index (call,
                            list->array ? "ArrayIndexOutOfBoundsException" : "IndexOutOfBoundsException",
                            MR_INT (1), (gint64) list->length);
}

static gboolean
has_place (MrCall *call, const MrList *list)
{
  return (guint64) MR_INT (1) <= list->length
         || mr_call_throw (call, "IndexOutOfBoundsException", "Index: %d, Size: %zu", (int) MR_INT (1),
                           list->length);
}

static MrValue
element (MrCall *call, const MrList *list)
{
  return has_index (call, list) ? mr_cell_get (&list->cells[MR_INT (1)], call->arena) : MR_NULL;
}

static MrValue
replaced (MrCall *call, MrList *list)
{
  MrValue before = element (call, list);

  if (mr_call_has_failed (call) || !mr_list_is_open (call, list))
    return before;
  if (list->array)
    mr_array_set (call, list->array, MR_INT (1), MR_VALUE (2));
  else
    mr_cell_set (call, &list->object, &list->cells[MR_INT (1)], MR_VALUE (2));
  return before;
}

static MrValue
removed (MrCall *call, MrList *list)
{
  MrValue before = element (call, list);

  if (!mr_call_has_failed (call))
    mr_list_remove (call, list, MR_INT (1));
  return before;
}

/* A copy, which cannot be changed since the original would not follow. */
static MrList *
part_of (MrCall *call, const MrList *list)
{
  MrList *part = mr_object_new (call, &list_class);

  if (MR_INT (1) < 0 || MR_INT (2) > (gint64) list->length)
    mr_call_throw (call, "IndexOutOfBoundsException", MR_INT (1) < 0 ? "fromIndex = %d" : "toIndex = %d",
                   (int) (MR_INT (1) < 0 ? MR_INT (1) : MR_INT (2)));
  else if (MR_INT (1) > MR_INT (2))
    mr_call_fail (call, "fromIndex(%d) > toIndex(%d)", (int) MR_INT (1), (int) MR_INT (2));
  for (gint64 i = MR_INT (1); i < MR_INT (2) && !mr_call_has_failed (call); i++)
    mr_list_insert (call, part, part->length, mr_cell_peek (&list->cells[i]));
  part->frozen = TRUE;
  return part;
}

enum { FIRST = 0, LAST = 1, TAKES = 2, REQUIRED = 4 };

static MrValue
at_end (MrCall *call, MrList *list)
{
  gint64 how = call->function->variant;
  gsize index = how & LAST ? list->length - 1 : 0;

  if (list->length == 0) {
    if (how & REQUIRED)
      mr_call_throw (
          call, mr_value_is (MR_VALUE (0), &stack_class) ? "EmptyStackException" : "NoSuchElementException",
          "%s", "");
    return MR_NULL;
  }

  MrValue value = mr_cell_get (&list->cells[index], call->arena);
  if (how & TAKES)
    mr_list_remove (call, list, index);
  return value;
}

static gboolean
put_at_end (MrCall *call, MrList *list)
{
  return mr_list_insert (call, list, call->function->variant == LAST ? list->length : 0, MR_VALUE (1));
}

static MrList *
cloned (MrCall *call)
{
  MrList *list = mr_object_allocate (call, SELF->object.kind);

  mr_collection_add_all (call, &list->object, &SELF->object);
  return list;
}

static gboolean
inserted_all (MrCall *call, MrList *list)
{
  /* A copy, since a list may be added to itself. */
  MrList *more = mr_object_new (call, &list_class);

  mr_collection_add_all (call, &more->object, MR_OBJECT (MrObject, 2));
  for (gsize i = 0; i < more->length; i++)
    if (!mr_list_insert (call, list, MR_INT (1) + i, mr_cell_peek (&more->cells[i])))
      return FALSE;
  return more->length > 0;
}

MR_VALUE_FUNCTION (clone_list, mr_object_value (cloned (call)))
MR_FUNCTION (insert_all, flags, has_place (call, SELF) && inserted_all (call, SELF))
MR_VALUE_FUNCTION (create, mr_object_value (created (call)))
MR_VALUE_FUNCTION (list_of, mr_object_value (of_arguments (call)))
MR_VALUE_FUNCTION (get, element (call, SELF))
MR_VALUE_FUNCTION (set, replaced (call, SELF))
MR_VALUE_FUNCTION (remove_at, removed (call, SELF))
MR_FUNCTION (insert, flags, has_place (call, SELF) && mr_list_insert (call, SELF, MR_INT (1), MR_VALUE (2)))
MR_FUNCTION (index_of, ints, find (call, SELF, MR_VALUE (1), call->function->variant))
MR_VALUE_FUNCTION (sub_list, mr_object_value (part_of (call, SELF)))
MR_VALUE_FUNCTION (get_end, at_end (call, SELF))
MR_FUNCTION (put_end, flags, put_at_end (call, SELF))
MR_VALUE_FUNCTION (push, put_at_end (call, SELF) ? MR_VALUE (1) : MR_NULL)

#define LISTS .types = "ArrayList LinkedList ArrayDeque Vector Stack"
#define LOOKS(how) .run = get_end, .variant = (how)
#define TAKE(how) .run = get_end, MR_MUTATES, .variant = (TAKES | (how))
#define PUTS(end) .run = put_end, MR_MUTATES, .variant = (end)

const MrFunction mr_list_functions[] = {
  { MR_DECLARES ("List", list_class), .help = "Lists and queues." },
  { MR_DECLARES ("ArrayList", array_list_class) },
  { MR_DECLARES ("LinkedList", linked_class) },
  { MR_DECLARES ("Vector", vector_class) },
  { MR_DECLARES ("Stack", stack_class) },
  { MR_DECLARES ("Queue", queue_class) },
  { MR_DECLARES ("Deque", deque_class) },
  { MR_DECLARES ("ArrayDeque", array_deque_class) },
  { "new Box()", .run = create, LISTS, .help = "An empty one, or a copy." },
  { "new Box(int capacity)", .run = create, LISTS },
  { "new Box<E>(Collection<E> elements)", .run = create, LISTS },
  { "Object Box.clone()", .run = clone_list, LISTS },
  { "static List<E> List.of(E... elements)", .run = list_of, .help = "A list that cannot be changed." },
  { "static List<E> Collections.emptyList()", .run = list_of },
  { "static List<E> Collections.singletonList(E? element)", .run = list_of },
  { "List<E> List.subList(int from, int to)", .run = sub_list,
    .help = "A copy of a part, which cannot be changed." },
  { "E List.get(int index)", .run = get,
    .help = "An element, counted from 0. `set` and `remove` give the old one." },
  { "E List.set(int index, E? value)", .run = set, MR_MUTATES },
  { "E List.remove(int index)", .run = remove_at, MR_MUTATES },
  { "void List.add(int index, E? value)", .run = insert, MR_MUTATES },
  { "boolean List.addAll(int index, Collection other)", .run = insert_all, MR_MUTATES },
  { "void Vector.removeElementAt(int index)", .run = remove_at, MR_MUTATES },
  { "void Vector.removeAllElements()", .run = mr_collection_empty, MR_MUTATES },
  { "int List.indexOf(Object? value)", .run = index_of, .variant = FALSE, .help = "Where it is, or -1." },
  { "int List.lastIndexOf(Object? value)", .run = index_of, .variant = TRUE },
  { "E Queue.peek()", LOOKS (FIRST), .help = "The element at one end, or null. `poll` takes it out." },
  { "E Deque.peekFirst()", LOOKS (FIRST) },
  { "E Deque.peekLast()", LOOKS (LAST) },
  { "E Queue.poll()", TAKE (FIRST) },
  { "E Deque.pollFirst()", TAKE (FIRST) },
  { "E Deque.pollLast()", TAKE (LAST) },
  { "E Deque.getFirst()", LOOKS (FIRST | REQUIRED), .help = "The same, where there must be one." },
  { "E Deque.getLast()", LOOKS (LAST | REQUIRED) },
  { "E Vector.firstElement()", LOOKS (FIRST | REQUIRED) },
  { "E Vector.lastElement()", LOOKS (LAST | REQUIRED) },
  { "E Stack.peek()", LOOKS (LAST | REQUIRED) },
  { "E Queue.remove()", TAKE (FIRST | REQUIRED) },
  { "E Deque.removeFirst()", TAKE (FIRST | REQUIRED) },
  { "E Deque.removeLast()", TAKE (LAST | REQUIRED) },
  { "E Deque.pop()", TAKE (FIRST | REQUIRED) },
  { "E Stack.pop()", TAKE (LAST | REQUIRED) },
  { "boolean Queue.offer(E? value)", PUTS (LAST), .help = "Adds at one end." },
  { "void Deque.addFirst(E? value)", PUTS (FIRST) },
  { "void Deque.addLast(E? value)", PUTS (LAST) },
  { "void Deque.push(E? value)", PUTS (FIRST) },
  { "void Vector.addElement(E? value)", PUTS (LAST) },
  { "E Stack.push(E? value)", .run = push, MR_MUTATES, .variant = LAST },
  { "E Vector.elementAt(int index)", .run = get, .help = "As `get` and `isEmpty`." },
  { "boolean Stack.empty()", .run = mr_collection_is_empty },
  { 0 },
};
