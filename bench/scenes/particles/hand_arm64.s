//go:build !purego

#include "textflag.h"

// Go's assembler lacks most vector float instructions, so they are WORDs. A test
// assembles each comment with GNU binutils and compares the encoding.
//
// Every operation is done on a pair of registers, eight rows in all, so that one
// half runs while the other waits for its root or quotient.

// func handSIMD(x, y, vx, vy *float32, n int, laws *[5]float32)
TEXT ·handSIMD(SB), NOSPLIT, $0-48
	MOVD x+0(FP), R0
	MOVD y+8(FP), R1
	MOVD vx+16(FP), R2
	MOVD vy+24(FP), R3
	MOVD n+32(FP), R4

	MOVD    laws+40(FP), R5
	VLD1R.P 4(R5), [V24.S4]    // softening
	VLD1R.P 4(R5), [V25.S4]    // gravity
	VLD1R.P 4(R5), [V26.S4]    // drag
	VLD1R.P 4(R5), [V27.S4]    // dt
	VLD1R   (R5), [V28.S4]     // wall

loop:
	VLD1 (R0), [V0.S4, V1.S4]
	VLD1 (R1), [V2.S4, V3.S4]
	VLD1 (R2), [V4.S4, V5.S4]
	VLD1 (R3), [V6.S4, V7.S4]

	// r2 = x*x + y*y + softening
	WORD $0x6e20dc08 // fmul v8.4s, v0.4s, v0.4s
	WORD $0x6e21dc29 // fmul v9.4s, v1.4s, v1.4s
	WORD $0x6e22dc4a // fmul v10.4s, v2.4s, v2.4s
	WORD $0x6e23dc6b // fmul v11.4s, v3.4s, v3.4s
	WORD $0x4e2ad508 // fadd v8.4s, v8.4s, v10.4s
	WORD $0x4e2bd529 // fadd v9.4s, v9.4s, v11.4s
	WORD $0x4e38d508 // fadd v8.4s, v8.4s, v24.4s
	WORD $0x4e38d529 // fadd v9.4s, v9.4s, v24.4s

	// pull = gravity / (r2 * sqrt(r2))
	WORD $0x6ea1f90a // fsqrt v10.4s, v8.4s
	WORD $0x6ea1f92b // fsqrt v11.4s, v9.4s
	WORD $0x6e2add08 // fmul v8.4s, v8.4s, v10.4s
	WORD $0x6e2bdd29 // fmul v9.4s, v9.4s, v11.4s
	WORD $0x6e28ff28 // fdiv v8.4s, v25.4s, v8.4s
	WORD $0x6e29ff29 // fdiv v9.4s, v25.4s, v9.4s

	// v = (v - pull*p) * drag
	WORD $0x6e20dd0a // fmul v10.4s, v8.4s, v0.4s
	WORD $0x6e21dd2b // fmul v11.4s, v9.4s, v1.4s
	WORD $0x6e22dd0c // fmul v12.4s, v8.4s, v2.4s
	WORD $0x6e23dd2d // fmul v13.4s, v9.4s, v3.4s
	WORD $0x4eaad484 // fsub v4.4s, v4.4s, v10.4s
	WORD $0x4eabd4a5 // fsub v5.4s, v5.4s, v11.4s
	WORD $0x4eacd4c6 // fsub v6.4s, v6.4s, v12.4s
	WORD $0x4eadd4e7 // fsub v7.4s, v7.4s, v13.4s
	WORD $0x6e3adc84 // fmul v4.4s, v4.4s, v26.4s
	WORD $0x6e3adca5 // fmul v5.4s, v5.4s, v26.4s
	WORD $0x6e3adcc6 // fmul v6.4s, v6.4s, v26.4s
	WORD $0x6e3adce7 // fmul v7.4s, v7.4s, v26.4s

	// p += v * dt
	WORD $0x6e3bdc8a // fmul v10.4s, v4.4s, v27.4s
	WORD $0x6e3bdcab // fmul v11.4s, v5.4s, v27.4s
	WORD $0x6e3bdccc // fmul v12.4s, v6.4s, v27.4s
	WORD $0x6e3bdced // fmul v13.4s, v7.4s, v27.4s
	WORD $0x4e2ad400 // fadd v0.4s, v0.4s, v10.4s
	WORD $0x4e2bd421 // fadd v1.4s, v1.4s, v11.4s
	WORD $0x4e2cd442 // fadd v2.4s, v2.4s, v12.4s
	WORD $0x4e2dd463 // fadd v3.4s, v3.4s, v13.4s

	// Where |p| > wall, flip the sign of v.
	WORD $0x6ebcec0a // facgt v10.4s, v0.4s, v28.4s
	WORD $0x6ebcec2b // facgt v11.4s, v1.4s, v28.4s
	WORD $0x6ebcec4c // facgt v12.4s, v2.4s, v28.4s
	WORD $0x6ebcec6d // facgt v13.4s, v3.4s, v28.4s
	VSHL $31, V10.S4, V10.S4
	VSHL $31, V11.S4, V11.S4
	VSHL $31, V12.S4, V12.S4
	VSHL $31, V13.S4, V13.S4
	VEOR V10.B16, V4.B16, V4.B16
	VEOR V11.B16, V5.B16, V5.B16
	VEOR V12.B16, V6.B16, V6.B16
	VEOR V13.B16, V7.B16, V7.B16

	VST1.P [V0.S4, V1.S4], 32(R0)
	VST1.P [V2.S4, V3.S4], 32(R1)
	VST1.P [V4.S4, V5.S4], 32(R2)
	VST1.P [V6.S4, V7.S4], 32(R3)
	SUBS   $8, R4
	BNE    loop
	RET
