<!-- Benchmark W7: change capture. `make bench` generates the input. -->
<job name="capture-changes" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="old" file="${in}/orders.csv" schema="orders.schema.xml"/>
  <file-input-delimited id="new" file="${in}/orders_after.csv" schema="orders.schema.xml"/>
  <change-capture id="changes" before="old" after="new" keys="order_id"/>
  <map id="label" from="changes">
    <output name="rows">
      <column name="op" value='change_code == 1 ? "I" : change_code == 2 ? "D" : "U"'/>
      <column name="order_id"/>
      <column name="customer_id"/>
      <column name="product_id"/>
      <column name="order_date"/>
      <column name="status"/>
      <column name="channel"/>
      <column name="product"/>
      <column name="price"/>
      <column name="quantity"/>
      <column name="note"/>
    </output>
  </map>
  <file-output-delimited from="label" file="${out}/w7.csv"/>
</job>
