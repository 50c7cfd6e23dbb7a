# shellcheck shell=sh
# A PostgreSQL server, with its forked workers, shared memory and signals, on a socket of its own.
for bin in /usr/lib/postgresql/*/bin; do PATH=$bin:$PATH; done
data=$(mktemp -d)
initdb --no-sync --auth=trust --username=test "$data" >/dev/null
postgres -D "$data" -k "$data" -c listen_addresses= -c fsync=off 2>"$data/log" &
server=$!
trap 'kill -INT "$server"; wait "$server"; rm -rf "$data"' EXIT
export PGHOST="$data" PGUSER=test PGDATABASE=postgres
until pg_isready --quiet; do kill -0 "$server"; sleep 0.2; done
pgbench --initialize --quiet 2>/dev/null
pgbench --client=4 --transactions=100 --random-seed=1 2>/dev/null | grep processed
psql --no-psqlrc --quiet <<'END'
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT count(*), sum(abalance) FROM pgbench_accounts;
SELECT count(*), sum(delta) FROM pgbench_history;
END
