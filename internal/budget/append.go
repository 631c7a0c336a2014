package budget

// Append is the built-in append for scratch memory, which grows by Room. After an error, it returns s as it was.
func Append[T any](a *Account, s []T, element T) (_ []T, err error) {
	if len(s) == cap(s) {
		if s, err = Room(a, s, 1); err != nil {
			return s, err
		}
	}
	return append(s, element), nil
}
