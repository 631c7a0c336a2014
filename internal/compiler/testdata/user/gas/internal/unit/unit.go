package unit

type Kelvin float32

func Warm(k Kelvin) Kelvin { return k*2 + 1 }
