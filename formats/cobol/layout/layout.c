#include "formats/cobol/layout/layout.h"

#include "formats/cobol/layout/usage.h"

void
mr_layout_free (MrLayout *layout)
{
  if (!layout)
    return;
  g_ptr_array_unref (layout->records);
  g_ptr_array_unref (layout->notes);
  g_ptr_array_unref (layout->lost_conditions);
  g_free (layout);
}

MrField *
mr_item_field (const MrItem *item, const char *name)
{
  MrField *field = mr_field_new (name, item->type);

  if (item->type == MR_TYPE_STRING) {
    field->length = (gint32) (item->size / item->code_page->unit);
  } else if (item->type == MR_TYPE_BYTES) {
    field->length = (gint32) item->size;
  } else if (item->type == MR_TYPE_DECIMAL) {
    field->scale = MAX (item->scale, 0);
    field->length = MAX ((gint32) mr_item_capacity (item) - MIN (item->scale, 0), field->scale);
  }
  for (guint i = 0; item->conditions && i < item->conditions->len; i++) {
    const MrCondition *condition = item->conditions->pdata[i];
    mr_field_add_condition (field, condition->name, condition->test);
  }
  return field;
}
