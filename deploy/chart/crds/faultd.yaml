# Made by scripts/generate.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: experiments.faultd.io
spec:
  group: faultd.io
  scope: Namespaced
  names:
    kind: Experiment
    plural: experiments
    singular: experiment
    shortNames:
    - fexperiment
    categories:
    - faultd
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Fault
      type: string
      jsonPath: .status.fault
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Victims
      type: integer
      jsonPath: .status.victimCount
    - name: Message
      type: string
      jsonPath: .status.message
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: One fault on the pods or nodes that a selector picks.
        properties:
          spec:
            type: object
            description: One fault on the pods or nodes that a selector picks.
            properties:
              selector:
                type: object
                description: "The candidates: pods or nodes."
                properties:
                  pods:
                    type: object
                    description: Running pods. Different fields must all match.
                    properties:
                      namespaces:
                        type: array
                        description: "Default: the resource's own. Others need a drill namespace."
                        items:
                          type: string
                        maxItems: 5000
                        minItems: 1
                      labels:
                        type: object
                        description: Labels that a pod must all have.
                        additionalProperties:
                          type: string
                      expressions:
                        type: array
                        description: Requirements on labels, which must all hold.
                        items:
                          type: object
                          description: ""
                          properties:
                            key:
                              type: string
                              description: The label.
                            operator:
                              type: string
                              description: The test.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            values:
                              type: array
                              description: For In and NotIn.
                              items:
                                type: string
                              maxItems: 5000
                              minItems: 1
                          required:
                          - key
                          - operator
                        maxItems: 32
                      names:
                        type: array
                        description: Pods by name, or by namespace/name.
                        items:
                          type: string
                        maxItems: 5000
                        minItems: 1
                      nodes:
                        type: array
                        description: Only pods on these nodes.
                        items:
                          type: string
                        maxItems: 5000
                        minItems: 1
                      nodeLabels:
                        type: object
                        description: Only pods on nodes with these labels.
                        additionalProperties:
                          type: string
                      zones:
                        type: array
                        description: Only pods in these zones (topology.kubernetes.io/zone).
                        items:
                          type: string
                        maxItems: 5000
                        minItems: 1
                  nodes:
                    type: object
                    description: Nodes. Needs a drill namespace that may target them.
                    properties:
                      labels:
                        type: object
                        description: Labels that a node must all have.
                        additionalProperties:
                          type: string
                      expressions:
                        type: array
                        description: Requirements on labels, which must all hold.
                        items:
                          type: object
                          description: ""
                          properties:
                            key:
                              type: string
                              description: The label.
                            operator:
                              type: string
                              description: The test.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            values:
                              type: array
                              description: For In and NotIn.
                              items:
                                type: string
                              maxItems: 5000
                              minItems: 1
                          required:
                          - key
                          - operator
                        maxItems: 32
                      names:
                        type: array
                        description: Nodes by name.
                        items:
                          type: string
                        maxItems: 5000
                        minItems: 1
                      zones:
                        type: array
                        description: Only nodes in these zones.
                        items:
                          type: string
                        maxItems: 5000
                        minItems: 1
                minProperties: 1
                maxProperties: 1
              mode:
                type: string
                description: "How many candidates become victims. Default: one."
                enum:
                - one
                - all
                - count
                - percent
                - upToPercent
              count:
                type: integer
                description: For mode count.
                minimum: 1
                maximum: 5000
              percent:
                type: integer
                description: For the modes percent and upToPercent. Rounded up.
                minimum: 1
                maximum: 100
              maxVictims:
                type: integer
                description: A cap on the victims, whatever the mode.
                minimum: 1
                maximum: 5000
              includeNewPods:
                type: boolean
                description: "With mode all: pods that match later join until the deadline."
              container:
                type: string
                description: "For a fault on a container. Default: the pod's first."
              follow:
                type: boolean
                description: Apply the fault again to a container's successor.
              fault:
                type: object
                description: What to do. Exactly one.
                minProperties: 1
                maxProperties: 1
                properties:
                  network:
                    type: object
                    properties:
                      delay:
                        type: string
                        description: "Time added to each packet, up to 1m. Default: none."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      jitter:
                        type: string
                        description: "Variation of the delay, up to the delay and to 2s. Default: none."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      correlation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "How much each delay depends on the one before, 0 to 100. Default: 0."
                      distribution:
                        type: string
                        enum:
                        - uniform
                        - normal
                        - pareto
                        description: "How the jitter is spread. Default: uniform."
                      loss:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "Share of packets lost at random, 0 to 100. Default: 0."
                      burst-loss:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: The same as burstLoss.
                      burstLoss:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                      burst-length:
                        type: integer
                        minimum: 0
                        description: The same as burstLength.
                      burstLength:
                        type: integer
                        minimum: 0
                        description: Mean number of packets in a burst of losses, 1 to 100000.
                      duplicate:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "Share of packets sent twice, 0 to 100. Default: 0."
                      corrupt:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                      reorder:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                      reorder-gap:
                        type: integer
                        minimum: 0
                        description: The same as reorderGap.
                      reorderGap:
                        type: integer
                        minimum: 0
                        description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                      reorder-correlation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: The same as reorderCorrelation.
                      reorderCorrelation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                      rate:
                        type: string
                        description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                      partition:
                        type: boolean
                        description: "Drop every matching packet, silently. Default: false."
                      seed:
                        type: integer
                        minimum: 0
                        description: "Makes the random choices repeatable, on Linux 6.6 and later. Default: a random seed."
                      direction:
                        type: string
                        enum:
                        - out
                        - in
                        - both
                        description: "Which way. Default: out, and both for a partition."
                      interface:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as interfaces.
                      interfaces:
                        type: array
                        maxItems: 16
                        items:
                          type: string
                        description: "Interfaces. Default: all of a pod's but loopback; on a node, those with a default route."
                      matchers:
                        type: array
                        maxItems: 32
                        items:
                          type: object
                          properties:
                            peer:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as peers.
                            peers:
                              type: array
                              maxItems: 4096
                              items:
                                type: string
                              description: "Addresses or CIDRs at the other end. Default: any."
                            peer-port:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as peerPorts.
                            peerPorts:
                              type: array
                              maxItems: 64
                              items:
                                x-kubernetes-int-or-string: true
                              description: "Ports or ranges (8000-8080) at the other end. Default: any."
                            local-port:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as localPorts.
                            localPorts:
                              type: array
                              maxItems: 64
                              items:
                                x-kubernetes-int-or-string: true
                              description: "Ports or ranges at the target's end. Default: any."
                            protocol:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as protocols.
                            protocols:
                              type: array
                              maxItems: 64
                              items:
                                type: string
                                enum:
                                - tcp
                                - udp
                                - icmp
                                - sctp
                              description: "Protocols. Default: any."
                            except-peer:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as exceptPeers.
                            exceptPeers:
                              type: array
                              maxItems: 4096
                              items:
                                type: string
                              description: Addresses or CIDRs to spare.
                            except-port:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as exceptPorts.
                            exceptPorts:
                              type: array
                              maxItems: 64
                              items:
                                x-kubernetes-int-or-string: true
                              description: Ports or ranges to spare, at either end.
                            except-peer-port:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as exceptPeerPorts.
                            exceptPeerPorts:
                              type: array
                              maxItems: 64
                              items:
                                x-kubernetes-int-or-string: true
                              description: Ports or ranges to spare at the other end.
                            except-local-port:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as exceptLocalPorts.
                            exceptLocalPorts:
                              type: array
                              maxItems: 64
                              items:
                                x-kubernetes-int-or-string: true
                              description: Ports or ranges to spare at the target's end.
                            except-protocol:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The same as exceptProtocols.
                            exceptProtocols:
                              type: array
                              maxItems: 64
                              items:
                                type: string
                                enum:
                                - tcp
                                - udp
                                - icmp
                                - sctp
                              description: Protocols to spare.
                            only-direction:
                              type: string
                              enum:
                              - out
                              - in
                              - both
                              description: The same as onlyDirection.
                            onlyDirection:
                              type: string
                              enum:
                              - out
                              - in
                              - both
                              description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                        description: "Which packets: those that any matcher matches, up to 32. Default: all."
                      peer:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as peers.
                      peers:
                        type: array
                        maxItems: 4096
                        items:
                          type: string
                        description: "Addresses or CIDRs at the other end. Default: any."
                      peer-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as peerPorts.
                      peerPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: "Ports or ranges (8000-8080) at the other end. Default: any."
                      local-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as localPorts.
                      localPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: "Ports or ranges at the target's end. Default: any."
                      protocol:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as protocols.
                      protocols:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          enum:
                          - tcp
                          - udp
                          - icmp
                          - sctp
                        description: "Protocols. Default: any."
                      except-peer:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptPeers.
                      exceptPeers:
                        type: array
                        maxItems: 4096
                        items:
                          type: string
                        description: Addresses or CIDRs to spare.
                      except-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptPorts.
                      exceptPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: Ports or ranges to spare, at either end.
                      except-peer-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptPeerPorts.
                      exceptPeerPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: Ports or ranges to spare at the other end.
                      except-local-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptLocalPorts.
                      exceptLocalPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: Ports or ranges to spare at the target's end.
                      except-protocol:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptProtocols.
                      exceptProtocols:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          enum:
                          - tcp
                          - udp
                          - icmp
                          - sctp
                        description: Protocols to spare.
                      only-direction:
                        type: string
                        enum:
                        - out
                        - in
                        - both
                        description: The same as onlyDirection.
                      onlyDirection:
                        type: string
                        enum:
                        - out
                        - in
                        - both
                        description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                      include-node-traffic:
                        type: boolean
                        description: The same as includeNodeTraffic.
                      includeNodeTraffic:
                        type: boolean
                        description: "Also impair a pod's traffic with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent traffic. Default: false."
                      loss-correlation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: The same as lossCorrelation.
                      lossCorrelation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                      duplicate-correlation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: The same as duplicateCorrelation.
                      duplicateCorrelation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                      corrupt-correlation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: The same as corruptCorrelation.
                      corruptCorrelation:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: "netem's correlation of corruptions, 0 to 100. It also moves their share. Default: 0."
                    description: Delay, lose, duplicate, corrupt, reorder, limit or cut network traffic.
                  cpu:
                    type: object
                    properties:
                      cores:
                        x-kubernetes-preserve-unknown-fields: true
                        description: Cores of load to add, 0.01 to 1024.
                      percent:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: >-
                          Hold the target's total use at this share of its limit, 1 to 100. The load
                          yields to the workload.
                      cpus:
                        x-kubernetes-int-or-string: true
                        description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                      ramp:
                        type: string
                        description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: Load the CPU from inside the target's cgroup.
                  memory:
                    type: object
                    properties:
                      size:
                        type: string
                        description: Bytes to add, 1Mi or more.
                      percent:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: Top the target up to this share of its limit, 1 to 100.
                      leave:
                        type: string
                        description: Top the target up until this many bytes of its limit are left.
                      mode:
                        type: string
                        enum:
                        - anonymous
                        - cache
                        description: "Which kind of memory. Default: anonymous."
                      rate:
                        type: string
                        description: "Bytes to take per second, 1Mi or more. Default: as fast as possible."
                      allow-oom:
                        type: boolean
                        description: The same as allowOom.
                      allowOom:
                        type: boolean
                        description: "Keep no margin below the target's limit, so that an OOM kill may follow. Default: false."
                    description: Take up memory from inside the target's cgroup.
                  disk-fill:
                    type: object
                    properties:
                      path:
                        type: string
                        description: A folder, as the target sees it.
                      size:
                        type: string
                        description: Bytes to add, 4Ki or more.
                      percent:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: Fill until df shows this share in use, 1 to 100.
                      leave:
                        type: string
                        description: Fill until df shows this many bytes available.
                      inodes:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                      allow-eviction:
                        type: boolean
                        description: The same as allowEviction.
                      allowEviction:
                        type: boolean
                        description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                    description: The same as diskFill.
                  diskFill:
                    type: object
                    properties:
                      path:
                        type: string
                        description: A folder, as the target sees it.
                      size:
                        type: string
                        description: Bytes to add, 4Ki or more.
                      percent:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: Fill until df shows this share in use, 1 to 100.
                      leave:
                        type: string
                        description: Fill until df shows this many bytes available.
                      inodes:
                        type: string
                        pattern: ^[0-9.]+ ?%$
                        description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                      allow-eviction:
                        type: boolean
                        description: The same as allowEviction.
                      allowEviction:
                        type: boolean
                        description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                    description: Use up the space or the inodes of a filesystem.
                  container-kill:
                    type: object
                    properties:
                      grace:
                        type: string
                        description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: The same as containerKill.
                  containerKill:
                    type: object
                    properties:
                      grace:
                        type: string
                        description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: Stop a container through its runtime, once.
                  pod-kill:
                    type: object
                    properties:
                      grace:
                        type: string
                        description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: The same as podKill.
                  podKill:
                    type: object
                    properties:
                      grace:
                        type: string
                        description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: Stop a pod's containers and its sandbox through the runtime, once.
                  port-hold:
                    type: object
                    properties:
                      port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as ports.
                      ports:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: Ports or ranges, 1000 ports at most. Each must be free.
                      protocol:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as protocols.
                      protocols:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          enum:
                          - tcp
                          - udp
                          - icmp
                          - sctp
                        description: "TCP, UDP or both. Default: TCP."
                    description: The same as portHold.
                  portHold:
                    type: object
                    properties:
                      port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as ports.
                      ports:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: Ports or ranges, 1000 ports at most. Each must be free.
                      protocol:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as protocols.
                      protocols:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          enum:
                          - tcp
                          - udp
                          - icmp
                          - sctp
                        description: "TCP, UDP or both. Default: TCP."
                    description: Occupy ports in the target's network namespace.
                  disk-burn:
                    type: object
                    properties:
                      path:
                        type: string
                        description: A folder on the disk, as the target sees it.
                      read:
                        type: boolean
                        description: "Read without pause. Default: false."
                      write:
                        type: boolean
                        description: "Write without pause. Default: false."
                      block:
                        type: string
                        description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                    description: The same as diskBurn.
                  diskBurn:
                    type: object
                    properties:
                      path:
                        type: string
                        description: A folder on the disk, as the target sees it.
                      read:
                        type: boolean
                        description: "Read without pause. Default: false."
                      write:
                        type: boolean
                        description: "Write without pause. Default: false."
                      block:
                        type: string
                        description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                    description: Read and write a disk from inside the target's cgroup.
                  throttle:
                    type: object
                    properties:
                      cores:
                        x-kubernetes-preserve-unknown-fields: true
                        description: "The CPU quota in cores, 0.01 to 1024. Default: unchanged."
                      path:
                        type: string
                        description: "A folder on the disk to slow, as the target sees it. Default: /."
                      read-rate:
                        type: string
                        description: The same as readRate.
                      readRate:
                        type: string
                        description: "Bytes read per second, 4Ki or more. Default: unchanged."
                      write-rate:
                        type: string
                        description: The same as writeRate.
                      writeRate:
                        type: string
                        description: "Bytes written per second, 4Ki or more. Default: unchanged."
                      read-iops:
                        type: integer
                        minimum: 0
                        description: The same as readIops.
                      readIops:
                        type: integer
                        minimum: 0
                        description: "Reads per second, 2 or more. Default: unchanged."
                      write-iops:
                        type: integer
                        minimum: 0
                        description: The same as writeIops.
                      writeIops:
                        type: integer
                        minimum: 0
                        description: "Writes per second, 2 or more. Default: unchanged."
                    description: Lower the target's CPU quota, disk bandwidth or IOPS.
                  pause:
                    type: object
                    properties: {}
                    description: Freeze every process of the target.
                  pid-exhaust:
                    type: object
                    properties:
                      count:
                        type: integer
                        minimum: 0
                        description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                    description: The same as pidExhaust.
                  pidExhaust:
                    type: object
                    properties:
                      count:
                        type: integer
                        minimum: 0
                        description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                    description: Use up the target's limit on processes and threads.
                  process-kill:
                    type: object
                    properties:
                      processes:
                        type: object
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                        description: Which processes.
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as names.
                      names:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Exact names, of the process or of its executable.
                      command-line:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as commandLines.
                      commandLines:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Text that the command line contains.
                      process-id:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as processIds.
                      processIds:
                        type: array
                        maxItems: 1024
                        items:
                          type: integer
                          minimum: 0
                        description: PIDs, as the target sees them.
                      listening-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as listeningPorts.
                      listeningPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                      exclude:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exclusions.
                      exclusions:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Spare a process whose name or command line contains this text.
                      count:
                        type: integer
                        minimum: 0
                        description: "Choose at most this many, oldest first, up to 1024. Default: all."
                      signal:
                        x-kubernetes-int-or-string: true
                        description: "The signal, by name or number. Default: KILL."
                    description: The same as processKill.
                  processKill:
                    type: object
                    properties:
                      processes:
                        type: object
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                        description: Which processes.
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as names.
                      names:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Exact names, of the process or of its executable.
                      command-line:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as commandLines.
                      commandLines:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Text that the command line contains.
                      process-id:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as processIds.
                      processIds:
                        type: array
                        maxItems: 1024
                        items:
                          type: integer
                          minimum: 0
                        description: PIDs, as the target sees them.
                      listening-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as listeningPorts.
                      listeningPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                      exclude:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exclusions.
                      exclusions:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Spare a process whose name or command line contains this text.
                      count:
                        type: integer
                        minimum: 0
                        description: "Choose at most this many, oldest first, up to 1024. Default: all."
                      signal:
                        x-kubernetes-int-or-string: true
                        description: "The signal, by name or number. Default: KILL."
                    description: Send a signal to chosen processes of the target, once.
                  process-stop:
                    type: object
                    properties:
                      processes:
                        type: object
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                        description: Which processes.
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as names.
                      names:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Exact names, of the process or of its executable.
                      command-line:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as commandLines.
                      commandLines:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Text that the command line contains.
                      process-id:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as processIds.
                      processIds:
                        type: array
                        maxItems: 1024
                        items:
                          type: integer
                          minimum: 0
                        description: PIDs, as the target sees them.
                      listening-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as listeningPorts.
                      listeningPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                      exclude:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exclusions.
                      exclusions:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Spare a process whose name or command line contains this text.
                      count:
                        type: integer
                        minimum: 0
                        description: "Choose at most this many, oldest first, up to 1024. Default: all."
                    description: The same as processStop.
                  processStop:
                    type: object
                    properties:
                      processes:
                        type: object
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                        description: Which processes.
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as names.
                      names:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Exact names, of the process or of its executable.
                      command-line:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as commandLines.
                      commandLines:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Text that the command line contains.
                      process-id:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as processIds.
                      processIds:
                        type: array
                        maxItems: 1024
                        items:
                          type: integer
                          minimum: 0
                        description: PIDs, as the target sees them.
                      listening-port:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as listeningPorts.
                      listeningPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                        description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                      exclude:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exclusions.
                      exclusions:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Spare a process whose name or command line contains this text.
                      count:
                        type: integer
                        minimum: 0
                        description: "Choose at most this many, oldest first, up to 1024. Default: all."
                    description: Stop chosen processes of the target, and continue them at the end.
                  podDelete:
                    type: object
                    description: Delete the pod through the Kubernetes API, once.
                    properties:
                      grace:
                        type: string
                        description: "The grace period. Default: the pod's own."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                  pod-delete:
                    type: object
                    description: Delete the pod through the Kubernetes API, once.
                    properties:
                      grace:
                        type: string
                        description: "The grace period. Default: the pod's own."
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                  podFailure:
                    type: object
                    description: Cut the pod off from everything, the kubelet's probes included.
                    properties: {}
                  pod-failure:
                    type: object
                    description: Cut the pod off from everything, the kubelet's probes included.
                    properties: {}
              peers:
                type: array
                description: "For network: only traffic with these. Resolved once, and added to the fault's own peers."
                items:
                  type: object
                  description: One of pods, service and host.
                  properties:
                    pods:
                      type: object
                      description: Running pods. Different fields must all match.
                      properties:
                        namespaces:
                          type: array
                          description: "Default: the resource's own. Others need a drill namespace."
                          items:
                            type: string
                          maxItems: 5000
                          minItems: 1
                        labels:
                          type: object
                          description: Labels that a pod must all have.
                          additionalProperties:
                            type: string
                        expressions:
                          type: array
                          description: Requirements on labels, which must all hold.
                          items:
                            type: object
                            description: ""
                            properties:
                              key:
                                type: string
                                description: The label.
                              operator:
                                type: string
                                description: The test.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                              values:
                                type: array
                                description: For In and NotIn.
                                items:
                                  type: string
                                maxItems: 5000
                                minItems: 1
                            required:
                            - key
                            - operator
                          maxItems: 32
                        names:
                          type: array
                          description: Pods by name, or by namespace/name.
                          items:
                            type: string
                          maxItems: 5000
                          minItems: 1
                        nodes:
                          type: array
                          description: Only pods on these nodes.
                          items:
                            type: string
                          maxItems: 5000
                          minItems: 1
                        nodeLabels:
                          type: object
                          description: Only pods on nodes with these labels.
                          additionalProperties:
                            type: string
                        zones:
                          type: array
                          description: Only pods in these zones (topology.kubernetes.io/zone).
                          items:
                            type: string
                          maxItems: 5000
                          minItems: 1
                    count:
                      type: integer
                      description: Only this many of the pods, drawn at random.
                      minimum: 1
                      maximum: 5000
                    percent:
                      type: integer
                      description: Only this share of them, rounded up.
                      minimum: 1
                      maximum: 100
                    service:
                      type: string
                      description: "A Service: name, or namespace/name."
                    host:
                      type: string
                      description: A host name.
                maxItems: 64
                minItems: 1
              duration:
                type: string
                description: How long a lasting fault lasts, such as 5m.
                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
              checks:
                type: array
                description: Taken before and during the run. A breach aborts it.
                items:
                  type: object
                  description: A reading that must pass. One that cannot be taken fails.
                  properties:
                    name:
                      type: string
                      description: What the status calls it.
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    http:
                      type: object
                      description: An HTTP request.
                      properties:
                        url:
                          type: string
                          description: The URL. Redirects are not followed.
                        method:
                          type: string
                          description: "Default: GET."
                          enum:
                          - GET
                          - HEAD
                          - POST
                        headers:
                          type: object
                          description: Request headers.
                          additionalProperties:
                            type: string
                        body:
                          type: string
                          description: The request's body.
                        status:
                          x-kubernetes-int-or-string: true
                          description: "The code, or range of codes, that passes. Default: 200-299."
                      required:
                      - url
                    prometheus:
                      type: object
                      description: A Prometheus query with a threshold.
                      properties:
                        url:
                          type: string
                          description: The server, such as http://prometheus:9090.
                        query:
                          type: string
                          description: An instant query. Every sample must be within the bounds, and there must be one.
                        min:
                          type: number
                          description: The least value that passes.
                        max:
                          type: number
                          description: The greatest value that passes.
                      required:
                      - url
                      - query
                    interval:
                      type: string
                      description: "Time between readings. Default: 5s."
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    timeout:
                      type: string
                      description: "Up to 10s. Default: 3s."
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    failureThreshold:
                      type: integer
                      description: "Failed readings in a row that count as a breach. Default: 1."
                      minimum: 1
                      maximum: 1000
                  required:
                  - name
                maxItems: 8
              startBy:
                type: string
                description: It does not start after this time, so a restored manifest cannot run late.
                format: date-time
              exclusionGroup:
                type: string
                description: >-
                  Of the runs in the cluster that name one group, one is active and the others
                  wait.
                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
            required:
            - selector
            - fault
            x-kubernetes-validations:
            - rule: has(self.count) == (has(self.mode) && self.mode == 'count')
              message: mode count and count go together
            - rule: has(self.percent) == (has(self.mode) && self.mode in ['percent', 'upToPercent'])
              message: the modes percent and upToPercent and percent go together
            - rule: self == oldSelf
              message: the spec is immutable; create a new resource to run something else
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: What was decided, and what came of it.
            type: object
            properties:
              victims:
                x-kubernetes-preserve-unknown-fields: true
                description: Each victim by UID, with its outcome and evidence.
              peers:
                x-kubernetes-preserve-unknown-fields: true
                description: The addresses that the peers resolved to.
              phase:
                type: string
                description: Pending, Running or Recovering; then Completed, Failed, Aborted or Halted.
              message:
                type: string
                description: Why it is in that phase.
              conditions:
                x-kubernetes-preserve-unknown-fields: true
                description: >-
                  Finished and Succeeded. An Experiment adds Injected, PartiallyInjected and
                  NoPacketsMatched; a Workflow adds FinallyFailed.
        required:
        - spec
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 63
          message: the name may have 63 characters
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflows.faultd.io
spec:
  group: faultd.io
  scope: Namespaced
  names:
    kind: Workflow
    plural: workflows
    singular: workflow
    shortNames:
    - fworkflow
    categories:
    - faultd
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Message
      type: string
      jsonPath: .status.message
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: A tree of steps, each of which runs at most once.
        properties:
          spec:
            type: object
            description: A tree of steps, each of which runs at most once.
            properties:
              entry:
                type: string
                description: The template to start with.
                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
              templates:
                type: array
                description: The steps.
                items:
                  type: object
                  description: ""
                  properties:
                    name:
                      type: string
                      description: What other templates call it.
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    templateType:
                      type: string
                      description: The kind of step.
                      enum:
                      - Serial
                      - Parallel
                      - Pick
                      - Suspend
                      - Experiment
                      - Task
                      - Check
                    deadline:
                      type: string
                      description: >-
                        When the step is stopped. It is a Suspend's length, and an Experiment's default
                        duration. A Task's default is 1h.
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    children:
                      type: array
                      description: For Serial, Parallel and Pick.
                      items:
                        type: string
                        description: ""
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                      maxItems: 200
                    experiment:
                      type: object
                      description: One fault on the pods or nodes that a selector picks.
                      properties:
                        selector:
                          type: object
                          description: "The candidates: pods or nodes."
                          properties:
                            pods:
                              type: object
                              description: Running pods. Different fields must all match.
                              properties:
                                namespaces:
                                  type: array
                                  description: "Default: the resource's own. Others need a drill namespace."
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                                labels:
                                  type: object
                                  description: Labels that a pod must all have.
                                  additionalProperties:
                                    type: string
                                expressions:
                                  type: array
                                  description: Requirements on labels, which must all hold.
                                  items:
                                    type: object
                                    description: ""
                                    properties:
                                      key:
                                        type: string
                                        description: The label.
                                      operator:
                                        type: string
                                        description: The test.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      values:
                                        type: array
                                        description: For In and NotIn.
                                        items:
                                          type: string
                                        maxItems: 5000
                                        minItems: 1
                                    required:
                                    - key
                                    - operator
                                  maxItems: 32
                                names:
                                  type: array
                                  description: Pods by name, or by namespace/name.
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                                nodes:
                                  type: array
                                  description: Only pods on these nodes.
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                                nodeLabels:
                                  type: object
                                  description: Only pods on nodes with these labels.
                                  additionalProperties:
                                    type: string
                                zones:
                                  type: array
                                  description: Only pods in these zones (topology.kubernetes.io/zone).
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                            nodes:
                              type: object
                              description: Nodes. Needs a drill namespace that may target them.
                              properties:
                                labels:
                                  type: object
                                  description: Labels that a node must all have.
                                  additionalProperties:
                                    type: string
                                expressions:
                                  type: array
                                  description: Requirements on labels, which must all hold.
                                  items:
                                    type: object
                                    description: ""
                                    properties:
                                      key:
                                        type: string
                                        description: The label.
                                      operator:
                                        type: string
                                        description: The test.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      values:
                                        type: array
                                        description: For In and NotIn.
                                        items:
                                          type: string
                                        maxItems: 5000
                                        minItems: 1
                                    required:
                                    - key
                                    - operator
                                  maxItems: 32
                                names:
                                  type: array
                                  description: Nodes by name.
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                                zones:
                                  type: array
                                  description: Only nodes in these zones.
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                          minProperties: 1
                          maxProperties: 1
                        mode:
                          type: string
                          description: "How many candidates become victims. Default: one."
                          enum:
                          - one
                          - all
                          - count
                          - percent
                          - upToPercent
                        count:
                          type: integer
                          description: For mode count.
                          minimum: 1
                          maximum: 5000
                        percent:
                          type: integer
                          description: For the modes percent and upToPercent. Rounded up.
                          minimum: 1
                          maximum: 100
                        maxVictims:
                          type: integer
                          description: A cap on the victims, whatever the mode.
                          minimum: 1
                          maximum: 5000
                        includeNewPods:
                          type: boolean
                          description: "With mode all: pods that match later join until the deadline."
                        container:
                          type: string
                          description: "For a fault on a container. Default: the pod's first."
                        follow:
                          type: boolean
                          description: Apply the fault again to a container's successor.
                        fault:
                          type: object
                          description: What to do. Exactly one.
                          minProperties: 1
                          maxProperties: 1
                          properties:
                            network:
                              type: object
                              properties:
                                delay:
                                  type: string
                                  description: "Time added to each packet, up to 1m. Default: none."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                jitter:
                                  type: string
                                  description: "Variation of the delay, up to the delay and to 2s. Default: none."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                correlation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "How much each delay depends on the one before, 0 to 100. Default: 0."
                                distribution:
                                  type: string
                                  enum:
                                  - uniform
                                  - normal
                                  - pareto
                                  description: "How the jitter is spread. Default: uniform."
                                loss:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "Share of packets lost at random, 0 to 100. Default: 0."
                                burst-loss:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: The same as burstLoss.
                                burstLoss:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                                burst-length:
                                  type: integer
                                  minimum: 0
                                  description: The same as burstLength.
                                burstLength:
                                  type: integer
                                  minimum: 0
                                  description: Mean number of packets in a burst of losses, 1 to 100000.
                                duplicate:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "Share of packets sent twice, 0 to 100. Default: 0."
                                corrupt:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                                reorder:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                                reorder-gap:
                                  type: integer
                                  minimum: 0
                                  description: The same as reorderGap.
                                reorderGap:
                                  type: integer
                                  minimum: 0
                                  description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                                reorder-correlation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: The same as reorderCorrelation.
                                reorderCorrelation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                                rate:
                                  type: string
                                  description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                                partition:
                                  type: boolean
                                  description: "Drop every matching packet, silently. Default: false."
                                seed:
                                  type: integer
                                  minimum: 0
                                  description: "Makes the random choices repeatable, on Linux 6.6 and later. Default: a random seed."
                                direction:
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                  description: "Which way. Default: out, and both for a partition."
                                interface:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as interfaces.
                                interfaces:
                                  type: array
                                  maxItems: 16
                                  items:
                                    type: string
                                  description: "Interfaces. Default: all of a pod's but loopback; on a node, those with a default route."
                                matchers:
                                  type: array
                                  maxItems: 32
                                  items:
                                    type: object
                                    properties:
                                      peer:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as peers.
                                      peers:
                                        type: array
                                        maxItems: 4096
                                        items:
                                          type: string
                                        description: "Addresses or CIDRs at the other end. Default: any."
                                      peer-port:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as peerPorts.
                                      peerPorts:
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                        description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                      local-port:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as localPorts.
                                      localPorts:
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                        description: "Ports or ranges at the target's end. Default: any."
                                      protocol:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as protocols.
                                      protocols:
                                        type: array
                                        maxItems: 64
                                        items:
                                          type: string
                                          enum:
                                          - tcp
                                          - udp
                                          - icmp
                                          - sctp
                                        description: "Protocols. Default: any."
                                      except-peer:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as exceptPeers.
                                      exceptPeers:
                                        type: array
                                        maxItems: 4096
                                        items:
                                          type: string
                                        description: Addresses or CIDRs to spare.
                                      except-port:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as exceptPorts.
                                      exceptPorts:
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                        description: Ports or ranges to spare, at either end.
                                      except-peer-port:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as exceptPeerPorts.
                                      exceptPeerPorts:
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                        description: Ports or ranges to spare at the other end.
                                      except-local-port:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as exceptLocalPorts.
                                      exceptLocalPorts:
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                        description: Ports or ranges to spare at the target's end.
                                      except-protocol:
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The same as exceptProtocols.
                                      exceptProtocols:
                                        type: array
                                        maxItems: 64
                                        items:
                                          type: string
                                          enum:
                                          - tcp
                                          - udp
                                          - icmp
                                          - sctp
                                        description: Protocols to spare.
                                      only-direction:
                                        type: string
                                        enum:
                                        - out
                                        - in
                                        - both
                                        description: The same as onlyDirection.
                                      onlyDirection:
                                        type: string
                                        enum:
                                        - out
                                        - in
                                        - both
                                        description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                  description: "Which packets: those that any matcher matches, up to 32. Default: all."
                                peer:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as peers.
                                peers:
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                  description: "Addresses or CIDRs at the other end. Default: any."
                                peer-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as peerPorts.
                                peerPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                local-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as localPorts.
                                localPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: "Ports or ranges at the target's end. Default: any."
                                protocol:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as protocols.
                                protocols:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                  description: "Protocols. Default: any."
                                except-peer:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptPeers.
                                exceptPeers:
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                  description: Addresses or CIDRs to spare.
                                except-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptPorts.
                                exceptPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges to spare, at either end.
                                except-peer-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptPeerPorts.
                                exceptPeerPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges to spare at the other end.
                                except-local-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptLocalPorts.
                                exceptLocalPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges to spare at the target's end.
                                except-protocol:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptProtocols.
                                exceptProtocols:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                  description: Protocols to spare.
                                only-direction:
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                  description: The same as onlyDirection.
                                onlyDirection:
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                  description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                include-node-traffic:
                                  type: boolean
                                  description: The same as includeNodeTraffic.
                                includeNodeTraffic:
                                  type: boolean
                                  description: "Also impair a pod's traffic with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent traffic. Default: false."
                                loss-correlation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: The same as lossCorrelation.
                                lossCorrelation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                                duplicate-correlation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: The same as duplicateCorrelation.
                                duplicateCorrelation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                                corrupt-correlation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: The same as corruptCorrelation.
                                corruptCorrelation:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: "netem's correlation of corruptions, 0 to 100. It also moves their share. Default: 0."
                              description: Delay, lose, duplicate, corrupt, reorder, limit or cut network traffic.
                            cpu:
                              type: object
                              properties:
                                cores:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: Cores of load to add, 0.01 to 1024.
                                percent:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: >-
                                    Hold the target's total use at this share of its limit, 1 to 100. The load
                                    yields to the workload.
                                cpus:
                                  x-kubernetes-int-or-string: true
                                  description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                                ramp:
                                  type: string
                                  description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              description: Load the CPU from inside the target's cgroup.
                            memory:
                              type: object
                              properties:
                                size:
                                  type: string
                                  description: Bytes to add, 1Mi or more.
                                percent:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: Top the target up to this share of its limit, 1 to 100.
                                leave:
                                  type: string
                                  description: Top the target up until this many bytes of its limit are left.
                                mode:
                                  type: string
                                  enum:
                                  - anonymous
                                  - cache
                                  description: "Which kind of memory. Default: anonymous."
                                rate:
                                  type: string
                                  description: "Bytes to take per second, 1Mi or more. Default: as fast as possible."
                                allow-oom:
                                  type: boolean
                                  description: The same as allowOom.
                                allowOom:
                                  type: boolean
                                  description: "Keep no margin below the target's limit, so that an OOM kill may follow. Default: false."
                              description: Take up memory from inside the target's cgroup.
                            disk-fill:
                              type: object
                              properties:
                                path:
                                  type: string
                                  description: A folder, as the target sees it.
                                size:
                                  type: string
                                  description: Bytes to add, 4Ki or more.
                                percent:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: Fill until df shows this share in use, 1 to 100.
                                leave:
                                  type: string
                                  description: Fill until df shows this many bytes available.
                                inodes:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                                allow-eviction:
                                  type: boolean
                                  description: The same as allowEviction.
                                allowEviction:
                                  type: boolean
                                  description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                              description: The same as diskFill.
                            diskFill:
                              type: object
                              properties:
                                path:
                                  type: string
                                  description: A folder, as the target sees it.
                                size:
                                  type: string
                                  description: Bytes to add, 4Ki or more.
                                percent:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: Fill until df shows this share in use, 1 to 100.
                                leave:
                                  type: string
                                  description: Fill until df shows this many bytes available.
                                inodes:
                                  type: string
                                  pattern: ^[0-9.]+ ?%$
                                  description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                                allow-eviction:
                                  type: boolean
                                  description: The same as allowEviction.
                                allowEviction:
                                  type: boolean
                                  description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                              description: Use up the space or the inodes of a filesystem.
                            container-kill:
                              type: object
                              properties:
                                grace:
                                  type: string
                                  description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              description: The same as containerKill.
                            containerKill:
                              type: object
                              properties:
                                grace:
                                  type: string
                                  description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              description: Stop a container through its runtime, once.
                            pod-kill:
                              type: object
                              properties:
                                grace:
                                  type: string
                                  description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              description: The same as podKill.
                            podKill:
                              type: object
                              properties:
                                grace:
                                  type: string
                                  description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              description: Stop a pod's containers and its sandbox through the runtime, once.
                            port-hold:
                              type: object
                              properties:
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as ports.
                                ports:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges, 1000 ports at most. Each must be free.
                                protocol:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as protocols.
                                protocols:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                  description: "TCP, UDP or both. Default: TCP."
                              description: The same as portHold.
                            portHold:
                              type: object
                              properties:
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as ports.
                                ports:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges, 1000 ports at most. Each must be free.
                                protocol:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as protocols.
                                protocols:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                  description: "TCP, UDP or both. Default: TCP."
                              description: Occupy ports in the target's network namespace.
                            disk-burn:
                              type: object
                              properties:
                                path:
                                  type: string
                                  description: A folder on the disk, as the target sees it.
                                read:
                                  type: boolean
                                  description: "Read without pause. Default: false."
                                write:
                                  type: boolean
                                  description: "Write without pause. Default: false."
                                block:
                                  type: string
                                  description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                              description: The same as diskBurn.
                            diskBurn:
                              type: object
                              properties:
                                path:
                                  type: string
                                  description: A folder on the disk, as the target sees it.
                                read:
                                  type: boolean
                                  description: "Read without pause. Default: false."
                                write:
                                  type: boolean
                                  description: "Write without pause. Default: false."
                                block:
                                  type: string
                                  description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                              description: Read and write a disk from inside the target's cgroup.
                            throttle:
                              type: object
                              properties:
                                cores:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: "The CPU quota in cores, 0.01 to 1024. Default: unchanged."
                                path:
                                  type: string
                                  description: "A folder on the disk to slow, as the target sees it. Default: /."
                                read-rate:
                                  type: string
                                  description: The same as readRate.
                                readRate:
                                  type: string
                                  description: "Bytes read per second, 4Ki or more. Default: unchanged."
                                write-rate:
                                  type: string
                                  description: The same as writeRate.
                                writeRate:
                                  type: string
                                  description: "Bytes written per second, 4Ki or more. Default: unchanged."
                                read-iops:
                                  type: integer
                                  minimum: 0
                                  description: The same as readIops.
                                readIops:
                                  type: integer
                                  minimum: 0
                                  description: "Reads per second, 2 or more. Default: unchanged."
                                write-iops:
                                  type: integer
                                  minimum: 0
                                  description: The same as writeIops.
                                writeIops:
                                  type: integer
                                  minimum: 0
                                  description: "Writes per second, 2 or more. Default: unchanged."
                              description: Lower the target's CPU quota, disk bandwidth or IOPS.
                            pause:
                              type: object
                              properties: {}
                              description: Freeze every process of the target.
                            pid-exhaust:
                              type: object
                              properties:
                                count:
                                  type: integer
                                  minimum: 0
                                  description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                              description: The same as pidExhaust.
                            pidExhaust:
                              type: object
                              properties:
                                count:
                                  type: integer
                                  minimum: 0
                                  description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                              description: Use up the target's limit on processes and threads.
                            process-kill:
                              type: object
                              properties:
                                processes:
                                  type: object
                                  properties:
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                  description: Which processes.
                                name:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as names.
                                names:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Exact names, of the process or of its executable.
                                command-line:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as commandLines.
                                commandLines:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Text that the command line contains.
                                process-id:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as processIds.
                                processIds:
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 0
                                  description: PIDs, as the target sees them.
                                listening-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as listeningPorts.
                                listeningPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                exclude:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exclusions.
                                exclusions:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Spare a process whose name or command line contains this text.
                                count:
                                  type: integer
                                  minimum: 0
                                  description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                signal:
                                  x-kubernetes-int-or-string: true
                                  description: "The signal, by name or number. Default: KILL."
                              description: The same as processKill.
                            processKill:
                              type: object
                              properties:
                                processes:
                                  type: object
                                  properties:
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                  description: Which processes.
                                name:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as names.
                                names:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Exact names, of the process or of its executable.
                                command-line:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as commandLines.
                                commandLines:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Text that the command line contains.
                                process-id:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as processIds.
                                processIds:
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 0
                                  description: PIDs, as the target sees them.
                                listening-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as listeningPorts.
                                listeningPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                exclude:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exclusions.
                                exclusions:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Spare a process whose name or command line contains this text.
                                count:
                                  type: integer
                                  minimum: 0
                                  description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                signal:
                                  x-kubernetes-int-or-string: true
                                  description: "The signal, by name or number. Default: KILL."
                              description: Send a signal to chosen processes of the target, once.
                            process-stop:
                              type: object
                              properties:
                                processes:
                                  type: object
                                  properties:
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                  description: Which processes.
                                name:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as names.
                                names:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Exact names, of the process or of its executable.
                                command-line:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as commandLines.
                                commandLines:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Text that the command line contains.
                                process-id:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as processIds.
                                processIds:
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 0
                                  description: PIDs, as the target sees them.
                                listening-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as listeningPorts.
                                listeningPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                exclude:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exclusions.
                                exclusions:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Spare a process whose name or command line contains this text.
                                count:
                                  type: integer
                                  minimum: 0
                                  description: "Choose at most this many, oldest first, up to 1024. Default: all."
                              description: The same as processStop.
                            processStop:
                              type: object
                              properties:
                                processes:
                                  type: object
                                  properties:
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                  description: Which processes.
                                name:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as names.
                                names:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Exact names, of the process or of its executable.
                                command-line:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as commandLines.
                                commandLines:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Text that the command line contains.
                                process-id:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as processIds.
                                processIds:
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 0
                                  description: PIDs, as the target sees them.
                                listening-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as listeningPorts.
                                listeningPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                exclude:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exclusions.
                                exclusions:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                  description: Spare a process whose name or command line contains this text.
                                count:
                                  type: integer
                                  minimum: 0
                                  description: "Choose at most this many, oldest first, up to 1024. Default: all."
                              description: Stop chosen processes of the target, and continue them at the end.
                            podDelete:
                              type: object
                              description: Delete the pod through the Kubernetes API, once.
                              properties:
                                grace:
                                  type: string
                                  description: "The grace period. Default: the pod's own."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            pod-delete:
                              type: object
                              description: Delete the pod through the Kubernetes API, once.
                              properties:
                                grace:
                                  type: string
                                  description: "The grace period. Default: the pod's own."
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            podFailure:
                              type: object
                              description: Cut the pod off from everything, the kubelet's probes included.
                              properties: {}
                            pod-failure:
                              type: object
                              description: Cut the pod off from everything, the kubelet's probes included.
                              properties: {}
                        peers:
                          type: array
                          description: "For network: only traffic with these. Resolved once, and added to the fault's own peers."
                          items:
                            type: object
                            description: One of pods, service and host.
                            properties:
                              pods:
                                type: object
                                description: Running pods. Different fields must all match.
                                properties:
                                  namespaces:
                                    type: array
                                    description: "Default: the resource's own. Others need a drill namespace."
                                    items:
                                      type: string
                                    maxItems: 5000
                                    minItems: 1
                                  labels:
                                    type: object
                                    description: Labels that a pod must all have.
                                    additionalProperties:
                                      type: string
                                  expressions:
                                    type: array
                                    description: Requirements on labels, which must all hold.
                                    items:
                                      type: object
                                      description: ""
                                      properties:
                                        key:
                                          type: string
                                          description: The label.
                                        operator:
                                          type: string
                                          description: The test.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        values:
                                          type: array
                                          description: For In and NotIn.
                                          items:
                                            type: string
                                          maxItems: 5000
                                          minItems: 1
                                      required:
                                      - key
                                      - operator
                                    maxItems: 32
                                  names:
                                    type: array
                                    description: Pods by name, or by namespace/name.
                                    items:
                                      type: string
                                    maxItems: 5000
                                    minItems: 1
                                  nodes:
                                    type: array
                                    description: Only pods on these nodes.
                                    items:
                                      type: string
                                    maxItems: 5000
                                    minItems: 1
                                  nodeLabels:
                                    type: object
                                    description: Only pods on nodes with these labels.
                                    additionalProperties:
                                      type: string
                                  zones:
                                    type: array
                                    description: Only pods in these zones (topology.kubernetes.io/zone).
                                    items:
                                      type: string
                                    maxItems: 5000
                                    minItems: 1
                              count:
                                type: integer
                                description: Only this many of the pods, drawn at random.
                                minimum: 1
                                maximum: 5000
                              percent:
                                type: integer
                                description: Only this share of them, rounded up.
                                minimum: 1
                                maximum: 100
                              service:
                                type: string
                                description: "A Service: name, or namespace/name."
                              host:
                                type: string
                                description: A host name.
                          maxItems: 64
                          minItems: 1
                        duration:
                          type: string
                          description: How long a lasting fault lasts, such as 5m.
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        checks:
                          type: array
                          description: Taken before and during the run. A breach aborts it.
                          items:
                            type: object
                            description: A reading that must pass. One that cannot be taken fails.
                            properties:
                              name:
                                type: string
                                description: What the status calls it.
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              http:
                                type: object
                                description: An HTTP request.
                                properties:
                                  url:
                                    type: string
                                    description: The URL. Redirects are not followed.
                                  method:
                                    type: string
                                    description: "Default: GET."
                                    enum:
                                    - GET
                                    - HEAD
                                    - POST
                                  headers:
                                    type: object
                                    description: Request headers.
                                    additionalProperties:
                                      type: string
                                  body:
                                    type: string
                                    description: The request's body.
                                  status:
                                    x-kubernetes-int-or-string: true
                                    description: "The code, or range of codes, that passes. Default: 200-299."
                                required:
                                - url
                              prometheus:
                                type: object
                                description: A Prometheus query with a threshold.
                                properties:
                                  url:
                                    type: string
                                    description: The server, such as http://prometheus:9090.
                                  query:
                                    type: string
                                    description: An instant query. Every sample must be within the bounds, and there must be one.
                                  min:
                                    type: number
                                    description: The least value that passes.
                                  max:
                                    type: number
                                    description: The greatest value that passes.
                                required:
                                - url
                                - query
                              interval:
                                type: string
                                description: "Time between readings. Default: 5s."
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              timeout:
                                type: string
                                description: "Up to 10s. Default: 3s."
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              failureThreshold:
                                type: integer
                                description: "Failed readings in a row that count as a breach. Default: 1."
                                minimum: 1
                                maximum: 1000
                            required:
                            - name
                          maxItems: 8
                        startBy:
                          type: string
                          description: It does not start after this time, so a restored manifest cannot run late.
                          format: date-time
                        exclusionGroup:
                          type: string
                          description: >-
                            Of the runs in the cluster that name one group, one is active and the others
                            wait.
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                      required:
                      - selector
                      - fault
                    task:
                      type: object
                      description: A pod that runs at most once.
                      properties:
                        container:
                          x-kubernetes-preserve-unknown-fields: true
                          description: A Kubernetes container.
                          type: object
                        labels:
                          type: object
                          description: Labels for the pod.
                          additionalProperties:
                            type: string
                        volumes:
                          type: array
                          description: Kubernetes volumes.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                            description: ""
                            type: object
                          maxItems: 32
                        serviceAccountName:
                          type: string
                          description: "Runs as this account, with its token. Default: no token."
                        securityContext:
                          x-kubernetes-preserve-unknown-fields: true
                          description: The pod's security context.
                          type: object
                        imagePullSecrets:
                          type: array
                          description: As in a pod.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                            description: ""
                            type: object
                          maxItems: 8
                      required:
                      - container
                    conditionalBranches:
                      type: array
                      description: "After a Task: every branch whose expression is true runs."
                      items:
                        type: object
                        description: ""
                        properties:
                          target:
                            type: string
                            description: The template to run.
                            pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          expression:
                            type: string
                            description: "CEL over stdout (trimmed) and exitCode. Default: true."
                        required:
                        - target
                      maxItems: 32
                    check:
                      type: object
                      description: A reading that must pass. One that cannot be taken fails.
                      properties:
                        name:
                          type: string
                          description: What the status calls it.
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        http:
                          type: object
                          description: An HTTP request.
                          properties:
                            url:
                              type: string
                              description: The URL. Redirects are not followed.
                            method:
                              type: string
                              description: "Default: GET."
                              enum:
                              - GET
                              - HEAD
                              - POST
                            headers:
                              type: object
                              description: Request headers.
                              additionalProperties:
                                type: string
                            body:
                              type: string
                              description: The request's body.
                            status:
                              x-kubernetes-int-or-string: true
                              description: "The code, or range of codes, that passes. Default: 200-299."
                          required:
                          - url
                        prometheus:
                          type: object
                          description: A Prometheus query with a threshold.
                          properties:
                            url:
                              type: string
                              description: The server, such as http://prometheus:9090.
                            query:
                              type: string
                              description: An instant query. Every sample must be within the bounds, and there must be one.
                            min:
                              type: number
                              description: The least value that passes.
                            max:
                              type: number
                              description: The greatest value that passes.
                          required:
                          - url
                          - query
                        interval:
                          type: string
                          description: "Time between readings. Default: 5s."
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        timeout:
                          type: string
                          description: "Up to 10s. Default: 3s."
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        failureThreshold:
                          type: integer
                          description: "Failed readings in a row that count as a breach. Default: 1."
                          minimum: 1
                          maximum: 1000
                    continuous:
                      type: boolean
                      description: "For Check: keep reading until the deadline. Default: end at the first pass."
                    idempotent:
                      type: boolean
                      description: "For a Task under finally: it may be tried again, three more times."
                    continueOnFailure:
                      type: boolean
                      description: This step's failure does not fail its parent.
                  required:
                  - name
                  - templateType
                maxItems: 200
              finally:
                type: array
                description: >-
                  Templates that run in turn after the faults are recovered, however the workflow
                  ends.
                items:
                  type: string
                  description: ""
                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                maxItems: 32
              checks:
                type: array
                description: Taken before and during the run. A breach aborts it.
                items:
                  type: object
                  description: A reading that must pass. One that cannot be taken fails.
                  properties:
                    name:
                      type: string
                      description: What the status calls it.
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    http:
                      type: object
                      description: An HTTP request.
                      properties:
                        url:
                          type: string
                          description: The URL. Redirects are not followed.
                        method:
                          type: string
                          description: "Default: GET."
                          enum:
                          - GET
                          - HEAD
                          - POST
                        headers:
                          type: object
                          description: Request headers.
                          additionalProperties:
                            type: string
                        body:
                          type: string
                          description: The request's body.
                        status:
                          x-kubernetes-int-or-string: true
                          description: "The code, or range of codes, that passes. Default: 200-299."
                      required:
                      - url
                    prometheus:
                      type: object
                      description: A Prometheus query with a threshold.
                      properties:
                        url:
                          type: string
                          description: The server, such as http://prometheus:9090.
                        query:
                          type: string
                          description: An instant query. Every sample must be within the bounds, and there must be one.
                        min:
                          type: number
                          description: The least value that passes.
                        max:
                          type: number
                          description: The greatest value that passes.
                      required:
                      - url
                      - query
                    interval:
                      type: string
                      description: "Time between readings. Default: 5s."
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    timeout:
                      type: string
                      description: "Up to 10s. Default: 3s."
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    failureThreshold:
                      type: integer
                      description: "Failed readings in a row that count as a breach. Default: 1."
                      minimum: 1
                      maximum: 1000
                  required:
                  - name
                maxItems: 8
              startBy:
                type: string
                description: It does not start after this time, so a restored manifest cannot run late.
                format: date-time
              exclusionGroup:
                type: string
                description: >-
                  Of the runs in the cluster that name one group, one is active and the others
                  wait.
                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
            required:
            - entry
            - templates
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: the spec is immutable; create a new resource to run something else
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: What was decided, and what came of it.
            type: object
            properties:
              steps:
                x-kubernetes-preserve-unknown-fields: true
                description: The record of each step. See `kubectl faultd report`.
              phase:
                type: string
                description: Pending, Running or Recovering; then Completed, Failed, Aborted or Halted.
              message:
                type: string
                description: Why it is in that phase.
              conditions:
                x-kubernetes-preserve-unknown-fields: true
                description: >-
                  Finished and Succeeded. An Experiment adds Injected, PartiallyInjected and
                  NoPacketsMatched; a Workflow adds FinallyFailed.
        required:
        - spec
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 63
          message: the name may have 63 characters
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedules.faultd.io
spec:
  group: faultd.io
  scope: Namespaced
  names:
    kind: Schedule
    plural: schedules
    singular: schedule
    shortNames:
    - fschedule
    categories:
    - faultd
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Schedule
      type: string
      jsonPath: .spec.schedule
    - name: Suspend
      type: boolean
      jsonPath: .spec.suspend
    - name: Last
      type: date
      jsonPath: .status.lastTick
    - name: Next
      type: string
      jsonPath: .status.nextTick
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: An Experiment or a Workflow at each tick.
        properties:
          spec:
            type: object
            description: An Experiment or a Workflow at each tick.
            properties:
              schedule:
                type: string
                description: Five cron fields, @daily and the like, or @every 1h.
              timeZone:
                type: string
                description: "Such as Europe/Berlin. Default: UTC."
              concurrencyPolicy:
                type: string
                description: "Whether a tick runs while an earlier run is unfinished. Default: Forbid."
                enum:
                - Forbid
                - Allow
              startingDeadlineSeconds:
                type: integer
                description: "A run that cannot start this soon after its tick is skipped. Default: 60."
                minimum: 1
                maximum: 86400
              suspend:
                type: boolean
                description: Skip ticks while true.
              historyLimit:
                type: integer
                description: "Finished runs to keep. Default: 30."
                minimum: 0
                maximum: 100
              experiment:
                type: object
                description: One fault on the pods or nodes that a selector picks.
                properties:
                  selector:
                    type: object
                    description: "The candidates: pods or nodes."
                    properties:
                      pods:
                        type: object
                        description: Running pods. Different fields must all match.
                        properties:
                          namespaces:
                            type: array
                            description: "Default: the resource's own. Others need a drill namespace."
                            items:
                              type: string
                            maxItems: 5000
                            minItems: 1
                          labels:
                            type: object
                            description: Labels that a pod must all have.
                            additionalProperties:
                              type: string
                          expressions:
                            type: array
                            description: Requirements on labels, which must all hold.
                            items:
                              type: object
                              description: ""
                              properties:
                                key:
                                  type: string
                                  description: The label.
                                operator:
                                  type: string
                                  description: The test.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                values:
                                  type: array
                                  description: For In and NotIn.
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                              required:
                              - key
                              - operator
                            maxItems: 32
                          names:
                            type: array
                            description: Pods by name, or by namespace/name.
                            items:
                              type: string
                            maxItems: 5000
                            minItems: 1
                          nodes:
                            type: array
                            description: Only pods on these nodes.
                            items:
                              type: string
                            maxItems: 5000
                            minItems: 1
                          nodeLabels:
                            type: object
                            description: Only pods on nodes with these labels.
                            additionalProperties:
                              type: string
                          zones:
                            type: array
                            description: Only pods in these zones (topology.kubernetes.io/zone).
                            items:
                              type: string
                            maxItems: 5000
                            minItems: 1
                      nodes:
                        type: object
                        description: Nodes. Needs a drill namespace that may target them.
                        properties:
                          labels:
                            type: object
                            description: Labels that a node must all have.
                            additionalProperties:
                              type: string
                          expressions:
                            type: array
                            description: Requirements on labels, which must all hold.
                            items:
                              type: object
                              description: ""
                              properties:
                                key:
                                  type: string
                                  description: The label.
                                operator:
                                  type: string
                                  description: The test.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                values:
                                  type: array
                                  description: For In and NotIn.
                                  items:
                                    type: string
                                  maxItems: 5000
                                  minItems: 1
                              required:
                              - key
                              - operator
                            maxItems: 32
                          names:
                            type: array
                            description: Nodes by name.
                            items:
                              type: string
                            maxItems: 5000
                            minItems: 1
                          zones:
                            type: array
                            description: Only nodes in these zones.
                            items:
                              type: string
                            maxItems: 5000
                            minItems: 1
                    minProperties: 1
                    maxProperties: 1
                  mode:
                    type: string
                    description: "How many candidates become victims. Default: one."
                    enum:
                    - one
                    - all
                    - count
                    - percent
                    - upToPercent
                  count:
                    type: integer
                    description: For mode count.
                    minimum: 1
                    maximum: 5000
                  percent:
                    type: integer
                    description: For the modes percent and upToPercent. Rounded up.
                    minimum: 1
                    maximum: 100
                  maxVictims:
                    type: integer
                    description: A cap on the victims, whatever the mode.
                    minimum: 1
                    maximum: 5000
                  includeNewPods:
                    type: boolean
                    description: "With mode all: pods that match later join until the deadline."
                  container:
                    type: string
                    description: "For a fault on a container. Default: the pod's first."
                  follow:
                    type: boolean
                    description: Apply the fault again to a container's successor.
                  fault:
                    type: object
                    description: What to do. Exactly one.
                    minProperties: 1
                    maxProperties: 1
                    properties:
                      network:
                        type: object
                        properties:
                          delay:
                            type: string
                            description: "Time added to each packet, up to 1m. Default: none."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          jitter:
                            type: string
                            description: "Variation of the delay, up to the delay and to 2s. Default: none."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          correlation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "How much each delay depends on the one before, 0 to 100. Default: 0."
                          distribution:
                            type: string
                            enum:
                            - uniform
                            - normal
                            - pareto
                            description: "How the jitter is spread. Default: uniform."
                          loss:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "Share of packets lost at random, 0 to 100. Default: 0."
                          burst-loss:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: The same as burstLoss.
                          burstLoss:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                          burst-length:
                            type: integer
                            minimum: 0
                            description: The same as burstLength.
                          burstLength:
                            type: integer
                            minimum: 0
                            description: Mean number of packets in a burst of losses, 1 to 100000.
                          duplicate:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "Share of packets sent twice, 0 to 100. Default: 0."
                          corrupt:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                          reorder:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                          reorder-gap:
                            type: integer
                            minimum: 0
                            description: The same as reorderGap.
                          reorderGap:
                            type: integer
                            minimum: 0
                            description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                          reorder-correlation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: The same as reorderCorrelation.
                          reorderCorrelation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                          rate:
                            type: string
                            description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                          partition:
                            type: boolean
                            description: "Drop every matching packet, silently. Default: false."
                          seed:
                            type: integer
                            minimum: 0
                            description: "Makes the random choices repeatable, on Linux 6.6 and later. Default: a random seed."
                          direction:
                            type: string
                            enum:
                            - out
                            - in
                            - both
                            description: "Which way. Default: out, and both for a partition."
                          interface:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as interfaces.
                          interfaces:
                            type: array
                            maxItems: 16
                            items:
                              type: string
                            description: "Interfaces. Default: all of a pod's but loopback; on a node, those with a default route."
                          matchers:
                            type: array
                            maxItems: 32
                            items:
                              type: object
                              properties:
                                peer:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as peers.
                                peers:
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                  description: "Addresses or CIDRs at the other end. Default: any."
                                peer-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as peerPorts.
                                peerPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                local-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as localPorts.
                                localPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: "Ports or ranges at the target's end. Default: any."
                                protocol:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as protocols.
                                protocols:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                  description: "Protocols. Default: any."
                                except-peer:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptPeers.
                                exceptPeers:
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                  description: Addresses or CIDRs to spare.
                                except-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptPorts.
                                exceptPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges to spare, at either end.
                                except-peer-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptPeerPorts.
                                exceptPeerPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges to spare at the other end.
                                except-local-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptLocalPorts.
                                exceptLocalPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                  description: Ports or ranges to spare at the target's end.
                                except-protocol:
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The same as exceptProtocols.
                                exceptProtocols:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                  description: Protocols to spare.
                                only-direction:
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                  description: The same as onlyDirection.
                                onlyDirection:
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                  description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                            description: "Which packets: those that any matcher matches, up to 32. Default: all."
                          peer:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as peers.
                          peers:
                            type: array
                            maxItems: 4096
                            items:
                              type: string
                            description: "Addresses or CIDRs at the other end. Default: any."
                          peer-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as peerPorts.
                          peerPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: "Ports or ranges (8000-8080) at the other end. Default: any."
                          local-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as localPorts.
                          localPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: "Ports or ranges at the target's end. Default: any."
                          protocol:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as protocols.
                          protocols:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                              enum:
                              - tcp
                              - udp
                              - icmp
                              - sctp
                            description: "Protocols. Default: any."
                          except-peer:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptPeers.
                          exceptPeers:
                            type: array
                            maxItems: 4096
                            items:
                              type: string
                            description: Addresses or CIDRs to spare.
                          except-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptPorts.
                          exceptPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: Ports or ranges to spare, at either end.
                          except-peer-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptPeerPorts.
                          exceptPeerPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: Ports or ranges to spare at the other end.
                          except-local-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptLocalPorts.
                          exceptLocalPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: Ports or ranges to spare at the target's end.
                          except-protocol:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptProtocols.
                          exceptProtocols:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                              enum:
                              - tcp
                              - udp
                              - icmp
                              - sctp
                            description: Protocols to spare.
                          only-direction:
                            type: string
                            enum:
                            - out
                            - in
                            - both
                            description: The same as onlyDirection.
                          onlyDirection:
                            type: string
                            enum:
                            - out
                            - in
                            - both
                            description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                          include-node-traffic:
                            type: boolean
                            description: The same as includeNodeTraffic.
                          includeNodeTraffic:
                            type: boolean
                            description: "Also impair a pod's traffic with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent traffic. Default: false."
                          loss-correlation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: The same as lossCorrelation.
                          lossCorrelation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                          duplicate-correlation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: The same as duplicateCorrelation.
                          duplicateCorrelation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                          corrupt-correlation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: The same as corruptCorrelation.
                          corruptCorrelation:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: "netem's correlation of corruptions, 0 to 100. It also moves their share. Default: 0."
                        description: Delay, lose, duplicate, corrupt, reorder, limit or cut network traffic.
                      cpu:
                        type: object
                        properties:
                          cores:
                            x-kubernetes-preserve-unknown-fields: true
                            description: Cores of load to add, 0.01 to 1024.
                          percent:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: >-
                              Hold the target's total use at this share of its limit, 1 to 100. The load
                              yields to the workload.
                          cpus:
                            x-kubernetes-int-or-string: true
                            description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                          ramp:
                            type: string
                            description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Load the CPU from inside the target's cgroup.
                      memory:
                        type: object
                        properties:
                          size:
                            type: string
                            description: Bytes to add, 1Mi or more.
                          percent:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: Top the target up to this share of its limit, 1 to 100.
                          leave:
                            type: string
                            description: Top the target up until this many bytes of its limit are left.
                          mode:
                            type: string
                            enum:
                            - anonymous
                            - cache
                            description: "Which kind of memory. Default: anonymous."
                          rate:
                            type: string
                            description: "Bytes to take per second, 1Mi or more. Default: as fast as possible."
                          allow-oom:
                            type: boolean
                            description: The same as allowOom.
                          allowOom:
                            type: boolean
                            description: "Keep no margin below the target's limit, so that an OOM kill may follow. Default: false."
                        description: Take up memory from inside the target's cgroup.
                      disk-fill:
                        type: object
                        properties:
                          path:
                            type: string
                            description: A folder, as the target sees it.
                          size:
                            type: string
                            description: Bytes to add, 4Ki or more.
                          percent:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: Fill until df shows this share in use, 1 to 100.
                          leave:
                            type: string
                            description: Fill until df shows this many bytes available.
                          inodes:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                          allow-eviction:
                            type: boolean
                            description: The same as allowEviction.
                          allowEviction:
                            type: boolean
                            description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                        description: The same as diskFill.
                      diskFill:
                        type: object
                        properties:
                          path:
                            type: string
                            description: A folder, as the target sees it.
                          size:
                            type: string
                            description: Bytes to add, 4Ki or more.
                          percent:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: Fill until df shows this share in use, 1 to 100.
                          leave:
                            type: string
                            description: Fill until df shows this many bytes available.
                          inodes:
                            type: string
                            pattern: ^[0-9.]+ ?%$
                            description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                          allow-eviction:
                            type: boolean
                            description: The same as allowEviction.
                          allowEviction:
                            type: boolean
                            description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                        description: Use up the space or the inodes of a filesystem.
                      container-kill:
                        type: object
                        properties:
                          grace:
                            type: string
                            description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: The same as containerKill.
                      containerKill:
                        type: object
                        properties:
                          grace:
                            type: string
                            description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Stop a container through its runtime, once.
                      pod-kill:
                        type: object
                        properties:
                          grace:
                            type: string
                            description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: The same as podKill.
                      podKill:
                        type: object
                        properties:
                          grace:
                            type: string
                            description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Stop a pod's containers and its sandbox through the runtime, once.
                      port-hold:
                        type: object
                        properties:
                          port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as ports.
                          ports:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: Ports or ranges, 1000 ports at most. Each must be free.
                          protocol:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as protocols.
                          protocols:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                              enum:
                              - tcp
                              - udp
                              - icmp
                              - sctp
                            description: "TCP, UDP or both. Default: TCP."
                        description: The same as portHold.
                      portHold:
                        type: object
                        properties:
                          port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as ports.
                          ports:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: Ports or ranges, 1000 ports at most. Each must be free.
                          protocol:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as protocols.
                          protocols:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                              enum:
                              - tcp
                              - udp
                              - icmp
                              - sctp
                            description: "TCP, UDP or both. Default: TCP."
                        description: Occupy ports in the target's network namespace.
                      disk-burn:
                        type: object
                        properties:
                          path:
                            type: string
                            description: A folder on the disk, as the target sees it.
                          read:
                            type: boolean
                            description: "Read without pause. Default: false."
                          write:
                            type: boolean
                            description: "Write without pause. Default: false."
                          block:
                            type: string
                            description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                        description: The same as diskBurn.
                      diskBurn:
                        type: object
                        properties:
                          path:
                            type: string
                            description: A folder on the disk, as the target sees it.
                          read:
                            type: boolean
                            description: "Read without pause. Default: false."
                          write:
                            type: boolean
                            description: "Write without pause. Default: false."
                          block:
                            type: string
                            description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                        description: Read and write a disk from inside the target's cgroup.
                      throttle:
                        type: object
                        properties:
                          cores:
                            x-kubernetes-preserve-unknown-fields: true
                            description: "The CPU quota in cores, 0.01 to 1024. Default: unchanged."
                          path:
                            type: string
                            description: "A folder on the disk to slow, as the target sees it. Default: /."
                          read-rate:
                            type: string
                            description: The same as readRate.
                          readRate:
                            type: string
                            description: "Bytes read per second, 4Ki or more. Default: unchanged."
                          write-rate:
                            type: string
                            description: The same as writeRate.
                          writeRate:
                            type: string
                            description: "Bytes written per second, 4Ki or more. Default: unchanged."
                          read-iops:
                            type: integer
                            minimum: 0
                            description: The same as readIops.
                          readIops:
                            type: integer
                            minimum: 0
                            description: "Reads per second, 2 or more. Default: unchanged."
                          write-iops:
                            type: integer
                            minimum: 0
                            description: The same as writeIops.
                          writeIops:
                            type: integer
                            minimum: 0
                            description: "Writes per second, 2 or more. Default: unchanged."
                        description: Lower the target's CPU quota, disk bandwidth or IOPS.
                      pause:
                        type: object
                        properties: {}
                        description: Freeze every process of the target.
                      pid-exhaust:
                        type: object
                        properties:
                          count:
                            type: integer
                            minimum: 0
                            description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                        description: The same as pidExhaust.
                      pidExhaust:
                        type: object
                        properties:
                          count:
                            type: integer
                            minimum: 0
                            description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                        description: Use up the target's limit on processes and threads.
                      process-kill:
                        type: object
                        properties:
                          processes:
                            type: object
                            properties:
                              name:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as names.
                              names:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Exact names, of the process or of its executable.
                              command-line:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as commandLines.
                              commandLines:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Text that the command line contains.
                              process-id:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as processIds.
                              processIds:
                                type: array
                                maxItems: 1024
                                items:
                                  type: integer
                                  minimum: 0
                                description: PIDs, as the target sees them.
                              listening-port:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as listeningPorts.
                              listeningPorts:
                                type: array
                                maxItems: 64
                                items:
                                  x-kubernetes-int-or-string: true
                                description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                              exclude:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as exclusions.
                              exclusions:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Spare a process whose name or command line contains this text.
                              count:
                                type: integer
                                minimum: 0
                                description: "Choose at most this many, oldest first, up to 1024. Default: all."
                            description: Which processes.
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                          signal:
                            x-kubernetes-int-or-string: true
                            description: "The signal, by name or number. Default: KILL."
                        description: The same as processKill.
                      processKill:
                        type: object
                        properties:
                          processes:
                            type: object
                            properties:
                              name:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as names.
                              names:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Exact names, of the process or of its executable.
                              command-line:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as commandLines.
                              commandLines:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Text that the command line contains.
                              process-id:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as processIds.
                              processIds:
                                type: array
                                maxItems: 1024
                                items:
                                  type: integer
                                  minimum: 0
                                description: PIDs, as the target sees them.
                              listening-port:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as listeningPorts.
                              listeningPorts:
                                type: array
                                maxItems: 64
                                items:
                                  x-kubernetes-int-or-string: true
                                description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                              exclude:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as exclusions.
                              exclusions:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Spare a process whose name or command line contains this text.
                              count:
                                type: integer
                                minimum: 0
                                description: "Choose at most this many, oldest first, up to 1024. Default: all."
                            description: Which processes.
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                          signal:
                            x-kubernetes-int-or-string: true
                            description: "The signal, by name or number. Default: KILL."
                        description: Send a signal to chosen processes of the target, once.
                      process-stop:
                        type: object
                        properties:
                          processes:
                            type: object
                            properties:
                              name:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as names.
                              names:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Exact names, of the process or of its executable.
                              command-line:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as commandLines.
                              commandLines:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Text that the command line contains.
                              process-id:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as processIds.
                              processIds:
                                type: array
                                maxItems: 1024
                                items:
                                  type: integer
                                  minimum: 0
                                description: PIDs, as the target sees them.
                              listening-port:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as listeningPorts.
                              listeningPorts:
                                type: array
                                maxItems: 64
                                items:
                                  x-kubernetes-int-or-string: true
                                description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                              exclude:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as exclusions.
                              exclusions:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Spare a process whose name or command line contains this text.
                              count:
                                type: integer
                                minimum: 0
                                description: "Choose at most this many, oldest first, up to 1024. Default: all."
                            description: Which processes.
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                        description: The same as processStop.
                      processStop:
                        type: object
                        properties:
                          processes:
                            type: object
                            properties:
                              name:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as names.
                              names:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Exact names, of the process or of its executable.
                              command-line:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as commandLines.
                              commandLines:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Text that the command line contains.
                              process-id:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as processIds.
                              processIds:
                                type: array
                                maxItems: 1024
                                items:
                                  type: integer
                                  minimum: 0
                                description: PIDs, as the target sees them.
                              listening-port:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as listeningPorts.
                              listeningPorts:
                                type: array
                                maxItems: 64
                                items:
                                  x-kubernetes-int-or-string: true
                                description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                              exclude:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as exclusions.
                              exclusions:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Spare a process whose name or command line contains this text.
                              count:
                                type: integer
                                minimum: 0
                                description: "Choose at most this many, oldest first, up to 1024. Default: all."
                            description: Which processes.
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Exact names, of the process or of its executable.
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as commandLines.
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Text that the command line contains.
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processIds.
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 0
                            description: PIDs, as the target sees them.
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as listeningPorts.
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                            description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exclusions.
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Spare a process whose name or command line contains this text.
                          count:
                            type: integer
                            minimum: 0
                            description: "Choose at most this many, oldest first, up to 1024. Default: all."
                        description: Stop chosen processes of the target, and continue them at the end.
                      podDelete:
                        type: object
                        description: Delete the pod through the Kubernetes API, once.
                        properties:
                          grace:
                            type: string
                            description: "The grace period. Default: the pod's own."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      pod-delete:
                        type: object
                        description: Delete the pod through the Kubernetes API, once.
                        properties:
                          grace:
                            type: string
                            description: "The grace period. Default: the pod's own."
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      podFailure:
                        type: object
                        description: Cut the pod off from everything, the kubelet's probes included.
                        properties: {}
                      pod-failure:
                        type: object
                        description: Cut the pod off from everything, the kubelet's probes included.
                        properties: {}
                  peers:
                    type: array
                    description: "For network: only traffic with these. Resolved once, and added to the fault's own peers."
                    items:
                      type: object
                      description: One of pods, service and host.
                      properties:
                        pods:
                          type: object
                          description: Running pods. Different fields must all match.
                          properties:
                            namespaces:
                              type: array
                              description: "Default: the resource's own. Others need a drill namespace."
                              items:
                                type: string
                              maxItems: 5000
                              minItems: 1
                            labels:
                              type: object
                              description: Labels that a pod must all have.
                              additionalProperties:
                                type: string
                            expressions:
                              type: array
                              description: Requirements on labels, which must all hold.
                              items:
                                type: object
                                description: ""
                                properties:
                                  key:
                                    type: string
                                    description: The label.
                                  operator:
                                    type: string
                                    description: The test.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  values:
                                    type: array
                                    description: For In and NotIn.
                                    items:
                                      type: string
                                    maxItems: 5000
                                    minItems: 1
                                required:
                                - key
                                - operator
                              maxItems: 32
                            names:
                              type: array
                              description: Pods by name, or by namespace/name.
                              items:
                                type: string
                              maxItems: 5000
                              minItems: 1
                            nodes:
                              type: array
                              description: Only pods on these nodes.
                              items:
                                type: string
                              maxItems: 5000
                              minItems: 1
                            nodeLabels:
                              type: object
                              description: Only pods on nodes with these labels.
                              additionalProperties:
                                type: string
                            zones:
                              type: array
                              description: Only pods in these zones (topology.kubernetes.io/zone).
                              items:
                                type: string
                              maxItems: 5000
                              minItems: 1
                        count:
                          type: integer
                          description: Only this many of the pods, drawn at random.
                          minimum: 1
                          maximum: 5000
                        percent:
                          type: integer
                          description: Only this share of them, rounded up.
                          minimum: 1
                          maximum: 100
                        service:
                          type: string
                          description: "A Service: name, or namespace/name."
                        host:
                          type: string
                          description: A host name.
                    maxItems: 64
                    minItems: 1
                  duration:
                    type: string
                    description: How long a lasting fault lasts, such as 5m.
                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                  checks:
                    type: array
                    description: Taken before and during the run. A breach aborts it.
                    items:
                      type: object
                      description: A reading that must pass. One that cannot be taken fails.
                      properties:
                        name:
                          type: string
                          description: What the status calls it.
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        http:
                          type: object
                          description: An HTTP request.
                          properties:
                            url:
                              type: string
                              description: The URL. Redirects are not followed.
                            method:
                              type: string
                              description: "Default: GET."
                              enum:
                              - GET
                              - HEAD
                              - POST
                            headers:
                              type: object
                              description: Request headers.
                              additionalProperties:
                                type: string
                            body:
                              type: string
                              description: The request's body.
                            status:
                              x-kubernetes-int-or-string: true
                              description: "The code, or range of codes, that passes. Default: 200-299."
                          required:
                          - url
                        prometheus:
                          type: object
                          description: A Prometheus query with a threshold.
                          properties:
                            url:
                              type: string
                              description: The server, such as http://prometheus:9090.
                            query:
                              type: string
                              description: An instant query. Every sample must be within the bounds, and there must be one.
                            min:
                              type: number
                              description: The least value that passes.
                            max:
                              type: number
                              description: The greatest value that passes.
                          required:
                          - url
                          - query
                        interval:
                          type: string
                          description: "Time between readings. Default: 5s."
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        timeout:
                          type: string
                          description: "Up to 10s. Default: 3s."
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        failureThreshold:
                          type: integer
                          description: "Failed readings in a row that count as a breach. Default: 1."
                          minimum: 1
                          maximum: 1000
                      required:
                      - name
                    maxItems: 8
                  startBy:
                    type: string
                    description: It does not start after this time, so a restored manifest cannot run late.
                    format: date-time
                  exclusionGroup:
                    type: string
                    description: >-
                      Of the runs in the cluster that name one group, one is active and the others
                      wait.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                required:
                - selector
                - fault
              workflow:
                type: object
                description: A tree of steps, each of which runs at most once.
                properties:
                  entry:
                    type: string
                    description: The template to start with.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                  templates:
                    type: array
                    description: The steps.
                    items:
                      type: object
                      description: ""
                      properties:
                        name:
                          type: string
                          description: What other templates call it.
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        templateType:
                          type: string
                          description: The kind of step.
                          enum:
                          - Serial
                          - Parallel
                          - Pick
                          - Suspend
                          - Experiment
                          - Task
                          - Check
                        deadline:
                          type: string
                          description: >-
                            When the step is stopped. It is a Suspend's length, and an Experiment's default
                            duration. A Task's default is 1h.
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        children:
                          type: array
                          description: For Serial, Parallel and Pick.
                          items:
                            type: string
                            description: ""
                            pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          maxItems: 200
                        experiment:
                          type: object
                          description: One fault on the pods or nodes that a selector picks.
                          properties:
                            selector:
                              type: object
                              description: "The candidates: pods or nodes."
                              properties:
                                pods:
                                  type: object
                                  description: Running pods. Different fields must all match.
                                  properties:
                                    namespaces:
                                      type: array
                                      description: "Default: the resource's own. Others need a drill namespace."
                                      items:
                                        type: string
                                      maxItems: 5000
                                      minItems: 1
                                    labels:
                                      type: object
                                      description: Labels that a pod must all have.
                                      additionalProperties:
                                        type: string
                                    expressions:
                                      type: array
                                      description: Requirements on labels, which must all hold.
                                      items:
                                        type: object
                                        description: ""
                                        properties:
                                          key:
                                            type: string
                                            description: The label.
                                          operator:
                                            type: string
                                            description: The test.
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                          values:
                                            type: array
                                            description: For In and NotIn.
                                            items:
                                              type: string
                                            maxItems: 5000
                                            minItems: 1
                                        required:
                                        - key
                                        - operator
                                      maxItems: 32
                                    names:
                                      type: array
                                      description: Pods by name, or by namespace/name.
                                      items:
                                        type: string
                                      maxItems: 5000
                                      minItems: 1
                                    nodes:
                                      type: array
                                      description: Only pods on these nodes.
                                      items:
                                        type: string
                                      maxItems: 5000
                                      minItems: 1
                                    nodeLabels:
                                      type: object
                                      description: Only pods on nodes with these labels.
                                      additionalProperties:
                                        type: string
                                    zones:
                                      type: array
                                      description: Only pods in these zones (topology.kubernetes.io/zone).
                                      items:
                                        type: string
                                      maxItems: 5000
                                      minItems: 1
                                nodes:
                                  type: object
                                  description: Nodes. Needs a drill namespace that may target them.
                                  properties:
                                    labels:
                                      type: object
                                      description: Labels that a node must all have.
                                      additionalProperties:
                                        type: string
                                    expressions:
                                      type: array
                                      description: Requirements on labels, which must all hold.
                                      items:
                                        type: object
                                        description: ""
                                        properties:
                                          key:
                                            type: string
                                            description: The label.
                                          operator:
                                            type: string
                                            description: The test.
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                          values:
                                            type: array
                                            description: For In and NotIn.
                                            items:
                                              type: string
                                            maxItems: 5000
                                            minItems: 1
                                        required:
                                        - key
                                        - operator
                                      maxItems: 32
                                    names:
                                      type: array
                                      description: Nodes by name.
                                      items:
                                        type: string
                                      maxItems: 5000
                                      minItems: 1
                                    zones:
                                      type: array
                                      description: Only nodes in these zones.
                                      items:
                                        type: string
                                      maxItems: 5000
                                      minItems: 1
                              minProperties: 1
                              maxProperties: 1
                            mode:
                              type: string
                              description: "How many candidates become victims. Default: one."
                              enum:
                              - one
                              - all
                              - count
                              - percent
                              - upToPercent
                            count:
                              type: integer
                              description: For mode count.
                              minimum: 1
                              maximum: 5000
                            percent:
                              type: integer
                              description: For the modes percent and upToPercent. Rounded up.
                              minimum: 1
                              maximum: 100
                            maxVictims:
                              type: integer
                              description: A cap on the victims, whatever the mode.
                              minimum: 1
                              maximum: 5000
                            includeNewPods:
                              type: boolean
                              description: "With mode all: pods that match later join until the deadline."
                            container:
                              type: string
                              description: "For a fault on a container. Default: the pod's first."
                            follow:
                              type: boolean
                              description: Apply the fault again to a container's successor.
                            fault:
                              type: object
                              description: What to do. Exactly one.
                              minProperties: 1
                              maxProperties: 1
                              properties:
                                network:
                                  type: object
                                  properties:
                                    delay:
                                      type: string
                                      description: "Time added to each packet, up to 1m. Default: none."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                    jitter:
                                      type: string
                                      description: "Variation of the delay, up to the delay and to 2s. Default: none."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                    correlation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "How much each delay depends on the one before, 0 to 100. Default: 0."
                                    distribution:
                                      type: string
                                      enum:
                                      - uniform
                                      - normal
                                      - pareto
                                      description: "How the jitter is spread. Default: uniform."
                                    loss:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "Share of packets lost at random, 0 to 100. Default: 0."
                                    burst-loss:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: The same as burstLoss.
                                    burstLoss:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                                    burst-length:
                                      type: integer
                                      minimum: 0
                                      description: The same as burstLength.
                                    burstLength:
                                      type: integer
                                      minimum: 0
                                      description: Mean number of packets in a burst of losses, 1 to 100000.
                                    duplicate:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "Share of packets sent twice, 0 to 100. Default: 0."
                                    corrupt:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                                    reorder:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                                    reorder-gap:
                                      type: integer
                                      minimum: 0
                                      description: The same as reorderGap.
                                    reorderGap:
                                      type: integer
                                      minimum: 0
                                      description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                                    reorder-correlation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: The same as reorderCorrelation.
                                    reorderCorrelation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                                    rate:
                                      type: string
                                      description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                                    partition:
                                      type: boolean
                                      description: "Drop every matching packet, silently. Default: false."
                                    seed:
                                      type: integer
                                      minimum: 0
                                      description: "Makes the random choices repeatable, on Linux 6.6 and later. Default: a random seed."
                                    direction:
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                      description: "Which way. Default: out, and both for a partition."
                                    interface:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as interfaces.
                                    interfaces:
                                      type: array
                                      maxItems: 16
                                      items:
                                        type: string
                                      description: "Interfaces. Default: all of a pod's but loopback; on a node, those with a default route."
                                    matchers:
                                      type: array
                                      maxItems: 32
                                      items:
                                        type: object
                                        properties:
                                          peer:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as peers.
                                          peers:
                                            type: array
                                            maxItems: 4096
                                            items:
                                              type: string
                                            description: "Addresses or CIDRs at the other end. Default: any."
                                          peer-port:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as peerPorts.
                                          peerPorts:
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                            description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                          local-port:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as localPorts.
                                          localPorts:
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                            description: "Ports or ranges at the target's end. Default: any."
                                          protocol:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as protocols.
                                          protocols:
                                            type: array
                                            maxItems: 64
                                            items:
                                              type: string
                                              enum:
                                              - tcp
                                              - udp
                                              - icmp
                                              - sctp
                                            description: "Protocols. Default: any."
                                          except-peer:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as exceptPeers.
                                          exceptPeers:
                                            type: array
                                            maxItems: 4096
                                            items:
                                              type: string
                                            description: Addresses or CIDRs to spare.
                                          except-port:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as exceptPorts.
                                          exceptPorts:
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                            description: Ports or ranges to spare, at either end.
                                          except-peer-port:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as exceptPeerPorts.
                                          exceptPeerPorts:
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                            description: Ports or ranges to spare at the other end.
                                          except-local-port:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as exceptLocalPorts.
                                          exceptLocalPorts:
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                            description: Ports or ranges to spare at the target's end.
                                          except-protocol:
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: The same as exceptProtocols.
                                          exceptProtocols:
                                            type: array
                                            maxItems: 64
                                            items:
                                              type: string
                                              enum:
                                              - tcp
                                              - udp
                                              - icmp
                                              - sctp
                                            description: Protocols to spare.
                                          only-direction:
                                            type: string
                                            enum:
                                            - out
                                            - in
                                            - both
                                            description: The same as onlyDirection.
                                          onlyDirection:
                                            type: string
                                            enum:
                                            - out
                                            - in
                                            - both
                                            description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                      description: "Which packets: those that any matcher matches, up to 32. Default: all."
                                    peer:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as peers.
                                    peers:
                                      type: array
                                      maxItems: 4096
                                      items:
                                        type: string
                                      description: "Addresses or CIDRs at the other end. Default: any."
                                    peer-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as peerPorts.
                                    peerPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                    local-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as localPorts.
                                    localPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: "Ports or ranges at the target's end. Default: any."
                                    protocol:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as protocols.
                                    protocols:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                      description: "Protocols. Default: any."
                                    except-peer:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exceptPeers.
                                    exceptPeers:
                                      type: array
                                      maxItems: 4096
                                      items:
                                        type: string
                                      description: Addresses or CIDRs to spare.
                                    except-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exceptPorts.
                                    exceptPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: Ports or ranges to spare, at either end.
                                    except-peer-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exceptPeerPorts.
                                    exceptPeerPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: Ports or ranges to spare at the other end.
                                    except-local-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exceptLocalPorts.
                                    exceptLocalPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: Ports or ranges to spare at the target's end.
                                    except-protocol:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exceptProtocols.
                                    exceptProtocols:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                      description: Protocols to spare.
                                    only-direction:
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                      description: The same as onlyDirection.
                                    onlyDirection:
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                      description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                    include-node-traffic:
                                      type: boolean
                                      description: The same as includeNodeTraffic.
                                    includeNodeTraffic:
                                      type: boolean
                                      description: "Also impair a pod's traffic with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent traffic. Default: false."
                                    loss-correlation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: The same as lossCorrelation.
                                    lossCorrelation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                                    duplicate-correlation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: The same as duplicateCorrelation.
                                    duplicateCorrelation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                                    corrupt-correlation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: The same as corruptCorrelation.
                                    corruptCorrelation:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: "netem's correlation of corruptions, 0 to 100. It also moves their share. Default: 0."
                                  description: Delay, lose, duplicate, corrupt, reorder, limit or cut network traffic.
                                cpu:
                                  type: object
                                  properties:
                                    cores:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: Cores of load to add, 0.01 to 1024.
                                    percent:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: >-
                                        Hold the target's total use at this share of its limit, 1 to 100. The load
                                        yields to the workload.
                                    cpus:
                                      x-kubernetes-int-or-string: true
                                      description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                                    ramp:
                                      type: string
                                      description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  description: Load the CPU from inside the target's cgroup.
                                memory:
                                  type: object
                                  properties:
                                    size:
                                      type: string
                                      description: Bytes to add, 1Mi or more.
                                    percent:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: Top the target up to this share of its limit, 1 to 100.
                                    leave:
                                      type: string
                                      description: Top the target up until this many bytes of its limit are left.
                                    mode:
                                      type: string
                                      enum:
                                      - anonymous
                                      - cache
                                      description: "Which kind of memory. Default: anonymous."
                                    rate:
                                      type: string
                                      description: "Bytes to take per second, 1Mi or more. Default: as fast as possible."
                                    allow-oom:
                                      type: boolean
                                      description: The same as allowOom.
                                    allowOom:
                                      type: boolean
                                      description: "Keep no margin below the target's limit, so that an OOM kill may follow. Default: false."
                                  description: Take up memory from inside the target's cgroup.
                                disk-fill:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      description: A folder, as the target sees it.
                                    size:
                                      type: string
                                      description: Bytes to add, 4Ki or more.
                                    percent:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: Fill until df shows this share in use, 1 to 100.
                                    leave:
                                      type: string
                                      description: Fill until df shows this many bytes available.
                                    inodes:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                                    allow-eviction:
                                      type: boolean
                                      description: The same as allowEviction.
                                    allowEviction:
                                      type: boolean
                                      description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                                  description: The same as diskFill.
                                diskFill:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      description: A folder, as the target sees it.
                                    size:
                                      type: string
                                      description: Bytes to add, 4Ki or more.
                                    percent:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: Fill until df shows this share in use, 1 to 100.
                                    leave:
                                      type: string
                                      description: Fill until df shows this many bytes available.
                                    inodes:
                                      type: string
                                      pattern: ^[0-9.]+ ?%$
                                      description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                                    allow-eviction:
                                      type: boolean
                                      description: The same as allowEviction.
                                    allowEviction:
                                      type: boolean
                                      description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                                  description: Use up the space or the inodes of a filesystem.
                                container-kill:
                                  type: object
                                  properties:
                                    grace:
                                      type: string
                                      description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  description: The same as containerKill.
                                containerKill:
                                  type: object
                                  properties:
                                    grace:
                                      type: string
                                      description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  description: Stop a container through its runtime, once.
                                pod-kill:
                                  type: object
                                  properties:
                                    grace:
                                      type: string
                                      description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  description: The same as podKill.
                                podKill:
                                  type: object
                                  properties:
                                    grace:
                                      type: string
                                      description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  description: Stop a pod's containers and its sandbox through the runtime, once.
                                port-hold:
                                  type: object
                                  properties:
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as ports.
                                    ports:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: Ports or ranges, 1000 ports at most. Each must be free.
                                    protocol:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as protocols.
                                    protocols:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                      description: "TCP, UDP or both. Default: TCP."
                                  description: The same as portHold.
                                portHold:
                                  type: object
                                  properties:
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as ports.
                                    ports:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: Ports or ranges, 1000 ports at most. Each must be free.
                                    protocol:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as protocols.
                                    protocols:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                      description: "TCP, UDP or both. Default: TCP."
                                  description: Occupy ports in the target's network namespace.
                                disk-burn:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      description: A folder on the disk, as the target sees it.
                                    read:
                                      type: boolean
                                      description: "Read without pause. Default: false."
                                    write:
                                      type: boolean
                                      description: "Write without pause. Default: false."
                                    block:
                                      type: string
                                      description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                                  description: The same as diskBurn.
                                diskBurn:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      description: A folder on the disk, as the target sees it.
                                    read:
                                      type: boolean
                                      description: "Read without pause. Default: false."
                                    write:
                                      type: boolean
                                      description: "Write without pause. Default: false."
                                    block:
                                      type: string
                                      description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                                  description: Read and write a disk from inside the target's cgroup.
                                throttle:
                                  type: object
                                  properties:
                                    cores:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: "The CPU quota in cores, 0.01 to 1024. Default: unchanged."
                                    path:
                                      type: string
                                      description: "A folder on the disk to slow, as the target sees it. Default: /."
                                    read-rate:
                                      type: string
                                      description: The same as readRate.
                                    readRate:
                                      type: string
                                      description: "Bytes read per second, 4Ki or more. Default: unchanged."
                                    write-rate:
                                      type: string
                                      description: The same as writeRate.
                                    writeRate:
                                      type: string
                                      description: "Bytes written per second, 4Ki or more. Default: unchanged."
                                    read-iops:
                                      type: integer
                                      minimum: 0
                                      description: The same as readIops.
                                    readIops:
                                      type: integer
                                      minimum: 0
                                      description: "Reads per second, 2 or more. Default: unchanged."
                                    write-iops:
                                      type: integer
                                      minimum: 0
                                      description: The same as writeIops.
                                    writeIops:
                                      type: integer
                                      minimum: 0
                                      description: "Writes per second, 2 or more. Default: unchanged."
                                  description: Lower the target's CPU quota, disk bandwidth or IOPS.
                                pause:
                                  type: object
                                  properties: {}
                                  description: Freeze every process of the target.
                                pid-exhaust:
                                  type: object
                                  properties:
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                                  description: The same as pidExhaust.
                                pidExhaust:
                                  type: object
                                  properties:
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Take only this many PIDs, up to 16000. The target then needs no limit. Default: all that are left."
                                  description: Use up the target's limit on processes and threads.
                                process-kill:
                                  type: object
                                  properties:
                                    processes:
                                      type: object
                                      properties:
                                        name:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as names.
                                        names:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Exact names, of the process or of its executable.
                                        command-line:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as commandLines.
                                        commandLines:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Text that the command line contains.
                                        process-id:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as processIds.
                                        processIds:
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 0
                                          description: PIDs, as the target sees them.
                                        listening-port:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as listeningPorts.
                                        listeningPorts:
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                          description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                        exclude:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as exclusions.
                                        exclusions:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Spare a process whose name or command line contains this text.
                                        count:
                                          type: integer
                                          minimum: 0
                                          description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                      description: Which processes.
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                    signal:
                                      x-kubernetes-int-or-string: true
                                      description: "The signal, by name or number. Default: KILL."
                                  description: The same as processKill.
                                processKill:
                                  type: object
                                  properties:
                                    processes:
                                      type: object
                                      properties:
                                        name:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as names.
                                        names:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Exact names, of the process or of its executable.
                                        command-line:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as commandLines.
                                        commandLines:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Text that the command line contains.
                                        process-id:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as processIds.
                                        processIds:
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 0
                                          description: PIDs, as the target sees them.
                                        listening-port:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as listeningPorts.
                                        listeningPorts:
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                          description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                        exclude:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as exclusions.
                                        exclusions:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Spare a process whose name or command line contains this text.
                                        count:
                                          type: integer
                                          minimum: 0
                                          description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                      description: Which processes.
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                    signal:
                                      x-kubernetes-int-or-string: true
                                      description: "The signal, by name or number. Default: KILL."
                                  description: Send a signal to chosen processes of the target, once.
                                process-stop:
                                  type: object
                                  properties:
                                    processes:
                                      type: object
                                      properties:
                                        name:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as names.
                                        names:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Exact names, of the process or of its executable.
                                        command-line:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as commandLines.
                                        commandLines:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Text that the command line contains.
                                        process-id:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as processIds.
                                        processIds:
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 0
                                          description: PIDs, as the target sees them.
                                        listening-port:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as listeningPorts.
                                        listeningPorts:
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                          description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                        exclude:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as exclusions.
                                        exclusions:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Spare a process whose name or command line contains this text.
                                        count:
                                          type: integer
                                          minimum: 0
                                          description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                      description: Which processes.
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                  description: The same as processStop.
                                processStop:
                                  type: object
                                  properties:
                                    processes:
                                      type: object
                                      properties:
                                        name:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as names.
                                        names:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Exact names, of the process or of its executable.
                                        command-line:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as commandLines.
                                        commandLines:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Text that the command line contains.
                                        process-id:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as processIds.
                                        processIds:
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 0
                                          description: PIDs, as the target sees them.
                                        listening-port:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as listeningPorts.
                                        listeningPorts:
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                          description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                        exclude:
                                          x-kubernetes-preserve-unknown-fields: true
                                          description: The same as exclusions.
                                        exclusions:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                          description: Spare a process whose name or command line contains this text.
                                        count:
                                          type: integer
                                          minimum: 0
                                          description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                      description: Which processes.
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as names.
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Exact names, of the process or of its executable.
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as commandLines.
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Text that the command line contains.
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as processIds.
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 0
                                      description: PIDs, as the target sees them.
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as listeningPorts.
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                      description: The same as exclusions.
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                      description: Spare a process whose name or command line contains this text.
                                    count:
                                      type: integer
                                      minimum: 0
                                      description: "Choose at most this many, oldest first, up to 1024. Default: all."
                                  description: Stop chosen processes of the target, and continue them at the end.
                                podDelete:
                                  type: object
                                  description: Delete the pod through the Kubernetes API, once.
                                  properties:
                                    grace:
                                      type: string
                                      description: "The grace period. Default: the pod's own."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                pod-delete:
                                  type: object
                                  description: Delete the pod through the Kubernetes API, once.
                                  properties:
                                    grace:
                                      type: string
                                      description: "The grace period. Default: the pod's own."
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                podFailure:
                                  type: object
                                  description: Cut the pod off from everything, the kubelet's probes included.
                                  properties: {}
                                pod-failure:
                                  type: object
                                  description: Cut the pod off from everything, the kubelet's probes included.
                                  properties: {}
                            peers:
                              type: array
                              description: "For network: only traffic with these. Resolved once, and added to the fault's own peers."
                              items:
                                type: object
                                description: One of pods, service and host.
                                properties:
                                  pods:
                                    type: object
                                    description: Running pods. Different fields must all match.
                                    properties:
                                      namespaces:
                                        type: array
                                        description: "Default: the resource's own. Others need a drill namespace."
                                        items:
                                          type: string
                                        maxItems: 5000
                                        minItems: 1
                                      labels:
                                        type: object
                                        description: Labels that a pod must all have.
                                        additionalProperties:
                                          type: string
                                      expressions:
                                        type: array
                                        description: Requirements on labels, which must all hold.
                                        items:
                                          type: object
                                          description: ""
                                          properties:
                                            key:
                                              type: string
                                              description: The label.
                                            operator:
                                              type: string
                                              description: The test.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                            values:
                                              type: array
                                              description: For In and NotIn.
                                              items:
                                                type: string
                                              maxItems: 5000
                                              minItems: 1
                                          required:
                                          - key
                                          - operator
                                        maxItems: 32
                                      names:
                                        type: array
                                        description: Pods by name, or by namespace/name.
                                        items:
                                          type: string
                                        maxItems: 5000
                                        minItems: 1
                                      nodes:
                                        type: array
                                        description: Only pods on these nodes.
                                        items:
                                          type: string
                                        maxItems: 5000
                                        minItems: 1
                                      nodeLabels:
                                        type: object
                                        description: Only pods on nodes with these labels.
                                        additionalProperties:
                                          type: string
                                      zones:
                                        type: array
                                        description: Only pods in these zones (topology.kubernetes.io/zone).
                                        items:
                                          type: string
                                        maxItems: 5000
                                        minItems: 1
                                  count:
                                    type: integer
                                    description: Only this many of the pods, drawn at random.
                                    minimum: 1
                                    maximum: 5000
                                  percent:
                                    type: integer
                                    description: Only this share of them, rounded up.
                                    minimum: 1
                                    maximum: 100
                                  service:
                                    type: string
                                    description: "A Service: name, or namespace/name."
                                  host:
                                    type: string
                                    description: A host name.
                              maxItems: 64
                              minItems: 1
                            duration:
                              type: string
                              description: How long a lasting fault lasts, such as 5m.
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            checks:
                              type: array
                              description: Taken before and during the run. A breach aborts it.
                              items:
                                type: object
                                description: A reading that must pass. One that cannot be taken fails.
                                properties:
                                  name:
                                    type: string
                                    description: What the status calls it.
                                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  http:
                                    type: object
                                    description: An HTTP request.
                                    properties:
                                      url:
                                        type: string
                                        description: The URL. Redirects are not followed.
                                      method:
                                        type: string
                                        description: "Default: GET."
                                        enum:
                                        - GET
                                        - HEAD
                                        - POST
                                      headers:
                                        type: object
                                        description: Request headers.
                                        additionalProperties:
                                          type: string
                                      body:
                                        type: string
                                        description: The request's body.
                                      status:
                                        x-kubernetes-int-or-string: true
                                        description: "The code, or range of codes, that passes. Default: 200-299."
                                    required:
                                    - url
                                  prometheus:
                                    type: object
                                    description: A Prometheus query with a threshold.
                                    properties:
                                      url:
                                        type: string
                                        description: The server, such as http://prometheus:9090.
                                      query:
                                        type: string
                                        description: An instant query. Every sample must be within the bounds, and there must be one.
                                      min:
                                        type: number
                                        description: The least value that passes.
                                      max:
                                        type: number
                                        description: The greatest value that passes.
                                    required:
                                    - url
                                    - query
                                  interval:
                                    type: string
                                    description: "Time between readings. Default: 5s."
                                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  timeout:
                                    type: string
                                    description: "Up to 10s. Default: 3s."
                                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                  failureThreshold:
                                    type: integer
                                    description: "Failed readings in a row that count as a breach. Default: 1."
                                    minimum: 1
                                    maximum: 1000
                                required:
                                - name
                              maxItems: 8
                            startBy:
                              type: string
                              description: It does not start after this time, so a restored manifest cannot run late.
                              format: date-time
                            exclusionGroup:
                              type: string
                              description: >-
                                Of the runs in the cluster that name one group, one is active and the others
                                wait.
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          required:
                          - selector
                          - fault
                        task:
                          type: object
                          description: A pod that runs at most once.
                          properties:
                            container:
                              x-kubernetes-preserve-unknown-fields: true
                              description: A Kubernetes container.
                              type: object
                            labels:
                              type: object
                              description: Labels for the pod.
                              additionalProperties:
                                type: string
                            volumes:
                              type: array
                              description: Kubernetes volumes.
                              items:
                                x-kubernetes-preserve-unknown-fields: true
                                description: ""
                                type: object
                              maxItems: 32
                            serviceAccountName:
                              type: string
                              description: "Runs as this account, with its token. Default: no token."
                            securityContext:
                              x-kubernetes-preserve-unknown-fields: true
                              description: The pod's security context.
                              type: object
                            imagePullSecrets:
                              type: array
                              description: As in a pod.
                              items:
                                x-kubernetes-preserve-unknown-fields: true
                                description: ""
                                type: object
                              maxItems: 8
                          required:
                          - container
                        conditionalBranches:
                          type: array
                          description: "After a Task: every branch whose expression is true runs."
                          items:
                            type: object
                            description: ""
                            properties:
                              target:
                                type: string
                                description: The template to run.
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              expression:
                                type: string
                                description: "CEL over stdout (trimmed) and exitCode. Default: true."
                            required:
                            - target
                          maxItems: 32
                        check:
                          type: object
                          description: A reading that must pass. One that cannot be taken fails.
                          properties:
                            name:
                              type: string
                              description: What the status calls it.
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                            http:
                              type: object
                              description: An HTTP request.
                              properties:
                                url:
                                  type: string
                                  description: The URL. Redirects are not followed.
                                method:
                                  type: string
                                  description: "Default: GET."
                                  enum:
                                  - GET
                                  - HEAD
                                  - POST
                                headers:
                                  type: object
                                  description: Request headers.
                                  additionalProperties:
                                    type: string
                                body:
                                  type: string
                                  description: The request's body.
                                status:
                                  x-kubernetes-int-or-string: true
                                  description: "The code, or range of codes, that passes. Default: 200-299."
                              required:
                              - url
                            prometheus:
                              type: object
                              description: A Prometheus query with a threshold.
                              properties:
                                url:
                                  type: string
                                  description: The server, such as http://prometheus:9090.
                                query:
                                  type: string
                                  description: An instant query. Every sample must be within the bounds, and there must be one.
                                min:
                                  type: number
                                  description: The least value that passes.
                                max:
                                  type: number
                                  description: The greatest value that passes.
                              required:
                              - url
                              - query
                            interval:
                              type: string
                              description: "Time between readings. Default: 5s."
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            timeout:
                              type: string
                              description: "Up to 10s. Default: 3s."
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            failureThreshold:
                              type: integer
                              description: "Failed readings in a row that count as a breach. Default: 1."
                              minimum: 1
                              maximum: 1000
                        continuous:
                          type: boolean
                          description: "For Check: keep reading until the deadline. Default: end at the first pass."
                        idempotent:
                          type: boolean
                          description: "For a Task under finally: it may be tried again, three more times."
                        continueOnFailure:
                          type: boolean
                          description: This step's failure does not fail its parent.
                      required:
                      - name
                      - templateType
                    maxItems: 200
                  finally:
                    type: array
                    description: >-
                      Templates that run in turn after the faults are recovered, however the workflow
                      ends.
                    items:
                      type: string
                      description: ""
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    maxItems: 32
                  checks:
                    type: array
                    description: Taken before and during the run. A breach aborts it.
                    items:
                      type: object
                      description: A reading that must pass. One that cannot be taken fails.
                      properties:
                        name:
                          type: string
                          description: What the status calls it.
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        http:
                          type: object
                          description: An HTTP request.
                          properties:
                            url:
                              type: string
                              description: The URL. Redirects are not followed.
                            method:
                              type: string
                              description: "Default: GET."
                              enum:
                              - GET
                              - HEAD
                              - POST
                            headers:
                              type: object
                              description: Request headers.
                              additionalProperties:
                                type: string
                            body:
                              type: string
                              description: The request's body.
                            status:
                              x-kubernetes-int-or-string: true
                              description: "The code, or range of codes, that passes. Default: 200-299."
                          required:
                          - url
                        prometheus:
                          type: object
                          description: A Prometheus query with a threshold.
                          properties:
                            url:
                              type: string
                              description: The server, such as http://prometheus:9090.
                            query:
                              type: string
                              description: An instant query. Every sample must be within the bounds, and there must be one.
                            min:
                              type: number
                              description: The least value that passes.
                            max:
                              type: number
                              description: The greatest value that passes.
                          required:
                          - url
                          - query
                        interval:
                          type: string
                          description: "Time between readings. Default: 5s."
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        timeout:
                          type: string
                          description: "Up to 10s. Default: 3s."
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        failureThreshold:
                          type: integer
                          description: "Failed readings in a row that count as a breach. Default: 1."
                          minimum: 1
                          maximum: 1000
                      required:
                      - name
                    maxItems: 8
                  startBy:
                    type: string
                    description: It does not start after this time, so a restored manifest cannot run late.
                    format: date-time
                  exclusionGroup:
                    type: string
                    description: >-
                      Of the runs in the cluster that name one group, one is active and the others
                      wait.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                required:
                - entry
                - templates
            required:
            - schedule
            x-kubernetes-validations:
            - rule: has(self.experiment) != has(self.workflow)
              message: give either experiment or workflow
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: The latest tick, and the recent runs.
            type: object
        required:
        - spec
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 52
          message: the name may have 52 characters
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: controls.faultd.io
spec:
  group: faultd.io
  scope: Cluster
  names:
    kind: Control
    plural: controls
    singular: control
    shortNames:
    - fcontrol
    categories:
    - faultd
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Halted
      type: boolean
      jsonPath: .spec.halted
    - name: Reason
      type: string
      jsonPath: .spec.reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: The cluster's stop button. `kubectl faultd` works it.
        properties:
          spec:
            type: object
            description: The cluster's stop button. `kubectl faultd` works it.
            properties:
              halted:
                type: boolean
                description: Stop everything, and start nothing.
              reason:
                type: string
                description: Why.
              verify:
                type: string
                description: A new value asks for a scan of every node.
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: What the operator has done about the spec.
            type: object
        required:
        - spec
        x-kubernetes-validations:
        - rule: self.metadata.name == 'cluster'
          message: the name must be cluster
