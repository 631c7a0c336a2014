package unit

const One = 1
