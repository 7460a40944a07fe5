#include "components/files/whole-file.h"

#include "components/files/source-params.h"

enum { LARGEST_FILE = 256 << 20 };

const MrParam mr_whole_file_params[] = {
  { .name = "file",
    MR_PATH (MrWholeFile, file),
    .required = TRUE,
    .doc = "The file, of up to 256 MiB, or - for standard input." },
  { MR_INCLUDE (MrWholeFile, if_missing, mr_if_missing_params) },
  { .name = "encoding",
    MR_TEXT (MrWholeFile, encoding),
    .fallback = "UTF-8",
    .doc = "That of text. A byte order mark overrides it." },
  { .name = NULL },
};

static gboolean
read_text (MrStep *step, const MrWholeFile *params, MrArena *arena, MrText *content, GError **error)
{
  MrTextOptions options = { .file = params->file,
                            .fence = mr_step_fence (step),
                            .compression = MR_COMPRESSION_NONE,
                            .encoding = params->encoding,
                            .row_separator = "",
                            .limit = 1,
                            .longest = LARGEST_FILE,
                            .is_longest_fixed = TRUE };
  g_autoptr (MrTextSource) source = mr_text_source_open (&options, NULL, mr_step_cancel (step), error);
  MrFaults faults = { 0 };
  guint64 done, size;

  if (!source)
    return FALSE;
  mr_text_source_progress (source, &done, &size);
  if (size > LARGEST_FILE)
    return mr_fail (error, MR_ERROR_DATA, "%s: has %" G_GUINT64_FORMAT " bytes, and the limit is %d MiB",
                    mr_text_source_name (source), size, LARGEST_FILE >> 20);

  MrTextChunk *chunk = mr_text_source_next (source, 1, arena, &(MrOrigin){ 0 }, error);
  if (!chunk)
    return FALSE;
  if (chunk->count && mr_text_chunk_decode (chunk, arena, &faults).count == 0)
    return mr_fail (error, MR_ERROR_DATA, "%s: %s", mr_input_show (params->file), faults.items[0].reason);
  *content = chunk->count ? chunk->records[0] : mr_text_empty;
  return TRUE;
}

gboolean
mr_whole_file_read (MrStep *step, const MrWholeFile *params, gboolean as_text, MrArena *arena,
                    MrText *content, GError **error)
{
  *content = (MrText){ 0 };
  if (mr_source_is_absent (step, params->file, params->if_missing))
    return TRUE;
  if (as_text)
    return read_text (step, params, arena, content, error);

  g_autoptr (GString) bytes =
      mr_input_slurp_in (mr_step_fence (step), params->file, LARGEST_FILE, mr_step_cancel (step), error);
  if (bytes)
    *content = mr_text_copy ((MrText){ bytes->str, bytes->len }, arena);
  return bytes != NULL;
}
