// Package scout holds the nouns that every other package shares: candidates, jobs,
// keyword expressions, runs and slots. It does no I/O.
package scout
