package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	root   = "../.."
	module = "github.com/stoa-ecs/stoa/"

	arrow    = "github.com/apache/arrow-go/v18/..."
	cpu      = "kernels/internal/cpu"
	memlimit = "github.com/KimMachineGun/automemlimit/memlimit"
	sys      = "golang.org/x/sys/..."
	xxh3     = "github.com/zeebo/xxh3"
)

var (
	topLevel = []string{
		"CHANGELOG.md", "Makefile", "README.md", "go.mod", "go.sum",
		"asm", "bench", "bufferpool", "columns", "core", "docs", "internal", "kernels",
	}
	public       = []string{"asm", "bufferpool", "columns", "core", "core/cluster", "core/space/...", "kernels/..."}
	forTestsOnly = []string{"github.com/google/go-cmp/...", xxh3}
)

// imports lists what each package may import beside the standard library. The
// first row that matches a package, or names a file, applies.
var imports = []struct {
	packages string
	allowed  []string
}{
	// arrow-go is slow to compile, so the scenes and the other benchmarks do without it.
	{"bench/sim", append([]string{"bench/...", "core/arrowio"}, public...)},
	{"bench/arrow", []string{"core", "core/arrowio"}},
	{"bench/...", append([]string{"bench/..."}, public...)},
	{"core", []string{"internal/...", "columns", "bufferpool"}},
	// These use only the public API of core, as a user's package would.
	{"core/arrowio", []string{"columns", "core", "core/internal/errs", arrow, "github.com/google/flatbuffers/go", "github.com/klauspost/compress/zstd"}},
	{"core/space/...", []string{"core", "core/internal/...", "core/space/pairrt", "kernels/kernelrt", "kernels/kmath/..."}},
	{"core/cluster", []string{"core", "core/cluster/internal/mpi", "core/internal/...", "core/space"}},
	{"core/internal/errs", []string{"core"}},
	{"core/internal/exact", nil},
	{"core/internal/splitmark", []string{"core"}},
	{"kernels", []string{"asm", "kernels/kernelrt", cpu}},
	{"kernels/kernelrt", []string{cpu, "kernels/internal/stale", "internal/compiler/fingerprint"}},
	{"kernels/internal/stale", []string{"internal/compiler/fingerprint"}},
	{"internal/compiler/fingerprint", nil}, // it is linked into every program with kernels
	{cpu, []string{sys}},
	{"kernels/kerneltest", []string{"kernels/kernelrt", "kernels/kerneltest/internal/worlds", cpu, sys}},
	{"kernels/kerneltest/worldtest", []string{"core", "kernels/kerneltest/internal/worlds"}},
	{"kernels/kmath/...", []string{"kernels/kmath/..."}},
	{"kernels/kernelgen/vendor.go", []string{"kernels/..."}}, // no build includes it
	// The compiler must run in a user's module, which lacks our dependencies.
	{"kernels/kernelgen", []string{"internal/compiler/..."}},
	{"internal/compiler/...", []string{"internal/compiler/..."}},
	{"asm", []string{"kernels/kernelrt"}},
	{"bufferpool", []string{"columns", "internal/slots"}},
	{"columns", []string{"internal/pages", sys}},
	// The runtime, from the bottom up: each imports only what is above it here.
	{"internal/pages", []string{sys}},
	{"internal/slots", []string{"internal/pages"}},
	{"internal/schema", nil},
	{"internal/clock", nil},
	{"internal/order", nil},
	{"internal/radix", []string{"columns"}},
	{"internal/ring", nil},
	{"internal/workers", nil},
	{"internal/fault", []string{"internal/schema", "internal/slots"}},
	{"internal/resources", []string{"internal/schema"}},
	{"internal/budget", []string{"columns", "internal/pages", memlimit}},
	{"internal/table", []string{"columns", "internal/budget", "internal/fault", "internal/pages", "internal/schema", "internal/slots", "internal/workers"}},
	{"internal/table/tabletest", []string{"columns", "internal/budget", "internal/schema"}},
	{"internal/cells", []string{"bufferpool", "columns", "internal/budget", "internal/schema", "internal/slots", "internal/table"}},
	{"internal/links", []string{"bufferpool", "columns", "internal/budget", "internal/cells", "internal/fault", "internal/schema", "internal/slots", "internal/table"}},
	{"internal/cursors", []string{"internal/table"}},
	{"internal/snapshot", []string{
		"bufferpool", "columns", "internal/budget", "internal/cells", "internal/clock", "internal/cursors", "internal/fault",
		"internal/links", "internal/pages", "internal/resources", "internal/schema", "internal/slots", "internal/table",
		xxh3,
	}},
	{"internal/store", []string{
		"columns", "internal/budget", "internal/cells", "internal/clock", "internal/cursors", "internal/fault",
		"internal/links", "internal/pages", "internal/radix", "internal/resources", "internal/ring", "internal/schema",
		"internal/slots", "internal/snapshot", "internal/table", "internal/workers",
	}},
	{"internal/cmdbuf", []string{
		"columns", "internal/budget", "internal/cells", "internal/fault", "internal/links", "internal/pages",
		"internal/schema", "internal/slots", "internal/store", "internal/table",
	}},
	{"internal/pass", []string{"columns",
		"internal/budget", "internal/cmdbuf", "internal/cursors", "internal/fault", "internal/schema", "internal/store",
		"internal/table", "internal/workers",
	}},
	{"internal/proc", []string{"columns", "internal/pass", "internal/schema", "internal/table", "internal/workers", sys}},
	{"internal/proc/proctest", nil},
	{"internal/alloctest", nil},
}

