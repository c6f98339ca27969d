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
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), environment...), strings.NewReader(stdin)
	out, err := cmd.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(failed.Stderr)))
	}
	return string(out), err
}

// checkOut copies a revision's scripts, schemas and links into an empty folder, and returns
// the place there that stands for the working directory. The repository stays as it is.
func checkOut(ctx context.Context, revision, folder string) (string, error) {
	prefix, err := git(ctx, nil, "", "rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}
	commit, err := git(ctx, nil, "", "rev-parse", "--verify", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return "", fmt.Errorf("git knows no revision %s; a shallow clone has to fetch it first", revision)
	}
	index, tree := []string{"GIT_INDEX_FILE=" + filepath.Join(folder, "index")}, filepath.Join(folder, "tree")
	if _, err := git(ctx, index, "", "read-tree", "--no-sparse-checkout", strings.TrimSpace(commit)); err != nil {
		return "", err
	}
	listing, err := git(ctx, index, "", "ls-files", "-z", "--stage", ":/")
	if err != nil {
		return "", err
	}
	var wanted strings.Builder
	for entry := range strings.SplitSeq(listing, "\x00") {
		const linkMode, extensions = "120000", " .sql .ksql .yaml .avsc .proto .json "
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, linkMode) || strings.Contains(extensions, " "+strings.ToLower(filepath.Ext(name))+" ") {
			wanted.WriteString(name + "\x00")
		}
	}
	_, err = git(ctx, index, wanted.String(), "checkout-index", "-z", "--stdin", "--prefix="+tree+"/")
	return filepath.Join(tree, strings.TrimSuffix(prefix, "\n")), err
}

func isInRepository(ctx context.Context, path string) bool {
	_, err := git(ctx, nil, "", "ls-files", "--", path)
	return err == nil
}
