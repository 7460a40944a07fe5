<!-- Benchmark W1: EBCDIC to CSV. `make bench` generates the input. -->
<job name="accounts-to-csv" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-ebcdic id="accounts" file="${in}/accounts.dat" copybook="accounts.cpy" names="snake"/>
  <file-output-delimited from="accounts" file="${out}/w1.csv"/>
</job>
