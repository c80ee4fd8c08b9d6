# clrtap needs no config. Each key is shown with its default, commented out.
# Durations take ms, s, m or h, and sizes KiB, MiB or GiB. Check a file with `clrtap check-config`.
# SIGHUP reloads it. Only state_dir, the relay's address and folder, and send_only need a restart.

# Holds the relay's ring and the checkpoint. It should be in memory: the ring is rewritten all day.
# For an ordinary user the default is $XDG_RUNTIME_DIR/clrtap, or else /tmp/clrtap-UID.
# The variable CLRTAP_STATE_DIR sets another default.
#state_dir: /run/clrtap

# debug, info, warning or error.
#log_level: info

web:
  # Serves /metrics, /-/healthy and /-/ready. ":10464" means every interface, IPv4 and IPv6.
  #listen_address: 127.0.0.1:10464
  # For a client to send its request. It has six times this to take the response.
  #timeout: 10s
  # TLS, client certificates and passwords, in Prometheus's web config format: see docs/security.md.
  #config_file: web.yaml

prometheus:
  # Export one sum for each app instead of series for each pid, for hosts with many brief processes.
  #sum_by_app: false

graphite:
  # Off until this is set: carbon's plaintext port, or a list of several that each get everything.
  #address: carbon.example:2003
  #prefix: dotnet
  # The HOST node of each path. The default is this machine's name.
  #host: web-01
  # Must equal the finest step in carbon's storage schema.
  #interval: 10s
  # The span that per_second, p50, p99 and max cover.
  #window: 60s
  # For each address. When it is full, the oldest points are dropped and counted.
  #queue_size: 128MiB
  # Write tagged series, PREFIX.gc.collections.total;host=H;app=A;slot=0;gc_heap_generation=gen0.
  #tags: false
  # Also write allocation by type, and exceptions by type and method. Each name is a whisper file.
  #by_name: false

lttng:
  # net://HOST[:CONTROL_PORT[:DATA_PORT]]. The live port is the one after the data port, unless set.
  #relay: net://127.0.0.1
  #live_port: 5344
  # The relay's --output, from which clrtap removes the folders of its own old sessions.
  #relay_directory: /run/clrtap/relay
  # Whether to start a session daemon and a relay where there is none.
  #start_daemons: true
  # How often events are passed on.
  #live_timer: 250ms
  # Shared memory, and the most in the relay's files, for each Unix user that runs an app.
  # `auto` is 16MiB and 96MiB, or less where /dev/shm or the relay's folder is small.
  #buffer_size: auto
  #ring_size: auto
  # A stream that is silent for this long, and four live timers at least, gets a new session.
  #stall_timeout: 2.5s
  # A daemon that takes longer than this to answer counts as down.
  #daemon_timeout: 3s
  # How long clrtap's own daemon may hang, or someone else's stay away, before clrtap starts one.
  #replace_daemon_after: 60s

# One clrtap can read the events of many hosts: see docs/central.md.
central:
  # On the collector: the sessions at its relay to read, as an RE2 pattern. Off until this is set.
  #sessions: 'clrtap-.*'
  # On the collector: where senders ask how their sessions fare.
  #listen_address: 127.0.0.1:10465
  # On a sender: only keep a session streaming to lttng.relay, and ask this port of that host about it.
  #send_only: false
  #collector_port: 10465

# The runtime's diagnostics socket adds exception types, the thread pool and timers: docs/diagnostics.md.
diagnostics:
  # Accept apps that were started with `clrtap exec --diagnostics` or `clrtap env --diagnostics`.
  #listen: true
  # The most that each session may hold in an app. It is allocated as needed.
  #buffer_size: 32MiB
  # Once this many threads that wrote to a session have ended, it gives way to ones that cannot leak.
  #renew_after_threads: 2000
  # Processes, in all and of one Unix user. Further ones keep what LTTng gives them.
  #limit: 500
  #limit_per_user: 200
  # Also trace running processes that match, with no set-up. clrtap must be their user, or root.
  #attach:
  #  - match: {app: 'Shop\..*', user: shop}

# Turning a family off also turns off the tracepoints that nothing else needs.
metrics:
  #gc: true
  #allocation: true
  #allocation_by_type: true
  #exceptions: true
  #exceptions_by_method: true
  #contention: true
  #jit: true
  #assemblies: true
  #threads: true
  #thread_pool: true
  #process: true

processes:
  # How long an exited process keeps its series, so that its last increments are scraped.
  #keep_exited: 5m
  # The same, counted from its last event, for a process whose exit clrtap cannot see.
  #keep_silent: 1h
  # At this many, exited ones go early. If all are running, a new one is dropped and counted.
  #limit: 5000
  # Types or methods that get a series of their own in each process. The rest count as "other".
  #names_per_metric: 100

  # The first rule that matches decides, once, when clrtap first sees a process. Patterns are RE2.
  # app (the default name), unit and user must match whole; command_line matches anywhere.
  #rules:
  #  - match: {command_line: '--tenant[ =]blue', user: shop}
  #    name: Shop.Api-blue
  #    labels: {team: checkout}
  #  - match: {app: dotnet-sdk}
  #    ignore: true

# When a rule trips, save the trace of what led up to it: see docs/incidents.md.
incidents:
  # For a user who cannot write /var/lib/clrtap, the default is ~/.local/state/clrtap/incidents.
  #directory: /var/lib/clrtap/incidents
  # Limits for every app. Each is off until it is set.
  #gc_pause_over: 500ms
  #paused_share_over: 20%
  #allocation_rate_over: 1GB/s
  #exception_rate_over: 1000/s
  #contention_rate_over: 1000/s
  #heap_size_over: 8GiB
  # How long all but gc_pause_over must hold.
  #for: 30s
  # Runs once the folder is written, with no shell. There is none by default.
  #command: [touch, /var/lib/clrtap/shop.request]
  #command_timeout: 1m
  # Rules for some apps, with any of the keys above from gc_pause_over on. These are tried first.
  #rules:
  #  - match: {app: Shop.Api}
  #    gc_pause_over: 100ms
  # The span of the trace, as far as lttng.ring_size holds it.
  #before: 60s
  #after: 3s
  # After an incident, its app trips no rule for this long.
  #cooldown: 10m
  # Past either of these, the oldest incidents are removed.
  #max_count: 50
  #max_size: 2GiB
