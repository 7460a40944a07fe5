<job name="string-keys" format="1">
  <context name="in" type="path"/>
  <context name="out" type="path"/>

  <file-input-delimited id="orders" file="${in}/orders.csv">
    <column name="customer_id"/>
    <column name="status"/>
    <column name="price" type="decimal" scale="2"/>
  </file-input-delimited>
  <aggregate id="sums" from="orders" by="customer_id, status">
    <column name="orders" function="count"/>
    <column name="total" function="sum" of="price"/>
  </aggregate>
  <sort id="sorted" from="sums" by="customer_id, status"/>
  <file-output-delimited from="sorted" file="${out}/string-keys.csv"/>
</job>
