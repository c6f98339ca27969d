// Package oracle checks the parser and printer against TiDB's parser: on SQL
// that both read, an input and its canonical text must give TiDB the same tree.
// It is a module of its own so that no user of ksqldiff depends on TiDB.
package oracle
