<!-- Benchmark: a query to a delimited file. -->
<job name="orders-from-database" format="1">
  <context name="database" default="sqlite:orders.db"/>
  <context name="out" type="path" default="out"/>

  <database-input id="orders" url="${database}" query="select * from orders"/>
  <file-output-delimited from="orders" file="${out}/orders.csv"/>
</job>
