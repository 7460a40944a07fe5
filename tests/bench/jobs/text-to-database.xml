<job name="text-to-database" format="1">
  <context name="in" type="path"/>
  <context name="database"/>

  <file-input-delimited id="orders" file="${in}/orders.csv"/>
  <database-output id="load" from="orders" url="${database}" table="orders"/>
</job>
