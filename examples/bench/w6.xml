<!-- Benchmark W6: sort. `make bench` generates the input. -->
<job name="sort-orders" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="orders" file="${in}/orders.csv" schema="orders.schema.xml"/>
  <sort id="sorted" from="orders" by="order_date, order_id"/>
  <file-output-delimited from="sorted" file="${out}/w6.csv"/>
</job>
