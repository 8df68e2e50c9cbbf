#!/bin/sh
# Creates the namespace, and waits until it takes requests. Stepwell adds its search attributes itself.
set -u

for _ in $(seq 60); do
  temporal workflow count --namespace "$TEMPORAL_NAMESPACE" && exit 0
  temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 720h
  sleep 2
done
exit 1
