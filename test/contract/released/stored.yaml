# Objects as the operator of df49914 left them on a real API server, without what the server itself sets. `terminated`
# is how that commit's command ended on a Job's arguments, and `options` are the ClusterDeployment's annotations. Only
# the two `repinned` are edited: they have the digest of `running`.
requests:
  planned:
    apiVersion: teardown.dev/v1alpha1
    kind: ClusterDeprovision
    metadata: {name: planned, namespace: stored}
    spec:
      baseDomain: example.com
      clusterName: planned
      dryRun: true
      infraID: planned-x7k2p
      platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      suspend: false
      timeout: 1h
    status:
      blockers: []
      completed: false
      conditions:
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: 3 resources would be deleted.
          observedGeneration: 1
          reason: Planned
          status: "False"
          type: Degraded
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: 3 resources would be deleted.
          observedGeneration: 1
          reason: Planned
          status: "False"
          type: DeprovisionFailed
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: The cloud accepted the credentials.
          observedGeneration: 1
          reason: AuthenticationSucceeded
          status: "False"
          type: AuthenticationFailure
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: 3 resources would be deleted.
          observedGeneration: 1
          reason: Planned
          status: "True"
          type: Available
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: 3 resources would be deleted.
          observedGeneration: 1
          reason: Planned
          status: "True"
          type: Ready
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: 3 resources would be deleted.
          observedGeneration: 1
          reason: Planned
          status: "False"
          type: Progressing
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: 3 resources would be deleted.
          observedGeneration: 1
          reason: Planned
          status: "False"
          type: Completed
      kept: []
      observedGeneration: 1
      phase: Planned
      plan:
        - count: 1
          kind: ec2:route-table
          sample: [{evidence: part of vpc-303fce7613d26169e, id: rtb-fbd9f7e2fe2685c31}]
        - count: 1
          kind: ec2:security-group
          sample:
            - evidence: part of vpc-303fce7613d26169e
              id: sg-5907ccbfe0fd89290
              name: default
        - count: 1
          kind: ec2:vpc
          sample:
            - evidence: tag kubernetes.io/cluster/planned-x7k2p=owned
              id: vpc-303fce7613d26169e
              name: planned-x7k2p-vpc
      progress: {deleted: 0, remaining: 3, total: 3}
      target:
        account: "123456789012"
        clusterName: planned
        digest: 908aab72f3c8b42d2cc1dc6b9c65b5d4
        infraID: planned-x7k2p
        platform: aws
        region: us-east-1
      unchecked: []
      warnings: []
  running:
    apiVersion: teardown.dev/v1alpha1
    kind: ClusterDeprovision
    metadata: {name: running, namespace: stored}
    spec:
      baseDomain: example.com
      clusterName: running
      dryRun: false
      infraID: running-x7k2p
      platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      suspend: false
      timeout: 1h
    status:
      blockers: []
      completed: false
      conditions:
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: No attempt at this spec has failed since the last success.
          observedGeneration: 1
          reason: AsExpected
          status: "False"
          type: Degraded
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: No attempt at this spec has failed since the last success.
          observedGeneration: 1
          reason: AsExpected
          status: "False"
          type: DeprovisionFailed
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: The cloud accepted the credentials.
          observedGeneration: 1
          reason: AuthenticationSucceeded
          status: "False"
          type: AuthenticationFailure
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: Deleting 4 resources.
          observedGeneration: 1
          reason: Deleting
          status: "False"
          type: Available
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: Deleting 4 resources.
          observedGeneration: 1
          reason: Deleting
          status: "False"
          type: Ready
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: Deleting 4 resources.
          observedGeneration: 1
          reason: Deleting
          status: "True"
          type: Progressing
        - lastTransitionTime: 2026-12-29T21:56:15Z
          message: Deleting 4 resources.
          observedGeneration: 1
          reason: Deleting
          status: "False"
          type: Completed
      kept: []
      observedGeneration: 1
      phase: Running
      plan:
        - count: 1
          kind: ec2:internet-gateway
          sample:
            - evidence: tag kubernetes.io/cluster/running-x7k2p=owned
              id: igw-aa6fa2cb72db6f981
              name: running-x7k2p-internet-gateway
        - count: 1
          kind: ec2:route-table
          sample: [{evidence: part of vpc-ad46eb19575ee4ecf, id: rtb-cf27e9367d61ef0da}]
        - count: 1
          kind: ec2:security-group
          sample:
            - evidence: part of vpc-ad46eb19575ee4ecf
              id: sg-1a184ada00a3e1283
              name: default
        - count: 1
          kind: ec2:vpc
          sample:
            - evidence: tag kubernetes.io/cluster/running-x7k2p=owned
              id: vpc-ad46eb19575ee4ecf
              name: running-x7k2p-vpc
      progress: {deleted: 3, remaining: 1, total: 4}
      target:
        account: "123456789012"
        clusterName: running
        digest: 1eadf55ec13cb10f62eb53476560036d
        infraID: running-x7k2p
        platform: aws
        region: us-east-1
      unchecked: []
  blocked:
    apiVersion: teardown.dev/v1alpha1
    kind: ClusterDeprovision
    metadata: {name: blocked, namespace: stored}
    spec:
      baseDomain: example.com
      clusterName: blocked
      dryRun: false
      infraID: blocked-x7k2p
      platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      suspend: false
      timeout: 1h
    status:
      blockers:
        - blockedBy: [{id: i-baab956cd2c2dadd9, kind: ec2:instance}]
          id: rtb-5149cca0218d15e40
          kind: ec2:route-table
          reason: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again
        - blockedBy: [{id: i-baab956cd2c2dadd9, kind: ec2:instance}]
          id: sg-7d0ae5eaf6abe6a09
          kind: ec2:security-group
          name: default
          reason: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again
        - blockedBy: [{id: i-baab956cd2c2dadd9, kind: ec2:instance}]
          id: subnet-e1768aa5378d9baa9
          kind: ec2:subnet
          reason: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again
        - blockedBy: [{id: i-baab956cd2c2dadd9, kind: ec2:instance}]
          id: vpc-829635e06ad59423f
          kind: ec2:vpc
          name: blocked-x7k2p-vpc
          reason: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again
      completed: false
      conditions:
        - lastTransitionTime: 2026-12-29T21:56:19Z
          message: "0 of 4 resources deleted, 4 left. ec2:route-table rtb-5149cca0218d15e40: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again."
          observedGeneration: 1
          reason: Incomplete
          status: "True"
          type: Degraded
        - lastTransitionTime: 2026-12-29T21:56:19Z
          message: "0 of 4 resources deleted, 4 left. ec2:route-table rtb-5149cca0218d15e40: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again."
          observedGeneration: 1
          reason: Incomplete
          status: "True"
          type: DeprovisionFailed
        - lastTransitionTime: 2026-12-29T21:56:18Z
          message: The cloud accepted the credentials.
          observedGeneration: 1
          reason: AuthenticationSucceeded
          status: "False"
          type: AuthenticationFailure
        - lastTransitionTime: 2026-12-29T21:56:18Z
          message: "0 of 4 resources deleted, 4 left. ec2:route-table rtb-5149cca0218d15e40: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again."
          observedGeneration: 1
          reason: Incomplete
          status: "False"
          type: Available
        - lastTransitionTime: 2026-12-29T21:56:18Z
          message: "0 of 4 resources deleted, 4 left. ec2:route-table rtb-5149cca0218d15e40: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again."
          observedGeneration: 1
          reason: Incomplete
          status: "False"
          type: Ready
        - lastTransitionTime: 2026-12-29T21:56:19Z
          message: "0 of 4 resources deleted, 4 left. ec2:route-table rtb-5149cca0218d15e40: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again."
          observedGeneration: 1
          reason: Incomplete
          status: "False"
          type: Progressing
        - lastTransitionTime: 2026-12-29T21:56:18Z
          message: "0 of 4 resources deleted, 4 left. ec2:route-table rtb-5149cca0218d15e40: used by i-baab956cd2c2dadd9, which this cluster does not own; move or delete that, then run again."
          observedGeneration: 1
          reason: Incomplete
          status: "False"
          type: Completed
      kept: []
      observedGeneration: 1
      phase: Blocked
      plan: []
      progress: {deleted: 0, remaining: 4, total: 4}
      target:
        account: "123456789012"
        clusterName: blocked
        digest: a185f2fdb012a719a29233db4f85b8db
        infraID: blocked-x7k2p
        platform: aws
        region: us-east-1
      unchecked: []
      warnings: []
  finished:
    apiVersion: teardown.dev/v1alpha1
    kind: ClusterDeprovision
    metadata: {name: finished, namespace: stored}
    spec:
      baseDomain: example.com
      clusterName: finished
      dryRun: false
      infraID: finished-x7k2p
      platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      suspend: false
      timeout: 1h
    status:
      blockers: []
      completed: true
      conditions:
        - lastTransitionTime: 2026-12-29T21:56:19Z
          message: 3 resources deleted.
          observedGeneration: 1
          reason: Completed
          status: "False"
          type: Degraded
        - lastTransitionTime: 2026-12-29T21:56:19Z
          message: 3 resources deleted.
          observedGeneration: 1
          reason: DeprovisionCompleted
          status: "False"
          type: DeprovisionFailed
        - lastTransitionTime: 2026-12-29T21:56:19Z
          message: The cloud accepted the credentials.
          observedGeneration: 1
          reason: AuthenticationSucceeded
          status: "False"
          type: AuthenticationFailure
        - lastTransitionTime: 2026-12-29T21:56:20Z
          message: 3 resources deleted.
          observedGeneration: 1
          reason: Completed
          status: "True"
          type: Available
        - lastTransitionTime: 2026-12-29T21:56:20Z
          message: 3 resources deleted.
          observedGeneration: 1
          reason: Completed
          status: "True"
          type: Ready
        - lastTransitionTime: 2026-12-29T21:56:20Z
          message: 3 resources deleted.
          observedGeneration: 1
          reason: Completed
          status: "False"
          type: Progressing
        - lastTransitionTime: 2026-12-29T21:56:20Z
          message: 3 resources deleted.
          observedGeneration: 1
          reason: Completed
          status: "True"
          type: Completed
      kept: []
      observedGeneration: 1
      phase: Completed
      plan:
        - count: 1
          kind: ec2:route-table
          sample: [{evidence: part of vpc-3c70dcb12b63b5ef9, id: rtb-62cb04517c7b630e8}]
        - count: 1
          kind: ec2:security-group
          sample:
            - evidence: part of vpc-3c70dcb12b63b5ef9
              id: sg-ad45fbe8c421799ab
              name: default
        - count: 1
          kind: ec2:vpc
          sample:
            - evidence: tag kubernetes.io/cluster/finished-x7k2p=owned
              id: vpc-3c70dcb12b63b5ef9
              name: finished-x7k2p-vpc
      progress: {deleted: 3, remaining: 0, total: 3}
      target:
        account: "123456789012"
        clusterName: finished
        digest: 5a043a934d9c4f01e571a0edc46157c7
        infraID: finished-x7k2p
        platform: aws
        region: us-east-1
      unchecked: []
      warnings: []
  repinned:
    apiVersion: teardown.dev/v1alpha1
    kind: ClusterDeprovision
    metadata: {name: repinned, namespace: stored}
    spec:
      baseDomain: example.com
      clusterName: repinned
      dryRun: false
      infraID: repinned-x7k2p
      platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      suspend: false
      timeout: 1h
    status:
      blockers: []
      completed: false
      kept: []
      observedGeneration: 1
      phase: Running
      progress: {deleted: 3, remaining: 1, total: 4}
      target:
        account: "123456789012"
        clusterName: repinned
        digest: 1eadf55ec13cb10f62eb53476560036d
        infraID: repinned-x7k2p
        platform: aws
        region: us-east-1
      unchecked: []
