// Package login tests runtime/login on SQLite and PostgreSQL. The tests are here so that the
// drivers stay out of that module's requirements.
package login
