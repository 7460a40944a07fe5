<schema>
  <column name="meter" picture="X(4)"/>
  <column name="day" picture="9(8)"/>
  <column name="kwh" picture="S9(5)V99 COMP-3"/>
</schema>
