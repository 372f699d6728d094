# Prometheus rules. Each alert has a section of the same name in docs/operations.md.
# Every `serve` gives the same figures, so the rules take the maximum over instances.
groups:
  - name: scoutmail
    rules:
      - alert: ScoutmailNotScraped
        expr: absent(scoutmail_desired_workers)
        for: 5m
        labels: { severity: critical }
        annotations: { summary: No server is being scraped }

      - alert: ScoutmailServiceDown
        expr: max by (cause) (scoutmail_problem{part=~"mysql|temporal|solr|relay"}) == 1
        for: 15s
        labels: { severity: critical }
        annotations: { summary: "A service is failing: {{ $labels.cause }}" }

      - alert: ScoutmailWorkStopped
        expr: |
          max by (cause) (scoutmail_problem{cause=~"workers_dying|settings_disagree"}) == 1
          or max by (cause) (scoutmail_problem{cause="no_worker",part="workers"}) == 1
          and on () (max(scoutmail_slots{status="sending"}) > 0 or max(scoutmail_run_state{state="running"}) == 1)
        for: 15s
        labels: { severity: critical }
        annotations: { summary: "Work is not being done: {{ $labels.cause }}" }

      - alert: ScoutmailTemporalLostData
        expr: max by (cause) (scoutmail_problem{cause="temporal_lost",part="schedules"}) == 1
        labels: { severity: warning }
        annotations: { summary: "Temporal lost its data, and the schedules were restored" }

      - alert: ScoutmailNoWorker
        expr: max(scoutmail_workers) == 0 and max(scoutmail_desired_workers) > 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: No worker is polling }

      - alert: ScoutmailRunWillMissSlot
        expr: max(scoutmail_run_misses_slot) == 1
        for: 2m
        labels: { severity: critical }
        annotations: { summary: The match will not finish before the next slot }

      - alert: ScoutmailRunFailed
        expr: max(scoutmail_run_state{state="failed"}) == 1
        labels: { severity: critical }
        annotations: { summary: The latest match failed }

      - alert: ScoutmailShortlistsStale
        expr: max(scoutmail_published_run_age_seconds) > 26 * 3600
        labels: { severity: warning }
        annotations: { summary: "No match has been published for {{ $value | humanizeDuration }}" }

      - alert: ScoutmailDeadJobs
        expr: max(scoutmail_dead_jobs) > 0
        labels: { severity: warning }
        annotations: { summary: "{{ $value }} jobs were left out of the latest match" }

      - alert: ScoutmailBacklog
        expr: |
          max by (queue) (scoutmail_queue_oldest_seconds{queue!="scoutmail-match"}) > 60
          or max by (queue) (scoutmail_queue_oldest_seconds) > 1800
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Tasks wait {{ $value | humanizeDuration }} in {{ $labels.queue }}" }

      - alert: ScoutmailThrottled
        expr: max by (dependency) (scoutmail_worker_throttled) == 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Workers take fewer match steps because {{ $labels.dependency }} is slow or down" }

      - alert: ScoutmailStepsFailing
        expr: sum by (queue) (increase(scoutmail_worker_failures_total[5m])) > 5
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Work in {{ $labels.queue }} keeps failing and being retried" }

      - alert: ScoutmailSlotHeld
        expr: max(scoutmail_slots{status="held"}) > 0
        labels: { severity: critical }
        annotations: { summary: A slot is held and sends nothing until it is released }

      - alert: ScoutmailSlotPaused
        expr: max(scoutmail_slots{status="paused"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: A slot is paused }

      - alert: ScoutmailSlotAbandoned
        expr: max(scoutmail_slots{status="abandoned"}) > 0
        labels: { severity: critical }
        annotations: { summary: A slot was given up and sent nothing }

      - alert: ScoutmailMailStalled
        expr: |
          max(scoutmail_slots{status="sending"}) > 0
          and max(scoutmail_mails{state="pending"}) > 100
          and max(changes(scoutmail_mails{state="sent"}[10m])) == 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: A slot has mail pending and sends none }

      - alert: ScoutmailMailUndelivered
        expr: max by (state) (scoutmail_mails{state=~"failed|expired|unknown"}) > scalar(max(scoutmail_mails{state="sent"})) / 50 + 10
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $value }} mails are {{ $labels.state }}" }

      - alert: ScoutmailBounceRateHigh
        expr: max by (domain) (scoutmail_bounce_rate) and max by (domain) (scoutmail_bounce_rate_high) == 1
        labels: { severity: warning }
        annotations: { summary: "{{ $value | humanizePercentage }} of recent mail hard-bounced ({{ $labels.domain }})" }

      - alert: ScoutmailComplaintRateHigh
        expr: max by (domain) (scoutmail_complaint_rate) and max by (domain) (scoutmail_complaint_rate_high) == 1
        labels: { severity: critical }
        annotations: { summary: "{{ $value | humanizePercentage }} of recent mail drew a complaint ({{ $labels.domain }})" }

      - alert: ScoutmailNoReports
        expr: max(scoutmail_reports_missing) == 1
        for: 1h
        labels: { severity: warning }
        annotations: { summary: Much mail has gone out and no report of any kind has come back }
