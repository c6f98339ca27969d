package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func git(ctx context.Context, environment []string, stdin string, args ...string) (string, error) {
	onAllCores := []string{"-c", "checkout.workers=0"}
	cmd := exec.CommandContext(ctx, "git", append(onAllCores, args...)...)
	cmd.Env, cmd.Stdin = append(os.Environ(), environment...), strings.NewReader(stdin)
	out, err := cmd.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(failed.Stderr)))
	}
	return string(out), err
}

// revision copies parts of a git revision into a folder. The repository stays as it is.
type revision struct {
	ctx   context.Context
	index []string // the environment in which git uses an index of the revision
	tree  string
	// here is the place in tree that stands for the working directory.
	here string
}

// openRevision needs an empty folder.
func openRevision(ctx context.Context, name, folder string) (*revision, error) {
	prefix, err := git(ctx, nil, "", "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	tree, err := git(ctx, nil, "", "rev-parse", "--verify", "--end-of-options", name+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("git knows no revision %s; a shallow clone has to fetch it first", name)
	}
	r := &revision{ctx: ctx, index: []string{"GIT_INDEX_FILE=" + filepath.Join(folder, "index")}, tree: filepath.Join(folder, "tree")}
	r.here = filepath.Join(r.tree, strings.TrimSuffix(prefix, "\n"))
	_, err = git(ctx, r.index, "", "read-tree", "--no-sparse-checkout", strings.TrimSpace(tree))
	return r, err
}

// copy returns where a file or folder of the revision now is, or "" if the revision lacks it.
func (r *revision) copy(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil { // git does not look through a link
		path = target
	}
	path = relative(path)
	listing, err := git(r.ctx, r.index, "", "ls-files", "-z", "--stage", "--", ":(literal)"+path)
	const linkMode = "120000"
	if strings.Contains("\x00"+listing, "\x00"+linkMode) { // which may lead anywhere in the repository
		listing, err = git(r.ctx, r.index, "", "ls-files", "-z", "--stage", ":/")
	}
	if err != nil || listing == "" {
		return "", err
	}
	var names strings.Builder
	for entry := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		_, name, _ := strings.Cut(entry, "\t")
		names.WriteString(name + "\x00")
	}
	_, err = git(r.ctx, r.index, names.String(), "checkout-index", "--force", "-z", "--stdin", "--prefix="+r.tree+"/")
	return filepath.Join(r.here, path), err
}
