package arrowio

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// These functions read single values of arrays from a file. They panic where an offset is out of range.

// bufferOf returns a buffer of an array, with no spare capacity that a bad offset could reach.
func bufferOf(a arrow.ArrayData, i int) []byte {
	b := a.Buffers()[i]
	if b == nil {
		return nil
	}
	return b.Bytes()[:b.Len():b.Len()]
}

// backed reports whether an array has at least n values, and the bytes for all that it claims, at any depth.
// array.Validate would do, but it refuses every column of nulls that comes from a file.
func backed(a arrow.ArrayData, n int64) bool {
	length := int64(a.Len())
	if length < n || length < 0 {
		return false
	}
	fits := func(bits int) bool { return length <= 8*int64(len(bufferOf(a, 1)))/int64(bits) }
	switch dt := a.DataType().(type) {
	case *arrow.NullType:
		return true
	case *arrow.DictionaryType:
		return fits(dt.BitWidth()) && backed(a.Dictionary(), 0)
	case arrow.FixedWidthDataType:
		return fits(dt.BitWidth())
	case *arrow.FixedSizeListType:
		return length <= int64(a.Children()[0].Len())/int64(dt.Len()) && backed(a.Children()[0], 0)
	case *arrow.StructType:
		return !slices.ContainsFunc(a.Children(), func(child arrow.ArrayData) bool { return !backed(child, length) })
	}
	return fits(32) && (len(a.Children()) == 0 || backed(a.Children()[0], 0)) // offsets or views
}

// index returns element i of a buffer of offsets or of a dictionary's indices, whose elements have a type.
func index(id arrow.Type, data []byte, i int) int64 {
	switch id {
	case arrow.INT8:
		return int64(int8(data[i]))
	case arrow.UINT8:
		return int64(data[i])
	case arrow.INT16:
		return int64(arrow.GetData[int16](data)[i])
	case arrow.UINT16:
		return int64(arrow.GetData[uint16](data)[i])
	case arrow.INT32:
		return int64(arrow.GetData[int32](data)[i])
	case arrow.UINT32:
		return int64(arrow.GetData[uint32](data)[i])
	}
	return arrow.GetData[int64](data)[i]
}

// lookUp returns the dictionary of a dictionary array, and the place in it of value i.
func lookUp(a arrow.ArrayData, i int) (arrow.ArrayData, int) {
	k := index(a.DataType().(*arrow.DictionaryType).IndexType.ID(), bufferOf(a, 1), i)
	if k < 0 || k >= int64(a.Dictionary().Len()) {
		panic("an index is outside its dictionary")
	}
	return a.Dictionary(), int(k)
}

// isNull, like all here that reads an array, takes its offset to be 0, as it is in every file.
func isNull(a arrow.ArrayData, i int) bool {
	switch id := a.DataType().ID(); {
	case id == arrow.NULL || a.NullN() != 0 && bitutil.BitIsNotSet(bufferOf(a, 0), i):
		return true
	case id == arrow.DICTIONARY:
		return isNull(lookUp(a, i))
	}
	return false
}

func mayHaveNulls(a arrow.ArrayData) bool {
	id := a.DataType().ID()
	return id == arrow.NULL || a.NullN() != 0 || id == arrow.DICTIONARY && mayHaveNulls(a.Dictionary())
}

const nullValue = "the value is null"

// firstNull refuses the first null among n values from lo.
func firstNull(a arrow.ArrayData, lo, n int) *refusal {
	if mayHaveNulls(a) {
		for i := lo; i < lo+n; i++ {
			if isNull(a, i) {
				return refuse(i, nullValue)
			}
		}
	}
	return nil
}

func isText(dt arrow.DataType) bool {
	switch dt.ID() {
	case arrow.NULL, arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		return true
	case arrow.DICTIONARY:
		return isText(dt.(*arrow.DictionaryType).ValueType)
	}
	return false
}

// textAt returns value i, which is not null, of an array whose type isText.
func textAt(a arrow.ArrayData, i int) []byte {
	switch a.DataType().ID() {
	case arrow.DICTIONARY:
		return textAt(lookUp(a, i))
	case arrow.STRING_VIEW:
		const inline = 12
		view := bufferOf(a, 1)[i*arrow.ViewHeaderSizeBytes:][:arrow.ViewHeaderSizeBytes]
		words := arrow.GetData[int32](view) // the length, a prefix, the buffer and the offset
		if words[0] <= inline {
			return view[4:][:words[0]]
		}
		return bufferOf(a, 2+int(uint32(words[2])))[words[3]:][:words[0]]
	case arrow.LARGE_STRING:
		offsets := arrow.GetData[int64](bufferOf(a, 1))
		return bufferOf(a, 2)[offsets[i]:offsets[i+1]]
	}
	offsets := arrow.GetData[int32](bufferOf(a, 1))
	return bufferOf(a, 2)[offsets[i]:offsets[i+1]]
}

// elementType returns the type of the elements of any kind of list, or nil. A column of nulls may be of any type.
func elementType(dt arrow.DataType) arrow.DataType {
	switch dt.ID() {
	case arrow.NULL:
		return dt
	case arrow.LIST, arrow.LARGE_LIST, arrow.FIXED_SIZE_LIST, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		return dt.(arrow.ListLikeType).Elem()
	}
	return nil
}

// listAt returns the array of elements of a list array, and the place and the number of those of value i.
func listAt(a arrow.ArrayData, i int) (elements arrow.ArrayData, lo, n int) {
	id, offsets := a.DataType().ID(), arrow.INT32
	if id == arrow.LARGE_LIST || id == arrow.LARGE_LIST_VIEW {
		offsets = arrow.INT64
	}
	var start, count int64
	switch id {
	case arrow.FIXED_SIZE_LIST:
		count = int64(a.DataType().(*arrow.FixedSizeListType).Len())
		start = int64(i) * count
	case arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		start, count = index(offsets, bufferOf(a, 1), i), index(offsets, bufferOf(a, 2), i)
	default:
		start = index(offsets, bufferOf(a, 1), i)
		count = index(offsets, bufferOf(a, 1), i+1) - start
	}
	elements = a.Children()[0]
	if start < 0 || count < 0 || count > int64(elements.Len())-start {
		panic("a list reaches outside its elements")
	}
	return elements, int(start), int(count)
}
