/* A store is a list of blocks of records. A record is a Head and a packed row. */
#include "components/control/store-private.h"
#include "engine/run/shared.h"
#include "engine/store/spill.h"

#include <uv.h>

enum { BLOCK_SIZE = 256 << 10 };

struct MrStores {
  GHashTable *by_name; /* of Store */
  MrWorkspace workspace;
  uv_mutex_t lock; /* a flow may add rows on one thread while it reads on another */
  gsize held;      /* by full blocks */
};

typedef struct {
  guint32 shape, size;
} Head;

typedef struct {
  char *bytes;    /* NULL if it is spilled */
  guint64 offset; /* in the spill file */
  gsize size;
} Block;

typedef struct {
  MrStores *stores;
  GPtrArray *shapes; /* of MrStoreShape */
  GArray *blocks;    /* of Block */
  GString *tail;     /* the block that is being filled */
  MrSpill *spill;
  guint64 count;
} Store;

struct MrStoreWriter {
  Store *store;
  char *name; /* if it replaces */
  guint32 shape;
  const MrPacker *packer;
};

struct MrStoreReader {
  Store *store; /* or NULL */
  guint64 left;
  guint block;
  gsize at;
  char *loaded; /* that block, if it is spilled */
};

static void
stores_clear (gpointer data)
{
  MrStores *stores = data;

  g_hash_table_unref (stores->by_name);
  uv_mutex_destroy (&stores->lock);
}

static void
shape_free (gpointer data)
{
  MrStoreShape *shape = data;

  mr_schema_unref (shape->schema);
  mr_packer_free (shape->packer);
  g_free (shape);
}

static void
store_clear (gpointer data)
{
  Store *store = data;

  for (guint i = 0; i < store->blocks->len; i++) {
    const Block *block = &g_array_index (store->blocks, Block, i);

    store->stores->held -= block->bytes ? block->size : 0;
    g_free (block->bytes);
  }
  g_array_unref (store->blocks);
  g_ptr_array_unref (store->shapes);
  g_string_free (store->tail, TRUE);
  mr_spill_free (store->spill);
  g_rc_box_release_full (store->stores, stores_clear);
}

static void
store_unref (gpointer store)
{
  g_rc_box_release_full (store, store_clear);
}

static Store *
store_new (MrStores *stores)
{
  Store store = { .stores = g_rc_box_acquire (stores),
                  .shapes = g_ptr_array_new_with_free_func (shape_free),
                  .blocks = g_array_new (FALSE, FALSE, sizeof (Block)),
                  .tail = g_string_new (NULL),
                  .spill = mr_spill_new (&stores->workspace) };

  return g_rc_box_dup (sizeof store, &store);
}

static void *
stores_make (MrStep *step)
{
  MrStores *stores = g_rc_box_new0 (MrStores);

  stores->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, store_unref);
  stores->workspace = *mr_step_lasting_workspace (step);
  if (uv_mutex_init (&stores->lock) != 0)
    g_error ("cannot make a lock");
  return stores;
}

static void
stores_reset (void *stores)
{
  g_hash_table_remove_all (((MrStores *) stores)->by_name);
}

static void
stores_free (gpointer stores)
{
  stores_reset (stores);
  g_rc_box_release_full (stores, stores_clear);
}

static const MrSharedKind stores_kind = { .make = stores_make, .reset = stores_reset, .free = stores_free };

MrStores *
mr_stores_of_step (MrStep *step)
{
  return mr_step_shared (step, &stores_kind);
}

MrStores *
mr_stores_of_run (const MrRun *run)
{
  return mr_run_shared (run, &stores_kind);
}

gboolean
mr_stores_have (const MrStores *stores, const char *name)
{
  return g_hash_table_contains (stores->by_name, name);
}

void
mr_stores_remove (MrStores *stores, const char *name)
{
  g_hash_table_remove (stores->by_name, name);
}

static guint32
find_shape (Store *store, const MrStoreWriting *writing)
{
  for (guint i = 0; i < store->shapes->len; i++) {
    const MrStoreShape *shape = store->shapes->pdata[i];

    if (shape->schema == writing->schema && shape->as_text == writing->as_text)
      return i;
  }

  MrStoreShape shape = { mr_schema_ref (writing->schema), mr_packer_new (writing->schema, NULL),
                         writing->as_text };
  g_ptr_array_add (store->shapes, g_memdup2 (&shape, sizeof shape));
  return store->shapes->len - 1;
}

MrStoreWriter *
mr_store_writer_new (MrStores *stores, const char *name, MrStoreWriting writing)
{
  MrStoreWriter *writer = g_new0 (MrStoreWriter, 1);

  if (!writing.replaces && !mr_stores_have (stores, name))
    g_hash_table_insert (stores->by_name, g_strdup (name), store_new (stores));
  writer->store =
      writing.replaces ? store_new (stores) : g_rc_box_acquire (g_hash_table_lookup (stores->by_name, name));
  writer->name = writing.replaces ? g_strdup (name) : NULL;
  writer->shape = find_shape (writer->store, &writing);
  writer->packer = ((const MrStoreShape *) writer->store->shapes->pdata[writer->shape])->packer;
  return writer;
}

void
mr_store_writer_free (MrStoreWriter *writer)
{
  store_unref (writer->store);
  g_free (writer->name);
  g_free (writer);
}

