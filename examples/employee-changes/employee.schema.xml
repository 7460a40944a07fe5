<schema>
  <column name="e_id" type="int"/>
  <column name="e_name"/>
  <column name="e_add"/>
</schema>
