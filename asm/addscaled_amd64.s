//go:build !purego

#include "textflag.h"

// VECTOR updates the 32 bytes at off, with k in Y0.
#define VECTOR(MUL, ADD, off, Y) \
	MUL     off(SI), Y0, Y; \
	ADD     off(DI), Y, Y;  \
	VMOVUPS Y, off(DI)

// LOOP updates CX bytes, a multiple of 32: four vectors at a time, then one.
#define LOOP(MUL, ADD) \
	JMP  test4;               \
four:                         \
	VECTOR(MUL, ADD, 0, Y1);  \
	VECTOR(MUL, ADD, 32, Y2); \
	VECTOR(MUL, ADD, 64, Y3); \
	VECTOR(MUL, ADD, 96, Y4); \
	ADDQ $128, SI;            \
	ADDQ $128, DI;            \
test4:                        \
	SUBQ $128, CX;            \
	JGE  four;                \
	ADDQ $128, CX;            \
	JZ   done;                \
one:                          \
	VECTOR(MUL, ADD, 0, Y1);  \
	ADDQ $32, SI;             \
	ADDQ $32, DI;             \
	SUBQ $32, CX;             \
	JNZ  one;                 \
done:                         \
	VZEROUPPER

// func addScaled32SIMD(dst, src *float32, n int, k float32)
TEXT ·addScaled32SIMD(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS k+24(FP), Y0
	SHLQ         $2, CX
	LOOP(VMULPS, VADDPS)
	RET

// func addScaled64SIMD(dst, src *float64, n int, k float64)
TEXT ·addScaled64SIMD(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSD k+24(FP), Y0
	SHLQ         $3, CX
	LOOP(VMULPD, VADDPD)
	RET
