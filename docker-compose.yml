# The whole system on one host, with mail going to Mailpit. See docs/deploying.md.
name: scoutmail

x-scoutmail: &scoutmail
  build: .
  environment:
    SCOUTMAIL_MYSQL_DSN: scoutmail:${MYSQL_PASSWORD:?put it in .env, as docs/deploying.md shows}@tcp(mysql:3306)/scoutmail
    SCOUTMAIL_SOLR_URLS: http://solr:8983/solr
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: default
    SCOUTMAIL_SMTP_URL: &mailpit smtp+insecure://mailpit:1025
    SCOUTMAIL_TEST_RELAY: *mailpit
    SCOUTMAIL_SENDER_NAME: Sample Jobs
    SCOUTMAIL_SENDER_EMAIL: scout@example.com
    SCOUTMAIL_SENDER_POSTAL_ADDRESS: 1-1 Sample Street, Tokyo
    SCOUTMAIL_SENDER_CONTACT: support@example.com
    SCOUTMAIL_SECRET: ${SCOUTMAIL_SECRET:?put it in .env, as docs/deploying.md shows}
    SCOUTMAIL_PUBLIC_URL: http://127.0.0.1:8081
    SCOUTMAIL_CONSOLE_ADDR: 0.0.0.0:8080
    SCOUTMAIL_PUBLIC_ADDR: 0.0.0.0:8081
    SCOUTMAIL_WORKER_ADDR: 0.0.0.0:8082
    SCOUTMAIL_QUIET_HOURS: none

x-patience: &patience
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 2m

services:
  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command:
      - --mysqlx=OFF
      - --max-connections=500
      - --innodb-buffer-pool-size=1536M
      - --innodb-redo-log-capacity=1G
      - --binlog-expire-logs-seconds=86400
    environment:
      MYSQL_DATABASE: scoutmail
      MYSQL_USER: scoutmail
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?put it in .env, as docs/deploying.md shows}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    ports: ["127.0.0.1:3306:3306"]
    volumes: ["mysql:/var/lib/mysql"]
    stop_grace_period: 1m
    healthcheck:
      <<: *patience
      # Over TCP, which stays closed while the image initialises the data folder.
      test: [CMD-SHELL, 'MYSQL_PWD="$$MYSQL_PASSWORD" mysql -h 127.0.0.1 -u scoutmail -e "SELECT 1" scoutmail']

  solr:
    image: solr:9.10
    restart: unless-stopped
    command: [solr-foreground, --cloud]
    environment:
      SOLR_HOST: solr
      SOLR_HEAP: 1536m
      GC_TUNE: -XX:+UseParallelGC
      SOLR_ZK_EMBEDDED_HOST: 127.0.0.1
      # Keep queries and resumes out of the logs.
      SOLR_REQUESTLOG_ENABLED: "false"
      LOG4J_PROPS: /var/solr/scoutmail-log4j2.xml
    ports: ["127.0.0.1:8983:8983"]
    volumes:
      - solr:/var/solr
      - ./internal/localstack/solr-log4j2.xml:/var/solr/scoutmail-log4j2.xml:ro
    stop_grace_period: 1m
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8983/solr/admin/info/health?requireHealthyCores=true"]

  temporal:
    image: temporalio/temporal:1.7.3
    restart: unless-stopped
    command:
      - server
      - start-dev
      - --ip=0.0.0.0
      - --db-filename=/home/temporal/temporal.db
      - --sqlite-pragma=journal_mode=WAL
      - --dynamic-config-value=frontend.enableServerVersionCheck=false
      - --dynamic-config-value=matching.numTaskqueueReadPartitions=1
      - --dynamic-config-value=matching.numTaskqueueWritePartitions=1
      - --dynamic-config-value=history.transferProcessorMaxPollRPS=200
    ports: ["127.0.0.1:7233:7233", "127.0.0.1:8233:8233"]
    # The image's user can write only to its home.
    volumes: ["temporal:/home/temporal"]
    healthcheck:
      <<: *patience
      test: [CMD, temporal, operator, cluster, health, --address, "127.0.0.1:7233"]

  # start-dev has no flag for retention, and would forget a run after one day.
  temporal-retention:
    image: temporalio/temporal:1.7.3
    command: [operator, namespace, update, --address, "temporal:7233", --namespace, default, --retention, 720h]
    depends_on:
      temporal: { condition: service_healthy }

  mailpit:
    image: axllent/mailpit:v1.30.1
    restart: unless-stopped
    command: [--database=/data/mailpit.db, --max=10000, --smtp-disable-rdns, --disable-version-check]
    ports: ["127.0.0.1:8025:8025"]
    volumes: ["mailpit:/data"]
    healthcheck:
      <<: *patience
      test: [CMD, /mailpit, readyz]

  migrate:
    <<: *scoutmail
    command: [migrate]
    depends_on:
      mysql: { condition: service_healthy }
      solr: { condition: service_healthy }
      temporal-retention: { condition: service_completed_successfully }

  worker:
    <<: *scoutmail
    restart: unless-stopped
    command: [worker]
    stop_grace_period: 1m
    depends_on:
      migrate: { condition: service_completed_successfully }
      mailpit: { condition: service_healthy }
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8082/readyz"]

  serve:
    <<: *scoutmail
    restart: unless-stopped
    command: [serve]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    depends_on:
      migrate: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8081/readyz"]

volumes:
  mysql:
  solr:
  temporal:
  mailpit:
