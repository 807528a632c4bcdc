// Package replicas tests three processes of examples/tasks on one PostgreSQL
// database, behind nginx as docs/guides/replicas.md configures it. .ci/replicas/run runs it.
package replicas
