version: "2"

run:
  build-tags: [browser, record]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and fmt.Fprint*
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The defaults, less ST1005: errors here start with names such as Solr and Temporal.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      # Imports point down the table in docs/architecture.md. Tests may import anything.
      rules:
        worker:
          files: ["**/worker/*.go", "!$test"]
          deny:
            - { pkg: scoutmail/starter, desc: imports point down }
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          deny:
            - { pkg: scoutmail/starter, desc: imports point down }
            - { pkg: scoutmail/worker, desc: imports point down }
        activities-and-below:
          files: ["**/activities/*.go", "**/internal/**", "!$test"]
          deny:
            - { pkg: scoutmail/starter, desc: imports point down; declare a small interface instead }
            - { pkg: scoutmail/worker, desc: imports point down; declare a small interface instead }
            - { pkg: scoutmail/workflows, desc: imports point down; declare a small interface instead }
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: scoutmail/activities, desc: imports point down; declare a small interface instead }
        readers:
          files: ["**/internal/{explain,evaluation,outlook}/**", "!$test"]
          deny:
            - { pkg: scoutmail/internal/console, desc: imports point down }
            - { pkg: scoutmail/internal/optout, desc: imports point down }
            - { pkg: scoutmail/internal/telemetry, desc: imports point down }
        pipelines:
          files: ["**/internal/{importer,pipeline,delivery}/**", "!$test"]
          deny:
            - { pkg: scoutmail/internal/console, desc: imports point down }
            - { pkg: scoutmail/internal/optout, desc: imports point down }
            - { pkg: scoutmail/internal/telemetry, desc: imports point down }
            - { pkg: scoutmail/internal/explain, desc: imports point down }
            - { pkg: scoutmail/internal/evaluation, desc: imports point down }
            - { pkg: scoutmail/internal/outlook, desc: imports point down }
        adapters:
          files: ["**/internal/{store,solr,relay}/**", "!$test"]
          deny:
            - { pkg: scoutmail/internal/console, desc: imports point down }
            - { pkg: scoutmail/internal/optout, desc: imports point down }
            - { pkg: scoutmail/internal/telemetry, desc: imports point down }
            - { pkg: scoutmail/internal/explain, desc: imports point down }
            - { pkg: scoutmail/internal/evaluation, desc: imports point down }
            - { pkg: scoutmail/internal/outlook, desc: imports point down }
            - { pkg: scoutmail/internal/importer, desc: imports point down }
            - { pkg: scoutmail/internal/pipeline, desc: imports point down }
            - { pkg: scoutmail/internal/delivery, desc: imports point down }
        logic:
          files: ["**/internal/{match,allocation,digest}/**", "!$test"]
          deny:
            - { pkg: scoutmail/internal/console, desc: imports point down }
            - { pkg: scoutmail/internal/optout, desc: imports point down }
            - { pkg: scoutmail/internal/telemetry, desc: imports point down }
            - { pkg: scoutmail/internal/explain, desc: imports point down }
            - { pkg: scoutmail/internal/evaluation, desc: imports point down }
            - { pkg: scoutmail/internal/outlook, desc: imports point down }
            - { pkg: scoutmail/internal/importer, desc: imports point down }
            - { pkg: scoutmail/internal/pipeline, desc: imports point down }
            - { pkg: scoutmail/internal/delivery, desc: imports point down }
            - { pkg: scoutmail/internal/store, desc: imports point down }
            - { pkg: scoutmail/internal/solr, desc: imports point down }
            - { pkg: scoutmail/internal/relay, desc: imports point down }
        base:
          files: ["**/internal/{config,throttle,tracing}/**", "!$test"]
          deny:
            - { pkg: scoutmail/internal/console, desc: imports point down }
            - { pkg: scoutmail/internal/optout, desc: imports point down }
            - { pkg: scoutmail/internal/telemetry, desc: imports point down }
            - { pkg: scoutmail/internal/explain, desc: imports point down }
            - { pkg: scoutmail/internal/evaluation, desc: imports point down }
            - { pkg: scoutmail/internal/outlook, desc: imports point down }
            - { pkg: scoutmail/internal/importer, desc: imports point down }
            - { pkg: scoutmail/internal/pipeline, desc: imports point down }
            - { pkg: scoutmail/internal/delivery, desc: imports point down }
            - { pkg: scoutmail/internal/store, desc: imports point down }
            - { pkg: scoutmail/internal/solr, desc: imports point down }
            - { pkg: scoutmail/internal/relay, desc: imports point down }
            - { pkg: scoutmail/internal/match, desc: imports point down }
            - { pkg: scoutmail/internal/allocation, desc: imports point down }
            - { pkg: scoutmail/internal/digest, desc: imports point down }
        nouns:
          files: ["**/internal/scout/**", "!$test"]
          deny:
            - { pkg: scoutmail/internal/console, desc: imports point down }
            - { pkg: scoutmail/internal/optout, desc: imports point down }
            - { pkg: scoutmail/internal/telemetry, desc: imports point down }
            - { pkg: scoutmail/internal/explain, desc: imports point down }
            - { pkg: scoutmail/internal/evaluation, desc: imports point down }
            - { pkg: scoutmail/internal/outlook, desc: imports point down }
            - { pkg: scoutmail/internal/importer, desc: imports point down }
            - { pkg: scoutmail/internal/pipeline, desc: imports point down }
            - { pkg: scoutmail/internal/delivery, desc: imports point down }
            - { pkg: scoutmail/internal/store, desc: imports point down }
            - { pkg: scoutmail/internal/solr, desc: imports point down }
            - { pkg: scoutmail/internal/relay, desc: imports point down }
            - { pkg: scoutmail/internal/match, desc: imports point down }
            - { pkg: scoutmail/internal/allocation, desc: imports point down }
            - { pkg: scoutmail/internal/digest, desc: imports point down }
            - { pkg: scoutmail/internal/config, desc: imports point down }
            - { pkg: scoutmail/internal/throttle, desc: imports point down }
            - { pkg: scoutmail/internal/tracing, desc: imports point down }
        localstack:
          files: ["**/internal/localstack/**", "!$test"]
          deny:
            - { pkg: scoutmail/, desc: the local stack imports nothing of the project }
        no-io:
          files: ["**/internal/{scout,match,allocation,digest}/**", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net$, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
            - { pkg: database/sql$, desc: this package does no I/O }
            - { pkg: go.temporal.io, desc: this package does no I/O }
            - { pkg: scoutmail/internal/localstack, desc: this package does no I/O }
        sql:
          files: ["!**/internal/store/**", "!**/internal/testbed/**", "!$test"]
          deny:
            - { pkg: github.com/go-sql-driver/mysql, desc: all SQL is in internal/store }
            - { pkg: github.com/jmoiron/sqlx, desc: all SQL is in internal/store }
            - { pkg: github.com/pressly/goose, desc: all SQL is in internal/store }
        smtp:
          files: ["!**/internal/relay/**", "!**/internal/testbed/**", "!**/internal/{*test,*sink}/**", "!$test"]
          deny:
            - { pkg: github.com/emersion/go-smtp, desc: all SMTP is in internal/relay }
            - { pkg: net/smtp, desc: all SMTP is in internal/relay }
        testbed:
          files: ["!**/*test/*.go", "!$test"]
          deny:
            - { pkg: scoutmail/internal/testbed, desc: the testbed is for tests }

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [scoutmail]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