MrText *
mr_store_writer_pack (const MrStoreWriter *writer, const MrBatch *batch, MrArena *arena)
{
  return mr_pack (writer->packer, batch->columns, batch->rows, arena);
}

static gboolean
close_block (Store *store, GError **error)
{
  MrStores *stores = store->stores;
  Block block = { .offset = mr_spill_size (store->spill), .size = store->tail->len };

  if (stores->held + block.size <= stores->workspace.memory) {
    block.bytes = g_memdup2 (store->tail->str, block.size);
    stores->held += block.size;
  } else if (!mr_spill_append (store->spill, store->tail->str, block.size, error)) {
    return FALSE;
  }
  g_array_append_val (store->blocks, block);
  g_string_truncate (store->tail, 0);
  return TRUE;
}

static gboolean
add_records (const MrStoreWriter *writer, const MrText *packed, guint32 count, GError **error)
{
  Store *store = writer->store;

  for (guint32 i = 0; i < count; i++) {
    Head head = { writer->shape, packed[i].size };
    gsize at = store->tail->len;

    if (head.size != packed[i].size)
      return mr_fail (error, MR_ERROR_DATA, "a row of 4 GiB or more cannot be stored");
    g_string_set_size (store->tail, at + sizeof head + head.size);
    memcpy (mempcpy (store->tail->str + at, &head, sizeof head), packed[i].data, head.size);
    store->count++;
    if (store->tail->len >= BLOCK_SIZE && !close_block (store, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_store_writer_add (MrStoreWriter *writer, const MrText *packed, guint32 count, GError **error)
{
  uv_mutex_lock (&writer->store->stores->lock);

  gboolean ok = add_records (writer, packed, count, error);
  uv_mutex_unlock (&writer->store->stores->lock);
  return ok;
}

void
mr_store_writer_finish (MrStoreWriter *writer)
{
  if (writer->name)
    g_hash_table_insert (writer->store->stores->by_name, g_steal_pointer (&writer->name),
                         g_rc_box_acquire (writer->store));
}

MrStoreReader *
mr_store_reader_new (MrStores *stores, const char *name)
{
  MrStoreReader *reader = g_new0 (MrStoreReader, 1);
  Store *store = stores ? g_hash_table_lookup (stores->by_name, name) : NULL;

  if (store)
    *reader = (MrStoreReader){ g_rc_box_acquire (store), .left = store->count };
  return reader;
}

void
mr_store_reader_free (MrStoreReader *reader)
{
  g_clear_pointer (&reader->store, store_unref);
  g_free (reader->loaded);
  g_free (reader);
}

/* The rest of the reader's block, or of the next one if that is used up. */
static gboolean
find_bytes (MrStoreReader *reader, MrText *bytes, GError **error)
{
  const Store *store = reader->store;

  if (reader->block < store->blocks->len
      && reader->at == g_array_index (store->blocks, Block, reader->block).size) {
    g_clear_pointer (&reader->loaded, g_free);
    reader->block++;
    reader->at = 0;
  }

  Block block = reader->block < store->blocks->len ? g_array_index (store->blocks, Block, reader->block)
                                                   : (Block){ store->tail->str, .size = store->tail->len };
  if (!block.bytes && !reader->loaded) {
    reader->loaded = g_malloc (block.size);
    if (!mr_spill_read (store->spill, block.offset, reader->loaded, block.size, error))
      return FALSE;
  }
  *bytes = (MrText){ (block.bytes ? block.bytes : reader->loaded) + reader->at, block.size - reader->at };
  return TRUE;
}

/* Those of the first records that have one shape. Gives the bytes that they take. */
static gsize
cut_records (MrText bytes, guint32 most, MrStoredRows *rows, guint32 *shape)
{
  gsize at = 0;

  for (Head head; rows->count < most && at < bytes.size; at += sizeof head + head.size) {
    memcpy (&head, bytes.data + at, sizeof head);
    if (rows->count && head.shape != *shape)
      break;
    *shape = head.shape;
    rows->packed[rows->count++] = (MrText){ bytes.data + at + sizeof head, head.size };
  }
  return at;
}

static gboolean
copy_records (MrStoreReader *reader, guint32 most, MrArena *arena, MrStoredRows *rows, GError **error)
{
  MrText bytes;
  guint32 shape = 0;

  if (!find_bytes (reader, &bytes, error))
    return FALSE;
  rows->packed = mr_arena_array (arena, MrText, most);
  bytes.size = cut_records (bytes, most, rows, &shape);
  rows->shape = reader->store->shapes->pdata[shape];

  const char *copy = mr_text_copy (bytes, arena).data;
  for (guint32 i = 0; i < rows->count; i++)
    rows->packed[i].data = copy + (rows->packed[i].data - bytes.data);
  reader->at += bytes.size;
  return TRUE;
}

MrStoredRows *
mr_store_reader_next (MrStoreReader *reader, guint32 most, MrArena *arena, guint32 *count, GError **error)
{
  MrStoredRows *rows = mr_arena_array0 (arena, MrStoredRows, 1);
  gboolean ok = TRUE;

  if (reader->left) {
    uv_mutex_lock (&reader->store->stores->lock);
    ok = copy_records (reader, MIN (most, reader->left), arena, rows, error);
    uv_mutex_unlock (&reader->store->stores->lock);
  }
  reader->left -= *count = rows->count;
  return ok ? rows : NULL;
}
