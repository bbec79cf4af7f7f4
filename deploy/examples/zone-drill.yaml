# Every Tuesday: notify, mute alerts, take one zone's web pods down, unmute, notify.
apiVersion: faultd.io/v1alpha1
kind: Schedule
metadata:
  name: zone-drill
spec:
  schedule: "0 10 * * 2"
  timeZone: Europe/Berlin
  workflow:
    exclusionGroup: zones
    entry: drill
    finally: [unmute, notify-end]
    templates:
      - name: drill
        templateType: Serial
        # Nothing starts after this, however long the operator was away.
        deadline: 20m
        children: [notify-start, mute, one-zone]
      - name: one-zone
        templateType: Pick
        children: [zone-a, zone-b, zone-c]
      - name: zone-a
        templateType: Experiment
        deadline: 10m
        experiment:
          selector: {pods: {labels: {app: web}, zones: [zone-a]}}
          mode: all
          fault: {podFailure: {}}
      - name: zone-b
        templateType: Experiment
        deadline: 10m
        experiment:
          selector: {pods: {labels: {app: web}, zones: [zone-b]}}
          mode: all
          fault: {podFailure: {}}
      - name: zone-c
        templateType: Experiment
        deadline: 10m
        experiment:
          selector: {pods: {labels: {app: web}, zones: [zone-c]}}
          mode: all
          fault: {podFailure: {}}
      - name: notify-start
        templateType: Task
        deadline: 2m
        task:
          container: {image: curlimages/curl, args: [-fsS, -d, "a zone drill starts", "http://hooks/notify"]}
      - name: mute
        templateType: Task
        deadline: 2m
        task:
          container: {image: curlimages/curl, args: [-fsS, -XPOST, "http://hooks/mute"]}
      - name: unmute
        templateType: Task
        deadline: 5m
        idempotent: true
        task:
          container: {image: curlimages/curl, args: [-fsS, -XPOST, "http://hooks/unmute"]}
      - name: notify-end
        templateType: Task
        deadline: 2m
        task:
          container:
            image: curlimages/curl
            command: [sh, -c, 'curl -fsS -d "the drill in $FAULTD_ONE_ZONE_CHOSEN is over" http://hooks/notify']
