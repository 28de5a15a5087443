apiVersion: v2
name: kubetide
description: Resource monitoring for many Kubernetes clusters, with nothing installed in any of them.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.27.0-0'
