# One clrtap on each node, with LTTng's daemons inside it. Set the image to where you pushed it.
# Its namespace must allow the "privileged" pod security level, for hostPID and hostPath.
apiVersion: v1
kind: ConfigMap
metadata:
  name: clrtap
  labels:
    app.kubernetes.io/name: clrtap
data:
  clrtap.yaml: |
    web:
      listen_address: ":10464"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: clrtap
  labels:
    app.kubernetes.io/name: clrtap
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: clrtap
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: clrtap
    spec:
      # To name apps from their command lines, and to see them exit.
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: clrtap
          image: clrtap:0.1.0
          args: [run, --config, /etc/clrtap/clrtap.yaml]
          ports:
            - name: metrics
              containerPort: 10464
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /-/ready, port: metrics}
            timeoutSeconds: 5
          resources:
            # Each Unix user that runs an app adds up to lttng.buffer_size and lttng.ring_size.
            requests: {cpu: 20m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            # Apps of other users register only with root's session daemon.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              # SYS_PTRACE and DAC_READ_SEARCH are to read other users' folders in /proc. The rest
              # are for the session daemon, which hands files to the apps' users.
              add: [SYS_PTRACE, DAC_READ_SEARCH, CHOWN, SETUID, SETGID]
          volumeMounts:
            - {name: config, mountPath: /etc/clrtap, readOnly: true}
            - {name: state, mountPath: /run/clrtap}
            - {name: incidents, mountPath: /var/lib/clrtap}
            - {name: sockets, mountPath: /run/lttng}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - name: config
          configMap: {name: clrtap}
        - name: state
          emptyDir: {medium: Memory}
        - name: incidents
          emptyDir: {}
        - name: sockets
          hostPath: {path: /run/lttng, type: DirectoryOrCreate}
        - name: shared-memory
          hostPath: {path: /dev/shm, type: Directory}
