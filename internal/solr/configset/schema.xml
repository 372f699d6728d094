<?xml version="1.0" encoding="UTF-8"?>
<schema name="scoutmail" version="1.6">
  <uniqueKey>id</uniqueKey>

  <field name="id" type="string" indexed="true" stored="true" required="true"/>
  <field name="_version_" type="long" indexed="false" stored="false" docValues="true"/>
  <field name="num" type="long" indexed="false" stored="false" docValues="true" required="true"/>
  <field name="revision" type="long" indexed="true" stored="false" docValues="true" required="true"/>
  <field name="digest" type="long" indexed="false" stored="false" docValues="true" required="true"/>
  <!-- Which of the digest's low bits are set. Counting each gives the index's fingerprint. -->
  <field name="bit" type="string" indexed="true" stored="false" multiValued="true"/>
  <!-- Named after the analysis version on upload, so that a worker with other rules is refused. -->
  <field name="TEXT_FIELD" type="text" indexed="true" stored="false" multiValued="true" omitNorms="true"/>

  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="long" class="solr.LongPointField"/>

  <!-- Text arrives already cut into words: see analysis.go. -->
  <fieldType name="text" class="solr.TextField" positionIncrementGap="1">
    <analyzer>
      <tokenizer name="whitespace"/>
      <!-- Puts a word's forms at one position. -->
      <filter name="patternCaptureGroup" pattern="([^|]+)" preserve_original="false"/>
    </analyzer>
  </fieldType>
</schema>
