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
    - name: Verdict
      type: string
      jsonPath: .status.verdict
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
            properties:
              selector:
                type: object
                properties:
                  pods:
                    type: object
                    properties:
                      namespaces:
                        type: array
                        items:
                          type: string
                        description: "Default: the resource's own. Others need a drill namespace."
                        minItems: 1
                        maxItems: 5000
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels that a pod must all have.
                      expressions:
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: The test.
                              type: string
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            values:
                              description: For In and NotIn.
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                          required:
                          - key
                          - operator
                        description: Requirements on labels, which must all hold.
                        maxItems: 32
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                        description: Annotations that a pod must all have.
                      fields:
                        type: object
                        additionalProperties:
                          type: string
                        description: Values of a pod's fields, as in kubectl's --field-selector.
                      containerIds:
                        type: array
                        items:
                          type: string
                        description: >-
                          Only the pods of the containers whose IDs start so. The fault hits those
                          containers.
                        minItems: 1
                        maxItems: 5000
                      names:
                        type: array
                        items:
                          type: string
                        description: Pods by name, or by namespace/name.
                        minItems: 1
                        maxItems: 5000
                      nodes:
                        type: array
                        items:
                          type: string
                        description: Only pods on these nodes.
                        minItems: 1
                        maxItems: 5000
                      nodeLabels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Only pods on nodes with these labels.
                      zones:
                        type: array
                        items:
                          type: string
                        description: Only pods in these zones (topology.kubernetes.io/zone).
                        minItems: 1
                        maxItems: 5000
                    description: Running pods. Different fields must all match.
                  nodes:
                    type: object
                    properties:
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels that a node must all have.
                      expressions:
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: The test.
                              type: string
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            values:
                              description: For In and NotIn.
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                          required:
                          - key
                          - operator
                        description: Requirements on labels, which must all hold.
                        maxItems: 32
                      names:
                        type: array
                        items:
                          type: string
                        description: Nodes by name.
                        minItems: 1
                        maxItems: 5000
                      zones:
                        type: array
                        items:
                          type: string
                        description: Only nodes in these zones.
                        minItems: 1
                        maxItems: 5000
                    description: Nodes. Needs a drill namespace that may target them.
                  cloud:
                    type: object
                    properties:
                      provider:
                        type: string
                        description: aws or aliyun.
                      region:
                        type: string
                        description: Such as us-east-1.
                      ids:
                        type: array
                        items:
                          type: string
                        description: Resources by ID. An instance stands for its disks, interfaces or addresses too.
                        minItems: 1
                        maxItems: 1000
                      tags:
                        type: object
                        additionalProperties:
                          type: string
                        description: Tags that a resource must all have.
                    required:
                    - provider
                    - region
                    description: A cloud's resources, for a cloud fault.
                minProperties: 1
                maxProperties: 1
                description: "The candidates: pods, nodes, or a cloud's resources."
              mode:
                type: string
                enum:
                - one
                - all
                - count
                - percent
                - upToPercent
                description: "How many candidates become victims. Default: one."
              count:
                type: integer
                minimum: 1
                description: For mode count.
                maximum: 5000
              percent:
                type: integer
                minimum: 1
                description: For the modes percent and upToPercent.
                maximum: 100
              rounding:
                type: string
                enum:
                - up
                - nearest
                - down
                description: "How a percent becomes a number of victims. Default: up."
              inOrder:
                type: boolean
                description: "Take the first candidates by name. Default: draw at random."
              maxVictims:
                type: integer
                minimum: 1
                description: A cap on the victims, whatever the mode.
                maximum: 5000
              respectDisruptionBudgets:
                type: boolean
                description: Take no more victims than their PodDisruptionBudgets allow.
              includeNewPods:
                type: boolean
                description: "With mode all: pods that match later join until the deadline."
              container:
                type: string
                description: "For a fault on a container. Default: the pod's default container, or its first that is no mesh's proxy."
              follow:
                type: boolean
                description: Apply the fault again to a container's successor.
              fault:
                type: object
                minProperties: 1
                maxProperties: 1
                properties:
                  network:
                    type: object
                    properties:
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Time added to each packet, up to 1m. Default: none."
                      jitter:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Variation of the delay, up to 2s. No packet is early. Default: none."
                      correlation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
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
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of packets lost at random, 0 to 100. Default: 0."
                      burst-loss:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as burstLoss.
                      burstLoss:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                      burst-length:
                        type: integer
                        minimum: 0.0
                        maximum: 100000.0
                        description: The same as burstLength.
                      burstLength:
                        type: integer
                        minimum: 0.0
                        maximum: 100000.0
                        description: Mean number of packets in a burst of losses, 1 to 100000.
                      duplicate:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of packets sent twice, 0 to 100. Default: 0."
                      corrupt:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                      reorder:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                      reorder-gap:
                        type: integer
                        minimum: 0.0
                        maximum: 100000.0
                        description: The same as reorderGap.
                      reorderGap:
                        type: integer
                        minimum: 0.0
                        maximum: 100000.0
                        description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                      reorder-correlation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as reorderCorrelation.
                      reorderCorrelation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                      rate:
                        type: string
                        description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                      partition:
                        type: boolean
                        description: "Drop every matching packet, silently. Default: false."
                      seed:
                        type: integer
                        minimum: 1.0
                        description: "Makes the random choices repeatable, on Linux 6.6 and later; 1 or more. Default: a random seed."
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
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as lossCorrelation.
                      lossCorrelation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                      duplicate-correlation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as duplicateCorrelation.
                      duplicateCorrelation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                      corrupt-correlation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as corruptCorrelation.
                      corruptCorrelation:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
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
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: >-
                          Hold the target's total use at this share of its limit, 1 to 100. The load
                          yields to the workload.
                      cpus:
                        x-kubernetes-int-or-string: true
                        description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                      ramp:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                      threads:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
                        description: "Threads to share the load, 1 to 1024. With them, a container's cores may outnumber its CPUs, and its percentage is of at most this many cores. Default: as few as carry the load."
                    description: Load the CPU from inside the target's cgroup.
                  memory:
                    type: object
                    properties:
                      size:
                        type: string
                        description: Bytes to add, 1Mi or more.
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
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
                      count-cache:
                        type: boolean
                        description: The same as countCache.
                      countCache:
                        type: boolean
                        description: "Count the page cache as in use, as cache mode does. Default: false."
                    description: Take up memory from inside the target's cgroup.
                  disk-fill:
                    type: object
                    properties:
                      path:
                        type: string
                      size:
                        type: string
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      leave:
                        type: string
                      inodes:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      allow-eviction:
                        type: boolean
                      allowEviction:
                        type: boolean
                      up-to:
                        type: boolean
                      upTo:
                        type: boolean
                      unlinked:
                        type: boolean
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
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: Fill until df shows this share in use, 1 to 100.
                      leave:
                        type: string
                        description: Fill until df shows this many bytes available.
                      inodes:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                      allow-eviction:
                        type: boolean
                        description: The same as allowEviction.
                      allowEviction:
                        type: boolean
                        description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                      up-to:
                        type: boolean
                        description: The same as upTo.
                      upTo:
                        type: boolean
                        description: "If the size does not fit, take all that does. Default: false."
                      unlinked:
                        type: boolean
                        description: "Hold the space in a deleted file, which df counts and du cannot find. Default: only on a volume."
                    description: Use up the space or the inodes of a filesystem.
                  container-kill:
                    type: object
                    properties:
                      grace:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: The same as containerKill.
                  containerKill:
                    type: object
                    properties:
                      grace:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                    description: Stop a container through its runtime, once.
                  pod-kill:
                    type: object
                    properties:
                      grace:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: The same as podKill.
                  podKill:
                    type: object
                    properties:
                      grace:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                    description: Stop a pod's containers and its sandbox through the runtime, once.
                  port-hold:
                    type: object
                    properties:
                      port:
                        x-kubernetes-preserve-unknown-fields: true
                      ports:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                      protocol:
                        x-kubernetes-preserve-unknown-fields: true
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
                      read:
                        type: boolean
                      write:
                        type: boolean
                      block:
                        type: string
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
                        minimum: 2.0
                        maximum: 1000000000.0
                        description: The same as readIops.
                      readIops:
                        type: integer
                        minimum: 2.0
                        maximum: 1000000000.0
                        description: "Reads per second, 2 or more. Default: unchanged."
                      write-iops:
                        type: integer
                        minimum: 2.0
                        maximum: 1000000000.0
                        description: The same as writeIops.
                      writeIops:
                        type: integer
                        minimum: 2.0
                        maximum: 1000000000.0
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
                        minimum: 1.0
                        maximum: 16000.0
                    description: The same as pidExhaust.
                  pidExhaust:
                    type: object
                    properties:
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 16000.0
                        description: "Take only this many PIDs, 1 to 16000. The target then needs no limit. Default: all that are left."
                    description: Use up the target's limit on processes and threads.
                  process-kill:
                    type: object
                    properties:
                      processes:
                        type: object
                        properties:
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 1.0
                              maximum: 4194304.0
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                      names:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      command-line:
                        x-kubernetes-preserve-unknown-fields: true
                      commandLines:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      process-id:
                        x-kubernetes-preserve-unknown-fields: true
                      processIds:
                        type: array
                        maxItems: 1024
                        items:
                          type: integer
                          minimum: 1.0
                          maximum: 4194304.0
                      listening-port:
                        x-kubernetes-preserve-unknown-fields: true
                      listeningPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                      exclude:
                        x-kubernetes-preserve-unknown-fields: true
                      exclusions:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
                      signal:
                        x-kubernetes-int-or-string: true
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
                              minimum: 1.0
                              maximum: 4194304.0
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
                            minimum: 1.0
                            maximum: 1024.0
                            description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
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
                          minimum: 1.0
                          maximum: 4194304.0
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
                        minimum: 1.0
                        maximum: 1024.0
                        description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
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
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 1.0
                              maximum: 4194304.0
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                      names:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      command-line:
                        x-kubernetes-preserve-unknown-fields: true
                      commandLines:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      process-id:
                        x-kubernetes-preserve-unknown-fields: true
                      processIds:
                        type: array
                        maxItems: 1024
                        items:
                          type: integer
                          minimum: 1.0
                          maximum: 4194304.0
                      listening-port:
                        x-kubernetes-preserve-unknown-fields: true
                      listeningPorts:
                        type: array
                        maxItems: 64
                        items:
                          x-kubernetes-int-or-string: true
                      exclude:
                        x-kubernetes-preserve-unknown-fields: true
                      exclusions:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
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
                              minimum: 1.0
                              maximum: 4194304.0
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
                            minimum: 1.0
                            maximum: 1024.0
                            description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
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
                          minimum: 1.0
                          maximum: 4194304.0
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
                        minimum: 1.0
                        maximum: 1024.0
                        description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                    description: Stop chosen processes of the target, and continue them at the end.
                  reset:
                    type: object
                    properties:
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
                        description: "Which connections: those that any matcher matches, up to 32. Default: all."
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
                      direction:
                        type: string
                        enum:
                        - out
                        - in
                        - both
                        description: "In is connections to the target's listening ports, and out is those that it opens. Default: both."
                      once:
                        type: boolean
                        description: "Reset the connections that are open now, and take no duration. Default: false."
                      include-node-traffic:
                        type: boolean
                        description: The same as includeNodeTraffic.
                      includeNodeTraffic:
                        type: boolean
                        description: "Also reset a pod's connections with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent connections. Default: false."
                    description: Reset TCP connections, idle ones too.
                  dns:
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
                        description: >-
                          Names, with or without a search suffix. * is any text, dots too, and ? is one
                          character.
                      type:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as types.
                      types:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          enum:
                          - a
                          - ns
                          - cname
                          - soa
                          - ptr
                          - mx
                          - txt
                          - aaaa
                          - srv
                          - naptr
                          - svcb
                          - https
                          - caa
                        description: "Types of record. Default: any, and for an answer A and AAAA."
                      error:
                        type: string
                        enum:
                        - servfail
                        - nxdomain
                        - refused
                        description: Answer with this error.
                      answer:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as answers.
                      answers:
                        type: array
                        maxItems: 8
                        items:
                          type: string
                        description: >-
                          Answer with these addresses, up to 8. A family that has none gets an empty
                          answer.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold each query for this long, up to 1m.
                      drop:
                        type: boolean
                        description: "Give no answer. Default: false."
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of the matching queries to act on, 0.001 to 100. Default: 100."
                      except-user:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptUsers.
                      exceptUsers:
                        type: array
                        maxItems: 64
                        items:
                          type: integer
                          minimum: 0.0
                          maximum: 4294967294.0
                        description: >-
                          User IDs, as the node sees them, whose queries are spared. A known sidecar's
                          always are.
                      except-name:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptNames.
                      exceptNames:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Names to spare, written as the others are.
                    description: Fail, delay or falsify the answers to DNS queries.
                  http:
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
                        description: "The server's ports or ranges: the target's own for in, and another's for out."
                      direction:
                        type: string
                        enum:
                        - out
                        - in
                        - both
                        description: "In is requests to the target, and out is those that it makes. Default: in."
                      host:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as hosts.
                      hosts:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: "Hosts, with or without a port. * is any text, and ? is one character. Default: any."
                      path:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as paths.
                      paths:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: "Paths, without the query. * is any text, slashes too, and ? is one character. Default: any."
                      method:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as methods.
                      methods:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: "Methods. Default: any."
                      header:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same as headers.
                      headers:
                        type: object
                        additionalProperties:
                          type: string
                        description: Headers that must all be there, each with exactly this value.
                      status:
                        type: integer
                        minimum: 200.0
                        maximum: 599.0
                        description: Answer with this status, 200 to 599. The server never sees the request.
                      body:
                        type: string
                        description: "The text of that answer, up to 64Ki. Default: none."
                      grpc-status:
                        x-kubernetes-int-or-string: true
                        description: The same as grpcStatus.
                      grpcStatus:
                        x-kubernetes-int-or-string: true
                        description: Answer with this gRPC code, by name or from 1 to 16. Only gRPC calls match then.
                      grpc-message:
                        type: string
                        description: The same as grpcMessage.
                      grpcMessage:
                        type: string
                        description: "The message that goes with that code. Default: injected by faultd."
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Hold each request for this long before anything else is done to it, up to 1h. Default: none."
                      abort:
                        type: boolean
                        description: "Give no answer: reset the connection, or in HTTP/2 the stream. Default: false."
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of the matching requests to act on, 0.001 to 100. Default: 100."
                      request:
                        type: object
                        properties:
                          patch:
                            type: object
                            properties:
                              set-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as setHeaders.
                              setHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to set, in place of any of that name.
                              add-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as addHeaders.
                              addHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to add, beside any of that name.
                              remove-header:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as removeHeaders.
                              removeHeaders:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Names of headers to remove.
                              body:
                                type: string
                                description: "Text in place of the body, up to 64Ki. Default: unchanged."
                              merge-json:
                                type: string
                                description: The same as mergeJson.
                              mergeJson:
                                type: string
                                description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                            description: Its headers and body.
                          set-header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as setHeaders.
                          setHeaders:
                            type: object
                            additionalProperties:
                              type: string
                            description: Headers to set, in place of any of that name.
                          add-header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as addHeaders.
                          addHeaders:
                            type: object
                            additionalProperties:
                              type: string
                            description: Headers to add, beside any of that name.
                          remove-header:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as removeHeaders.
                          removeHeaders:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Names of headers to remove.
                          body:
                            type: string
                            description: "Text in place of the body, up to 64Ki. Default: unchanged."
                          merge-json:
                            type: string
                            description: The same as mergeJson.
                          mergeJson:
                            type: string
                            description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                          method:
                            type: string
                            description: "Another method. Default: unchanged."
                          path:
                            type: string
                            description: "Another path. The query stays. Default: unchanged."
                          query:
                            type: object
                            additionalProperties:
                              type: string
                            description: Query parameters to set, in place of any of that name.
                        description: Changes to the request.
                      response:
                        type: object
                        properties:
                          patch:
                            type: object
                            properties:
                              set-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as setHeaders.
                              setHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to set, in place of any of that name.
                              add-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as addHeaders.
                              addHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to add, beside any of that name.
                              remove-header:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as removeHeaders.
                              removeHeaders:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Names of headers to remove.
                              body:
                                type: string
                                description: "Text in place of the body, up to 64Ki. Default: unchanged."
                              merge-json:
                                type: string
                                description: The same as mergeJson.
                              mergeJson:
                                type: string
                                description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                            description: Its headers and body.
                          set-header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as setHeaders.
                          setHeaders:
                            type: object
                            additionalProperties:
                              type: string
                            description: Headers to set, in place of any of that name.
                          add-header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as addHeaders.
                          addHeaders:
                            type: object
                            additionalProperties:
                              type: string
                            description: Headers to add, beside any of that name.
                          remove-header:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as removeHeaders.
                          removeHeaders:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Names of headers to remove.
                          body:
                            type: string
                            description: "Text in place of the body, up to 64Ki. Default: unchanged."
                          merge-json:
                            type: string
                            description: The same as mergeJson.
                          mergeJson:
                            type: string
                            description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                          status:
                            type: integer
                            minimum: 200.0
                            maximum: 599.0
                            description: "Another status, 200 to 599. Default: unchanged."
                        description: Changes to the response. Its headers also go on an answer that this fault gives.
                      keep-connections:
                        type: boolean
                        description: The same as keepConnections.
                      keepConnections:
                        type: boolean
                        description: "Do not reset the connections that are open already, which then escape the fault. Default: false."
                      include-node-traffic:
                        type: boolean
                        description: The same as includeNodeTraffic.
                      includeNodeTraffic:
                        type: boolean
                        description: "Also take connections from the pod's node, as a NodePort's clients seem to be. Default: false."
                      include-probes:
                        type: boolean
                        description: The same as includeProbes.
                      includeProbes:
                        type: boolean
                        description: "Also act on requests whose user agent is the kubelet's. Default: false."
                      except-user:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as exceptUsers.
                      exceptUsers:
                        type: array
                        maxItems: 64
                        items:
                          type: integer
                          minimum: 0.0
                          maximum: 4294967294.0
                        description: >-
                          User IDs, as the node sees them, whose outbound requests are spared. A known
                          sidecar's always are.
                      after:
                        type: boolean
                        description: "Delay or abort only once the server has answered. Default: false."
                      server-status:
                        type: integer
                        minimum: 100.0
                        maximum: 599.0
                        description: The same as serverStatus.
                      serverStatus:
                        type: integer
                        minimum: 100.0
                        maximum: 599.0
                        description: "Act only if the server answers with this status, 100 to 599. Default: any."
                      server-header:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same as serverHeaders.
                      serverHeaders:
                        type: object
                        additionalProperties:
                          type: string
                        description: Act only if its answer has all these headers, each with exactly this value.
                    description: Delay, fail or change HTTP and gRPC requests.
                  io:
                    type: object
                    properties:
                      path:
                        type: string
                        description: >-
                          A folder, as the target sees it. All that lies beneath it counts, other volumes
                          too.
                      name:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as names.
                      names:
                        type: array
                        maxItems: 16
                        items:
                          type: string
                        description: "Names of files, without their folder. * is any text, and ? is one character. Default: any."
                      operation:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as operations.
                      operations:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                          enum:
                          - read
                          - write
                          - open
                          - create
                          - fsync
                          - unlink
                          - rename
                          - mkdir
                          - rmdir
                          - stat
                          - setattr
                          - link
                          - symlink
                          - readlink
                        description: "Default: all."
                      error:
                        x-kubernetes-int-or-string: true
                        description: Fail each call with this errno, by name or number.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold each call for this long, up to 1h.
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Share of the matching calls to act on, 0.001 to 100. Default: 100."
                    description: Fail or delay operations on the files in a folder.
                  syscall:
                    type: object
                    properties:
                      call:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as calls.
                      calls:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: System calls, by the kernel's names for them.
                      error:
                        x-kubernetes-int-or-string: true
                        description: Skip each call, and return this errno, by name or number.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold each call for this long before it runs, up to 1h.
                      choice:
                        type: object
                        properties:
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                        description: Which calls.
                      skip:
                        type: integer
                        minimum: 0.0
                        maximum: 1000000000.0
                        description: "Let this many calls pass first, up to 1e9. Default: 0."
                      step:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Or act on this share of them, 0.001 to 100. Default: 100."
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Act on at most this many, 1 to 1e9. Default: no limit."
                      process:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as processes.
                      processes:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                      after:
                        type: boolean
                        description: "Hold each call after it has run, and not before. Default: false."
                    description: Fail or delay system calls.
                  clock:
                    type: object
                    properties:
                      offset:
                        type: string
                        pattern: ^[-+]?(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: >-
                          How far to shift it, 1s to 36500d either way. The agent's policy limits a shift
                          forward.
                    description: Shift the wall clock of a container, or of the node.
                  native:
                    type: object
                    properties:
                      function:
                        type: string
                        description: "A function's name: plain, mangled, or demangled with or without its parameters."
                      line:
                        type: string
                        description: A source line, such as cart.cc:33. The file's name may have folders before it.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold the thread there for this long, up to 1h.
                      return:
                        x-kubernetes-preserve-unknown-fields: true
                        description: "Return this without running the function: a whole number, true, false, null or void."
                      set:
                        type: string
                        description: Set a variable there, such as retries=0. It keeps that value after the fault.
                      choice:
                        type: object
                        properties:
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                        description: Which calls.
                      skip:
                        type: integer
                        minimum: 0.0
                        maximum: 1000000000.0
                        description: "Let this many calls pass first, up to 1e9. Default: 0."
                      step:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Or act on this share of them, 0.001 to 100. Default: 100."
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Act on at most this many, 1 to 1e9. Default: no limit."
                      process:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as processes.
                      processes:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                      binary:
                        type: string
                        description: "Look only in the program or library whose file's name starts with this. Default: in all."
                      debug-file:
                        type: string
                        description: The same as debugFile.
                      debugFile:
                        type: string
                        description: "A file in the target with the symbols of a stripped binary. Default: found by its build ID."
                    description: >-
                      Delay a function of a C, C++ or Rust program, make it return a value, or set a
                      variable.
                  jvm-method:
                    type: object
                    properties:
                      class:
                        type: string
                      method:
                        type: string
                      subclasses:
                        type: boolean
                      action:
                        type: object
                        properties:
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          throw:
                            type: string
                          throw-declared:
                            type: boolean
                          throwDeclared:
                            type: boolean
                          message:
                            type: string
                          allow-undeclared:
                            type: boolean
                          allowUndeclared:
                            type: boolean
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                          after:
                            type: boolean
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      jitter:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      throw:
                        type: string
                      throw-declared:
                        type: boolean
                      throwDeclared:
                        type: boolean
                      message:
                        type: string
                      allow-undeclared:
                        type: boolean
                      allowUndeclared:
                        type: boolean
                      return:
                        x-kubernetes-preserve-unknown-fields: true
                      after:
                        type: boolean
                      choice:
                        type: object
                        properties:
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                      skip:
                        type: integer
                        minimum: 0.0
                        maximum: 1000000000.0
                      step:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                      allow-unloaded:
                        type: boolean
                      allowUnloaded:
                        type: boolean
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                      command-line:
                        type: string
                      commandLine:
                        type: string
                      process-id:
                        type: integer
                        minimum: 0.0
                      processId:
                        type: integer
                        minimum: 0.0
                    description: The same as jvmMethod.
                  jvmMethod:
                    type: object
                    properties:
                      class:
                        type: string
                        description: The class's full name, such as com.shop.Cart or com.shop.Cart$Line.
                      method:
                        type: string
                        description: "Its method: total for every overload, total(int,String) for one, or get* for several."
                      subclasses:
                        type: boolean
                        description: "Also in the classes that extend or implement it. Default: false."
                      action:
                        type: object
                        properties:
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold the calling thread for this long, up to 1h.
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                          throw:
                            type: string
                            description: Throw this exception, by its class's full name.
                          throw-declared:
                            type: boolean
                            description: The same as throwDeclared.
                          throwDeclared:
                            type: boolean
                            description: "Throw the first exception that the method declares. Default: false."
                          message:
                            type: string
                            description: "The exception's message. Default: \"injected by faultd\"."
                          allow-undeclared:
                            type: boolean
                            description: The same as allowUndeclared.
                          allowUndeclared:
                            type: boolean
                            description: "Throw a checked exception also from a method that does not declare it. Default: false."
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                            description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                          after:
                            type: boolean
                            description: "Act as the method returns, when it has done its work. Default: before it runs."
                        description: What happens to a call.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold the calling thread for this long, up to 1h.
                      jitter:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                      throw:
                        type: string
                        description: Throw this exception, by its class's full name.
                      throw-declared:
                        type: boolean
                        description: The same as throwDeclared.
                      throwDeclared:
                        type: boolean
                        description: "Throw the first exception that the method declares. Default: false."
                      message:
                        type: string
                        description: "The exception's message. Default: \"injected by faultd\"."
                      allow-undeclared:
                        type: boolean
                        description: The same as allowUndeclared.
                      allowUndeclared:
                        type: boolean
                        description: "Throw a checked exception also from a method that does not declare it. Default: false."
                      return:
                        x-kubernetes-preserve-unknown-fields: true
                        description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                      after:
                        type: boolean
                        description: "Act as the method returns, when it has done its work. Default: before it runs."
                      choice:
                        type: object
                        properties:
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                        description: Which calls.
                      skip:
                        type: integer
                        minimum: 0.0
                        maximum: 1000000000.0
                        description: "Let this many calls pass first, up to 1e9. Default: 0."
                      step:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Or act on this share of them, 0.001 to 100. Default: 100."
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Act on at most this many, 1 to 1e9. Default: no limit."
                      allow-unloaded:
                        type: boolean
                        description: The same as allowUnloaded.
                      allowUnloaded:
                        type: boolean
                        description: "Start even if the JVM has not loaded the class yet, and hook it when it does. Default: false."
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: Which JVM.
                      command-line:
                        type: string
                        description: The same as commandLine.
                      commandLine:
                        type: string
                        description: Text in its command line, such as the name of its main class or jar.
                      process-id:
                        type: integer
                        minimum: 0.0
                        description: The same as processId.
                      processId:
                        type: integer
                        minimum: 0.0
                        description: Its PID, as the target sees it.
                    description: Delay a Java method, or make it throw or return.
                  jvm-call:
                    type: object
                    properties:
                      library:
                        type: string
                      match:
                        type: object
                        additionalProperties:
                          type: string
                      matchers:
                        type: object
                        additionalProperties:
                          type: string
                      match-regex:
                        type: object
                        additionalProperties:
                          type: string
                      regexMatchers:
                        type: object
                        additionalProperties:
                          type: string
                      action:
                        type: object
                        properties:
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          throw:
                            type: string
                          throw-declared:
                            type: boolean
                          throwDeclared:
                            type: boolean
                          message:
                            type: string
                          allow-undeclared:
                            type: boolean
                          allowUndeclared:
                            type: boolean
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                          after:
                            type: boolean
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      jitter:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      throw:
                        type: string
                      throw-declared:
                        type: boolean
                      throwDeclared:
                        type: boolean
                      message:
                        type: string
                      allow-undeclared:
                        type: boolean
                      allowUndeclared:
                        type: boolean
                      return:
                        x-kubernetes-preserve-unknown-fields: true
                      after:
                        type: boolean
                      choice:
                        type: object
                        properties:
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                      skip:
                        type: integer
                        minimum: 0.0
                        maximum: 1000000000.0
                      step:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                      allow-unloaded:
                        type: boolean
                      allowUnloaded:
                        type: boolean
                      exhaust:
                        type: boolean
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                      command-line:
                        type: string
                      commandLine:
                        type: string
                      process-id:
                        type: integer
                        minimum: 0.0
                      processId:
                        type: integer
                        minimum: 0.0
                    description: The same as jvmCall.
                  jvmCall:
                    type: object
                    properties:
                      library:
                        type: string
                        description: >-
                          One of servlet, jdbc, pool, http, grpc, rabbitmq, mongodb, zookeeper, log,
                          dubbo, jedis, lettuce, redisson, kafka and rocketmq.
                      match:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same as matchers.
                      matchers:
                        type: object
                        additionalProperties:
                          type: string
                        description: "What a call must be like, by the library's matchers. Case is ignored, * is any text, and | parts alternatives. Default: any call."
                      match-regex:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same as regexMatchers.
                      regexMatchers:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same, with a regular expression of Java's that the whole value must match.
                      action:
                        type: object
                        properties:
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold the calling thread for this long, up to 1h.
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                          throw:
                            type: string
                            description: Throw this exception, by its class's full name.
                          throw-declared:
                            type: boolean
                            description: The same as throwDeclared.
                          throwDeclared:
                            type: boolean
                            description: "Throw the first exception that the method declares. Default: false."
                          message:
                            type: string
                            description: "The exception's message. Default: \"injected by faultd\"."
                          allow-undeclared:
                            type: boolean
                            description: The same as allowUndeclared.
                          allowUndeclared:
                            type: boolean
                            description: "Throw a checked exception also from a method that does not declare it. Default: false."
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                            description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                          after:
                            type: boolean
                            description: "Act as the method returns, when it has done its work. Default: before it runs."
                        description: What happens to a call.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold the calling thread for this long, up to 1h.
                      jitter:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                      throw:
                        type: string
                        description: Throw this exception, by its class's full name.
                      throw-declared:
                        type: boolean
                        description: The same as throwDeclared.
                      throwDeclared:
                        type: boolean
                        description: "Throw the first exception that the method declares. Default: false."
                      message:
                        type: string
                        description: "The exception's message. Default: \"injected by faultd\"."
                      allow-undeclared:
                        type: boolean
                        description: The same as allowUndeclared.
                      allowUndeclared:
                        type: boolean
                        description: "Throw a checked exception also from a method that does not declare it. Default: false."
                      return:
                        x-kubernetes-preserve-unknown-fields: true
                        description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                      after:
                        type: boolean
                        description: "Act as the method returns, when it has done its work. Default: before it runs."
                      choice:
                        type: object
                        properties:
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                        description: Which calls.
                      skip:
                        type: integer
                        minimum: 0.0
                        maximum: 1000000000.0
                        description: "Let this many calls pass first, up to 1e9. Default: 0."
                      step:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                      percent:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: "Or act on this share of them, 0.001 to 100. Default: 100."
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Act on at most this many, 1 to 1e9. Default: no limit."
                      allow-unloaded:
                        type: boolean
                        description: The same as allowUnloaded.
                      allowUnloaded:
                        type: boolean
                        description: "Start even if the JVM has not loaded the library yet, and hook it when it does. Default: false."
                      exhaust:
                        type: boolean
                        description: "For the library pool: borrow all of a pool's connections, from the next call to it on. Default: false."
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: Which JVM.
                      command-line:
                        type: string
                        description: The same as commandLine.
                      commandLine:
                        type: string
                        description: Text in its command line, such as the name of its main class or jar.
                      process-id:
                        type: integer
                        minimum: 0.0
                        description: The same as processId.
                      processId:
                        type: integer
                        minimum: 0.0
                        description: Its PID, as the target sees it.
                    description: >-
                      Do the same to calls of a Java library, such as servlets, JDBC or an HTTP
                      client.
                  jvm-pressure:
                    type: object
                    properties:
                      heap:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      direct-memory:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      directMemory:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      metaspace:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      code-cache:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      codeCache:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      threads:
                        type: integer
                        minimum: 1.0
                        maximum: 100000.0
                      busy-threads:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
                      busyThreads:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
                      cpu:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                      full-gc:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      fullGc:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                      at-most:
                        type: string
                      atMost:
                        type: string
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                      allow-oom:
                        type: boolean
                      allowOom:
                        type: boolean
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                      command-line:
                        type: string
                      commandLine:
                        type: string
                      process-id:
                        type: integer
                        minimum: 0.0
                      processId:
                        type: integer
                        minimum: 0.0
                    description: The same as jvmPressure.
                  jvmPressure:
                    type: object
                    properties:
                      heap:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: Top the heap up to this share of its limit, 1 to 100.
                      direct-memory:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as directMemory.
                      directMemory:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same for the memory of direct buffers.
                      metaspace:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same for metaspace. If the JVM has no limit on that, give at-most too.
                      code-cache:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same as codeCache.
                      codeCache:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: The same for the code cache.
                      threads:
                        type: integer
                        minimum: 1.0
                        maximum: 100000.0
                        description: Add this many threads that wait, 1 to 100000.
                      busy-threads:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
                        description: The same as busyThreads.
                      busyThreads:
                        type: integer
                        minimum: 1.0
                        maximum: 1024.0
                        description: Add this many threads that spin, 1 to 1024.
                      cpu:
                        type: string
                        pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                        description: Keep each of the JVM's processors busy for this share of the time, 1 to 100.
                      full-gc:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: The same as fullGc.
                      fullGc:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Collect the whole heap, with this long between two collections, 1ms to 1h.
                      at-most:
                        type: string
                        description: The same as atMost.
                      atMost:
                        type: string
                        description: "For a memory: hold no more than this, 1Mi or more. Default: whatever the share takes."
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 1000000000.0
                        description: "Collect at most this many times, 1 to 1e9. Default: no limit."
                      allow-oom:
                        type: boolean
                        description: The same as allowOom.
                      allowOom:
                        type: boolean
                        description: "Let the application meet an OutOfMemoryError. Default: a memory is filled to 90% at most."
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: Which JVM.
                      command-line:
                        type: string
                        description: The same as commandLine.
                      commandLine:
                        type: string
                        description: Text in its command line, such as the name of its main class or jar.
                      process-id:
                        type: integer
                        minimum: 0.0
                        description: The same as processId.
                      processId:
                        type: integer
                        minimum: 0.0
                        description: Its PID, as the target sees it.
                    description: >-
                      Fill a JVM's heap or another of its memories, or load it with threads or
                      collections.
                  jvm-attach:
                    type: object
                    properties:
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                      command-line:
                        type: string
                      commandLine:
                        type: string
                      process-id:
                        type: integer
                        minimum: 0.0
                      processId:
                        type: integer
                        minimum: 0.0
                    description: The same as jvmAttach.
                  jvmAttach:
                    type: object
                    properties:
                      jvm:
                        type: object
                        properties:
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: Which JVM.
                      command-line:
                        type: string
                        description: The same as commandLine.
                      commandLine:
                        type: string
                        description: Text in its command line, such as the name of its main class or jar.
                      process-id:
                        type: integer
                        minimum: 0.0
                        description: The same as processId.
                      processId:
                        type: integer
                        minimum: 0.0
                        description: Its PID, as the target sees it.
                    description: Attach to a JVM and change nothing, to see that the other faults could.
                  file:
                    type: object
                    properties:
                      path:
                        type: string
                        description: The file or the folder, as the target sees it.
                      add:
                        type: boolean
                        description: Make it. It must not exist.
                      append:
                        type: string
                        description: Add this line to its end, up to 8Ki.
                      chmod:
                        type: string
                        description: Give it these permissions, in octal, 000 to 777.
                      delete:
                        type: boolean
                        description: Take it away, and bring it back at the end.
                      move-to:
                        type: string
                        description: The same as moveTo.
                      moveTo:
                        type: string
                        description: Move it into this folder.
                      content:
                        type: string
                        description: "The text of the new file, up to 64Ki. Default: none."
                      directory:
                        type: boolean
                        description: "Add a folder, and not a file. Default: false."
                      make-parents:
                        type: boolean
                        description: The same as makeParents.
                      makeParents:
                        type: boolean
                        description: "For add and move-to, also make the folders that are missing. Default: false."
                      count:
                        type: integer
                        minimum: 1.0
                        maximum: 100000.0
                        description: "Append the line this many times, 1 to 100000. Default: 1."
                      every:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "Append again at this interval, 100ms to 24h. Default: only once."
                      expand:
                        type: boolean
                        description: "Fill in each @{DATE:+FORMAT}, in UTC, and each @{RANDOM:A-B} of the line. Default: false."
                    description: Add a file, append to one, change its mode, delete it or move it.
                  script:
                    type: object
                    properties:
                      path:
                        type: string
                        description: The script, as the target sees it.
                      function:
                        type: string
                        description: The name of a function that the script defines.
                      delay:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: Hold each call for this long, 10ms to 1h.
                      exit:
                        type: integer
                        minimum: 0.0
                        maximum: 255.0
                        description: Exit with this status, 0 to 255.
                      message:
                        type: string
                        description: "A line to print before the exit, up to 1Ki. Default: none."
                    description: Delay a function of a shell script, or make it exit.
                  hosts:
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
                        description: Whole names, with no wildcard.
                      answer:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as answers.
                      answers:
                        type: array
                        maxItems: 16
                        items:
                          type: string
                        description: The addresses that each name gets.
                    description: Give names false addresses in the target's /etc/hosts.
                  systemd-stop:
                    type: object
                    properties:
                      unit:
                        type: string
                    description: The same as systemdStop.
                  systemdStop:
                    type: object
                    properties:
                      unit:
                        type: string
                        description: A service, socket, timer or path unit. A name with no type is a service's.
                    description: Stop a unit of the node's systemd, which starts it again at the end.
                  nginx-response:
                    type: object
                    properties:
                      path:
                        x-kubernetes-preserve-unknown-fields: true
                      paths:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                      status:
                        type: integer
                        minimum: 200.0
                        maximum: 599.0
                      body:
                        type: string
                      header:
                        type: object
                        additionalProperties:
                          type: string
                      headers:
                        type: object
                        additionalProperties:
                          type: string
                      server:
                        x-kubernetes-int-or-string: true
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      program:
                        type: string
                    description: The same as nginxResponse.
                  nginxResponse:
                    type: object
                    properties:
                      path:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same as paths.
                      paths:
                        type: array
                        maxItems: 64
                        items:
                          type: string
                        description: Paths, without the query. * is any text, slashes too, and ? is one character.
                      status:
                        type: integer
                        minimum: 200.0
                        maximum: 599.0
                        description: The status, 200 to 599.
                      body:
                        type: string
                        description: "The text of the answer, up to 16Ki. Default: none."
                      header:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same as headers.
                      headers:
                        type: object
                        additionalProperties:
                          type: string
                        description: "Its headers. Default: a Content-Type of text/plain."
                      server:
                        x-kubernetes-int-or-string: true
                        description: "Only this server block: its number from 0, or one of its names. Default: all."
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Which nginx.
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: The same as listeningPort.
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                      program:
                        type: string
                        description: "The program that it runs, as the target sees that. Default: any."
                    description: Have nginx give a chosen answer on some paths.
                  nginx-config:
                    type: object
                    properties:
                      block:
                        type: string
                      set:
                        type: object
                        additionalProperties:
                          type: string
                      directives:
                        type: object
                        additionalProperties:
                          type: string
                      file:
                        type: string
                      content:
                        type: string
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      program:
                        type: string
                    description: The same as nginxConfig.
                  nginxConfig:
                    type: object
                    properties:
                      block:
                        type: string
                        description: "Where to set them: global, or a path such as http.server[0].location[/api]."
                      set:
                        type: object
                        additionalProperties:
                          type: string
                        description: The same as directives.
                      directives:
                        type: object
                        additionalProperties:
                          type: string
                        description: >-
                          Directives, each with its value in plain words. Only those that the manual
                          lists are allowed.
                      file:
                        type: string
                        description: >-
                          A file of the target's, to load in place of the whole configuration. The agent
                          must allow that.
                      content:
                        type: string
                        description: Or this text, up to 256Ki.
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Which nginx.
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: The same as listeningPort.
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                      program:
                        type: string
                        description: "The program that it runs, as the target sees that. Default: any."
                    description: Have nginx run with other directives, or with another file.
                  nginx-crash:
                    type: object
                    properties:
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      program:
                        type: string
                    description: The same as nginxCrash.
                  nginxCrash:
                    type: object
                    properties:
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Which nginx.
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: The same as listeningPort.
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                      program:
                        type: string
                        description: "The program that it runs, as the target sees that. Default: any."
                    description: Kill an nginx master and its workers, and watch for their return.
                  nginx-restart:
                    type: object
                    properties:
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                      program:
                        type: string
                    description: The same as nginxRestart.
                  nginxRestart:
                    type: object
                    properties:
                      nginx:
                        type: object
                        properties:
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Which nginx.
                      listening-port:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: The same as listeningPort.
                      listeningPort:
                        type: integer
                        minimum: 1.0
                        maximum: 65535.0
                        description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                      program:
                        type: string
                        description: "The program that it runs, as the target sees that. Default: any."
                    description: Kill an nginx master and its workers once, and wait for their return.
                  noop:
                    type: object
                    properties: {}
                    description: Change nothing, and leave a record.
                  podDelete:
                    type: object
                    properties:
                      grace:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "The grace period. Default: the pod's own."
                    description: Delete the pod through the Kubernetes API, once.
                  pod-delete:
                    type: object
                    properties:
                      grace:
                        type: string
                        pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: "The grace period. Default: the pod's own."
                    description: Delete the pod through the Kubernetes API, once.
                  podFailure:
                    type: object
                    description: Cut the pod off from everything, the kubelet's probes included.
                  pod-failure:
                    type: object
                    description: Cut the pod off from everything, the kubelet's probes included.
                  instanceStop:
                    type: object
                    properties:
                      acceptLoss:
                        type: boolean
                        description: >-
                          Even if that erases its instance store, or gives up its automatic public
                          address.
                    description: Stop a cloud's instance, and start it again.
                  instance-stop:
                    type: object
                    properties:
                      acceptLoss:
                        type: boolean
                        description: >-
                          Even if that erases its instance store, or gives up its automatic public
                          address.
                    description: Stop a cloud's instance, and start it again.
                  instanceReboot:
                    type: object
                    description: Reboot a cloud's instance, once.
                  instance-reboot:
                    type: object
                    description: Reboot a cloud's instance, once.
                  diskDetach:
                    type: object
                    description: Detach a cloud's data disk.
                  disk-detach:
                    type: object
                    description: Detach a cloud's data disk.
                  interfaceDetach:
                    type: object
                    description: Detach a cloud's secondary network interface.
                  interface-detach:
                    type: object
                    description: Detach a cloud's secondary network interface.
                  elasticAddressUnbind:
                    type: object
                    description: Unbind a cloud's elastic address.
                  elastic-address-unbind:
                    type: object
                    description: Unbind a cloud's elastic address.
                  privateAddressUnbind:
                    type: object
                    properties:
                      address:
                        type: string
                        description: The IPv4 address.
                    description: Take a secondary private address off its interface.
                    required:
                    - address
                  private-address-unbind:
                    type: object
                    properties:
                      address:
                        type: string
                        description: The IPv4 address.
                    description: Take a secondary private address off its interface.
                    required:
                    - address
                  securityGroupLeave:
                    type: object
                    properties:
                      group:
                        type: string
                        description: The group's ID.
                    description: Take a network interface out of a security group.
                    required:
                    - group
                  security-group-leave:
                    type: object
                    properties:
                      group:
                        type: string
                        description: The group's ID.
                    description: Take a network interface out of a security group.
                    required:
                    - group
                  nodeCordon:
                    type: object
                    description: Keep new pods off a node.
                  node-cordon:
                    type: object
                    description: Keep new pods off a node.
                  nodeTaint:
                    type: object
                    properties:
                      key:
                        type: string
                        description: "Default: faultd.io/outage."
                      value:
                        type: string
                        description: "Default: none."
                      effect:
                        type: string
                        enum:
                        - NoSchedule
                        - PreferNoSchedule
                        - NoExecute
                        description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                    description: Taint a node.
                  node-taint:
                    type: object
                    properties:
                      key:
                        type: string
                        description: "Default: faultd.io/outage."
                      value:
                        type: string
                        description: "Default: none."
                      effect:
                        type: string
                        enum:
                        - NoSchedule
                        - PreferNoSchedule
                        - NoExecute
                        description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                    description: Taint a node.
                  nodeDrain:
                    type: object
                    properties:
                      deleteEmptyDirData:
                        type: boolean
                        description: Also evict pods whose emptyDir volumes would be lost.
                    description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                  node-drain:
                    type: object
                    properties:
                      deleteEmptyDirData:
                        type: boolean
                        description: Also evict pods whose emptyDir volumes would be lost.
                    description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                description: What to do. Exactly one.
              also:
                type: array
                items:
                  description: One more fault on each victim, for the same time.
                  type: object
                  properties:
                    fault:
                      description: "Written as the spec's fault is. Default: that one."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    container:
                      description: "Default: the spec's container."
                      type: string
                  minProperties: 1
                description: More faults, or more containers, on the same victims.
                maxItems: 7
              peers:
                type: array
                items:
                  description: One of pods, service and host.
                  type: object
                  properties:
                    pods:
                      description: Running pods. Different fields must all match.
                      type: object
                      properties:
                        namespaces:
                          description: "Default: the resource's own. Others need a drill namespace."
                          type: array
                          items:
                            type: string
                          minItems: 1
                          maxItems: 5000
                        labels:
                          description: Labels that a pod must all have.
                          type: object
                          additionalProperties:
                            type: string
                        expressions:
                          description: Requirements on labels, which must all hold.
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                description: The label.
                                type: string
                              operator:
                                description: The test.
                                type: string
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                              values:
                                description: For In and NotIn.
                                type: array
                                items:
                                  type: string
                                minItems: 1
                                maxItems: 5000
                            required:
                            - key
                            - operator
                          maxItems: 32
                        annotations:
                          description: Annotations that a pod must all have.
                          type: object
                          additionalProperties:
                            type: string
                        fields:
                          description: Values of a pod's fields, as in kubectl's --field-selector.
                          type: object
                          additionalProperties:
                            type: string
                        containerIds:
                          description: >-
                            Only the pods of the containers whose IDs start so. The fault hits those
                            containers.
                          type: array
                          items:
                            type: string
                          minItems: 1
                          maxItems: 5000
                        names:
                          description: Pods by name, or by namespace/name.
                          type: array
                          items:
                            type: string
                          minItems: 1
                          maxItems: 5000
                        nodes:
                          description: Only pods on these nodes.
                          type: array
                          items:
                            type: string
                          minItems: 1
                          maxItems: 5000
                        nodeLabels:
                          description: Only pods on nodes with these labels.
                          type: object
                          additionalProperties:
                            type: string
                        zones:
                          description: Only pods in these zones (topology.kubernetes.io/zone).
                          type: array
                          items:
                            type: string
                          minItems: 1
                          maxItems: 5000
                    count:
                      description: Only this many of the pods, drawn at random.
                      type: integer
                      minimum: 1
                      maximum: 5000
                    percent:
                      description: Only this share of them, rounded up.
                      type: integer
                      minimum: 1
                      maximum: 100
                    service:
                      description: "A Service: name, or namespace/name."
                      type: string
                    host:
                      description: A host name, an address or a CIDR.
                      type: string
                    port:
                      description: Only TCP with this port of the peer's.
                      type: integer
                      minimum: 1
                      maximum: 65535
                    localPort:
                      description: Only TCP with this port of the victim's.
                      type: integer
                      minimum: 1
                      maximum: 65535
                description: "For network and reset: only traffic with these. Resolved once, and added to the fault's own peers."
                minItems: 1
                maxItems: 64
              oncePerPacket:
                type: boolean
                description: "For direction both, where victims are peers too: hit a packet between two only once."
              duration:
                type: string
                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                description: How long a lasting fault lasts, such as 5m.
              cloudSecret:
                type: string
                description: "For a cloud fault: the Secret with its keys, in this namespace. Default: the operator's own."
              withoutBackstop:
                type: boolean
                description: "For an outage: accept that it lasts until an operator is there to end it."
              startBy:
                type: string
                description: It does not start after this time, so a restored manifest cannot run late.
                format: date-time
              checks:
                type: array
                items:
                  description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                  type: object
                  properties:
                    name:
                      description: What the status calls it.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    http:
                      description: An HTTP request.
                      type: object
                      properties:
                        url:
                          description: The URL. Redirects are not followed.
                          type: string
                        method:
                          description: "Default: GET."
                          type: string
                          enum:
                          - GET
                          - HEAD
                          - POST
                        headers:
                          description: Request headers.
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          description: The request's body.
                          type: string
                        status:
                          description: "The code, or range of codes, that passes. Default: 200-299."
                          x-kubernetes-int-or-string: true
                        bodyMatches:
                          description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                          type: string
                      required:
                      - url
                    prometheus:
                      description: A Prometheus query with a threshold.
                      type: object
                      properties:
                        url:
                          description: The server, such as http://prometheus:9090.
                          type: string
                        query:
                          description: An instant query. Every sample must be within the bounds, and there must be one.
                          type: string
                        headers:
                          description: Request headers, such as X-Scope-OrgID.
                          type: object
                          additionalProperties:
                            type: string
                        min:
                          description: The least value that passes.
                          type: number
                        max:
                          description: The greatest value that passes.
                          type: number
                      required:
                      - url
                      - query
                    tcp:
                      description: A TCP connection.
                      type: object
                      properties:
                        address:
                          description: Such as db:5432.
                          type: string
                      required:
                      - address
                    grpc:
                      description: A call to the gRPC health service.
                      type: object
                      properties:
                        address:
                          description: Such as checkout:9000.
                          type: string
                        service:
                          description: "The service to ask about. Default: the whole server."
                          type: string
                        tls:
                          description: Use TLS. A secret with a ca implies it.
                          type: boolean
                      required:
                      - address
                    workload:
                      description: A workload that must be available.
                      type: object
                      properties:
                        kind:
                          description: "Default: Deployment."
                          type: string
                          enum:
                          - Deployment
                          - StatefulSet
                          - DaemonSet
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: "Default: the run's own. Others need a drill namespace."
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        minAvailable:
                          description: "The fewest available pods that pass. Default: all that it asks for."
                          type: integer
                          minimum: 1
                      required:
                      - name
                    secret:
                      description: >-
                        A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                        other field names one of its keys.
                      type: object
                      properties:
                        name:
                          description: The Secret.
                          type: string
                        token:
                          description: The key of a bearer token.
                          type: string
                        username:
                          description: The key of a user's name, for basic authentication.
                          type: string
                        password:
                          description: The key of that user's password.
                          type: string
                        headers:
                          description: Headers, each with the key of its value.
                          type: object
                          additionalProperties:
                            type: string
                        ca:
                          description: >-
                            The key of the certificate authorities to trust, as PEM, in place of the public
                            ones.
                          type: string
                      required:
                      - name
                    maxLatency:
                      description: "For http, tcp and grpc: a slower answer fails."
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    interval:
                      description: "Time between readings. Default: 5s."
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    timeout:
                      description: "Up to 10s. Default: 3s."
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    failureThreshold:
                      description: "Failed readings in a row that count as a breach. Default: 1."
                      type: integer
                      minimum: 1
                      maximum: 1000
                    recoverWithin:
                      description: >-
                        It may fail for this long after the faults have ended, and must hold by then.
                        Up to 1h.
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    mayFailDuringFault:
                      description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                      type: boolean
                  x-kubernetes-validations:
                  - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                    message: give one of http, prometheus, tcp, grpc, workload
                  required:
                  - name
                description: Read before, during and after the fault. A breach aborts it.
                maxItems: 8
              watch:
                type: string
                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                description: "How long the checks go on after the fault. Default: 1m after one that acts once."
              once:
                type: string
                description: >-
                  Of all the runs that ever have this key in this namespace, only the first can
                  start.
                minLength: 1
                maxLength: 128
              exclusionGroup:
                type: string
                description: >-
                  Of the runs in the cluster that name one group, one is active and the others
                  wait.
                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
            description: One fault on the pods or nodes that a selector picks.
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
              verdict:
                type: string
                description: "Once it has finished: Passed, Failed (a check was breached) or Inconclusive."
              reasons:
                x-kubernetes-preserve-unknown-fields: true
                description: Why it has not passed.
              checks:
                x-kubernetes-preserve-unknown-fields: true
                description: Each check's latest reading, and a series of them.
              conditions:
                x-kubernetes-preserve-unknown-fields: true
                description: >-
                  Finished, Succeeded, Passed and Fenced. An Experiment adds Injected,
                  PartiallyInjected and NoPacketsMatched; a Workflow adds FinallyFailed.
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
    - name: Verdict
      type: string
      jsonPath: .status.verdict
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
            properties:
              entry:
                type: string
                description: The template to start with.
                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
              templates:
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: What other templates call it.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    templateType:
                      description: The kind of step.
                      type: string
                      enum:
                      - Serial
                      - Parallel
                      - Pick
                      - Suspend
                      - Experiment
                      - Task
                      - Check
                      - Http
                      - Silence
                      - Schedule
                    deadline:
                      description: >-
                        When the step is stopped. It is a Suspend's length, and an Experiment's default
                        duration. A Task's default is 1h.
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                    children:
                      description: For Serial, Parallel and Pick. A Schedule has one.
                      type: array
                      items:
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                      maxItems: 200
                    parameters:
                      description: Names that stand in its text as $(name). Their values come from the parent.
                      type: array
                      items:
                        type: string
                      maxItems: 16
                    with:
                      description: "For Serial, Parallel and Pick: the children, once for each of these sets of arguments."
                      type: array
                      items:
                        type: object
                        additionalProperties:
                          type: string
                      minItems: 1
                      maxItems: 200
                    repeat:
                      description: Run the step this many times, in turn.
                      type: integer
                      minimum: 1
                      maximum: 200
                    experiment:
                      description: One fault on the pods or nodes that a selector picks.
                      type: object
                      properties:
                        selector:
                          description: "The candidates: pods, nodes, or a cloud's resources."
                          type: object
                          properties:
                            pods:
                              description: Running pods. Different fields must all match.
                              type: object
                              properties:
                                namespaces:
                                  description: "Default: the resource's own. Others need a drill namespace."
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                                labels:
                                  description: Labels that a pod must all have.
                                  type: object
                                  additionalProperties:
                                    type: string
                                expressions:
                                  description: Requirements on labels, which must all hold.
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        description: The label.
                                        type: string
                                      operator:
                                        description: The test.
                                        type: string
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      values:
                                        description: For In and NotIn.
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                    required:
                                    - key
                                    - operator
                                  maxItems: 32
                                annotations:
                                  description: Annotations that a pod must all have.
                                  type: object
                                  additionalProperties:
                                    type: string
                                fields:
                                  description: Values of a pod's fields, as in kubectl's --field-selector.
                                  type: object
                                  additionalProperties:
                                    type: string
                                containerIds:
                                  description: >-
                                    Only the pods of the containers whose IDs start so. The fault hits those
                                    containers.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                                names:
                                  description: Pods by name, or by namespace/name.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                                nodes:
                                  description: Only pods on these nodes.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                                nodeLabels:
                                  description: Only pods on nodes with these labels.
                                  type: object
                                  additionalProperties:
                                    type: string
                                zones:
                                  description: Only pods in these zones (topology.kubernetes.io/zone).
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                            nodes:
                              description: Nodes. Needs a drill namespace that may target them.
                              type: object
                              properties:
                                labels:
                                  description: Labels that a node must all have.
                                  type: object
                                  additionalProperties:
                                    type: string
                                expressions:
                                  description: Requirements on labels, which must all hold.
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        description: The label.
                                        type: string
                                      operator:
                                        description: The test.
                                        type: string
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      values:
                                        description: For In and NotIn.
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                    required:
                                    - key
                                    - operator
                                  maxItems: 32
                                names:
                                  description: Nodes by name.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                                zones:
                                  description: Only nodes in these zones.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                            cloud:
                              description: A cloud's resources, for a cloud fault.
                              type: object
                              properties:
                                provider:
                                  description: aws or aliyun.
                                  type: string
                                region:
                                  description: Such as us-east-1.
                                  type: string
                                ids:
                                  description: Resources by ID. An instance stands for its disks, interfaces or addresses too.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 1000
                                tags:
                                  description: Tags that a resource must all have.
                                  type: object
                                  additionalProperties:
                                    type: string
                              required:
                              - provider
                              - region
                          minProperties: 1
                          maxProperties: 1
                        mode:
                          description: "How many candidates become victims. Default: one."
                          type: string
                          enum:
                          - one
                          - all
                          - count
                          - percent
                          - upToPercent
                        count:
                          description: For mode count.
                          type: integer
                          minimum: 1
                          maximum: 5000
                        percent:
                          description: For the modes percent and upToPercent.
                          type: integer
                          minimum: 1
                          maximum: 100
                        rounding:
                          description: "How a percent becomes a number of victims. Default: up."
                          type: string
                          enum:
                          - up
                          - nearest
                          - down
                        inOrder:
                          description: "Take the first candidates by name. Default: draw at random."
                          type: boolean
                        maxVictims:
                          description: A cap on the victims, whatever the mode.
                          type: integer
                          minimum: 1
                          maximum: 5000
                        respectDisruptionBudgets:
                          description: Take no more victims than their PodDisruptionBudgets allow.
                          type: boolean
                        includeNewPods:
                          description: "With mode all: pods that match later join until the deadline."
                          type: boolean
                        container:
                          description: "For a fault on a container. Default: the pod's default container, or its first that is no mesh's proxy."
                          type: string
                        follow:
                          description: Apply the fault again to a container's successor.
                          type: boolean
                        fault:
                          description: What to do. Exactly one.
                          type: object
                          properties:
                            network:
                              description: Delay, lose, duplicate, corrupt, reorder, limit or cut network traffic.
                              type: object
                              properties:
                                delay:
                                  description: "Time added to each packet, up to 1m. Default: none."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                jitter:
                                  description: "Variation of the delay, up to 2s. No packet is early. Default: none."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                correlation:
                                  description: "How much each delay depends on the one before, 0 to 100. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                distribution:
                                  description: "How the jitter is spread. Default: uniform."
                                  type: string
                                  enum:
                                  - uniform
                                  - normal
                                  - pareto
                                loss:
                                  description: "Share of packets lost at random, 0 to 100. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                burst-loss:
                                  description: The same as burstLoss.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                burstLoss:
                                  description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                burst-length:
                                  description: The same as burstLength.
                                  type: integer
                                  minimum: 0.0
                                  maximum: 100000.0
                                burstLength:
                                  description: Mean number of packets in a burst of losses, 1 to 100000.
                                  type: integer
                                  minimum: 0.0
                                  maximum: 100000.0
                                duplicate:
                                  description: "Share of packets sent twice, 0 to 100. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                corrupt:
                                  description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                reorder:
                                  description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                reorder-gap:
                                  description: The same as reorderGap.
                                  type: integer
                                  minimum: 0.0
                                  maximum: 100000.0
                                reorderGap:
                                  description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                                  type: integer
                                  minimum: 0.0
                                  maximum: 100000.0
                                reorder-correlation:
                                  description: The same as reorderCorrelation.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                reorderCorrelation:
                                  description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                rate:
                                  description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                                  type: string
                                partition:
                                  description: "Drop every matching packet, silently. Default: false."
                                  type: boolean
                                seed:
                                  description: "Makes the random choices repeatable, on Linux 6.6 and later; 1 or more. Default: a random seed."
                                  type: integer
                                  minimum: 1.0
                                direction:
                                  description: "Which way. Default: out, and both for a partition."
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                interface:
                                  description: The same as interfaces.
                                  x-kubernetes-preserve-unknown-fields: true
                                interfaces:
                                  description: "Interfaces. Default: all of a pod's but loopback; on a node, those with a default route."
                                  type: array
                                  maxItems: 16
                                  items:
                                    type: string
                                matchers:
                                  description: "Which packets: those that any matcher matches, up to 32. Default: all."
                                  type: array
                                  maxItems: 32
                                  items:
                                    type: object
                                    properties:
                                      peer:
                                        description: The same as peers.
                                        x-kubernetes-preserve-unknown-fields: true
                                      peers:
                                        description: "Addresses or CIDRs at the other end. Default: any."
                                        type: array
                                        maxItems: 4096
                                        items:
                                          type: string
                                      peer-port:
                                        description: The same as peerPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      peerPorts:
                                        description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      local-port:
                                        description: The same as localPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      localPorts:
                                        description: "Ports or ranges at the target's end. Default: any."
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      protocol:
                                        description: The same as protocols.
                                        x-kubernetes-preserve-unknown-fields: true
                                      protocols:
                                        description: "Protocols. Default: any."
                                        type: array
                                        maxItems: 64
                                        items:
                                          type: string
                                          enum:
                                          - tcp
                                          - udp
                                          - icmp
                                          - sctp
                                      except-peer:
                                        description: The same as exceptPeers.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptPeers:
                                        description: Addresses or CIDRs to spare.
                                        type: array
                                        maxItems: 4096
                                        items:
                                          type: string
                                      except-port:
                                        description: The same as exceptPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptPorts:
                                        description: Ports or ranges to spare, at either end.
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      except-peer-port:
                                        description: The same as exceptPeerPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptPeerPorts:
                                        description: Ports or ranges to spare at the other end.
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      except-local-port:
                                        description: The same as exceptLocalPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptLocalPorts:
                                        description: Ports or ranges to spare at the target's end.
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      except-protocol:
                                        description: The same as exceptProtocols.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptProtocols:
                                        description: Protocols to spare.
                                        type: array
                                        maxItems: 64
                                        items:
                                          type: string
                                          enum:
                                          - tcp
                                          - udp
                                          - icmp
                                          - sctp
                                      only-direction:
                                        description: The same as onlyDirection.
                                        type: string
                                        enum:
                                        - out
                                        - in
                                        - both
                                      onlyDirection:
                                        description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                        type: string
                                        enum:
                                        - out
                                        - in
                                        - both
                                peer:
                                  description: The same as peers.
                                  x-kubernetes-preserve-unknown-fields: true
                                peers:
                                  description: "Addresses or CIDRs at the other end. Default: any."
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                peer-port:
                                  description: The same as peerPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                peerPorts:
                                  description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                local-port:
                                  description: The same as localPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                localPorts:
                                  description: "Ports or ranges at the target's end. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                protocol:
                                  description: The same as protocols.
                                  x-kubernetes-preserve-unknown-fields: true
                                protocols:
                                  description: "Protocols. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                except-peer:
                                  description: The same as exceptPeers.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptPeers:
                                  description: Addresses or CIDRs to spare.
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                except-port:
                                  description: The same as exceptPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptPorts:
                                  description: Ports or ranges to spare, at either end.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                except-peer-port:
                                  description: The same as exceptPeerPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptPeerPorts:
                                  description: Ports or ranges to spare at the other end.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                except-local-port:
                                  description: The same as exceptLocalPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptLocalPorts:
                                  description: Ports or ranges to spare at the target's end.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                except-protocol:
                                  description: The same as exceptProtocols.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptProtocols:
                                  description: Protocols to spare.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                only-direction:
                                  description: The same as onlyDirection.
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                onlyDirection:
                                  description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                include-node-traffic:
                                  description: The same as includeNodeTraffic.
                                  type: boolean
                                includeNodeTraffic:
                                  description: "Also impair a pod's traffic with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent traffic. Default: false."
                                  type: boolean
                                loss-correlation:
                                  description: The same as lossCorrelation.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                lossCorrelation:
                                  description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                duplicate-correlation:
                                  description: The same as duplicateCorrelation.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                duplicateCorrelation:
                                  description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                corrupt-correlation:
                                  description: The same as corruptCorrelation.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                corruptCorrelation:
                                  description: "netem's correlation of corruptions, 0 to 100. It also moves their share. Default: 0."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                            cpu:
                              description: Load the CPU from inside the target's cgroup.
                              type: object
                              properties:
                                cores:
                                  description: Cores of load to add, 0.01 to 1024.
                                  x-kubernetes-preserve-unknown-fields: true
                                percent:
                                  description: >-
                                    Hold the target's total use at this share of its limit, 1 to 100. The load
                                    yields to the workload.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                cpus:
                                  description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                                  x-kubernetes-int-or-string: true
                                ramp:
                                  description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                threads:
                                  description: "Threads to share the load, 1 to 1024. With them, a container's cores may outnumber its CPUs, and its percentage is of at most this many cores. Default: as few as carry the load."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                            memory:
                              description: Take up memory from inside the target's cgroup.
                              type: object
                              properties:
                                size:
                                  description: Bytes to add, 1Mi or more.
                                  type: string
                                percent:
                                  description: Top the target up to this share of its limit, 1 to 100.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                leave:
                                  description: Top the target up until this many bytes of its limit are left.
                                  type: string
                                mode:
                                  description: "Which kind of memory. Default: anonymous."
                                  type: string
                                  enum:
                                  - anonymous
                                  - cache
                                rate:
                                  description: "Bytes to take per second, 1Mi or more. Default: as fast as possible."
                                  type: string
                                allow-oom:
                                  description: The same as allowOom.
                                  type: boolean
                                allowOom:
                                  description: "Keep no margin below the target's limit, so that an OOM kill may follow. Default: false."
                                  type: boolean
                                count-cache:
                                  description: The same as countCache.
                                  type: boolean
                                countCache:
                                  description: "Count the page cache as in use, as cache mode does. Default: false."
                                  type: boolean
                            disk-fill:
                              description: The same as diskFill.
                              type: object
                              properties:
                                path:
                                  type: string
                                size:
                                  type: string
                                percent:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                leave:
                                  type: string
                                inodes:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                allow-eviction:
                                  type: boolean
                                allowEviction:
                                  type: boolean
                                up-to:
                                  type: boolean
                                upTo:
                                  type: boolean
                                unlinked:
                                  type: boolean
                            diskFill:
                              description: Use up the space or the inodes of a filesystem.
                              type: object
                              properties:
                                path:
                                  description: A folder, as the target sees it.
                                  type: string
                                size:
                                  description: Bytes to add, 4Ki or more.
                                  type: string
                                percent:
                                  description: Fill until df shows this share in use, 1 to 100.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                leave:
                                  description: Fill until df shows this many bytes available.
                                  type: string
                                inodes:
                                  description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                allow-eviction:
                                  description: The same as allowEviction.
                                  type: boolean
                                allowEviction:
                                  description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                                  type: boolean
                                up-to:
                                  description: The same as upTo.
                                  type: boolean
                                upTo:
                                  description: "If the size does not fit, take all that does. Default: false."
                                  type: boolean
                                unlinked:
                                  description: "Hold the space in a deleted file, which df counts and du cannot find. Default: only on a volume."
                                  type: boolean
                            container-kill:
                              description: The same as containerKill.
                              type: object
                              properties:
                                grace:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            containerKill:
                              description: Stop a container through its runtime, once.
                              type: object
                              properties:
                                grace:
                                  description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            pod-kill:
                              description: The same as podKill.
                              type: object
                              properties:
                                grace:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            podKill:
                              description: Stop a pod's containers and its sandbox through the runtime, once.
                              type: object
                              properties:
                                grace:
                                  description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            port-hold:
                              description: The same as portHold.
                              type: object
                              properties:
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                ports:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                protocol:
                                  x-kubernetes-preserve-unknown-fields: true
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
                            portHold:
                              description: Occupy ports in the target's network namespace.
                              type: object
                              properties:
                                port:
                                  description: The same as ports.
                                  x-kubernetes-preserve-unknown-fields: true
                                ports:
                                  description: Ports or ranges, 1000 ports at most. Each must be free.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                protocol:
                                  description: The same as protocols.
                                  x-kubernetes-preserve-unknown-fields: true
                                protocols:
                                  description: "TCP, UDP or both. Default: TCP."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                            disk-burn:
                              description: The same as diskBurn.
                              type: object
                              properties:
                                path:
                                  type: string
                                read:
                                  type: boolean
                                write:
                                  type: boolean
                                block:
                                  type: string
                            diskBurn:
                              description: Read and write a disk from inside the target's cgroup.
                              type: object
                              properties:
                                path:
                                  description: A folder on the disk, as the target sees it.
                                  type: string
                                read:
                                  description: "Read without pause. Default: false."
                                  type: boolean
                                write:
                                  description: "Write without pause. Default: false."
                                  type: boolean
                                block:
                                  description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                                  type: string
                            throttle:
                              description: Lower the target's CPU quota, disk bandwidth or IOPS.
                              type: object
                              properties:
                                cores:
                                  description: "The CPU quota in cores, 0.01 to 1024. Default: unchanged."
                                  x-kubernetes-preserve-unknown-fields: true
                                path:
                                  description: "A folder on the disk to slow, as the target sees it. Default: /."
                                  type: string
                                read-rate:
                                  description: The same as readRate.
                                  type: string
                                readRate:
                                  description: "Bytes read per second, 4Ki or more. Default: unchanged."
                                  type: string
                                write-rate:
                                  description: The same as writeRate.
                                  type: string
                                writeRate:
                                  description: "Bytes written per second, 4Ki or more. Default: unchanged."
                                  type: string
                                read-iops:
                                  description: The same as readIops.
                                  type: integer
                                  minimum: 2.0
                                  maximum: 1000000000.0
                                readIops:
                                  description: "Reads per second, 2 or more. Default: unchanged."
                                  type: integer
                                  minimum: 2.0
                                  maximum: 1000000000.0
                                write-iops:
                                  description: The same as writeIops.
                                  type: integer
                                  minimum: 2.0
                                  maximum: 1000000000.0
                                writeIops:
                                  description: "Writes per second, 2 or more. Default: unchanged."
                                  type: integer
                                  minimum: 2.0
                                  maximum: 1000000000.0
                            pause:
                              description: Freeze every process of the target.
                              type: object
                              properties: {}
                            pid-exhaust:
                              description: The same as pidExhaust.
                              type: object
                              properties:
                                count:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 16000.0
                            pidExhaust:
                              description: Use up the target's limit on processes and threads.
                              type: object
                              properties:
                                count:
                                  description: "Take only this many PIDs, 1 to 16000. The target then needs no limit. Default: all that are left."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 16000.0
                            process-kill:
                              description: The same as processKill.
                              type: object
                              properties:
                                processes:
                                  type: object
                                  properties:
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                name:
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                command-line:
                                  x-kubernetes-preserve-unknown-fields: true
                                commandLines:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                process-id:
                                  x-kubernetes-preserve-unknown-fields: true
                                processIds:
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 1.0
                                    maximum: 4194304.0
                                listening-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                listeningPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                exclude:
                                  x-kubernetes-preserve-unknown-fields: true
                                exclusions:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                count:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                                signal:
                                  x-kubernetes-int-or-string: true
                            processKill:
                              description: Send a signal to chosen processes of the target, once.
                              type: object
                              properties:
                                processes:
                                  description: Which processes.
                                  type: object
                                  properties:
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: Exact names, of the process or of its executable.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      description: The same as commandLines.
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      description: Text that the command line contains.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      description: The same as processIds.
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      description: PIDs, as the target sees them.
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      description: The same as listeningPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      description: The same as exclusions.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      description: Spare a process whose name or command line contains this text.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                name:
                                  description: The same as names.
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  description: Exact names, of the process or of its executable.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                command-line:
                                  description: The same as commandLines.
                                  x-kubernetes-preserve-unknown-fields: true
                                commandLines:
                                  description: Text that the command line contains.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                process-id:
                                  description: The same as processIds.
                                  x-kubernetes-preserve-unknown-fields: true
                                processIds:
                                  description: PIDs, as the target sees them.
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 1.0
                                    maximum: 4194304.0
                                listening-port:
                                  description: The same as listeningPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                listeningPorts:
                                  description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                exclude:
                                  description: The same as exclusions.
                                  x-kubernetes-preserve-unknown-fields: true
                                exclusions:
                                  description: Spare a process whose name or command line contains this text.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                count:
                                  description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                                signal:
                                  description: "The signal, by name or number. Default: KILL."
                                  x-kubernetes-int-or-string: true
                            process-stop:
                              description: The same as processStop.
                              type: object
                              properties:
                                processes:
                                  type: object
                                  properties:
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                name:
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                command-line:
                                  x-kubernetes-preserve-unknown-fields: true
                                commandLines:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                process-id:
                                  x-kubernetes-preserve-unknown-fields: true
                                processIds:
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 1.0
                                    maximum: 4194304.0
                                listening-port:
                                  x-kubernetes-preserve-unknown-fields: true
                                listeningPorts:
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                exclude:
                                  x-kubernetes-preserve-unknown-fields: true
                                exclusions:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                count:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                            processStop:
                              description: Stop chosen processes of the target, and continue them at the end.
                              type: object
                              properties:
                                processes:
                                  description: Which processes.
                                  type: object
                                  properties:
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: Exact names, of the process or of its executable.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      description: The same as commandLines.
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      description: Text that the command line contains.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      description: The same as processIds.
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      description: PIDs, as the target sees them.
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      description: The same as listeningPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      description: The same as exclusions.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      description: Spare a process whose name or command line contains this text.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                name:
                                  description: The same as names.
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  description: Exact names, of the process or of its executable.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                command-line:
                                  description: The same as commandLines.
                                  x-kubernetes-preserve-unknown-fields: true
                                commandLines:
                                  description: Text that the command line contains.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                process-id:
                                  description: The same as processIds.
                                  x-kubernetes-preserve-unknown-fields: true
                                processIds:
                                  description: PIDs, as the target sees them.
                                  type: array
                                  maxItems: 1024
                                  items:
                                    type: integer
                                    minimum: 1.0
                                    maximum: 4194304.0
                                listening-port:
                                  description: The same as listeningPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                listeningPorts:
                                  description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                exclude:
                                  description: The same as exclusions.
                                  x-kubernetes-preserve-unknown-fields: true
                                exclusions:
                                  description: Spare a process whose name or command line contains this text.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                count:
                                  description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                            reset:
                              description: Reset TCP connections, idle ones too.
                              type: object
                              properties:
                                matchers:
                                  description: "Which connections: those that any matcher matches, up to 32. Default: all."
                                  type: array
                                  maxItems: 32
                                  items:
                                    type: object
                                    properties:
                                      peer:
                                        description: The same as peers.
                                        x-kubernetes-preserve-unknown-fields: true
                                      peers:
                                        description: "Addresses or CIDRs at the other end. Default: any."
                                        type: array
                                        maxItems: 4096
                                        items:
                                          type: string
                                      peer-port:
                                        description: The same as peerPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      peerPorts:
                                        description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      local-port:
                                        description: The same as localPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      localPorts:
                                        description: "Ports or ranges at the target's end. Default: any."
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      protocol:
                                        description: The same as protocols.
                                        x-kubernetes-preserve-unknown-fields: true
                                      protocols:
                                        description: "Protocols. Default: any."
                                        type: array
                                        maxItems: 64
                                        items:
                                          type: string
                                          enum:
                                          - tcp
                                          - udp
                                          - icmp
                                          - sctp
                                      except-peer:
                                        description: The same as exceptPeers.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptPeers:
                                        description: Addresses or CIDRs to spare.
                                        type: array
                                        maxItems: 4096
                                        items:
                                          type: string
                                      except-port:
                                        description: The same as exceptPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptPorts:
                                        description: Ports or ranges to spare, at either end.
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      except-peer-port:
                                        description: The same as exceptPeerPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptPeerPorts:
                                        description: Ports or ranges to spare at the other end.
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      except-local-port:
                                        description: The same as exceptLocalPorts.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptLocalPorts:
                                        description: Ports or ranges to spare at the target's end.
                                        type: array
                                        maxItems: 64
                                        items:
                                          x-kubernetes-int-or-string: true
                                      except-protocol:
                                        description: The same as exceptProtocols.
                                        x-kubernetes-preserve-unknown-fields: true
                                      exceptProtocols:
                                        description: Protocols to spare.
                                        type: array
                                        maxItems: 64
                                        items:
                                          type: string
                                          enum:
                                          - tcp
                                          - udp
                                          - icmp
                                          - sctp
                                      only-direction:
                                        description: The same as onlyDirection.
                                        type: string
                                        enum:
                                        - out
                                        - in
                                        - both
                                      onlyDirection:
                                        description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                        type: string
                                        enum:
                                        - out
                                        - in
                                        - both
                                peer:
                                  description: The same as peers.
                                  x-kubernetes-preserve-unknown-fields: true
                                peers:
                                  description: "Addresses or CIDRs at the other end. Default: any."
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                peer-port:
                                  description: The same as peerPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                peerPorts:
                                  description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                local-port:
                                  description: The same as localPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                localPorts:
                                  description: "Ports or ranges at the target's end. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                protocol:
                                  description: The same as protocols.
                                  x-kubernetes-preserve-unknown-fields: true
                                protocols:
                                  description: "Protocols. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                except-peer:
                                  description: The same as exceptPeers.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptPeers:
                                  description: Addresses or CIDRs to spare.
                                  type: array
                                  maxItems: 4096
                                  items:
                                    type: string
                                except-port:
                                  description: The same as exceptPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptPorts:
                                  description: Ports or ranges to spare, at either end.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                except-peer-port:
                                  description: The same as exceptPeerPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptPeerPorts:
                                  description: Ports or ranges to spare at the other end.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                except-local-port:
                                  description: The same as exceptLocalPorts.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptLocalPorts:
                                  description: Ports or ranges to spare at the target's end.
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                except-protocol:
                                  description: The same as exceptProtocols.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptProtocols:
                                  description: Protocols to spare.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - tcp
                                    - udp
                                    - icmp
                                    - sctp
                                only-direction:
                                  description: The same as onlyDirection.
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                onlyDirection:
                                  description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                direction:
                                  description: "In is connections to the target's listening ports, and out is those that it opens. Default: both."
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                once:
                                  description: "Reset the connections that are open now, and take no duration. Default: false."
                                  type: boolean
                                include-node-traffic:
                                  description: The same as includeNodeTraffic.
                                  type: boolean
                                includeNodeTraffic:
                                  description: "Also reset a pod's connections with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent connections. Default: false."
                                  type: boolean
                            dns:
                              description: Fail, delay or falsify the answers to DNS queries.
                              type: object
                              properties:
                                name:
                                  description: The same as names.
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  description: >-
                                    Names, with or without a search suffix. * is any text, dots too, and ? is one
                                    character.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                type:
                                  description: The same as types.
                                  x-kubernetes-preserve-unknown-fields: true
                                types:
                                  description: "Types of record. Default: any, and for an answer A and AAAA."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - a
                                    - ns
                                    - cname
                                    - soa
                                    - ptr
                                    - mx
                                    - txt
                                    - aaaa
                                    - srv
                                    - naptr
                                    - svcb
                                    - https
                                    - caa
                                error:
                                  description: Answer with this error.
                                  type: string
                                  enum:
                                  - servfail
                                  - nxdomain
                                  - refused
                                answer:
                                  description: The same as answers.
                                  x-kubernetes-preserve-unknown-fields: true
                                answers:
                                  description: >-
                                    Answer with these addresses, up to 8. A family that has none gets an empty
                                    answer.
                                  type: array
                                  maxItems: 8
                                  items:
                                    type: string
                                delay:
                                  description: Hold each query for this long, up to 1m.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                drop:
                                  description: "Give no answer. Default: false."
                                  type: boolean
                                percent:
                                  description: "Share of the matching queries to act on, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                except-user:
                                  description: The same as exceptUsers.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptUsers:
                                  description: >-
                                    User IDs, as the node sees them, whose queries are spared. A known sidecar's
                                    always are.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: integer
                                    minimum: 0.0
                                    maximum: 4294967294.0
                                except-name:
                                  description: The same as exceptNames.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptNames:
                                  description: Names to spare, written as the others are.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                            http:
                              description: Delay, fail or change HTTP and gRPC requests.
                              type: object
                              properties:
                                port:
                                  description: The same as ports.
                                  x-kubernetes-preserve-unknown-fields: true
                                ports:
                                  description: "The server's ports or ranges: the target's own for in, and another's for out."
                                  type: array
                                  maxItems: 64
                                  items:
                                    x-kubernetes-int-or-string: true
                                direction:
                                  description: "In is requests to the target, and out is those that it makes. Default: in."
                                  type: string
                                  enum:
                                  - out
                                  - in
                                  - both
                                host:
                                  description: The same as hosts.
                                  x-kubernetes-preserve-unknown-fields: true
                                hosts:
                                  description: "Hosts, with or without a port. * is any text, and ? is one character. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                path:
                                  description: The same as paths.
                                  x-kubernetes-preserve-unknown-fields: true
                                paths:
                                  description: "Paths, without the query. * is any text, slashes too, and ? is one character. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                method:
                                  description: The same as methods.
                                  x-kubernetes-preserve-unknown-fields: true
                                methods:
                                  description: "Methods. Default: any."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                header:
                                  description: The same as headers.
                                  type: object
                                  additionalProperties:
                                    type: string
                                headers:
                                  description: Headers that must all be there, each with exactly this value.
                                  type: object
                                  additionalProperties:
                                    type: string
                                status:
                                  description: Answer with this status, 200 to 599. The server never sees the request.
                                  type: integer
                                  minimum: 200.0
                                  maximum: 599.0
                                body:
                                  description: "The text of that answer, up to 64Ki. Default: none."
                                  type: string
                                grpc-status:
                                  description: The same as grpcStatus.
                                  x-kubernetes-int-or-string: true
                                grpcStatus:
                                  description: Answer with this gRPC code, by name or from 1 to 16. Only gRPC calls match then.
                                  x-kubernetes-int-or-string: true
                                grpc-message:
                                  description: The same as grpcMessage.
                                  type: string
                                grpcMessage:
                                  description: "The message that goes with that code. Default: injected by faultd."
                                  type: string
                                delay:
                                  description: "Hold each request for this long before anything else is done to it, up to 1h. Default: none."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                abort:
                                  description: "Give no answer: reset the connection, or in HTTP/2 the stream. Default: false."
                                  type: boolean
                                percent:
                                  description: "Share of the matching requests to act on, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                request:
                                  description: Changes to the request.
                                  type: object
                                  properties:
                                    patch:
                                      description: Its headers and body.
                                      type: object
                                      properties:
                                        set-header:
                                          description: The same as setHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        setHeaders:
                                          description: Headers to set, in place of any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        add-header:
                                          description: The same as addHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        addHeaders:
                                          description: Headers to add, beside any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        remove-header:
                                          description: The same as removeHeaders.
                                          x-kubernetes-preserve-unknown-fields: true
                                        removeHeaders:
                                          description: Names of headers to remove.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        body:
                                          description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                          type: string
                                        merge-json:
                                          description: The same as mergeJson.
                                          type: string
                                        mergeJson:
                                          description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                          type: string
                                    set-header:
                                      description: The same as setHeaders.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    setHeaders:
                                      description: Headers to set, in place of any of that name.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    add-header:
                                      description: The same as addHeaders.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    addHeaders:
                                      description: Headers to add, beside any of that name.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    remove-header:
                                      description: The same as removeHeaders.
                                      x-kubernetes-preserve-unknown-fields: true
                                    removeHeaders:
                                      description: Names of headers to remove.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    body:
                                      description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                      type: string
                                    merge-json:
                                      description: The same as mergeJson.
                                      type: string
                                    mergeJson:
                                      description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                      type: string
                                    method:
                                      description: "Another method. Default: unchanged."
                                      type: string
                                    path:
                                      description: "Another path. The query stays. Default: unchanged."
                                      type: string
                                    query:
                                      description: Query parameters to set, in place of any of that name.
                                      type: object
                                      additionalProperties:
                                        type: string
                                response:
                                  description: Changes to the response. Its headers also go on an answer that this fault gives.
                                  type: object
                                  properties:
                                    patch:
                                      description: Its headers and body.
                                      type: object
                                      properties:
                                        set-header:
                                          description: The same as setHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        setHeaders:
                                          description: Headers to set, in place of any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        add-header:
                                          description: The same as addHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        addHeaders:
                                          description: Headers to add, beside any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        remove-header:
                                          description: The same as removeHeaders.
                                          x-kubernetes-preserve-unknown-fields: true
                                        removeHeaders:
                                          description: Names of headers to remove.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        body:
                                          description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                          type: string
                                        merge-json:
                                          description: The same as mergeJson.
                                          type: string
                                        mergeJson:
                                          description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                          type: string
                                    set-header:
                                      description: The same as setHeaders.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    setHeaders:
                                      description: Headers to set, in place of any of that name.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    add-header:
                                      description: The same as addHeaders.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    addHeaders:
                                      description: Headers to add, beside any of that name.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    remove-header:
                                      description: The same as removeHeaders.
                                      x-kubernetes-preserve-unknown-fields: true
                                    removeHeaders:
                                      description: Names of headers to remove.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    body:
                                      description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                      type: string
                                    merge-json:
                                      description: The same as mergeJson.
                                      type: string
                                    mergeJson:
                                      description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                      type: string
                                    status:
                                      description: "Another status, 200 to 599. Default: unchanged."
                                      type: integer
                                      minimum: 200.0
                                      maximum: 599.0
                                keep-connections:
                                  description: The same as keepConnections.
                                  type: boolean
                                keepConnections:
                                  description: "Do not reset the connections that are open already, which then escape the fault. Default: false."
                                  type: boolean
                                include-node-traffic:
                                  description: The same as includeNodeTraffic.
                                  type: boolean
                                includeNodeTraffic:
                                  description: "Also take connections from the pod's node, as a NodePort's clients seem to be. Default: false."
                                  type: boolean
                                include-probes:
                                  description: The same as includeProbes.
                                  type: boolean
                                includeProbes:
                                  description: "Also act on requests whose user agent is the kubelet's. Default: false."
                                  type: boolean
                                except-user:
                                  description: The same as exceptUsers.
                                  x-kubernetes-preserve-unknown-fields: true
                                exceptUsers:
                                  description: >-
                                    User IDs, as the node sees them, whose outbound requests are spared. A known
                                    sidecar's always are.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: integer
                                    minimum: 0.0
                                    maximum: 4294967294.0
                                after:
                                  description: "Delay or abort only once the server has answered. Default: false."
                                  type: boolean
                                server-status:
                                  description: The same as serverStatus.
                                  type: integer
                                  minimum: 100.0
                                  maximum: 599.0
                                serverStatus:
                                  description: "Act only if the server answers with this status, 100 to 599. Default: any."
                                  type: integer
                                  minimum: 100.0
                                  maximum: 599.0
                                server-header:
                                  description: The same as serverHeaders.
                                  type: object
                                  additionalProperties:
                                    type: string
                                serverHeaders:
                                  description: Act only if its answer has all these headers, each with exactly this value.
                                  type: object
                                  additionalProperties:
                                    type: string
                            io:
                              description: Fail or delay operations on the files in a folder.
                              type: object
                              properties:
                                path:
                                  description: >-
                                    A folder, as the target sees it. All that lies beneath it counts, other volumes
                                    too.
                                  type: string
                                name:
                                  description: The same as names.
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  description: "Names of files, without their folder. * is any text, and ? is one character. Default: any."
                                  type: array
                                  maxItems: 16
                                  items:
                                    type: string
                                operation:
                                  description: The same as operations.
                                  x-kubernetes-preserve-unknown-fields: true
                                operations:
                                  description: "Default: all."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                    enum:
                                    - read
                                    - write
                                    - open
                                    - create
                                    - fsync
                                    - unlink
                                    - rename
                                    - mkdir
                                    - rmdir
                                    - stat
                                    - setattr
                                    - link
                                    - symlink
                                    - readlink
                                error:
                                  description: Fail each call with this errno, by name or number.
                                  x-kubernetes-int-or-string: true
                                delay:
                                  description: Hold each call for this long, up to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                percent:
                                  description: "Share of the matching calls to act on, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                            syscall:
                              description: Fail or delay system calls.
                              type: object
                              properties:
                                call:
                                  description: The same as calls.
                                  x-kubernetes-preserve-unknown-fields: true
                                calls:
                                  description: System calls, by the kernel's names for them.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                error:
                                  description: Skip each call, and return this errno, by name or number.
                                  x-kubernetes-int-or-string: true
                                delay:
                                  description: Hold each call for this long before it runs, up to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                choice:
                                  description: Which calls.
                                  type: object
                                  properties:
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                skip:
                                  description: "Let this many calls pass first, up to 1e9. Default: 0."
                                  type: integer
                                  minimum: 0.0
                                  maximum: 1000000000.0
                                step:
                                  description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                percent:
                                  description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                count:
                                  description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                process:
                                  description: The same as processes.
                                  x-kubernetes-preserve-unknown-fields: true
                                processes:
                                  description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                after:
                                  description: "Hold each call after it has run, and not before. Default: false."
                                  type: boolean
                            clock:
                              description: Shift the wall clock of a container, or of the node.
                              type: object
                              properties:
                                offset:
                                  description: >-
                                    How far to shift it, 1s to 36500d either way. The agent's policy limits a shift
                                    forward.
                                  type: string
                                  pattern: ^[-+]?(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            native:
                              description: >-
                                Delay a function of a C, C++ or Rust program, make it return a value, or set a
                                variable.
                              type: object
                              properties:
                                function:
                                  description: "A function's name: plain, mangled, or demangled with or without its parameters."
                                  type: string
                                line:
                                  description: A source line, such as cart.cc:33. The file's name may have folders before it.
                                  type: string
                                delay:
                                  description: Hold the thread there for this long, up to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                return:
                                  description: "Return this without running the function: a whole number, true, false, null or void."
                                  x-kubernetes-preserve-unknown-fields: true
                                set:
                                  description: Set a variable there, such as retries=0. It keeps that value after the fault.
                                  type: string
                                choice:
                                  description: Which calls.
                                  type: object
                                  properties:
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                skip:
                                  description: "Let this many calls pass first, up to 1e9. Default: 0."
                                  type: integer
                                  minimum: 0.0
                                  maximum: 1000000000.0
                                step:
                                  description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                percent:
                                  description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                count:
                                  description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                process:
                                  description: The same as processes.
                                  x-kubernetes-preserve-unknown-fields: true
                                processes:
                                  description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                binary:
                                  description: "Look only in the program or library whose file's name starts with this. Default: in all."
                                  type: string
                                debug-file:
                                  description: The same as debugFile.
                                  type: string
                                debugFile:
                                  description: "A file in the target with the symbols of a stripped binary. Default: found by its build ID."
                                  type: string
                            jvm-method:
                              description: The same as jvmMethod.
                              type: object
                              properties:
                                class:
                                  type: string
                                method:
                                  type: string
                                subclasses:
                                  type: boolean
                                action:
                                  type: object
                                  properties:
                                    delay:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      type: string
                                    throw-declared:
                                      type: boolean
                                    throwDeclared:
                                      type: boolean
                                    message:
                                      type: string
                                    allow-undeclared:
                                      type: boolean
                                    allowUndeclared:
                                      type: boolean
                                    return:
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      type: boolean
                                delay:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                jitter:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                throw:
                                  type: string
                                throw-declared:
                                  type: boolean
                                throwDeclared:
                                  type: boolean
                                message:
                                  type: string
                                allow-undeclared:
                                  type: boolean
                                allowUndeclared:
                                  type: boolean
                                return:
                                  x-kubernetes-preserve-unknown-fields: true
                                after:
                                  type: boolean
                                choice:
                                  type: object
                                  properties:
                                    skip:
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                skip:
                                  type: integer
                                  minimum: 0.0
                                  maximum: 1000000000.0
                                step:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                percent:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                count:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                allow-unloaded:
                                  type: boolean
                                allowUnloaded:
                                  type: boolean
                                jvm:
                                  type: object
                                  properties:
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  type: string
                                commandLine:
                                  type: string
                                process-id:
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  type: integer
                                  minimum: 0.0
                            jvmMethod:
                              description: Delay a Java method, or make it throw or return.
                              type: object
                              properties:
                                class:
                                  description: The class's full name, such as com.shop.Cart or com.shop.Cart$Line.
                                  type: string
                                method:
                                  description: "Its method: total for every overload, total(int,String) for one, or get* for several."
                                  type: string
                                subclasses:
                                  description: "Also in the classes that extend or implement it. Default: false."
                                  type: boolean
                                action:
                                  description: What happens to a call.
                                  type: object
                                  properties:
                                    delay:
                                      description: Hold the calling thread for this long, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      description: Throw this exception, by its class's full name.
                                      type: string
                                    throw-declared:
                                      description: The same as throwDeclared.
                                      type: boolean
                                    throwDeclared:
                                      description: "Throw the first exception that the method declares. Default: false."
                                      type: boolean
                                    message:
                                      description: "The exception's message. Default: \"injected by faultd\"."
                                      type: string
                                    allow-undeclared:
                                      description: The same as allowUndeclared.
                                      type: boolean
                                    allowUndeclared:
                                      description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                      type: boolean
                                    return:
                                      description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      description: "Act as the method returns, when it has done its work. Default: before it runs."
                                      type: boolean
                                delay:
                                  description: Hold the calling thread for this long, up to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                jitter:
                                  description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                throw:
                                  description: Throw this exception, by its class's full name.
                                  type: string
                                throw-declared:
                                  description: The same as throwDeclared.
                                  type: boolean
                                throwDeclared:
                                  description: "Throw the first exception that the method declares. Default: false."
                                  type: boolean
                                message:
                                  description: "The exception's message. Default: \"injected by faultd\"."
                                  type: string
                                allow-undeclared:
                                  description: The same as allowUndeclared.
                                  type: boolean
                                allowUndeclared:
                                  description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                  type: boolean
                                return:
                                  description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                  x-kubernetes-preserve-unknown-fields: true
                                after:
                                  description: "Act as the method returns, when it has done its work. Default: before it runs."
                                  type: boolean
                                choice:
                                  description: Which calls.
                                  type: object
                                  properties:
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                skip:
                                  description: "Let this many calls pass first, up to 1e9. Default: 0."
                                  type: integer
                                  minimum: 0.0
                                  maximum: 1000000000.0
                                step:
                                  description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                percent:
                                  description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                count:
                                  description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                allow-unloaded:
                                  description: The same as allowUnloaded.
                                  type: boolean
                                allowUnloaded:
                                  description: "Start even if the JVM has not loaded the class yet, and hook it when it does. Default: false."
                                  type: boolean
                                jvm:
                                  description: Which JVM.
                                  type: object
                                  properties:
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  description: The same as commandLine.
                                  type: string
                                commandLine:
                                  description: Text in its command line, such as the name of its main class or jar.
                                  type: string
                                process-id:
                                  description: The same as processId.
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  description: Its PID, as the target sees it.
                                  type: integer
                                  minimum: 0.0
                            jvm-call:
                              description: The same as jvmCall.
                              type: object
                              properties:
                                library:
                                  type: string
                                match:
                                  type: object
                                  additionalProperties:
                                    type: string
                                matchers:
                                  type: object
                                  additionalProperties:
                                    type: string
                                match-regex:
                                  type: object
                                  additionalProperties:
                                    type: string
                                regexMatchers:
                                  type: object
                                  additionalProperties:
                                    type: string
                                action:
                                  type: object
                                  properties:
                                    delay:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      type: string
                                    throw-declared:
                                      type: boolean
                                    throwDeclared:
                                      type: boolean
                                    message:
                                      type: string
                                    allow-undeclared:
                                      type: boolean
                                    allowUndeclared:
                                      type: boolean
                                    return:
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      type: boolean
                                delay:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                jitter:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                throw:
                                  type: string
                                throw-declared:
                                  type: boolean
                                throwDeclared:
                                  type: boolean
                                message:
                                  type: string
                                allow-undeclared:
                                  type: boolean
                                allowUndeclared:
                                  type: boolean
                                return:
                                  x-kubernetes-preserve-unknown-fields: true
                                after:
                                  type: boolean
                                choice:
                                  type: object
                                  properties:
                                    skip:
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                skip:
                                  type: integer
                                  minimum: 0.0
                                  maximum: 1000000000.0
                                step:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                percent:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                count:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                allow-unloaded:
                                  type: boolean
                                allowUnloaded:
                                  type: boolean
                                exhaust:
                                  type: boolean
                                jvm:
                                  type: object
                                  properties:
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  type: string
                                commandLine:
                                  type: string
                                process-id:
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  type: integer
                                  minimum: 0.0
                            jvmCall:
                              description: >-
                                Do the same to calls of a Java library, such as servlets, JDBC or an HTTP
                                client.
                              type: object
                              properties:
                                library:
                                  description: >-
                                    One of servlet, jdbc, pool, http, grpc, rabbitmq, mongodb, zookeeper, log,
                                    dubbo, jedis, lettuce, redisson, kafka and rocketmq.
                                  type: string
                                match:
                                  description: The same as matchers.
                                  type: object
                                  additionalProperties:
                                    type: string
                                matchers:
                                  description: "What a call must be like, by the library's matchers. Case is ignored, * is any text, and | parts alternatives. Default: any call."
                                  type: object
                                  additionalProperties:
                                    type: string
                                match-regex:
                                  description: The same as regexMatchers.
                                  type: object
                                  additionalProperties:
                                    type: string
                                regexMatchers:
                                  description: The same, with a regular expression of Java's that the whole value must match.
                                  type: object
                                  additionalProperties:
                                    type: string
                                action:
                                  description: What happens to a call.
                                  type: object
                                  properties:
                                    delay:
                                      description: Hold the calling thread for this long, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      description: Throw this exception, by its class's full name.
                                      type: string
                                    throw-declared:
                                      description: The same as throwDeclared.
                                      type: boolean
                                    throwDeclared:
                                      description: "Throw the first exception that the method declares. Default: false."
                                      type: boolean
                                    message:
                                      description: "The exception's message. Default: \"injected by faultd\"."
                                      type: string
                                    allow-undeclared:
                                      description: The same as allowUndeclared.
                                      type: boolean
                                    allowUndeclared:
                                      description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                      type: boolean
                                    return:
                                      description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      description: "Act as the method returns, when it has done its work. Default: before it runs."
                                      type: boolean
                                delay:
                                  description: Hold the calling thread for this long, up to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                jitter:
                                  description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                throw:
                                  description: Throw this exception, by its class's full name.
                                  type: string
                                throw-declared:
                                  description: The same as throwDeclared.
                                  type: boolean
                                throwDeclared:
                                  description: "Throw the first exception that the method declares. Default: false."
                                  type: boolean
                                message:
                                  description: "The exception's message. Default: \"injected by faultd\"."
                                  type: string
                                allow-undeclared:
                                  description: The same as allowUndeclared.
                                  type: boolean
                                allowUndeclared:
                                  description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                  type: boolean
                                return:
                                  description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                  x-kubernetes-preserve-unknown-fields: true
                                after:
                                  description: "Act as the method returns, when it has done its work. Default: before it runs."
                                  type: boolean
                                choice:
                                  description: Which calls.
                                  type: object
                                  properties:
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                skip:
                                  description: "Let this many calls pass first, up to 1e9. Default: 0."
                                  type: integer
                                  minimum: 0.0
                                  maximum: 1000000000.0
                                step:
                                  description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                percent:
                                  description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                count:
                                  description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                allow-unloaded:
                                  description: The same as allowUnloaded.
                                  type: boolean
                                allowUnloaded:
                                  description: "Start even if the JVM has not loaded the library yet, and hook it when it does. Default: false."
                                  type: boolean
                                exhaust:
                                  description: "For the library pool: borrow all of a pool's connections, from the next call to it on. Default: false."
                                  type: boolean
                                jvm:
                                  description: Which JVM.
                                  type: object
                                  properties:
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  description: The same as commandLine.
                                  type: string
                                commandLine:
                                  description: Text in its command line, such as the name of its main class or jar.
                                  type: string
                                process-id:
                                  description: The same as processId.
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  description: Its PID, as the target sees it.
                                  type: integer
                                  minimum: 0.0
                            jvm-pressure:
                              description: The same as jvmPressure.
                              type: object
                              properties:
                                heap:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                direct-memory:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                directMemory:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                metaspace:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                code-cache:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                codeCache:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                threads:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 100000.0
                                busy-threads:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                                busyThreads:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                                cpu:
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                full-gc:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                fullGc:
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                at-most:
                                  type: string
                                atMost:
                                  type: string
                                count:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                allow-oom:
                                  type: boolean
                                allowOom:
                                  type: boolean
                                jvm:
                                  type: object
                                  properties:
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  type: string
                                commandLine:
                                  type: string
                                process-id:
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  type: integer
                                  minimum: 0.0
                            jvmPressure:
                              description: >-
                                Fill a JVM's heap or another of its memories, or load it with threads or
                                collections.
                              type: object
                              properties:
                                heap:
                                  description: Top the heap up to this share of its limit, 1 to 100.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                direct-memory:
                                  description: The same as directMemory.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                directMemory:
                                  description: The same for the memory of direct buffers.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                metaspace:
                                  description: The same for metaspace. If the JVM has no limit on that, give at-most too.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                code-cache:
                                  description: The same as codeCache.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                codeCache:
                                  description: The same for the code cache.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                threads:
                                  description: Add this many threads that wait, 1 to 100000.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 100000.0
                                busy-threads:
                                  description: The same as busyThreads.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                                busyThreads:
                                  description: Add this many threads that spin, 1 to 1024.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1024.0
                                cpu:
                                  description: Keep each of the JVM's processors busy for this share of the time, 1 to 100.
                                  type: string
                                  pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                full-gc:
                                  description: The same as fullGc.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                fullGc:
                                  description: Collect the whole heap, with this long between two collections, 1ms to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                at-most:
                                  description: The same as atMost.
                                  type: string
                                atMost:
                                  description: "For a memory: hold no more than this, 1Mi or more. Default: whatever the share takes."
                                  type: string
                                count:
                                  description: "Collect at most this many times, 1 to 1e9. Default: no limit."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 1000000000.0
                                allow-oom:
                                  description: The same as allowOom.
                                  type: boolean
                                allowOom:
                                  description: "Let the application meet an OutOfMemoryError. Default: a memory is filled to 90% at most."
                                  type: boolean
                                jvm:
                                  description: Which JVM.
                                  type: object
                                  properties:
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  description: The same as commandLine.
                                  type: string
                                commandLine:
                                  description: Text in its command line, such as the name of its main class or jar.
                                  type: string
                                process-id:
                                  description: The same as processId.
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  description: Its PID, as the target sees it.
                                  type: integer
                                  minimum: 0.0
                            jvm-attach:
                              description: The same as jvmAttach.
                              type: object
                              properties:
                                jvm:
                                  type: object
                                  properties:
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  type: string
                                commandLine:
                                  type: string
                                process-id:
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  type: integer
                                  minimum: 0.0
                            jvmAttach:
                              description: Attach to a JVM and change nothing, to see that the other faults could.
                              type: object
                              properties:
                                jvm:
                                  description: Which JVM.
                                  type: object
                                  properties:
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                command-line:
                                  description: The same as commandLine.
                                  type: string
                                commandLine:
                                  description: Text in its command line, such as the name of its main class or jar.
                                  type: string
                                process-id:
                                  description: The same as processId.
                                  type: integer
                                  minimum: 0.0
                                processId:
                                  description: Its PID, as the target sees it.
                                  type: integer
                                  minimum: 0.0
                            file:
                              description: Add a file, append to one, change its mode, delete it or move it.
                              type: object
                              properties:
                                path:
                                  description: The file or the folder, as the target sees it.
                                  type: string
                                add:
                                  description: Make it. It must not exist.
                                  type: boolean
                                append:
                                  description: Add this line to its end, up to 8Ki.
                                  type: string
                                chmod:
                                  description: Give it these permissions, in octal, 000 to 777.
                                  type: string
                                delete:
                                  description: Take it away, and bring it back at the end.
                                  type: boolean
                                move-to:
                                  description: The same as moveTo.
                                  type: string
                                moveTo:
                                  description: Move it into this folder.
                                  type: string
                                content:
                                  description: "The text of the new file, up to 64Ki. Default: none."
                                  type: string
                                directory:
                                  description: "Add a folder, and not a file. Default: false."
                                  type: boolean
                                make-parents:
                                  description: The same as makeParents.
                                  type: boolean
                                makeParents:
                                  description: "For add and move-to, also make the folders that are missing. Default: false."
                                  type: boolean
                                count:
                                  description: "Append the line this many times, 1 to 100000. Default: 1."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 100000.0
                                every:
                                  description: "Append again at this interval, 100ms to 24h. Default: only once."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                expand:
                                  description: "Fill in each @{DATE:+FORMAT}, in UTC, and each @{RANDOM:A-B} of the line. Default: false."
                                  type: boolean
                            script:
                              description: Delay a function of a shell script, or make it exit.
                              type: object
                              properties:
                                path:
                                  description: The script, as the target sees it.
                                  type: string
                                function:
                                  description: The name of a function that the script defines.
                                  type: string
                                delay:
                                  description: Hold each call for this long, 10ms to 1h.
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                exit:
                                  description: Exit with this status, 0 to 255.
                                  type: integer
                                  minimum: 0.0
                                  maximum: 255.0
                                message:
                                  description: "A line to print before the exit, up to 1Ki. Default: none."
                                  type: string
                            hosts:
                              description: Give names false addresses in the target's /etc/hosts.
                              type: object
                              properties:
                                name:
                                  description: The same as names.
                                  x-kubernetes-preserve-unknown-fields: true
                                names:
                                  description: Whole names, with no wildcard.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                answer:
                                  description: The same as answers.
                                  x-kubernetes-preserve-unknown-fields: true
                                answers:
                                  description: The addresses that each name gets.
                                  type: array
                                  maxItems: 16
                                  items:
                                    type: string
                            systemd-stop:
                              description: The same as systemdStop.
                              type: object
                              properties:
                                unit:
                                  type: string
                            systemdStop:
                              description: Stop a unit of the node's systemd, which starts it again at the end.
                              type: object
                              properties:
                                unit:
                                  description: A service, socket, timer or path unit. A name with no type is a service's.
                                  type: string
                            nginx-response:
                              description: The same as nginxResponse.
                              type: object
                              properties:
                                path:
                                  x-kubernetes-preserve-unknown-fields: true
                                paths:
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                status:
                                  type: integer
                                  minimum: 200.0
                                  maximum: 599.0
                                body:
                                  type: string
                                header:
                                  type: object
                                  additionalProperties:
                                    type: string
                                headers:
                                  type: object
                                  additionalProperties:
                                    type: string
                                server:
                                  x-kubernetes-int-or-string: true
                                nginx:
                                  type: object
                                  properties:
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                listening-port:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  type: string
                            nginxResponse:
                              description: Have nginx give a chosen answer on some paths.
                              type: object
                              properties:
                                path:
                                  description: The same as paths.
                                  x-kubernetes-preserve-unknown-fields: true
                                paths:
                                  description: Paths, without the query. * is any text, slashes too, and ? is one character.
                                  type: array
                                  maxItems: 64
                                  items:
                                    type: string
                                status:
                                  description: The status, 200 to 599.
                                  type: integer
                                  minimum: 200.0
                                  maximum: 599.0
                                body:
                                  description: "The text of the answer, up to 16Ki. Default: none."
                                  type: string
                                header:
                                  description: The same as headers.
                                  type: object
                                  additionalProperties:
                                    type: string
                                headers:
                                  description: "Its headers. Default: a Content-Type of text/plain."
                                  type: object
                                  additionalProperties:
                                    type: string
                                server:
                                  description: "Only this server block: its number from 0, or one of its names. Default: all."
                                  x-kubernetes-int-or-string: true
                                nginx:
                                  description: Which nginx.
                                  type: object
                                  properties:
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                listening-port:
                                  description: The same as listeningPort.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  description: "The program that it runs, as the target sees that. Default: any."
                                  type: string
                            nginx-config:
                              description: The same as nginxConfig.
                              type: object
                              properties:
                                block:
                                  type: string
                                set:
                                  type: object
                                  additionalProperties:
                                    type: string
                                directives:
                                  type: object
                                  additionalProperties:
                                    type: string
                                file:
                                  type: string
                                content:
                                  type: string
                                nginx:
                                  type: object
                                  properties:
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                listening-port:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  type: string
                            nginxConfig:
                              description: Have nginx run with other directives, or with another file.
                              type: object
                              properties:
                                block:
                                  description: "Where to set them: global, or a path such as http.server[0].location[/api]."
                                  type: string
                                set:
                                  description: The same as directives.
                                  type: object
                                  additionalProperties:
                                    type: string
                                directives:
                                  description: >-
                                    Directives, each with its value in plain words. Only those that the manual
                                    lists are allowed.
                                  type: object
                                  additionalProperties:
                                    type: string
                                file:
                                  description: >-
                                    A file of the target's, to load in place of the whole configuration. The agent
                                    must allow that.
                                  type: string
                                content:
                                  description: Or this text, up to 256Ki.
                                  type: string
                                nginx:
                                  description: Which nginx.
                                  type: object
                                  properties:
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                listening-port:
                                  description: The same as listeningPort.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  description: "The program that it runs, as the target sees that. Default: any."
                                  type: string
                            nginx-crash:
                              description: The same as nginxCrash.
                              type: object
                              properties:
                                nginx:
                                  type: object
                                  properties:
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                listening-port:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  type: string
                            nginxCrash:
                              description: Kill an nginx master and its workers, and watch for their return.
                              type: object
                              properties:
                                nginx:
                                  description: Which nginx.
                                  type: object
                                  properties:
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                listening-port:
                                  description: The same as listeningPort.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  description: "The program that it runs, as the target sees that. Default: any."
                                  type: string
                            nginx-restart:
                              description: The same as nginxRestart.
                              type: object
                              properties:
                                nginx:
                                  type: object
                                  properties:
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                listening-port:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  type: string
                            nginxRestart:
                              description: Kill an nginx master and its workers once, and wait for their return.
                              type: object
                              properties:
                                nginx:
                                  description: Which nginx.
                                  type: object
                                  properties:
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                listening-port:
                                  description: The same as listeningPort.
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                listeningPort:
                                  description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                  type: integer
                                  minimum: 1.0
                                  maximum: 65535.0
                                program:
                                  description: "The program that it runs, as the target sees that. Default: any."
                                  type: string
                            noop:
                              description: Change nothing, and leave a record.
                              type: object
                              properties: {}
                            podDelete:
                              description: Delete the pod through the Kubernetes API, once.
                              type: object
                              properties:
                                grace:
                                  description: "The grace period. Default: the pod's own."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            pod-delete:
                              description: Delete the pod through the Kubernetes API, once.
                              type: object
                              properties:
                                grace:
                                  description: "The grace period. Default: the pod's own."
                                  type: string
                                  pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            podFailure:
                              description: Cut the pod off from everything, the kubelet's probes included.
                              type: object
                            pod-failure:
                              description: Cut the pod off from everything, the kubelet's probes included.
                              type: object
                            instanceStop:
                              description: Stop a cloud's instance, and start it again.
                              type: object
                              properties:
                                acceptLoss:
                                  description: >-
                                    Even if that erases its instance store, or gives up its automatic public
                                    address.
                                  type: boolean
                            instance-stop:
                              description: Stop a cloud's instance, and start it again.
                              type: object
                              properties:
                                acceptLoss:
                                  description: >-
                                    Even if that erases its instance store, or gives up its automatic public
                                    address.
                                  type: boolean
                            instanceReboot:
                              description: Reboot a cloud's instance, once.
                              type: object
                            instance-reboot:
                              description: Reboot a cloud's instance, once.
                              type: object
                            diskDetach:
                              description: Detach a cloud's data disk.
                              type: object
                            disk-detach:
                              description: Detach a cloud's data disk.
                              type: object
                            interfaceDetach:
                              description: Detach a cloud's secondary network interface.
                              type: object
                            interface-detach:
                              description: Detach a cloud's secondary network interface.
                              type: object
                            elasticAddressUnbind:
                              description: Unbind a cloud's elastic address.
                              type: object
                            elastic-address-unbind:
                              description: Unbind a cloud's elastic address.
                              type: object
                            privateAddressUnbind:
                              description: Take a secondary private address off its interface.
                              type: object
                              properties:
                                address:
                                  description: The IPv4 address.
                                  type: string
                              required:
                              - address
                            private-address-unbind:
                              description: Take a secondary private address off its interface.
                              type: object
                              properties:
                                address:
                                  description: The IPv4 address.
                                  type: string
                              required:
                              - address
                            securityGroupLeave:
                              description: Take a network interface out of a security group.
                              type: object
                              properties:
                                group:
                                  description: The group's ID.
                                  type: string
                              required:
                              - group
                            security-group-leave:
                              description: Take a network interface out of a security group.
                              type: object
                              properties:
                                group:
                                  description: The group's ID.
                                  type: string
                              required:
                              - group
                            nodeCordon:
                              description: Keep new pods off a node.
                              type: object
                            node-cordon:
                              description: Keep new pods off a node.
                              type: object
                            nodeTaint:
                              description: Taint a node.
                              type: object
                              properties:
                                key:
                                  description: "Default: faultd.io/outage."
                                  type: string
                                value:
                                  description: "Default: none."
                                  type: string
                                effect:
                                  description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                                  type: string
                                  enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                            node-taint:
                              description: Taint a node.
                              type: object
                              properties:
                                key:
                                  description: "Default: faultd.io/outage."
                                  type: string
                                value:
                                  description: "Default: none."
                                  type: string
                                effect:
                                  description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                                  type: string
                                  enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                            nodeDrain:
                              description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                              type: object
                              properties:
                                deleteEmptyDirData:
                                  description: Also evict pods whose emptyDir volumes would be lost.
                                  type: boolean
                            node-drain:
                              description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                              type: object
                              properties:
                                deleteEmptyDirData:
                                  description: Also evict pods whose emptyDir volumes would be lost.
                                  type: boolean
                          minProperties: 1
                          maxProperties: 1
                        also:
                          description: More faults, or more containers, on the same victims.
                          type: array
                          items:
                            description: One more fault on each victim, for the same time.
                            type: object
                            properties:
                              fault:
                                description: "Written as the spec's fault is. Default: that one."
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              container:
                                description: "Default: the spec's container."
                                type: string
                            minProperties: 1
                          maxItems: 7
                        peers:
                          description: "For network and reset: only traffic with these. Resolved once, and added to the fault's own peers."
                          type: array
                          items:
                            description: One of pods, service and host.
                            type: object
                            properties:
                              pods:
                                description: Running pods. Different fields must all match.
                                type: object
                                properties:
                                  namespaces:
                                    description: "Default: the resource's own. Others need a drill namespace."
                                    type: array
                                    items:
                                      type: string
                                    minItems: 1
                                    maxItems: 5000
                                  labels:
                                    description: Labels that a pod must all have.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  expressions:
                                    description: Requirements on labels, which must all hold.
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          description: The label.
                                          type: string
                                        operator:
                                          description: The test.
                                          type: string
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        values:
                                          description: For In and NotIn.
                                          type: array
                                          items:
                                            type: string
                                          minItems: 1
                                          maxItems: 5000
                                      required:
                                      - key
                                      - operator
                                    maxItems: 32
                                  annotations:
                                    description: Annotations that a pod must all have.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  fields:
                                    description: Values of a pod's fields, as in kubectl's --field-selector.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  containerIds:
                                    description: >-
                                      Only the pods of the containers whose IDs start so. The fault hits those
                                      containers.
                                    type: array
                                    items:
                                      type: string
                                    minItems: 1
                                    maxItems: 5000
                                  names:
                                    description: Pods by name, or by namespace/name.
                                    type: array
                                    items:
                                      type: string
                                    minItems: 1
                                    maxItems: 5000
                                  nodes:
                                    description: Only pods on these nodes.
                                    type: array
                                    items:
                                      type: string
                                    minItems: 1
                                    maxItems: 5000
                                  nodeLabels:
                                    description: Only pods on nodes with these labels.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  zones:
                                    description: Only pods in these zones (topology.kubernetes.io/zone).
                                    type: array
                                    items:
                                      type: string
                                    minItems: 1
                                    maxItems: 5000
                              count:
                                description: Only this many of the pods, drawn at random.
                                type: integer
                                minimum: 1
                                maximum: 5000
                              percent:
                                description: Only this share of them, rounded up.
                                type: integer
                                minimum: 1
                                maximum: 100
                              service:
                                description: "A Service: name, or namespace/name."
                                type: string
                              host:
                                description: A host name, an address or a CIDR.
                                type: string
                              port:
                                description: Only TCP with this port of the peer's.
                                type: integer
                                minimum: 1
                                maximum: 65535
                              localPort:
                                description: Only TCP with this port of the victim's.
                                type: integer
                                minimum: 1
                                maximum: 65535
                          minItems: 1
                          maxItems: 64
                        oncePerPacket:
                          description: "For direction both, where victims are peers too: hit a packet between two only once."
                          type: boolean
                        duration:
                          description: How long a lasting fault lasts, such as 5m.
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        cloudSecret:
                          description: "For a cloud fault: the Secret with its keys, in this namespace. Default: the operator's own."
                          type: string
                        withoutBackstop:
                          description: "For an outage: accept that it lasts until an operator is there to end it."
                          type: boolean
                        startBy:
                          description: It does not start after this time, so a restored manifest cannot run late.
                          type: string
                          format: date-time
                        checks:
                          description: Read before, during and after the fault. A breach aborts it.
                          type: array
                          items:
                            description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                            type: object
                            properties:
                              name:
                                description: What the status calls it.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              http:
                                description: An HTTP request.
                                type: object
                                properties:
                                  url:
                                    description: The URL. Redirects are not followed.
                                    type: string
                                  method:
                                    description: "Default: GET."
                                    type: string
                                    enum:
                                    - GET
                                    - HEAD
                                    - POST
                                  headers:
                                    description: Request headers.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  body:
                                    description: The request's body.
                                    type: string
                                  status:
                                    description: "The code, or range of codes, that passes. Default: 200-299."
                                    x-kubernetes-int-or-string: true
                                  bodyMatches:
                                    description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                                    type: string
                                required:
                                - url
                              prometheus:
                                description: A Prometheus query with a threshold.
                                type: object
                                properties:
                                  url:
                                    description: The server, such as http://prometheus:9090.
                                    type: string
                                  query:
                                    description: An instant query. Every sample must be within the bounds, and there must be one.
                                    type: string
                                  headers:
                                    description: Request headers, such as X-Scope-OrgID.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  min:
                                    description: The least value that passes.
                                    type: number
                                  max:
                                    description: The greatest value that passes.
                                    type: number
                                required:
                                - url
                                - query
                              tcp:
                                description: A TCP connection.
                                type: object
                                properties:
                                  address:
                                    description: Such as db:5432.
                                    type: string
                                required:
                                - address
                              grpc:
                                description: A call to the gRPC health service.
                                type: object
                                properties:
                                  address:
                                    description: Such as checkout:9000.
                                    type: string
                                  service:
                                    description: "The service to ask about. Default: the whole server."
                                    type: string
                                  tls:
                                    description: Use TLS. A secret with a ca implies it.
                                    type: boolean
                                required:
                                - address
                              workload:
                                description: A workload that must be available.
                                type: object
                                properties:
                                  kind:
                                    description: "Default: Deployment."
                                    type: string
                                    enum:
                                    - Deployment
                                    - StatefulSet
                                    - DaemonSet
                                  name:
                                    description: Its name.
                                    type: string
                                  namespace:
                                    description: "Default: the run's own. Others need a drill namespace."
                                    type: string
                                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  minAvailable:
                                    description: "The fewest available pods that pass. Default: all that it asks for."
                                    type: integer
                                    minimum: 1
                                required:
                                - name
                              secret:
                                description: >-
                                  A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                                  other field names one of its keys.
                                type: object
                                properties:
                                  name:
                                    description: The Secret.
                                    type: string
                                  token:
                                    description: The key of a bearer token.
                                    type: string
                                  username:
                                    description: The key of a user's name, for basic authentication.
                                    type: string
                                  password:
                                    description: The key of that user's password.
                                    type: string
                                  headers:
                                    description: Headers, each with the key of its value.
                                    type: object
                                    additionalProperties:
                                      type: string
                                  ca:
                                    description: >-
                                      The key of the certificate authorities to trust, as PEM, in place of the public
                                      ones.
                                    type: string
                                required:
                                - name
                              maxLatency:
                                description: "For http, tcp and grpc: a slower answer fails."
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                              interval:
                                description: "Time between readings. Default: 5s."
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                              timeout:
                                description: "Up to 10s. Default: 3s."
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                              failureThreshold:
                                description: "Failed readings in a row that count as a breach. Default: 1."
                                type: integer
                                minimum: 1
                                maximum: 1000
                              recoverWithin:
                                description: >-
                                  It may fail for this long after the faults have ended, and must hold by then.
                                  Up to 1h.
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                              mayFailDuringFault:
                                description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                                type: boolean
                            x-kubernetes-validations:
                            - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                              message: give one of http, prometheus, tcp, grpc, workload
                            required:
                            - name
                          maxItems: 8
                        watch:
                          description: "How long the checks go on after the fault. Default: 1m after one that acts once."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        once:
                          description: >-
                            Of all the runs that ever have this key in this namespace, only the first can
                            start.
                          type: string
                          minLength: 1
                          maxLength: 128
                        exclusionGroup:
                          description: >-
                            Of the runs in the cluster that name one group, one is active and the others
                            wait.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                      required:
                      - selector
                      - fault
                      x-kubernetes-validations:
                      - rule: has(self.count) == (has(self.mode) && self.mode == 'count')
                        message: mode count and count go together
                      - rule: has(self.percent) == (has(self.mode) && self.mode in ['percent', 'upToPercent'])
                        message: the modes percent and upToPercent and percent go together
                    task:
                      description: A pod that runs at most once.
                      type: object
                      properties:
                        container:
                          description: A Kubernetes container.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        labels:
                          description: Labels for the pod.
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          description: Annotations for the pod.
                          type: object
                          additionalProperties:
                            type: string
                        nodeSelector:
                          description: As in a pod.
                          type: object
                          additionalProperties:
                            type: string
                        tolerations:
                          description: As in a pod.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 32
                        affinity:
                          description: As in a pod.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        volumes:
                          description: Kubernetes volumes.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 32
                        serviceAccountName:
                          description: "Runs as this account, with its token. Default: no token."
                          type: string
                        securityContext:
                          description: The pod's security context.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        imagePullSecrets:
                          description: As in a pod.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 8
                      required:
                      - container
                    conditionalBranches:
                      description: "After a Task: every branch whose expression is true runs."
                      type: array
                      items:
                        type: object
                        properties:
                          target:
                            description: The template to run.
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          expression:
                            description: "CEL over stdout (trimmed) and exitCode. Default: true."
                            type: string
                        required:
                        - target
                      maxItems: 32
                    check:
                      description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                      type: object
                      properties:
                        name:
                          description: What the status calls it.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        http:
                          description: An HTTP request.
                          type: object
                          properties:
                            url:
                              description: The URL. Redirects are not followed.
                              type: string
                            method:
                              description: "Default: GET."
                              type: string
                              enum:
                              - GET
                              - HEAD
                              - POST
                            headers:
                              description: Request headers.
                              type: object
                              additionalProperties:
                                type: string
                            body:
                              description: The request's body.
                              type: string
                            status:
                              description: "The code, or range of codes, that passes. Default: 200-299."
                              x-kubernetes-int-or-string: true
                            bodyMatches:
                              description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                              type: string
                          required:
                          - url
                        prometheus:
                          description: A Prometheus query with a threshold.
                          type: object
                          properties:
                            url:
                              description: The server, such as http://prometheus:9090.
                              type: string
                            query:
                              description: An instant query. Every sample must be within the bounds, and there must be one.
                              type: string
                            headers:
                              description: Request headers, such as X-Scope-OrgID.
                              type: object
                              additionalProperties:
                                type: string
                            min:
                              description: The least value that passes.
                              type: number
                            max:
                              description: The greatest value that passes.
                              type: number
                          required:
                          - url
                          - query
                        tcp:
                          description: A TCP connection.
                          type: object
                          properties:
                            address:
                              description: Such as db:5432.
                              type: string
                          required:
                          - address
                        grpc:
                          description: A call to the gRPC health service.
                          type: object
                          properties:
                            address:
                              description: Such as checkout:9000.
                              type: string
                            service:
                              description: "The service to ask about. Default: the whole server."
                              type: string
                            tls:
                              description: Use TLS. A secret with a ca implies it.
                              type: boolean
                          required:
                          - address
                        workload:
                          description: A workload that must be available.
                          type: object
                          properties:
                            kind:
                              description: "Default: Deployment."
                              type: string
                              enum:
                              - Deployment
                              - StatefulSet
                              - DaemonSet
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: "Default: the run's own. Others need a drill namespace."
                              type: string
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                            minAvailable:
                              description: "The fewest available pods that pass. Default: all that it asks for."
                              type: integer
                              minimum: 1
                          required:
                          - name
                        secret:
                          description: >-
                            A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                            other field names one of its keys.
                          type: object
                          properties:
                            name:
                              description: The Secret.
                              type: string
                            token:
                              description: The key of a bearer token.
                              type: string
                            username:
                              description: The key of a user's name, for basic authentication.
                              type: string
                            password:
                              description: The key of that user's password.
                              type: string
                            headers:
                              description: Headers, each with the key of its value.
                              type: object
                              additionalProperties:
                                type: string
                            ca:
                              description: >-
                                The key of the certificate authorities to trust, as PEM, in place of the public
                                ones.
                              type: string
                          required:
                          - name
                        maxLatency:
                          description: "For http, tcp and grpc: a slower answer fails."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        interval:
                          description: "Time between readings. Default: 5s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        timeout:
                          description: "Up to 10s. Default: 3s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        failureThreshold:
                          description: "Failed readings in a row that count as a breach. Default: 1."
                          type: integer
                          minimum: 1
                          maximum: 1000
                        recoverWithin:
                          description: >-
                            It may fail for this long after the faults have ended, and must hold by then.
                            Up to 1h.
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        mayFailDuringFault:
                          description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                          type: boolean
                      x-kubernetes-validations:
                      - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                        message: give one of http, prometheus, tcp, grpc, workload
                    http:
                      description: A request that is sent at most once.
                      type: object
                      properties:
                        url:
                          description: The URL. Redirects are not followed.
                          type: string
                        urlKey:
                          description: "In place of url: the key of the secret that holds it, as for a chat's webhook."
                          type: string
                        method:
                          description: "Default: POST."
                          type: string
                          enum:
                          - POST
                          - PUT
                          - PATCH
                          - DELETE
                          - GET
                        headers:
                          description: Request headers.
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          description: The body, as text. It may hold a Task's variables, such as $(FAULTD_VERDICT).
                          type: string
                        json:
                          description: The body, as JSON. Its strings may hold those variables.
                          x-kubernetes-preserve-unknown-fields: true
                        status:
                          description: "The code, or range of codes, that passes. Default: 200-299."
                          x-kubernetes-int-or-string: true
                        timeout:
                          description: "Up to 1m. Default: 10s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        secret:
                          description: >-
                            A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                            other field names one of its keys.
                          type: object
                          properties:
                            name:
                              description: The Secret.
                              type: string
                            token:
                              description: The key of a bearer token.
                              type: string
                            username:
                              description: The key of a user's name, for basic authentication.
                              type: string
                            password:
                              description: The key of that user's password.
                              type: string
                            headers:
                              description: Headers, each with the key of its value.
                              type: object
                              additionalProperties:
                                type: string
                            ca:
                              description: >-
                                The key of the certificate authorities to trust, as PEM, in place of the public
                                ones.
                              type: string
                          required:
                          - name
                      x-kubernetes-validations:
                      - rule: "(has(self.url) ? 1 : 0) + (has(self.urlKey) ? 1 : 0) == 1"
                        message: give one of url, urlKey
                    silence:
                      description: A silence that is lifted when the workflow ends.
                      type: object
                      properties:
                        url:
                          description: Alertmanager, such as http://alertmanager:9093.
                          type: string
                        matchers:
                          description: The alerts to silence. All must match.
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                description: The label.
                                type: string
                              value:
                                description: Its value.
                                type: string
                              isRegex:
                                description: The value is a regular expression.
                                type: boolean
                              isEqual:
                                description: "If false, alerts with any other value match. Default: true."
                                type: boolean
                            required:
                            - name
                            - value
                          minItems: 1
                          maxItems: 32
                        duration:
                          description: It expires after this long, even if nobody lifts it.
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        comment:
                          description: What Alertmanager shows with it.
                          type: string
                        headers:
                          description: Request headers.
                          type: object
                          additionalProperties:
                            type: string
                        secret:
                          description: >-
                            A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                            other field names one of its keys.
                          type: object
                          properties:
                            name:
                              description: The Secret.
                              type: string
                            token:
                              description: The key of a bearer token.
                              type: string
                            username:
                              description: The key of a user's name, for basic authentication.
                              type: string
                            password:
                              description: The key of that user's password.
                              type: string
                            headers:
                              description: Headers, each with the key of its value.
                              type: object
                              additionalProperties:
                                type: string
                            ca:
                              description: >-
                                The key of the certificate authorities to trust, as PEM, in place of the public
                                ones.
                              type: string
                          required:
                          - name
                      required:
                      - url
                      - matchers
                      - duration
                    schedule:
                      description: When a Schedule step runs its child.
                      type: object
                      properties:
                        schedule:
                          description: Five cron fields, or @every 10s, which counts from the step's start.
                          type: string
                        timeZone:
                          description: "Such as Europe/Berlin. Default: UTC."
                          type: string
                        concurrencyPolicy:
                          description: "Whether a tick runs while an earlier run is unfinished. Default: Forbid."
                          type: string
                          enum:
                          - Forbid
                          - Allow
                      required:
                      - schedule
                    continuous:
                      description: "For Check: keep reading until the deadline. Default: end at the first pass."
                      type: boolean
                    idempotent:
                      description: "For a Task or an Http under finally: it may be tried again, three more times."
                      type: boolean
                    continueOnFailure:
                      description: This step's failure does not fail its parent.
                      type: boolean
                  required:
                  - name
                  - templateType
                  x-kubernetes-validations:
                  - rule: has(self.experiment) == (self.templateType == 'Experiment')
                    message: templateType Experiment and experiment go together
                  - rule: has(self.task) == (self.templateType == 'Task')
                    message: templateType Task and task go together
                  - rule: has(self.check) == (self.templateType == 'Check')
                    message: templateType Check and check go together
                  - rule: has(self.http) == (self.templateType == 'Http')
                    message: templateType Http and http go together
                  - rule: has(self.silence) == (self.templateType == 'Silence')
                    message: templateType Silence and silence go together
                  - rule: has(self.schedule) == (self.templateType == 'Schedule')
                    message: templateType Schedule and schedule go together
                description: The steps.
                maxItems: 200
              finally:
                type: array
                items:
                  type: string
                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                description: >-
                  Templates that run in turn after the faults are recovered, however the workflow
                  ends.
                maxItems: 32
              checks:
                type: array
                items:
                  description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                  type: object
                  properties:
                    name:
                      description: What the status calls it.
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    http:
                      description: An HTTP request.
                      type: object
                      properties:
                        url:
                          description: The URL. Redirects are not followed.
                          type: string
                        method:
                          description: "Default: GET."
                          type: string
                          enum:
                          - GET
                          - HEAD
                          - POST
                        headers:
                          description: Request headers.
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          description: The request's body.
                          type: string
                        status:
                          description: "The code, or range of codes, that passes. Default: 200-299."
                          x-kubernetes-int-or-string: true
                        bodyMatches:
                          description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                          type: string
                      required:
                      - url
                    prometheus:
                      description: A Prometheus query with a threshold.
                      type: object
                      properties:
                        url:
                          description: The server, such as http://prometheus:9090.
                          type: string
                        query:
                          description: An instant query. Every sample must be within the bounds, and there must be one.
                          type: string
                        headers:
                          description: Request headers, such as X-Scope-OrgID.
                          type: object
                          additionalProperties:
                            type: string
                        min:
                          description: The least value that passes.
                          type: number
                        max:
                          description: The greatest value that passes.
                          type: number
                      required:
                      - url
                      - query
                    tcp:
                      description: A TCP connection.
                      type: object
                      properties:
                        address:
                          description: Such as db:5432.
                          type: string
                      required:
                      - address
                    grpc:
                      description: A call to the gRPC health service.
                      type: object
                      properties:
                        address:
                          description: Such as checkout:9000.
                          type: string
                        service:
                          description: "The service to ask about. Default: the whole server."
                          type: string
                        tls:
                          description: Use TLS. A secret with a ca implies it.
                          type: boolean
                      required:
                      - address
                    workload:
                      description: A workload that must be available.
                      type: object
                      properties:
                        kind:
                          description: "Default: Deployment."
                          type: string
                          enum:
                          - Deployment
                          - StatefulSet
                          - DaemonSet
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: "Default: the run's own. Others need a drill namespace."
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        minAvailable:
                          description: "The fewest available pods that pass. Default: all that it asks for."
                          type: integer
                          minimum: 1
                      required:
                      - name
                    secret:
                      description: >-
                        A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                        other field names one of its keys.
                      type: object
                      properties:
                        name:
                          description: The Secret.
                          type: string
                        token:
                          description: The key of a bearer token.
                          type: string
                        username:
                          description: The key of a user's name, for basic authentication.
                          type: string
                        password:
                          description: The key of that user's password.
                          type: string
                        headers:
                          description: Headers, each with the key of its value.
                          type: object
                          additionalProperties:
                            type: string
                        ca:
                          description: >-
                            The key of the certificate authorities to trust, as PEM, in place of the public
                            ones.
                          type: string
                      required:
                      - name
                    maxLatency:
                      description: "For http, tcp and grpc: a slower answer fails."
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    interval:
                      description: "Time between readings. Default: 5s."
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    timeout:
                      description: "Up to 10s. Default: 3s."
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    failureThreshold:
                      description: "Failed readings in a row that count as a breach. Default: 1."
                      type: integer
                      minimum: 1
                      maximum: 1000
                    recoverWithin:
                      description: >-
                        It may fail for this long after the faults have ended, and must hold by then.
                        Up to 1h.
                      type: string
                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    mayFailDuringFault:
                      description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                      type: boolean
                  x-kubernetes-validations:
                  - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                    message: give one of http, prometheus, tcp, grpc, workload
                  required:
                  - name
                description: Read before, during and after the steps. A breach aborts it.
                maxItems: 8
              watch:
                type: string
                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                description: "How long the checks go on after the last fault. Default: 1m after one that acts once."
              startBy:
                type: string
                description: It does not start after this time, so a restored manifest cannot run late.
                format: date-time
              once:
                type: string
                description: >-
                  Of all the runs that ever have this key in this namespace, only the first can
                  start.
                minLength: 1
                maxLength: 128
              exclusionGroup:
                type: string
                description: >-
                  Of the runs in the cluster that name one group, one is active and the others
                  wait.
                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
            description: A tree of steps, each of which runs at most once.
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
              verdict:
                type: string
                description: "Once it has finished: Passed, Failed (a check was breached) or Inconclusive."
              reasons:
                x-kubernetes-preserve-unknown-fields: true
                description: Why it has not passed.
              checks:
                x-kubernetes-preserve-unknown-fields: true
                description: Each check's latest reading, and a series of them.
              conditions:
                x-kubernetes-preserve-unknown-fields: true
                description: >-
                  Finished, Succeeded, Passed and Fenced. An Experiment adds Injected,
                  PartiallyInjected and NoPacketsMatched; a Workflow adds FinallyFailed.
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
    - name: Verdict
      type: string
      jsonPath: .status.lastVerdict
    - name: Valid
      type: string
      jsonPath: .status.conditions[?(@.type=="Valid")].status
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Valid")].message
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
            properties:
              schedule:
                type: string
                description: Five cron fields, @daily and the like, or @every 1h.
              timeZone:
                type: string
                description: "Such as Europe/Berlin. Default: UTC."
              concurrencyPolicy:
                type: string
                enum:
                - Forbid
                - Allow
                description: "Whether a tick runs while an earlier run is unfinished. Default: Forbid."
              startingDeadlineSeconds:
                type: integer
                minimum: 1
                description: "A run that cannot start this soon after its tick is skipped. Default: 60."
                maximum: 86400
              suspend:
                type: boolean
                description: Skip ticks while true.
              historyLimit:
                type: integer
                minimum: 0
                description: "Finished runs to keep. Default: 30."
                maximum: 100
              passWithin:
                type: string
                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                description: "Alert when no run has passed for this long. Default: three ticks, and at least 24h."
              experiment:
                type: object
                properties:
                  selector:
                    type: object
                    properties:
                      pods:
                        type: object
                        properties:
                          namespaces:
                            type: array
                            items:
                              type: string
                            description: "Default: the resource's own. Others need a drill namespace."
                            minItems: 1
                            maxItems: 5000
                          labels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that a pod must all have.
                          expressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  description: The label.
                                  type: string
                                operator:
                                  description: The test.
                                  type: string
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                values:
                                  description: For In and NotIn.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                              required:
                              - key
                              - operator
                            description: Requirements on labels, which must all hold.
                            maxItems: 32
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                            description: Annotations that a pod must all have.
                          fields:
                            type: object
                            additionalProperties:
                              type: string
                            description: Values of a pod's fields, as in kubectl's --field-selector.
                          containerIds:
                            type: array
                            items:
                              type: string
                            description: >-
                              Only the pods of the containers whose IDs start so. The fault hits those
                              containers.
                            minItems: 1
                            maxItems: 5000
                          names:
                            type: array
                            items:
                              type: string
                            description: Pods by name, or by namespace/name.
                            minItems: 1
                            maxItems: 5000
                          nodes:
                            type: array
                            items:
                              type: string
                            description: Only pods on these nodes.
                            minItems: 1
                            maxItems: 5000
                          nodeLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Only pods on nodes with these labels.
                          zones:
                            type: array
                            items:
                              type: string
                            description: Only pods in these zones (topology.kubernetes.io/zone).
                            minItems: 1
                            maxItems: 5000
                        description: Running pods. Different fields must all match.
                      nodes:
                        type: object
                        properties:
                          labels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that a node must all have.
                          expressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  description: The label.
                                  type: string
                                operator:
                                  description: The test.
                                  type: string
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                values:
                                  description: For In and NotIn.
                                  type: array
                                  items:
                                    type: string
                                  minItems: 1
                                  maxItems: 5000
                              required:
                              - key
                              - operator
                            description: Requirements on labels, which must all hold.
                            maxItems: 32
                          names:
                            type: array
                            items:
                              type: string
                            description: Nodes by name.
                            minItems: 1
                            maxItems: 5000
                          zones:
                            type: array
                            items:
                              type: string
                            description: Only nodes in these zones.
                            minItems: 1
                            maxItems: 5000
                        description: Nodes. Needs a drill namespace that may target them.
                      cloud:
                        type: object
                        properties:
                          provider:
                            type: string
                            description: aws or aliyun.
                          region:
                            type: string
                            description: Such as us-east-1.
                          ids:
                            type: array
                            items:
                              type: string
                            description: Resources by ID. An instance stands for its disks, interfaces or addresses too.
                            minItems: 1
                            maxItems: 1000
                          tags:
                            type: object
                            additionalProperties:
                              type: string
                            description: Tags that a resource must all have.
                        required:
                        - provider
                        - region
                        description: A cloud's resources, for a cloud fault.
                    minProperties: 1
                    maxProperties: 1
                    description: "The candidates: pods, nodes, or a cloud's resources."
                  mode:
                    type: string
                    enum:
                    - one
                    - all
                    - count
                    - percent
                    - upToPercent
                    description: "How many candidates become victims. Default: one."
                  count:
                    type: integer
                    minimum: 1
                    description: For mode count.
                    maximum: 5000
                  percent:
                    type: integer
                    minimum: 1
                    description: For the modes percent and upToPercent.
                    maximum: 100
                  rounding:
                    type: string
                    enum:
                    - up
                    - nearest
                    - down
                    description: "How a percent becomes a number of victims. Default: up."
                  inOrder:
                    type: boolean
                    description: "Take the first candidates by name. Default: draw at random."
                  maxVictims:
                    type: integer
                    minimum: 1
                    description: A cap on the victims, whatever the mode.
                    maximum: 5000
                  respectDisruptionBudgets:
                    type: boolean
                    description: Take no more victims than their PodDisruptionBudgets allow.
                  includeNewPods:
                    type: boolean
                    description: "With mode all: pods that match later join until the deadline."
                  container:
                    type: string
                    description: "For a fault on a container. Default: the pod's default container, or its first that is no mesh's proxy."
                  follow:
                    type: boolean
                    description: Apply the fault again to a container's successor.
                  fault:
                    type: object
                    minProperties: 1
                    maxProperties: 1
                    properties:
                      network:
                        type: object
                        properties:
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Time added to each packet, up to 1m. Default: none."
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Variation of the delay, up to 2s. No packet is early. Default: none."
                          correlation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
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
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of packets lost at random, 0 to 100. Default: 0."
                          burst-loss:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as burstLoss.
                          burstLoss:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                          burst-length:
                            type: integer
                            minimum: 0.0
                            maximum: 100000.0
                            description: The same as burstLength.
                          burstLength:
                            type: integer
                            minimum: 0.0
                            maximum: 100000.0
                            description: Mean number of packets in a burst of losses, 1 to 100000.
                          duplicate:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of packets sent twice, 0 to 100. Default: 0."
                          corrupt:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                          reorder:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                          reorder-gap:
                            type: integer
                            minimum: 0.0
                            maximum: 100000.0
                            description: The same as reorderGap.
                          reorderGap:
                            type: integer
                            minimum: 0.0
                            maximum: 100000.0
                            description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                          reorder-correlation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as reorderCorrelation.
                          reorderCorrelation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                          rate:
                            type: string
                            description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                          partition:
                            type: boolean
                            description: "Drop every matching packet, silently. Default: false."
                          seed:
                            type: integer
                            minimum: 1.0
                            description: "Makes the random choices repeatable, on Linux 6.6 and later; 1 or more. Default: a random seed."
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
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as lossCorrelation.
                          lossCorrelation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                          duplicate-correlation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as duplicateCorrelation.
                          duplicateCorrelation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                          corrupt-correlation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as corruptCorrelation.
                          corruptCorrelation:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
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
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: >-
                              Hold the target's total use at this share of its limit, 1 to 100. The load
                              yields to the workload.
                          cpus:
                            x-kubernetes-int-or-string: true
                            description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                          ramp:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                          threads:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                            description: "Threads to share the load, 1 to 1024. With them, a container's cores may outnumber its CPUs, and its percentage is of at most this many cores. Default: as few as carry the load."
                        description: Load the CPU from inside the target's cgroup.
                      memory:
                        type: object
                        properties:
                          size:
                            type: string
                            description: Bytes to add, 1Mi or more.
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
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
                          count-cache:
                            type: boolean
                            description: The same as countCache.
                          countCache:
                            type: boolean
                            description: "Count the page cache as in use, as cache mode does. Default: false."
                        description: Take up memory from inside the target's cgroup.
                      disk-fill:
                        type: object
                        properties:
                          path:
                            type: string
                          size:
                            type: string
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          leave:
                            type: string
                          inodes:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          allow-eviction:
                            type: boolean
                          allowEviction:
                            type: boolean
                          up-to:
                            type: boolean
                          upTo:
                            type: boolean
                          unlinked:
                            type: boolean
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
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: Fill until df shows this share in use, 1 to 100.
                          leave:
                            type: string
                            description: Fill until df shows this many bytes available.
                          inodes:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                          allow-eviction:
                            type: boolean
                            description: The same as allowEviction.
                          allowEviction:
                            type: boolean
                            description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                          up-to:
                            type: boolean
                            description: The same as upTo.
                          upTo:
                            type: boolean
                            description: "If the size does not fit, take all that does. Default: false."
                          unlinked:
                            type: boolean
                            description: "Hold the space in a deleted file, which df counts and du cannot find. Default: only on a volume."
                        description: Use up the space or the inodes of a filesystem.
                      container-kill:
                        type: object
                        properties:
                          grace:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: The same as containerKill.
                      containerKill:
                        type: object
                        properties:
                          grace:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                        description: Stop a container through its runtime, once.
                      pod-kill:
                        type: object
                        properties:
                          grace:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        description: The same as podKill.
                      podKill:
                        type: object
                        properties:
                          grace:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                        description: Stop a pod's containers and its sandbox through the runtime, once.
                      port-hold:
                        type: object
                        properties:
                          port:
                            x-kubernetes-preserve-unknown-fields: true
                          ports:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                          protocol:
                            x-kubernetes-preserve-unknown-fields: true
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
                          read:
                            type: boolean
                          write:
                            type: boolean
                          block:
                            type: string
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
                            minimum: 2.0
                            maximum: 1000000000.0
                            description: The same as readIops.
                          readIops:
                            type: integer
                            minimum: 2.0
                            maximum: 1000000000.0
                            description: "Reads per second, 2 or more. Default: unchanged."
                          write-iops:
                            type: integer
                            minimum: 2.0
                            maximum: 1000000000.0
                            description: The same as writeIops.
                          writeIops:
                            type: integer
                            minimum: 2.0
                            maximum: 1000000000.0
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
                            minimum: 1.0
                            maximum: 16000.0
                        description: The same as pidExhaust.
                      pidExhaust:
                        type: object
                        properties:
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 16000.0
                            description: "Take only this many PIDs, 1 to 16000. The target then needs no limit. Default: all that are left."
                        description: Use up the target's limit on processes and threads.
                      process-kill:
                        type: object
                        properties:
                          processes:
                            type: object
                            properties:
                              name:
                                x-kubernetes-preserve-unknown-fields: true
                              names:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                              command-line:
                                x-kubernetes-preserve-unknown-fields: true
                              commandLines:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                              process-id:
                                x-kubernetes-preserve-unknown-fields: true
                              processIds:
                                type: array
                                maxItems: 1024
                                items:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 4194304.0
                              listening-port:
                                x-kubernetes-preserve-unknown-fields: true
                              listeningPorts:
                                type: array
                                maxItems: 64
                                items:
                                  x-kubernetes-int-or-string: true
                              exclude:
                                x-kubernetes-preserve-unknown-fields: true
                              exclusions:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1024.0
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 1.0
                              maximum: 4194304.0
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                          signal:
                            x-kubernetes-int-or-string: true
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
                                  minimum: 1.0
                                  maximum: 4194304.0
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
                                minimum: 1.0
                                maximum: 1024.0
                                description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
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
                              minimum: 1.0
                              maximum: 4194304.0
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
                            minimum: 1.0
                            maximum: 1024.0
                            description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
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
                              names:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                              command-line:
                                x-kubernetes-preserve-unknown-fields: true
                              commandLines:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                              process-id:
                                x-kubernetes-preserve-unknown-fields: true
                              processIds:
                                type: array
                                maxItems: 1024
                                items:
                                  type: integer
                                  minimum: 1.0
                                  maximum: 4194304.0
                              listening-port:
                                x-kubernetes-preserve-unknown-fields: true
                              listeningPorts:
                                type: array
                                maxItems: 64
                                items:
                                  x-kubernetes-int-or-string: true
                              exclude:
                                x-kubernetes-preserve-unknown-fields: true
                              exclusions:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1024.0
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                          names:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          command-line:
                            x-kubernetes-preserve-unknown-fields: true
                          commandLines:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          process-id:
                            x-kubernetes-preserve-unknown-fields: true
                          processIds:
                            type: array
                            maxItems: 1024
                            items:
                              type: integer
                              minimum: 1.0
                              maximum: 4194304.0
                          listening-port:
                            x-kubernetes-preserve-unknown-fields: true
                          listeningPorts:
                            type: array
                            maxItems: 64
                            items:
                              x-kubernetes-int-or-string: true
                          exclude:
                            x-kubernetes-preserve-unknown-fields: true
                          exclusions:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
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
                                  minimum: 1.0
                                  maximum: 4194304.0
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
                                minimum: 1.0
                                maximum: 1024.0
                                description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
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
                              minimum: 1.0
                              maximum: 4194304.0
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
                            minimum: 1.0
                            maximum: 1024.0
                            description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                        description: Stop chosen processes of the target, and continue them at the end.
                      reset:
                        type: object
                        properties:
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
                            description: "Which connections: those that any matcher matches, up to 32. Default: all."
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
                          direction:
                            type: string
                            enum:
                            - out
                            - in
                            - both
                            description: "In is connections to the target's listening ports, and out is those that it opens. Default: both."
                          once:
                            type: boolean
                            description: "Reset the connections that are open now, and take no duration. Default: false."
                          include-node-traffic:
                            type: boolean
                            description: The same as includeNodeTraffic.
                          includeNodeTraffic:
                            type: boolean
                            description: "Also reset a pod's connections with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent connections. Default: false."
                        description: Reset TCP connections, idle ones too.
                      dns:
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
                            description: >-
                              Names, with or without a search suffix. * is any text, dots too, and ? is one
                              character.
                          type:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as types.
                          types:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                              enum:
                              - a
                              - ns
                              - cname
                              - soa
                              - ptr
                              - mx
                              - txt
                              - aaaa
                              - srv
                              - naptr
                              - svcb
                              - https
                              - caa
                            description: "Types of record. Default: any, and for an answer A and AAAA."
                          error:
                            type: string
                            enum:
                            - servfail
                            - nxdomain
                            - refused
                            description: Answer with this error.
                          answer:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as answers.
                          answers:
                            type: array
                            maxItems: 8
                            items:
                              type: string
                            description: >-
                              Answer with these addresses, up to 8. A family that has none gets an empty
                              answer.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold each query for this long, up to 1m.
                          drop:
                            type: boolean
                            description: "Give no answer. Default: false."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of the matching queries to act on, 0.001 to 100. Default: 100."
                          except-user:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptUsers.
                          exceptUsers:
                            type: array
                            maxItems: 64
                            items:
                              type: integer
                              minimum: 0.0
                              maximum: 4294967294.0
                            description: >-
                              User IDs, as the node sees them, whose queries are spared. A known sidecar's
                              always are.
                          except-name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptNames.
                          exceptNames:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Names to spare, written as the others are.
                        description: Fail, delay or falsify the answers to DNS queries.
                      http:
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
                            description: "The server's ports or ranges: the target's own for in, and another's for out."
                          direction:
                            type: string
                            enum:
                            - out
                            - in
                            - both
                            description: "In is requests to the target, and out is those that it makes. Default: in."
                          host:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as hosts.
                          hosts:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: "Hosts, with or without a port. * is any text, and ? is one character. Default: any."
                          path:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as paths.
                          paths:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: "Paths, without the query. * is any text, slashes too, and ? is one character. Default: any."
                          method:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as methods.
                          methods:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: "Methods. Default: any."
                          header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as headers.
                          headers:
                            type: object
                            additionalProperties:
                              type: string
                            description: Headers that must all be there, each with exactly this value.
                          status:
                            type: integer
                            minimum: 200.0
                            maximum: 599.0
                            description: Answer with this status, 200 to 599. The server never sees the request.
                          body:
                            type: string
                            description: "The text of that answer, up to 64Ki. Default: none."
                          grpc-status:
                            x-kubernetes-int-or-string: true
                            description: The same as grpcStatus.
                          grpcStatus:
                            x-kubernetes-int-or-string: true
                            description: Answer with this gRPC code, by name or from 1 to 16. Only gRPC calls match then.
                          grpc-message:
                            type: string
                            description: The same as grpcMessage.
                          grpcMessage:
                            type: string
                            description: "The message that goes with that code. Default: injected by faultd."
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Hold each request for this long before anything else is done to it, up to 1h. Default: none."
                          abort:
                            type: boolean
                            description: "Give no answer: reset the connection, or in HTTP/2 the stream. Default: false."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of the matching requests to act on, 0.001 to 100. Default: 100."
                          request:
                            type: object
                            properties:
                              patch:
                                type: object
                                properties:
                                  set-header:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: The same as setHeaders.
                                  setHeaders:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Headers to set, in place of any of that name.
                                  add-header:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: The same as addHeaders.
                                  addHeaders:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Headers to add, beside any of that name.
                                  remove-header:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The same as removeHeaders.
                                  removeHeaders:
                                    type: array
                                    maxItems: 64
                                    items:
                                      type: string
                                    description: Names of headers to remove.
                                  body:
                                    type: string
                                    description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                  merge-json:
                                    type: string
                                    description: The same as mergeJson.
                                  mergeJson:
                                    type: string
                                    description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                description: Its headers and body.
                              set-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as setHeaders.
                              setHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to set, in place of any of that name.
                              add-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as addHeaders.
                              addHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to add, beside any of that name.
                              remove-header:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as removeHeaders.
                              removeHeaders:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Names of headers to remove.
                              body:
                                type: string
                                description: "Text in place of the body, up to 64Ki. Default: unchanged."
                              merge-json:
                                type: string
                                description: The same as mergeJson.
                              mergeJson:
                                type: string
                                description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                              method:
                                type: string
                                description: "Another method. Default: unchanged."
                              path:
                                type: string
                                description: "Another path. The query stays. Default: unchanged."
                              query:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Query parameters to set, in place of any of that name.
                            description: Changes to the request.
                          response:
                            type: object
                            properties:
                              patch:
                                type: object
                                properties:
                                  set-header:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: The same as setHeaders.
                                  setHeaders:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Headers to set, in place of any of that name.
                                  add-header:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: The same as addHeaders.
                                  addHeaders:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Headers to add, beside any of that name.
                                  remove-header:
                                    x-kubernetes-preserve-unknown-fields: true
                                    description: The same as removeHeaders.
                                  removeHeaders:
                                    type: array
                                    maxItems: 64
                                    items:
                                      type: string
                                    description: Names of headers to remove.
                                  body:
                                    type: string
                                    description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                  merge-json:
                                    type: string
                                    description: The same as mergeJson.
                                  mergeJson:
                                    type: string
                                    description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                description: Its headers and body.
                              set-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as setHeaders.
                              setHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to set, in place of any of that name.
                              add-header:
                                type: object
                                additionalProperties:
                                  type: string
                                description: The same as addHeaders.
                              addHeaders:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Headers to add, beside any of that name.
                              remove-header:
                                x-kubernetes-preserve-unknown-fields: true
                                description: The same as removeHeaders.
                              removeHeaders:
                                type: array
                                maxItems: 64
                                items:
                                  type: string
                                description: Names of headers to remove.
                              body:
                                type: string
                                description: "Text in place of the body, up to 64Ki. Default: unchanged."
                              merge-json:
                                type: string
                                description: The same as mergeJson.
                              mergeJson:
                                type: string
                                description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                              status:
                                type: integer
                                minimum: 200.0
                                maximum: 599.0
                                description: "Another status, 200 to 599. Default: unchanged."
                            description: Changes to the response. Its headers also go on an answer that this fault gives.
                          keep-connections:
                            type: boolean
                            description: The same as keepConnections.
                          keepConnections:
                            type: boolean
                            description: "Do not reset the connections that are open already, which then escape the fault. Default: false."
                          include-node-traffic:
                            type: boolean
                            description: The same as includeNodeTraffic.
                          includeNodeTraffic:
                            type: boolean
                            description: "Also take connections from the pod's node, as a NodePort's clients seem to be. Default: false."
                          include-probes:
                            type: boolean
                            description: The same as includeProbes.
                          includeProbes:
                            type: boolean
                            description: "Also act on requests whose user agent is the kubelet's. Default: false."
                          except-user:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as exceptUsers.
                          exceptUsers:
                            type: array
                            maxItems: 64
                            items:
                              type: integer
                              minimum: 0.0
                              maximum: 4294967294.0
                            description: >-
                              User IDs, as the node sees them, whose outbound requests are spared. A known
                              sidecar's always are.
                          after:
                            type: boolean
                            description: "Delay or abort only once the server has answered. Default: false."
                          server-status:
                            type: integer
                            minimum: 100.0
                            maximum: 599.0
                            description: The same as serverStatus.
                          serverStatus:
                            type: integer
                            minimum: 100.0
                            maximum: 599.0
                            description: "Act only if the server answers with this status, 100 to 599. Default: any."
                          server-header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as serverHeaders.
                          serverHeaders:
                            type: object
                            additionalProperties:
                              type: string
                            description: Act only if its answer has all these headers, each with exactly this value.
                        description: Delay, fail or change HTTP and gRPC requests.
                      io:
                        type: object
                        properties:
                          path:
                            type: string
                            description: >-
                              A folder, as the target sees it. All that lies beneath it counts, other volumes
                              too.
                          name:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as names.
                          names:
                            type: array
                            maxItems: 16
                            items:
                              type: string
                            description: "Names of files, without their folder. * is any text, and ? is one character. Default: any."
                          operation:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as operations.
                          operations:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                              enum:
                              - read
                              - write
                              - open
                              - create
                              - fsync
                              - unlink
                              - rename
                              - mkdir
                              - rmdir
                              - stat
                              - setattr
                              - link
                              - symlink
                              - readlink
                            description: "Default: all."
                          error:
                            x-kubernetes-int-or-string: true
                            description: Fail each call with this errno, by name or number.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold each call for this long, up to 1h.
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Share of the matching calls to act on, 0.001 to 100. Default: 100."
                        description: Fail or delay operations on the files in a folder.
                      syscall:
                        type: object
                        properties:
                          call:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as calls.
                          calls:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: System calls, by the kernel's names for them.
                          error:
                            x-kubernetes-int-or-string: true
                            description: Skip each call, and return this errno, by name or number.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold each call for this long before it runs, up to 1h.
                          choice:
                            type: object
                            properties:
                              skip:
                                type: integer
                                minimum: 0.0
                                maximum: 1000000000.0
                                description: "Let this many calls pass first, up to 1e9. Default: 0."
                              step:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                              percent:
                                type: string
                                pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                                description: "Or act on this share of them, 0.001 to 100. Default: 100."
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Act on at most this many, 1 to 1e9. Default: no limit."
                            description: Which calls.
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                          process:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processes.
                          processes:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                          after:
                            type: boolean
                            description: "Hold each call after it has run, and not before. Default: false."
                        description: Fail or delay system calls.
                      clock:
                        type: object
                        properties:
                          offset:
                            type: string
                            pattern: ^[-+]?(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: >-
                              How far to shift it, 1s to 36500d either way. The agent's policy limits a shift
                              forward.
                        description: Shift the wall clock of a container, or of the node.
                      native:
                        type: object
                        properties:
                          function:
                            type: string
                            description: "A function's name: plain, mangled, or demangled with or without its parameters."
                          line:
                            type: string
                            description: A source line, such as cart.cc:33. The file's name may have folders before it.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold the thread there for this long, up to 1h.
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                            description: "Return this without running the function: a whole number, true, false, null or void."
                          set:
                            type: string
                            description: Set a variable there, such as retries=0. It keeps that value after the fault.
                          choice:
                            type: object
                            properties:
                              skip:
                                type: integer
                                minimum: 0.0
                                maximum: 1000000000.0
                                description: "Let this many calls pass first, up to 1e9. Default: 0."
                              step:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                              percent:
                                type: string
                                pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                                description: "Or act on this share of them, 0.001 to 100. Default: 100."
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Act on at most this many, 1 to 1e9. Default: no limit."
                            description: Which calls.
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                          process:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as processes.
                          processes:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                          binary:
                            type: string
                            description: "Look only in the program or library whose file's name starts with this. Default: in all."
                          debug-file:
                            type: string
                            description: The same as debugFile.
                          debugFile:
                            type: string
                            description: "A file in the target with the symbols of a stripped binary. Default: found by its build ID."
                        description: >-
                          Delay a function of a C, C++ or Rust program, make it return a value, or set a
                          variable.
                      jvm-method:
                        type: object
                        properties:
                          class:
                            type: string
                          method:
                            type: string
                          subclasses:
                            type: boolean
                          action:
                            type: object
                            properties:
                              delay:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              jitter:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              throw:
                                type: string
                              throw-declared:
                                type: boolean
                              throwDeclared:
                                type: boolean
                              message:
                                type: string
                              allow-undeclared:
                                type: boolean
                              allowUndeclared:
                                type: boolean
                              return:
                                x-kubernetes-preserve-unknown-fields: true
                              after:
                                type: boolean
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          throw:
                            type: string
                          throw-declared:
                            type: boolean
                          throwDeclared:
                            type: boolean
                          message:
                            type: string
                          allow-undeclared:
                            type: boolean
                          allowUndeclared:
                            type: boolean
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                          after:
                            type: boolean
                          choice:
                            type: object
                            properties:
                              skip:
                                type: integer
                                minimum: 0.0
                                maximum: 1000000000.0
                              step:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                              percent:
                                type: string
                                pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          allow-unloaded:
                            type: boolean
                          allowUnloaded:
                            type: boolean
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                              commandLine:
                                type: string
                              process-id:
                                type: integer
                                minimum: 0.0
                              processId:
                                type: integer
                                minimum: 0.0
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                        description: The same as jvmMethod.
                      jvmMethod:
                        type: object
                        properties:
                          class:
                            type: string
                            description: The class's full name, such as com.shop.Cart or com.shop.Cart$Line.
                          method:
                            type: string
                            description: "Its method: total for every overload, total(int,String) for one, or get* for several."
                          subclasses:
                            type: boolean
                            description: "Also in the classes that extend or implement it. Default: false."
                          action:
                            type: object
                            properties:
                              delay:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                description: Hold the calling thread for this long, up to 1h.
                              jitter:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                              throw:
                                type: string
                                description: Throw this exception, by its class's full name.
                              throw-declared:
                                type: boolean
                                description: The same as throwDeclared.
                              throwDeclared:
                                type: boolean
                                description: "Throw the first exception that the method declares. Default: false."
                              message:
                                type: string
                                description: "The exception's message. Default: \"injected by faultd\"."
                              allow-undeclared:
                                type: boolean
                                description: The same as allowUndeclared.
                              allowUndeclared:
                                type: boolean
                                description: "Throw a checked exception also from a method that does not declare it. Default: false."
                              return:
                                x-kubernetes-preserve-unknown-fields: true
                                description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                              after:
                                type: boolean
                                description: "Act as the method returns, when it has done its work. Default: before it runs."
                            description: What happens to a call.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold the calling thread for this long, up to 1h.
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                          throw:
                            type: string
                            description: Throw this exception, by its class's full name.
                          throw-declared:
                            type: boolean
                            description: The same as throwDeclared.
                          throwDeclared:
                            type: boolean
                            description: "Throw the first exception that the method declares. Default: false."
                          message:
                            type: string
                            description: "The exception's message. Default: \"injected by faultd\"."
                          allow-undeclared:
                            type: boolean
                            description: The same as allowUndeclared.
                          allowUndeclared:
                            type: boolean
                            description: "Throw a checked exception also from a method that does not declare it. Default: false."
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                            description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                          after:
                            type: boolean
                            description: "Act as the method returns, when it has done its work. Default: before it runs."
                          choice:
                            type: object
                            properties:
                              skip:
                                type: integer
                                minimum: 0.0
                                maximum: 1000000000.0
                                description: "Let this many calls pass first, up to 1e9. Default: 0."
                              step:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                              percent:
                                type: string
                                pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                                description: "Or act on this share of them, 0.001 to 100. Default: 100."
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Act on at most this many, 1 to 1e9. Default: no limit."
                            description: Which calls.
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                          allow-unloaded:
                            type: boolean
                            description: The same as allowUnloaded.
                          allowUnloaded:
                            type: boolean
                            description: "Start even if the JVM has not loaded the class yet, and hook it when it does. Default: false."
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                                description: The same as commandLine.
                              commandLine:
                                type: string
                                description: Text in its command line, such as the name of its main class or jar.
                              process-id:
                                type: integer
                                minimum: 0.0
                                description: The same as processId.
                              processId:
                                type: integer
                                minimum: 0.0
                                description: Its PID, as the target sees it.
                            description: Which JVM.
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: Delay a Java method, or make it throw or return.
                      jvm-call:
                        type: object
                        properties:
                          library:
                            type: string
                          match:
                            type: object
                            additionalProperties:
                              type: string
                          matchers:
                            type: object
                            additionalProperties:
                              type: string
                          match-regex:
                            type: object
                            additionalProperties:
                              type: string
                          regexMatchers:
                            type: object
                            additionalProperties:
                              type: string
                          action:
                            type: object
                            properties:
                              delay:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              jitter:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                              throw:
                                type: string
                              throw-declared:
                                type: boolean
                              throwDeclared:
                                type: boolean
                              message:
                                type: string
                              allow-undeclared:
                                type: boolean
                              allowUndeclared:
                                type: boolean
                              return:
                                x-kubernetes-preserve-unknown-fields: true
                              after:
                                type: boolean
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          throw:
                            type: string
                          throw-declared:
                            type: boolean
                          throwDeclared:
                            type: boolean
                          message:
                            type: string
                          allow-undeclared:
                            type: boolean
                          allowUndeclared:
                            type: boolean
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                          after:
                            type: boolean
                          choice:
                            type: object
                            properties:
                              skip:
                                type: integer
                                minimum: 0.0
                                maximum: 1000000000.0
                              step:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                              percent:
                                type: string
                                pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          allow-unloaded:
                            type: boolean
                          allowUnloaded:
                            type: boolean
                          exhaust:
                            type: boolean
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                              commandLine:
                                type: string
                              process-id:
                                type: integer
                                minimum: 0.0
                              processId:
                                type: integer
                                minimum: 0.0
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                        description: The same as jvmCall.
                      jvmCall:
                        type: object
                        properties:
                          library:
                            type: string
                            description: >-
                              One of servlet, jdbc, pool, http, grpc, rabbitmq, mongodb, zookeeper, log,
                              dubbo, jedis, lettuce, redisson, kafka and rocketmq.
                          match:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as matchers.
                          matchers:
                            type: object
                            additionalProperties:
                              type: string
                            description: "What a call must be like, by the library's matchers. Case is ignored, * is any text, and | parts alternatives. Default: any call."
                          match-regex:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as regexMatchers.
                          regexMatchers:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same, with a regular expression of Java's that the whole value must match.
                          action:
                            type: object
                            properties:
                              delay:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                description: Hold the calling thread for this long, up to 1h.
                              jitter:
                                type: string
                                pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                                description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                              throw:
                                type: string
                                description: Throw this exception, by its class's full name.
                              throw-declared:
                                type: boolean
                                description: The same as throwDeclared.
                              throwDeclared:
                                type: boolean
                                description: "Throw the first exception that the method declares. Default: false."
                              message:
                                type: string
                                description: "The exception's message. Default: \"injected by faultd\"."
                              allow-undeclared:
                                type: boolean
                                description: The same as allowUndeclared.
                              allowUndeclared:
                                type: boolean
                                description: "Throw a checked exception also from a method that does not declare it. Default: false."
                              return:
                                x-kubernetes-preserve-unknown-fields: true
                                description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                              after:
                                type: boolean
                                description: "Act as the method returns, when it has done its work. Default: before it runs."
                            description: What happens to a call.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold the calling thread for this long, up to 1h.
                          jitter:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                          throw:
                            type: string
                            description: Throw this exception, by its class's full name.
                          throw-declared:
                            type: boolean
                            description: The same as throwDeclared.
                          throwDeclared:
                            type: boolean
                            description: "Throw the first exception that the method declares. Default: false."
                          message:
                            type: string
                            description: "The exception's message. Default: \"injected by faultd\"."
                          allow-undeclared:
                            type: boolean
                            description: The same as allowUndeclared.
                          allowUndeclared:
                            type: boolean
                            description: "Throw a checked exception also from a method that does not declare it. Default: false."
                          return:
                            x-kubernetes-preserve-unknown-fields: true
                            description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                          after:
                            type: boolean
                            description: "Act as the method returns, when it has done its work. Default: before it runs."
                          choice:
                            type: object
                            properties:
                              skip:
                                type: integer
                                minimum: 0.0
                                maximum: 1000000000.0
                                description: "Let this many calls pass first, up to 1e9. Default: 0."
                              step:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                              percent:
                                type: string
                                pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                                description: "Or act on this share of them, 0.001 to 100. Default: 100."
                              count:
                                type: integer
                                minimum: 1.0
                                maximum: 1000000000.0
                                description: "Act on at most this many, 1 to 1e9. Default: no limit."
                            description: Which calls.
                          skip:
                            type: integer
                            minimum: 0.0
                            maximum: 1000000000.0
                            description: "Let this many calls pass first, up to 1e9. Default: 0."
                          step:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                          percent:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: "Or act on this share of them, 0.001 to 100. Default: 100."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Act on at most this many, 1 to 1e9. Default: no limit."
                          allow-unloaded:
                            type: boolean
                            description: The same as allowUnloaded.
                          allowUnloaded:
                            type: boolean
                            description: "Start even if the JVM has not loaded the library yet, and hook it when it does. Default: false."
                          exhaust:
                            type: boolean
                            description: "For the library pool: borrow all of a pool's connections, from the next call to it on. Default: false."
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                                description: The same as commandLine.
                              commandLine:
                                type: string
                                description: Text in its command line, such as the name of its main class or jar.
                              process-id:
                                type: integer
                                minimum: 0.0
                                description: The same as processId.
                              processId:
                                type: integer
                                minimum: 0.0
                                description: Its PID, as the target sees it.
                            description: Which JVM.
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: >-
                          Do the same to calls of a Java library, such as servlets, JDBC or an HTTP
                          client.
                      jvm-pressure:
                        type: object
                        properties:
                          heap:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          direct-memory:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          directMemory:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          metaspace:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          code-cache:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          codeCache:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          threads:
                            type: integer
                            minimum: 1.0
                            maximum: 100000.0
                          busy-threads:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                          busyThreads:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                          cpu:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                          full-gc:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          fullGc:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                          at-most:
                            type: string
                          atMost:
                            type: string
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                          allow-oom:
                            type: boolean
                          allowOom:
                            type: boolean
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                              commandLine:
                                type: string
                              process-id:
                                type: integer
                                minimum: 0.0
                              processId:
                                type: integer
                                minimum: 0.0
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                        description: The same as jvmPressure.
                      jvmPressure:
                        type: object
                        properties:
                          heap:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: Top the heap up to this share of its limit, 1 to 100.
                          direct-memory:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as directMemory.
                          directMemory:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same for the memory of direct buffers.
                          metaspace:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same for metaspace. If the JVM has no limit on that, give at-most too.
                          code-cache:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same as codeCache.
                          codeCache:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: The same for the code cache.
                          threads:
                            type: integer
                            minimum: 1.0
                            maximum: 100000.0
                            description: Add this many threads that wait, 1 to 100000.
                          busy-threads:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                            description: The same as busyThreads.
                          busyThreads:
                            type: integer
                            minimum: 1.0
                            maximum: 1024.0
                            description: Add this many threads that spin, 1 to 1024.
                          cpu:
                            type: string
                            pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$
                            description: Keep each of the JVM's processors busy for this share of the time, 1 to 100.
                          full-gc:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: The same as fullGc.
                          fullGc:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Collect the whole heap, with this long between two collections, 1ms to 1h.
                          at-most:
                            type: string
                            description: The same as atMost.
                          atMost:
                            type: string
                            description: "For a memory: hold no more than this, 1Mi or more. Default: whatever the share takes."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 1000000000.0
                            description: "Collect at most this many times, 1 to 1e9. Default: no limit."
                          allow-oom:
                            type: boolean
                            description: The same as allowOom.
                          allowOom:
                            type: boolean
                            description: "Let the application meet an OutOfMemoryError. Default: a memory is filled to 90% at most."
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                                description: The same as commandLine.
                              commandLine:
                                type: string
                                description: Text in its command line, such as the name of its main class or jar.
                              process-id:
                                type: integer
                                minimum: 0.0
                                description: The same as processId.
                              processId:
                                type: integer
                                minimum: 0.0
                                description: Its PID, as the target sees it.
                            description: Which JVM.
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: >-
                          Fill a JVM's heap or another of its memories, or load it with threads or
                          collections.
                      jvm-attach:
                        type: object
                        properties:
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                              commandLine:
                                type: string
                              process-id:
                                type: integer
                                minimum: 0.0
                              processId:
                                type: integer
                                minimum: 0.0
                          command-line:
                            type: string
                          commandLine:
                            type: string
                          process-id:
                            type: integer
                            minimum: 0.0
                          processId:
                            type: integer
                            minimum: 0.0
                        description: The same as jvmAttach.
                      jvmAttach:
                        type: object
                        properties:
                          jvm:
                            type: object
                            properties:
                              command-line:
                                type: string
                                description: The same as commandLine.
                              commandLine:
                                type: string
                                description: Text in its command line, such as the name of its main class or jar.
                              process-id:
                                type: integer
                                minimum: 0.0
                                description: The same as processId.
                              processId:
                                type: integer
                                minimum: 0.0
                                description: Its PID, as the target sees it.
                            description: Which JVM.
                          command-line:
                            type: string
                            description: The same as commandLine.
                          commandLine:
                            type: string
                            description: Text in its command line, such as the name of its main class or jar.
                          process-id:
                            type: integer
                            minimum: 0.0
                            description: The same as processId.
                          processId:
                            type: integer
                            minimum: 0.0
                            description: Its PID, as the target sees it.
                        description: Attach to a JVM and change nothing, to see that the other faults could.
                      file:
                        type: object
                        properties:
                          path:
                            type: string
                            description: The file or the folder, as the target sees it.
                          add:
                            type: boolean
                            description: Make it. It must not exist.
                          append:
                            type: string
                            description: Add this line to its end, up to 8Ki.
                          chmod:
                            type: string
                            description: Give it these permissions, in octal, 000 to 777.
                          delete:
                            type: boolean
                            description: Take it away, and bring it back at the end.
                          move-to:
                            type: string
                            description: The same as moveTo.
                          moveTo:
                            type: string
                            description: Move it into this folder.
                          content:
                            type: string
                            description: "The text of the new file, up to 64Ki. Default: none."
                          directory:
                            type: boolean
                            description: "Add a folder, and not a file. Default: false."
                          make-parents:
                            type: boolean
                            description: The same as makeParents.
                          makeParents:
                            type: boolean
                            description: "For add and move-to, also make the folders that are missing. Default: false."
                          count:
                            type: integer
                            minimum: 1.0
                            maximum: 100000.0
                            description: "Append the line this many times, 1 to 100000. Default: 1."
                          every:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "Append again at this interval, 100ms to 24h. Default: only once."
                          expand:
                            type: boolean
                            description: "Fill in each @{DATE:+FORMAT}, in UTC, and each @{RANDOM:A-B} of the line. Default: false."
                        description: Add a file, append to one, change its mode, delete it or move it.
                      script:
                        type: object
                        properties:
                          path:
                            type: string
                            description: The script, as the target sees it.
                          function:
                            type: string
                            description: The name of a function that the script defines.
                          delay:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: Hold each call for this long, 10ms to 1h.
                          exit:
                            type: integer
                            minimum: 0.0
                            maximum: 255.0
                            description: Exit with this status, 0 to 255.
                          message:
                            type: string
                            description: "A line to print before the exit, up to 1Ki. Default: none."
                        description: Delay a function of a shell script, or make it exit.
                      hosts:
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
                            description: Whole names, with no wildcard.
                          answer:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as answers.
                          answers:
                            type: array
                            maxItems: 16
                            items:
                              type: string
                            description: The addresses that each name gets.
                        description: Give names false addresses in the target's /etc/hosts.
                      systemd-stop:
                        type: object
                        properties:
                          unit:
                            type: string
                        description: The same as systemdStop.
                      systemdStop:
                        type: object
                        properties:
                          unit:
                            type: string
                            description: A service, socket, timer or path unit. A name with no type is a service's.
                        description: Stop a unit of the node's systemd, which starts it again at the end.
                      nginx-response:
                        type: object
                        properties:
                          path:
                            x-kubernetes-preserve-unknown-fields: true
                          paths:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                          status:
                            type: integer
                            minimum: 200.0
                            maximum: 599.0
                          body:
                            type: string
                          header:
                            type: object
                            additionalProperties:
                              type: string
                          headers:
                            type: object
                            additionalProperties:
                              type: string
                          server:
                            x-kubernetes-int-or-string: true
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              program:
                                type: string
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                        description: The same as nginxResponse.
                      nginxResponse:
                        type: object
                        properties:
                          path:
                            x-kubernetes-preserve-unknown-fields: true
                            description: The same as paths.
                          paths:
                            type: array
                            maxItems: 64
                            items:
                              type: string
                            description: Paths, without the query. * is any text, slashes too, and ? is one character.
                          status:
                            type: integer
                            minimum: 200.0
                            maximum: 599.0
                            description: The status, 200 to 599.
                          body:
                            type: string
                            description: "The text of the answer, up to 16Ki. Default: none."
                          header:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as headers.
                          headers:
                            type: object
                            additionalProperties:
                              type: string
                            description: "Its headers. Default: a Content-Type of text/plain."
                          server:
                            x-kubernetes-int-or-string: true
                            description: "Only this server block: its number from 0, or one of its names. Default: all."
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: The same as listeningPort.
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                              program:
                                type: string
                                description: "The program that it runs, as the target sees that. Default: any."
                            description: Which nginx.
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Have nginx give a chosen answer on some paths.
                      nginx-config:
                        type: object
                        properties:
                          block:
                            type: string
                          set:
                            type: object
                            additionalProperties:
                              type: string
                          directives:
                            type: object
                            additionalProperties:
                              type: string
                          file:
                            type: string
                          content:
                            type: string
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              program:
                                type: string
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                        description: The same as nginxConfig.
                      nginxConfig:
                        type: object
                        properties:
                          block:
                            type: string
                            description: "Where to set them: global, or a path such as http.server[0].location[/api]."
                          set:
                            type: object
                            additionalProperties:
                              type: string
                            description: The same as directives.
                          directives:
                            type: object
                            additionalProperties:
                              type: string
                            description: >-
                              Directives, each with its value in plain words. Only those that the manual
                              lists are allowed.
                          file:
                            type: string
                            description: >-
                              A file of the target's, to load in place of the whole configuration. The agent
                              must allow that.
                          content:
                            type: string
                            description: Or this text, up to 256Ki.
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: The same as listeningPort.
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                              program:
                                type: string
                                description: "The program that it runs, as the target sees that. Default: any."
                            description: Which nginx.
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Have nginx run with other directives, or with another file.
                      nginx-crash:
                        type: object
                        properties:
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              program:
                                type: string
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                        description: The same as nginxCrash.
                      nginxCrash:
                        type: object
                        properties:
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: The same as listeningPort.
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                              program:
                                type: string
                                description: "The program that it runs, as the target sees that. Default: any."
                            description: Which nginx.
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Kill an nginx master and its workers, and watch for their return.
                      nginx-restart:
                        type: object
                        properties:
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                              program:
                                type: string
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                          program:
                            type: string
                        description: The same as nginxRestart.
                      nginxRestart:
                        type: object
                        properties:
                          nginx:
                            type: object
                            properties:
                              listening-port:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: The same as listeningPort.
                              listeningPort:
                                type: integer
                                minimum: 1.0
                                maximum: 65535.0
                                description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                              program:
                                type: string
                                description: "The program that it runs, as the target sees that. Default: any."
                            description: Which nginx.
                          listening-port:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: The same as listeningPort.
                          listeningPort:
                            type: integer
                            minimum: 1.0
                            maximum: 65535.0
                            description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                          program:
                            type: string
                            description: "The program that it runs, as the target sees that. Default: any."
                        description: Kill an nginx master and its workers once, and wait for their return.
                      noop:
                        type: object
                        properties: {}
                        description: Change nothing, and leave a record.
                      podDelete:
                        type: object
                        properties:
                          grace:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "The grace period. Default: the pod's own."
                        description: Delete the pod through the Kubernetes API, once.
                      pod-delete:
                        type: object
                        properties:
                          grace:
                            type: string
                            pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                            description: "The grace period. Default: the pod's own."
                        description: Delete the pod through the Kubernetes API, once.
                      podFailure:
                        type: object
                        description: Cut the pod off from everything, the kubelet's probes included.
                      pod-failure:
                        type: object
                        description: Cut the pod off from everything, the kubelet's probes included.
                      instanceStop:
                        type: object
                        properties:
                          acceptLoss:
                            type: boolean
                            description: >-
                              Even if that erases its instance store, or gives up its automatic public
                              address.
                        description: Stop a cloud's instance, and start it again.
                      instance-stop:
                        type: object
                        properties:
                          acceptLoss:
                            type: boolean
                            description: >-
                              Even if that erases its instance store, or gives up its automatic public
                              address.
                        description: Stop a cloud's instance, and start it again.
                      instanceReboot:
                        type: object
                        description: Reboot a cloud's instance, once.
                      instance-reboot:
                        type: object
                        description: Reboot a cloud's instance, once.
                      diskDetach:
                        type: object
                        description: Detach a cloud's data disk.
                      disk-detach:
                        type: object
                        description: Detach a cloud's data disk.
                      interfaceDetach:
                        type: object
                        description: Detach a cloud's secondary network interface.
                      interface-detach:
                        type: object
                        description: Detach a cloud's secondary network interface.
                      elasticAddressUnbind:
                        type: object
                        description: Unbind a cloud's elastic address.
                      elastic-address-unbind:
                        type: object
                        description: Unbind a cloud's elastic address.
                      privateAddressUnbind:
                        type: object
                        properties:
                          address:
                            type: string
                            description: The IPv4 address.
                        description: Take a secondary private address off its interface.
                        required:
                        - address
                      private-address-unbind:
                        type: object
                        properties:
                          address:
                            type: string
                            description: The IPv4 address.
                        description: Take a secondary private address off its interface.
                        required:
                        - address
                      securityGroupLeave:
                        type: object
                        properties:
                          group:
                            type: string
                            description: The group's ID.
                        description: Take a network interface out of a security group.
                        required:
                        - group
                      security-group-leave:
                        type: object
                        properties:
                          group:
                            type: string
                            description: The group's ID.
                        description: Take a network interface out of a security group.
                        required:
                        - group
                      nodeCordon:
                        type: object
                        description: Keep new pods off a node.
                      node-cordon:
                        type: object
                        description: Keep new pods off a node.
                      nodeTaint:
                        type: object
                        properties:
                          key:
                            type: string
                            description: "Default: faultd.io/outage."
                          value:
                            type: string
                            description: "Default: none."
                          effect:
                            type: string
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                        description: Taint a node.
                      node-taint:
                        type: object
                        properties:
                          key:
                            type: string
                            description: "Default: faultd.io/outage."
                          value:
                            type: string
                            description: "Default: none."
                          effect:
                            type: string
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                        description: Taint a node.
                      nodeDrain:
                        type: object
                        properties:
                          deleteEmptyDirData:
                            type: boolean
                            description: Also evict pods whose emptyDir volumes would be lost.
                        description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                      node-drain:
                        type: object
                        properties:
                          deleteEmptyDirData:
                            type: boolean
                            description: Also evict pods whose emptyDir volumes would be lost.
                        description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                    description: What to do. Exactly one.
                  also:
                    type: array
                    items:
                      description: One more fault on each victim, for the same time.
                      type: object
                      properties:
                        fault:
                          description: "Written as the spec's fault is. Default: that one."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        container:
                          description: "Default: the spec's container."
                          type: string
                      minProperties: 1
                    description: More faults, or more containers, on the same victims.
                    maxItems: 7
                  peers:
                    type: array
                    items:
                      description: One of pods, service and host.
                      type: object
                      properties:
                        pods:
                          description: Running pods. Different fields must all match.
                          type: object
                          properties:
                            namespaces:
                              description: "Default: the resource's own. Others need a drill namespace."
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                            labels:
                              description: Labels that a pod must all have.
                              type: object
                              additionalProperties:
                                type: string
                            expressions:
                              description: Requirements on labels, which must all hold.
                              type: array
                              items:
                                type: object
                                properties:
                                  key:
                                    description: The label.
                                    type: string
                                  operator:
                                    description: The test.
                                    type: string
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  values:
                                    description: For In and NotIn.
                                    type: array
                                    items:
                                      type: string
                                    minItems: 1
                                    maxItems: 5000
                                required:
                                - key
                                - operator
                              maxItems: 32
                            annotations:
                              description: Annotations that a pod must all have.
                              type: object
                              additionalProperties:
                                type: string
                            fields:
                              description: Values of a pod's fields, as in kubectl's --field-selector.
                              type: object
                              additionalProperties:
                                type: string
                            containerIds:
                              description: >-
                                Only the pods of the containers whose IDs start so. The fault hits those
                                containers.
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                            names:
                              description: Pods by name, or by namespace/name.
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                            nodes:
                              description: Only pods on these nodes.
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                            nodeLabels:
                              description: Only pods on nodes with these labels.
                              type: object
                              additionalProperties:
                                type: string
                            zones:
                              description: Only pods in these zones (topology.kubernetes.io/zone).
                              type: array
                              items:
                                type: string
                              minItems: 1
                              maxItems: 5000
                        count:
                          description: Only this many of the pods, drawn at random.
                          type: integer
                          minimum: 1
                          maximum: 5000
                        percent:
                          description: Only this share of them, rounded up.
                          type: integer
                          minimum: 1
                          maximum: 100
                        service:
                          description: "A Service: name, or namespace/name."
                          type: string
                        host:
                          description: A host name, an address or a CIDR.
                          type: string
                        port:
                          description: Only TCP with this port of the peer's.
                          type: integer
                          minimum: 1
                          maximum: 65535
                        localPort:
                          description: Only TCP with this port of the victim's.
                          type: integer
                          minimum: 1
                          maximum: 65535
                    description: "For network and reset: only traffic with these. Resolved once, and added to the fault's own peers."
                    minItems: 1
                    maxItems: 64
                  oncePerPacket:
                    type: boolean
                    description: "For direction both, where victims are peers too: hit a packet between two only once."
                  duration:
                    type: string
                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: How long a lasting fault lasts, such as 5m.
                  cloudSecret:
                    type: string
                    description: "For a cloud fault: the Secret with its keys, in this namespace. Default: the operator's own."
                  withoutBackstop:
                    type: boolean
                    description: "For an outage: accept that it lasts until an operator is there to end it."
                  startBy:
                    type: string
                    description: It does not start after this time, so a restored manifest cannot run late.
                    format: date-time
                  checks:
                    type: array
                    items:
                      description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                      type: object
                      properties:
                        name:
                          description: What the status calls it.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        http:
                          description: An HTTP request.
                          type: object
                          properties:
                            url:
                              description: The URL. Redirects are not followed.
                              type: string
                            method:
                              description: "Default: GET."
                              type: string
                              enum:
                              - GET
                              - HEAD
                              - POST
                            headers:
                              description: Request headers.
                              type: object
                              additionalProperties:
                                type: string
                            body:
                              description: The request's body.
                              type: string
                            status:
                              description: "The code, or range of codes, that passes. Default: 200-299."
                              x-kubernetes-int-or-string: true
                            bodyMatches:
                              description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                              type: string
                          required:
                          - url
                        prometheus:
                          description: A Prometheus query with a threshold.
                          type: object
                          properties:
                            url:
                              description: The server, such as http://prometheus:9090.
                              type: string
                            query:
                              description: An instant query. Every sample must be within the bounds, and there must be one.
                              type: string
                            headers:
                              description: Request headers, such as X-Scope-OrgID.
                              type: object
                              additionalProperties:
                                type: string
                            min:
                              description: The least value that passes.
                              type: number
                            max:
                              description: The greatest value that passes.
                              type: number
                          required:
                          - url
                          - query
                        tcp:
                          description: A TCP connection.
                          type: object
                          properties:
                            address:
                              description: Such as db:5432.
                              type: string
                          required:
                          - address
                        grpc:
                          description: A call to the gRPC health service.
                          type: object
                          properties:
                            address:
                              description: Such as checkout:9000.
                              type: string
                            service:
                              description: "The service to ask about. Default: the whole server."
                              type: string
                            tls:
                              description: Use TLS. A secret with a ca implies it.
                              type: boolean
                          required:
                          - address
                        workload:
                          description: A workload that must be available.
                          type: object
                          properties:
                            kind:
                              description: "Default: Deployment."
                              type: string
                              enum:
                              - Deployment
                              - StatefulSet
                              - DaemonSet
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: "Default: the run's own. Others need a drill namespace."
                              type: string
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                            minAvailable:
                              description: "The fewest available pods that pass. Default: all that it asks for."
                              type: integer
                              minimum: 1
                          required:
                          - name
                        secret:
                          description: >-
                            A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                            other field names one of its keys.
                          type: object
                          properties:
                            name:
                              description: The Secret.
                              type: string
                            token:
                              description: The key of a bearer token.
                              type: string
                            username:
                              description: The key of a user's name, for basic authentication.
                              type: string
                            password:
                              description: The key of that user's password.
                              type: string
                            headers:
                              description: Headers, each with the key of its value.
                              type: object
                              additionalProperties:
                                type: string
                            ca:
                              description: >-
                                The key of the certificate authorities to trust, as PEM, in place of the public
                                ones.
                              type: string
                          required:
                          - name
                        maxLatency:
                          description: "For http, tcp and grpc: a slower answer fails."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        interval:
                          description: "Time between readings. Default: 5s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        timeout:
                          description: "Up to 10s. Default: 3s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        failureThreshold:
                          description: "Failed readings in a row that count as a breach. Default: 1."
                          type: integer
                          minimum: 1
                          maximum: 1000
                        recoverWithin:
                          description: >-
                            It may fail for this long after the faults have ended, and must hold by then.
                            Up to 1h.
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        mayFailDuringFault:
                          description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                          type: boolean
                      x-kubernetes-validations:
                      - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                        message: give one of http, prometheus, tcp, grpc, workload
                      required:
                      - name
                    description: Read before, during and after the fault. A breach aborts it.
                    maxItems: 8
                  watch:
                    type: string
                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: "How long the checks go on after the fault. Default: 1m after one that acts once."
                  once:
                    type: string
                    description: >-
                      Of all the runs that ever have this key in this namespace, only the first can
                      start.
                    minLength: 1
                    maxLength: 128
                  exclusionGroup:
                    type: string
                    description: >-
                      Of the runs in the cluster that name one group, one is active and the others
                      wait.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                description: One fault on the pods or nodes that a selector picks.
                required:
                - selector
                - fault
                x-kubernetes-validations:
                - rule: has(self.count) == (has(self.mode) && self.mode == 'count')
                  message: mode count and count go together
                - rule: has(self.percent) == (has(self.mode) && self.mode in ['percent', 'upToPercent'])
                  message: the modes percent and upToPercent and percent go together
              workflow:
                type: object
                properties:
                  entry:
                    type: string
                    description: The template to start with.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                  templates:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          description: What other templates call it.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        templateType:
                          description: The kind of step.
                          type: string
                          enum:
                          - Serial
                          - Parallel
                          - Pick
                          - Suspend
                          - Experiment
                          - Task
                          - Check
                          - Http
                          - Silence
                          - Schedule
                        deadline:
                          description: >-
                            When the step is stopped. It is a Suspend's length, and an Experiment's default
                            duration. A Task's default is 1h.
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                        children:
                          description: For Serial, Parallel and Pick. A Schedule has one.
                          type: array
                          items:
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          maxItems: 200
                        parameters:
                          description: Names that stand in its text as $(name). Their values come from the parent.
                          type: array
                          items:
                            type: string
                          maxItems: 16
                        with:
                          description: "For Serial, Parallel and Pick: the children, once for each of these sets of arguments."
                          type: array
                          items:
                            type: object
                            additionalProperties:
                              type: string
                          minItems: 1
                          maxItems: 200
                        repeat:
                          description: Run the step this many times, in turn.
                          type: integer
                          minimum: 1
                          maximum: 200
                        experiment:
                          description: One fault on the pods or nodes that a selector picks.
                          type: object
                          properties:
                            selector:
                              description: "The candidates: pods, nodes, or a cloud's resources."
                              type: object
                              properties:
                                pods:
                                  description: Running pods. Different fields must all match.
                                  type: object
                                  properties:
                                    namespaces:
                                      description: "Default: the resource's own. Others need a drill namespace."
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                    labels:
                                      description: Labels that a pod must all have.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    expressions:
                                      description: Requirements on labels, which must all hold.
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            description: The label.
                                            type: string
                                          operator:
                                            description: The test.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                          values:
                                            description: For In and NotIn.
                                            type: array
                                            items:
                                              type: string
                                            minItems: 1
                                            maxItems: 5000
                                        required:
                                        - key
                                        - operator
                                      maxItems: 32
                                    annotations:
                                      description: Annotations that a pod must all have.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    fields:
                                      description: Values of a pod's fields, as in kubectl's --field-selector.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    containerIds:
                                      description: >-
                                        Only the pods of the containers whose IDs start so. The fault hits those
                                        containers.
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                    names:
                                      description: Pods by name, or by namespace/name.
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                    nodes:
                                      description: Only pods on these nodes.
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                    nodeLabels:
                                      description: Only pods on nodes with these labels.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    zones:
                                      description: Only pods in these zones (topology.kubernetes.io/zone).
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                nodes:
                                  description: Nodes. Needs a drill namespace that may target them.
                                  type: object
                                  properties:
                                    labels:
                                      description: Labels that a node must all have.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    expressions:
                                      description: Requirements on labels, which must all hold.
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            description: The label.
                                            type: string
                                          operator:
                                            description: The test.
                                            type: string
                                            enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                          values:
                                            description: For In and NotIn.
                                            type: array
                                            items:
                                              type: string
                                            minItems: 1
                                            maxItems: 5000
                                        required:
                                        - key
                                        - operator
                                      maxItems: 32
                                    names:
                                      description: Nodes by name.
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                    zones:
                                      description: Only nodes in these zones.
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 5000
                                cloud:
                                  description: A cloud's resources, for a cloud fault.
                                  type: object
                                  properties:
                                    provider:
                                      description: aws or aliyun.
                                      type: string
                                    region:
                                      description: Such as us-east-1.
                                      type: string
                                    ids:
                                      description: Resources by ID. An instance stands for its disks, interfaces or addresses too.
                                      type: array
                                      items:
                                        type: string
                                      minItems: 1
                                      maxItems: 1000
                                    tags:
                                      description: Tags that a resource must all have.
                                      type: object
                                      additionalProperties:
                                        type: string
                                  required:
                                  - provider
                                  - region
                              minProperties: 1
                              maxProperties: 1
                            mode:
                              description: "How many candidates become victims. Default: one."
                              type: string
                              enum:
                              - one
                              - all
                              - count
                              - percent
                              - upToPercent
                            count:
                              description: For mode count.
                              type: integer
                              minimum: 1
                              maximum: 5000
                            percent:
                              description: For the modes percent and upToPercent.
                              type: integer
                              minimum: 1
                              maximum: 100
                            rounding:
                              description: "How a percent becomes a number of victims. Default: up."
                              type: string
                              enum:
                              - up
                              - nearest
                              - down
                            inOrder:
                              description: "Take the first candidates by name. Default: draw at random."
                              type: boolean
                            maxVictims:
                              description: A cap on the victims, whatever the mode.
                              type: integer
                              minimum: 1
                              maximum: 5000
                            respectDisruptionBudgets:
                              description: Take no more victims than their PodDisruptionBudgets allow.
                              type: boolean
                            includeNewPods:
                              description: "With mode all: pods that match later join until the deadline."
                              type: boolean
                            container:
                              description: "For a fault on a container. Default: the pod's default container, or its first that is no mesh's proxy."
                              type: string
                            follow:
                              description: Apply the fault again to a container's successor.
                              type: boolean
                            fault:
                              description: What to do. Exactly one.
                              type: object
                              properties:
                                network:
                                  description: Delay, lose, duplicate, corrupt, reorder, limit or cut network traffic.
                                  type: object
                                  properties:
                                    delay:
                                      description: "Time added to each packet, up to 1m. Default: none."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      description: "Variation of the delay, up to 2s. No packet is early. Default: none."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    correlation:
                                      description: "How much each delay depends on the one before, 0 to 100. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    distribution:
                                      description: "How the jitter is spread. Default: uniform."
                                      type: string
                                      enum:
                                      - uniform
                                      - normal
                                      - pareto
                                    loss:
                                      description: "Share of packets lost at random, 0 to 100. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    burst-loss:
                                      description: The same as burstLoss.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    burstLoss:
                                      description: "Share of packets lost in bursts (Gilbert-Elliott), 0 to 99. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    burst-length:
                                      description: The same as burstLength.
                                      type: integer
                                      minimum: 0.0
                                      maximum: 100000.0
                                    burstLength:
                                      description: Mean number of packets in a burst of losses, 1 to 100000.
                                      type: integer
                                      minimum: 0.0
                                      maximum: 100000.0
                                    duplicate:
                                      description: "Share of packets sent twice, 0 to 100. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    corrupt:
                                      description: "Share of packets with one bit flipped, 0 to 100. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    reorder:
                                      description: "Share of packets that skip the delay and so overtake others, 0 to 100. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    reorder-gap:
                                      description: The same as reorderGap.
                                      type: integer
                                      minimum: 0.0
                                      maximum: 100000.0
                                    reorderGap:
                                      description: "Only every Nth packet may overtake, up to 100000. Default: 1."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 100000.0
                                    reorder-correlation:
                                      description: The same as reorderCorrelation.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    reorderCorrelation:
                                      description: "How much each choice to overtake depends on the one before, 0 to 100. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    rate:
                                      description: "Bits per second, for each interface and direction, 1kbit to 1Tbit. Default: no limit."
                                      type: string
                                    partition:
                                      description: "Drop every matching packet, silently. Default: false."
                                      type: boolean
                                    seed:
                                      description: "Makes the random choices repeatable, on Linux 6.6 and later; 1 or more. Default: a random seed."
                                      type: integer
                                      minimum: 1.0
                                    direction:
                                      description: "Which way. Default: out, and both for a partition."
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    interface:
                                      description: The same as interfaces.
                                      x-kubernetes-preserve-unknown-fields: true
                                    interfaces:
                                      description: "Interfaces. Default: all of a pod's but loopback; on a node, those with a default route."
                                      type: array
                                      maxItems: 16
                                      items:
                                        type: string
                                    matchers:
                                      description: "Which packets: those that any matcher matches, up to 32. Default: all."
                                      type: array
                                      maxItems: 32
                                      items:
                                        type: object
                                        properties:
                                          peer:
                                            description: The same as peers.
                                            x-kubernetes-preserve-unknown-fields: true
                                          peers:
                                            description: "Addresses or CIDRs at the other end. Default: any."
                                            type: array
                                            maxItems: 4096
                                            items:
                                              type: string
                                          peer-port:
                                            description: The same as peerPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          peerPorts:
                                            description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          local-port:
                                            description: The same as localPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          localPorts:
                                            description: "Ports or ranges at the target's end. Default: any."
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          protocol:
                                            description: The same as protocols.
                                            x-kubernetes-preserve-unknown-fields: true
                                          protocols:
                                            description: "Protocols. Default: any."
                                            type: array
                                            maxItems: 64
                                            items:
                                              type: string
                                              enum:
                                              - tcp
                                              - udp
                                              - icmp
                                              - sctp
                                          except-peer:
                                            description: The same as exceptPeers.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptPeers:
                                            description: Addresses or CIDRs to spare.
                                            type: array
                                            maxItems: 4096
                                            items:
                                              type: string
                                          except-port:
                                            description: The same as exceptPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptPorts:
                                            description: Ports or ranges to spare, at either end.
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          except-peer-port:
                                            description: The same as exceptPeerPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptPeerPorts:
                                            description: Ports or ranges to spare at the other end.
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          except-local-port:
                                            description: The same as exceptLocalPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptLocalPorts:
                                            description: Ports or ranges to spare at the target's end.
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          except-protocol:
                                            description: The same as exceptProtocols.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptProtocols:
                                            description: Protocols to spare.
                                            type: array
                                            maxItems: 64
                                            items:
                                              type: string
                                              enum:
                                              - tcp
                                              - udp
                                              - icmp
                                              - sctp
                                          only-direction:
                                            description: The same as onlyDirection.
                                            type: string
                                            enum:
                                            - out
                                            - in
                                            - both
                                          onlyDirection:
                                            description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                            type: string
                                            enum:
                                            - out
                                            - in
                                            - both
                                    peer:
                                      description: The same as peers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    peers:
                                      description: "Addresses or CIDRs at the other end. Default: any."
                                      type: array
                                      maxItems: 4096
                                      items:
                                        type: string
                                    peer-port:
                                      description: The same as peerPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    peerPorts:
                                      description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    local-port:
                                      description: The same as localPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    localPorts:
                                      description: "Ports or ranges at the target's end. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    protocol:
                                      description: The same as protocols.
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocols:
                                      description: "Protocols. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                    except-peer:
                                      description: The same as exceptPeers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptPeers:
                                      description: Addresses or CIDRs to spare.
                                      type: array
                                      maxItems: 4096
                                      items:
                                        type: string
                                    except-port:
                                      description: The same as exceptPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptPorts:
                                      description: Ports or ranges to spare, at either end.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    except-peer-port:
                                      description: The same as exceptPeerPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptPeerPorts:
                                      description: Ports or ranges to spare at the other end.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    except-local-port:
                                      description: The same as exceptLocalPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptLocalPorts:
                                      description: Ports or ranges to spare at the target's end.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    except-protocol:
                                      description: The same as exceptProtocols.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptProtocols:
                                      description: Protocols to spare.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                    only-direction:
                                      description: The same as onlyDirection.
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    onlyDirection:
                                      description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    include-node-traffic:
                                      description: The same as includeNodeTraffic.
                                      type: boolean
                                    includeNodeTraffic:
                                      description: "Also impair a pod's traffic with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent traffic. Default: false."
                                      type: boolean
                                    loss-correlation:
                                      description: The same as lossCorrelation.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    lossCorrelation:
                                      description: "netem's correlation of losses, 0 to 100. It also moves the share that is lost, so prefer bursts. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    duplicate-correlation:
                                      description: The same as duplicateCorrelation.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    duplicateCorrelation:
                                      description: "netem's correlation of duplicates, 0 to 100. It also moves their share. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    corrupt-correlation:
                                      description: The same as corruptCorrelation.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    corruptCorrelation:
                                      description: "netem's correlation of corruptions, 0 to 100. It also moves their share. Default: 0."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                cpu:
                                  description: Load the CPU from inside the target's cgroup.
                                  type: object
                                  properties:
                                    cores:
                                      description: Cores of load to add, 0.01 to 1024.
                                      x-kubernetes-preserve-unknown-fields: true
                                    percent:
                                      description: >-
                                        Hold the target's total use at this share of its limit, 1 to 100. The load
                                        yields to the workload.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    cpus:
                                      description: "The CPUs to run on, such as 0-3,8. Default: all that the target may use."
                                      x-kubernetes-int-or-string: true
                                    ramp:
                                      description: "How long the load takes to climb to its level, up to 24h. Default: at once."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    threads:
                                      description: "Threads to share the load, 1 to 1024. With them, a container's cores may outnumber its CPUs, and its percentage is of at most this many cores. Default: as few as carry the load."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                memory:
                                  description: Take up memory from inside the target's cgroup.
                                  type: object
                                  properties:
                                    size:
                                      description: Bytes to add, 1Mi or more.
                                      type: string
                                    percent:
                                      description: Top the target up to this share of its limit, 1 to 100.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    leave:
                                      description: Top the target up until this many bytes of its limit are left.
                                      type: string
                                    mode:
                                      description: "Which kind of memory. Default: anonymous."
                                      type: string
                                      enum:
                                      - anonymous
                                      - cache
                                    rate:
                                      description: "Bytes to take per second, 1Mi or more. Default: as fast as possible."
                                      type: string
                                    allow-oom:
                                      description: The same as allowOom.
                                      type: boolean
                                    allowOom:
                                      description: "Keep no margin below the target's limit, so that an OOM kill may follow. Default: false."
                                      type: boolean
                                    count-cache:
                                      description: The same as countCache.
                                      type: boolean
                                    countCache:
                                      description: "Count the page cache as in use, as cache mode does. Default: false."
                                      type: boolean
                                disk-fill:
                                  description: The same as diskFill.
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    size:
                                      type: string
                                    percent:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    leave:
                                      type: string
                                    inodes:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    allow-eviction:
                                      type: boolean
                                    allowEviction:
                                      type: boolean
                                    up-to:
                                      type: boolean
                                    upTo:
                                      type: boolean
                                    unlinked:
                                      type: boolean
                                diskFill:
                                  description: Use up the space or the inodes of a filesystem.
                                  type: object
                                  properties:
                                    path:
                                      description: A folder, as the target sees it.
                                      type: string
                                    size:
                                      description: Bytes to add, 4Ki or more.
                                      type: string
                                    percent:
                                      description: Fill until df shows this share in use, 1 to 100.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    leave:
                                      description: Fill until df shows this many bytes available.
                                      type: string
                                    inodes:
                                      description: Make empty files until df -i shows this share of the inodes in use, 1 to 100.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    allow-eviction:
                                      description: The same as allowEviction.
                                      type: boolean
                                    allowEviction:
                                      description: "Allow a filesystem of the node to pass the kubelet's eviction thresholds. Default: false."
                                      type: boolean
                                    up-to:
                                      description: The same as upTo.
                                      type: boolean
                                    upTo:
                                      description: "If the size does not fit, take all that does. Default: false."
                                      type: boolean
                                    unlinked:
                                      description: "Hold the space in a deleted file, which df counts and du cannot find. Default: only on a volume."
                                      type: boolean
                                container-kill:
                                  description: The same as containerKill.
                                  type: object
                                  properties:
                                    grace:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                containerKill:
                                  description: Stop a container through its runtime, once.
                                  type: object
                                  properties:
                                    grace:
                                      description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                pod-kill:
                                  description: The same as podKill.
                                  type: object
                                  properties:
                                    grace:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                podKill:
                                  description: Stop a pod's containers and its sandbox through the runtime, once.
                                  type: object
                                  properties:
                                    grace:
                                      description: "Time from SIGTERM to SIGKILL, up to 10m, rounded up to seconds. Default: SIGKILL at once."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                port-hold:
                                  description: The same as portHold.
                                  type: object
                                  properties:
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    ports:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    protocol:
                                      x-kubernetes-preserve-unknown-fields: true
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
                                portHold:
                                  description: Occupy ports in the target's network namespace.
                                  type: object
                                  properties:
                                    port:
                                      description: The same as ports.
                                      x-kubernetes-preserve-unknown-fields: true
                                    ports:
                                      description: Ports or ranges, 1000 ports at most. Each must be free.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    protocol:
                                      description: The same as protocols.
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocols:
                                      description: "TCP, UDP or both. Default: TCP."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                disk-burn:
                                  description: The same as diskBurn.
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    read:
                                      type: boolean
                                    write:
                                      type: boolean
                                    block:
                                      type: string
                                diskBurn:
                                  description: Read and write a disk from inside the target's cgroup.
                                  type: object
                                  properties:
                                    path:
                                      description: A folder on the disk, as the target sees it.
                                      type: string
                                    read:
                                      description: "Read without pause. Default: false."
                                      type: boolean
                                    write:
                                      description: "Write without pause. Default: false."
                                      type: boolean
                                    block:
                                      description: "Bytes per request, 4Ki to 64Mi, rounded down to a multiple of 4Ki. Default: 1Mi."
                                      type: string
                                throttle:
                                  description: Lower the target's CPU quota, disk bandwidth or IOPS.
                                  type: object
                                  properties:
                                    cores:
                                      description: "The CPU quota in cores, 0.01 to 1024. Default: unchanged."
                                      x-kubernetes-preserve-unknown-fields: true
                                    path:
                                      description: "A folder on the disk to slow, as the target sees it. Default: /."
                                      type: string
                                    read-rate:
                                      description: The same as readRate.
                                      type: string
                                    readRate:
                                      description: "Bytes read per second, 4Ki or more. Default: unchanged."
                                      type: string
                                    write-rate:
                                      description: The same as writeRate.
                                      type: string
                                    writeRate:
                                      description: "Bytes written per second, 4Ki or more. Default: unchanged."
                                      type: string
                                    read-iops:
                                      description: The same as readIops.
                                      type: integer
                                      minimum: 2.0
                                      maximum: 1000000000.0
                                    readIops:
                                      description: "Reads per second, 2 or more. Default: unchanged."
                                      type: integer
                                      minimum: 2.0
                                      maximum: 1000000000.0
                                    write-iops:
                                      description: The same as writeIops.
                                      type: integer
                                      minimum: 2.0
                                      maximum: 1000000000.0
                                    writeIops:
                                      description: "Writes per second, 2 or more. Default: unchanged."
                                      type: integer
                                      minimum: 2.0
                                      maximum: 1000000000.0
                                pause:
                                  description: Freeze every process of the target.
                                  type: object
                                  properties: {}
                                pid-exhaust:
                                  description: The same as pidExhaust.
                                  type: object
                                  properties:
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 16000.0
                                pidExhaust:
                                  description: Use up the target's limit on processes and threads.
                                  type: object
                                  properties:
                                    count:
                                      description: "Take only this many PIDs, 1 to 16000. The target then needs no limit. Default: all that are left."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 16000.0
                                process-kill:
                                  description: The same as processKill.
                                  type: object
                                  properties:
                                    processes:
                                      type: object
                                      properties:
                                        name:
                                          x-kubernetes-preserve-unknown-fields: true
                                        names:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        command-line:
                                          x-kubernetes-preserve-unknown-fields: true
                                        commandLines:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        process-id:
                                          x-kubernetes-preserve-unknown-fields: true
                                        processIds:
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 1.0
                                            maximum: 4194304.0
                                        listening-port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        listeningPorts:
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                        exclude:
                                          x-kubernetes-preserve-unknown-fields: true
                                        exclusions:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        count:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1024.0
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                    signal:
                                      x-kubernetes-int-or-string: true
                                processKill:
                                  description: Send a signal to chosen processes of the target, once.
                                  type: object
                                  properties:
                                    processes:
                                      description: Which processes.
                                      type: object
                                      properties:
                                        name:
                                          description: The same as names.
                                          x-kubernetes-preserve-unknown-fields: true
                                        names:
                                          description: Exact names, of the process or of its executable.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        command-line:
                                          description: The same as commandLines.
                                          x-kubernetes-preserve-unknown-fields: true
                                        commandLines:
                                          description: Text that the command line contains.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        process-id:
                                          description: The same as processIds.
                                          x-kubernetes-preserve-unknown-fields: true
                                        processIds:
                                          description: PIDs, as the target sees them.
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 1.0
                                            maximum: 4194304.0
                                        listening-port:
                                          description: The same as listeningPorts.
                                          x-kubernetes-preserve-unknown-fields: true
                                        listeningPorts:
                                          description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                        exclude:
                                          description: The same as exclusions.
                                          x-kubernetes-preserve-unknown-fields: true
                                        exclusions:
                                          description: Spare a process whose name or command line contains this text.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        count:
                                          description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1024.0
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: Exact names, of the process or of its executable.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      description: The same as commandLines.
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      description: Text that the command line contains.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      description: The same as processIds.
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      description: PIDs, as the target sees them.
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      description: The same as listeningPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      description: The same as exclusions.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      description: Spare a process whose name or command line contains this text.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                    signal:
                                      description: "The signal, by name or number. Default: KILL."
                                      x-kubernetes-int-or-string: true
                                process-stop:
                                  description: The same as processStop.
                                  type: object
                                  properties:
                                    processes:
                                      type: object
                                      properties:
                                        name:
                                          x-kubernetes-preserve-unknown-fields: true
                                        names:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        command-line:
                                          x-kubernetes-preserve-unknown-fields: true
                                        commandLines:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        process-id:
                                          x-kubernetes-preserve-unknown-fields: true
                                        processIds:
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 1.0
                                            maximum: 4194304.0
                                        listening-port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        listeningPorts:
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                        exclude:
                                          x-kubernetes-preserve-unknown-fields: true
                                        exclusions:
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        count:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1024.0
                                    name:
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                processStop:
                                  description: Stop chosen processes of the target, and continue them at the end.
                                  type: object
                                  properties:
                                    processes:
                                      description: Which processes.
                                      type: object
                                      properties:
                                        name:
                                          description: The same as names.
                                          x-kubernetes-preserve-unknown-fields: true
                                        names:
                                          description: Exact names, of the process or of its executable.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        command-line:
                                          description: The same as commandLines.
                                          x-kubernetes-preserve-unknown-fields: true
                                        commandLines:
                                          description: Text that the command line contains.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        process-id:
                                          description: The same as processIds.
                                          x-kubernetes-preserve-unknown-fields: true
                                        processIds:
                                          description: PIDs, as the target sees them.
                                          type: array
                                          maxItems: 1024
                                          items:
                                            type: integer
                                            minimum: 1.0
                                            maximum: 4194304.0
                                        listening-port:
                                          description: The same as listeningPorts.
                                          x-kubernetes-preserve-unknown-fields: true
                                        listeningPorts:
                                          description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                          type: array
                                          maxItems: 64
                                          items:
                                            x-kubernetes-int-or-string: true
                                        exclude:
                                          description: The same as exclusions.
                                          x-kubernetes-preserve-unknown-fields: true
                                        exclusions:
                                          description: Spare a process whose name or command line contains this text.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        count:
                                          description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1024.0
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: Exact names, of the process or of its executable.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    command-line:
                                      description: The same as commandLines.
                                      x-kubernetes-preserve-unknown-fields: true
                                    commandLines:
                                      description: Text that the command line contains.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    process-id:
                                      description: The same as processIds.
                                      x-kubernetes-preserve-unknown-fields: true
                                    processIds:
                                      description: PIDs, as the target sees them.
                                      type: array
                                      maxItems: 1024
                                      items:
                                        type: integer
                                        minimum: 1.0
                                        maximum: 4194304.0
                                    listening-port:
                                      description: The same as listeningPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    listeningPorts:
                                      description: TCP or UDP ports that the process listens on, such as 80 or 8000-8080.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    exclude:
                                      description: The same as exclusions.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exclusions:
                                      description: Spare a process whose name or command line contains this text.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    count:
                                      description: "Choose at most this many, oldest first, 1 to 1024. Default: all."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                reset:
                                  description: Reset TCP connections, idle ones too.
                                  type: object
                                  properties:
                                    matchers:
                                      description: "Which connections: those that any matcher matches, up to 32. Default: all."
                                      type: array
                                      maxItems: 32
                                      items:
                                        type: object
                                        properties:
                                          peer:
                                            description: The same as peers.
                                            x-kubernetes-preserve-unknown-fields: true
                                          peers:
                                            description: "Addresses or CIDRs at the other end. Default: any."
                                            type: array
                                            maxItems: 4096
                                            items:
                                              type: string
                                          peer-port:
                                            description: The same as peerPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          peerPorts:
                                            description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          local-port:
                                            description: The same as localPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          localPorts:
                                            description: "Ports or ranges at the target's end. Default: any."
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          protocol:
                                            description: The same as protocols.
                                            x-kubernetes-preserve-unknown-fields: true
                                          protocols:
                                            description: "Protocols. Default: any."
                                            type: array
                                            maxItems: 64
                                            items:
                                              type: string
                                              enum:
                                              - tcp
                                              - udp
                                              - icmp
                                              - sctp
                                          except-peer:
                                            description: The same as exceptPeers.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptPeers:
                                            description: Addresses or CIDRs to spare.
                                            type: array
                                            maxItems: 4096
                                            items:
                                              type: string
                                          except-port:
                                            description: The same as exceptPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptPorts:
                                            description: Ports or ranges to spare, at either end.
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          except-peer-port:
                                            description: The same as exceptPeerPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptPeerPorts:
                                            description: Ports or ranges to spare at the other end.
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          except-local-port:
                                            description: The same as exceptLocalPorts.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptLocalPorts:
                                            description: Ports or ranges to spare at the target's end.
                                            type: array
                                            maxItems: 64
                                            items:
                                              x-kubernetes-int-or-string: true
                                          except-protocol:
                                            description: The same as exceptProtocols.
                                            x-kubernetes-preserve-unknown-fields: true
                                          exceptProtocols:
                                            description: Protocols to spare.
                                            type: array
                                            maxItems: 64
                                            items:
                                              type: string
                                              enum:
                                              - tcp
                                              - udp
                                              - icmp
                                              - sctp
                                          only-direction:
                                            description: The same as onlyDirection.
                                            type: string
                                            enum:
                                            - out
                                            - in
                                            - both
                                          onlyDirection:
                                            description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                            type: string
                                            enum:
                                            - out
                                            - in
                                            - both
                                    peer:
                                      description: The same as peers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    peers:
                                      description: "Addresses or CIDRs at the other end. Default: any."
                                      type: array
                                      maxItems: 4096
                                      items:
                                        type: string
                                    peer-port:
                                      description: The same as peerPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    peerPorts:
                                      description: "Ports or ranges (8000-8080) at the other end. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    local-port:
                                      description: The same as localPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    localPorts:
                                      description: "Ports or ranges at the target's end. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    protocol:
                                      description: The same as protocols.
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocols:
                                      description: "Protocols. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                    except-peer:
                                      description: The same as exceptPeers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptPeers:
                                      description: Addresses or CIDRs to spare.
                                      type: array
                                      maxItems: 4096
                                      items:
                                        type: string
                                    except-port:
                                      description: The same as exceptPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptPorts:
                                      description: Ports or ranges to spare, at either end.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    except-peer-port:
                                      description: The same as exceptPeerPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptPeerPorts:
                                      description: Ports or ranges to spare at the other end.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    except-local-port:
                                      description: The same as exceptLocalPorts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptLocalPorts:
                                      description: Ports or ranges to spare at the target's end.
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    except-protocol:
                                      description: The same as exceptProtocols.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptProtocols:
                                      description: Protocols to spare.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - tcp
                                        - udp
                                        - icmp
                                        - sctp
                                    only-direction:
                                      description: The same as onlyDirection.
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    onlyDirection:
                                      description: "Match only packets that flow this way, of the fault's own directions. Default: either."
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    direction:
                                      description: "In is connections to the target's listening ports, and out is those that it opens. Default: both."
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    once:
                                      description: "Reset the connections that are open now, and take no duration. Default: false."
                                      type: boolean
                                    include-node-traffic:
                                      description: The same as includeNodeTraffic.
                                      type: boolean
                                    includeNodeTraffic:
                                      description: "Also reset a pod's connections with its node (the kubelet's probes), or a node's SSH, kubelet, API server and agent connections. Default: false."
                                      type: boolean
                                dns:
                                  description: Fail, delay or falsify the answers to DNS queries.
                                  type: object
                                  properties:
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: >-
                                        Names, with or without a search suffix. * is any text, dots too, and ? is one
                                        character.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    type:
                                      description: The same as types.
                                      x-kubernetes-preserve-unknown-fields: true
                                    types:
                                      description: "Types of record. Default: any, and for an answer A and AAAA."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - a
                                        - ns
                                        - cname
                                        - soa
                                        - ptr
                                        - mx
                                        - txt
                                        - aaaa
                                        - srv
                                        - naptr
                                        - svcb
                                        - https
                                        - caa
                                    error:
                                      description: Answer with this error.
                                      type: string
                                      enum:
                                      - servfail
                                      - nxdomain
                                      - refused
                                    answer:
                                      description: The same as answers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    answers:
                                      description: >-
                                        Answer with these addresses, up to 8. A family that has none gets an empty
                                        answer.
                                      type: array
                                      maxItems: 8
                                      items:
                                        type: string
                                    delay:
                                      description: Hold each query for this long, up to 1m.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    drop:
                                      description: "Give no answer. Default: false."
                                      type: boolean
                                    percent:
                                      description: "Share of the matching queries to act on, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    except-user:
                                      description: The same as exceptUsers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptUsers:
                                      description: >-
                                        User IDs, as the node sees them, whose queries are spared. A known sidecar's
                                        always are.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: integer
                                        minimum: 0.0
                                        maximum: 4294967294.0
                                    except-name:
                                      description: The same as exceptNames.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptNames:
                                      description: Names to spare, written as the others are.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                http:
                                  description: Delay, fail or change HTTP and gRPC requests.
                                  type: object
                                  properties:
                                    port:
                                      description: The same as ports.
                                      x-kubernetes-preserve-unknown-fields: true
                                    ports:
                                      description: "The server's ports or ranges: the target's own for in, and another's for out."
                                      type: array
                                      maxItems: 64
                                      items:
                                        x-kubernetes-int-or-string: true
                                    direction:
                                      description: "In is requests to the target, and out is those that it makes. Default: in."
                                      type: string
                                      enum:
                                      - out
                                      - in
                                      - both
                                    host:
                                      description: The same as hosts.
                                      x-kubernetes-preserve-unknown-fields: true
                                    hosts:
                                      description: "Hosts, with or without a port. * is any text, and ? is one character. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    path:
                                      description: The same as paths.
                                      x-kubernetes-preserve-unknown-fields: true
                                    paths:
                                      description: "Paths, without the query. * is any text, slashes too, and ? is one character. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    method:
                                      description: The same as methods.
                                      x-kubernetes-preserve-unknown-fields: true
                                    methods:
                                      description: "Methods. Default: any."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    header:
                                      description: The same as headers.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    headers:
                                      description: Headers that must all be there, each with exactly this value.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    status:
                                      description: Answer with this status, 200 to 599. The server never sees the request.
                                      type: integer
                                      minimum: 200.0
                                      maximum: 599.0
                                    body:
                                      description: "The text of that answer, up to 64Ki. Default: none."
                                      type: string
                                    grpc-status:
                                      description: The same as grpcStatus.
                                      x-kubernetes-int-or-string: true
                                    grpcStatus:
                                      description: Answer with this gRPC code, by name or from 1 to 16. Only gRPC calls match then.
                                      x-kubernetes-int-or-string: true
                                    grpc-message:
                                      description: The same as grpcMessage.
                                      type: string
                                    grpcMessage:
                                      description: "The message that goes with that code. Default: injected by faultd."
                                      type: string
                                    delay:
                                      description: "Hold each request for this long before anything else is done to it, up to 1h. Default: none."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    abort:
                                      description: "Give no answer: reset the connection, or in HTTP/2 the stream. Default: false."
                                      type: boolean
                                    percent:
                                      description: "Share of the matching requests to act on, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    request:
                                      description: Changes to the request.
                                      type: object
                                      properties:
                                        patch:
                                          description: Its headers and body.
                                          type: object
                                          properties:
                                            set-header:
                                              description: The same as setHeaders.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            setHeaders:
                                              description: Headers to set, in place of any of that name.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            add-header:
                                              description: The same as addHeaders.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            addHeaders:
                                              description: Headers to add, beside any of that name.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            remove-header:
                                              description: The same as removeHeaders.
                                              x-kubernetes-preserve-unknown-fields: true
                                            removeHeaders:
                                              description: Names of headers to remove.
                                              type: array
                                              maxItems: 64
                                              items:
                                                type: string
                                            body:
                                              description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                              type: string
                                            merge-json:
                                              description: The same as mergeJson.
                                              type: string
                                            mergeJson:
                                              description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                              type: string
                                        set-header:
                                          description: The same as setHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        setHeaders:
                                          description: Headers to set, in place of any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        add-header:
                                          description: The same as addHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        addHeaders:
                                          description: Headers to add, beside any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        remove-header:
                                          description: The same as removeHeaders.
                                          x-kubernetes-preserve-unknown-fields: true
                                        removeHeaders:
                                          description: Names of headers to remove.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        body:
                                          description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                          type: string
                                        merge-json:
                                          description: The same as mergeJson.
                                          type: string
                                        mergeJson:
                                          description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                          type: string
                                        method:
                                          description: "Another method. Default: unchanged."
                                          type: string
                                        path:
                                          description: "Another path. The query stays. Default: unchanged."
                                          type: string
                                        query:
                                          description: Query parameters to set, in place of any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                    response:
                                      description: Changes to the response. Its headers also go on an answer that this fault gives.
                                      type: object
                                      properties:
                                        patch:
                                          description: Its headers and body.
                                          type: object
                                          properties:
                                            set-header:
                                              description: The same as setHeaders.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            setHeaders:
                                              description: Headers to set, in place of any of that name.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            add-header:
                                              description: The same as addHeaders.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            addHeaders:
                                              description: Headers to add, beside any of that name.
                                              type: object
                                              additionalProperties:
                                                type: string
                                            remove-header:
                                              description: The same as removeHeaders.
                                              x-kubernetes-preserve-unknown-fields: true
                                            removeHeaders:
                                              description: Names of headers to remove.
                                              type: array
                                              maxItems: 64
                                              items:
                                                type: string
                                            body:
                                              description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                              type: string
                                            merge-json:
                                              description: The same as mergeJson.
                                              type: string
                                            mergeJson:
                                              description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                              type: string
                                        set-header:
                                          description: The same as setHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        setHeaders:
                                          description: Headers to set, in place of any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        add-header:
                                          description: The same as addHeaders.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        addHeaders:
                                          description: Headers to add, beside any of that name.
                                          type: object
                                          additionalProperties:
                                            type: string
                                        remove-header:
                                          description: The same as removeHeaders.
                                          x-kubernetes-preserve-unknown-fields: true
                                        removeHeaders:
                                          description: Names of headers to remove.
                                          type: array
                                          maxItems: 64
                                          items:
                                            type: string
                                        body:
                                          description: "Text in place of the body, up to 64Ki. Default: unchanged."
                                          type: string
                                        merge-json:
                                          description: The same as mergeJson.
                                          type: string
                                        mergeJson:
                                          description: "A JSON merge patch (RFC 7396) for a JSON body, up to 64Ki. Default: none."
                                          type: string
                                        status:
                                          description: "Another status, 200 to 599. Default: unchanged."
                                          type: integer
                                          minimum: 200.0
                                          maximum: 599.0
                                    keep-connections:
                                      description: The same as keepConnections.
                                      type: boolean
                                    keepConnections:
                                      description: "Do not reset the connections that are open already, which then escape the fault. Default: false."
                                      type: boolean
                                    include-node-traffic:
                                      description: The same as includeNodeTraffic.
                                      type: boolean
                                    includeNodeTraffic:
                                      description: "Also take connections from the pod's node, as a NodePort's clients seem to be. Default: false."
                                      type: boolean
                                    include-probes:
                                      description: The same as includeProbes.
                                      type: boolean
                                    includeProbes:
                                      description: "Also act on requests whose user agent is the kubelet's. Default: false."
                                      type: boolean
                                    except-user:
                                      description: The same as exceptUsers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    exceptUsers:
                                      description: >-
                                        User IDs, as the node sees them, whose outbound requests are spared. A known
                                        sidecar's always are.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: integer
                                        minimum: 0.0
                                        maximum: 4294967294.0
                                    after:
                                      description: "Delay or abort only once the server has answered. Default: false."
                                      type: boolean
                                    server-status:
                                      description: The same as serverStatus.
                                      type: integer
                                      minimum: 100.0
                                      maximum: 599.0
                                    serverStatus:
                                      description: "Act only if the server answers with this status, 100 to 599. Default: any."
                                      type: integer
                                      minimum: 100.0
                                      maximum: 599.0
                                    server-header:
                                      description: The same as serverHeaders.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    serverHeaders:
                                      description: Act only if its answer has all these headers, each with exactly this value.
                                      type: object
                                      additionalProperties:
                                        type: string
                                io:
                                  description: Fail or delay operations on the files in a folder.
                                  type: object
                                  properties:
                                    path:
                                      description: >-
                                        A folder, as the target sees it. All that lies beneath it counts, other volumes
                                        too.
                                      type: string
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: "Names of files, without their folder. * is any text, and ? is one character. Default: any."
                                      type: array
                                      maxItems: 16
                                      items:
                                        type: string
                                    operation:
                                      description: The same as operations.
                                      x-kubernetes-preserve-unknown-fields: true
                                    operations:
                                      description: "Default: all."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                        enum:
                                        - read
                                        - write
                                        - open
                                        - create
                                        - fsync
                                        - unlink
                                        - rename
                                        - mkdir
                                        - rmdir
                                        - stat
                                        - setattr
                                        - link
                                        - symlink
                                        - readlink
                                    error:
                                      description: Fail each call with this errno, by name or number.
                                      x-kubernetes-int-or-string: true
                                    delay:
                                      description: Hold each call for this long, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    percent:
                                      description: "Share of the matching calls to act on, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                syscall:
                                  description: Fail or delay system calls.
                                  type: object
                                  properties:
                                    call:
                                      description: The same as calls.
                                      x-kubernetes-preserve-unknown-fields: true
                                    calls:
                                      description: System calls, by the kernel's names for them.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    error:
                                      description: Skip each call, and return this errno, by name or number.
                                      x-kubernetes-int-or-string: true
                                    delay:
                                      description: Hold each call for this long before it runs, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    choice:
                                      description: Which calls.
                                      type: object
                                      properties:
                                        skip:
                                          description: "Let this many calls pass first, up to 1e9. Default: 0."
                                          type: integer
                                          minimum: 0.0
                                          maximum: 1000000000.0
                                        step:
                                          description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                        percent:
                                          description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                          type: string
                                          pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                        count:
                                          description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    process:
                                      description: The same as processes.
                                      x-kubernetes-preserve-unknown-fields: true
                                    processes:
                                      description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    after:
                                      description: "Hold each call after it has run, and not before. Default: false."
                                      type: boolean
                                clock:
                                  description: Shift the wall clock of a container, or of the node.
                                  type: object
                                  properties:
                                    offset:
                                      description: >-
                                        How far to shift it, 1s to 36500d either way. The agent's policy limits a shift
                                        forward.
                                      type: string
                                      pattern: ^[-+]?(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                native:
                                  description: >-
                                    Delay a function of a C, C++ or Rust program, make it return a value, or set a
                                    variable.
                                  type: object
                                  properties:
                                    function:
                                      description: "A function's name: plain, mangled, or demangled with or without its parameters."
                                      type: string
                                    line:
                                      description: A source line, such as cart.cc:33. The file's name may have folders before it.
                                      type: string
                                    delay:
                                      description: Hold the thread there for this long, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    return:
                                      description: "Return this without running the function: a whole number, true, false, null or void."
                                      x-kubernetes-preserve-unknown-fields: true
                                    set:
                                      description: Set a variable there, such as retries=0. It keeps that value after the fault.
                                      type: string
                                    choice:
                                      description: Which calls.
                                      type: object
                                      properties:
                                        skip:
                                          description: "Let this many calls pass first, up to 1e9. Default: 0."
                                          type: integer
                                          minimum: 0.0
                                          maximum: 1000000000.0
                                        step:
                                          description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                        percent:
                                          description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                          type: string
                                          pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                        count:
                                          description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    process:
                                      description: The same as processes.
                                      x-kubernetes-preserve-unknown-fields: true
                                    processes:
                                      description: "Only processes with one of these exact names, their own or their executable's. Default: all."
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    binary:
                                      description: "Look only in the program or library whose file's name starts with this. Default: in all."
                                      type: string
                                    debug-file:
                                      description: The same as debugFile.
                                      type: string
                                    debugFile:
                                      description: "A file in the target with the symbols of a stripped binary. Default: found by its build ID."
                                      type: string
                                jvm-method:
                                  description: The same as jvmMethod.
                                  type: object
                                  properties:
                                    class:
                                      type: string
                                    method:
                                      type: string
                                    subclasses:
                                      type: boolean
                                    action:
                                      type: object
                                      properties:
                                        delay:
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        jitter:
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        throw:
                                          type: string
                                        throw-declared:
                                          type: boolean
                                        throwDeclared:
                                          type: boolean
                                        message:
                                          type: string
                                        allow-undeclared:
                                          type: boolean
                                        allowUndeclared:
                                          type: boolean
                                        return:
                                          x-kubernetes-preserve-unknown-fields: true
                                        after:
                                          type: boolean
                                    delay:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      type: string
                                    throw-declared:
                                      type: boolean
                                    throwDeclared:
                                      type: boolean
                                    message:
                                      type: string
                                    allow-undeclared:
                                      type: boolean
                                    allowUndeclared:
                                      type: boolean
                                    return:
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      type: boolean
                                    choice:
                                      type: object
                                      properties:
                                        skip:
                                          type: integer
                                          minimum: 0.0
                                          maximum: 1000000000.0
                                        step:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                        percent:
                                          type: string
                                          pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                        count:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                    skip:
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    allow-unloaded:
                                      type: boolean
                                    allowUnloaded:
                                      type: boolean
                                    jvm:
                                      type: object
                                      properties:
                                        command-line:
                                          type: string
                                        commandLine:
                                          type: string
                                        process-id:
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                jvmMethod:
                                  description: Delay a Java method, or make it throw or return.
                                  type: object
                                  properties:
                                    class:
                                      description: The class's full name, such as com.shop.Cart or com.shop.Cart$Line.
                                      type: string
                                    method:
                                      description: "Its method: total for every overload, total(int,String) for one, or get* for several."
                                      type: string
                                    subclasses:
                                      description: "Also in the classes that extend or implement it. Default: false."
                                      type: boolean
                                    action:
                                      description: What happens to a call.
                                      type: object
                                      properties:
                                        delay:
                                          description: Hold the calling thread for this long, up to 1h.
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        jitter:
                                          description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        throw:
                                          description: Throw this exception, by its class's full name.
                                          type: string
                                        throw-declared:
                                          description: The same as throwDeclared.
                                          type: boolean
                                        throwDeclared:
                                          description: "Throw the first exception that the method declares. Default: false."
                                          type: boolean
                                        message:
                                          description: "The exception's message. Default: \"injected by faultd\"."
                                          type: string
                                        allow-undeclared:
                                          description: The same as allowUndeclared.
                                          type: boolean
                                        allowUndeclared:
                                          description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                          type: boolean
                                        return:
                                          description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                          x-kubernetes-preserve-unknown-fields: true
                                        after:
                                          description: "Act as the method returns, when it has done its work. Default: before it runs."
                                          type: boolean
                                    delay:
                                      description: Hold the calling thread for this long, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      description: Throw this exception, by its class's full name.
                                      type: string
                                    throw-declared:
                                      description: The same as throwDeclared.
                                      type: boolean
                                    throwDeclared:
                                      description: "Throw the first exception that the method declares. Default: false."
                                      type: boolean
                                    message:
                                      description: "The exception's message. Default: \"injected by faultd\"."
                                      type: string
                                    allow-undeclared:
                                      description: The same as allowUndeclared.
                                      type: boolean
                                    allowUndeclared:
                                      description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                      type: boolean
                                    return:
                                      description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      description: "Act as the method returns, when it has done its work. Default: before it runs."
                                      type: boolean
                                    choice:
                                      description: Which calls.
                                      type: object
                                      properties:
                                        skip:
                                          description: "Let this many calls pass first, up to 1e9. Default: 0."
                                          type: integer
                                          minimum: 0.0
                                          maximum: 1000000000.0
                                        step:
                                          description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                        percent:
                                          description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                          type: string
                                          pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                        count:
                                          description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    allow-unloaded:
                                      description: The same as allowUnloaded.
                                      type: boolean
                                    allowUnloaded:
                                      description: "Start even if the JVM has not loaded the class yet, and hook it when it does. Default: false."
                                      type: boolean
                                    jvm:
                                      description: Which JVM.
                                      type: object
                                      properties:
                                        command-line:
                                          description: The same as commandLine.
                                          type: string
                                        commandLine:
                                          description: Text in its command line, such as the name of its main class or jar.
                                          type: string
                                        process-id:
                                          description: The same as processId.
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          description: Its PID, as the target sees it.
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                jvm-call:
                                  description: The same as jvmCall.
                                  type: object
                                  properties:
                                    library:
                                      type: string
                                    match:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    matchers:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    match-regex:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    regexMatchers:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    action:
                                      type: object
                                      properties:
                                        delay:
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        jitter:
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        throw:
                                          type: string
                                        throw-declared:
                                          type: boolean
                                        throwDeclared:
                                          type: boolean
                                        message:
                                          type: string
                                        allow-undeclared:
                                          type: boolean
                                        allowUndeclared:
                                          type: boolean
                                        return:
                                          x-kubernetes-preserve-unknown-fields: true
                                        after:
                                          type: boolean
                                    delay:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      type: string
                                    throw-declared:
                                      type: boolean
                                    throwDeclared:
                                      type: boolean
                                    message:
                                      type: string
                                    allow-undeclared:
                                      type: boolean
                                    allowUndeclared:
                                      type: boolean
                                    return:
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      type: boolean
                                    choice:
                                      type: object
                                      properties:
                                        skip:
                                          type: integer
                                          minimum: 0.0
                                          maximum: 1000000000.0
                                        step:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                        percent:
                                          type: string
                                          pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                        count:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                    skip:
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    allow-unloaded:
                                      type: boolean
                                    allowUnloaded:
                                      type: boolean
                                    exhaust:
                                      type: boolean
                                    jvm:
                                      type: object
                                      properties:
                                        command-line:
                                          type: string
                                        commandLine:
                                          type: string
                                        process-id:
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                jvmCall:
                                  description: >-
                                    Do the same to calls of a Java library, such as servlets, JDBC or an HTTP
                                    client.
                                  type: object
                                  properties:
                                    library:
                                      description: >-
                                        One of servlet, jdbc, pool, http, grpc, rabbitmq, mongodb, zookeeper, log,
                                        dubbo, jedis, lettuce, redisson, kafka and rocketmq.
                                      type: string
                                    match:
                                      description: The same as matchers.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    matchers:
                                      description: "What a call must be like, by the library's matchers. Case is ignored, * is any text, and | parts alternatives. Default: any call."
                                      type: object
                                      additionalProperties:
                                        type: string
                                    match-regex:
                                      description: The same as regexMatchers.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    regexMatchers:
                                      description: The same, with a regular expression of Java's that the whole value must match.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    action:
                                      description: What happens to a call.
                                      type: object
                                      properties:
                                        delay:
                                          description: Hold the calling thread for this long, up to 1h.
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        jitter:
                                          description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                          type: string
                                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                        throw:
                                          description: Throw this exception, by its class's full name.
                                          type: string
                                        throw-declared:
                                          description: The same as throwDeclared.
                                          type: boolean
                                        throwDeclared:
                                          description: "Throw the first exception that the method declares. Default: false."
                                          type: boolean
                                        message:
                                          description: "The exception's message. Default: \"injected by faultd\"."
                                          type: string
                                        allow-undeclared:
                                          description: The same as allowUndeclared.
                                          type: boolean
                                        allowUndeclared:
                                          description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                          type: boolean
                                        return:
                                          description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                          x-kubernetes-preserve-unknown-fields: true
                                        after:
                                          description: "Act as the method returns, when it has done its work. Default: before it runs."
                                          type: boolean
                                    delay:
                                      description: Hold the calling thread for this long, up to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    jitter:
                                      description: "Vary the delay by up to this much either way, up to 1h. Default: 0."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    throw:
                                      description: Throw this exception, by its class's full name.
                                      type: string
                                    throw-declared:
                                      description: The same as throwDeclared.
                                      type: boolean
                                    throwDeclared:
                                      description: "Throw the first exception that the method declares. Default: false."
                                      type: boolean
                                    message:
                                      description: "The exception's message. Default: \"injected by faultd\"."
                                      type: string
                                    allow-undeclared:
                                      description: The same as allowUndeclared.
                                      type: boolean
                                    allowUndeclared:
                                      description: "Throw a checked exception also from a method that does not declare it. Default: false."
                                      type: boolean
                                    return:
                                      description: "Return this: a number, true, false, null, void or text. Text may be in double quotes."
                                      x-kubernetes-preserve-unknown-fields: true
                                    after:
                                      description: "Act as the method returns, when it has done its work. Default: before it runs."
                                      type: boolean
                                    choice:
                                      description: Which calls.
                                      type: object
                                      properties:
                                        skip:
                                          description: "Let this many calls pass first, up to 1e9. Default: 0."
                                          type: integer
                                          minimum: 0.0
                                          maximum: 1000000000.0
                                        step:
                                          description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                        percent:
                                          description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                          type: string
                                          pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                        count:
                                          description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 1000000000.0
                                    skip:
                                      description: "Let this many calls pass first, up to 1e9. Default: 0."
                                      type: integer
                                      minimum: 0.0
                                      maximum: 1000000000.0
                                    step:
                                      description: "Then act on one call in this many, starting with the first, 1 to 1e9. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    percent:
                                      description: "Or act on this share of them, 0.001 to 100. Default: 100."
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    count:
                                      description: "Act on at most this many, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    allow-unloaded:
                                      description: The same as allowUnloaded.
                                      type: boolean
                                    allowUnloaded:
                                      description: "Start even if the JVM has not loaded the library yet, and hook it when it does. Default: false."
                                      type: boolean
                                    exhaust:
                                      description: "For the library pool: borrow all of a pool's connections, from the next call to it on. Default: false."
                                      type: boolean
                                    jvm:
                                      description: Which JVM.
                                      type: object
                                      properties:
                                        command-line:
                                          description: The same as commandLine.
                                          type: string
                                        commandLine:
                                          description: Text in its command line, such as the name of its main class or jar.
                                          type: string
                                        process-id:
                                          description: The same as processId.
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          description: Its PID, as the target sees it.
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                jvm-pressure:
                                  description: The same as jvmPressure.
                                  type: object
                                  properties:
                                    heap:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    direct-memory:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    directMemory:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    metaspace:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    code-cache:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    codeCache:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    threads:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 100000.0
                                    busy-threads:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                    busyThreads:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                    cpu:
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    full-gc:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    fullGc:
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    at-most:
                                      type: string
                                    atMost:
                                      type: string
                                    count:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    allow-oom:
                                      type: boolean
                                    allowOom:
                                      type: boolean
                                    jvm:
                                      type: object
                                      properties:
                                        command-line:
                                          type: string
                                        commandLine:
                                          type: string
                                        process-id:
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                jvmPressure:
                                  description: >-
                                    Fill a JVM's heap or another of its memories, or load it with threads or
                                    collections.
                                  type: object
                                  properties:
                                    heap:
                                      description: Top the heap up to this share of its limit, 1 to 100.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    direct-memory:
                                      description: The same as directMemory.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    directMemory:
                                      description: The same for the memory of direct buffers.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    metaspace:
                                      description: The same for metaspace. If the JVM has no limit on that, give at-most too.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    code-cache:
                                      description: The same as codeCache.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    codeCache:
                                      description: The same for the code cache.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    threads:
                                      description: Add this many threads that wait, 1 to 100000.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 100000.0
                                    busy-threads:
                                      description: The same as busyThreads.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                    busyThreads:
                                      description: Add this many threads that spin, 1 to 1024.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1024.0
                                    cpu:
                                      description: Keep each of the JVM's processors busy for this share of the time, 1 to 100.
                                      type: string
                                      pattern: ^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$|\$\(
                                    full-gc:
                                      description: The same as fullGc.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    fullGc:
                                      description: Collect the whole heap, with this long between two collections, 1ms to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    at-most:
                                      description: The same as atMost.
                                      type: string
                                    atMost:
                                      description: "For a memory: hold no more than this, 1Mi or more. Default: whatever the share takes."
                                      type: string
                                    count:
                                      description: "Collect at most this many times, 1 to 1e9. Default: no limit."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 1000000000.0
                                    allow-oom:
                                      description: The same as allowOom.
                                      type: boolean
                                    allowOom:
                                      description: "Let the application meet an OutOfMemoryError. Default: a memory is filled to 90% at most."
                                      type: boolean
                                    jvm:
                                      description: Which JVM.
                                      type: object
                                      properties:
                                        command-line:
                                          description: The same as commandLine.
                                          type: string
                                        commandLine:
                                          description: Text in its command line, such as the name of its main class or jar.
                                          type: string
                                        process-id:
                                          description: The same as processId.
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          description: Its PID, as the target sees it.
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                jvm-attach:
                                  description: The same as jvmAttach.
                                  type: object
                                  properties:
                                    jvm:
                                      type: object
                                      properties:
                                        command-line:
                                          type: string
                                        commandLine:
                                          type: string
                                        process-id:
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      type: string
                                    commandLine:
                                      type: string
                                    process-id:
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      type: integer
                                      minimum: 0.0
                                jvmAttach:
                                  description: Attach to a JVM and change nothing, to see that the other faults could.
                                  type: object
                                  properties:
                                    jvm:
                                      description: Which JVM.
                                      type: object
                                      properties:
                                        command-line:
                                          description: The same as commandLine.
                                          type: string
                                        commandLine:
                                          description: Text in its command line, such as the name of its main class or jar.
                                          type: string
                                        process-id:
                                          description: The same as processId.
                                          type: integer
                                          minimum: 0.0
                                        processId:
                                          description: Its PID, as the target sees it.
                                          type: integer
                                          minimum: 0.0
                                    command-line:
                                      description: The same as commandLine.
                                      type: string
                                    commandLine:
                                      description: Text in its command line, such as the name of its main class or jar.
                                      type: string
                                    process-id:
                                      description: The same as processId.
                                      type: integer
                                      minimum: 0.0
                                    processId:
                                      description: Its PID, as the target sees it.
                                      type: integer
                                      minimum: 0.0
                                file:
                                  description: Add a file, append to one, change its mode, delete it or move it.
                                  type: object
                                  properties:
                                    path:
                                      description: The file or the folder, as the target sees it.
                                      type: string
                                    add:
                                      description: Make it. It must not exist.
                                      type: boolean
                                    append:
                                      description: Add this line to its end, up to 8Ki.
                                      type: string
                                    chmod:
                                      description: Give it these permissions, in octal, 000 to 777.
                                      type: string
                                    delete:
                                      description: Take it away, and bring it back at the end.
                                      type: boolean
                                    move-to:
                                      description: The same as moveTo.
                                      type: string
                                    moveTo:
                                      description: Move it into this folder.
                                      type: string
                                    content:
                                      description: "The text of the new file, up to 64Ki. Default: none."
                                      type: string
                                    directory:
                                      description: "Add a folder, and not a file. Default: false."
                                      type: boolean
                                    make-parents:
                                      description: The same as makeParents.
                                      type: boolean
                                    makeParents:
                                      description: "For add and move-to, also make the folders that are missing. Default: false."
                                      type: boolean
                                    count:
                                      description: "Append the line this many times, 1 to 100000. Default: 1."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 100000.0
                                    every:
                                      description: "Append again at this interval, 100ms to 24h. Default: only once."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    expand:
                                      description: "Fill in each @{DATE:+FORMAT}, in UTC, and each @{RANDOM:A-B} of the line. Default: false."
                                      type: boolean
                                script:
                                  description: Delay a function of a shell script, or make it exit.
                                  type: object
                                  properties:
                                    path:
                                      description: The script, as the target sees it.
                                      type: string
                                    function:
                                      description: The name of a function that the script defines.
                                      type: string
                                    delay:
                                      description: Hold each call for this long, 10ms to 1h.
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                    exit:
                                      description: Exit with this status, 0 to 255.
                                      type: integer
                                      minimum: 0.0
                                      maximum: 255.0
                                    message:
                                      description: "A line to print before the exit, up to 1Ki. Default: none."
                                      type: string
                                hosts:
                                  description: Give names false addresses in the target's /etc/hosts.
                                  type: object
                                  properties:
                                    name:
                                      description: The same as names.
                                      x-kubernetes-preserve-unknown-fields: true
                                    names:
                                      description: Whole names, with no wildcard.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    answer:
                                      description: The same as answers.
                                      x-kubernetes-preserve-unknown-fields: true
                                    answers:
                                      description: The addresses that each name gets.
                                      type: array
                                      maxItems: 16
                                      items:
                                        type: string
                                systemd-stop:
                                  description: The same as systemdStop.
                                  type: object
                                  properties:
                                    unit:
                                      type: string
                                systemdStop:
                                  description: Stop a unit of the node's systemd, which starts it again at the end.
                                  type: object
                                  properties:
                                    unit:
                                      description: A service, socket, timer or path unit. A name with no type is a service's.
                                      type: string
                                nginx-response:
                                  description: The same as nginxResponse.
                                  type: object
                                  properties:
                                    path:
                                      x-kubernetes-preserve-unknown-fields: true
                                    paths:
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    status:
                                      type: integer
                                      minimum: 200.0
                                      maximum: 599.0
                                    body:
                                      type: string
                                    header:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    headers:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    server:
                                      x-kubernetes-int-or-string: true
                                    nginx:
                                      type: object
                                      properties:
                                        listening-port:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          type: string
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                nginxResponse:
                                  description: Have nginx give a chosen answer on some paths.
                                  type: object
                                  properties:
                                    path:
                                      description: The same as paths.
                                      x-kubernetes-preserve-unknown-fields: true
                                    paths:
                                      description: Paths, without the query. * is any text, slashes too, and ? is one character.
                                      type: array
                                      maxItems: 64
                                      items:
                                        type: string
                                    status:
                                      description: The status, 200 to 599.
                                      type: integer
                                      minimum: 200.0
                                      maximum: 599.0
                                    body:
                                      description: "The text of the answer, up to 16Ki. Default: none."
                                      type: string
                                    header:
                                      description: The same as headers.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    headers:
                                      description: "Its headers. Default: a Content-Type of text/plain."
                                      type: object
                                      additionalProperties:
                                        type: string
                                    server:
                                      description: "Only this server block: its number from 0, or one of its names. Default: all."
                                      x-kubernetes-int-or-string: true
                                    nginx:
                                      description: Which nginx.
                                      type: object
                                      properties:
                                        listening-port:
                                          description: The same as listeningPort.
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          description: "The program that it runs, as the target sees that. Default: any."
                                          type: string
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                nginx-config:
                                  description: The same as nginxConfig.
                                  type: object
                                  properties:
                                    block:
                                      type: string
                                    set:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    directives:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    file:
                                      type: string
                                    content:
                                      type: string
                                    nginx:
                                      type: object
                                      properties:
                                        listening-port:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          type: string
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                nginxConfig:
                                  description: Have nginx run with other directives, or with another file.
                                  type: object
                                  properties:
                                    block:
                                      description: "Where to set them: global, or a path such as http.server[0].location[/api]."
                                      type: string
                                    set:
                                      description: The same as directives.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    directives:
                                      description: >-
                                        Directives, each with its value in plain words. Only those that the manual
                                        lists are allowed.
                                      type: object
                                      additionalProperties:
                                        type: string
                                    file:
                                      description: >-
                                        A file of the target's, to load in place of the whole configuration. The agent
                                        must allow that.
                                      type: string
                                    content:
                                      description: Or this text, up to 256Ki.
                                      type: string
                                    nginx:
                                      description: Which nginx.
                                      type: object
                                      properties:
                                        listening-port:
                                          description: The same as listeningPort.
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          description: "The program that it runs, as the target sees that. Default: any."
                                          type: string
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                nginx-crash:
                                  description: The same as nginxCrash.
                                  type: object
                                  properties:
                                    nginx:
                                      type: object
                                      properties:
                                        listening-port:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          type: string
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                nginxCrash:
                                  description: Kill an nginx master and its workers, and watch for their return.
                                  type: object
                                  properties:
                                    nginx:
                                      description: Which nginx.
                                      type: object
                                      properties:
                                        listening-port:
                                          description: The same as listeningPort.
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          description: "The program that it runs, as the target sees that. Default: any."
                                          type: string
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                nginx-restart:
                                  description: The same as nginxRestart.
                                  type: object
                                  properties:
                                    nginx:
                                      type: object
                                      properties:
                                        listening-port:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          type: string
                                    listening-port:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      type: string
                                nginxRestart:
                                  description: Kill an nginx master and its workers once, and wait for their return.
                                  type: object
                                  properties:
                                    nginx:
                                      description: Which nginx.
                                      type: object
                                      properties:
                                        listening-port:
                                          description: The same as listeningPort.
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        listeningPort:
                                          description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                          type: integer
                                          minimum: 1.0
                                          maximum: 65535.0
                                        program:
                                          description: "The program that it runs, as the target sees that. Default: any."
                                          type: string
                                    listening-port:
                                      description: The same as listeningPort.
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    listeningPort:
                                      description: "A TCP or UDP port that it listens on, 1 to 65535. Default: any."
                                      type: integer
                                      minimum: 1.0
                                      maximum: 65535.0
                                    program:
                                      description: "The program that it runs, as the target sees that. Default: any."
                                      type: string
                                noop:
                                  description: Change nothing, and leave a record.
                                  type: object
                                  properties: {}
                                podDelete:
                                  description: Delete the pod through the Kubernetes API, once.
                                  type: object
                                  properties:
                                    grace:
                                      description: "The grace period. Default: the pod's own."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                pod-delete:
                                  description: Delete the pod through the Kubernetes API, once.
                                  type: object
                                  properties:
                                    grace:
                                      description: "The grace period. Default: the pod's own."
                                      type: string
                                      pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                podFailure:
                                  description: Cut the pod off from everything, the kubelet's probes included.
                                  type: object
                                pod-failure:
                                  description: Cut the pod off from everything, the kubelet's probes included.
                                  type: object
                                instanceStop:
                                  description: Stop a cloud's instance, and start it again.
                                  type: object
                                  properties:
                                    acceptLoss:
                                      description: >-
                                        Even if that erases its instance store, or gives up its automatic public
                                        address.
                                      type: boolean
                                instance-stop:
                                  description: Stop a cloud's instance, and start it again.
                                  type: object
                                  properties:
                                    acceptLoss:
                                      description: >-
                                        Even if that erases its instance store, or gives up its automatic public
                                        address.
                                      type: boolean
                                instanceReboot:
                                  description: Reboot a cloud's instance, once.
                                  type: object
                                instance-reboot:
                                  description: Reboot a cloud's instance, once.
                                  type: object
                                diskDetach:
                                  description: Detach a cloud's data disk.
                                  type: object
                                disk-detach:
                                  description: Detach a cloud's data disk.
                                  type: object
                                interfaceDetach:
                                  description: Detach a cloud's secondary network interface.
                                  type: object
                                interface-detach:
                                  description: Detach a cloud's secondary network interface.
                                  type: object
                                elasticAddressUnbind:
                                  description: Unbind a cloud's elastic address.
                                  type: object
                                elastic-address-unbind:
                                  description: Unbind a cloud's elastic address.
                                  type: object
                                privateAddressUnbind:
                                  description: Take a secondary private address off its interface.
                                  type: object
                                  properties:
                                    address:
                                      description: The IPv4 address.
                                      type: string
                                  required:
                                  - address
                                private-address-unbind:
                                  description: Take a secondary private address off its interface.
                                  type: object
                                  properties:
                                    address:
                                      description: The IPv4 address.
                                      type: string
                                  required:
                                  - address
                                securityGroupLeave:
                                  description: Take a network interface out of a security group.
                                  type: object
                                  properties:
                                    group:
                                      description: The group's ID.
                                      type: string
                                  required:
                                  - group
                                security-group-leave:
                                  description: Take a network interface out of a security group.
                                  type: object
                                  properties:
                                    group:
                                      description: The group's ID.
                                      type: string
                                  required:
                                  - group
                                nodeCordon:
                                  description: Keep new pods off a node.
                                  type: object
                                node-cordon:
                                  description: Keep new pods off a node.
                                  type: object
                                nodeTaint:
                                  description: Taint a node.
                                  type: object
                                  properties:
                                    key:
                                      description: "Default: faultd.io/outage."
                                      type: string
                                    value:
                                      description: "Default: none."
                                      type: string
                                    effect:
                                      description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                                      type: string
                                      enum:
                                      - NoSchedule
                                      - PreferNoSchedule
                                      - NoExecute
                                node-taint:
                                  description: Taint a node.
                                  type: object
                                  properties:
                                    key:
                                      description: "Default: faultd.io/outage."
                                      type: string
                                    value:
                                      description: "Default: none."
                                      type: string
                                    effect:
                                      description: "Default: NoSchedule. NoExecute deletes pods, whatever their budgets say."
                                      type: string
                                      enum:
                                      - NoSchedule
                                      - PreferNoSchedule
                                      - NoExecute
                                nodeDrain:
                                  description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                                  type: object
                                  properties:
                                    deleteEmptyDirData:
                                      description: Also evict pods whose emptyDir volumes would be lost.
                                      type: boolean
                                node-drain:
                                  description: Cordon a node and evict its pods, as their PodDisruptionBudgets allow.
                                  type: object
                                  properties:
                                    deleteEmptyDirData:
                                      description: Also evict pods whose emptyDir volumes would be lost.
                                      type: boolean
                              minProperties: 1
                              maxProperties: 1
                            also:
                              description: More faults, or more containers, on the same victims.
                              type: array
                              items:
                                description: One more fault on each victim, for the same time.
                                type: object
                                properties:
                                  fault:
                                    description: "Written as the spec's fault is. Default: that one."
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  container:
                                    description: "Default: the spec's container."
                                    type: string
                                minProperties: 1
                              maxItems: 7
                            peers:
                              description: "For network and reset: only traffic with these. Resolved once, and added to the fault's own peers."
                              type: array
                              items:
                                description: One of pods, service and host.
                                type: object
                                properties:
                                  pods:
                                    description: Running pods. Different fields must all match.
                                    type: object
                                    properties:
                                      namespaces:
                                        description: "Default: the resource's own. Others need a drill namespace."
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                      labels:
                                        description: Labels that a pod must all have.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      expressions:
                                        description: Requirements on labels, which must all hold.
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              description: The label.
                                              type: string
                                            operator:
                                              description: The test.
                                              type: string
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                            values:
                                              description: For In and NotIn.
                                              type: array
                                              items:
                                                type: string
                                              minItems: 1
                                              maxItems: 5000
                                          required:
                                          - key
                                          - operator
                                        maxItems: 32
                                      annotations:
                                        description: Annotations that a pod must all have.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      fields:
                                        description: Values of a pod's fields, as in kubectl's --field-selector.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      containerIds:
                                        description: >-
                                          Only the pods of the containers whose IDs start so. The fault hits those
                                          containers.
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                      names:
                                        description: Pods by name, or by namespace/name.
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                      nodes:
                                        description: Only pods on these nodes.
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                      nodeLabels:
                                        description: Only pods on nodes with these labels.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      zones:
                                        description: Only pods in these zones (topology.kubernetes.io/zone).
                                        type: array
                                        items:
                                          type: string
                                        minItems: 1
                                        maxItems: 5000
                                  count:
                                    description: Only this many of the pods, drawn at random.
                                    type: integer
                                    minimum: 1
                                    maximum: 5000
                                  percent:
                                    description: Only this share of them, rounded up.
                                    type: integer
                                    minimum: 1
                                    maximum: 100
                                  service:
                                    description: "A Service: name, or namespace/name."
                                    type: string
                                  host:
                                    description: A host name, an address or a CIDR.
                                    type: string
                                  port:
                                    description: Only TCP with this port of the peer's.
                                    type: integer
                                    minimum: 1
                                    maximum: 65535
                                  localPort:
                                    description: Only TCP with this port of the victim's.
                                    type: integer
                                    minimum: 1
                                    maximum: 65535
                              minItems: 1
                              maxItems: 64
                            oncePerPacket:
                              description: "For direction both, where victims are peers too: hit a packet between two only once."
                              type: boolean
                            duration:
                              description: How long a lasting fault lasts, such as 5m.
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            cloudSecret:
                              description: "For a cloud fault: the Secret with its keys, in this namespace. Default: the operator's own."
                              type: string
                            withoutBackstop:
                              description: "For an outage: accept that it lasts until an operator is there to end it."
                              type: boolean
                            startBy:
                              description: It does not start after this time, so a restored manifest cannot run late.
                              type: string
                              format: date-time
                            checks:
                              description: Read before, during and after the fault. A breach aborts it.
                              type: array
                              items:
                                description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                                type: object
                                properties:
                                  name:
                                    description: What the status calls it.
                                    type: string
                                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  http:
                                    description: An HTTP request.
                                    type: object
                                    properties:
                                      url:
                                        description: The URL. Redirects are not followed.
                                        type: string
                                      method:
                                        description: "Default: GET."
                                        type: string
                                        enum:
                                        - GET
                                        - HEAD
                                        - POST
                                      headers:
                                        description: Request headers.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      body:
                                        description: The request's body.
                                        type: string
                                      status:
                                        description: "The code, or range of codes, that passes. Default: 200-299."
                                        x-kubernetes-int-or-string: true
                                      bodyMatches:
                                        description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                                        type: string
                                    required:
                                    - url
                                  prometheus:
                                    description: A Prometheus query with a threshold.
                                    type: object
                                    properties:
                                      url:
                                        description: The server, such as http://prometheus:9090.
                                        type: string
                                      query:
                                        description: An instant query. Every sample must be within the bounds, and there must be one.
                                        type: string
                                      headers:
                                        description: Request headers, such as X-Scope-OrgID.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      min:
                                        description: The least value that passes.
                                        type: number
                                      max:
                                        description: The greatest value that passes.
                                        type: number
                                    required:
                                    - url
                                    - query
                                  tcp:
                                    description: A TCP connection.
                                    type: object
                                    properties:
                                      address:
                                        description: Such as db:5432.
                                        type: string
                                    required:
                                    - address
                                  grpc:
                                    description: A call to the gRPC health service.
                                    type: object
                                    properties:
                                      address:
                                        description: Such as checkout:9000.
                                        type: string
                                      service:
                                        description: "The service to ask about. Default: the whole server."
                                        type: string
                                      tls:
                                        description: Use TLS. A secret with a ca implies it.
                                        type: boolean
                                    required:
                                    - address
                                  workload:
                                    description: A workload that must be available.
                                    type: object
                                    properties:
                                      kind:
                                        description: "Default: Deployment."
                                        type: string
                                        enum:
                                        - Deployment
                                        - StatefulSet
                                        - DaemonSet
                                      name:
                                        description: Its name.
                                        type: string
                                      namespace:
                                        description: "Default: the run's own. Others need a drill namespace."
                                        type: string
                                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                      minAvailable:
                                        description: "The fewest available pods that pass. Default: all that it asks for."
                                        type: integer
                                        minimum: 1
                                    required:
                                    - name
                                  secret:
                                    description: >-
                                      A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                                      other field names one of its keys.
                                    type: object
                                    properties:
                                      name:
                                        description: The Secret.
                                        type: string
                                      token:
                                        description: The key of a bearer token.
                                        type: string
                                      username:
                                        description: The key of a user's name, for basic authentication.
                                        type: string
                                      password:
                                        description: The key of that user's password.
                                        type: string
                                      headers:
                                        description: Headers, each with the key of its value.
                                        type: object
                                        additionalProperties:
                                          type: string
                                      ca:
                                        description: >-
                                          The key of the certificate authorities to trust, as PEM, in place of the public
                                          ones.
                                        type: string
                                    required:
                                    - name
                                  maxLatency:
                                    description: "For http, tcp and grpc: a slower answer fails."
                                    type: string
                                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                  interval:
                                    description: "Time between readings. Default: 5s."
                                    type: string
                                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                  timeout:
                                    description: "Up to 10s. Default: 3s."
                                    type: string
                                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                  failureThreshold:
                                    description: "Failed readings in a row that count as a breach. Default: 1."
                                    type: integer
                                    minimum: 1
                                    maximum: 1000
                                  recoverWithin:
                                    description: >-
                                      It may fail for this long after the faults have ended, and must hold by then.
                                      Up to 1h.
                                    type: string
                                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                                  mayFailDuringFault:
                                    description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                                    type: boolean
                                x-kubernetes-validations:
                                - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                                  message: give one of http, prometheus, tcp, grpc, workload
                                required:
                                - name
                              maxItems: 8
                            watch:
                              description: "How long the checks go on after the fault. Default: 1m after one that acts once."
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            once:
                              description: >-
                                Of all the runs that ever have this key in this namespace, only the first can
                                start.
                              type: string
                              minLength: 1
                              maxLength: 128
                            exclusionGroup:
                              description: >-
                                Of the runs in the cluster that name one group, one is active and the others
                                wait.
                              type: string
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          required:
                          - selector
                          - fault
                          x-kubernetes-validations:
                          - rule: has(self.count) == (has(self.mode) && self.mode == 'count')
                            message: mode count and count go together
                          - rule: has(self.percent) == (has(self.mode) && self.mode in ['percent', 'upToPercent'])
                            message: the modes percent and upToPercent and percent go together
                        task:
                          description: A pod that runs at most once.
                          type: object
                          properties:
                            container:
                              description: A Kubernetes container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            labels:
                              description: Labels for the pod.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations for the pod.
                              type: object
                              additionalProperties:
                                type: string
                            nodeSelector:
                              description: As in a pod.
                              type: object
                              additionalProperties:
                                type: string
                            tolerations:
                              description: As in a pod.
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 32
                            affinity:
                              description: As in a pod.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            volumes:
                              description: Kubernetes volumes.
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 32
                            serviceAccountName:
                              description: "Runs as this account, with its token. Default: no token."
                              type: string
                            securityContext:
                              description: The pod's security context.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            imagePullSecrets:
                              description: As in a pod.
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 8
                          required:
                          - container
                        conditionalBranches:
                          description: "After a Task: every branch whose expression is true runs."
                          type: array
                          items:
                            type: object
                            properties:
                              target:
                                description: The template to run.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              expression:
                                description: "CEL over stdout (trimmed) and exitCode. Default: true."
                                type: string
                            required:
                            - target
                          maxItems: 32
                        check:
                          description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                          type: object
                          properties:
                            name:
                              description: What the status calls it.
                              type: string
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                            http:
                              description: An HTTP request.
                              type: object
                              properties:
                                url:
                                  description: The URL. Redirects are not followed.
                                  type: string
                                method:
                                  description: "Default: GET."
                                  type: string
                                  enum:
                                  - GET
                                  - HEAD
                                  - POST
                                headers:
                                  description: Request headers.
                                  type: object
                                  additionalProperties:
                                    type: string
                                body:
                                  description: The request's body.
                                  type: string
                                status:
                                  description: "The code, or range of codes, that passes. Default: 200-299."
                                  x-kubernetes-int-or-string: true
                                bodyMatches:
                                  description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                                  type: string
                              required:
                              - url
                            prometheus:
                              description: A Prometheus query with a threshold.
                              type: object
                              properties:
                                url:
                                  description: The server, such as http://prometheus:9090.
                                  type: string
                                query:
                                  description: An instant query. Every sample must be within the bounds, and there must be one.
                                  type: string
                                headers:
                                  description: Request headers, such as X-Scope-OrgID.
                                  type: object
                                  additionalProperties:
                                    type: string
                                min:
                                  description: The least value that passes.
                                  type: number
                                max:
                                  description: The greatest value that passes.
                                  type: number
                              required:
                              - url
                              - query
                            tcp:
                              description: A TCP connection.
                              type: object
                              properties:
                                address:
                                  description: Such as db:5432.
                                  type: string
                              required:
                              - address
                            grpc:
                              description: A call to the gRPC health service.
                              type: object
                              properties:
                                address:
                                  description: Such as checkout:9000.
                                  type: string
                                service:
                                  description: "The service to ask about. Default: the whole server."
                                  type: string
                                tls:
                                  description: Use TLS. A secret with a ca implies it.
                                  type: boolean
                              required:
                              - address
                            workload:
                              description: A workload that must be available.
                              type: object
                              properties:
                                kind:
                                  description: "Default: Deployment."
                                  type: string
                                  enum:
                                  - Deployment
                                  - StatefulSet
                                  - DaemonSet
                                name:
                                  description: Its name.
                                  type: string
                                namespace:
                                  description: "Default: the run's own. Others need a drill namespace."
                                  type: string
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                minAvailable:
                                  description: "The fewest available pods that pass. Default: all that it asks for."
                                  type: integer
                                  minimum: 1
                              required:
                              - name
                            secret:
                              description: >-
                                A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                                other field names one of its keys.
                              type: object
                              properties:
                                name:
                                  description: The Secret.
                                  type: string
                                token:
                                  description: The key of a bearer token.
                                  type: string
                                username:
                                  description: The key of a user's name, for basic authentication.
                                  type: string
                                password:
                                  description: The key of that user's password.
                                  type: string
                                headers:
                                  description: Headers, each with the key of its value.
                                  type: object
                                  additionalProperties:
                                    type: string
                                ca:
                                  description: >-
                                    The key of the certificate authorities to trust, as PEM, in place of the public
                                    ones.
                                  type: string
                              required:
                              - name
                            maxLatency:
                              description: "For http, tcp and grpc: a slower answer fails."
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            interval:
                              description: "Time between readings. Default: 5s."
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            timeout:
                              description: "Up to 10s. Default: 3s."
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            failureThreshold:
                              description: "Failed readings in a row that count as a breach. Default: 1."
                              type: integer
                              minimum: 1
                              maximum: 1000
                            recoverWithin:
                              description: >-
                                It may fail for this long after the faults have ended, and must hold by then.
                                Up to 1h.
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            mayFailDuringFault:
                              description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                              type: boolean
                          x-kubernetes-validations:
                          - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                            message: give one of http, prometheus, tcp, grpc, workload
                        http:
                          description: A request that is sent at most once.
                          type: object
                          properties:
                            url:
                              description: The URL. Redirects are not followed.
                              type: string
                            urlKey:
                              description: "In place of url: the key of the secret that holds it, as for a chat's webhook."
                              type: string
                            method:
                              description: "Default: POST."
                              type: string
                              enum:
                              - POST
                              - PUT
                              - PATCH
                              - DELETE
                              - GET
                            headers:
                              description: Request headers.
                              type: object
                              additionalProperties:
                                type: string
                            body:
                              description: The body, as text. It may hold a Task's variables, such as $(FAULTD_VERDICT).
                              type: string
                            json:
                              description: The body, as JSON. Its strings may hold those variables.
                              x-kubernetes-preserve-unknown-fields: true
                            status:
                              description: "The code, or range of codes, that passes. Default: 200-299."
                              x-kubernetes-int-or-string: true
                            timeout:
                              description: "Up to 1m. Default: 10s."
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            secret:
                              description: >-
                                A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                                other field names one of its keys.
                              type: object
                              properties:
                                name:
                                  description: The Secret.
                                  type: string
                                token:
                                  description: The key of a bearer token.
                                  type: string
                                username:
                                  description: The key of a user's name, for basic authentication.
                                  type: string
                                password:
                                  description: The key of that user's password.
                                  type: string
                                headers:
                                  description: Headers, each with the key of its value.
                                  type: object
                                  additionalProperties:
                                    type: string
                                ca:
                                  description: >-
                                    The key of the certificate authorities to trust, as PEM, in place of the public
                                    ones.
                                  type: string
                              required:
                              - name
                          x-kubernetes-validations:
                          - rule: "(has(self.url) ? 1 : 0) + (has(self.urlKey) ? 1 : 0) == 1"
                            message: give one of url, urlKey
                        silence:
                          description: A silence that is lifted when the workflow ends.
                          type: object
                          properties:
                            url:
                              description: Alertmanager, such as http://alertmanager:9093.
                              type: string
                            matchers:
                              description: The alerts to silence. All must match.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    description: The label.
                                    type: string
                                  value:
                                    description: Its value.
                                    type: string
                                  isRegex:
                                    description: The value is a regular expression.
                                    type: boolean
                                  isEqual:
                                    description: "If false, alerts with any other value match. Default: true."
                                    type: boolean
                                required:
                                - name
                                - value
                              minItems: 1
                              maxItems: 32
                            duration:
                              description: It expires after this long, even if nobody lifts it.
                              type: string
                              pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$|\$\(
                            comment:
                              description: What Alertmanager shows with it.
                              type: string
                            headers:
                              description: Request headers.
                              type: object
                              additionalProperties:
                                type: string
                            secret:
                              description: >-
                                A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                                other field names one of its keys.
                              type: object
                              properties:
                                name:
                                  description: The Secret.
                                  type: string
                                token:
                                  description: The key of a bearer token.
                                  type: string
                                username:
                                  description: The key of a user's name, for basic authentication.
                                  type: string
                                password:
                                  description: The key of that user's password.
                                  type: string
                                headers:
                                  description: Headers, each with the key of its value.
                                  type: object
                                  additionalProperties:
                                    type: string
                                ca:
                                  description: >-
                                    The key of the certificate authorities to trust, as PEM, in place of the public
                                    ones.
                                  type: string
                              required:
                              - name
                          required:
                          - url
                          - matchers
                          - duration
                        schedule:
                          description: When a Schedule step runs its child.
                          type: object
                          properties:
                            schedule:
                              description: Five cron fields, or @every 10s, which counts from the step's start.
                              type: string
                            timeZone:
                              description: "Such as Europe/Berlin. Default: UTC."
                              type: string
                            concurrencyPolicy:
                              description: "Whether a tick runs while an earlier run is unfinished. Default: Forbid."
                              type: string
                              enum:
                              - Forbid
                              - Allow
                          required:
                          - schedule
                        continuous:
                          description: "For Check: keep reading until the deadline. Default: end at the first pass."
                          type: boolean
                        idempotent:
                          description: "For a Task or an Http under finally: it may be tried again, three more times."
                          type: boolean
                        continueOnFailure:
                          description: This step's failure does not fail its parent.
                          type: boolean
                      required:
                      - name
                      - templateType
                      x-kubernetes-validations:
                      - rule: has(self.experiment) == (self.templateType == 'Experiment')
                        message: templateType Experiment and experiment go together
                      - rule: has(self.task) == (self.templateType == 'Task')
                        message: templateType Task and task go together
                      - rule: has(self.check) == (self.templateType == 'Check')
                        message: templateType Check and check go together
                      - rule: has(self.http) == (self.templateType == 'Http')
                        message: templateType Http and http go together
                      - rule: has(self.silence) == (self.templateType == 'Silence')
                        message: templateType Silence and silence go together
                      - rule: has(self.schedule) == (self.templateType == 'Schedule')
                        message: templateType Schedule and schedule go together
                    description: The steps.
                    maxItems: 200
                  finally:
                    type: array
                    items:
                      type: string
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    description: >-
                      Templates that run in turn after the faults are recovered, however the workflow
                      ends.
                    maxItems: 32
                  checks:
                    type: array
                    items:
                      description: A reading that must hold. Give one of http, prometheus, tcp, grpc and workload.
                      type: object
                      properties:
                        name:
                          description: What the status calls it.
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        http:
                          description: An HTTP request.
                          type: object
                          properties:
                            url:
                              description: The URL. Redirects are not followed.
                              type: string
                            method:
                              description: "Default: GET."
                              type: string
                              enum:
                              - GET
                              - HEAD
                              - POST
                            headers:
                              description: Request headers.
                              type: object
                              additionalProperties:
                                type: string
                            body:
                              description: The request's body.
                              type: string
                            status:
                              description: "The code, or range of codes, that passes. Default: 200-299."
                              x-kubernetes-int-or-string: true
                            bodyMatches:
                              description: A regular expression that must match somewhere in the answer, of up to 1 MiB.
                              type: string
                          required:
                          - url
                        prometheus:
                          description: A Prometheus query with a threshold.
                          type: object
                          properties:
                            url:
                              description: The server, such as http://prometheus:9090.
                              type: string
                            query:
                              description: An instant query. Every sample must be within the bounds, and there must be one.
                              type: string
                            headers:
                              description: Request headers, such as X-Scope-OrgID.
                              type: object
                              additionalProperties:
                                type: string
                            min:
                              description: The least value that passes.
                              type: number
                            max:
                              description: The greatest value that passes.
                              type: number
                          required:
                          - url
                          - query
                        tcp:
                          description: A TCP connection.
                          type: object
                          properties:
                            address:
                              description: Such as db:5432.
                              type: string
                          required:
                          - address
                        grpc:
                          description: A call to the gRPC health service.
                          type: object
                          properties:
                            address:
                              description: Such as checkout:9000.
                              type: string
                            service:
                              description: "The service to ask about. Default: the whole server."
                              type: string
                            tls:
                              description: Use TLS. A secret with a ca implies it.
                              type: boolean
                          required:
                          - address
                        workload:
                          description: A workload that must be available.
                          type: object
                          properties:
                            kind:
                              description: "Default: Deployment."
                              type: string
                              enum:
                              - Deployment
                              - StatefulSet
                              - DaemonSet
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: "Default: the run's own. Others need a drill namespace."
                              type: string
                              pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                            minAvailable:
                              description: "The fewest available pods that pass. Default: all that it asks for."
                              type: integer
                              minimum: 1
                          required:
                          - name
                        secret:
                          description: >-
                            A Secret in the run's namespace, with the label faultd.io/allow=true. Each
                            other field names one of its keys.
                          type: object
                          properties:
                            name:
                              description: The Secret.
                              type: string
                            token:
                              description: The key of a bearer token.
                              type: string
                            username:
                              description: The key of a user's name, for basic authentication.
                              type: string
                            password:
                              description: The key of that user's password.
                              type: string
                            headers:
                              description: Headers, each with the key of its value.
                              type: object
                              additionalProperties:
                                type: string
                            ca:
                              description: >-
                                The key of the certificate authorities to trust, as PEM, in place of the public
                                ones.
                              type: string
                          required:
                          - name
                        maxLatency:
                          description: "For http, tcp and grpc: a slower answer fails."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        interval:
                          description: "Time between readings. Default: 5s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        timeout:
                          description: "Up to 10s. Default: 3s."
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        failureThreshold:
                          description: "Failed readings in a row that count as a breach. Default: 1."
                          type: integer
                          minimum: 1
                          maximum: 1000
                        recoverWithin:
                          description: >-
                            It may fail for this long after the faults have ended, and must hold by then.
                            Up to 1h.
                          type: string
                          pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                        mayFailDuringFault:
                          description: "With recoverWithin: it may fail while the faults are on, and does not stop them."
                          type: boolean
                      x-kubernetes-validations:
                      - rule: "(has(self.http) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.tcp) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.workload) ? 1 : 0) == 1"
                        message: give one of http, prometheus, tcp, grpc, workload
                      required:
                      - name
                    description: Read before, during and after the steps. A breach aborts it.
                    maxItems: 8
                  watch:
                    type: string
                    pattern: ^(0|([0-9.]+ ?[a-zµ]+ ?)+)$
                    description: "How long the checks go on after the last fault. Default: 1m after one that acts once."
                  startBy:
                    type: string
                    description: It does not start after this time, so a restored manifest cannot run late.
                    format: date-time
                  once:
                    type: string
                    description: >-
                      Of all the runs that ever have this key in this namespace, only the first can
                      start.
                    minLength: 1
                    maxLength: 128
                  exclusionGroup:
                    type: string
                    description: >-
                      Of the runs in the cluster that name one group, one is active and the others
                      wait.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                description: A tree of steps, each of which runs at most once.
                required:
                - entry
                - templates
            description: An Experiment or a Workflow at each tick.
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
            properties:
              halted:
                type: boolean
                description: >-
                  Stop everything, and start nothing. Agents are resumed only when this is false,
                  never because it is missing.
              reason:
                type: string
                description: Why.
              verify:
                type: string
                description: A new value asks for a scan of every node.
            description: The cluster's stop button. `kubectl faultd` works it.
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: What the operator has done about the spec.
            type: object
        required:
        - spec
        x-kubernetes-validations:
        - rule: self.metadata.name == 'cluster'
          message: the name must be cluster
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespacecontrols.faultd.io
spec:
  group: faultd.io
  scope: Namespaced
  names:
    kind: NamespaceControl
    plural: namespacecontrols
    singular: namespacecontrol
    shortNames:
    - fnamespacecontrol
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
        description: One namespace's stop button. `kubectl faultd halt --only` works it.
        properties:
          spec:
            type: object
            properties:
              halted:
                type: boolean
                description: End the runs that are in this namespace or hit pods in it, and start none.
              reason:
                type: string
                description: Why.
            description: One namespace's stop button. `kubectl faultd halt --only` works it.
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: The runs that are still stopping, and who halted and resumed.
            type: object
        required:
        - spec
        x-kubernetes-validations:
        - rule: self.metadata.name == 'namespace'
          message: the name must be namespace
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: previews.faultd.io
spec:
  group: faultd.io
  scope: Namespaced
  names:
    kind: Preview
    plural: previews
    singular: preview
    shortNames:
    - fpreview
    categories:
    - faultd
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Answered
      type: boolean
      jsonPath: .status.answered
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: >-
          Asks whom a run would hit, and whether anything would stop it. It runs nothing,
          and is deleted after five minutes. `kubectl faultd preview` and `status` make
          these.
        properties:
          spec:
            type: object
            properties:
              kind:
                type: string
                description: The kind of the run. Without one, only halts and freezes are looked at.
                enum:
                - Experiment
                - Workflow
                - Schedule
              spec:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: The spec of the run.
            description: >-
              Asks whom a run would hit, and whether anything would stop it. It runs nothing,
              and is deleted after five minutes. `kubectl faultd preview` and `status` make
              these.
            x-kubernetes-validations:
            - rule: self == oldSelf
              message: the spec is immutable; create a new resource to run something else
          status:
            x-kubernetes-preserve-unknown-fields: true
            description: The operator's answer.
            type: object
        required:
        - spec
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 63
          message: the name may have 63 characters
