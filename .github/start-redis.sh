#!/bin/sh
# Starts a Redis with TCP at port 6390 and TLS at 6391. Its certificates and a client's go into target/redis.
set -eu

mkdir -p target/redis
cd target/redis

# Not `req -CA`, which the openssl of macOS lacks.
printf 'basicConstraints=critical,CA:TRUE\n' >ca.ext
printf 'basicConstraints=critical,CA:FALSE\nsubjectAltName=IP:127.0.0.1\n' >leaf.ext
issue() {
  name=$1
  shift
  openssl req -new -nodes -newkey rsa:2048 -subj "/CN=$name" -keyout "$name.key" -out "$name.csr"
  openssl x509 -req -sha256 -days 2 -in "$name.csr" -out "$name.crt" "$@"
}
issue ca -extfile ca.ext -signkey ca.key
for leaf in server client; do issue "$leaf" -extfile leaf.ext -CA ca.crt -CAkey ca.key -CAcreateserial; done

redis-server --daemonize yes --pidfile redis.pid --save '' --bind 127.0.0.1 --port 6390 \
  --tls-port 6391 --tls-ca-cert-file ca.crt --tls-cert-file server.crt --tls-key-file server.key
