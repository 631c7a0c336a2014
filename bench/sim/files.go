package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// checkFilesDiffer keeps one file from overwriting another. Only -save may
// replace what -load read.
func (o *options) checkFilesDiffer() error {
	files := []struct{ flag, path string }{
		{"-png", o.png}, {"-cpuprofile", o.cpuProfile}, {"-export", o.export}, {"-record", o.record},
		{"-save", o.save}, {"-load", o.load},
	}
	for i, a := range files[:len(files)-2] {
		for _, b := range files[i+1:] {
			if a.path != "" && b.path != "" && sameFile(a.path, b.path) {
				return fmt.Errorf("%s conflicts with %s: both name %s", a.flag, b.flag, a.path)
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// checkWritable finds a bad path before a long run, and keeps what the files hold.
func (o *options) checkWritable() error {
	checkSave, checkExport := replaceable, replaceable
	if o.split() {
		checkSave, checkExport = fillable, fillable
	} else if isCheckpoint(o.save) {
		checkSave = fillable
	}
	return errors.Join(checkSave("-save", o.save), checkExport("-export", o.export),
		writable("-png", o.png), writable("-cpuprofile", o.cpuProfile), writable("-record", o.record))
}

// fillable makes a directory, and checks that files can be made in it.
func fillable(flag, dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("%s: several ranks write a directory: %w", flag, err)
	}
	return replaceable(flag, filepath.Join(dir, "part"))
}

// isCheckpoint reports whether path is a directory that ranks have saved in.
func isCheckpoint(path string) bool {
	_, err := os.Stat(filepath.Join(path, "checkpoint.json"))
	return path != "" && err == nil
}

func replaceable(flag, path string) error {
	if path == "" {
		return nil
	}
	f, _, err := createBeside(path)
	if err == nil {
		err = errors.Join(f.Close(), os.Remove(f.Name()))
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", flag, path, err)
	}
	return nil
}

func writable(flag, path string) error {
	if path == "" {
		return nil
	}
	_, absent := os.Lstat(path)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	if errors.Is(absent, fs.ErrNotExist) { // a run that fails leaves no empty file
		return errors.Join(f.Close(), os.Remove(path))
	}
	return f.Close()
}

// createBeside makes a new file that can be renamed to target, which is path with
// its links followed. It is no more open to others than the file that it replaces.
func createBeside(path string) (f *os.File, target string, err error) {
	mode := fs.FileMode(0o666)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular():
		return nil, "", errors.New("it is not a regular file")
	default:
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
	}
	dir, _ := filepath.Split(path)
	f, err = os.OpenFile(dir+".sim-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, "", fmt.Errorf("cannot create a file in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	return f, path, nil
}

// replaceFile leaves at path either all that write wrote, or what was there before.
func replaceFile(path string, write func(io.Writer) error) error {
	f, target, err := createBeside(path)
	if err != nil {
		return err
	}
	if err = errors.Join(write(f), f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}

// resume loads w, and gives o the scene and the setup of the file.
func (o *options) resume(w *core.World) error {
	if _, err := os.Stat(o.load); err != nil {
		return err
	}
	if found, err := o.setup.Ranks().Resume(w, o.load); err != nil {
		return err
	} else if !found {
		return errors.New("it is a directory with no checkpoint in it")
	}
	name, setup, err := scenes.Identify(w)
	if err != nil {
		return err
	}
	if err := o.adopt(name, setup); err != nil {
		return err
	}
	if err := o.checkSplit(); err != nil {
		return err
	}
	if o.scene.Migrate != nil {
		if err := o.scene.Migrate(w); err != nil {
			return err
		}
	}
	return o.scene.AddSystems(w, o.setup)
}

func writePNG(path string, picture image.Image) error {
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
