# flaketender with Postgres. See docs/install.md.
name: flaketender

services:
  flaketender:
    build: ..
    environment:
      DATABASE_URL: postgres://flaketender@postgres/flaketender?sslmode=disable
      # Apart from the URL, the password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      PUBLIC_URL: ${PUBLIC_URL:-}
      LOG_FORMAT: json
    # Put a proxy that ends TLS in front.
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["credentials:/data"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    # Longer than DRAIN_TIMEOUT.
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: flaketender
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, flaketender]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  credentials:
  postgres:
