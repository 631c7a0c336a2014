//go:build !purego

package asm

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

const level = kernelrt.NEON
