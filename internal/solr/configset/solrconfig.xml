<?xml version="1.0" encoding="UTF-8"?>
<config>
  <luceneMatchVersion>9.12</luceneMatchVersion>
  <schemaFactory class="ClassicIndexSchemaFactory"/>

  <indexConfig>
    <!-- Makes expungeDeletes rewrite a segment for a single deleted document, as forgetting needs. -->
    <mergePolicyFactory class="org.apache.solr.index.TieredMergePolicyFactory">
      <double name="forceMergeDeletesPctAllowed">0</double>
    </mergePolicyFactory>
  </indexConfig>
  <updateHandler class="solr.DirectUpdateHandler2">
    <updateLog/>
    <!-- Keeps the update log short without making anything visible. -->
    <autoCommit>
      <maxTime>60000</maxTime>
      <openSearcher>false</openSearcher>
    </autoCommit>
  </updateHandler>

  <query>
    <!-- For the fingerprint alone. A term is asked once, and the workers keep the answer. -->
    <filterCache size="64" autowarmCount="0"/>
  </query>

  <requestDispatcher>
    <httpCaching never304="true"/>
  </requestDispatcher>

  <requestHandler name="/select" class="solr.SearchHandler"/>
</config>
