# Nobody reads admission warnings under GitOps. This file is also a plain Prometheus rule file.
groups:
  - name: csi-tailor
    rules:
      - alert: CSITailorDown
        expr: absent(csi_tailor_ready == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of csi-tailor is ready, so writes to enforced and tailored drivers fail.
          description: Run 'csi-tailor status'. If the webhook is healthy, Prometheus is not scraping it.
      - alert: CSITailorUnreachable
        # The API server starts this series at its first failure, which increase() alone would miss.
        expr: |-
          sum(
            increase(apiserver_admission_webhook_rejection_count{name=~".+[.]csi-tailor[.]io", error_type="calling_webhook_error"}[15m]) > 0
            or (
              apiserver_admission_webhook_rejection_count{name=~".+[.]csi-tailor[.]io", error_type="calling_webhook_error"}
              unless apiserver_admission_webhook_rejection_count offset 15m
            ) and on (job, instance) up offset 15m == 1
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: The API server has failed a write because it could not call csi-tailor.
          description: Run 'csi-tailor status', which gives the API server's error.
      - alert: CSITailorRefused
        expr: sum by (rule) (increase(csi_tailor_requests_total{mode="enforce", outcome="refused"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: csi-tailor left an opted-in object alone, so its driver may not work.
          description: Run 'csi-tailor status' to see which, and why.
      - alert: CSITailorStaleDecision
        expr: sum(increase(csi_tailor_requests_total{outcome="stale"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A workload is tailored for facts that no longer hold.
          description: Run 'csi-tailor status' to find it, then give its csi-tailor.io/replan annotation a new value.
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
