<!-- Writes a file's payments as JSON, each with the shop and day of its header. If the trailer's count or
     total is wrong, or there is no trailer, nothing is written. -->
<job name="header-detail-trailer" format="1">
  <context name="out" type="path" default="out"/>

  <file-input-ebcdic id="read" file="payments.dat" copybook="payments.cpy"
                     encoding="UTF-8" byte-order="little" names="snake">
    <output name="header" record="BATCH-HEADER" position="first" when='REC-TYPE == "H"'/>
    <output name="payment" record="PAYMENT" when='REC-TYPE == "D"'>
      <carry name="SHOP"/>
      <carry name="BUSINESS-DAY" as="day" type="date" pattern="yyyyMMdd"/>
    </output>
    <output name="trailer" record="BATCH-TRAILER" position="last" when='REC-TYPE == "T"'/>
    <check field="PAYMENT-COUNT" count="PAYMENT"/>
    <check field="TOTAL" sum="AMOUNT"/>
  </file-input-ebcdic>

  <file-output-json from="read.payment" file="${out}/payments.jsonl"/>
  <file-output-json from="read.trailer" file="${out}/totals.jsonl"/>
</job>
