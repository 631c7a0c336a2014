package slots

// Ended reports whether h was issued, and has been released since.
func (t *Table) Ended(h uint64) bool {
	if uint(Slot(h)) >= uint(len(t.Records)) || Generation(h) == 0 {
		return false
	}
	r := t.Records[Slot(h)]
	return Generation(h) < r.Generation || r.Owner == Retired
}
