version: "2"

run:
  build-tags: [browser, postfix, record]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - lll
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
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # The defaults, less ST1005: errors here start with names such as Solr and Temporal.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      # Each rule lists all of the project that its packages may import. Tests may import anything.
      rules:
        worker:
          files: ["**/worker/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/workflows
            - scoutmail/activities
            - scoutmail/internal/
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/activities
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/delivery
        activities-and-internal:
          files: ["**/activities/*.go", "**/internal/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/
        readers:
          files: ["**/internal/{explain,evaluation,experiment,forecast,reputation,dnscheck}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/keyword
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/words
            - scoutmail/internal/match
            - scoutmail/internal/display
            - scoutmail/internal/policy
            - scoutmail/internal/allocation
            - scoutmail/internal/digest
            - scoutmail/internal/tracing
            - scoutmail/internal/store
            - scoutmail/internal/solr
            - scoutmail/internal/relay
            - scoutmail/internal/importer
            - scoutmail/internal/pipeline
            - scoutmail/internal/delivery
        pipelines:
          files: ["**/internal/{importer,pipeline,delivery}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/words
            - scoutmail/internal/keyword
            - scoutmail/internal/match
            - scoutmail/internal/learning
            - scoutmail/internal/policy
            - scoutmail/internal/allocation
            - scoutmail/internal/digest
            - scoutmail/internal/display
            - scoutmail/internal/memory
            - scoutmail/internal/tracing
            - scoutmail/internal/store
            - scoutmail/internal/solr
            - scoutmail/internal/relay
            - scoutmail/internal/importer/
        store:
          files: ["**/internal/store/**", "!**/storetest/*", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/policy
            - scoutmail/internal/tracing
            - scoutmail/internal/store/
        solr-and-relay:
          files: ["**/internal/{solr,relay}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/bounce
            - scoutmail/internal/keyword
            - scoutmail/internal/scout
            - scoutmail/internal/tracing
        logic:
          files: ["**/internal/{policy,match,allocation,learning,bounce,digest}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/display
            - scoutmail/internal/memory
            - scoutmail/internal/keyword
            - scoutmail/internal/spelling
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/words
            - scoutmail/internal/match
        text:
          files: ["**/internal/{keyword,spelling,dictionary}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/spelling
            - scoutmail/internal/dictionary
        base:
          files: ["**/internal/{config,display,throttle,tracing}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/scout
            - scoutmail/internal/reason
            - scoutmail/internal/words
        nouns:
          files: ["**/internal/scout/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/scout/place
            - scoutmail/internal/reason
        reasons:
          files: ["**/internal/reason/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
          allow:
            - scoutmail/internal/words
        leaves:
          files: ["**/internal/{memory,words,localstack}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: scoutmail/, desc: imports point down the table in docs/architecture.md }]
        no-io:
          files: ["**/internal/{scout,reason,words,keyword,spelling,policy,match,allocation,learning,bounce,digest,display}/**", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net$, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
            - { pkg: database/sql$, desc: this package does no I/O }
            - { pkg: go.temporal.io, desc: this package does no I/O }
        no-workflow-client:
          files: ["**/activities/*.go", "!$test"]
          deny:
            - { pkg: go.temporal.io/sdk/client, desc: an activity never starts or polls a workflow }
        sql:
          files: ["!**/internal/store/**", "!**/internal/testbed/**", "!$test"]
          deny:
            - { pkg: github.com/go-sql-driver/mysql, desc: all SQL is in internal/store }
            - { pkg: github.com/jmoiron/sqlx, desc: all SQL is in internal/store }
            - { pkg: github.com/pressly/goose, desc: all SQL is in internal/store }
        smtp:
          files: ["!**/internal/relay/**", "!**/internal/testbed/**", "!**/internal/{*test,*sink}/**", "!$test"]
          deny:
            - { pkg: net/smtp, desc: all SMTP is in internal/relay }
        testbed:
          files: ["!**/*test/*.go", "!$test"]
          deny:
            - { pkg: scoutmail/internal/testbed, desc: the testbed is for tests }
            - { pkg: scoutmail/internal/store/storetest, desc: storetest is for tests }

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
