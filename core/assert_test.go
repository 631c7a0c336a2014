package core_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/stoa-ecs/stoa/core"
)

// equal ends the test unless got is deeply equal to want. If they are slices, nil equals an empty one. The context
// tells apart the rounds of a loop.
func equal[T any](t testing.TB, got, want T, context ...any) {
	if reflect.DeepEqual(got, want) || isEmptySlice(got) && isEmptySlice(want) {
		return
	}
	t.Helper()
	allFields := gocmp.Exporter(func(reflect.Type) bool { return true })
	typesByName := gocmp.Transformer("String", reflect.Type.String)
	failAssertion(t, "%s(-want +got)\n%s", fmt.Sprintln(context...), gocmp.Diff(want, got, allFields, typesByName))
}

func isEmptySlice(v any) bool {
	value := reflect.ValueOf(v)
	return value.Kind() == reflect.Slice && value.Len() == 0
}

// identical is equal for pointers, which must have one address.
func identical[T any](t testing.TB, got, want *T) {
	if got != want {
		t.Helper()
		failAssertion(t, "\ngot the address %p, want %p", got, want)
	}
}

func differ[T comparable](t testing.TB, got, other T) {
	if got == other {
		t.Helper()
		failAssertion(t, "\ngot %v, want anything else", got)
	}
}

func less[T cmp.Ordered](t testing.TB, low, high T) {
	if !(low < high) {
		t.Helper()
		failAssertion(t, "\ngot %v and %v, want the first to be less", low, high)
	}
}

func atMost[T cmp.Ordered](t testing.TB, got, most T, context ...any) {
	if !(got <= most) {
		t.Helper()
		failAssertion(t, "%sgot %v, want at most %v", fmt.Sprintln(context...), got, most)
	}
}

// failAssertion ends the test. It quotes the line that called the assertion, which says what the values are.
func failAssertion(t testing.TB, format string, args ...any) {
	t.Helper()
	_, file, line, _ := runtime.Caller(2)
	quote := ""
	if source, err := os.ReadFile(filepath.Base(file)); err == nil {
		quote = strings.TrimSpace(strings.Split(string(source), "\n")[line-1])
	}
	t.Fatalf("%s "+format, append([]any{quote}, args...)...)
}

// ok ends the test on an error. Code that has no rig, or is on another goroutine, calls check.
func (r *rig) ok(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

// is wants a *core.Error of a kind, whose message has all of the parts.
func (r *rig) is(err, kind error, parts ...string) {
	r.Helper()
	if _, ours := errors.AsType[*core.Error](err); !ours || !errors.Is(err, kind) {
		r.Fatalf("got the error %v, want a *core.Error of the kind %v", err, kind)
	}
	r.contains(err.Error(), parts...)
}

func (r *rig) contains(text string, parts ...string) {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Helper()
			r.Fatalf("got %q, want it to contain %q", text, part)
		}
	}
}

// refuses wants each call to give a kind of error and to change nothing.
func (r *rig) refuses(kind error, calls ...func() error) {
	r.Helper()
	before := r.state()
	for i, call := range calls {
		if err := call(); !errors.Is(err, kind) {
			r.Fatalf("call %d: got the error %v, want %v", i, err, kind)
		}
		equal(r, r.state(), before, "after the refusal of call", i)
	}
	r.ok(r.w.Check())
}

func (r *rig) panics(kind error, call func(), parts ...string) {
	r.Helper()
	err, _ := raisedBy(call).(error)
	r.is(err, kind, parts...)
}

func raisedBy(call func()) (raised any) {
	defer func() { raised = recover() }()
	call()
	return nil
}

func errOf[T any](_ T, err error) error { return err }