// unsafeFiles lists the files that may import unsafe, tests and generated kernels aside.
var unsafeFiles = []string{
	"columns/memfile_unix.go", "columns/view.go",
	"core/component.go", "core/define.go", "core/entity.go", "core/field.go",
	"core/relation.go", "core/span.go", "core/cluster/internal/mpi/binding.go", "core/space/compress_amd64.go", "core/space/pairrt/buffer.go",
	"core/space/pairrt/prefetch.go", "core/space/pairrt/prefetch_amd64.go", "core/space/pairrt/prefetch_other.go",
	"core/adder.go", "core/lookup.go", "internal/pass/sums.go", "internal/store/lookup.go", "internal/store/sums.go",
	"internal/table/directory.go", "internal/table/window.go",
	"internal/budget/budget.go", "internal/budget/lease.go",
	"internal/cells/footprint.go", "internal/cells/store.go",
	"internal/cmdbuf/buffer.go", "internal/cmdbuf/queue.go", "internal/cmdbuf/room.go", "internal/cmdbuf/shape.go",
	"internal/links/footprint.go",
	"internal/pages/pages.go", "internal/store/rowsloans.go",
	"internal/pass/owners.go", "internal/pass/span.go",
	"internal/proc/memory.go",
	"internal/resources/resources.go",
	"internal/schema/component.go", "internal/schema/entities.go", "internal/schema/validate.go", "internal/schema/kind.go",
	"internal/slots/paged.go",
	"internal/snapshot/decode.go", "internal/snapshot/footprint.go", "internal/snapshot/image.go", "internal/snapshot/lineage.go",
	"internal/snapshot/restore.go", "internal/snapshot/rowsfile.go",
	"internal/store/apply.go", "internal/store/despawn.go", "internal/store/field.go", "internal/store/managed.go",
	"core/collect.go", "internal/snapshot/packed.go", "internal/pass/batch.go", "internal/store/assign.go", "internal/store/rowsin.go",
	"internal/store/clone.go", "internal/store/hookroom.go", "internal/store/hooks.go", "internal/store/write.go",
	"internal/table/bases.go", "internal/table/footprint.go", "internal/table/permute.go",
	"internal/table/plan.go", "internal/table/table.go",
	"kernels/kernelrt/check.go", "kernels/kernelrt/mask.go", "kernels/kernelrt/memory.go", "kernels/kernelrt/race.go", "kernels/kernelrt/strict.go",
	"kernels/kernelrt/product.go", "kernels/kernelrt/sum.go",
	"kernels/kerneltest/arena.go", "kernels/kerneltest/compare.go", "kernels/kerneltest/draw.go", "kernels/kerneltest/number.go",
	"kernels/stock.go",
}

