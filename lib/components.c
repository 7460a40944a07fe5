/* The list of components. A new one is a file under components/ and a line here, among its family. */
#include "lib/millrace.h"

/* clang-format off */
#define EACH_COMPONENT(X) \
  X (file_input_delimited) \
  X (file_input_json) \
  X (file_input_positional) \
  X (file_input_lines) \
  X (file_output_delimited) \
  X (file_output_json) \
  X (file_output_positional) \
  X (file_input_ebcdic) \
  X (file_output_ebcdic) \
  X (extract_ebcdic_fields) \
  X (map) \
  X (filter) \
  X (sort) \
  X (aggregate) \
  X (generate_rows) \
  X (sample) \
  X (replace) \
  X (denormalize) \
  X (pivot) \
  X (unique) \
  X (check_schema) \
  X (convert) \
  X (extract_delimited_fields) \
  X (extract_positional_fields) \
  X (extract_regex_fields) \
  X (fixed_rows) \
  X (normalize) \
  X (unite) \
  X (change_capture) \
  X (change_apply) \
  X (die) \
  X (java) \
  X (log_row)
/* clang-format on */

#define DECLARE(name) extern const MrComponent mr_##name;
#define LIST(name) &mr_##name,

EACH_COMPONENT (DECLARE)

const MrComponent *const mr_components[] = { EACH_COMPONENT (LIST) NULL };
