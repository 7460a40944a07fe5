<!-- Benchmark W2: EBCDIC to JSON Lines. `make bench` generates the input. -->
<job name="accounts-to-json-lines" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-ebcdic id="accounts" file="${in}/accounts.dat" copybook="accounts.cpy" names="snake"/>
  <file-output-json from="accounts" file="${out}/w2.jsonl"/>
</job>
