package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// command prints how fast the command starts, and what it gains from more cores.
func command(t *table) {
	dir := must(os.MkdirTemp("", "ksqldiff-benchmark"))
	defer os.RemoveAll(dir)
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(path), 0o700))
		check(os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	build := func(name, source string) string {
		program := filepath.Join(dir, name)
		cmd := exec.Command("go", "build", "-o", program, source)
		cmd.Dir, cmd.Env, cmd.Stderr = "..", append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		check(cmd.Run())
		return program
	}
	run := func(cores int, program string, args ...string) func() {
		return func() {
			cmd := exec.Command(program, args...)
			cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
			check(cmd.Run())
		}
	}
	ksqldiff, empty := build("ksqldiff", "./cmd/ksqldiff"), build("empty", write("empty.go", "package main\nfunc main() {}\n"))
	cores := runtime.GOMAXPROCS(0)

	t.header("Command", "Time", "Compared with", "Ratio")
	costs := race(run(cores, ksqldiff, "normalize", write("one.sql", shortSelect)), run(cores, empty))
	t.row("normalize, one statement", costs[0].time(), "an empty Go program (goal 2x)", ratio(costs[0].nanoseconds, costs[1].nanoseconds))

	script, _ := pipeline(6000, 18)
	for i, statement := range strings.SplitAfter(script, "\n") {
		write(fmt.Sprintf("folder/%d.sql", i), statement)
	}
	folder := filepath.Join(dir, "folder")
	for _, args := range [][]string{{"normalize", folder}, {"fmt", folder}, {"id", folder}, {"schema", folder}, {"graph", folder}, {"diff", folder, folder}, {"plan", "--from", folder, folder}} {
		costs := race(run(cores, ksqldiff, args...), run(1, ksqldiff, args...))
		t.row(args[0]+", 6,000 files", costs[0].time(), fmt.Sprintf("one core instead of %d", cores), ratio(costs[1].nanoseconds, costs[0].nanoseconds)+" faster")
	}
}
