FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/flaketender . \
    && mkdir -p /out/writable/data /out/writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /out/writable/ /
COPY --from=build /out/flaketender /usr/local/bin/flaketender
USER 65532:65532
# The SQLite file and the credentials that setup saves go here.
WORKDIR /data
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["/usr/local/bin/flaketender"]
CMD ["serve"]
