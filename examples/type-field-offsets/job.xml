<!-- The type field lies at a different offset in each record type. Each type looks for it in its own place.
     Claims are nested in their vehicle, and vehicles in their policy. -->
<job name="type-field-offsets" format="1">
  <context name="out" type="path" default="out"/>

  <file-input-ebcdic id="read" file="policies.dat" copybook="policies.cpy" type-field="REC-TYPE">
    <record name="POLICY" value="PO"/>
    <record name="VEHICLE" value="VE" parent="POLICY"/>
    <record name="CLAIM" value="CL" parent="VEHICLE"/>
  </file-input-ebcdic>

  <file-output-json from="read" file="${out}/policies.jsonl"/>
</job>
