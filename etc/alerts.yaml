# Example Prometheus alert rules for the output of `iogate metrics`.
groups:
  - name: iogate
    rules:
      - alert: IogateMetricsStale
        expr: time() - iogate_metrics_timestamp_seconds > 300
        annotations:
          summary: iogate's metrics are no longer written. Check iogate-metrics.timer.
      - alert: IogateGateDown
        expr: iogate_gate_up == 0 and on (instance) iogate_mode{mode="enforce"} == 1
        for: 10m
        annotations:
          summary: The mode is enforce, but slurmctld is down or does not load the gate.
      - alert: IogateFailingOpen
        expr: iogate_failing_open == 1
        for: 15m
        annotations:
          summary: The gate admits every job for lack of data. `iogate status` says why.
      - alert: IogateLoadTableDown
        expr: iogate_load_table_up == 0 or iogate_load_table_age_seconds > 60
        for: 5m
        annotations:
          summary: iogated is not writing the load table.
      - alert: IogateOstsMissing
        expr: iogate_osts_missing / iogate_osts > 0.1
        for: 15m
        annotations:
          summary: Over a tenth of the OSTs of {{ $labels.filesystem }} have no fresh counters.
      - alert: IogateSnapshotOld
        expr: iogate_snapshot_up == 0 or iogate_snapshot_age_seconds > 3 * 86400
        for: 1h
        annotations:
          summary: Nothing has been mined for three days. Check iogate-mine.service.
      - alert: IogateQueueFull
        expr: iogate_jobs_delayed >= iogate_max_delayed_jobs
        for: 30m
        annotations:
          summary: As many jobs wait as may. Check the OSTs' capacity, and `iogate held`.
      - alert: IogateLongDelay
        expr: iogate_longest_delay_seconds > 1.1 * iogate_max_delay_seconds
        for: 10m
        annotations:
          summary: A job or the rest of an array waits past the maximum delay. See `iogate held`.
      - alert: IogateMetadataStorm
        expr: iogate_metadata_storm == 1
        for: 3m
        annotations:
          summary: >-
            Metadata storm on {{ $labels.filesystem }}
            {{- range printf "iogate_metadata_storm_cause_share{filesystem='%s'}" $labels.filesystem | query -}}
            , led by {{ or .Labels.job_name "a job" }}{{ with .Labels.user }} of {{ . }}{{ end }}
            {{- with .Labels.job_id }} (job {{ . }}){{ end }}
            with {{ .Value | humanizePercentage }} of the operations
            {{- end }}. See `iogate top --sort metadata`.
      - alert: IogateOstsSaturated
        expr: iogate_osts_saturated / iogate_osts > 0.5
        for: 15m
        annotations:
          summary: Over half of the OSTs of {{ $labels.filesystem }} are saturated. See `iogate top`.
