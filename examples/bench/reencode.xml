<!-- Benchmark: every field is decoded and encoded again, so the output equals the input. -->
<job name="accounts-to-ebcdic" format="1">
  <context name="in" type="path" default="."/>
  <context name="out" type="path" default="out"/>

  <file-input-ebcdic id="accounts" file="${in}/accounts.dat" copybook="accounts.cpy"/>
  <file-output-ebcdic from="accounts" file="${out}/accounts.dat" copybook="accounts.cpy"/>
</job>
