package main

import (
	"errors"
	"flag"
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestDefaults(t *testing.T) {
	o, err := parseFlags(nil, io.Discard)
	if err != nil || o.scene.Name != "particles" || o.setup.N != 1_000_000 || o.steps != o.scene.Steps || o.workers != runtime.GOMAXPROCS(0) {
		t.Errorf("options %+v, error %v", o, err)
	}
}

func TestEachSceneHasItsOwnDefaults(t *testing.T) {
	for _, s := range allScenes {
		if o, err := parseFlags([]string{"-scene", s.Name}, io.Discard); err != nil || o.setup.N != s.Size || o.steps != s.Steps {
			t.Errorf("%s: options %+v, error %v", s.Name, o, err)
		}
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"-scene fog":                  `"fog" for flag -scene: want one of particles, nbody, boids, ecosystem, battle`,
		"-n 0":                        "flag -n: want a whole number from 1 to",
		"-n 1e6":                      "flag -n: want a whole number",
		"-n 99999999999":              "flag -n:",
		"-steps -1":                   "flag -steps:",
		"-workers -2":                 "flag -workers:",
		"-workers 1025":               "flag -workers: want a whole number from 0 to 1024",
		"-seed 4294967296":            "flag -seed:",
		"-png":                        "needs an argument: -png",
		"-storage disk":               "flag -storage: want local or shared",
		"-processes -1":               "flag -processes:",
		"-save=":                      "flag -save: want the name of a file",
		"-processes 2 -storage local": "-processes conflicts with -storage local",
		"-processes 2 -scene boids":   "-processes: the scene boids has no shared kernel",
		"-load a -png ./a":            "-png conflicts with -load",
		"-save a -cpuprofile a":       "-cpuprofile conflicts with -save",
		"-export a -record a":         "-export conflicts with -record",
		"-load a -record a":           "-record conflicts with -load",
		"-save a -export a":           "-export conflicts with -save",
		"-until 3 -steps 3":           "-until conflicts with -steps",
		"-fast":                       "not defined: -fast",
		"particles":                   `unexpected argument "particles"`,
	} {
		if _, err := parseFlags(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", args, err, want)
		}
	}
}

func TestHelp(t *testing.T) {
	var help strings.Builder
	if _, err := parseFlags([]string{"-help"}, &help); !errors.Is(err, flag.ErrHelp) || !strings.Contains(help.String(), "-cpuprofile file") {
		t.Errorf("error %v and help %q", err, &help)
	}
}
