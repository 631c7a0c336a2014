package unit

const One = 10
