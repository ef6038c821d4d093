package logscan

// literals finds which of up to 64 groups of strings occur in a line, in one
// pass: an Aho-Corasick automaton as a dense table over classes of bytes.
type literals struct {
	class [256]uint8
	// next is indexed by a state plus a class. A state is the offset of its row,
	// and the states at which a literal ends come last, from firstMatch on.
	next       []uint32
	width      uint32
	firstMatch uint32
	groups     []uint64
}

func newLiterals(groups [][]string) *literals {
	l := &literals{width: 1}
	for _, group := range groups {
		for _, literal := range group {
			for _, c := range []byte(literal) {
				if l.class[c] == 0 {
					l.class[c] = uint8(l.width) //nolint:gosec // UTF-8 uses fewer than 256 byte values.
					l.width++
				}
			}
		}
	}
	rows, ends := l.trie(groups)
	link(rows, ends)
	l.pack(rows, ends)
	return l
}

// trie returns each node's children, and the groups that have a literal ending at it.
func (l *literals) trie(groups [][]string) (rows [][]int, ends []uint64) {
	rows, ends = [][]int{make([]int, l.width)}, []uint64{0}
	for g, group := range groups {
		for _, literal := range group {
			node := 0
			for _, c := range []byte(literal) {
				if rows[node][l.class[c]] == 0 {
					rows[node][l.class[c]] = len(rows)
					rows, ends = append(rows, make([]int, l.width)), append(ends, 0)
				}
				node = rows[node][l.class[c]]
			}
			if node != 0 {
				ends[node] |= 1 << g
			}
		}
	}
	return rows, ends
}

// link fills each missing child with where the longest matching suffix leads.
func link(rows [][]int, ends []uint64) {
	suffix := make([]int, len(rows))
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		for class, child := range rows[node] {
			fallback := 0
			if node != 0 {
				fallback = rows[suffix[node]][class]
			}
			if child == 0 {
				rows[node][class] = fallback
				continue
			}
			suffix[child] = fallback
			ends[child] |= ends[fallback]
			queue = append(queue, child)
		}
	}
}

func (l *literals) pack(rows [][]int, ends []uint64) {
	offsets, size := make([]uint32, len(rows)), uint32(0)
	for _, matching := range []bool{false, true} {
		l.firstMatch = size
		for node := range rows {
			if (ends[node] != 0) == matching {
				offsets[node] = size
				size += l.width
				l.groups = append(l.groups, ends[node])
			}
		}
	}
	l.next = make([]uint32, size)
	for node, row := range rows {
		for class, child := range row {
			l.next[int(offsets[node])+class] = offsets[child]
		}
	}
}

// in returns a bit for each group that has a literal in line.
func (l *literals) in(line string) (found uint64) {
	next, firstMatch, state := l.next, l.firstMatch, uint32(0)
	for i := range len(line) {
		state = next[state+uint32(l.class[line[i]])]
		if state >= firstMatch {
			found |= l.groups[state/l.width]
		}
	}
	return found
}
