package cluster

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

var nodesMetric = prometheus.NewDesc("csi_tailor_nodes",
	"Nodes by detected distro, and by whether their kubelet root is certain.", []string{"distro", "certain"}, nil)

// Describe implements prometheus.Collector.
func (*Watcher) Describe(descs chan<- *prometheus.Desc) { descs <- nodesMetric }

// Collect implements prometheus.Collector.
func (w *Watcher) Collect(metrics chan<- prometheus.Metric) {
	counts := map[[2]string]float64{}
	for _, node := range w.nodes.digests() {
		counts[[2]string{node.Distro, strconv.FormatBool(node.Root.Certain)}]++
	}
	for labels, count := range counts {
		metrics <- prometheus.MustNewConstMetric(nodesMetric, prometheus.GaugeValue, count, labels[:]...)
	}
}
