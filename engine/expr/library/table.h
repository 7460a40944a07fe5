/* Every function that an expression can call by name. */
#pragma once

#include "engine/expr/library/function.h"

/* One table for each file of the library, ending in an entry with no signature. */
extern const MrFunction mr_string_functions[], mr_case_functions[], mr_regex_functions[],
    mr_format_functions[], mr_boxed_functions[], mr_math_functions[], mr_decimal_functions[],
    mr_date_functions[], mr_object_functions[], mr_system_functions[];
extern const MrFunction mr_character_functions[], mr_pattern_functions[], mr_charset_functions[],
    mr_digest_functions[], mr_number_format_functions[], mr_big_integer_functions[], mr_calendar_functions[],
    mr_locale_functions[], mr_random_functions[], mr_moment_functions[], mr_amount_functions[],
    mr_time_text_functions[], mr_platform_functions[], mr_measure_functions[], mr_json_functions[];
extern const MrFunction mr_sequence_functions[], mr_talend_string_functions[], mr_talend_number_functions[],
    mr_talend_date_functions[], mr_talend_date_text_functions[], mr_talend_field_functions[],
    mr_talend_generator_functions[], mr_type_convert_functions[];
extern const MrFunction mr_method_functions[], mr_exception_functions[], mr_builder_functions[],
    mr_collection_functions[], mr_list_functions[], mr_map_functions[], mr_array_functions[],
    mr_counter_functions[], mr_joiner_functions[], mr_optional_functions[];
extern const MrFunction mr_string_utils_functions[], mr_path_functions[], mr_file_functions[],
    mr_stream_functions[], mr_properties_functions[];

/* All of those, ending in NULL. */
extern const MrFunction *const mr_function_tables[];

enum { MR_MOST_PARAMETERS = 8 };

/* A signature, read. */
typedef struct MrOverload MrOverload;
struct MrOverload {
  const MrFunction *function;
  const char *owner, *name; /* a constructor's name is "new" */
  gboolean is_static, is_field, variadic;
  MrJavaType result, parameters[MR_MOST_PARAMETERS];
  guint n_parameters; /* with the instance, and without `T...` */
  MrJavaType rest;    /* that T */
  guint32 takes_null; /* a bit for each argument */
  const MrOverload *next;
};

/* The first of the overloads of a member of a class, or NULL. */
const MrOverload *mr_overloads_find (const char *owner, const char *name);

/* Whether the name is a class with members, or something that is used like one: globalMap, System.out. */
gboolean mr_overloads_has_owner (const char *owner);

/* Adds the names of a class's members, or with NULL of the classes. */
void mr_overloads_list (const char *owner, GPtrArray *names);
