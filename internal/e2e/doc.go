// Package e2e tests the built binary, as its users run it, against real MySQL, Solr and Temporal.
package e2e
