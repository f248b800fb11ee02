package offload

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
)

const bitcodeMagic = "BC\xc0\xde"

var (
	// namesInBitcode are in the string table of the host's bitcode, if that has device code. The code itself is not stored as bytes.
	namesInBitcode = []string{"__hipRegisterFatBinary", imageSection}
	errHostBitcode = errors.New("it is the host's bitcode, as from -flto, whose device code cannot be read. Name the binary that links it")
	errBitstream   = errors.New("it is bitcode that is damaged, or in a layout that this rules_rocm does not know")

	cpuAttribute = regexp.MustCompile(`\x04target-cpu\x00(gfx[^\x00]*)`)
	// From LLVM 24, a triple may name the GPU too.
	tripleOfOneGPU = regexp.MustCompile(`^amdgpu(\d+)\.([0-9a-f]{2})-`)
	modeFeature    = regexp.MustCompile(`[,\x00]([-+])(xnack|sramecc)\b`)
)

// scanBitcode takes a module's targets from its functions. The device libraries name none, and are for any GPU.
func (s *scanner) scanBitcode(r *io.SectionReader, depth int) error {
	if !s.searches {
		return nil
	}
	if err := s.search(r, span{0, r.Size()}, namesInBitcode, func(*io.SectionReader) (int64, error) { return 0, errHostBitcode }); err != nil {
		return err
	}
	b := bitstream{bytes: bufio.NewReader(from(r, int64(len(bitcodeMagic))))}
	if b.readBlock(topLevel, 2); b.err != nil {
		return nameEOF(b.err)
	} else if !b.hasModule {
		return errCutOff
	}
	s.setKind(Bitcode, depth)
	if s.addBundle(b.targets); b.targets == nil {
		return nil
	}
	return s.visitCode(b.targets[0], r)
}

// The IDs of blocks. That of the top level is our own.
const topLevel, moduleBlock, attributeGroupBlock = 0, 8, 10

// bitstream reads as much of LLVM's format as lies ahead of a module's triple, where no record is abbreviated. It keeps the first error.
type bitstream struct {
	bytes     *bufio.Reader
	current   byte
	position  uint64
	err       error
	hasModule bool
	targets   []gpu.Target
}

func (b *bitstream) readBlock(block, idWidth uint64) {
	const endBlock, enterBlock, plainRecord, tripleCode, dataLayoutCode = 0, 1, 3, 2, 3
	for b.err == nil {
		if _, err := b.bytes.Peek(1); block == topLevel && errors.Is(err, io.EOF) {
			return
		}
		switch b.fixed(idWidth) {
		case endBlock:
			return
		case enterBlock:
			inner, width := b.variable(8), b.variable(4)
			b.fixed(-b.position % 32)
			words := b.fixed(32)
			end := b.position + words*32
			if block == topLevel && inner == moduleBlock || block == moduleBlock && inner == attributeGroupBlock {
				b.hasModule = true
				b.readBlock(inner, min(width, 32))
			}
			b.skipTo(end)
		case plainRecord:
			code, text := b.variable(6), b.operands()
			if cpu := cpuAttribute.FindStringSubmatch(text); cpu != nil {
				b.addTarget(cpu[1], text)
			} else if block == moduleBlock && (code == tripleCode || code == dataLayoutCode) {
				if triple := tripleOfOneGPU.FindStringSubmatch(text); triple != nil && b.targets == nil {
					b.addTarget("gfx"+triple[1]+triple[2], "")
				}
				return
			}
		default:
			b.fail(errBitstream)
		}
	}
}

// operands returns a record as text. A string attribute is there as its kind, its name and its value.
func (b *bitstream) operands() string {
	const maxKept = 64 << 10
	var text strings.Builder
	for count := b.variable(6); count > 0 && b.err == nil; count-- {
		if value := b.variable(6); text.Len() < maxKept {
			text.WriteByte(byte(min(value, 0x7f)))
		}
	}
	return text.String()
}

func (b *bitstream) addTarget(cpu, attributes string) {
	target, err := gpu.ParseTarget(cpu)
	if len(b.targets) == maxBundleEntries {
		err = errBitstream
	}
	b.fail(err)
	modes := map[string]gpu.Mode{}
	for _, feature := range modeFeature.FindAllStringSubmatch(attributes, -1) {
		modes[feature[2]] = gpu.Mode(feature[1])
	}
	b.targets = distinct(append(b.targets, gpu.Recorded(target.Processor, modes["xnack"], modes["sramecc"])))
}

func (b *bitstream) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bitstream) fixed(width uint64) (value uint64) {
	for i := uint64(0); i < width && b.err == nil; i, b.position = i+1, b.position+1 {
		if b.position%8 == 0 {
			b.current, b.err = b.bytes.ReadByte()
		}
		value |= uint64(b.current>>(b.position%8)&1) << i
	}
	return value
}

// variable reads a number in chunks, whose top bit says that another follows.
func (b *bitstream) variable(width uint64) (value uint64) {
	for shift, more := uint64(0), uint64(1)<<(width-1); ; shift += width - 1 {
		chunk := b.fixed(width)
		if value |= (chunk &^ more) << shift; chunk&more == 0 {
			return value
		}
	}
}

func (b *bitstream) skipTo(end uint64) {
	if b.fixed(-b.position % 8); end < b.position {
		b.fail(errBitstream)
		return
	}
	_, err := b.bytes.Discard(int((end - b.position) / 8))
	b.position = end
	b.fail(err)
}
