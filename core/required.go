package core

// Required returns all that adding def adds too, by [Requires] at any depth, sorted by name.
func Required(def Def) []Def { return defsOf(schemaOf(def).Requires) }

// OmitRequired makes the batch's rows spawn with just the components that they were given, and not with what those
// require. It is for rows that stand for entities which may have lost such a component. It lasts until the batch is
// reset, copied into or decoded into.
func (b *Batch) OmitRequired() { b.rows.Whole = true }
