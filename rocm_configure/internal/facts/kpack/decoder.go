package kpack

import (
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// decoder reads MessagePack one value at a time, so that no count in a file decides what is allocated.
type decoder struct{ *msgpack.Decoder }

// eachKey reads a map. visit must read or skip the key's value.
func (d decoder) eachKey(visit func(key string) error) error {
	count, err := d.DecodeMapLen()
	for i := 0; i < count && err == nil; i++ {
		var key string
		if key, err = d.text(); err == nil {
			err = visit(key)
		}
	}
	return err
}

func (d decoder) text() (string, error) {
	length, err := d.DecodeBytesLen()
	if err != nil {
		return "", err
	}
	if length > maxTextLength {
		return "", fmt.Errorf("a text is longer than the limit of %d bytes", maxTextLength)
	}
	text := make([]byte, max(0, length))
	err = d.ReadFull(text)
	return string(text), err
}

// skip passes over one value. The library's Skip calls itself for each level, which deep nesting would overflow.
func (d decoder) skip() error {
	for left := 1; left > 0; left-- {
		code, err := d.PeekCode()
		count := 0
		switch {
		case err != nil:
		case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
			count, err = d.DecodeMapLen()
			count *= 2
		case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
			count, err = d.DecodeArrayLen()
		default:
			err = d.Skip()
		}
		if err != nil {
			return err
		}
		left += count
	}
	return nil
}
