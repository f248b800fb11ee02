// Package bitstream finds records in LLVM's bitstream format, which llvm.org/docs/BitCodeFormat.html describes.
package bitstream

import (
	"errors"
	"fmt"
)

// The IDs that every block has. Its own abbreviations follow.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

// The encodings of an abbreviation's operand. A literal has no number in the file.
const (
	literal = iota
	fixed
	variable
	array
	character
	blob
)

// The block that names the others, and its records.
const (
	infoBlock     = 0
	infoOfBlock   = 1
	infoOfRecord  = 3
	codeChunkSize = 6
)

var errMalformed = errors.New("it is no well-formed bitstream")

type operand struct{ encoding, value uint64 }

// cursor reads bits. Past the end it reads zeros, which end every loop, and sets overrun.
type cursor struct {
	data     []byte
	position uint64
	overrun  bool
}

func (c *cursor) skip(bits uint64) {
	if left := uint64(len(c.data))*8 - c.position; bits > left {
		bits, c.overrun = left, true
	}
	c.position += bits
}

func (c *cursor) align() { c.skip(-c.position & 31) }

func (c *cursor) fixed(width uint64) (value uint64) {
	start := c.position
	c.skip(width)
	for at := start; at < c.position; at++ {
		value |= uint64(c.data[at/8]>>(at%8)&1) << (at - start)
	}
	return value
}

func (c *cursor) variable(width uint64) (value uint64) {
	for shift, more := uint64(0), width > 1; more; shift += width - 1 {
		value |= c.fixed(width-1) << shift
		more = c.fixed(1) == 1
	}
	return value
}

func (c *cursor) abbreviation() (operands []operand) {
	for count := c.variable(5); count > 0 && !c.overrun; count-- {
		if c.fixed(1) == 1 {
			operands = append(operands, operand{literal, c.variable(8)})
			continue
		}
		o := operand{encoding: c.fixed(3)}
		if o.encoding == fixed || o.encoding == variable {
			o.value = c.variable(5)
		}
		operands = append(operands, o)
	}
	return operands
}

// skipOperands passes over an abbreviated record.
func (c *cursor) skipOperands(operands []operand) {
	for i, o := range operands {
		switch o.encoding {
		case fixed:
			c.skip(o.value)
		case variable:
			c.variable(o.value)
		case character:
			c.skip(6)
		case array:
			for count := min(c.variable(6), uint64(len(c.data))*8); count > 0 && !c.overrun; count-- {
				c.skipOperands(operands[i+1:])
			}
			return
		case blob:
			size := c.variable(6)
			c.align()
			c.skip(size * 8)
			c.align()
		}
	}
}

// enter reads the header of a block.
func (c *cursor) enter() (block, idWidth, bits uint64) {
	block, idWidth = c.variable(8), c.variable(4)
	c.align()
	return block, idWidth, c.fixed(32) * 32
}

// eachPlainRecord visits those of a block's own records that have no abbreviation. start is where the code lies.
func (c *cursor) eachPlainRecord(idWidth uint64, visit func(start, code uint64, values []uint64)) error {
	var abbreviations [][]operand
	for !c.overrun {
		switch id := c.fixed(idWidth); {
		case id == endBlock && !c.overrun:
			c.align()
			return nil
		case id == enterBlock:
			_, _, bits := c.enter()
			c.skip(bits)
		case id == defineAbbreviation:
			abbreviations = append(abbreviations, c.abbreviation())
		case id == plainRecord:
			start := c.position
			code := c.variable(codeChunkSize)
			var values []uint64
			for count := c.variable(6); count > 0 && !c.overrun; count-- {
				values = append(values, c.variable(6))
			}
			visit(start, code, values)
		case id-firstAbbreviation < uint64(len(abbreviations)):
			c.skipOperands(abbreviations[id-firstAbbreviation])
		default:
			return errMalformed
		}
	}
	return errMalformed
}

// Hide gives each record of this name a code that the file has no name for, so that readers pass over it.
// It takes records without an abbreviation, in the outermost blocks, and changes data only if it succeeds.
func Hide(data []byte, name string) error {
	const magicBits, outermostIDWidth = 32, 2
	// No format has nearly as many kinds of record. It takes two chunks, as do all codes from 32 on.
	const unknownCode, leastCode = 1023, 32
	c := cursor{data: data}
	c.skip(magicBits)
	var namedBlock, namedCode, described uint64
	var starts []uint64
	for c.fixed(outermostIDWidth) == enterBlock {
		block, idWidth, bits := c.enter()
		if block != infoBlock && block != namedBlock {
			c.skip(bits)
			continue
		}
		err := c.eachPlainRecord(idWidth, func(start, code uint64, values []uint64) {
			switch {
			case block != infoBlock && code == namedCode:
				starts = append(starts, start)
			case block == infoBlock && code == infoOfBlock && len(values) > 0:
				described = values[0]
			case block == infoBlock && code == infoOfRecord && len(values) > 0 && text(values[1:]) == name:
				namedBlock, namedCode = described, values[0]
			}
		})
		if err != nil {
			return err
		}
	}
	if namedCode < leastCode || namedCode >= unknownCode {
		return fmt.Errorf("it has no record %s that can be hidden", name)
	}
	for _, start := range starts {
		// All bits are set, but the last, which would ask for a third chunk.
		for at := start; at < start+2*codeChunkSize-1 && at/8 < uint64(len(data)); at++ {
			data[at/8] |= 1 << (at % 8)
		}
	}
	return nil
}

func text(values []uint64) string {
	characters := make([]byte, len(values))
	for i, value := range values {
		characters[i] = byte(value)
	}
	return string(characters)
}
