// Package modules tests go.work and the go.mod files of this repository.
package modules