provisioning:
  apiVersion: teardown.dev/v1alpha1
  kind: Provisioning
  metadata: {name: demo, finalizers: [teardown.dev/cleanup]}
  spec:
    resources: [{kind: Secret, name: password}, {kind: Deployment, name: absent}]
    targetNamespace: stored
  status:
    blockers: []
    conditions:
      - lastTransitionTime: 2026-12-29T21:56:26Z
        message: Deleting this resource removes 1 object of namespace stored.
        observedGeneration: 1
        reason: AsExpected
        status: "True"
        type: Available
      - lastTransitionTime: 2026-12-29T21:56:26Z
        message: Deleting this resource removes 1 object of namespace stored.
        observedGeneration: 1
        reason: AsExpected
        status: "True"
        type: Ready
      - lastTransitionTime: 2026-12-29T21:56:26Z
        message: Deleting this resource removes 1 object of namespace stored.
        observedGeneration: 1
        reason: AsExpected
        status: "False"
        type: Progressing
      - lastTransitionTime: 2026-12-29T21:56:26Z
        message: Deleting this resource removes 1 object of namespace stored.
        observedGeneration: 1
        reason: AsExpected
        status: "False"
        type: Degraded
      - lastTransitionTime: 2026-12-29T21:56:26Z
        message: A cleanup resumes after an upgrade.
        observedGeneration: 1
        reason: AsExpected
        status: "True"
        type: Upgradeable
    kept: []
    missing: [{kind: Deployment, name: absent}]
    observedGeneration: 1
    preview: [{kind: Secret, name: password}]
    total: 1
