<!-- Benchmark W5: aggregate. `make bench` generates the input. Like the peers, it parses only the columns that it uses. -->
<job name="aggregate" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="orders" file="${in}/orders.csv">
    <column name="customer_id" type="int"/>
    <column name="price" type="decimal" scale="2"/>
  </file-input-delimited>
  <aggregate id="sums" from="orders" by="customer_id">
    <column name="orders" function="count"/>
    <column name="total" function="sum" of="price"/>
  </aggregate>
  <sort id="sorted" from="sums" by="customer_id"/>
  <file-output-delimited from="sorted" file="${out}/w5.csv"/>
</job>
