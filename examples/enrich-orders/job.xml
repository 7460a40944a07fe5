<!-- Looks each order's customer up, and ranks the customers by their large orders. Orders that cannot be read, or
     whose customer is unknown, are kept apart. -->
<job name="enrich-orders" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="orders" file="${in}/orders.csv">
    <column name="order_id" type="long"/>
    <column name="customer_id" type="int"/>
    <column name="order_date" type="date"/>
    <column name="price" type="decimal" scale="2"/>
    <column name="quantity" type="int"/>
  </file-input-delimited>
  <file-input-delimited id="customers" file="${in}/customers.csv">
    <column name="id" type="int"/>
    <column name="name"/>
  </file-input-delimited>

  <map id="enrich" from="orders">
    <lookup from="customers" join="inner">  <!-- the default is left -->
      <key column="id" value="orders.customer_id"/>
    </lookup>
    <variable name="total" value="price * quantity"/>
    <output name="large" filter="total >= 100">
      <column name="order_id"/>
      <column name="customer" value="customers.name.toUpperCase()"/>
      <column name="total"/>
    </output>
    <output name="unknown" catch="unmatched"/>
  </map>

  <aggregate id="sums" from="enrich.large" by="customer">
    <column name="orders" function="count"/>
    <column name="total" function="sum" of="total"/>
  </aggregate>
  <sort id="ranked" from="sums" by="total desc, customer"/>
  <file-output-delimited from="ranked" file="${out}/ranking.csv"/>
  <file-output-json from="enrich.unknown" file="${out}/unknown.jsonl"/>
  <file-output-delimited from="orders.reject" file="${out}/bad-rows.csv"/>
</job>
