<schema>
  <column name="order_id" type="long"/>
  <column name="customer_id" type="int"/>
  <column name="product_id" type="int"/>
  <column name="order_date" type="date"/>
  <column name="status"/>
  <column name="channel"/>
  <column name="product"/>
  <column name="price" type="decimal" scale="2"/>
  <column name="quantity" type="int"/>
  <column name="note"/>
</schema>
