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
			cmd.Dir, cmd.Env = filepath.Join(dir, "repository"), append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
			check(cmd.Run())
		}
	}
	ksqldiff, empty := build("ksqldiff", "./cmd/ksqldiff"), build("empty", write("empty.go", "package main\nfunc main() {}\n"))
	cores := runtime.GOMAXPROCS(0)

	t.header("Command", "Time", "Compared with", "Ratio")
	costs := race(run(cores, ksqldiff, "normalize", write("repository/one.sql", shortSelect)), run(cores, empty))
	t.row("normalize, one statement", costs[0].time(), "an empty Go program (goal 2x)", ratio(costs[0].nanoseconds, costs[1].nanoseconds))

	for _, count := range []int{600, 6000} {
		script, _ := pipeline(count, 18)
		for i, statement := range strings.SplitAfter(script, "\n") {
			write(fmt.Sprintf("repository/%d/%d.sql", count, i), statement)
		}
	}
	for _, line := range []string{"init -q", "add -A", "-c user.name=b -c user.email=b@example.com commit -qm base"} {
		run(cores, "git", strings.Fields(line)...)()
	}
	for _, line := range []string{
		"normalize N", "fmt N", "id N", "schema N", "graph N", "check N", "diff N N", "plan --from N N", "review --base HEAD N",
	} {
		large, small := strings.Fields(strings.ReplaceAll(line, " N", " 6000")), strings.Fields(strings.ReplaceAll(line, " N", " 600"))
		if wanted(large[0]) {
			costs := race(run(cores, ksqldiff, large...), run(1, ksqldiff, large...), run(cores, ksqldiff, small...))
			t.row(large[0]+", 6,000 files", costs[0].time(), fmt.Sprintf("one core instead of %d; 600 files", cores),
				ratio(costs[1].nanoseconds, costs[0].nanoseconds)+" faster; "+ratio(costs[0].nanoseconds, costs[2].nanoseconds))
		}
	}
}