// matches reports whether pkg fits any pattern, where "/..." is as in the go command.
func matches(pkg string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		dir, tree := strings.CutSuffix(pattern, "/...")
		return pkg == dir || tree && strings.HasPrefix(pkg, dir+"/")
	})
}

// mayImport reports whether a file, named from the root, may import a path.
func mayImport(file, imported string) bool {
	first, _, _ := strings.Cut(imported, "/")
	if imported == "unsafe" && !strings.HasSuffix(file, "_test.go") {
		return slices.Contains(unsafeFiles, file) || strings.HasPrefix(path.Base(file), "kernels_gen")
	}
	if !strings.Contains(first, ".") {
		return imported != "C" || file == "core/cluster/internal/mpi/binding.go"
	}
	pkg := path.Dir(file)
	imported, ours := strings.CutPrefix(imported, module)
	if strings.HasSuffix(file, "_test.go") && (matches(imported, forTestsOnly...) || ours && !matches(pkg, "bench/...")) {
		return true
	}
	for _, row := range imports {
		if matches(pkg, row.packages) || file == row.packages {
			return matches(imported, row.allowed...)
		}
	}
	return false
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		file, imported string
		want           bool
	}{
		{"core/a.go", module + "internal/table", true},
		{"core/a.go", module + "kernels", false},
		{"core/a.go", "C", false},
		{"core/a.go", "github.com/google/go-cmp/cmp", false},
		{"core/a_test.go", "github.com/google/go-cmp/cmp", true},
		{"core/a_test.go", "example.com/other", false},
		{"internal/table/a.go", module + "core", false},
		{"internal/store/a.go", module + "internal/pass", false},
		{"internal/new/a.go", module + "internal/slots", false},
		{"core/a.go", "unsafe", false},
		{"core/field.go", "unsafe", true},
		{"internal/compiler/ir/a.go", xxh3, false},
		{"bench/a_test.go", module + "internal/table", false},
		{"kernels/kernelgen/main.go", module + "kernels/kernelrt", false},
		{"core/a.go", module + "core/arrowio", false},
		{"bench/scenes/a.go", module + "core/arrowio", false},
		{"bench/sim/a.go", "github.com/apache/arrow-go/v18/arrow", false},
		{"core/arrowio/a.go", module + "internal/table", false},
		{"kernels/other/a.go", module + "asm", false},
	} {
		if got := mayImport(c.file, c.imported); got != c.want {
			t.Errorf("mayImport(%q, %q) = %v", c.file, c.imported, got)
		}
	}
}

// TestImports reads the files itself, so that no build tag hides one.
func TestImports(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && file != "." && (d.Name() == "testdata" || d.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(file) != ".go":
			return nil
		}
		files++
		parsed, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			if imported := strings.Trim(spec.Path.Value, "\"`"); !mayImport(file, imported) {
				t.Errorf("%s may not import %s", file, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Errorf("read %d files, error %v", files, err)
	}
}

// TestTopLevel looks at tracked files only, since a checkout gathers others.
func TestTopLevel(t *testing.T) {
	out, err := exec.Command("git", "-C", root, "ls-files", "-z").Output()
	if err != nil || len(out) == 0 {
		t.Skipf("git lists no files here: %v", err)
	}
	for file := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00") {
		if top, _, _ := strings.Cut(file, "/"); top[0] != '.' && !slices.Contains(topLevel, top) {
			t.Errorf("%s is outside the top level, which is %v", file, topLevel)
		}
	}
}

func TestEveryListedFileUsesUnsafe(t *testing.T) {
	for _, file := range unsafeFiles {
		if text, err := os.ReadFile(filepath.Join(root, file)); err != nil || !strings.Contains(string(text), `"unsafe"`) {
			t.Errorf("%s is listed, and does not import unsafe (error %v)", file, err)
		}
	}
}