jobs:
  succeeded:
    request:
      apiVersion: teardown.dev/v1alpha1
      kind: ClusterDeprovision
      metadata: {name: succeeded, namespace: stored}
      spec:
        baseDomain: example.com
        clusterName: succeeded
        dryRun: false
        infraID: succeeded-x7k2p
        keep: [ec2:vpc]
        platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
        runner: Job
        suspend: false
        timeout: 1h
      status:
        blockers: []
        completed: false
        conditions:
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: No attempt at this spec has failed since the last success.
            observedGeneration: 1
            reason: AsExpected
            status: "False"
            type: Degraded
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: No attempt at this spec has failed since the last success.
            observedGeneration: 1
            reason: AsExpected
            status: "False"
            type: DeprovisionFailed
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The cloud accepted the credentials.
            observedGeneration: 1
            reason: AuthenticationSucceeded
            status: "False"
            type: AuthenticationFailure
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job succeeded-teardown-1ba9eac4 is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "False"
            type: Available
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job succeeded-teardown-1ba9eac4 is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "False"
            type: Ready
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job succeeded-teardown-1ba9eac4 is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "True"
            type: Progressing
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job succeeded-teardown-1ba9eac4 is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "False"
            type: Completed
        kept:
          - count: 1
            kind: ec2:route-table
            sample: [{evidence: part of vpc-52985e0eec8176000, id: rtb-694a316100ef7256c}]
          - count: 1
            kind: ec2:security-group
            sample:
              - evidence: part of vpc-52985e0eec8176000
                id: sg-6e3571af5b11b4275
                name: default
          - count: 1
            kind: ec2:vpc
            sample:
              - evidence: tag kubernetes.io/cluster/succeeded-x7k2p=owned
                id: vpc-52985e0eec8176000
                name: succeeded-x7k2p-vpc
        observedGeneration: 1
        phase: Running
        plan:
          - count: 1
            kind: ec2:internet-gateway
            sample:
              - evidence: tag kubernetes.io/cluster/succeeded-x7k2p=owned
                id: igw-7a3ab13990e19ba2d
                name: succeeded-x7k2p-internet-gateway
        progress: {deleted: 0, remaining: 1, total: 1}
        target:
          account: "123456789012"
          clusterName: succeeded
          digest: d33206afdf9ea72bc5e006b5c5268102
          infraID: succeeded-x7k2p
          platform: aws
          region: us-east-1
        unchecked: []
    job:
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: succeeded-teardown-1ba9eac4
        namespace: stored
        labels:
          app.kubernetes.io/component: job
          app.kubernetes.io/name: teardown
          teardown.dev/request-uid: 9318d7f4-7b12-4965-9707-76df6ccaa475
        annotations:
          teardown.dev/attempt: '{"apiVersion":"teardown.dev/v1alpha1","name":"succeeded","revision":"1","inputs":"315"}'
        ownerReferences:
          - apiVersion: teardown.dev/v1alpha1
            kind: ClusterDeprovision
            name: succeeded
            uid: 9318d7f4-7b12-4965-9707-76df6ccaa475
            controller: true
      spec:
        backoffLimit: 0
        activeDeadlineSeconds: 4200
        ttlSecondsAfterFinished: 86400
        template:
          metadata:
            labels:
              app.kubernetes.io/component: job
              app.kubernetes.io/name: teardown
              teardown.dev/request-uid: 9318d7f4-7b12-4965-9707-76df6ccaa475
          spec:
            volumes:
              - {name: credentials, secret: {secretName: aws, defaultMode: 420}}
              - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
            containers:
              - name: teardown
                image: registry.example/teardown:0.1.0
                args:
                  - run-job
                  - --order
                  - '{"spec":{"baseDomain":"example.com","clusterName":"succeeded","dryRun":false,"infraID":"succeeded-x7k2p","keep":["ec2:vpc"],"platform":{"aws":{"credentialsSecretRef":{"name":"aws"},"region":"us-east-1"}},"runner":"Job","suspend":false,"timeout":"1h","expectAccount":"123456789012"},"pin":{"platform":"aws","infraID":"succeeded-x7k2p","clusterName":"succeeded","region":"us-east-1","digest":"d33206afdf9ea72bc5e006b5c5268102","account":"123456789012"},"deletedBefore":0}'
                  - --credentials
                  - /var/run/teardown/credentials
                  - --result
                  - /dev/termination-log
                env: [{name: AWS_ENDPOINT_URL, value: http://127.0.0.1:44709}]
                resources:
                  limits: {cpu: "1", memory: 512Mi}
                  requests: {cpu: 100m, memory: 192Mi}
                volumeMounts:
                  - name: credentials
                    readOnly: true
                    mountPath: /var/run/teardown/credentials
                  - {name: tmp, mountPath: /tmp}
                terminationMessagePath: /dev/termination-log
                terminationMessagePolicy: File
                imagePullPolicy: IfNotPresent
                securityContext:
                  capabilities: {drop: [ALL]}
                  readOnlyRootFilesystem: true
                  allowPrivilegeEscalation: false
            restartPolicy: Never
            nodeSelector: {kubernetes.io/os: linux}
            automountServiceAccountToken: false
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            enableServiceLinks: false
    terminated:
      exitCode: 0
      message: '{"outcome":"Completed","message":"1 resource deleted, 3 kept.","account":"123456789012","progress":{"total":1,"deleted":1,"remaining":0},"kept":[{"kind":"ec2:route-table","count":1,"sample":[]},{"kind":"ec2:security-group","count":1,"sample":[]},{"kind":"ec2:vpc","count":1,"sample":[]}],"blockers":[],"unchecked":[],"warnings":[]}'
  failed:
    request:
      apiVersion: teardown.dev/v1alpha1
      kind: ClusterDeprovision
      metadata: {name: failed, namespace: stored}
      spec:
        baseDomain: example.com
        clusterName: failed
        dryRun: false
        infraID: failed-x7k2p
        platform: {aws: {credentialsSecretRef: {name: job-keys}, region: us-east-1}}
        runner: Job
        suspend: false
        timeout: 1h
      status:
        blockers:
          - blockedBy: [{id: i-c66cf1d82bb28ee85, kind: ec2:instance}]
            id: rtb-0696a6c2a29722cd4
            kind: ec2:route-table
            reason: used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again
          - blockedBy: [{id: i-c66cf1d82bb28ee85, kind: ec2:instance}]
            id: sg-1ab1c9fd2ee06ab7c
            kind: ec2:security-group
            name: default
            reason: used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again
          - blockedBy: [{id: i-c66cf1d82bb28ee85, kind: ec2:instance}]
            id: subnet-fc983bd94accf7ee0
            kind: ec2:subnet
            reason: used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again
          - blockedBy: [{id: i-c66cf1d82bb28ee85, kind: ec2:instance}]
            id: vpc-fdf0211d3a444bad5
            kind: ec2:vpc
            name: failed-x7k2p-vpc
            reason: used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again
        completed: false
        conditions:
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: No attempt at this spec has failed since the last success.
            observedGeneration: 1
            reason: AsExpected
            status: "False"
            type: Degraded
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: No attempt at this spec has failed since the last success.
            observedGeneration: 1
            reason: AsExpected
            status: "False"
            type: DeprovisionFailed
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The cloud accepted the credentials.
            observedGeneration: 1
            reason: AuthenticationSucceeded
            status: "False"
            type: AuthenticationFailure
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job failed-teardown-991785da is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "False"
            type: Available
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job failed-teardown-991785da is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "False"
            type: Ready
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job failed-teardown-991785da is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "True"
            type: Progressing
          - lastTransitionTime: 2026-12-29T21:56:03Z
            message: The Job failed-teardown-991785da is carrying out the plan.
            observedGeneration: 1
            reason: JobRunning
            status: "False"
            type: Completed
        kept: []
        observedGeneration: 1
        phase: Running
        plan:
          - count: 1
            kind: ec2:route-table
            sample: [{evidence: part of vpc-202461687c24d76a3, id: rtb-2e3180eb3fcee979c}]
          - count: 1
            kind: ec2:security-group
            sample:
              - evidence: part of vpc-202461687c24d76a3
                id: sg-fc7b1670e6e2c4cc5
                name: default
          - count: 1
            kind: ec2:vpc
            sample:
              - evidence: tag kubernetes.io/cluster/failed-x7k2p=owned
                id: vpc-202461687c24d76a3
                name: failed-x7k2p-vpc
        progress: {deleted: 0, remaining: 7, total: 7}
        target:
          account: "123456789012"
          clusterName: failed
          digest: 5198bfd402153a65c2a871fa7cc9383b
          infraID: failed-x7k2p
          platform: aws
          region: us-east-1
        unchecked: []
    job:
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: failed-teardown-991785da
        namespace: stored
        labels:
          app.kubernetes.io/component: job
          app.kubernetes.io/name: teardown
          teardown.dev/request-uid: 96349896-8786-4cb0-b1f7-8401e819b123
        annotations:
          teardown.dev/attempt: '{"apiVersion":"teardown.dev/v1alpha1","name":"failed","revision":"1","inputs":"321"}'
        ownerReferences:
          - apiVersion: teardown.dev/v1alpha1
            kind: ClusterDeprovision
            name: failed
            uid: 96349896-8786-4cb0-b1f7-8401e819b123
            controller: true
      spec:
        backoffLimit: 0
        activeDeadlineSeconds: 4200
        ttlSecondsAfterFinished: 86400
        template:
          metadata:
            labels:
              app.kubernetes.io/component: job
              app.kubernetes.io/name: teardown
              teardown.dev/request-uid: 96349896-8786-4cb0-b1f7-8401e819b123
          spec:
            volumes:
              - {name: credentials, secret: {secretName: job-keys, defaultMode: 420}}
              - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
            containers:
              - name: teardown
                image: registry.example/teardown:0.1.0
                args:
                  - run-job
                  - --order
                  - '{"spec":{"baseDomain":"example.com","clusterName":"failed","dryRun":false,"infraID":"failed-x7k2p","platform":{"aws":{"credentialsSecretRef":{"name":"job-keys"},"region":"us-east-1"}},"runner":"Job","suspend":false,"timeout":"1h","expectAccount":"123456789012"},"pin":{"platform":"aws","infraID":"failed-x7k2p","clusterName":"failed","region":"us-east-1","digest":"5198bfd402153a65c2a871fa7cc9383b","account":"123456789012"},"deletedBefore":0}'
                  - --credentials
                  - /var/run/teardown/credentials
                  - --result
                  - /dev/termination-log
                env: [{name: AWS_ENDPOINT_URL, value: http://127.0.0.1:44709}]
                resources:
                  limits: {cpu: "1", memory: 512Mi}
                  requests: {cpu: 100m, memory: 192Mi}
                volumeMounts:
                  - name: credentials
                    readOnly: true
                    mountPath: /var/run/teardown/credentials
                  - {name: tmp, mountPath: /tmp}
                terminationMessagePath: /dev/termination-log
                terminationMessagePolicy: File
                imagePullPolicy: IfNotPresent
                securityContext:
                  capabilities: {drop: [ALL]}
                  readOnlyRootFilesystem: true
                  allowPrivilegeEscalation: false
            restartPolicy: Never
            nodeSelector: {kubernetes.io/os: linux}
            automountServiceAccountToken: false
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            enableServiceLinks: false
    terminated:
      exitCode: 3
      message: '{"outcome":"Incomplete","message":"3 of 7 resources deleted, 4 left. ec2:route-table rtb-0696a6c2a29722cd4: used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again.","account":"123456789012","progress":{"total":7,"deleted":3,"remaining":4},"kept":[],"blockers":[{"kind":"ec2:route-table","id":"rtb-0696a6c2a29722cd4","reason":"used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again","blockedBy":[{"kind":"ec2:instance","id":"i-c66cf1d82bb28ee85"}]},{"kind":"ec2:security-group","id":"sg-1ab1c9fd2ee06ab7c","name":"default","reason":"used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again","blockedBy":[{"kind":"ec2:instance","id":"i-c66cf1d82bb28ee85"}]},{"kind":"ec2:subnet","id":"subnet-fc983bd94accf7ee0","reason":"used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again","blockedBy":[{"kind":"ec2:instance","id":"i-c66cf1d82bb28ee85"}]},{"kind":"ec2:vpc","id":"vpc-fdf0211d3a444bad5","name":"failed-x7k2p-vpc","reason":"used by i-c66cf1d82bb28ee85, which this cluster does not own; move or delete that, then run again","blockedBy":[{"kind":"ec2:instance","id":"i-c66cf1d82bb28ee85"}]}],"unchecked":[],"warnings":[]}'
hive:
  pinned:
    options: {teardown.dev/keep: "- ec2:vpc"}
    request:
      apiVersion: hive.openshift.io/v1
      kind: ClusterDeprovision
      metadata:
        name: kept
        namespace: hive
        annotations:
          teardown.dev/target: '{"platform":"aws","infraID":"kept-x7k2p","clusterName":"kept","region":"us-east-1","digest":"9f58e58fd7f74686ead213b090367979","account":"123456789012"}'
      spec:
        baseDomain: example.com
        clusterName: kept
        infraID: kept-x7k2p
        platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      status:
        completed: false
        conditions:
          - lastProbeTime: 2026-12-29T21:56:24Z
            lastTransitionTime: 2026-12-29T21:56:24Z
            message: No attempt at this spec has failed since the last success.
            reason: AsExpected
            status: "False"
            type: DeprovisionFailed
          - lastProbeTime: 2026-12-29T21:56:24Z
            lastTransitionTime: 2026-12-29T21:56:24Z
            message: The cloud accepted the credentials.
            reason: AuthenticationSucceeded
            status: "False"
            type: AuthenticationFailure
  repinned:
    request:
      apiVersion: hive.openshift.io/v1
      kind: ClusterDeprovision
      metadata:
        name: moved
        namespace: hive
        annotations:
          teardown.dev/target: '{"platform":"aws","infraID":"moved-x7k2p","clusterName":"moved","region":"us-east-1","digest":"1eadf55ec13cb10f62eb53476560036d","account":"123456789012"}'
      spec:
        baseDomain: example.com
        clusterName: moved
        infraID: moved-x7k2p
        platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      status:
        completed: false
        conditions:
          - lastProbeTime: 2026-12-29T21:56:25Z
            lastTransitionTime: 2026-12-29T21:56:25Z
            message: No attempt at this spec has failed since the last success.
            reason: AsExpected
            status: "False"
            type: DeprovisionFailed
          - lastProbeTime: 2026-12-29T21:56:25Z
            lastTransitionTime: 2026-12-29T21:56:25Z
            message: The cloud accepted the credentials.
            reason: AuthenticationSucceeded
            status: "False"
            type: AuthenticationFailure
  default:
    options: {teardown.dev/runner: Job}
    request:
      apiVersion: hive.openshift.io/v1
      kind: ClusterDeprovision
      metadata:
        name: default
        namespace: hive
        annotations:
          teardown.dev/target: '{"platform":"aws","infraID":"default-x7k2p","clusterName":"default","region":"us-east-1","digest":"bc39f0fbfb3502d9f87f3001674abe44","account":"123456789012"}'
      spec:
        baseDomain: example.com
        clusterName: default
        infraID: default-x7k2p
        platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      status:
        completed: false
        conditions:
          - lastProbeTime: 2026-12-29T21:56:09Z
            lastTransitionTime: 2026-12-29T21:56:09Z
            message: No attempt at this spec has failed since the last success.
            reason: AsExpected
            status: "False"
            type: DeprovisionFailed
          - lastProbeTime: 2026-12-29T21:56:09Z
            lastTransitionTime: 2026-12-29T21:56:09Z
            message: The cloud accepted the credentials.
            reason: AuthenticationSucceeded
            status: "False"
            type: AuthenticationFailure
    job:
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: default-teardown-c45540bc
        namespace: hive
        labels:
          app.kubernetes.io/component: job
          app.kubernetes.io/name: teardown
          teardown.dev/request-uid: a3b289aa-65f5-46f4-8aa2-6965f5d587e2
        annotations:
          teardown.dev/attempt: '{"apiVersion":"hive.openshift.io/v1","name":"default","revision":"3300f4fa7085e1b6","inputs":"319"}'
        ownerReferences:
          - apiVersion: hive.openshift.io/v1
            kind: ClusterDeprovision
            name: default
            uid: a3b289aa-65f5-46f4-8aa2-6965f5d587e2
            controller: true
      spec:
        backoffLimit: 0
        activeDeadlineSeconds: 4200
        ttlSecondsAfterFinished: 86400
        template:
          metadata:
            labels:
              app.kubernetes.io/component: job
              app.kubernetes.io/name: teardown
              teardown.dev/request-uid: a3b289aa-65f5-46f4-8aa2-6965f5d587e2
          spec:
            volumes:
              - {name: credentials, secret: {secretName: aws, defaultMode: 420}}
              - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
            containers:
              - name: teardown
                image: registry.example/teardown:0.1.0
                args:
                  - run-job
                  - --order
                  - '{"spec":{"infraID":"default-x7k2p","clusterName":"default","baseDomain":"example.com","platform":{"aws":{"credentialsSecretRef":{"name":"aws"},"region":"us-east-1"}},"dryRun":false,"suspend":false,"timeout":"1h","runner":"Job"},"pin":{"platform":"aws","infraID":"default-x7k2p","clusterName":"default","region":"us-east-1","digest":"bc39f0fbfb3502d9f87f3001674abe44","account":"123456789012"},"needsAccount":true,"deletedBefore":0}'
                  - --credentials
                  - /var/run/teardown/credentials
                  - --result
                  - /dev/termination-log
                env: [{name: AWS_ENDPOINT_URL, value: http://127.0.0.1:44709}]
                resources:
                  limits: {cpu: "1", memory: 512Mi}
                  requests: {cpu: 100m, memory: 192Mi}
                volumeMounts:
                  - name: credentials
                    readOnly: true
                    mountPath: /var/run/teardown/credentials
                  - {name: tmp, mountPath: /tmp}
                terminationMessagePath: /dev/termination-log
                terminationMessagePolicy: File
                imagePullPolicy: IfNotPresent
                securityContext:
                  capabilities: {drop: [ALL]}
                  readOnlyRootFilesystem: true
                  allowPrivilegeEscalation: false
            restartPolicy: Never
            nodeSelector: {kubernetes.io/os: linux}
            automountServiceAccountToken: false
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            enableServiceLinks: false
    terminated:
      exitCode: 0
      message: '{"outcome":"Completed","message":"3 resources deleted.","account":"123456789012","progress":{"total":3,"deleted":3,"remaining":0},"kept":[],"blockers":[],"unchecked":[],"warnings":[]}'
  all:
    options:
      teardown.dev/runner: Job
      teardown.dev/dry-run: "false"
      teardown.dev/suspend: "0"
      teardown.dev/keep: ec2:internet-gateway, tag:backup = true
      teardown.dev/owner-tags: |-
        cluster=all-x7k2p,team=a
        openshift.io/cloud-credential-operator/all=owned
      teardown.dev/skipKinds: '["s3:bucket", "iam:user"]'
      teardown.dev/lift-protection: T
      teardown.dev/DeleteBackups: " True "
      teardown.dev/expect-account: "123456789012"
      teardown.dev/timeout: 1h30m
    request:
      apiVersion: hive.openshift.io/v1
      kind: ClusterDeprovision
      metadata:
        name: all
        namespace: hive
        annotations:
          teardown.dev/target: '{"platform":"aws","infraID":"all-x7k2p","clusterName":"all","region":"us-east-1","digest":"1b0117b5c08635e67a61a2e19064ecac","account":"123456789012"}'
      spec:
        baseDomain: example.com
        clusterName: all
        infraID: all-x7k2p
        platform: {aws: {credentialsSecretRef: {name: aws}, region: us-east-1}}
      status:
        completed: false
        conditions:
          - lastProbeTime: 2026-12-29T21:56:12Z
            lastTransitionTime: 2026-12-29T21:56:12Z
            message: No attempt at this spec has failed since the last success.
            reason: AsExpected
            status: "False"
            type: DeprovisionFailed
          - lastProbeTime: 2026-12-29T21:56:12Z
            lastTransitionTime: 2026-12-29T21:56:12Z
            message: The cloud accepted the credentials.
            reason: AuthenticationSucceeded
            status: "False"
            type: AuthenticationFailure
    job:
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: all-teardown-c3b968ff
        namespace: hive
        labels:
          app.kubernetes.io/component: job
          app.kubernetes.io/name: teardown
          teardown.dev/request-uid: 20ab0370-70e4-4571-b882-0579099b8913
        annotations:
          teardown.dev/attempt: '{"apiVersion":"hive.openshift.io/v1","name":"all","revision":"a67ddc98540d7891","inputs":"319"}'
        ownerReferences:
          - apiVersion: hive.openshift.io/v1
            kind: ClusterDeprovision
            name: all
            uid: 20ab0370-70e4-4571-b882-0579099b8913
            controller: true
      spec:
        backoffLimit: 0
        activeDeadlineSeconds: 6000
        ttlSecondsAfterFinished: 86400
        template:
          metadata:
            labels:
              app.kubernetes.io/component: job
              app.kubernetes.io/name: teardown
              teardown.dev/request-uid: 20ab0370-70e4-4571-b882-0579099b8913
          spec:
            volumes:
              - {name: credentials, secret: {secretName: aws, defaultMode: 420}}
              - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
            containers:
              - name: teardown
                image: registry.example/teardown:0.1.0
                args:
                  - run-job
                  - --order
                  - '{"spec":{"infraID":"all-x7k2p","clusterName":"all","baseDomain":"example.com","platform":{"aws":{"credentialsSecretRef":{"name":"aws"},"region":"us-east-1"}},"dryRun":false,"suspend":false,"keep":["ec2:internet-gateway","tag:backup = true"],"ownerTags":["cluster=all-x7k2p,team=a","openshift.io/cloud-credential-operator/all=owned"],"skipKinds":["s3:bucket","iam:user"],"liftProtection":true,"deleteBackups":true,"expectAccount":"123456789012","timeout":"5400s","runner":"Job"},"pin":{"platform":"aws","infraID":"all-x7k2p","clusterName":"all","region":"us-east-1","digest":"1b0117b5c08635e67a61a2e19064ecac","account":"123456789012"},"needsAccount":true,"deletedBefore":0}'
                  - --credentials
                  - /var/run/teardown/credentials
                  - --result
                  - /dev/termination-log
                env: [{name: AWS_ENDPOINT_URL, value: http://127.0.0.1:44709}]
                resources:
                  limits: {cpu: "1", memory: 512Mi}
                  requests: {cpu: 100m, memory: 192Mi}
                volumeMounts:
                  - name: credentials
                    readOnly: true
                    mountPath: /var/run/teardown/credentials
                  - {name: tmp, mountPath: /tmp}
                terminationMessagePath: /dev/termination-log
                terminationMessagePolicy: File
                imagePullPolicy: IfNotPresent
                securityContext:
                  capabilities: {drop: [ALL]}
                  readOnlyRootFilesystem: true
                  allowPrivilegeEscalation: false
            restartPolicy: Never
            nodeSelector: {kubernetes.io/os: linux}
            automountServiceAccountToken: false
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            enableServiceLinks: false
    terminated:
      exitCode: 0
      message: '{"outcome":"Completed","message":"3 resources deleted, 2 kinds unchecked. s3:bucket: skipped on request.","account":"123456789012","progress":{"total":3,"deleted":3,"remaining":0},"kept":[],"blockers":[],"unchecked":[{"kind":"s3:bucket","reason":"skipped on request"},{"kind":"iam:user","reason":"skipped on request"}],"warnings":["--keep tag:backup=true matches nothing."]}'
