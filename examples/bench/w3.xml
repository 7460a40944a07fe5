<!-- Benchmark W3: filter and derive. `make bench` generates the input. -->
<job name="filter-and-derive" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="orders" file="${in}/orders.csv" schema="orders.schema.xml"/>
  <map id="derive" from="orders">
    <output name="kept" filter='status != "cancelled" &amp;&amp; quantity >= 3'>
      <column name="order_id"/>
      <column name="customer_id"/>
      <column name="order_day" value="order_date" pattern="dd/MM/yyyy"/>
      <column name="status" value="status.toUpperCase()"/>
      <column name="label" value='channel + ":" + product'/>
      <column name="total" value="price * quantity"/>
    </output>
  </map>
  <file-output-delimited from="derive.kept" file="${out}/w3.csv"/>
</job>
