<!-- Benchmark: a delimited file into a table that is there. `make bench` generates the input. -->
<job name="orders-to-database" format="1">
  <context name="in" type="path" default="."/>
  <context name="database" default="sqlite:orders.db"/>

  <file-input-delimited id="orders" file="${in}/orders.csv" schema="orders.schema.xml"/>
  <database-output id="load" from="orders" url="${database}" table="orders"/>
</job>
