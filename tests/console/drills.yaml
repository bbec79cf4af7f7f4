# The drills that the demonstration starts with. control-plane fills in SHOP_PORT.
apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata: {name: slow-database, namespace: shop}
spec:
  selector: {pods: {labels: {app: checkout}}}
  mode: all
  duration: 6s
  fault: {network: {delay: 200ms, jitter: 20ms}}
  peers: [{service: db}]
  watch: 2s
  checks:
    - {name: checkout, interval: 1s, maxLatency: 2s, http: {url: "http://checkout:SHOP_PORT/healthz"}}
---
apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata: {name: search-without-dns, namespace: shop}
spec:
  selector: {pods: {labels: {app: search}}}
  duration: 1m
  fault: {dns: {names: ["*"], error: servfail}}
  checks:
    - {name: search, interval: 1s, failureThreshold: 3, http: {url: "http://search:SHOP_PORT/healthz"}}
---
apiVersion: faultd.io/v1alpha1
kind: Experiment
metadata: {name: lossy-gateway, namespace: payments}
spec:
  selector: {pods: {labels: {app: gateway}}}
  mode: all
  duration: 45m
  fault: {network: {loss: 5%}}
  checks:
    - {name: replicas, workload: {name: gateway}}
---
apiVersion: faultd.io/v1alpha1
kind: Workflow
metadata: {name: game-day, namespace: shop}
spec:
  entry: drill
  finally: [tell-the-team]
  checks:
    - name: site
      interval: 1s
      mayFailDuringFault: true
      recoverWithin: 30s
      http: {url: "http://web:SHOP_PORT/healthz"}
    - name: p95-latency
      interval: 1s
      prometheus: {url: "http://web:SHOP_PORT", query: "web:latency_ms:p95", max: 800}
  templates:
    - {name: drill, templateType: Serial, children: [baseline, one-zone, settle, under-load]}
    - {name: baseline, templateType: Suspend, deadline: 3s}
    - name: one-zone
      templateType: Pick
      children: [outage]
      with: [{zone: zone-a}, {zone: zone-b}, {zone: zone-c}]
    - name: outage
      templateType: Experiment
      parameters: [zone]
      experiment:
        selector: {pods: {labels: {app: web}, zones: ["$(zone)"]}}
        mode: all
        duration: 6s
        fault: {podFailure: {}}
    - {name: settle, templateType: Suspend, deadline: 7s}
    - {name: under-load, templateType: Parallel, children: [busy-cpu, slow-network]}
    - name: busy-cpu
      templateType: Experiment
      experiment: {selector: {pods: {labels: {app: db}}}, duration: 6s, fault: {cpu: {percent: 80%}}}
    - name: slow-network
      templateType: Experiment
      experiment: {selector: {pods: {labels: {app: web}}}, duration: 6s, fault: {network: {delay: 300ms}}}
    - name: tell-the-team
      templateType: Http
      http: {url: "http://web:SHOP_PORT/notify", json: {text: "$(FAULTD_VERDICT)"}}
---
apiVersion: faultd.io/v1alpha1
kind: Schedule
metadata: {name: lose-a-cart, namespace: shop}
spec:
  schedule: "@every 20s"
  experiment:
    selector: {pods: {labels: {app: cart}}}
    duration: 8s
    fault: {podFailure: {}}
    checks:
      - name: cart
        interval: 500ms
        mayFailDuringFault: true
        recoverWithin: 30s
        http: {url: "http://cart:SHOP_PORT/healthz"}
---
apiVersion: faultd.io/v1alpha1
kind: Schedule
metadata: {name: full-ledger, namespace: payments}
spec:
  schedule: "0 10 * * 2"
  timeZone: Europe/Berlin
  experiment:
    selector: {pods: {labels: {app: ledger}}}
    duration: 10s
    fault: {diskFill: {path: /data, percent: 95%}}
