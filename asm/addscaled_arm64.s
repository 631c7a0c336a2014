//go:build !purego

#include "textflag.h"

// func addScaled32SIMD(dst, src *float32, n int, k float32)
TEXT ·addScaled32SIMD(SB), NOSPLIT, $0-28
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  n+16(FP), R2
	FMOVS k+24(FP), F0
	VDUP  V0.S[0], V0.S4

loop:
	VLD1.P 32(R1), [V1.S4, V2.S4]
	VLD1   (R0), [V3.S4, V4.S4]
	WORD $0x6e20dc21 // fmul v1.4s, v1.4s, v0.4s
	WORD $0x6e20dc42 // fmul v2.4s, v2.4s, v0.4s
	WORD $0x4e21d463 // fadd v3.4s, v3.4s, v1.4s
	WORD $0x4e22d484 // fadd v4.4s, v4.4s, v2.4s
	VST1.P [V3.S4, V4.S4], 32(R0)
	SUBS   $8, R2
	BNE    loop
	RET

// func addScaled64SIMD(dst, src *float64, n int, k float64)
TEXT ·addScaled64SIMD(SB), NOSPLIT, $0-32
	MOVD  dst+0(FP), R0
	MOVD  src+8(FP), R1
	MOVD  n+16(FP), R2
	FMOVD k+24(FP), F0
	VDUP  V0.D[0], V0.D2

loop:
	VLD1.P 64(R1), [V1.D2, V2.D2, V3.D2, V4.D2]
	VLD1   (R0), [V5.D2, V6.D2, V7.D2, V8.D2]
	WORD $0x6e60dc21 // fmul v1.2d, v1.2d, v0.2d
	WORD $0x6e60dc42 // fmul v2.2d, v2.2d, v0.2d
	WORD $0x6e60dc63 // fmul v3.2d, v3.2d, v0.2d
	WORD $0x6e60dc84 // fmul v4.2d, v4.2d, v0.2d
	WORD $0x4e61d4a5 // fadd v5.2d, v5.2d, v1.2d
	WORD $0x4e62d4c6 // fadd v6.2d, v6.2d, v2.2d
	WORD $0x4e63d4e7 // fadd v7.2d, v7.2d, v3.2d
	WORD $0x4e64d508 // fadd v8.2d, v8.2d, v4.2d
	VST1.P [V5.D2, V6.D2, V7.D2, V8.D2], 64(R0)
	SUBS   $8, R2
	BNE    loop
	RET
