/* Those conversions of Talend's TypeConvert that no method of Java's does. */
#include "engine/expr/library/table.h"

static int
refuse (MrCall *call, MrText text, const char *type)
{
  mr_call_fail (call, "%s is not a %s", mr_text_show (text, call->arena), type);
  return mr_call_throw (call, "IllegalArgumentException", "Cannot convert \"%.*s\" to %s", (int) text.size,
                        text.data, type);
}

static gint64
only_unit (MrCall *call, MrText text)
{
  return mr_utf16_length (text) == 1 ? mr_utf8_next (&text.data, text.data + text.size)
                                     : (gunichar) refuse (call, text, "Character");
}

MR_FUNCTION (to_boolean, flags,
             mr_text_is_word (MR_TEXT (0), "true")
                 || (!mr_text_is_word (MR_TEXT (0), "false") && refuse (call, MR_TEXT (0), "Boolean")))
MR_FUNCTION (to_character, ints, only_unit (call, MR_TEXT (0)))

const MrFunction mr_type_convert_functions[] = {
  { "static Boolean TypeConvert.String2Boolean(String text)", to_boolean, .flags = MR_FUNCTION_KEEPS_NULL,
    .help = "Takes only true and false, in any case." },
  { "static Character TypeConvert.String2Character(String text)", to_character,
    .flags = MR_FUNCTION_KEEPS_NULL, .help = "Takes only a text of one character." },
  { .signature = NULL },
};
