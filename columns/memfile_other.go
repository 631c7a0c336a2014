//go:build !linux && !darwin

package columns

import (
	"errors"
	"os"
)

func createMemoryFile() (*os.File, error)               { return nil, errors.ErrUnsupported }
func extendAndMap(*os.File, int64, int) ([]byte, error) { return nil, errors.ErrUnsupported }
func retireMapping([]byte) error                        { return errors.ErrUnsupported }
func reservePages(*os.File, int64, int64) error         { return errors.ErrUnsupported }
func releasePages(*os.File, int64, int64) error         { return errors.ErrUnsupported }
