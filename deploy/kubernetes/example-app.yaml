# What a pod adds to be monitored: an init container, variables and two volumes. The app's image
# needs glibc 2.36 or later, as the official .NET 8 images have, and nothing of LTTng.
apiVersion: v1
kind: Pod
metadata:
  name: shop-api
spec:
  initContainers:
    - name: clrtap-libraries
      image: clrtap:0.1.0
      command: [clrtap-prepare-app, /usr/lib/clrtap, /libraries]
      securityContext:
        runAsUser: 0
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: clrtap-libraries, mountPath: /libraries}
  containers:
    - name: app
      image: shop-api:1.0
      securityContext:
        runAsUser: 1654
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      # From `clrtap env --format docker`.
      env:
        - {name: DOTNET_EnableEventLog, value: "1"}
        - {name: DOTNET_EventSourceFilter, value: none}
        - {name: DOTNET_LTTngConfig, value: "Microsoft-Windows-DotNETRuntime:1C019:5:"}
        - {name: COMPlus_EnableEventLog, value: "1"}
        - {name: COMPlus_EventSourceFilter, value: none}
        - {name: COMPlus_LTTngConfig, value: "Microsoft-Windows-DotNETRuntime:1C019:5:"}
        - {name: LTTNG_UST_WITHOUT_BADDR_STATEDUMP, value: "1"}
        - {name: LD_LIBRARY_PATH, value: /usr/lib/clrtap}
      volumeMounts:
        - {name: clrtap-libraries, mountPath: /usr/lib/clrtap, readOnly: true}
        - {name: lttng-sockets, mountPath: /run/lttng, readOnly: true}
  volumes:
    - name: clrtap-libraries
      emptyDir: {}
    # The folder and not the socket, which is replaced whenever the session daemon starts.
    - name: lttng-sockets
      hostPath: {path: /run/lttng, type: DirectoryOrCreate}
