//go:build !purego

#include "textflag.h"

// A row is one long chain of dependent operations, through a root and a quotient.
// Written in order, the chains fill the processor's scheduler and the divider
// idles. So the loop is a pipeline: while it moves one vector of rows, it takes
// each of the next four a stage closer to its pull, and no stage waits on another.

#define X     SI
#define Y     DI
#define VX    R8
#define VY    R9
#define ROW   AX // byte offset of the vector to move
#define AHEAD BX // byte offset of the vector that enters the pipeline
#define LAST  CX // byte offset of the last vector

#define R2     Y4 // stage 1: x*x + y*y + softening
#define ROOT   Y5 // stage 2: its root,
#define R2KEPT Y6 //          and r2 itself
#define CUBE   Y7 // stage 3: r2 * root
#define NEXT   Y8 // stage 4: gravity / cube
#define PULL   Y9 // the pull on the vector to move

#define SIGN      Y10
#define SOFTENING Y11
#define GRAVITY   Y12
#define DRAG      Y13
#define DT        Y14
#define WALL      Y3

// Near the end AHEAD stays on the last vector, so nothing outside the slices is
// read. What enters from then on never comes out.
#define STAGE1 \
	VMOVUPS (X)(AHEAD*1), R2;   \
	VMOVUPS (Y)(AHEAD*1), Y0;   \
	ADDQ    $32, AHEAD;         \
	CMPQ    AHEAD, LAST;        \
	CMOVQGT LAST, AHEAD;        \
	VMULPS  R2, R2, R2;         \
	VMULPS  Y0, Y0, Y0;         \
	VADDPS  Y0, R2, R2;         \
	VADDPS  SOFTENING, R2, R2

#define STAGE2 \
	VSQRTPS R2, ROOT; \
	VMOVAPS R2, R2KEPT

#define STAGE3 VMULPS R2KEPT, ROOT, CUBE
#define STAGE4 VDIVPS CUBE, GRAVITY, NEXT

// AXIS moves along one axis. The bounce flips the sign of v where |p| > wall;
// predicate 0x1e is "greater than", false for NaN.
#define AXIS(P, V) \
	VMOVUPS (P)(ROW*1), Y0;      \
	VMOVUPS (V)(ROW*1), Y1;      \
	VMULPS  Y0, PULL, Y2;        \
	VSUBPS  Y2, Y1, Y1;          \
	VMULPS  DRAG, Y1, Y1;        \
	VMULPS  DT, Y1, Y2;          \
	VADDPS  Y2, Y0, Y0;          \
	VMOVUPS Y0, (P)(ROW*1);      \
	VANDNPS Y0, SIGN, Y0;        \
	VCMPPS  $0x1e, WALL, Y0, Y0; \
	VANDPS  SIGN, Y0, Y0;        \
	VXORPS  Y0, Y1, Y1;          \
	VMOVUPS Y1, (V)(ROW*1)

// func handSIMD(x, y, vx, vy *float32, n int, laws *[5]float32)
TEXT ·handSIMD(SB), NOSPLIT, $0-48
	MOVQ x+0(FP), X
	MOVQ y+8(FP), Y
	MOVQ vx+16(FP), VX
	MOVQ vy+24(FP), VY
	MOVQ n+32(FP), LAST
	LEAQ -32(LAST*4), LAST
	XORL ROW, ROW
	XORL AHEAD, AHEAD

	MOVQ         laws+40(FP), DX
	VBROADCASTSS 0(DX), SOFTENING
	VBROADCASTSS 4(DX), GRAVITY
	VBROADCASTSS 8(DX), DRAG
	VBROADCASTSS 12(DX), DT
	VBROADCASTSS 16(DX), WALL
	VPCMPEQD     SIGN, SIGN, SIGN
	VPSLLD       $31, SIGN, SIGN

	// Fill the pipeline.
	STAGE1
	STAGE2; STAGE1
	STAGE3; STAGE2; STAGE1
	STAGE4; STAGE3; STAGE2; STAGE1

	PCALIGN $64

loop:
	VMOVAPS NEXT, PULL
	STAGE4; STAGE3; STAGE2; STAGE1
	AXIS(X, VX)
	AXIS(Y, VY)
	ADDQ    $32, ROW
	CMPQ    ROW, LAST
	JLE     loop

	VZEROUPPER
	RET
