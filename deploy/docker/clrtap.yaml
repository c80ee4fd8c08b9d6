# In a container clrtap runs the session daemon and the relay itself. The relay stays on loopback.
web:
  listen_address: ":10464"
