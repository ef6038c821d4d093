package flake

// excerptEnd is how much of each end of an output says what went wrong.
const excerptEnd = 16 << 10

// Excerpt gathers a test's output in bounded memory: the start, where the first
// error is, and the end, where a crash is. Its zero value is empty.
type Excerpt struct{ text []byte }

// Add appends a line, or several.
func (e *Excerpt) Add(line string) {
	if len(line) > 2*excerptEnd {
		line = line[:excerptEnd] + "\n" + line[len(line)-excerptEnd:]
	}
	e.text = append(append(e.text, line...), '\n')
	if len(e.text) > 4*excerptEnd {
		e.text = append(append(e.text[:excerptEnd], '\n'), e.text[len(e.text)-excerptEnd:]...)
	}
}

// Len is the number of bytes held.
func (e *Excerpt) Len() int { return len(e.text) }

// Reset empties the excerpt, and keeps its memory.
func (e *Excerpt) Reset() { e.text = e.text[:0] }

// Take returns the text, and empties the excerpt.
func (e *Excerpt) Take() string {
	defer e.Reset()
	return e.String()
}

func (e *Excerpt) String() string { return string(e.text) }
