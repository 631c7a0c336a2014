//go:build !purego

#include "textflag.h"

// In each function, BX counts the elements read and AX those kept. A whole vector is stored each time,
// and the next store overwrites what was not kept.

// func compress32AVX512(dst, src unsafe.Pointer, flags []uint8) int
TEXT ·compress32AVX512(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ flags_base+16(FP), DX
	MOVQ flags_len+24(FP), CX
	XORL AX, AX
	XORL BX, BX

loop:
	VMOVDQU       (DX)(BX*1), X0
	VPTESTMB      X0, X0, K1
	VMOVDQU32     (SI)(BX*4), Z1
	VPCOMPRESSD   Z1, K1, Z1
	VMOVDQU32     Z1, (DI)(AX*4)
	KMOVW         K1, R8
	POPCNTL       R8, R8
	ADDQ          R8, AX
	ADDQ          $16, BX
	CMPQ          BX, CX
	JLT           loop
	VZEROUPPER
	MOVQ AX, ret+40(FP)
	RET

// func compress64AVX512(dst, src unsafe.Pointer, flags []uint8) int
TEXT ·compress64AVX512(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ flags_base+16(FP), DX
	MOVQ flags_len+24(FP), CX
	XORL AX, AX
	XORL BX, BX

loop:
	VMOVQ       (DX)(BX*1), X0
	VPTESTMB    X0, X0, K1
	VMOVDQU64   (SI)(BX*8), Z1
	VPCOMPRESSQ Z1, K1, Z1
	VMOVDQU64   Z1, (DI)(AX*8)
	POPCNTQ     (DX)(BX*1), R8
	ADDQ        R8, AX
	ADDQ        $8, BX
	CMPQ        BX, CX
	JLT         loop
	VZEROUPPER
	MOVQ AX, ret+40(FP)
	RET

// func compress32AVX2(dst, src unsafe.Pointer, flags []uint8, table *[256][8]uint8) int
TEXT ·compress32AVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ flags_base+16(FP), DX
	MOVQ flags_len+24(FP), CX
	MOVQ table+40(FP), R9
	MOVQ $0x0102040810204080, R10 // a product with it gathers the low bit of each byte in its top byte
	XORL AX, AX
	XORL BX, BX

loop:
	MOVQ      (DX)(BX*1), R8
	IMULQ     R10, R8
	SHRQ      $56, R8
	VPMOVZXBD (R9)(R8*8), Y0
	VPERMD    (SI)(BX*4), Y0, Y0
	VMOVDQU   Y0, (DI)(AX*4)
	POPCNTL   R8, R8
	ADDQ      R8, AX
	ADDQ      $8, BX
	CMPQ      BX, CX
	JLT       loop
	VZEROUPPER
	MOVQ AX, ret+48(FP)
	RET

// func compress64AVX2(dst, src unsafe.Pointer, flags []uint8, table *[256][8]uint8) int
TEXT ·compress64AVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ flags_base+16(FP), DX
	MOVQ flags_len+24(FP), CX
	MOVQ table+40(FP), R9
	XORL AX, AX
	XORL BX, BX

loop:
	MOVL      (DX)(BX*1), R8
	POPCNTL   R8, R10
	IMUL3L    $0x030C30C0, R8, R8 // the top byte gets two bits of each flag, for the two halves of its element
	SHRL      $24, R8
	VPMOVZXBD (R9)(R8*8), Y0
	VPERMD    (SI)(BX*8), Y0, Y0
	VMOVDQU   Y0, (DI)(AX*8)
	ADDQ      R10, AX
	ADDQ      $4, BX
	CMPQ      BX, CX
	JLT       loop
	VZEROUPPER
	MOVQ AX, ret+48(FP)
	RET
