<job name="one-key" format="1">
  <context name="in" type="path"/>
  <context name="out" type="path"/>

  <file-input-delimited id="orders" file="${in}/orders.csv">
    <column name="order_id" type="long"/>
    <column name="price" type="decimal" scale="2"/>
  </file-input-delimited>
  <aggregate id="sums" from="orders">
    <column name="orders" function="distinct" of="order_id"/>
    <column name="total" function="sum" of="price"/>
  </aggregate>
  <file-output-delimited from="sums" file="${out}/one-key.csv"/>
</job>
