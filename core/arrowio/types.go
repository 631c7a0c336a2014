package arrowio

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
)

// arrowType returns the type of the column of a field that holds no reference.
func arrowType(t reflect.Type) arrow.DataType {
	switch t.Kind() {
	case reflect.Bool:
		return arrow.FixedWidthTypes.Boolean
	case reflect.String:
		return arrow.BinaryTypes.String
	case reflect.Slice:
		return arrow.ListOf(arrowType(t.Elem()))
	case reflect.Array:
		return arrow.FixedSizeListOf(int32(t.Len()), arrowType(t.Elem()))
	case reflect.Struct:
		var fields []arrow.Field
		for _, m := range members(t) {
			fields = append(fields, arrow.Field{Name: m.Name, Type: arrowType(m.Type), Nullable: true})
		}
		return arrow.StructOf(fields...)
	}
	return numberTypes[t.Kind()]
}

// An int has 64 bits in a file, so that the schema is the same on every platform.
var numberTypes = [...]arrow.DataType{
	reflect.Int8: arrow.PrimitiveTypes.Int8, reflect.Uint8: arrow.PrimitiveTypes.Uint8,
	reflect.Int16: arrow.PrimitiveTypes.Int16, reflect.Uint16: arrow.PrimitiveTypes.Uint16,
	reflect.Int32: arrow.PrimitiveTypes.Int32, reflect.Uint32: arrow.PrimitiveTypes.Uint32,
	reflect.Int64: arrow.PrimitiveTypes.Int64, reflect.Uint64: arrow.PrimitiveTypes.Uint64,
	reflect.Int: arrow.PrimitiveTypes.Int64, reflect.Uint: arrow.PrimitiveTypes.Uint64, reflect.Uintptr: arrow.PrimitiveTypes.Uint64,
	reflect.Float32: arrow.PrimitiveTypes.Float32, reflect.Float64: arrow.PrimitiveTypes.Float64,
}

// inMemory returns the Arrow type with the layout of a Go number.
func inMemory(t reflect.Type) arrow.Type {
	switch id := numberTypes[t.Kind()].ID(); {
	case id == arrow.INT64 && t.Size() == 4:
		return arrow.INT32
	case id == arrow.UINT64 && t.Size() == 4:
		return arrow.UINT32
	default:
		return id
	}
}

func isNumber(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64 }

// members returns the fields of a struct that hold something.
func members(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for f := range t.Fields() {
		if f.Name != "_" && f.Type.Size() > 0 {
			fields = append(fields, f)
		}
	}
	return fields
}
