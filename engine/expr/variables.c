#include "engine/expr/variables.h"

static void
variable_free (gpointer data)
{
  MrVariable *variable = data;

  mr_value_free (variable->kept);
  g_free (variable->name);
  g_free (variable);
}

MrVariables *
mr_variables_new (void)
{
  MrVariables *variables = g_new0 (MrVariables, 1);

  variables->all = g_ptr_array_new_with_free_func (variable_free);
  variables->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  return variables;
}

void
mr_variables_free (MrVariables *variables)
{
  g_hash_table_unref (variables->by_name);
  g_ptr_array_unref (variables->all);
  g_free (variables->row);
  g_free (variables);
}

MrVariable *
mr_variables_add (MrVariables *variables, const char *name, MrJavaType type)
{
  MrVariable *variable = g_new (MrVariable, 1);

  *variable = (MrVariable){ g_strdup (name), type, mr_java_default (type), .owner = variables };
  g_ptr_array_add (variables->all, variable);
  g_hash_table_replace (variables->by_name, variable->name, variable);
  if (variables->census)
    g_hash_table_add (variables->census, g_strdup (name));
  return variable;
}

char *
mr_variables_row_prefix (const char *name)
{
  return g_strdelimit (g_strconcat (name, ".", NULL), "-", '_');
}

void
mr_variables_stand_for_row (MrVariables *variables, const char *name, const MrSchema *schema)
{
  variables->row = mr_variables_row_prefix (name);
  variables->schema = schema;
}

static void
take_from_row (MrVariable *variable)
{
  MrValue value = mr_column_get (&variable->owner->columns[variable->column], variable->owner->place);

  mr_variable_set (variable, &value);
}

void
mr_variables_set_row (MrVariables *variables, const MrColumn *columns, guint32 row)
{
  variables->columns = columns;
  variables->place = row;
  for (guint i = 0; columns && i < variables->all->len; i++)
    take_from_row (variables->all->pdata[i]);
}

MrVariable *
mr_variables_find (MrVariables *variables, const char *name)
{
  MrVariable *variable = g_hash_table_lookup (variables->by_name, name);

  if (variable || !variables->row || !g_str_has_prefix (name, variables->row))
    return variable;

  int column = mr_schema_find (variables->schema, name + strlen (variables->row));
  if (column < 0 || variables->schema->fields[column]->type >= MR_TYPE_STRUCT)
    return NULL;
  variable = mr_variables_add (variables, name, MR_REFERENCE (variables->schema->fields[column]->type));
  variable->column = column;
  if (variables->columns)
    take_from_row (variable);
  return variable;
}

void
mr_variables_reset (MrVariables *variables)
{
  for (guint i = 0; i < variables->all->len; i++) {
    MrVariable *variable = variables->all->pdata[i];
    MrValue blank = mr_java_default (variable->type);

    mr_variable_set (variable, &blank);
  }
}

void
mr_variable_set (MrVariable *variable, const MrValue *value)
{
  MrValue *before = variable->kept;

  variable->kept = mr_value_borrows (value) ? mr_value_dup (value) : NULL;
  variable->value = variable->kept ? *variable->kept : *value;
  mr_value_free (before);
}
