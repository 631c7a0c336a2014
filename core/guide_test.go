package core_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestSnippetsAreCompiled finds each Go block of the guide and the README, spacing aside, in a Go file.
func TestSnippetsAreCompiled(t *testing.T) {
	root := os.DirFS("..")
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var sources []string
	check(fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name() == "testdata" || d.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) == ".go":
			sources = append(sources, squeeze(string(must(fs.ReadFile(root, name)))))
		}
		return nil
	}))
	block, found := regexp.MustCompile("(?s)```go\\s(.*?)```"), 0
	for _, page := range append(must(fs.Glob(root, "*.md")), "docs/guide.md", "docs/kernels.md", "docs/neighbours.md", "docs/cluster.md", "docs/arrow.md") {
		for _, match := range block.FindAllStringSubmatch(string(must(fs.ReadFile(root, page))), -1) {
			found++
			if snippet := squeeze(match[1]); !slices.ContainsFunc(sources, func(s string) bool { return strings.Contains(s, snippet) }) {
				t.Errorf("no Go file has this block of %s:\n%s", page, match[1])
			}
		}
	}
	if found == 0 {
		t.Error("the pages have no Go block")
	}
}
