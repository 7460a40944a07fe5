#include "formats/cobol/decode/length.h"

enum { BYTES_SHOWN = 8 };

MrLengthCheck
mr_length_check_new (const MrWalker *walker, const MrItem *record, gboolean any_surplus)
{
  return (MrLengthCheck){ record, mr_walker_slides (walker, record), any_surplus };
}

static gsize
count_blank (MrText bytes, guint8 space)
{
  const guint8 *at = (const guint8 *) bytes.data;
  gsize count = 0;

  /* Padding is nearly always one byte over and over, which the C library checks in vectors. */
  if ((*at == space || *at == 0) && memcmp (at, at + 1, bytes.size - 1) == 0)
    return bytes.size;
  while (count < bytes.size && (at[count] == space || at[count] == 0))
    count++;
  return count;
}

static void
check_surplus (const MrLengthCheck *check, const MrSite *site, guint32 row, gsize end)
{
  const MrPass *pass = site->pass;
  MrText record = pass->records[site->records[row]], surplus = { record.data + end, record.size - end };
  gsize blank = count_blank (surplus, check->record->code_page->space);

  if (blank == surplus.size)
    return;

  MrText shown = { surplus.data + blank, surplus.size - blank };
  const char *cause = check->slides && end < (gsize) pass->prefix + check->record->size
                          ? "If tables always take their full size, say --tables full"
                          : "If they mean nothing, say --surplus ignore";
  mr_site_blame (
      site, row,
      mr_trouble_said (
          NULL, (gint64) (end + blank),
          mr_arena_printf (
              pass->arena,
              "%s ends after %zu bytes, but the record has %zu, and the others are not blank: %s. %s",
              check->record->name, end, record.size, mr_text_show_bytes (shown, BYTES_SHOWN, pass->arena),
              cause)));
}

/* Whatever else is wrong with a short record follows from this, so it is blamed on the first byte. */
void
mr_length_check_last (MrPass *pass)
{
  guint32 last = pass->count - 1;

  if (pass->count && pass->records[last].size < pass->fixed_size)
    mr_pass_blame (pass, last,
                   mr_trouble_said (NULL, 0,
                                    mr_arena_printf (pass->arena,
                                                     "the last record is short: it has %zu of %u bytes. Is "
                                                     "the file complete, and the record length right?",
                                                     pass->records[last].size, pass->fixed_size)));
}

void
mr_length_check (const MrLengthCheck *check, const MrSite *site)
{
  const MrPass *pass = site->pass;
  gsize full = (gsize) pass->prefix + check->record->size;
  /* Where lengths do not follow from counts, the unused entries of a last table may hold anything. */
  gboolean counted = site->spans && (check->slides || pass->ending == MR_ENDS_IN_TEXT);

  if (!counted && site->room >= 0 && (site->longest <= full || check->any_surplus))
    return;
  for (guint32 row = 0; row < site->count; row++) {
    gsize size = pass->records[site->records[row]].size;
    gsize end = counted ? full + pass->trail.spans[site->spans[row]].growth : full;

    if (G_UNLIKELY (size < pass->prefix))
      mr_site_blame (site, row, mr_trouble_said (NULL, 0, "the record is shorter than its prefix"));
    else if (size > end && !check->any_surplus)
      check_surplus (check, site, row, end);
  }
}
