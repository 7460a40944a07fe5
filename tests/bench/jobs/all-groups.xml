<job name="all-groups" format="1">
  <context name="in" type="path"/>
  <context name="out" type="path"/>

  <file-input-delimited id="orders" file="${in}/orders.csv">
    <column name="order_id" type="long"/>
    <column name="price" type="decimal" scale="2"/>
  </file-input-delimited>
  <aggregate id="sums" from="orders" by="order_id">
    <column name="orders" function="count"/>
    <column name="total" function="sum" of="price"/>
  </aggregate>
  <sort id="sorted" from="sums" by="order_id"/>
  <file-output-delimited from="sorted" file="${out}/all-groups.csv"/>
</job>
