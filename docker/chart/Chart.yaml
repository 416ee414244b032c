apiVersion: v2
name: throng
description: A fleet of Throng crowd servers behind HAProxy
version: 0.1.0
appVersion: 0.1.0
# gRPC probes.
kubeVersion: ">=1.27.0-0"
