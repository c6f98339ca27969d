// Package ast turns KSQL text into trees and back, for every statement of ksqlDB
// 5.4 to 8.x, and gives a tree its canonical form.
//
// [Parse] returns a [Tree] that owns its memory. A [Reader] gives one statement at
// a time and reuses its memory, so nothing taken from it may reach a user.
//
// A tree holds what the server's parser keeps: names are folded, numbers and types
// have one spelling, and parentheses and comments leave no node. kind.go gives the
// shape of each kind, and access.go the names by which other packages read them.
package ast
