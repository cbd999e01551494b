# docker compose -f deploy/compose.yml up --build
# The first start prints a link that creates the GitHub App. See docs/deploying.md.
name: autofix

services:
  autofix:
    build: ..
    image: autofix
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    env_file:  # Keys and any other variables, in a file beside this one.
      - {path: .env, required: false}
    volumes:
      - data:/data
    read_only: true
    tmpfs: /tmp
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges
      # The sandbox makes namespaces and mounts a /proc of its own, which Docker's defaults forbid.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    mem_limit: 10g
    pids_limit: 5000
    stop_grace_period: 45s
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8000/healthz")

volumes:
  data:
