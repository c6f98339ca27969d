package connect

import (
	"strconv"
	"strings"

	"github.com/ksqldiff/ksqldiff/internal/ast"
)

// Problems returns, by key, what Kafka Connect finds wrong with the settings that every
// connector has. Each class has more rules of its own.
func Problems(config map[string]string) map[string]string {
	const tasksKey = "tasks.max"
	problems := map[string]string{}
	if config[nameKey] == "" {
		problems[nameKey] = `Missing required configuration "name"`
	}
	tasks, given := config[tasksKey]
	if _, err := strconv.ParseInt(ast.Trim(tasks), 10, 32); given && err != nil && !strings.Contains(tasks, "${") {
		problems[tasksKey] = "Invalid value " + tasks + " for configuration tasks.max: Not a number of type INT"
	}
	return problems
}
