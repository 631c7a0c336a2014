//go:build !purego

#include "textflag.h"

// A prefetch never faults, so the rows need no check.

// func prefetchEvery(base unsafe.Pointer, size int, rows []int32, step int)
TEXT ·prefetchEvery(SB), NOSPLIT, $0-48
	MOVQ base+0(FP), DI
	MOVQ size+8(FP), DX
	MOVQ rows_base+16(FP), SI
	MOVQ rows_len+24(FP), CX
	MOVQ step+40(FP), R8
	XORL BX, BX
	JMP  more

loop:
	MOVL       (SI)(BX*4), AX
	IMULQ      DX, AX
	PREFETCHT1 (DI)(AX*1)
	ADDQ       R8, BX

more:
	CMPQ BX, CX
	JLT  loop
	RET
