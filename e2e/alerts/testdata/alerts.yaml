# promtool's unit tests for the chart's alerts.
rule_files: [../../../charts/csi-tailor/alerts.yaml]
tests:
  - name: healthy, with one replica restarting and an audit that is refused
    interval: 1m
    input_series:
      - {series: 'csi_tailor_ready{pod="a"}', values: 1x60}
      - {series: 'csi_tailor_ready{pod="b"}', values: 0x60}
      - {series: csi_tailor_certificate_expiry_timestamp_seconds, values: 500000x60}
      - {series: 'csi_tailor_requests_total{mode="enforce", outcome="repeated"}', values: 0+1x60}
      - {series: 'csi_tailor_requests_total{mode="audit", outcome="refused"}', values: 0+1x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 50m, exp_samples: []}
  - name: down, first unready and then gone
    interval: 1m
    input_series:
      - {series: csi_tailor_ready, values: 1x10 0x20 stale}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 13m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: &down [{labels: '{alertname="CSITailorDown"}', value: 1}]}
      - {expr: *firing, eval_time: 50m, exp_samples: *down}
  - name: one of each mishap
    interval: 1m
    input_series:
      - {series: csi_tailor_ready, values: 1x120}
      - {series: csi_tailor_certificate_expiry_timestamp_seconds, values: 80000x120}
      - {series: 'csi_tailor_requests_total{mode="enforce", outcome="refused"}', values: &once 0x15 1x105}
      - {series: 'csi_tailor_requests_total{mode="enforce", outcome="stale"}', values: *once}
      - {series: 'csi_tailor_requests_total{mode="enforce", outcome="denied"}', values: *once}
      - {series: 'apiserver_admission_webhook_rejection_count{name="enforce.csi-tailor.io", error_type="calling_webhook_error"}', values: _x18 1x102}
      - {series: up, values: 1x120}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="CSITailorRefused"}', value: 1}
          - {labels: '{alertname="CSITailorStaleDecision"}', value: 1}
          - {labels: '{alertname="CSITailorFailingWrites"}', value: 1}
          - {labels: '{alertname="CSITailorUnreachable"}', value: 1}
          - &expiring {labels: '{alertname="CSITailorCertificateExpiring"}', value: 1}
      - {expr: *firing, eval_time: 110m, exp_samples: [*expiring]}
  - name: a failure from before Prometheus started, and then another
    interval: 1m
    input_series:
      - {series: csi_tailor_ready, values: 1x60}
      - {series: up, values: 1x60}
      - {series: 'apiserver_admission_webhook_rejection_count{name="enforce.csi-tailor.io", error_type="calling_webhook_error"}', values: 3x40 4x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 45m, exp_samples: [{labels: '{alertname="CSITailorUnreachable"}', value: 1}]}
