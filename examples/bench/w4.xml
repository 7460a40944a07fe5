<!-- W4: orders looked up in customers, with the orders that have none apart. -->
<job name="w4" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="orders" file="${in}/orders.csv" schema="orders.schema.xml"/>
  <file-input-delimited id="customers" file="${in}/customers.csv">
    <column name="id" type="int"/>
    <column name="name"/>
    <column name="country"/>
    <column name="segment"/>
  </file-input-delimited>

  <map id="join" from="orders">
    <lookup from="customers" join="inner">
      <key column="id" value="customer_id"/>
    </lookup>
    <output name="matched">
      <column name="order_id"/>
      <column name="order_date"/>
      <column name="customer_id"/>
      <column name="name"/>
      <column name="country"/>
      <column name="segment"/>
      <column name="price"/>
      <column name="quantity"/>
    </output>
    <output name="rejected" catch="unmatched">
      <column name="order_id"/>
      <column name="order_date"/>
      <column name="customer_id"/>
      <column name="price"/>
      <column name="quantity"/>
    </output>
  </map>

  <file-output-delimited from="join.matched" file="${out}/w4_matched.csv"/>
  <file-output-delimited from="join.rejected" file="${out}/w4_rejected.csv"/>
</job>
