# Nobody reads admission warnings under GitOps. This file is also a plain Prometheus rule file.
groups:
  - name: csi-tailor
    rules:
      - alert: CSITailorRefused
        expr: sum by (rule) (increase(csi_tailor_requests_total{mode="enforce", outcome="refused"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: csi-tailor left an opted-in object alone, so its driver may not work.
          description: Run 'csi-tailor doctor', or search csi-tailor's log for "refused".
      - alert: CSITailorStaleDecision
        expr: sum(increase(csi_tailor_requests_total{outcome="stale"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A workload is tailored for facts that no longer hold.
          description: Run 'csi-tailor doctor' to find it, then give its csi-tailor.io/replan annotation a new value.
      - alert: CSITailorFailingWrites
        expr: sum(increase(csi_tailor_requests_total{mode="enforce", outcome=~"denied|error"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: csi-tailor is turning writes away.
          description: Search csi-tailor's log for "denied" and "review failed".
      - alert: CSITailorCertificateExpiring
        expr: min(csi_tailor_certificate_expiry_timestamp_seconds) - time() < 24 * 3600
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: csi-tailor's serving certificate is missing, or about to expire.
          description: Without it, writes to tailored drivers fail. csi-tailor's log gives the cause.
