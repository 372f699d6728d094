<?xml version="1.0" encoding="UTF-8"?>
<Configuration>
  <Appenders>
    <Console name="out" target="SYSTEM_OUT">
      <PatternLayout pattern="%d{ISO8601} %p %c{1} %m%n%ex{10}"/>
    </Console>
  </Appenders>
  <Loggers>
    <!-- These quote queries and documents. The client gets their errors in the reply. -->
    <Logger name="org.apache.solr.core.SolrCore.Request" level="off"/>
    <Logger name="org.apache.solr.core.SolrCore.SlowRequest" level="off"/>
    <Logger name="org.apache.solr.handler" level="off"/>
    <Logger name="org.apache.solr.search" level="off"/>
    <Logger name="org.apache.solr.servlet.HttpSolrCall" level="off"/>
    <Logger name="org.apache.solr.servlet.ResponseUtils" level="off"/>
    <Logger name="org.apache.solr.api.V2HttpCall" level="off"/>
    <Logger name="org.apache.solr.update.processor" level="off"/>
    <Logger name="org.apache.solr.update.SolrCmdDistributor" level="off"/>
    <Logger name="org.apache.solr.update.ErrorReportingConcurrentUpdateSolrClient" level="off"/>
    <Root level="warn">
      <AppenderRef ref="out"/>
    </Root>
  </Loggers>
</Configuration>
