apiVersion: v2
name: faultd
description: Chaos engineering that acts at most once and ends on time
type: application
version: 0.1.0
appVersion: 0.1.0
# Tasks need scheduling gates.
kubeVersion: ">=1.30.0-0"
