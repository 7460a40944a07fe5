<!-- Benchmark W9: start-up. `make bench` generates the input. -->
<job name="start-up" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-delimited id="orders" file="${in}/tiny.csv" schema="orders.schema.xml"/>
  <file-output-delimited from="orders" file="${out}/w9.csv"/>
</job>
