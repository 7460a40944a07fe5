<!-- Computes a fee for overdrawn accounts, and keeps the others as they are. -->
<job name="overdrawn-accounts" format="1">
  <context name="out" type="path" default="out"/>
  <context name="rate" type="decimal" default="0.015"/>

  <file-input-ebcdic id="accounts" file="accounts.dat" copybook="accounts.cpy"/>

  <map id="assess" from="accounts">
    <variable name="debt" value="BALANCE.negate()"/>
    <output name="overdrawn" filter="debt > 0">
      <column name="account" value="ACCT_ID"/>
      <column name="holder" value='LAST_NAME.toUpperCase() + ", " + FIRST_NAME'/>
      <column name="debt"/>
      <column name="fee" value="(debt * context.rate).setScale(2, RoundingMode.HALF_EVEN)"/>
      <column name="over_limit" value="debt > CREDIT_LIMIT"/>
    </output>
    <output name="others" catch="unfiltered"/>
  </map>

  <file-output-delimited from="assess.overdrawn" file="${out}/fees.csv"/>
  <file-output-json from="assess.others" file="${out}/others.jsonl"/>

  <filter id="serious" from="assess.overdrawn" condition="over_limit"/>
  <log-row id="past_their_limit" from="serious" mode="table"/>
</job>
