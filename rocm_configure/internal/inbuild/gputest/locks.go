package gputest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/kfd"
)

// Tests share GPUs by locking bytes of their render nodes, one for each slot. A lock file would not
// do, since Bazel's sandbox gives each test a /tmp of its own. The kernel drops these locks when the
// wrapper ends, however it ends.
const (
	// gateByte is held by the one test that may take this GPU's slots. It stays held while that test
	// waits, so that a stream of small tests cannot starve one that needs several GPUs.
	gateByte = 1 << 30
	// pollInterval is how often a test at the gates looks again: the kernel cannot wait for one of several locks.
	pollInterval = 20 * time.Millisecond
	// patience is how long a test waits in silence. Tests that start together pass the gates well within it.
	patience = 250 * time.Millisecond
)

// lease is one slot on each of some GPUs.
type lease struct {
	gpus  []kfd.GPU
	nodes []node
}

type node struct {
	gpu  kfd.GPU
	file *os.File
}

// acquire returns when it holds a slot on count of the candidates. It calls onWait once, if it must wait for one.
func acquire(h *host.Host, candidates []kfd.GPU, count, slots int, onWait func()) (*lease, error) {
	l := &lease{}
	err := l.open(h, candidates)
	if err == nil {
		notice := time.AfterFunc(patience, onWait)
		err = l.wait(count, slots)
		notice.Stop()
	}
	if err != nil {
		l.release()
		return nil, fmt.Errorf("cannot reserve a GPU: %w. %s", err, runAnyway)
	}
	return l, nil
}

func (l *lease) open(h *host.Host, candidates []kfd.GPU) error {
	for _, g := range candidates {
		file, err := os.OpenFile(h.Reach(g.RenderNode), os.O_RDWR, 0)
		if err != nil {
			return err
		}
		l.nodes = append(l.nodes, node{g, file})
	}
	return nil
}

func (l *lease) wait(count, slots int) error {
	// All tests pass the gates in one order, whatever GPUs they see, so that none can deadlock.
	gates := slices.SortedFunc(slices.Values(l.nodes), func(a, b node) int { return cmp.Compare(a.gpu.RenderNode, b.gpu.RenderNode) })
	gates = slices.CompactFunc(gates, func(a, b node) bool { return a.gpu.RenderNode == b.gpu.RenderNode })
	for _, n := range gates {
		if err := n.lock(unix.F_OFD_SETLKW, unix.F_WRLCK, gateByte, 1); err != nil {
			return err
		}
	}
	for {
		done, err := l.takeSlots(count, slots)
		if err != nil {
			return err
		}
		if done {
			return l.unlock(gateByte, 1)
		}
		time.Sleep(pollInterval)
	}
}

// takeSlots takes all that it needs or nothing. It fills slot 0 of every GPU before any slot 1.
func (l *lease) takeSlots(count, slots int) (done bool, err error) {
	taken := map[kfd.GPU]bool{}
	for slot := range int64(slots) {
		for _, n := range l.nodes {
			if taken[n.gpu] || len(taken) == count {
				continue
			}
			switch err := n.lock(unix.F_OFD_SETLK, unix.F_WRLCK, n.slotByte(slot), 1); {
			case err == nil:
				taken[n.gpu] = true
			case !errors.Is(err, unix.EAGAIN):
				return false, err
			}
		}
	}
	if len(taken) < count {
		return false, l.unlock(0, gateByte)
	}
	for _, n := range l.nodes {
		if taken[n.gpu] {
			l.gpus = append(l.gpus, n.gpu)
		}
	}
	return true, nil
}

func (l *lease) unlock(start, length int64) error {
	for _, n := range l.nodes {
		if err := n.lock(unix.F_OFD_SETLK, unix.F_UNLCK, start, length); err != nil {
			return err
		}
	}
	return nil
}

func (l *lease) release() {
	for _, n := range l.nodes {
		_ = n.file.Close() // Nothing was written.
	}
}

// slotByte gives each GPU bytes of its own, since partitions of one card may share a render node.
func (n node) slotByte(slot int64) int64 { return int64(n.gpu.Node)*maxCount + slot }

func (n node) lock(command int, kind int16, start, length int64) error {
	for {
		switch err := unix.FcntlFlock(n.file.Fd(), command, &unix.Flock_t{Type: kind, Start: start, Len: length}); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return fmt.Errorf("locking %s: %w", n.gpu.RenderNode, err)
		}
	}
}
