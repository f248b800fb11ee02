package bitstream

import (
	"bytes"
	"slices"
	"testing"
)

// writer makes a bitstream.
type writer struct{ bits []byte }

func (w *writer) fixed(width int, values ...uint64) {
	for _, value := range values {
		for i := range width {
			w.bits = append(w.bits, byte(value>>i&1))
		}
	}
}

func (w *writer) variable(width int, values ...uint64) {
	for _, value := range values {
		for ; value>>(width-1) > 0; value >>= width - 1 {
			w.fixed(width, value|1<<(width-1))
		}
		w.fixed(width, value)
	}
}

func (w *writer) align() { w.fixed(-len(w.bits)&31, 0) }

const idWidth = 4

func (w *writer) block(outerWidth int, id uint64, fill func(*writer)) {
	var inner writer
	fill(&inner)
	inner.fixed(idWidth, endBlock)
	inner.align()
	w.fixed(outerWidth, enterBlock)
	w.variable(8, id)
	w.variable(4, idWidth)
	w.align()
	w.fixed(32, uint64(len(inner.bits)/32))
	w.bits = append(w.bits, inner.bits...)
}

func (w *writer) record(code uint64, values ...uint64) {
	w.fixed(idWidth, plainRecord)
	w.variable(6, append([]uint64{code, uint64(len(values))}, values...)...)
}

// abbreviated defines the block's first abbreviation, with an operand of each kind, and uses it.
func (w *writer) abbreviated() {
	w.fixed(idWidth, defineAbbreviation)
	w.variable(5, 6)
	w.fixed(1, 1)
	w.variable(8, 64)
	for _, o := range []operand{{fixed, 7}, {variable, 3}, {blob, 0}, {array, 0}, {character, 0}} {
		w.fixed(4, o.encoding<<1)
		if o.value > 0 {
			w.variable(5, o.value)
		}
	}
	w.fixed(idWidth, firstAbbreviation)
	w.fixed(7, 100)
	w.variable(3, 1000)
	w.variable(6, 5)
	w.align()
	w.fixed(8, 1, 2, 3, 4, 5)
	w.align()
	w.variable(6, 2)
	w.fixed(6, 10, 20)
}

// model names record 64 of block 8 "X", and has one with this code there. Other places have a record 64 too.
func model(code uint64) []byte {
	var w writer
	w.fixed(32, 0x48435043)
	w.block(2, infoBlock, func(w *writer) {
		w.record(infoOfBlock, 8)
		w.record(infoOfRecord, 64, 'X')
		w.record(infoOfRecord, 5, 'Y')
	})
	w.block(2, 9, func(w *writer) { w.record(64, 1) })
	w.block(2, 8, func(w *writer) {
		w.abbreviated()
		w.block(idWidth, 10, func(w *writer) { w.record(64, 2) })
		w.record(code, 3, 1<<40)
		w.record(65, 4)
	})
	data := make([]byte, len(w.bits)/8)
	for i, bit := range w.bits {
		data[i/8] |= bit << (i % 8)
	}
	return data
}

func TestHideChangesOneCode(t *testing.T) {
	data := model(64)
	if err := Hide(data, "X"); err != nil || !bytes.Equal(data, model(1023)) {
		t.Errorf("got %v and\n%x, want\n%x", err, data, model(1023))
	}
	for _, name := range []string{"Y", "absent"} {
		if Hide(model(64), name) == nil {
			t.Errorf("%s was hidden", name)
		}
	}
}

func FuzzHide(f *testing.F) {
	whole := model(64)
	for size := range len(whole) + 1 {
		f.Add(whole[:size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		changed := slices.Clone(data)
		if Hide(changed, "X") != nil && !bytes.Equal(changed, data) {
			t.Error("a failure changed the data")
		}
	})
}
